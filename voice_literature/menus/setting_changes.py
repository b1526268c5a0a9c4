"""Apply intents to the settings, including a temporary mute, and format settings as messages."""

from dataclasses import replace

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, has_catalog_entry, join_messages
from voice_literature.nlg.rule_descriptions import describe_rule, summarize_rules
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.ruleset import RULE_NAMES
from voice_literature.settings.schema import SETTING_NAMES, SETTING_RANGES, Settings

ADJUSTMENT_STEPS = {"gap": 0.5, "beat": 0.25, "voice_volume": 15, "cue_volume": 15}
_LIMIT_INDICES = {"min": 0, "max": 1}
_KEPT_ON_RESET = ("my_name", "names", "welcomed", "output", "listening", "microphone", "speaker", "model")
"""The names, and the settings without which the player could not hear or be heard."""
RATE_FACTOR = 1.15
"""Multiplicative, since a step of 30 words per minute is inaudible at 600."""


def apply_setting_intent(settings: Settings, intent: Intent) -> Settings:
    name = intent.option or ""
    if intent.kind == IntentKind.ADJUST:
        low, high = SETTING_RANGES[name]
        return settings.apply_change(name, min(high, max(low, _compute_adjusted_value(settings, intent))))
    if name in SETTING_RANGES and (value := get_intent_value(intent)) in _LIMIT_INDICES:
        return settings.apply_change(name, SETTING_RANGES[name][_LIMIT_INDICES[value]])
    if name == "bots":
        role_intents = (replace(intent, option=role) for role in ("opponents", "teammates"))
        return apply_setting_intent(apply_setting_intent(settings, next(role_intents)), next(role_intents))
    return settings.apply_change(name, get_intent_value(intent))


def _compute_adjusted_value(settings: Settings, intent: Intent) -> float:
    """Apply the step of an `ADJUST`: `intent.number`, as a percentage if `intent.text` says so, or the default."""
    name = intent.option or ""
    current: float = getattr(settings, name)
    sign = 1 if intent.value == "up" else -1
    if intent.number is not None:
        return current + sign * intent.number * (current / 100 if intent.text == "percent" else 1)
    return round(current * RATE_FACTOR**sign, -1) if name == "rate" else current + sign * ADJUSTMENT_STEPS.get(name, 1)


def resolve_value_reply(name: str, reply: Intent) -> Intent | None:
    """Return the change that `reply` requests at the value prompt of setting `name`, or None if it is no value."""
    if reply.kind == IntentKind.VALUE and reply.option:
        adjustment = Intent(IntentKind.ADJUST, option=name, value=reply.option, number=reply.number)
        return adjustment if name in SETTING_RANGES else None
    values = {IntentKind.YES: "on", IntentKind.NO: "off", IntentKind.VALUE: get_intent_value(reply)}
    return Intent(IntentKind.SET, option=name, text=values[reply.kind]) if reply.kind in values else None


def reset_settings(settings: Settings) -> Settings:
    """Return the defaults, except for `_KEPT_ON_RESET`."""
    return replace(Settings(), **{name: settings.get(name) for name in _KEPT_ON_RESET})  # type: ignore[arg-type]


def parse_typed_setting(text: str) -> Intent:
    """Parse a settings-file key and a value: "gap to 2.5", "wake word dealer"."""
    words = text.replace("=", " ").split()
    for length in range(len(words), 0, -1):
        name, rest = "_".join(words[:length]).lower(), words[length:]
        if name in ("rules", *SETTING_NAMES, *RULE_NAMES):
            return Intent(IntentKind.SET, option=name, text=" ".join(rest[rest[:1] == ["to"] :]))
    return Intent(IntentKind.SET, option=" ".join(words[:1]))


def get_intent_value(intent: Intent) -> str:
    """Return `intent`'s value as text. With a `number`, `value` is its fractional part."""
    if intent.number is not None:
        return f"{intent.number}{intent.value or ''}"
    return intent.text or intent.value or ""


def format_setting_name(name: str) -> Message:
    return format_phrase(f"menu.settings.name.{name}")


def format_setting_value(value: object) -> Message:
    if isinstance(value, bool):
        return format_phrase("words.on" if value else "words.off")
    text = f"{value:g}" if isinstance(value, float) else str(value).replace("-", " ")
    return Message.from_text(text) if text else format_phrase("menu.settings.default")


def describe_setting(name: str, settings: Settings) -> Message:
    if name == "rules":
        return summarize_rules(settings.rules)
    if name in RULE_NAMES:
        return describe_rule(name, settings.rules)
    if name == "bots":
        return join_messages(describe_setting("opponents", settings), describe_setting("teammates", settings))
    value = format_setting_value(settings.get(name))
    if has_catalog_entry(unit := f"menu.settings.unit.{name}"):
        value = format_phrase("menu.settings.unit.second" if value.full == "1" else unit, number=value)
    return format_sentence("menu.settings.changed", name=format_setting_name(name), value=value)


class MuteHandler:
    """Muting forces step mode, so that a player who cannot see the screen misses no move."""

    def __init__(self, dialogue: DialogueManager) -> None:
        self._dialogue = dialogue
        self._unmuted_settings: Settings | None = None

    async def handle_intent(self, intent: Intent) -> bool:
        if intent.kind == IntentKind.MUTE:
            await self._dialogue.send_message(format_sentence("menu.muted"))
            self._unmuted_settings = self._unmuted_settings or self._dialogue.settings
            self._dialogue.preferences.apply_settings(replace(self._dialogue.settings, output="text", pace="step"))
        elif intent.kind == IntentKind.UNMUTE:
            self._restore_settings()
            await self._dialogue.send_message(format_sentence("menu.unmuted"))
        else:
            return False
        return True

    def _restore_settings(self) -> None:
        """Undo the mute, keeping any settings changed since."""
        current, previous, self._unmuted_settings = (self._dialogue.settings, self._unmuted_settings, None)
        if previous:
            output = previous.output if current.output == "text" else current.output
            pace = previous.pace if current.pace == "step" else current.pace
            self._dialogue.preferences.apply_settings(replace(current, output=output, pace=pace))
