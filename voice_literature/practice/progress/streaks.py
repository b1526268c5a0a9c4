"""Streaks of consecutive local practice days, robust to time-zone changes and wrong clocks."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import NamedTuple

from voice_literature.practice.progress.history import PracticeDay, PracticeProgress

MAX_CLOCK_ROLLBACK_DAYS = 7
"""A day at most this far before an already stored day is a repeat and adds nothing.

A stored day further ahead came from a wrong clock and must not block the count.
"""


class StreakDay(NamedTuple):
    day: PracticeDay
    length: int
    """Streak length up to and including `day`."""


def iter_streak_days(days: Sequence[PracticeDay]) -> Iterator[StreakDay]:
    """Yield in calendar order. `days` must be in insertion order."""
    repeated_dates, seen_ordinals = set(), set[int]()
    for day in days:
        ordinal = _to_ordinal(day)
        if not seen_ordinals.isdisjoint(range(ordinal + 1, ordinal + 1 + MAX_CLOCK_ROLLBACK_DAYS)):
            repeated_dates.add(day.day)
        seen_ordinals.add(ordinal)
    previous_day, length = None, 0
    for day in sorted(days):
        if not (previous_day and _is_consecutive(previous_day, day)):
            length = 0
        length += day.day not in repeated_dates
        yield StreakDay(day, max(1, length))
        previous_day = day


def get_current_streak(progress: PracticeProgress) -> int:
    """Return the streak length, which lapses only after a full day without practice."""
    now = PracticeDay(progress.today.isoformat(), first=progress.now)
    active_lengths = [length for day, length in iter_streak_days(progress.days) if _is_consecutive(day, now)]
    return max(active_lengths, default=0)


def get_longest_streak(progress: PracticeProgress) -> int:
    return max((length for _, length in iter_streak_days(progress.days)), default=0)


def _is_consecutive(earlier: PracticeDay, later: PracticeDay) -> bool:
    """Return whether no date lies between `earlier` and `later` in the time zone of either.

    Crossing the date line westward skips a date.
    """
    gap = _to_ordinal(later) - _to_ordinal(earlier)
    if gap <= 1 or gap > 3 or not (earlier.last and later.first):
        return gap <= 1
    end, start = datetime.fromisoformat(earlier.last), datetime.fromisoformat(later.first)
    return any(
        (start.astimezone(zone).date() - end.astimezone(zone).date()).days <= 1 for zone in (end.tzinfo, start.tzinfo)
    )


def _to_ordinal(day: PracticeDay) -> int:
    return date.fromisoformat(day.day).toordinal()
