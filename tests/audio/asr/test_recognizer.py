"""Vosk decoding and model loading."""

import tempfile
from pathlib import Path

import pytest
import vosk

from scripts.benchmarks.hearing_baselines import SingleHypothesisEngine
from scripts.simulation.speech import get_model_directory, synthesize_speech
from voice_literature.audio.asr.recognizer import VoskRecognizer
from voice_literature.audio.asr.speech_model import SpeechModel
from voice_literature.nlu.language_model import build_language_model

ASK = "jane nine of spades"
PHRASES = [ASK, "jane five of spades", "chain line of space", "jane nine of spade", "a nine"]


@pytest.fixture(scope="module")
def model():
    return SpeechModel(get_model_directory())


def recognize_text(model, phrases=PHRASES, text=ASK):
    return VoskRecognizer(model, phrases).finish_utterance(synthesize_speech(text))


def raise_permission_error(*_, **__):
    raise PermissionError


def test_the_acoustic_score_is_independent_of_the_phrase_prior(model):
    expected, unexpected = (
        {item.text: item.acoustic_score for item in recognize_text(model, PHRASES + [phrase] * 500)}
        for phrase in (ASK, "jane has a plan")
    )
    assert expected[ASK] == pytest.approx(unexpected[ASK], abs=1)


def test_word_confidences_from_alternatives_match_those_of_a_single_hypothesis(model):
    phrases, text = ["jane nine of spades", "jane mine of spade", "chain line of space"], "jane lion of spay"
    (single,) = recognize_text(SingleHypothesisEngine(model), phrases, text)
    best = recognize_text(model, phrases, text)[0]
    assert best.text == single.text
    assert [word.confidence for word in best.words] == pytest.approx([w.confidence for w in single.words], abs=0.1)
    assert min(word.confidence for word in best.words) < 1


def test_recognition_is_deterministic(model):
    recognizer = VoskRecognizer(model, PHRASES)
    assert (
        recognizer.finish_utterance(synthesize_speech(ASK))
        == recognizer.finish_utterance(synthesize_speech(ASK))
        == recognize_text(model)
    )


def test_without_file_links_the_results_are_equal_and_no_file_is_left(model, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(Path, "symlink_to", raise_permission_error)
    monkeypatch.setattr(Path, "hardlink_to", raise_permission_error)
    assert recognize_text(SpeechModel(get_model_directory())) == recognize_text(model)
    assert not list(tmp_path.iterdir())


def test_vosk_gets_an_ascii_path_when_the_user_name_is_not_ascii(monkeypatch, tmp_path):
    user_directory, public, opened_paths = tmp_path / "Zoë", tmp_path / "Public", []
    user_directory.mkdir()
    public.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(user_directory))
    monkeypatch.setenv("PUBLIC", str(public))
    monkeypatch.setattr(vosk, "Model", lambda path: opened_paths.append(Path(path).parent))
    SpeechModel(get_model_directory())
    assert opened_paths == [public]


def test_without_a_temporary_directory_the_model_loads_with_fewer_alternatives(model, monkeypatch):
    phrases = build_language_model(("table", "always"), (("jane",),), "").build_recognizer_phrases()
    all_hypotheses = recognize_text(model, phrases, "a zebra")
    monkeypatch.setattr(tempfile, "TemporaryDirectory", raise_permission_error)
    fallback_hypotheses = recognize_text(SpeechModel(get_model_directory()), phrases, "a zebra")
    assert 0 < len(fallback_hypotheses) < len(all_hypotheses)
