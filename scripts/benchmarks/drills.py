"""Measure the drill difficulty at which simulated players with limited memory converge.

Run it from the project root: python -m scripts.benchmarks.drills
"""

from random import Random
from statistics import fmean

from scripts.simulation.drill_driver import NAMES, create_memory_player
from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from voice_literature.practice.drills.ask_sequences import generate_traces
from voice_literature.practice.drills.difficulty import DrillKind, DrillResult, DrillScheduler
from voice_literature.practice.drills.drill import AdaptiveDrill
from voice_literature.practice.drills.generator import QuestionGenerator

QUESTION_COUNT = 400
WARMUP_QUESTIONS = 150


def create_generator(seed: int) -> QuestionGenerator:
    random = Random(seed)
    return QuestionGenerator(NAMES, generate_traces(random), random)


def simulate_drill(memory: int) -> list[DrillResult]:
    results: list[DrillResult] = []
    dialogue = create_dialogue(ScriptedInterface(player=create_memory_player(memory)))
    run_until_exit(
        AdaptiveDrill(dialogue, DrillScheduler({}), create_generator(memory), results.append).run(None, QUESTION_COUNT)
    )
    return results[WARMUP_QUESTIONS:]


def main() -> None:
    for memory in (3, 6, 12):
        results = simulate_drill(memory)
        levels = ", ".join(f"{kind} {fmean(r.ask_count for r in results if r.kind is kind):.1f}" for kind in DrillKind)
        right, asks = fmean(r.right for r in results), fmean(r.ask_count for r in results)
        print(f"Remembers {memory}: {right:.0%} right, at {asks:.1f} asks. By kind: {levels}.")


if __name__ == "__main__":
    main()
