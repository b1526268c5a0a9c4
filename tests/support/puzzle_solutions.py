"""Catalog puzzles and their typed solutions, derived from the independent solver."""

from scripts.simulation.puzzle_checker import find_certain_holders
from voice_literature.nlg.names import format_card
from voice_literature.practice.puzzles import puzzle_catalog
from voice_literature.practice.puzzles.puzzle import CardPuzzle, PuzzleTask
from voice_literature.rules.names import assign_seat_names

NAMES = assign_seat_names(6)


def load_puzzles(task, count=1):
    puzzles = map(CardPuzzle.from_json, puzzle_catalog.load_entries())
    matches = (puzzle for puzzle in puzzles if puzzle.task is task)
    return [next(matches) for _ in range(count)]


def build_solution_lines(puzzle):
    holders = [(NAMES[s], format_card(card).full, s) for card, s in find_certain_holders(puzzle).items()]
    asks = [f"{name}, {card}" for name, card, seat in holders if seat % 2]
    if puzzle.task is PuzzleTask.CARD:
        return asks[:1]
    placings = [f"{name} has the {card}" for name, card, seat in holders if seat in (2, 4)]
    return [*asks, *placings, *(["yes"] if placings else [])]
