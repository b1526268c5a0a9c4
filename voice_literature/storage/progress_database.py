"""Progress database access: transactions, migration and error translation."""

import logging
import sqlite3
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_sentence
from voice_literature.storage.files import create_private_file, describe_os_error, format_path
from voice_literature.storage.pending_writes import DataKind, Write, submit_write
from voice_literature.storage.progress_schema import VERSION, get_schema_version, migrate_schema

LOCK_TIMEOUT_SECONDS = 2.0
"""The timeout for another process's write to finish."""
MAX_PENDING_WRITES = 2000
"""The number of failed writes retained, for retry on the next write and at exit."""

type Statement = tuple[str, Sequence[object]]

_pending_writes: defaultdict[Path, deque[Sequence[Statement]]] = defaultdict(lambda: deque(maxlen=MAX_PENDING_WRITES))


class ProgressError(PlayerError):
    """The progress file can't be used."""


def read_rows(path: Path, *queries: Statement) -> list[list[Any]]:
    """Return the rows of each query, read-only: an older file is migrated in memory."""
    with _translate_errors(path), closing(sqlite3.connect(":memory:")) as copy:
        with closing(sqlite3.connect(path if path.exists() else ":memory:", timeout=LOCK_TIMEOUT_SECONDS)) as file:
            file.execute("BEGIN")
            if _check_version(path, file) == VERSION:
                return [file.execute(*query).fetchall() for query in queries]
            file.backup(copy)
        migrate_schema(copy)
        return [copy.execute(*query).fetchall() for query in queries]


def write_transaction(path: Path, *statements: Statement) -> None:
    """Run any migration, earlier failed writes and `statements` in one transaction."""
    _pending_writes[path].append(statements)
    submit_write(path, Write(DataKind.PROGRESS, partial(_commit_pending_writes, path)))


@contextmanager
def open_transaction(path: Path) -> Iterator[sqlite3.Connection]:
    """Yield the migrated database in a write transaction, which commits unless the block raises."""
    with _translate_errors(path):
        create_private_file(path)
        with closing(sqlite3.connect(path, timeout=LOCK_TIMEOUT_SECONDS)) as database, database:
            database.execute("BEGIN IMMEDIATE")
            _check_version(path, database)
            migrate_schema(database)
            yield database


def _commit_pending_writes(path: Path) -> None:
    pending = _pending_writes[path]
    with open_transaction(path) as database:
        try:
            for statement in (statement for item in pending for statement in item):
                database.execute(*statement)
        except sqlite3.IntegrityError:
            # A constraint violation would otherwise block every later write.
            pending.clear()
            raise
    pending.clear()


def _check_version(path: Path, database: sqlite3.Connection) -> int:
    if (version := get_schema_version(database)) > VERSION:
        raise _create_error(path, "newer")
    return version


@contextmanager
def _translate_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _create_error(path, "failing", describe_os_error(error)) from None
    except sqlite3.OperationalError as error:
        raise _create_error(path, "failing", str(error)) from None
    except sqlite3.DatabaseError:
        logging.getLogger(__name__).exception("The progress file is damaged")
        raise _create_error(path, "damaged") from None


def _create_error(path: Path, key: str, cause: str = "") -> ProgressError:
    return ProgressError(format_sentence(f"progress.file.{key}", file=format_path(path), cause=cause).full)
