"""The player's progress as CSV."""

import csv
import io
from collections import defaultdict

from voice_literature.practice.progress.history import DrillDay, GameResult, PracticeProgress, compute_memory_span
from voice_literature.practice.progress.streaks import iter_streak_days
from voice_literature.practice.progress.weakness import find_weakest_kind

COLUMNS = (
    "date", "activity", "questions", "right", "span",
    "opponents", "result", "known_cards", "known_cards_taken",
    "accuracy", "puzzle_rating", "streak", "minutes_that_day", "weakest_that_day",
    "accuracy_version",
)  # fmt: skip


def format_progress_csv(progress: PracticeProgress) -> str:
    """Format one row per day and activity, and one per game."""
    rows: list[dict[str, object]] = []
    drills: defaultdict[str, list[DrillDay]] = defaultdict(list)
    for day in progress.drills:
        mean_span = compute_memory_span([day])
        drills[day.day].append(day)
        span = round(mean_span, 1) if mean_span else None
        rows.append(_build_row(day.day, day.kind, day.question_count, day.correct_count, span=span))
    rows += [
        _build_row(day.day, "puzzles", day.tried, day.solved, puzzle_rating=day.rating) for day in progress.puzzles
    ]
    rows += map(_build_game_row, progress.games)
    daily_columns = {
        day.day: {
            "streak": streak,
            "minutes_that_day": round(day.seconds / 60, 1) if day.first else None,
            "weakest_that_day": find_weakest_kind(drills[day.day]),
        }
        for day, streak in iter_streak_days(progress.days)
    }
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
    writer.writeheader()
    for row in sorted(rows, key=lambda row: str(row["date"])):
        writer.writerow(row | daily_columns.get(str(row["date"]), {}))
    return text.getvalue()


def _build_game_row(game: GameResult) -> dict[str, object]:
    return {
        "date": game.day,
        "activity": "game",
        "opponents": game.opponents,
        "result": game.outcome,
        "known_cards": game.known_card_count,
        "known_cards_taken": game.taken_card_count,
        "accuracy": game.accuracy,
        "accuracy_version": None if game.accuracy is None else game.accuracy_version,
    }


def _build_row(
    day: str, activity: str, question_count: int | None, correct_count: int | None, **extra_columns: object
) -> dict[str, object]:
    return {"date": day, "activity": activity, "questions": question_count, "right": correct_count, **extra_columns}
