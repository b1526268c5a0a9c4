"""End-to-end tests of the practice commands and of in-game review."""

import csv
import io
import os
import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.support.cli_runner import run_cli
from tests.support.lesson_driver import ANSWERS
from tests.support.matches import iter_random_match, make_random_finished_match, run_game_script
from voice_literature.app.coaching import create_coach, record_finished_game
from voice_literature.game.demo_player import format_utterances
from voice_literature.game.runner import schedule_in_executor
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Claimed, get_move
from voice_literature.rules.ruleset import STANDARD, Mode
from voice_literature.storage.progress import ProgressStore
from voice_literature.storage.records import write_record


def create_final_position(rules=STANDARD):
    """Return a Classic match in which seat 0 can end the first deal, and the input that does so."""
    for seed in range(200):
        match = make_random_finished_match(seed, rules)
        *events, last = match.deals[0].events
        if isinstance(last, Claimed) and last.claim.by == 0:
            deal = Deal(rules, match.deals[0].dealt, match.deals[0].initial_board.turn)
            for event in events:
                deal.play(get_move(event))
            match = replace(match, deals=[deal], metadata={"opponents": "strong"})
            if last.right and deal.board.turn == 0:
                return match, format_utterances(last.claim, match.get_snapshot(0))
    raise AssertionError("no such deal was found")


def test_lessons_resume_where_they_were_left(tmp_path):
    first = run_cli(tmp_path, "learn", "--text", lines=[*ANSWERS[0], *ANSWERS[1]])
    assert first.returncode == 0 and "Your place in the lessons is saved." in first.stdout
    second = run_cli(tmp_path, "--text", lines=["learn"]).stdout
    assert "Lesson three:" in second and "Lesson one:" not in second


def test_a_seed_repeats_a_drill_and_its_answers_reach_the_progress(tmp_path):
    runs = [run_cli(tmp_path, "drill", "--text", "--seed", seed, lines=["can't tell"] * 3) for seed in (4, 4, 5)]
    assert {completed.returncode for completed in runs} == {0}
    assert runs[0].stdout == runs[1].stdout != runs[2].stdout
    assert "right out of three. Goodbye." in runs[0].stdout
    rows = csv.DictReader(io.StringIO(run_cli(tmp_path, "progress", "--csv").stdout))
    assert sum(int(row["questions"]) for row in rows) == 9


def test_a_drill_goes_on_when_the_progress_is_damaged(tmp_path):
    (tmp_path / "progress.sqlite").write_text("damaged " * 40)
    completed = run_cli(tmp_path, "--text", lines=["drill for two minutes", "can't tell", "can't tell"])
    assert completed.stdout.count("is damaged") == 1 and "out of two" in completed.stdout
    assert "Drill for two minutes." in completed.stdout
    refused = run_cli(tmp_path, "progress")
    assert refused.returncode == 1 and "Move that file away" in refused.stderr


def test_a_finished_game_is_reviewed_at_the_table_and_later_and_counted(tmp_path):
    match, words = create_final_position()
    write_record(tmp_path / "game.json", match)
    lines = ["review", *words, "review", "next", "finish", "how am I doing"]
    output = run_cli(tmp_path, "play", "--text", "--game", tmp_path / "game.json", lines=lines).stdout
    assert output.index("waits until the deal is over") < output.index("Review.")
    assert "Review over." in output and "Against strong bots: one " in output
    later = run_cli(tmp_path, "review", "--text", lines=["save"])
    (saved,) = (tmp_path / "reviews").iterdir()
    assert later.returncode == 0 and saved.read_text("utf-8").startswith("Review.")


def test_any_finished_game_and_a_match_left_between_deals_can_be_picked_from_the_list(tmp_path):
    (finished := tmp_path / "games" / "finished").mkdir(parents=True)
    between_deals = make_random_finished_match(2, STANDARD.apply_changes({"target_score": 9}))
    games = {finished / f"{index}.json": make_random_finished_match(index) for index in range(9)}
    games[finished.parent / "match.json"] = replace(between_deals, deals=between_deals.deals[:1])
    games[finished.parent / "unfinished.json"] = create_final_position()[0]
    for age, (path, match) in enumerate(games.items()):
        write_record(path, match)
        os.utime(path, (1.7e9 - 100 * age,) * 2)
    (finished / "damaged.json").write_text("{")
    lines = ["other games", "older games", "game one", "go to the end", "other games", "nine", "two", "go to the end"]
    output = run_cli(tmp_path, "review", "--text", finished / "0.json", lines=lines).stdout
    expected_lengths = [str(len(match.deal.events)) for match in list(games.values())[8:10]]
    assert re.findall(r"Move (\d+)\.(?:(?!Move ).)*The deal ended", output, re.DOTALL) == expected_lengths
    assert len(re.findall(" players, (?:won|lost|drawn) ", output)) == 2 * 9
    assert output.count(" players, move ") == 2


def test_a_deal_can_be_reviewed_before_the_next_one_of_the_match():
    match, words = create_final_position(STANDARD.apply_changes({"target_score": 9}))

    def build_coach(dialogue):
        return create_coach(SimpleNamespace(dialogue=dialogue, schedule_bots=schedule_in_executor), lambda: match)

    output = run_game_script(match, [*words, "review", "finish", "go on"], alone=True, coach=build_coach).text
    assert output.index("Review.") < output.index("Review over.") < output.index("Deal two.")


@pytest.mark.parametrize("mode", Mode)
def test_an_unfinished_deal_is_never_reviewed(tmp_path, mode):
    match, _ = next(iter_random_match(STANDARD, 6, 1, mode))
    write_record(tmp_path / "game.json", match)
    for flags in (["--text"], ["--save", tmp_path / "out.txt"]):
        completed = run_cli(tmp_path, "review", tmp_path / "game.json", *flags)
        assert (completed.returncode, completed.stdout) == (1, "") and "finish the deal first" in completed.stderr


def test_a_review_is_never_saved_over_its_game(tmp_path):
    path = tmp_path / "game.json"
    write_record(path, make_random_finished_match(1))
    before = path.read_bytes()
    assert run_cli(tmp_path, "review", path, "--save", path).returncode == 1
    assert path.read_bytes() == before


def test_recording_a_game_twice_counts_it_once(tmp_path, monkeypatch):
    monkeypatch.setenv("VOICE_LITERATURE_HOME", str(tmp_path))
    for seed in (1, 2, 1):
        assert record_finished_game(make_random_finished_match(seed)) is None
    assert [game.opponents for game in ProgressStore().read().games] == ["friends"] * 2
