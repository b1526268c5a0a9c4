"""A club server's tables, in one SQLite database.

A save is committed to the write-ahead log with no `fsync`, so it survives a kill and takes microseconds. `sync_to_disk`
makes it survive a power loss too.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_phrase, format_sentence
from voice_literature.rules.notation import NotationError
from voice_literature.storage.files import create_private_file, describe_os_error, format_path, get_data_directory

VERSION = 1
MAX_LOG_PAGES = 16_000
"""At this size a save checkpoints the log itself. Under constant load, `sync_to_disk` never catches up to reset it."""

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS tables (id TEXT PRIMARY KEY, state BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS current_deals (id TEXT PRIMARY KEY REFERENCES tables ON DELETE CASCADE, deal BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS server (id INTEGER PRIMARY KEY CHECK (id = 1), identity TEXT NOT NULL);
PRAGMA user_version = {VERSION};
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA wal_autocheckpoint = {MAX_LOG_PAGES};
PRAGMA foreign_keys = ON;
"""

type TableData = dict[str, Any]
"""A table as JSON data, with its game record or None under `record`."""


class ClubDatabase:
    """Every method can raise `sqlite3.Error`. The current deal has its own row, so a move rewrites nothing else."""

    def __init__(self, connection: sqlite3.Connection, checkpoint_connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._checkpoint_connection = checkpoint_connection
        self._checkpoint_lock = threading.Lock()
        self._saved_states: dict[str, TableData] = {}

    def list_table_ids(self) -> list[str]:
        """Return the IDs in order of creation."""
        return [table_id for (table_id,) in self._connection.execute("SELECT id FROM tables ORDER BY rowid")]

    def read_table(self, table_id: str) -> TableData:
        """Raises `PlayerError` if the table is missing or damaged."""
        query = "SELECT state, deal FROM tables JOIN current_deals USING (id) WHERE id = ?"
        try:
            state, deal = self._connection.execute(query, (table_id,)).fetchone()
            data = msgspec.json.decode(state, type=dict[str, Any])
            if data["record"]:
                data["record"]["deals"].append(msgspec.json.decode(deal))
        except ValueError, LookupError, TypeError, AttributeError:
            raise NotationError(format_phrase("friends.fault.damaged").full) from None
        return data

    def save_table(self, table_id: str, data: TableData) -> None:
        """The caller must not mutate `data` afterwards."""
        deal = None
        if record := data["record"]:
            data, deal = data | {"record": record | {"deals": record["deals"][:-1]}}, record["deals"][-1]
        with self._connection:
            if data != self._saved_states.get(table_id):
                self._upsert_row("tables", "state", table_id, data)
            self._upsert_row("current_deals", "deal", table_id, deal)
        self._saved_states[table_id] = data

    def delete_table(self, table_id: str) -> None:
        self._saved_states.pop(table_id, None)
        with self._connection:
            self._connection.execute("DELETE FROM tables WHERE id = ?", (table_id,))

    def read_identity(self) -> str | None:
        """Return the server's private key and self-signed certificate, if it has them."""
        return next((identity for (identity,) in self._connection.execute("SELECT identity FROM server")), None)

    def save_identity(self, identity: str) -> None:
        with self._connection:
            self._connection.execute("REPLACE INTO server VALUES (1, ?)", (identity,))

    def sync_to_disk(self) -> None:
        """Checkpoint the log. This waits for the disk, so call it on another thread. It never blocks a save."""
        with self._checkpoint_lock:
            self._checkpoint_connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def close(self) -> None:
        with self._checkpoint_lock:
            self._checkpoint_connection.close()
        self._connection.close()

    def _upsert_row(self, table: str, column: str, table_id: str, value: object) -> None:
        statement = f"INSERT INTO {table} VALUES (?, ?) ON CONFLICT DO UPDATE SET {column} = excluded.{column}"
        self._connection.execute(statement, (table_id, msgspec.json.encode(value)))


def get_club_path() -> Path:
    return get_data_directory() / "club" / "tables.sqlite"


@contextmanager
def open_club_database() -> Iterator[ClubDatabase]:
    """Lock the database against other processes during the block. Raises `PlayerError`."""
    path = get_club_path()
    with ExitStack() as stack:
        try:
            create_private_file(path)
            stack.enter_context(FileLock(path.with_suffix(".lock"), blocking=False))
            connection = stack.enter_context(closing(sqlite3.connect(path, timeout=0)))
            if connection.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise _create_open_error(path, format_phrase("friends.fault.newer").full)
            connection.executescript(_SCHEMA)
            database = ClubDatabase(connection, sqlite3.connect(path, check_same_thread=False))
        except Timeout:
            raise PlayerError(format_sentence("club.server.twice").full) from None
        except OSError as error:
            raise _create_open_error(path, describe_os_error(error)) from None
        except sqlite3.Error as error:
            raise _create_open_error(path, str(error)) from None
        yield stack.enter_context(closing(database))


def _create_open_error(path: Path, cause: str) -> PlayerError:
    return PlayerError(format_sentence("club.server.unreadable", file=format_path(path), cause=cause).full)
