"""Record types and the storage protocol for practice history."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum, auto
from typing import Literal, NamedTuple, Protocol

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message
from voice_literature.practice.drills.difficulty import DrillKind, DrillResult, SkillEstimate
from voice_literature.practice.puzzles.puzzle import CardPuzzle

FRIENDS = "friends"
ACCURACY_VERSION = 2
"""Increment whenever accuracy is computed differently. Figures of different versions are never combined."""
BEST_RATING_KEY = "puzzle_rating"
"""Key in `PracticeProgress.bests` of the highest puzzle rating, which can exceed every end-of-day rating."""

type GameOutcome = Literal["won", "lost", "drawn"]


class DrillDay(NamedTuple):
    """One day's answers in one kind of drill."""

    day: str
    kind: str
    """A `DrillKind` value, or the name of a non-adaptive drill."""
    question_count: int
    correct_count: int
    correct_ask_total: int
    """Sum of the ask counts of the correctly answered questions."""


class GameResult(NamedTuple):
    day: str
    opponents: str
    """A bot level, or `FRIENDS`."""
    outcome: GameOutcome
    known_card_count: int
    """Number of cards that the player could have won with certainty by asking."""
    taken_card_count: int
    accuracy: int | None = None
    accuracy_version: int = ACCURACY_VERSION
    counts_for_best: bool = True
    """False if the game was resigned, coached, or played with cards that the player had seen."""


class CourseProgress(NamedTuple):
    next_lesson: int = 0
    """Zero-based index at which the course resumes."""
    completed_mask: int = 0
    """Bit `i` is set if lesson `i` has been completed."""


class PracticeDay(NamedTuple):
    """A local day on which the player answered a question, took a lesson or finished a game."""

    day: str
    answers: int = 0
    seconds: int = 0
    first: str | None = None
    """ISO timestamp, with UTC offset, of the first activity. None in data from the first release."""
    last: str | None = None


class PuzzleDay(NamedTuple):
    day: str
    tried: int
    solved: int
    rating: int
    """The rating at the end of the day."""


class RepetitionItem(NamedTuple):
    """A puzzle scheduled for spaced repetition until mastered."""

    key: str
    is_from_own_game: bool
    """False for a catalog puzzle that the player failed."""
    box: int = 0
    """Leitner box: the number of consecutive solutions."""
    last_seen_date: str | None = None


class ChallengeResult(NamedTuple):
    day: str
    playbacks_to_solve: int | None = None
    """0 if the puzzle was failed, None if it was not attempted. Stored in the column `hearings`."""
    outcome: GameOutcome | None = None
    ours: int = 0
    theirs: int = 0
    accuracy: int | None = None
    accuracy_version: int = ACCURACY_VERSION
    puzzle_playbacks: int = 0
    """Playbacks of the puzzle so far, including those of abandoned attempts."""
    deal_attempts: int = 0
    """Number of times the deal was started from its first move."""


class BestMetric(StrEnum):
    RUN = auto()
    ASKS = auto()
    SURVIVAL = auto()
    WHOLE_DEAL = auto()


class PracticeSetting(StrEnum):
    """Keys of stored practice settings. A value of 0 means unset."""

    GOAL_MINUTES = auto()
    GOAL_ANSWERS = auto()
    DRILL_MINUTES = auto()
    DRILL_QUESTIONS = auto()


@dataclass(frozen=True, slots=True)
class PracticeProgress:
    """Snapshot of the stored history. Sequences are in insertion order."""

    drills: Sequence[DrillDay] = ()
    games: Sequence[GameResult] = ()
    days: Sequence[PracticeDay] = ()
    puzzles: Sequence[PuzzleDay] = ()
    positions: Sequence[RepetitionItem] = ()
    mastered: int = 0
    skills: Mapping[DrillKind, SkillEstimate] = field(default_factory=dict)
    bests: Mapping[str, int] = field(default_factory=dict)
    settings: Mapping[str, int] = field(default_factory=dict)
    now: str | None = None
    """Timestamp of the read, in the format of `PracticeDay.first`."""
    courses: Mapping[int, CourseProgress] = field(default_factory=dict)
    """Keyed by `LessonCourse.number`."""

    @property
    def comparable_games(self) -> list[GameResult]:
        """The games that have an accuracy of the newest stored version."""
        graded_games = [game for game in self.games if game.accuracy is not None]
        version = max((game.accuracy_version for game in graded_games), default=ACCURACY_VERSION)
        return [game for game in graded_games if game.accuracy_version == version]

    @property
    def today(self) -> date:
        return date.fromisoformat(self.now[:10]) if self.now else date.min

    @property
    def today_activity(self) -> PracticeDay:
        today = self.today.isoformat()
        return next((day for day in reversed(self.days) if day.day == today), PracticeDay(today))


class ProgressRepository(Protocol):
    """Reads raise `PlayerError`. Writes return an error message for the player, or None."""

    def read(self) -> PracticeProgress: ...

    def report_failure(self, error: PlayerError) -> Message | None:
        """Return the message for `error`, unless a failure has been reported already."""

    def load_position(self, key: str) -> CardPuzzle | None: ...

    def get_puzzle_counts(self) -> dict[str, int]: ...

    def record_answer(self, result: DrillResult) -> Message | None: ...

    def record_activity(self, name: str, asks: int, *, right: bool) -> Message | None: ...

    def record_practice(self, answer_count: int = 0) -> Message | None:
        """Count today towards the streak, and `answer_count` unscored answers towards the goal."""

    def save_skills(self, skills: Mapping[DrillKind, SkillEstimate]) -> Message | None: ...

    def record_bests(self, bests: Mapping[BestMetric, int]) -> Message | None:
        """Store the values in `bests` that exceed the stored ones."""

    def save_settings(self, settings: Mapping[PracticeSetting, int]) -> Message | None: ...

    def record_puzzle(self, puzzle: CardPuzzle, rating: int, *, solved: bool) -> Message | None:
        """Store the attempt. An unsolved `puzzle` becomes a `RepetitionItem`."""

    def record_position(self, key: str, box: int, *, solved: bool) -> Message | None: ...


def load_progress(store: ProgressRepository | None) -> PracticeProgress:
    """Read `store`, or return empty progress if it is None or unreadable; the first write reports that."""
    try:
        return store.read() if store else PracticeProgress()
    except PlayerError:
        return PracticeProgress()


def compute_memory_span(days: Sequence[DrillDay]) -> float | None:
    """Return the mean ask count of the correctly answered questions, or None if there are none."""
    correct_count = sum(day.correct_count for day in days)
    return sum(day.correct_ask_total for day in days) / correct_count if correct_count else None
