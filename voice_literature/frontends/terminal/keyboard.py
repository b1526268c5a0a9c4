"""A thread that reads terminal keys or piped lines and emits them as events."""

import atexit
import codecs
import io
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from types import FrameType
from typing import Self

from voice_literature.dialogue.events import (
    MAX_LINE_LENGTH,
    MAX_QUEUED_INPUTS,
    InputEnded,
    SessionEvent,
    TextEntered,
    TextTooLong,
    create_text_event,
)
from voice_literature.frontends.terminal import terminal_io
from voice_literature.frontends.terminal.line_editor import has_incomplete_sequence
from voice_literature.frontends.terminal.screen import TerminalScreen
from voice_literature.frontends.terminal.terminal_io import TERMINATION_SIGNALS, handle_signals

_CLOSE_CHECK_SECONDS = 0.1
_ESCAPE_TIMEOUT_SECONDS = 0.03
"""Arrow keys start with Escape, and a slow connection may split the sequence."""


class KeyboardReader:
    """On its own thread, calls `feed` with a terminal's raw input, or `post` with each piped line.

    Unless closed, it posts `InputEnded` last.
    """

    def __init__(
        self,
        post: Callable[[SessionEvent], None],
        feed: Callable[[str], None],
        screen: TerminalScreen,
        descriptor: int = 0,
    ) -> None:
        self._feed = feed
        self.is_terminal = terminal_io.is_terminal(descriptor)
        self._post = post
        self._screen = screen
        self._descriptor = descriptor
        self._read_permits = threading.Semaphore(MAX_QUEUED_INPUTS)
        self._closed = threading.Event()
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> None:
        """Start reading. Until `close`, termination signals are handled as Ctrl+C."""
        atexit.register(self.close)
        self._cleanup.callback(atexit.unregister, self.close)
        self._cleanup.enter_context(handle_signals(TERMINATION_SIGNALS, _forward_as_sigint))
        self._cleanup.callback(self._screen.end_line)
        if self.is_terminal:
            self._cleanup.callback(terminal_io.enter_cbreak_mode(self._descriptor))
            # The shell restores its own terminal mode while the process is suspended.
            self._cleanup.enter_context(
                handle_signals(("SIGCONT",), lambda *_: terminal_io.enter_cbreak_mode(self._descriptor))
            )
        else:
            with suppress(OSError):  # No stdin; the reader thread then reports end of input.
                self._descriptor = terminal_io.detach_stdin_pipe(self._descriptor)
        threading.Thread(target=self._read_input, name="keyboard", daemon=True).start()

    def mark_line_consumed(self) -> None:
        """Allow one more piped line to be read."""
        self._read_permits.release()

    def close(self) -> None:
        """Stop emitting events and restore the terminal mode."""
        self._closed.set()
        self._read_permits.release()
        self._cleanup.close()

    def _emit_event(self, event: SessionEvent) -> None:
        if not self._closed.is_set():
            self._post(event)

    def _read_input(self) -> None:
        with suppress(OSError, EOFError):  # A closed window or a missing input is the end of input.
            if self.is_terminal:
                self._read_keys()
            else:
                self._read_lines()
        self._emit_event(InputEnded())

    def _read_keys(self) -> None:
        read = terminal_io.create_key_reader(self._descriptor, self._screen.encoding)
        while not self._closed.is_set():
            is_ready = terminal_io.wait_for_input(self._descriptor, _CLOSE_CHECK_SECONDS)
            if is_ready and not self._closed.is_set():
                raw_input = read()
                if has_incomplete_sequence(raw_input) and terminal_io.wait_for_input(
                    self._descriptor, _ESCAPE_TIMEOUT_SECONDS
                ):
                    raw_input += read()
                self._feed(raw_input)

    def _read_lines(self) -> None:
        with open(self._descriptor, "rb", closefd=False) as source:
            for event in iter_piped_lines(source):
                self._read_permits.acquire()
                if self._closed.is_set():
                    return
                self._emit_event(event)


def iter_piped_lines(source: io.BufferedReader) -> Iterator[TextEntered | TextTooLong]:
    """Yield an event for each UTF-8 or UTF-16 line, in bounded memory."""
    is_utf16 = source.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = io.TextIOWrapper(source, "utf-16" if is_utf16 else "utf-8", errors="replace")
    while line := text.readline(MAX_LINE_LENGTH + 1):
        event = create_text_event(line.removesuffix("\n"))
        yield event
        while event == TextTooLong() and line and not line.endswith("\n"):
            line = text.readline(1 << 16)


def _forward_as_sigint(_number: int, frame: FrameType | None) -> None:
    on_ctrl_c = signal.getsignal(signal.SIGINT)
    if not callable(on_ctrl_c):
        raise KeyboardInterrupt
    on_ctrl_c(signal.SIGINT, frame)
