"""Render a message in stereo: speech at the configured rate, panned by seat, mixed with its cue."""

import math
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from voice_literature.audio.samples import PLAYBACK_RATE, Samples, create_silence
from voice_literature.audio.tts.cues import synthesize_cue
from voice_literature.bots.characters import CharacterVoice, find_character
from voice_literature.nlg.messages import Message, MessageStyle, SoundCue
from voice_literature.settings.schema import SETTING_RANGES, Settings

if TYPE_CHECKING:  # The standalone app imports this module, and has no child processes.
    from voice_literature.audio.tts.synthesizer import Synthesizer

STEREO_WIDTH = 0.8
"""Below 1, so that every seat is audible in either ear."""
PITCH_SEMITONES = 3.0
MAX_CHUNK_LENGTH = 200
"""Characters rendered at a time, so that a long message starts as soon as a short one."""
PAUSE_WORDS = 0.7
"""The pause between messages, in words at the configured rate."""
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+")


@dataclass(frozen=True, slots=True)
class SpeechParameters:
    """The text, rate, pitch and stereo gains for a message, independent of the engine."""

    text: str
    rate: float
    pitch: float
    gains: Samples

    @staticmethod
    def from_message(message: Message, settings: Settings) -> SpeechParameters:
        slowest, fastest = SETTING_RANGES["rate"]
        if voice := get_character_voice(message, settings):
            pitch = 2 ** (voice.semitones / 12)
        else:
            pitch = compute_pitch(message.seat_position) if settings.seat_voices else 1.0
        return SpeechParameters(
            message.get_text(MessageStyle.BRIEF if settings.style is MessageStyle.BRAILLE else settings.style),
            min(max(settings.rate * message.speed, slowest), fastest),
            pitch,
            _compute_gains(0.0 if settings.mono else compute_pan(message.seat_position), settings.voice_volume),
        )

    def to_stereo(self, speech: Samples, pause: float) -> Samples:
        """Pan mono `speech`, after a silence of `pause` times the pause between messages."""
        padding = create_silence(int(pause * get_pause_seconds(self.rate) * PLAYBACK_RATE))
        return np.outer(np.concatenate([padding, speech]), self.gains)


def render_message(message: Message, settings: Settings, voice: Synthesizer) -> Samples:
    """Return the speech and cue of `message`, as stereo at `PLAYBACK_RATE`."""
    parts = [np.zeros((0, 2), np.float32), *render_speech_chunks(message, settings, voice)]
    speech = np.concatenate(parts)
    if message.cue is None:
        return speech
    cue = render_cue(message.cue, settings)
    mixed = np.pad(speech, ((0, max(len(cue) - len(speech), 0)), (0, 0)))
    mixed[: len(cue)] += cue
    return mixed


def render_speech_chunks(message: Message, settings: Settings, voice: Synthesizer) -> Iterator[Samples]:
    """Yield the speech for `message` a few sentences at a time. Each step blocks on the engine."""
    parameters = SpeechParameters.from_message(message, settings)
    for index, piece in enumerate(split_chunks(parameters.text)):
        speech = voice.render_text(piece, parameters.rate, parameters.pitch, settings.voice)
        yield parameters.to_stereo(speech, pause=1.0 if index else 0.0)


def get_character_voice(message: Message, settings: Settings) -> CharacterVoice | None:
    """Return the voice of the named bot whose move `message` reports, or None."""
    from_another_seat = message.seat_position is not None and message.seat_position[0] != 0
    bot_character = find_character(message.speaker) if from_another_seat and settings.seat_voices else None
    return bot_character.voice if bot_character else None


def render_cue(cue: SoundCue, settings: Settings) -> Samples:
    return np.outer(synthesize_cue(cue), _compute_gains(0.0, settings.cue_volume))


def get_pause_seconds(rate: float) -> float:
    """Return the pause between two messages at `rate` words per minute."""
    return PAUSE_WORDS * 60 / rate


def compute_pan(seat_position: tuple[int, int] | None) -> float:
    """Return the pan, from -1 (the next seat on the left) to 1. The narrator and listener are at 0."""
    if seat_position is None or seat_position[0] == 0 or seat_position[1] <= 2:
        return 0.0
    seat_offset, seat_count = seat_position
    return 2 * (seat_offset - 1) / (seat_count - 2) - 1


def compute_pitch(seat_position: tuple[int, int] | None) -> float:
    """Return a distinct pitch factor per seat: above 1 for opponents, below 1 for teammates."""
    if seat_position is None or seat_position[0] == 0:
        return 1.0
    seat_offset, seat_count = seat_position
    opponents = seat_count // 2
    step = (seat_offset + 1) // 2
    fraction = step / opponents if seat_offset % 2 else -step / max(opponents - 1, 1)
    return float(2 ** (PITCH_SEMITONES * fraction / 12))


def split_sentences(text: str) -> list[str]:
    """Split `text` into sentences. A line break also ends a sentence."""
    lines = (line.strip() for line in text.split("\n"))
    text = " ".join(f"{line}." if line[-1].isalnum() else line for line in lines if line)
    return _SENTENCE_END.split(text)


def split_chunks(text: str) -> list[str]:
    """Group the sentences of `text` into chunks of at most `MAX_CHUNK_LENGTH` characters."""
    chunks: list[str] = []
    for sentence_text in split_sentences(text):
        for part in textwrap.wrap(sentence_text, MAX_CHUNK_LENGTH):
            if chunks and len(chunks[-1]) + len(part) < MAX_CHUNK_LENGTH:
                chunks[-1] += f" {part}"
            else:
                chunks.append(part)
    return chunks


def _compute_gains(pan: float, volume: int) -> Samples:
    """Return the left and right gains, by constant-power panning."""
    angle = (1 + STEREO_WIDTH * pan) * math.pi / 4
    return np.array([math.cos(angle), math.sin(angle)], np.float32) * np.float32(volume / 100)
