import json
import os
import re

from tests.support.cli_runner import run_cli
from voice_literature.rules.match import Match
from voice_literature.rules.names import assign_seat_names
from voice_literature.rules.ruleset import STANDARD, Mode, Rules
from voice_literature.storage.records import write_record


def save_new_match(path, players=6, rules=STANDARD):
    match = Match.begin(rules, Mode.PRACTICE, assign_seat_names(players), seed=1)
    write_record(path, match)
    return match


def test_a_game_is_deleted_only_after_a_yes_to_its_description(tmp_path):
    paths = {size: tmp_path / "games" / f"{size}.json" for size in (4, 6)}
    for size, path in paths.items():
        save_new_match(path, size)
    lines = ["saved games", "delete game nine", "delete game two", "no"]
    output = run_cli(tmp_path, "--text", lines=lines).stdout
    assert "There is no game 9." in output and "Nothing was deleted." in output
    assert all(path.exists() for path in paths.values())

    output = run_cli(tmp_path, "--text", lines=["saved games", "delete game two", "yes"]).stdout
    (gone,) = (size for size, path in paths.items() if not path.exists())
    assert f"{gone} players" in output.split("Delete the game of")[1].splitlines()[0]


def test_replay_tells_of_a_resignation_and_keeps_hidden_counts_hidden(tmp_path):
    hidden, resigned = tmp_path / "hidden.json", tmp_path / "resigned.json"
    save_new_match(hidden, rules=Rules(hidden_counts=True))
    match = save_new_match(resigned)
    match.deal.resign_match(0)
    write_record(resigned, match)
    first, second = run_cli(tmp_path, "replay", hidden, resigned).stdout.splitlines()
    assert first.count("hidden") > 5 and "resigned by" in second
    assert json.loads(run_cli(tmp_path, "replay", "--json", resigned).stdout)["finished"]


def test_saved_games_are_on_the_first_menu_page_with_distinct_labels(tmp_path):
    for second, rules in enumerate((STANDARD, STANDARD, Rules(bluffing=True))):
        save_new_match(path := tmp_path / "games" / f"{second}.json", rules=rules)
        os.utime(path, (1_800_000_000 + second,) * 2)
    output = run_cli(tmp_path, "--text", lines=["menu", "saved games"]).stdout
    menu, _, listing = output.partition("Which game?")
    assert "saved games" in menu.lower()
    assert listing.count("Practice, house rules, 6 players") == 1
    assert sorted(re.findall(r":\d\d:(\d\d), Practice, Standard rules", listing)) == ["00", "01"]
