"""Plays the learner against a league of opponents, and collects training data."""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scripts.fitting.simulator import DealSimulator
from voice_literature.arrays import FloatArray, IndexArray
from voice_literature.bots.analysis import OPPONENTS, TEAM, TEAMMATES, PositionBatch, build_feature_array, sum_by_team
from voice_literature.bots.ask_candidates import AskCandidates
from voice_literature.bots.belief_propagation import EPSILON, LayoutBatch, propagate_beliefs
from voice_literature.bots.bitsets import HALF_SUIT_SIZE
from voice_literature.bots.constraints import rotate_seats
from voice_literature.bots.evaluation import SCORE_TOLERANCE, AskEvaluation, PositionEvaluation
from voice_literature.bots.lookahead import Lookahead
from voice_literature.bots.neural_network import ExpertModel, NeuralNetwork


class Opponent(IntEnum):
    """The policy of the odd seats. The learner has the even seats."""

    LEARNER = 0
    GREEDY = 1
    """The likeliest ask."""
    HEURISTIC = 2
    """Random `HeuristicWeights`."""
    NOISY = 3


OPPONENT_SHARES = (0.36, 0.41, 0.19, 0.04)
HUMAN_TABLE_SHARE = 0.45
"""The fraction of games in which the learner follows its restrictions for a table with humans."""
ASYMMETRIC_SHARE = 0.45
"""The fraction of self-play games in which exactly one team follows those restrictions."""
NOISY_TEAMMATE_SHARE = 0.12
"""The fraction of the games with humans in which seat 0 has a noisy policy."""
EXPLORATION_RATE = 0.012
"""The fraction of the learner's asks that are uniformly random, so that bad asks are evaluated too."""
MIN_TRAINED_PROBABILITY = 0.004
"""A candidate with a lower probability has almost no policy gradient, and is left out of the samples."""


class AskSamples(NamedTuple):
    """The learner's candidate asks in game order, and then the arrays with one entry per game."""

    features: FloatArray
    hit_probability: FloatArray
    exclusion: FloatArray
    sizes: IndexArray
    actions: IndexArray
    """The index of the chosen ask among its game's candidates."""
    action_probability: FloatArray
    is_hit: NDArray[np.bool_]


class LookaheadSamples(NamedTuple):
    """Predicts how much better each of the learner's asks was than the policy's mean over the searched asks.

    The prediction is `offsets` plus the network's outputs for `features`, summed with `weights` by `decisions`.
    """

    features: FloatArray
    weights: FloatArray
    decisions: IndexArray
    offsets: FloatArray
    luck: FloatArray
    """By decision, the ask network's gain for the outcome minus its expected gain."""


@dataclass(frozen=True, slots=True)
class RolloutStep:
    """One ask in every game. Results are by half-suit and game, positive for the even seats."""

    evaluation: PositionEvaluation
    true_hands: FloatArray
    samples: AskSamples
    lookahead_samples: LookaheadSamples | None
    is_learner: NDArray[np.bool_]
    is_public_miss: NDArray[np.bool_]
    critic_features: FloatArray
    team_sign: FloatArray
    values: FloatArray
    asked_half_suit: IndexArray
    next_turn: IndexArray
    """Relative to the asker."""
    final: FloatArray
    """The results where this ask ended the deal, and zero elsewhere."""


def compute_softmax(scores: FloatArray, sizes: IndexArray) -> FloatArray:
    """Apply softmax within consecutive segments of `scores` with lengths `sizes`."""
    starts = sizes.cumsum() - sizes
    weights = np.exp(np.maximum(scores - np.maximum.reduceat(scores, starts).repeat(sizes), -30))
    probabilities: FloatArray = weights / np.add.reduceat(weights, starts).repeat(sizes)
    return probabilities


def _compute_policy(
    evaluation: AskEvaluation, lookahead: Lookahead | None, sizes: IndexArray, temperature: float
) -> FloatArray:
    """Return the probability with which the learner makes each ask."""
    if lookahead:
        best = np.maximum.reduceat(evaluation.scores, sizes.cumsum() - sizes).repeat(sizes)
        is_eligible = (lookahead.branches >= 0) | (evaluation.scores >= best - SCORE_TOLERANCE)
        return compute_softmax(np.where(is_eligible, lookahead.scores / temperature, -np.inf), sizes)
    probabilities = compute_softmax(evaluation.scores / temperature, sizes)
    probabilities += EXPLORATION_RATE * temperature * (1 / sizes.repeat(sizes) - probabilities)
    return probabilities


def _select_samples(
    evaluation: AskEvaluation, probabilities: FloatArray, actions: IndexArray, is_hit: NDArray[np.bool_]
) -> AskSamples:
    """Keep the chosen asks, at the indices `actions`, and the other candidates that were likely to be chosen."""
    is_kept = probabilities > MIN_TRAINED_PROBABILITY
    is_kept[actions] = True
    kept = np.flatnonzero(is_kept)
    sizes = np.unique_counts(evaluation.asks.position[kept]).counts
    return AskSamples(
        evaluation.features.take(kept, 1),
        evaluation.asks.hit_probability[kept],
        evaluation.exclusion[kept],
        sizes,
        kept.searchsorted(actions) - (sizes.cumsum() - sizes),
        probabilities[actions],
        is_hit,
    )


def _build_lookahead_samples(
    evaluation: AskEvaluation,
    lookahead: Lookahead,
    probabilities: FloatArray,
    actions: IndexArray,
    is_hit: NDArray[np.bool_],
) -> LookaheadSamples:
    """Contrast the chosen asks, at the indices `actions`, with the other branches."""
    contrasts = -probabilities
    contrasts[actions] += 1
    is_searched, (features, branches, weights) = lookahead.branches >= 0, lookahead.successors
    contrasts = np.bincount(lookahead.branches[is_searched], contrasts[is_searched]).astype(np.float32)
    positions = evaluation.asks.position
    decisions = positions[actions].searchsorted(positions[lookahead.representatives])
    return LookaheadSamples(
        features,
        weights * contrasts[branches],
        decisions[branches],
        np.bincount(decisions, contrasts * lookahead.prior_values, len(actions)).astype(np.float32),
        np.where(is_hit, evaluation.hit_gain[actions], evaluation.miss_gain[actions])
        - evaluation.expected_gain[actions],
    )


class GamePool:
    """Concurrent games at one kind of table. A finished deal is replaced immediately."""

    def __init__(self, seat_count: int, half_suit_count: int, game_count: int, rng: np.random.Generator) -> None:
        self._rng = rng
        self.simulator = DealSimulator(seat_count, half_suit_count, game_count, rng)
        self._opponents = np.zeros(game_count, np.intp)
        self._with_humans = np.zeros((2, game_count), bool)
        """By team and game."""
        self._is_learner = np.zeros((seat_count, game_count), bool)
        self._baseline_weights = np.zeros((4, seat_count, game_count), np.float32)
        """The three `HeuristicWeights`, and the scale of Gaussian noise."""
        self._void_penalties = np.zeros(game_count, np.float32)
        """How fully the baseline policies' probabilities allow for an asker holding part of the half-suit."""
        self.margins: dict[str, list[float]] = defaultdict(list)
        """For each kind of opponent, the margin of every deal that has ended."""
        self._start_games(self.simulator.games)

    def run_step(
        self, model: ExpertModel, critic: NeuralNetwork, temperature: float, *, looks_ahead: bool = False
    ) -> RolloutStep:
        """Play one ask in every game. With `looks_ahead`, the learner samples only among the asks that it searched."""
        simulator = self.simulator
        games, turn = simulator.games, simulator.turn.copy()
        evaluation = PositionEvaluation(*simulator.build_positions(games, turn), model)
        asks, is_learner = AskCandidates(evaluation), self._is_learner[turn, games]
        sizes, with_humans = np.bincount(asks.position), rotate_seats(self._with_humans, turn)
        starts, is_learner_ask = sizes.cumsum() - sizes, is_learner[asks.position]
        ask_evaluation = AskEvaluation(evaluation, asks.select_candidates(is_learner_ask), with_humans[0])
        lookahead = Lookahead(evaluation, ask_evaluation, ask_evaluation.scores) if looks_ahead else None
        probabilities = _compute_policy(ask_evaluation, lookahead, sizes[is_learner], temperature)
        scores = np.empty(len(asks.position))
        scores[is_learner_ask] = np.log(probabilities) + self._rng.gumbel(size=len(probabilities))
        scores[~is_learner_ask] = self._score_baseline_asks(
            asks.select_candidates(~is_learner_ask), evaluation.positions
        )
        best = np.flatnonzero(scores == np.maximum.reduceat(scores, starts).repeat(sizes))
        chosen = best[best.searchsorted(starts)]

        true_hands = evaluation.unpack_card_sets(rotate_seats(simulator.hands, turn))
        team_sign = (1 - 2 * (turn % 2)).astype(np.float32)
        features = np.concatenate(
            [
                evaluation.half_suit_features,
                self._compute_hidden_features(evaluation, true_hands, team_sign, with_humans),
            ]
        )
        critic_features = features.reshape(len(features), -1).take(np.flatnonzero(evaluation.in_play), 1)
        values = simulator.results * team_sign
        values[evaluation.in_play] = np.tanh(critic(critic_features)[0])

        steps, half_suits = 1 + 2 * asks.opponent[chosen], asks.half_suit[chosen]
        cards = half_suits * HALF_SUIT_SIZE + asks.sample_equivalent_cards(chosen, self._rng)
        is_hit = simulator.play_asks((turn + steps) % len(true_hands), cards)
        actions = (is_learner_ask.cumsum() - 1)[chosen[is_learner]]
        return RolloutStep(
            evaluation,
            true_hands,
            _select_samples(ask_evaluation, probabilities, actions, is_hit[is_learner]),
            _build_lookahead_samples(ask_evaluation, lookahead, probabilities, actions, is_hit[is_learner])
            if lookahead
            else None,
            is_learner,
            asks.is_public_miss[chosen],
            critic_features,
            team_sign,
            values * team_sign,
            half_suits,
            steps * ~is_hit,
            self._finish_games(),
        )

    def observe_self_play(self, model: ExpertModel) -> tuple[FloatArray, IndexArray, IndexArray, IndexArray]:
        """Return value features from a random seat of each self-play game, with their half-suits, games and teams."""
        simulator = self.simulator
        games = np.flatnonzero(self._opponents == Opponent.LEARNER)
        observers = self._rng.integers(len(simulator.hands), size=len(games))
        evaluation = PositionEvaluation(*simulator.build_positions(games, observers), model)
        half_suits, positions = np.nonzero(evaluation.in_play)
        turns = (simulator.turn[games] - observers) % len(simulator.hands)
        features = evaluation.build_value_features(turns[positions], half_suits, positions, equal_teams=True)
        return features, half_suits, games[positions], observers[positions] % 2

    def _start_games(self, games: IndexArray) -> None:
        rng, count = self._rng, len(games)
        opponents = self._opponents[games] = rng.choice(len(Opponent), count, p=OPPONENT_SHARES)
        with_humans = rng.random(count) < HUMAN_TABLE_SHARE
        is_asymmetric = (opponents == Opponent.LEARNER) & (rng.random(count) < ASYMMETRIC_SHARE)
        self._with_humans[:, games] = with_humans, with_humans ^ is_asymmetric
        self._void_penalties[games] = np.minimum(rng.uniform(0.2, 1.3, count), 1)
        self._is_learner[:, games] = True
        self._is_learner[OPPONENTS, games] = opponents == Opponent.LEARNER
        self._is_learner[0, games] = ~with_humans | (rng.random(count) > NOISY_TEAMMATE_SHARE)
        heuristic = rng.uniform((0, -0.3, -0.1, 0), (0.15, 0, 0, 0), (count, 4)).T
        noisy = rng.uniform((0.05, 0, 0, 0.1), (0.05, 0, 0, 0.6), (count, 4)).T
        weights = heuristic * (opponents == Opponent.HEURISTIC) + noisy * (opponents == Opponent.NOISY)
        self._baseline_weights[..., games] = weights[:, None]
        self._baseline_weights[:, 0, games] = noisy
        is_restricted = np.tile(self._with_humans[:, games], (len(self._is_learner) // 2, 1))
        self.simulator.may_delay_claims[:, games] = self._is_learner[:, games] & ~is_restricted
        self.simulator.deal_cards(games)
        self.simulator.advance_to_asks(games)

    def _finish_games(self) -> FloatArray:
        is_over = self.simulator.advance_to_asks(self.simulator.games)
        final: FloatArray = self.simulator.results * is_over
        for game in np.flatnonzero(is_over):
            name = Opponent(int(self._opponents[game])).name.lower()
            name += " with humans" * int(self._with_humans[0, game])
            name += " asymmetric" * int(self._with_humans[0, game] != self._with_humans[1, game])
            self.margins[name].append(float(final[:, game].sum()))
        self._start_games(np.flatnonzero(is_over))
        return final

    def _score_baseline_asks(self, asks: AskCandidates, positions: PositionBatch) -> FloatArray:
        """Score asks for the baseline policies, whose hit probabilities follow from the rules alone."""
        games, columns = np.unique_inverse(asks.position)
        own = positions.own
        layouts = LayoutBatch(
            *(item.take(games, -1) for item in (own.held, own.possible, own.required, own.free_slots))
        )
        void_penalty = layouts.required * self._void_penalties[games]
        probabilities = layouts.held + propagate_beliefs(layouts, None, void_penalty, 3)[0]
        hit_probability = probabilities[OPPONENTS][asks.opponent, asks.half_suit, asks.card, columns]
        weights = self._baseline_weights[:, self.simulator.turn[asks.position], asks.position]
        noise = self._rng.standard_normal(len(columns), np.float32)
        terms = (weights[:3] * asks.compute_terms()).sum(0) + (weights[3] + 1e-3) * noise
        scores: FloatArray = hit_probability + terms + asks.compute_priority()
        return scores

    def _compute_hidden_features(
        self,
        evaluation: PositionEvaluation,
        true_hands: FloatArray,
        team_sign: FloatArray,
        with_humans: NDArray[np.bool_],
    ) -> FloatArray:
        """Return the critic's per-half-suit features that the seat on turn cannot observe."""
        held, ours = true_hands.sum(2), true_hands[TEAM].sum(0)
        present, all_ours = np.minimum(held, 1), ours.min(1)
        exposed = (true_hands * evaluation.public_probabilities).sum(0)
        holder_probability = (true_hands * evaluation.probabilities).sum(0)
        own_sweep = present[0] * (ours + (1 - ours) * holder_probability).prod(1) * (1 - all_ours)
        their_sweep = (1 - ours + ours * exposed).prod(1) * ours.max(1) * (1 - all_ours)
        concealed = present * (1 - evaluation.public_presence)
        best_ask = evaluation.probabilities[OPPONENTS].max(0)
        # Each seat's probability of locating every card that the other team holds, given its own hand.
        located = np.minimum(exposed / (1 + EPSILON - evaluation.public_probabilities), 1)
        team_cards = sum_by_team(true_hands)
        sweeps = present * np.maximum(team_cards, located).prod(2) * (1 - team_cards.min(2))
        totals, has_cards = sweeps.sum(1, keepdims=True), evaluation.counts[:, None] > 0
        return build_feature_array(
            ours=ours.sum(1) / 3 - 1,
            all_ours=all_ours,
            all_theirs=1 - ours.max(1),
            located_by_observer=holder_probability.prod(1),
            located_by_all=exposed.prod(1),
            own_sweep=own_sweep,
            root_of_own_sweep=np.sqrt(own_sweep),
            own_misses=((1 - ours) * (holder_probability < best_ask)).sum(1) / 2,
            their_sweep=their_sweep,
            root_of_their_sweep=np.sqrt(their_sweep),
            root_of_our_sweep=np.sqrt((ours + (1 - ours) * exposed).prod(1)),
            ours_exposed=(ours * exposed).sum(1) / 2,
            theirs_exposed=((1 - ours) * exposed).sum(1) / 2,
            teammates_present=present[TEAMMATES].sum(0) / 2,
            opponents_present=present[OPPONENTS].sum(0) / 2,
            longest_teammate=held[TEAMMATES].max(0) / 2,
            longest_opponent=held[OPPONENTS].max(0) / 2,
            teammates_concealed=concealed[TEAMMATES].sum(0),
            opponents_concealed=concealed[OPPONENTS].sum(0),
            own_sweeps=own_sweep.sum(0),
            their_sweeps=their_sweep.sum(0),
            root_of_teammates_sweep=np.sqrt(sweeps[TEAMMATES].max(0)),
            root_of_opponents_sweep=np.sqrt(sweeps[OPPONENTS].max(0)),
            mean_opponents_sweep=sweeps[OPPONENTS].mean(0) * 2,
            teammates_sweeps=totals[TEAMMATES].mean(0) * 2,
            safest_opponents_sweeps=np.where(has_cards, totals, 2)[OPPONENTS].min(0),
            with_humans=with_humans[0],
            opponents_with_humans=with_humans[1],
            quota=with_humans[0] * evaluation.public_miss_quota.clip(0, 3) / 2,
            **{kind.name: team_sign * (self._opponents == kind) for kind in Opponent if kind is not Opponent.LEARNER},
            is_self_play=self._opponents == Opponent.LEARNER,
        )
