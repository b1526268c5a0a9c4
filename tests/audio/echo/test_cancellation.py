"""Echo delay estimation, the adaptive filter and the reference buffer."""

import numpy as np
import pytest

from voice_literature.audio.echo.adaptive_filter import AdaptiveEchoFilter
from voice_literature.audio.echo.cancellation import PlaybackCorrelator, ReferenceBuffer
from voice_literature.audio.samples import FRAME_SAMPLES, RECOGNITION_RATE, compute_level_db


def generate_noise(seed, frames):
    return np.random.default_rng(seed).normal(0, 0.1, (frames * FRAME_SAMPLES, 2)).astype(np.float32)


def test_the_delay_of_an_echo_is_measured_and_other_sound_is_no_echo():
    correlator, reference = PlaybackCorrelator(), generate_noise(0, 150)
    for frame in reference.reshape(-1, FRAME_SAMPLES, 2):
        correlator.add_reference(frame)
    assert not correlator.detect_echo(generate_noise(1, 30).mean(axis=1), 0.6)
    assert correlator.delay is None
    assert correlator.detect_echo(reference[-55 * FRAME_SAMPLES : -25 * FRAME_SAMPLES].mean(axis=1) / 9, 0.6)
    assert correlator.delay == pytest.approx(0.25, abs=1 / RECOGNITION_RATE)


def test_a_converged_filter_reconverges_after_the_echo_delay_jumps():
    echo_filter, reference, jump = (AdaptiveEchoFilter(), generate_noise(0, 2300), 2000 * FRAME_SAMPLES)
    delays = np.where(np.arange(len(reference)) < jump, 1900, 2040)
    captured = reference.mean(axis=1)[np.arange(len(reference)) - delays]
    for index in range(0, len(reference), FRAME_SAMPLES):
        echo_filter.add_reference(reference[index : index + FRAME_SAMPLES])
        residual = echo_filter.remove_echo(
            captured[index : index + FRAME_SAMPLES], delays[index] / RECOGNITION_RATE, is_echo_only=True
        )
    assert echo_filter.is_converged and not echo_filter.has_changed
    assert compute_level_db(residual) < compute_level_db(captured) - 15


def test_the_reference_keeps_up_with_a_speaker_whose_clock_runs_fast():
    reference = ReferenceBuffer()
    for step in range(3000):
        reference.add(np.full((FRAME_SAMPLES + 1, 2), step, np.float32))
        assert step - reference.pop_frame()[-1, 0] <= 4


def test_the_reference_is_silence_while_the_speaker_gives_nothing():
    assert np.array_equal(ReferenceBuffer().pop_frame(), np.zeros((FRAME_SAMPLES, 2)))
