"""Drill controls, persisted state and the non-adaptive drills."""

import re
from random import Random

import pytest

from scripts.simulation.drill_driver import NAMES, create_memory_player, create_question_generator
from scripts.simulation.drill_solver import NUMBERS, DrillSolver, is_ask
from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from voice_literature.practice.drills.difficulty import DrillKind, DrillScheduler
from voice_literature.practice.drills.drill import AdaptiveDrill
from voice_literature.practice.drills.full_deal import FullDealDrill
from voice_literature.practice.drills.survival import SurvivalDrill

answer_correctly = create_memory_player()


def run_stored_drill(file, script=(), *, minutes=None, questions=None, kind=None, **options):
    ui, trainer = ScriptedInterface(script, **options), DrillScheduler(file.read().skills, kind)
    run_until_exit(
        AdaptiveDrill(create_dialogue(ui), trainer, create_question_generator(1), file.record_answer, file).run(
            minutes, questions
        )
    )
    return ui


def test_a_drill_starts_with_the_status_and_ends_with_the_progress_changes(progress_file, clock):
    ending = run_stored_drill(progress_file, player=answer_correctly, questions=5).delivered_texts[-1]
    assert ending == (
        "Drill over. Five right out of five. Up to level four. "
        "New best: five right in a row; three asks held. Streak: one day."
    )
    clock.advance_time(days=1)
    ui = run_stored_drill(progress_file, player=lambda ui: "I forgot")
    assert ui.delivered_texts[0].startswith("Drill of five questions. Level four. Streak: one day.")
    assert ui.delivered_texts[-1].endswith("Down to level three. Streak: two days.")


@pytest.mark.parametrize(
    ("words", "reply", "asks"),
    [
        ("harder", "Up to level four.", "four"),
        ("this is far too easy", "Up to level four.", "four"),
        ("a bit easier please", "Down to level two.", "two"),
        ("ten asks", "Up to level ten.", "ten"),
    ],
)
def test_a_manual_level_change_is_applied_and_persisted(progress_file, words, reply, asks):
    ui = run_stored_drill(progress_file, [words], kind=DrillKind.RECALL)
    assert ui.delivered_texts[ui.delivered_texts.index(reply) + 1] == f"Recall, {asks} asks."
    assert f"Your drill level is {asks}:" in run_stored_drill(progress_file, ["what level am I"]).delivered_texts[-1]


def test_the_time_left_is_told_and_a_new_length_is_remembered(progress_file):
    ui = run_stored_drill(progress_file, ["how much time is left", "make it two minutes"], minutes=10)
    *_, question, left, length = ui.delivered_texts
    assert (left, length) == (f"Ten minutes left. {question}", f"Drill for two minutes. {question}")
    assert run_stored_drill(progress_file).delivered_texts[0].startswith("Drill for two minutes.")


@pytest.mark.parametrize("words", ["I forgot", "I don't know"])
@pytest.mark.parametrize("kind", DrillKind)
def test_admitting_not_knowing_gets_the_answer_and_its_reason(progress_file, kind, words):
    ui = run_stored_drill(progress_file, [words], kind=kind, questions=1)
    feedback = ui.delivered_texts[-2]
    assert not feedback.startswith("Not ") and re.search("took|lost|asked|said no|tell", feedback)


def test_why_at_a_new_question_says_which_one_it_explains(progress_file):
    texts = run_stored_drill(progress_file, ["I forgot", "why"], kind=DrillKind.RECALL).delivered_texts
    earlier, now = (text for text in texts[:-1] if text.endswith("?"))
    assert texts[-1].startswith(f"The last question was: {earlier}") and texts[-1].endswith(now)


def test_a_manual_level_change_is_not_reported_as_progress(progress_file):
    ui = run_stored_drill(progress_file, ["eight asks", "I forgot"], questions=1, kind=DrillKind.RECALL)
    assert "Drill over." in ui.delivered_texts[-1] and "Up to" not in ui.delivered_texts[-1]


def test_survival_grows_by_one_ask_until_three_mistakes(progress_file):
    def answer_up_to_five_asks(ui):
        start = max(index for index, text in enumerate(ui.delivered_texts) if text.endswith(" asks."))
        asks = [text for text in ui.delivered_texts[start:] if is_ask(text)]
        (answer,) = DrillSolver("Recall", asks).solve_question(ui.delivered_texts[-1])
        return answer if len(asks) <= 5 else "I forgot"

    ui = ScriptedInterface(player=answer_up_to_five_asks)
    run_until_exit(SurvivalDrill(create_dialogue(ui), create_question_generator(1), progress_file).run())
    lengths = [text.split()[0].lower() for text in ui.delivered_texts if re.fullmatch(r"\w+ asks\.", text)]
    assert list(map(NUMBERS.index, lengths)) == [3, 4, 5, 6, 6, 6]
    assert "You held five asks. New best: five asks in survival." in ui.delivered_texts[-1]


def test_a_whole_deal_is_quizzed_along_the_way_and_a_perfect_listener_is_always_right(progress_file):
    def answer_perfectly(ui):
        (answer,) = DrillSolver("Recall", [*filter(is_ask, ui.delivered_texts)]).solve_question(ui.delivered_texts[-1])
        return answer

    ui = ScriptedInterface(player=answer_perfectly)
    run_until_exit(FullDealDrill(create_dialogue(ui), NAMES, Random(1), progress_file).run())
    assert ui.delivered_texts.count("Right.") >= 6 and ui.text.count(" claims ") >= 5
    assert "100 percent over a whole deal" in ui.delivered_texts[-1]
