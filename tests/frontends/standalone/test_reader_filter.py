"""Telling a screen reader's voice from the player's."""

import numpy as np
import pytest

from scripts.benchmarks.screen_reader import CommandCounter
from scripts.simulation.corpus import ON_TURN
from scripts.simulation.speech import get_model_directory
from voice_literature.audio.asr.speech_model import get_shared_model
from voice_literature.dialogue.events import SpeechActivity, SpeechRecognized
from voice_literature.frontends.standalone.reader_filter import ReaderSpeechFilter
from voice_literature.nlu.understanding import understand_typed

LOUD, DISTANT, SILENT = 0.3, 0.03, 0.001
PAUSE = (SILENT, 0.2)


def get_engine():
    return get_shared_model(get_model_directory())


def run_filter(text, *, before=(), after=((SILENT, 1),), is_enabled=True):
    """Return the events for an utterance of `text`. `before` and `after` are pairs of amplitude and seconds."""
    events = []
    reader_filter = ReaderSpeechFilter(events.append, lambda: is_enabled, get_engine)
    reader_filter.set_page_text(
        ["Jane: opponent, 9 cards.", "From Jane, nine of spades: yes.", "Say last question."], {"button": ["Resign"]}
    )

    def play_sounds(*sounds):
        for amplitude, seconds in sounds:
            for _ in range(round(seconds * 50)):
                reader_filter.add_block(np.full(320, amplitude, np.float32))

    play_sounds((SILENT, 1), *before, (LOUD, 0.1))
    reader_filter.post_threadsafe(SpeechActivity(is_speaking=True))
    play_sounds((LOUD, 0.5), PAUSE)
    reader_filter.post_threadsafe(SpeechRecognized(understand_typed(text, ON_TURN)))
    reader_filter.post_threadsafe(SpeechActivity())
    play_sounds(*after)
    return events


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("resign", {}),
        ("last question", {}),
        ("resign", {"before": [(DISTANT, 1)], "after": [(DISTANT, 1)]}),
        ("resign", {"after": [(LOUD, 0.04), (SILENT, 1)]}),
        ("resign", {"after": [(LOUD, 0.4)], "is_enabled": False}),
        ("Jane, nine of spades", {}),
        ("from Jane, five of spades", {"after": []}),
    ],
)
def test_a_players_command_passes_with_its_events_in_order(text, options):
    expected = [SpeechActivity(is_speaking=True), SpeechRecognized(understand_typed(text, ON_TURN)), SpeechActivity()]
    assert expected[1].hearing.intent
    assert run_filter(text, **options) == expected


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("resign", {"after": [PAUSE, (LOUD, 0.4)]}),
        ("resign", {"after": [PAUSE, (LOUD, 0.06), (LOUD / 5, 0.1), (SILENT, 1)]}),
        ("resign", {"before": [(LOUD, 0.4), (SILENT, 0.4)]}),
        ("Jane, nine of spades", {"after": [(LOUD, 0.3)]}),
        ("Jane opponent nine cards", {}),
        ("score button", {}),
    ],
)
def test_a_reading_is_rejected(text, options):
    assert run_filter(text, is_enabled=False)[1].hearing.intent
    assert run_filter(text, **options)[1].hearing.intent is None


def test_a_reading_that_is_misheard_as_a_command_is_rejected_and_a_similar_command_passes():
    counter = CommandCounter()
    for text in ("button Score", "button My hand"):
        assert not counter.play_reading([text], "slt")[1]
    for text in ("the score", "read my hand"):
        assert counter.play_reading([text], "slt")[1]


def test_the_utterance_stays_in_progress_while_its_hearing_is_held():
    assert run_filter("resign", after=[PAUSE]) == [SpeechActivity(is_speaking=True)]
