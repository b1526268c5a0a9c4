"""A small fixed subset of each row of the hearing benchmark, in Flite's voices, against the row's target."""

import math
from itertools import accumulate

import pytest

from scripts.benchmarks.hearing_baselines import SingleHypothesisEngine
from scripts.benchmarks.hearing_rows import ROWS, evaluate_trials
from scripts.benchmarks.hearing_trials import TrialGenerator
from scripts.simulation import recordings
from scripts.simulation.speech import get_model_directory
from voice_literature.audio.asr.speech_model import get_shared_model
from voice_literature.audio.asr.transcriber import Transcriber

TRIAL_COUNTS = {name: 10 for name, row in ROWS.items() if row.target is not None}
TRIAL_COUNTS |= {"quiet": 20, "fan": 20, "reports": 16, "answers": 20, "pause": 9, "numbers": 5, "real_speech": 4}


@pytest.fixture(scope="module")
def transcriber():
    return Transcriber(get_model_directory())


def compute_error_limit(clip_count, error_rate):
    """Return the 90th percentile of the errors in `clip_count` clips, for a row that exactly meets its target."""
    probabilities = (
        math.comb(clip_count, count) * error_rate**count * (1 - error_rate) ** (clip_count - count)
        for count in range(clip_count + 1)
    )
    return next(count for count, total in enumerate(accumulate(probabilities)) if total >= 0.9)


def check_row(transcriber, name):
    row = ROWS[name]
    if row.needs_recordings and not recordings.RECORDINGS_DIRECTORY.is_dir():
        pytest.skip(f"There are no recordings in {recordings.RECORDINGS_DIRECTORY}.")
    generator = TrialGenerator("test", TRIAL_COUNTS[name], voices=("flite rms", "flite awb", "flite kal16"))
    metrics = evaluate_trials(transcriber, row.generate_trials(generator))
    error_count, error_rate = row.measure.count_clips(metrics), row.target
    if row.measure.is_higher_better:
        error_count, error_rate = metrics.clip_count - error_count, 1 - error_rate
    assert error_count <= compute_error_limit(metrics.clip_count, error_rate), metrics.misses
    assert metrics.wrong_move_count == 0 or name == "numbers", metrics.misses


@pytest.mark.parametrize("name", TRIAL_COUNTS)
def test_each_row_meets_its_target(transcriber, name):
    check_row(transcriber, name)


def test_one_hypothesis_with_word_confidences_suffices():
    check_row(Transcriber(SingleHypothesisEngine(get_shared_model(get_model_directory()))), "quiet")
