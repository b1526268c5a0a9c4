"""Decide the response to speech: a fitted model gives probabilities, and a cost table selects the action.

`python -m scripts.fitting.fit_decisions` fits the model's weights.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from voice_literature.nlu.grammar import get_word_list
from voice_literature.nlu.intent_kinds import IntentKind as Kind
from voice_literature.nlu.parser import ParseCandidate
from voice_literature.nlu.understanding import has_missing_slot

MODEL_FILE = "decision_model.npz"
MAX_PROBABILITY_FEATURE = "uncontested_share"
"""This feature also bounds the output. Near ties are too rare in the fitting data for the network to learn."""

type Matrix = npt.NDArray[np.float64]


class Posterior(NamedTuple):
    """The probabilities of three exclusive outcomes for one candidate."""

    correct: float
    """The player said this command to the game."""
    misrecognized: float
    """The player said something else to the game."""
    background: float
    """The sound was not addressed to the game."""


class Action(Enum):
    ACT = auto()
    CONFIRM = auto()
    REQUEST_REPEAT = auto()
    REJECT = auto()


class Risk(Enum):
    """A class of commands whose false acceptance has the same cost."""

    IRREVERSIBLE = auto()
    """A move, or another command that the grammar marks `irreversible`."""
    CHANGE = auto()
    """A reversible change of a setting or a screen."""
    QUERY = auto()
    FRAGMENT = auto()
    """A move with a missing slot. Acting on it only asks for the slot."""
    CONTROL = auto()
    """A time-critical single word, such as "stop"."""
    YES = auto()
    """A one-word yes, which must not be a misrecognized no."""


class ActionCosts(NamedTuple):
    """The cost of each action under each outcome. Ignoring the player costs 1."""

    act: Posterior
    confirm: Posterior
    request_repeat: Posterior = Posterior(0.8, 0.6, 2.0)
    reject: Posterior = Posterior(1.0, 1.0, 0.0)


COSTS = {
    Risk.IRREVERSIBLE: ActionCosts(act=Posterior(0, 2.6, 4.0), confirm=Posterior(0.4, 0.8, 0.7)),
    Risk.CHANGE: ActionCosts(act=Posterior(0, 1.6, 2.4), confirm=Posterior(0.4, 0.8, 1.5)),
    Risk.QUERY: ActionCosts(act=Posterior(0, 1.1, 1.5), confirm=Posterior(0.5, 0.8, 1.5)),
    Risk.FRAGMENT: ActionCosts(act=Posterior(0, 0.8, 1.5), confirm=Posterior(0.6, 0.8, 1.5)),
    Risk.CONTROL: ActionCosts(act=Posterior(0, 1.2, 0.9), confirm=Posterior(0.6, 0.8, 1.0)),
    Risk.YES: ActionCosts(act=Posterior(0, 2.5, 0.7), confirm=Posterior(0.6, 0.8, 0.8)),
}

_STATE_CHANGING_KINDS = frozenset(
    (
        *(Kind.ADJUST, Kind.SET, Kind.SET_TEXT, Kind.VALUE, Kind.RENAME, Kind.MUTE, Kind.UNMUTE, Kind.DIFFICULTY),
        *(Kind.SKIP, Kind.MENU, Kind.NEW_GAME, Kind.SHUFFLE, Kind.STOP_LISTENING, Kind.NAMED, Kind.CHOOSE),
    )
)


@dataclass(frozen=True, slots=True)
class DecisionModel:
    """A perceptron with one hidden layer of rectified linear units, and a softmax over `Posterior`."""

    feature_names: Sequence[str]
    hidden_weights: Matrix
    hidden_biases: Matrix
    output_weights: Matrix
    output_biases: Matrix

    def predict_posteriors(self, feature_rows: Sequence[Mapping[str, float]]) -> list[Posterior]:
        """Return one posterior per row. A feature that a row lacks is zero."""
        inputs = np.array([[row.get(name, 0.0) for name in self.feature_names] for row in feature_rows])
        logits = np.maximum(inputs @ self.hidden_weights + self.hidden_biases, 0) @ self.output_weights
        logits += self.output_biases
        probabilities = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
        shares = np.array([row.get(MAX_PROBABILITY_FEATURE, 1.0) for row in feature_rows])
        excess = np.maximum(probabilities[:, 0] - shares * (1 - probabilities[:, 2]), 0)
        return [Posterior(*row) for row in (probabilities + np.outer(excess, (-1, 1, 0))).tolist()]


@cache
def load_decision_model() -> DecisionModel:
    with (files(__package__) / MODEL_FILE).open("rb") as file, np.load(file) as archive:
        return DecisionModel(**{**archive, "feature_names": archive["feature_names"].tolist()})


def classify_risk(candidate: ParseCandidate, text: str) -> Risk:
    """Return the risk class of `candidate`, which was parsed from `text`."""
    if has_missing_slot(candidate.intent) or candidate.intent.kind == Kind.VAGUE_ASK:
        return Risk.FRAGMENT
    if text in get_word_list("control_words"):
        return Risk.YES if candidate.intent.kind == Kind.YES else Risk.CONTROL
    if candidate.intent.kind == Kind.RESIGN:
        return Risk.CHANGE  # Its dialogue always asks for a yes.
    if candidate.is_irreversible:
        return Risk.IRREVERSIBLE
    return Risk.CHANGE if candidate.intent.kind in _STATE_CHANGING_KINDS else Risk.QUERY


def select_action(posterior: Posterior, risk: Risk | None) -> Action:
    """Return the action with the lowest expected cost. `risk` is None if there is no candidate to act on."""
    expected_costs = dict(zip(Action, np.dot(COSTS[risk or Risk.QUERY], posterior), strict=True))
    return min(Action if risk else (Action.REQUEST_REPEAT, Action.REJECT), key=expected_costs.__getitem__)
