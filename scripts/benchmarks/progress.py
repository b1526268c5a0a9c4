"""Measure progress storage and loading with ten years of daily data, against one day's.

Run it from the project root: python -m scripts.benchmarks.progress
"""

import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from datetime import date, timedelta

from voice_literature.practice.drills.difficulty import DrillKind, DrillResult, SkillEstimate
from voice_literature.practice.progress.charts import build_progress_panel
from voice_literature.practice.progress.summary import format_progress_report
from voice_literature.storage.files import HOME_VARIABLE
from voice_literature.storage.progress import ProgressStore
from voice_literature.storage.progress_schema import MIGRATIONS

GAMES_PER_DAY = 3
TEN_YEARS_IN_DAYS = 3653
RUNS = 9
ANSWER = DrillResult(DrillKind.RECALL, 8, True, SkillEstimate(8, 0.2))
COMMAND = [sys.executable, "-m", "voice_literature", "progress"]


def populate_database(days: int, *, first_version: bool) -> ProgressStore:
    """Store `days` days of 20 answers per kind and some games, plus five puzzles unless `first_version`."""
    file = ProgressStore()
    dates = [(date.today() - timedelta(ago)).isoformat() for ago in range(days, 0, -1)]
    drills = [(day, kind.value) for day in dates for kind in DrillKind]
    games = [(f"{day} {game}", day) for day in dates for game in range(GAMES_PER_DAY)]
    with closing(sqlite3.connect(file.path)) as database, database:
        for statement in (*MIGRATIONS[0], "PRAGMA user_version = 1"):
            database.execute(statement)
        database.executemany("INSERT INTO drills VALUES (?, ?, 20, 16, 128)", drills)
        database.executemany("INSERT INTO games VALUES (?, ?, 'casual', 'won', 9, 7)", games)
    if not first_version:
        file.record_practice()
        with closing(sqlite3.connect(file.path)) as database, database:
            database.executemany("INSERT INTO puzzles VALUES (?, 5, 3, 1000)", zip(dates))
            database.execute("UPDATE games SET accuracy = 80")
            database.execute("UPDATE days SET first = day || 'T09:00:00+00:00'")
            database.execute("UPDATE days SET last = first")
    return file


def measure_milliseconds(job: Callable[[], object], runs: int = RUNS) -> float:
    times = []
    for _ in range(runs):
        start_time = time.perf_counter()
        job()
        times.append(time.perf_counter() - start_time)
    return 1000 * statistics.median(times)


def open_with_charts(file: ProgressStore) -> None:
    progress = file.read()
    format_progress_report(progress)
    build_progress_panel(progress)


def measure_database(label: str, days: int, *, first_version: bool = False) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ[HOME_VARIABLE] = home
        file = populate_database(days, first_version=first_version)
        statistics_row = (
            measure_milliseconds(lambda: format_progress_report(file.read())),
            measure_milliseconds(lambda: open_with_charts(file)),
            measure_milliseconds(lambda: subprocess.run(COMMAND, check=True, capture_output=True)),
            measure_milliseconds(lambda: file.record_answer(ANSWER), 1 if first_version else RUNS),
        )
        print(f"| {label} |", " | ".join(f"{ms:.0f}" for ms in statistics_row), "|")


if __name__ == "__main__":
    print("| Stored | Report, ms | With charts, ms | Whole command, ms | Store an answer, ms |")
    print("| --- | --- | --- | --- | --- |")
    measure_database("Baseline: one day", 1)
    measure_database("Ten years", TEN_YEARS_IN_DAYS)
    measure_database("Ten years, not yet migrated", TEN_YEARS_IN_DAYS, first_version=True)
