"""Recorded speech and noise, split into a tuning half and a test half.

The external directory has `words/` (from Speech Commands, with `labels.jsonl`), `orders/` (from Picovoice's
speech-to-intent benchmark), `learners/` (from speechocean762), `household/` (from ESC-50), `noise/kitchen.flac` and
`talk/`. The licenses of `household/` and `noise/` do not allow fitting shipped weights on them.
"""

import json
import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
import soundfile

from scripts.simulation import acoustics
from scripts.simulation.speech import Signal

RECORDINGS_DIRECTORY = Path(
    os.environ.get("VOICE_LITERATURE_RECORDINGS") or Path(__file__).parents[3] / "shared" / "speech"
)
LEARNER_ID = slice(1, 5)
"""The speaker's digits in a speechocean762 file name."""


class RecordingDataset:
    def __init__(self, part: str, directory: Path = RECORDINGS_DIRECTORY) -> None:
        self._directory = directory
        self._split_index = int(part == "test")

    def load_words(self, predicate: Callable[[str], bool]) -> list[tuple[str, str, Signal]]:
        """List (word, speaker, samples) for the words matching `predicate`. The splits share no speaker."""
        lines = (self._directory / "words" / "labels.jsonl").read_text(encoding="utf-8").splitlines()
        return [
            (label["word"], label["speaker"], _read_samples(self._directory / "words" / label["file"]))
            for label in map(json.loads, lines)
            if predicate(label["word"]) and int(label["speaker"], 16) % 2 == self._split_index
        ]

    @cached_property
    def learners(self) -> list[tuple[str, Signal]]:
        """(speaker, samples) for everyday sentences by learners of English. The splits share no speaker."""
        paths = sorted(self._directory.glob("learners/*.flac"))
        speakers = sorted({path.name[LEARNER_ID] for path in paths})[self._split_index :: 2]
        return [(path.name[LEARNER_ID], _read_samples(path)) for path in paths if path.name[LEARNER_ID] in speakers]

    @cached_property
    def household(self) -> list[Signal]:
        return self._load_files("household/*.flac")

    @cached_property
    def orders(self) -> list[Signal]:
        return self._load_files("orders/*.flac")

    @cached_property
    def readings(self) -> list[Signal]:
        return self._load_files("talk/*.wav")

    @cached_property
    def kitchen(self) -> Signal:
        return np.array_split(_read_samples(self._directory / "noise" / "kitchen.flac"), 2)[self._split_index]

    @cached_property
    def background_speech(self) -> Signal:
        """All `orders`, trimmed, level-normalized and concatenated."""
        orders = map(acoustics.trim_silence, self.orders)
        return np.concatenate([order / order.std() for order in orders])

    def _load_files(self, pattern: str) -> list[Signal]:
        return [_read_samples(path) for path in sorted(self._directory.glob(pattern))[self._split_index :: 2]]


def _read_samples(path: Path) -> Signal:
    return np.asarray(soundfile.read(path)[0])
