"""The template syntax of the grammar files, parsed into pattern trees."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

_TOKEN_PATTERN = re.compile(r"\{[^{}]*\}|<[^<>]*>|[^\s(){}<>\[\]|+]+|\S")
_CLOSING_BRACKETS = {"(": ")", "[": "]"}


class GrammarError(ValueError):
    """A grammar file is malformed."""


class WordClass(Enum):
    """An open class of words, which a grammar file cannot enumerate."""

    PLAYER = auto()
    NUMBER = auto()
    TEXT = auto()
    ANYTHING = auto()


@dataclass(frozen=True, slots=True)
class SlotTag:
    """Consumes no input. Assigns `value` to `field`, or completes a compound slot such as a card."""

    field: str
    value: str | int = ""


@dataclass(frozen=True, slots=True)
class Wildcard:
    """Consumes words of the class `kind`, and tags `field` with their value."""

    kind: WordClass
    field: str = ""
    numbers: range = range(0)


@dataclass(frozen=True, slots=True, eq=False)
class SequencePattern:
    parts: tuple[Pattern, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class ChoicePattern:
    options: tuple[Pattern, ...]


@dataclass(frozen=True, slots=True, eq=False)
class RepeatPattern:
    """One or more repetitions of `part`."""

    part: Pattern


@dataclass(frozen=True, slots=True, eq=False)
class SlotPattern:
    """A `{name}` reference, with its typed and spoken patterns."""

    name: str
    typed: Pattern
    spoken: Pattern


type Pattern = str | SlotTag | Wildcard | SequencePattern | ChoicePattern | RepeatPattern | SlotPattern

EMPTY_PATTERN = SequencePattern()
UNMATCHABLE_PATTERN = ChoicePattern(())


# Cached so that identical patterns are one object, which the parser traverses only once.
@cache
def build_choice(*options: Pattern) -> Pattern:
    return options[0] if len(options) == 1 else ChoicePattern(options)


@cache
def build_sequence(*parts: Pattern) -> Pattern:
    return parts[0] if len(parts) == 1 else SequencePattern(parts)


def parse_template(template: str, resolve: Callable[[str], Pattern]) -> Pattern:
    """Parse `template`, calling `resolve` with each `<rule>` and `{slot}`. Raises `GrammarError`."""
    tokens = iter(_TOKEN_PATTERN.findall(template))

    def parse_group(closing_bracket: str | None) -> Pattern:
        options: list[list[Pattern]] = [[]]
        while (token := next(tokens, None)) != closing_bracket:
            if token is None or token in (")", "]", "{", "}", "<", ">"):
                raise GrammarError(f"the brackets do not match in {template!r}")
            if token == "|":
                options.append([])
            elif token == "+" and options[-1]:
                options[-1][-1] = RepeatPattern(options[-1][-1])
            else:
                options[-1].append(parse_part(token))
        return build_choice(*(build_sequence(*parts) for parts in options))

    def parse_part(token: str) -> Pattern:
        if token in _CLOSING_BRACKETS:
            inner = parse_group(_CLOSING_BRACKETS[token])
            return inner if token == "(" else build_choice(EMPTY_PATTERN, inner)
        if token == "...":
            return ChoicePattern((EMPTY_PATTERN, RepeatPattern(Wildcard(WordClass.ANYTHING))))
        return resolve(token) if token[0] in "{<" else token.lower()

    return parse_group(None)
