"""The system speech engine's output, recovery and cleanup."""

import sys
from contextlib import suppress
from itertools import pairwise

import numpy as np
import psutil
import pytest

from voice_literature.audio.device_errors import DeviceError
from voice_literature.audio.samples import PLAYBACK_RATE
from voice_literature.audio.tts.synthesizer import Synthesizer, scale_tempo
from voice_literature.nlg.messages import format_device_error

ASK = "Priya asks Victor for the king of hearts: no."


@pytest.fixture(scope="module")
def voice():
    with Synthesizer() as voice:
        yield voice


def get_duration(samples):
    return len(samples) / PLAYBACK_RATE


def estimate_pitch(samples):
    """Return the median pitch of the loud frames in hertz, by autocorrelation."""
    frames = samples[: len(samples) // 2048 * 2048].reshape(-1, 2048)
    loud = frames[frames.std(axis=1) > frames.std()]
    correlations = np.fft.irfft(np.abs(np.fft.rfft(loud, 4096)) ** 2)
    return PLAYBACK_RATE / np.median(150 + correlations[:, 150:800].argmax(axis=1))


def test_speech_starts_and_ends_with_no_silence(voice):
    samples = voice.render_text(ASK)
    edge = PLAYBACK_RATE // 40
    assert 1.5 < get_duration(samples) < 5
    assert min(np.abs(samples[:edge]).max(), np.abs(samples[-edge:]).max()) > 0.002


def test_450_words_a_minute_take_half_the_time_of_190_or_less(voice):
    assert get_duration(voice.render_text(ASK, 450)) < 0.55 * get_duration(voice.render_text(ASK, 190))


def test_a_higher_pitch_takes_the_same_time(voice):
    plain, high = voice.render_text(ASK), voice.render_text(ASK, pitch=1.19)
    assert estimate_pitch(high) / estimate_pitch(plain) == pytest.approx(1.19, abs=0.08)
    assert get_duration(high) == pytest.approx(get_duration(plain), rel=0.15)


def test_rapid_consecutive_renders_are_never_truncated(voice):
    lengths = [get_duration(voice.render_text(f"{ASK} {'.' * count}")) for count in range(1, 30)]
    assert min(lengths) > 0.8 * get_duration(voice.render_text(ASK))
    assert voice.restart_count == 0


@pytest.mark.parametrize("name", ["[[rate 500]]", "<rate speed='10'/>", "\x01450S"])
def test_a_name_can_not_command_the_engine(voice, name):
    assert get_duration(voice.render_text(f"{name} {ASK}")) > get_duration(voice.render_text(ASK))


def test_text_with_nothing_to_say_is_silence(voice):
    assert len(voice.render_text("<> \x00...")) == 0


def test_a_voice_is_chosen_by_part_of_its_name_in_any_case(voice):
    name = max(voice.list_voices(), key=len)
    assert voice.find_voice(name[1:].upper()) == name
    assert voice.find_voice("no such voice") is None
    assert len(voice.render_text(ASK, voice="no such voice"))


def test_a_crashed_engine_is_replaced_and_the_sentence_is_not_lost():
    with Synthesizer() as voice:
        voice.check_engine()
        # On Windows the engine is the child of a launcher.
        engine = psutil.Process(voice.process_id)
        for process in (*engine.children(), engine):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        assert len(voice.render_text(ASK))
        assert voice.restart_count == 1


@pytest.mark.skipif(sys.platform == "win32", reason="the engine runs under a launcher there")
def test_a_hung_engine_is_replaced_and_the_sentence_is_not_lost():
    with Synthesizer(render_timeout=1.5) as voice:
        voice.list_voices()
        hung = psutil.Process(voice.process_id)
        hung.suspend()
        assert len(voice.render_text(ASK))
        assert not hung.is_running()


def test_a_missing_engine_raises_an_error_with_the_platforms_remedy():
    with Synthesizer([sys.executable, "-c", "raise OSError"]) as voice, pytest.raises(DeviceError) as error_info:
        voice.render_text(ASK)
    assert error_info.value.message == format_device_error("voice.missing")


def test_the_voice_prints_nothing_and_leaves_no_file_or_process(capfd, caplog, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with Synthesizer() as voice:
        voice.render_text(ASK)
        child = psutil.Process(voice.process_id)
        assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not child.is_running()
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr() == ("", "")
    assert not caplog.text or sys.platform != "linux"


def test_each_rate_up_to_700_words_per_minute_is_faster_at_the_same_pitch(voice):
    renders = [voice.render_text(ASK, rate) for rate in (340, 390, 450, 520, 600, 700)]
    assert all(len(fast) < 0.95 * len(slow) for slow, fast in pairwise(renders))
    assert estimate_pitch(renders[-1]) == pytest.approx(estimate_pitch(renders[0]), rel=0.2)


@pytest.mark.parametrize("speed", [0.4, 0.95, 1.05, 1.6, 4.5])
def test_a_change_of_speed_keeps_a_tone_smooth_and_at_its_pitch(speed):
    tone = np.sin(2 * np.pi * 110 * np.arange(PLAYBACK_RATE) / PLAYBACK_RATE).astype(np.float32)
    changed = scale_tempo(tone, PLAYBACK_RATE, speed)
    assert len(changed) == round(PLAYBACK_RATE / speed)
    assert np.abs(np.fft.rfft(changed, PLAYBACK_RATE)).argmax() == pytest.approx(110, abs=2)
    assert np.abs(np.diff(changed[: -PLAYBACK_RATE // 20])).max() < 0.02


def test_a_failing_engines_stderr_is_logged_without_the_spoken_text(caplog):
    failing = "print(2, '[]', sep='\\n', end='', flush=True); exit('no driver\\n' + input())"
    with Synthesizer([sys.executable, "-c", failing]) as voice, pytest.raises(DeviceError):
        voice.render_text(ASK)
    assert "no driver" in caplog.text
    assert "hearts" not in caplog.text
