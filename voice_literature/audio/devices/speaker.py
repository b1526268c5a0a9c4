"""Speaker output: queued speech, cues mixed over it, and immediate interruption."""

import asyncio
import gc
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from voice_literature.audio.device_errors import DeviceError
from voice_literature.audio.devices.portaudio import BLOCK_SECONDS, AudioStream
from voice_literature.audio.samples import PLAYBACK_RATE, Samples, resample_audio
from voice_literature.dialogue.events import Device
from voice_literature.nlg.messages import format_sentence

LOW_LATENCY, SAFE_LATENCY = 0.03, 0.06
"""The device buffer in seconds, which delays every answer: initially, and after `MAX_UNDERRUNS`."""
MAX_UNDERRUNS = 4
"""In blocks. One stall usually flags two."""
_GC_THRESHOLDS = gc.get_threshold()
FADE_SECONDS = 0.005
MAX_OUTPUT_DELAY = 0.5
"""In seconds. Some drivers report an invalid delay."""


@dataclass(slots=True)
class _QueuedClip:
    samples: Samples
    rate: int
    is_speech: bool
    position: int = 0
    """The next frame to play. Negative while earlier speech is still playing."""

    @property
    def frames_left(self) -> int:
        return len(self.samples) - self.position


class Speaker(AudioStream):
    """Also calls `report` with each played stereo block, its rate, and whether it contains speech."""

    device_kind = Device.SPEAKER
    direction = "output"
    block_seconds = 0.01
    latency = LOW_LATENCY

    def __init__(self, name: str = "", report: Callable[[Samples, int, bool], None] | None = None) -> None:
        super().__init__(name)
        self._report = report
        self._lock = threading.Lock()
        self._clips: list[_QueuedClip] = []
        self._speech_end_time = 0.0
        self._underrun_count = 0
        """Only those during speech, since the others are inaudible."""

    @property
    def needs_reopening(self) -> bool:
        return self._underrun_count >= MAX_UNDERRUNS and self.latency == LOW_LATENCY

    def open(self) -> None:
        if self.needs_reopening:
            self.latency = SAFE_LATENCY
        super().open()

    def close(self) -> None:
        super().close()
        _defer_full_collections(False)

    @property
    def is_idle(self) -> bool:
        return not self._clips and time.monotonic() >= self._speech_end_time

    @property
    def speech_seconds_left(self) -> float:
        """Seconds until the queued speech finishes playing. Negative afterwards."""
        with self._lock:
            queued = self._count_queued_speech_frames() / (self.rate or PLAYBACK_RATE)
            return queued + self.latency if queued else self._speech_end_time - time.monotonic()

    def play(self, samples: Samples, *, is_speech: bool = True) -> None:
        """Queue stereo `samples` at `PLAYBACK_RATE`, without blocking."""
        rate = self.rate or PLAYBACK_RATE
        clip = _QueuedClip(resample_audio(samples, PLAYBACK_RATE, rate), rate, is_speech)
        with self._lock:
            clip.position = -self._count_queued_speech_frames() if is_speech else 0
            self._clips.append(clip)

    async def wait_for_speech_end(self) -> None:
        """Sleep for the queued speech's duration, and again if the device fell behind."""
        while (seconds := self.speech_seconds_left) > 0:
            await asyncio.sleep(seconds)

    def wait(self) -> None:
        """Block until playback finishes. Raises `DeviceError` if the device is lost."""
        while not self.is_idle:
            if not self.is_alive:
                raise DeviceError(format_sentence("devices.speaker.lost"))
            time.sleep(BLOCK_SECONDS)

    def stop(self) -> None:
        """Stop speech within one block, with a fade that prevents a click."""
        with self._lock:
            self._clips = [clip for clip in self._clips if clip.position >= 0]
            for clip in self._clips:
                if clip.is_speech:
                    end = clip.samples[clip.position :][: int(clip.rate * FADE_SECONDS)]
                    fade = np.linspace(1, 0, len(end), dtype=np.float32)
                    clip.samples, clip.position = end * fade[:, None], 0

    def clear(self) -> None:
        with self._lock:
            self._clips = []

    def _count_queued_speech_frames(self) -> int:
        return max((clip.frames_left for clip in self._clips if clip.is_speech), default=0)

    def _process_block(self, block: Any, times: Any, status: Any) -> None:
        mixed = np.zeros((len(block), 2), np.float32)
        with self._lock:
            has_speech = any(clip.is_speech for clip in self._clips)
            for clip in self._clips:
                self._mix_clip(clip, mixed)
            self._clips = [clip for clip in self._clips if clip.frames_left > 0]
            if has_speech:
                self._underrun_count += bool(status)
                delay = times.outputBufferDacTime - times.currentTime
                delay = delay if 0 < delay < MAX_OUTPUT_DELAY else self.latency
                self._speech_end_time = time.monotonic() + delay + self.block_seconds
        _defer_full_collections(has_speech)
        block.fill(0)
        block[:, :2] = mixed if block.shape[1] > 1 else mixed.mean(axis=1, keepdims=True)
        if self._report:
            self._report(mixed, self.rate, has_speech)

    def _mix_clip(self, clip: _QueuedClip, mixed: Samples) -> None:
        if clip.rate != self.rate:  # The device changed during playback.
            clip.samples = resample_audio(clip.samples, clip.rate, self.rate)
            clip.position, clip.rate = clip.position * self.rate // clip.rate, self.rate
        start, clip.position = clip.position, clip.position + len(mixed)
        part = clip.samples[max(start, 0) : max(clip.position, 0)]
        mixed[max(-start, 0) :][: len(part)] += part


def _defer_full_collections(should_defer: bool) -> None:
    """A full garbage collection holds the GIL for longer than the device buffer lasts."""
    gc.set_threshold(*_GC_THRESHOLDS[:2], 1_000_000 if should_defer else _GC_THRESHOLDS[2])
