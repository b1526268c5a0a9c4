"""Line-oriented plain-text output to the terminal."""

import errno
import sys
import threading
import time
import unicodedata
from contextlib import suppress
from functools import cached_property
from typing import TextIO

from voice_literature.dialogue.user_interface import wrap_lines
from voice_literature.errors import PlayerError
from voice_literature.frontends.terminal import terminal_io
from voice_literature.frontends.terminal.screen_reader import detect_screen_reader
from voice_literature.nlg.messages import Message, MessageStyle, format_sentence
from voice_literature.rules.names import sanitize_text
from voice_literature.settings.schema import Settings

CLEAR_SEQUENCE = "\x1b[H\x1b[2J\x1b[3J"
"""Cursor home, clear screen, then clear scrollback, since some terminals clear by scrolling."""
BLANK_SECONDS = 0.15
"""Time for a screen reader to observe the cleared screen.

Readers speak only differences, and would otherwise skip words shared with the previous question.
"""


class OutputError(PlayerError):
    def __init__(self, error: OSError) -> None:
        cause = (error.strerror or str(error)).lower()
        super().__init__(format_sentence("commands.fault.output", cause=cause).full)


class TerminalScreen:
    def __init__(self, stream: TextIO | None = None, *, in_play: bool = False) -> None:
        """If `in_play` is set, the caller must call `end_line` on exit."""
        self._in_play = in_play
        self._stream = stream or sys.stdout
        self.encoding = self._stream.encoding or "utf-8"
        self._lock = threading.Lock()
        self._input_line = ""
        self._is_blank = False
        self._needs_newline = False

    def print_message(self, message: Message, settings: Settings) -> None:
        """Print `message` in the configured style, and redraw any partial input line below it."""
        text = "".join(f"{line}\n" for line in _format_lines(message, settings))
        with self._lock:
            keeps_caret = self._stream.isatty() and not self._input_line and self._should_keep_caret(settings)
            if keeps_caret:
                text = text.removesuffix("\n")
            if message.clears_screen and self._can_clear(settings):
                self._write_clear_sequence()
                if self._has_screen_reader:
                    time.sleep(BLANK_SECONDS)
                self._write_text(text + self._input_line)
            elif text:
                self._write_text(f"\n{text}{self._input_line}" if self._input_line else text)
            self._needs_newline |= keeps_caret and bool(text)

    def clear_screen(self, settings: Settings) -> None:
        """Clear the terminal and its scrollback, if `settings` allow it."""
        with self._lock:
            if self._can_clear(settings):
                self._write_clear_sequence()
                self._write_text(self._input_line)

    def write_echo(self, keys: str, input_line: str) -> None:
        """Echo `keys`. `input_line` is the partial input line after them."""
        with self._lock:
            self._input_line = input_line
            if self._stream.isatty():
                self._write_text(keys)
            else:
                self._input_line = ""

    def end_line(self) -> None:
        """Terminate any partial line, so that later output starts in column 0."""
        if self._input_line or self._needs_newline:
            self._needs_newline = False
            with suppress(OSError, OutputError):
                self.write_echo("\n", "")

    @cached_property
    def _has_screen_reader(self) -> bool:
        return detect_screen_reader() is not None

    def _should_keep_caret(self, settings: Settings) -> bool:
        """Return whether to leave the caret on the message instead of a new line.

        A braille display follows the caret. After an arrow, Escape or F1, Orca speaks only text that ends at the caret,
        and otherwise reads the caret's line as "blank".
        """
        return settings.style is MessageStyle.BRAILLE or (self._in_play and self._has_screen_reader)

    def _can_clear(self, settings: Settings) -> bool:
        return settings.wipe and self._stream.isatty() and terminal_io.supports_control_sequences(self._stream.fileno())

    def _write_clear_sequence(self) -> None:
        if not self._is_blank:
            self._write_text(CLEAR_SEQUENCE)
            self._is_blank = True

    def _write_text(self, text: str) -> None:
        if text and self._needs_newline:
            text, self._needs_newline = f"\n{text}", False
        try:
            self._stream.write(_make_encodable(text, self.encoding))
            self._stream.flush()
        except OSError as error:
            # A closed window (EIO) or a closed Windows pipe (EINVAL) is a broken pipe too.
            if error.errno in (errno.EPIPE, errno.EIO, errno.EINVAL):
                raise BrokenPipeError from None
            raise OutputError(error) from None
        self._is_blank &= not text


def _format_lines(message: Message, settings: Settings) -> list[str]:
    lines = [sanitize_text(line) for line in message.get_text(settings.style).split("\n")]
    if settings.style is MessageStyle.BRAILLE:
        lines = wrap_lines("\n".join(lines), settings.braille_width).splitlines()
    return [line for line in lines if line]


def _make_encodable(text: str, encoding: str) -> str:
    """Strip the accents that `encoding` lacks, giving "Zoe" instead of "Zo?"."""
    if text.isascii():
        return text
    return "".join(
        char
        if char.encode(encoding, "ignore")
        else unicodedata.normalize("NFKD", char).encode("ascii", "ignore").decode() or "?"
        for char in text
    )
