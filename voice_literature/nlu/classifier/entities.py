"""Find the entities of a line, which are both classifier features and slot values."""

from collections.abc import Iterator, Sequence
from enum import StrEnum, auto
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from voice_literature.nlu.free_form.spotting import PhraseSpotter
from voice_literature.nlu.grammar import compile_template, get_word_table
from voice_literature.nlu.grammar_syntax import Pattern, SlotTag
from voice_literature.nlu.lexicon import MatchCost, PlayerAliases, find_senses
from voice_literature.nlu.tokenization import format_number_words, get_normalized_words, split_words, tokenize_line
from voice_literature.number_words import spell_cardinal, spell_ordinal

MAX_ORDINAL = 200
MAX_NUMBER_DIGITS = 6
MAX_NUMBER_WORDS = 5


class EntityType(StrEnum):
    """Of two entities that span the same tokens, the earlier type tags them."""

    PLAYER = auto()
    CARD = auto()
    HALF_SUIT = auto()
    SUIT = auto()
    NUMBER = auto()
    ORDINAL = auto()
    RANK = auto()


class Entity(NamedTuple):
    """Tokens `start` to `end` (exclusive) of a line, with the slot tags that they fill."""

    type: EntityType
    start: int
    end: int
    tags: tuple[SlotTag, ...]


class TaggedLine(NamedTuple):
    words: tuple[str, ...]
    """The normalized tokens. A player's name is the empty string."""
    types: tuple[EntityType | None, ...]
    """The entity type of each token."""
    entities: tuple[Entity, ...]
    """In line order. A number that is also a rank occurs as both."""


def tag_entities(line: str, player_aliases: PlayerAliases) -> TaggedLine:
    """Return the tokens of `line` and its entities. Of overlapping entities, the longest is kept."""
    line = " ".join(word for token in tokenize_line(line) for word in _spell_digits(token.word))
    tokens = tokenize_line(line)
    words = tuple(token.word for token in tokens)
    senses = [
        [sense for sense in token_senses if sense.cost in (0, MatchCost.ALIAS, MatchCost.PREFIX)]
        for token_senses in find_senses(line, tokens, player_aliases, typed=False)
    ]
    spans = _get_spotter().find_spans(senses)
    candidates = [
        Entity(entity_type, span.start, span.end, tuple(tag for tag in span.tags if isinstance(tag, SlotTag)))
        for entity_type, pattern in _get_patterns().items()
        for span in spans.get(pattern, ())
    ]
    candidates += _find_numbers(words)
    types: list[EntityType | None] = [None] * len(words)
    entities: dict[tuple[int, int, EntityType], Entity] = {}
    for entity in sorted(candidates, key=lambda item: (item.start - item.end, list(EntityType).index(item.type))):
        start, end = entity.start, entity.end
        if not any(types[start:end]):
            types[start:end] = [entity.type] * (end - start)
            entities[start, end, entity.type] = entity
        elif entity.type is EntityType.RANK and (start, end, EntityType.NUMBER) in entities:
            entities[start, end, entity.type] = entity
    masked_words = tuple("" if kind is EntityType.PLAYER else word for word, kind in zip(words, types, strict=True))
    return TaggedLine(masked_words, tuple(types), tuple(entities[key] for key in sorted(entities)))


def select_entities(line: TaggedLine, *types: EntityType) -> list[Entity]:
    """Return the entities of `types`, without those that the speaker negated or corrected."""
    negations, corrections = get_normalized_words("entity_negations"), get_normalized_words("correction_markers")
    entities = [
        entity
        for entity in line.entities
        if entity.type in types and negations.isdisjoint(line.words[max(entity.start - 1, 0) : entity.start])
    ]
    corrected = {one for one, other in pairwise(entities) if corrections & {*line.words[one.end : other.start]}}
    return [entity for entity in entities if entity not in corrected]


def _spell_digits(word: str) -> Sequence[str]:
    """Return the words of a number below 1000, such as "54" or "3rd", or else `word` alone."""
    digits = word.rstrip("".join(get_normalized_words("ordinal_suffixes")))
    suffix = word.removeprefix(digits)
    if not digits.isdecimal() or len(digits) > 3:
        return (word,)
    if suffix in get_normalized_words("ordinal_suffixes"):
        return split_words(spell_ordinal(int(digits)))
    return (word,) if suffix else format_number_words(int(digits))[0].split()


def _find_numbers(words: tuple[str, ...]) -> Iterator[Entity]:
    phrases = _get_number_phrases()
    for start, word in enumerate(words):
        if word.isdecimal() and len(word) <= MAX_NUMBER_DIGITS:
            yield Entity(EntityType.NUMBER, start, start + 1, (SlotTag("number", int(word)),))
        follows_number = words[max(start - 1, 0) : start] in phrases  # "Second" is a unit in "one second".
        for end in range(start + 1, min(start + MAX_NUMBER_WORDS, len(words)) + 1):
            entity_type, value = phrases.get(words[start:end], (None, 0))
            if entity_type and not (entity_type is EntityType.ORDINAL and follows_number):
                yield Entity(entity_type, start, end, (SlotTag("number", value),))


@cache
def _get_number_phrases() -> dict[tuple[str, ...], tuple[EntityType, int]]:
    cardinals = {form: number for number in range(1000) for form in format_number_words(number)}
    cardinals |= {spell_cardinal(number): number for number in range(1000, 10_000, 1000)}
    cardinals |= get_word_table("number_phrases")
    phrases = {split_words(form): (EntityType.NUMBER, number) for form, number in cardinals.items()}
    for number in range(1, MAX_ORDINAL):
        last_word = split_words(spell_ordinal(number))[-1]
        for form in format_number_words(number):
            phrases[(*form.split()[:-1], last_word)] = (EntityType.ORDINAL, number)
    return phrases


@cache
def _get_patterns() -> dict[EntityType, Pattern]:
    slots = {"player": "player", "card": "loose_card", "half_suit": "loose_half_suit", "suit": "suit", "rank": "rank"}
    return {EntityType(name): compile_template(f"{{{slot}}}") for name, slot in slots.items()}


@cache
def _get_spotter() -> PhraseSpotter:
    return PhraseSpotter(_get_patterns().values())
