"""Verifies an explanation from its text alone with a SAT solver, sharing no logic with the game.

Each fact must be public. Each "so" must follow from the preceding facts, and the conclusion from all stated facts; the
solver gets no other information about the deal.
"""

import re
from collections.abc import Callable, Iterable
from itertools import combinations
from typing import NamedTuple

from pysat.card import CardEnc
from pysat.formula import IDPool
from pysat.solvers import Minisat22

from scripts.simulation.drill_solver import NUMBERS, require_match
from voice_literature.rules.moves import Asked, Event
from voice_literature.rules.view import SeatSnapshot

RANKS = dict(zip(NUMBERS[2:11], map(str, range(2, 11)), strict=True))
RANKS |= {"jack": "J", "queen": "Q", "king": "K", "ace": "A", "red": "RJ", "black": "BJ"}
CERTAIN_ASK = r"ask(?:ed)? (\w+) for (the [^,]+), (a sure card|which was sure to miss)"
NO_FACT = r"Of the deals that fitted|The .+ could have been with|You held all six|The turn is"


type Holding = tuple[str, int]
"""A card code and a seat."""
type PublicAsk = tuple[int, int, str, int, bool]
"""The move number, the asker, the card code, the asked seat, and whether it hit."""


class UnsoundError(AssertionError):
    """A fact that was not public, or a conclusion that does not follow."""


class PublicRecord(NamedTuple):
    """Seat 0's observations. Cards and half-suits are codes."""

    names: tuple[str, ...]
    half_suits: dict[str, list[str]]
    hand: set[str]
    asks: list[PublicAsk]
    counts: list[int | None]
    """None where a count is not public."""
    bluffing: bool

    @staticmethod
    def from_snapshot(snapshot: SeatSnapshot, events: Iterable[Event], *, counted: bool = True) -> PublicRecord:
        rules, board = snapshot.rules, snapshot.board
        return PublicRecord(
            ("you", *(name.lower() for name in snapshot.names[1:])),
            {h.code: [c.code for c in rules.deck.half_suits[h]] for h in board.remaining_half_suits},
            {card.code for card in snapshot.hand},
            [
                (move, event.ask.by, event.ask.card.code, event.ask.of, event.hit)
                for move, event in enumerate(events, 1)
                if isinstance(event, Asked)
            ],
            [n if n == 0 or (counted and not rules.hidden_counts) else None for n in board.counts],
            rules.bluffing,
        )

    def get_hits(self, card: str, before: int = 10**9) -> list[PublicAsk]:
        return [ask for ask in self.asks if ask[2] == card and ask[4] and ask[0] < before]


def verify_proof(
    record: PublicRecord, sentences: Iterable[str], *, holds: Iterable[Holding] = (), lacks: Iterable[Holding] = ()
) -> None:
    """Raise `UnsoundError` unless `sentences` prove the (card code, seat) pairs `holds` and `lacks`."""
    with Minisat22() as solver:
        checker = _ProofChecker(record, solver)
        for text in sentences:
            checker.process_sentence(text)
        _require_sound(solver.solve(), "the facts contradict each other")
        for card, seat in holds:
            checker.assert_entailed(checker.get_holder_literal(card, seat), f"seat {seat} has {card}")
        for card, seat in lacks:
            checker.assert_entailed(-checker.get_holder_literal(card, seat), f"seat {seat} lacks {card}")


def verify_assessment(
    record: PublicRecord, assessment: str, sentences: Iterable[str], claimed: Iterable[Holding] | None = None
) -> int:
    """Verify each certainty stated in a review's `assessment`, and return their count.

    `claimed` holds the (card code, seat) pairs of the played move, if it was a claim.
    """
    assessment, certainty_count = assessment.lower(), 0
    with Minisat22() as solver:
        checker = _ProofChecker(record, solver)
        checker.add_own_hand(record.hand)
        for text in sentences:
            if not re.match(NO_FACT, text):
                checker.process_sentence(text)
        _require_sound(solver.solve(), "the facts contradict each other")
        for player_text, card_text, certainty in re.findall(CERTAIN_ASK, assessment):
            (seat,), (card,) = checker.parse_seats(player_text), checker.parse_cards(card_text)
            sign, certainty_count = 1 if certainty == "a sure card" else -1, certainty_count + 1
            checker.assert_entailed(sign * checker.get_holder_literal(card, seat), assessment)
        if better := re.search(r"better: claim (.+?), which was certain\.(.*)", assessment):
            half_suit_cards = record.half_suits[better[1].removesuffix(" and jokers")]
            certainty_count += 1
            holders = dict.fromkeys(half_suit_cards, 0)
            for player_text, card_text in re.findall(r"(\w+) (the .+?)(?=, \w+ the |\.)", better[2]):
                named_cards = checker.parse_cards(card_text)
                holders |= {
                    c: checker.parse_seats(player_text)[0]
                    for c in half_suit_cards
                    if c in named_cards or c[:-1] in named_cards
                }
            for card, seat in holders.items():
                checker.assert_entailed(checker.get_holder_literal(card, seat), assessment)
        if certainty := re.match(r"you claimed [^.]+, which was (certain|sure to fail)", assessment):
            assert claimed is not None, f"No claim was given for {assessment!r}"
            literals = [checker.get_holder_literal(card, seat) for card, seat in claimed]
            certainty_count += 1
            for literal in literals if certainty[1] == "certain" else ():
                checker.assert_entailed(literal, assessment)
            _require_sound(certainty[1] == "certain" or not solver.solve(literals), f"possible: {assessment}")
    return certainty_count


def _require_sound(condition: object, error_text: str) -> None:
    if not condition:
        raise UnsoundError(error_text)


class _ProofChecker:
    def __init__(self, record: PublicRecord, solver: Minisat22) -> None:
        self.record, self.solver, self.pool = record, solver, IDPool()
        self.cards = [card for half_suit_cards in record.half_suits.values() for card in half_suit_cards]
        self.text = ""
        self.move: int | None = None
        for card in self.cards:
            literals = [self.get_holder_literal(card, seat) for seat in range(len(record.names))]
            solver.append_formula([literals, *([-a, -b] for a, b in combinations(literals, 2))])

    def get_holder_literal(self, card: str, seat: int) -> int:
        return int(self.pool.id((card, seat)))

    def get_moved_literal(self, card: str) -> int:
        return int(self.pool.id((card, "moved")))

    def assert_entailed(self, literal: int, description: str) -> None:
        _require_sound(not self.solver.solve([-literal]), f"does not follow: {description}")

    def add_public_fact(self, condition: object, *literals: int) -> None:
        _require_sound(condition, f"not public: {self.text}")
        self.solver.append_formula([[literal] for literal in literals])

    def process_sentence(self, text: str) -> None:
        self.text = text
        move, fact = require_match(re.fullmatch(r"(?:at move (\d+), |earlier, )?(.*)\.", text.lower()), text).groups()
        self.move = int(move) if move else None
        handlers: tuple[tuple[str, Callable[..., None]], ...] = (
            (r"(.+) took (.+), and kept (?:it|them)", self.add_transfer),
            (r"(.+) asked for (the .+), so lacked (?:it|them)", self.add_ask),
            (r"(.+) said no to (.+)", self.add_denial),
            (r"(.+) had no cards", self.add_empty_hand),
            (r"(.+) asked for (.+), so held one that nobody had seen", self.add_hidden_card),
            (r"you lacked (.+) too, so (.+) had it", self.check_only_seat),
            (r"(.+) had only (\w+) cards?, so no room for (.+)", self.check_hand_capacity),
            (r"you held (.+), and (the .+) had changed hands", self.add_known_cards),
            (r"you held (.+)()", self.add_known_cards),
            (r"everybody had seen ()(.+) change hands", self.add_known_cards),
            (r"so (.+) had (the .+)", self.check_holder),
            (r"so (.+) lacked (the .+)", self.check_exclusion),
        )
        for pattern, handler in handlers:
            if match := re.fullmatch(pattern, fact):
                return handler(*match.groups())
        raise UnsoundError(f"not understood: {text}")

    def parse_seats(self, words: str) -> list[int]:
        return [self.record.names.index(name) for name in re.split(", | and ", words)]

    def parse_cards(self, words: str) -> list[str]:
        cards = []
        for group in words.split("the ")[1:]:
            ranks, _, suit = group.partition(" of ")
            rank_codes = [RANKS[word] for word in re.findall(r"\w+", ranks) if word in RANKS]
            cards += [rank + suit[:1].upper() for rank in rank_codes]
        return cards

    def add_transfer(self, player_text: str, card_text: str) -> None:
        (seat,) = self.parse_seats(player_text)
        for card in self.parse_cards(card_text):
            hits = self.record.get_hits(card)
            is_last = hits and hits[-1][1] == seat and self.move in (None, hits[-1][0])
            self.add_public_fact(is_last, self.get_holder_literal(card, seat), self.get_moved_literal(card))

    def add_ask(self, player_text: str, card_text: str) -> None:
        self.add_public_fact(not self.record.bluffing)
        self.add_denial(player_text, card_text, seat_field=1)

    def add_denial(self, player_text: str, card_text: str, seat_field: int = 3) -> None:
        for seat in self.parse_seats(player_text):
            for card in self.parse_cards(card_text):
                was_observed = any(ask[seat_field] == seat and ask[2] == card for ask in self.record.asks)
                self.add_public_fact(
                    was_observed and not self.record.get_hits(card), -self.get_holder_literal(card, seat)
                )

    def add_empty_hand(self, player_text: str) -> None:
        for seat in self.parse_seats(player_text):
            self.add_public_fact(
                self.record.counts[seat] == 0, *(-self.get_holder_literal(c, seat) for c in self.cards)
            )

    def add_hidden_card(self, player_text: str, half_suit: str) -> None:
        (seat,), record = self.parse_seats(player_text), self.record
        half_suit_cards = record.half_suits[half_suit.removesuffix(" and jokers")]
        first_hits = [hits[0] for card in half_suit_cards if (hits := record.get_hits(card))]

        def is_evidence(move: int) -> bool:
            has_public_card = any(hits[-1][1] == seat for c in half_suit_cards if (hits := record.get_hits(c, move)))
            return not has_public_card and not any(hit[3] == seat and hit[0] > move for hit in first_hits)

        moves = [ask[0] for ask in record.asks if ask[1] == seat and ask[2] in half_suit_cards]
        self.add_public_fact(any(is_evidence(move) for move in moves if self.move in (None, move)))
        hidden = {card: self.pool.id((card, seat, "hidden")) for card in half_suit_cards}
        self.solver.add_clause(list(hidden.values()))
        for card, literal in hidden.items():
            self.solver.append_formula(
                [[-literal, self.get_holder_literal(card, seat)], [-literal, -self.get_moved_literal(card)]]
            )

    def add_known_cards(self, own: str, moved: str) -> None:
        for card in self.parse_cards(own):
            self.add_public_fact(card in self.record.hand, self.get_holder_literal(card, 0))
        for card in self.parse_cards(moved):
            self.add_public_fact(self.record.get_hits(card), self.get_moved_literal(card))

    def add_own_hand(self, hand: Iterable[str]) -> None:
        """Add the player's own cards, which an explanation need not state."""
        self.solver.append_formula([[self.get_holder_literal(card, 0)] for card in hand])

    def check_only_seat(self, card_text: str, player_text: str) -> None:
        (card,) = self.parse_cards(card_text)
        self.add_public_fact(card not in self.record.hand, -self.get_holder_literal(card, 0))
        self.check_holder(player_text, card_text)

    def check_hand_capacity(self, player_text: str, count: str, card_text: str) -> None:
        (seat,), (card,) = self.parse_seats(player_text), self.parse_cards(card_text)
        size = int(count) if count.isdigit() else NUMBERS.index(count)
        self.add_public_fact(self.record.counts[seat] == size)
        hand = [self.get_holder_literal(other, seat) for other in self.cards]
        self.solver.append_formula(CardEnc.atmost(hand, size, vpool=self.pool).clauses)
        self.assert_entailed(-self.get_holder_literal(card, seat), self.text)

    def check_exclusion(self, player_text: str, card_text: str) -> None:
        (seat,), (card,) = self.parse_seats(player_text), self.parse_cards(card_text)
        self.assert_entailed(-self.get_holder_literal(card, seat), self.text)

    def check_holder(self, player_text: str, card_text: str) -> None:
        (seat,), (card,) = self.parse_seats(player_text), self.parse_cards(card_text)
        self.assert_entailed(self.get_holder_literal(card, seat), self.text)
