"""The baseline: Vosk with a phrase grammar, its own endpointing, and the nearest phrase."""

import json
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import vosk
from rapidfuzz import fuzz, process

from scripts.benchmarks.hearing_trials import iter_single_word_cases
from scripts.simulation import corpus
from scripts.simulation.speech import RATE
from voice_literature.audio.asr.speech_model import SpeechModel, VoskStream
from voice_literature.audio.samples import Pcm
from voice_literature.nlu.intents import Context, Decision, Hearing, Intent
from voice_literature.nlu.tokenization import tokenize_line
from voice_literature.rules.cards import HalfSuit

type ContextKey = tuple[tuple[str, ...], HalfSuit | None]

MIN_SIMILARITY = 80
SAMPLE_COUNT = 120_000
"""Enough random commands to cover nearly every phrase of the benchmark."""


class SingleHypothesisEngine:
    """A `SpeechEngine` with the limits of Vosk's WebAssembly build: one hypothesis, and no speech classifier."""

    def __init__(self, model: SpeechModel) -> None:
        self._model = model

    def has_word(self, word: str) -> bool:
        return self._model.has_word(word)

    def create_stream(self, grammar_json: str) -> VoskStream:
        return VoskStream(self._model.vosk, grammar_json, max_alternatives=0)

    def create_speech_classifier(self) -> None:
        return None


class BaselineTranscriber:
    """A substitute for `Transcriber` whose grammar is exactly the benchmark's phrases."""

    def __init__(self, directory: Path) -> None:
        self._model = vosk.Model(str(directory))
        self._intents_by_context = defaultdict[ContextKey, dict[str, Intent | None]](dict)
        for case in (*corpus.generate_commands(SAMPLE_COUNT, "phrases"), *iter_single_word_cases()):
            self._intents_by_context[_get_context_key(case.context)][case.text.lower()] = case.expected_intent
        self._get_recognizer = lru_cache(maxsize=1)(self._build_recognizer)

    def listen_for(self, context: Context) -> None:
        self._phrases, self._vosk = self._get_recognizer(_get_context_key(context))

    def reset(self) -> None:
        """Do nothing, since `flush` leaves no state."""

    def feed(self, samples: Pcm) -> list[Hearing]:
        has_ended = self._vosk.AcceptWaveform(samples.tobytes())
        return self._match_phrase(self._vosk.Result()) if has_ended else []

    def flush(self) -> list[Hearing]:
        return self._match_phrase(self._vosk.FinalResult())

    def _build_recognizer(self, context_key: ContextKey) -> tuple[dict[str, Intent | None], vosk.KaldiRecognizer]:
        # An empty grammar crashes Vosk. A context with no phrases uses those of `ON_TURN`.
        meanings = (
            self._intents_by_context.get(context_key) or self._intents_by_context[_get_context_key(corpus.ON_TURN)]
        )
        phrases = {_strip_punctuation(text): expected for text, expected in meanings.items()}
        return phrases, vosk.KaldiRecognizer(self._model, RATE, json.dumps(list(phrases)))

    def _match_phrase(self, result: str) -> list[Hearing]:
        text = json.loads(result)["text"]
        best_match = process.extractOne(text, list(self._phrases), scorer=fuzz.ratio, score_cutoff=MIN_SIMILARITY)
        return [Hearing(best_match[0], self._phrases[best_match[0]], Decision.ACT)] if best_match else []


def _get_context_key(context: Context) -> ContextKey:
    return context.topics, context.half_suit


def _strip_punctuation(text: str) -> str:
    return " ".join(text[token.start : token.end] for token in tokenize_line(text))
