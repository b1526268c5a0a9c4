"""The screens and labels of `wording_sets/prompts_*.tsv`, as parser contexts and expected intents.

A row is a screen, a dialect, a sentence and a label. A model wrote and labelled the rows without the grammar.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from voice_literature.errors import PlayerError
from voice_literature.menus.main_menu import MENU_TOPICS
from voice_literature.menus.setting_changes import apply_setting_intent, resolve_value_reply
from voice_literature.menus.settings_dialogue import MENU_TOPICS as SETTINGS_TOPICS
from voice_literature.menus.settings_dialogue import SETTING_GROUPS, get_value_topics
from voice_literature.multiplayer.lobby.dialogue import LOBBY_TOPICS
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import LOCAL_TABLE_TOPICS, Context, Intent
from voice_literature.practice.drills.session import TOPICS as DRILL_TOPICS
from voice_literature.practice.lessons.course import TOPICS as LESSON_TOPICS
from voice_literature.practice.review.review_dialogue import TOPICS as REVIEW_TOPICS
from voice_literature.rules.cards import Card, HalfSuit, Rank, Suit
from voice_literature.rules.names import assign_seat_names
from voice_literature.settings.schema import Settings

NAMES = assign_seat_names(6)
WELCOME_TOPICS = ("welcome", "menu", "settings", "always")
TOPICS_BY_SCREEN = {
    "first_run.where": ("choice", "front_end", *WELCOME_TOPICS),
    "first_run.who": ("choice", "speech_output", *WELCOME_TOPICS),
    "first_run.headphones": ("choice", "audio_device", *WELCOME_TOPICS),
    "first_run.microphone": ("microphone_check", *WELCOME_TOPICS),
    "first_run.rate": ("rate_check", *WELCOME_TOPICS),
    "first_run.name": ("welcome", "menu", "always", "naming", "settings"),
    "first_run.experience": ("choice", "experience", *WELCOME_TOPICS),
    "first_run.model": ("offer", "confirming", "settings", "always"),
    "first_run.shortcut": ("offer", *WELCOME_TOPICS),
    "first_run.instant_keys": ("offer", *WELCOME_TOPICS),
    "first_run.four_players": ("table_size", "offer", *WELCOME_TOPICS),
    "first_run.begin": ("choice", *WELCOME_TOPICS),
    "menu": ("choice", *MENU_TOPICS),
    "settings": ("choice", *SETTINGS_TOPICS, *MENU_TOPICS),
    "settings.rate": (*get_value_topics("rate"), *MENU_TOPICS),
    "settings.bluffing": (*get_value_topics("bluffing"), *MENU_TOPICS),
    "drill": ("answer_who", *DRILL_TOPICS),
    "drill.who": ("answer_who", *DRILL_TOPICS),
    "drill.count": ("answer_count", *DRILL_TOPICS),
    "drill.yes_no": ("answer_yes_no", *DRILL_TOPICS),
    "drill.cards": ("answer_cards", *DRILL_TOPICS),
    "drill.claim": ("claim", *DRILL_TOPICS, "confirming"),
    "drill.paused": ("paused", *DRILL_TOPICS),
    "review": REVIEW_TOPICS,
    "lesson": LESSON_TOPICS,
    "puzzle": ("drill", "answer", "table", *DRILL_TOPICS),
    "yes_no": ("confirming", *LOCAL_TABLE_TOPICS),
    "table": LOCAL_TABLE_TOPICS,
    "table.from_whom": ("choice", "whom", *LOCAL_TABLE_TOPICS),
    "table.finished": ("menu", *LOCAL_TABLE_TOPICS),
    "table.hosted": ("company", "hosting", *LOCAL_TABLE_TOPICS),
    "lobby": LOBBY_TOPICS,
    "club": ("choice", "club", "menu", "settings", "always"),
    "finished_games": ("choice", "finished_games", "going_back", "always"),
}
TALK_SCREENS = ("menu", "table", "drill", "review", "settings")
"""Speech that is not for the game is tried on these screens in turn."""
BASE_SETTINGS = Settings(voice_volume=65, rate=200)

# The acceptable intents of each label without an argument, best first. A screen's own entry takes precedence.
_INTENTS = {
    "yes": ("yes", "agree"),
    "yes_no yes": ("yes",),
    "no": ("no", "cancel"),
    "doubt": ("wait value=unsure", "wait"),
    "dont_know": ("no_preference", "wait value=unsure"),
    "explain": ("help",),
    "skip": ("skip",),
    "first_run skip": ("skip", "go_on", "cancel"),
    "first_run no": ("no", "cancel", "skip"),
    "cancel": ("cancel", "no"),
    "leave": ("done", "menu"),
    "settings leave": ("done", "menu", "cancel"),
    "table leave": ("menu", "quit"),
    "reset": ("reset_settings",),
    "faster": ("adjust option=rate value=up",),
    "slower": ("adjust option=rate value=down",),
    "list_lessons": ("learn value=list",),
    "explain_rules": ("help option=game", "learn"),
    "current_rules": ("rules",),
    "forgot": ("cant_tell value=forgot",),
    "pause": ("wait",),
    "resume": ("go_on",),
    "finish": ("menu",),
    "harder": ("difficulty value=harder",),
    "easier": ("difficulty value=easier",),
    "next": ("step value=forward", "go_on"),
    "previous": ("step value=back",),
    "start": ("step value=start",),
    "end": ("step value=end",),
    "my_next_move": ("step value=mine",),
    "next_claim": ("step value=claim",),
    "next_moment": ("moments value=next",),
    "previous_moment": ("moments value=previous",),
    "did_well": ("moments value=well",),
    "better": ("better_move",),
    "try": ("try_move",),
    "summary": ("moments",),
    "export": ("save",),
    "my_hand": ("hand",),
    "remaining": ("half_suits",),
    "claimed": ("half_suits",),
    "skip_to_turn": ("skip value=turn",),
    "options": ("targets",),
    "where=terminal": ("answer option=terminal",),
    "where=browser": ("browser",),
    "table unsupported=undo": ("cancel", "unsupported value=undo"),
    "answer=yes": ("agree", "yes"),
    "answer=no": ("no",),
    "answer=none": ("none", "no"),
    "first_run.rate yes": ("agree", "yes"),
    "first_run.experience experience=never": ("answer option=experience value=never", "no"),
}
_TEMPLATES = {
    "experience": "answer option=experience value={}",
    "unsupported": "unsupported value={}",
    "item": "choose number={}",
    "lesson": "learn number={}",
    "drill:minutes": "drill value=minute number={}",
    "drill:questions": "drill value=question number={}",
    "only": "only value={}",
    "move": "step number={}",
    "deal": "deal number={}",
}


class PromptCase(NamedTuple):
    screen: str
    text: str
    label: str
    context: Context

    @property
    def group(self) -> str:
        return self.screen.partition(".")[0]


def load_cases(part: str) -> list[PromptCase]:
    rows = Path(__file__).with_name("wording_sets").joinpath(f"prompts_{part}.tsv").read_text("utf-8").splitlines()
    cases = []
    for index, (screen, _, text, label) in enumerate(row.split("\t") for row in rows):
        context_screen = TALK_SCREENS[index % len(TALK_SCREENS)] if screen.startswith("talk") else screen
        cases.append(PromptCase(screen, text, label, create_context(context_screen)))
    return cases


def create_context(screen: str) -> Context:
    group, _, setting = screen.partition(".")
    topics = TOPICS_BY_SCREEN.get(screen) or (*get_value_topics(setting), *MENU_TOPICS)
    names = NAMES if group in ("drill", "review", "lesson", "puzzle", "yes_no", "table", "lobby", "club") else ()
    half_suit = HalfSuit.LOW_HEARTS if screen in ("drill.cards", "drill.claim") else None
    return Context(tuple(dict.fromkeys(topics)), names, half_suit=half_suit)


def parse_intent(label: str) -> Intent:
    """Return the intent of a `label` such as "set option=deck value=jokers"."""
    kind, *fields = label.split()
    values: dict[str, Any] = dict(field.split("=") for field in fields)
    if "number" in values:
        values["number"] = int(values["number"])
    return Intent(IntentKind(kind), **values)


def list_expected_intents(case: PromptCase) -> list[Intent]:
    """Return the intents that count as correct, best first. Empty for a label that `is_correct` checks itself."""
    for key in (f"{case.screen} {case.label}", f"{case.group} {case.label}", case.label):
        if key in _INTENTS:
            return [parse_intent(label) for label in _INTENTS[key]]
    name, _, argument = case.label.partition("=")
    if name in _TEMPLATES:
        return [parse_intent(_TEMPLATES[name].format(argument))]
    if name.startswith(("get:", "open:")):
        action, setting = name.split(":")
        kinds = ["get_setting"] if action == "get" else ["setting", "setting_name"]
        return [Intent(IntentKind(kind), option=setting) for kind in kinds[setting in SETTING_GROUPS :]]
    if case.screen in ("first_run.who", "first_run.headphones") and name.startswith("set:"):
        return [Intent(kind, option=name[4:], value=argument) for kind in (IntentKind.ANSWER, IntentKind.SET)]
    if name in ("hand", "counts", "player", "half_suit", "missing", "suit", "have") and argument:
        return _list_slot_intents(case, name, argument)
    return [Intent(IntentKind(name))] if name in set(IntentKind) - {"answer", "none"} else []


def _list_slot_intents(case: PromptCase, name: str, argument: str) -> list[Intent]:
    if name in ("hand", "counts", "player"):
        seat = 0 if argument == "me" else NAMES.index(argument)
        if name != "player":
            return [Intent(IntentKind.HANDS if name == "hand" else IntentKind.COUNTS, player=seat)]
        aliases = {3: ["choose value=middle"], 5: ["choose value=last"]}.get(seat, [])
        positions = map(parse_intent, [f"choose number={(seat + 1) // 2}", *aliases])
        return [Intent(IntentKind.PLAYER, player=seat), Intent(IntentKind.ASK, player=seat), *positions]
    if name == "suit":
        return [Intent(IntentKind.HAND, suit=Suit[argument.upper()])]
    if name == "have":
        cards = (Card(rank, suit) for rank in Rank for suit in Suit if rank <= Rank.ACE and suit is not Suit.NONE)
        return [Intent(IntentKind.HAND, card=next(card for card in cards if card.code == argument))]
    kind = "missing" if name == "missing" else "hands" if case.group == "review" else "hand"
    return [Intent(IntentKind(kind), half_suit=next(half for half in HalfSuit if half.code == argument))]


def is_correct(case: PromptCase, intent: Intent) -> bool:
    """Return whether acting on `intent` has the effect that `case.label` describes."""
    chain = _flatten_chain(intent)
    if len(chain) == 2 and chain[0].kind == "no" and case.label != "no":
        chain = chain[1:]  # A prompt reads "no, Hannah" as "Hannah".
    first = chain[0]
    name, _, argument = case.label.partition("=")
    if expected_intents := list_expected_intents(case):
        if case.label in ("help", "explain", "history", "puzzles"):
            return first.kind == expected_intents[0].kind
        if first.kind == "drill" and first.number:
            first = replace(first, value=first.value or "minute")
        if first.kind == "save":
            first = replace(first, value=None)
        return first in expected_intents and all(item in expected_intents or item.kind == "wait" for item in chain[1:])
    if name == "name":
        return first.kind in ("value", "set") and (first.text or "").casefold() == argument.casefold()
    if name == "answer":
        return _list_answer_parts(chain) == set(argument.replace(",", "+").split("+"))
    if name.startswith("new_game;"):
        change = Intent(IntentKind.SET, option="players", number=first.number) if first.number else chain[-1]
        return first.kind == "new_game" and _has_setting_effect(case, change, case.label.partition(";")[2])
    return name != "none" and len(chain) == 1 and _has_setting_effect(case, first, case.label)


def _flatten_chain(intent: Intent | None) -> list[Intent]:
    return [replace(intent, then=None), *_flatten_chain(intent.then)] if intent else []


def _list_answer_parts(chain: list[Intent]) -> set[str] | None:
    def format_rank(rank: Rank) -> str:
        return str(int(rank)) if rank <= Rank.TEN else rank.name.lower()

    parts = set[str]()
    for intent in chain:
        if intent.kind not in ("named", "place"):
            return None
        parts |= {format_rank(Rank[word.upper()]) for word in (intent.text or "").split()}
        parts |= {format_rank(intent.card.rank)} if intent.card else set()
        parts |= {NAMES[intent.player]} if intent.player is not None else set()
        parts |= {str(intent.number)} if intent.number is not None else set()
        for player, cards, is_rest in ((item.player, item.cards, item.rest) for item in intent.placings):
            holdings = ["all"] if is_rest else [format_rank(card.rank) for card in cards]
            parts |= {f"{NAMES[player or 0]}:{holding}" for holding in holdings}
    return parts


def _has_setting_effect(case: PromptCase, intent: Intent | None, label: str) -> bool:
    if intent and intent.kind in ("value", "yes", "no") and case.screen.startswith("settings."):
        intent = resolve_value_reply(case.screen.partition(".")[2], intent)
    if intent is None or intent.kind not in ("set", "adjust"):
        return False
    try:
        actual = apply_setting_intent(BASE_SETTINGS, intent)
    except PlayerError:
        return label == "out_of_range"
    if label == "out_of_range":
        return False
    action, _, assignment = label.partition(":")
    name, _, value = assignment.partition("=")
    if action == "set":
        expected = Intent(IntentKind.SET, option=name, value=value)
    elif value in ("up", "down"):
        expected = Intent(IntentKind.ADJUST, option=name, value=value)
    else:
        current = BASE_SETTINGS.get(name)
        assert isinstance(current, int | float), f"{name} is not numeric"
        is_relative = value.endswith("%") and name == "rate"
        delta = float(value.rstrip("%")) * (current / 100 if is_relative else 1)
        expected = Intent(IntentKind.SET, option=name, value=str(current + delta))
    return intent.option == name and actual == apply_setting_intent(BASE_SETTINGS, expected)
