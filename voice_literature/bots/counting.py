"""Exact probabilities, by counting every deal consistent with the hand constraints."""

from math import prod

import numpy as np
from numpy.typing import NDArray

from voice_literature.bots.bitsets import HALF_SUIT_MASKS, iter_card_indices
from voice_literature.bots.layout import CardLayout

MAX_STATES = 1_000_000
"""Enough for any moment at a table of up to six, and for eight with the 48-card decks."""

_Step = tuple[int, int, list[tuple[int, NDArray[np.intp], NDArray[np.intp]]]]


def is_countable(layout: CardLayout) -> bool:
    return prod(slots + 1 for slots in layout.free_slots) <= MAX_STATES


def count_deals(layout: CardLayout, deck_size: int) -> tuple[float, NDArray[np.float64]]:
    """Return the number of consistent deals, and the probability that each seat (row) holds each card (column).

    Unassigned cards are dealt one at a time. Partial deals with the same free slots and the same unmet requirements in
    the current half-suit share a dynamic-programming state.
    """
    probabilities = np.zeros((len(layout.free_slots), deck_size))
    for seat, held in enumerate(layout.held):
        probabilities[seat, list(iter_card_indices(held))] = 1
    steps = _build_transitions(layout)
    forward_counts = [np.ones(1)]
    for _, size, transitions in steps:
        after = np.zeros(size)
        for _, source, target in transitions:
            after += np.bincount(target, forward_counts[-1][source], size)
        forward_counts.append(after)
    total = float(forward_counts.pop().sum())
    backward_counts = np.ones(1)
    for (card_index, _, transitions), before in zip(reversed(steps), reversed(forward_counts), strict=True):
        previous_counts = np.zeros(len(before))
        for seat, source, target in transitions:
            probabilities[seat, card_index] = before[source] @ backward_counts[target] / total
            previous_counts[source] += backward_counts[target]
        backward_counts = previous_counts
    return total, probabilities


def _build_transitions(layout: CardLayout) -> list[_Step]:
    """Return, per card, the successor state count and each seat's state transitions."""
    seats = range(len(layout.free_slots))
    # A state is one integer: a requirement bit per seat, then free slots as mixed-radix digits.
    required_bits = (1 << len(seats)) - 1
    strides = [(required_bits + 1) * prod(slots + 1 for slots in layout.free_slots[:seat]) for seat in seats]
    states = np.array([sum(strides[seat] * layout.free_slots[seat] for seat in seats)], np.int64)
    steps: list[_Step] = []
    for half_suit_mask in HALF_SUIT_MASKS:
        card_indices = list(iter_card_indices(half_suit_mask & layout.unassigned))
        states = states | sum(1 << seat for seat in seats if layout.required[seat] & half_suit_mask)
        for card_index in card_indices:
            candidate_seats = [seat for seat in seats if layout.possible[seat] >> card_index & 1]
            sources, targets = [], []
            for seat in candidate_seats:
                after = (states - strides[seat]) & ~(1 << seat)
                allowed = states // strides[seat] % (layout.free_slots[seat] + 1) > 0
                if card_index == card_indices[-1]:
                    allowed &= after & required_bits == 0
                sources.append(np.flatnonzero(allowed))
                targets.append(after[allowed])
            states = np.unique(np.concatenate(targets))
            target_indices = [np.searchsorted(states, after) for after in targets]
            steps.append((card_index, len(states), list(zip(candidate_seats, sources, target_indices, strict=True))))
    return steps
