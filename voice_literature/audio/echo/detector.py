"""Detect whether playback reaches the microphone. Counts are in 10 ms frames."""

from collections import deque
from enum import Enum, auto
from itertools import islice

import numpy as np

from voice_literature.audio.echo.cancellation import PlaybackCorrelator
from voice_literature.audio.echo.parameters import DETECTOR
from voice_literature.audio.samples import FRAME_SAMPLES, SILENT_DB, Samples, compute_level_db


class EchoStatus(Enum):
    UNKNOWN = auto()
    """There has been too little playback to decide."""
    PRESENT = auto()
    ABSENT = auto()
    """As with headphones."""


class EchoDetector:
    def __init__(self, status: EchoStatus) -> None:
        self.status = status
        self.correlator = PlaybackCorrelator()
        self._captured_frames: deque[Samples] = deque(maxlen=DETECTOR.correlation_frames)
        self._levels: deque[float] = deque(maxlen=DETECTOR.peak_frames)
        self.noise_floor_db = -SILENT_DB
        self._frame_index = self._frames_without_echo = 0

    @property
    def delay(self) -> float | None:
        return DETECTOR.delay_tolerance if self.status is EchoStatus.ABSENT else self.correlator.delay

    @property
    def audible_threshold_db(self) -> float:
        """The level above which a sound is distinguishable from the noise floor."""
        return self.noise_floor_db + DETECTOR.above_floor_db

    @property
    def is_audible(self) -> bool:
        return self._levels[-1] > self.audible_threshold_db

    @property
    def peak_db(self) -> float:
        return max(self._levels)

    def get_recent_audio(self, frame_count: int) -> Samples:
        """Return the last `frame_count` frames of unprocessed microphone audio."""
        return np.concatenate(self._captured_frames)[-frame_count * FRAME_SAMPLES :]

    def add_frame(self, captured: Samples, reference: Samples) -> None:
        self._frame_index += 1
        self.correlator.add_reference(reference)
        self._captured_frames.append(captured)
        self._levels.append(level := compute_level_db(captured))
        self.noise_floor_db += (
            (level - self.noise_floor_db) / 5 if level < self.noise_floor_db else DETECTOR.floor_rise_db
        )
        self.noise_floor_db = max(self.noise_floor_db, DETECTOR.min_floor_db)

    def set_status(self, status: EchoStatus) -> None:
        self.status, self._frames_without_echo = status, 0

    def update_status(self, reference: Samples) -> None:
        """Call once per frame while an echo of the game's speech is possible."""
        if max(islice(reversed(self._levels), DETECTOR.activity_frames)) >= self.audible_threshold_db:
            interval = DETECTOR.search_interval if self.status is EchoStatus.UNKNOWN else DETECTOR.measure_interval
            if not self._frame_index % interval:
                self._search_for_echo(
                    DETECTOR.high_similarity if self.status is EchoStatus.ABSENT else DETECTOR.medium_similarity
                )
        elif compute_level_db(reference.ravel()) > DETECTOR.min_reference_db:
            self._frames_without_echo += 1
            # An echo barely above the noise floor can still be recognized as speech.
            if not self._frames_without_echo % DETECTOR.weak_search_interval:
                self._search_for_echo(DETECTOR.low_similarity)
            if self._frames_without_echo > DETECTOR.no_echo_frames:
                self.status = EchoStatus.ABSENT

    def _search_for_echo(self, min_similarity: float) -> None:
        if self.correlator.detect_echo(self.get_recent_audio(DETECTOR.correlation_frames), min_similarity):
            self.set_status(EchoStatus.PRESENT)
