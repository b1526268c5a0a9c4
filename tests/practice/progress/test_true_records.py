"""The stored records and shared results agree with what the player did."""

import csv
from datetime import date
from random import Random

import pytest

from scripts.simulation.drill_driver import create_question_generator
from scripts.simulation.review_checker import play_bot_deal
from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from tests.practice.daily.test_daily import DAY, run_challenge
from tests.support.lesson_driver import ANSWERS
from tests.support.matches import choose_random_move, make_seeded_match
from tests.support.puzzle_solutions import build_solution_lines
from voice_literature.app.coaching import record_finished_game
from voice_literature.app.context import AppContext
from voice_literature.app.lessons import run_basics_course
from voice_literature.app.progress import build_progress_report
from voice_literature.nlu.intents import Intent
from voice_literature.practice.drills.difficulty import DrillScheduler
from voice_literature.practice.drills.drill import AdaptiveDrill
from voice_literature.practice.progress.charts import build_progress_panel
from voice_literature.practice.progress.csv_export import format_progress_csv
from voice_literature.practice.progress.history import GameResult
from voice_literature.practice.progress.status_messages import describe_bests
from voice_literature.practice.progress.streaks import get_current_streak
from voice_literature.practice.progress.summary import format_progress_report
from voice_literature.practice.puzzles.puzzle_catalog import get_daily_puzzle
from voice_literature.rules.moves import get_move
from voice_literature.rules.ruleset import Mode
from voice_literature.storage.progress import ProgressStore
from voice_literature.storage.saved_games import get_games_directory

SOLUTION = build_solution_lines(get_daily_puzzle(DAY))


@pytest.fixture
def challenge_day(progress_file, monkeypatch):
    monkeypatch.setattr(ProgressStore, "get_today", lambda _: DAY)


def run_lessons(*script, number=None):
    ui = ScriptedInterface(script)
    app = AppContext(create_dialogue(ui), ui, None, is_text_only=True)
    run_until_exit(run_basics_course(app, Intent("learn", number=number)))
    return ui.text


def get_chart_points(store, title):
    (chart,) = (
        chart for chart in build_progress_panel(store.read()).charts if chart.title.full.lower().rstrip(".") == title
    )
    return chart.series[0].points


def test_a_puzzle_solved_after_a_replay_counts_for_the_streak_but_not_the_rating(challenge_day):
    text = run_challenge("from the start", *SOLUTION, "no")
    progress = ProgressStore().read()
    assert "puzzle solved in 2 hearings" in text and "one day" in text
    assert (get_current_streak(progress), progress.today_activity.answers, progress.puzzles) == (1, 1, [])


def test_a_drill_answer_after_a_replay_counts_for_the_streak_but_not_the_level(progress_file):
    ui = ScriptedInterface(["from the start", "I forgot"])
    generator = create_question_generator(1)
    drill = AdaptiveDrill(
        create_dialogue(ui), DrillScheduler({}), generator, progress_file.record_answer, progress_file
    )
    run_until_exit(drill.run(None, 1))
    progress = progress_file.read()
    assert (get_current_streak(progress), progress.drills, progress.skills) == (1, [], {})


def test_the_best_rating_survives_a_miss_on_the_same_day(progress_file):
    progress_file.record_puzzle(get_daily_puzzle(DAY), 905, solved=True)
    progress_file.record_puzzle(get_daily_puzzle(DAY), 843, solved=False)
    assert "a puzzle rating of 905" in describe_bests(progress_file.read()).full
    assert "843" in format_progress_report(progress_file.read()).full


@pytest.mark.parametrize("first_visit", [["menu"], ["skip", "no"], []], ids=["menu", "skip", "quit"])
def test_a_reopened_daily_puzzle_counts_every_hearing_and_is_unrated(challenge_day, first_visit):
    run_challenge(*first_visit)
    text = run_challenge(*SOLUTION, "no")
    assert "puzzle solved in 2 hearings" in text and ProgressStore().read().puzzles == []


def test_a_deleted_daily_deal_is_shared_as_a_second_try_and_is_unrated(challenge_day):
    run_challenge(*SOLUTION, "yes")
    (get_games_directory() / f"challenge-{DAY}.json").unlink()
    assert "does not count as a first try" in run_challenge("yes")
    text = run_challenge("yes", "resign", "yes")
    assert "puzzle solved, deal resigned on try 2." in text and "your rating stays as it is" in text


def test_resigning_after_two_moves_stores_no_accuracy(progress_file):
    match, rng = make_seeded_match(1), Random(1)
    while sum(get_move(event).by == 0 for event in match.deal.events) < 2:
        match.deal.play(choose_random_move(match.deal, rng))
    match.deal.resign_match(0)
    record_finished_game(match)
    assert [(game.outcome, game.accuracy) for game in progress_file.read().games] == [("lost", None)]


@pytest.mark.parametrize("variant", ["classic", "resigned", "replayed", "coached"])
def test_only_a_completed_unaided_game_sets_the_best_accuracy(progress_file, variant):
    match = play_bot_deal(2)
    match.mode = Mode.PRACTICE if variant == "coached" else Mode.CLASSIC
    match.metadata["replayed"] = variant == "replayed"
    if variant == "resigned":
        match.deal.resign_match(0)
    record_finished_game(match)
    progress = progress_file.read()
    assert progress.games[0].accuracy and ("accuracy" in describe_bests(progress).full) == (variant == "classic")


def test_accuracies_of_different_versions_are_kept_and_never_combined(progress_file):
    progress_file.record_game("a", GameResult("2026-02-27", "casual", "won", 0, 0, 95, accuracy_version=1))
    progress_file.record_game("b", GameResult("2026-02-28", "casual", "won", 0, 0, 61))
    progress = progress_file.read()
    assert "Accuracy in your latest games: 61 percent." in format_progress_report(progress).full
    assert "61 percent accuracy in a game; 95 percent accuracy by the earlier measure" in describe_bests(progress).full
    assert get_chart_points(progress_file, "games") == (("2026-02-28", 61),)
    rows = csv.DictReader(format_progress_csv(progress).splitlines())
    assert [(row["accuracy"], row["accuracy_version"]) for row in rows] == [("95", "1"), ("61", "2")]


def test_a_skipped_day_is_plotted_as_zero_answers(progress_file, clock):
    for gap in (0, 2):
        clock.advance_time(days=gap)
        progress_file.record_activity("survival", 3, right=True)
    assert get_chart_points(progress_file, "answers a day") == (("2026-03-01", 1), ("2026-03-02", 0), ("2026-03-03", 1))


def test_a_day_from_a_wrong_clock_does_not_displace_the_plotted_answers(progress_file, clock):
    for day in (date(2099, 1, 1), date(2026, 3, 1)):
        clock.set_time(f"{day}T09:00+00:00")
        progress_file.record_activity("survival", 3, right=True)
    assert get_chart_points(progress_file, "answers a day") == (("2026-03-01", 1),)


@pytest.mark.parametrize("look_back", [["lesson one"], ["previous lesson"], ["lesson one", *ANSWERS[0]]])
def test_looking_back_keeps_the_position_in_the_course(progress_file, look_back):
    run_lessons(*look_back, number=5)
    assert "Lesson five" in run_lessons()


def test_progress_reports_finished_lessons_and_not_skipped_ones(progress_file):
    run_lessons(*ANSWERS[0], "skip lesson")
    assert "Lessons on the rules: one of seven finished. Next is lesson three." in build_progress_report().full
    run_lessons(*(line for lesson in ANSWERS[1:] for line in lesson), number=2)
    assert "Lessons on the rules: seven of seven finished." in build_progress_report().full
    assert "Next is" not in build_progress_report().full and "Lesson one" in run_lessons()
