"""Puzzles as session rounds: rated catalog puzzles and spaced-repetition positions."""

from collections.abc import Callable
from functools import partial
from random import Random

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.drills.scorecard import AnswerRecord
from voice_literature.practice.drills.session import PracticeSession
from voice_literature.practice.progress import status_messages
from voice_literature.practice.progress.history import ProgressRepository, RepetitionItem
from voice_literature.practice.progress.repetition import INTERVAL_DAYS, MASTERED_BOX, get_next_box
from voice_literature.practice.puzzles import puzzle_catalog
from voice_literature.practice.puzzles.puzzle import CardPuzzle
from voice_literature.practice.puzzles.solving import PuzzleAttempt, PuzzleDialogue

DEFAULT_PUZZLE_COUNT = 5
RATING_ADJUSTMENT_STEP = 150
"""Rating points per "harder" or "easier" request."""


class PuzzleRounds:
    """Runs and scores puzzles within `session`. `names` holds the solver's name and five others."""

    def __init__(
        self, session: PracticeSession, store: ProgressRepository, names: tuple[str, ...], rng: Random
    ) -> None:
        self._session, self._store, self._names, self._rng = session, store, names, rng
        days = session.initial_progress.puzzles
        self.rating = days[-1].rating if days else puzzle_catalog.INITIAL_RATING
        self.rating_offset = 0
        """Rating points added to the target by "harder" and "easier" requests."""
        self._attempt_count = sum(day.tried for day in days)
        self._announced_names: tuple[str, ...] = ()
        try:
            self._seen_counts = store.get_puzzle_counts()
        except PlayerError:
            self._seen_counts = {}

    async def run_catalog_puzzle(self) -> None:
        puzzle = puzzle_catalog.select_puzzle(self.rating + self.rating_offset, self._seen_counts, self._rng)
        self._seen_counts[puzzle.key] = self._seen_counts.get(puzzle.key, 0) + 1
        grade = format_phrase(f"puzzles.grade.{puzzle_catalog.get_grade(puzzle.rating)}")
        attempt = await self.run_attempt(puzzle, format_sentence("puzzles.heading", grade=grade))
        await self.send_feedback(attempt, self.update_rating(puzzle, attempt))

    async def run_position(self, position: RepetitionItem) -> None:
        puzzle = self._store.load_position(position.key)
        if puzzle is None:
            return
        heading = format_sentence("puzzles.own" if position.is_from_own_game else "puzzles.missed")
        attempt = await self.run_attempt(puzzle, heading)
        box = get_next_box(position, solved=attempt.solved and attempt.playback_count <= 1)
        save = partial(self._store.record_position, position.key, box, solved=attempt.solved)
        save_error = self._session.scorecard.add(AnswerRecord(attempt.solved, save))
        await self.send_feedback(
            attempt, join_messages(_format_next_repetition(box) if attempt.solved else None, save_error)
        )

    async def run_attempt(
        self, puzzle: CardPuzzle, heading: Message, on_playback: Callable[[], Message | None] = lambda: None
    ) -> PuzzleAttempt:
        names = puzzle.names or self._names
        is_new_table, self._announced_names = names != self._announced_names, names
        return await PuzzleDialogue(self._session.dialogue, puzzle, names, on_playback).run_attempt(
            heading, announce_teams=is_new_table
        )

    def update_rating(self, puzzle: CardPuzzle, attempt: PuzzleAttempt) -> Message | None:
        """Rate `attempt` unless it was solved after a replay. Return any message for the player."""
        solved, scorecard = attempt.solved, self._session.scorecard
        if solved and attempt.playback_count > 1:
            return join_messages(format_sentence("puzzles.unrated"), self._session.record_unscored_answer())
        self.rating = puzzle_catalog.compute_new_rating(self.rating, self._attempt_count, puzzle.rating, solved=solved)
        self._attempt_count += 1
        save = partial(self._store.record_puzzle, puzzle, self.rating, solved=solved)
        return scorecard.add(AnswerRecord(solved, save))

    async def send_feedback(self, attempt: PuzzleAttempt, remark: Message | None) -> None:
        message, solved = join_messages(attempt.feedback, remark), attempt.solved
        await self._session.send_feedback(message, attempt.reasons, is_correct=solved, should_explain=not solved)


class PuzzleSession(PracticeSession):
    SUPPORTED_CONTROLS = (IntentKind.REPLAY, IntentKind.DIFFICULTY)
    END_MESSAGE_KEY = "puzzles.over"

    def __init__(
        self, dialogue: DialogueManager, store: ProgressRepository, names: tuple[str, ...], rng: Random
    ) -> None:
        super().__init__(dialogue, store)
        self._rounds = PuzzleRounds(self, store, names, rng)
        self._puzzle_count = DEFAULT_PUZZLE_COUNT

    async def run(self, count: int | None = None) -> Intent | None:
        self._puzzle_count = count or DEFAULT_PUZZLE_COUNT
        return await self.run_rounds(
            format_sentence("puzzles.opening", count=status_messages.format_quantity("puzzle", self._puzzle_count)),
            status_messages.format_puzzle_rating(self.initial_progress)
            or format_sentence("puzzles.first_rating", rating=puzzle_catalog.INITIAL_RATING),
            status_messages.format_streak(self.initial_progress),
        )

    def _has_next_round(self) -> bool:
        return len(self.scorecard.records) < self._puzzle_count

    def _format_remaining(self) -> Message:
        remaining = self._puzzle_count - len(self.scorecard.records)
        return format_sentence("drill.left", length=status_messages.format_quantity("puzzle", remaining))

    def _apply_control(self, intent: Intent) -> Message | None:
        if intent.kind != IntentKind.DIFFICULTY:
            return None
        if intent.value is None:
            return format_sentence("drill.fixed.difficulty")
        self._rounds.rating_offset += RATING_ADJUSTMENT_STEP if intent.value == "harder" else -RATING_ADJUSTMENT_STEP
        return format_sentence(f"puzzles.{intent.value}")

    async def _run_round(self) -> None:
        await self._rounds.run_catalog_puzzle()


def _format_next_repetition(box: int) -> Message:
    if box == MASTERED_BOX:
        return format_sentence("puzzles.mastered")
    if INTERVAL_DAYS[box] == 1:
        return format_sentence("puzzles.back_tomorrow")
    return format_sentence("puzzles.back_in", days=status_messages.format_quantity("day", INTERVAL_DAYS[box]))
