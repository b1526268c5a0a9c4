"""Restrict `IntentKind.YES` to plain affirmatives, because it confirms irreversible actions.

The parsers skip words that they do not expect, which would reduce "I'm not sure" to "sure".
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from voice_literature.nlu.grammar import compile_template, list_commands, list_topics
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.nlu.parser import ParseCandidate
from voice_literature.nlu.phrasings import iter_phrasings
from voice_literature.nlu.tokenization import get_normalized_words, split_words

_QUESTION_MARKS = frozenset(
    "?\N{INVERTED QUESTION MARK}\N{FULLWIDTH QUESTION MARK}\N{ARABIC QUESTION MARK}\N{INTERROBANG}"
)


def is_plain_affirmative(text: str, wake_word: str = "") -> bool:
    """Whether `text`, already parsed as a yes, has only affirmative and courtesy phrases."""
    words = split_words(text)
    phrases = _get_affirmative_phrases() | {split_words(wake_word)}
    boundaries = {0}
    for end in range(1, len(words) + 1):
        if any(words[start:end] in phrases for start in boundaries):
            boundaries.add(end)
    return len(words) in boundaries and _QUESTION_MARKS.isdisjoint(text)


def filter_affirmatives(candidates: Iterable[ParseCandidate], text: str) -> Iterator[ParseCandidate]:
    """Yield the `candidates` of `text`, without any yes that is negated, hedged or asked.

    A yes that is chained to another command is removed from the chain. A yes with any other
    unexpected word is marked `doubtful`, so that the dialogue asks again.
    """
    for candidate in candidates:
        other_commands = tuple(item for item in candidate.commands if item.kind != IntentKind.YES)
        if other_commands == candidate.commands:
            yield candidate
        elif other_intent := _remove_yes(candidate.intent):
            yield candidate._replace(intent=other_intent, commands=other_commands)
        elif is_plain_affirmative(text):
            yield candidate
        elif not _expresses_doubt(text):
            yield candidate._replace(needs_confirmation=True)


def _remove_yes(intent: Intent | None) -> Intent | None:
    if intent is None:
        return None
    following = _remove_yes(intent.then)
    return following if intent.kind == IntentKind.YES else replace(intent, then=following)


def _expresses_doubt(text: str) -> bool:
    has_doubt_word = not get_normalized_words("remark_words", "doubt_words").isdisjoint(split_words(text))
    return has_doubt_word or not _QUESTION_MARKS.isdisjoint(text)


@cache
def _get_affirmative_phrases() -> frozenset[tuple[str, ...]]:
    patterns = [compile_template("<beside_yes>")]
    for command in list_commands(list_topics()):
        if command.kind == IntentKind.YES:
            patterns += (
                *command.templates,
                *command.typed_templates,
                *(part for cue in command.keyword_rules for part in cue),
            )
    return frozenset(split_words(phrase) for pattern in patterns for phrase in iter_phrasings(pattern))
