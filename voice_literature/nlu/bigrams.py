"""Unigram and bigram frequencies of a list of phrases."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

BOUNDARY_TOKEN = ""
"""Precedes the first word of a phrase and follows the last."""


class BigramCounts:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._bigram_counts = defaultdict[str, Counter[str]](Counter)
        """By previous word. Nested counters of interned words take less memory than one counter of pairs."""
        self._unigram_counts = Counter[str]()
        for phrase, count in Counter(phrases).items():
            for previous_word, word in list_bigrams(phrase):
                self._bigram_counts[previous_word][sys.intern(word)] += count
                self._unigram_counts[word] += count
        self._total = self._unigram_counts.total()

    def get_unigram_probability(self, word: str) -> float:
        """Return the relative frequency of `word`. Each phrase boundary counts as one token."""
        return self._unigram_counts[word] / self._total

    def get_bigram_probability(self, previous_word: str, word: str) -> float:
        counts = self._bigram_counts.get(previous_word)
        return counts[word] / self._unigram_counts[previous_word] if counts else 0.0


def list_bigrams(text: str) -> list[tuple[str, str]]:
    return list(pairwise((BOUNDARY_TOKEN, *text.split(), BOUNDARY_TOKEN)))
