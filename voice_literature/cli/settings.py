"""`voice-literature settings`: read and change the settings file."""

import argparse
import sys

from voice_literature.errors import PlayerError
from voice_literature.frontends.terminal.screen import TerminalScreen
from voice_literature.nlg.messages import Message, format_phrase, format_sentence
from voice_literature.nlg.rule_descriptions import describe_replaced_rules
from voice_literature.rules.names import sanitize_text
from voice_literature.rules.ruleset import RULE_NAMES
from voice_literature.settings.schema import SettingError, Settings, parse_setting_name
from voice_literature.storage.files import format_path
from voice_literature.storage.settings_file import ALL_NAMES, SettingsFile, format_key

_MAX_NAME_WORD_COUNT = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", help=format_phrase("file.help.action").full)
    parser.add_argument("name", nargs="?", help=format_phrase("file.help.name").full)
    parser.add_argument("value", nargs="*", help=format_phrase("file.help.value").full)


def run(arguments: argparse.Namespace) -> int:
    args = [] if arguments.name is None else [arguments.name, *arguments.value]
    actions = {
        "list": _list_settings,
        "get": _get_setting,
        "set": _set_setting,
        "reset": _reset_settings,
        "path": _get_path,
    }
    action = actions.get(arguments.action.lower())
    if action is None:
        raise PlayerError(format_sentence("file.actions").full)
    file = SettingsFile()
    lines = action(file, args)
    # Validate after `action`, so that a line it has just corrected is not reported.
    for problem in file.load_settings()[1]:
        TerminalScreen(sys.stderr).print_message(problem, Settings())
    for line in lines:
        TerminalScreen().print_message(line, Settings())
    return 0


def _list_settings(file: SettingsFile, _args: list[str]) -> list[Message]:
    settings, _ = file.load_settings()
    return [*(_format_setting(name, settings) for name in ALL_NAMES), format_sentence("file.how_to_change")]


def _get_setting(file: SettingsFile, args: list[str]) -> list[Message]:
    name, _ = _split_name_and_value(args)
    settings, _ = file.load_settings()
    if name == "rules":
        return [_format_setting(rule, settings) for rule in RULE_NAMES]
    return [_format_setting(name, settings), format_sentence(f"options.about.{name}")]


def _set_setting(file: SettingsFile, args: list[str]) -> list[Message]:
    name, value = _split_name_and_value(args)
    if not value:
        raise PlayerError(format_sentence("file.needs_value", name=format_key(name)).full)
    old_settings, _ = file.load_settings()
    try:
        settings = old_settings.apply_change(name, " ".join(value))
    except PlayerError as error:
        raise PlayerError(format_sentence("file.refused", cause=error).full) from None
    replaced_rules = describe_replaced_rules(name, old_settings.rules, settings.rules)
    return [*_write_setting(file, settings, name), *([replaced_rules] if replaced_rules else [])]


def _reset_settings(file: SettingsFile, args: list[str]) -> list[Message]:
    if args:
        return _write_setting(file, Settings(), _split_name_and_value(args)[0])
    file.write(Settings(), list(ALL_NAMES))
    return [format_sentence("file.all_reset")]


def _get_path(file: SettingsFile, _args: list[str]) -> list[Message]:
    file.ensure_exists()
    return [Message.from_text(format_path(file.path))]


def _write_setting(file: SettingsFile, settings: Settings, name: str) -> list[Message]:
    names = list(RULE_NAMES) if name == "rules" else [name]
    file.write(settings, [*names, "bot_levels"] if name in ("opponents", "teammates") else names)
    return [_format_setting(item, settings) for item in names]


def _split_name_and_value(args: list[str]) -> tuple[str, list[str]]:
    """Split `args` at the longest setting name, so `voice volume 50` does not set `voice`."""
    if not args:
        raise PlayerError(format_sentence("file.needs_name").full)
    for length in range(_MAX_NAME_WORD_COUNT, 0, -1):
        try:
            if all(args[:length]):
                return parse_setting_name(" ".join(args[:length])), args[length:]
        except SettingError:
            continue
    raise _create_unknown_name_error(args[0])


def _create_unknown_name_error(text: str) -> PlayerError:
    from rapidfuzz import fuzz, process

    name = sanitize_text(text[:40])
    closest_match = process.extractOne(name.lower(), ALL_NAMES, scorer=fuzz.ratio, score_cutoff=70)
    if closest_match:
        return PlayerError(format_sentence("file.unknown_but_near", name=name, near=format_key(closest_match[0])).full)
    return PlayerError(format_sentence("file.unknown", name=name).full)


def _format_setting(name: str, settings: Settings) -> Message:
    value = settings.get(name)
    if isinstance(value, bool):
        value = format_phrase("words.on" if value else "words.off")
    elif isinstance(value, tuple):
        value = ", ".join(value)
    elif isinstance(value, float):
        value = f"{value:g}"
    if value in ("", None):
        value = format_phrase("file.not_set")
    return format_sentence("file.stated", name=format_key(name), value=value)
