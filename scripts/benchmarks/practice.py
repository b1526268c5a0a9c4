"""Measure the latency of generating questions and explanations, against naive baselines.

Run it from the project root: python -m scripts.benchmarks.practice
"""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from random import Random
from statistics import median

from scripts.simulation.drill_driver import NAMES
from scripts.simulation.review_checker import play_bot_deal
from voice_literature.bots.beliefs import CardBeliefs
from voice_literature.bots.levels import Level
from voice_literature.practice.coach.tactics import MoveAdviser
from voice_literature.practice.drills.ask_sequences import generate_traces
from voice_literature.practice.drills.difficulty import DrillDifficulty, DrillKind
from voice_literature.practice.drills.generator import QuestionGenerator
from voice_literature.practice.puzzles import puzzle_catalog
from voice_literature.practice.reasoning.explanation import format_proof
from voice_literature.practice.review.annotated_deal import AnnotatedDeal
from voice_literature.practice.review.move_costs import RatedMove, rate_moves
from voice_literature.practice.review.move_evaluation import MoveAnnotator
from voice_literature.rules.match import Match
from voice_literature.rules.view import SeatSnapshot, View

FIRST_SEED = 5000
LEVELS = (3, 8, 15, 30)
PLAYER_COUNTS = (4, 6, 6, 6, 6, 8, 12, 16)


def time_jobs(label: str, jobs: Iterable[Callable[[], object]]) -> None:
    times = []
    for job in jobs:
        start_time = time.perf_counter()
        job()
        times.append(1000 * (time.perf_counter() - start_time))
    times.sort()
    statistics_row = (median(times), times[int(0.95 * len(times))], times[-1])
    print(f"| {label} | {len(times)} |", " | ".join(f"{ms:.0f}" for ms in statistics_row), "|", flush=True)


def generate_puzzle(rating: int, random: Random, snapshot: SeatSnapshot) -> None:
    format_proof(puzzle_catalog.select_puzzle(rating, {}, random).proof, snapshot)


def summarize_review(match: Match) -> None:
    annotated_deal = AnnotatedDeal(match, 0)
    annotated_deal.format_summary()
    annotated_deal.format_chances(0)


def explain_move(rated: RatedMove, snapshot: SeatSnapshot) -> None:
    MoveAnnotator(rated, snapshot).annotate_move()


def suggest_move(snapshot: SeatSnapshot, view: View) -> None:
    MoveAdviser(snapshot, view).suggest_move()


def main() -> None:
    random = Random(FIRST_SEED)
    generator = QuestionGenerator(NAMES, generate_traces(random), random)
    question_specs = [(kind, DrillDifficulty.from_level(level)) for kind in DrillKind for level in LEVELS] * 5
    matches = [play_bot_deal(FIRST_SEED + n, players=players) for n, players in enumerate(PLAYER_COUNTS)]

    def list_moves() -> list[tuple[RatedMove, SeatSnapshot]]:
        return [(rated, match.get_snapshot(0)) for match in matches for rated in rate_moves(match.deal)]

    print("| Job | Runs | Median, ms | 95th percentile, ms | Most, ms |")
    print("| --- | --- | --- | --- | --- |")
    time_jobs("A drill question", (partial(generator.generate_question, *item) for item in question_specs))
    time_jobs(
        "Baseline: playing one whole deal to draw it from",
        (partial(play_bot_deal, FIRST_SEED + n, Level.CASUAL) for n in range(20)),
    )
    six_player_snapshot = matches[1].get_snapshot(0)
    time_jobs(
        "A puzzle with its reasons",
        (partial(generate_puzzle, r, random, six_player_snapshot) for r in range(600, 1800, 20)),
    )
    time_jobs("The opening of a review", (partial(summarize_review, match) for match in matches))
    time_jobs("A move's verdict with its reasons", (partial(explain_move, *item) for item in list_moves()))
    counted = [
        (replace(rated, decision=rated.decision._replace(beliefs=CardBeliefs.from_view(rated.decision.view))), snapshot)
        for rated, snapshot in list_moves()
    ]
    time_jobs("Baseline: the same, counting every deal", (partial(explain_move, *e) for e in counted))
    hints = (partial(suggest_move, snapshot, rated.decision.view) for rated, snapshot in list_moves())
    time_jobs("A hint from the coach", hints)


if __name__ == "__main__":
    main()
