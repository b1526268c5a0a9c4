"""The main menu."""

from voice_literature.dialogue.manager import DialogueManager, IntentHandler
from voice_literature.dialogue.prompts import prompt_choice
from voice_literature.dialogue.user_interface import SessionExit
from voice_literature.nlg.messages import Message, format_phrase, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent

MENU_TOPICS = ("menu", "standing", "settings", "always")
MAIN_PAGE = (
    IntentKind.CONTINUE,
    IntentKind.NEW_GAME,
    IntentKind.LEARN,
    IntentKind.DRILL,
    IntentKind.SETTINGS,
    IntentKind.MORE,
    IntentKind.TODAY,
    IntentKind.MORE_PRACTICE,
    IntentKind.BROWSER,
    IntentKind.SAVED_GAMES,
)
"""Append new items, since players select the others by number."""
MORE_PAGE = (
    IntentKind.SAVED_GAMES,
    IntentKind.REVIEW,
    IntentKind.PROGRESS,
    IntentKind.HOST,
    IntentKind.JOIN,
    IntentKind.QUIT,
    IntentKind.BACKUP,
)
MORE_PRACTICE_PAGE = (
    IntentKind.CHALLENGE,
    IntentKind.PUZZLES,
    IntentKind.SURVIVAL,
    IntentKind.WHOLE_DEAL,
    IntentKind.STRATEGY,
)
PAGES = {IntentKind.MORE: MORE_PAGE, IntentKind.MORE_PRACTICE: MORE_PRACTICE_PAGE}
UNLISTED_ITEMS = (
    IntentKind.REMATCH,
    IntentKind.SAME_DEAL,
    IntentKind.DELETE_GAME,
    IntentKind.EXPORT_BACKUP,
    IntentKind.IMPORT_BACKUP,
)
NETWORK_ITEMS = (IntentKind.HOST, IntentKind.JOIN)
MENU_ITEMS = tuple(dict.fromkeys((*MAIN_PAGE, *MORE_PAGE, *MORE_PRACTICE_PAGE, *UNLISTED_ITEMS)))
ACTIVITY_KINDS = tuple(kind for kind in MENU_ITEMS if kind != IntentKind.SETTINGS)
"""The intent kinds that exit the current activity."""


async def run_main_menu(
    dialogue: DialogueManager,
    *,
    can_continue: bool,
    can_open_browser: bool = False,
    lists_options: bool = True,
    intent_handler: IntentHandler | None = None,
) -> Intent:
    """Return the selected item's intent. Any item is accepted on any page, listed or not."""
    available = {
        IntentKind.CONTINUE: can_continue,
        IntentKind.BROWSER: can_open_browser,
        IntentKind.SAVED_GAMES: can_continue,
    }
    page: tuple[IntentKind, ...] = MAIN_PAGE
    prompt = format_sentence("menu.prompt")
    with (
        dialogue.enter_activity(*MENU_TOPICS, intent_handler=intent_handler),
        dialogue.use_display(title=format_sentence("menu.heading")),
    ):
        while True:
            items = create_labels(tuple(kind for kind in page if page != MAIN_PAGE or available.get(kind, True)))
            choice = await prompt_choice(
                dialogue, prompt, items, match_menu_item, lists_options=True, terse=not lists_options
            )
            if choice is None or choice.kind in (*PAGES, IntentKind.MENU):
                kind = choice.kind if choice else IntentKind.MENU
                page, lists_options = PAGES.get(kind, MAIN_PAGE), True
                prompt = format_sentence(f"menu.page.{kind}" if kind in PAGES else "menu.prompt")
            elif choice.kind == IntentKind.QUIT:
                raise SessionExit
            else:
                return choice


def create_labels(kinds: tuple[IntentKind, ...]) -> dict[Intent, Message]:
    return {Intent(kind): format_phrase(f"menu.item.{kind}") for kind in kinds}


def match_menu_item(intent: Intent) -> Intent | None:
    """Return `intent` if it is a menu item, else None."""
    return intent if intent.kind in (*MENU_ITEMS, IntentKind.MENU) else None
