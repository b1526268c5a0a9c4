"""The `GameCoach` implementation: advice, move warnings and quiz questions during a deal."""

import asyncio
from random import Random

from voice_literature.dialogue.manager import DialogueManager, IntentHandler
from voice_literature.dialogue.user_interface import InputStatus, WaitOptions
from voice_literature.nlg.announcements import format_seat_name, format_turn_prompt
from voice_literature.nlg.messages import Message, SoundCue, format_sentence, join_messages
from voice_literature.nlg.names import format_card
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.coach.advice import CardAdviser, CoachAdvice
from voice_literature.practice.coach.tactics import MoveAdviser
from voice_literature.practice.progress.commands import PROGRESS_INTENTS
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.moves import Move
from voice_literature.rules.view import SeatSnapshot, View

QUIZ_INTERVAL_MOVES = 10
QUIZ_TIMEOUT_SECONDS = 15.0
"""Silence after which a quiz question is dropped and play resumes."""


class SeatCoach:
    """Coach for one seat. `fallback_handler` handles intents that need storage, such as `REVIEW`."""

    def __init__(self, dialogue: DialogueManager, fallback_handler: IntentHandler) -> None:
        self._dialogue = dialogue
        self._fallback_handler = fallback_handler
        self._last_reason: tuple[View, Message] | None = None
        self._last_quiz_position = (0, 0)
        """The deal and the move of the last quiz question."""

    async def handle_intent(self, intent: Intent, snapshot: SeatSnapshot, view: View | None) -> bool:
        dialogue = self._dialogue
        if intent.kind == IntentKind.REVIEW and not snapshot.board.finished:
            await dialogue.send_message(format_sentence("coach.not_yet"))
        elif intent.kind in (IntentKind.REVIEW, IntentKind.PROGRESS, *PROGRESS_INTENTS):
            return await self._fallback_handler(intent)
        elif not _is_coach_intent(intent, snapshot, view):
            if view is None and _is_enable_coaching_intent(intent):
                await dialogue.send_message(format_sentence("coach.classic_setting"))
            return False
        elif snapshot.board.finished:
            await dialogue.send_message(format_sentence("coach.deal_over"))
        elif view is None:
            await dialogue.send_message(format_sentence("coach.classic"))
        elif intent.kind == IntentKind.WHY:
            await dialogue.send_message(self._get_last_reason(view))
        elif intent.kind == IntentKind.QUIZ_ME:
            was_asked = await self._ask_quiz_question(snapshot, view)
            if follow_up := format_turn_prompt(snapshot) if was_asked else format_sentence("coach.quiz.nothing"):
                await dialogue.send_message(follow_up)
        else:
            # With eight seats, computing probabilities can block the event loop and stall audio.
            advice = await asyncio.to_thread(compute_advice, intent, snapshot, view)
            await dialogue.send_message(self._record_advice(advice, view))
        return True

    def get_warning(self, move: Move, snapshot: SeatSnapshot, view: View) -> Message | None:
        advice = MoveAdviser(snapshot, view).get_warning(move) if self._dialogue.settings.warnings else None
        return self._record_advice(advice, view) if advice else None

    async def offer_quiz(self, snapshot: SeatSnapshot, view: View) -> bool:
        deal_index, move_count = self._last_quiz_position
        is_due = len(view.events) - (move_count if deal_index == snapshot.deal else 0) >= QUIZ_INTERVAL_MOVES
        if not (is_due and self._dialogue.settings.quiz) or self._dialogue.has_pending_input:
            return False
        return await self._ask_quiz_question(snapshot, view)

    def _record_advice(self, advice: CoachAdvice, view: View) -> Message:
        self._last_reason = view, advice.reason
        return advice.message

    def _get_last_reason(self, view: View) -> Message:
        """Return the last advice's reason unless `view` has changed, which may invalidate it."""
        if self._last_reason and self._last_reason[0] == view:
            return self._last_reason[1]
        return format_sentence("coach.nothing_to_explain")

    async def _ask_quiz_question(self, snapshot: SeatSnapshot, view: View) -> bool:
        dialogue, adviser = self._dialogue, CardAdviser(snapshot, view)
        if not (cards := adviser.get_quiz_cards()):
            return False
        previous_position, self._last_quiz_position = self._last_quiz_position, (snapshot.deal, len(view.events))
        card = Random(str((previous_position, self._last_quiz_position))).choice(list(cards))
        reply = await self._prompt_for_holder(card)
        if reply is None or reply.kind in (IntentKind.SKIP, IntentKind.GO_ON, IntentKind.STOP, IntentKind.CANCEL):
            await dialogue.send_message(format_sentence("coach.quiz.dropped"))
        elif reply.kind == IntentKind.NAMED and reply.player == cards[card]:
            await dialogue.send_message(format_sentence("coach.quiz.right").attach_cue(SoundCue.HIT))
        elif reply.kind in (IntentKind.NAMED, IntentKind.CANT_TELL, IntentKind.NONE):
            message = format_sentence("coach.quiz.wrong", player=format_seat_name(cards[card], snapshot))
            await dialogue.send_message(
                self._record_advice(CoachAdvice(message, adviser.describe_card(card).reason), view)
            )
        else:
            dialogue.push_intent(reply)
        return True

    async def _prompt_for_holder(self, card: Card) -> Intent | None:
        dialogue, question = self._dialogue, format_sentence("coach.quiz.question", card=format_card(card))
        with dialogue.enter_subdialogue("answer_who", "answer"):
            await dialogue.send_message(question)
            wait = WaitOptions(QUIZ_TIMEOUT_SECONDS)
            while isinstance(reply := await dialogue.receive_intent(wait), InputStatus) or (
                reply and reply.kind == IntentKind.HELP
            ):
                help_message = None if isinstance(reply, InputStatus) else format_sentence("coach.quiz.help")
                await dialogue.send_message(join_messages(help_message, question))
        return reply


def compute_advice(intent: Intent, snapshot: SeatSnapshot, view: View) -> CoachAdvice:
    """Answer a `HINT`, `CLAIMABLE`, `KNOW` or `PEEK` intent from `view`."""
    adviser = MoveAdviser(snapshot, view)
    if intent.kind == IntentKind.HINT:
        return adviser.suggest_move()
    if intent.kind == IntentKind.CLAIMABLE:
        return adviser.describe_claims(intent.half_suit)
    if intent.card:
        return adviser.describe_card(intent.card)
    if intent.player is not None:
        return adviser.describe_player(intent.player)
    if intent.half_suit:
        return adviser.describe_half_suit(intent.half_suit)
    assert intent.suit, f"Intent has no card, player, half-suit or suit: {intent!r}"
    low, high = (adviser.describe_half_suit(HalfSuit.from_suit(intent.suit, high=h)) for h in (False, True))
    return CoachAdvice(join_messages(low.message, high.message, separator="\n"), format_sentence("coach.why.summary"))


def _is_coach_intent(intent: Intent, snapshot: SeatSnapshot, view: View | None) -> bool:
    if intent.kind == IntentKind.PEEK:
        return view is not None and intent.player not in (None, snapshot.seat)
    return intent.kind in (IntentKind.KNOW, IntentKind.CLAIMABLE, IntentKind.HINT, IntentKind.WHY, IntentKind.QUIZ_ME)


def _is_enable_coaching_intent(intent: Intent) -> bool:
    is_enabling = intent.kind == IntentKind.SET and intent.value in ("on", "true")
    return is_enabling and intent.option in ("warnings", "quiz")
