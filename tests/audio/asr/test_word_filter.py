"""Separating the player's words from background speech."""

from voice_literature.audio.asr.word_filter import ForegroundWordFilter
from voice_literature.nlu.hypotheses import Hypothesis, RecognizedWord
from voice_literature.nlu.language_model import LanguageModel

BACKGROUND_DB = 60
LANGUAGE_MODEL = LanguageModel(["jane nine of spades", "go"], [], {}, ())


def filter_words(**levels):
    """`levels` maps each one-frame word to its decibels above the background speech."""
    words = tuple(RecognizedWord(text, index, index + 1) for index, text in enumerate(levels))
    word_filter = ForegroundWordFilter(
        [BACKGROUND_DB + db for db in levels.values()], BACKGROUND_DB, LANGUAGE_MODEL.compute_grammar_cost
    )
    return word_filter.select_player_words(Hypothesis(words, 0.0)).text


def test_background_words_are_dropped_in_any_position():
    text = filter_words(large=-3, jane=14, milk=-1, nine=15, of=9, spades=12, go=-4)
    assert text == "jane nine of spades"


def test_a_soft_word_that_belongs_in_the_command_is_kept():
    assert filter_words(jane=14, nine=15, of=-5, spades=12) == "jane nine of spades"


def test_a_loud_word_is_kept_though_it_spoils_the_command():
    assert filter_words(jane=14, had=12, nine=15, of=9, spades=12) == "jane had nine of spades"


def test_a_command_from_the_background_speaker_is_dropped():
    assert filter_words(go=-15) == ""
