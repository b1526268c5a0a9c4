"""The survival drill: each correct answer adds one ask, until three mistakes."""

import asyncio
from collections.abc import Mapping
from functools import partial

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlg.names import format_number
from voice_literature.nlu.intents import Intent
from voice_literature.practice.drills import question_dialogue
from voice_literature.practice.drills.difficulty import DrillDifficulty, DrillKind
from voice_literature.practice.drills.generator import QuestionGenerator
from voice_literature.practice.drills.session import PracticeSession
from voice_literature.practice.progress import status_messages
from voice_literature.practice.progress.history import BestMetric, ProgressRepository

INITIAL_ASKS = 3
MAX_ASKS = 50
"""Simulated deals rarely contain a longer sequence."""
MAX_MISTAKES = 3


class SurvivalDrill(PracticeSession):
    SUPPORTED_CONTROLS = ()
    END_MESSAGE_KEY = "drill.survival.over"

    def __init__(
        self,
        dialogue: DialogueManager,
        generator: QuestionGenerator,
        store: ProgressRepository,
        *,
        is_tracked: bool = True,
    ) -> None:
        super().__init__(dialogue, store, is_tracked=is_tracked)
        self._generator = generator

    async def run(self) -> Intent | None:
        best = self.initial_progress.bests.get(BestMetric.SURVIVAL)
        return await self.run_rounds(
            format_sentence("drill.survival.opening"),
            format_sentence("drill.survival.best", count=format_number(best))
            if best
            else format_sentence("drill.about_kind.recall"),
            status_messages.format_streak(self.initial_progress),
        )

    @property
    def _ask_count(self) -> int:
        return INITIAL_ASKS + self.scorecard.correct_count

    @property
    def _remaining_mistakes(self) -> int:
        return MAX_MISTAKES - (len(self.scorecard.records) - self.scorecard.correct_count)

    def _has_next_round(self) -> bool:
        return self._remaining_mistakes > 0 and self._ask_count <= MAX_ASKS

    def _format_remaining(self) -> Message:
        return format_sentence(
            "drill.left", length=status_messages.format_quantity("mistake", self._remaining_mistakes)
        )

    def _format_feedback_suffix(self, is_correct: bool) -> Message | None:
        return None if is_correct or not self._remaining_mistakes else self._format_remaining()

    def _format_result(self) -> Message | None:
        max_ask_count = self.scorecard.max_correct_ask_count
        return (
            format_sentence("drill.survival.held", count=format_number(max_ask_count))
            if max_ask_count
            else self.scorecard.format_score()
        )

    def _get_best_scores(self) -> Mapping[BestMetric, int]:
        return {BestMetric.SURVIVAL: self.scorecard.max_correct_ask_count}

    async def _run_round(self) -> None:
        dialogue, ask_count = self.dialogue, self._ask_count
        difficulty = DrillDifficulty(
            ask_count, DrillDifficulty.from_level(ask_count).tracked_count, speed=1.0, delay_seconds=0.0
        )
        question = await asyncio.to_thread(self._generator.generate_question, DrillKind.RECALL, difficulty)
        heading = format_sentence("drill.survival.heading", count=format_number(ask_count))
        with dialogue.enter_subdialogue(names=question.snapshot.names):
            await question_dialogue.announce_sequence_step(dialogue, heading)
            await question_dialogue.announce_asks(dialogue, question, difficulty)
            await self.ask_question(question, partial(self.create_activity_record, "survival", ask_count))
