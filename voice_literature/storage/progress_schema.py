"""The progress database's schema, as a sequence of migrations."""

import sqlite3

_DAY_COLUMN = "day TEXT NOT NULL CHECK (day IS date(day, '+0 days'))"
_TIMESTAMP_CHECK = "CHECK ({0} IS NULL OR ({0} GLOB '????-??-??T??:??:??[+-]??:??' AND date({0}) NOTNULL))"

_TO_VERSION_1 = (
    """CREATE TABLE IF NOT EXISTS drills (
        day TEXT NOT NULL,
        kind TEXT NOT NULL,
        asked INTEGER NOT NULL CHECK (asked BETWEEN 1 AND 1e9),
        correct INTEGER NOT NULL CHECK (correct BETWEEN 0 AND asked),
        asks_held INTEGER NOT NULL CHECK (asks_held BETWEEN 0 AND 1e12),
        PRIMARY KEY (day, kind)
    )""",
    """CREATE TABLE IF NOT EXISTS games (
        game TEXT UNIQUE,
        day TEXT NOT NULL,
        opponents TEXT NOT NULL,
        outcome TEXT NOT NULL,
        known INTEGER NOT NULL CHECK (known BETWEEN 0 AND 1e9),
        taken INTEGER NOT NULL CHECK (taken BETWEEN 0 AND known)
    )""",
    """CREATE TABLE IF NOT EXISTS skills (
        kind TEXT PRIMARY KEY
            CHECK (kind IN ('recall', 'counting', 'hand', 'inference', 'claiming')),
        level REAL NOT NULL CHECK (level BETWEEN 2 AND 30),
        misses REAL NOT NULL CHECK (misses BETWEEN 0 AND 1)
    )""",
    """CREATE TABLE IF NOT EXISTS course (
        id INTEGER PRIMARY KEY,
        next_lesson INTEGER NOT NULL CHECK (next_lesson BETWEEN 0 AND 99)
    )""",
)
_TO_VERSION_2 = (
    "ALTER TABLE games ADD COLUMN accuracy INTEGER CHECK (accuracy BETWEEN 0 AND 100)",
    f"""CREATE TABLE days (
        {_DAY_COLUMN} UNIQUE,
        answers INTEGER NOT NULL CHECK (answers BETWEEN 0 AND 1e12),
        seconds INTEGER NOT NULL CHECK (seconds BETWEEN 0 AND 1e9),
        first TEXT {_TIMESTAMP_CHECK.format("first")},
        last TEXT {_TIMESTAMP_CHECK.format("last")}
    )""",
    """INSERT INTO days (day, answers, seconds)
        SELECT day, sum(asked), 0
        FROM (SELECT day, asked FROM drills UNION ALL SELECT day, 0 FROM games)
        WHERE day IS date(day, '+0 days') GROUP BY day ORDER BY day""",
    """CREATE TABLE bests (
        name TEXT PRIMARY KEY,
        value INTEGER NOT NULL CHECK (value BETWEEN 1 AND 1e12)
    )""",
    # Only a day's mean was kept, and some answer of that day held at least as many asks.
    """INSERT INTO bests SELECT 'asks', max(asks_held / correct)
        FROM drills WHERE correct > 0 AND asks_held >= correct GROUP BY 1""",
    """CREATE TABLE settings (
        name TEXT PRIMARY KEY,
        value INTEGER NOT NULL CHECK (value BETWEEN 0 AND 1e9)
    )""",
    f"""CREATE TABLE puzzles (
        {_DAY_COLUMN} UNIQUE,
        tried INTEGER NOT NULL CHECK (tried BETWEEN 1 AND 1e9),
        solved INTEGER NOT NULL CHECK (solved BETWEEN 0 AND tried),
        rating INTEGER NOT NULL CHECK (rating BETWEEN 0 AND 9999)
    )""",
    """CREATE TABLE puzzles_seen (
        key TEXT PRIMARY KEY,
        times INTEGER NOT NULL CHECK (times BETWEEN 1 AND 1e9)
    )""",
    """CREATE TABLE positions (
        key TEXT UNIQUE NOT NULL,
        own INTEGER NOT NULL CHECK (own IN (0, 1)),
        box INTEGER NOT NULL CHECK (box BETWEEN 0 AND 5),
        seen TEXT CHECK (seen IS date(seen, '+0 days')),
        puzzle TEXT
    )""",
    f"""CREATE TABLE challenges (
        {_DAY_COLUMN} UNIQUE,
        hearings INTEGER CHECK (hearings BETWEEN 0 AND 1e9),
        outcome TEXT CHECK (outcome IN ('won', 'lost', 'drawn')),
        ours INTEGER NOT NULL DEFAULT 0 CHECK (ours BETWEEN 0 AND 99),
        theirs INTEGER NOT NULL DEFAULT 0 CHECK (theirs BETWEEN 0 AND 99),
        accuracy INTEGER CHECK (accuracy BETWEEN 0 AND 100)
    )""",
)
_TO_VERSION_3 = (
    "ALTER TABLE games ADD COLUMN accuracy_version INTEGER NOT NULL DEFAULT 1 CHECK (accuracy_version >= 1)",
    "ALTER TABLE games ADD COLUMN counts_for_best INTEGER NOT NULL DEFAULT 1 CHECK (counts_for_best IN (0, 1))",
    "ALTER TABLE challenges ADD COLUMN accuracy_version INTEGER NOT NULL DEFAULT 1 CHECK (accuracy_version >= 1)",
    "ALTER TABLE challenges ADD COLUMN puzzle_playbacks INTEGER NOT NULL DEFAULT 0 CHECK (puzzle_playbacks >= 0)",
    "ALTER TABLE challenges ADD COLUMN deal_attempts INTEGER NOT NULL DEFAULT 0 CHECK (deal_attempts >= 0)",
    "ALTER TABLE course ADD COLUMN completed INTEGER NOT NULL DEFAULT 0 CHECK (completed >= 0)",
    # Version 2 stored only the resume index, so every lesson before it is taken as completed.
    "UPDATE course SET completed = (1 << min(next_lesson, 62)) - 1",
)
_TO_VERSION_4 = (
    # A merge identifies games by this column.
    "UPDATE games SET game = lower(hex(randomblob(10))) WHERE game IS NULL",
    "CREATE TABLE replica (id TEXT NOT NULL)",
    """CREATE TABLE imported_counts (
        replica TEXT NOT NULL,
        counter TEXT NOT NULL,
        value INTEGER NOT NULL CHECK (value BETWEEN 0 AND 1e12),
        PRIMARY KEY (replica, counter)
    )""",
)
MIGRATIONS = (_TO_VERSION_1, _TO_VERSION_2, _TO_VERSION_3, _TO_VERSION_4)
VERSION = len(MIGRATIONS)


def get_schema_version(database: sqlite3.Connection) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    return version


def migrate_schema(database: sqlite3.Connection) -> None:
    """Upgrade `database` to `VERSION`. Call it in a transaction, so that the tables and version change together."""
    if (version := get_schema_version(database)) < VERSION:
        for statements in MIGRATIONS[max(0, version) :]:
            for statement in statements:
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {VERSION}")
