import re
from collections import Counter

import pytest

from scripts.simulation.drill_driver import create_question_generator
from scripts.simulation.drill_solver import CANT_TELL, OBSERVED_NAMES, DrillSolver
from voice_literature.nlg import announcements
from voice_literature.nlg.names import format_rank
from voice_literature.practice.drills.difficulty import MAX_ASKS, MIN_ASKS, DrillDifficulty, DrillKind
from voice_literature.rules.cards import Card

QUESTIONS_PER_KIND = 500


def render_question(question):
    lines = [announcements.format_question(a, question.snapshot).full for a in question.sequence.asks]
    return question.preface.full if question.preface else "", lines


def format_expected_answer(question):
    def format_part(part):
        if isinstance(part, Card):
            return format_rank(part.rank).full
        if isinstance(part, tuple):
            return f"{OBSERVED_NAMES[part[1]]} has the {format_part(part[0])}" if part[1] else None
        if isinstance(part, int):
            return OBSERVED_NAMES[part] if question.topic == "answer_who" else str(part)
        return CANT_TELL if part == "cant_tell" else part

    return set(map(format_part, question.answer)) - {None}


def generate_questions(kind, count):
    source, levels = create_question_generator(7), range(MIN_ASKS, MAX_ASKS + 1)
    for number in range(count):
        level = levels[number % len(levels)] if number % 2 else 2 + number % 7
        yield level, source.generate_question(kind, DrillDifficulty.from_level(level))


@pytest.mark.parametrize("kind", DrillKind)
def test_each_expected_answer_is_what_an_independent_enumeration_of_the_words_gives(kind):
    distinct = set()
    for level, question in generate_questions(kind, QUESTIONS_PER_KIND):
        preface, lines = render_question(question)
        assert len(lines) == level
        result = DrillSolver(preface, lines).solve_question(question.text.full)
        assert result == format_expected_answer(question), (preface, lines, question.text.full)
        distinct.add((preface, *lines, question.text.full))
    assert len(distinct) > 0.75 * QUESTIONS_PER_KIND


def test_no_one_ask_is_enough_to_infer_who_lacks_or_holds():
    for _, question in generate_questions(DrillKind.INFERENCE, 120):
        preface, lines = render_question(question)
        if not question.text.full.startswith("Does"):
            for line in lines:
                assert DrillSolver(preface, [line]).solve_question(question.text.full) != format_expected_answer(
                    question
                )


def test_cant_tell_is_the_correct_answer_to_a_minority_of_questions():
    for kind in (DrillKind.RECALL, DrillKind.INFERENCE):
        answers = Counter(CANT_TELL in format_expected_answer(q) for _, q in generate_questions(kind, 200))
        assert 0.04 < answers[True] / 200 < 0.35


def test_inference_takes_each_of_its_forms():
    texts = [question.text.full for _, question in generate_questions(DrillKind.INFERENCE, 200)]
    for form in ("can't have", "must hold", "still hold", "Who has"):
        assert any(form in text for text in texts), form


def test_a_claim_cant_be_made_from_the_preface_alone():
    for _, question in generate_questions(DrillKind.CLAIMING, 60):
        assert DrillSolver(render_question(question)[0], []).solve_question(
            question.text.full
        ) != format_expected_answer(question)


def test_the_reasoning_names_every_player_in_the_answer():
    for kind in (DrillKind.RECALL, DrillKind.INFERENCE, DrillKind.CLAIMING):
        for _, question in generate_questions(kind, 60):
            names = set(re.findall(r"\w+", " ".join(format_expected_answer(question)))) & set(OBSERVED_NAMES)
            assert all(name in question.reasoning.full for name in names)


def test_more_half_suits_are_in_play_when_more_are_asked_for():
    def measure_half_suit_count(half_suits):
        source, difficulty = create_question_generator(3), DrillDifficulty(8, half_suits, 1.0, 0.0)
        result = (source.generate_question(DrillKind.RECALL, difficulty) for _ in range(20))
        return sum(len(question.sequence.half_suits) for question in result) / 20

    assert measure_half_suit_count(1) + 1 < measure_half_suit_count(4)
