"""Entry point of the frozen bundle, which has no Python executable and is often double-clicked."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from voice_literature.resources import WORKER_FLAG

BROWSER_PROGRAM = "voice-literature-in-a-browser"


def run_bundle() -> int:
    arguments = sys.argv[1:]
    _clean_environment()
    if arguments[:1] == [WORKER_FLAG]:
        import_module(f"voice_literature.audio.tts.{arguments[1]}").main()
        return 0
    from multiprocessing import freeze_support

    from voice_literature.__main__ import start as start_game

    freeze_support()
    sys.argv[1:] = resolve_arguments(Path(sys.executable).stem, arguments, windowless=_is_windowless())
    exit_code = start_game()
    if exit_code and not arguments:
        _wait_before_closing_window()
    return exit_code


def resolve_arguments(program: str, arguments: Sequence[str], *, windowless: bool) -> list[str]:
    """Prepend `web` for the browser launcher, or for a `windowless` start, in which there is no terminal to play in."""
    in_browser = program == BROWSER_PROGRAM or (windowless and not arguments)
    return ["web", *arguments] if in_browser else list(arguments)


def _is_windowless() -> bool:
    """Return whether this runs on a Linux desktop without stdin, as when started by a file manager."""
    on_desktop = sys.platform == "linux" and bool({"DISPLAY", "WAYLAND_DISPLAY"} & {*os.environ})
    return on_desktop and (not sys.stdin or os.path.samestat(os.fstat(0), Path(os.devnull).stat()))


def _clean_environment() -> None:
    """Restore `LD_LIBRARY_PATH`, so that external programs do not load the bundle's libraries."""
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original_path := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original_path
        # The game's own child processes must then set up the bundle's paths again.
        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"


def _wait_before_closing_window() -> None:
    """Wait for Enter, since a window opened by a double click would close before its last line is read."""
    from voice_literature.nlg.messages import format_sentence

    with suppress(EOFError, KeyboardInterrupt, OSError):
        if sys.stdin and sys.stdin.isatty():
            input(format_sentence("console.close_window").full)
