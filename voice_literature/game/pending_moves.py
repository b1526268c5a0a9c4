"""Tracks the player's moves between input and announcement."""

from voice_literature.nlg.announcements import format_turn_prompt
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.cards import Card
from voice_literature.rules.legality import check_move
from voice_literature.rules.moves import Ask, Asked, Event
from voice_literature.rules.view import SeatSnapshot

_NEXT_IN_SERIES = "next"


class PendingMoves:
    def __init__(self) -> None:
        self.queued_intent: Intent | None = None
        """A move to submit after the pending announcement: a barge-in, or the next of a series."""
        self._ask: Ask | None = None
        self._was_read_back = False
        self._more_cards: tuple[Card, ...] = ()

    def record_submission(self, ask: Ask, more_cards: tuple[Card, ...], *, read_back: bool) -> None:
        self._ask, self._more_cards, self._was_read_back = ask, more_cards, read_back

    def pop_queued_intent(self) -> Intent | None:
        intent, self.queued_intent = self.queued_intent, None
        return intent

    def cancel(self) -> Message | None:
        """Drop every unsubmitted move. Return the message to send if there was one."""
        in_series = self._more_cards or (self.queued_intent and self.queued_intent.value == _NEXT_IN_SERIES)
        key = "table.ask.rest_dropped" if in_series else self.queued_intent and "dialogue.cancelled"
        self.queued_intent, self._more_cards = None, ()
        return format_sentence(key) if key else None

    def record_rejection(self) -> None:
        self._ask, self._more_cards = None, ()

    def needs_echo(self, event: Event) -> bool:
        """Return False, once, for an ask that was read back and needs only its answer announced."""
        was_read_back, self._was_read_back = self._was_read_back, False
        return not (was_read_back and isinstance(event, Asked) and event.ask == self._ask)

    def get_next_in_series(self, event: Event, snapshot: SeatSnapshot) -> Intent | None:
        """Return the next ask of a series, or None after a miss or if it is illegal."""
        if not (isinstance(event, Asked) and event.ask == self._ask and self._more_cards):
            return None
        card, *rest = self._more_cards
        ask = Ask(snapshot.seat, card, event.ask.of)
        if format_turn_prompt(snapshot) is None or check_move(ask, snapshot.board, snapshot.hand):
            return None
        return Intent(IntentKind.ASK, ask.of, card, value=_NEXT_IN_SERIES, more_cards=tuple(rest))

    def record_announcement(self, event: Event, snapshot: SeatSnapshot) -> None:
        self.queued_intent = self.queued_intent or self.get_next_in_series(event, snapshot)
        self._ask, self._more_cards = None, ()
