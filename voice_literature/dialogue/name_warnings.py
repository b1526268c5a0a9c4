"""Warnings about player names that the recognizer may confuse."""

from collections.abc import Sequence
from itertools import combinations

from rapidfuzz.distance import Levenshtein

from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlg.names import format_number, format_player_name
from voice_literature.nlu.grammar import get_word_list
from voice_literature.nlu.lexicon import build_player_aliases
from voice_literature.nlu.pronunciation import VocabularyPredicate, build_spoken_aliases
from voice_literature.nlu.tokenization import compute_phonetic_key


def check_player_names(names: Sequence[str], is_known_word: VocabularyPredicate | None = None) -> list[Message]:
    """Return warnings about `names`. Without `is_known_word`, check only phonetic similarity."""
    written_aliases = build_player_aliases(tuple(names))
    spoken_aliases = build_spoken_aliases(tuple(names), is_known_word) if is_known_word else written_aliases
    named_seats = [seat for seat, phrases in enumerate(written_aliases) if phrases]

    def format_warning(key: str, seat: int, **fields: object) -> Message:
        name = format_player_name(names[seat])
        return format_sentence(f"hearing.name.{key}", name=name, seat=format_number(seat), **fields)

    warnings = [
        format_warning("stand_in", seat, sound=spoken_aliases[seat][0])
        if spoken_aliases[seat]
        else format_warning("unknown", seat)
        for seat in named_seats
        if written_aliases[seat][0] not in spoken_aliases[seat]
    ]
    warnings += [
        format_warning("alike", first, other=format_player_name(names[other]), other_seat=format_number(other))
        for first, other in combinations(named_seats, 2)
        if _is_phonetically_similar(written_aliases[first][0], written_aliases[other][0])
    ]
    for seat in named_seats:
        for key, words in (("like_card", "entity_words"), ("like_command", "reserved_words")):
            similar_words = [
                word for word in get_word_list(words) if _is_phonetically_similar(written_aliases[seat][0], word)
            ]
            warnings += [format_warning(key, seat, word=word) for word in similar_words[:1]]
    return warnings


def _is_phonetically_similar(first: str, other: str) -> bool:
    sounds = compute_phonetic_key(first), compute_phonetic_key(other)
    shorter = min(map(len, sounds))
    return Levenshtein.distance(*sounds) <= (0 if shorter < 3 else 1 if shorter < 7 else 2)
