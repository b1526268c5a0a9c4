"""Practice progress, stored in one SQLite file with transactional writes."""

import json
import logging
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from typing import Any

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.practice.drills.difficulty import DrillKind, DrillResult, SkillEstimate
from voice_literature.practice.progress.history import (
    BEST_RATING_KEY,
    BestMetric,
    ChallengeResult,
    CourseProgress,
    DrillDay,
    GameResult,
    PracticeDay,
    PracticeProgress,
    PracticeSetting,
    PuzzleDay,
    RepetitionItem,
)
from voice_literature.practice.progress.repetition import MASTERED_BOX, MAX_POSITIONS
from voice_literature.practice.puzzles.puzzle import CardPuzzle
from voice_literature.storage.files import get_data_directory
from voice_literature.storage.progress_database import ProgressError, Statement, read_rows, write_transaction

MAX_ANSWER_SECONDS = 150
"""Practice time is measured between answers; a longer interval counts as a break."""
FIRST_ANSWER_SECONDS = 30

_ADD_ANSWER = """
INSERT INTO drills VALUES (?, ?, 1, ?, ?) ON CONFLICT (day, kind) DO UPDATE SET
    asked = asked + 1,
    correct = correct + excluded.correct,
    asks_held = asks_held + excluded.asks_held
"""
_ELAPSED_SECONDS = "(strftime('%s', excluded.last) - strftime('%s', last))"
_ADD_TO_DAY = f"""
INSERT INTO days VALUES (?, ?, ?, ?, ?) ON CONFLICT (day) DO UPDATE SET
    answers = answers + excluded.answers,
    seconds = seconds + CASE WHEN {_ELAPSED_SECONDS} BETWEEN 0 AND {MAX_ANSWER_SECONDS}
        THEN {_ELAPSED_SECONDS} ELSE excluded.seconds END,
    first = coalesce(first, excluded.first),
    last = excluded.last
"""
_ADD_BEST = """
INSERT INTO bests VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = max(value, excluded.value)
"""
# Replacing the row makes it the newest, so the last row has the rating even if the clock changed.
_ADD_PUZZLE = """
REPLACE INTO puzzles SELECT ?, 1 + total(tried), ? + total(solved), ? FROM puzzles WHERE day = ?
"""
_ADD_SEEN = """
INSERT INTO puzzles_seen VALUES (?, 1) ON CONFLICT (key) DO UPDATE SET times = times + 1
"""
_ADD_POSITION = "INSERT INTO positions VALUES (?, ?, 0, ?, ?) ON CONFLICT (key) DO NOTHING"
_TRIM_POSITIONS = f"""
DELETE FROM positions WHERE rowid IN (SELECT rowid FROM positions WHERE box < {MASTERED_BOX}
    ORDER BY box DESC, rowid DESC LIMIT -1 OFFSET {MAX_POSITIONS})
"""
_MOVE_POSITION = f"""
UPDATE positions SET box = ?, seen = ?, puzzle = CASE WHEN ? < {MASTERED_BOX} THEN puzzle END
WHERE key = ?
"""
_ADD_DAILY_PUZZLE = """
INSERT INTO challenges (day, hearings) VALUES (?, ?)
ON CONFLICT (day) DO UPDATE SET hearings = coalesce(hearings, excluded.hearings)
"""
_ADD_DAILY_DEAL = """
INSERT INTO challenges (day, outcome, ours, theirs, accuracy, accuracy_version) VALUES (?, ?, ?, ?, ?, ?)
ON CONFLICT (day) DO UPDATE SET outcome = excluded.outcome, ours = excluded.ours, theirs = excluded.theirs,
    accuracy = excluded.accuracy, accuracy_version = excluded.accuracy_version WHERE outcome IS NULL
"""
_ADD_DAILY_ATTEMPTS = """
INSERT INTO challenges (day, puzzle_playbacks, deal_attempts) VALUES (?, ?, ?) ON CONFLICT (day) DO UPDATE SET
    puzzle_playbacks = puzzle_playbacks + excluded.puzzle_playbacks,
    deal_attempts = deal_attempts + excluded.deal_attempts
"""
_ADVANCE_COURSE = """
INSERT INTO course VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET
    next_lesson = max(next_lesson, excluded.next_lesson),
    completed = completed | excluded.completed
"""
_PROGRESS_QUERIES = (
    "SELECT * FROM drills ORDER BY day, kind",
    """SELECT day, opponents, outcome, known, taken, accuracy, accuracy_version, counts_for_best
        FROM games ORDER BY rowid""",
    "SELECT * FROM days ORDER BY rowid",
    "SELECT * FROM puzzles ORDER BY rowid",
    f"SELECT key, own, box, seen FROM positions WHERE box < {MASTERED_BOX} ORDER BY rowid",
    f"SELECT count(*) FROM positions WHERE box = {MASTERED_BOX}",
    "SELECT * FROM skills",
    "SELECT * FROM bests",
    "SELECT * FROM settings",
    "SELECT * FROM course",
)


def get_local_time() -> datetime:
    return datetime.now().astimezone()


class ProgressStore:
    """Reads raise `ProgressError`. Writes return an error message on the first failure.

    Each write takes its date from `clock`, so a drill that spans midnight counts for both days.
    """

    def __init__(self, clock: Callable[[], datetime] = get_local_time) -> None:
        self.path = get_data_directory() / "progress.sqlite"
        self.is_failing = False
        self._clock = clock

    def get_today(self) -> date:
        return self._clock().date()

    def read(self) -> PracticeProgress:
        drills, games, days, puzzles, positions, mastered, skills, bests, settings, courses = read_rows(
            self.path, *((query, ()) for query in _PROGRESS_QUERIES)
        )
        return PracticeProgress(
            [DrillDay(*row) for row in drills],
            [GameResult(*row) for row in games],
            [PracticeDay(*row) for row in days],
            [PuzzleDay(*row) for row in puzzles],
            [RepetitionItem(*row) for row in positions],
            mastered[0][0],
            _parse_skills(skills),
            dict(bests),
            dict(settings),
            self._get_timestamp(),
            {number: CourseProgress(*row) for number, *row in courses},
        )

    def read_next_lesson(self, course: int = 0) -> int:
        """Return the next lesson's index in `course`. Both are zero-based."""
        rows = self._query_rows("SELECT next_lesson FROM course WHERE id = ?", course)
        return int(rows[0][0]) if rows else 0

    def load_position(self, key: str) -> CardPuzzle | None:
        """Return the stored puzzle `key`, or None if it is missing, invalid or has no task."""
        try:
            ((text,),) = self._query_rows("SELECT puzzle FROM positions WHERE key = ?", key)
            puzzle = CardPuzzle.from_json(json.loads(text))
            return puzzle if puzzle.task else None
        except PlayerError, LookupError, ValueError, TypeError, AttributeError:
            logging.getLogger(__name__).exception("A stored position can't be read")
            return None

    def get_puzzle_counts(self) -> dict[str, int]:
        return dict(self._query_rows("SELECT * FROM puzzles_seen"))

    def read_challenge(self, day: str) -> ChallengeResult:
        rows = self._query_rows("SELECT * FROM challenges WHERE day = ?", day)
        return ChallengeResult(*rows[0]) if rows else ChallengeResult(day)

    def record_answer(self, result: DrillResult, *, saves_skill: bool = True) -> Message | None:
        skill_statements = _build_skill_statements({result.kind: result.skill} if saves_skill else {})
        return self._write_statements(
            *self._build_answer_statements(result.kind.value, result.ask_count, result.right), *skill_statements
        )

    def record_activity(self, name: str, asks: int, *, right: bool) -> Message | None:
        """Record an answer in a drill that manages its own level."""
        return self._write_statements(*self._build_answer_statements(name, asks, right))

    def save_skills(self, skills: Mapping[DrillKind, SkillEstimate]) -> Message | None:
        return self._write_statements(*_build_skill_statements(skills))

    def record_bests(self, bests: Mapping[BestMetric, int]) -> Message | None:
        return self._write_statements(*((_ADD_BEST, (str(best), n)) for best, n in bests.items() if n))

    def save_settings(self, settings: Mapping[PracticeSetting, int]) -> Message | None:
        replace_sql = "REPLACE INTO settings VALUES (?, ?)"
        return self._write_statements(*((replace_sql, (str(name), value)) for name, value in settings.items()))

    def record_puzzle(self, puzzle: CardPuzzle, rating: int, *, solved: bool) -> Message | None:
        today = self.get_today().isoformat()
        return self._write_statements(
            (_ADD_PUZZLE, (today, solved, rating, today)),
            (_ADD_SEEN, (puzzle.key,)),
            (_ADD_BEST, (BEST_RATING_KEY, max(1, rating))),
            self._build_day_statement(answers=1),
            *_build_position_statements([] if solved else [puzzle], own=False, seen=today),
        )

    def record_position(self, key: str, box: int, *, solved: bool) -> Message | None:
        """Move the position `key` to the Leitner `box`, and count the answer."""
        move_statement = (_MOVE_POSITION, (box, self.get_today().isoformat(), box, key))
        return self._write_statements(move_statement, *self._build_answer_statements("positions", 0, solved))

    def record_game(self, game_id: str, result: GameResult, positions: Iterable[CardPuzzle] = ()) -> Message | None:
        """Record `result` and `positions`. Idempotent per `game_id`."""
        insert_sql = "INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (game) DO NOTHING"
        position_statements = _build_position_statements(positions, own=True, seen=None)
        return self._write_statements(
            (insert_sql, (game_id, *result)), self._build_day_statement(), *position_statements
        )

    def record_lesson(self, next_lesson: int, course: int = 0) -> Message | None:
        """Advance the resume index of `course` to `next_lesson`. A lower index is ignored."""
        return self._write_statements((_ADVANCE_COURSE, (course, next_lesson, 0)))

    def record_completed_lesson(self, index: int, course: int = 0) -> Message | None:
        return self._write_statements((_ADVANCE_COURSE, (course, 0, 1 << index)), self._build_day_statement())

    def rewind_course(self, course: int) -> Message | None:
        """Reset the resume index of `course`, and keep its completed lessons."""
        return self._write_statements(("UPDATE course SET next_lesson = 0 WHERE id = ?", (course,)))

    def record_practice(self, answer_count: int = 0) -> Message | None:
        return self._write_statements(self._build_day_statement(answer_count))

    def record_daily_playback(self, day: str) -> Message | None:
        return self._write_statements((_ADD_DAILY_ATTEMPTS, (day, 1, 0)))

    def record_daily_deal_start(self, day: str) -> Message | None:
        return self._write_statements((_ADD_DAILY_ATTEMPTS, (day, 0, 1)))

    def record_daily_puzzle(self, day: str, playbacks_to_solve: int) -> Message | None:
        """Record the first attempt of `day`; later ones are ignored."""
        return self._write_statements((_ADD_DAILY_PUZZLE, (day, playbacks_to_solve)))

    def record_daily_deal(self, result: ChallengeResult) -> Message | None:
        """Record the first finished deal of the day; later ones are ignored."""
        values = (result.day, result.outcome, result.ours, result.theirs, result.accuracy, result.accuracy_version)
        return self._write_statements((_ADD_DAILY_DEAL, values))

    def report_failure(self, error: PlayerError) -> Message | None:
        """Mark the store as failing. Return a message for `error` only the first time."""
        was_failing, self.is_failing = self.is_failing, True
        message = join_messages(Message.from_text(str(error)), format_sentence("progress.file.unsaved"))
        return None if was_failing else message

    def _get_timestamp(self) -> str:
        return self._clock().isoformat(timespec="seconds")

    def _build_day_statement(self, answers: int = 0) -> Statement:
        now = self._get_timestamp()
        return _ADD_TO_DAY, (now[:10], answers, answers * FIRST_ANSWER_SECONDS, now, now)

    def _build_answer_statements(self, kind: str, asks: int, right: bool) -> tuple[Statement, ...]:
        answer = (self.get_today().isoformat(), kind, right, asks * right)
        return (_ADD_ANSWER, answer), self._build_day_statement(answers=1)

    def _query_rows(self, query: str, *values: object) -> list[Any]:
        return read_rows(self.path, (query, values))[0]

    def _write_statements(self, *statements: Statement) -> Message | None:
        try:
            write_transaction(self.path, *statements)
        except ProgressError as error:
            return self.report_failure(error)
        self.is_failing = False
        return None


def _parse_skills(rows: list[Any]) -> dict[DrillKind, SkillEstimate]:
    return {DrillKind(kind): SkillEstimate(level, misses) for kind, level, misses in rows}


def _build_skill_statements(skills: Mapping[DrillKind, SkillEstimate]) -> list[Statement]:
    replace_sql = "REPLACE INTO skills VALUES (?, ?, ?)"
    return [(replace_sql, (kind.value, skill.level, skill.error_rate)) for kind, skill in skills.items()]


def _build_position_statements(puzzles: Iterable[CardPuzzle], *, own: bool, seen: str | None) -> list[Statement]:
    rows = [(puzzle.key, own, seen, json.dumps(puzzle.to_json())) for puzzle in puzzles]
    return [*((_ADD_POSITION, row) for row in rows), (_TRIM_POSITIONS, ())] if rows else []
