"""The NumPy implementation of Silero's network, against a native runtime."""

import numpy as np
import pytest

from scripts.simulation.speech import generate_silence, synthesize_speech
from scripts.web_app.dependencies import fetch_silero_weights
from voice_literature.audio.asr.silero import SileroDetector
from voice_literature.frontends.standalone.silero_network import SileroNetwork


def test_the_speech_probabilities_match_those_of_the_native_runtime_before_and_after_a_reset():
    sound = np.concatenate([generate_silence(0.5), synthesize_speech("Jane, nine of spades"), generate_silence(0.5)])
    sound = (sound / 2 + np.random.default_rng(0).normal(0, 100, len(sound))).astype(np.int16)
    frames = sound[: len(sound) // 160 * 160].reshape(-1, 160)
    network = SileroNetwork(fetch_silero_weights().read_bytes())
    detectors = SileroDetector((network.estimate_probability, network.reset)), SileroDetector()
    for _ in range(2):
        actual, expected = (
            [detector.estimate_speech_probability(frame, 40, is_loud=False) for frame in frames]
            for detector in detectors
        )
        assert min(expected[10:]) < 0.1 and max(expected) > 0.9
        assert actual == pytest.approx(expected, abs=0.02)
        for detector in detectors:
            detector.reset()
