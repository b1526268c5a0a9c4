"""The training speech. Its licenses all allow the weights to be released under the MIT license.

It contains no command, so the model cannot learn to turn other speech into commands.
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import soxr

from scripts.benchmarks.hearing_voices import synthesize_text
from scripts.simulation import acoustics
from scripts.simulation.recordings import RecordingDataset
from scripts.simulation.speech import RATE, Signal
from voice_literature.nlu.grammar import get_word_list, list_topics
from voice_literature.nlu.phrasings import get_vocabulary
from voice_literature.rules.names import DEFAULT_NAMES

LINE_COUNTS = {
    **dict.fromkeys(("piper john", "piper ljspeech"), 600),
    **dict.fromkeys(("flite awb", "flite slt", "flite kal16"), 350),
}
"""Lines per voice. The test voices and three of the tuning voices are excluded."""
WORDS_PER_LINE = (1, 2, 3, 3, 4, 4, 5, 5, 6)
SOURCE_WEIGHTS = {"synthetic": 0.56, "words": 0.26, "sentences": 0.18}


class SpeechClip(NamedTuple):
    text: str | None
    sound: Signal


def generate_synthetic_clips() -> Iterator[SpeechClip]:
    """Yield synthesized random word sequences, half of whose words are in the game's vocabulary."""
    rng = random.Random(0)
    lists = (
        sorted(get_vocabulary(list_topics())),
        get_word_list("garbage_words"),
        get_word_list("common_garbage_words")[1:],
        get_word_list("entity_words"),
        (*DEFAULT_NAMES, *get_word_list("function_words"), *get_word_list("control_words")),
    )
    for voice, lines in LINE_COUNTS.items():
        for _ in range(lines):
            words = (rng.choice(rng.choice(lists)) for _ in range(rng.choice(WORDS_PER_LINE)))
            text = " ".join(word + rng.choice(("", "", "", "", ",")) for word in words)
            ended = text.rstrip(",") + rng.choice("..?")
            sound = synthesize_text(ended, voice, rng.choice((0.85, 1.0, 1.15)))
            yield SpeechClip(text, acoustics.trim_silence(sound / 32768))


class SpeechSampler:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        people, words = RecordingDataset("tuning"), defaultdict(list)
        for word, _, sound in people.load_words(lambda _: True):
            words[word].append(SpeechClip(word, acoustics.trim_silence(sound)))
        sentences = (*people.orders, *people.readings)
        self._groups = {
            "synthetic": [list(generate_synthetic_clips())],
            "words": list(words.values()),
            "sentences": [[SpeechClip(None, acoustics.trim_silence(item)) for item in sentences]],
        }
        """Each group of a kind is drawn equally often, so that no word becomes expected."""

    def sample_clip(self, max_samples: int) -> SpeechClip:
        """Return a clip of at most `max_samples`, at a random pitch, with a peak of 1."""
        rng = self._rng
        groups = self._groups[rng.choice(list(SOURCE_WEIGHTS), p=list(SOURCE_WEIGHTS.values()))]
        clips = groups[rng.integers(len(groups))]
        text, sound = clips[rng.integers(len(clips))]
        start = 0 if text else rng.integers(max(len(sound) - max_samples, 1))
        piece = soxr.resample(sound[start:][: 2 * max_samples], RATE * rng.uniform(0.85, 1.18), RATE)
        peak = np.abs(piece[:max_samples]).max()
        is_voice = peak > 0.2 * np.abs(sound).max()
        text = f"{text}…" if text and len(piece) > max_samples else text
        return SpeechClip(text, piece[:max_samples] / peak) if is_voice else self.sample_clip(max_samples)

    def sample_continuous_speech(self, length: int) -> Signal:
        """Return `length` samples of concatenated clips at equal power."""
        pieces: list[Signal] = []
        while sum(map(len, pieces)) < 3 * length // 2:
            piece = self.sample_clip(length).sound
            pieces.append(np.pad(piece / piece.std(), (0, int(self._rng.integers(RATE // 6)))))
        return np.concatenate(pieces)[self._rng.integers(length // 2) :][:length]
