from datetime import date, timedelta
from random import Random

from scripts.simulation.drill_driver import create_question_generator
from scripts.simulation.review_checker import play_bot_deal
from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from tests.support.matches import choose_random_move
from tests.support.puzzle_solutions import NAMES, build_solution_lines
from voice_literature.app.coaching import record_finished_game
from voice_literature.app.context import AppContext
from voice_literature.app.daily import run_daily_challenge
from voice_literature.nlu.intents import Intent
from voice_literature.practice.daily.challenge import create_daily_match
from voice_literature.practice.daily.daily_practice import DailyPractice, plan_practice_items
from voice_literature.practice.drills.difficulty import DrillKind, SkillEstimate
from voice_literature.practice.progress.history import PracticeProgress, RepetitionItem
from voice_literature.practice.progress.repetition import list_due_positions
from voice_literature.practice.puzzles.puzzle_catalog import get_daily_puzzle
from voice_literature.practice.puzzles.rounds import PuzzleRounds, PuzzleSession
from voice_literature.storage.progress import ProgressStore

DAY = date(2027, 1, 1)


def run_challenge(*script):
    ui = ScriptedInterface(script)
    ui.can_hear = False
    run_until_exit(
        run_daily_challenge(AppContext(create_dialogue(ui), ui, None, is_text_only=True), Intent("challenge"))
    )
    return ui.text


def run_position(file, position, script):
    ui = ScriptedInterface(script)
    session = PuzzleSession(create_dialogue(ui), file, NAMES, Random(0))
    run_until_exit(PuzzleRounds(session, file, NAMES, Random(0)).run_position(position))
    return ui.text


def test_daily_practice_favors_the_weakest_kind_and_includes_due_positions():
    waiting = [
        RepetitionItem("new", is_from_own_game=True),
        RepetitionItem("resting", is_from_own_game=True, box=2, last_seen_date="2026-02-28"),
    ]
    progress = PracticeProgress(skills={DrillKind.HAND: SkillEstimate(9, 0.5)}, positions=waiting, now="2026-03-01")
    items = plan_practice_items(progress)
    assert items.count(DrillKind.HAND) == 3 and waiting[0] in items and waiting[1] not in items


def test_daily_practice_includes_the_players_mistakes_and_ends_with_a_summary(progress_file):
    record_finished_game(play_bot_deal(2))
    ui = ScriptedInterface(player=lambda ui: "I forgot")
    run_until_exit(
        DailyPractice(create_dialogue(ui), create_question_generator(1), progress_file, NAMES, Random(0)).run_plan()
    )
    assert ui.delivered_texts[0].startswith("Today's practice: ") and "From a game of yours." in ui.text
    assert ui.delivered_texts[-1].startswith("Today's practice is over.") and "Not so" not in ui.text
    assert "Down to level two." in ui.delivered_texts[-1] and list_due_positions(progress_file.read()) == []


def test_a_position_comes_back_at_growing_intervals_until_it_is_mastered(progress_file, clock):
    record_finished_game(play_bot_deal(2))
    key, days = list_due_positions(progress_file.read())[0].key, []
    right = build_solution_lines(progress_file.load_position(key))
    for day in range(70):
        for position in (item for item in list_due_positions(progress_file.read()) if item.key == key):
            days.append(day)
            text = run_position(progress_file, position, ["I forgot"] if len(days) == 2 else right)
        clock.advance_time(days=1)
    assert days == [0, 3, 4, 7, 14, 28, 58]
    assert "That position is mastered." in text and progress_file.read().mastered == 1


def test_a_date_gives_everybody_the_same_puzzle_and_deal():
    """The values are pinned, since players on different releases compare their results."""
    assert get_daily_puzzle(DAY).key == "1c7e23fc53fbfd03"
    hand = create_daily_match(DAY).deal.dealt[0]
    assert " ".join(sorted(card.code for card in hand)) == "2D 3H 4H 4S 7C JC KC KS"
    days = [DAY + timedelta(later) for later in range(200)]
    assert len({get_daily_puzzle(day).key for day in days}) == 200
    assert len({create_daily_match(day).deal.dealt for day in days}) == 200


def test_only_the_first_attempt_at_the_days_deal_is_shared(progress_file):
    lines = []
    for seed in (1, 2):
        match, rng = create_daily_match(DAY), Random(seed)
        while not match.finished:
            match.deal.play(choose_random_move(match.deal, rng))
        lines.append(record_finished_game(match).full)
    assert lines[0] == lines[1] and lines[0].startswith("Voice Literature 2027-01-01: deal ")
    assert lines[0].endswith(" percent.") and len(progress_file.read().games) == 2


def test_the_challenge_resumes_and_produces_one_share_line(progress_file, monkeypatch):
    monkeypatch.setattr(ProgressStore, "get_today", lambda _: DAY)
    assert "Today's puzzle." in run_challenge(*build_solution_lines(get_daily_puzzle(DAY)), "yes")
    second = run_challenge("yes", "resign", "yes")
    assert second.startswith("Go on with today's deal?")
    line = "Voice Literature 2027-01-01: puzzle solved, deal resigned."
    assert line in second and run_challenge() == f"Today's challenge is done. {line}"
