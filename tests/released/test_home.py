"""A data directory written by the first release loads without loss."""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest

from tests.support.cli_runner import run_cli
from tests.support.loopback import run_with_timeout
from tests.support.process_cluster import ProcessCluster
from voice_literature.rules.record import serialize_match
from voice_literature.settings.schema import Settings
from voice_literature.storage.records import read_record
from voice_literature.storage.settings_file import SettingsFile

HOME = Path(__file__).with_name("home")


def copy_home(directory):
    return shutil.copytree(HOME, directory, dirs_exist_ok=True, copy_function=shutil.copyfile)


@pytest.fixture
def home(tmp_path):
    return copy_home(tmp_path / "home")


def test_every_setting_is_kept_through_the_change_of_a_new_one(home):
    assert run_cli(home, "settings", "set", "braille width", 20).returncode == 0
    settings, problems = SettingsFile(home / "settings.toml").load_settings()
    assert problems == []
    assert settings == Settings(
        rate=250,
        style="brief",
        my_name="Omar",
        gap=2.5,
        names=("Zoë", "Victor"),
        opponents="casual",
        welcomed=True,
        braille_width=20,
    ).apply_change("claim_when", "team-turn")


def test_every_record_is_written_again_as_it_was():
    paths = list((HOME / "games").rglob("*.json"))
    assert len(paths) == 3
    for path in paths:
        assert serialize_match(read_record(path)) == json.loads(path.read_bytes())


def test_the_saved_games_are_listed_and_go_on_and_the_finished_one_is_reviewed(home):
    listing = run_cli(home, "--text", lines=["saved games", "1", "hand"])
    assert listing.stdout.count("6 players, move") == 2
    assert "Diamonds ten jack." in listing.stdout
    assert "Review." in run_cli(home, "review", "--text").stdout


def test_answers_games_and_the_lesson_index_are_preserved(home):
    rows = csv.DictReader(io.StringIO(run_cli(home, "progress", "--csv").stdout))
    actual_rows = [(row["date"], row["activity"], row["questions"] or row["result"]) for row in rows]
    expected_counts = {"counting": "1", "hand": "1", "inference": "1", "recall": "2", "game": "drawn"}
    assert actual_rows == [("2026-12-26", *item) for item in expected_counts.items()]
    assert "Lesson three:" in run_cli(home, "learn", "--text").stdout


@run_with_timeout
async def test_the_hosts_table_opens_and_the_guests_ticket_gives_back_the_seat(tmp_path):
    with ProcessCluster(tmp_path, ("Omar", "Asha")) as session:
        omar, asha = session.players
        copy_home(omar.home)
        shutil.move(omar.home / "friends" / "tickets", asha.home / "friends" / "tickets")
        omar.start("host", "--text", "--port", 0)
        await omar.expect_output("Join code: sunflower scissors carpet")
        await omar.expect_output("Waiting for Asha")
        address = omar.output.split("Address: ")[1].split()[0]
        asha.start("join", address, "--text")
        await asha.expect_output("Low hearts: two, three, five. High hearts: queen.")
