"""Track the level of speech that is not addressed to the game. Durations are in 10 ms frames."""

import math
from bisect import bisect_left
from collections import deque
from itertools import islice
from operator import itemgetter

from voice_literature.audio.asr.parameters import BACKGROUND


class BackgroundSpeechTracker:
    def __init__(self) -> None:
        self._voiced_frames: deque[tuple[int, float]] = deque()
        self._frame_index = 0
        self._masked_at = -math.inf
        self.level_db = math.inf
        """The level of its loudest vowels, or infinity if there was no recent background speech."""
        self.foreground_db = math.inf
        """The level above which a voice is a different, nearer speaker."""

    @property
    def is_ongoing(self) -> bool:
        """Whether speech that starts now at the same level is probably more background speech."""
        settled = (
            index
            for index, _ in reversed(self._voiced_frames)
            if index < self._frame_index - BACKGROUND.excluded_recent_frames
        )
        latest = max(next(settled, -math.inf), self._masked_at)
        return self.level_db < math.inf and self._frame_index - latest < BACKGROUND.max_gap_frames

    def advance_frame(self) -> None:
        self._frame_index += 1
        if not self._frame_index % BACKGROUND.excluded_recent_frames:
            self._update_levels()

    def record_voiced_frame(self, decibels: float) -> None:
        """Record that the current frame has speech at `decibels`, not known to be the player's."""
        self._voiced_frames.append((self._frame_index, decibels))

    def mark_masked(self) -> None:
        """Record that the player's voice may have masked background speech until now."""
        self._masked_at = self._frame_index

    def discard_recent(self, frame_count: int) -> None:
        """Discard the last `frame_count` frames, which were the player's speech."""
        while self._voiced_frames and self._voiced_frames[-1][0] > self._frame_index - frame_count:
            self._voiced_frames.pop()
        self._update_levels()

    def _update_levels(self) -> None:
        while self._voiced_frames and self._voiced_frames[0][0] < self._frame_index - BACKGROUND.history_frames:
            self._voiced_frames.popleft()
        usable_count = bisect_left(self._voiced_frames, (self._frame_index - BACKGROUND.excluded_recent_frames,))
        levels = sorted(map(itemgetter(1), islice(self._voiced_frames, usable_count)))
        if len(levels) < BACKGROUND.min_frames:
            self.level_db = self.foreground_db = math.inf
            return
        self.level_db = levels[len(levels) * BACKGROUND.percentile // 100]
        is_reliable = len(levels) >= BACKGROUND.reliable_frames
        self.foreground_db = self.level_db + (
            BACKGROUND.foreground_margin_db if is_reliable else BACKGROUND.short_history_margin_db
        )
