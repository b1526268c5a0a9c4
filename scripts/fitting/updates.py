"""Returns, advantages and gradient updates for the networks."""

from collections.abc import Sequence

import numpy as np

from scripts.fitting.optimizer import SoapOptimizer
from scripts.fitting.self_play import AskSamples, LookaheadSamples, RolloutStep, compute_softmax
from voice_literature.arrays import FloatArray
from voice_literature.bots.evaluation import decode_ask_outputs

type RegressionSamples = tuple[FloatArray, FloatArray]
"""Features, and a target from -1 to 1 per column."""

ASKED_LAMBDA, OTHER_LAMBDA = 0.85, 0.6
"""Generalized advantage estimation's lambda for the half-suit asked for, and for all the others."""
PUBLIC_MISS_COST = 0.005
"""The penalty, in half-suits, for an ask that the table knows will miss. It keeps deals short."""
LUCK_CORRECTION = 0.8
"""The fraction of an ask's luck that is subtracted from its advantage. At 1, errors in beliefs would go unpunished."""
_MAX_IMPORTANCE_RATIO = 2


def compute_targets(steps: Sequence[RolloutStep]) -> tuple[list[FloatArray], list[FloatArray], list[FloatArray]]:
    """Return the returns for `ASKED_LAMBDA` and `OTHER_LAMBDA`, and the advantages, for every step but the last."""
    long_returns, short_returns = compute_returns(steps, ASKED_LAMBDA), compute_returns(steps, OTHER_LAMBDA)
    return (
        long_returns,
        short_returns,
        list(map(compute_advantages, steps[:-1], long_returns, short_returns, strict=True)),
    )


def compute_returns(steps: Sequence[RolloutStep], gae_lambda: float) -> list[FloatArray]:
    """Return each half-suit's lambda-return for every step but the last."""
    results = []
    lambda_return = next_values = steps[-1].values
    for step in reversed(steps[:-1]):
        lambda_return = np.where(step.final, step.final, (1 - gae_lambda) * next_values + gae_lambda * lambda_return)
        next_values = step.values
        results.append(lambda_return)
    return results[::-1]


def compute_advantages(step: RolloutStep, long_returns: FloatArray, short_returns: FloatArray) -> FloatArray:
    """Return the advantage of each of the learner's asks."""
    is_asked = np.arange(len(step.values))[:, None] == step.asked_half_suit
    advantages = (np.where(is_asked, long_returns, short_returns) - step.values).sum(0) * step.team_sign
    return np.array((advantages - PUBLIC_MISS_COST * step.is_public_miss)[step.is_learner], np.float32)


def build_value_samples(step: RolloutStep, returns: FloatArray) -> RegressionSamples:
    """Return the results of the half-suits that the learner did not ask in, given who got the turn."""
    is_asked = np.arange(len(returns))[:, None] == step.asked_half_suit
    half_suits, games = np.nonzero(step.evaluation.in_play & ~is_asked & step.is_learner)
    features = step.evaluation.build_value_features(step.next_turn[games], half_suits, games, equal_teams=False)
    return features, (returns * step.team_sign)[half_suits, games]


def build_critic_samples(step: RolloutStep, returns: FloatArray) -> RegressionSamples:
    return step.critic_features, (returns * step.team_sign)[step.evaluation.in_play]


def train_regression(optimizer: SoapOptimizer, samples: Sequence[RegressionSamples], learning_rate: float) -> float:
    """Run one step on the cross-entropy of a network with a tanh output. Return the mean squared error."""
    features, targets = map(np.hstack, zip(*samples, strict=True))
    activations = optimizer.network.compute_activations(features)
    errors = np.tanh(activations[-1]) - targets
    optimizer.update_weights(activations, errors / len(targets), learning_rate)
    return float((errors**2).mean())


def train_belief_network(optimizer: SoapOptimizer, step: RolloutStep, learning_rate: float) -> None:
    """Maximize the likelihood of the true hands. Its gradient is each statistic's expected minus its true value."""
    evaluation = step.evaluation
    card_errors = evaluation.probabilities - step.true_hands
    void_errors = step.true_hands.max(2) - evaluation.presence
    flag_errors = np.einsum("shcp,fshcp->fshp", card_errors, evaluation.card_flags)
    errors = np.array([void_errors, card_errors.sum(2), *flag_errors])
    activations = optimizer.network.compute_activations(evaluation.belief_features)
    gradients = errors.reshape(len(errors), -1)[:, evaluation.belief_indices] + 2e-4 * activations[-1]
    optimizer.update_weights(activations, gradients / len(evaluation.belief_indices), learning_rate)


def train_ask_network(
    optimizer: SoapOptimizer,
    batch: Sequence[tuple[AskSamples, FloatArray]],
    learning_rate: float,
    entropy_weight: float,
) -> float:
    """Fit the gains by regression, and the score by a policy gradient with the gains as a control variate.

    Return the policy's entropy.
    """
    samples = AskSamples._make(map(np.hstack, zip(*(samples for samples, _ in batch), strict=True)))
    advantages, sizes = np.hstack([advantages for _, advantages in batch]), samples.sizes
    starts = sizes.cumsum() - sizes
    actions = starts + samples.actions
    activations = optimizer.network.compute_activations(samples.features)
    hit_gain, miss_gain, expected_gain, scores = decode_ask_outputs(activations[-1], samples.hit_probability)
    policy = compute_softmax(scores - samples.exclusion, sizes)

    gradients = np.zeros_like(activations[-1])
    outcome_gain = np.where(samples.is_hit, hit_gain[actions], miss_gain[actions])
    gradients[np.where(samples.is_hit, 0, 1), actions] = outcome_gain - advantages

    residual = advantages - expected_gain[actions] - LUCK_CORRECTION * (outcome_gain - expected_gain[actions])
    residual *= np.minimum(policy[actions] / samples.action_probability, _MAX_IMPORTANCE_RATIO)
    surprisal = -np.log(policy)
    weighted_values = policy * (expected_gain + entropy_weight * surprisal)
    weighted_values[actions] += residual
    gradients[2] = policy * np.add.reduceat(weighted_values, starts).repeat(sizes) - weighted_values
    optimizer.update_weights(activations, gradients / len(sizes), learning_rate)
    return float((policy * surprisal).sum() / len(sizes))


def train_lookahead_network(
    optimizer: SoapOptimizer, batch: Sequence[tuple[LookaheadSamples, FloatArray]], learning_rate: float
) -> float:
    """Regress the advantages on the predicted ones. Return the slope, which is 1 if the predictions are calibrated.

    Only differences between a position's asks enter the loss, so an error that they share costs no capacity.
    """
    features, weights, decisions, offsets, luck = map(np.hstack, zip(*(samples for samples, _ in batch), strict=True))
    sizes = np.array([len(advantages) for _, advantages in batch])
    decisions += (sizes.cumsum() - sizes).repeat([len(samples.decisions) for samples, _ in batch])
    targets = np.hstack([advantages for _, advantages in batch]) - LUCK_CORRECTION * luck
    activations = optimizer.network.compute_activations(features)
    outputs = np.tanh(activations[-1])
    predictions = offsets + np.bincount(decisions, weights * outputs[0], len(offsets))
    gradients = (predictions - targets)[decisions] * weights * (1 - outputs * outputs)
    optimizer.update_weights(activations, gradients / len(targets), learning_rate)
    return float(predictions @ targets / (predictions @ predictions))
