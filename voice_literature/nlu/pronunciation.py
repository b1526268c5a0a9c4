"""In-vocabulary substitutes for names that the speech model lacks."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from voice_literature.nlu.grammar import get_word_list
from voice_literature.nlu.lexicon import PlayerAliases, build_player_aliases
from voice_literature.nlu.tokenization import compute_phonetic_key, format_number_words, get_spelling_rules, split_words

type VocabularyPredicate = Callable[[str], bool]
"""Returns whether a word is in the speech model's vocabulary."""

MAX_SUBSTITUTES = 6
MAX_SPELLINGS = 60
MAX_WORD_LENGTH = 20

_SYLLABLE_PATTERN = re.compile("[^aeiou][aeiouy].|[cst]h[aeiouy]|[aeo](ck|ll|ng)")


def to_model_vocabulary(text: str, is_known_word: VocabularyPredicate) -> str:
    """Return the closest in-vocabulary phrase to `text`, or "" if there is none."""
    return next(iter(_find_phrase_substitutes(" ".join(split_words(text)), is_known_word)), "")


@lru_cache(maxsize=8)
def build_spoken_aliases(names: tuple[str, ...], is_known_word: VocabularyPredicate) -> PlayerAliases:
    """Return in-vocabulary aliases for `names`. No substitute is another player's name or a card word."""
    written_aliases = build_player_aliases(names)
    reserved_phrases = {phrase for phrases in written_aliases for phrase in phrases}
    card_words = set(get_word_list("entity_words"))
    return tuple(
        tuple(
            dict.fromkeys(
                variant
                for phrase in phrases
                for variant in _find_phrase_substitutes(phrase, is_known_word)
                if variant == phrase or (variant not in reserved_phrases and card_words.isdisjoint(variant.split()))
            )
        )
        for phrases in written_aliases
    )


def _find_phrase_substitutes(phrase: str, is_known_word: VocabularyPredicate) -> list[str]:
    """Return `phrase` if it is in the vocabulary, else the closest phrases that are."""
    variants = [_find_word_substitutes(word, is_known_word) for word in phrase.split()]
    if not variants or not all(variants):
        return []
    variant_indices = range(max(map(len, variants)))
    return [
        " ".join(options[variant_index % len(options)] for options in variants) for variant_index in variant_indices
    ]


def _find_word_substitutes(word: str, is_known_word: VocabularyPredicate) -> list[str]:
    if is_known_word(word):
        return [word]
    if word.isdecimal() and len(word) <= 3:
        return [format_number_words(int(word))[0]]
    if len(word) > MAX_WORD_LENGTH:
        return []
    variants = {
        variant for spelling in _generate_spellings(word) for variant in _iter_segmentations(spelling, is_known_word)
    }

    def compute_distance(variant: str) -> tuple[float, str]:
        phonetic_distance = Levenshtein.distance(compute_phonetic_key(variant), compute_phonetic_key(word))
        spelling_distance = Levenshtein.distance(variant.replace(" ", ""), word)
        return phonetic_distance + variant.count(" ") + spelling_distance / 3, variant

    return sorted(variants, key=compute_distance)[:MAX_SUBSTITUTES]


def _generate_spellings(word: str) -> list[str]:
    """Return `word` and other spellings with a similar pronunciation."""
    spellings = [word]
    for spelling in spellings:
        for pattern, replacement in get_spelling_rules("respellings"):
            for match in pattern.finditer(spelling):
                other = spelling[: match.start()] + replacement + spelling[match.end() :]
                if other not in spellings and len(spellings) < MAX_SPELLINGS:
                    spellings.append(other)
    return spellings


def _iter_segmentations(word: str, is_known_word: VocabularyPredicate, max_parts: int = 4) -> Iterator[str]:
    """Yield each split of `word` into at most `max_parts` in-vocabulary words."""
    if _is_pronounceable(word) and is_known_word(word):
        yield word
    elif max_parts > 1:
        for split_index in range(2, len(word) - 1):
            if _is_pronounceable(word[:split_index]) and is_known_word(word[:split_index]):
                yield from (
                    f"{word[:split_index]} {r}"
                    for r in _iter_segmentations(word[split_index:], is_known_word, max_parts - 1)
                )


def _is_pronounceable(piece: str) -> bool:
    """Return False for a short `piece` that the model would spell out letter by letter."""
    if piece in get_word_list("syllables"):
        return True
    return len(piece) > 3 or bool(_SYLLABLE_PATTERN.fullmatch(piece))
