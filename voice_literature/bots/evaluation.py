"""Expected results, in half-suits, of positions and of asks, from one seat's view.

The value network estimates who will win each half-suit, given who has the turn. An ask is scored by looking at both of
its outcomes: a hit keeps the turn, and a miss gives it to the target.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from voice_literature.arrays import FloatArray, IndexArray
from voice_literature.bots.analysis import (
    OPPONENTS,
    TEAM,
    PositionBatch,
    SeatPosition,
    build_feature_array,
    select_columns,
)
from voice_literature.bots.ask_candidates import AskCandidates
from voice_literature.bots.ask_history import AskHistory, AskPattern
from voice_literature.bots.beliefs import CardBeliefs
from voice_literature.bots.bitsets import to_card_set
from voice_literature.bots.constraints import PublicConstraints
from voice_literature.bots.features import compute_card_features, compute_half_suit_features, compute_turn_features
from voice_literature.bots.neural_network import ExpertModel
from voice_literature.bots.player_model import ModeledAnalysis
from voice_literature.rules.view import View

SCORE_PER_HALF_SUIT = 8
"""The weight of an ask's expected gain in its score."""
SCORE_TOLERANCE = 1e-4
"""Scores that differ by less are equal."""
MAX_PUBLIC_MISS_RATE = 0.075
"""With humans at the table, the fraction of a team's asks that may be public misses while there is an alternative."""
_HIT_PROBABILITY_WEIGHT = 3
_GAIN_SCALE = 0.25
_EXCLUSION_PENALTY = 100


def build_position(view: View, constraints: PublicConstraints) -> SeatPosition:
    """Return the position of `view`, with everything that a spectator can deduce from `constraints`."""
    public = CardBeliefs.from_public_constraints(view.board, constraints).layout
    return SeatPosition(
        view.seat, public.apply_hand(view.seat, to_card_set(view.rules.deck, view.hand)), public, constraints
    )


def evaluate_views(views: Sequence[View], model: ExpertModel) -> PositionEvaluation:
    """Evaluate `views`, which must be of one deal and in order, as one batch."""
    rules, seat_count = views[-1].rules, len(views[-1].board.counts)
    constraints, observed_count, positions = PublicConstraints(rules, seat_count), 0, []
    for view in views:
        for event in view.events[observed_count:]:
            constraints.observe_event(event)
        observed_count, position = len(view.events), build_position(view, constraints.copy())
        positions.append(replace(position, own=CardBeliefs(view.board, position.own).layout))
    indices, observers = np.array([(len(view.events), view.seat) for view in views]).T
    history = AskHistory.from_view(views[-1]).select_positions(indices, observers)
    return PositionEvaluation(PositionBatch.from_positions(positions), history, model)


class PositionEvaluation(ModeledAnalysis):
    def __init__(self, positions: PositionBatch, history: AskHistory, model: ExpertModel) -> None:
        super().__init__(positions, history, model.belief_network)
        self.model = model
        self.in_play: NDArray[np.bool_] = self.probabilities[:, :, 0].sum(0) > 0.5
        """By half-suit and position."""

    @cached_property
    def half_suit_features(self) -> FloatArray:
        return compute_half_suit_features(self)

    @cached_property
    def turn_features(self) -> FloatArray:
        return compute_turn_features(self)

    def build_value_features(
        self, turns: IndexArray, half_suits: IndexArray, positions: IndexArray, *, equal_teams: bool
    ) -> FloatArray:
        """Return the value network's input. Without `equal_teams` it infers the opponents' strength from their play."""
        return np.concatenate(
            [
                select_columns(self.half_suit_features, half_suits, positions),
                select_columns(self.turn_features, turns, half_suits, positions),
                build_feature_array(is_own_turn=turns == 0, is_opponents_turn=turns % 2, equal_teams=equal_teams),
            ]
        )

    def estimate_results(
        self, turns: IndexArray, *, equal_teams: bool, mask: NDArray[np.bool_] | bool = True
    ) -> FloatArray:
        """Return each half-suit's expected result, from -1 for a loss to 1 for a win, or 0 once it is claimed.

        `turns` has the seat on turn by scenario and position. The result's axes are scenario, half-suit, position.
        Only the positions in `mask` are evaluated.
        """
        results = np.zeros((len(turns), *self.in_play.shape), np.float32)
        scenarios, half_suits, positions = np.nonzero(np.broadcast_to(self.in_play & mask, results.shape))
        features = self.build_value_features(
            turns[scenarios, positions], half_suits, positions, equal_teams=equal_teams
        )
        results[scenarios, half_suits, positions] = np.tanh(self.model.value_network(features)[0])
        return results

    @cached_property
    def public_miss_quota(self) -> FloatArray:
        """By position, how many public misses the observer's team may still make at a table with a human."""
        totals = self.pattern_counts[:, TEAM].sum((1, 2))
        quota: FloatArray = MAX_PUBLIC_MISS_RATE * (totals[AskPattern.ASKED] + 1) - totals[AskPattern.PUBLIC_MISS]
        return quota


class AskEvaluation:
    """The values of `asks`, as parallel arrays. `with_humans` tells, by position, whether a human is at the table."""

    def __init__(self, evaluation: PositionEvaluation, asks: AskCandidates, with_humans: NDArray[np.bool_]) -> None:
        self.asks, self.with_humans = asks, with_humans
        self.features = _build_ask_features(evaluation, asks, with_humans)
        outputs = evaluation.model.ask_network(self.features)
        self.hit_gain, self.miss_gain, self.expected_gain, scores = decode_ask_outputs(outputs, asks.hit_probability)
        self.exclusion = _compute_exclusion(evaluation, asks) * with_humans[asks.position]
        """The penalty on asks that a human would hear as pointless."""
        self.scores = scores - self.exclusion


def decode_ask_outputs(
    outputs: FloatArray, hit_probability: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
    """Return each ask's change in the expected margin after a hit, after a miss and on average, and its score."""
    hit_gain, miss_gain = _GAIN_SCALE * outputs[:2]
    expected_gain = miss_gain + hit_probability * (hit_gain - miss_gain)
    scores = SCORE_PER_HALF_SUIT * expected_gain + _HIT_PROBABILITY_WEIGHT * hit_probability + outputs[2]
    return hit_gain, miss_gain, expected_gain, scores


def _build_ask_features(
    evaluation: PositionEvaluation, asks: AskCandidates, with_humans: NDArray[np.bool_]
) -> FloatArray:
    seats, has_asks = np.array([0, *range(1, len(evaluation.counts), 2)]), np.zeros(len(with_humans), bool)
    has_asks[asks.position] = True
    results = evaluation.estimate_results(np.tile(seats[:, None], len(has_asks)), equal_teams=False, mask=has_asks)
    own_turn, opponents_turn = results[0], results[1:]
    turn_cost = own_turn - opponents_turn
    total_turn_cost = turn_cost.sum(1, keepdims=True)
    least_turn_cost = np.where(evaluation.counts[OPPONENTS, None] > 0, total_turn_cost, np.float32(3)).min(0)
    lookahead = build_feature_array(
        turn_cost=turn_cost * 4,
        turn_cost_elsewhere=(total_turn_cost - turn_cost) * 3,
        least_turn_cost=least_turn_cost * 3,
        result=own_turn,
        uncertainty=1 - own_turn * own_turn,
        with_humans=with_humans,
        quota=with_humans * evaluation.public_miss_quota.clip(0, 3) / 2,
    )
    target = (asks.opponent, asks.half_suit, asks.position)
    target_features = select_columns(np.concatenate([lookahead, evaluation.turn_features[:, OPPONENTS]]), *target)
    return np.concatenate(
        [
            compute_card_features(evaluation, asks),
            select_columns(evaluation.half_suit_features, asks.half_suit, asks.position),
            target_features,
            target_features[:2] * (1 - asks.hit_probability),
        ]
    )


def _compute_exclusion(evaluation: PositionEvaluation, asks: AskCandidates) -> FloatArray:
    """Penalize public misses beyond the team's quota, and uninformative ones for a card already asked for."""
    is_over_quota = asks.is_public_miss & (evaluation.public_miss_quota < 1)[asks.position]
    is_repeat = asks.is_idle & (evaluation.requested[0, asks.half_suit, asks.card, asks.position] > 0)
    return np.array(_EXCLUSION_PENALTY * (is_over_quota * (1 + asks.is_idle) + 2 * is_repeat), np.float32)
