"""A position in one half-suit, with the asks needed to solve it."""

import hashlib
import json
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from typing import Any

from voice_literature.practice.reasoning.proofs import InferenceRule, LocationProver, Proof
from voice_literature.rules.board import Board
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.moves import Ask, Asked, Hand, Seat, apply_event_to_hand, get_team
from voice_literature.rules.ruleset import STANDARD, Mode
from voice_literature.rules.view import SeatSnapshot

RELEVANT_RULE_KEYS = ("deck", "bluffing", "hidden_counts")


class PuzzleTask(StrEnum):
    CARD = auto()
    """Ask for a card that an opponent certainly holds."""
    CLAIM = auto()
    """Claim a half-suit that the team holds entirely."""
    TAKE = auto()
    """Take the opponents' cards of the half-suit, and then claim it."""


@dataclass(frozen=True)
class CardPuzzle:
    """A position with seat 0 on turn, solvable from the presented information alone."""

    half_suit: HalfSuit
    hand: Hand
    """Seat 0's hand after `asks`."""
    board: Board
    asks: tuple[Asked, ...]
    """May omit asks, but never a hit in `half_suit` after the first one included."""
    names: tuple[str, ...] = ()
    """Player names by seat; empty to use the solver's defaults."""

    @property
    def cards(self) -> tuple[Card, ...]:
        return self.board.rules.deck.half_suits[self.half_suit]

    @property
    def initial_cards(self) -> list[Card]:
        hand = self.hand
        for asked in reversed(self.asks):
            inverse_ask = Ask(asked.ask.of, asked.ask.card, asked.ask.by)
            hand = apply_event_to_hand(hand, 0, Asked(inverse_ask, asked.hit))
        return [card for card in self.cards if card in hand]

    @cached_property
    def prover(self) -> LocationProver:
        counts = [None if count else 0 for count in self.board.counts]
        return LocationProver(self.board.rules, 0, self.hand, self.asks, counts, [self.half_suit])

    @cached_property
    def known_holders(self) -> dict[Card, Seat]:
        """The holder of each card that the presented information locates."""
        return {c: seat for c in self.cards if (seat := self.prover.get_holder(c)) is not None}

    @cached_property
    def certain_asks(self) -> list[Ask]:
        """Asks that are certain to hit, shortest proof first."""
        asks = [Ask(0, card, seat) for card, seat in self.known_holders.items() if get_team(seat)]
        asks.sort(key=lambda ask: len(self.get_ask_proof(ask)))
        return [] if self.hand.isdisjoint(self.cards) else asks

    @property
    def task(self) -> PuzzleTask | None:
        """The solver's goal, or None if the position has none."""
        is_fully_located = len(self.known_holders) == len(self.cards)
        if self.certain_asks:
            return PuzzleTask.TAKE if is_fully_located else PuzzleTask.CARD
        is_held_by_team = not any(map(get_team, self.known_holders.values()))
        return (
            PuzzleTask.CLAIM if is_fully_located and is_held_by_team and not self.hand.issuperset(self.cards) else None
        )

    def get_ask_proof(self, ask: Ask) -> Proof:
        return self.prover.find_holder_proof({ask.card: ask.of}) or ()

    @property
    def proof(self) -> Proof:
        if self.task is PuzzleTask.CARD:
            return self.get_ask_proof(self.certain_asks[0])
        return self.prover.find_holder_proof(self.known_holders) or ()

    @property
    def empty_seats(self) -> list[Seat]:
        """Seats whose empty hands the proof relies on, and which must be disclosed."""
        steps = (step for step in self.proof if step.reason is InferenceRule.OUT)
        return sorted({seat for step in steps for seat in step.seats})

    @property
    def rating(self) -> int:
        """Heuristic rating from memory load and inference steps; not calibrated on player results."""
        relevant_ask_count = sum(asked.ask.card in self.cards for asked in self.asks)
        inference_count = sum(step.reason is not InferenceRule.TOOK for step in self.proof)
        unknown_card_count = 1 if self.task is PuzzleTask.CARD else len(set(self.cards) - self.hand)
        return (
            450
            + 40 * relevant_ask_count
            + 30 * (len(self.asks) - relevant_ask_count)
            + 60 * (inference_count + unknown_card_count)
        )

    @property
    def key(self) -> str:
        return hashlib.sha256(json.dumps(self.to_json()).encode()).hexdigest()[:16]

    def create_snapshot(self, names: tuple[str, ...]) -> SeatSnapshot:
        last = self.asks[-1] if self.asks else None
        board = self.board
        return SeatSnapshot(0, self.names or names, Mode.CLASSIC, self.hand, board, last, 0, board.score)

    def to_json(self) -> dict[str, Any]:
        rules, standard = self.board.rules.to_json(), STANDARD.to_json()
        return {
            "half_suit": self.half_suit.code,
            "hand": " ".join(card.code for card in self.board.rules.deck.sort_cards(self.hand)),
            "asks": [[a.ask.by, a.ask.card.code, a.ask.of, int(a.hit)] for a in self.asks],
            "counts": list(self.board.counts),
            "won": {half_suit.code: team for half_suit, team in self.board.won},
            "rules": {k: rules[k] for k in RELEVANT_RULE_KEYS if rules.get(k) != standard.get(k)},
            "names": list(self.names),
        }

    @staticmethod
    def from_json(data: dict[str, Any]) -> CardPuzzle:
        won = tuple((HalfSuit.from_code(code), team) for code, team in data["won"].items())
        return CardPuzzle(
            HalfSuit.from_code(data["half_suit"]),
            frozenset(map(Card.from_code, data["hand"].split())),
            Board(STANDARD.apply_changes(data["rules"]), tuple(data["counts"]), 0, won),
            tuple(Asked(Ask(by, Card.from_code(code), of), bool(hit)) for by, code, of, hit in data["asks"]),
            tuple(data["names"]),
        )
