"""Expand patterns into phrases, exhaustively or as a balanced sample."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import TypeVar

from voice_literature.nlu.grammar import list_commands
from voice_literature.nlu.grammar_syntax import (
    UNMATCHABLE_PATTERN,
    ChoicePattern,
    Pattern,
    RepeatPattern,
    SequencePattern,
    SlotPattern,
    Wildcard,
    WordClass,
)
from voice_literature.nlu.tokenization import format_number_words

T = TypeVar("T")


def iter_phrasings(pattern: Pattern) -> Iterator[str]:
    """Yield every expansion of `pattern`, with slots left in braces and repetitions taken once."""
    match pattern:
        case str():
            yield pattern
        case SlotPattern(name):
            yield f"{{{name}}}"
        case SequencePattern(parts):
            for words in product(*map(iter_phrasings, parts)):
                yield " ".join(filter(None, words))
        case ChoicePattern(options):
            for option in options:
                yield from iter_phrasings(option)
        case RepeatPattern(part):
            yield from iter_phrasings(part)
        case _:
            yield ""


def get_vocabulary(topics: Iterable[str], *, typed: bool = False) -> frozenset[str]:
    """Return every word in the templates of `topics`, excluding player names."""
    return frozenset().union(
        *(
            get_pattern_words(pattern, typed)
            for command in list_commands(topics)
            for pattern in (*command.templates, *(command.typed_templates if typed else ()))
        )
    )


@cache
def get_pattern_words(pattern: Pattern, typed: bool) -> tuple[str, ...]:
    """Return the distinct words of `pattern`. Cached sets would take several times the memory."""
    match pattern:
        case str():
            return (pattern,)
        case SlotPattern():
            return get_pattern_words(pattern.typed if typed else pattern.spoken, typed)
        case SequencePattern(parts) | ChoicePattern(parts):
            return tuple(dict.fromkeys(word for part in parts for word in get_pattern_words(part, typed)))
        case RepeatPattern(part):
            return get_pattern_words(part, typed)
        case Wildcard(WordClass.NUMBER):
            return tuple(dict.fromkeys(" ".join(w for n in pattern.numbers for w in format_number_words(n)).split()))
        case _:
            return ()


class PhraseSampler:
    """Expands patterns round-robin, so that each alternative is equally frequent after any word.

    The recognizer's grammar is a bigram model, so random sampling would bias some cards.
    """

    def __init__(self, players: Sequence[str]) -> None:
        self._players = players
        self._counters: dict[tuple[int, str], int] = {}

    def sample_phrase(self, pattern: Pattern) -> str | None:
        """Return the next expansion of `pattern`, or None if it has no spoken form."""
        words = [""]
        return " ".join(words[1:]) if self._expand_pattern(pattern, words) else None

    def _expand_pattern(self, pattern: Pattern, words: list[str]) -> bool:
        if isinstance(pattern, str):
            words.append(pattern)
            return True
        match pattern:
            case SequencePattern(parts):
                return all(self._expand_pattern(part, words) for part in parts)
            case ChoicePattern(options):
                return pattern is not UNMATCHABLE_PATTERN and self._expand_pattern(
                    self._select_option(options, words), words
                )
            case SlotPattern():
                return self._expand_pattern(pattern.spoken, words)
            case RepeatPattern(part):
                return all(self._expand_pattern(part, words) for _ in range(self._select_option((1, 2, 1, 3), words)))
            case Wildcard(WordClass.PLAYER):
                return bool(self._players) and self._expand_pattern(self._select_option(self._players, words), words)
            case Wildcard(WordClass.NUMBER):
                words.append(self._select_option(_list_spoken_numbers(pattern.numbers), words))
        return True

    def _select_option(self, options: Sequence[T], words: list[str]) -> T:
        key = (id(options), words[-1])
        counter = self._counters[key] = self._counters.get(key, zlib.crc32(words[-1].encode())) + 1
        return options[counter % len(options)]


@cache
def _list_spoken_numbers(numbers: range) -> list[str]:
    """Spell out `numbers`. Above 30, prefer multiples of 25, which are the most common."""
    return [variant for n in numbers if n <= 30 or n % 25 == 0 for variant in format_number_words(n)] or [
        variant for n in numbers for variant in format_number_words(n)
    ]
