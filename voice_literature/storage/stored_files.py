"""Identify the game's own files, restrict their permissions, and delete stale temporary files."""

import contextlib
import json
import re
import stat
import time
from collections.abc import Iterator
from pathlib import Path

from voice_literature.storage.files import PRIVATE_MODE, get_config_directory, get_data_directory
from voice_literature.storage.records import MAX_RECORD_BYTES

STALE_TEMPORARY_SECONDS = 60
"""A temporary file older than this belongs to no running write."""

_DATA_FILES = (
    "progress.sqlite",
    "progress.sqlite-journal",
    "rating.json",
    "web.json",
    "voice-literature.log",
    "voice-literature.log.1",
)
_SETTINGS_FILE = "settings.toml"
_RECORD_DIRECTORIES = ("games", "games/finished", "friends", "friends/tickets")
_RESERVED_DIRECTORIES = (*_RECORD_DIRECTORIES, "club", "models", "voices")
_TEMPORARY_NAME = re.compile(r"\..+\.\d+\.tmp")
_STORED_JSON = re.compile(r'\s*\{.*"(deals|version)"\s*:', re.DOTALL)
_SQLITE_HEADER = b"SQLite format 3\0"


def is_stored_file(path: Path) -> bool:
    """Return whether `path`, by any spelling or link, is a file that the game keeps or would keep.

    A record or a database is also recognized by its content, since it can be anywhere.
    """
    target = path.resolve()
    directories = [get_data_directory() / name for name in _RESERVED_DIRECTORIES]
    return (
        any(_is_same_path(target, stored) for stored in _list_stored_files())
        or any(_is_same_path(parent, own) for parent in target.parents for own in directories)
        or any(_is_same_path(target, own) for own in directories)
        or _has_stored_content(target)
    )


def clean_stored_files() -> None:
    """Make stored files private, and delete the temporary files that a killed process left."""
    for path in [*_list_stored_files(), *(get_data_directory() / "reviews").glob("*.txt")]:
        with contextlib.suppress(OSError):
            mode = path.lstat().st_mode
            if stat.S_ISREG(mode) and mode & (stat.S_IRWXG | stat.S_IRWXO):
                path.chmod(mode & PRIVATE_MODE)
    for path in _list_temporary_files():
        with contextlib.suppress(OSError):
            if time.time() - path.lstat().st_mtime > STALE_TEMPORARY_SECONDS:
                path.unlink()


def _list_top_level_files() -> list[Path]:
    return [get_config_directory() / _SETTINGS_FILE, *(get_data_directory() / name for name in _DATA_FILES)]


def _list_stored_files() -> Iterator[Path]:
    yield from _list_top_level_files()
    for name in _RECORD_DIRECTORIES:
        yield from (get_data_directory() / name).glob("*.json")


def _list_temporary_files() -> Iterator[Path]:
    # The home directory can be shared with other programs, so only known names match there.
    patterns = [(path.parent, f".{path.name}.*.tmp") for path in _list_top_level_files()]
    patterns += [(get_data_directory() / name, ".*.tmp") for name in (*_RECORD_DIRECTORIES, "reviews")]
    for directory, pattern in patterns:
        yield from (path for path in directory.glob(pattern) if _TEMPORARY_NAME.fullmatch(path.name))


def _is_same_path(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        # One path does not exist yet, and its file system may ignore letter case.
        return str(first.resolve()).casefold() == str(second.resolve()).casefold()


def _has_stored_content(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        data = file.read(MAX_RECORD_BYTES)
    text = data.decode(json.detect_encoding(data), errors="replace")
    return data.startswith(_SQLITE_HEADER) or _STORED_JSON.match(text) is not None
