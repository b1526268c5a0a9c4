"""A one-ply expectimax search over the asks that the ask network scores highest.

An ask has two public outcomes, so its successor positions follow from the seat's view without sampling hidden hands.
Each is analyzed afresh, which shows what the ask tells teammates and opponents. The lookahead network values it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voice_literature.arrays import FloatArray, IndexArray
from voice_literature.bots.analysis import OPPONENTS, TEAM, PositionBatch, build_feature_array, select_columns
from voice_literature.bots.ask_candidates import AskCandidates
from voice_literature.bots.ask_history import AskBatch
from voice_literature.bots.belief_propagation import LayoutBatch
from voice_literature.bots.bitsets import HALF_SUIT_SIZE, pack_card_sets
from voice_literature.bots.constraints import ConstraintBatch
from voice_literature.bots.evaluation import SCORE_TOLERANCE, AskEvaluation, PositionEvaluation
from voice_literature.bots.unit_propagation import build_own_layouts, build_public_layouts

MAX_BRANCH_COUNT = 4
MAX_SCORE_GAP = 4
"""An ask is searched only if its score is within this of the best."""
HALF_SUITS_PER_SCORE = 0.004
"""The weight of an ask's score in its value."""
_EXPECTED_GAIN_WEIGHT = 0.4
_OUTPUT_SCALE = 0.5
_MIN_OUTCOME_PROBABILITY = 1e-3


class Successors(NamedTuple):
    """The lookahead network's inputs: a column per branch, outcome and half-suit in play."""

    features: FloatArray
    branches: IndexArray
    weights: FloatArray
    """The weight of the column's output in its branch's value, in proportion to the outcome's probability."""


class Lookahead:
    """Refines `scores`, which are those of `asks` plus any bias. Asks with equal scores share a branch."""

    def __init__(self, evaluation: PositionEvaluation, asks: AskEvaluation, scores: FloatArray) -> None:
        self.scores = scores.copy()
        """The ask with the best prior score keeps it, so no ask outside the search can become the best."""
        self.branches, self.representatives = _select_branches(asks.asks.position, scores)
        """Each ask's branch, or -1 if it is not searched; and an ask of each branch, by position and falling score."""
        self.prior_values = (HALF_SUITS_PER_SCORE * scores + _EXPECTED_GAIN_WEIGHT * asks.expected_gain)[
            self.representatives
        ]
        """By branch, the part of its value that does not depend on its successors."""
        self.successors = _expand_branches(evaluation, asks, self.representatives)
        outputs = np.tanh(evaluation.model.lookahead_network(self.successors.features)[0])
        values = self.prior_values + np.bincount(self.successors.branches, self.successors.weights * outputs)
        positions = asks.asks.position[self.representatives]
        first = positions.searchsorted(positions)
        refined = scores[self.representatives[first]] + (values - values[first]) / HALF_SUITS_PER_SCORE
        is_searched = self.branches >= 0
        self.scores[is_searched] = refined[self.branches[is_searched]]


def _select_branches(positions: IndexArray, scores: FloatArray) -> tuple[IndexArray, IndexArray]:
    """Return `Lookahead.branches` and `Lookahead.representatives`. A position with one good score has no branch."""
    order, starts = np.lexsort((-scores, positions)), positions.searchsorted(positions)
    ranked = scores[order]
    is_first = (starts == np.arange(len(order))) | (ranked < np.roll(ranked, 1) - SCORE_TOLERANCE)
    ranks = is_first.cumsum()
    is_searched = (ranks - ranks[starts] < MAX_BRANCH_COUNT) & (ranked > ranked[starts] - MAX_SCORE_GAP)
    is_searched &= np.bincount(positions, is_searched & is_first)[positions] > 1
    branches = np.empty_like(order)
    branches[order] = np.where(is_searched, (is_searched & is_first).cumsum() - 1, -1)
    return branches, order[is_searched & is_first]


def _expand_branches(evaluation: PositionEvaluation, asks: AskEvaluation, representatives: IndexArray) -> Successors:
    if not len(representatives):
        features = np.empty((evaluation.model.lookahead_network.input_count, 0), np.float32)
        return Successors(features, representatives, np.empty(0, np.float32))
    hit_probability = asks.asks.hit_probability[representatives]
    outcome_probabilities = np.array([1 - hit_probability, hit_probability])
    outcomes, branches = np.nonzero(outcome_probabilities > _MIN_OUTCOME_PROBABILITY)
    played, is_hit = asks.asks.select_candidates(representatives[branches]), outcomes == 1
    successor = evaluate_successors(evaluation, played, is_hit)
    half_suits, columns = np.nonzero(successor.in_play)
    turns, with_humans = (1 + 2 * played.opponent) * ~is_hit, asks.with_humans[played.position]
    own, public = successor.probabilities, successor.public_probabilities
    extra_features = build_feature_array(
        is_asked=np.arange(len(successor.in_play))[:, None] == played.half_suit,
        was_public_miss=played.is_public_miss,
        with_humans=with_humans,
        quota=with_humans * successor.public_miss_quota.clip(0, 3) / 2,
        opponents_locked=own[OPPONENTS].sum(0).prod(1),
        publicly_locked=public[TEAM].sum(0).prod(1),
        root_of_publicly_located=np.sqrt((own * public).sum(0).prod(1)),
        publicly_located=(own * public).sum(0).prod(1),
    )
    features = np.concatenate(
        [
            successor.build_value_features(turns[columns], half_suits, columns, equal_teams=True),
            select_columns(extra_features, half_suits, columns),
        ]
    )
    return Successors(features, branches[columns], _OUTPUT_SCALE * outcome_probabilities[outcomes, branches][columns])


def evaluate_successors(
    evaluation: PositionEvaluation, asks: AskCandidates, is_hit: NDArray[np.bool_]
) -> PositionEvaluation:
    """Return the asker's position after each of `asks`, given its outcome."""
    before, indices = evaluation.positions, asks.position
    columns, askers, targets = np.arange(len(indices)), np.zeros_like(indices), 1 + 2 * asks.opponent
    card_indices = asks.half_suit * HALF_SUIT_SIZE + asks.card
    constraints = ConstraintBatch(before.constraints.hidden[indices], before.constraints.seat_sets.take(indices, -1))
    counts = evaluation.counts.take(indices, -1).astype(np.uint64)
    history = evaluation.history.select_positions(indices, askers)
    history.observe_asks(constraints, counts, AskBatch(columns, askers, targets, card_indices))

    cards, bluff_odds = np.uint64(1) << card_indices.astype(np.uint64), before.bluff_odds
    is_informative = constraints.observe_asks(askers, targets, cards, is_hit, bluffing=bluff_odds is not None)
    counts[0] += is_hit
    counts[targets, columns] -= is_hit
    public = build_public_layouts(constraints, counts)
    own = build_own_layouts(public, pack_card_sets(before.own.held[0] > 0)[indices] | cards * is_hit)
    positions = PositionBatch(
        LayoutBatch.from_card_sets(own, len(evaluation.in_play)),
        LayoutBatch.from_card_sets(public, len(evaluation.in_play)),
        constraints,
        (before.idle_misses[indices] + ~is_hit) * ~is_informative,
        None if bluff_odds is None else bluff_odds.take(indices, -1),
    )
    return PositionEvaluation(positions, history, evaluation.model)
