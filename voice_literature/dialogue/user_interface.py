"""The protocol through which dialogues exchange messages and input with the player."""

import asyncio
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Protocol

from voice_literature.nlg.messages import Message
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Hearing
from voice_literature.settings.schema import Settings


class SessionExit(Exception):  # noqa: N818 - control flow, not an error
    """The player quit, or the input ended. All state is already saved."""


class InputStatus(Enum):
    """The result of input that yields no intent for the caller."""

    HANDLED = auto()
    """The input has already been answered."""
    IGNORED = auto()
    """The input was not addressed to the game."""


@dataclass(frozen=True, slots=True)
class WaitOptions:
    """When to stop waiting for input. The default waits indefinitely."""

    timeout_seconds: float | None = None
    """Stop after this much silence."""
    stop_event: asyncio.Event | None = None
    """Stop once this is set."""
    is_required: bool = True
    """Whether the player must act. Piped input is read only then; otherwise the timeout expires at once."""
    on_input_start: Callable[[], None] | None = None
    """Called when the player starts to speak or type."""
    piped_kinds: tuple[IntentKind, ...] = ()
    """Intent kinds read from a pipe even when not `is_required`. End of input counts as `quit`."""
    ignores_hold: bool = False
    """True while the player's own move is under way, which a `HoldChanged` must not delay."""

    @property
    def is_stopped(self) -> bool:
        return self.stop_event is not None and self.stop_event.is_set()


WAIT_FOREVER = WaitOptions()


class UserInterface(Protocol):
    """Audio, keyboard and text I/O. Every method is called on the game's event loop."""

    @property
    def is_realtime(self) -> bool:
        """False when input is piped, so that nothing may wait on a clock."""

    @property
    def uses_screen_reader(self) -> bool:
        """Whether a screen reader speaks the messages, so that the end of playback is unknown."""

    @property
    def uses_synthesizer(self) -> bool:
        """Whether the game speaks the messages, so that `send_message` lasts until playback ends."""

    @property
    def can_hear(self) -> bool:
        """Whether a model is available, the microphone works and listening is enabled."""

    @property
    def is_microphone_requested(self) -> bool:
        """Whether the microphone is open, opening or being retried. A page opens it only on a button press."""

    async def send_message(self, message: Message, context: Context) -> bool:
        """Output `message` while recognizing in `context`. Return False on barge-in.

        The interrupting input, even noise, is the next result of `receive_input`. Enter interrupts as `stop`.
        """

    async def receive_input(self, context: Context, wait: WaitOptions = WAIT_FOREVER) -> Hearing | InputStatus | None:
        """Return the next utterance or typed line, `HANDLED` after a navigation key, or None once `wait` expires.

        A wait never expires during a command or a device failure. Enter alone is `go_on`. Raises `SessionExit` at the
        end of input.
        """

    def prefetch_messages(self, *messages: Message) -> None:
        """Prepare `messages` for output, without sending anything."""

    def apply_settings(self, settings: Settings) -> None: ...


def adapt_message(message: Message, settings: Settings, *, typing: bool) -> Message:
    """Apply the typing and braille variants. Short card names appear only in the braille text."""
    message = message.to_typed_variant() if typing else message
    if settings.short_cards and (short := message.short) is not None:
        message = replace(message, braille=short)
    return replace(message, braille=wrap_lines(message.braille, settings.braille_width))


def wrap_lines(text: str, width: int) -> str:
    """Wrap each line of `text` to `width` characters, breaking only at spaces."""
    return "\n".join(
        textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False) for line in text.splitlines()
    )
