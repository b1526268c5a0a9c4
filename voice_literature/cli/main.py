"""The `voice-literature` command: dispatches a subcommand and turns exceptions into messages."""

import contextlib
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from voice_literature.cli.parsing import PlainTextParser
from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_phrase, format_sentence
from voice_literature.rules.names import sanitize_text
from voice_literature.storage.files import describe_os_error, format_path
from voice_literature.storage.log import get_log_path, start_logging

PROGRAM = "voice-literature"
COMMANDS = (
    "play", "web", "learn", "drill", "today", "challenge", "puzzles", "review", "progress",
    "host", "join", "serve", "demo", "settings", "backup", "models", "voices", "doctor", "hear", "replay",
    "bot", "arena",
)  # fmt: skip
"""Each is a module here with `add_arguments` and `run`, and a line in `commands.toml`."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, by default the process's arguments, and return the exit status."""
    # The matrices are small, and idle OpenBLAS threads would spin after each operation.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    start_logging()
    try:
        _prepare_streams()
        try:
            return _dispatch_command(list(sys.argv[1:] if argv is None else argv))
        finally:
            _flush_output()
    except KeyboardInterrupt, BrokenPipeError:
        return 0
    except PlayerError as error:
        error_text = str(error)
    except Exception as error:
        error_text = _log_and_describe_error(error)
    with contextlib.suppress(OSError):
        print(error_text, file=sys.stderr, flush=True)
    return 1


def _prepare_streams() -> None:
    """Handle standard streams that were closed at startup (None), and replace unencodable output."""
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: PTH123, SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: PTH123, SIM115
    if not sys.stdout:
        raise PlayerError(format_sentence("commands.fault.closed").full)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def _flush_output() -> None:
    try:
        sys.stdout.flush()
    except OSError as error:
        # Otherwise the interpreter's flush at exit would report the error again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise PlayerError(format_sentence("commands.fault.output", cause=describe_os_error(error)).full) from None


def _log_and_describe_error(error: Exception) -> str:
    logging.getLogger(__name__).error("The game stopped.", exc_info=error)
    if isinstance(error, OSError):
        return format_sentence("commands.fault.system", cause=describe_os_error(error)).full
    if os.path.lexists(get_log_path()):
        return format_sentence("commands.fault.logged", file=format_path(get_log_path())).full
    return format_sentence("commands.fault.unlogged", kind=type(error).__name__).full


def _dispatch_command(args: list[str]) -> int:
    """Import and run only the selected subcommand, to keep startup fast."""
    name = _pop_command(args)
    if name is None:
        listing = [format_phrase("commands.heading").full, *(f"{c}: {_get_description(c)}" for c in COMMANDS)]
        parser = PlainTextParser(PROGRAM, description=_get_description("start"), epilog="\n".join(listing))
    elif name in COMMANDS:
        parser = PlainTextParser(f"{PROGRAM} {name}", description=_get_description(name))
    else:
        PlainTextParser(PROGRAM).error(format_phrase("commands.unknown", name=sanitize_text(name[:40])).full)
    command = import_module(f"voice_literature.cli.{name or 'start'}")
    command.add_arguments(parser)
    status: int = command.run(parser.parse_args(args))
    return status


def _get_description(command: str) -> str:
    return format_phrase(f"commands.about.{command}").full


def _pop_command(args: list[str]) -> str | None:
    """Remove and return the first positional argument of `args`, or None."""
    for index, word in enumerate(args):
        if not word.startswith("-") and args[index - 1 : index] != ["--model"]:
            return args.pop(index)
    return None
