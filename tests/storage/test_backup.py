"""A backup carries everything between devices, and importing it loses nothing on either side."""

import json
import os
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from random import Random
from unittest import mock

import pytest
from hypothesis import given, settings, strategies

from tests.support.matches import choose_random_move, iter_random_match, make_random_finished_match
from voice_literature.app.rating import update_rating
from voice_literature.cli.main import main
from voice_literature.errors import PlayerError
from voice_literature.practice.progress.history import GameResult
from voice_literature.rules.record import serialize_match
from voice_literature.rules.ruleset import STANDARD
from voice_literature.settings.schema import Settings
from voice_literature.storage import progress_schema
from voice_literature.storage.backup import export_backup, import_backup, read_backup
from voice_literature.storage.progress import ProgressStore
from voice_literature.storage.progress_merge import MERGE_RULES, REPLICA_TABLES
from voice_literature.storage.rating import RatingFile
from voice_literature.storage.records import read_record, write_record
from voice_literature.storage.saved_games import (
    SavedGame,
    get_finished_directory,
    get_games_directory,
    list_finished_games,
    list_unfinished_games,
)
from voice_literature.storage.settings_file import SettingsFile

START_TIME = datetime.fromisoformat("2026-03-01T09:00:00+00:00")


@contextmanager
def use_device(home):
    with mock.patch.dict(os.environ, VOICE_LITERATURE_HOME=str(home)):
        yield


def transfer_backup(source, target, source_settings=None, target_settings=None):
    path = source.parent / "backup.json"
    path.unlink(missing_ok=True)
    with use_device(source):
        export_backup(path, source_settings or Settings())
    with use_device(target):
        return import_backup(read_backup(path), target_settings or Settings())


def make_match_after(move_count):
    *_, (match, _) = islice(iter_random_match(STANDARD, 6, 1), move_count)
    return match


def store_match(home, match, name="2026-03-01-090000-abcdef"):
    with use_device(home):
        write_record((get_finished_directory() if match.finished else get_games_directory()) / f"{name}.json", match)


def read_matches(home):
    with use_device(home):
        paths = (*list_unfinished_games(), *list_finished_games())
    return sorted(json.dumps(serialize_match(read_record(path))) for path in paths)


def to_records(*matches):
    return sorted(json.dumps(serialize_match(match)) for match in matches)


@pytest.fixture
def phone(tmp_path):
    return tmp_path / "phone"


@pytest.fixture
def computer(tmp_path):
    return tmp_path / "computer"


def test_every_progress_table_has_a_merge_rule():
    with closing(sqlite3.connect(":memory:")) as database:
        progress_schema.migrate_schema(database)
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    assert tables == {*MERGE_RULES, *REPLICA_TABLES}


device_indices = strategies.integers(0, 2)
answer_steps = strategies.tuples(strategies.just("answer"), device_indices, strategies.integers(0, 1))
transfer_steps = strategies.tuples(strategies.just("transfer"), device_indices, device_indices)


@settings(max_examples=15)
@given(strategies.lists(answer_steps | transfer_steps, min_size=6, max_size=12))
def test_each_answer_counts_once_after_any_sequence_of_transfers(steps):
    with tempfile.TemporaryDirectory() as directory:
        homes = [Path(directory, str(index)) for index in range(3)]
        known_answers = [set(), set(), set()]
        for step_index, (action, device, argument) in enumerate(steps):
            if action == "transfer":
                transfer_backup(homes[device], homes[argument])
                known_answers[argument] |= known_answers[device]
                continue
            with use_device(homes[device]):
                store = ProgressStore(lambda days=argument: START_TIME + timedelta(days=days))
                store.record_activity("recall", 3, right=step_index % 2 == 0)
            known_answers[device].add(step_index)
        for home, answers in zip(homes, known_answers, strict=True):
            with use_device(home):
                progress = ProgressStore().read()
            assert sum(day[2] for day in progress.drills) == len(answers)
            assert sum(day[3] for day in progress.drills) == sum(index % 2 == 0 for index in answers)


def test_lessons_and_results_from_both_devices_survive(phone, computer):
    for home, lesson, day in ((phone, 5, "2026-03-02"), (computer, 2, "2026-03-03")):
        with use_device(home):
            ProgressStore().record_lesson(lesson)
            ProgressStore().record_game(day, GameResult(day, "casual", "won", 4, 3, 80))
    transfer_backup(phone, computer)
    with use_device(computer):
        assert ProgressStore().read_next_lesson() == 5
        assert [game.day for game in ProgressStore().read().games] == ["2026-03-02", "2026-03-03"]
    assert transfer_backup(phone, computer).format_summary().full == "You already have everything in that backup."


def test_rating_counts_each_game_once_in_both_directions(phone, computer):
    for home, seeds in ((phone, (1, 2)), (computer, (3, 4, 5))):
        with use_device(home):
            for seed in seeds:
                update_rating(make_random_finished_match(seed))
    for source, target in ((phone, computer), (computer, phone), (phone, computer)):
        transfer_backup(source, target)
    phone_rating, computer_rating = (RatingFile(home / "rating.json").load_rating() for home in (phone, computer))
    assert phone_rating == computer_rating
    assert phone_rating.games == 5


@pytest.mark.parametrize("move_count", [9, None], ids=["unfinished", "finished"])
def test_the_copy_that_is_further_along_wins_in_both_directions(phone, computer, move_count):
    later = make_match_after(move_count)
    store_match(phone, later)
    store_match(computer, make_match_after(5))
    assert transfer_backup(computer, phone).game_count == 0
    assert transfer_backup(phone, computer).game_count == 1
    assert read_matches(phone) == read_matches(computer) == to_records(later)


def test_a_game_played_on_differently_is_kept_twice_and_no_more(phone, computer):
    first, second = make_match_after(9), make_match_after(5)
    second.deal.play(choose_random_move(second.deal, Random(7)))
    store_match(phone, first)
    store_match(computer, second)
    for source, target in ((phone, computer), (computer, phone), (phone, computer)):
        transfer_backup(source, target)
    assert read_matches(phone) == read_matches(computer) == to_records(first, second)


def test_a_game_that_is_open_is_not_replaced(phone, computer):
    store_match(phone, make_match_after(9), "game")
    store_match(computer, make_match_after(5), "game")
    with SavedGame(computer / "games" / "game.json"), pytest.raises(PlayerError, match=r"game\.json"):
        transfer_backup(phone, computer)
    assert read_matches(computer) == to_records(make_match_after(5))


def test_settings_merge_without_overriding_a_choice_or_a_device(phone, computer):
    source = Settings(rate=300, my_name="Asha", headphones=True, names=("Ravi",)).apply_change("rules", "canadian")
    result = transfer_backup(phone, computer, source, Settings(rate=250, players=8))
    assert result.settings == Settings(rate=250, players=8, my_name="Asha", names=("Ravi",), rules=source.rules)
    assert result.format_summary().full.endswith("this one's stays: rate.")


def test_a_game_name_cannot_leave_the_games_directory(phone, computer, tmp_path):
    store_match(phone, make_match_after(3), "game")
    transfer_backup(phone, phone)
    path = tmp_path / "backup.json"
    path.write_text(path.read_text().replace('"name":"game"', '"name":"../../game"'))
    with use_device(computer):
        import_backup(read_backup(path), Settings())
        assert list_unfinished_games() == [computer / "games" / "game.json"]


@pytest.mark.parametrize(
    ("corrupt", "expected"),
    [
        (lambda text: text[:-40], "damaged or incomplete"),
        (lambda text: text.replace('"next_lesson":4', '"next_lesson":400'), "damaged or incomplete"),
        (lambda text: text.replace('"first":', '"first":9', 1), "damaged or incomplete"),
        (lambda text: text.replace('"version":1', '"version":2', 1), "newer release"),
        (lambda text: "", "not a Voice Literature backup"),
        (lambda text: json.dumps(json.loads(text)["games"][0]["record"]), "not a Voice Literature backup"),
    ],
)
def test_a_bad_file_names_its_cause_and_changes_nothing(phone, computer, tmp_path, capsys, corrupt, expected):
    path = tmp_path / "backup.json"
    store_match(phone, make_match_after(3))
    with use_device(phone):
        ProgressStore().record_lesson(4)
        export_backup(path, Settings())
    path.write_text(corrupt(path.read_text()))
    with use_device(computer):
        assert main(["backup", "import", str(path)]) == 1
    assert expected in capsys.readouterr().err
    assert not computer.exists()


def test_the_command_exports_and_imports(phone, computer, tmp_path, capsys):
    store_match(phone, make_match_after(3))
    with use_device(phone):
        SettingsFile().save_changes(Settings(), Settings(rate=300))
        assert main(["backup", "export", str(tmp_path)]) == 0
    (path,) = tmp_path.glob("voice-literature-backup-*.json")
    path.write_text(path.read_text().replace("\n", "\r\n"), encoding="utf-16")
    with use_device(computer):
        assert main(["backup", "import", str(path)]) == 0
        assert SettingsFile().load_settings()[0].rate == 300
    assert capsys.readouterr().out.endswith("Added one game and settings.\n")
