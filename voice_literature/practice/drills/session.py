"""Base class of practice sessions: the round loop, scoring, side intents and the summary."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.errors import PlayerError
from voice_literature.game import pacing
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.drills import question_dialogue
from voice_literature.practice.drills.questions import AnswerPart, DrillQuestion
from voice_literature.practice.drills.scorecard import AnswerRecord, SessionScorecard
from voice_literature.practice.narration import (
    NAVIGATION_INTENTS,
    NavigationInterrupt,
    announce_and_wait,
    create_option,
)
from voice_literature.practice.progress import status_messages
from voice_literature.practice.progress.commands import handle_progress_intent
from voice_literature.practice.progress.history import BestMetric, PracticeProgress, ProgressRepository, load_progress
from voice_literature.practice.reasoning.explanation import PagedExplanation

TOPICS = ("drill", "standing", "answer", "elsewhere", "settings", "always")
DISPUTE_WINDOW_SECONDS = 1.5
"""Extra gap after a wrong answer, to absorb the explanation or report a misrecognition."""
MORE_PROMPT_SECONDS = 3.0
"""Extra gap after the player is offered "more"."""
GUIDANCE_DAY_COUNT = 3
"""Practice days after which the introduction omits how to pause."""
MIN_BEST_RUN_LENGTH = 3
CONTROL_INTENTS: tuple[IntentKind, ...] = (IntentKind.DRILL, IntentKind.ONLY, IntentKind.DIFFICULTY, IntentKind.REPLAY)
_ANSWER_TOPICS = {"answer": "answer_yes_no"}
"""The grammar topic of a question, where it is not `DrillQuestion.topic`."""


class PracticeSession(ABC):
    """Unless `is_tracked` and `store` are set, starts from empty progress and records no bests."""

    SUPPORTED_CONTROLS: ClassVar[tuple[IntentKind, ...]] = (IntentKind.REPLAY,)
    """The subset of `CONTROL_INTENTS` that this session type supports."""
    END_MESSAGE_KEY: ClassVar[str] = "drill.over"

    def __init__(
        self, dialogue: DialogueManager, store: ProgressRepository | None = None, *, is_tracked: bool = True
    ) -> None:
        self.dialogue = dialogue
        self.store = store
        self.tracking_store = store if is_tracked else None
        self.initial_progress = PracticeProgress()
        self._read_failure: Message | None = None
        if self.tracking_store:
            try:
                self.initial_progress = self.tracking_store.read()
            except PlayerError as error:
                self._read_failure = self.tracking_store.report_failure(error)
        self.scorecard = SessionScorecard()
        self.pending_summary: Message | None = None
        """The session's summary, if the player quit before it was sent."""
        self.has_exited_early = False
        self._has_unscored_answer = False
        self._pending_question: DrillQuestion | None = None
        self._last_question: Message | None = None
        self._reasons: list[Message] = []
        self._explanation = PagedExplanation()

    async def run_rounds(self, *opening: Message | None) -> Intent | None:
        """Send `opening` and run all rounds. Return the navigation intent that ended them, if any."""
        dialogue, exit_intent = self.dialogue, None
        message: Message | None = join_messages(self._read_failure, *opening, self._format_guidance())
        with dialogue.enter_activity(*TOPICS, intent_handler=self._handle_side_intent):
            dialogue.update_display(options=(create_option("wait"), create_option("go_on"), create_option("finish")))
            try:
                while self._has_next_round() and exit_intent is None:
                    try:
                        if message:
                            await self.announce_message(message, 0.0)
                        message = None
                        await self._run_round()
                    except NavigationInterrupt as interrupt:
                        request = interrupt.intent
                        exit_intent = request if request.kind in NAVIGATION_INTENTS else None
                        message = self._apply_control(request) if request.kind in CONTROL_INTENTS else None
            finally:
                save_error = self.scorecard.flush_pending()
                self.pending_summary = join_messages(self._format_result(), self._finalize_progress(), save_error)
        outcome, self.pending_summary, self.has_exited_early = self.pending_summary, None, exit_intent is not None
        await dialogue.send_message(join_messages(format_sentence(self.END_MESSAGE_KEY), outcome))
        return exit_intent if exit_intent and exit_intent.kind != IntentKind.MENU else None

    async def announce_message(self, message: Message, gap_seconds: float | None) -> None:
        intent = await announce_and_wait(self.dialogue, message, gap_seconds, IntentKind.SKIP)
        if intent and intent.kind == IntentKind.WAIT:
            await self._pause_session()

    async def send_feedback(
        self,
        message: Message,
        reasons: list[Message],
        *,
        is_correct: bool,
        should_explain: bool = False,
        question_text: Message | None = None,
    ) -> None:
        """Send `message` and store `reasons` for `WHY`. If `should_explain`, append the first of them."""
        self._reasons, self._explanation = reasons, PagedExplanation(reasons)
        self._last_question = question_text
        if should_explain and not self.dialogue.ui.is_realtime:
            # Piped input cannot request "more" during the gap, so send all `reasons`.
            message, self._explanation = join_messages(message, *reasons), PagedExplanation()
        elif should_explain:
            message = join_messages(message, self._explanation.pop_page())
        gap = pacing.compute_gap_seconds(message, self.dialogue) + (0 if is_correct else DISPUTE_WINDOW_SECONDS)
        has_more = should_explain and bool(self._explanation)
        options = (create_option("more" if has_more else "why"), create_option("go_on"), create_option("finish"))
        with self.dialogue.use_display(options=options):
            if has_more and pacing.is_step_mode(self.dialogue):
                await self.announce_message(message, None)
            else:
                await self.announce_message(message, gap + MORE_PROMPT_SECONDS * has_more)

    async def ask_question(self, question: DrillQuestion, create_record: Callable[[bool], AnswerRecord] | None) -> None:
        """Ask `question` and grade the answer, which is unscored if `create_record` is None."""
        dialogue = self.dialogue
        with dialogue.enter_subdialogue(_ANSWER_TOPICS.get(question.topic, question.topic)):
            self._pending_question = question
            try:
                answer_parts = await self._prompt_for_answer(question)
            finally:
                self._pending_question = None
            is_correct, scorecard = set(answer_parts) == question.answer, self.scorecard
            save_error = scorecard.flush_pending()
            if create_record:
                save_error = scorecard.add(create_record(is_correct), disputable=not dialogue.is_typed) or save_error
            else:
                save_error = self.record_unscored_answer() or save_error
            message = join_messages(
                question_dialogue.format_feedback(question, answer_parts),
                self._format_feedback_suffix(is_correct),
                save_error,
            )
            with dialogue.enter_subdialogue(intent_handler=self._handle_dispute):
                await self.send_feedback(
                    message, [question.reasoning], is_correct=is_correct, question_text=question.text
                )

    def record_unscored_answer(self) -> Message | None:
        """Count an answer given after a replay towards the streak and the goal only."""
        self._has_unscored_answer = True
        return self.store.record_practice(answer_count=1) if self.store else None

    def create_activity_record(self, name: str, ask_count: int, is_correct: bool) -> AnswerRecord:
        """Create the record for a non-adaptive drill, stored under `name`."""

        def save_activity() -> Message | None:
            return self.store.record_activity(name, ask_count, right=is_correct) if self.store else None

        return AnswerRecord(is_correct, save_activity, ask_count=ask_count)

    @abstractmethod
    def _has_next_round(self) -> bool: ...

    @abstractmethod
    async def _run_round(self) -> None:
        """Run one round. May raise `NavigationInterrupt`."""

    @abstractmethod
    def _format_remaining(self) -> Message: ...

    def _apply_control(self, intent: Intent) -> Message | None:
        """Apply an `intent` in `SUPPORTED_CONTROLS` and describe the change."""
        return None

    def _format_feedback_suffix(self, is_correct: bool) -> Message | None:
        return None

    def _format_result(self) -> Message | None:
        return self.scorecard.format_score()

    def _get_best_scores(self) -> Mapping[BestMetric, int]:
        run = self.scorecard.longest_run
        return {BestMetric.RUN: run if run >= MIN_BEST_RUN_LENGTH else 0}

    async def _prompt_for_answer(self, question: DrillQuestion) -> list[AnswerPart]:
        return await question_dialogue.prompt_for_answer(self.dialogue, question)

    async def _pause_session(self) -> None:
        await question_dialogue.pause_until_resumed(self.dialogue)

    def _format_guidance(self) -> Message | None:
        if pacing.is_step_mode(self.dialogue):
            return format_sentence("drill.step")
        return format_sentence("drill.how") if len(self.initial_progress.days) < GUIDANCE_DAY_COUNT else None

    def _finalize_progress(self) -> Message | None:
        """Save new best scores and describe the changes in progress."""
        if self.tracking_store is None or not (self.scorecard.records or self._has_unscored_answer):
            return None
        save_error = self.tracking_store.record_bests(self._get_best_scores())
        return join_messages(
            status_messages.describe_changes(self.initial_progress, load_progress(self.tracking_store)), save_error
        )

    async def _handle_dispute(self, intent: Intent) -> bool:
        """Treat `MISHEARD`, or a correction such as "I said Jane", as a dispute and abort the feedback."""
        if intent.kind == IntentKind.MISHEARD or (
            intent.kind == IntentKind.NO and intent.then and self.scorecard.is_disputable
        ):
            await self.dialogue.send_notice(self._discard_last_answer())
            raise NavigationInterrupt(question_dialogue.SKIP_INTENT)
        return False

    def _discard_last_answer(self) -> Message:
        return format_sentence("drill.struck" if self.scorecard.discard_pending() else "drill.not_struck")

    async def _handle_side_intent(self, intent: Intent) -> bool:
        keeps_question = intent.kind == IntentKind.DRILL and intent.kind in self.SUPPORTED_CONTROLS
        if intent.kind in (*NAVIGATION_INTENTS, *self.SUPPORTED_CONTROLS) and not keeps_question:
            raise NavigationInterrupt(intent)
        if message := self._apply_control(intent) if keeps_question else self._build_reply(intent):
            await self.dialogue.send_notice(join_messages(message, self._repeat_pending_question(intent)))
            return True
        if self.store is None:
            return False
        return await handle_progress_intent(self.dialogue, self.store, intent)

    def _repeat_pending_question(self, intent: Intent) -> Message | None:
        """Return the pending question, which a listener may forget during a side answer."""
        if (question := self._pending_question) is None or question.topic == "claim":
            return None
        is_help = intent.kind == IntentKind.HELP
        return question_dialogue.format_question_with_help(question) if is_help else question.text

    def _explain_last_answer(self, *, restart: bool) -> Message:
        if not self._reasons:
            return format_sentence("drill.no_score")
        if restart and not self._explanation:
            self._explanation = PagedExplanation(self._reasons)
        prefix = None
        if restart and self._pending_question:
            last_question = self._last_question
            prefix = (
                format_sentence("drill.earlier", question=last_question)
                if last_question
                else format_sentence("puzzles.earlier")
            )
        return join_messages(prefix, self._explanation.pop_page())

    def _build_reply(self, intent: Intent) -> Message | None:
        match intent.kind:
            case kind if kind in CONTROL_INTENTS:
                return format_sentence(f"drill.fixed.{kind}")
            case IntentKind.MISHEARD:
                return self._discard_last_answer()
            case IntentKind.WHY | IntentKind.MORE:
                return self._explain_last_answer(restart=intent.kind == IntentKind.WHY)
            case IntentKind.HINT:
                return format_sentence("drill.no_hint")
            case IntentKind.SCORE:
                return self.scorecard.format_score() or format_sentence("drill.no_score")
            case IntentKind.TIME_LEFT:
                return self._format_remaining()
            case IntentKind.HELP if "claim" not in self.dialogue.context.topics:
                return format_sentence("drill.help")
        return None
