"""Report the player's practice progress."""

from functools import partial

from voice_literature.app.context import AppContext
from voice_literature.dialogue.display import SupportsDisplay
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.narration import create_option
from voice_literature.practice.progress.charts import build_progress_panel
from voice_literature.practice.progress.commands import handle_progress_intent
from voice_literature.practice.progress.summary import format_progress_report
from voice_literature.storage.progress import ProgressStore
from voice_literature.storage.progress_database import ProgressError

NEXT_STEPS = ("today", "puzzles", "goal", "menu")


async def report_progress(app: AppContext, intent: Intent) -> Intent | None:
    """Send the report. On an interactive display, keep the charts visible until the next intent."""
    dialogue, store = app.dialogue, ProgressStore()
    if not (isinstance(dialogue.ui, SupportsDisplay) and dialogue.ui.is_realtime):
        await dialogue.send_message(build_progress_report())
        return None
    progress, intent_handler = store.read(), partial(handle_progress_intent, dialogue, store)
    with (
        dialogue.enter_activity("standing", "menu", intent_handler=intent_handler),
        dialogue.use_display(panels=(build_progress_panel(progress),)),
    ):
        await dialogue.send_message(format_progress_report(progress))
        next_intent = await dialogue.prompt_intent(
            format_sentence("progress.what_next"),
            format_sentence("progress.next_steps"),
            tuple(map(create_option, NEXT_STEPS)),
        )
    return None if next_intent.kind == IntentKind.MENU else next_intent


def build_progress_report() -> Message:
    try:
        return format_progress_report(ProgressStore().read())
    except ProgressError as error:
        return Message.from_text(str(error))
