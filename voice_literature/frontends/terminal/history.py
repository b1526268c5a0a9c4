"""History of recent answers and typed lines that retains no ask except the last.

Only intents on an allowlist survive the next ask, so a new intent kind is excluded by default.
"""

from collections.abc import Callable
from dataclasses import dataclass

from voice_literature.dialogue.display import DisplayState
from voice_literature.nlg.answers import answer_question
from voice_literature.nlg.messages import Message
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Hearing, Intent
from voice_literature.rules.view import SeatSnapshot

MAX_ENTRIES = 30
HAND_QUERY_INTENTS = (IntentKind.HAND, IntentKind.MISSING, IntentKind.ASKABLE)
"""Their answers are dropped when the hand changes, or they would reveal the cards' arrival order."""
ASK_FREE_INTENTS = (
    *HAND_QUERY_INTENTS,
    IntentKind.ADDRESS,
    IntentKind.ADJUST,
    IntentKind.COUNTS,
    IntentKind.HALF_SUITS,
    IntentKind.HELP,
    IntentKind.JOIN_CODE,
    IntentKind.LEVELS,
    IntentKind.PROGRESS,
    IntentKind.RULES,
    IntentKind.SCORE,
    IntentKind.SET,
    IntentKind.TARGETS,
    IntentKind.TEAMS,
    IntentKind.TURN,
    IntentKind.WHO_IS_HERE,
)


@dataclass(frozen=True, slots=True)
class _HistoryEntry[T]:
    value: T
    intent: Intent | None


class HistoryBuffer[T]:
    """Bounded history with a cursor, which any modification resets past the newest entry."""

    def __init__(self) -> None:
        self._entries: list[_HistoryEntry[T]] = []
        self._offset = 0

    def __bool__(self) -> bool:
        return bool(self._entries)

    def add(self, value: T, intent: Intent | None) -> None:
        others = [entry for entry in self._entries if entry.value != value]
        self._entries, self._offset = [*others, _HistoryEntry(value, intent)][-MAX_ENTRIES:], 0

    def filter_entries(self, predicate: Callable[[Intent], bool]) -> None:
        self._entries = [entry for entry in self._entries if entry.intent and predicate(entry.intent)]
        self._offset = 0

    def reset_cursor(self) -> None:
        self._offset = 0

    def move_back(self) -> T | None:
        if self._offset == len(self._entries):
            return None
        self._offset += 1
        return self._entries[-self._offset].value

    def move_forward(self) -> T | None:
        self._offset = max(self._offset - 1, 0)
        return self._entries[-self._offset].value if self._offset else None


class TerminalHistory:
    def __init__(self) -> None:
        self.answers = HistoryBuffer[Message]()
        self.lines = HistoryBuffer[str]()
        self._display = DisplayState()
        self._pending_intent: Intent | None = None

    def record_input(self, hearing: Hearing) -> None:
        intent = None if hearing.doubtful else hearing.intent
        if hearing.typed and len(hearing.text) > 1:
            self.lines.add(hearing.text, intent)
        self.answers.reset_cursor()
        # Help within a dialogue repeats its prompt, which may be an ask to confirm.
        in_dialogue = intent and intent.kind == IntentKind.HELP and self._display.prompt
        self._pending_intent = intent if intent and _is_ask_free(intent) and not in_dialogue else None

    def record_output(self, message: Message) -> None:
        intent, self._pending_intent = self._pending_intent, None
        if intent and not (message.seat_position or message.clears_screen or message.print_only):
            self.answers.add(message.attach_cue(None), intent)

    def update_display(self, display: DisplayState) -> None:
        old, new, self._display = self._display.snapshot, display.snapshot, display
        if (old and old.hand) != (new and new.hand):
            self.answers.filter_entries(lambda intent: intent.kind not in HAND_QUERY_INTENTS)
        if (old and old.last_question) != (new and new.last_question):
            self.answers.filter_entries(_is_ask_free)
            self.lines.filter_entries(lambda intent: _is_ask_free(intent) or _is_last_ask(intent, new))
            last = Intent(IntentKind.LAST_QUESTION)
            if new and new.last_question and (question := answer_question(last, new)):
                self.answers.add(question, last)


def _is_ask_free(intent: Intent) -> bool:
    """Return whether neither `intent` nor its answer can reveal an ask."""
    return intent.kind in ASK_FREE_INTENTS and intent.then is None


def _is_last_ask(intent: Intent, snapshot: SeatSnapshot | None) -> bool:
    """Return whether `intent` produced the last question and no other."""
    if snapshot is None or snapshot.last_question is None or intent.then or intent.more_cards:
        return False
    ask = snapshot.last_question.ask
    return ask.by == snapshot.seat and intent.card == ask.card and intent.player in (ask.of, None)
