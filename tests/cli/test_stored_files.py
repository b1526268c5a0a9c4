"""The game's own files are private, safe from exports, and explained when they can't be used."""

import os
import shutil
import stat
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.cli_runner import COMMAND, build_environment, run_cli
from tests.support.matches import make_random_finished_match, make_seeded_match
from voice_literature.errors import PlayerError
from voice_literature.storage.exports import export_text
from voice_literature.storage.records import write_record
from voice_literature.storage.saved_games import SavedGame
from voice_literature.storage.stored_files import STALE_TEMPORARY_SECONDS

posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs file modes and links")
REFUSAL = "one of the game's own files"
STORED_FILES = (
    "settings.toml",
    "progress.sqlite",
    "progress.sqlite-journal",
    "rating.json",
    "web.json",
    "voice-literature.log",
    "games/one.json",
    "games/finished/two.json",
    "friends/hosted.json",
    "friends/tickets/three.json",
)


def create_file(path, text="original"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("name", [*STORED_FILES, "games", "models/small/am/final.mdl"])
def test_an_export_neither_creates_nor_replaces_a_stored_file(home, name):
    with pytest.raises(PlayerError, match=REFUSAL):
        export_text(home / name, "text")
    assert not list(home.iterdir())
    with pytest.raises(PlayerError, match=REFUSAL):
        export_text(create_file(home / name), "text")
    assert (home / name).read_text() == "original"


@posix_only
@pytest.mark.parametrize("name", STORED_FILES)
def test_an_export_is_refused_under_any_other_path_to_a_stored_file(home, monkeypatch, name):
    stored = create_file(home / name)
    monkeypatch.chdir(directory := home.parent)
    (directory / "symbolic.txt").symlink_to(stored)
    (directory / "hard.txt").hardlink_to(stored)
    (directory / "alias").symlink_to(home)
    for spelling in ("symbolic.txt", "hard.txt", f"alias/{name}", f"missing/../home/{name}"):
        with pytest.raises(PlayerError, match=REFUSAL):
            export_text(Path(spelling), "text")
    stored.rename(moved := directory / "moved")
    stored.symlink_to(moved)
    with pytest.raises(PlayerError, match=REFUSAL):
        export_text(moved, "text")
    assert moved.read_text() == "original"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_export_does_not_replace_a_record_outside_the_home(home, encoding):
    write_record(record := home.parent / "my game", make_seeded_match(1))
    record.write_bytes(data := record.read_text().encode(encoding))
    with pytest.raises(PlayerError, match=REFUSAL):
        export_text(record, "text")
    assert record.read_bytes() == data


def test_every_exporting_command_refuses_in_one_line_and_still_replaces_its_own_output(home):
    write_record(home / "games" / "finished" / "over.json", make_random_finished_match(1))
    write_record(record := home.parent / "mygame.json", make_seeded_match(1))
    run_cli(home, "--text", lines=["set a goal of twenty answers"])
    backup = shutil.copy(home / "progress.sqlite", home.parent / "backup")
    for target, *command in (
        (record, "review", "--save"),
        (home / "progress.sqlite", "progress", "--csv"),
        (backup, "progress", "--csv"),
        (record, "demo", "--text", "--wav"),
    ):
        data = target.read_bytes()
        result = run_cli(home, *command, target)
        assert (result.returncode, result.stderr.count("\n"), target.read_bytes()) == (1, 1, data)
        assert REFUSAL in result.stderr
    output = create_file(home / "progress.csv", "date,activity\n2026-01-01,old\n")
    assert run_cli(home, "progress", "--csv", output).returncode == 0
    assert "old" not in output.read_text()


@posix_only
def test_every_file_that_a_game_writes_is_private_whatever_the_umask(home):
    lines = "set style to brief\nresign\nyes\nrematch\nquit\n"
    command = [*COMMAND, "play", "--text", "--seed", "1"]
    subprocess.run(command, input=lines.encode(), env=build_environment(home), umask=0, capture_output=True)
    modes = {path.name: get_mode(path) for path in home.rglob("[!.]*") if path.is_file()}
    assert len(modes) == 5 and set(modes.values()) == {0o600}


@posix_only
def test_a_start_makes_older_files_private_and_deletes_stale_temporary_files(home):
    stored = [create_file(home / name, "") for name in STORED_FILES]
    stale = [create_file(path.with_name(f".{path.name}.123.tmp")) for path in stored]
    foreign = create_file(home / ".notes.txt.123.tmp")
    for path in (*stored, *stale, foreign):
        path.chmod(0o644)
        os.utime(path, (time.time() - 2 * STALE_TEMPORARY_SECONDS,) * 2)
    in_progress = create_file(home / "games" / ".other.json.456.tmp")
    run_cli(home, "play", "--text", "--game", home.parent / "game.json")
    assert {get_mode(path) for path in stored} == {0o600}
    assert set(home.rglob("*.tmp")) == {foreign, in_progress}
    assert get_mode(foreign) == 0o644


@pytest.mark.parametrize("has_older_game", [False, True])
def test_continue_says_only_that_the_latest_game_is_open_in_another_copy(home, has_older_game):
    if has_older_game:
        write_record(older := home / "games" / "older.json", make_seeded_match(1))
        os.utime(older, (0, 0))
    with SavedGame(home / "games" / "latest.json") as saved:
        saved.save_match(make_seeded_match(2))
        output = run_cli(home, "--text", lines=["continue"]).stdout
    assert output.count("is open in another copy") == 1
    assert "no game" not in output and "Against you" not in output


def test_every_answer_that_depends_on_damaged_progress_names_the_damage(home):
    create_file(home / "progress.sqlite", "damaged " * 40)
    questions = [
        "what is my streak",
        "what are my bests",
        "what is my level",
        "what is my goal",
        "what is my puzzle rating",
        "set a goal of twenty answers",
        "how am I doing",
    ]
    damage = "progress.sqlite is damaged"
    assert run_cli(home, "--text", lines=questions).stdout.count(damage) == len(questions)
    assert run_cli(home, "play", "--text", "--seed", 1, lines=questions[:1]).stdout.count(damage) == 1
    # A drill also names it in its opening, which would give the level and the streak.
    assert run_cli(home, "drill", "--text", lines=questions[:5]).stdout.count(damage) == 1 + 5
    output = run_cli(home, "--text", lines=["share my result"]).stdout
    assert damage in output
