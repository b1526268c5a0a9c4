"""A saved game survives the process being killed at any time."""

import json
import multiprocessing
import os
import sys
import time
from random import Random

from voice_literature.rules.moves import Claimed
from voice_literature.storage.records import read_record

KILL_COUNT = 100
# Seat 0 claims whatever is left, by numbers, so that one fixed input is valid in any deal.
INPUT = ("d\n1\n" + "1\n" * 6 + "y\nx\n") * 400
FLAGS = "--text --seed 1 --players 4 --target-score 5000 --opponents beginner --teammates beginner"
# Runs in a fresh process, with these files as its standard input and output.
PLAY = """
import os, sys
from voice_literature.cli.main import main
os.dup2(os.open(script, os.O_RDONLY), 0)
sys.stdout = open(transcript, "w", encoding="utf-8")
main(arguments)
"""


def count_announced_moves(transcript):
    lines = transcript.read_text(encoding="utf-8").splitlines()
    starts = ("From ", "Correct.", "Wrong.", "You pass to")
    verbs = (" asks ", " claims ", " passes ")
    return sum(line.startswith(starts) or any(verb in line for verb in verbs) for line in lines)


def get_process_context():
    """Return a context that preloads the game, since repeated imports would dominate the run time."""
    context = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
    context.set_forkserver_preload(["voice_literature.cli.play", "voice_literature.cli.main"])
    return context


def test_killed_at_100_random_moments_it_resumes_with_every_announced_move(tmp_path):
    game, script, transcript = (tmp_path / name for name in ("game.json", "input", "output"))
    script.write_text(INPUT)
    names = {"script": script, "transcript": transcript}
    names["arguments"] = ["play", "--game", os.fspath(game), *FLAGS.split()]
    rng, moves = Random(7), []
    for _ in range(KILL_COUNT):
        transcript.write_text("")
        process = get_process_context().Process(target=exec, args=(PLAY, names))
        process.start()
        expected = rng.randint(1, 3)
        while count_announced_moves(transcript) < expected:
            assert process.is_alive()
            time.sleep(0.002)
        time.sleep(rng.uniform(0, 0.01))
        process.kill()
        process.join()
        saved = [move for deal in json.loads(game.read_text())["deals"] for move in deal["moves"]]
        assert saved[: len(moves)] == moves
        assert len(saved) - len(moves) - count_announced_moves(transcript) in (0, 1)
        moves = saved
    events = [event for deal in read_record(game).deals for event in deal.events]
    assert len(events) == len(moves) > KILL_COUNT
    assert any(isinstance(event, Claimed) for event in events)
    assert len(list(tmp_path.glob(".*.tmp"))) <= 1
