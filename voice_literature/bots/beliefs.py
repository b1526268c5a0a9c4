"""Certain deductions and card probabilities from one seat's view.

No player model is assumed: every deal consistent with the rules is equally likely.
"""

from collections.abc import Mapping
from enum import StrEnum
from functools import cached_property
from math import prod

import numpy as np
from numpy.typing import NDArray

from voice_literature.bots.belief_propagation import LayoutBatch, estimate_probabilities
from voice_literature.bots.bitsets import get_card_indices, iter_card_indices, to_card_set
from voice_literature.bots.constraints import PublicConstraints
from voice_literature.bots.counting import count_deals, is_countable
from voice_literature.bots.layout import CardLayout, find_possible_holders
from voice_literature.errors import PlayerError
from voice_literature.rules.board import Board
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.error_messages import format_clause
from voice_literature.rules.moves import Claim, Seat
from voice_literature.rules.view import View


class Certainty(StrEnum):
    SURE = "sure"
    POSSIBLE = "possible"
    IMPOSSIBLE = "impossible"


class ContradictionError(PlayerError):
    """No deal is consistent with the view. The message is a clause."""

    def __init__(self) -> None:
        super().__init__(format_clause("notation.contradiction"))


class CardBeliefs:
    """The possible locations of the cards in play."""

    def __init__(self, board: Board, layout: CardLayout) -> None:
        narrowed = layout.propagate_constraints()
        if narrowed is None:
            raise ContradictionError
        self.board = board
        self.layout = narrowed
        self._deck = board.rules.deck

    @staticmethod
    def from_view(view: View, constraints: PublicConstraints | None = None) -> CardBeliefs:
        """Deduce from all of `view`'s events or, if given, only from `constraints`, the hand and the counts."""
        constraints = constraints or PublicConstraints(view.rules, len(view.board.counts), view.events)
        hand = to_card_set(view.rules.deck, view.hand)
        public = CardLayout.from_counts(constraints, view.board.counts)
        return CardBeliefs(view.board, public.apply_hand(view.seat, hand))

    @staticmethod
    def from_public_view(view: View) -> CardBeliefs:
        """Deduce from `view`'s events as a spectator, without its hand."""
        constraints = PublicConstraints(view.rules, len(view.board.counts), view.events)
        return CardBeliefs.from_public_constraints(view.board, constraints)

    @staticmethod
    def from_public_constraints(board: Board, constraints: PublicConstraints) -> CardBeliefs:
        return CardBeliefs(board, CardLayout.from_counts(constraints, board.counts))

    def get_possible_holders(self, card: Card) -> tuple[Seat, ...]:
        """Return every seat that can hold `card`; empty once it is claimed."""
        return tuple(find_possible_holders(self.layout, get_card_indices(self._deck)[card]))

    def get_known_holder(self, card: Card) -> Seat | None:
        """Return the seat that certainly holds `card`, or None."""
        seats = self.get_possible_holders(card)
        return seats[0] if len(seats) == 1 else None

    def get_known_cards(self, seat: Seat) -> tuple[Card, ...]:
        """Return the cards that `seat` certainly holds."""
        return tuple(self._deck.cards[index] for index in iter_card_indices(self.layout.held[seat]))

    def evaluate_half_suit_presence(self, seat: Seat, half_suit: HalfSuit) -> Certainty:
        """Return the certainty that `seat` holds at least one card of `half_suit`."""
        half_suit_mask = to_card_set(self._deck, self._deck.half_suits[half_suit])
        if self.layout.held[seat] & half_suit_mask:
            return Certainty.SURE
        if not self.layout.possible[seat] & half_suit_mask:
            return Certainty.IMPOSSIBLE
        return (
            Certainty.POSSIBLE
            if self.layout.exclude_cards(seat, half_suit_mask).propagate_constraints()
            else Certainty.SURE
        )

    def evaluate_holders(self, holders: Mapping[Card, Seat]) -> Certainty:
        """Return the certainty that every card is held as in `holders`."""
        if all(self.get_known_holder(card) == seat for card, seat in holders.items()):
            return Certainty.SURE
        return Certainty.POSSIBLE if self.apply_assumption(holders) else Certainty.IMPOSSIBLE

    def apply_assumption(self, holders: Mapping[Card, Seat]) -> CardBeliefs | None:
        """Return the beliefs conditioned on `holders`, or None if that is inconsistent."""
        layout = self.layout
        for card, seat in holders.items():
            if seat not in self.get_possible_holders(card):
                return None
            layout = layout.assign_cards(seat, to_card_set(self._deck, [card]))
        try:
            return CardBeliefs(self.board, layout)
        except ContradictionError:
            return None

    def list_certain_claims(self, seat: Seat) -> list[Claim]:
        """Return the claims that are legal for `seat` and cannot fail."""
        team = sum(self.layout.held[teammate] for teammate in self.board.get_team_seats(seat))
        claims = []
        for half_suit, cards in self._deck.half_suits.items():
            half_suit_mask = to_card_set(self._deck, cards)
            allowed = half_suit_mask & self.layout.held[seat] or not self.board.is_claim_card_required
            if allowed and not half_suit_mask & ~team:
                holders = {card: self.get_possible_holders(card)[0] for card in cards}
                claims.append(Claim(seat, half_suit, holders))
        return claims

    @property
    def is_exact(self) -> bool:
        """Whether probabilities are counted exactly. Early at a large table they are estimated."""
        return is_countable(self.layout)

    def get_probability(self, card: Card, seat: Seat) -> float:
        """Return the fraction of consistent deals in which `seat` holds `card`."""
        return float(self._probabilities[seat, get_card_indices(self._deck)[card]])

    def compute_joint_probability(self, holders: Mapping[Card, Seat]) -> float:
        """Return the fraction of consistent deals in which every card is held as in `holders`."""
        beliefs, probabilities = self, []
        for card, seat in holders.items():
            if beliefs.get_known_holder(card) != seat:
                probabilities.append(beliefs.get_probability(card, seat))
                if (conditioned := beliefs.apply_assumption({card: seat})) is None:
                    return 0.0
                beliefs = conditioned
        return prod(probabilities, start=1.0)

    @cached_property
    def _probabilities(self) -> NDArray[np.float64]:
        if self.is_exact:
            return count_deals(self.layout, len(self._deck.cards))[1]
        batch = LayoutBatch.from_layouts([self.layout], len(self._deck.half_suits))
        return (batch.held + estimate_probabilities(batch)).reshape(len(self.board.counts), -1).astype(float)
