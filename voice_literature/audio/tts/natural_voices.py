"""Piper speech, which is slow to render, segmented so that playback starts immediately.

A message's first clause is short and predictable, so it can be prerendered. Each later segment is rendered while the
earlier ones play.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from voice_literature.audio.samples import Samples
from voice_literature.audio.tts.engine_process import build_worker_command
from voice_literature.audio.tts.spatial_mix import SpeechParameters, get_character_voice, split_sentences
from voice_literature.audio.tts.synthesizer import Synthesizer
from voice_literature.nlg.messages import Message
from voice_literature.settings.schema import Settings

RENDER_TIMEOUT_SECONDS = 15.0
CACHE_SIZE = 200
"""Segments per voice, about 10 MB in total."""
MAX_GROWTH_FACTOR = 3
"""A segment this many times as long as all earlier ones still renders in time."""
MAX_CLAUSE_LENGTH = 120
CLAUSE_PAUSE = 0.3
"""As a fraction of the pause between sentences."""
PITCH_SHIFT_EXPONENT = 0.6
"""Reduces the pitch shift, which distorts a natural voice more than a synthetic one."""
_CLAUSE_END = re.compile(r"(?<=[,:;])\s+")


class VoiceModel(NamedTuple):
    register: str
    file: Path
    native_rate: int


class NaturalVoices:
    """One lazily started process per voice. The first of `models` is the narrator's."""

    def __init__(self, models: Sequence[VoiceModel]) -> None:
        self._narrator_register = models[0].register
        self._voices = {
            model.register: Synthesizer(
                (*build_worker_command("piper_worker"), str(model.file), str(model.native_rate)),
                RENDER_TIMEOUT_SECONDS,
                CACHE_SIZE,
            )
            for model in models
        }

    def render_segments(self, message: Message, settings: Settings) -> Iterator[Samples]:
        """Yield the stereo speech for `message` by segment. Each step may block on the engine."""
        parameters = SpeechParameters.from_message(message, settings)
        character = get_character_voice(message, settings)
        voice = self._voices[character.register if character else self._narrator_register]
        for pause, part in split_segments(parameters.text):
            samples = voice.render_text(part, parameters.rate, parameters.pitch**PITCH_SHIFT_EXPONENT)
            yield parameters.to_stereo(samples, pause)

    def start(self) -> None:
        """Load every voice, so that no seat's first announcement waits for it."""
        for voice in self._voices.values():
            voice.list_voices()

    def close(self) -> None:
        for voice in self._voices.values():
            voice.close()


def split_segments(text: str) -> list[tuple[float, str]]:
    """Split `text` at clauses into (preceding pause, segment) pairs. No segment spans two sentences."""
    segments: list[tuple[float, str]] = []
    for sentence_text in split_sentences(text):
        clauses = (textwrap.wrap(item, MAX_CLAUSE_LENGTH) for item in _CLAUSE_END.split(sentence_text))
        for index, clause in enumerate(item for wrapped in clauses for item in wrapped):
            max_length = min(MAX_GROWTH_FACTOR * sum(len(part) for _, part in segments[:-1]), MAX_CLAUSE_LENGTH)
            if index == 0:
                segments.append((1.0 if segments else 0.0, clause))
            elif len(segments[-1][1]) + len(clause) < max_length:
                segments[-1] = (segments[-1][0], f"{segments[-1][1]} {clause}")
            else:
                segments.append((CLAUSE_PAUSE, clause))
    return segments
