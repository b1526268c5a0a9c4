"""Deduction for a batch of layouts, which is sound and finds nearly all that `CardLayout.propagate_constraints` does.

Layouts are card sets indexed by field of `CardLayout`, seat and position.
"""

import numpy as np

from voice_literature.bots.bitsets import (
    FIRST_CARDS_MASK,
    CardSetArray,
    compute_union,
    expand_to_half_suits,
    find_shared_cards,
)
from voice_literature.bots.constraints import ConstraintBatch

_ROUND_COUNT = 2


def build_public_layouts(constraints: ConstraintBatch, card_counts: CardSetArray) -> CardSetArray:
    """Return a spectator's layouts. `card_counts` has the hand sizes by seat and position."""
    revealed, excluded, required, *_ = constraints.seat_sets
    layouts = np.array([revealed, constraints.hidden & ~excluded, required, card_counts - np.bitwise_count(revealed)])
    propagate_units(layouts)
    return layouts


def build_own_layouts(public: CardSetArray, hands: CardSetArray) -> CardSetArray:
    """Return the layouts of seat 0, which holds `hands`, from a spectator's."""
    layouts = public.copy()
    layouts[1, 0] &= hands
    propagate_units(layouts)
    return layouts


def propagate_units(layouts: CardSetArray) -> None:
    """Narrow `layouts` in place."""
    held, possible, required, free_slots = layouts
    for _ in range(_ROUND_COUNT):
        required_firsts = required & FIRST_CARDS_MASK
        possible &= required | ~required * (np.bitwise_count(required_firsts) < free_slots)
        candidates = possible & required
        forced = candidates & ~expand_to_half_suits(candidates & (candidates - required_firsts))
        forced |= possible & ~find_shared_cards(possible) | possible * (np.bitwise_count(possible) == free_slots)
        held |= forced
        possible &= ~compute_union(forced)
        required &= ~expand_to_half_suits(forced)
        # An inconsistent layout must not wrap the unsigned count around.
        free_slots -= np.minimum(np.bitwise_count(forced), free_slots)
    possible *= free_slots != 0
