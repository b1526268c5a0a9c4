"""Public constraints on card locations.

Only the initial deal is secret. A transferred card is public from then on, and any other is where it was dealt, so
everything that asks prove fits in three sets per seat.
"""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voice_literature.arrays import IndexArray
from voice_literature.bots.bitsets import (
    HALF_SUIT_MASKS,
    HALF_SUIT_SIZE,
    CardSet,
    CardSetArray,
    expand_to_half_suits,
    get_card_indices,
    to_card_set,
)
from voice_literature.rules.moves import Asked, Claimed, Event, Seat
from voice_literature.rules.ruleset import Rules


class PublicConstraints:
    def __init__(self, rules: Rules, players: int, events: Iterable[Event] = ()) -> None:
        self.rules = rules
        self.card_indices = get_card_indices(rules.deck)
        self.hidden: CardSet = (1 << len(self.card_indices)) - 1
        """The cards in play that have never changed hands."""
        self.revealed: list[CardSet] = [0] * players
        """The cards that each seat has taken, and still holds."""
        self.excluded: list[CardSet] = [0] * players
        """The cards that each seat is proved not to hide."""
        self.required: list[CardSet] = [0] * players
        """The whole half-suits in which each seat is proved to hide a card."""
        self.requested: list[CardSet] = [0] * players
        """The cards that each seat has asked for, which under bluffing proves nothing."""
        self.surrendered: list[CardSet] = [0] * players
        """The cards that each seat was dealt and has had to give up."""
        self.bluffers: set[Seat] = set()
        """The seats that turned out to hold a card that they had asked for."""
        self.idle_misses = 0
        """How many asks have missed since the table last learned where a card is or is not."""
        for event in events:
            self.observe_event(event)

    def copy(self) -> PublicConstraints:
        duplicate = copy(self)
        vars(duplicate).update({name: item.copy() for name, item in vars(self).items() if isinstance(item, list | set)})
        return duplicate

    def get_seat_sets(self) -> list[CardSet]:
        """Return the per-seat sets, concatenated in the order of `ConstraintBatch.seat_sets`."""
        return self.revealed + self.excluded + self.required + self.requested + self.surrendered

    def observe_event(self, event: Event) -> None:
        if isinstance(event, Asked):
            self._observe_ask(event.ask.by, self.card_indices[event.ask.card], event.ask.of, event.hit)
        elif isinstance(event, Claimed):
            for card, holder in event.shown.items():
                self._detect_bluff(1 << self.card_indices[card], holder)
            remaining_mask = ~to_card_set(self.rules.deck, event.shown)
            self.hidden &= remaining_mask
            self.revealed = [cards & remaining_mask for cards in self.revealed]
            self.required = [cards & remaining_mask for cards in self.required]
            self.idle_misses = 0

    def get_informative_cards(self, asker: Seat, target: Seat) -> CardSet:
        """Return the cards for which `asker` asking `target` is informative, whatever the answer."""
        return self.hidden & ~(self.excluded[target] & (self.requested[asker] | self.excluded[asker]))

    def _observe_ask(self, asker: Seat, card_index: int, target: Seat, hit: bool) -> None:
        card, half_suit_mask = 1 << card_index, HALF_SUIT_MASKS[card_index // HALF_SUIT_SIZE]
        self.idle_misses = 0 if card & self.get_informative_cards(asker, target) else self.idle_misses + (not hit)
        self.requested[asker] |= card
        if self.rules.instant_claim:
            self._exclude_complete_half_suits()
        if not self.revealed[asker] & half_suit_mask:
            self.required[asker] |= half_suit_mask
        if not self.rules.bluffing:
            self.excluded[asker] |= card
        if not hit:
            self.excluded[target] |= card
            return
        self._detect_bluff(card, target)
        if card & self.hidden:
            self.hidden ^= card
            self.surrendered[target] |= card
            self.required[target] &= ~half_suit_mask
        self.revealed[target] &= ~card
        self.revealed[asker] |= card

    def _detect_bluff(self, card: CardSet, holder: Seat) -> None:
        if card & self.hidden & self.requested[holder]:
            self.bluffers.add(holder)

    def _exclude_complete_half_suits(self) -> None:
        """No instant claim occurred, so a seat with five revealed cards of a half-suit lacks the sixth."""
        for seat, revealed in enumerate(self.revealed):
            for half_suit_mask in HALF_SUIT_MASKS:
                if (revealed & half_suit_mask).bit_count() == HALF_SUIT_SIZE - 1:
                    self.excluded[seat] |= half_suit_mask & self.hidden


@dataclass(frozen=True, slots=True)
class ConstraintBatch:
    """The `PublicConstraints` of many positions, which are on the last axis."""

    hidden: CardSetArray
    seat_sets: CardSetArray
    """By kind (revealed, excluded, required, requested, surrendered), seat and position."""

    KIND_COUNT = 5

    @staticmethod
    def from_rows(hidden: Sequence[CardSet], seat_sets: Sequence[Sequence[CardSet]]) -> ConstraintBatch:
        """`seat_sets` has one result of `PublicConstraints.get_seat_sets` per position."""
        by_kind = np.array(seat_sets, np.uint64).T.reshape(ConstraintBatch.KIND_COUNT, -1, len(hidden))
        return ConstraintBatch(np.array(hidden, np.uint64), by_kind)

    def rotate_seats(self, observers: IndexArray) -> ConstraintBatch:
        return ConstraintBatch(self.hidden, rotate_seats(self.seat_sets, observers))

    def observe_asks(
        self, askers: IndexArray, targets: IndexArray, cards: CardSetArray, is_hit: NDArray[np.bool_], *, bluffing: bool
    ) -> NDArray[np.bool_]:
        """Add one ask to every position, in place. Return whether each was informative."""
        hidden, (revealed, excluded, required, requested, surrendered) = self.hidden, self.seat_sets
        asker, target = (askers, np.arange(len(cards))), (targets, np.arange(len(cards)))
        taken = cards * is_hit
        is_informative: NDArray[np.bool_] = (
            cards & hidden & ~(excluded[target] & (requested[asker] | excluded[asker])) != 0
        )
        requested[asker] |= cards
        required[asker] |= expand_to_half_suits(cards) & ~expand_to_half_suits(revealed[asker])
        if not bluffing:
            excluded[asker] |= cards
        excluded[target] |= cards ^ taken
        surrendered[target] |= taken & hidden
        required[target] &= ~expand_to_half_suits(taken & hidden)
        hidden &= ~taken
        revealed[target] &= ~taken
        revealed[asker] |= taken
        return is_informative


def rotate_seats[Scalar: np.generic](values: NDArray[Scalar], observers: IndexArray) -> NDArray[Scalar]:
    """Renumber the seats so that each position's observer is seat 0. The last two axes are seat and position."""
    *leading, seat_count, position_count = values.shape
    seats = (np.arange(seat_count)[:, None] + observers) % seat_count
    rotated: NDArray[Scalar] = values.reshape(*leading, -1).take(seats * position_count + np.arange(position_count), -1)
    return rotated
