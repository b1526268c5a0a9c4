"""A home directory, as the release at commit f610758 wrote it, opens whole."""

import csv
import io
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.cli_runner import run_cli
from tests.support.loopback import run_with_timeout
from tests.support.process_cluster import ProcessCluster
from voice_literature.rules.record import serialize_match
from voice_literature.settings.schema import Settings
from voice_literature.storage.records import read_record
from voice_literature.storage.settings_file import SettingsFile

HOME = Path(__file__).with_name("home-f610758")


def copy_home(directory):
    return shutil.copytree(HOME, directory, dirs_exist_ok=True, copy_function=shutil.copyfile)


def read_tables(path):
    with closing(sqlite3.connect(path)) as database:
        names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: database.execute(f"SELECT * FROM {name}").fetchall() for (name,) in names}


@pytest.fixture
def home(tmp_path):
    return copy_home(tmp_path / "home")


def test_every_setting_is_kept_when_another_changes(home):
    assert run_cli(home, "settings", "set", "gap", 2.5).returncode == 0
    expected = Settings(
        rate=220, my_name="Omar", braille_width=32, names=("Zoë", "Victor"), opponents="casual", gap=2.5
    ).apply_change("first_refusal", "off")
    assert SettingsFile(home / "settings.toml").load_settings() == (expected, [])


def test_every_record_is_serialised_as_it_was_stored():
    paths = list((HOME / "games").rglob("*.json"))
    assert len(paths) == 5
    for path in paths:
        assert serialize_match(read_record(path)) == json.loads(path.read_bytes())


def test_saved_games_are_listed_and_continued_and_a_finished_one_is_reviewed(home):
    listing = run_cli(home, "--text", lines=["saved games"]).stdout
    assert "4 players, move 4," in listing and "6 players, move 12," in listing
    continued = run_cli(home, "play", "--text", "--game", home / "games/2027-01-08-162119-e9b3a1.json")
    assert "Low spades: five, seven. High spades: jack." in continued.stdout
    assert "king of hearts: no." in continued.stdout
    finished = home / "games/finished/2027-01-08-162114-34d536.json"
    assert "Review." in run_cli(home, "review", "--text", finished).stdout


def test_answers_puzzles_games_and_the_lesson_are_kept(home):
    rows = csv.DictReader(io.StringIO(run_cli(home, "progress", "--csv").stdout))
    assert [(row["activity"], row["questions"] or row["result"]) for row in rows] == [
        ("counting", "1"),
        ("hand", "1"),
        ("recall", "2"),
        ("puzzles", "3"),
        ("game", "drawn"),
        ("game", "lost"),
        ("game", "lost"),
    ]
    report = run_cli(home, "progress").stdout
    assert "Puzzle rating 653." in report and "of twenty answers" in report
    assert "Lesson four:" in run_cli(home, "learn", "--text").stdout


def test_a_new_game_adds_to_the_rating_and_the_progress_and_removes_nothing(home):
    tables_before = read_tables(home / "progress.sqlite")
    rating_before = json.loads((home / "rating.json").read_bytes())
    lines = ["what is my rating", "resign", "yes"]
    output = run_cli(home, "play", "--text", "--seed", 9, lines=lines).stdout
    assert "Your rating is 794, after three games." in output
    rating = json.loads((home / "rating.json").read_bytes())
    assert (rating["games"], rating["recent"][:3]) == (4, rating_before["recent"])
    tables = read_tables(home / "progress.sqlite")
    assert len(tables["games"]) == 4
    for name in tables_before.keys() - {"days"}:  # Today's row in `days` changes with each game.
        for old_row in tables_before[name]:  # A migration appends columns.
            assert old_row in {row[: len(old_row)] for row in tables[name]}, name


@run_with_timeout
async def test_the_hosts_table_opens_and_the_guests_ticket_restores_the_seat(tmp_path):
    with ProcessCluster(tmp_path, ("Omar", "Asha")) as evening:
        host, guest = evening.players
        copy_home(host.home)
        shutil.move(host.home / "friends" / "tickets", guest.home / "friends" / "tickets")
        host.start("host", "--text", "--port", 0)
        await host.expect_output("Join code: suitcase tractor pyramid")
        await host.expect_output("Waiting for Asha")
        guest.start("join", host.output.split("Address: ")[1].split()[0], "--text")
        await guest.expect_output("Low hearts: five, six, seven. High spades: ten, ace. Low diamonds")
