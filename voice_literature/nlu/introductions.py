"""Extract a player's name from a typed introduction, such as "myself Raghavan"."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from voice_literature.nlu.classifier.model import load_intent_model
from voice_literature.nlu.grammar import compile_template, list_slot_values
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.parser import ParseCandidate, ParseCost
from voice_literature.nlu.phrasings import iter_phrasings
from voice_literature.nlu.tokenization import get_normalized_words, split_words, tokenize_line

MAX_NAME_WORDS = 3
"""A longer name needs confirmation, since it is probably a sentence."""


def refine_names(candidates: list[ParseCandidate], line: str) -> Iterator[ParseCandidate]:
    """Yield the `candidates` of the typed `line`, with only the name in the text of an introduction."""
    seen_intents = set()
    for candidate in _iter_refined(candidates, line):
        if candidate.intent not in seen_intents:
            seen_intents.add(candidate.intent)
            yield candidate


def _iter_refined(candidates: list[ParseCandidate], line: str) -> Iterator[ParseCandidate]:
    for candidate in candidates:
        intent = candidate.intent
        is_setting = intent.kind == IntentKind.SET and intent.option == "my_name"
        if not intent.text or not (is_setting or candidate.commands[0].topic == "naming"):
            yield candidate
            continue
        name = _strip_phrases(line)
        is_short = len(name.split()) <= MAX_NAME_WORDS and "?" not in line
        has_name_word = is_setting and not get_normalized_words("name_words").isdisjoint(split_words(line))
        is_name = is_short and (has_name_word or _is_probable_name(name))
        if is_name or not is_setting:
            # An improbable name keeps the cost of free text, so that the classifier may read it as a request.
            parse_cost = ParseCost() if is_name else candidate.parse_cost
            yield ParseCandidate(replace(intent, text=name), candidate.commands, parse_cost, False, not is_short)


def _strip_phrases(text: str) -> str:
    """Remove the longest `name_prefix` and `name_suffix` phrases that leave a word, and a final "'s"."""
    tokens = tokenize_line(text)
    while True:
        words = tuple(token.word for token in tokens)
        lengths = range(len(words) - 1, 0, -1)
        if length := next((n for n in lengths if words[:n] in _get_phrases("name_prefix")), 0):
            tokens = tokens[length:]
        elif length := next((n for n in lengths if words[-n:] in _get_phrases("name_suffix")), 0):
            tokens = tokens[:-length]
        else:
            name = text[tokens[0].start : tokens[-1].end]
            stem, apostrophe, suffix = name.rpartition("'")
            return stem if apostrophe and suffix in get_normalized_words("possessive_suffix") else name


def _is_probable_name(name: str) -> bool:
    """Return False for ordinary words, as in "call me later" or "I'm tired"."""
    known_words = load_intent_model().word_indices.keys() - set(list_slot_values("common_name"))
    return all(word.istitle() or known_words.isdisjoint(split_words(word)) for word in name.split())


@cache
def _get_phrases(rule: str) -> frozenset[tuple[str, ...]]:
    return frozenset(map(split_words, iter_phrasings(compile_template(f"<{rule}>"))))
