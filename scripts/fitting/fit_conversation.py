"""Fit the conversation model: the speech model's own English bigrams, adapted to sentences that players say.

Run it after `fit_intents`, whose sentences add to the recognizer's vocabulary.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from scripts.benchmarks.prompt_labels import NAMES
from scripts.fitting.labeled_sentences import FITTED_PARTS, load_labeled_cases, split_spoken_words
from scripts.fitting.ngram_fst import NgramFst
from scripts.simulation.speech import get_model_directory
from voice_literature.nlu.bigrams import BOUNDARY_TOKEN
from voice_literature.nlu.conversation_model import (
    COST_STEP,
    MODEL_FILE_NAME,
    PLAYER_TOKEN,
    UNKNOWN_INDEX,
    get_word_class,
)
from voice_literature.nlu.grammar import list_topics
from voice_literature.nlu.language_model import UNKNOWN_TOKEN, build_language_model
from voice_literature.nlu.lexicon import build_player_aliases
from voice_literature.resources import get_grammar_directory

UNKNOWN_PROBABILITY = 2e-4
PRIOR_COUNT, PRIOR_COUNT_PER_BIGRAM = 8.0, 1.5
"""After a word, the English model counts as the first, plus the second for each distinct word that followed it."""
SENTENCE_UNIGRAM_WEIGHT = 0.3
MIN_LOG_RATIO = 1.0
"""A bigram is stored only if it is more probable than its back-off estimate by this much."""

type Probabilities = NDArray[np.float64]


def load_english_model(words: Sequence[str]) -> tuple[list[str], Probabilities, Probabilities]:
    """Return the tokens of `words`, with their unigram and bigram probabilities in general English."""
    fst = NgramFst(get_model_directory() / "graph" / "Gr.fst")
    words = [word for word in words if word in fst and word != UNKNOWN_TOKEN]
    word_unigrams, word_bigrams = fst.compute_probabilities(words)
    names = {name.lower() for name in NAMES[1:]}
    word_tokens = [PLAYER_TOKEN if word in names else get_word_class(word)[0] for word in words]
    tokens = [UNKNOWN_TOKEN, *sorted(set(word_tokens))]
    membership = np.equal.outer(word_tokens, tokens).astype(float)
    unigrams = word_unigrams @ membership
    unigrams[UNKNOWN_INDEX] = UNKNOWN_PROBABILITY
    bigrams = (membership.T * word_unigrams) @ word_bigrams @ membership / unigrams[:, None]
    bigrams[UNKNOWN_INDEX], bigrams[:, UNKNOWN_INDEX] = unigrams, UNKNOWN_PROBABILITY
    return tokens, unigrams, bigrams


def count_bigrams(sentences: Sequence[Sequence[str]], tokens: Sequence[str]) -> Probabilities:
    token_indices, counts = {token: index for index, token in enumerate(tokens)}, np.zeros((len(tokens), len(tokens)))
    for words in sentences:
        indices = (token_indices.get(get_word_class(word)[0]) for word in (BOUNDARY_TOKEN, *words, BOUNDARY_TOKEN))
        for previous_index, index in pairwise(indices):
            if previous_index and index:
                counts[previous_index, index] += 1
    return counts


def quantize_costs(probabilities: Probabilities, dtype: type[np.integer]) -> NDArray[np.integer]:
    limits = np.iinfo(dtype)
    return np.asarray(np.round(-np.log(probabilities) / COST_STEP).clip(limits.min, limits.max), dtype)


def main() -> None:
    sentences = [split_spoken_words(case.text) for case in load_labeled_cases(*FITTED_PARTS)]
    phrases = build_language_model(tuple(list_topics()), build_player_aliases(NAMES), "").build_recognizer_phrases()
    tokens, unigrams, bigrams = load_english_model(sorted({BOUNDARY_TOKEN, *" ".join(phrases).split()}))
    counts = count_bigrams(sentences, tokens)
    # Words that players use more than other speakers become more probable after every word.
    adapted_unigrams = unigrams + SENTENCE_UNIGRAM_WEIGHT * (counts.sum(axis=0) / counts.sum() - unigrams)
    bigrams *= adapted_unigrams / unigrams
    prior_counts = PRIOR_COUNT + PRIOR_COUNT_PER_BIGRAM * np.count_nonzero(counts, axis=1, keepdims=True)
    bigrams = counts + prior_counts * bigrams / bigrams.sum(axis=1, keepdims=True)
    bigrams /= bigrams.sum(axis=1, keepdims=True)
    ratios = bigrams / adapted_unigrams
    backoffs = np.median(ratios, axis=1)
    keys = np.flatnonzero(np.log(ratios / backoffs[:, None]) > MIN_LOG_RATIO)
    np.savez_compressed(
        get_grammar_directory() / MODEL_FILE_NAME,
        tokens=np.frombuffer("\n".join(tokens).encode(), np.uint8),
        unigram_costs=quantize_costs(adapted_unigrams, np.uint8),
        backoff_costs=quantize_costs(backoffs, np.int8),
        bigram_key_steps=np.diff(keys, prepend=0).astype(np.uint32),
        bigram_costs=quantize_costs(bigrams.ravel()[keys], np.uint8),
    )
    print(f"{len(sentences)} sentences, {len(tokens)} tokens, {len(keys)} bigrams")


if __name__ == "__main__":
    main()
