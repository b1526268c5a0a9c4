"""Runs a drill with a simulated player."""

import itertools
import re
from collections.abc import Iterable
from functools import cache
from random import Random
from typing import Any

from scripts.simulation.drill_solver import CANT_TELL, DrillSolver, is_ask
from scripts.simulation.scripted_ui import ScriptedInterface, ScriptedPlayer, Step, create_dialogue, run_until_exit
from voice_literature.practice.drills.ask_sequences import DealTrace, simulate_deal
from voice_literature.practice.drills.difficulty import DrillScheduler
from voice_literature.practice.drills.drill import AdaptiveDrill
from voice_literature.practice.drills.generator import QuestionGenerator
from voice_literature.rules.names import assign_seat_names

NAMES = assign_seat_names(7)
HEADING = re.compile(r"(Recall|Counting|Your hand|Inference|Claiming), \w+ asks\.")


@cache
def _get_trace(seed: int) -> DealTrace:
    return simulate_deal(seed)


def create_question_generator(seed: int, deals: int = 12) -> QuestionGenerator:
    """Create a generator that cycles through `deals` cached simulations."""
    return QuestionGenerator(NAMES, (_get_trace(n % deals) for n in itertools.count(seed)), Random(seed))


def create_memory_player(memory_span: int | None = None) -> ScriptedPlayer:
    """Create a player with perfect reasoning that recalls the preface and the last `memory_span` asks."""

    def answer_prompt(ui: ScriptedInterface) -> str:
        texts = ui.delivered_texts
        if texts[-1].endswith("Claim it?"):
            return "yes"
        start = next(n for n in reversed(range(len(texts))) if HEADING.match(texts[n]))
        lines = [line for line in texts[start:] if is_ask(line)]
        question = texts[start + len(lines) + 1]
        answer = DrillSolver(texts[start], lines[-memory_span:] if memory_span else lines).solve_question(question)
        is_first_try = len(texts) <= start + len(lines) + 2 + question.startswith("Claim")
        return " and ".join(sorted(answer)) if answer and (is_first_try or not memory_span) else CANT_TELL

    return answer_prompt


def run_scripted_drill(
    script: Iterable[Step] = (),
    *,
    ui: ScriptedInterface | None = None,
    trainer: DrillScheduler | None = None,
    seed: int = 1,
    minutes: int | None = None,
    questions: int | None = None,
    **options: Any,
) -> Any:
    """Run a drill and return the interface, with the added attributes `saved_results` and `trainer`."""
    settings = options.pop("settings", None)
    interface: Any = ui or ScriptedInterface(script, **options)
    interface.saved_results, interface.trainer = [], trainer or DrillScheduler({})
    session = AdaptiveDrill(
        create_dialogue(interface, settings),
        interface.trainer,
        create_question_generator(seed),
        interface.saved_results.append,
    )
    run_until_exit(session.run(minutes, questions))
    return interface
