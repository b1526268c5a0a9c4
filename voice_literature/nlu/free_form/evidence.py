"""Predicates shared by the free-form ask and claim parsers.

A move needs positive evidence: its slots, with a request phrase or no other content. One commentary phrase, such as a
past tense or "should I", excludes it.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from voice_literature.nlu.free_form.chunking import ChunkedLine, PhraseChunk
from voice_literature.nlu.free_form.vocabulary import PhraseRole
from voice_literature.nlu.grammar import get_word_list
from voice_literature.nlu.intents import Intent
from voice_literature.nlu.tokenization import get_normalized_words

MAX_UNKNOWN_WORDS = 3
"""A sentence with more out-of-vocabulary words is off topic."""

FILLER_ROLES = frozenset(
    {PhraseRole.POLITENESS, PhraseRole.FUNCTION_WORD, PhraseRole.JOIN, PhraseRole.APOLOGY, PhraseRole.THANKED}
)
"""Roles that are allowed in any move, and are no evidence for or against it."""
_MOVE_KEYWORD_ROLES = frozenset({PhraseRole.REQUEST, PhraseRole.CLAIM, PhraseRole.CALL})


class ParsedMove(NamedTuple):
    intent: Intent
    needs_confirmation: bool


def filter_by_role(chunks: Sequence[PhraseChunk], *roles: PhraseRole) -> list[PhraseChunk]:
    return [chunk for chunk in chunks if chunk.role in roles]


def is_copula(line: ChunkedLine, chunk: PhraseChunk) -> bool:
    return chunk.role is PhraseRole.NEUTRAL and line.words[chunk.start] in get_normalized_words("copulas")


def is_move_prefix(chunks: Sequence[PhraseChunk]) -> bool:
    """Return whether a request or claim lacks its card or half-suit, or a half-suit lacks its claim."""
    roles = {chunk.role for chunk in chunks} - FILLER_ROLES
    return roles == {PhraseRole.HALF_SUIT} or (
        bool(_MOVE_KEYWORD_ROLES & roles) and roles <= _MOVE_KEYWORD_ROLES | {PhraseRole.PLAYER}
    )


def is_off_topic(line: ChunkedLine, chunks: Sequence[PhraseChunk]) -> bool:
    """Return whether the unknown words are too many, or mark a past tense or an opinion."""
    unknown_words = [line.words[chunk.start] for chunk in filter_by_role(chunks, PhraseRole.UNKNOWN)]
    content_chunks = (chunk for chunk in chunks if chunk.role not in FILLER_ROLES)
    return (
        len(unknown_words) > MAX_UNKNOWN_WORDS
        or any(word.endswith(get_word_list("past_endings")) for word in unknown_words)
        or any(map(str.isdigit, "".join(unknown_words)))
        or any(
            is_copula(line, verb) and after.role in _MOVE_KEYWORD_ROLES | {PhraseRole.UNKNOWN}
            for verb, after in pairwise(content_chunks)
        )
    )


def find_side_remarks(line: ChunkedLine, chunks: Sequence[PhraseChunk]) -> list[PhraseChunk]:
    """Return commentary in a separate clause, such as "I saw you take it", which does not exclude a move."""
    isolated_chunks = [chunk for chunk in chunks if is_isolated(line, chunks, chunk)]
    words = {word for chunk in isolated_chunks for word in line.get_words(chunk)}
    commentary = filter_by_role(isolated_chunks, PhraseRole.COMMENTARY, PhraseRole.HEDGE, PhraseRole.I_HOLD)
    return commentary if words.isdisjoint(get_word_list("reported_speech_words")) else []


def is_isolated(line: ChunkedLine, chunks: Sequence[PhraseChunk], chunk: PhraseChunk) -> bool:
    """Return whether punctuation separates `chunk` from every slot."""
    start = max((index for index in line.punctuation_indices if index <= chunk.start), default=0)
    end = min((index for index in line.punctuation_indices if index >= chunk.end), default=len(line.words))
    slots = filter_by_role(
        chunks, PhraseRole.PLAYER, PhraseRole.CARD, PhraseRole.RANK, PhraseRole.JOKER, PhraseRole.HALF_SUIT
    )
    return not any(start < slot.end and slot.start < end for slot in slots)


def has_ambiguous_modifier(line: ChunkedLine, chunks: Sequence[PhraseChunk]) -> bool:
    """Return whether unmatched words may alter the meaning: "the ace of spades tattoo", "hard to claim"."""
    is_governed = any(
        " ".join(line.get_words(before)) in get_word_list("governing_words")
        and after.role in _MOVE_KEYWORD_ROLES
        and after.start not in line.punctuation_indices
        for before, after in pairwise(chunks)
    )
    unknown_words = filter_by_role(chunks, PhraseRole.UNKNOWN)
    return is_governed or not all(is_isolated(line, chunks, chunk) for chunk in unknown_words)
