"""The events that a platform posts to the `InteractionController`, and the queue for them."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum, auto

from voice_literature.nlg.messages import Message, SoundCue
from voice_literature.nlu.intents import Hearing, Intent
from voice_literature.rules.names import sanitize_text

MAX_LINE_LENGTH = 2000
MAX_QUEUED_INPUTS = 32
"""The controller discards `ManualInput` beyond this many unconsumed events."""


class Device(StrEnum):
    """Each value is a table of `devices.toml`."""

    MICROPHONE = auto()
    SPEAKER = auto()
    VOICE = auto()
    """The speech synthesis engine."""


class SessionEvent:
    """The base class of every event. Subclasses are immutable."""


# Keyboard and touch


@dataclass(frozen=True)
class TextEntered(SessionEvent):
    text: str
    """A line without control characters. Empty for Enter alone."""


@dataclass(frozen=True)
class TextTooLong(SessionEvent):
    """Replaces a line over `MAX_LINE_LENGTH`, whose truncated prefix might parse as a move."""


def create_text_event(line: str) -> TextEntered | TextTooLong:
    return TextTooLong() if len(line) > MAX_LINE_LENGTH else TextEntered(sanitize_text(line))


@dataclass(frozen=True)
class ButtonPressed(SessionEvent):
    """A button, an option or a key selected `intent`, which needs no parsing."""

    intent: Intent


@dataclass(frozen=True)
class FocusMoved(SessionEvent):
    """A navigation key selected an item, whose `label` is to be output."""

    label: Message


ManualInput = TextEntered | TextTooLong | ButtonPressed | FocusMoved


@dataclass(frozen=True)
class CompositionChanged(SessionEvent):
    is_composing: bool
    """A command is partly entered, so no wait may expire. Any `ManualInput` resets this."""


@dataclass(frozen=True)
class HoldChanged(SessionEvent):
    is_held: bool
    """The player is filling in a form or can't hear, so play must wait. Unlike composing, it outlasts input."""


@dataclass(frozen=True)
class PushToSpeakPressed(SessionEvent):
    """Space, or the page's Talk button: the next speech is addressed to the game."""


@dataclass(frozen=True)
class InputEnded(SessionEvent):
    """End of file on the keyboard or the pipe."""


# Speech recognition


@dataclass(frozen=True)
class SpeechActivity(SessionEvent):
    """The state of the microphone input, posted whenever it changes."""

    is_speaking: bool = False
    is_possible_command: bool = False
    is_blocked: bool = False
    """Input is blocked, because the game's echo cannot be separated from the player's speech."""
    has_no_signal: bool = False
    """The input is all zeros, and a noise gate does not explain it."""


@dataclass(frozen=True)
class SpeechRecognized(SessionEvent):
    hearing: Hearing


@dataclass(frozen=True)
class RecognizerDrained(SessionEvent):
    """All audio captured before `SpeechRecognizer.drain_audio` has been processed."""


@dataclass(frozen=True)
class RecognizerFailed(SessionEvent):
    """The speech model is unusable, for `reason`."""

    reason: Message


# Speech output


@dataclass(frozen=True)
class PlaybackStarted(SessionEvent):
    """The first audio of the current message has been queued."""


@dataclass(frozen=True)
class PlaybackFinished(SessionEvent):
    """The current message has been played to its end."""


@dataclass(frozen=True)
class PlaybackFailed(SessionEvent):
    """The current message was not played, but another attempt may succeed."""


@dataclass(frozen=True)
class NoticeRaised(SessionEvent):
    """Output `notice` at the next opportunity, outside the dialogue."""

    notice: Message
    only_once: bool = False
    """Ignore `notice` if it was already raised in this session."""


@dataclass(frozen=True)
class CueRequested(SessionEvent):
    cue: SoundCue


# Devices


@dataclass(frozen=True)
class DeviceEvent(SessionEvent):
    device: Device


class DeviceOpening(DeviceEvent):
    """Output waits for the next event about `device`, which must follow."""


class DeviceRestored(DeviceEvent):
    """`device` has been opened or reopened, and works. A speaker has lost its queued audio."""


@dataclass(frozen=True)
class DeviceLost(DeviceEvent):
    """`device` failed to open, or stopped working."""

    reason: Message


class DeviceReleased(DeviceEvent):
    """`device` was closed because it is no longer required."""


@dataclass(frozen=True)
class DisplayDetached(SessionEvent):
    """The page has disconnected. Play pauses until `DisplayAttached`."""


@dataclass(frozen=True)
class DisplayAttached(SessionEvent):
    """A page has connected."""


@dataclass(frozen=True)
class VoiceSwitched(SessionEvent):
    """Override the `output` setting for this session."""

    is_on: bool


@dataclass(frozen=True)
class HandsFreeSwitched(SessionEvent):
    """Override the `listening` setting for this session."""

    is_on: bool


class EventQueue:
    """A FIFO queue with one subscriber, which handles each event to completion before the next.

    Events posted before `subscribe`, or from within the handler, wait their turn.
    """

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._events: deque[SessionEvent] = deque()
        self._handler: Callable[[SessionEvent], None] | None = None
        self._is_dispatching = False

    def subscribe(self, handler: Callable[[SessionEvent], None]) -> None:
        self._handler = handler
        self._dispatch_events()

    def post(self, event: SessionEvent) -> None:
        """Enqueue `event`. Call this only on the event loop's thread."""
        self._events.append(event)
        self._dispatch_events()

    def post_threadsafe(self, event: SessionEvent) -> None:
        """Enqueue `event` from any thread."""
        self.call_threadsafe(lambda: self.post(event))

    def call_threadsafe(self, callback: Callable[[], object]) -> None:
        """Run `callback` on the event loop, in order with `post_threadsafe`."""
        with suppress(RuntimeError):  # The event loop has closed.
            self._loop.call_soon_threadsafe(callback)

    def _dispatch_events(self) -> None:
        if self._is_dispatching or self._handler is None:
            return
        self._is_dispatching = True
        try:
            while self._events:
                self._handler(self._events.popleft())
        finally:
            self._is_dispatching = False
