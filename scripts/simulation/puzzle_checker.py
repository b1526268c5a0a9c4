"""Verifies a standard-rules puzzle by enumerating all assignments of its half-suit."""

from collections.abc import Sequence

import numpy as np

from scripts.simulation.drill_solver import ALL_ASSIGNMENTS
from scripts.simulation.explanation_checker import PublicRecord, verify_proof
from voice_literature.practice.puzzles.puzzle import CardPuzzle
from voice_literature.practice.reasoning.explanation import format_proof
from voice_literature.rules.cards import Card
from voice_literature.rules.moves import Ask, Seat
from voice_literature.rules.names import assign_seat_names


def find_certain_holders(puzzle: CardPuzzle) -> dict[Card, Seat]:
    """Deduce holders from the presented information: own cards, the asks and the empty seats."""
    half_suit_cards, assignments = puzzle.cards, ALL_ASSIGNMENTS
    for card_index, card in enumerate(half_suit_cards):
        assignments = assignments[:, (assignments[card_index] == 0) == (card in puzzle.initial_cards)]
    for asked in puzzle.asks:
        if asked.ask.card in half_suit_cards:
            by, of, card_index = asked.ask.by, asked.ask.of, half_suit_cards.index(asked.ask.card)
            legal = (assignments == by).any(0) & (assignments[card_index] != by)
            assignments = assignments[:, legal & ((assignments[card_index] == of) == asked.hit)]
            if asked.hit:
                assignments[card_index] = by
    assignments = assignments[:, ~np.isin(assignments, puzzle.empty_seats).any(0)]
    candidates = {card: np.unique(assignments[card_index]) for card_index, card in enumerate(half_suit_cards)}
    return {card: int(seats[0]) for card, seats in candidates.items() if len(seats) == 1}


def check_puzzle(puzzle: CardPuzzle) -> bool:
    """Return whether `puzzle` locates exactly the deducible cards. Raises `UnsoundError` on a bad proof."""
    snapshot = puzzle.create_snapshot(assign_seat_names(6))
    proved_holders = puzzle.known_holders.items() if puzzle.task != "card" else [_get_first_target(puzzle.certain_asks)]
    verify_proof(
        PublicRecord.from_snapshot(snapshot, puzzle.asks, counted=False),
        [message.full for message in format_proof(puzzle.proof, snapshot)],
        holds=[(card.code, seat) for card, seat in proved_holders if seat],
    )
    return find_certain_holders(puzzle) == puzzle.known_holders


def _get_first_target(asks: Sequence[Ask]) -> tuple[Card, Seat]:
    return asks[0].card, asks[0].of
