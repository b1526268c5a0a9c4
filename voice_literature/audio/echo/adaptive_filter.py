"""A linear model of the echo path, which preserves speech onsets during playback.

WebRTC's canceller is robust, but it suppresses what it cannot cancel, including the player's onset: "stop" becomes
"op". Subtracting a predicted echo suppresses nothing. The predictor is a partitioned frequency-domain Kalman filter,
used only while it is converged.
"""

from collections import deque

import numpy as np

from voice_literature.audio.echo.parameters import DETECTOR, FILTER
from voice_literature.audio.samples import FRAME_SAMPLES, Samples, compute_level_db

_BINS = FRAME_SAMPLES + 1
_TAPER = np.hanning(2 * FRAME_SAMPLES).astype(np.float32)
_TAPER_POWER = FRAME_SAMPLES * float(_TAPER @ _TAPER)
_EDGES = np.array(FILTER.band_edges)
_ZERO_SPECTRUM = np.zeros((2, _BINS), np.complex64)
_EPSILON = 1e-10

Spectra = np.typing.NDArray[np.complexfloating]


class AdaptiveEchoFilter:
    residual_db: float
    """Running median of the residual level, relative to the captured level."""
    _silent_frames: int
    """Frames since the reference was last nonzero."""

    def __init__(self) -> None:
        self.near_end_power = 0.0
        """The power in the last frame beyond the expected residual echo."""
        self.has_changed = False
        """The residual correlates with the prediction, as after a change of volume or delay."""
        self._reference_frames: deque[Samples] = deque(maxlen=round(100 * DETECTOR.max_echo_delay) + 2)
        self._recent = np.zeros((2, 10 * FRAME_SAMPLES), np.float32)
        self._reset_filter(0)
        self._diverged_frames = FILTER.divergence_frames  # Forces a reset once the delay is known.

    @property
    def is_converged(self) -> bool:
        return self.residual_db < FILTER.converged_db

    def add_reference(self, reference: Samples) -> None:
        self._reference_frames.append(reference)

    def remove_echo(self, captured: Samples, delay: float, *, is_echo_only: bool) -> Samples:
        """Return `captured` minus the predicted echo, and adapt the filter. `delay` is in seconds."""
        lag = round(100 * delay)
        if (
            self._diverged_frames >= FILTER.divergence_frames
            or not min(lag, 1) <= lag - self._lag <= FILTER.max_lead_frames
        ):
            self._reset_filter(max(lag - FILTER.initial_lead_frames, 0))
        if len(self._reference_frames) < self._lag + 2:
            return captured
        pair = np.concatenate([self._reference_frames[-2 - self._lag], self._reference_frames[-1 - self._lag]])
        self._silent_frames = 0 if pair.any() else self._silent_frames + 1
        spectra, powers = self._push_spectrum(_ZERO_SPECTRUM if self._silent_frames else np.fft.rfft(pair.T))
        residual, predicted = captured, np.zeros(FRAME_SAMPLES)
        if self._silent_frames < FILTER.partitions:
            predicted = np.fft.irfft((self._weights * spectra).sum(axis=(0, 1)))[FRAME_SAMPLES:]
            residual = np.asarray(captured - predicted, np.float32)
            is_early = is_echo_only and self._update_count < FILTER.initial_update_count
            can_improve = self.residual_db > (FILTER.settled_db if is_early else FILTER.converged_db)
            interval = FILTER.adapt_interval if is_echo_only else FILTER.near_end_adapt_interval
            if can_improve or self.has_changed or not self._frame_count % interval:
                self._update_weights(residual, spectra, powers)
        self._recent[:, :-FRAME_SAMPLES] = self._recent[:, FRAME_SAMPLES:]
        self._recent[:, -FRAME_SAMPLES:] = residual, predicted
        if not self._frame_count % FILTER.estimate_interval:
            self._estimate_near_end_power(self._estimate_misadjustment(powers), is_echo_only=is_echo_only)
            self._detect_path_change(is_echo_only=is_echo_only)
        if self._silent_frames < FILTER.partitions and (is_echo_only or not self.is_converged):
            # A running median is robust to the player's first, undetected frames. During
            # continuous speech, only the gaps can show that the filter has converged.
            is_worse = compute_level_db(residual) - compute_level_db(captured) > self.residual_db
            self.residual_db += (0.1 if is_echo_only else 0.01) if is_worse else -0.1
        return residual

    def _reset_filter(self, lag: int) -> None:
        shape = (FILTER.partitions, 2, _BINS)
        self._lag = lag
        self._spectra = np.zeros((2 * FILTER.partitions, *shape[1:]), np.complex64)
        self._powers = np.zeros(self._spectra.shape, np.float32)
        self._weights = np.zeros(shape, np.complex64)
        decay_profile = FILTER.decay ** np.maximum(np.arange(FILTER.partitions) - FILTER.initial_lead_frames - 1, 0)
        self._covariance = np.full(shape, decay_profile[:, None, None], np.float32)
        self._noise = np.zeros(_BINS, np.float32)
        self._frame_count = self._silent_frames = self._group_index = self._diverged_frames = self._update_count = 0
        self._echo_peaks = np.zeros(len(FILTER.band_edges))
        self._leaks_db = np.zeros(len(FILTER.band_edges))
        self.residual_db = 0.0

    def _push_spectrum(self, spectrum: Spectra) -> tuple[Spectra, Samples]:
        """Return the reference spectra and powers, newest first. A doubled ring buffer avoids copying."""
        self._frame_count += 1
        index = -self._frame_count % FILTER.partitions
        self._spectra[index :: FILTER.partitions] = spectrum
        self._powers[index :: FILTER.partitions] = np.abs(spectrum) ** 2
        return self._spectra[index : index + FILTER.partitions], self._powers[index : index + FILTER.partitions]

    def _detect_path_change(self, *, is_echo_only: bool) -> None:
        """Detect a shifted echo, as after a buffer underrun, which a converged filter would not track."""
        (residual, cross_power), (_, predicted) = (self._recent @ self._recent.T).tolist()
        self.has_changed = cross_power**2 > FILTER.path_change_correlation**2 * residual * predicted
        is_diverged = self.is_converged and self.has_changed and residual > FILTER.divergence_ratio * predicted
        if is_echo_only:
            self._diverged_frames = max(
                self._diverged_frames + (FILTER.estimate_interval if is_diverged else -FILTER.estimate_interval), 0
            )

    def _estimate_misadjustment(self, powers: Samples) -> Samples:
        """Return the expected power spectrum of the echo that the filter fails to predict."""
        return np.asarray(np.einsum("psb,psb->b", self._covariance, powers))

    def _update_weights(self, residual: Samples, spectra: Spectra, powers: Samples) -> None:
        self._update_count += 1
        error = np.fft.rfft(np.concatenate([np.zeros_like(residual), residual])).astype(np.complex64)
        self._noise += (np.abs(error) ** 2 - self._noise) / 4
        gain = self._covariance / (self._estimate_misadjustment(powers) + 2 * self._noise + _EPSILON)
        self._weights += spectra.conj() * error * gain
        self._covariance *= 1 - gain * powers / 4
        self._apply_constraints()

    def _apply_constraints(self) -> None:
        """Truncate one group of partitions to a frame each, and add process noise to their covariance."""
        self._group_index = (self._group_index + 1) % FILTER.constraint_groups
        weights = self._weights[self._group_index :: FILTER.constraint_groups]
        covariance = self._covariance[self._group_index :: FILTER.constraint_groups]
        weights[:] = np.fft.rfft(np.fft.irfft(weights)[..., :FRAME_SAMPLES], 2 * FRAME_SAMPLES)
        covariance += FILTER.process_noise * (np.abs(weights) ** 2 - covariance)

    def _estimate_near_end_power(self, misadjustment: Samples, *, is_echo_only: bool) -> None:
        """Update `near_end_power` per band, so that an "s" is detected against the game's vowels."""
        spectra = np.abs(np.fft.rfft(self._recent[:, -2 * FRAME_SAMPLES :] * _TAPER)) ** 2
        residual, echo = np.add.reduceat(spectra, _EDGES, axis=1) / _TAPER_POWER
        # A distorting loudspeaker spreads some of its power into every band.
        faded = FILTER.decay**FILTER.estimate_interval * self._echo_peaks
        self._echo_peaks = np.maximum(echo + echo.sum() / 300, faded)
        if is_echo_only:
            # Asymmetric steps converge on the 90th percentile of the leakage.
            leaks_more = residual > self._echo_peaks * 10 ** (self._leaks_db / 10)
            self._leaks_db = (self._leaks_db + np.where(leaks_more, 1.8, -0.2)).clip(-30, 0)
        allowed = 10 ** (np.maximum(self._leaks_db + FILTER.margin_db, FILTER.min_threshold_db) / 10)
        missed = np.add.reduceat(misadjustment, _EDGES) / (2 * FRAME_SAMPLES**2)
        self.near_end_power = float(np.maximum(residual - allowed * self._echo_peaks - 2 * missed, 0).sum())
