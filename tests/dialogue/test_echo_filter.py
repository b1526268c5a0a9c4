"""Echo detection by transcript."""

import pytest

from voice_literature.dialogue.speech_monitor import TranscriptEchoFilter

ASK = "Priya asks Victor for the king of hearts: no."


def create_filter_after_message(text, *, is_complete):
    echo_filter = TranscriptEchoFilter()
    echo_filter.start_message(0, text)
    echo_filter.end_message(3, is_complete=is_complete)
    return echo_filter


@pytest.mark.parametrize(
    ("text", "start_time", "is_echo"),
    [
        ("ask victor for the king of hearts", 0.3, True),
        ("victor king of hearts", 0.3, True),
        ("victor queen of hearts", 0.3, False),
        ("victor king of hearts", 3.1, False),
        ("no", 2.8, False),
    ],
)
def test_speech_during_a_message_that_only_repeats_it_is_echo(text, start_time, is_echo):
    assert create_filter_after_message(ASK, is_complete=True).is_echo(text, start_time=start_time, now=4) is is_echo


def test_a_barge_in_may_repeat_the_words_of_the_message():
    assert not create_filter_after_message(ASK, is_complete=False).is_echo(
        "victor king of hearts", start_time=2.9, now=4
    )
    assert create_filter_after_message("Yes.", is_complete=False).is_echo("yes", start_time=2.9, now=4)
