"""The registry of the activities that the main menu starts."""

from collections.abc import Awaitable, Callable

from voice_literature.app.context import AppContext
from voice_literature.dialogue.user_interface import SessionExit
from voice_literature.errors import PlayerError
from voice_literature.menus.main_menu import NETWORK_ITEMS
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent

type MenuActivity = Callable[[AppContext, Intent], Awaitable[Intent | None]]
"""Receives the intent that selected it. Returns the next activity's intent, or None for the menu."""


async def run_activity(app: AppContext, intent: Intent) -> Intent | None:
    """Run the activity for `intent`, and return the next intent. A `PlayerError` is reported."""
    try:
        if intent.kind == IntentKind.SETTINGS:
            await app.handle_settings_intent(intent)
        elif activity := (app.friends_activity if intent.kind in NETWORK_ITEMS else None) or load_activity(intent.kind):
            with app.dialogue.use_display(title=format_sentence(f"menu.item.{intent.kind}")):
                return await activity(app, intent)
    except PlayerError as error:
        await app.dialogue.send_message(Message.from_text(str(error)))
    return None


def load_activity(kind: IntentKind) -> MenuActivity | None:  # noqa: C901 - a flat table
    """Return the activity for `kind`, or None. Each is imported on first use, to keep startup fast."""
    activity: MenuActivity
    match kind:
        case IntentKind.CONTINUE:
            from voice_literature.app.saved_games import resume_latest_game as activity
        case IntentKind.SAVED_GAMES | IntentKind.DELETE_GAME:
            from voice_literature.app.saved_games import select_saved_game as activity
        case IntentKind.NEW_GAME:
            from voice_literature.app.local_game import start_new_game as activity
        case IntentKind.REMATCH | IntentKind.SAME_DEAL:
            from voice_literature.app.local_game import replay_game as activity
        case IntentKind.LEARN:
            from voice_literature.app.lessons import run_basics_course as activity
        case IntentKind.STRATEGY:
            from voice_literature.app.lessons import run_strategy_course as activity
        case IntentKind.DRILL:
            from voice_literature.app.drills import start_drill as activity
        case IntentKind.PUZZLES:
            from voice_literature.app.drills import start_puzzles as activity
        case IntentKind.SURVIVAL:
            from voice_literature.app.drills import start_survival_drill as activity
        case IntentKind.WHOLE_DEAL:
            from voice_literature.app.drills import start_full_deal_drill as activity
        case IntentKind.REVIEW:
            from voice_literature.app.review import review_finished_game as activity
        case IntentKind.PROGRESS:
            from voice_literature.app.progress import report_progress as activity
        case IntentKind.TODAY:
            from voice_literature.app.daily import run_daily_practice as activity
        case IntentKind.CHALLENGE:
            from voice_literature.app.daily import run_daily_challenge as activity
        case IntentKind.BACKUP:
            from voice_literature.app.backup import select_backup_action as activity
        case IntentKind.EXPORT_BACKUP:
            from voice_literature.app.backup import save_backup as activity
        case IntentKind.IMPORT_BACKUP:
            from voice_literature.app.backup import restore_backup as activity
        case IntentKind.HOST:
            from voice_literature.multiplayer.activities.hosting import host_from_menu as activity
        case IntentKind.JOIN:
            from voice_literature.multiplayer.activities.joining import join_from_menu as activity
        case IntentKind.BROWSER:
            activity = _switch_to_browser
        case _:
            return None
    return activity


async def _switch_to_browser(app: AppContext, intent: Intent) -> None:
    """End the terminal session, and continue in the player's browser."""
    if app.open_browser is None:
        await app.dialogue.send_message(format_sentence("menu.no_browser"))
        return
    app.open_browser()
    app.goodbye = format_sentence("menu.to_browser")
    raise SessionExit
