"""The messages on a page. In Classic mode, a new question clears all older messages."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from voice_literature.dialogue.display import DisplayState
from voice_literature.dialogue.prompts import format_numbered_list
from voice_literature.nlg.messages import Message, MessageStyle
from voice_literature.rules.names import sanitize_text
from voice_literature.rules.ruleset import Mode


class PageConnection(Protocol):
    """Sends JSON objects to the page, over a network or from a worker."""

    @property
    def is_attached(self) -> bool: ...

    @property
    def secure_url(self) -> str | None: ...

    def send(self, message: Mapping[str, object]) -> None: ...


@dataclass(frozen=True, slots=True)
class TranscriptEntry:
    message: Message
    style: MessageStyle
    is_live: bool
    """Whether it goes to the live region, for a screen reader."""
    id: str
    """Lets a reconnecting page skip a message that it has already announced."""


class PageTranscript:
    def __init__(self, connection: PageConnection, send_view: Callable[[], None]) -> None:
        """`send_view` runs before each message, since a later focus change would interrupt a reader."""
        self.last_entry: TranscriptEntry | None = None
        self.printed_lines: tuple[str, ...] = ()
        """Lines that stay displayed for reading or copying: the move log, or a result to share."""
        self._connection = connection
        self._send_view = send_view
        self._display = DisplayState()
        self._has_newer_question = False

    def add_message(self, message: Message, style: MessageStyle, *, is_live: bool) -> None:
        self.last_entry = TranscriptEntry(message, style, is_live, secrets.token_hex(4))
        self._has_newer_question |= message.clears_screen
        if message.clears_screen:
            self.printed_lines = ()
        self._send_entry(self.last_entry, clears_history=message.clears_screen)

    def announce_message(self, message: Message, style: MessageStyle) -> None:
        """Send `message` to the live region, unless it is already the last entry there."""
        if not (self.last_entry and self.last_entry.is_live and self.last_entry.message == message):
            self.add_message(message, style, is_live=True)

    def print_message(self, message: Message, style: MessageStyle) -> None:
        self.printed_lines = tuple(_split_lines(message, style))
        self._send_view()

    def sync_with_display(self, display: DisplayState) -> None:
        """Clear the content that is stale under `display`."""
        previous, self._display = self._display, display
        if display.title != previous.title:
            self.printed_lines = ()
        old_snapshot, new_snapshot = previous.snapshot, display.snapshot
        if old_snapshot and new_snapshot and old_snapshot.last_question != new_snapshot.last_question:
            # While moves are skipped, the last question changes with no message.
            if new_snapshot.mode is Mode.CLASSIC and not self._has_newer_question:
                self.clear()
            self._has_newer_question = False

    def clear(self) -> None:
        self.last_entry = None
        self._connection.send({"type": "clear_messages"})
        self._send_view()

    def send_initial_state(self) -> None:
        """Send a newly attached page the last message, and nothing older."""
        if self.last_entry:
            self._send_entry(self.last_entry, clears_history=True)
        else:
            self.clear()

    def _send_entry(self, entry: TranscriptEntry, *, clears_history: bool) -> None:
        labels = [option.label for option in self._display.options]
        button_lines = _split_lines(format_numbered_list(labels), entry.style)
        lines = [{"text": line, "onButton": line in button_lines} for line in _split_lines(entry.message, entry.style)]
        self._send_view()
        self._connection.send(
            {
                "type": "message",
                "id": entry.id,
                "lines": lines,
                "live": entry.is_live,
                "clearsHistory": clears_history,
                "hasQuestion": entry.message.contains_question,
            }
        )


def _split_lines(message: Message, style: MessageStyle) -> list[str]:
    return [line for line in map(sanitize_text, message.get_text(style).split("\n")) if line]
