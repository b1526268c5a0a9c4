"""A back-off bigram model of conversation, which scores the word sequences that the grammar lacks.

`python -m scripts.fitting.fit_conversation` fits it. Costs are negative natural log probabilities.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from voice_literature.nlu.grammar import get_word_table
from voice_literature.resources import LOCALE, get_grammar_directory

MODEL_FILE_NAME = "conversation_model.npz"
PLAYER_TOKEN = "{player}"
PLAYER_COST = math.log(5)
"""The cost of one name, given `PLAYER_TOKEN`."""
UNKNOWN_INDEX = 0
COST_STEP = 0.1
"""The unit of the stored costs."""


@dataclass(frozen=True, slots=True, eq=False)
class ConversationModel:
    token_indices: Mapping[str, int]
    unigram_costs: NDArray[np.uint8]
    backoff_costs: NDArray[np.int8]
    bigram_keys: NDArray[np.uint32]
    """Ascending. A key is the first token's index times the token count, plus the second token's index."""
    bigram_costs: NDArray[np.uint8]

    def compute_bigram_cost(self, previous_token: str, token: str) -> float:
        previous_index, index = (self.token_indices.get(item, UNKNOWN_INDEX) for item in (previous_token, token))
        key = np.uint32(previous_index * len(self.unigram_costs) + index)
        position = self.bigram_keys[:-1].searchsorted(key)
        if self.bigram_keys[position] == key:
            return COST_STEP * int(self.bigram_costs[position])
        return COST_STEP * (int(self.backoff_costs[previous_index]) + int(self.unigram_costs[index]))


def get_word_class(word: str) -> tuple[str, float]:
    """Return the token of `word`, and its cost given that token. A class is uniform, so that no card is favored."""
    return _get_word_classes().get(word, (word, 0.0))


@lru_cache(maxsize=4096)
def compute_conversation_cost(previous_word: str, word: str) -> float:
    """Return the cost of `word` after `previous_word`. The caller replaces a name with `PLAYER_TOKEN`."""
    (previous_token, _), (token, member_cost) = get_word_class(previous_word), get_word_class(word)
    return member_cost + _load_model().compute_bigram_cost(previous_token, token)


@cache
def _load_model(locale: str = LOCALE) -> ConversationModel:
    with np.load(get_grammar_directory(locale) / MODEL_FILE_NAME) as arrays:
        return ConversationModel(
            {token: index for index, token in enumerate(arrays["tokens"].tobytes().decode().split("\n"))},
            arrays["unigram_costs"],
            arrays["backoff_costs"],
            arrays["bigram_key_steps"].cumsum(dtype=np.uint32),
            arrays["bigram_costs"],
        )


@cache
def _get_word_classes() -> dict[str, tuple[str, float]]:
    classes = {f"{{{name}}}": words.split() for name, words in get_word_table("word_classes").items()}
    members = {word: (token, math.log(len(words))) for token, words in classes.items() for word in words}
    return members | {PLAYER_TOKEN: (PLAYER_TOKEN, PLAYER_COST)}
