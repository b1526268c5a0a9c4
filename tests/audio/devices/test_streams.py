"""Mixing and channel layouts, driven by simulated PortAudio callbacks."""

import gc
from types import SimpleNamespace

import numpy as np
import pytest

from voice_literature.audio.devices.microphone import LevelMeter, Microphone
from voice_literature.audio.devices.speaker import MAX_UNDERRUNS, Speaker
from voice_literature.audio.samples import PLAYBACK_RATE, RECOGNITION_RATE, StreamResampler
from voice_literature.nlg.messages import format_device_error, format_sentence

TIMES = SimpleNamespace(currentTime=0, outputBufferDacTime=0)


@pytest.fixture(autouse=True)
def restore_gc_thresholds():
    """These speakers are never closed, and may be left in mid-speech."""
    thresholds = gc.get_threshold()
    yield
    gc.set_threshold(*thresholds)


def make_constant_signal(left, right, seconds=0.1):
    return np.full((int(seconds * PLAYBACK_RATE), 2), (left, right), np.float32)


def make_speaker(rate):
    speaker = Speaker()
    speaker.rate = rate
    return speaker


def render_blocks(speaker, blocks, channels=2, *, has_underrun=False):
    output = np.ones((blocks, speaker.rate // 100, channels), np.float32)
    for block in output:
        speaker._process_block(block, TIMES, has_underrun)
    return output.reshape(-1, channels)


@pytest.mark.parametrize("rate", [8000, 16000, 44100, 96000])
@pytest.mark.parametrize(("channels", "levels"), [(1, [0.3]), (2, [0.4, 0.2]), (6, [0.4, 0.2, 0, 0, 0, 0])])
def test_sound_keeps_its_length_and_sides_on_any_speaker(rate, channels, levels):
    speaker = make_speaker(rate)
    speaker.play(make_constant_signal(0.4, 0.2))
    output = render_blocks(speaker, 20, channels)
    assert output[rate // 20] == pytest.approx(levels, abs=0.01)
    assert np.count_nonzero(output[:, 0]) == pytest.approx(rate / 10, abs=2)


def test_speech_clips_are_queued_and_a_cue_is_mixed_over_them():
    speaker = make_speaker(PLAYBACK_RATE)
    speaker.play(make_constant_signal(0.1, 0.1, 0.105))
    speaker.play(make_constant_signal(0.2, 0.2, 0.095))
    speaker.play(make_constant_signal(0.4, 0.4, 0.05), is_speech=False)
    expected = np.repeat([0.5, 0.1, 0.2, 0], [2400, 2640, 4560, 480])
    assert render_blocks(speaker, 21)[:, 0] == pytest.approx(expected)


def test_only_repeated_underruns_during_speech_request_a_larger_buffer():
    speaker = make_speaker(PLAYBACK_RATE)
    render_blocks(speaker, 2 * MAX_UNDERRUNS, has_underrun=True)
    speaker.play(make_constant_signal(0.5, 0.5))
    render_blocks(speaker, MAX_UNDERRUNS - 1, has_underrun=True)
    assert not speaker.needs_reopening
    render_blocks(speaker, 1, has_underrun=True)
    assert speaker.needs_reopening


def test_no_full_garbage_collection_runs_during_speech():
    def count_full_collections():
        count = gc.get_stats()[2]["collections"]
        _ = [[] for _ in range(1_000_000)]
        return gc.get_stats()[2]["collections"] - count

    speaker = make_speaker(PLAYBACK_RATE)
    speaker.play(make_constant_signal(0.5, 0.5))
    render_blocks(speaker, 1)
    assert count_full_collections() == 0
    render_blocks(speaker, 20)
    assert count_full_collections() > 0


def test_stopping_fades_speech_within_a_block_and_drops_queued_clips():
    speaker = make_speaker(PLAYBACK_RATE)
    speaker.play(make_constant_signal(0.5, 0.5))
    speaker.play(make_constant_signal(0.5, 0.5))
    render_blocks(speaker, 2)
    speaker.stop()
    output = render_blocks(speaker, 30)[:, 0]
    assert not output[PLAYBACK_RATE // 100 :].any()
    assert np.abs(np.diff(output)).max() < 0.01


@pytest.mark.parametrize("rate", [8000, 16000, 22050, 44100, 96000])
def test_a_microphone_of_any_rate_with_one_live_channel_keeps_its_pitch(rate):
    resample, captured = StreamResampler(), []
    microphone = Microphone(lambda *block: captured.append(resample(*block)))
    microphone.rate = rate
    tone = np.sin(2 * np.pi * 440 * np.arange(2 * rate) / rate)
    for block in np.array_split(np.outer(tone, [0, 1]).astype(np.float32), 200):
        microphone._process_block(block, TIMES, False)
    assert np.abs(np.fft.rfft(np.concatenate(captured)[:RECOGNITION_RATE])).argmax() == 440


@pytest.mark.parametrize(
    ("peak", "expected"),
    [
        (0, format_device_error("microphone.silent")),
        (0.003, format_sentence("devices.microphone.quiet")),
        (0.3, None),
        (1, format_sentence("devices.microphone.clipping")),
    ],
)
def test_a_bad_microphone_level_gets_the_matching_warning(peak, expected):
    level = LevelMeter()
    for _ in range(50):
        level.measure_block(np.array([0, -peak], np.float32))
    assert level.get_warning() == expected
