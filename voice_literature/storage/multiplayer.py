"""Multiplayer credentials and state: the host's lobby and a guest's tickets.

Each file is readable only by its owner and is used by one process at a time.
"""

import contextlib
import hashlib
import json
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message, format_phrase, format_sentence
from voice_literature.rules.notation import NotationError, require_field, require_type
from voice_literature.rules.record import parse_match
from voice_literature.storage.files import (
    delete_temporary_files,
    describe_os_error,
    format_path,
    get_data_directory,
    read_text,
    retry_on_sharing_violation,
    write_text,
)
from voice_literature.storage.pending_writes import (
    DataKind,
    Write,
    cancel_writes,
    get_pending_content,
    is_pending,
    submit_write,
)
from voice_literature.storage.records import MAX_RECORD_BYTES
from voice_literature.storage.saved_games import GameInUseError, get_modified_time, save_game

VERSION = 1
TICKET_EXPIRY_DAYS = 90


class SeatCredential(NamedTuple):
    """A guest's ticket. The field names are the stored keys."""

    table: str
    """The fingerprint of the table's certificate."""
    token: str
    """The secret that authenticates the seat's holder."""
    name: str
    """The name that the guest joined with. It may be empty."""
    address: str
    """The host's last known address."""


class _UnsavedTable(NamedTuple):
    data: dict[str, Any]
    base_text: str | None
    """The file's text that `data` follows from."""


class HostedGameFile:
    """The player's one hosted game. Its seats and record are written atomically together."""

    def __init__(self) -> None:
        self.path = _get_directory() / "hosted.json"
        self._is_locked = False
        self._base_text: str | None = None

    @contextlib.contextmanager
    def acquire_lock(self) -> Iterator[None]:
        lock = _try_lock(self.path)
        if lock is None:
            raise GameInUseError(format_sentence("friends.host.twice").full)
        self._is_locked = True
        try:
            delete_temporary_files(self.path)
            self._base_text = self._read_text()
            yield
        finally:
            self._is_locked = False
            lock.release()

    def read_data(self) -> dict[str, Any] | None:
        """Return the last data saved, even if its write is pending, or None. Raises `PlayerError`."""
        unsaved = get_pending_content(self.path)
        if isinstance(unsaved, _UnsavedTable) and not self._is_superseded(unsaved):
            return require_type(json.loads(json.dumps(unsaved.data)), dict, "")
        return _read_json(self.path) if self.path.exists() else None

    def has_unfinished_game(self) -> bool:
        """False also for a damaged file, which hosting reports."""
        with contextlib.suppress(PlayerError, OSError):
            record = (self.read_data() or {}).get("record")
            return record is not None and not parse_match(record).finished
        return False

    def create_read_error(self, cause: object) -> PlayerError:
        message = format_sentence("friends.host.unreadable", file=format_path(self.path), cause=cause)
        return PlayerError(message.full)

    def save_data(self, data: dict[str, Any]) -> Message | None:
        """Return a message only when saving starts to fail or recovers."""
        unsaved = _UnsavedTable(data, self._base_text)
        return save_game(self.path, partial(self._write_table, unsaved), unsaved)

    @property
    def is_failing(self) -> bool:
        return is_pending(self.path)

    def _write_table(self, unsaved: _UnsavedTable) -> Message | None:
        """A retry can come after the table has closed. It then yields to any copy that has hosted since."""
        is_open = self._is_locked
        with contextlib.nullcontext() if is_open else self.acquire_lock():
            if not is_open and self._is_superseded(unsaved):
                return format_sentence("friends.host.superseded")
            self._base_text = _write_json(self.path, unsaved.data)
        return None

    def _is_superseded(self, unsaved: _UnsavedTable) -> bool:
        return self._read_text() not in (None, unsaved.base_text)

    def _read_text(self) -> str | None:
        try:
            return self.path.read_text(encoding="utf-8", errors="replace")
        except OSError:
            return None

    def delete_file(self) -> None:
        cancel_writes(self.path)
        with contextlib.suppress(OSError):
            retry_on_sharing_violation(self.path.unlink)


class TicketStore:
    """One file per game and name, so that players who share an account keep their own seats."""

    def __init__(self) -> None:
        self._directory = _get_directory() / "tickets"
        self._locks: dict[Path, FileLock] = {}

    def list_available(self, name: str | None) -> list[SeatCredential]:
        """Return the unlocked tickets, newest first, filtered by `name` if given."""
        tickets = []
        for path in sorted(self._directory.glob("[!.]*.json"), key=get_modified_time, reverse=True):
            with contextlib.suppress(PlayerError, OSError):
                data = _read_json(path)
                ticket = SeatCredential(*(require_field(data, key, str) for key in SeatCredential._fields))
                if time.time() - path.stat().st_mtime > TICKET_EXPIRY_DAYS * 86_400:
                    path.unlink()
                elif (name or ticket.name).casefold() == ticket.name.casefold() and _is_unlocked(path):
                    tickets.append(ticket)
        return tickets

    def save_ticket(self, ticket: SeatCredential) -> Message | None:
        """Store and lock `ticket`. Return an error message on failure."""
        path = self._get_path(ticket)
        if path not in self._locks and (lock := _try_lock(path)):
            self._locks[path] = lock

        def write_ticket() -> None:
            _write_json(path, ticket._asdict())

        try:
            submit_write(path, Write(DataKind.SEAT, write_ticket))
        except OSError as error:
            return format_sentence("friends.guest.no_ticket", cause=describe_os_error(error))
        return None

    def is_saved(self, ticket: SeatCredential) -> bool:
        return not is_pending(self._get_path(ticket))

    def delete_ticket(self, ticket: SeatCredential) -> None:
        path = self._get_path(ticket)
        cancel_writes(path)
        if lock := self._locks.pop(path, None):
            lock.release()
        for file in (path, _get_lock_path(path)):
            with contextlib.suppress(OSError):
                retry_on_sharing_violation(file.unlink)

    def close(self) -> None:
        while self._locks:
            self._locks.popitem()[1].release()

    def _get_path(self, ticket: SeatCredential) -> Path:
        return self._directory / f"{hashlib.sha256(ticket.token.encode()).hexdigest()[:16]}.json"


def _get_directory() -> Path:
    return get_data_directory() / "friends"


def _get_lock_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.lock")


def _try_lock(path: Path) -> FileLock | None:
    """Return the lock, or None if another process holds it. An unwritable directory is reported on save."""
    lock = FileLock(_get_lock_path(path), blocking=False)
    try:
        _get_directory().mkdir(0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        return None
    except OSError:
        pass
    return lock


def _is_unlocked(path: Path) -> bool:
    if lock := _try_lock(path):
        lock.release()
    return lock is not None


def _read_json(path: Path) -> dict[str, Any]:
    try:
        data = require_type(
            json.loads(read_text(path, MAX_RECORD_BYTES)), dict, format_phrase("friends.fault.file").full
        )
    except ValueError, RecursionError:
        raise NotationError(format_phrase("friends.fault.damaged").full) from None
    if require_field(data, "version", int) > VERSION:
        raise NotationError(format_phrase("friends.fault.newer").full)
    return data


def _write_json(path: Path, data: dict[str, Any]) -> str:
    """Return the text written."""
    write_text(path, text := json.dumps({"version": VERSION, **data}) + "\n")
    return text
