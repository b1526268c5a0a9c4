"""Adaptive difficulty and scheduling of drill kinds."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from math import exp
from statistics import fmean

MIN_ASKS = 2
MAX_ASKS = 30
TARGET_ACCURACY = 0.8
"""Fraction of correct answers at which the level converges."""
LEVEL_STEP = 0.05
"""Approximate relative level increase per correct answer."""
INITIAL_STEP_FACTOR = 4
"""Multiplies `LEVEL_STEP` until the first error, so that experienced players converge quickly."""
ADJUSTMENT_FACTOR = 1.3
"""Factor by which "harder" multiplies and "easier" divides a level."""


class DrillKind(StrEnum):
    """Drill kinds, in the order of first presentation."""

    RECALL = "recall"
    COUNTING = "counting"
    HAND = "hand"
    INFERENCE = "inference"
    CLAIMING = "claiming"


@dataclass(frozen=True, slots=True)
class DrillDifficulty:
    ask_count: int
    tracked_count: int
    """Number of half-suits (players, in counting drills) to track at once."""
    speed: float
    """Multiplier of the configured speech rate."""
    delay_seconds: float
    """The delay between the last ask and the question."""

    @staticmethod
    def from_level(level: float) -> DrillDifficulty:
        excess_level = max(0.0, level - 4)
        return DrillDifficulty(
            ask_count=round(level),
            tracked_count=min(6, 1 + round(level) // 3),
            speed=min(1.25, 1 + round(excess_level) / 50),
            delay_seconds=min(5.0, excess_level / 3),
        )


@dataclass(frozen=True, slots=True)
class SkillEstimate:
    level: float = 3.0
    error_rate: float = 0.0
    """Exponential moving average of wrong answers."""

    def apply_answer(self, is_correct: bool) -> SkillEstimate:
        """Return the estimate after one weighted-staircase step; steps cancel at `TARGET_ACCURACY`."""
        step_up = LEVEL_STEP if self.error_rate else LEVEL_STEP * INITIAL_STEP_FACTOR
        level = self.level * exp(step_up if is_correct else -LEVEL_STEP * TARGET_ACCURACY / (1 - TARGET_ACCURACY))
        error_rate = 0.75 * self.error_rate + 0.25 * (not is_correct)
        return SkillEstimate(min(MAX_ASKS, max(MIN_ASKS, level)), error_rate)


@dataclass(frozen=True, slots=True)
class DrillResult:
    """One answered question and the resulting skill estimate."""

    kind: DrillKind
    ask_count: int
    right: bool
    skill: SkillEstimate


def compute_overall_level(skills: Mapping[DrillKind, SkillEstimate]) -> int:
    """Return the rounded mean level of the kinds in `skills`."""
    return round(fmean(skill.level for skill in skills.values() or [SkillEstimate()]))


def adjust_skills(
    skills: Mapping[DrillKind, SkillEstimate], direction: str | None, ask_count: int | None
) -> dict[DrillKind, SkillEstimate]:
    """Set every kind to `ask_count`, or else move it at least one ask in `direction`."""

    def adjust_skill(skill: SkillEstimate) -> SkillEstimate:
        if direction == "harder":
            level = max(skill.level + 1, skill.level * ADJUSTMENT_FACTOR)
        else:
            level = min(skill.level - 1, skill.level / ADJUSTMENT_FACTOR)
        # A non-zero error rate disables `INITIAL_STEP_FACTOR` for a manually chosen level.
        return SkillEstimate(min(MAX_ASKS, max(MIN_ASKS, ask_count or level)), skill.error_rate or 0.01)

    default_skill = SkillEstimate(max(SkillEstimate().level, compute_overall_level(skills)))
    return {kind: adjust_skill(skills.get(kind, default_skill)) for kind in DrillKind}


class DrillScheduler:
    """Selects the next drill kind and tracks a skill estimate for each."""

    def __init__(self, skills: Mapping[DrillKind, SkillEstimate], fixed_kind: DrillKind | None = None) -> None:
        self.skills = dict(skills)
        self.fixed_kind = fixed_kind
        self._idle_rounds = dict.fromkeys(DrillKind, 1)

    def get_skill(self, kind: DrillKind) -> SkillEstimate:
        return self.skills.get(kind, SkillEstimate())

    def select_next_kind(self) -> DrillKind:
        """Return `fixed_kind`, or else the kind with the most idle rounds, weighted by error rate."""
        kind = self.fixed_kind or max(
            DrillKind, key=lambda kind: self._idle_rounds[kind] * (0.25 + self.get_skill(kind).error_rate)
        )
        self._idle_rounds = {other: rounds + 1 for other, rounds in self._idle_rounds.items()} | {kind: 0}
        return kind

    def get_difficulty(self, kind: DrillKind) -> DrillDifficulty:
        return DrillDifficulty.from_level(self.get_skill(kind).level)

    def record_answer(self, kind: DrillKind, is_correct: bool) -> DrillResult:
        ask_count = self.get_difficulty(kind).ask_count
        self.skills[kind] = self.get_skill(kind).apply_answer(is_correct)
        return DrillResult(kind, ask_count, is_correct, self.skills[kind])
