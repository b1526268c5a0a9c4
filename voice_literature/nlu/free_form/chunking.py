"""Segment a line into role-labeled chunks, and apply the speaker's self-corrections."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from voice_literature.nlu.automaton import TagSequence
from voice_literature.nlu.free_form.spotting import PhraseSpotter, TokenSpan
from voice_literature.nlu.free_form.vocabulary import PhraseRole, get_free_form_vocabulary, get_role_patterns
from voice_literature.nlu.grammar import get_word_list
from voice_literature.nlu.grammar_syntax import SlotTag, WordClass
from voice_literature.nlu.lexicon import MatchCost, PlayerAliases, TokenSense, find_senses
from voice_literature.nlu.tokenization import WordToken, get_normalized_words, tokenize_line

MAX_REPETITION_WORDS = 4
MIN_TYPO_WORD_LENGTH = 5
DEFAULT_CHUNK_COST = 20
CHUNK_COSTS = {
    PhraseRole.PLAYER: 16,
    PhraseRole.COMMENTARY: 19,
    PhraseRole.REMARK: 18,
    PhraseRole.HALF: 28,
    PhraseRole.UNKNOWN: 55,
}
"""The cheapest segmentation wins, so a long phrase beats its parts and commentary beats a request."""

_PUNCTUATION = re.compile(r"[,.;:!?\N{EM DASH}\N{HORIZONTAL ELLIPSIS}]| - ")
_CARD_PARTS = (PhraseRole.CARD, PhraseRole.RANK, PhraseRole.SUIT)
_CORRECTABLE_ROLES = {
    PhraseRole.PLAYER: (PhraseRole.PLAYER,),
    PhraseRole.CARD: _CARD_PARTS,
    PhraseRole.RANK: (PhraseRole.CARD, PhraseRole.RANK),
    PhraseRole.SUIT: (PhraseRole.CARD, PhraseRole.HALF_SUIT, PhraseRole.SUIT),
    PhraseRole.HALF_SUIT: (PhraseRole.HALF_SUIT, PhraseRole.HALF, PhraseRole.SUIT),
    PhraseRole.HALF: (PhraseRole.HALF_SUIT, PhraseRole.HALF),
}
"""For each slot role, the roles that it can replace in a self-correction."""


class PhraseChunk(NamedTuple):
    """Tokens `start` to `end` (exclusive) of a line, labeled with a `role`."""

    role: PhraseRole
    start: int
    end: int
    tags: TagSequence = ()
    is_fuzzy_match: bool = False
    """One of its tokens matched as a typo."""
    is_ambiguous: bool = False
    """It matches another player or card equally well, as "Jan" matches Jane and Janet."""

    def get_value(self, field: str) -> str | None:
        """Return the last value tagged for `field`, or None."""
        tags = (tag for tag in reversed(self.tags) if isinstance(tag, SlotTag))
        return next((str(tag.value) for tag in tags if tag.field == field), None)


@dataclass(frozen=True, slots=True)
class ChunkedLine:
    """A segmented utterance or typed line, with hesitations and repetitions removed."""

    words: tuple[str, ...]
    senses: list[list[TokenSense]]
    chunks: tuple[PhraseChunk, ...]
    punctuation_indices: frozenset[int]
    """Indices of the tokens that follow punctuation."""
    replaced_indices: frozenset[int]
    """Indices of the tokens that a self-correction replaced."""
    typed: bool
    has_question_mark: bool

    def get_words(self, chunk: PhraseChunk) -> tuple[str, ...]:
        return self.words[chunk.start : chunk.end]

    def get_chunks_between(self, start: int, end: int) -> list[PhraseChunk]:
        return [chunk for chunk in self.chunks if start <= chunk.start and chunk.end <= end]


def split_into_chunks(text: str, player_aliases: PlayerAliases, *, typed: bool) -> ChunkedLine:
    tokens = _remove_disfluencies(tokenize_line(text))
    words = tuple(token.word for token in tokens)
    senses = [
        [sense for sense in token_senses if _is_likely_sense(sense, text, tokens, index)]
        for index, token_senses in enumerate(find_senses(text, tokens, player_aliases, typed, as_text=False))
    ]
    gaps = enumerate((text[one.end : other.start] for one, other in pairwise(tokens)), 1)
    punctuation_indices = frozenset(index for index, gap in gaps if _PUNCTUATION.search(gap))
    chunks, replaced_indices = _apply_corrections(_find_best_segmentation(senses))
    return ChunkedLine(words, senses, chunks, punctuation_indices, replaced_indices, typed, "?" in text)


def _remove_disfluencies(tokens: list[WordToken]) -> list[WordToken]:
    """Remove hesitations, and collapse immediately repeated token sequences."""
    retained: list[WordToken] = []
    for token in tokens:
        if token.word not in get_word_list("hesitations"):
            retained.append(token)
        for length in range(1, MAX_REPETITION_WORDS + 1):
            if [t.word for t in retained[-length:]] == [t.word for t in retained[-2 * length : -length]]:
                del retained[-2 * length : -length]
    return retained


def _is_likely_sense(sense: TokenSense, text: str, tokens: list[WordToken], index: int) -> bool:
    """Return whether `sense` is plausible with no template: a common word mostly matches only itself."""
    word = tokens[index].word
    if sense.labels[0] is WordClass.ANYTHING:
        return False
    if sense.cost in (0, MatchCost.ALIAS):
        return True
    if word not in _get_common_words():
        # Most short words are one edit from another, so "dare" is not a typo for "are".
        label = sense.labels[0]
        is_short = isinstance(label, str) and len(label) < MIN_TYPO_WORD_LENGTH
        return sense.cost < MatchCost.TYPO or not is_short or label in get_word_list("typo_targets")
    if sense.cost not in (MatchCost.SHORTHAND, MatchCost.HOMOPHONE):
        return False
    if sense.labels[0] is WordClass.PLAYER or word not in get_word_list("ambiguous_card_words"):
        return True
    _, start, end = tokens[index]
    neighbors = tokens[max(index - 1, 0) : index + 2]
    is_uppercase = index > 0 and text[start:end].isupper() and not text.isupper()
    is_next_to_symbol = any(not t.word.isalnum() and (t.end == start or t.start == end) for t in neighbors)
    return neighbors[-1].word in get_word_list("card_prepositions") or is_uppercase or is_next_to_symbol


@cache
def _get_common_words() -> frozenset[str]:
    return get_free_form_vocabulary() | get_normalized_words("garbage_words", "common_garbage_words")


@cache
def _get_role_spotter() -> PhraseSpotter:
    return PhraseSpotter(get_role_patterns().values(), get_word_list("adverbs"))


def _find_best_segmentation(senses: list[list[TokenSense]]) -> tuple[PhraseChunk, ...]:
    """Return the minimum-cost segmentation, by dynamic programming."""
    spans = _get_role_spotter().find_spans(senses)
    spans_by_end: list[list[tuple[PhraseRole, TokenSpan]]] = [[] for _ in senses]
    for role, phrase in get_role_patterns().items():
        for span in spans.get(phrase, ()):
            spans_by_end[span.end - 1].append((role, span))
    segmentations: list[tuple[int, tuple[PhraseChunk, ...]]] = [(0, ())]
    for index, matches in enumerate(spans_by_end):
        cost, role, span = min(
            (
                (segmentations[span.start][0] + CHUNK_COSTS.get(role, DEFAULT_CHUNK_COST) + span.cost, role, span)
                for role, span in (*matches, (PhraseRole.UNKNOWN, TokenSpan(index, index + 1)))
            ),
            key=lambda variant: variant[0],
        )
        tied_tags = {s.tags for r, s in matches if (r, s.start, s.cost) == (role, span.start, span.cost)}
        is_ambiguous = len(set(map(frozenset, tied_tags))) > 1
        chunk = PhraseChunk(role, span.start, span.end, span.tags, span.cost >= MatchCost.TYPO, is_ambiguous)
        segmentations.append((cost, (*segmentations[span.start][1], chunk)))
    return segmentations[-1][1]


def _apply_corrections(segmentation: tuple[PhraseChunk, ...]) -> tuple[tuple[PhraseChunk, ...], frozenset[int]]:
    """Let each slot after "no" or "sorry" replace the last compatible one. Also return the replaced indices."""
    chunks, replaced_indices = list(segmentation), set[int]()
    markers: list[int] = []
    for index, chunk in enumerate(segmentation):
        if chunk.role in (PhraseRole.APOLOGY, PhraseRole.CORRECTION):
            markers = [*markers, index] if markers[-1:] == [index - 1] else [index]
        if not markers or chunk.role not in _CORRECTABLE_ROLES:
            continue
        target_indices = [n for n in range(markers[0]) if chunks[n].role in _CORRECTABLE_ROLES[chunk.role]]
        if target_indices:
            replaced_chunk = chunks[target_indices[-1]]
            if replaced_chunk.role in (PhraseRole.CARD, PhraseRole.HALF_SUIT) and replaced_chunk.role is not chunk.role:
                chunks[index] = chunk._replace(role=replaced_chunk.role, tags=replaced_chunk.tags + chunk.tags)
            for n in (target_indices[-1], *markers):
                chunks[n] = PhraseChunk(PhraseRole.POLITENESS, segmentation[n].start, segmentation[n].end)
                replaced_indices.update(range(segmentation[n].start, segmentation[n].end))
    return tuple(chunks), frozenset(replaced_indices)
