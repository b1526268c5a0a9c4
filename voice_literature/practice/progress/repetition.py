"""Leitner-box scheduling of positions, with increasing intervals."""

from datetime import date

from voice_literature.practice.progress.history import PracticeProgress, RepetitionItem

INTERVAL_DAYS = (1, 3, 7, 14, 30)
"""Interval of each box. A failure resets to box 0; a solution advances one box."""
MASTERED_BOX = len(INTERVAL_DAYS)
MAX_POSITIONS = 200
"""Above this count, the oldest positions in box 0 are evicted."""


def list_due_positions(progress: PracticeProgress) -> list[RepetitionItem]:
    """List due positions: previously seen ones first, then new ones from the latest game back."""
    due_positions = [item for item in reversed(progress.positions) if _is_due(item, progress.today)]
    return sorted(
        due_positions,
        key=lambda item: (item.last_seen_date is None, not item.is_from_own_game, item.last_seen_date or ""),
    )


def get_next_box(position: RepetitionItem, *, solved: bool) -> int:
    return position.box + 1 if solved else 0


def _is_due(position: RepetitionItem, today: date) -> bool:
    if position.last_seen_date is None:
        return True
    elapsed_days = (today - date.fromisoformat(position.last_seen_date)).days
    # A date far in the future (wrong clock) would otherwise never become due.
    return elapsed_days >= INTERVAL_DAYS[position.box] or elapsed_days < -INTERVAL_DAYS[-1]
