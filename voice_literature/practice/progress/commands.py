"""Handlers for progress intents, available in the menu, drills and review."""

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.prompts import prompt_choice, send_cancellation
from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.drills.difficulty import adjust_skills
from voice_literature.practice.progress import status_messages
from voice_literature.practice.progress.history import PracticeSetting, ProgressRepository

PROGRESS_INTENTS = (IntentKind.STREAK, IntentKind.BESTS, IntentKind.GOAL, IntentKind.MY_LEVEL, IntentKind.DIFFICULTY)
GOAL_OPTIONS = (("minute", 5), ("minute", 10), ("answer", 20))


async def handle_progress_intent(dialogue: DialogueManager, store: ProgressRepository, intent: Intent) -> bool:
    """Handle `intent`. Return False if it is not in `PROGRESS_INTENTS`."""
    if intent.kind not in PROGRESS_INTENTS:
        return False
    try:
        progress = store.read()
    except PlayerError as error:
        await dialogue.send_notice(Message.from_text(str(error)))
        return True
    if intent.kind == IntentKind.STREAK:
        message = status_messages.describe_streak(progress)
    elif intent.kind == IntentKind.BESTS:
        message = status_messages.describe_bests(progress)
    elif intent.value == "rating":
        message = status_messages.format_puzzle_rating(progress) or format_sentence("practice_status.no_rating")
    elif intent.kind == IntentKind.MY_LEVEL:
        message = status_messages.describe_level(progress.skills, progress)
    elif intent.kind == IntentKind.DIFFICULTY:
        skills = adjust_skills(progress.skills, intent.value, intent.number)
        message = join_messages(
            status_messages.format_level_adjustment(progress.skills, skills), store.save_skills(skills)
        )
    elif intent.value == "tell":
        message = status_messages.format_goal(progress) or format_sentence("practice_status.goal.none_yet")
    elif goal := intent if intent.number is not None else await _prompt_for_goal(dialogue, store):
        message = _set_goal(store, goal)
    else:
        await send_cancellation(dialogue)
        return True
    await dialogue.send_notice(message)
    return True


async def _prompt_for_goal(dialogue: DialogueManager, store: ProgressRepository) -> Intent | None:
    async def answer_query(intent: Intent) -> bool:
        is_query = intent.kind != IntentKind.GOAL or intent.value == "tell"
        return is_query and await handle_progress_intent(dialogue, store, intent)

    def match_goal(intent: Intent) -> Intent | None:
        return intent if intent.kind == IntentKind.GOAL and intent.number is not None else None

    options = {
        Intent(IntentKind.GOAL, number=count, value=unit): status_messages.format_quantity(unit, count)
        for unit, count in GOAL_OPTIONS
    } | {Intent(IntentKind.GOAL, number=0): format_phrase("practice_status.goal.no_goal")}
    with dialogue.enter_activity("goal", "standing", "going_back", intent_handler=answer_query):
        prompt = format_sentence("practice_status.goal.which")
        return await prompt_choice(dialogue, prompt, options, match_goal, lists_options=True, numbers=False)


def _set_goal(store: ProgressRepository, goal: Intent) -> Message:
    size, unit = goal.number or 0, goal.value or "minute"
    save_error = store.save_settings(
        {
            PracticeSetting.GOAL_MINUTES: size if unit == "minute" else 0,
            PracticeSetting.GOAL_ANSWERS: size if unit == "answer" else 0,
        }
    )
    key = "practice_status.goal.set" if size else "practice_status.goal.cleared"
    return save_error or format_sentence(key, goal=status_messages.format_quantity(unit, size))
