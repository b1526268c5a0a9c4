"""The commands that a seated person sends to a table, in process or over the network.

Players are identified by name, since seats can change while a command is being composed.
"""

from dataclasses import replace
from enum import StrEnum, auto
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct, structs

from voice_literature.bots.levels import Level
from voice_literature.rules.ruleset import Mode, Rules
from voice_literature.settings.schema import Settings

MAX_CHAT_LENGTH = 200
ChatText = Annotated[str, Meta(min_length=1, max_length=MAX_CHAT_LENGTH)]


class CommandRejection(StrEnum):
    """Each value is a key under `friends.rejected`."""

    HOST_ONLY = auto()
    UNKNOWN_PLAYER = auto()
    NOT_IN_LOBBY = auto()
    NOT_PLAYING = auto()
    NOT_FINISHED = auto()
    NOT_ABSENT = auto()
    NOT_GUEST = auto()
    NO_OTHER_PLAYER = auto()
    NO_REQUEST = auto()
    NO_APPLICANT = auto()
    INVALID_NAME = auto()
    CHAT_DISABLED = auto()
    RATE_LIMITED = auto()
    DISCONNECTED = auto()
    NOT_SHARED_ROOM = auto()
    FLOOR_BUSY = auto()


class Command(Struct, frozen=True, tag=True):
    """The base class of every command."""


class StartGame(Command, frozen=True): ...


class StartRematch(Command, frozen=True):
    same_deal: bool = False
    swap_sides: bool = False


class ReturnToLobby(Command, frozen=True): ...


class ShuffleSeats(Command, frozen=True): ...


class SwapSeats(Command, frozen=True):
    first: str
    second: str


class RenamePlayer(Command, frozen=True):
    name: str
    new_name: str


class RemoveGuest(Command, frozen=True):
    """Release the guest's seat, and change the invitation."""

    name: str


class SubstituteBot(Command, frozen=True):
    """Let a bot play for an absent person, or for the sender."""

    name: str


class AnswerSeatRequest(Command, frozen=True):
    name: str
    is_approved: bool


class ReassignSeat(Command, frozen=True):
    """Give the seat of `name`, an absent guest or a bot, to `applicant` in mid-game."""

    name: str
    applicant: str


class ChangeSettings(Command, frozen=True):
    """The fields of `Settings` that apply to the whole table."""

    rules: Rules
    mode: Mode
    players: Literal[4, 6, 8, 12, 16]
    opponents: Level
    teammates: Level
    first_refusal: bool
    chat: bool
    names: tuple[str, ...]
    bot_levels: tuple[str, ...]

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        return cls(*map(settings.get, cls.__struct_fields__))  # type: ignore[arg-type]

    def apply_to(self, settings: Settings) -> Settings:
        """Return `settings` with these values. Raises `PlayerError` for an invalid rule or name."""
        settings = replace(settings, **structs.asdict(self))
        settings.rules.apply_changes(self.rules.to_json())
        return settings.apply_change("names", self.names).apply_change("bot_levels", self.bot_levels)


class SetSharedRoom(Command, frozen=True):
    """Declare whether everyone is in one room. The sender's device becomes the announcer."""

    is_shared: bool


class BecomeAnnouncer(Command, frozen=True): ...


class AcquireFloor(Command, frozen=True):
    is_playback: bool


class ReleaseFloor(Command, frozen=True):
    is_playback: bool


class SendChat(Command, frozen=True):
    text: ChatText


class ReportInput(Command, frozen=True):
    """The sender has just given a command, so is not idle."""


class LeaveTable(Command, frozen=True):
    """Release the sender's seat. A host's role passes to another person."""


type TableCommand = (
    StartGame
    | StartRematch
    | ReturnToLobby
    | ShuffleSeats
    | SwapSeats
    | RenamePlayer
    | RemoveGuest
    | SubstituteBot
    | AnswerSeatRequest
    | ReassignSeat
    | ChangeSettings
    | SetSharedRoom
    | BecomeAnnouncer
    | AcquireFloor
    | ReleaseFloor
    | SendChat
    | ReportInput
    | LeaveTable
)
