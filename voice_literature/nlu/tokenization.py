"""Tokenization, normalization, number spelling and phonetic keys."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from voice_literature.nlu.grammar import get_word_list, get_word_table
from voice_literature.number_words import spell_cardinal
from voice_literature.rules.names import JOINERS

_APOSTROPHES = "'\N{RIGHT SINGLE QUOTATION MARK}"
# Suit symbols are separate tokens, and combining accents stay with their letter.
_WORD_PATTERN = re.compile(rf"[^\W_](?:[{_APOSTROPHES}]?[^\W_]|[\u0300-\u036f])*|[\u2660-\u2667]|^\s*\?\s*$")
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_OPTIONAL_MARKS = re.compile(rf"[{_APOSTROPHES}\u0300-\u036f\u20e3\ufe00-\ufe0f]")
"""Apostrophes, accents and emoji modifiers. Other marks, such as vowel signs, are kept."""


class WordToken(NamedTuple):
    word: str
    start: int
    end: int


@lru_cache(maxsize=4096)
def normalize_word(word: str) -> str:
    """Return `word` case-folded, with accents and apostrophes removed."""
    letters = unicodedata.normalize("NFKD", word.strip()).casefold()
    return _OPTIONAL_MARKS.sub("", letters)


def fold_case(text: str) -> str:
    """Normalize the case and encoding of `text`, but keep its accents."""
    return unicodedata.normalize("NFKC", text).casefold()


@cache
def get_normalized_words(*names: str) -> frozenset[str]:
    """Return the normalized words of the `[words]` entries called `names`."""
    return frozenset(normalize_word(word) for name in names for word in get_word_list(name))


def tokenize_line(line: str) -> list[WordToken]:
    spans = (match.span() for match in _WORD_PATTERN.finditer(_NON_ASCII.sub(_mask_mark, line)))
    return [WordToken(normalize_word(line[start:end]), start, end) for start, end in spans]


def _mask_mark(match: re.Match[str]) -> str:
    """Map every mark and joiner to one accent, because `re` has no character class for marks."""
    is_mark = match[0] in JOINERS or unicodedata.category(match[0]).startswith("M")
    return "\N{COMBINING GRAVE ACCENT}" if is_mark else match[0]


def split_accented_words(line: str) -> tuple[str, ...]:
    """Like `split_words`, but each word keeps its accents."""
    return tuple(fold_case(line[token.start : token.end]) for token in tokenize_line(line))


def split_words(line: str) -> tuple[str, ...]:
    return tuple(token.word for token in tokenize_line(line))


@cache
def format_number_words(number: int) -> tuple[str, ...]:
    """Return the spoken forms of `number` (0 to 999), the most common first."""
    count, rest = divmod(number, 100)
    if not count:
        return (" ".join(split_words(spell_cardinal(number))),)
    forms = get_word_table("hundreds")["round" if not rest else "small" if rest < 10 else "large"]
    articles = get_word_list("one_hundred") if count == 1 else ()
    hundred = split_words(spell_cardinal(100))[-1]
    return tuple(
        form.format(count=word, rest=format_number_words(rest)[0])
        for form in forms
        for word in (spell_cardinal(count), *(articles if hundred in form else ()))  # "A thirty" is not 130.
    )


@lru_cache(maxsize=1024)
def compute_phonetic_key(phrase: str) -> str:
    """Return an approximate phonetic spelling of `phrase`, with one letter per phoneme."""
    phonetic_key = phrase.replace(" ", "")
    for pattern, replacement in get_spelling_rules("sounds"):
        phonetic_key = pattern.sub(replacement, phonetic_key)
    return phonetic_key


@cache
def get_spelling_rules(name: str) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), sound) for pattern, sound in get_word_table("spelling")[name]]
