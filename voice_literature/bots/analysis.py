"""Card probabilities and threats from one seat's perspective.

An analysis batches positions along the last axis of each array. The observing seat is always index 0, so its team has
the even indices.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from voice_literature.arrays import FloatArray, IndexArray
from voice_literature.bots.belief_propagation import EPSILON, LayoutBatch, estimate_probabilities
from voice_literature.bots.bitsets import CardSetArray, unpack_card_sets
from voice_literature.bots.constraints import ConstraintBatch, PublicConstraints
from voice_literature.bots.layout import CardLayout
from voice_literature.rules.moves import Seat

TEAM, TEAMMATES, OPPONENTS = slice(0, None, 2), slice(2, None, 2), slice(1, None, 2)

_BLUFF_ODDS = {False: 0.1, True: 0.4}
"""Under bluffing, the factor on a seat's probability of holding a card that it asked for, keyed by whether it has been
caught bluffing in this deal.
"""


@dataclass(frozen=True, slots=True)
class SeatPosition:
    seat: Seat
    own: CardLayout
    public: CardLayout
    constraints: PublicConstraints


@dataclass(frozen=True, slots=True)
class PositionBatch:
    """Positions as arrays, each with its observer as seat 0."""

    own: LayoutBatch
    public: LayoutBatch
    constraints: ConstraintBatch
    idle_misses: FloatArray
    bluff_odds: FloatArray | None = None
    """By seat and position, if the rules allow bluffs."""

    @staticmethod
    def from_positions(positions: Sequence[SeatPosition]) -> PositionBatch:
        rules = positions[0].constraints.rules
        half_suit_count = len(rules.deck.half_suits)
        constraints = ConstraintBatch.from_rows(
            [position.constraints.hidden for position in positions],
            [position.constraints.get_seat_sets() for position in positions],
        )
        return PositionBatch(
            LayoutBatch.from_layouts([item.own.rotate_seats(item.seat) for item in positions], half_suit_count),
            LayoutBatch.from_layouts([item.public.rotate_seats(item.seat) for item in positions], half_suit_count),
            constraints.rotate_seats(np.array([position.seat for position in positions])),
            np.array([position.constraints.idle_misses for position in positions], np.float32),
            np.array(list(map(_get_bluff_odds, positions)), np.float32).T if rules.bluffing else None,
        )


class PositionAnalysis:
    """Probabilities by the rules alone, with no model of the players."""

    def __init__(self, positions: PositionBatch) -> None:
        self.positions = positions
        self.own, self.public, self.idle_misses = positions.own, positions.public, positions.idle_misses

    @cached_property
    def probabilities(self) -> FloatArray:
        """By seat, half-suit, card and position."""
        return self.own.held + estimate_probabilities(self.own, self._bluff_prior)

    @cached_property
    def public_probabilities(self) -> FloatArray:
        """The probabilities from a spectator's perspective."""
        return self.public.held + estimate_probabilities(self.public, self._bluff_prior)

    @cached_property
    def presence(self) -> FloatArray:
        """The probability that a seat holds part of a half-suit."""
        present: FloatArray = np.maximum(1 - (1 - self.probabilities).prod(2), self.own.required)
        return present

    @cached_property
    def revealed(self) -> FloatArray:
        """The number of publicly located cards per seat and half-suit."""
        return sum_axis(self.public.held, 2)

    @cached_property
    def known_presence(self) -> FloatArray:
        """Whether a seat is publicly known to hold part of a half-suit."""
        presence: FloatArray = np.minimum(self.revealed + self.public.required, 1)
        return presence

    @cached_property
    def counts(self) -> FloatArray:
        return sum_axis(self.revealed, 1) + self.public.free_slots

    @cached_property
    def threats(self) -> tuple[FloatArray, FloatArray]:
        """Per seat and half-suit, if that seat had the turn: the cards it could take at low risk, and its probability
        of collecting the complete half-suit for its team.
        """
        held_by_side = sum_by_team(self.probabilities)
        exposed = self.probabilities * self.public_probabilities
        exposed = exposed.sum(0) - sum_by_team(exposed)
        reach = np.minimum(exposed / (1 + EPSILON - self.public_probabilities), 1 - held_by_side).clip(0)
        capturable = self.presence * (reach * reach).sum(2)
        sweep = self.presence * ((held_by_side + reach).prod(2) - held_by_side.prod(2))
        return capturable, sweep

    @cached_property
    def requested(self) -> FloatArray:
        """The cards that each seat has asked for."""
        *_, requested, _ = self.positions.constraints.seat_sets
        return self.unpack_card_sets(requested)

    @cached_property
    def informative_cards(self) -> FloatArray:
        """Per opponent, the cards for which an ask would be publicly informative."""
        constraints = self.positions.constraints
        _, excluded, _, requested, _ = constraints.seat_sets
        return self.unpack_card_sets(constraints.hidden & ~(excluded[OPPONENTS] & (requested[0] | excluded[0])))

    @cached_property
    def _bluff_prior(self) -> FloatArray | None:
        odds = self.positions.bluff_odds
        return None if odds is None else np.where(self.requested, odds[:, None, None], np.float32(1))

    def unpack_card_sets(self, card_sets: CardSetArray) -> FloatArray:
        return unpack_card_sets(card_sets, self.own.held.shape[1]).astype(np.float32)

    def get_card_probabilities(self, observer: Seat) -> FloatArray:
        """Return the first position's probabilities by absolute seat and card index."""
        return np.roll(self.probabilities[..., 0].reshape(len(self.counts), -1), observer, axis=0)


def _get_bluff_odds(position: SeatPosition) -> list[float]:
    seat_count = len(position.own.free_slots)
    return [
        _BLUFF_ODDS[(position.seat + step) % seat_count in position.constraints.bluffers] for step in range(seat_count)
    ]


def select_columns(features: FloatArray, *indices: IndexArray) -> FloatArray:
    """Return `features[:, *indices]`, several times faster than that expression."""
    return features.reshape(len(features), -1).take(np.ravel_multi_index(indices, features.shape[1:]), 1)


def sum_axis(values: FloatArray, axis: int) -> FloatArray:
    total: FloatArray = values.sum(axis)
    return total


def sum_by_team(values: FloatArray) -> FloatArray:
    """Return, for each seat, the total of `values` over its team."""
    totals = np.empty_like(values)
    totals[TEAM], totals[OPPONENTS] = values[TEAM].sum(0), values[OPPONENTS].sum(0)
    return totals


def build_feature_array(**named_rows: ArrayLike) -> FloatArray:
    """Stack the rows in order, broadcast to the first one's shape. The keywords are only labels."""
    rows = list(named_rows.values())
    stack = np.empty((len(rows), *np.shape(rows[0])), np.float32)
    for index, row in enumerate(rows):
        stack[index] = row
    return stack
