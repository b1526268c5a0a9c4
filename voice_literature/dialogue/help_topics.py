"""Topic help. It is available in every activity, so it depends only on the display state."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from voice_literature.dialogue.display import DisplayState
from voice_literature.nlg.answers import answer_question, format_active_players
from voice_literature.nlg.messages import (
    Message,
    SoundCue,
    format_phrase,
    format_sentence,
    has_catalog_entry,
    join_messages,
)
from voice_literature.nlg.names import format_number
from voice_literature.nlg.rule_descriptions import describe_rule
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Intent
from voice_literature.rules.ruleset import STANDARD, Rules
from voice_literature.settings.schema import Settings

_RULES_BY_TOPIC = {
    "ask": ("bluffing",),
    "claim": ("claim_when", "claimer_holds", "instant_claim"),
    "wrong_claim": ("misplaced_claim", "wrong_claim_cost"),
    "half_suit": ("deck",),
    "scoring": ("high_points", "bonus", "early_finish", "ties", "target_score"),
    "pass": ("after_claim",),
}
"""The house rules relevant to each topic, included where they differ from the standard."""
_ALWAYS_INCLUDED_RULES = ("claim_when", "misplaced_claim", "deck")


class HelpContext(NamedTuple):
    display: DisplayState
    context: Context
    settings: Settings
    has_sound: bool
    is_terminal: bool

    @property
    def rules(self) -> Rules:
        snapshot = self.display.snapshot
        return snapshot.rules if snapshot else self.settings.rules


def get_topic_help(intent: Intent, help_context: HelpContext) -> list[Message]:
    """Return the messages for `intent`; empty for general help, which each activity provides."""
    if intent == Intent(IntentKind.SAVE, value="game") and "table" not in help_context.context.topics:
        return [format_sentence("help.saved")]
    if intent.kind == IntentKind.UNSUPPORTED:
        return [_append_prompt(format_sentence(f"help.unsupported.{intent.value}"), help_context)]
    topic = intent.option if intent.kind == IntentKind.HELP else None
    if topic == "sounds":
        return _describe_sounds(help_context)
    if topic in _TOPIC_FORMATTERS:
        return [_TOPIC_FORMATTERS[topic](help_context)]
    if topic is None or not has_catalog_entry(key := f"help.topic.{topic}"):
        return []
    rules = help_context.rules
    rule_messages = [
        describe_rule(name, rules)
        for name in _RULES_BY_TOPIC.get(topic, ())
        if name in _ALWAYS_INCLUDED_RULES or getattr(rules, name) != getattr(STANDARD, name)
    ]
    message = join_messages(format_sentence(key, opponent=_get_example_opponent(help_context.context)), *rule_messages)
    return [_append_prompt(message, help_context)]


def _append_prompt(message: Message, help_context: HelpContext) -> Message:
    """Append the open prompt, which a listener may forget during long help, unless it is the menu's heading."""
    display = help_context.display
    is_menu = display.prompt == format_sentence("menu.prompt")
    return join_messages(message, None if is_menu else display.prompt, separator="\n")


def _get_example_opponent(context: Context) -> Message:
    if not context.names:
        return format_phrase("help.somebody")
    return Message.from_text(context.names[(context.seat + 1) % len(context.names)])


def _describe_sounds(help_context: HelpContext) -> list[Message]:
    if not (help_context.has_sound and help_context.settings.cue_volume):
        reason = format_sentence("help.sounds_off" if help_context.has_sound else "help.no_sound")
        return [join_messages(format_sentence("help.sounds_listed"), reason)]
    cue_messages = [format_sentence(f"help.sound.{cue.name.lower()}").attach_cue(cue) for cue in SoundCue]
    return [format_sentence("help.sounds"), *cue_messages]


def _describe_keys(help_context: HelpContext) -> Message:
    if not help_context.is_terminal:
        return format_sentence("help.page_keys")
    if help_context.settings.instant_keys:
        return join_messages(format_sentence("help.instant_keys"), format_sentence("console.keys"))
    return format_sentence("help.keys", opponent=_get_example_opponent(help_context.context))


def _describe_location(help_context: HelpContext) -> Message:
    display, snapshot = help_context.display, help_context.display.snapshot
    location_keys = [key for topic in help_context.context.topics if has_catalog_entry(key := f"help.place.{topic}")]
    if snapshot is None or "help.place.lesson" in location_keys:
        titled = display.title and format_sentence("help.titled", title=display.title)
        location = format_sentence(location_keys[0]) if location_keys else titled or format_sentence("help.nowhere")
        return join_messages(location, None if location == format_sentence("help.place.menu") else display.prompt)
    players, mode = format_number(len(snapshot.names)), format_phrase(f"help.mode.{snapshot.mode}")
    turn = None if snapshot.board.finished else answer_question(Intent(IntentKind.TURN), snapshot)
    return join_messages(
        format_sentence("help.at_table", players=players, mode=mode),
        answer_question(Intent(IntentKind.SCORE), snapshot),
        display.prompt or turn,
    )


def _describe_active_players(help_context: HelpContext) -> Message:
    snapshot = help_context.display.snapshot
    return format_active_players(snapshot) if snapshot else format_sentence("help.no_game")


_TOPIC_FORMATTERS: Mapping[str | None, Callable[[HelpContext], Message]] = {
    "keys": _describe_keys,
    "where": _describe_location,
    "still_in": _describe_active_players,
}
