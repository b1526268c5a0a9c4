"""The events that a table sends to a seated person, in process or over the network."""

from enum import StrEnum, auto
from typing import Annotated, Any

from msgspec import Meta, Struct

from voice_literature.multiplayer.lobby.commands import ChatText
from voice_literature.multiplayer.lobby.roster import GameId, Roster

Count = Annotated[int, Meta(ge=0, lt=10**9)]


class DisconnectReason(StrEnum):
    """Why a person has no seat or connection. Each value is a key under `friends.refused`."""

    WRONG_CODE = auto()
    THROTTLED = auto()
    VERSION_MISMATCH = auto()
    NAME_TAKEN = auto()
    QUEUE_FULL = auto()
    DECLINED = auto()
    REMOVED = auto()
    REASSIGNED = auto()
    """The seat was given to a late arrival. The person is queued for the next game."""
    REPLACED = auto()
    CLOSED = auto()
    SUSPENDED = auto()
    """The table stopped on purpose during a game. The seat is kept, so the client reconnects."""
    CLUB_FULL = auto()
    TABLE_LIMIT = auto()
    RATE_LIMITED = auto()
    UNKNOWN_TABLE = auto()
    UNKNOWN_SEAT = auto()
    EXPIRED = auto()


class BaseTableEvent(Struct, frozen=True, tag=True):
    """The base class of every event."""


class RosterChanged(BaseTableEvent, frozen=True):
    roster: Roster


class ChatReceived(BaseTableEvent, frozen=True):
    seat: Count
    text: ChatText


class DealFinished(BaseTableEvent, frozen=True):
    """`deal` is in the record's notation. A resignation resends the last deal."""

    index: Annotated[int, Meta(ge=0, lt=3000)]
    deal: dict[str, Any]
    notes: dict[str, Any] = {}
    """The game's `get_replay_metadata`."""


class GameMissed(BaseTableEvent, frozen=True):
    """The finished deals of a game that ended while the person was disconnected."""

    game_id: GameId
    seat: Count
    record: dict[str, Any]


class Disconnected(BaseTableEvent, frozen=True):
    reason: DisconnectReason
    retry_after: Annotated[int, Meta(ge=0, le=60)] = 0
    """Seconds until a throttled attempt may be repeated."""


type TableEvent = RosterChanged | ChatReceived | DealFinished | GameMissed | Disconnected
