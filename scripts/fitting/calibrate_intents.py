"""Fit the intent classifier's calibration on the `calibration` sentences, which the network is never fitted on."""

import msgspec
import numpy as np

from scripts.benchmarks.prompt_labels import TALK_SCREENS, PromptCase, create_context, is_correct
from scripts.fitting.labeled_sentences import MOVE_LABEL, load_labeled_cases
from voice_literature.nlu.classifier.model import MODEL_FILE_NAME, load_intent_model, save_intent_model
from voice_literature.nlu.classifier.prediction import predict_intent
from voice_literature.nlu.lexicon import build_player_aliases
from voice_literature.resources import get_grammar_directory

NEWTON_STEP_COUNT, RIDGE_PENALTY = 25, 0.01


def load_calibration_cases() -> list[PromptCase]:
    """Return the cases, with each remark on every screen of `TALK_SCREENS`."""
    cases = load_labeled_cases("calibration")
    remarks = [case.text for case in cases if case.label == "none"]
    return [
        *(case for case in cases if case.label not in ("none", MOVE_LABEL)),
        *(PromptCase(screen, text, "none", create_context(screen)) for screen in TALK_SCREENS for text in remarks),
    ]


def calibrate_model() -> None:
    """Rewrite the stored model with new `calibration_weights`."""
    rows = []
    for case in load_calibration_cases():
        prediction = predict_intent(case.text, case.context, build_player_aliases(case.context.names))
        if prediction.intent:
            rows.append((prediction.features, is_correct(case, prediction.intent)))
    features, targets = (np.array(column, float) for column in zip(*rows, strict=True))
    weights = np.zeros(features.shape[1])
    for _ in range(NEWTON_STEP_COUNT):
        probabilities = 1 / (1 + np.exp(-features @ weights))
        hessian = (features.T * probabilities * (1 - probabilities)) @ features + RIDGE_PENALTY * np.eye(len(weights))
        weights -= np.linalg.solve(hessian, features.T @ (probabilities - targets) + RIDGE_PENALTY * weights)
    print(f"Calibration on {len(rows)} predictions, {targets.sum():.0f} right: {weights.round(2)}")
    model = load_intent_model()
    metadata = msgspec.structs.replace(model.metadata, calibration_weights=tuple(weights.tolist()))
    save_intent_model(get_grammar_directory() / MODEL_FILE_NAME, metadata, model.weights)


if __name__ == "__main__":
    calibrate_model()
