"""Audio sample types and conversions. Device samples are 32-bit floats from -1 to 1."""

import atexit
import math
import weakref
from typing import TYPE_CHECKING

import numpy as np
import numpy.typing as npt

if TYPE_CHECKING:
    import soxr

Samples = npt.NDArray[np.float32]
Pcm = npt.NDArray[np.int16]

PLAYBACK_RATE = 48_000
RECOGNITION_RATE = 16_000
FRAME_SAMPLES = RECOGNITION_RATE // 100
"""Samples in one 10 ms analysis frame."""
FULL_SCALE = 32_767
SILENT_DB = -100.0


def create_silence(sample_count: int) -> Samples:
    return np.zeros(sample_count, np.float32)


def resample_audio(samples: Samples, rate: float, to_rate: float) -> Samples:
    if rate == to_rate:
        return samples
    import soxr  # Imported on use, since Pyodide has no build of it.

    return np.asarray(soxr.resample(samples, rate, to_rate))


def get_sliding_windows(audio: Samples | Pcm, length: int) -> npt.NDArray[np.float32 | np.int16]:
    """Return a view of every window of `length` samples that starts on a frame boundary."""
    count, step = max((len(audio) - length) // FRAME_SAMPLES + 1, 0), audio.itemsize
    return np.ndarray((count, length), audio.dtype, audio, strides=(FRAME_SAMPLES * step, step))


def to_pcm(samples: Samples) -> Pcm:
    return np.asarray(samples.clip(-1, 1) * FULL_SCALE, np.int16)


def compute_level_db(samples: Samples) -> float:
    """Return the mean power of `samples`, in dBFS."""
    power = float(np.dot(samples, samples)) / max(len(samples), 1)
    return 10 * math.log10(power) if power > 10 ** (SILENT_DB / 10) else SILENT_DB


class StreamResampler:
    """Resamples a stream to `RECOGNITION_RATE`. The input rate may change with the device.

    A higher `quality` adds about 30 ms of latency, and does not improve live recognition.
    """

    def __init__(self, channels: int = 1, quality: str = "LQ") -> None:
        self._channels = channels
        self._quality = quality
        self._rate = RECOGNITION_RATE
        self._stream: soxr.ResampleStream | None = None
        _resamplers.add(self)

    def __call__(self, samples: Samples, rate: int) -> Samples:
        if rate != self._rate:
            import soxr

            self._rate = rate
            self._stream = soxr.ResampleStream(rate, RECOGNITION_RATE, self._channels, quality=self._quality)
        stream = self._stream
        return np.asarray(stream.resample_chunk(samples)) if stream else samples

    def flush(self) -> Samples:
        """End a mono stream, and return the samples left in the filter."""
        stream, self._stream, self._rate = self._stream, None, RECOGNITION_RATE
        return np.asarray(stream.resample_chunk(create_silence(0), last=True)) if stream else create_silence(0)


_resamplers: weakref.WeakSet[StreamResampler] = weakref.WeakSet()


@atexit.register
def _release_resamplers() -> None:
    """Python never frees what a daemon thread holds, and soxr prints a warning for each stream."""
    for resampler in list(_resamplers):
        resampler._stream = None
