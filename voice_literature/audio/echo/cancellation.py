"""The WebRTC echo canceller, its reference buffer, and cross-correlation with recent playback."""

from collections import deque
from collections.abc import Callable
from statistics import median_low

import numpy as np

from voice_literature.audio.echo.parameters import DETECTOR
from voice_literature.audio.samples import FRAME_SAMPLES, RECOGNITION_RATE, Samples

CancelFunction = Callable[[Samples, Samples], Samples]
"""Takes a microphone frame and the stereo reference frame, and returns the first without echo."""

_MAX_BACKLOG_FRAMES = 2
_BACKLOG_WINDOW_FRAMES = 100


def create_canceller() -> CancelFunction | None:
    """Return WebRTC's echo canceller, or None if it is not installed."""
    try:
        from pywebrtc_audio import EchoCanceller
    except ImportError, OSError:
        return None
    # In stereo, because each seat reaches the microphone by its own mix of two paths.
    webrtc = EchoCanceller(RECOGNITION_RATE, num_channels=2)
    return lambda captured, reference: webrtc.process(np.repeat(captured, 2), reference.ravel())[::2]


class ReferenceBuffer:
    """Queues played audio and releases it frame by frame, on the microphone's independent clock."""

    def __init__(self) -> None:
        self._queued = np.zeros((0, 2), np.float32)
        self._backlogs: list[int] = []

    def add(self, reference: Samples) -> None:
        self._queued = np.concatenate([self._queued[-RECOGNITION_RATE:], reference])

    def clear(self) -> None:
        self._queued = self._queued[:0]

    def pop_frame(self) -> Samples:
        frame, self._queued = self._queued[:FRAME_SAMPLES], self._queued[FRAME_SAMPLES:]
        self._backlogs.append(len(self._queued))
        if len(self._backlogs) == _BACKLOG_WINDOW_FRAMES:
            # A backlog that never drains would put the reference later than its own echo.
            min_backlog = min(self._backlogs)
            if min_backlog > _MAX_BACKLOG_FRAMES * FRAME_SAMPLES:
                self._queued = self._queued[min_backlog - FRAME_SAMPLES :]
            self._backlogs.clear()
        return np.concatenate([frame, np.zeros((FRAME_SAMPLES - len(frame), 2), np.float32)])


class PlaybackCorrelator:
    """Detects recent playback in captured audio by cross-correlation. It needs no canceller."""

    def __init__(self) -> None:
        self.delay: float | None = None
        """Seconds by which the echo trails the reference, once that was measured."""
        self._reference_frames: deque[Samples] = deque(maxlen=round(1.5 * DETECTOR.max_echo_delay * 100))
        self._delays: deque[float] = deque(maxlen=5)

    def add_reference(self, reference: Samples) -> None:
        self._reference_frames.append(reference[:, 0] + reference[:, 1])

    def detect_echo(self, captured: Samples, min_similarity: float) -> bool:
        """Return whether `captured` reaches `min_similarity` with playback. If so, update `delay`."""
        similarity, delay = self._find_correlation_peak(captured, 0, DETECTOR.max_echo_delay)
        if similarity >= min_similarity:
            self._delays.append(delay)
            self.delay = median_low(self._delays)
        return similarity >= min_similarity

    def compute_similarity(self, captured: Samples, delay: float | None) -> float:
        """Return the correlation, from 0 to 1, of `captured` with playback about `delay` seconds ago."""
        if delay is None:
            return self._find_correlation_peak(captured, 0, DETECTOR.max_echo_delay)[0]
        return self._find_correlation_peak(
            captured, max(delay - DETECTOR.delay_tolerance, 0), delay + DETECTOR.delay_tolerance
        )[0]

    def _find_correlation_peak(self, captured: Samples, min_delay: float, max_delay: float) -> tuple[float, float]:
        """Return the peak of the normalized cross-correlation, and its delay in seconds."""
        reference = np.concatenate(self._reference_frames)
        span = int(max_delay * RECOGNITION_RATE) + len(captured)
        reference = np.pad(reference, (max(span - len(reference), 0), 0))[-span:]
        reference = reference[: span - int(min_delay * RECOGNITION_RATE)]
        size = 1 << len(reference).bit_length()
        # Unless it scales the result, NumPy works in double precision, at a third of the speed.
        spectra = [np.fft.rfft(item, size, norm="ortho") for item in (reference, captured)]
        products = np.fft.irfft(spectra[0] * spectra[1].conj(), norm="forward")
        sums = np.concatenate([[0], np.cumsum(reference**2, dtype=np.float64)])
        energies = sums[len(captured) :] - sums[: -len(captured)]
        # The regularization term prevents chance matches with near-silent segments.
        scale = np.sqrt((energies + 1e-3 * energies.max()) * np.dot(captured, captured)) + 1e-12
        scores = np.abs(products[: len(energies)]) / scale
        best = int(scores.argmax())
        return float(scores[best]), max_delay - best / RECOGNITION_RATE
