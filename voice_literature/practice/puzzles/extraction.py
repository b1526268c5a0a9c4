"""Reduces a deal position to a puzzle short enough to memorize from audio."""

from dataclasses import replace

from voice_literature.practice.puzzles.puzzle import RELEVANT_RULE_KEYS, CardPuzzle
from voice_literature.rules.board import Board
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.moves import Asked
from voice_literature.rules.ruleset import STANDARD
from voice_literature.rules.view import View

PREFERRED_MAX_ASKS = 7
"""Above this count, misses that the solution does not need are dropped."""
MAX_ASKS = 14


def extract_puzzle(view: View, half_suit: HalfSuit, distractions: int = 0) -> CardPuzzle | None:
    """Return the `half_suit` puzzle in seat 0's `view` on its turn, or None if there is none.

    Up to `distractions` recent asks in other half-suits are retained.
    """
    rules = replace(STANDARD, **{key: getattr(view.rules, key) for key in RELEVANT_RULE_KEYS})
    board = Board(rules, view.board.counts, 0, view.board.won)
    asks = {index: event for index, event in enumerate(view.events) if isinstance(event, Asked)}
    half_suit_by_index = {index: rules.deck.half_suit_by_card[asked.ask.card] for index, asked in asks.items()}

    def build_puzzle(indices: list[int]) -> CardPuzzle:
        return CardPuzzle(half_suit, view.hand, board, tuple(asks[index] for index in sorted(indices)))

    selected_indices = [index for index in asks if half_suit_by_index[index] is half_suit]
    full_puzzle = build_puzzle(selected_indices)
    if full_puzzle.task is None or not selected_indices:
        return None

    def is_sufficient(indices: list[int]) -> bool:
        reduced_puzzle = build_puzzle(indices)
        return (reduced_puzzle.task, set(reduced_puzzle.certain_asks)) == (
            full_puzzle.task,
            set(full_puzzle.certain_asks),
        )

    selected_indices = next(
        selected_indices[-size:]
        for size in range(1, len(selected_indices) + 1)
        if is_sufficient(selected_indices[-size:])
    )
    for miss in [index for index in selected_indices if not asks[index].hit]:
        reduced_indices = [index for index in selected_indices if index != miss]
        if len(selected_indices) > PREFERRED_MAX_ASKS and is_sufficient(reduced_indices):
            selected_indices = reduced_indices
    distractor_indices = [
        index for index in reversed(asks) if half_suit_by_index[index] in set(board.remaining_half_suits) - {half_suit}
    ]
    return (
        build_puzzle(selected_indices + distractor_indices[:distractions])
        if len(selected_indices) <= MAX_ASKS
        else None
    )
