"""Neutral status messages for the player's level, streak, goal and best scores."""

from collections.abc import Mapping

from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages, select_plural_key
from voice_literature.nlg.names import format_number
from voice_literature.practice.drills.difficulty import DrillKind, SkillEstimate, compute_overall_level
from voice_literature.practice.progress.history import (
    ACCURACY_VERSION,
    BEST_RATING_KEY,
    BestMetric,
    PracticeProgress,
    PracticeSetting,
)
from voice_literature.practice.progress.streaks import get_current_streak, get_longest_streak


def format_quantity(unit: str, count: int) -> Message:
    """Format `count` with a pluralized `unit`, as in "three days"."""
    return format_phrase(select_plural_key(f"practice_status.{unit}", count), count=format_number(count))


def format_level(skills: Mapping[DrillKind, SkillEstimate]) -> Message:
    return format_sentence("practice_status.level", level=format_number(compute_overall_level(skills)))


def format_level_adjustment(
    before: Mapping[DrillKind, SkillEstimate], after: Mapping[DrillKind, SkillEstimate]
) -> Message:
    """Format the response to a `DIFFICULTY` intent."""
    return format_level_change(before, after) or format_sentence(
        "practice_status.level_stays", level=format_number(compute_overall_level(after))
    )


def format_level_change(
    before: Mapping[DrillKind, SkillEstimate], after: Mapping[DrillKind, SkillEstimate]
) -> Message | None:
    old_level, new_level = compute_overall_level(before), compute_overall_level(after)
    key = f"practice_status.level_{'up' if new_level > old_level else 'down'}"
    return format_sentence(key, level=format_number(new_level)) if new_level != old_level else None


def format_streak(progress: PracticeProgress) -> Message | None:
    streak = get_current_streak(progress)
    return format_sentence("practice_status.streak", days=format_quantity("day", streak)) if streak else None


def format_goal(progress: PracticeProgress) -> Message | None:
    if (goal := _get_goal(progress)) is None:
        return None
    unit, target, completed_count = goal
    key = "practice_status.goal.met" if completed_count >= target else "practice_status.goal.so_far"
    return format_sentence(key, done=format_number(completed_count), goal=format_quantity(unit, target))


def format_puzzle_rating(progress: PracticeProgress) -> Message | None:
    puzzles = progress.puzzles
    return format_sentence("practice_status.rating", rating=puzzles[-1].rating) if puzzles else None


def describe_streak(progress: PracticeProgress) -> Message:
    longest = get_longest_streak(progress)
    return join_messages(
        format_streak(progress) or format_sentence("practice_status.no_streak"),
        _format_longest_streak(longest) if longest > get_current_streak(progress) else None,
        format_goal(progress),
    )


def describe_level(skills: Mapping[DrillKind, SkillEstimate], progress: PracticeProgress) -> Message:
    levels = {kind: round(skills[kind].level) for kind in DrillKind if kind in skills}
    kinds = [
        format_phrase("practice_status.kind", kind=format_phrase(f"drill.kind.{kind}"), level=format_number(level))
        for kind, level in levels.items()
    ]
    return join_messages(
        format_sentence("practice_status.your_level", level=format_number(compute_overall_level(skills))),
        format_sentence("practice_status.kinds", kinds=join_messages(*kinds, separator=", ").to_capitalized())
        if len(set(levels.values())) > 1
        else None,
        format_puzzle_rating(progress),
    )


def describe_bests(progress: PracticeProgress) -> Message:
    bests = [format_best(best, progress.bests[best]) for best in BestMetric if best in progress.bests]
    bests += _format_best_accuracies(progress)
    if progress.puzzles:
        rating = max(progress.bests.get(BEST_RATING_KEY, 0), *(day.rating for day in progress.puzzles))
        bests.append(format_phrase("practice_status.best.rating", rating=rating))
    if (longest := get_longest_streak(progress)) > 1:
        bests.append(format_phrase("practice_status.best.streak", days=format_quantity("day", longest)))
    if not bests:
        return format_sentence("practice_status.no_bests")
    return format_sentence("practice_status.bests", bests=join_messages(*bests, separator="; "))


def _format_best_accuracies(progress: PracticeProgress) -> list[Message]:
    """Format the best accuracy of each accuracy version, newest first."""
    games = [game for game in progress.games if game.accuracy and game.counts_for_best]
    return [
        format_phrase(
            "practice_status.best.accuracy" if version >= ACCURACY_VERSION else "practice_status.best.earlier_accuracy",
            percent=max(game.accuracy or 0 for game in games if game.accuracy_version == version),
        )
        for version in sorted({game.accuracy_version for game in games}, reverse=True)
    ]


def format_best(best: BestMetric, value: int) -> Message:
    return format_phrase(f"practice_status.best.{best}", count=format_number(value))


def describe_changes(before: PracticeProgress, after: PracticeProgress) -> Message:
    """Describe changes in level, rating, best scores, streak and goal from `before` to `after`."""
    new_bests = [
        format_best(best, after.bests[best])
        for best in BestMetric
        if after.bests.get(best, 0) > before.bests.get(best, 0)
    ]
    return join_messages(
        format_level_change(before.skills, after.skills),
        _format_rating_change(before, after),
        format_sentence("practice_status.new_best", bests=join_messages(*new_bests, separator="; "))
        if new_bests
        else None,
        format_streak(after) if get_current_streak(after) > get_current_streak(before) else None,
        None if _is_goal_met(before) and before.today == after.today else format_goal(after),
    )


def _format_rating_change(before: PracticeProgress, after: PracticeProgress) -> Message | None:
    if not (before.puzzles and after.puzzles):
        return format_puzzle_rating(after)
    change = after.puzzles[-1].rating - before.puzzles[-1].rating
    key = f"practice_status.rating_{'up' if change > 0 else 'down'}"
    return format_sentence(key, rating=after.puzzles[-1].rating, change=abs(change)) if change else None


def _format_longest_streak(days: int) -> Message:
    return format_sentence("practice_status.longest", days=format_quantity("day", days))


def _get_goal(progress: PracticeProgress) -> tuple[str, int, int] | None:
    """Return the daily goal's unit, target and amount completed today, or None if unset."""
    today = progress.today_activity
    if minutes := progress.settings.get(PracticeSetting.GOAL_MINUTES):
        return "minute", minutes, round(today.seconds / 60)
    if answers := progress.settings.get(PracticeSetting.GOAL_ANSWERS):
        return "answer", answers, today.answers
    return None


def _is_goal_met(progress: PracticeProgress) -> bool:
    goal = _get_goal(progress)
    return goal is not None and goal[2] >= goal[1]
