"""`play`, `replay` and the menu, as a script would drive them."""

import json
import re

import pytest

from tests.support.cli_runner import run_cli
from tests.support.matches import JANE, YOU, make_match, make_random_finished_match
from voice_literature.rules.ruleset import Mode
from voice_literature.storage.records import read_record, write_record
from voice_literature.storage.saved_games import SavedGame
from voice_literature.storage.settings_file import SettingsFile

HANDS = {YOU: "2H 3H 5H 10S KS 4C JD AD", JANE: "9S QS"}


@pytest.fixture
def game(tmp_path):
    write_record(tmp_path / "game.json", make_match(HANDS))
    return tmp_path / "game.json"


def test_a_move_is_saved_and_continuing_tells_only_hand_score_last_question_and_turn(tmp_path, game):
    first = run_cli(tmp_path, "play", "--text", "--game", game, lines=["jane 9s", "jane qs"])
    assert (first.returncode, first.stderr) == (0, "")
    assert "\x1b" not in first.stdout
    assert run_cli(tmp_path, "play", "--text", "--game", game).stdout.splitlines() == [
        "Low hearts: two, three, five. High spades: nine, ten, queen, king. Low clubs: four. High diamonds: jack, ace.",
        "The score is nothing all.",
        "You asked Jane for the queen of spades: yes.",
        "Your turn.",
        "Your game is saved. Goodbye.",
    ]


def test_the_same_seed_gives_the_same_game(tmp_path):
    one, same, other = (run_cli(tmp_path, "play", "--text", "--seed", n).stdout for n in (4, 4, 5))
    assert one == same != other


def test_flags_set_up_one_game_and_are_not_remembered(tmp_path):
    flags = "--rules canadian --deck jokers --bluffing --players 4 --target-score 9 --mode practice"
    run_cli(tmp_path, "play", "--text", "--game", tmp_path / "g", *flags.split(), "--names", "Al,Bo,Cy")
    match = read_record(tmp_path / "g")
    assert (match.names, match.mode) == (("You", "Al", "Bo", "Cy"), Mode.PRACTICE)
    assert (match.rules.claim_when, match.rules.deck) == ("team-turn", "jokers")
    assert (match.rules.bluffing, match.rules.target_score) == (True, 9)
    assert run_cli(tmp_path, "play", "--text").stdout.startswith("Standard rules. Your teammates")


def test_house_rules_are_remembered_and_a_new_game_destroys_no_unfinished_one(tmp_path):
    first = run_cli(tmp_path, "--text", lines=["new game, eight players, Canadian rules"]).stdout
    assert "Canadian rules. Your teammates are Victor, Thomas and Oliver." in first
    second = run_cli(tmp_path, "--text", lines=["new game"]).stdout
    assert "1, continue." in second
    assert "Canadian rules. Your teammates are Victor, Thomas and Oliver." in second
    listing = run_cli(tmp_path, "--text", lines=["saved games", "2"]).stdout
    assert len(re.findall(r"^\d, .* 8 players", listing, re.MULTILINE)) == 2
    assert re.search("Your turn", listing)


def test_a_game_open_in_one_copy_is_refused_by_another(tmp_path, game):
    with SavedGame(game):
        second = run_cli(tmp_path, "play", "--text", "--game", game, lines=["jane 9s"])
    assert second.returncode == 1
    assert "open in another copy" in second.stderr
    assert read_record(game).deal.events == []


def test_a_damaged_game_is_refused_and_left_untouched(tmp_path, game):
    game.write_bytes(damaged := game.read_bytes()[:200])
    result = run_cli(tmp_path, "play", "--text", "--game", game)
    assert (result.returncode, result.stdout, game.read_bytes()) == (1, "", damaged)
    assert len(result.stderr.splitlines()) == 1


def test_an_unwritable_directory_is_reported_once_and_play_continues(tmp_path, game):
    result = run_cli(tmp_path, "play", "--text", "--game", game / "inside", lines=["score", "hand"])
    assert (result.returncode, result.stdout.count("can't be saved")) == (0, 1)
    assert "Your turn." in result.stdout
    assert "Your game is saved" not in result.stdout


@pytest.mark.parametrize(
    "words", ["play --text --players 5", "play --text --names A,a", "dance", "play --wild", "replay"]
)
def test_a_bad_command_line_gets_one_line_on_standard_error(tmp_path, words):
    result = run_cli(tmp_path, *words.split())
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)
    assert result.returncode != 0


@pytest.mark.parametrize("command", ["", "play", "replay", "demo", "host", "drill", "arena", "hear"])
def test_help_is_plain_lines_without_symbols_or_columns(tmp_path, command):
    result = run_cli(tmp_path, *command.split(), "--help")
    assert "--help" in result.stdout
    assert not re.search(r"[\[\]{}|<>\x1b]|  ", result.stdout)


def test_replay_prints_a_line_for_each_file_and_locates_an_illegal_move(tmp_path, game):
    over, open_, illegal = (tmp_path / name for name in ("over", "open", "illegal"))
    write_record(over, match := make_random_finished_match(2))
    write_record(open_, make_match(HANDS, first=2, mode=Mode.PRACTICE))
    record = json.loads(over.read_text())
    record["deals"][0]["moves"].insert(17, {"by": 0, "pass": 0})
    illegal.write_text(json.dumps(record))
    result = run_cli(tmp_path, "replay", "--json", over, open_, illegal, game)
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert lines[:2] == [
        {"finished": True, "score": list(match.score), "turn": None, "counts": [0] * 6},
        {"finished": False, "score": [0, 0], "turn": 2, "counts": [8] * 6},
    ]
    assert (lines[2]["deal"], lines[2]["move"], result.returncode) == (0, 17, 1)
    assert "Classic deal that is still being played" in lines[3]["error"]


@pytest.mark.parametrize("file", ["mine.json", "game.json/unwritable"])
def test_continue_returns_to_the_game_just_left_wherever_it_is_saved(tmp_path, game, file):
    lines = ["rename Jane to Maria", "menu", "continue", "teams"]
    output = run_cli(tmp_path, "play", "--text", "--game", tmp_path / file, lines=lines).stdout
    assert "Against you: Maria" in output.splitlines()[-2]
    assert ("could not be saved" in output) == ("unwritable" in file)


def test_renaming_a_player_to_a_stored_name_in_another_case_keeps_the_stored_names(tmp_path):
    (tmp_path / "settings.toml").write_text('players = 4\nnames = ["Ann", "Bob", "Cal", "sam", "Dee"]\n')
    run_cli(tmp_path, "play", "--text", "--seed", 3, lines=["rename Ann to Sam"])
    settings, problems = SettingsFile(tmp_path / "settings.toml").load_settings()
    assert (settings.names, problems) == (("Sam", "Bob", "Cal", "Dee"), [])


def test_a_renamed_bot_keeps_its_level_in_the_next_game(tmp_path):
    (tmp_path / "settings.toml").write_text('bot_levels = ["Jane=strong"]\n')
    run_cli(tmp_path, "play", "--text", "--seed", 3, lines=["rename Jane to Sam"])
    run_cli(tmp_path, "play", "--text", "--seed", 3, "--game", tmp_path / "next.json")
    assert json.loads((tmp_path / "next.json").read_text())["bot_levels"] == {"Sam": "strong"}


def test_a_finished_game_left_unarchived_by_a_crash_is_archived(tmp_path):
    write_record(tmp_path / "games" / "over.json", make_random_finished_match(1))
    assert "There is no game to continue." in run_cli(tmp_path, "--text", lines=["continue"]).stdout
    assert (tmp_path / "games" / "finished" / "over.json").exists()


def test_a_refused_set_up_starts_no_game(tmp_path):
    output = run_cli(tmp_path, "--text", lines=["new game, five players"]).stdout
    assert "players must be" in output
    assert not (tmp_path / "games").exists()
