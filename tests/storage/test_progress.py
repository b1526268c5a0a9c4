"""The progress store's durability, concurrency and constraints."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from voice_literature.practice.drills.difficulty import DrillKind, DrillResult, SkillEstimate
from voice_literature.practice.progress.history import GameResult
from voice_literature.storage.progress import ProgressStore
from voice_literature.storage.progress_database import ProgressError
from voice_literature.storage.progress_schema import VERSION

RIGHT = DrillResult(DrillKind.RECALL, 5, True, SkillEstimate(5.5, 0.1))
WRITER_SCRIPT = """
from voice_literature.practice.drills.difficulty import DrillKind, DrillResult, SkillEstimate
from voice_literature.storage.progress import ProgressStore
file = ProgressStore()
count = sum(day.question_count for day in file.read().drills)
for count in range(count + 1, count + 1 + {times}):
    assert file.record_answer(DrillResult(DrillKind.RECALL, 5, True, SkillEstimate(2, 1 / count))) is None
    print(count, flush=True)
"""

pytestmark = pytest.mark.usefixtures("missing_home")


def spawn_writer(times):
    command = [sys.executable, "-c", WRITER_SCRIPT.format(times=times)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def count_answers():
    return sum(day.question_count for day in ProgressStore().read().drills)


def test_reading_creates_nothing(missing_home):
    file = ProgressStore()
    assert (file.read().drills, file.read().skills, file.read_next_lesson()) == ([], {}, 0)
    assert not missing_home.exists()


def test_a_days_answers_take_one_row_and_the_level_is_kept():
    for result in (RIGHT, RIGHT, DrillResult(DrillKind.RECALL, 6, False, SkillEstimate(4.5, 0.3))):
        assert ProgressStore().record_answer(result) is None
    ProgressStore().record_answer(DrillResult(DrillKind.HAND, 3, True, SkillEstimate(9)), saves_skill=False)
    assert [day[1:] for day in ProgressStore().read().drills] == [("hand", 1, 1, 3), ("recall", 3, 2, 10)]
    assert ProgressStore().read().skills == {DrillKind.RECALL: SkillEstimate(4.5, 0.3)}


def test_a_game_is_counted_once():
    result = GameResult("2026-01-01", "casual", "won", 4, 3)
    for game in ("one", "two", "one"):
        ProgressStore().record_game(game, result)
    assert ProgressStore().read().games == [result, result]


def test_a_kill_in_mid_write_loses_nothing_that_was_stored():
    for lines in range(1, 7):
        with spawn_writer(10**9) as child:
            stored = max(int(child.stdout.readline()) for _ in range(lines))
            child.kill()
        assert count_answers() >= stored
        assert ProgressStore().read().skills[DrillKind.RECALL].error_rate == 1 / count_answers()


def test_an_interrupted_write_is_rolled_back():
    file = ProgressStore()
    file.record_answer(RIGHT)
    half_way = (
        "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]);"
        "db.execute('PRAGMA cache_size = 1'); db.execute('DELETE FROM drills');"
        "db.executemany('INSERT INTO games VALUES (?, 0, 0, 0, 0, 0, 0, 1, 1)', zip(range(9000)));"
        "os._exit(1)"
    )
    before = file.path.read_bytes()
    subprocess.run([sys.executable, "-c", half_way, file.path], check=False)
    assert file.path.read_bytes() != before
    assert count_answers() == 1 and file.read().games == []


def test_writes_from_two_processes_are_both_stored():
    with spawn_writer(5) as one, spawn_writer(5) as other:
        assert one.wait() == other.wait() == 0
    assert count_answers() == 10


def test_a_file_from_a_newer_version_is_left_alone():
    file = ProgressStore()
    file.record_answer(RIGHT)
    with closing(sqlite3.connect(file.path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (VERSION,)
        database.execute(f"PRAGMA user_version = {VERSION + 1}")
    before = file.path.read_bytes()
    assert "newer version" in file.record_answer(RIGHT).full
    assert file.path.read_bytes() == before


def test_a_damaged_file_is_explained_once_and_left_alone(missing_home):
    file = ProgressStore()
    missing_home.mkdir()
    file.path.write_text("not a database, " * 20)
    with pytest.raises(ProgressError, match="is damaged"):
        file.read()
    assert "progress is not saved" in file.record_answer(RIGHT).full
    assert file.record_lesson(2) is None
    assert file.path.read_text().startswith("not a database")


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE drills SET asked = 0",
        "UPDATE drills SET correct = 'many'",
        "UPDATE skills SET level = 1000",
        "UPDATE skills SET kind = 'juggling'",
        "UPDATE course SET next_lesson = -1",
    ],
)
def test_schema_constraints_reject_invalid_values(change):
    file = ProgressStore()
    file.record_answer(RIGHT)
    file.record_lesson(1)
    with closing(sqlite3.connect(file.path)) as database, pytest.raises(sqlite3.IntegrityError):
        database.execute(change)


def test_a_folder_that_cant_be_made_is_explained(missing_home):
    missing_home.write_text("")
    assert "Check that its folder can be written to" in ProgressStore().record_lesson(1).full
