"""Simulates acoustic echo from loudspeakers, and the input pipeline under it, on a virtual clock."""

import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scripts.simulation.speech import Pcm, Signal
from voice_literature.audio.pipeline import InputPipeline, PipelineEvent, PipelineNotice
from voice_literature.audio.samples import (
    FRAME_SAMPLES,
    PLAYBACK_RATE,
    RECOGNITION_RATE,
    Samples,
    create_silence,
    resample_audio,
)
from voice_literature.audio.tts.spatial_mix import render_message
from voice_literature.audio.tts.synthesizer import Synthesizer
from voice_literature.dialogue.barge_in import BargeInPolicy
from voice_literature.dialogue.events import SpeechActivity
from voice_literature.nlg.messages import Message, SoundCue
from voice_literature.nlu.intents import Context, Hearing
from voice_literature.rules.names import assign_seat_names
from voice_literature.settings.schema import Settings


class EchoPath:
    """One impulse response per loudspeaker, so the echo depends on the stereo position."""

    def __init__(
        self,
        *,
        seed: int = 0,
        delay: float = 0.08,
        gain: float = 0.5,
        decay: float = 0.3,
        hiss: float = 0.001,
        overdrive: float = 0.0,
    ) -> None:
        self._rng = np.random.default_rng(seed)
        self._impulse_responses = (
            np.stack([self._generate_impulse_response(delay, decay) for _ in "LR"], axis=1) * gain / 2**0.5
        )
        self._spectra: dict[int, NDArray[np.complex128]] = {}
        self._hiss = hiss
        self._overdrive = overdrive
        self._echo_tail = np.zeros(len(self._impulse_responses))

    def capture_echo(self, played: Samples) -> Samples:
        """Return the microphone signal for 16 kHz stereo `played`. The tail carries into the next call."""
        hiss = self._rng.normal(0, self._hiss, len(played))
        if not played.any():
            self._echo_tail = np.concatenate([self._echo_tail, np.zeros(len(played))])
            echo, self._echo_tail = np.split(self._echo_tail, [len(played)])
            return (echo + hiss).astype(np.float32)
        if self._overdrive:
            played = np.tanh(played * self._overdrive) / self._overdrive**0.5
        size = 1 << (len(played) + len(self._impulse_responses)).bit_length()
        if size not in self._spectra:
            self._spectra[size] = np.fft.rfft(self._impulse_responses, size, axis=0)
        spectra = np.fft.rfft(played, size, axis=0) * self._spectra[size]
        echo = np.fft.irfft(spectra.sum(axis=1), size)[: len(played) + len(self._impulse_responses)]
        echo[: len(self._echo_tail)] += self._echo_tail
        self._echo_tail = echo[len(played) :]
        return (echo[: len(played)] + hiss).astype(np.float32)

    def _generate_impulse_response(self, delay: float, decay: float) -> Signal:
        """Generate a direct impulse and a tail with half its energy that falls 60 dB in `decay` seconds."""
        length = int(decay * RECOGNITION_RATE)
        tail = self._rng.normal(size=length) * 10 ** (-3 * np.arange(length) / length)
        tail *= 0.5**0.5 / np.linalg.norm(tail)
        direct = self._rng.integers(40)
        tail[: direct + 30] = 0
        tail[direct] = 1
        return np.concatenate([np.zeros(int(delay * RECOGNITION_RATE)), tail / 1.5**0.5])


class JitteryEchoPath:
    """An echo path whose delay jumps ten times a second, which no canceler can track."""

    def __init__(self) -> None:
        self._echo_paths = [EchoPath(seed=seed, delay=0.05 + 0.017 * seed) for seed in range(4)]
        self._rng = random.Random(0)
        self._block_count = 0

    def capture_echo(self, played: Samples) -> Samples:
        if self._block_count % 5 == 0:
            self._rng.shuffle(self._echo_paths)
        self._block_count += 1
        captured = [echo_path.capture_echo(played) for echo_path in self._echo_paths]
        return captured[0]


class EchoSimulation:
    """The real input pipeline and barge-in policy, with simulated acoustics and time."""

    BLOCK = 2 * FRAME_SAMPLES

    def __init__(
        self, model: Path, context: Context, acoustics: EchoPath | JitteryEchoPath, **pipeline_options: Any
    ) -> None:
        self.acoustics = acoustics
        self.now = 0.0
        self.hearings: list[Hearing] = []
        self.notices: list[Message] = []
        self._context = context
        self._barge_in = BargeInPolicy()
        self.pipeline = InputPipeline(self._on_event, **pipeline_options)
        self.pipeline.listen_for(context)
        self.pipeline.load_model(model)
        self.pipeline.reset_echo_state(headphones=False)
        self._pending_speech = create_silence(0)

    def schedule_player_speech(self, samples: Pcm, after: float = 0.0) -> None:
        """Start the 16-bit `samples` `after` seconds from now."""
        self._pending_speech = np.concatenate([create_silence(int(after * RECOGNITION_RATE)), samples / 32768])

    def play_game_speech(self, stereo: Samples) -> float | None:
        """Play 48 kHz `stereo`. Return the seconds until barge-in, or None if uninterrupted."""
        samples = resample_audio(stereo, PLAYBACK_RATE, RECOGNITION_RATE)
        start_time = self.now
        initial_command_count = len(self.commands)
        for start in range(0, len(samples), self.BLOCK):
            if self._barge_in.should_interrupt(self.now, self._context) or len(self.commands) > initial_command_count:
                return self.now - start_time
            self._process_block(samples[start : start + self.BLOCK])
        return None

    def play_silence(self, seconds: float) -> None:
        for _ in range(int(seconds * RECOGNITION_RATE / self.BLOCK)):
            self._process_block(np.zeros((0, 2), np.float32))

    @property
    def commands(self) -> list[Hearing]:
        return [hearing for hearing in self.hearings if hearing.intent]

    def _process_block(self, output_block: Samples) -> None:
        played = np.pad(output_block, ((0, self.BLOCK - len(output_block)), (0, 0)))
        captured = self.acoustics.capture_echo(played)
        player_block, self._pending_speech = (self._pending_speech[: self.BLOCK], self._pending_speech[self.BLOCK :])
        captured[: len(player_block)] += player_block
        self.now += self.BLOCK / RECOGNITION_RATE
        self.pipeline.add_playback_block(played, RECOGNITION_RATE, len(output_block) > 0)
        self.pipeline.process_microphone_block(captured.clip(-1, 1), RECOGNITION_RATE)

    def _on_event(self, event: PipelineEvent) -> None:
        if isinstance(event, SpeechActivity):
            self._barge_in.update_activity(
                self.now, is_speaking=event.is_speaking, is_command_prefix=event.is_possible_command
            )
        elif isinstance(event, PipelineNotice):
            self.notices.append(event.message)
        else:
            self._barge_in.end_utterance(self.now, is_command=event.intent is not None)
            self.hearings.append(event)


def generate_announcements(voice: Synthesizer, seed: int = 0, **settings: Any) -> Iterator[Samples]:
    """Yield random ask announcements indefinitely, each with its seat's panning and its cue."""
    rng = random.Random(seed)
    names = assign_seat_names(6)
    while True:
        asker, asked = rng.sample(range(1, 6), 2)
        rank = rng.choice(["two", "four", "six", "nine", "ten", "jack", "queen", "ace"])
        suit = rng.choice(["hearts", "clubs", "spades", "diamonds"])
        answer, cue = rng.choice([("yes", SoundCue.HIT), ("no", SoundCue.MISS)])
        text = f"{names[asker]} asks {names[asked]} for the {rank} of {suit}: {answer}."
        message = replace(Message.from_text(text), cue=cue, seat_position=(asker, 6))
        yield render_message(message, Settings(**settings), voice)
