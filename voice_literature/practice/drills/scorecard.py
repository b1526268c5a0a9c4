"""The answers recorded in one practice session."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlg.names import format_number


class AnswerRecord(NamedTuple):
    is_correct: bool
    save: Callable[[], Message | None]
    """Persists the answer and returns any error message for the player."""
    undo: Callable[[], None] = lambda: None
    ask_count: int = 0


class SessionScorecard:
    """Defers saving a wrong spoken answer while the player can still report a misrecognition."""

    def __init__(self) -> None:
        self.records: list[AnswerRecord] = []
        self._pending_record: AnswerRecord | None = None

    @property
    def correct_count(self) -> int:
        return sum(record.is_correct for record in self.records)

    @property
    def longest_run(self) -> int:
        runs = groupby(record.is_correct for record in self.records)
        return max((len(list(run)) for is_correct, run in runs if is_correct), default=0)

    @property
    def max_correct_ask_count(self) -> int:
        return max((record.ask_count for record in self.records if record.is_correct), default=0)

    def format_score(self) -> Message | None:
        """Return the count of correct answers, or None before the first answer."""
        correct_text, total_text = format_number(self.correct_count), format_number(len(self.records))
        return format_sentence("drill.score", right=correct_text, asked=total_text) if self.records else None

    @property
    def is_disputable(self) -> bool:
        return self._pending_record is not None

    def add(self, record: AnswerRecord, *, disputable: bool = False) -> Message | None:
        """Add `record` and save it, later if it is wrong and `disputable`. Return any save error."""
        save_error = self.flush_pending()
        self.records.append(record)
        if disputable and not record.is_correct:
            self._pending_record = record
            return save_error
        return record.save() or save_error

    def flush_pending(self) -> Message | None:
        """Save the pending wrong answer, if any. Return any save error."""
        record, self._pending_record = self._pending_record, None
        return record.save() if record else None

    def discard_pending(self) -> bool:
        """Undo the pending wrong answer. Return False if there is none."""
        record, self._pending_record = self._pending_record, None
        if record:
            self.records.pop().undo()
        return record is not None
