"""The settings file: commented TOML that the player and the game both edit."""

import os
from collections.abc import Iterator
from enum import Enum
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message, format_phrase, format_sentence
from voice_literature.rules.ruleset import RULE_NAMES
from voice_literature.settings.schema import SETTING_NAMES, Settings, parse_setting_name
from voice_literature.storage.files import (
    UnreadableFileError,
    format_path,
    format_system_cause,
    get_config_directory,
    read_text,
    write_text,
)
from voice_literature.storage.lenient_toml import (
    TomlEntry,
    format_assignment,
    iter_entries,
    parse_table_header,
    replace_value,
)
from voice_literature.storage.pending_writes import DataKind, Write, submit_write

VERSION = 1
MAX_BYTES = 200_000
LOCK_TIMEOUT_SECONDS = 10
MAX_REPORTED_PROBLEMS = 5
ALL_NAMES = (*SETTING_NAMES, *RULE_NAMES)
_RULES_TABLE = "rules"


class SettingsFile:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or get_config_directory() / "settings.toml"

    def load_settings(self) -> tuple[Settings, list[Message]]:
        """Return the settings, and a message for each invalid line."""
        try:
            lines = self._read_lines()
        except UnreadableFileError as error:
            return Settings(), [format_sentence("file.unreadable", path=format_path(self.path), cause=error)]
        settings, problems = Settings(), []
        entries_by_name: dict[str, TomlEntry] = {}
        # A team's level clears its bots' overrides, so `bot_levels` is applied last.
        for entry in sorted(_select_entries(lines), key=lambda entry: _get_setting_name(entry) == "bot_levels"):
            line = entry.start + 1
            try:
                settings = _apply_entry(settings, entry)
            except PlayerError as error:
                problems.append(format_sentence("file.bad_line", line=line, cause=error))
                continue
            name = _get_setting_name(entry) or ""
            if name in entries_by_name:
                earlier = entries_by_name[name].start + 1
                problems.append(format_sentence("file.twice", line=line, earlier=earlier, name=format_key(name)))
            entries_by_name[name] = entry
        if (omitted_count := len(problems) - MAX_REPORTED_PROBLEMS) > 1:
            problems[MAX_REPORTED_PROBLEMS:] = [format_sentence("file.more", count=omitted_count)]
        return settings, problems

    def save_changes(self, old: Settings, new: Settings) -> None:
        """Write the values that differ between `old` and `new`, preserving every other line."""
        if names := [name for name in ALL_NAMES if old.get(name) != new.get(name)]:
            write = Write(DataKind.SETTINGS, partial(self.write, new, names))
            submit_write(self.path, write, incremental=True)

    def ensure_exists(self) -> None:
        """Create the file from the template, for manual editing, if it is missing."""
        if not os.path.lexists(self.path):
            self.write(Settings(), [])

    def write(self, settings: Settings, names: list[str]) -> None:
        """Write the values of `names` from `settings`, creating the file if needed."""
        try:
            # Lock out another process's concurrent read-modify-write.
            with FileLock(self.path.with_name(f".{self.path.name}.lock"), LOCK_TIMEOUT_SECONDS):
                lines = self._read_lines() or list(_iter_template_lines())
                for name in names:
                    _set_value(lines, name, to_toml_value(name, settings))
                write_text(self.path, "\n".join(lines) + "\n")
        except Timeout:
            raise self._create_save_error(format_phrase("file.cause.locked")) from None
        except OSError as error:
            raise self._create_save_error(format_system_cause(error)) from None
        except UnreadableFileError as error:
            raise self._create_save_error(error) from None

    def _create_save_error(self, cause: object) -> PlayerError:
        return PlayerError(format_sentence("file.unsaved", path=format_path(self.path), cause=cause).full)

    def _read_lines(self) -> list[str]:
        if not os.path.lexists(self.path):
            return []
        text = read_text(self.path, MAX_BYTES).replace("\r", "\n")
        return text.removesuffix("\n").split("\n") if text.strip() else []


def format_key(name: str) -> str:
    return name.replace("_", " ")


def _select_entries(lines: list[str]) -> list[TomlEntry]:
    """Return the applicable entries. Names are unique, so one in the wrong TOML table still counts."""
    parsed_entries = list(iter_entries(lines))
    versions = [entry for entry in parsed_entries if (entry.key or "").lower() == "version"]
    parsed_entries = [entry for entry in parsed_entries if entry not in versions]
    if versions and isinstance(number := versions[0].value, int) and number > VERSION:
        return [entry for entry in parsed_entries if entry.table in ("", _RULES_TABLE) and _get_setting_name(entry)]
    return parsed_entries


def _get_setting_name(entry: TomlEntry) -> str | None:
    try:
        return parse_setting_name(entry.key or "")
    except PlayerError:
        return None


def _apply_entry(settings: Settings, entry: TomlEntry) -> Settings:
    if entry.key is None:
        raise PlayerError(format_phrase("file.no_assignment").full)
    name = parse_setting_name(entry.key)
    if entry.value is None:
        raise PlayerError(format_phrase("file.no_value", name=format_key(name)).full)
    return settings.apply_change(name, entry.value)


def _set_value(lines: list[str], name: str, value: object) -> None:
    entry = next((entry for entry in reversed(_select_entries(lines)) if _get_setting_name(entry) == name), None)
    if entry is None:
        _insert_value(lines, name, value)
        return
    old = lines[entry.start : entry.end]
    try:
        _apply_entry(Settings(), entry)
    except PlayerError:
        lines[entry.start : entry.end] = [*(f"# {line}" for line in old), format_assignment(name, value)]
    else:
        lines[entry.start : entry.end] = replace_value(old, entry.key or name, value)


def _insert_value(lines: list[str], name: str, value: object) -> None:
    headings = {index: table for index, line in enumerate(lines) if (table := parse_table_header(line))}
    after = -1
    if name in RULE_NAMES:
        after = next((line_index for line_index, table in headings.items() if table == _RULES_TABLE), len(lines))
        if after == len(lines):
            lines += ["", f"[{_RULES_TABLE}]"]
    end = next((index for index in headings if index > after), len(lines))
    # Blank lines and comments just above a heading belong to that heading.
    while 0 < end < len(lines) and lines[end - 1].strip()[:1] in ("", "#"):
        end -= 1
    lines[end:end] = _format_entry(name, value)


def _iter_template_lines() -> Iterator[str]:
    yield from (f"# {line}" for line in format_phrase("file.heading").full.split("\n"))
    yield format_assignment("version", VERSION)
    for name in ALL_NAMES:
        if name == RULE_NAMES[0]:
            yield from ("", f"# {format_phrase('file.rules_heading').full}", f"[{_RULES_TABLE}]")
        yield from _format_entry(name, to_toml_value(name, Settings()))


def _format_entry(name: str, value: object) -> list[str]:
    return ["", f"# {format_phrase(f'options.about.{name}').full}", format_assignment(name, value)]


def to_toml_value(name: str, settings: Settings) -> object:
    value = settings.get(name)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, tuple):
        return list(value)
    return 0 if value is None else value
