"""Export the progress database as rows, and merge another device's rows into it.

Counters are grow-only (a G-counter). Each database has a random replica id, and `imported_counts` records how much of
each counter came from every other replica. A merge is therefore idempotent, and a round trip counts nothing twice.
"""

import json
import secrets
import sqlite3
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import msgspec

from voice_literature.storage.progress_schema import MIGRATIONS, VERSION, migrate_schema

type Row = dict[str, Any]
type Tables = dict[str, list[Row]]
type Contributions = dict[str, Counter[str]]
"""For each replica id, its share of each counter."""


class ProgressDump(msgspec.Struct):
    schema_version: int
    tables: dict[str, list[dict[str, str | int | float | None]]]


def _keep_recent(recent: Row, other: Row) -> Row:
    return recent


def _keep_maximum(*columns: str) -> Callable[[Row, Row], Row]:
    return lambda *rows: max(rows, key=lambda row: [(row[column] is not None, row[column]) for column in columns])


def _merge_day(recent: Row, other: Row) -> Row:
    times = [row[column] for row in (recent, other) for column in ("first", "last") if row[column]]
    return recent | {"first": min(times, default=None), "last": max(times, default=None)}


def _merge_challenge(recent: Row, other: Row) -> Row:
    """Only a day's first attempt counts, so the device that was used earlier wins."""
    hearings = recent["hearings"] if other["hearings"] is None else other["hearings"]
    return (other if other["outcome"] else recent) | {"hearings": hearings}


def _merge_course(recent: Row, other: Row) -> Row:
    next_lesson = max(recent["next_lesson"], other["next_lesson"])
    return recent | {"next_lesson": next_lesson, "completed": recent["completed"] | other["completed"]}


@dataclass(frozen=True)
class MergeRule:
    key: tuple[str, ...]
    counters: tuple[str, ...] = ()
    resolve_conflict: Callable[[Row, Row], Row] = _keep_recent
    """Combines two rows with one key. The first is from the device that was practised on last."""


MERGE_RULES: Mapping[str, MergeRule] = {
    "drills": MergeRule(("day", "kind"), ("asked", "correct", "asks_held")),
    "days": MergeRule(("day",), ("answers", "seconds"), _merge_day),
    "puzzles": MergeRule(("day",), ("tried", "solved")),
    "puzzles_seen": MergeRule(("key",), ("times",)),
    "games": MergeRule(("game",)),
    "skills": MergeRule(("kind",)),
    "settings": MergeRule(("name",)),
    "course": MergeRule(("id",), resolve_conflict=_merge_course),
    "bests": MergeRule(("name",), resolve_conflict=_keep_maximum("value")),
    "positions": MergeRule(("key",), resolve_conflict=_keep_maximum("seen", "box")),
    "challenges": MergeRule(("day",), ("puzzle_playbacks", "deal_attempts"), _merge_challenge),
}
REPLICA_TABLES = ("replica", "imported_counts")


def dump_progress(database: sqlite3.Connection) -> ProgressDump:
    """Return every row of `database`, which is first given a replica id if it has none."""
    database.execute("INSERT INTO replica SELECT ? WHERE NOT EXISTS (SELECT * FROM replica)", [secrets.token_hex(8)])
    return ProgressDump(VERSION, _read_tables(database))


def validate_dump(dump: ProgressDump) -> Tables:
    """Return the rows of `dump` in the current schema. Raises `ValueError` if they violate their own schema."""
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            for statements in MIGRATIONS[: dump.schema_version]:
                for statement in statements:
                    database.execute(statement)
            database.execute(f"PRAGMA user_version = {dump.schema_version:d}")
            _write_tables(database, dump.tables)
            migrate_schema(database)
            tables = _read_tables(database)
        except (sqlite3.Error, OverflowError) as error:
            raise ValueError(f"Invalid progress rows: {error}") from error
    if len(tables["replica"]) != 1:
        raise ValueError(f"Expected 1 replica id, found {len(tables['replica'])}")
    return tables


def merge_progress(database: sqlite3.Connection, incoming: Tables) -> bool:
    """Merge `incoming`, from `validate_dump`, into `database`. Return whether any progress changed."""
    local: Tables = dump_progress(database).tables
    contributions = _compute_contributions(local)
    for replica, counts in _compute_contributions(incoming).items():
        contributions[replica] = contributions.get(replica, Counter()) | counts
    totals = sum(contributions.values(), Counter[str]())
    recent, other = sorted((local, incoming), key=_get_last_practice_time, reverse=True)
    merged = {name: _merge_rows(name, recent[name], other[name], totals) for name in MERGE_RULES}
    has_changed = any(_sort_rows(merged[name]) != _sort_rows(local[name]) for name in MERGE_RULES)
    del contributions[local["replica"][0]["id"]]
    merged["imported_counts"] = [
        {"replica": replica, "counter": counter, "value": value}
        for replica, counts in contributions.items()
        for counter, value in counts.items()
    ]
    _write_tables(database, merged)
    return has_changed


def _merge_rows(table: str, recent_rows: list[Row], other_rows: list[Row], totals: Counter[str]) -> list[Row]:
    """Return the union of the rows in order of date, since readers take the last row as the latest."""
    rule = MERGE_RULES[table]
    rows = {_get_row_key(rule, row): row for row in other_rows}
    for row in recent_rows:
        key = _get_row_key(rule, row)
        rows[key] = rule.resolve_conflict(row, rows[key]) if key in rows else row
    counted = (row | {c: totals[_get_counter_name(table, row, c)] for c in rule.counters} for row in rows.values())
    return sorted(counted, key=lambda row: row.get("day", ""))


def _compute_contributions(tables: Tables) -> Contributions:
    contributions: Contributions = {}
    for row in tables["imported_counts"]:
        contributions.setdefault(row["replica"], Counter())[row["counter"]] = row["value"]
    totals = Counter(
        {
            _get_counter_name(table, row, column): row[column]
            for table, rule in MERGE_RULES.items()
            for row in tables[table]
            for column in rule.counters
        }
    )
    return contributions | {tables["replica"][0]["id"]: totals - sum(contributions.values(), Counter[str]())}


def _get_row_key(rule: MergeRule, row: Row) -> tuple[object, ...]:
    return tuple(row[column] for column in rule.key)


def _get_counter_name(table: str, row: Row, column: str) -> str:
    return json.dumps([table, *_get_row_key(MERGE_RULES[table], row), column])


def _get_last_practice_time(tables: Tables) -> str:
    return max((str(row["last"] or row["day"]) for row in tables["days"]), default="")


def _sort_rows(rows: list[Row]) -> list[str]:
    return sorted(map(json.dumps, rows))


def _read_tables(database: sqlite3.Connection) -> Tables:
    tables: Tables = {}
    for table in (*MERGE_RULES, *REPLICA_TABLES):
        cursor = database.execute(f"SELECT * FROM {table} ORDER BY rowid")
        columns = [description[0] for description in cursor.description]
        tables[table] = [dict(zip(columns, values, strict=True)) for values in cursor]
    return tables


def _write_tables(database: sqlite3.Connection, tables: Tables) -> None:
    """Replace the rows of each of `tables`. Table and column names come from the schema, never from `tables`."""
    for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        if table in tables:
            columns = [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])]
            placeholders = ", ".join(f":{column}" for column in columns)
            database.execute(f"DELETE FROM {table}")
            database.executemany(f"INSERT INTO {table} VALUES ({placeholders})", tables[table])
