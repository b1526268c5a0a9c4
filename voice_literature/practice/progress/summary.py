"""The spoken progress report."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from voice_literature.bots.levels import Level
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.nlg.names import format_number
from voice_literature.practice.drills.difficulty import DrillKind
from voice_literature.practice.lessons.course import BASICS, STRATEGY, LessonCourse
from voice_literature.practice.progress import status_messages
from voice_literature.practice.progress.history import (
    FRIENDS,
    CourseProgress,
    DrillDay,
    GameResult,
    PracticeProgress,
    compute_memory_span,
)
from voice_literature.practice.progress.repetition import list_due_positions
from voice_literature.practice.progress.weakness import RECENT_GAME_COUNT, describe_weakness, split_recent

OUTCOMES = ("won", "lost", "drawn")


def format_progress_report(progress: PracticeProgress) -> Message:
    """Format the streak and weakest skill, then the drill, puzzle and game statistics."""
    lines = [
        status_messages.format_streak(progress),
        status_messages.format_goal(progress),
        describe_weakness(progress),
        *_format_drill_lines(progress.drills),
        status_messages.format_puzzle_rating(progress),
        _format_positions(progress),
        _format_accuracy(progress.comparable_games),
        _format_known_card_usage(progress.games),
        *_format_game_results(progress.games),
        *(_format_course(course, progress) for course in (BASICS, STRATEGY)),
    ]
    return join_messages(*lines, separator="\n") if any(lines) else format_sentence("progress.nothing")


def _format_course(course: LessonCourse, progress: PracticeProgress) -> Message | None:
    next_lesson, completed_mask = progress.courses.get(course.number, CourseProgress())
    if not (next_lesson or completed_mask):
        return None
    completed_count, lesson_count = completed_mask.bit_count(), len(course.lessons)
    return join_messages(
        format_sentence(
            f"progress.course.{course.name}", count=format_number(completed_count), total=format_number(lesson_count)
        ),
        format_sentence("progress.course.next", number=format_number(next_lesson + 1)) if next_lesson else None,
    )


def _format_positions(progress: PracticeProgress) -> Message | None:
    if not (progress.positions or progress.mastered):
        return None
    due_count = len(list_due_positions(progress))
    counts = {"ready": due_count, "resting": len(progress.positions) - due_count, "mastered": progress.mastered}
    parts = (format_phrase(f"progress.position.{k}", count=format_number(n)) for k, n in counts.items() if n)
    return format_sentence("progress.positions", counts=join_messages(*parts, separator=", "))


def _format_accuracy(games: Sequence[GameResult]) -> Message | None:
    accuracies = [game.accuracy for game in games[-RECENT_GAME_COUNT:] if game.accuracy is not None]
    return format_sentence("progress.accuracy", percent=round(fmean(accuracies))) if accuracies else None


def _format_drill_lines(drills: Sequence[DrillDay]) -> list[Message]:
    lines, changes = [], []
    for kind in DrillKind:
        earlier, recent = split_recent([day for day in drills if day.kind == kind])
        if not recent:
            continue
        now, before = compute_memory_span(recent), compute_memory_span(split_recent(earlier)[1])
        lines.append(
            format_sentence(
                "progress.kind" if now else "progress.no_span",
                kind=format_phrase(f"drill.kind.{kind}"),
                span=format_number(round(now or 0)),
                percent=_to_percent(sum(d.correct_count for d in recent), sum(d.question_count for d in recent)),
            )
        )
        if now and before:
            changes.append((before, now))
    return [format_sentence("progress.span"), *lines, _format_span_trend(changes)] if lines else []


def _format_span_trend(changes: list[tuple[float, float]]) -> Message:
    if not changes:
        return format_sentence("progress.trend.later")
    before, now = (fmean(spans) for spans in zip(*changes, strict=True))
    direction = _classify_trend(now - before, 0.5)
    return format_sentence(f"progress.trend.span.{direction}", before=f"{before:.1f}", now=f"{now:.1f}")


def _format_known_card_usage(games: Sequence[GameResult]) -> Message | None:
    recent = min(RECENT_GAME_COUNT, (len(games) + 1) // 2)
    now, before = _compute_usage_percent(games[-recent:]), _compute_usage_percent(games[-2 * recent : -recent])
    if now is None:
        return None
    message = format_sentence("progress.used", percent=now)
    if before is None:
        return message
    direction = _classify_trend(now - before, 5)
    return join_messages(message, format_sentence(f"progress.trend.used.{direction}", before=before))


def _compute_usage_percent(games: Sequence[GameResult]) -> int | None:
    known_count = sum(game.known_card_count for game in games)
    return _to_percent(sum(game.taken_card_count for game in games), known_count) if known_count else None


def _format_game_results(games: Sequence[GameResult]) -> list[Message]:
    outcome_counts: Counter[tuple[str, str]] = Counter((game.opponents, game.outcome) for game in games)
    lines = []
    for opponents in (*Level, FRIENDS):
        results = [
            format_phrase(f"progress.{outcome}", count=format_number(count))
            for outcome in OUTCOMES
            if (count := outcome_counts[opponents, outcome])
        ]
        if results:
            opponent_label = format_phrase(
                "progress.friends" if opponents == FRIENDS else "progress.bots", level=opponents
            )
            message = join_messages(*results, separator=", ")
            lines.append(format_sentence("progress.results", opponents=opponent_label, results=message))
    return lines


def _classify_trend(change: float, threshold: float) -> str:
    return "up" if change >= threshold else "down" if change <= -threshold else "steady"


def _to_percent(part: int, total: int) -> int:
    return round(100 * part / total)
