"""Applying the adaptation to the speech model."""

import numpy as np

from scripts.simulation.speech import get_model_directory, synthesize_speech
from voice_literature.audio.asr import speech_model
from voice_literature.audio.asr.adaptation import write_adapted_model
from voice_literature.audio.asr.recognizer import VoskRecognizer
from voice_literature.audio.asr.speech_model import SpeechModel

ASK, BACKGROUND_TEXT = "jane nine of spades", "put the kettle on"


def test_only_the_base_model_is_adapted_and_only_in_a_copy(tmp_path):
    source, copy = get_model_directory() / "am" / "final.mdl", tmp_path / "copy"
    weights = source.read_bytes()
    assert write_adapted_model(source, copy)
    assert source.read_bytes() == weights != copy.read_bytes()
    assert copy.stat().st_size == len(weights)
    assert not write_adapted_model(copy, tmp_path / "again")
    assert list(tmp_path.iterdir()) == [copy]


def test_the_adapted_model_ignores_a_quieter_voice_that_the_base_model_transcribes(monkeypatch):
    sound = np.concatenate(
        (synthesize_speech(ASK, "rms"), synthesize_speech(BACKGROUND_TEXT, "awb") / 8), dtype=np.float32
    )

    def recognize_text():
        return (
            VoskRecognizer(SpeechModel(get_model_directory()), [ASK, BACKGROUND_TEXT]).finish_utterance(sound)[0].text
        )

    assert recognize_text() == ASK
    monkeypatch.setattr(speech_model, "write_adapted_model", lambda *_: False)
    assert recognize_text().endswith("the kettle on")
