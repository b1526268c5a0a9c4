"""Voice activity detection in 10 ms frames.

A classifier distinguishes speech from transients, but detects word boundaries late. The level relative to the noise
floor locates them.
"""

from typing import NamedTuple

import numpy as np

from voice_literature.audio.asr.engine import SpeechClassifier
from voice_literature.audio.asr.parameters import VAD
from voice_literature.audio.samples import FRAME_SAMPLES, RECOGNITION_RATE, Pcm, Samples, get_sliding_windows

FRAMES_PER_SECOND = RECOGNITION_RATE // FRAME_SAMPLES
WINDOW_SAMPLES = 512
BAND_EDGES_HZ = (120, 350, 600, 900, 1300, 1900, 2700, 3800, 5400, 7600)
FRICATIVE_BAND = BAND_EDGES_HZ.index(2700)
FILLING_FRAMES = WINDOW_SAMPLES // FRAME_SAMPLES
"""The frames of a stream that precede its first full window."""

BandPowers = np.typing.NDArray[np.float64]
"""A row for each frame, and a column for each band."""

_TAPER = np.hanning(WINDOW_SAMPLES)
_EDGES = np.array(BAND_EDGES_HZ) * WINDOW_SAMPLES // RECOGNITION_RATE
_WIDTHS = np.diff(_EDGES) * (_TAPER @ _TAPER)


class VoiceActivity(NamedTuple):
    evidence: float
    """Log-likelihood ratio of speech to noise, averaged over the bands."""
    decibels: float
    noise_decibels: float
    is_fricative: bool = False
    """The high bands have most of the power, as in an "s"."""
    speech_probability: float = 1.0

    @property
    def is_voiced(self) -> bool:
        return self.speech_probability > VAD.voiced_probability


class VoiceDetector:
    """Without a `classifier`, any sound above the noise floor counts as voiced."""

    def __init__(self, classifier: SpeechClassifier | None) -> None:
        self._classifier = classifier
        self.reset()

    def reset(self) -> None:
        if self._classifier:
            self._classifier.reset()
        self._floor, self._hangover_frames = NoiseFloorEstimator(), VAD.hangover_frames

    def analyze_frames(self, frames: Pcm) -> list[VoiceActivity]:
        """Return the activity of each row of `frames`, which has `FRAME_SAMPLES` columns."""
        return [
            activity._replace(speech_probability=self._estimate_speech_probability(frame, activity))
            for frame, activity in zip(frames, self._floor.analyze_frames(frames), strict=True)
        ]

    def _estimate_speech_probability(self, frame: Pcm, activity: VoiceActivity) -> float:
        if self._classifier is None:
            return 1.0
        is_active = activity.evidence > VAD.activation_evidence
        self._hangover_frames = VAD.hangover_frames if is_active else self._hangover_frames - 1
        if self._hangover_frames <= 0:
            return 0.0
        noise = activity.noise_decibels
        is_loud = activity.decibels > noise + VAD.loud_db
        return self._classifier.estimate_speech_probability(frame, noise, is_loud=is_loud)


class NoiseFloorEstimator:
    def __init__(self) -> None:
        self._overlap = np.zeros(WINDOW_SAMPLES - FRAME_SAMPLES, np.int16)
        self._smoothed = np.zeros(len(_WIDTHS))
        self._recent = np.full((VAD.floor_frames, len(_WIDTHS)), np.inf)
        self._frame_count = 0

    def analyze_frames(self, frames: Pcm) -> list[VoiceActivity]:
        """Return the activity of each row of `frames` relative to the noise floor.

        It is vectorized, so batches are cheap.
        """
        activities: list[VoiceActivity] = []
        while len(activities) < len(frames):
            is_settled = self._frame_count >= FILLING_FRAMES + VAD.settling_frames
            power = self._compute_power(frames[len(activities) :][: VAD.floor_frames if is_settled else 1])
            smoothed = self._smooth_power(power)
            activities += _compare_with_noise(power, self._update_floors(smoothed) if is_settled else power)
        return activities

    def _compute_power(self, frames: Pcm) -> BandPowers:
        audio = np.concatenate((self._overlap, frames.ravel()))
        self._overlap = audio[frames.size :]
        return _compute_band_powers(audio)

    def _smooth_power(self, power: BandPowers) -> BandPowers:
        smoothed = np.empty_like(power)
        for index, row in enumerate(power):
            self._frame_count += 1
            weight = max(1 - VAD.smoothing, 1 / max(self._frame_count - FILLING_FRAMES, 1))
            smoothed[index] = self._smoothed = self._smoothed + (row - self._smoothed) * weight
        return smoothed

    def _update_floors(self, smoothed: BandPowers) -> BandPowers:
        """Return each frame's floor: the sliding minimum of the last `VAD.floor_frames` smoothed rows."""
        self._recent = np.concatenate((self._recent, smoothed))
        old = np.minimum.accumulate(self._recent[VAD.floor_frames : 0 : -1])[::-1][: len(smoothed)]
        self._recent = self._recent[-VAD.floor_frames :]
        return VAD.floor_bias * np.minimum(old, np.minimum.accumulate(smoothed))


def compute_band_levels(audio: Samples) -> list[float]:
    """Return each frame's level, on the scale of `VoiceActivity.decibels`."""
    powers = _compute_band_powers(np.pad(audio, (WINDOW_SAMPLES - FRAME_SAMPLES) // 2))
    levels: list[float] = (10 * np.log10(powers.sum(axis=1))).tolist()
    return levels


def _compute_band_powers(audio: Samples | Pcm) -> BandPowers:
    spectra = np.abs(np.fft.rfft(get_sliding_windows(audio, WINDOW_SAMPLES) * _TAPER)[:, : _EDGES[-1]]) ** 2
    return np.asarray(np.add.reduceat(spectra, _EDGES[:-1], axis=1) / _WIDTHS + VAD.quantization_amplitude**2)


def _compare_with_noise(power: BandPowers, noise: BandPowers) -> list[VoiceActivity]:
    ratio = np.maximum(power / noise, 1)
    evidence = (ratio - 1 - np.log(ratio)).sum(axis=1) / len(_WIDTHS)
    levels = 10 * np.log10((power.sum(axis=1), noise.sum(axis=1)))
    fricative_flags = power[:, FRICATIVE_BAND:].sum(axis=1) > power[:, :FRICATIVE_BAND].sum(axis=1)
    return list(map(VoiceActivity, evidence.tolist(), *levels.tolist(), fricative_flags.tolist(), strict=False))
