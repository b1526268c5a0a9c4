"""The `InteractionController`'s named timers, on an injected clock."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from voice_literature.dialogue.events import EventQueue, SessionEvent


class ScheduledCall(Protocol):
    def cancel(self) -> None: ...


class Clock(Protocol):
    """A monotonic clock in seconds. An asyncio event loop is one."""

    def time(self) -> float: ...

    def call_at(self, when: float, callback: Callable[[], object], /) -> ScheduledCall: ...


class Timer(Enum):
    INPUT = auto()
    """The `timeout_seconds` of the current wait."""
    DRAIN = auto()
    """The limit on waiting for `RecognizerDrained`."""
    BARGE_IN = auto()
    """The next time at which speech or push-to-speak stops counting as a command in progress."""
    SILENCE = auto()
    """The time at which a microphone without a signal is reported."""


@dataclass(frozen=True)
class TimerExpired(SessionEvent):
    timer: Timer


class Timers:
    """Posts `TimerExpired` to `events` when a timer reaches its deadline."""

    def __init__(self, clock: Clock, events: EventQueue) -> None:
        self._clock = clock
        self._events = events
        self._calls: dict[Timer, ScheduledCall] = {}

    def is_running(self, timer: Timer) -> bool:
        return timer in self._calls

    def set_deadline(self, timer: Timer, deadline: float | None) -> None:
        """Restart `timer` to expire at the clock time `deadline`. None stops it."""
        if call := self._calls.pop(timer, None):
            call.cancel()
        if deadline is not None:
            self._calls[timer] = self._clock.call_at(deadline, lambda: self._expire_timer(timer))

    def set_timeout(self, timer: Timer, seconds: float | None) -> None:
        """Restart `timer` to expire after `seconds`. None stops it."""
        self.set_deadline(timer, None if seconds is None else self._clock.time() + seconds)

    def _expire_timer(self, timer: Timer) -> None:
        del self._calls[timer]
        self._events.post(TimerExpired(timer))
