"""Generates the puzzle catalog from bot games, verifying each puzzle with an independent solver.

Run `python -m scripts.make_puzzles` from the project root. Regenerating changes the daily puzzle, so players on
different releases would get different ones.
"""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import count
from random import Random

from scripts.simulation.puzzle_checker import check_puzzle
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import choose_move
from voice_literature.practice.puzzles.extraction import extract_puzzle
from voice_literature.practice.puzzles.puzzle import CardPuzzle, PuzzleTask
from voice_literature.practice.puzzles.puzzle_catalog import CATALOG_PATH
from voice_literature.practice.review.decisions import iter_decisions
from voice_literature.rules.match import Match, rotate_match
from voice_literature.rules.names import assign_seat_names
from voice_literature.rules.ruleset import STANDARD, Mode

RATING_BANDS = range(6, 18)
"""Ratings in hundreds."""
PUZZLES_PER_BAND = 64
MAX_PUZZLES_PER_TASK = 36
MAX_GAMES = 120


def generate_candidates(seed: int) -> Iterator[CardPuzzle]:
    """Yield at most one puzzle per seat and half-suit, to avoid near duplicates."""
    match, rng = Match.begin(STANDARD, Mode.CLASSIC, assign_seat_names(6), seed), Random(seed)
    while not match.finished:
        match.deal.play(choose_move(match.deal.view(match.deal.board.actor), Level.CASUAL, seed))
    for seat in range(6):
        views = [decision.view for decision in iter_decisions(rotate_match(seat, match).deal)]
        views = [view for view in views if view.board.passer is None]
        rng.shuffle(views)
        for half_suit in STANDARD.deck.half_suits:
            eligible_views = (view for view in views if half_suit in view.board.remaining_half_suits)
            puzzles = (extract_puzzle(view, half_suit, rng.randint(0, 5)) for view in eligible_views)
            if puzzle := next(filter(None, puzzles), None):
                yield puzzle


def is_acceptable(puzzle: CardPuzzle) -> bool:
    """Return whether the answer is not just the last ask, and the independent solver agrees."""
    is_trivial = puzzle.task is PuzzleTask.CARD and any(
        puzzle.asks[-1].ask.card == ask.card for ask in puzzle.certain_asks
    )
    return len(puzzle.asks) > 1 and not is_trivial and check_puzzle(puzzle)


def main() -> None:
    catalog: list[CardPuzzle] = []
    bands: Counter[int] = Counter()
    tasks: Counter[tuple[int, PuzzleTask | None]] = Counter()
    for seed in count():
        if len(catalog) == len(RATING_BANDS) * PUZZLES_PER_BAND or seed == MAX_GAMES:
            break
        for puzzle in generate_candidates(seed):
            band = puzzle.rating // 100
            has_capacity = bands[band] < PUZZLES_PER_BAND and tasks[band, puzzle.task] < MAX_PUZZLES_PER_TASK
            if band in RATING_BANDS and has_capacity and is_acceptable(puzzle):
                catalog.append(puzzle)
                bands[band] += 1
                tasks[band, puzzle.task] += 1
    Random(0).shuffle(catalog)
    lines = (
        {"key": puzzle_entry.key, "rating": puzzle_entry.rating} | puzzle_entry.to_json() for puzzle_entry in catalog
    )
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    CATALOG_PATH.write_text(text, encoding="utf-8", newline="\n")
    print(f"{len(catalog)} puzzles from {seed} games. By hundreds: {sorted(bands.items())}")


if __name__ == "__main__":
    main()
