"""The bundled rated puzzles and the player's Elo rating.

`scripts/make_puzzles.py` generates them as data, so a date selects the same puzzle on every machine and with any bot
version.
"""

import json
from collections.abc import Mapping
from datetime import date
from functools import cache
from random import Random
from typing import Any

from voice_literature.practice.puzzles.puzzle import CardPuzzle
from voice_literature.resources import PACKAGE_DIRECTORY

CATALOG_PATH = PACKAGE_DIRECTORY / "practice" / "puzzles" / "book.jsonl"
INITIAL_RATING = 800
MIN_RATING, MAX_RATING = 100, 3000
PROVISIONAL_PUZZLES = 10
"""Number of initial attempts for which `K_FACTOR` is tripled."""
K_FACTOR = 32
TARGET_RATING_OFFSET = 100
"""Puzzles are selected this far below the player's rating, for a solve rate of about 2/3."""
REPEAT_PENALTY = 400
"""Rating distance added for each earlier presentation of a puzzle."""
CANDIDATE_COUNT = 8
DAILY_RATINGS = range(850, 1350)
GRADE_LIMITS = {"easy": 900, "medium": 1250, "hard": MAX_RATING}


@cache
def load_entries() -> list[dict[str, Any]]:
    """Load each puzzle's JSON object, including its `key` and `rating`."""
    return [json.loads(line) for line in CATALOG_PATH.read_text(encoding="utf-8").splitlines()]


def select_puzzle(rating: int, seen_counts: Mapping[str, int], rng: Random) -> CardPuzzle:
    """Pick a puzzle near `rating`. `seen_counts` maps puzzle keys to presentation counts."""

    def compute_distance(entry: dict[str, Any]) -> int:
        gap: int = abs(entry["rating"] - (rating - TARGET_RATING_OFFSET))
        return gap + REPEAT_PENALTY * seen_counts.get(entry["key"], 0)

    return CardPuzzle.from_json(rng.choice(sorted(load_entries(), key=compute_distance)[:CANDIDATE_COUNT]))


def get_daily_puzzle(day: date) -> CardPuzzle:
    """Cycle by date through the puzzles in `DAILY_RATINGS`, which are stored in random order."""
    candidates = [entry for entry in load_entries() if entry["rating"] in DAILY_RATINGS]
    return CardPuzzle.from_json(candidates[day.toordinal() % len(candidates)])


def get_grade(rating: int) -> str:
    """Return the key of `GRADE_LIMITS` that describes a puzzle's `rating`."""
    return next((name for name, limit in GRADE_LIMITS.items() if rating < limit), "hard")


def compute_new_rating(rating: int, attempt_count: int, puzzle_rating: int, *, solved: bool) -> int:
    """Apply the Elo update, by at least one point so that every result is visible."""
    expected = 1 / (1 + 10 ** ((puzzle_rating - rating) / 400))
    factor = K_FACTOR * (3 if attempt_count < PROVISIONAL_PUZZLES else 1)
    change = max(1, round(factor * abs(solved - expected)))
    return min(MAX_RATING, max(MIN_RATING, rating + (change if solved else -change)))
