"""Fit the decision model, and report its calibration on speakers that are held out by cross-validation."""

import argparse
import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from itertools import chain
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier

from scripts.benchmarks.hearing_voices import CACHE_DIRECTORY
from scripts.fitting.decision_examples import CORRECT, Example, decode_corpus, load_examples
from voice_literature.nlu import decision_model
from voice_literature.nlu.decision_model import Action, DecisionModel, Posterior, select_action

MODEL_PATH = Path(decision_model.__file__).with_name(decision_model.MODEL_FILE)
ENSEMBLE_SIZE, HIDDEN_UNITS, L2_PENALTY, EPOCHS = 8, 16, 0.6, 30
FOLD_COUNT = 5
GROUP_WEIGHTS = {
    **dict.fromkeys(("commands", "noisy commands"), 7.0),
    **dict.fromkeys(("answers", "examples", "follow-ups", "corrections", "reports", "sentences"), 2.5),
    **dict.fromkeys(("wordings", "screens"), 2.0),
    **dict.fromkeys(("present tense", "non-speech", "faint"), 1.5),
    **dict.fromkeys(("excerpts", "hesitant moves"), 0.4),
}
"""The relative frequency of a group's clips in play, if it is not 1. It sets the model's priors."""
SINGLE_HYPOTHESIS_WEIGHT = 0.5
PROBABILITY_BINS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 1)

type Prediction = tuple[Example, Posterior, bool, Action]
"""An example, its best candidate's posterior, whether that candidate is correct, and the selected action."""


def get_weight(example: Example) -> float:
    observation = example.observation
    weight = GROUP_WEIGHTS.get(observation.group, 1.0)
    return weight * (1 if observation.evidence.has_alternatives else SINGLE_HYPOTHESIS_WEIGHT)


def fit_model(examples: Sequence[Example]) -> DecisionModel:
    """Fit an ensemble of perceptrons, and merge it into one that averages their logits."""
    rows = [(features, outcome, get_weight(item)) for item in examples for features, outcome, _ in item.rows]
    feature_rows, outcomes, weights = zip(*rows, strict=True)
    names = sorted(set(chain.from_iterable(feature_rows)))
    inputs = np.array([[features.get(name, 0.0) for name in names] for features in feature_rows], float)
    # The floor keeps a rare flag from being amplified.
    means, scales = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 0.2)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        networks = [
            MLPClassifier(
                (HIDDEN_UNITS,), alpha=L2_PENALTY, learning_rate_init=0.003, max_iter=EPOCHS, random_state=seed
            ).fit((inputs - means) / scales, outcomes, sample_weight=np.array(weights))
            for seed in range(ENSEMBLE_SIZE)
        ]
    hidden_weights = np.hstack([network.coefs_[0] for network in networks]) / scales[:, None]
    return DecisionModel(
        names,
        hidden_weights,
        np.hstack([network.intercepts_[0] for network in networks]) - means @ hidden_weights,
        np.vstack([network.coefs_[1] for network in networks]) / ENSEMBLE_SIZE,
        np.mean([network.intercepts_[1] for network in networks], axis=0),
    )


def predict_example(model: DecisionModel, example: Example) -> Prediction:
    posteriors = model.predict_posteriors([features for features, _, _ in example.rows])
    rows = zip(posteriors, example.rows, strict=True)
    posterior, (features, outcome, risk) = max(rows, key=lambda entry: entry[0].correct)
    action = select_action(posterior, risk)
    is_confirmed = action is Action.ACT and features.get("needs_confirmation")
    return example, posterior, outcome == CORRECT, Action.CONFIRM if is_confirmed else action


def cross_validate(examples: Sequence[Example]) -> list[Prediction]:
    """Predict each example by a model that was fitted without its speaker."""
    predictions = []
    speakers = [example.observation.speaker for example in examples]
    for fitted_indices, held_out_indices in GroupKFold(FOLD_COUNT).split(speakers, groups=speakers):
        model = fit_model([examples[index] for index in fitted_indices])
        predictions += [predict_example(model, examples[index]) for index in held_out_indices]
    return predictions


def print_calibration(predictions: Sequence[Prediction]) -> None:
    """Print the predicted and the observed share of correct candidates, at the weights of the fit."""
    probabilities, is_correct, weights = np.array(
        [
            (posterior.correct, correct, get_weight(item))
            for item, posterior, correct, _ in predictions
            if item.rows[0][2]
        ]
    ).T
    bins, total_error = np.digitize(probabilities, PROBABILITY_BINS[1:-1]), 0.0
    for index in np.unique(bins):
        mask = bins == index
        predicted, observed = (
            np.average(values[mask], weights=weights[mask]) for values in (probabilities, is_correct)
        )
        total_error += abs(predicted - observed) * weights[mask].sum() / weights.sum()
        print(f"  {mask.sum():5} utterances: predicted {predicted:.1%}, observed {observed:.1%}")
    print(f"  Expected calibration error: {total_error:.1%}, of {len(bins)} utterances with a candidate")


def print_actions(predictions: Sequence[Prediction]) -> None:
    counts = defaultdict[str, Counter[str]](Counter)
    for example, _, is_correct, action in predictions:
        observation = example.observation
        group = observation.group if observation.is_addressed else f"not addressed: {observation.group}"
        counts[group][action.name.lower() + " wrongly" * (action is Action.ACT and not is_correct)] += 1
    for group, actions in sorted(counts.items()):
        print(f"  {group}, of {actions.total()}: {dict(actions.most_common())}")


def print_report(predictions: Sequence[Prediction]) -> None:
    for title, has_alternatives in (("With alternatives", True), ("With one hypothesis", False)):
        subset = [item for item in predictions if item[0].observation.evidence.has_alternatives == has_alternatives]
        print(f"{title}, on held-out speakers:")
        print_calibration(subset)
        print_actions(subset)


def save_model(model: DecisionModel) -> None:
    np.savez_compressed(MODEL_PATH, **asdict(model))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--cache",
        type=Path,
        default=CACHE_DIRECTORY / "hypotheses",
        help="the directory of decoded clips; empty it after a change to the corpus, the grammar or the recognizer",
    )
    paths = decode_corpus(parser.parse_args().cache)
    with ProcessPoolExecutor() as pool:
        examples = list(chain.from_iterable(pool.map(load_examples, paths)))
    print_report(cross_validate(examples))
    save_model(fit_model(examples))


if __name__ == "__main__":
    main()
