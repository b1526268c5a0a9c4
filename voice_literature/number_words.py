"""Number words from the CLDR spell-out rules."""

from functools import cache

from unicode_rbnf import RbnfEngine

from voice_literature.resources import LOCALE

_load_engine = cache(RbnfEngine.for_language)


def spell_cardinal(number: int, locale: str = LOCALE) -> str:
    """Return `number` in words: "twenty-one"."""
    return _load_engine(locale).format_number(number, ruleset_names=["spellout-numbering"]).text


def spell_ordinal(number: int, locale: str = LOCALE) -> str:
    """Return the ordinal of `number` in words: "twenty-first"."""
    return _load_engine(locale).format_number(number, ruleset_names=["spellout-ordinal"]).text
