"""A short session targeting the player's errors: due positions, weak drill kinds and one puzzle."""

from collections import deque
from random import Random

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.drills.difficulty import DrillKind, DrillScheduler, SkillEstimate
from voice_literature.practice.drills.drill import AdaptiveDrill
from voice_literature.practice.drills.generator import QuestionGenerator
from voice_literature.practice.narration import NavigationInterrupt
from voice_literature.practice.progress import status_messages
from voice_literature.practice.progress.history import PracticeProgress, ProgressRepository, RepetitionItem
from voice_literature.practice.progress.repetition import list_due_positions
from voice_literature.practice.puzzles.rounds import PuzzleRounds

MAX_POSITIONS_PER_SESSION = 3

type PracticeItem = DrillKind | RepetitionItem | None
"""A drill kind, a due position, or None for a catalog puzzle."""


def plan_practice_items(progress: PracticeProgress) -> list[PracticeItem]:
    """List today's items. The weakest kind is the most frequent, and the last kind rotates by date."""

    def rank_kind(kind: DrillKind) -> tuple[float, float]:
        skill = progress.skills.get(kind, SkillEstimate())
        return -round(skill.error_rate, 1), skill.level

    weakest, second, third, *rest = sorted(DrillKind, key=rank_kind)
    rotating_kind = rest[progress.today.toordinal() % len(rest)]
    items: list[PracticeItem] = [weakest, second, weakest, third, weakest, rotating_kind]
    for index, puzzle in enumerate([*list_due_positions(progress)[:MAX_POSITIONS_PER_SESSION], None]):
        items.insert(2 * index + 1, puzzle)
    return items


class DailyPractice(AdaptiveDrill):
    """Runs the items of `plan_practice_items`. `names` holds the player's name and five others."""

    SUPPORTED_CONTROLS = (IntentKind.REPLAY, IntentKind.DIFFICULTY)
    END_MESSAGE_KEY = "puzzles.today.over"

    def __init__(
        self,
        dialogue: DialogueManager,
        generator: QuestionGenerator,
        store: ProgressRepository,
        names: tuple[str, ...],
        rng: Random,
    ) -> None:
        super().__init__(dialogue, DrillScheduler({}), generator, store.record_answer, store)
        self._scheduler.skills = dict(self.initial_progress.skills)
        self._puzzles = PuzzleRounds(self, store, names, rng)
        self._items = deque(plan_practice_items(self.initial_progress))

    async def run_plan(self) -> Intent | None:
        count = status_messages.format_quantity("question", len(self._items))
        key = "again" if self.initial_progress.today_activity.answers >= len(self._items) else "opening"
        return await self.run_rounds(format_sentence(f"puzzles.today.{key}", count=count), self._format_status())

    def _has_next_round(self) -> bool:
        return bool(self._items)

    def _format_remaining(self) -> Message:
        return format_sentence("drill.left", length=status_messages.format_quantity("question", len(self._items)))

    async def _run_round(self) -> None:
        """Run the next item. An unanswered drill question is regenerated; a skipped position is dropped."""
        item, answer_count = self._items[0], len(self.scorecard.records)
        try:
            if isinstance(item, DrillKind):
                await self._run_question(item)
            else:
                await (self._puzzles.run_position(item) if item else self._puzzles.run_catalog_puzzle())
        except NavigationInterrupt as interrupt:
            is_skipped = interrupt.intent.kind == IntentKind.SKIP and not isinstance(item, DrillKind)
            if is_skipped or len(self.scorecard.records) > answer_count:
                self._items.popleft()
            raise
        self._items.popleft()
