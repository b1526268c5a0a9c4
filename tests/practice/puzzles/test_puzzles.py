from collections import Counter
from random import Random

import pytest

from scripts.simulation.puzzle_checker import check_puzzle
from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from tests.support.puzzle_solutions import NAMES, build_solution_lines, load_puzzles
from voice_literature.nlg.names import format_card
from voice_literature.practice.puzzles import puzzle_catalog
from voice_literature.practice.puzzles.puzzle import CardPuzzle, PuzzleTask
from voice_literature.practice.puzzles.rounds import PuzzleSession


@pytest.fixture
def solve(progress_file, monkeypatch):
    def run_puzzle(puzzle, script, **options):
        monkeypatch.setattr(puzzle_catalog, "select_puzzle", lambda *_: puzzle)
        ui = ScriptedInterface(script, **options)
        run_until_exit(PuzzleSession(create_dialogue(ui), progress_file, NAMES, Random(0)).run(1))
        return ui

    return run_puzzle


def test_every_catalog_puzzle_matches_an_independent_solver():
    for entry in puzzle_catalog.load_entries():
        puzzle = CardPuzzle.from_json(entry)
        assert check_puzzle(puzzle) and puzzle.task, entry
        assert (puzzle.key, puzzle.rating) == (entry["key"], entry["rating"])
    assert (
        min(Counter(puzzle_catalog.get_grade(entry["rating"]) for entry in puzzle_catalog.load_entries()).values())
        > 100
    )


@pytest.mark.parametrize("spoken", [False, True])
@pytest.mark.parametrize("task", PuzzleTask)
def test_the_solvers_moves_solve_it_and_raise_the_rating(solve, progress_file, task, spoken):
    for puzzle in load_puzzles(task, 3):
        ui = solve(puzzle, build_solution_lines(puzzle), spoken=spoken)
        assert "Solved." in ui.delivered_texts and not ui.script, ui.transcript
    assert (
        progress_file.read().puzzles[-1].rating > puzzle_catalog.INITIAL_RATING and not progress_file.read().positions
    )


def test_a_wrong_ask_gets_the_solution_and_its_reason_and_comes_back(solve, progress_file):
    (puzzle,) = load_puzzles(PuzzleTask.CARD)
    sure = puzzle.certain_asks[0]
    other = next(s for s in puzzle.board.get_opponents_with_cards(0) if s != sure.of)
    ui = solve(puzzle, [f"{NAMES[other]}, {format_card(sure.card).full}"])
    assert f"That is sure to miss. Ask {NAMES[sure.of]} for the" in ui.text
    assert progress_file.read().puzzles[-1].rating < puzzle_catalog.INITIAL_RATING
    assert [progress_file.load_position(item.key) for item in progress_file.read().positions] == [puzzle]


@pytest.mark.parametrize("words", ["I forgot", "I don't know", "I have no idea, sorry"])
@pytest.mark.parametrize("task", PuzzleTask)
def test_giving_up_gets_the_solution_without_an_error_message(solve, task, words):
    assert "Here is how. " in solve(*load_puzzles(task), [words]).text


def test_a_replayed_puzzle_is_not_rated(solve, progress_file):
    (puzzle,) = load_puzzles(PuzzleTask.CARD)
    ui = solve(puzzle, ["from the start", *build_solution_lines(puzzle)])
    assert "Solved. It was heard again" in ui.text and progress_file.read().puzzles == []


@pytest.mark.parametrize("strength", [800, 1100, 1400])
def test_the_rating_finds_a_players_strength_and_no_puzzle_comes_twice_soon(strength):
    rng, rating, presentation_counts = Random(1), puzzle_catalog.INITIAL_RATING, Counter()
    for tried in range(60):
        puzzle = puzzle_catalog.select_puzzle(rating, presentation_counts, rng)
        presentation_counts[puzzle.key] += 1
        solved = rng.random() < 1 / (1 + 10 ** ((puzzle.rating - strength) / 400))
        rating = puzzle_catalog.compute_new_rating(rating, tried, puzzle.rating, solved=solved)
    assert abs(rating - strength) < 150 and len(presentation_counts) == 60
