"""Microphone capture and input level metering."""

import queue
from collections.abc import Callable, Generator
from typing import Any

import numpy as np

from voice_literature.audio.device_errors import DeviceError
from voice_literature.audio.devices.portaudio import STALL_TIMEOUT_SECONDS, AudioStream, suppress_native_stderr
from voice_literature.audio.samples import Pcm, Samples, StreamResampler, to_pcm
from voice_literature.dialogue.events import Device
from voice_literature.nlg.messages import Message, format_device_error, format_sentence

QUIET_PEAK = 0.01
CLIPPING_PEAK = 0.99
CLIPPING_BLOCK_COUNT = 10


class Microphone(AudioStream):
    """Calls `on_block` with each mono block and its sample rate, on PortAudio's thread."""

    device_kind = Device.MICROPHONE
    direction = "input"
    latency = 0.04

    def __init__(self, on_block: Callable[[Samples, int], None], name: str = "") -> None:
        super().__init__(name)
        self._on_block = on_block

    def _process_block(self, block: Any, times: Any, status: Any) -> None:
        channels = block.shape[1]
        self._on_block(block @ np.full(channels, 1 / channels, np.float32), self.rate)


class LevelMeter:
    """Tracks the microphone's peak level and clipping."""

    def __init__(self) -> None:
        self.peak = 0.0
        self._clipped_blocks = 0

    def measure_block(self, block: Samples) -> float:
        """Record `block`, and return its peak amplitude."""
        peak = float(np.abs(block).max(initial=0))
        self.peak = max(self.peak, peak)
        self._clipped_blocks += peak >= CLIPPING_PEAK
        return peak

    def get_warning(self) -> Message | None:
        """Return a warning if the level was silent, low or clipping. Assumes that someone spoke."""
        if self.peak == 0:
            return format_device_error("microphone.silent")
        if self.peak < QUIET_PEAK:
            return format_sentence("devices.microphone.quiet")
        if self._clipped_blocks >= CLIPPING_BLOCK_COUNT:
            return format_sentence("devices.microphone.clipping")
        return None


def stream_microphone(name: str = "") -> Generator[Pcm]:
    """Yield 16 kHz mono blocks from the device `name`. Raises `DeviceError` if it fails."""
    blocks: queue.SimpleQueue[tuple[Samples, int]] = queue.SimpleQueue()
    resample = StreamResampler()
    with suppress_native_stderr(), Microphone(lambda *block: blocks.put(block), name) as microphone:
        while microphone.is_alive or not blocks.empty():
            try:
                samples = resample(*blocks.get(timeout=STALL_TIMEOUT_SECONDS))
            except queue.Empty:
                continue
            if len(samples):
                yield to_pcm(samples)
    raise DeviceError(format_sentence("devices.microphone.lost"))
