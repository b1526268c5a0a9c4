"""Remove the echo from a frame, and detect near-end sound in the residual."""

from typing import NamedTuple

import numpy as np

from voice_literature.audio.echo.adaptive_filter import AdaptiveEchoFilter
from voice_literature.audio.echo.cancellation import CancelFunction
from voice_literature.audio.echo.detector import EchoDetector
from voice_literature.audio.echo.parameters import GATE
from voice_literature.audio.samples import Samples, compute_level_db


class CleanedFrame(NamedTuple):
    unsuppressed: Samples
    """Keeps all of the player's speech, and possibly some residual echo."""
    suppressed: Samples
    """Has no residual echo, but may attenuate the player's speech."""
    has_near_end_sound: bool


class EchoRemover:
    def __init__(self, cancel: CancelFunction, detector: EchoDetector) -> None:
        self.echo_filter = AdaptiveEchoFilter()
        self._cancel = cancel
        self._detector = detector

    def remove_echo(self, captured: Samples, reference: Samples, *, is_player_speaking: bool) -> CleanedFrame:
        detector, echo_filter = self._detector, self.echo_filter
        if (delay := detector.delay) is not None:
            is_echo_only = detector.is_audible and not is_player_speaking
            residual = echo_filter.remove_echo(captured, delay, is_echo_only=is_echo_only)
            if echo_filter.is_converged:
                # Loudspeaker distortion leaves a residual that no linear filter can remove.
                attenuation_db = min(GATE.filter_attenuation_db, GATE.attenuation_margin_db - echo_filter.residual_db)
                is_new = echo_filter.near_end_power > 10 ** (self._get_near_end_threshold(attenuation_db) / 10)
                has_near_end_sound = is_new and not echo_filter.has_changed
                return CleanedFrame(
                    residual,
                    residual if has_near_end_sound else self._limit_to_noise_floor(residual),
                    has_near_end_sound,
                )
        cancelled = self._cancel(captured, reference)
        return CleanedFrame(
            cancelled,
            cancelled,
            compute_level_db(cancelled) > self._get_near_end_threshold(GATE.canceller_attenuation_db),
        )

    def _limit_to_noise_floor(self, frame: Samples) -> Samples:
        return frame * np.float32(10 ** (min(self._detector.noise_floor_db - compute_level_db(frame), 0) / 20))

    def _get_near_end_threshold(self, attenuation_db: float) -> float:
        return max(self._detector.audible_threshold_db, self._detector.peak_db - attenuation_db)
