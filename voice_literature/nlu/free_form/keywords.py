"""Each command's keyword rules: its explicit `keyword_rules`, and those derived from its templates."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from voice_literature.nlu.free_form.spotting import PhraseSpotter
from voice_literature.nlu.free_form.vocabulary import get_command_words, get_synonyms
from voice_literature.nlu.grammar import GrammarCommand, compile_template, get_word_list, list_commands
from voice_literature.nlu.grammar_syntax import (
    EMPTY_PATTERN,
    ChoicePattern,
    Pattern,
    RepeatPattern,
    SequencePattern,
    SlotPattern,
    build_choice,
)
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.phrasings import get_pattern_words
from voice_literature.nlu.tokenization import normalize_word

MAX_DERIVED_RULES = 200
"""Per template. A template that exceeds it is too complex for keyword matching, and yields none."""

type _Keywords = tuple[Pattern, ...]
_UNDERIVED_KINDS = (IntentKind.REMARK, IntentKind.GARBLED)
_FREE_TEXT_SLOTS = ("text", "name")


class KeywordRule(NamedTuple):
    command: GrammarCommand
    parts: _Keywords
    """Phrases that must all occur in the clause, in any order."""
    is_derived: bool


class CommandTraits(NamedTuple):
    slots: _Keywords
    """The optional slots that the command fills when they are present."""
    words: frozenset[str]
    is_harmless: bool


@dataclass(frozen=True, slots=True)
class KeywordIndex:
    spotter: PhraseSpotter
    rules_by_first_part: dict[Pattern, list[KeywordRule]]
    words: frozenset[str]
    """The vocabulary of all indexed commands."""


@lru_cache(maxsize=16)
def build_keyword_index(topics: tuple[str, ...]) -> KeywordIndex:
    rules = [rule for command in list_commands(topics) for rule in _build_keyword_rules(command)]
    by_first_part = defaultdict(list)
    for rule in rules:
        by_first_part[rule.parts[0]].append(rule)
    traits = [get_command_traits(command) for command in dict.fromkeys(rule.command for rule in rules)]
    phrases = [part for rule in rules for part in rule.parts]
    phrases += [slot for item in traits for slot in item.slots]
    words = frozenset[str]().union(*(item.words for item in traits))
    return KeywordIndex(PhraseSpotter(phrases), dict(by_first_part), words)


@cache
def get_command_traits(command: GrammarCommand) -> CommandTraits:
    slots = (slot for pattern in (*command.templates, *command.typed_templates) for slot in _iter_slots(pattern))
    template_words = {word for pattern in command.templates for word in get_pattern_words(pattern, typed=False)}
    is_question = not command.irreversible and not template_words.isdisjoint(get_word_list("question_words"))
    words = frozenset(normalize_word(other) for word in get_command_words(command) for other in get_synonyms(word))
    return CommandTraits(tuple(dict.fromkeys(slots)), words, command.harmless or is_question)


@cache
def _build_keyword_rules(command: GrammarCommand) -> tuple[KeywordRule, ...]:
    rules = [KeywordRule(command, parts, is_derived=False) for parts in command.keyword_rules]
    for template in () if command.exact or command.kind in _UNDERIVED_KINDS else command.templates:
        variants = _extract_keywords(template)
        content_variants = [parts for parts in variants if any(map(_is_content_part, parts))]
        # Low-content words such as "go on" match only as a contiguous phrase.
        full_templates = [(template,)] if len(content_variants) < len(variants) else []
        rules += [KeywordRule(command, parts, is_derived=True) for parts in (*content_variants, *full_templates)]
    return tuple(dict.fromkeys(rules))


def _extract_keywords(pattern: Pattern) -> list[_Keywords]:
    """Return each minimal set of parts that expresses `pattern`, omitting optional parts."""
    match pattern:
        case str():
            return [()] if pattern in get_word_list("stop_words") else [(build_choice(*get_synonyms(pattern)),)]
        case SlotPattern(name):
            return [] if name in _FREE_TEXT_SLOTS else [(_get_lenient_slot(pattern),)]
        case SequencePattern(parts):
            variants = [sum(variant, ()) for variant in product(*map(_extract_keywords, parts))]
            return variants if len(variants) <= MAX_DERIVED_RULES else []
        case ChoicePattern(options):
            variants = list(dict.fromkeys(variant for option in options for variant in _extract_keywords(option)))
            return [()] if options and options[0] is EMPTY_PATTERN else variants
        case RepeatPattern(part):
            return _extract_keywords(part)
        case _:
            return [()]


def _is_content_part(part: Pattern) -> bool:
    first = part.options[0] if isinstance(part, ChoicePattern) else part
    return not isinstance(first, str) or first not in get_word_list("low_weight_words")


def _iter_slots(pattern: Pattern) -> Iterator[Pattern]:
    match pattern:
        case SlotPattern(name) if name not in (*_FREE_TEXT_SLOTS, "me"):
            yield _get_lenient_slot(pattern)
        case SequencePattern(parts) | ChoicePattern(parts):
            for part in parts:
                yield from _iter_slots(part)
        case RepeatPattern(part):
            yield from _iter_slots(part)


def _get_lenient_slot(slot: SlotPattern) -> Pattern:
    return compile_template(f"{{loose_{slot.name}}}") if slot.name in ("card", "half_suit") else slot
