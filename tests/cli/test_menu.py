import json
import os
import re
import subprocess
import sys
from urllib.request import urlopen

import pytest

from scripts.simulation.processes import terminate_process
from tests.support.cli_runner import run_cli
from voice_literature.cli.main import COMMANDS


def test_a_goal_chosen_at_the_menu_closes_its_question_and_is_there_next_time(tmp_path):
    output = run_cli(tmp_path, "--text", lines=["set a goal", "ten minutes", "help"]).stdout
    assert output.count("How much a day?") == 1
    assert "ten minutes" in run_cli(tmp_path, "--text", lines=["what is my goal"]).stdout


def test_the_goal_question_answers_a_side_question_and_offers_only_its_own_answers(tmp_path):
    output = run_cli(tmp_path, "--text", lines=["set a goal", "what are my bests", "zzz play Sophia"]).stdout
    assert "No bests yet." in output
    assert "I didn't understand that. How much a day? Type: five minutes," in output


def test_every_command_is_listed(tmp_path):
    listing = run_cli(tmp_path, "--help").stdout.splitlines()
    assert set(COMMANDS) <= {line.split(":")[0] for line in listing}


@pytest.mark.skipif(sys.platform == "win32", reason="it would open a real browser there")
def test_the_menu_hands_over_to_the_browser(tmp_path):
    environment = os.environ | {"VOICE_LITERATURE_HOME": str(tmp_path), "BROWSER": "true"}
    command = [sys.executable, "-m", "voice_literature", "--text"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as game:
        try:
            print("can I play in my browser", file=game.stdin, flush=True)
            link = next(line for line in game.stdout if line.startswith("Open: "))
            with urlopen(link.removeprefix("Open: ").strip()) as page:
                assert b"<html" in page.read()
        finally:
            terminate_process(game)


def test_the_same_deal_can_still_be_asked_for_after_its_review(tmp_path):
    lines = ["rematch", "new game", "resign", "yes", "review", "finish", "same deal again"]
    output = run_cli(tmp_path, "--text", lines=lines).stdout
    assert "No game with the bots has ended" in output
    first, second = re.findall(r"Standard rules.*\n(.*)", output)
    assert first == second


def test_deleting_a_game_from_the_menu_never_starts_one(tmp_path):
    output = run_cli(tmp_path, "--text", lines=["delete game one"]).stdout
    assert "There is no unfinished game.\nMenu.\nGoodbye." in output
    output = run_cli(tmp_path, "--text", lines=["new game", "menu", "delete game one", "yes"]).stdout
    assert output.count("Standard rules.") == 1
    assert not list(tmp_path.glob("games/*.json"))


def test_a_new_game_accepts_several_rules_in_one_utterance(tmp_path):
    line = "new game, Canadian Fish with the twos out and hidden counts"
    run_cli(tmp_path, "--text", lines=[line])
    (game,) = tmp_path.glob("games/*.json")
    rules = json.loads(game.read_bytes())["rules"]
    assert (rules["claim_when"], rules["deck"]) == ("team-turn", "no-twos")
    assert rules["hidden_counts"]
