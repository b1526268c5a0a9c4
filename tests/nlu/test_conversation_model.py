"""The conversation model, and the reader of the language model that it is made from."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scripts.fitting.ngram_fst import NgramFst
from scripts.simulation.speech import get_model_directory
from voice_literature.nlu.bigrams import list_bigrams
from voice_literature.nlu.conversation_model import compute_conversation_cost
from voice_literature.nlu.grammar import get_word_list, list_slot_values
from voice_literature.nlu.intents import LOCAL_TABLE_TOPICS
from voice_literature.nlu.language_model import build_language_model
from voice_literature.nlu.lexicon import build_player_aliases

words = st.sampled_from(get_word_list("garbage_words") + get_word_list("common_garbage_words")) | st.text(max_size=8)


def compute_cost(text):
    return sum(compute_conversation_cost(*pair) for pair in list_bigrams(text))


@pytest.mark.parametrize(
    ("fluent", "homophone"),
    [
        ("am i improving or not", "am i improving are not"),
        ("i need that from you", "i need that from u"),
        ("shall we try", "shall we tried"),
        ("go on then", "go on been"),
    ],
)
def test_fluent_english_costs_less_than_what_sounds_like_it(fluent, homophone):
    assert compute_cost(fluent) + 2 < compute_cost(homophone)


@given(words, words, st.sampled_from(["rank", "suit", "half"]))
def test_no_neighboring_words_favor_a_card(before, after, slot):
    costs = {
        compute_conversation_cost(before, value) + compute_conversation_cost(value, after)
        for value in list_slot_values(slot)
    }
    assert len(costs) == 1
    assert 0 < costs.pop() < 60


def test_a_rare_name_costs_as_much_as_a_common_one():
    language_model = build_language_model(LOCAL_TABLE_TOPICS, build_player_aliases(("You", "John", "Xiomara")), "")
    assert language_model.compute_conversation_cost("ask", "john") == language_model.compute_conversation_cost(
        "ask", "xiomara"
    )


def test_the_speech_models_bigrams_are_read_with_their_back_off():
    fst = NgramFst(get_model_directory() / "graph" / "Gr.fst")
    unigrams, bigrams = fst.compute_probabilities(["", "thank", "you", "kettle"])
    assert bigrams[1, 2] > 0.5 > 0.05 > unigrams[2] > unigrams[3]
    assert 0 < bigrams[1, 3] < unigrams[3]
    assert np.all(bigrams.sum(axis=1) < 1.001)
