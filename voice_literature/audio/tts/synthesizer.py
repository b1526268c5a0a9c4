"""Synthesize text to samples, at any rate and pitch."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Self

import numpy as np

from voice_literature.audio.samples import PLAYBACK_RATE, Pcm, Samples, create_silence, resample_audio
from voice_literature.audio.tts.engine_process import EngineProcess, build_worker_command
from voice_literature.rules.names import sanitize_text

HOP_SECONDS = 0.012
SEARCH_RADIUS_SECONDS = 0.007
"""The search must span one pitch period of a low voice."""


SYSTEM_ENGINE_COMMAND = build_worker_command("pyttsx3_worker")
RENDER_TIMEOUT_SECONDS = 4.0
CACHE_SIZE = 12
SPEECH_PEAK = 0.7
"""Every engine's output is normalized to this peak, which leaves headroom for a cue."""
_SILENCE_THRESHOLD = 100
_MARGIN_SECONDS = 0.01
# Windows reads angle brackets as XML, and macOS and Piper read double square brackets as a command.
_MARKUP = str.maketrans("<>[]", "    ")


class Synthesizer:
    """A speech engine subprocess with an LRU cache.

    `render_text` and `list_voices` block, and raise `DeviceError` if the engine fails. A cache hit returns immediately,
    even while another thread waits for the engine.
    """

    def __init__(
        self,
        command: Sequence[str] = SYSTEM_ENGINE_COMMAND,
        render_timeout: float = RENDER_TIMEOUT_SECONDS,
        cache_size: int = CACHE_SIZE,
    ) -> None:
        self._engine = EngineProcess(command, render_timeout)
        self._synthesize_cached = lru_cache(cache_size)(self._engine.synthesize_text)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def restart_count(self) -> int:
        return self._engine.restart_count

    @property
    def process_id(self) -> int | None:
        return self._engine.process_id

    @property
    def known_voices(self) -> list[str]:
        """The voice names, without blocking. Empty until the engine has started."""
        return self._engine.known_voices or []

    def list_voices(self) -> list[str]:
        return self._engine.list_voices()

    def find_voice(self, part: str) -> str | None:
        """Return the shortest voice name that contains `part`, or None."""
        matches = (name for name in self.list_voices() if part.casefold() in name.casefold())
        return min(matches, key=len, default=None)

    def render_text(self, text: str, rate: float = 190, pitch: float = 1.0, voice: str = "") -> Samples:
        """Return `text` as mono samples at `PLAYBACK_RATE`, with silence trimmed.

        `rate` is in words per minute, `pitch` is a factor, and `voice` is part of a voice's name.
        """
        text = sanitize_text(text.translate(_MARKUP))
        if not any(char.isalnum() for char in text):
            return create_silence(0)
        # Only eSpeak has a pitch setting. Slow speech played fast is higher on every engine.
        name, requested_rate = (voice and self.find_voice(voice)) or "", round(rate / pitch)
        pcm, sample_rate, actual_rate = self._synthesize_cached(text, requested_rate, name)
        # Engines have a maximum rate, and SAPI only 21 rates, so time-stretch the difference.
        samples = scale_tempo(_trim_and_normalize(pcm, sample_rate), sample_rate, requested_rate / actual_rate)
        return resample_audio(samples, sample_rate * pitch, PLAYBACK_RATE)

    def check_engine(self) -> None:
        """Synthesize a word, bypassing the cache. Raises `DeviceError` on failure."""
        self._engine.synthesize_text("ready", 190, "")

    def close(self) -> None:
        self._engine.close()


def _trim_and_normalize(pcm: Pcm, rate: int) -> Samples:
    samples = pcm.astype(np.float32)
    audible = np.flatnonzero(np.abs(samples) > _SILENCE_THRESHOLD)
    if not len(audible):
        return create_silence(0)
    margin = int(_MARGIN_SECONDS * rate)
    retained = samples[max(audible[0] - margin, 0) : audible[-1] + margin]
    return retained * np.float32(SPEECH_PEAK / np.abs(retained).max())


def scale_tempo(samples: Samples, sample_rate: int, speed: float) -> Samples:
    """Return mono `samples` at `speed` times the tempo and the same pitch, by waveform similarity overlap-add."""
    hop, radius = int(HOP_SECONDS * sample_rate), int(SEARCH_RADIUS_SECONDS * sample_rate)
    length = round(len(samples) / speed)
    if length == len(samples):
        return samples
    count = length // hop + 2
    source = np.pad(samples, (hop + radius, int(2 * hop * speed) + 4 * hop + 2 * radius))
    window = np.hanning(2 * hop + 1)[:-1].astype(np.float32)
    result = create_silence((count + 1) * hop)
    continuation = radius
    for index in range(count):
        earliest = round(index * hop * speed)
        # Select the nearby frame that correlates best with the natural continuation.
        similarity = np.correlate(
            source[earliest : earliest + 2 * radius + hop], source[continuation : continuation + hop]
        )
        start = earliest + int(similarity.argmax()) if index else radius
        result[index * hop : (index + 2) * hop] += window * source[start : start + 2 * hop]
        continuation = start + hop
    return result[hop : hop + length]
