"""The club rules' phrases, spoken to the real recognizer."""

import numpy as np
import pytest

from scripts.simulation.speech import generate_silence, get_model_directory, synthesize_speech
from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.nlu.intents import Context, Intent
from voice_literature.rules.cards import Deck, HalfSuit

CONTEXT = Context(("table", "settings", "always"), ("You", "Jane", "Victor", "Priya"), deck=Deck.SEVENS_AND_JOKERS)


@pytest.fixture(scope="module")
def transcriber():
    return Transcriber(get_model_directory())


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("fish rules", Intent("set", option="rules", value="fish")),
        ("use sevens and jokers", Intent("set", option="deck", value="sevens-and-jokers")),
        ("claim sevens and jokers", Intent("claim", half_suit=HalfSuit.SEVENS)),
        ("claim sevens", Intent("claim", half_suit=HalfSuit.SEVENS)),
        ("same deal, sides swapped", Intent("same_deal", value="swapped")),
        ("swap sides", Intent("same_deal", value="swapped")),
        ("same deal again", Intent("same_deal")),
    ],
)
def test_a_club_phrase_is_recognized(transcriber, words, expected):
    transcriber.reset()
    transcriber.listen_for(CONTEXT)
    samples = np.concatenate([generate_silence(0.4), synthesize_speech(words, "rms"), generate_silence(0.4)])
    hearings = (*transcriber.feed(samples), *transcriber.flush())
    assert [hearing.intent for hearing in hearings] == [expected]
