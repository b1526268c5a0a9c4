"""Tracking the background speech level."""

import math

from voice_literature.audio.asr.background_speech import BackgroundSpeechTracker
from voice_literature.audio.asr.parameters import BACKGROUND


def make_tracker(frames, decibels=60):
    tracker = BackgroundSpeechTracker()
    for _ in range(frames):
        tracker.advance_frame()
        tracker.record_voiced_frame(decibels)
    return advance_frames(tracker, 40)


def advance_frames(tracker, frames):
    for _ in range(frames):
        tracker.advance_frame()
    return tracker


def test_the_foreground_threshold_is_higher_with_a_short_history():
    assert (
        60
        < make_tracker(200).foreground_db
        < make_tracker(50).foreground_db
        < make_tracker(10).foreground_db
        == math.inf
    )


def test_background_speech_ends_after_a_gap_and_its_level_expires_later():
    tracker = make_tracker(200)
    assert tracker.is_ongoing
    assert not advance_frames(tracker, BACKGROUND.max_gap_frames).is_ongoing
    assert tracker.level_db == 60
    assert advance_frames(tracker, BACKGROUND.history_frames).level_db == math.inf


def test_discarded_frames_do_not_count_as_background_speech():
    tracker = make_tracker(200)
    tracker.discard_recent(240)
    assert (tracker.level_db, tracker.is_ongoing) == (math.inf, False)
