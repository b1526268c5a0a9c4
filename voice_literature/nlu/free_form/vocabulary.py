"""The phrase roles in `phrases.toml`, and the free-form vocabulary."""

from enum import StrEnum, auto
from functools import cache

from voice_literature.nlu.grammar import GrammarCommand, compile_template, get_word_table, list_commands, list_topics
from voice_literature.nlu.grammar_syntax import Pattern
from voice_literature.nlu.phrasings import get_pattern_words
from voice_literature.nlu.tokenization import normalize_word


class PhraseRole(StrEnum):
    """The function of a phrase in a sentence. `phrases.toml` describes and lists each."""

    PLAYER = auto()
    THANKED = auto()
    CARD = auto()
    HALF_SUIT = auto()
    RANK = auto()
    SUIT = auto()
    HALF = auto()
    JOKER = auto()

    REQUEST = auto()
    WEAK_REQUEST = auto()
    CALL = auto()
    CLAIM = auto()
    HOLDS = auto()
    I_HOLD = auto()
    HELD_BY = auto()
    REST = auto()

    POLITENESS = auto()
    FUNCTION_WORD = auto()
    NEUTRAL = auto()
    JOIN = auto()
    APOLOGY = auto()
    CORRECTION = auto()

    HEDGE = auto()
    COMMENTARY = auto()
    REMARK = auto()
    UNKNOWN = auto()


@cache
def get_role_patterns() -> dict[PhraseRole, Pattern]:
    return {role: compile_template(f"<{role}_phrase>") for role in PhraseRole if role is not PhraseRole.UNKNOWN}


@cache
def get_synonyms(word: str) -> tuple[str, ...]:
    """Return `word` and the words that may replace it in a derived keyword rule."""
    groups = (group.split() for group in get_word_table("synonyms")["groups"])
    return tuple(dict.fromkeys((word, *(other for g in groups if word in g for other in g))))


@cache
def get_command_words(command: GrammarCommand) -> frozenset[str]:
    """Return the unnormalized words of the spoken templates and keyword rules of `command`."""
    patterns = (
        *command.templates,
        *command.recognizer_phrases,
        *(part for cue in command.keyword_rules for part in cue),
    )
    return frozenset().union(*(get_pattern_words(pattern, typed=False) for pattern in patterns))


def get_role_words(*roles: PhraseRole) -> frozenset[str]:
    return frozenset().union(*(get_pattern_words(get_role_patterns()[role], typed=False) for role in roles))


@cache
def get_free_form_vocabulary() -> frozenset[str]:
    """Return every normalized word that free-form input may contain."""
    words = get_role_words(*get_role_patterns()).union(*map(get_command_words, list_commands(list_topics())))
    return frozenset(normalize_word(other) for word in words for other in get_synonyms(word))
