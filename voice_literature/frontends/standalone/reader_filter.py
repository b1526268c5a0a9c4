"""Keeps a screen reader's voice from being taken as a command. No I/O; time is counted in audio.

A page cannot tell when a screen reader speaks, and a button's name is a command. But a screen reader goes on: to the
control's role, to the next clause or to the next element. A player stops. So a hearing passes only if no sound of a
similar level adjoins it, and if it does not resemble the whole reading of an element of the page.
The game's grammar turns a reading into the nearest command, so the audio is also decoded against the readings.
"""

import math
import re
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from voice_literature.audio.asr.engine import SpeechEngine
from voice_literature.audio.asr.recognizer import VoskRecognizer
from voice_literature.audio.samples import FULL_SCALE, RECOGNITION_RATE, Samples
from voice_literature.dialogue.events import SessionEvent, SpeechActivity, SpeechRecognized
from voice_literature.nlg.messages import format_phrase
from voice_literature.nlg.names import format_card
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Decision, Hearing
from voice_literature.number_words import spell_cardinal

ISOLATION_SECONDS = 0.6
"""Longer than a screen reader's pause between a name and a role."""
ONSET_DELAY_SECONDS = 0.3
"""The longest time from the start of an utterance to its `SpeechActivity`."""
SIMILAR_SOUND_CONDITIONS = ((10.0, 0.06), (18.0, 0.1))
"""Pairs of dB below the utterance's peak, and seconds above that level. A sound that fails the first has another
source, and one that fails the second is a click. A short word such as "button" has few loud blocks."""
MIN_READING_SIMILARITY = 85
"""In percent. It allows for a misrecognized word."""
CANDIDATE_READING_COUNT = 8
"""This many readings, those spelled most like a hearing, compete with it in the second decode."""
HISTORY_BLOCKS = 1000


class _Block(NamedTuple):
    end_time: float
    level_db: float
    samples: Samples


class ReaderSpeechFilter:
    """An `EventSink` between the recognizer and `post_event`. It filters only while `is_enabled()`."""

    def __init__(
        self,
        post_event: Callable[[SessionEvent], None],
        is_enabled: Callable[[], bool],
        get_engine: Callable[[], SpeechEngine],
    ) -> None:
        self._get_engine = get_engine
        self._post_event = post_event
        self._is_enabled = is_enabled
        self._paragraphs: list[str] = []
        self._readings: list[str] = []
        self._role_words: set[str] = set()
        self._blocks: deque[_Block] = deque(maxlen=HISTORY_BLOCKS)
        self._now = self._onset_time = self._hold_time = self._peak_db = 0.0
        self._is_speaking = False
        self._held_hearing: Hearing | None = None
        self._held_events: list[SessionEvent] = []

    def set_page_text(self, paragraphs: Sequence[str], names_by_role: Mapping[str, Sequence[str]]) -> None:
        """Record the page's text. A screen reader says an element's role before or after its name."""
        self._paragraphs = list(map(_normalize_text, paragraphs))
        self._readings = list(self._paragraphs)
        for role, names in names_by_role.items():
            role_name = _normalize_text(format_phrase(f"standalone.reader_role.{role}").full)
            self._role_words.add(role_name.split()[0])
            for name in map(_normalize_text, names):
                self._readings += [f"{name} {role_name}", f"{role_name} {name}"]

    def add_block(self, block: Samples) -> None:
        """Advance time by `block`. Call this before the recognizer gets it."""
        self._now += len(block) / RECOGNITION_RATE
        self._blocks.append(_Block(self._now, 10 * math.log10(float(np.square(block).mean()) + 1e-12), block))
        if self._held_hearing and self._has_similar_sound(self._hold_time, self._now):
            self.reject_held_hearing()
        elif self._held_hearing and self._now >= self._hold_time + ISOLATION_SECONDS:
            self._release_events(self._held_hearing)

    def reject_held_hearing(self) -> None:
        if self._held_hearing:
            self._release_events(Hearing(self._held_hearing.text, None, Decision.REJECT))

    def post_threadsafe(self, event: SessionEvent) -> None:
        """Forward `event`, unless a hearing is held. Until then the game takes the utterance to be in progress."""
        if isinstance(event, SpeechActivity):
            if event.is_speaking and not self._is_speaking:
                self._onset_time = self._now
            self._is_speaking = event.is_speaking
        if isinstance(event, SpeechRecognized):
            self._is_speaking = False
            if self._is_enabled() and self._could_be_read_aloud(event.hearing):
                self._hold_hearing(event.hearing)
                return
        (self._held_events.append if self._held_hearing else self._post_event)(event)

    def _could_be_read_aloud(self, hearing: Hearing) -> bool:
        """No control names both a player and a card, so a whole ask is exempt unless a paragraph has its card."""
        if (intent := hearing.intent) is None:
            return hearing.garbled
        if intent.kind != IntentKind.ASK or intent.card is None or intent.player is None or intent.is_player_implied:
            return True
        card_name = _normalize_text(format_card(intent.card).full)
        return hearing.doubtful or any(card_name in paragraph for paragraph in self._paragraphs)

    def _hold_hearing(self, hearing: Hearing) -> None:
        self.reject_held_hearing()
        start_time = self._onset_time - ONSET_DELAY_SECONDS
        blocks = [block for block in self._blocks if block.end_time > start_time]
        self._peak_db = max(block.level_db for block in blocks)
        self._held_hearing, self._hold_time = hearing, self._now
        text = _normalize_text(hearing.text)
        if (
            self._has_similar_sound(start_time - ISOLATION_SECONDS, start_time)
            or self._is_whole_reading(text)
            or self._is_whole_reading(self._decode_among_readings(text, blocks))
        ):
            self.reject_held_hearing()

    def _decode_among_readings(self, text: str, blocks: Sequence[_Block]) -> str:
        """Return the best transcript of `blocks` under a grammar of `text` and the readings nearest to it."""
        engine = self._get_engine()
        matches = process.extract(text, self._readings, scorer=fuzz.ratio, limit=CANDIDATE_READING_COUNT)
        phrases = [" ".join(filter(engine.has_word, each.split())) for each in (text, *(match[0] for match in matches))]
        if not (phrases := list(filter(None, phrases))):
            return text
        audio = np.concatenate([block.samples for block in blocks]) * np.float32(FULL_SCALE)
        hypotheses = VoskRecognizer(engine, phrases).finish_utterance(audio)
        return hypotheses[0].text if hypotheses else text

    def _is_whole_reading(self, text: str) -> bool:
        """An exact part of a reading does not count, since a player says a button's name, or what a prompt quotes."""
        if text in self._readings or not self._role_words.isdisjoint(text.split()):
            return True
        is_exact_part = any(f" {text} " in f" {reading} " for reading in self._readings)
        return not is_exact_part and any(fuzz.ratio(text, each) >= MIN_READING_SIMILARITY for each in self._readings)

    def _has_similar_sound(self, start_time: float, end_time: float) -> bool:
        blocks = [block for block in self._blocks if start_time < block.end_time <= end_time]
        return all(
            sum(len(block.samples) for block in blocks if block.level_db > self._peak_db - margin_db)
            >= round(seconds * RECOGNITION_RATE)
            for margin_db, seconds in SIMILAR_SOUND_CONDITIONS
        )

    def _release_events(self, hearing: Hearing) -> None:
        events, self._held_hearing, self._held_events = self._held_events, None, []
        for event in (SpeechRecognized(hearing), *events):
            self._post_event(event)


def _normalize_text(text: str) -> str:
    """Return `text` as the recognizer would write it: in lower case, with no punctuation and no short numerals."""
    text = re.sub(r"\b[0-9]{1,2}\b", lambda match: spell_cardinal(int(match[0])), text)
    return " ".join(re.findall(r"[\w']+", text.casefold()))
