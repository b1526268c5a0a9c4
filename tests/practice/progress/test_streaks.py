"""Streaks count local days across time-zone and clock changes."""

import csv
import io
from datetime import date, timedelta

import pytest
from hypothesis import given, settings, strategies

from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from voice_literature.practice.progress.charts import build_progress_panel
from voice_literature.practice.progress.commands import handle_progress_intent
from voice_literature.practice.progress.csv_export import format_progress_csv
from voice_literature.practice.progress.history import PracticeDay, PracticeProgress
from voice_literature.practice.progress.streaks import get_current_streak, get_longest_streak
from voice_literature.practice.progress.summary import format_progress_report

CLOCK_SCENARIOS = {
    "either side of midnight": (["01T23:59+00:00", "02T00:01+00:00"], 2),
    "twice in a day, on two days of UTC": (["01T01:00+05:30", "01T23:00+05:30"], 1),
    "early one day and late the next": (["01T00:01-08:00", "02T23:59-08:00"], 2),
    "a day missed, by just over 24 hours": (["01T23:59+00:00", "03T00:01+00:00"], 1),
    "the night that the clocks go forward": (["07T23:30-05:00", "08T23:30-04:00"], 2),
    "west over the date line, where a date is skipped": (["01T20:00-08:00", "03T08:00+13:00"], 2),
    "a day missed on that journey": (["01T08:00-08:00", "04T22:00+13:00"], 1),
    "back over the date line, into yesterday": (["02T09:00+13:00", "01T20:00-10:00"], 1),
    "and on from there": (["02T09:00+13:00", "01T20:00-10:00", "02T20:00-10:00", "03T20:00-10:00"], 2),
    "a clock set back an hour over midnight": (["01T22:00+00:00", "02T00:30+00:00", "01T23:35+00:00"], 2),
    "a clock set back day after day": (["05T09:00+00:00", "04T09:00+00:00", "03T09:00+00:00"], 1),
}


def record_practice(file, clock, timestamps):
    for timestamp in timestamps:
        clock.set_time(timestamp if timestamp[4] == "-" else f"2026-03-{timestamp}")
        assert file.record_activity("recall", 3, right=True) is None


def run_progress_commands(file, *lines):
    ui = ScriptedInterface(lines)
    dialogue = create_dialogue(ui)

    async def run_menu():
        with dialogue.enter_activity(
            "standing", intent_handler=lambda intent: handle_progress_intent(dialogue, file, intent)
        ):
            while True:
                await dialogue.receive_intent()

    run_until_exit(run_menu())
    return ui.delivered_texts


@pytest.mark.parametrize(("moments", "streak"), CLOCK_SCENARIOS.values(), ids=CLOCK_SCENARIOS)
def test_a_streak_counts_local_days(progress_file, clock, moments, streak):
    record_practice(progress_file, clock, moments)
    assert get_current_streak(progress_file.read()) == streak
    assert sum(day.answers for day in progress_file.read().days) == len(moments)


def test_a_streak_lapses_only_after_a_full_day_without_practice(progress_file, clock):
    record_practice(progress_file, clock, ["01T09:00+00:00", "02T09:00+00:00"])
    clock.set_time("2026-03-03T23:59+00:00")
    assert run_progress_commands(progress_file, "what is my streak") == ["Streak: two days."]
    clock.advance_time(minutes=2)
    assert run_progress_commands(progress_file, "streak") == [
        "No streak just now. Any practice starts one. Longest: two days."
    ]


@pytest.mark.parametrize("wrong", ["2001-01-01T00:05+00:00", "2037-06-01T09:00+00:00"])
def test_one_session_with_a_wrong_clock_neither_breaks_nor_extends_a_streak(progress_file, clock, wrong):
    record_practice(progress_file, clock, ["01T09:00+00:00", wrong, "02T09:00+00:00", "03T09:00+00:00"])
    assert get_current_streak(progress_file.read()) == 3


def test_a_clock_set_back_adds_no_minutes_to_the_goal(progress_file, clock):
    record_practice(progress_file, clock, ["01T09:00+00:00", "01T09:01+00:00", "01T08:00+00:00", "01T12:00+00:00"])
    assert progress_file.read().today_activity.seconds == 30 + 60 + 30 + 30


@settings(max_examples=60)
@given(strategies.sets(strategies.integers(0, 15)))
def test_under_a_steady_clock_a_streak_is_a_run_of_dates(practised):
    dates = [(date(2028, 2, 20) + timedelta(day)).isoformat() for day in range(16)]
    progress = PracticeProgress(days=[PracticeDay(dates[day]) for day in sorted(practised)], now=dates[-1])
    calendar = "".join("x" if day in practised else " " for day in range(16))
    assert get_longest_streak(progress) == max(map(len, calendar.split(" ")))
    assert get_current_streak(progress) == len(calendar.removesuffix(" ").split(" ")[-1])


def test_a_goal_is_set_met_and_cleared_and_starts_afresh_each_day(progress_file, clock):
    question, confirmation = run_progress_commands(progress_file, "set a goal", "two answers")
    assert question.count("twenty answers") == 1 and confirmation == "Your goal is two answers a day."
    record_practice(progress_file, clock, ["01T23:58+00:00", "01T23:59+00:00"])
    assert run_progress_commands(progress_file, "what is my goal") == ["Today's goal of two answers is met."]
    record_practice(progress_file, clock, ["02T00:00+00:00"])
    assert run_progress_commands(progress_file, "have I met my goal") == ["Today's goal: one of two answers."]
    assert run_progress_commands(progress_file, "no goal", "my goal")[1].startswith("You have no goal.")


def test_what_is_weakest_is_told_plotted_and_exported_after_the_old_columns(progress_file):
    for kind, right in (("recall", True), ("counting", False)) * 3:
        progress_file.record_activity(kind, 4, right=right)
    progress = progress_file.read()
    weakest = "Weakest: counting. To work on it, say: practise counting."
    assert weakest in format_progress_report(progress).full
    assert weakest in [fact.full for fact in build_progress_panel(progress).facts]
    assert build_progress_panel(progress).charts[0].series[0].points == (("2026-03-01", 4),)
    rows = csv.DictReader(io.StringIO(format_progress_csv(progress)))
    old = "date activity questions right span opponents result known_cards known_cards_taken"
    assert rows.fieldnames[:9] == old.split()
    assert {(row["weakest_that_day"], row["streak"]) for row in rows} == {("counting", "1")}
