"""Decide whether detected speech interrupts playback. No I/O; the caller passes the time.

With no background speech, any speech interrupts. Each non-command utterance raises the threshold, until only a complete
command does, so a radio cannot stall the game.
"""

from collections import deque

from voice_literature.nlu.intents import Context

COMMAND_PREFIX_TIMEOUT = 2.0
"""Seconds for speech to start matching a command."""
MAX_COMMAND_SECONDS = 12.0
MAX_NOISY_COMMAND_SECONDS = 3.0
BACKGROUND_WINDOW_SECONDS = 30.0
"""How long a non-command utterance counts as background speech."""
BACKGROUND_SPEECH_THRESHOLD = 2
FULL_COMMAND_THRESHOLD = 3
PUSH_TO_SPEAK_TIMEOUT = 5.0
"""Seconds after Space in which speech must start."""


class BargeInPolicy:
    def __init__(self) -> None:
        self._background_times: deque[float] = deque(maxlen=FULL_COMMAND_THRESHOLD)
        self._speech_start: float | None = None
        self._last_prefix_time = 0.0
        self._is_command_prefix = False
        self._push_deadline: float | None = None

    def update_activity(self, now: float, *, is_speaking: bool, is_command_prefix: bool) -> None:
        """Record the recognizer's speech activity at time `now`."""
        if not is_speaking:
            self._speech_start = None
        elif self._speech_start is None:
            self._speech_start = self._last_prefix_time = now
        elif self._is_command_prefix:
            self._last_prefix_time = now
        self._is_command_prefix = is_speaking and is_command_prefix

    def end_utterance(self, now: float, *, is_command: bool) -> None:
        self._speech_start = None
        self._is_command_prefix = False
        if is_command or not self.is_push_active(now):
            self._push_deadline = None
        if not is_command:
            self._background_times.append(now)

    def start_push_to_speak(self, now: float) -> None:
        """Treat the next speech as addressed to the game, because Space was pressed."""
        self._push_deadline = now + PUSH_TO_SPEAK_TIMEOUT

    def cancel_push_to_speak(self) -> None:
        self._push_deadline = None

    def is_push_active(self, now: float) -> bool:
        if self._push_deadline is None:
            return False
        started_in_time = self._speech_start is not None and self._speech_start < self._push_deadline
        return now < self._push_deadline + (MAX_COMMAND_SECONDS if started_in_time else 0)

    def has_background_speech(self, now: float) -> bool:
        return self._count_background_utterances(now) >= BACKGROUND_SPEECH_THRESHOLD

    def should_interrupt(self, now: float, context: Context) -> bool:
        """Return whether playback should stop."""
        if self.is_push_active(now):
            return True
        needs_full_command = self._count_background_utterances(now) >= FULL_COMMAND_THRESHOLD
        return not needs_full_command and self.is_command_in_progress(now, context)

    def is_command_in_progress(self, now: float, context: Context) -> bool:
        """Return whether a command seems to be in progress, so that a timeout is deferred."""
        if self.is_push_active(now):
            return True
        if self._speech_start is None or context.asleep:
            return False
        if self.has_background_speech(now):
            return self._is_command_prefix and now < self._speech_start + MAX_NOISY_COMMAND_SECONDS
        if now >= self._speech_start + MAX_COMMAND_SECONDS + context.longest_pause:
            return False
        return self._is_command_prefix or (
            not context.wake_word and now < self._last_prefix_time + COMMAND_PREFIX_TIMEOUT
        )

    def get_next_deadline(self, now: float, context: Context) -> float | None:
        """Return the next time at which an answer of this policy can change with no new input, or None."""
        deadlines = []
        if self._push_deadline is not None:
            deadlines += [self._push_deadline, self._push_deadline + MAX_COMMAND_SECONDS]
        if self._speech_start is not None:
            self._count_background_utterances(now)
            deadlines += [
                self._last_prefix_time + COMMAND_PREFIX_TIMEOUT,
                self._speech_start + MAX_NOISY_COMMAND_SECONDS,
                self._speech_start + MAX_COMMAND_SECONDS + context.longest_pause,
                *(utterance_time + BACKGROUND_WINDOW_SECONDS for utterance_time in self._background_times),
            ]
        return min((deadline for deadline in deadlines if deadline > now), default=None)

    def _count_background_utterances(self, now: float) -> int:
        # Continuous speech never reaches an endpoint, so it is counted by duration.
        while (
            self._speech_start is not None
            and not self._is_command_prefix
            and now >= self._last_prefix_time + COMMAND_PREFIX_TIMEOUT
        ):
            self._last_prefix_time += COMMAND_PREFIX_TIMEOUT
            self._background_times.extend([self._last_prefix_time] * BACKGROUND_SPEECH_THRESHOLD)
        return sum(now < utterance_time + BACKGROUND_WINDOW_SECONDS for utterance_time in self._background_times)
