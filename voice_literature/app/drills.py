"""Start drills and puzzles, and save each answer."""

from collections.abc import Awaitable
from dataclasses import dataclass
from functools import partial
from random import Random

from voice_literature.app.context import AppContext
from voice_literature.nlu.intents import Intent
from voice_literature.practice.drills.ask_sequences import PLAYER_COUNT, generate_traces
from voice_literature.practice.drills.difficulty import DrillKind, DrillScheduler, SkillEstimate, adjust_skills
from voice_literature.practice.drills.drill import AdaptiveDrill
from voice_literature.practice.drills.full_deal import FullDealDrill
from voice_literature.practice.drills.generator import QuestionGenerator
from voice_literature.practice.drills.session import PracticeSession
from voice_literature.practice.drills.survival import SurvivalDrill
from voice_literature.practice.progress.history import load_progress
from voice_literature.practice.puzzles.rounds import PuzzleSession
from voice_literature.rules.names import assign_seat_names
from voice_literature.storage.progress import ProgressStore


@dataclass(frozen=True, slots=True)
class DrillPlan:
    """The options of an adaptive drill. With `asks` or `seed` set, the player's stored skill level is not changed."""

    minutes: int | None = None
    questions: int | None = None
    kind: DrillKind | None = None
    asks: int | None = None
    seed: int | None = None


async def start_drill(app: AppContext, intent: Intent) -> Intent | None:
    """Run an adaptive drill. `intent.value` is the unit of `intent.number`: "minute" (default), "question" or "ask"."""
    amounts = {intent.value or "minute": intent.number}
    if asks := amounts.get("ask"):
        store = ProgressStore()
        store.save_skills(adjust_skills(load_progress(store).skills, None, asks))
    kind = DrillKind(intent.option) if intent.option else None
    return await run_drill(app, DrillPlan(amounts.get("minute"), amounts.get("question"), kind))


async def run_drill(app: AppContext, plan: DrillPlan) -> Intent | None:
    store, uses_stored_skill = ProgressStore(), plan.seed is None and plan.asks is None
    skills = dict.fromkeys(DrillKind, SkillEstimate(plan.asks)) if plan.asks else {}
    drill = AdaptiveDrill(
        app.dialogue,
        DrillScheduler(load_progress(store).skills if uses_stored_skill else skills, plan.kind),
        create_question_generator(app, Random(plan.seed)),
        partial(store.record_answer, saves_skill=uses_stored_skill),
        store,
        is_tracked=uses_stored_skill,
    )
    return await run_practice_session(app, drill, drill.run(plan.minutes, plan.questions))


async def start_survival_drill(app: AppContext, intent: Intent, seed: int | None = None) -> Intent | None:
    generator = create_question_generator(app, Random(seed))
    drill = SurvivalDrill(app.dialogue, generator, ProgressStore(), is_tracked=seed is None)
    return await run_practice_session(app, drill, drill.run())


async def start_full_deal_drill(app: AppContext, intent: Intent, seed: int | None = None) -> Intent | None:
    drill = FullDealDrill(app.dialogue, _get_drill_names(app), Random(seed), ProgressStore(), is_tracked=seed is None)
    return await run_practice_session(app, drill, drill.run())


async def start_puzzles(app: AppContext, intent: Intent, seed: int | None = None) -> Intent | None:
    puzzles = PuzzleSession(app.dialogue, ProgressStore(), get_puzzle_seat_names(app), Random(seed))
    return await run_practice_session(app, puzzles, puzzles.run(intent.number))


async def run_practice_session(
    app: AppContext, session: PracticeSession, coroutine: Awaitable[Intent | None]
) -> Intent | None:
    """Await `coroutine`. If the player quits early, the summary becomes the exit notice."""
    try:
        return await coroutine
    finally:
        app.exit_notice = session.pending_summary


def create_question_generator(app: AppContext, random: Random) -> QuestionGenerator:
    return QuestionGenerator(_get_drill_names(app), generate_traces(random), random)


def get_puzzle_seat_names(app: AppContext) -> tuple[str, ...]:
    return assign_seat_names(PLAYER_COUNT, app.dialogue.settings.names)


def _get_drill_names(app: AppContext) -> tuple[str, ...]:
    """Return one name more than the seats, since the listener may only observe."""
    return assign_seat_names(PLAYER_COUNT + 1, app.dialogue.settings.names)
