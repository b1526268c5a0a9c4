"""The state machine of one seat: who plays it, and whether the game waits for that person."""

from collections.abc import Mapping
from enum import Enum, StrEnum, auto


class SeatPresence(StrEnum):
    BOT = auto()
    """No person holds the seat."""
    CONNECTED = auto()
    IDLE = auto()
    """Connected, but blocking the game with no input."""
    DISCONNECTED = auto()
    STANDBY = auto()
    """Connected, while a bot plays until the person's next input."""
    SUBSTITUTED = auto()
    """Disconnected, while a bot plays until the person reconnects."""


class PresenceTrigger(Enum):
    CONNECT = auto()
    DISCONNECT = auto()
    INPUT = auto()
    IDLE_TIMEOUT = auto()
    SUBSTITUTE = auto()
    """A bot is assigned to the seat."""
    ENTER_LOBBY = auto()


ONLINE = (SeatPresence.CONNECTED, SeatPresence.IDLE, SeatPresence.STANDBY)
OFFLINE = (SeatPresence.DISCONNECTED, SeatPresence.SUBSTITUTED)
BLOCKING = (SeatPresence.IDLE, SeatPresence.DISCONNECTED)
"""The game waits for an absent person, so anyone may assign a bot."""
ABSENT = (*BLOCKING, SeatPresence.STANDBY, SeatPresence.SUBSTITUTED)
BOT_CONTROLLED = (SeatPresence.BOT, SeatPresence.STANDBY, SeatPresence.SUBSTITUTED)

_TRANSITIONS: Mapping[PresenceTrigger, Mapping[SeatPresence, SeatPresence]] = {
    PresenceTrigger.CONNECT: dict.fromkeys(ABSENT, SeatPresence.CONNECTED),
    PresenceTrigger.DISCONNECT: {
        SeatPresence.CONNECTED: SeatPresence.DISCONNECTED,
        SeatPresence.IDLE: SeatPresence.DISCONNECTED,
        SeatPresence.STANDBY: SeatPresence.SUBSTITUTED,
    },
    PresenceTrigger.INPUT: dict.fromkeys(ONLINE, SeatPresence.CONNECTED),
    PresenceTrigger.IDLE_TIMEOUT: {SeatPresence.CONNECTED: SeatPresence.IDLE},
    PresenceTrigger.SUBSTITUTE: {
        SeatPresence.CONNECTED: SeatPresence.STANDBY,
        SeatPresence.IDLE: SeatPresence.STANDBY,
        SeatPresence.DISCONNECTED: SeatPresence.SUBSTITUTED,
    },
    PresenceTrigger.ENTER_LOBBY: {
        **dict.fromkeys(ONLINE, SeatPresence.CONNECTED),
        SeatPresence.SUBSTITUTED: SeatPresence.DISCONNECTED,
    },
}


def get_next_presence(presence: SeatPresence, trigger: PresenceTrigger) -> SeatPresence:
    """Return the state after `trigger`, which is `presence` itself if there is no transition."""
    return _TRANSITIONS[trigger].get(presence, presence)
