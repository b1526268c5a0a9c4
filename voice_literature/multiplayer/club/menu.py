"""The dialogue in which a visitor hears a club's open tables, and chooses one or opens their own."""

from collections.abc import Awaitable, Callable

from voice_literature.app.context import AppContext
from voice_literature.dialogue.prompts import prompt_choice
from voice_literature.menus.main_menu import match_menu_item
from voice_literature.multiplayer.club.messages import TableSummary
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, select_plural_key
from voice_literature.nlg.names import format_player_name
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent

PAGE_SIZE = 5
PRIVATE = "private"
"""The value of a `HOST` intent for a table that is not listed."""
_MORE = Intent(IntentKind.MORE)


async def choose_table(
    app: AppContext, list_tables: Callable[[], Awaitable[list[TableSummary]]], *, has_seat: bool
) -> TableSummary | Intent:
    """Return the table to join, or an intent: `HOST`, `CONTINUE` only with `has_seat`, or another main menu item."""
    dialogue, start_index = app.dialogue, 0
    with (
        dialogue.enter_activity("club", "menu", "settings", "always"),
        dialogue.use_display(title=format_sentence("club.title")),
    ):
        while True:
            tables = await list_tables()
            start_index = start_index if start_index < len(tables) else 0
            options = _create_options(tables, start_index, has_seat=has_seat)
            prompt = _format_count("club.prompt", len(tables))
            page = [option for option in options if isinstance(option, TableSummary)]
            with dialogue.enter_subdialogue(names=tuple(table.host_name for table in page)):
                choice = await prompt_choice(dialogue, prompt, options, match_menu_item, lists_options=True)
            if isinstance(choice, TableSummary):
                return choice
            if choice and choice.kind == IntentKind.JOIN and choice.player is not None:
                return page[choice.player]
            match choice and choice.kind:
                case IntentKind.MORE:
                    start_index += PAGE_SIZE
                case IntentKind.JOIN if len(tables) == 1:
                    return tables[0]
                case IntentKind.JOIN:
                    start_index = 0
                case IntentKind.CONTINUE if not has_seat:
                    await dialogue.send_message(format_sentence("club.no_seat"))
                case IntentKind.HOST if choice and not await app.apply_chained_settings(choice):
                    pass
                case _:
                    return choice or Intent(IntentKind.MENU)


def _create_options(
    tables: list[TableSummary], start_index: int, *, has_seat: bool
) -> dict[TableSummary | Intent, Message]:
    page, options = tables[start_index : start_index + PAGE_SIZE], dict[TableSummary | Intent, Message]()
    if has_seat:
        options[Intent(IntentKind.CONTINUE)] = format_phrase("club.option.return")
    options.update((table, _describe_table(table)) for table in page)
    options[Intent(IntentKind.HOST)] = format_phrase("club.option.host")
    options[Intent(IntentKind.HOST, value=PRIVATE)] = format_phrase("club.option.host_private")
    options[_MORE] = format_phrase(f"club.option.{'more' if start_index + PAGE_SIZE < len(tables) else 'refresh'}")
    return options


def _describe_table(table: TableSummary) -> Message:
    free_seats = _format_count("club.status", table.free_seat_count)
    return format_phrase(
        "club.table",
        host=format_player_name(table.host_name),
        people=_format_count("club.people", max(1, table.person_count)),
        status=format_phrase("club.status.playing") if table.is_playing else free_seats,
        mode=format_phrase(f"club.mode.{table.mode.value}"),
    )


def _format_count(key: str, count: int) -> Message:
    return format_phrase(select_plural_key(key, count) if count else f"{key}.none", count=count)


def describe_opened_table(*, is_listed: bool) -> Message:
    return format_sentence(f"club.opened.{'listed' if is_listed else 'private'}")
