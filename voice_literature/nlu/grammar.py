"""Load the grammar files of a locale, the single source for the parser, the recognizer and suggestions."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from voice_literature.nlu.grammar_syntax import (
    UNMATCHABLE_PATTERN,
    GrammarError,
    Pattern,
    RepeatPattern,
    SequencePattern,
    SlotPattern,
    SlotTag,
    Wildcard,
    WordClass,
    build_choice,
    parse_template,
)
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.resources import LOCALE, get_grammar_directory, read_toml_files

MAX_NUMBER = 700
REMARK = IntentKind.REMARK
"""The kind of a sentence that the recognizer expects but that is not a command."""

_SLOT_PATTERN = re.compile(r"\{(\w+)(?: (\d+)-(\d+))?(\+)?(?::(\w+))?\}")
_COMPOUND_SLOTS = {
    "card": "card",
    "held": "card",
    "loose_card": "card",
    "half_suit": "half_suit",
    "loose_half_suit": "half_suit",
    "placing": "placing",
    "half_placing": "placing",
    "more_cards": "placing",
}
"""Slots defined by a rule of the same name, mapped to the tag that combines their parts."""
_SELF_NAMED_FIELDS = ("rank", "suit", "half", "rest", "me")
_CONSTANT_KEYS = ("option", "value", "number")
_FLAG_KEYS = ("chain", "allows_continuation", "irreversible", "harmless", "exact", "verbatim")
_TEMPLATE_KEYS = ("templates", "typed_templates", "keyword_rules", "recognizer_phrases")
_COMMAND_KEYS = {"kind", "topic", "example", "weight", *_TEMPLATE_KEYS, *_CONSTANT_KEYS, *_FLAG_KEYS}


@dataclass(frozen=True, slots=True, eq=False)
class GrammarCommand:
    """One `[[command]]` table of a grammar file."""

    kind: IntentKind
    topic: str
    file_index: int
    """Its index in its file. Of two commands that match the same words, the earlier wins."""
    templates: tuple[Pattern, ...]
    typed_templates: tuple[Pattern, ...] = ()
    constants: tuple[SlotTag, ...] = ()
    example: str = ""
    weight: int = 1
    """Its prior frequency relative to other commands, for the recognizer."""
    chain: bool = False
    """It may precede or follow another chainable command in one utterance."""
    allows_continuation: bool = False
    """Any command may follow it in one utterance."""
    irreversible: bool = False
    """It is irreversible, so it needs higher recognition confidence."""
    keyword_rules: tuple[tuple[Pattern, ...], ...] = ()
    """Keyword rules: each is a set of phrases that selects this command, in any position."""
    harmless: bool = False
    """A false acceptance costs nothing, so free-form input may have unmatched words."""
    exact: bool = False
    """The `templates` match only literally, and no keyword rules are derived from them."""
    recognizer_phrases: tuple[Pattern, ...] = ()
    """Free-form phrases for the recognizer's grammar only. The parser ignores them."""
    verbatim: bool = False
    """Its `{text}` slot takes the rest of the typed line, including punctuation."""


@cache
def get_topic_commands(topic: str) -> tuple[GrammarCommand, ...]:
    return tuple(
        _build_command(entry, file_name, file_index)
        for file_name, table in _load_grammar_files().items()
        for file_index, entry in enumerate(table.get("command", ()))
        if entry["topic"] == topic
    )


def list_commands(topics: Iterable[str]) -> list[GrammarCommand]:
    return [command for topic in topics for command in get_topic_commands(topic)]


def list_topics() -> tuple[str, ...]:
    entries = (entry for table in _load_grammar_files().values() for entry in table.get("command", ()))
    return tuple(dict.fromkeys(entry["topic"] for entry in entries))


def compile_template(template: str) -> Pattern:
    """Compile `template`, which may refer to the rules and lists of any grammar file."""
    return _compile_templates(template, "words")


@cache
def get_word_list(name: str) -> tuple[str, ...]:
    """Return the words of the string entry `name` in a `[words]` table."""
    return tuple(_find_definition("words", name, "words")[1].split())


def get_word_table(name: str) -> Mapping[str, Any]:
    """Return the table entry `name` of a `[words]` table."""
    return dict(_find_definition("words", name, "words")[1])


def list_slot_values(name: str) -> tuple[str, ...]:
    """Return the values that the list slot `name` can produce."""
    return tuple(_normalize_list_entry(_find_definition("lists", name, "words")[1]))


@cache
def _load_grammar_files(locale: str = LOCALE) -> dict[str, dict[str, Any]]:
    return read_toml_files(get_grammar_directory(locale))


def _find_definition(section: str, name: str, file_name: str) -> tuple[str, Any]:
    """Return the defining file and value of `name`, preferring `file_name`. Raises `GrammarError`."""
    for source_file in (file_name, "words", *_load_grammar_files()):
        if name in _load_grammar_files()[source_file].get(section, {}):
            return source_file, _load_grammar_files()[source_file][section][name]
    raise GrammarError(f"{file_name}.toml uses {name!r}, which is in no [{section}] table")


def _build_command(entry: Mapping[str, Any], file_name: str, file_index: int) -> GrammarCommand:
    if unknown := entry.keys() - _COMMAND_KEYS:
        raise GrammarError(f"a command in {file_name}.toml has the unknown key {min(unknown)!r}")
    return GrammarCommand(
        IntentKind(entry["kind"]),
        entry["topic"],
        file_index,
        templates=tuple(_compile_templates(template, file_name) for template in entry.get("templates", ())),
        typed_templates=tuple(_compile_templates(template, file_name) for template in entry.get("typed_templates", ())),
        keyword_rules=tuple(
            tuple(_compile_templates(part, file_name) for part in cue.split("&"))
            for cue in entry.get("keyword_rules", ())
        ),
        recognizer_phrases=tuple(
            _compile_templates(template, file_name) for template in entry.get("recognizer_phrases", ())
        ),
        constants=tuple(SlotTag(key, _format_constant(entry[key])) for key in _CONSTANT_KEYS if key in entry),
        example=entry.get("example", ""),
        weight=entry.get("weight", 1),
        **{flag: entry.get(flag, False) for flag in _FLAG_KEYS},
    )


def _format_constant(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _compile_templates(templates: str | list[str], file_name: str) -> Pattern:
    template_list = [templates] if isinstance(templates, str) else templates
    return build_choice(
        *[parse_template(template, partial(_resolve_reference, file_name=file_name)) for template in template_list]
    )


@cache
def _resolve_reference(reference: str, file_name: str) -> Pattern:
    if reference.startswith("<"):
        source_file, templates = _find_definition("rules", reference[1:-1], file_name)
        return _compile_templates(templates, source_file)
    if not (match := _SLOT_PATTERN.fullmatch(reference)):
        raise GrammarError(f"{file_name}.toml has the malformed slot {reference}")
    name, low, high, repeat_suffix, field = match.groups()
    typed: Pattern
    if name == "text":
        return SlotPattern(name, Wildcard(WordClass.TEXT, "text"), UNMATCHABLE_PATTERN)
    if name == "name":
        return SlotPattern(name, Wildcard(WordClass.TEXT, "text"), _build_compound_slot(name, name))
    if name == "player":
        typed = Wildcard(WordClass.PLAYER, "player")
    elif name == "number":
        numbers = range(int(low or 0), int(high or MAX_NUMBER) + 1)
        typed = Wildcard(WordClass.NUMBER, field or "number", numbers)
    elif name in _COMPOUND_SLOTS:
        typed = _build_compound_slot(name, _COMPOUND_SLOTS[name])
    else:
        default_field = "words" if repeat_suffix else name if name in _SELF_NAMED_FIELDS else "value"
        typed = _build_list_slot(name, field or default_field, file_name)
    typed = RepeatPattern(typed) if repeat_suffix else typed
    return SlotPattern(name, typed, typed)


def _build_compound_slot(rule: str, field: str) -> Pattern:
    return SequencePattern((_resolve_reference(f"<{rule}>", "words"), SlotTag(field)))


def _build_list_slot(name: str, field: str, file_name: str) -> Pattern:
    source_file, entry = _find_definition("lists", name, file_name)
    items = _normalize_list_entry(entry).items()
    return build_choice(
        *[
            SequencePattern((_compile_templates(variants, source_file), SlotTag(field, value)))
            for value, variants in items
        ]
    )


def _normalize_list_entry(entry: str | list[str] | dict[str, Any]) -> dict[str, Any]:
    """Return `entry` as a mapping. Each bare word maps to itself."""
    if isinstance(entry, dict):
        return entry
    return {word: word for word in (entry.split() if isinstance(entry, str) else entry)}
