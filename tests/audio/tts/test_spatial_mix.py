"""Panning, pitch, cues and chunking of rendered messages."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from voice_literature.audio.samples import PLAYBACK_RATE
from voice_literature.audio.tts.cues import synthesize_cue
from voice_literature.audio.tts.spatial_mix import (
    MAX_CHUNK_LENGTH,
    compute_pan,
    compute_pitch,
    render_message,
    split_chunks,
)
from voice_literature.audio.tts.synthesizer import Synthesizer
from voice_literature.nlg.messages import Message, MessageStyle, SoundCue
from voice_literature.rules.ruleset import TABLE_SIZES
from voice_literature.settings.schema import Settings

ASK = Message("Jane asks Victor for the two of clubs: no.", "Jane, Victor: no.", "J V n")


@pytest.fixture(scope="module")
def render_stereo():
    with Synthesizer() as voice:
        yield lambda message, **settings: render_message(message, Settings(**settings), voice)


@pytest.mark.parametrize("seats", TABLE_SIZES)
def test_each_seat_has_a_distinct_pan_from_left_to_right_and_a_distinct_pitch(seats):
    seat_positions = [(seat, seats) for seat in range(1, seats)]
    pans = [compute_pan(seat_position) for seat_position in seat_positions]
    assert pans == sorted(set(pans))
    assert (pans[0], pans[-1]) == (-1, 1)
    assert len({compute_pitch(seat_position) for seat_position in (None, *seat_positions)}) == seats


def test_opponents_are_higher_than_the_game_and_teammates_lower():
    assert [compute_pitch((seat, 6)) > 1 for seat in range(1, 6)] == [True, False, True, False, True]


def test_the_seat_on_the_left_is_louder_in_the_left_ear_but_reaches_both(render_stereo):
    left, right = render_stereo(replace(ASK, seat_position=(1, 6))).std(axis=0)
    assert 3 < left / right < 10


def test_mono_is_the_same_in_both_ears(render_stereo):
    samples = render_stereo(replace(ASK, seat_position=(1, 6), cue=SoundCue.MISS), mono=True)
    assert np.array_equal(samples[:, 0], samples[:, 1])


def test_with_seat_voices_off_every_seat_sounds_alike(render_stereo):
    first, last = (replace(ASK, seat_position=(seat, 6)) for seat in (1, 4))
    settings = {"mono": True, "seat_voices": False}
    assert np.array_equal(render_stereo(first, **settings), render_stereo(last, **settings))


def test_a_cue_does_not_delay_the_words_and_has_its_own_volume(render_stereo):
    words = render_stereo(ASK, voice_volume=50)
    assert np.allclose(2 * words, render_stereo(ASK))
    cue = render_stereo(ASK.attach_cue(SoundCue.HIT), voice_volume=50, cue_volume=100) - words
    assert np.allclose(render_stereo(ASK.attach_cue(SoundCue.HIT), cue_volume=50) - 2 * words, cue / 2, atol=1e-6)
    assert 0.1 < np.abs(cue).max() < 0.3


def test_the_loudest_message_does_not_clip(render_stereo):
    loudest = replace(ASK, seat_position=(1, 6), cue=SoundCue.CLAIM_WON)
    assert np.abs(render_stereo(loudest, cue_volume=100)).max() < 1


def test_the_braille_style_is_spoken_as_the_brief_one(render_stereo):
    assert np.array_equal(render_stereo(ASK, style=MessageStyle.BRAILLE), render_stereo(ASK, style=MessageStyle.BRIEF))
    assert len(render_stereo(ASK, style=MessageStyle.BRIEF)) < len(render_stereo(ASK))


def test_a_drill_speeds_a_message_up_as_far_as_the_top_rate(render_stereo):
    assert len(render_stereo(replace(ASK, speed=1.5))) < 0.8 * len(render_stereo(ASK))
    assert np.array_equal(render_stereo(replace(ASK, speed=3), rate=700), render_stereo(ASK, rate=700))


def test_cues_are_short_free_of_clicks_and_unlike_each_other():
    for cue in SoundCue:
        samples = synthesize_cue(cue)
        assert len(samples) <= 0.4 * PLAYBACK_RATE
        assert max(abs(samples[0]), abs(samples[-1]), np.abs(np.diff(samples)).max()) < 0.06
    for one, other in combinations(map(synthesize_cue, SoundCue), 2):
        length = min(len(one), len(other))
        assert np.corrcoef(one[:length], other[:length])[0, 1] < 0.8


def test_a_long_message_is_split_between_sentences_and_keeps_every_word():
    text = "Ask one opponent for one card. " * 40
    parts = split_chunks(text)
    assert " ".join(parts) == text.strip()
    assert all(len(part) <= MAX_CHUNK_LENGTH and part.endswith(".") for part in parts)


def test_the_end_of_a_line_is_heard_as_the_end_of_a_sentence():
    assert split_chunks("1, continue\n\n2, new game?\n") == ["1, continue. 2, new game?"]
