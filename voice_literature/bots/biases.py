"""Score adjustments that are added to each ask's hit probability.

Each function returns a value per ask of a `DecisionState`, as a fraction of a certain hit.
"""

from collections.abc import Collection

import numpy as np

from voice_literature.arrays import FloatArray, IndexArray
from voice_literature.bots.analysis import TEAM
from voice_literature.bots.bitsets import HALF_SUIT_SIZE
from voice_literature.bots.characters import AskStrategy
from voice_literature.bots.claims import is_first_bonus_open
from voice_literature.bots.decision_state import DecisionState
from voice_literature.bots.human_players import compute_turn_value, count_asks_since_turn
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.moves import Ask, Asked, Seat

_MAX_WAIT_MOVES = 30
"""In moves since a player last asked."""
_STYLE_WEIGHT = 0.2
_EXTRA_POINT_WEIGHT = 0.06
_TEAMMATE_WEIGHT = 0.08
_CERTAIN_MISS_PENALTY = 0.2
"""The extra cost of an ask that cannot hit, since it gives the asker no information."""


def compute_waits(state: DecisionState) -> FloatArray:
    """Return each seat's moves since it last asked, normalized to the range 0 to 1."""
    events = state.view.events
    asked_at = {event.ask.by: index for index, event in enumerate(events) if isinstance(event, Asked)}
    since = [len(events) - asked_at.get(seat, -_MAX_WAIT_MOVES) for seat in state.view.board.seats]
    return np.minimum(np.array(since, np.float32) / _MAX_WAIT_MOVES, 1)


def compute_wait_bias(state: DecisionState) -> FloatArray:
    return compute_waits(state)[_get_target_seats(state)]


def compute_human_bias(state: DecisionState, human_seats: Collection[Seat], weight: float) -> FloatArray:
    """Favor likely misses against `human_seats`, since a miss gives the turn to the target."""
    asks, targets = state.asks, _get_target_seats(state)
    bias = np.zeros_like(asks.hit_probability)
    shortfall = asks.compute_priority().max() - asks.compute_priority()
    for human_seat in human_seats:
        turn_value = (
            weight * compute_turn_value(count_asks_since_turn(human_seat, state.view)) * (1 - asks.hit_probability)
        )
        priority_boost = np.where(
            shortfall > 0, (shortfall - _CERTAIN_MISS_PENALTY) * (turn_value > _CERTAIN_MISS_PENALTY), 0
        )
        bias += (targets == human_seat) * (turn_value + priority_boost)
    return bias


def compute_teammate_bias(state: DecisionState, half_suits: Collection[HalfSuit]) -> FloatArray:
    """Favor a teammate's `half_suits`, where an ask either collects a card or informs them."""
    return _TEAMMATE_WEIGHT * _mask_half_suits(state, half_suits)


def compute_points_bias(state: DecisionState) -> FloatArray:
    """Among half-suits worth extra points, favor those where the team leads and avoid the others."""
    rules, first_bonus = state.view.rules, is_first_bonus_open(state.view.board)
    extra = np.array([rules.get_points(half_suit) - 1 + first_bonus for half_suit in rules.deck.half_suits], np.float32)
    lead: FloatArray = state.analysis.probabilities[TEAM].sum((0, 2))[:, 0] - HALF_SUIT_SIZE / 2
    return (_EXTRA_POINT_WEIGHT * extra * lead)[state.asks.half_suit]


def compute_style_bias(state: DecisionState, strategy: AskStrategy) -> FloatArray:
    view = state.view
    asks: list[Ask] = [event.ask for event in view.events if isinstance(event, Asked)]
    if strategy is AskStrategy.RETALIATING:
        askers = [ask.by for ask in asks if ask.of == view.seat]
        return _STYLE_WEIGHT * np.isin(_get_target_seats(state), askers[-1:]).astype(np.float32)
    own_half_suits = [view.rules.deck.half_suit_by_card[ask.card] for ask in asks if ask.by == view.seat]
    sign = {AskStrategy.PERSISTENT: 1, AskStrategy.ROAMING: -1}.get(strategy, 0)
    return sign * _STYLE_WEIGHT * _mask_half_suits(state, own_half_suits[-1:])


def _get_target_seats(state: DecisionState) -> IndexArray:
    view = state.view
    seats: IndexArray = view.seat + 1 + 2 * state.asks.opponent
    return seats % len(view.board.counts)


def _mask_half_suits(state: DecisionState, half_suits: Collection[HalfSuit]) -> FloatArray:
    mask = [half_suit in half_suits for half_suit in state.view.rules.deck.half_suits]
    return np.array(mask, np.float32)[state.asks.half_suit]
