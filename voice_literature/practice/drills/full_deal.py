"""The full-deal drill: bots play an entire deal, with periodic questions to the listener."""

import asyncio
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from random import Random

from voice_literature.bots.levels import Level
from voice_literature.bots.policy import choose_move
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.nlg.announcements import format_seat_name
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlg.names import format_half_suit
from voice_literature.nlu.intents import Intent
from voice_literature.practice.drills import observer_questions, question_dialogue
from voice_literature.practice.drills.ask_sequences import DECK, PLAYER_COUNT, AskSequence
from voice_literature.practice.drills.questions import (
    DrillQuestion,
    QuestionForm,
    QuestionSource,
    create_drill_snapshot,
)
from voice_literature.practice.drills.session import PracticeSession
from voice_literature.practice.progress import status_messages
from voice_literature.practice.progress.history import BestMetric, ProgressRepository
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Asked, Claimed, Pass
from voice_literature.rules.ruleset import STANDARD

MOVES_BETWEEN_QUESTIONS = (6, 10)
FORM_WEIGHTS: Mapping[QuestionForm, int] = {
    observer_questions.generate_transfer_questions: 3,
    observer_questions.generate_elimination_questions: 2,
}
"""Only forms whose answer is unaffected by knowing the card counts."""


class FullDealDrill(PracticeSession):
    """`names` holds the listener's name and six others."""

    SUPPORTED_CONTROLS = ()
    END_MESSAGE_KEY = "drill.whole_deal.over"

    def __init__(
        self,
        dialogue: DialogueManager,
        names: tuple[str, ...],
        rng: Random,
        store: ProgressRepository,
        *,
        is_tracked: bool = True,
    ) -> None:
        super().__init__(dialogue, store, is_tracked=is_tracked)
        self._rng, self._seed = rng, rng.getrandbits(48)
        self._deal = Deal.shuffled(STANDARD, PLAYER_COUNT, rng)
        self._snapshot = create_drill_snapshot(names, AskSequence(self._deal.dealt, ()), seated=False)
        self._pending_events: deque[Asked | Claimed] = deque()
        self._asked_questions: set[object] = set()

    async def run(self) -> Intent | None:
        best = self.initial_progress.bests.get(BestMetric.WHOLE_DEAL)
        return await self.run_rounds(
            format_sentence("drill.whole_deal.opening"),
            format_sentence("drill.whole_deal.best", percent=best) if best else None,
            status_messages.format_streak(self.initial_progress),
        )

    @property
    def _is_deal_over(self) -> bool:
        return self._deal.finished or self._deal.board.is_asking_over

    def _has_next_round(self) -> bool:
        return bool(self._pending_events) or not self._is_deal_over

    def _format_remaining(self) -> Message:
        pending_claim_count = sum(isinstance(event, Claimed) for event in self._pending_events)
        remaining = len(self._deal.board.remaining_half_suits) + pending_claim_count
        return format_sentence("drill.left", length=status_messages.format_quantity("half_suit", remaining))

    def _get_best_scores(self) -> Mapping[BestMetric, int]:
        """Return the percentage correct, counting skipped questions as wrong; 0 if unfinished."""
        percent = round(100 * self.scorecard.correct_count / len(self._asked_questions))
        return {BestMetric.WHOLE_DEAL: 0 if self._has_next_round() else percent}

    async def _run_round(self) -> None:
        """Announce pending events, then ask a question. A pause resumes at the interrupted event."""
        dialogue = self.dialogue
        if not self._pending_events:
            await asyncio.to_thread(self._advance_deal)
        with dialogue.enter_subdialogue(names=self._snapshot.names):
            while self._pending_events:
                message = self._format_event(self._pending_events[0])
                await question_dialogue.announce_sequence_step(dialogue, message)
                self._pending_events.popleft()
            if not self._is_deal_over and (question := self._find_new_question()):
                await self.ask_question(question, partial(self.create_activity_record, "whole-deal", 0))

    def _advance_deal(self) -> None:
        deal = self._deal
        for _ in range(self._rng.randint(*MOVES_BETWEEN_QUESTIONS)):
            if not self._is_deal_over:
                event = deal.play(choose_move(deal.view(deal.board.actor), Level.STRONG, self._seed))
                self._pending_events.extend([] if isinstance(event, Pass) else [event])

    def _format_event(self, event: Asked | Claimed) -> Message:
        if isinstance(event, Asked):
            return question_dialogue.format_ask_announcement(event, self._snapshot)
        player, half_suit = format_seat_name(event.claim.by, self._snapshot), format_half_suit(event.claim.half_suit)
        outcome_key = "right" if event.right else "wrong"
        message = format_sentence(f"drill.whole_deal.claims.{outcome_key}", player=player, half_suit=half_suit)
        return replace(message, clears_screen=True)

    def _find_new_question(self) -> DrillQuestion | None:
        """Find an unasked question on an unclaimed half-suit, excluding the last card asked for."""
        deal, remaining = self._deal, self._deal.board.remaining_half_suits
        asks = [event for event in deal.events if isinstance(event, Asked)]
        relevant_asks = tuple(asked for asked in asks if DECK.half_suit_by_card[asked.ask.card] in remaining)
        source = QuestionSource(AskSequence(deal.dealt, relevant_asks), self._snapshot, 1, self._rng)
        last_card_question = observer_questions.format_holder_question(asks[-1].ask.card)
        for form in sorted(FORM_WEIGHTS, key=lambda form: self._rng.expovariate(FORM_WEIGHTS[form])):
            for question in form(source):
                identity = (question.text, question.answer)
                if identity not in self._asked_questions and question.text != last_card_question:
                    self._asked_questions.add(identity)
                    return question
        return None
