"""The possible senses of each token: itself, a player, a number, or a misspelled word."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from voice_literature.nlu.free_form.vocabulary import get_free_form_vocabulary
from voice_literature.nlu.grammar import MAX_NUMBER, get_word_list, get_word_table, list_topics
from voice_literature.nlu.grammar_syntax import WordClass
from voice_literature.nlu.phrasings import get_vocabulary
from voice_literature.nlu.tokenization import (
    WordToken,
    compute_phonetic_key,
    fold_case,
    format_number_words,
    normalize_word,
    split_accented_words,
    split_words,
)
from voice_literature.rules.moves import Seat
from voice_literature.rules.names import LOCAL_PLAYER_NAME

type PlayerAliases = tuple[tuple[str, ...], ...]
"""For each seat, the phrases that refer to it by name."""

MIN_TYPO_LENGTH = 3
MIN_DOUBLE_TYPO_LENGTH = 6
MIN_UNRESTRICTED_TYPO_LENGTH = 8
MIN_NAME_SIMILARITY = 0.62


class MatchCost(IntEnum):
    """The cost of each kind of inexact match. The parse with the lowest total wins."""

    SHORTHAND = 1
    FILLER = 2
    ALIAS = 3
    CHAIN = 5
    HOMOPHONE = 8
    FUNCTION_WORD = 10
    PREFIX = 15
    TYPO = 20
    ANYTHING = 30
    TEXT = 45
    UNMATCHED = 100


class TokenSense(NamedTuple):
    labels: tuple[str | WordClass, ...]
    value: str | int = ""
    length: int = 1
    """The number of tokens that it consumes."""
    cost: int = 0


type _SensesByPhrase = Mapping[tuple[str, ...], list[TokenSense]]


def build_player_aliases(names: tuple[str, ...], *, keep_accents: bool = False) -> PlayerAliases:
    """Return each full name, and each of its words that is long enough to be a name."""
    split_name = split_accented_words if keep_accents else split_words
    function_words = get_word_list("function_words")

    def build_aliases(name: str) -> tuple[str, ...]:
        parts = [word for word in split_name(name) if len(word) > 2 and word not in function_words]
        return tuple(dict.fromkeys((" ".join(split_name(name)), *parts)))

    return tuple(() if name == LOCAL_PLAYER_NAME else build_aliases(name) for name in names)


def format_seat_aliases(seat: Seat) -> list[str]:
    return [form.format(format_number_words(seat)[0]) for form in get_word_table("seat")["forms"]]


def get_name_words(player_aliases: PlayerAliases) -> frozenset[str]:
    """Return each word of each alias."""
    return frozenset(word for phrases in player_aliases for phrase in phrases for word in phrase.split())


@lru_cache(maxsize=16)
def get_entity_words(player_aliases: PlayerAliases) -> set[str]:
    """Return the words that name a card or a player. A valid parse leaves none unmatched."""
    names = split_words(" ".join(get_name_words(player_aliases)))
    return {*get_word_list("entity_words"), *names} - set(get_word_list("function_words"))


def find_senses(
    line: str, tokens: list[WordToken], player_aliases: PlayerAliases, typed: bool, *, as_text: bool = True
) -> list[list[TokenSense]]:
    """Return the senses that start at each token. With `as_text`, typed tokens also match free text."""
    words = tuple(token.word for token in tokens)
    tables = (_build_common_senses(typed), _build_player_senses(player_aliases, typed))
    max_length = max(5, *(len(phrase) for phrase in tables[1]), 0)
    senses_by_index = []
    for index, word in enumerate(words):
        senses = [
            sense
            for end in range(index + 1, min(index + max_length, len(words)) + 1)
            for table in tables
            for sense in table.get(words[index:end], ())
        ]
        if (
            word in get_word_list("uppercase_only_shorthand")
            and not line[tokens[index].start : tokens[index].end].isupper()
        ):
            senses = [sense for sense in senses if sense.cost != MatchCost.SHORTHAND]
        if typed:
            senses = _prefer_exact_names(senses, line, tokens[index:], player_aliases)
            senses += _find_fuzzy_senses(word, player_aliases, is_known=bool(senses))
            senses += [
                TokenSense((WordClass.TEXT,), line[tokens[index].start : last.end], length, MatchCost.TEXT)
                for length, last in enumerate(tokens[index:] if as_text else (), 1)
            ]
        else:
            senses += _match_names_phonetically(words[index:], player_aliases)
        senses_by_index.append(
            [TokenSense((word,)), TokenSense((WordClass.ANYTHING,), cost=MatchCost.ANYTHING), *senses]
        )
    return senses_by_index


def _prefer_exact_names(
    senses: list[TokenSense], line: str, tokens: list[WordToken], player_aliases: PlayerAliases
) -> list[TokenSense]:
    """If `tokens` begin with one name's exact accents, drop the names that match without them."""

    def is_exact(sense: TokenSense) -> bool:
        words = (fold_case(line[start:end]) for _, start, end in tokens[: sense.length])
        return not sense.cost and " ".join(words) in player_aliases[int(sense.value)]

    player_senses = [sense for sense in senses if sense.labels[0] is WordClass.PLAYER]
    exact_lengths = {sense.length for sense in player_senses if is_exact(sense)}
    inexact = [s for s in player_senses if s.length in exact_lengths and not is_exact(s)]
    return [sense for sense in senses if sense not in inexact]


@cache
def _build_common_senses(typed: bool) -> _SensesByPhrase:
    table = defaultdict(list)
    for number in range(MAX_NUMBER + 1):
        for variant in (*format_number_words(number), str(number)):
            words = tuple(variant.split())
            table[words].append(TokenSense((WordClass.NUMBER,), number, len(words)))
    for number in range(20):
        table[(str(number),)].append(TokenSense((format_number_words(number)[0],)))
    for group in get_word_table("homophones")["groups"]:
        meanings = [TokenSense((word,)) for word in split_words(group)]
        meanings += [sense for word in split_words(group) for sense in table[(word,)]]
        for word in split_words(group):
            table[(word,)] += [sense._replace(cost=MatchCost.HOMOPHONE) for sense in meanings]
    for word, aliases in get_word_table("aliases").items():
        for alias in aliases.split():
            table[(alias,)].append(TokenSense((word,), cost=MatchCost.ALIAS))
    if typed:
        for short, labels in _iter_abbreviations():
            table[(short,)].append(TokenSense(labels, cost=MatchCost.SHORTHAND))
    return dict(table)


def _iter_abbreviations() -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each abbreviation with its words, including compounds such as 9s, sk and lh."""
    short = get_word_table("shorthand")
    for table in short.values():
        yield from ((letters, split_words(words)) for letters, words in table.items())
    for letter, suit in short["suit"].items():
        for letters, word in (short["rank"] | short["half"]).items():
            yield letters + letter, (word, suit)
        for letters, word in short["rank"].items():
            yield letter + letters, (word, suit)


@lru_cache(maxsize=16)
def _build_player_senses(player_aliases: PlayerAliases, typed: bool) -> _SensesByPhrase:
    table = defaultdict(list)
    for seat, phrases in enumerate(player_aliases):
        digits = [form.format(seat) for form in get_word_table("seat")["forms"]]
        for index, phrase in enumerate((*phrases, *format_seat_aliases(seat), *digits)):
            words = split_words(phrase)
            # "Mary" matches the player Mary at a lower cost than Mary Ann.
            cost = MatchCost.PREFIX if 0 < index < len(phrases) and phrase in phrases[0].split() else 0
            table[words].append(TokenSense((WordClass.PLAYER,), seat, len(words), cost))
            if len(words) == 1:
                table[(words[0] + get_word_list("possessive_suffix")[0],)].append(
                    TokenSense((WordClass.PLAYER,), seat, 1, MatchCost.PREFIX)
                )
            for homophone in () if typed else get_word_table("name_homophones").get(phrase, "").split():
                table[(homophone,)].append(TokenSense((WordClass.PLAYER,), seat, 1, MatchCost.HOMOPHONE))
    return dict(table)


def _match_names_phonetically(words: tuple[str, ...], player_aliases: PlayerAliases) -> Iterator[TokenSense]:
    """Yield phonetic matches for multi-part aliases, which are often recognized as similar words."""
    multipart_aliases = [(seat, phrases) for seat, phrases in enumerate(player_aliases) if " " in "".join(phrases)]
    for length in range(1, min(len(words), 5) + 1) if multipart_aliases else ():
        if words[length - 1] in get_word_list("entity_words"):
            return
        phonetic_key = compute_phonetic_key(" ".join(words[:length]))
        for seat, phrases in multipart_aliases:
            similarity = max(
                Indel.normalized_similarity(phonetic_key, compute_phonetic_key(variant)) for variant in phrases
            )
            if similarity >= MIN_NAME_SIMILARITY and len(phonetic_key) > MIN_TYPO_LENGTH:
                yield TokenSense((WordClass.PLAYER,), seat, length, MatchCost.TYPO)


def _find_fuzzy_senses(word: str, player_aliases: PlayerAliases, is_known: bool) -> list[TokenSense]:
    """Return the senses of which the typed `word` may be a prefix or a typo."""
    names = [(normalize_word(name), seat) for seat, phrases in enumerate(player_aliases) for name in phrases]
    fuzzy_senses = [
        TokenSense((WordClass.PLAYER,), seat, cost=MatchCost.PREFIX)
        for name, seat in names
        if name.startswith(word) and word not in get_word_list("function_words")
    ]
    if is_known or word in _get_typed_vocabulary() or len(word) < MIN_TYPO_LENGTH:
        return fuzzy_senses
    max_edits = 1 if len(word) < MIN_DOUBLE_TYPO_LENGTH else 2
    for name, seat in names:
        if (edit_count := OSA.distance(word, name)) <= max_edits:
            fuzzy_senses.append(TokenSense((WordClass.PLAYER,), seat, cost=edit_count * MatchCost.TYPO))
    near_matches = process.extract(
        word, _get_typed_vocabulary(), scorer=OSA.distance, score_cutoff=max_edits, limit=None
    )
    # Two edits turn many common words into command words: "channel" into "cancel".
    corrections = [
        (other, int(edit_count) * MatchCost.TYPO)
        for other, edit_count, _ in near_matches
        if edit_count == 1 or len(word) >= MIN_UNRESTRICTED_TYPO_LENGTH or other in get_word_list("entity_words")
    ]
    corrections += [(other, MatchCost.TYPO) for other in _get_typed_vocabulary() if other.startswith(word)]
    if word in get_free_form_vocabulary():  # "Gave" is not a typo for "give"; "fine" may be for "nine".
        corrections = [(other, cost) for other, cost in corrections if other in get_word_list("entity_words")]
    for other, cost in corrections:
        numbers = [sense for sense in _build_common_senses(False).get((other,), ()) if not sense.cost]
        fuzzy_senses += [sense._replace(cost=cost) for sense in (TokenSense((other,)), *numbers)]
    return fuzzy_senses


@cache
def _get_typed_vocabulary() -> tuple[str, ...]:
    words = (
        *get_vocabulary(list_topics(), typed=True),
        *get_word_list("fillers"),
        *split_words(" ".join(format_seat_aliases(0))),
    )
    return tuple(sorted({normalize_word(word) for word in words}))
