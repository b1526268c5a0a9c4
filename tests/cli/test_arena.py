import json
import shlex
import subprocess
import sys
from random import Random

import psutil
import pytest

from voice_literature.cli import arena
from voice_literature.cli.contestants import SeatProtocolError, SubprocessContestant
from voice_literature.cli.main import main
from voice_literature.rules.deal import Deal
from voice_literature.rules.ruleset import STANDARD


def build_python_command(*words):
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join([sys.executable, *words])


def build_responder_command(expression):
    return build_python_command(
        "-c", f"import json; seat = json.loads(input())['seat']; print({expression}, flush=True)"
    )


def run_arena(capsys, *words):
    assert main(["arena", *words, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    return {key: result[key] for key in result if key != "contestants" and not key.endswith("_ms")}


def test_the_seed_alone_decides_the_result_however_many_cores_play(capsys):
    words = ("casual", "beginner", "--deals", "3", "--players", "4", "--rules", "canadian")
    one = run_arena(capsys, *words, "--jobs", "1")
    assert one == run_arena(capsys, *words, "--jobs", "2")
    assert one != run_arena(capsys, *words, "--jobs", "1", "--seed", "1")
    assert one["wins"] + one["draws"] + one["losses"] == one["games"] == 6


def test_an_outside_program_plays_and_the_report_is_plain_sentences(capsys, monkeypatch):
    monkeypatch.setattr(arena, "PROGRESS_SECONDS", 0)
    program = build_python_command("-m", "voice_literature", "bot", "strong")
    options = ["--deals", "2", "--jobs", "1", "--timeout", "120", "--rule", "deck=jokers"]
    assert main(["arena", "Beginner", program, *options]) == 0
    report, progress = capsys.readouterr()
    assert report.startswith("Beginner against the second program: 2 deals")
    assert "Margin: minus" in report and "confidence interval" in report
    assert "draws 0" in report, "nine half-suits can't be shared evenly"
    assert progress == "1 of 2 deals played.\n"


def test_a_named_bot_plays_in_its_style_at_its_default_or_a_given_level(capsys):
    assert main(["arena", "victor", "Jane=strong", "--deals", "1", "--jobs", "1"]) == 0
    report = capsys.readouterr().out
    assert report.startswith("Victor against Jane: ")
    assert "Jane made" in report and "left a half-suit by choice" in report


def test_a_program_that_hangs_is_reported_and_ended(capsys, tmp_path):
    started = tmp_path / "started"
    code = f"import os, time; print(os.getpid(), file=open({str(started)!r}, 'a'), flush=True)"
    hanging = build_python_command("-c", code + "; time.sleep(600)")
    assert main(["arena", hanging, "strong", "--timeout", "1.5", "--jobs", "1"]) == 1
    assert "The first program gave no answer in 1.5 seconds" in capsys.readouterr().err
    ids = started.read_text().split() if started.exists() else []
    assert len(ids) <= 1 and not any(psutil.pid_exists(int(item)) for item in ids)


@pytest.mark.parametrize(
    ("command", "violation"),
    [
        (build_python_command("-c", "pass"), "ended without answering"),
        (build_responder_command("'hello'"), "not JSON"),
        (build_responder_command("'x' * 10_001"), "a line of over"),
        (build_responder_command("{}"), "not a move"),
        (build_responder_command("json.dumps({'by': seat + 1, 'pass': 0})"), "for another seat"),
        (build_responder_command("json.dumps({'by': seat, 'ask': '2H', 'of': seat})"), "can't ask themselves"),
    ],
    ids=["ends", "chatters", "floods", "no move", "wrong seat", "illegal"],
)
def test_a_protocol_violation_is_reported_with_its_cause(command, violation):
    deal = Deal.shuffled(STANDARD, 6, Random(0))
    program = SubprocessContestant(command, "it", timeout_seconds=120)
    with pytest.raises(SeatProtocolError, match=violation):
        program.choose(deal.view(deal.board.actor), 0)
    program.close()


@pytest.mark.parametrize(
    ("words", "expected_error"),
    [
        (["exprt", "strong"], "there is no command exprt. Give a level"),
        (["strong", " "], "its command is empty"),
        (["strong", "strong", "--rule", "bluffing"], "an equals sign"),
        (["strong", "strong", "--rule", "deck=tarot"], "deck must be"),
    ],
)
def test_a_mistake_on_the_command_line_gets_its_cause(capsys, words, expected_error):
    assert main(["arena", *words, "--jobs", "1"]) == 1
    assert expected_error in capsys.readouterr().err


@pytest.mark.parametrize("flag", ["--deals", "--jobs", "--timeout"])
@pytest.mark.parametrize("value", ["many", "0", "nan"])
def test_an_invalid_number_gets_the_valid_range(capsys, flag, value):
    with pytest.raises(SystemExit):
        main(["arena", "strong", "strong", flag, value])
    assert "number from" in capsys.readouterr().err


@pytest.mark.parametrize(
    "command",
    ["arena a b --players", "arena a b --seed", "bot casual --seed", "drill --seed", "play --seed", "puzzles --seed"],
)
def test_an_unbounded_integer_option_asks_for_a_whole_number(capsys, command):
    with pytest.raises(SystemExit):
        main([*command.split(), "1.5"])
    assert f"{command.split()[-1]}: it must be a whole number. For the options" in capsys.readouterr().err
