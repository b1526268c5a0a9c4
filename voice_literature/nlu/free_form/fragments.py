"""Free-form phrase fragments for the recognizer's grammar."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, reduce
from itertools import pairwise, product

from voice_literature.nlu.free_form.vocabulary import PhraseRole, get_role_patterns
from voice_literature.nlu.grammar import get_word_list, list_commands
from voice_literature.nlu.grammar_syntax import ChoicePattern, Pattern, RepeatPattern, SequencePattern, SlotPattern

type _Words = tuple[str, ...]
_GAP_TOKEN = "|"
"""Placeholder for a slot, or for a word that is excluded from the recognizer's grammar."""


def build_free_form_phrases(topics: tuple[str, ...]) -> list[str]:
    """Return a small set of phrases that covers every bigram of the keyword rules and polite phrases.

    Phrases exclude slots, so they bias no card or name.
    """
    patterns = [get_role_patterns()[PhraseRole.POLITENESS]]
    for command in list_commands(topics):
        patterns += [*command.recognizer_phrases, *(part for cue in command.keyword_rules for part in cue)]
    wordings = (" ".join(words) for pattern in patterns for words in _expand_covering(pattern))
    pieces = (tuple(piece.split()) for wording in wordings for piece in wording.split(_GAP_TOKEN))
    return [" ".join(piece) for piece in _filter_novel_phrases(pieces)]


@cache
def _expand_covering(pattern: Pattern) -> list[_Words]:
    """Return expansions that cover every first word, last word and bigram. The full set can be millions."""
    match pattern:
        case str():
            return [(_GAP_TOKEN if pattern in get_word_list("typed_only_words") else pattern,)]
        case SlotPattern():
            return [(_GAP_TOKEN,)]
        case SequencePattern(parts) if parts:
            return reduce(_join_covering, map(_expand_covering, parts))
        case ChoicePattern(options):
            return list(dict.fromkeys(words for option in options for words in _expand_covering(option)))
        case RepeatPattern(part):
            return _expand_covering(part)
        case _:
            return [()]


def _join_covering(heads: list[_Words], tails: list[_Words]) -> list[_Words]:
    """Concatenate so that every head, every tail and every boundary bigram occurs at least once."""
    by_last, by_first = defaultdict(list), defaultdict(list)
    for head in heads:
        by_last[head[-1:]].append(head)
    for tail in tails:
        by_first[tail[:1]].append(tail)
    # Represent each group by its shortest member.
    shortest_heads = [min(group, key=len) for group in by_last.values()]
    shortest_tails = [min(group, key=len) for group in by_first.values()]
    joined = [head + tail for head, tail in product(shortest_heads, shortest_tails)]
    joined += [head + shortest_tails[n % len(by_first)] for n, head in enumerate(heads)]
    joined += [shortest_heads[n % len(by_last)] + tail for n, tail in enumerate(tails)]
    # With an empty counterpart, a head or a tail is a complete phrase.
    joined += (heads if () in tails else []) + (tails if () in heads else [])
    return list(dict.fromkeys(joined))


def _filter_novel_phrases(phrases: Iterable[_Words]) -> list[_Words]:
    """Keep only the `phrases` that add a new word or bigram."""
    known_ngrams: set[_Words] = set()
    retained = []
    for words in phrases:
        if new_ngrams := {*zip(words), *pairwise(words)} - known_ngrams:
            known_ngrams |= new_ngrams
            retained.append(words)
    return retained
