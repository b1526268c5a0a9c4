"""Per-user directories, size-limited reads and atomic writes."""

import contextlib
import glob
import json
import os
import stat
import sys
import time
from collections.abc import Callable
from pathlib import Path

import platformdirs

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_phrase
from voice_literature.rules.names import sanitize_text

APPLICATION_NAME = "voice-literature"
HOME_VARIABLE = "VOICE_LITERATURE_HOME"
PRIVATE_MODE = 0o600
RETRY_DELAYS_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8) if sys.platform == "win32" else ()


class UnreadableFileError(PlayerError):
    """A file that cannot be read as text. The message is an uncapitalized clause."""


def get_data_directory() -> Path:
    """Return the directory of saved games, progress and speech models."""
    return _get_home_override() or platformdirs.user_data_path(APPLICATION_NAME, appauthor=False)


def get_config_directory() -> Path:
    """Return the directory of the settings file."""
    return _get_home_override() or platformdirs.user_config_path(APPLICATION_NAME, appauthor=False)


def format_path(path: Path) -> str:
    """Return `path` sanitized for printing or speech."""
    return sanitize_text(str(path))


def describe_os_error(error: OSError) -> str:
    """Return `error`'s message as a lowercase clause."""
    return sanitize_text(error.strerror or str(error)).lower()


def format_system_cause(error: OSError) -> str:
    """Return `error` as the `cause` clause of a message about a file."""
    return _format_cause("system", cause=describe_os_error(error))


def retry_on_sharing_violation[T](action: Callable[[], T]) -> T:
    """Call `action`, retrying on `PermissionError` on Windows.

    Windows cannot rename, delete or open a file that another process has open, and virus scanners open every new file.
    """
    for delay in RETRY_DELAYS_SECONDS:
        try:
            return action()
        except PermissionError:
            time.sleep(delay)
    return action()


def read_text(path: Path, max_bytes: int) -> str:
    """Read a UTF-8 or UTF-16 file of at most `max_bytes`, normalizing CRLF. Raises `UnreadableFileError`."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise UnreadableFileError(_format_cause("folder" if path.is_dir() else "not_plain"))
        with retry_on_sharing_violation(lambda: path.open("rb")) as file:
            data = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise UnreadableFileError(_format_cause("missing")) from None
    except OSError as error:
        raise UnreadableFileError(format_system_cause(error)) from None
    if len(data) > max_bytes:
        raise UnreadableFileError(_format_cause("too_large", megabytes=f"{max_bytes / 1e6:g}"))
    try:
        return data.decode(json.detect_encoding(data)).replace("\r\n", "\n")
    except UnicodeError:
        raise UnreadableFileError(_format_cause("not_text")) from None


def write_text(path: Path, text: str, *, private: bool = True) -> None:
    """Replace `path` atomically and durably. Raises `OSError`.

    A `private` file is readable only by its owner.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    temp_path = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        temp_path.unlink(missing_ok=True)
        temp_path.touch(PRIVATE_MODE if private else 0o666, exist_ok=False)
        with temp_path.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        retry_on_sharing_violation(lambda: temp_path.replace(path))
    finally:
        with contextlib.suppress(OSError):
            temp_path.unlink()


def create_private_file(path: Path) -> None:
    """Create `path` empty if it is missing, for a library that would make it readable by all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        path.touch(PRIVATE_MODE)


def delete_temporary_files(path: Path) -> None:
    """Delete what a killed `write_text` to `path` left. Nothing else may be writing to `path`."""
    target = path.resolve()
    for temporary_file in target.parent.glob(f".{glob.escape(target.name)}.[0-9]*.tmp"):
        with contextlib.suppress(OSError):
            temporary_file.unlink()


def _format_cause(key: str, **fields: object) -> str:
    return format_phrase(f"file.cause.{key}", **fields).full


def _get_home_override() -> Path | None:
    value = os.environ.get(HOME_VARIABLE)
    return Path(value).expanduser() if value else None
