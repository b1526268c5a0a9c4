"""Fast-forwarding to the player's next turn or to the result."""

from dataclasses import replace
from enum import Enum, auto

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.game import pacing
from voice_literature.nlg.announcements import format_announcement, format_turn_prompt
from voice_literature.nlg.answers import answer_question
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.moves import Asked, Claimed, Event, get_move
from voice_literature.rules.ruleset import Mode
from voice_literature.rules.view import SeatSnapshot


class SkipTarget(Enum):
    NONE = auto()
    MY_TURN = auto()
    """The `skipping` setting selects which moves are still announced."""
    RESULT = auto()
    """The player has no cards, so no move is announced."""


class SkipController:
    def __init__(self, dialogue: DialogueManager) -> None:
        self.target = SkipTarget.NONE
        self._dialogue = dialogue
        self._stale_queries: dict[IntentKind, None] = {}
        """The queries whose answers a skipped move has changed."""
        self._is_question_displayed = True

    @property
    def is_active(self) -> bool:
        return self.target is not SkipTarget.NONE

    async def start(self, snapshot: SeatSnapshot) -> None:
        """Start skipping. On the player's own turn, it takes effect after that turn."""
        dialogue, on_turn = self._dialogue, format_turn_prompt(snapshot) is not None
        self.target, self._is_question_displayed = SkipTarget.MY_TURN, True
        if not (snapshot.hand or on_turn):
            self.target = SkipTarget.RESULT
            return
        message = format_sentence("table.skip.later" if on_turn else "table.skip.now")
        if dialogue.settings.skip_explained:
            await dialogue.send_notice(message)
            return
        if not await dialogue.send_message(join_messages(message, _format_explanation(dialogue.settings.skipping))):
            return
        if save_error := dialogue.preferences.commit_settings(replace(dialogue.settings, skip_explained=True)):
            await dialogue.send_message(save_error)

    def should_skip(self, event: Event, after: SeatSnapshot) -> bool:
        """Return whether `event` is fast-forwarded. The player's own moves never are."""
        if not self.is_active or get_move(event).by == after.seat or format_turn_prompt(after):
            return False
        return self.target is SkipTarget.RESULT or not after.board.finished

    def format_skipped_event(self, event: Event, before: SeatSnapshot, after: SeatSnapshot) -> Message | None:
        """Return the short announcement of a skipped `event`, or None if it is silent."""
        verbosity = "nothing" if self.target is SkipTarget.RESULT else self._dialogue.settings.skipping
        if verbosity == "nothing" or (verbosity == "own" and not _is_relevant_to_hand(event, before)):
            return None
        self._is_question_displayed |= isinstance(event, Asked)
        return replace(format_announcement(event, before.board, after).to_brief_style(), speed=pacing.SKIP_SPEED)

    async def record_silent_event(self, before: SeatSnapshot, after: SeatSnapshot) -> None:
        """Track stale answers, and clear the last announced question once it is no longer the latest."""
        if before.board.score != after.board.score:
            self._stale_queries[IntentKind.SCORE] = None
        if before.hand != after.hand:
            self._stale_queries[IntentKind.HAND] = None
        if before.last_question == after.last_question:
            return
        self._dialogue.last_message = message = format_sentence("table.skip.going")
        if self._is_question_displayed and self.target is SkipTarget.MY_TURN and after.mode is Mode.CLASSIC:
            self._is_question_displayed = False
            await self._dialogue.send_notice(replace(message, clears_screen=True, print_only=True))

    def record_announcement(self, event: Event, after: SeatSnapshot) -> None:
        """Stop skipping if the fully announced `event` reached the target."""
        self._is_question_displayed |= isinstance(event, Asked)
        if get_move(event).by != after.seat or after.board.finished:
            self.stop()

    def format_missed_changes(self, snapshot: SeatSnapshot) -> Message | None:
        """Return the score and the hand, if unannounced moves changed them."""
        answers = [answer_question(Intent(kind), snapshot) for kind in self._stale_queries]
        return join_messages(*answers).to_brief_style() if answers and not snapshot.board.finished else None

    def stop(self) -> None:
        self.target, self._stale_queries = SkipTarget.NONE, {}


def _format_explanation(verbosity: str) -> Message:
    return join_messages(format_sentence(f"table.skip.told.{verbosity}"), format_sentence("table.skip.notice"))


def _is_relevant_to_hand(event: Event, snapshot: SeatSnapshot) -> bool:
    deck = snapshot.rules.deck
    if isinstance(event, Asked):
        half_suit = deck.half_suit_by_card[event.ask.card]
    elif isinstance(event, Claimed):
        half_suit = event.claim.half_suit
    else:
        return False
    return not snapshot.hand.isdisjoint(deck.half_suits[half_suit])
