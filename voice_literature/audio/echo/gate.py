"""A gate that passes the player's speech to the recognizer and blocks the game's.

Without playback, all audio passes unchanged. During playback, nothing passes until a sound survives echo cancellation,
exceeds the residual echo, and does not correlate with the reference. That sound then passes from its onset. All counts
are in 10 ms frames.
"""

from collections import deque
from enum import Enum, auto

import numpy as np

from voice_literature.audio.echo.cancellation import CancelFunction
from voice_literature.audio.echo.detector import EchoDetector, EchoStatus
from voice_literature.audio.echo.parameters import DETECTOR, GATE
from voice_literature.audio.echo.remover import CleanedFrame, EchoRemover
from voice_literature.audio.samples import Samples


class GateState(Enum):
    IDLE = auto()
    """No playback. All audio passes."""
    CLOSED = auto()
    """Playback only. Audio is buffered, in case it is the onset of the player's speech."""
    OPEN = auto()
    """The player speaks during playback. Echo-cancelled audio passes."""
    BLOCKED = auto()
    """Playback whose echo cannot be cancelled. Nothing passes."""


class EchoGate:
    def __init__(self, cancel: CancelFunction | None, *, headphones: bool = False) -> None:
        self.state = GateState.IDLE
        self.has_leaked = False
        """The last frames that passed were echo. The caller clears this flag."""
        self._detector = EchoDetector(EchoStatus.ABSENT if headphones else EchoStatus.UNKNOWN)
        self._remover = EchoRemover(cancel, self._detector) if cancel else None
        self._cleaned: deque[Samples] = deque(maxlen=GATE.match_frames)
        self._pre_roll: deque[Samples] = deque(maxlen=GATE.pre_roll_frames)
        self._near_end_flags: deque[bool] = deque(maxlen=GATE.onset_window)
        self._leaks: deque[bool] = deque(maxlen=GATE.leak_window_frames)
        self._frame_index = self._opened_at = 0
        self._playback_at = self._leak_at = self._matched_at = self._player_at = -GATE.leak_window_frames

    @property
    def has_echo(self) -> bool | None:
        """None until there has been enough playback to decide."""
        echo = self._detector.status
        return None if echo is EchoStatus.UNKNOWN else echo is EchoStatus.PRESENT

    @property
    def can_cancel(self) -> bool:
        return self._remover is not None

    @property
    def is_half_duplex(self) -> bool:
        """Whether barge-in is impossible, because echo may be present and cannot be cancelled."""
        return self._detector.status is not EchoStatus.ABSENT and not self.can_cancel

    @property
    def is_echo_possible(self) -> bool:
        """Whether the game's speech or its reverberation may still reach the microphone."""
        delay = self._detector.delay
        reverb_frames = GATE.long_reverb_frames if self.has_echo and self.can_cancel else GATE.reverb_frames
        tail_frames = 100 * (DETECTOR.max_echo_delay if delay is None else delay) + reverb_frames
        return self._frame_index - self._playback_at < tail_frames

    @property
    def is_onset_pending(self) -> bool:
        """Whether the gate is closed and a recent frame exceeded the residual echo."""
        return self.state is GateState.CLOSED and any(self._near_end_flags)

    def mark_playback(self) -> None:
        """Record that the speaker was just given a block that contains speech."""
        self._playback_at = self._frame_index

    def disable_cancellation(self) -> None:
        """Fall back to half duplex, because cancellation is ineffective."""
        self._remover = None
        self._detector.set_status(EchoStatus.PRESENT)

    def process_frame(self, captured: Samples, reference: Samples, *, is_mid_utterance: bool) -> list[Samples]:
        """Return the frames to pass to the recognizer, given a `captured` frame and its `reference`."""
        self._frame_index += 1
        self._detector.add_frame(captured, reference)
        self._update_playback_state(is_mid_utterance=is_mid_utterance)
        frame = self._remove_echo(captured, reference)
        if self.state is not GateState.IDLE:
            self._detector.update_status(reference)
        if self.state in (GateState.CLOSED, GateState.OPEN):
            self._update_barge_in_state(is_mid_utterance=is_mid_utterance)
        return self._release_frames(frame)

    def _update_playback_state(self, *, is_mid_utterance: bool) -> None:
        """Apply the state transitions caused by playback starting or stopping."""
        if not self.is_echo_possible:
            self.state = GateState.IDLE
        elif self.is_half_duplex:
            self.has_leaked |= is_mid_utterance and self.state in (GateState.IDLE, GateState.OPEN)
            self.state = GateState.BLOCKED
        elif self.state is GateState.IDLE and is_mid_utterance:
            self._open_gate()
        elif self.state in (GateState.IDLE, GateState.BLOCKED):
            self.state = GateState.CLOSED

    def _update_barge_in_state(self, *, is_mid_utterance: bool) -> None:
        """Apply the transitions between `CLOSED` and `OPEN`."""
        is_open = self.state is GateState.OPEN
        is_confirmed = is_open and self._frame_index - self._opened_at > GATE.confirmed_frames
        is_due = self._frame_index - self._matched_at >= (
            GATE.confirmed_match_interval if is_confirmed else GATE.match_interval
        )
        if is_due and sum(self._near_end_flags) >= GATE.onset_frames:
            self._matched_at = self._frame_index
            if self._is_echo():
                self._close_on_leak()
            else:
                self._open_gate()
        elif is_open and is_mid_utterance:
            self._open_gate()
        elif is_open and self._frame_index - self._player_at > GATE.hangover_frames:
            self.state = GateState.CLOSED
        self._leaks.append(self._frame_index - self._leak_at < GATE.match_interval)
        if self._leaks[-1] and sum(self._leaks) >= GATE.max_leak_frames:
            self.disable_cancellation()

    def _open_gate(self) -> None:
        if self.state is not GateState.OPEN:
            self._opened_at = self._frame_index
        self.state, self._player_at = GateState.OPEN, self._frame_index

    def _close_on_leak(self) -> None:
        self.has_leaked |= self.state is GateState.OPEN
        self.state, self._leak_at = GateState.CLOSED, self._frame_index
        self._pre_roll.clear()
        if self._detector.status is EchoStatus.ABSENT:
            self._detector.set_status(EchoStatus.UNKNOWN)

    def _release_frames(self, frame: Samples) -> list[Samples]:
        if self.state is GateState.BLOCKED:
            return []
        if self.state is GateState.IDLE and not any(self._near_end_flags):
            self._pre_roll.clear()  # Keep the pre-roll only for a pending onset.
        self._pre_roll.append(frame)
        if self.state is GateState.CLOSED:
            return []
        released_frames = list(self._pre_roll)
        self._pre_roll.clear()
        return released_frames

    def _remove_echo(self, captured: Samples, reference: Samples) -> Samples:
        is_open = self.state is GateState.OPEN
        cleaned = CleanedFrame(captured, captured, self._detector.is_audible)
        if self._remover:
            self._remover.echo_filter.add_reference(reference)
            if self.state is not GateState.IDLE and self._detector.status is not EchoStatus.ABSENT:
                cleaned = self._remover.remove_echo(captured, reference, is_player_speaking=is_open)
        self._cleaned.append(cleaned.unsuppressed)
        self._near_end_flags.append(cleaned.has_near_end_sound)
        # Residual echo must not pass when the player is silent.
        return cleaned.suppressed if is_open and not any(self._near_end_flags) else cleaned.unsuppressed

    def _is_echo(self) -> bool:
        detector, is_open = self._detector, self.state is GateState.OPEN
        if is_open or detector.status is EchoStatus.ABSENT:
            threshold = DETECTOR.high_similarity
        else:
            threshold = (
                GATE.similarity_after_leak
                if self._frame_index - self._leak_at < GATE.leak_memory_frames
                else DETECTOR.medium_similarity
            )
        if detector.correlator.compute_similarity(np.concatenate(self._cleaned), detector.delay) >= threshold:
            return True
        if is_open or (self._remover and self._remover.echo_filter.is_converged):
            return False
        # The canceller's residual is too distorted to correlate, so test the raw audio.
        return (
            detector.correlator.compute_similarity(detector.get_recent_audio(GATE.match_frames), detector.delay)
            >= DETECTOR.high_similarity
        )
