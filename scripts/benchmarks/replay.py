"""How fast `replay` checks records, beside a process that only parses the same JSON."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from voice_literature.bots.levels import Level
from voice_literature.bots.policy import choose_move
from voice_literature.rules.match import Match
from voice_literature.rules.names import assign_seat_names
from voice_literature.rules.ruleset import MAX_TARGET_SCORE, STANDARD, Mode, Rules
from voice_literature.storage.records import write_record

GAME_COUNT = 1000
REPLAY_COMMAND = [sys.executable, "-m", "voice_literature", "replay", "--json"]
PARSE_COMMAND = [sys.executable, "-c", "import json, sys; [json.load(open(f)) for f in sys.argv[1:]]"]


def play_match(seed: int) -> Match:
    match = Match.begin(STANDARD, Mode.PRACTICE, assign_seat_names(6), seed)
    deal = match.deal
    while not deal.finished:
        deal.play(choose_move(deal.view(deal.board.actor), Level.CASUAL, seed))
    return match


def report_timings(label: str, moves: int, paths: list[Path]) -> None:
    seconds = []
    for command in (REPLAY_COMMAND, PARSE_COMMAND):
        start_time = time.perf_counter()
        subprocess.run([*command, *paths], check=True, stdout=subprocess.DEVNULL)
        seconds.append(time.perf_counter() - start_time)
    print(f"{label}, {moves} moves: replay {seconds[0]:.2f} s, JSON alone {seconds[1]:.2f} s.")


def main() -> None:
    matches = [play_match(seed) for seed in range(GAME_COUNT)]
    deals = [match.deal for match in matches]
    with tempfile.TemporaryDirectory() as directory:
        paths = [Path(directory, f"{number}.json") for number in range(GAME_COUNT)]
        for path, match in zip(paths, matches, strict=True):
            write_record(path, match)
        report_timings(f"{GAME_COUNT} games", sum(len(deal.events) for deal in deals), paths)
        for length in (250, 500, 1000):
            rules = Rules(target_score=MAX_TARGET_SCORE)
            write_record(paths[0], Match(rules, Mode.PRACTICE, assign_seat_names(6), deals[:length]))
            moves = sum(len(deal.events) for deal in deals[:length])
            report_timings(f"One record of {length} deals", moves, paths[:1])


if __name__ == "__main__":
    main()
