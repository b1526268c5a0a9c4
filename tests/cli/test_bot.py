import io
import json
import os
import subprocess
import sys
from itertools import islice
from random import Random

import pytest

from tests.support.bot_deals import iter_deal_states, sample_rules
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import Bot, choose_move
from voice_literature.cli.bot import MAX_LINE_BYTES
from voice_literature.cli.main import main
from voice_literature.rules.deal import Deal
from voice_literature.rules.names import assign_seat_names
from voice_literature.rules.notation import serialize_move, serialize_view
from voice_literature.rules.ruleset import STANDARD


def generate_views(rules, players, seed):
    deal = Deal.shuffled(rules, players, Random(seed))
    for _ in iter_deal_states(deal, [Bot.of(Level.STRONG)] * players, seed):
        due = deal.get_instant_claim()
        yield deal.view(due.by if due else deal.board.actor)


def build_request(view):
    return serialize_view(view, assign_seat_names(len(view.board.counts)))


@pytest.fixture(scope="module")
def line():
    return build_request(next(islice(generate_views(STANDARD, 6, 1), 60, None)))


@pytest.fixture
def run_bot(monkeypatch, capsys):
    def run(data):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return main(["bot", "expert"]), *capsys.readouterr()

    return run


def test_another_process_makes_the_same_moves_for_many_seats_and_games_in_any_order():
    mixed = [*generate_views(STANDARD, 6, 1), *generate_views(sample_rules(Random(2)), 8, 2)]
    Random(0).shuffle(mixed)
    completed = subprocess.run(
        [sys.executable, "-m", "voice_literature", "bot", "expert"],
        input="".join(json.dumps(build_request(view)) + "\n" for view in mixed),
        env=os.environ | {"PYTHONHASHSEED": "123"},
        capture_output=True,
        text=True,
        check=True,
    )
    expected = [serialize_move(choose_move(view, Level.EXPERT, 0)) for view in mixed]
    assert [json.loads(move) for move in completed.stdout.splitlines()] == expected
    assert not completed.stderr


def test_a_byte_order_mark_windows_line_ends_and_blank_lines_do_no_harm(run_bot, line):
    clean = json.dumps(line).encode()
    assert run_bot(b"\xef\xbb\xbf" + clean + b"\r\n\r\n") == run_bot(clean)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda line: "hello", "a view must be an object"),
        (lambda line: line | {"hand": ["8H"] * 8}, "don't fit the deck"),
        (lambda line: line | {"dealt": [8, 8, 8, 8, 8, 9]}, "don't fit the deck"),
        (lambda line: line | {"seat": (line["seat"] + 1) % 6}, "no move to make"),
        (lambda line: line | {"first": (line["first"] + 1) % 6}, "move 1 is illegal"),
        (lambda line: line | {"rules": {"wild": True}}, "no rule called"),
        (lambda line: line | {"players": ["x" * MAX_LINE_BYTES]}, "longer than"),
    ],
)
def test_a_bad_line_gets_a_sentence_with_its_number_and_cause(run_bot, line, change, cause):
    status, moves, error = run_bot(f"{json.dumps(line)}\n{json.dumps(change(line))}\n".encode())
    assert (status, len(moves.splitlines())) == (1, 1)
    assert error.startswith("Line 2 ") and cause in error


@pytest.mark.parametrize("data", [b"{", b"\xff\xfe\xfd", b"[" * 100_000])
def test_invalid_json_is_reported(run_bot, data):
    assert "not JSON" in run_bot(data)[2]


def test_a_history_with_a_wrong_detail_gets_a_move_or_a_sentence(run_bot, line):
    rng, statuses = Random(0), set()
    for _ in range(100):
        damaged = json.loads(json.dumps(line))
        move = rng.choice([move for move in damaged["moves"] if "ask" in move])
        move["ask"] = rng.choice(STANDARD.deck.cards).code
        status, moves, error = run_bot(json.dumps(damaged).encode())
        assert (bool(moves), bool(error)) == (status == 0, status == 1)
        statuses.add(status)
    assert statuses == {0, 1}
