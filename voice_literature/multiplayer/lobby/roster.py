"""The seating of a table as one person may see it. It holds no card data."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from voice_literature.bots.levels import Level
from voice_literature.game.lineup import Lineup
from voice_literature.multiplayer.lobby.presence import BOT_CONTROLLED, SeatPresence
from voice_literature.nlg.messages import Message, format_phrase
from voice_literature.nlg.names import format_player_name
from voice_literature.rules.moves import Seat
from voice_literature.rules.ruleset import Mode, Rules

GameId = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9]{1,39}\Z")]
InvitationToken = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{22}\Z")]


@dataclass(frozen=True, slots=True)
class SeatOccupant:
    name: str
    presence: SeatPresence = SeatPresence.BOT
    person_id: int | None = None
    """Stable across renames, seat changes and device changes. None for a bot."""


@dataclass(frozen=True, slots=True)
class Applicant:
    """A person with no seat, who waits for a free one or for the host's approval."""

    name: str
    holder_id: int | None = None
    """The person whose seat is requested, as from another device. None if any seat will do."""
    is_connected: bool = True
    has_seen_hand: bool = False
    """The applicant held a seat in the current game, so may take no other until it ends."""


@dataclass(frozen=True, slots=True)
class Invitation:
    code: Annotated[str, Meta(pattern=r"\A[\w ]{1,200}\Z")]
    """The join code of terminal guests."""
    token: InvitationToken
    """The secret in the browser link."""


@dataclass(frozen=True, slots=True)
class Roster:
    seat: Seat
    """The recipient's seat."""
    host_seat: Seat
    occupants: tuple[SeatOccupant, ...]
    rules: Rules
    mode: Mode
    levels: tuple[Level, Level]
    """The bots' level on each team, the even seats' first."""
    seat_levels: tuple[Level | None, ...]
    """Each seat's level, or None where a person plays."""
    game_id: GameId | None
    """None in the lobby."""
    is_playing: bool
    """Whether a game has started and is not finished."""
    allows_chat: bool
    announcer_seat: Seat | None = None
    """The seat whose device speaks the public messages. None unless everyone is in one room."""
    applicants: tuple[Applicant, ...] = ()
    """In order of arrival. Sent to the host only."""
    invitation: Invitation | None = None
    """Sent to the host only."""
    replay: Literal["same", "swapped"] | None = None
    """How the game repeats the last one's deal, if it does."""
    is_listed: bool = False
    has_nearby_guest: bool = False
    """Sent to the host only."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(occupant.name for occupant in self.occupants)

    @property
    def lineup(self) -> Lineup:
        return Lineup(self.names, self.seat_levels, self.seat)

    @property
    def people(self) -> dict[int, SeatOccupant]:
        return {occupant.person_id: occupant for occupant in self.occupants if occupant.person_id is not None}

    @property
    def is_host(self) -> bool:
        return self.seat == self.host_seat

    @property
    def is_host_absent(self) -> bool:
        return self.occupants[self.host_seat].presence is not SeatPresence.CONNECTED

    @property
    def host_name(self) -> Message:
        return format_player_name(self.occupants[self.host_seat].name)

    @property
    def controls_seat(self) -> bool:
        """Whether there is a game, in which the recipient and not a bot plays `seat`."""
        return self.game_id is not None and self.occupants[self.seat].presence not in BOT_CONTROLLED

    @property
    def phase(self) -> tuple[str | None, bool, bool]:
        """The recipient's inbox, seat client and dialogue are replaced whenever this changes."""
        return self.game_id, self.controls_seat, self.is_host

    @property
    def seat_requests(self) -> list[Applicant]:
        return [applicant for applicant in self.applicants if applicant.holder_id is not None]

    @property
    def late_arrivals(self) -> list[Applicant]:
        """The applicants who can be given a seat in the current game."""
        return [
            applicant
            for applicant in self.applicants
            if self.is_playing
            and applicant.is_connected
            and applicant.holder_id is None
            and not applicant.has_seen_hand
        ]

    def filter_seats(self, *presences: SeatPresence) -> list[Seat]:
        return [seat for seat, occupant in enumerate(self.occupants) if occupant.presence in presences]

    def filter_other_seats(self, *presences: SeatPresence) -> list[Seat]:
        return [seat for seat in self.filter_seats(*presences) if seat != self.seat]

    def format_seat_name(self, seat: Seat) -> Message:
        return format_phrase("words.you") if seat == self.seat else format_player_name(self.occupants[seat].name)
