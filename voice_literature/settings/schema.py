"""The settings, their valid values, and parsing from text or TOML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from voice_literature.bots.levels import Level
from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import MessageStyle, format_phrase
from voice_literature.rules.names import (
    LOCAL_PLAYER_NAME,
    assign_seat_names,
    sanitize_text,
    validate_name,
    validate_names,
)
from voice_literature.rules.ruleset import PRESETS, RULE_CHOICES, RULE_NAMES, STANDARD, TABLE_SIZES, Mode, Rules

MAX_TEXT_LENGTH = 200
MAX_BOT_LEVELS = 64


class SettingError(PlayerError):
    """An unknown setting or an invalid value. The message is an uncapitalized clause."""


@dataclass(frozen=True, slots=True)
class Settings:
    """The message catalog's `options.toml` describes each field."""

    output: Literal["auto", "voice", "reader", "text"] = "auto"
    captions: bool = False
    style: MessageStyle = MessageStyle.FULL
    wipe: bool = True
    rate: int = 190
    gap: float = 1.0
    beat: float = 0.5
    pace: Literal["auto", "timed", "step", "quick"] = "auto"
    voice_volume: int = 100
    cue_volume: int = 60
    mono: bool = False
    seat_voices: bool = True
    headphones: bool = False
    listening: Literal["auto", "open", "space", "off"] = "auto"
    wake_word: str = ""
    confirm_moves: bool = False
    microphone: str = ""
    speaker: str = ""
    voice: str = ""
    model: str = ""
    mode: Mode = Mode.CLASSIC
    players: int = 6
    names: tuple[str, ...] = ()
    my_name: str = ""
    opponents: Level = Level.BEGINNER
    teammates: Level = Level.STRONG
    warnings: bool = False
    quiz: bool = False
    welcomed: bool = False
    rules: Rules = STANDARD
    longest_pause: float = 4.0
    instant_keys: bool = False
    braille_width: int = 40
    short_cards: bool = False
    skipping: Literal["brief", "own", "nothing"] = "brief"
    first_refusal: bool = True
    natural_voices: bool = False
    chat: bool = True
    skip_explained: bool = False
    bot_levels: tuple[str, ...] = ()

    def get(self, name: str) -> object:
        """Return the value of the setting or house rule `name`."""
        return getattr(self.rules if name in RULE_NAMES else self, name)

    def apply_change(self, name: str, value: object) -> Settings:
        """Return a copy with the setting or house rule `name` set to `value`.

        `value` is typed text or a TOML value, case-insensitive; `rules` takes a preset name. Raises `PlayerError` with
        a clause that states the valid values.
        """
        name = parse_setting_name(name)
        if name in RULE_NAMES:
            return replace(self, rules=self.rules.apply_changes({name: _parse_rule_value(name, value)}))
        if name == "rules":
            return replace(self, rules=PRESETS[_parse_choice(name, value, tuple(PRESETS))])
        updated = replace(self, **{name: _parse_setting_value(name, value)})
        if name in ("opponents", "teammates"):
            return updated._clear_level_overrides(1 if name == "opponents" else 2)
        return updated

    def apply_seating(self, names: Sequence[str]) -> Settings:
        """Return a copy with a table's `names`, by seat. The stored names of further seats stay, unless now in use."""
        seated_names = {name.casefold() for name in names}
        extra_names = (name for name in self.names[len(names) - 1 :] if name.casefold() not in seated_names)
        return self.apply_change("names", [*names[1:], *extra_names])

    def _clear_level_overrides(self, first_seat: int) -> Settings:
        seat_names = assign_seat_names(self.players, self.names[: self.players - 1])
        team_names = {name.casefold() for name in seat_names[first_seat::2]}
        remaining = (entry for entry in self.bot_levels if entry.rpartition("=")[0].casefold() not in team_names)
        return replace(self, bot_levels=tuple(remaining))


SETTING_NAMES = tuple(field.name for field in fields(Settings) if field.name != "rules")
SETTING_RANGES: Mapping[str, tuple[int, int]] = {
    "rate": (80, 700),
    "longest_pause": (1, 30),
    "braille_width": (12, 80),
    "gap": (0, 60),
    "beat": (0, 5),
    "voice_volume": (10, 100),
    "cue_volume": (0, 100),
}
SETTING_CHOICES: Mapping[str, tuple[object, ...]] = {
    "output": ("auto", "voice", "reader", "text"),
    "style": tuple(MessageStyle),
    "pace": ("auto", "timed", "step", "quick"),
    "skipping": ("brief", "own", "nothing"),
    "listening": ("auto", "open", "space", "off"),
    "mode": tuple(Mode),
    "players": TABLE_SIZES,
    "opponents": tuple(Level),
    "teammates": tuple(Level),
}
_BOOLEAN_WORDS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def parse_setting_name(text: str) -> str:
    """Normalize the case and spacing of `text`. Raises `SettingError` for an unknown name."""
    name = "_".join(text.lower().replace("-", " ").split())
    if name not in (*SETTING_NAMES, *RULE_NAMES, "rules"):
        raise SettingError(format_phrase("options.bad.unknown", name=sanitize_text(text[:40])).full)
    return name


def _parse_setting_value(name: str, value: object) -> Any:
    default = Settings().get(name)
    if name in SETTING_CHOICES:
        return _parse_choice(name, value, SETTING_CHOICES[name])
    if name in SETTING_RANGES:
        number = _parse_number(name, value, *SETTING_RANGES[name])
        return round(number) if isinstance(default, int) else number
    if isinstance(default, bool):
        return _parse_boolean(name, value)
    if name == "names":
        return validate_names([LOCAL_PLAYER_NAME, *_parse_string_list(name, value, max(TABLE_SIZES) - 1)])[1:]
    if name == "bot_levels":
        return tuple(map(_parse_bot_level, _parse_string_list(name, value, MAX_BOT_LEVELS)))
    if not isinstance(value, str) or len(value) > MAX_TEXT_LENGTH:
        raise _create_error("text", name, most=MAX_TEXT_LENGTH)
    return sanitize_text(value)


def _parse_rule_value(name: str, value: object) -> object:
    if name == "target_score":
        text = str(value).strip().lower()
        if text in ("none", "null", "off", "false", "0", ""):
            return None
        return int(text) if text.isdecimal() and len(text) < 9 else value
    if isinstance(RULE_CHOICES[name][0], bool):
        return _parse_boolean(name, value)
    return _parse_choice(name, value, RULE_CHOICES[name])


def _parse_choice(name: str, value: object, choices: tuple[Any, ...]) -> Any:
    text = "-".join(str(value).lower().replace("_", " ").split())
    for choice in choices:
        if str(choice) == text:
            return choice
    *leading, last = map(str, choices)
    raise _create_error("choice", name, choices=format_phrase("words.or", most=", ".join(leading), last=last))


def _parse_number(name: str, value: object, low: int, high: int) -> float:
    try:
        number = float(str(value).replace(",", "."))
    except ValueError:
        raise _create_error("number", name, low=low, high=high) from None
    if not low <= number <= high:
        raise _create_error("number", name, low=low, high=high)
    return number


def _parse_boolean(name: str, value: object) -> bool:
    try:
        return _BOOLEAN_WORDS[str(value).strip().lower()]
    except KeyError:
        raise _create_error("switch", name) from None


def _parse_string_list(name: str, value: object, max_items: int) -> Sequence[str]:
    """Parse a TOML list or comma-separated text of at most `max_items` items."""
    texts = [part for part in value.split(",") if part.strip()] if isinstance(value, str) else value
    if (
        not isinstance(texts, list | tuple)
        or len(texts) > max_items
        or not all(isinstance(text, str) for text in texts)
    ):
        raise _create_error("names", name, most=max_items)
    return texts


def _parse_bot_level(text: str) -> str:
    bot, equals, level = text.rpartition("=")
    if not equals:
        raise _create_error("bot_level", "bot_levels")
    return f"{validate_name(bot)}={_parse_choice('bot_levels', level, tuple(Level))}"


def _create_error(kind: str, name: str, **details: object) -> SettingError:
    return SettingError(format_phrase(f"options.bad.{kind}", name=name.replace("_", " "), **details).full)
