"""Vosk decoding, constrained by a list of expected phrases."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from voice_literature.audio.asr.engine import SpeechEngine
from voice_literature.audio.asr.parameters import DECODING
from voice_literature.audio.samples import FRAME_SAMPLES, FULL_SCALE, RECOGNITION_RATE, Samples
from voice_literature.nlu.bigrams import BOUNDARY_TOKEN, BigramCounts, list_bigrams
from voice_literature.nlu.hypotheses import Hypothesis, RecognizedWord

TARGET_PEAK = 0.9 * FULL_SCALE
"""The model is most accurate on loud input, especially in noise."""
DISCOUNT, GRAMMAR_SCALE = 0.5, 0.9
"""Vosk's own constants."""


class VoskRecognizer:
    """Decodes consecutive utterances, each independently of the others."""

    _sample_count: int
    """Samples of the current utterance decoded so far."""
    _peak: float

    def __init__(self, engine: SpeechEngine, phrases: Sequence[str]) -> None:
        self.has_alternatives = True
        """Whether the engine's last result was an n-best list."""
        self._engine = engine
        self._grammar = json.dumps(phrases, ensure_ascii=False)
        self._bigrams = BigramCounts(phrases)
        self._build_recognizer()
        self._reset_utterance()

    def rebuild_if_stale(self) -> None:
        """Free the grammar states that Vosk has cached, if they are many. Call between utterances."""
        if self._total_sample_count > DECODING.rebuild_seconds * RECOGNITION_RATE:
            self._build_recognizer()

    def decode_new_samples(self, utterance: Samples) -> None:
        """Decode the samples appended to `utterance` since the last call."""
        new_samples, self._sample_count = utterance[self._sample_count :], len(utterance)
        self._peak = float(np.abs(new_samples).max(initial=self._peak))
        # Add dither, since the model was not trained on digital silence.
        normalized = new_samples * (TARGET_PEAK / self._peak) + self._dither.standard_normal(len(new_samples))
        self._stream.accept_waveform(normalized.round().astype(np.int16))
        self._total_sample_count += len(new_samples)

    def get_partial_text(self) -> str:
        return str(json.loads(self._stream.get_partial_result()).get("partial", ""))

    def finish_utterance(self, utterance: Samples) -> list[Hypothesis]:
        """Return the hypotheses for `utterance`, best first, and reset for the next one."""
        self.decode_new_samples(utterance)
        # Vosk's timestamps are cumulative across utterances.
        start_seconds = (self._total_sample_count - self._sample_count) / RECOGNITION_RATE
        result = json.loads(self._stream.get_final_result())
        self._reset_utterance()
        self.has_alternatives = "alternatives" in result
        if not self.has_alternatives:
            return [Hypothesis(_read_words(result, start_seconds), 0.0)]
        _add_word_confidences(result["alternatives"])
        return [
            Hypothesis(_read_words(item, start_seconds), item["confidence"] - self._compute_grammar_score(item["text"]))
            for item in result["alternatives"]
        ]

    def discard_utterance(self) -> None:
        if self._sample_count:
            self._stream.discard_result()
            self._reset_utterance()

    def _build_recognizer(self) -> None:
        self._stream = self._engine.create_stream(self._grammar)
        self._total_sample_count = 0

    def _reset_utterance(self) -> None:
        self._dither = np.random.default_rng(0)
        self._sample_count, self._peak = 0, 1.0

    def _compute_grammar_score(self, text: str) -> float:
        """Return the language model's contribution to Vosk's score for `text`.

        Vosk backs off to unigrams for any word pair, and does not model phrase starts.
        """

        def get_probability(previous_word: str, word: str) -> float:
            unigram = DISCOUNT * self._bigrams.get_unigram_probability(word)
            if previous_word == BOUNDARY_TOKEN:
                return unigram
            bigram = DISCOUNT * self._bigrams.get_bigram_probability(previous_word, word)
            return max(bigram, (1 - DISCOUNT) * unigram)

        return GRAMMAR_SCALE * sum(math.log(get_probability(*pair)) for pair in list_bigrams(text))


def _read_words(result: dict[str, Any], start_seconds: float) -> tuple[RecognizedWord, ...]:
    def to_frame_index(seconds: float) -> int:
        return max(round((seconds - start_seconds) * RECOGNITION_RATE / FRAME_SAMPLES), 0)

    return tuple(
        RecognizedWord(word["word"], to_frame_index(word["start"]), to_frame_index(word["end"]), word["conf"])
        for word in result.get("result", ())
    )


def _add_word_confidences(alternatives: list[dict[str, Any]]) -> None:
    """Set each word's `conf` to the posterior of the `alternatives` that contain it, which Vosk omits in a list."""
    scores = np.array([item["confidence"] for item in alternatives])
    posteriors = np.exp(scores - np.logaddexp.reduce(scores)).tolist()
    totals, keyed_words = defaultdict[tuple[str, int], float](float), []
    for item, posterior in zip(alternatives, posteriors, strict=True):
        occurrences = Counter[str]()
        for word in item.get("result", ()):
            occurrences[word["word"]] += 1
            key = word["word"], occurrences[word["word"]]
            totals[key] += posterior
            keyed_words.append((key, word))
    for key, word in keyed_words:
        word["conf"] = totals[key]
