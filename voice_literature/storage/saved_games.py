"""Saved games: one file each, written by one process at a time."""

import contextlib
import os
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Self

from filelock import FileLock, Timeout

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.rules.match import Match
from voice_literature.storage.files import (
    delete_temporary_files,
    describe_os_error,
    format_path,
    get_data_directory,
    retry_on_sharing_violation,
)
from voice_literature.storage.pending_writes import (
    DataKind,
    Write,
    cancel_writes,
    get_pending_content,
    is_pending,
    submit_write,
)
from voice_literature.storage.records import MAX_RECORD_BYTES, format_record, read_record, write_record


class GameInUseError(PlayerError):
    """Another process has this game open."""


@dataclass(frozen=True, slots=True)
class _UnsavedGame:
    match: Match
    base_content: bytes | None
    """The content of the file that `match` continues from."""


class SavedGame:
    """The file of a game in progress, locked for the duration of the `with` block.

    Another process can advance the file while unsaved moves wait here without the lock. Those moves are then written to
    a new file, and `path` changes to it.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = _create_lock(path)
        self._base_content: bytes | None = None
        self._finished_path: Path | None = None
        self._is_open = False

    def __enter__(self) -> Self:
        # An unwritable directory is reported by the first save, and play continues.
        with contextlib.suppress(OSError):
            self._acquire_lock()
        unsaved = get_pending_content(self.path)
        self._base_content = unsaved.base_content if isinstance(unsaved, _UnsavedGame) else _read_content(self.path)
        self._is_open = True
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._is_open = False
        self._release_lock()

    def load(self) -> Match:
        """Return the game, with any moves that could not be written. Raises `RecordFileError`."""
        unsaved = get_pending_content(self.path)
        return unsaved.match if isinstance(unsaved, _UnsavedGame) else read_record(self.path)

    def save_match(self, match: Match) -> Message | None:
        """Write `match`. Return a message only when saving starts to fail, recovers or changes `path`."""
        return save_game(self.path, partial(self._write_locked, match), _UnsavedGame(match, self._base_content))

    @property
    def exists(self) -> bool:
        return os.path.lexists(self.path) or is_pending(self.path)

    @property
    def is_failing(self) -> bool:
        return is_pending(self.path) or bool(self._finished_path and is_pending(self._finished_path))

    @property
    def is_user_named(self) -> bool:
        return self.path.parent != get_games_directory()

    def move_to_finished(self, match: Match) -> Message | None:
        """Archive the finished `match` for review. A file at a player-chosen path is left in place."""
        is_managed = not self.is_user_named
        finished_path = get_finished_directory() / (self.path.name if is_managed else _generate_file_name())
        self._finished_path = finished_path

        def move_record() -> None:
            content = _read_content(finished_path)
            is_name_taken = content is not None and content.strip() != format_record(match).encode().strip()
            write_record(finished_path.with_name(_generate_file_name()) if is_name_taken else finished_path, match)
            if is_managed:
                cancel_writes(self.path)
                if not self._has_diverged():
                    with contextlib.suppress(OSError):
                        retry_on_sharing_violation(self.path.unlink)

        try:
            return submit_write(finished_path, Write(DataKind.GAME, move_record))
        except OSError as error:
            return format_sentence("games.not_kept", file=format_path(finished_path), cause=describe_os_error(error))

    def delete_file(self) -> None:
        try:
            retry_on_sharing_violation(lambda: self.path.unlink(missing_ok=True))
        except OSError as error:
            message = format_sentence(
                "games.delete.failed", file=format_path(self.path), cause=describe_os_error(error)
            )
            raise PlayerError(message.full) from None
        cancel_writes(self.path)

    def _write_locked(self, match: Match) -> Message | None:
        """Write `match` under the lock. A retry after the `with` block holds the lock only for the write."""
        try:
            self._acquire_lock()
            if self._has_diverged():
                return self._fork_game(match)
            write_record(self.path, match)
            self._base_content = _read_content(self.path)
            return None
        finally:
            if not self._is_open:
                self._release_lock()

    def _has_diverged(self) -> bool:
        """Return whether the file exists, and was changed by another process."""
        return _read_content(self.path) not in (None, self._base_content)

    def _fork_game(self, match: Match) -> Message:
        """Write `match` to a new file, and continue with that one."""
        new_path = create_game_path()
        write_record(new_path, match)
        self._release_lock()
        self.path, self._lock, self._base_content = new_path, _create_lock(new_path), _read_content(new_path)
        with contextlib.suppress(OSError):
            self._acquire_lock()
        return format_sentence("games.forked")

    def _release_lock(self) -> None:
        was_locked = self._lock.is_locked
        self._lock.release(force=True)
        if was_locked and not os.path.lexists(self.path):
            with contextlib.suppress(OSError):
                Path(self._lock.lock_file).unlink()

    def _acquire_lock(self) -> None:
        if self._lock.is_locked:
            return
        try:
            self._lock.acquire()
        except Timeout:
            raise GameInUseError(format_sentence("games.in_use", file=format_path(self.path)).full) from None
        delete_temporary_files(self.path)


def save_game(path: Path, write: Callable[[], Message | None], content: object) -> Message | None:
    """Submit `write`. Return a message when saving starts to fail or recovers, else what `write` returned."""
    was_failing = is_pending(path)
    try:
        announcement = submit_write(path, Write(DataKind.GAME, write, content))
    except (OSError, GameInUseError) as error:
        cause = describe_os_error(error) if isinstance(error, OSError) else format_phrase("games.cause.in_use").full
        return None if was_failing else format_sentence("games.unsaved", file=format_path(path), cause=cause)
    has_recovered = was_failing and not is_pending(path)
    return join_messages(format_sentence("games.saved_again"), announcement) if has_recovered else announcement


def get_games_directory() -> Path:
    return get_data_directory() / "games"


def get_finished_directory() -> Path:
    return get_games_directory() / "finished"


def create_game_path() -> Path:
    return get_games_directory() / _generate_file_name()


def list_unfinished_games() -> list[Path]:
    """Return the paths, most recently played first."""
    return _list_newest_first(get_games_directory())


def list_finished_games() -> list[Path]:
    """Return the paths, most recently finished first."""
    return _list_newest_first(get_finished_directory())


def get_modified_time(path: Path) -> datetime:
    """Return the local time at which `path` was modified, or `datetime.min` if it is inaccessible."""
    try:
        return datetime.fromtimestamp(path.stat().st_mtime)
    except OSError:
        return datetime.min


def _create_lock(path: Path) -> FileLock:
    resolved_path = path.resolve()
    return FileLock(resolved_path.with_name(f".{resolved_path.name}.lock"), blocking=False)


def _read_content(path: Path) -> bytes | None:
    """Return None unless `path` is a readable regular file within the size limit of a record."""
    try:
        return path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_RECORD_BYTES else None
    except OSError:
        return None


def _generate_file_name() -> str:
    return f"{datetime.now():%Y-%m-%d-%H%M%S}-{secrets.token_hex(3)}.json"


def _list_newest_first(directory: Path) -> list[Path]:
    try:
        return sorted(directory.glob("[!.]*.json"), key=get_modified_time, reverse=True)
    except OSError:
        return []
