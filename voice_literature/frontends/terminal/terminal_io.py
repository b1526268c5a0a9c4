"""Platform-specific terminal modes, raw input and signal handlers."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType

TERMINATION_SIGNALS = ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")


RestoreCallback = Callable[[], None]

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _LINE_INPUT = 0x2
    _ECHO_INPUT = 0x4
    _SEQUENCE_INPUT = 0x200
    """ENABLE_VIRTUAL_TERMINAL_INPUT: arrows and Escape arrive as they do on other systems."""
    _SEQUENCE_OUTPUT = 0x1 | 0x4
    _WAIT_FAILED = -1
    _kernel = ctypes.WinDLL("kernel32")

    def _get_handle(descriptor: int) -> wintypes.HANDLE:
        return wintypes.HANDLE(msvcrt.get_osfhandle(descriptor))

    def _get_console_mode(descriptor: int) -> int | None:
        mode = wintypes.DWORD()
        has_mode = _kernel.GetConsoleMode(_get_handle(descriptor), ctypes.byref(mode))
        return mode.value if has_mode else None

    def is_terminal(descriptor: int) -> bool:
        # On Windows `isatty` is true for the null device, but only a console has a mode.
        return os.isatty(descriptor) and _get_console_mode(descriptor) is not None

    def enter_cbreak_mode(descriptor: int) -> RestoreCallback:
        """Disable echo and line editing, but not Ctrl+C. Return a function that restores them."""
        original_mode = _get_console_mode(descriptor) or 0
        new_mode = original_mode & ~(_LINE_INPUT | _ECHO_INPUT) | _SEQUENCE_INPUT
        _kernel.SetConsoleMode(_get_handle(descriptor), new_mode)

        def restore_mode() -> None:
            with suppress(OSError):
                _kernel.SetConsoleMode(_get_handle(descriptor), original_mode)

        return restore_mode

    def wait_for_input(descriptor: int, seconds: float) -> bool:
        wait_result: int = _kernel.WaitForSingleObject(_get_handle(descriptor), round(seconds * 1000))
        if wait_result == _WAIT_FAILED:
            raise EOFError
        return wait_result == 0

    def create_key_reader(descriptor: int, encoding: str) -> Callable[[], str]:
        """Return a function that reads pending input.

        It reads console events, since a text read treats Ctrl+Z as end of input.
        """
        from prompt_toolkit.input.win32 import Vt100ConsoleInputReader

        console = Vt100ConsoleInputReader()
        return lambda: "".join(key.data for key in (*console.read(), *console.flush_keys()))

    def detach_stdin_pipe(descriptor: int) -> int:
        """Return a descriptor on which a thread can safely block reading lines.

        NumPy and other libraries query stdin on import, which on Windows blocks behind any
        pending read. So the pipe is duplicated, and stdin is redirected to the null device.
        """
        if descriptor != 0:
            return descriptor
        pipe_descriptor, null_descriptor = os.dup(0), os.open(os.devnull, os.O_RDONLY)
        os.dup2(null_descriptor, 0)
        os.close(null_descriptor)
        return pipe_descriptor

    def supports_control_sequences(descriptor: int) -> bool:
        """Enable virtual terminal output, and return whether that succeeded."""
        mode = _get_console_mode(descriptor)
        return mode is not None and bool(_kernel.SetConsoleMode(_get_handle(descriptor), mode | _SEQUENCE_OUTPUT))

else:
    import codecs
    import select
    import termios
    import tty
    from typing import Any

    def is_terminal(descriptor: int) -> bool:
        return os.isatty(descriptor)

    def enter_cbreak_mode(descriptor: int) -> RestoreCallback:
        """Disable echo and line editing, but not Ctrl+C. Return a function that restores them."""
        try:
            original_mode, mode = termios.tcgetattr(descriptor), termios.tcgetattr(descriptor)
        except termios.error:  # The window is closed already.
            return lambda: None
        mode[tty.LFLAG] &= ~(termios.ICANON | termios.ECHO)
        # Disable flow control: a stray Ctrl+S would silently freeze output.
        mode[tty.IFLAG] &= ~termios.IXON
        mode[tty.CC][termios.VMIN], mode[tty.CC][termios.VTIME] = 1, 0

        def set_mode(new_mode: list[Any]) -> None:
            with suppress(termios.error):
                termios.tcsetattr(descriptor, termios.TCSANOW, new_mode)

        set_mode(mode)
        return lambda: set_mode(original_mode)

    def wait_for_input(descriptor: int, seconds: float) -> bool:
        return bool(select.select([descriptor], [], [], seconds)[0])

    def create_key_reader(descriptor: int, encoding: str) -> Callable[[], str]:
        """Return a function that reads pending input and raises `EOFError` after a hangup."""
        decoder = codecs.getincrementaldecoder(encoding)(errors="ignore")

        def read() -> str:
            if not (data := os.read(descriptor, 4096)):
                raise EOFError
            return decoder.decode(data)

        return read

    def detach_stdin_pipe(descriptor: int) -> int:
        """Return a descriptor on which a thread can safely block reading lines."""
        return descriptor

    def supports_control_sequences(descriptor: int) -> bool:
        """Return whether `descriptor` is a terminal other than "dumb"."""
        return os.isatty(descriptor) and os.environ.get("TERM") != "dumb"


@contextmanager
def handle_signals(names: tuple[str, ...], handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    """Temporarily install `handler`, except for signals that are ignored (`nohup`) or already handled."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    with ExitStack() as cleanup:
        for number in filter(None, (getattr(signal, name, None) for name in names)):
            if in_main_thread and signal.getsignal(number) is signal.SIG_DFL:
                cleanup.callback(signal.signal, number, signal.signal(number, handler))
        yield
