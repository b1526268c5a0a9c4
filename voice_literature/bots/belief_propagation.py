"""Approximate card probabilities for a batch of layouts.

Array axes are seat, half-suit, card and layout. With layouts last, numpy vectorizes over hundreds of deals, which makes
training the expert affordable.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voice_literature.arrays import FloatArray
from voice_literature.bots.bitsets import CardSetArray, unpack_card_sets
from voice_literature.bots.layout import CardLayout

EPSILON = 1e-6
_ITERATION_COUNT = 7


@dataclass(frozen=True, slots=True)
class LayoutBatch:
    """Layouts as binary arrays."""

    held: FloatArray
    possible: FloatArray
    required: FloatArray
    """By seat, half-suit and layout."""
    free_slots: FloatArray
    """By seat and layout."""

    @staticmethod
    def from_layouts(layouts: Sequence[CardLayout], half_suit_count: int) -> LayoutBatch:
        rows = [(layout.held, layout.possible, layout.required, layout.free_slots) for layout in layouts]
        return LayoutBatch.from_card_sets(np.array(rows, np.uint64).transpose(1, 2, 0), half_suit_count)

    @staticmethod
    def from_card_sets(layouts: CardSetArray, half_suit_count: int) -> LayoutBatch:
        """`layouts` is indexed by field of `CardLayout`, seat and layout."""
        held, possible, required = unpack_card_sets(layouts[:3], half_suit_count)
        return LayoutBatch(*(array.astype(np.float32) for array in (held, possible, required[:, :, 0], layouts[3])))


def normalize_over_seats(weights: FloatArray) -> FloatArray:
    """Scale each card's `weights` to sum to one over the seats, unless all are zero."""
    normalized: FloatArray = weights / (weights.sum(0) + 1e-30)
    return normalized


def estimate_probabilities(
    batch: LayoutBatch, prior: FloatArray | None = None, iteration_count: int = _ITERATION_COUNT
) -> FloatArray:
    """Return the probability of each unassigned card in each hand, weighted by `prior`."""
    return propagate_beliefs(batch, prior, batch.required, iteration_count)[0]


def propagate_beliefs(
    batch: LayoutBatch, prior: FloatArray | None, void_penalty: FloatArray, iteration_count: int
) -> tuple[FloatArray, FloatArray]:
    """Return the probabilities of the unassigned cards, and per half-suit the probability that a seat has none.

    A deal's weight is multiplied by `1 - void_penalty` for each seat and half-suit without an unassigned card, so 1 is
    a hard requirement and a negative value is evidence of a void. Each iteration scales the seats towards their hand
    sizes, and boosts a card by the penalty that would probably apply without it.
    """
    weights = batch.possible.copy() if prior is None else batch.possible * prior
    weights *= batch.free_slots[:, None, None]
    void_penalty = void_penalty[:, :, None]
    boost, void = np.ones_like(weights), np.ones_like(void_penalty)
    probabilities = normalize_over_seats(weights)
    for _ in range(iteration_count):
        elsewhere = 1 + EPSILON - probabilities
        elsewhere /= elsewhere + probabilities / boost
        void = elsewhere.prod(2, keepdims=True)
        boost = 1 / np.maximum(1 - void * void_penalty / elsewhere, 1e-4)
        probabilities = normalize_over_seats(weights * boost)
        weights *= (batch.free_slots / (probabilities.sum((1, 2)) + EPSILON))[:, None, None]
        probabilities = normalize_over_seats(weights * boost)
    return probabilities, (void * (1 - void_penalty) / (1 + EPSILON - void * void_penalty))[:, :, 0]
