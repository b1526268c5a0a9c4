"""Classify the recognizer's results as commands, background speech or the game's own echo."""

import math
import re
from collections import deque
from dataclasses import replace

from voice_literature.dialogue.barge_in import BargeInPolicy
from voice_literature.dialogue.confirmation import DENIAL_KINDS
from voice_literature.dialogue.events import SpeechActivity
from voice_literature.nlu.intents import Decision, Hearing

ECHO_WINDOW_SECONDS = 2.0
"""How long after a message its echo can still produce a `Hearing`."""


class SpeechMonitor:
    """The state of spoken input. No I/O; the caller passes the clock time as `now`."""

    def __init__(self) -> None:
        self.hearings: deque[Hearing] = deque()
        """The results that the dialogue has not received."""
        self.activity = SpeechActivity()
        self.barge_in = BargeInPolicy()
        self.echo_filter = TranscriptEchoFilter()
        self.silence_start: float | None = None
        """When the signal was lost. None while there is one, or once the loss is reported."""
        self._speech_start = 0.0

    def update_activity(self, activity: SpeechActivity, now: float) -> None:
        previous, self.activity = self.activity, activity
        if activity.is_speaking and not previous.is_speaking:
            self._speech_start = now
        if activity.has_no_signal != previous.has_no_signal:
            self.silence_start = now if activity.has_no_signal else None
        self.barge_in.update_activity(
            now, is_speaking=activity.is_speaking, is_command_prefix=activity.is_possible_command
        )

    def is_echo(self, hearing: Hearing, now: float) -> bool:
        return not self.barge_in.is_push_active(now) and self.echo_filter.is_echo(
            hearing.text, start_time=self._speech_start, now=now
        )

    def add_hearing(self, hearing: Hearing, now: float) -> None:
        """End the current utterance, and enqueue its result, `hearing`."""
        is_push_active = self.barge_in.is_push_active(now)
        if self.is_echo(hearing, now):
            hearing = Hearing(hearing.text, None, Decision.REJECT)
        elif is_push_active and hearing.intent is None and " " in hearing.text:
            # After Space, speech is addressed to the game. A single word may be noise.
            hearing = replace(hearing, garbled=True)
        elif not is_push_active and self.barge_in.has_background_speech(now):
            # Prompting background speech to repeat itself would loop forever.
            hearing = replace(hearing, garbled=False)
        is_command = hearing.intent is not None or (is_push_active and hearing.garbled)
        self.barge_in.end_utterance(now, is_command=is_command)
        self.activity = replace(self.activity, is_speaking=False, is_possible_command=False)
        self.hearings.append(hearing)

    def discard_background_speech(self, now: float) -> None:
        """Keep only the hearings that justify interrupting a message or ending a timed wait."""
        self.hearings = deque(item for item in self.hearings if self._is_intentional(item, now))

    def _is_intentional(self, hearing: Hearing, now: float) -> bool:
        if hearing.intent is None:
            return hearing.garbled
        # A confirmation prompt blocks, and background speech never answers it.
        is_likely_background = hearing.doubtful and self.barge_in.has_background_speech(now)
        return not is_likely_background or hearing.intent.kind in DENIAL_KINDS


class TranscriptEchoFilter:
    """Detects the game's own speech by its transcript, where acoustic echo detection missed it."""

    def __init__(self) -> None:
        self._words: list[str] = []
        self._start_time = self._end_time = -math.inf
        self._is_complete = True

    def start_message(self, now: float, text: str) -> None:
        self._words = _split_words(text)
        self._start_time, self._end_time = now, math.inf
        self._is_complete = True

    def end_message(self, now: float, *, is_complete: bool) -> None:
        self._end_time, self._is_complete = now, is_complete

    def is_echo(self, text: str, *, start_time: float, now: float) -> bool:
        """Return whether `text`, which started at `start_time`, only repeats the game's message."""
        words = _split_words(text)
        if not (
            words and self._start_time <= start_time < self._end_time and now < self._end_time + ECHO_WINDOW_SECONDS
        ):
            return False
        if not self._is_complete:
            # Playback stopped immediately, so only a very short message can have echoed.
            return words == self._words
        # Accept short commands, since a player may reply with the prompt's own words.
        remaining_words = iter(self._words)
        return len(words) > 2 and all(word in remaining_words for word in words)


def _split_words(text: str) -> list[str]:
    """Strip each word's final "s": the game says "asks", but the grammar has only "ask"."""
    return [word.removesuffix("s") for word in re.findall(r"\w+", text.casefold())]
