"""The adaptive drill session, limited by duration or question count."""

import asyncio
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.errors import PlayerError
from voice_literature.nlg.announcements import format_seat_names
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.nlg.names import format_number
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.drills import question_dialogue
from voice_literature.practice.drills.difficulty import (
    DrillDifficulty,
    DrillKind,
    DrillResult,
    DrillScheduler,
    adjust_skills,
)
from voice_literature.practice.drills.generator import QuestionGenerator
from voice_literature.practice.drills.player_questions import TEAMMATES
from voice_literature.practice.drills.questions import AnswerPart, DrillQuestion
from voice_literature.practice.drills.scorecard import AnswerRecord
from voice_literature.practice.drills.session import CONTROL_INTENTS, PracticeSession
from voice_literature.practice.narration import NavigationInterrupt
from voice_literature.practice.progress import status_messages
from voice_literature.practice.progress.history import BestMetric, PracticeProgress, PracticeSetting, ProgressRepository

DEFAULT_MINUTES = 5
SECONDS_PER_ASK = 4


class AdaptiveDrill(PracticeSession):
    """Drill at the player's level. `save_result` stores a result and returns any error message."""

    SUPPORTED_CONTROLS = CONTROL_INTENTS

    def __init__(
        self,
        dialogue: DialogueManager,
        scheduler: DrillScheduler,
        generator: QuestionGenerator,
        save_result: Callable[[DrillResult], Message | None],
        store: ProgressRepository | None = None,
        *,
        is_tracked: bool = True,
    ) -> None:
        super().__init__(dialogue, store, is_tracked=is_tracked)
        self._scheduler = scheduler
        self._generator = generator
        self._save_result = save_result
        self._introduced_kinds = (
            {day.kind for day in self.initial_progress.drills} if self.tracking_store else {*scheduler.skills}
        )
        self._deadline = math.inf
        self._question_limit = math.inf
        self._minutes = DEFAULT_MINUTES

    async def run(self, minutes: int | None = None, questions: int | None = None) -> Intent | None:
        """Run for `minutes` or `questions` and store that length; by default use the stored length."""
        save_error = self._save_length(minutes, questions) if minutes or questions else None
        if not (minutes or questions):
            minutes = self.initial_progress.settings.get(PracticeSetting.DRILL_MINUTES)
            questions = self.initial_progress.settings.get(PracticeSetting.DRILL_QUESTIONS)
        return await self.run_rounds(self._set_length(minutes, questions), self._format_status(), save_error)

    def _format_status(self) -> Message:
        level = status_messages.format_level(self._scheduler.skills)
        return join_messages(level, status_messages.format_streak(self.initial_progress))

    def _set_length(self, minutes: int | None, questions: int | None) -> Message:
        minutes = minutes or (None if questions else DEFAULT_MINUTES)
        # Piped input has no deadline, so that the drill is independent of machine speed.
        is_timed = self.dialogue.ui.is_realtime
        self._deadline = self.dialogue.clock() + 60 * minutes if is_timed and minutes else math.inf
        self._question_limit = len(self.scorecard.records) + (questions or math.inf)
        if minutes:
            self._minutes = minutes
            return format_sentence("drill.for", length=status_messages.format_quantity("minute", minutes))
        return format_sentence("drill.of", length=status_messages.format_quantity("question", questions or 0))

    def _save_length(self, minutes: int | None, questions: int | None) -> Message | None:
        length = {PracticeSetting.DRILL_MINUTES: minutes or 0, PracticeSetting.DRILL_QUESTIONS: questions or 0}
        return self.tracking_store.save_settings(length) if self.tracking_store else None

    def _has_next_round(self) -> bool:
        return len(self.scorecard.records) < self._question_limit and self.dialogue.clock() < self._deadline

    def _format_remaining(self) -> Message:
        if self._question_limit < math.inf:
            remaining = status_messages.format_quantity(
                "question", int(self._question_limit) - len(self.scorecard.records)
            )
        elif self._deadline == math.inf:
            return format_sentence("drill.untimed", length=status_messages.format_quantity("minute", self._minutes))
        elif (seconds := self._deadline - self.dialogue.clock()) < 10:
            return format_sentence("drill.last_question")
        elif seconds < 55:
            remaining = status_messages.format_quantity("second", 10 * round(seconds / 10))
        else:
            remaining = status_messages.format_quantity("minute", round(seconds / 60))
        return format_sentence("drill.left", length=remaining)

    def _apply_control(self, intent: Intent) -> Message | None:
        scheduler = self._scheduler
        if intent.kind == IntentKind.DRILL and intent.number:
            length = (None, intent.number) if intent.value == "question" else (intent.number, None)
            return join_messages(self._set_length(*length), self._save_length(*length))
        if intent.kind == IntentKind.DIFFICULTY:
            save_error = self.scorecard.flush_pending()
            previous_skills = scheduler.skills
            scheduler.skills = adjust_skills(previous_skills, intent.value, intent.number)
            # Reset the baseline, so that the summary excludes manual level changes.
            self.initial_progress = replace(self.initial_progress, skills=dict(scheduler.skills))
            skills_error = self.tracking_store.save_skills(scheduler.skills) if self.tracking_store else None
            return join_messages(
                status_messages.format_level_adjustment(previous_skills, scheduler.skills), save_error or skills_error
            )
        if intent.kind != IntentKind.ONLY:
            return None
        scheduler.fixed_kind = DrillKind(intent.value) if intent.value else None
        if intent.value is None:
            return format_sentence("drill.all_kinds")
        return format_sentence("drill.only", kind=format_phrase(f"drill.kind.{intent.value}"))

    def _build_reply(self, intent: Intent) -> Message | None:
        if intent.kind == IntentKind.MY_LEVEL and not intent.value:
            try:
                progress = self.store.read() if self.store else PracticeProgress()
            except PlayerError as error:
                return join_messages(
                    status_messages.format_level(self._scheduler.skills), Message.from_text(str(error))
                )
            return status_messages.describe_level(self._scheduler.skills, progress)
        return super()._build_reply(intent)

    def _get_best_scores(self) -> Mapping[BestMetric, int]:
        return {**super()._get_best_scores(), BestMetric.ASKS: self.scorecard.max_correct_ask_count}

    async def _run_round(self) -> None:
        await self._run_question(self._scheduler.select_next_kind())

    async def _run_question(self, kind: DrillKind) -> None:
        dialogue, difficulty = self.dialogue, self._scheduler.get_difficulty(kind)
        question = await asyncio.to_thread(self._generator.generate_question, kind, difficulty)
        create_record: Callable[[bool], AnswerRecord] | None = partial(self._record_answer, kind)
        with dialogue.enter_subdialogue(names=question.snapshot.names, half_suit=question.half_suit):
            while True:
                try:
                    await self._announce_sequence(kind, question, difficulty)
                    return await self.ask_question(question, create_record)
                except NavigationInterrupt as interrupt:
                    if interrupt.intent.kind != IntentKind.REPLAY:
                        raise
                    create_record = None
                    await dialogue.send_message(format_sentence("drill.again"))

    async def _announce_sequence(self, kind: DrillKind, question: DrillQuestion, difficulty: DrillDifficulty) -> None:
        dialogue, ask_count = self.dialogue, len(question.sequence.asks)
        teammates = format_seat_names(TEAMMATES, question.snapshot)
        introduction = format_sentence(f"drill.about_kind.{kind}", teammates=teammates)
        heading = join_messages(
            format_sentence("drill.heading", kind=format_phrase(f"drill.kind.{kind}"), count=format_number(ask_count)),
            None if kind in self._introduced_kinds else introduction,
            question.preface,
        )
        self._introduced_kinds.add(kind)
        expected_seconds = (
            dialogue.settings.gap * (2 + ask_count) + difficulty.delay_seconds + SECONDS_PER_ASK * ask_count
        )
        with self._exclude_pauses(expected_seconds):
            await question_dialogue.announce_sequence_step(dialogue, heading)
            await question_dialogue.announce_asks(dialogue, question, difficulty)

    def _record_answer(self, kind: DrillKind, is_correct: bool) -> AnswerRecord:
        previous_skill = self._scheduler.get_skill(kind)
        result = self._scheduler.record_answer(kind, is_correct)
        undo = partial(self._scheduler.skills.__setitem__, kind, previous_skill)
        return AnswerRecord(is_correct, partial(self._save_result, result), undo, result.ask_count)

    async def _prompt_for_answer(self, question: DrillQuestion) -> list[AnswerPart]:
        with self._exclude_pauses(0):
            return await super()._prompt_for_answer(question)

    async def _pause_session(self) -> None:
        with self._exclude_pauses(0):
            await super()._pause_session()

    @contextmanager
    def _exclude_pauses(self, expected_seconds: float) -> Iterator[None]:
        """Extend the deadline if the block exceeds `expected_seconds` by more than the answer timeout."""
        start_time = self.dialogue.clock()
        try:
            yield
        finally:
            elapsed = self.dialogue.clock() - start_time
            if elapsed > expected_seconds + question_dialogue.ANSWER_TIMEOUT_SECONDS:
                self._deadline += elapsed - expected_seconds
