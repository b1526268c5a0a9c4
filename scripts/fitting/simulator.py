"""Many deals under standard rules, stepped together as arrays of card sets.

The last axis is the game.
"""

import numpy as np
from numpy.typing import NDArray

from voice_literature.arrays import IndexArray
from voice_literature.bots.analysis import PositionBatch
from voice_literature.bots.ask_history import AskBatch, AskHistory
from voice_literature.bots.belief_propagation import LayoutBatch
from voice_literature.bots.bitsets import (
    HALF_SUIT_MASKS,
    HALF_SUIT_SIZE,
    CardSetArray,
    compute_union,
    expand_to_half_suits,
    find_shared_cards,
    iter_card_indices,
    unpack_card_sets,
)
from voice_literature.bots.claims import FORCED_GUESS_IDLE_MISSES
from voice_literature.bots.constraints import ConstraintBatch, rotate_seats
from voice_literature.bots.layout import CardLayout, find_possible_holders
from voice_literature.bots.unit_propagation import build_own_layouts, build_public_layouts


class DealSimulator:
    """`advance_to_asks` plays every claim and pass, so the caller chooses only the asks."""

    def __init__(self, seat_count: int, half_suit_count: int, game_count: int, rng: np.random.Generator) -> None:
        self._rng, self.half_suit_count = rng, half_suit_count
        self.games = np.arange(game_count)
        self.hands = np.zeros((seat_count, game_count), np.uint64)
        self.turn = np.zeros(game_count, np.intp)
        self.idle_misses = np.zeros(game_count, np.float32)
        self.constraints = ConstraintBatch(
            np.zeros(game_count, np.uint64), np.zeros((ConstraintBatch.KIND_COUNT, seat_count, game_count), np.uint64)
        )
        self.history = AskHistory.create_empty(seat_count, half_suit_count, game_count)
        self.results = np.zeros((half_suit_count, game_count), np.float32)
        """For each half-suit, 1 once the even seats have won it and -1 once the odd seats have."""
        self.may_delay_claims = np.zeros((seat_count, game_count), bool)
        """Whether a seat delays claims as the expert does."""

    def deal_cards(self, games: IndexArray) -> None:
        seat_count, card_count = len(self.hands), self.half_suit_count * HALF_SUIT_SIZE
        slots = self._rng.permuted(np.tile(np.arange(card_count), (len(games), 1)), axis=1)
        holders = (slots + self._rng.integers(seat_count, size=(len(games), 1))) % seat_count
        cards = np.uint64(1) << np.arange(card_count, dtype=np.uint64)
        self.hands[:, games] = ((holders == np.arange(seat_count)[:, None, None]) * cards).sum(-1)
        self.turn[games] = self._rng.integers(seat_count, size=len(games))
        self.constraints.hidden[games] = cards.sum()
        self.history.counts[games] = 0
        for array in (self.constraints.seat_sets, self.history.skipped_cards, self.results, self.idle_misses):
            array[..., games] = 0

    def play_asks(self, targets: IndexArray, card_indices: IndexArray) -> NDArray[np.bool_]:
        """Play one ask in every game, and return whether each one hit."""
        asks = AskBatch(self.games, self.turn, targets, card_indices)
        self.history.observe_asks(self.constraints, np.bitwise_count(self.hands).astype(np.uint64), asks)
        cards = np.uint64(1) << card_indices.astype(np.uint64)
        taken = cards & self.hands[targets, self.games]
        is_hit: NDArray[np.bool_] = taken != 0
        is_informative = self.constraints.observe_asks(self.turn, targets, cards, is_hit, bluffing=False)
        self.idle_misses = (self.idle_misses + ~is_hit) * ~is_informative
        self.hands[targets, self.games] &= ~taken
        self.hands[self.turn, self.games] |= taken
        self.turn = np.where(is_hit, self.turn, targets)
        return is_hit

    def advance_to_asks(self, games: IndexArray) -> NDArray[np.bool_]:
        """Play the due passes and claims in `games`. Return, for every game, whether it is over."""
        while len(games := games[self.hands[:, games].any(0)]):
            self._pass_turns(games)
            games = games[self._play_claims(games)]
        is_over: NDArray[np.bool_] = ~self.hands.any(0)
        return is_over

    def build_positions(self, games: IndexArray, observers: IndexArray) -> tuple[PositionBatch, AskHistory]:
        constraints, _, own, public = self._build_layouts(games, observers)
        layouts = (LayoutBatch.from_card_sets(layout, self.half_suit_count) for layout in (own, public))
        positions = PositionBatch(next(layouts), next(layouts), constraints, self.idle_misses[games])
        return positions, self.history.select_positions(games, observers)

    def _build_layouts(
        self, games: IndexArray, observers: IndexArray
    ) -> tuple[ConstraintBatch, CardSetArray, CardSetArray, CardSetArray]:
        """Return the constraints, the hands, and the observer's and a spectator's layouts, all rotated."""
        hidden, hands = self.constraints.hidden[games], rotate_seats(self.hands[:, games], observers)
        constraints = ConstraintBatch(hidden, rotate_seats(self.constraints.seat_sets[..., games], observers))
        public = build_public_layouts(constraints, np.bitwise_count(hands).astype(np.uint64))
        return constraints, hands, build_own_layouts(public, hands[0]), public

    def _pass_turns(self, games: IndexArray) -> None:
        """Pass from each empty hand to the teammate with the most publicly capturable cards, or else an opponent."""
        if not len(games := games[self.hands[self.turn[games], games] == 0]):
            return
        hands = rotate_seats(self.hands[:, games], self.turn[games])
        revealed, _, required, *_ = rotate_seats(self.constraints.seat_sets[..., games], self.turn[games])
        capturable = compute_union(revealed[1::2]) & (expand_to_half_suits(revealed) | required)
        scores = np.bitwise_count(hands) + 8.0 * np.bitwise_count(capturable)
        scores[1::2] = 0.5
        steps = (scores * (hands != 0)).argmax(0) * hands[1::2].any(0)
        self.turn[games] = (self.turn[games] + steps) % len(hands)

    def _play_claims(self, games: IndexArray) -> NDArray[np.bool_]:
        """Play the certain claims, or a forced guess. Return which of `games` had any."""
        turn = self.turn[games]
        constraints, hands, own, public = self._build_layouts(games, turn)
        askable = expand_to_half_suits(hands[0]) & ~hands[0]
        can_hit = compute_union(own[0, 1::2] | own[1, 1::2]) & askable != 0
        in_play, team_cards = compute_union(hands), compute_union(own[0, ::2])
        certain = in_play & ~expand_to_half_suits(in_play & ~team_cards)
        publicly_locked = ~expand_to_half_suits(compute_union(public[0, 1::2] | public[1, 1::2]))
        delayed = publicly_locked & expand_to_half_suits(find_shared_cards(expand_to_half_suits(hands)))
        due = certain & ~(delayed * (can_hit & self.may_delay_claims[turn, games]))
        self._remove_half_suits(games, due, 1 - 2 * (turn % 2))

        _, excluded, *_ = constraints.seat_sets
        is_informative = (
            compute_union((constraints.hidden & ~(excluded[1::2] & excluded[0])) * (hands[1::2] != 0)) & askable
        )
        is_stalled = (self.idle_misses[games] >= FORCED_GUESS_IDLE_MISSES) & (is_informative == 0)
        must_guess = (due == 0) & ~can_hit & (is_stalled | ~hands[1::2].any(0))
        for index in np.flatnonzero(must_guess):
            half_suit, is_right = _guess_claim(CardLayout(*own[..., index].tolist()), hands[:, index].tolist())
            winner = 1 if is_right == (turn[index] % 2 == 0) else -1
            self._remove_half_suits(games[[index]], np.array([half_suit], np.uint64), np.array([winner]))
        has_claimed: NDArray[np.bool_] = (due != 0) | must_guess
        return has_claimed

    def _remove_half_suits(self, games: IndexArray, half_suits: CardSetArray, winners: IndexArray) -> None:
        self.results[:, games] += unpack_card_sets(half_suits, self.half_suit_count)[:, 0] * winners
        self.idle_misses[games] *= half_suits == 0
        revealed, _, required, *_ = self.constraints.seat_sets
        for card_sets in (self.hands, self.constraints.hidden, revealed, required):
            card_sets[..., games] &= ~half_suits


def _guess_claim(layout: CardLayout, hands: list[int]) -> tuple[int, bool]:
    """Return the mask of seat 0's best half-suit to guess, and whether a greedy guess of its holders is right."""
    opponent_cards, in_play = 0, sum(hands)
    for held, possible in zip(layout.held[1::2], layout.possible[1::2], strict=True):
        opponent_cards |= held | possible
    locked = (mask for mask in HALF_SUIT_MASKS if mask & in_play and not mask & opponent_cards)
    half_suit = min(locked, key=lambda mask: (mask & layout.unassigned).bit_count())
    for card in iter_card_indices(half_suit & layout.unassigned):
        layout = layout.propagate_constraints() or layout
        holder = max(find_possible_holders(layout, card), key=layout.free_slots.__getitem__)
        if not hands[holder] >> card & 1:
            return half_suit, False
        layout = layout.assign_cards(holder, 1 << card)
    return half_suit, True
