"""Read the unigrams and bigrams of a language model in OpenFst's `ngram` format, such as Vosk's `Gr.fst`."""

import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from voice_literature.nlu.bigrams import BOUNDARY_TOKEN

SYMBOL_TABLE_FLAGS = (1, 2)
BOUNDARY_LABEL = 0
"""The history label of a sentence's start. An end is a state's final weight."""


class NgramFst:
    """State 0 has the unigrams, and the states that follow it have the bigrams of one word each."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._labels = _read_header(file) | {BOUNDARY_TOKEN: BOUNDARY_LABEL}
            state_count, arc_count, final_count = _unpack_values(file, "QQQ")
            tree_bits, arc_bits, final_bits = (
                np.unpackbits(np.fromfile(file, np.uint8, -(-count // 64) * 8), count=count, bitorder="little")
                for count in (2 * state_count + 1, arc_count + state_count + 1, state_count)
            )
            history_labels = np.fromfile(file, "<i4", state_count + 1)
            self._arc_labels = np.fromfile(file, "<i4", arc_count)
            self._backoff_costs = np.fromfile(file, "<f4", state_count + 1)
            self._final_costs = np.full(state_count, np.inf)
            self._final_costs[final_bits == 1] = np.fromfile(file, "<f4", final_count)
            self._arc_costs = np.fromfile(file, "<f4", arc_count)
        # Both bit strings are unary codes: a zero ends each state's children or arcs.
        self._arc_offsets = np.flatnonzero(arc_bits == 0) - np.arange(state_count + 1)
        root_start, root_end = np.flatnonzero(tree_bits == 0)[:2]
        self._states = {int(history_labels[state]): state for state in range(1, root_end - root_start)}
        self._label_count = max(self._labels.values()) + 1

    def __contains__(self, word: str) -> bool:
        return word in self._labels

    def compute_probabilities(self, words: Sequence[str]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the unigram probabilities of `words`, and the (previous word, word) matrix of the bigram ones."""
        labels = [self._labels[word] for word in words]
        unigram_costs = self._get_costs(0)[labels]
        costs = np.tile(unigram_costs, (len(words), 1))
        for row, label in zip(costs, labels, strict=True):
            if state := self._states.get(label):
                listed_costs = self._get_costs(state)[labels]
                row[:] = np.where(np.isfinite(listed_costs), listed_costs, row + self._backoff_costs[state])
        return np.exp(-unigram_costs), np.exp(-costs)

    def _get_costs(self, state: int) -> NDArray[np.float64]:
        """Return the cost of each label in `state`, or infinity where it has no arc."""
        arcs, costs = slice(*self._arc_offsets[state : state + 2]), np.full(self._label_count, np.inf)
        costs[self._arc_labels[arcs]] = self._arc_costs[arcs]
        costs[BOUNDARY_LABEL] = self._final_costs[state]
        return costs


def _read_header(file: BinaryIO) -> dict[str, int]:
    """Return each word's label."""
    _unpack_values(file, "i")
    if (fst_type := _read_string(file)) != "ngram":
        raise ValueError(f"The FST's type is {fst_type!r}, not 'ngram'")
    _read_string(file)
    _, flags, *_ = _unpack_values(file, "iiQqqq")
    labels = {}
    for _ in filter(flags.__and__, SYMBOL_TABLE_FLAGS):
        _unpack_values(file, "i")
        _read_string(file)
        _, symbol_count = _unpack_values(file, "qq")
        labels = {_read_string(file): _unpack_values(file, "q")[0] for _ in range(symbol_count)}
    return labels


def _read_string(file: BinaryIO) -> str:
    return file.read(*_unpack_values(file, "i")).decode()


def _unpack_values(file: BinaryIO, layout: str) -> tuple[Any, ...]:
    return struct.unpack(f"<{layout}", file.read(struct.calcsize(f"<{layout}")))
