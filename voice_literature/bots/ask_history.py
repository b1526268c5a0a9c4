"""Statistics of each seat's past asks: probabilistic evidence about its hand and its style, never proof."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voice_literature.arrays import IndexArray
from voice_literature.bots.belief_propagation import EPSILON, LayoutBatch, estimate_probabilities
from voice_literature.bots.bitsets import (
    HALF_SUIT_SIZE,
    CardSetArray,
    compute_union,
    count_by_half_suit,
    expand_to_half_suits,
    pack_card_sets,
)
from voice_literature.bots.constraints import ConstraintBatch, PublicConstraints, rotate_seats
from voice_literature.bots.unit_propagation import build_public_layouts
from voice_literature.rules.moves import Asked, Claimed
from voice_literature.rules.view import View

_SKIP_RATIOS = np.array([1.04, 1.22, 2], np.float32)
"""The levels of evidence: how many times likelier a skipped ask was to hit than the one made."""
_SMOOTHING = 0.02
"""Added to both probabilities of such a ratio."""
_ITERATION_COUNT = 3


class AskPattern(IntEnum):
    """Counters per seat and half-suit. A speculative ask is one that a spectator cannot tell will hit."""

    SKIPPED_CAPTURABLE = 0
    """It speculated elsewhere while an opponent was known to hold a card of this half-suit."""
    SKIPPED_OPENED = 1
    """It speculated elsewhere after this half-suit had been opened."""
    OPENED_INSTEAD = 2
    """It opened a new half-suit instead of asking in this open one."""
    LEFT_UNOPENED = 3
    """It opened a new half-suit, and not this one."""
    SKIPPED_CAPTURABLE_LATER = 4
    """This and the next two replace the first three once the seat has been proved to hold part of the half-suit."""
    SKIPPED_OPENED_LATER = 5
    OPENED_INSTEAD_LATER = 6
    SKIPPED_HELD = 7
    """It speculated elsewhere while known to hold part of this half-suit."""
    SPECULATED = 8
    OPENED = 9
    ASKED = 10
    PUBLIC_MISS = 11
    """A spectator knew that its ask would miss."""
    DECLINED_HIT = 12
    """It speculated while known to have a certain hit in this half-suit."""
    PREFERRED = 13
    """It asked in this half-suit while known to hold part of another with a likelier ask."""
    LONG_SHOT = 14
    """It asked in this half-suit for a card other than the likeliest."""


class AskBatch(NamedTuple):
    """One ask in each of `positions`."""

    positions: IndexArray
    askers: IndexArray
    targets: IndexArray
    card_indices: IndexArray


@dataclass(frozen=True, slots=True)
class AskHistory:
    """The statistics of many positions."""

    counts: NDArray[np.uint16]
    """By position, seat, `AskPattern` and half-suit."""
    skipped_cards: CardSetArray
    """By scope, level of evidence, seat and position, the cards that a spectator thought likelier to hit than one that
    the seat asked for, which suggests that it holds them or has none of their half-suit.

    The scopes are the half-suit of the ask, others that the seat was known to hold, those that it had never been proved
    to hold, and the rest.
    """

    SCOPE_COUNT = 4

    @staticmethod
    def create_empty(seat_count: int, half_suit_count: int, position_count: int) -> AskHistory:
        return AskHistory(
            np.zeros((position_count, seat_count, len(AskPattern), half_suit_count), np.uint16),
            np.zeros((AskHistory.SCOPE_COUNT, len(_SKIP_RATIOS), seat_count, position_count), np.uint64),
        )

    @staticmethod
    def from_view(view: View) -> AskHistory:
        """Return a history whose position `i` is the one after the first `i` events of `view`."""
        card_counts = list(view.initial_board.counts)
        history = AskHistory.create_empty(len(card_counts), len(view.rules.deck.half_suits), len(view.events) + 1)
        constraints, rows = PublicConstraints(view.rules, len(card_counts)), []
        for position, event in enumerate(view.events, 1):
            if isinstance(event, Asked):
                ask = (position, event.ask.by, event.ask.of, constraints.card_indices[event.ask.card])
                rows.append((ask, constraints.hidden, constraints.get_seat_sets(), card_counts.copy()))
                card_counts[event.ask.by] += event.hit
                card_counts[event.ask.of] -= event.hit
            elif isinstance(event, Claimed):
                for holder in event.shown.values():
                    card_counts[holder] -= 1
            constraints.observe_event(event)
        if rows:
            asks, hidden, seat_sets, counts = zip(*rows, strict=True)
            batch = ConstraintBatch.from_rows(hidden, seat_sets)
            history.observe_asks(batch, np.array(counts, np.uint64).T, AskBatch(*np.array(asks).T))
        return AskHistory(history.counts.cumsum(0, np.uint16), np.bitwise_or.accumulate(history.skipped_cards, -1))

    def select_positions(self, indices: IndexArray, observers: IndexArray) -> AskHistory:
        """Return the positions at `indices`, each with its observer renumbered as seat 0."""
        seat_count = self.counts.shape[1]
        seats = (observers[:, None] + np.arange(seat_count)) % seat_count
        skipped_cards = rotate_seats(self.skipped_cards[..., indices], observers)
        return AskHistory(self.counts[indices[:, None], seats], skipped_cards)

    def observe_asks(self, constraints: ConstraintBatch, card_counts: CardSetArray, asks: AskBatch) -> None:
        """Add `asks`. `constraints`, and `card_counts` by seat and ask, must be the state before them."""
        half_suit_count, constraints = self.counts.shape[-1], constraints.rotate_seats(asks.askers)
        layouts = build_public_layouts(constraints, rotate_seats(card_counts, asks.askers))
        (held, possible, required, _), (*_, requested, surrendered) = layouts, constraints.seat_sets
        target = ((asks.targets - asks.askers) % len(held), np.arange(len(asks.askers)))
        card = np.uint64(1) << asks.card_indices.astype(np.uint64)
        half_suit, opened = expand_to_half_suits(card), expand_to_half_suits(compute_union(requested))
        likelier, located = _find_likelier_cards(
            LayoutBatch.from_card_sets(layouts, half_suit_count), target[0], asks.card_indices
        )
        capturable = expand_to_half_suits(located & ~possible[0])
        known_in = expand_to_half_suits(held[0]) | required[0]
        proved_in = expand_to_half_suits(requested[0] | surrendered[0])

        is_speculative = (located & card == 0) | ((held[target] | possible[target]) & card == 0)
        is_opening, others = opened & card == 0, ~(known_in | half_suit) * is_speculative
        skipped = [capturable & others, opened & others, (opened & others) * is_opening]
        patterns = [
            *(half_suits & ~proved_in for half_suits in skipped),
            (~opened & others) * is_opening,
            *(half_suits & proved_in for half_suits in skipped),
            (known_in & ~half_suit) * is_speculative,
            half_suit * is_speculative,
            half_suit * is_opening,
            half_suit,
            half_suit * ((held[target] | possible[target]) & card == 0),
            (known_in & capturable) * is_speculative,
            half_suit * (likelier[1] & known_in & ~half_suit != 0),
            half_suit * (likelier[1] & half_suit != 0),
        ]
        increments = count_by_half_suit(np.array(patterns), half_suit_count) > 0
        self.counts[asks.positions, asks.askers] += increments.transpose(2, 0, 1)
        scopes = np.array([half_suit, known_in & ~half_suit, others & ~proved_in, others & proved_in])
        self.skipped_cards[..., asks.askers, asks.positions] |= scopes[:, None] & likelier * is_speculative


def _find_likelier_cards(
    public: LayoutBatch, targets: IndexArray, card_indices: IndexArray
) -> tuple[CardSetArray, CardSetArray]:
    """Return the cards that seat 0 was likelier to get than the one it asked for, by level of evidence, and the cards
    that it was certain to get. Both assume that it lacks the card.
    """
    probabilities = public.held + estimate_probabilities(public, iteration_count=_ITERATION_COUNT)
    elsewhere = probabilities[1:].sum(0) + np.float32(1e-30)
    card = (*np.divmod(card_indices, HALF_SUIT_SIZE), np.arange(len(targets)))
    chosen, best = probabilities[targets, *card] / elsewhere[card], probabilities[1::2].max(0) / elsewhere
    thresholds = _SKIP_RATIOS[:, None, None, None] * (chosen + _SMOOTHING) - _SMOOTHING
    return pack_card_sets(best > thresholds), pack_card_sets(best > 1 - EPSILON)
