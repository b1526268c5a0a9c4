"""The interface between a human's seat and the runner, whether local or remote."""

import asyncio
from collections import deque
from dataclasses import dataclass
from typing import Protocol

from voice_literature.bots.levels import Level
from voice_literature.nlg.messages import Message
from voice_literature.rules.legality import RuleViolation
from voice_literature.rules.moves import Event, Move, Seat
from voice_literature.rules.view import SeatSnapshot, View


@dataclass(frozen=True, slots=True)
class SeatUpdate:
    """One seat's state after an event."""

    sequence_number: int
    """Increases with each move and deal, and is stable across restarts."""
    snapshot: SeatSnapshot
    event: Event | None = None
    """None at the start of a deal, when a client attaches, and for a name change."""
    view: View | None = None
    """The deal's history, in Practice only."""
    levels: tuple[Level | None, ...] = ()
    """Each seat's level, or None for a human. Empty if unknown."""


@dataclass(frozen=True, slots=True)
class BotsIdle:
    """No bot will move after update `sequence_number`: the runner waits for a human."""

    sequence_number: int


@dataclass(frozen=True, slots=True)
class MoveRejected:
    """The submitted move was not made. With no `violation`, another move arrived first."""

    violation: RuleViolation | None = None


@dataclass(frozen=True, slots=True)
class WaitingForSeat:
    """The human in `seat` has paused the game, or is blocking this player's move."""

    seat: Seat


@dataclass(frozen=True, slots=True)
class GameAdjourned:
    """The last notification: the host started another game, or the game was closed."""


class GameAdjournedError(Exception):
    """Ends a `GameDialogue` that has received `GameAdjourned`."""


type SeatNotification = SeatUpdate | BotsIdle | MoveRejected | WaitingForSeat | GameAdjourned | Message


class NotificationQueue:
    """A FIFO queue of seat notifications."""

    def __init__(self) -> None:
        self.not_empty = asyncio.Event()
        self._notifications: deque[SeatNotification] = deque()

    @property
    def size(self) -> int:
        return len(self._notifications)

    def put(self, notification: SeatNotification) -> None:
        self._notifications.append(notification)
        self.not_empty.set()

    def pop(self) -> SeatNotification | None:
        notification = self._notifications.popleft() if self._notifications else None
        if not self._notifications:
            self.not_empty.clear()
        return notification


class SeatClient(Protocol):
    @property
    def inbox(self) -> NotificationQueue: ...

    def send_ready(self, sequence_number: int) -> None:
        """Acknowledge update `sequence_number`, so that play may advance."""

    def request_hold(self, *, is_explicit: bool = False) -> None:
        """Revoke `send_ready` during speech or a subdialogue, or for a pause request (`is_explicit`)."""

    def submit_move(self, move: Move, sequence_number: int) -> None:
        """Submit `move` against update `sequence_number`. The reply is an update or a rejection."""

    def resign_match(self) -> None:
        """Resign for this seat's team. The reply is an update."""
