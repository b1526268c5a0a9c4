"""Piper's real voices, verified with the real recognizer."""

import asyncio
import json
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np
import pytest
import vosk
from hypothesis import given, settings
from hypothesis import strategies as st

from scripts.simulation.natural_voices import install_cached_voices
from scripts.simulation.speech import get_model_directory
from tests.support.controller_harness import run_async_test
from tests.support.loopback import wait_until
from tests.support.matches import JANE, make_match, to_card
from voice_literature.audio.samples import PLAYBACK_RATE, RECOGNITION_RATE, resample_audio, to_pcm
from voice_literature.audio.tts.engine_process import EngineProcess
from voice_literature.audio.tts.natural_voices import MAX_CLAUSE_LENGTH, split_segments
from voice_literature.audio.tts.speech_output import SpeechOutput
from voice_literature.dialogue.events import DeviceLost, EventQueue, NoticeRaised, PlaybackFailed, PlaybackFinished
from voice_literature.dialogue.platform import IoConfig
from voice_literature.nlg.announcements import format_read_back
from voice_literature.nlg.messages import Message
from voice_literature.rules.moves import Ask
from voice_literature.settings.schema import Settings

NATURAL_SETTINGS = Settings(natural_voices=True)


class RecordingSpeaker:
    """A fake speaker that finishes playback instantly. `events` also logs each rendered text."""

    latency = speech_seconds_left = 0.0

    def __init__(self):
        self.clips, self.events = [], []

    def play(self, samples, *, is_speech=True):
        self.clips.append(samples.mean(axis=1))
        self.events.append("played")

    async def wait_for_speech_end(self):
        pass

    def stop(self):
        pass

    def pop_audio(self):
        sound, self.clips = np.concatenate(self.clips), []
        return sound


@pytest.fixture
def recording_speaker(tmp_path, monkeypatch):
    monkeypatch.setenv("VOICE_LITERATURE_HOME", str(tmp_path))
    speaker, original = RecordingSpeaker(), EngineProcess.synthesize_text

    def record_synthesis(engine, text, rate, voice):
        speech = original(engine, text, rate, voice)
        speaker.events.append(text)
        return speech

    monkeypatch.setattr(EngineProcess, "synthesize_text", record_synthesis)
    return speaker


@contextmanager
def open_output(speaker, *, is_owner=True):
    """Yield a `SpeechOutput` with `NATURAL_SETTINGS`, and the list of the events that it posts."""
    queue, events = EventQueue(), []
    queue.subscribe(events.append)
    with closing(SpeechOutput(queue, speaker, allow_natural_voices=is_owner)) as output:
        output.apply_config(IoConfig(NATURAL_SETTINGS))
        yield output, events


def list_notices(events):
    return [event.notice for event in events if isinstance(event, NoticeRaised)]


def transcribe_audio(sound):
    vosk.SetLogLevel(-1)
    phrases = [
        f"from {name} {rank} of {suit}"
        for name in ("jane", "priya", "hannah")
        for rank in ("three", "six", "queen")
        for suit in ("hearts", "spades", "clubs")
    ]
    recognizer = vosk.KaldiRecognizer(vosk.Model(str(get_model_directory())), RECOGNITION_RATE, json.dumps(phrases))
    recognizer.AcceptWaveform(to_pcm(resample_audio(np.pad(sound, 9600), PLAYBACK_RATE, RECOGNITION_RATE)).tobytes())
    return json.loads(recognizer.FinalResult())["text"]


def estimate_pitch(sound):
    """Return the median pitch of the loud frames, in hertz."""
    frames = sound[: len(sound) // 2400 * 2400].reshape(-1, 2400)
    loud = frames[frames.std(axis=1) > frames.std()]
    correlations = np.fft.irfft(np.abs(np.fft.rfft(loud, 4800)) ** 2)
    shortest, longest = PLAYBACK_RATE // 400, PLAYBACK_RATE // 70
    return np.median(PLAYBACK_RATE / (shortest + correlations[:, shortest:longest].argmax(axis=1)))


@run_async_test
async def test_onnx_runtime_collects_no_telemetry(tmp_path, monkeypatch, recording_speaker):
    with open_output(recording_speaker) as (output, _):
        install_cached_voices(tmp_path)
        for name in ("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"):
            monkeypatch.setenv(name, str(tmp_path))
        for name in ("CI", "ORT_DISABLE_TELEMETRY"):
            monkeypatch.delenv(name, raising=False)
        await output.play_message(Message.from_text("Your turn."))
        assert not list(tmp_path.rglob("*onnxruntime*"))


@run_async_test
async def test_an_answer_starts_from_a_prerendered_clause_and_each_bot_has_its_own_voice(tmp_path, recording_speaker):
    with open_output(recording_speaker) as (output, events):
        install_cached_voices(tmp_path)
        snapshot = make_match({0: "2H"}).get_snapshot(0)
        output.prefetch_predictions(snapshot)
        async with asyncio.timeout(120):
            while "From Hannah," not in recording_speaker.events:
                await asyncio.sleep(0.01)
        await output.play_message(format_read_back(Ask(0, to_card("6H"), JANE), snapshot))
        assert recording_speaker.events.count("From Jane,") == 1
        assert recording_speaker.events.index("played") < recording_speaker.events.index("six of hearts:")
        assert transcribe_audio(recording_speaker.pop_audio()) == "from jane six of hearts"

        pitches = []
        for seat, name in enumerate(("Jane", "Victor"), 1):
            move = Message.from_text("I would like the nine of diamonds.")
            await output.play_message(replace(move, seat_position=(seat, 6), speaker=name))
            pitches.append(estimate_pitch(recording_speaker.pop_audio()))
        assert pitches[0] > 1.4 * pitches[1]
        assert not list_notices(events)


@run_async_test
async def test_missing_voices_are_reported_once_and_fall_back_to_the_system_voice(recording_speaker):
    with open_output(recording_speaker) as (output, events):
        for _ in range(2):
            await output.play_message(Message.from_text("Jane, your turn."))
        assert recording_speaker.events == ["Jane, your turn.", "played", "played"]
        (notice,) = list_notices(events)
        assert notice.full.endswith("voice-literature voices install")


@run_async_test
async def test_a_corrupt_voice_falls_back_to_the_system_voice(tmp_path, recording_speaker):
    with open_output(recording_speaker) as (output, events):
        for path in install_cached_voices(tmp_path).glob("*.onnx"):
            size = path.stat().st_size
            path.unlink()
            with path.open("wb") as zeros:
                zeros.truncate(size)
        message = Message.from_text("Jane, your turn.")
        for result in (PlaybackFailed(), PlaybackFinished()):
            output.start_playback(message)
            await wait_until(lambda result=result: result in events)
        assert "natural voices have stopped" in list_notices(events)[0].full
        assert not any(isinstance(event, DeviceLost) for event in events)


@run_async_test
async def test_a_guest_never_starts_the_natural_voices(tmp_path, recording_speaker):
    with open_output(recording_speaker, is_owner=False) as (output, _):
        install_cached_voices(tmp_path)
        await output.play_message(Message.from_text("Jane, your turn."))
        assert recording_speaker.events == ["Jane, your turn.", "played"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["two,", "hearts:", "no.", "Jane", "asks", "whom?"]), min_size=1))
def test_segments_keep_every_word_and_the_first_is_one_clause(words):
    matches = [part for _, part in split_segments(" ".join(words))]
    assert " ".join(matches).rstrip(".").split() == " ".join(words).rstrip(".").split()
    assert all(word.isalpha() for word in matches[0].split()[:-1])
    assert max(map(len, matches)) <= MAX_CLAUSE_LENGTH
