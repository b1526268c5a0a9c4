"""Chart data for recent progress, for front ends that render `DisplayState.panels`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean

from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.practice.drills.difficulty import DrillKind
from voice_literature.practice.progress import status_messages
from voice_literature.practice.progress.history import PracticeProgress, compute_memory_span
from voice_literature.practice.progress.weakness import describe_weakness


@dataclass(frozen=True, slots=True)
class ChartSeries:
    label: Message
    points: tuple[tuple[str, float], ...]
    """(ISO date, value) pairs, oldest first. Days without a value are omitted."""


@dataclass(frozen=True, slots=True)
class ProgressChart:
    title: Message
    unit: Message
    series: tuple[ChartSeries, ...]
    """At least one series, each non-empty."""


@dataclass(frozen=True, slots=True)
class ProgressPanel:
    facts: tuple[Message, ...]
    """Complete sentences on the streak, goal, best scores and weakest skill."""
    charts: tuple[ProgressChart, ...]


MAX_POINTS = 60


def build_progress_panel(progress: PracticeProgress) -> ProgressPanel:
    facts = (
        status_messages.describe_streak(progress),
        describe_weakness(progress),
        status_messages.describe_level(progress.skills, progress),
        status_messages.describe_bests(progress),
    )
    spans = {
        format_sentence(f"drill.kind.{kind}"): [
            (day.day, compute_memory_span([day])) for day in progress.drills if day.kind == kind
        ]
        for kind in DrillKind
    }
    games = progress.games
    game_series: dict[Message, list[tuple[str, float | None]]] = {
        format_sentence("progress.chart.accuracy"): [(game.day, game.accuracy) for game in progress.comparable_games],
        format_sentence("progress.chart.sure_cards"): [
            (game.day, 100 * game.taken_card_count / game.known_card_count) for game in games if game.known_card_count
        ],
    }
    ratings = [(day.day, day.rating) for day in progress.puzzles]
    answers = _list_daily_answer_counts(progress)
    charts = (
        _build_chart("span", spans),
        _build_chart("rating", {format_sentence("progress.chart.rating.title"): ratings}),
        _build_chart("games", game_series),
        _build_chart("answers", {format_sentence("progress.chart.answers.title"): answers}),
    )
    return ProgressPanel(tuple(filter(None, facts)), tuple(c for c in charts if c.series))


def _list_daily_answer_counts(progress: PracticeProgress) -> list[tuple[str, int]]:
    """List up to `MAX_POINTS` consecutive days that end on the last practice day, with 0 for a skipped day."""
    # A change of time zone can put a stored day one ahead of today. A later one came from a wrong clock.
    limit = (progress.today + timedelta(days=1)).isoformat()
    counts = {date.fromisoformat(day.day): day.answers for day in progress.days if day.day <= limit}
    if not counts:
        return []
    day_count = min(MAX_POINTS, (max(counts) - min(counts)).days + 1)
    days = (max(counts) - timedelta(days=offset) for offset in range(day_count))
    return [(day.isoformat(), counts.get(day, 0)) for day in days]


def _build_chart(name: str, lines: Mapping[Message, Iterable[tuple[str, float | None]]]) -> ProgressChart:
    series = (ChartSeries(label, _compute_daily_means(values)) for label, values in lines.items())
    return ProgressChart(
        format_sentence(f"progress.chart.{name}.title"),
        format_sentence(f"progress.chart.{name}.unit"),
        tuple(item for item in series if item.points),
    )


def _compute_daily_means(values: Iterable[tuple[str, float | None]]) -> tuple[tuple[str, float], ...]:
    days: dict[str, list[float]] = {}
    for day, value in values:
        if value is not None:
            days.setdefault(day, []).append(value)
    return tuple((day, round(fmean(days[day]), 1)) for day in sorted(days)[-MAX_POINTS:])
