"""Identifies the player's weakest skill."""

from collections.abc import Sequence

from voice_literature.nlg.messages import Message, format_phrase, format_sentence
from voice_literature.practice.drills.difficulty import DrillKind
from voice_literature.practice.progress.history import DrillDay, GameResult, PracticeProgress

RECENT_ANSWER_COUNT = 20
"""A kind's statistics use as many of its latest days as needed to reach this count."""
RECENT_GAME_COUNT = 10
MIN_ANSWER_COUNT = 3
MIN_KNOWN_CARD_COUNT = 5
MIN_TAKEN_FRACTION = 0.7
"""Taking a smaller fraction of the known cards outranks any weak drill kind."""


def split_recent(days: list[DrillDay]) -> tuple[list[DrillDay], list[DrillDay]]:
    """Split `days` into earlier and recent. Given two or more, at least one is earlier."""
    start = max(0, len(days) - 1)
    while start > 1 and sum(day.question_count for day in days[start:]) < RECENT_ANSWER_COUNT:
        start -= 1
    return days[:start], days[start:]


def find_weakest_kind(days: Sequence[DrillDay]) -> DrillKind | None:
    """Return the kind with the lowest mean ask count per question, counting wrong answers as 0.

    Accuracy is unusable, since adaptive difficulty drives it to the same value for every kind.
    """
    mean_spans = {}
    for kind in DrillKind:
        kind_days = [day for day in days if day.kind == kind]
        if (question_count := sum(day.question_count for day in kind_days)) >= MIN_ANSWER_COUNT:
            mean_spans[kind] = sum(day.correct_ask_total for day in kind_days) / question_count
    return min(mean_spans, key=mean_spans.__getitem__) if len(set(mean_spans.values())) > 1 else None


def describe_weakness(progress: PracticeProgress) -> Message | None:
    """Name the weakest skill and the command that trains it."""
    if _has_low_taken_fraction(progress.games[-RECENT_GAME_COUNT:]):
        return format_sentence("progress.weakest.sure_cards")
    by_kind = {kind: [day for day in progress.drills if day.kind == kind] for kind in DrillKind}
    recent = [day for days in by_kind.values() for day in _select_recent_days(days)]
    if kind := find_weakest_kind(recent):
        return format_sentence("progress.weakest.kind", kind=format_phrase(f"drill.kind.{kind}"))
    return format_sentence("progress.weakest.unknown") if progress.drills or progress.games else None


def _select_recent_days(days: list[DrillDay]) -> list[DrillDay]:
    """Return the latest `days` that reach `RECENT_ANSWER_COUNT`, or all of them if at most one would be left."""
    earlier, recent = split_recent(days)
    return recent if len(earlier) > 1 else days


def _has_low_taken_fraction(games: Sequence[GameResult]) -> bool:
    known_count = sum(game.known_card_count for game in games)
    return (
        known_count >= MIN_KNOWN_CARD_COUNT
        and sum(game.taken_card_count for game in games) < MIN_TAKEN_FRACTION * known_count
    )
