"""The error log, for bug reports. It contains no card and no question."""

import logging
import sys
import threading
import traceback
from functools import cache
from importlib.metadata import version
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from voice_literature.storage.files import APPLICATION_NAME, create_private_file, get_data_directory

MAX_BYTES = 200_000
"""One rotated file of this size is also retained."""


def get_log_path() -> Path:
    return get_data_directory() / "voice-literature.log"


def start_logging() -> logging.Handler:
    """Send warnings and errors to the log file, created on first use, and none to the terminal."""
    handler = _LogFileHandler(get_log_path(), maxBytes=MAX_BYTES, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(_RedactingFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    threading.excepthook = _log_thread_exception
    return handler


def add_stderr_handler() -> None:
    """Also write the log to standard error, with a club's informational events, for a service manager to keep."""
    handler = logging.StreamHandler()
    handler.setFormatter(_RedactingFormatter())
    logging.getLogger().addHandler(handler)
    logging.getLogger("voice_literature.multiplayer.club").setLevel(logging.INFO)


class _LogFileHandler(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        create_private_file(Path(self.baseFilename))
        return super()._open()

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """Ignore write errors, which must not interrupt the game."""


class _RedactingFormatter(logging.Formatter):
    """Omits exception messages and library log arguments, which could name a card."""

    def format(self, record: logging.LogRecord) -> str:
        is_own_logger = record.name.startswith("voice_literature")
        text = record.getMessage() if is_own_logger else str(record.msg).partition("\n")[0]
        source = f"{_get_version()} {sys.platform} {record.name}"
        line = f"{self.formatTime(record)} {record.levelname} {source}: {text}"
        error = record.exc_info[1] if record.exc_info else None
        return f"{line}\n{_format_traceback(error)}" if error else line


@cache
def _get_version() -> str:
    return version(APPLICATION_NAME)


def _format_traceback(error: BaseException) -> str:
    cause = f": {error.strerror}" if isinstance(error, OSError) else ""
    formatted = "".join([*traceback.format_tb(error.__traceback__), type(error).__name__, cause])
    inner = error.exceptions if isinstance(error, BaseExceptionGroup) else (error.__cause__,)
    return "\n".join([*(_format_traceback(item) for item in inner if item), formatted])


def _log_thread_exception(hook_arguments: threading.ExceptHookArgs) -> None:
    name = hook_arguments.thread.name if hook_arguments.thread else ""
    logging.getLogger(__name__).error("The thread %s stopped.", name, exc_info=hook_arguments.exc_value)
