"""Answers drill questions from their text alone, by enumerating all card assignments.

It shares no code with the game, so it is an independent oracle for the expected answers.
"""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

RANKS = "two three four five six seven nine ten jack queen king ace".split()  # noqa: SIM905
NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen twenty""".split()  # noqa: SIM905
OBSERVED_NAMES = ("Oliver", "Jane", "Victor", "Priya", "Thomas", "Hannah")
SEAT = {name: seat for seat, name in enumerate(OBSERVED_NAMES)} | {"You": 0, "you": 0}
CANT_TELL = "can't tell"
ALL_ASSIGNMENTS = np.array(list(itertools.product(range(6), repeat=6)), np.int8).T.copy()
"""One row per card of a half-suit, one column per assignment of the cards to six seats."""

_ASK = re.compile(r"(?:(\w+) asks (\w+) for the|From (\w+),) (\w+) of (\w+): (yes|no)\.")
_HALF = r"(?:[Ll]ow|[Hh]igh) (?:hearts|spades|clubs|diamonds)"


def require_match(match: re.Match[str] | None, text: str) -> re.Match[str]:
    assert match, f"Unexpected text: {text!r}"
    return match


def is_ask(line: str) -> bool:
    return bool(_ASK.fullmatch(line))


class DrillSolver:
    def __init__(self, preface: str, lines: Iterable[str]) -> None:
        self.preface = preface
        self.asks: list[tuple[int, int, str, int, bool]] = []
        for line in lines:
            by, of, own_of, rank, suit, answer = require_match(_ASK.fullmatch(line), line).groups()
            half_suit, card_index = _locate_card(rank, suit)
            self.asks.append((SEAT[by or "You"], SEAT[of or own_of], half_suit, card_index, answer == "yes"))

    def solve_question(self, question: str) -> set[str] | None:
        """Return the set of answer parts, or None if the input does not determine it."""
        solvers: tuple[tuple[str, Callable[..., set[str] | None]], ...] = (
            (r"Who has the (\w+) of (\w+)\?", self._solve_holder),
            (r"(\w+) players can't have the (\w+) of (\w+)\. Who\?", self._solve_exclusion),
            (rf"(\w+) players must hold ({_HALF})\. Who\?", self._solve_half_suit_holders),
            (rf"Does (\w+) still hold any ({_HALF})\?", self._solve_retention),
            (r"How many cards does (\w+) have now\?", self._solve_count),
            (rf"Which ({_HALF}) do you hold now\?", self._solve_hand),
            (rf"Claim ({_HALF})\.", self._solve_claim),
        )
        for pattern, solve in solvers:
            if match := re.fullmatch(pattern, question):
                return solve(*match.groups())
        raise AssertionError(f"Not a question: {question}")

    def find_assignments(self, half_suit: str) -> NDArray[np.int8]:
        """Return the current card locations for each initial assignment consistent with the input."""
        assignments = ALL_ASSIGNMENTS
        for seat, card_indices, is_complete in self._parse_preface(half_suit):
            for card_index in range(6):
                if card_index in card_indices or is_complete:
                    assignments = assignments[:, (assignments[card_index] == seat) == (card_index in card_indices)]
        for by, of, asked_half, card_index, hit in self.asks:
            if asked_half == half_suit:
                legal = (assignments == by).any(0) & (assignments[card_index] != by)
                assignments = assignments[:, legal & ((assignments[card_index] == of) == hit)]
                if hit:
                    assignments[card_index] = by
        return assignments

    def _parse_preface(self, half_suit: str) -> Iterator[tuple[int, list[int], bool]]:
        """Yield (seat, initial card indices, whether that list is complete) for `half_suit`."""
        parts = re.split(rf"({_HALF})[.:]", self.preface)
        for name, disclosure in zip(parts[1::2], parts[2::2], strict=True):
            for clause in disclosure.split(".") if name.lower() == half_suit else ():
                words = re.findall(r"\w+", clause)
                if words:
                    seat = SEAT.get(words[0], 0)
                    yield seat, [RANKS.index(w) % 6 for w in words if w in RANKS], seat == 0

    def _find_holders(self, rank: str, suit: str) -> set[int]:
        half_suit, card_index = _locate_card(rank, suit)
        return set(np.unique(self.find_assignments(half_suit)[card_index]).tolist())

    def _solve_holder(self, rank: str, suit: str) -> set[str]:
        holders = self._find_holders(rank, suit)
        return {OBSERVED_NAMES[min(holders)] if len(holders) == 1 else CANT_TELL}

    def _solve_exclusion(self, count: str, rank: str, suit: str) -> set[str] | None:
        return _get_names_if_count_matches(count, set(range(6)) - self._find_holders(rank, suit))

    def _solve_half_suit_holders(self, count: str, half_suit: str) -> set[str] | None:
        assignments = self.find_assignments(half_suit)
        return _get_names_if_count_matches(count, {seat for seat in range(6) if (assignments == seat).any(0).all()})

    def _solve_retention(self, name: str, half_suit: str) -> set[str]:
        holds = (self.find_assignments(half_suit) == SEAT[name]).any(0)
        return {"yes" if holds.all() else CANT_TELL if holds.any() else "no"}

    def _solve_count(self, name: str) -> set[str]:
        start = require_match(re.search(rf"{name} has (\w+)\.", self.preface), self.preface)[1]
        count = int(start) if start.isdigit() else NUMBERS.index(start)
        seat = SEAT[name]
        count += sum((by == seat) - (of == seat) for by, of, *_, hit in self.asks if hit)
        return {str(max(0, count))}

    def _solve_hand(self, half_suit: str) -> set[str] | None:
        is_own = self.find_assignments(half_suit) == 0
        if not is_own.size or (is_own.any(1) != is_own.all(1)).any():
            return None
        return {_get_rank_name(half_suit, card_index) for card_index in range(6) if is_own[card_index, 0]} or {"none"}

    def _solve_claim(self, half_suit: str) -> set[str] | None:
        assignments = self.find_assignments(half_suit)
        if not assignments.size or (assignments != assignments[:, :1]).any() or (assignments % 2).any():
            return None
        holders = enumerate(assignments[:, 0])
        return {
            f"{OBSERVED_NAMES[seat]} has the {_get_rank_name(half_suit, card_index)}"
            for card_index, seat in holders
            if seat
        }


def _get_names_if_count_matches(count: str, seats: set[int]) -> set[str] | None:
    return {OBSERVED_NAMES[seat] for seat in seats} if NUMBERS[len(seats)] == count.lower() else None


def _locate_card(rank: str, suit: str) -> tuple[str, int]:
    high, card_index = divmod(RANKS.index(rank), 6)
    return f"{'high' if high else 'low'} {suit}", card_index


def _get_rank_name(half_suit: str, card_index: int) -> str:
    return RANKS[card_index + 6 * half_suit.startswith("high")]
