"""Migration of a progress file written by the first release."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest

from voice_literature.practice.progress.streaks import get_current_streak
from voice_literature.storage.progress import ProgressStore
from voice_literature.storage.progress_schema import MIGRATIONS, VERSION

RELEASED = Path(__file__).parents[1] / "released" / "home" / "progress.sqlite"
OLD_TABLES = {"drills": 5, "games": 6, "skills": 3, "course": 2}
KILLED_WRITER = """
import os, sqlite3, sys
from pathlib import Path
from voice_literature.storage.progress_database import write_transaction

def connect(*arguments, real=sqlite3.connect, **options):
    database = real(*arguments, **options)
    # With no cache, an uncommitted change is written to the database file.
    database.execute("PRAGMA cache_size = 0")
    database.set_trace_callback(lambda text: sys.argv[2] in text and os._exit(9))
    return database

sqlite3.connect = connect
write_transaction(Path(sys.argv[1]), ("REPLACE INTO course VALUES (0, 6, 0)", ()))
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    """The released file is of the 26th of December. The two days before are added."""
    monkeypatch.setenv("VOICE_LITERATURE_HOME", str(tmp_path))
    file = ProgressStore(lambda: datetime.fromisoformat("2026-12-27T08:00+05:30"))
    shutil.copyfile(RELEASED, file.path)
    with closing(sqlite3.connect(file.path)) as database, database:
        database.execute("INSERT INTO drills VALUES ('2026-12-24', 'recall', 4, 2, 18)")
        database.execute("INSERT INTO games VALUES ('a', '2026-12-25', 'casual', 'won', 3, 2)")
    return file


def read_contents(file):
    """Return the schema version, and the columns that the first release stored."""
    with closing(sqlite3.connect(file.path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return database.execute("PRAGMA user_version").fetchone()[0], {
            table: [row[:width] for row in database.execute(f"SELECT * FROM {table}")]
            for table, width in OLD_TABLES.items()
        }


def test_reading_changes_nothing_and_the_past_days_make_a_streak(file):
    before, progress = file.path.read_bytes(), file.read()
    assert get_current_streak(progress) == 3 and progress.bests == {"asks": 9}
    assert file.path.read_bytes() == before


def test_the_first_write_keeps_every_row_and_adds_today_to_the_streak(file):
    version, before = read_contents(file)
    assert version == 1 and all(before.values())
    assert file.record_practice() is None
    assert read_contents(file) == (VERSION, before)
    assert get_current_streak(file.read()) == 4


@pytest.mark.parametrize("statement", ["INSERT INTO days", "TABLE positions", "PRAGMA user_version =", "COMMIT"])
def test_a_kill_half_way_leaves_the_old_file_whole_and_the_next_write_succeeds(file, statement):
    before = read_contents(file)
    killed = subprocess.run([sys.executable, "-c", KILLED_WRITER, file.path, statement], check=False)
    assert killed.returncode == 9 and Path(f"{file.path}-journal").exists()
    assert get_current_streak(file.read()) == 3 and read_contents(file) == before
    assert file.record_practice() is None and read_contents(file) == (VERSION, before[1])


def test_a_version_2_file_keeps_its_rows_and_marks_its_accuracies_as_version_1(file):
    shutil.copyfile(RELEASED.parents[1] / "home-f610758" / "progress.sqlite", file.path)
    with closing(sqlite3.connect(file.path)) as database, database:
        database.execute("REPLACE INTO course VALUES (1, 3)")
        games = database.execute("SELECT day, opponents, outcome, known, taken, accuracy FROM games").fetchall()
        (challenge,) = database.execute("SELECT * FROM challenges").fetchall()
    assert file.record_practice() is None and read_contents(file)[0] == VERSION
    assert games and file.read().games == [(*game, 1, True) for game in games]
    assert file.read_challenge(challenge[0]) == (*challenge, 1, 0, 0)
    assert file.read().courses[1] == (3, 0b111)


def test_a_new_file_and_a_migrated_one_have_the_same_tables(file):
    file.record_practice()
    with closing(sqlite3.connect(":memory:")) as new, closing(sqlite3.connect(file.path)) as old:
        for statement in (statement for step in MIGRATIONS for statement in step):
            new.execute(statement)
        query = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
        assert sorted(new.execute(query)) == sorted(old.execute(query))
