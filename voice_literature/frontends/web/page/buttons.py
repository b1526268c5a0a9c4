"""The command buttons, each displayed only where its intent is valid."""

from collections.abc import Iterator
from functools import cache, lru_cache

from voice_literature.dialogue.display import DisplayState
from voice_literature.frontends.web.page.table_view import Json
from voice_literature.multiplayer.lobby.roster import Roster
from voice_literature.nlg.messages import format_phrase, has_catalog_entry
from voice_literature.nlu.grammar import list_commands
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Intent
from voice_literature.rules.ruleset import Mode

PACING_KINDS = (IntentKind.GO_ON, IntentKind.WAIT, IntentKind.SKIP)
QUERY_KINDS = (
    IntentKind.LAST_QUESTION,
    IntentKind.HAND,
    IntentKind.MISSING,
    IntentKind.COUNTS,
    IntentKind.SCORE,
    IntentKind.TURN,
)


def list_button_kinds(display: DisplayState, context: Context) -> tuple[IntentKind, ...]:
    valid_kinds = _get_topic_kinds(context.topics)
    return tuple(kind for kind in _iter_relevant_kinds(display, context.topics) if kind in valid_kinds)


def build_buttons_view(display: DisplayState, context: Context) -> list[Json]:
    """An intent that is also an option keeps its shortcut key, but gets no second button."""
    option_intents = [option.intent for option in display.options]
    label_overrides = {IntentKind.MENU: "leave"} if find_roster(display) else {}
    return [
        _build_button(kind, label_overrides.get(kind, kind), Intent(kind) in option_intents)
        for kind in list_button_kinds(display, context)
    ]


def find_roster(display: DisplayState) -> Roster | None:
    return next((panel for panel in display.panels if isinstance(panel, Roster)), None)


def _iter_relevant_kinds(display: DisplayState, topics: tuple[str, ...]) -> Iterator[IntentKind]:
    snapshot, roster = display.snapshot, find_roster(display)
    in_menu = not {"menu", "lobby"}.isdisjoint(topics)
    in_play = snapshot is not None and not snapshot.board.finished
    in_game = in_play and not {"lesson", "drill"} & set(topics)
    if ("welcome" in topics and not display.options) or not (display.prompt or (in_menu and display.options)):
        yield IntentKind.GO_ON
    if not display.prompt and (in_game or "drill" in topics):
        yield IntentKind.WAIT
    if not display.prompt and in_game:
        yield IntentKind.SKIP
    if snapshot:
        yield from QUERY_KINDS if in_play else (IntentKind.SCORE,)
    if in_play and snapshot and snapshot.mode is Mode.PRACTICE:
        yield IntentKind.HINT
    yield from (IntentKind.REPEAT, IntentKind.HELP)
    if roster and roster.is_host and in_play:
        yield IntentKind.LINK
    if display.prompt and "welcome" not in topics:
        yield IntentKind.CANCEL
    if snapshot or "menu" not in topics:
        yield IntentKind.MENU
    if in_game:
        yield IntentKind.RESIGN


@cache
def _build_button(kind: IntentKind, label: str, is_option: bool) -> Json:
    key = f"page.key.{kind}"
    return {
        "kind": kind,
        "label": format_phrase(f"page.button.{label}").full,
        "key": format_phrase(key).full if has_catalog_entry(key) else None,
        "region": None if is_option else "messages" if kind in PACING_KINDS else "controls",
    }


@lru_cache(64)
def _get_topic_kinds(topics: tuple[str, ...]) -> frozenset[IntentKind]:
    return frozenset(command.kind for command in list_commands(topics))
