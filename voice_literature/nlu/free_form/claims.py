"""Parse free-form claims, and free-form answers in the claim dialogue."""

from collections.abc import Sequence
from itertools import pairwise

from voice_literature.nlu.free_form.assignments import extract_assignments, extract_cards
from voice_literature.nlu.free_form.chunking import ChunkedLine, PhraseChunk
from voice_literature.nlu.free_form.evidence import (
    FILLER_ROLES,
    ParsedMove,
    filter_by_role,
    find_side_remarks,
    has_ambiguous_modifier,
    is_copula,
    is_off_topic,
)
from voice_literature.nlu.free_form.vocabulary import PhraseRole
from voice_literature.nlu.grammar import get_word_list
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Intent
from voice_literature.nlu.slots import resolve_half_suit
from voice_literature.nlu.tokenization import get_normalized_words
from voice_literature.rules.cards import HalfSuit, Suit

_ASSIGNMENT_ROLES = FILLER_ROLES | {
    *(PhraseRole.PLAYER, PhraseRole.CARD, PhraseRole.RANK, PhraseRole.REST, PhraseRole.NEUTRAL),
    *(PhraseRole.HOLDS, PhraseRole.I_HOLD, PhraseRole.HELD_BY, PhraseRole.WEAK_REQUEST, PhraseRole.REQUEST),
}
_CLAIM_ROLES = _ASSIGNMENT_ROLES | {
    *(PhraseRole.HALF_SUIT, PhraseRole.SUIT, PhraseRole.HALF, PhraseRole.CLAIM, PhraseRole.CALL, PhraseRole.UNKNOWN)
}


def parse_claim(line: ChunkedLine, chunks: Sequence[PhraseChunk], context: Context) -> ParsedMove | None:
    """Return the claim that `chunks` express, or None if they express none."""
    if is_off_topic(line, chunks):
        return None
    side_remarks = [chunk for chunk in find_side_remarks(line, chunks) if chunk.role is not PhraseRole.I_HOLD]
    chunks = _remove_holder_hedges([chunk for chunk in chunks if chunk not in side_remarks])
    roles = {chunk.role for chunk in chunks}
    if not roles <= _CLAIM_ROLES or (side_remarks and not {PhraseRole.CLAIM, PhraseRole.HALF_SUIT} <= roles):
        return None
    half_suits = _extract_half_suits(chunks, context)
    has_claim_keyword = not roles.isdisjoint((PhraseRole.CLAIM, PhraseRole.CALL))
    if len(half_suits) != 1 or _is_claim_by_other_player(line, chunks):
        return _parse_bare_claim(line, chunks) if not half_suits else None
    [half_suit] = half_suits
    assignments = extract_assignments(line, chunks, half_suit, context.seat) or ()
    assignments = tuple(assignment for assignment in assignments if assignment.cards or assignment.rest)
    is_complete = any(p.rest for p in assignments) or sum(len(p.cards) for p in assignments) == 6
    is_explicit = PhraseRole.HALF_SUIT in roles or PhraseRole.HALF in roles
    if not has_claim_keyword and _has_trailing_claim_word(line, chunks):
        is_uncertain = PhraseRole.REQUEST in roles or PhraseRole.FUNCTION_WORD in roles
    elif not has_claim_keyword:
        # "Low spades: I have the two, and Victor has the rest" is a complete claim.
        first = next(chunk for chunk in chunks if chunk.role not in FILLER_ROLES)
        is_uncertain = first.role is not PhraseRole.HALF_SUIT
        if not is_complete or (is_uncertain and all(p.player != context.seat for p in assignments)):
            return None
    elif is_explicit or assignments:
        is_statement = PhraseRole.REQUEST in roles or any(is_copula(line, chunk) for chunk in chunks)
        is_uncertain = bool(side_remarks) or (is_statement and not assignments) or not (is_explicit or is_complete)
    else:
        return None
    needs_confirmation = is_uncertain or has_ambiguous_modifier(line, chunks)
    return ParsedMove(Intent(IntentKind.CLAIM, half_suit=half_suit, placings=assignments), needs_confirmation)


def parse_claim_answer(line: ChunkedLine, chunks: Sequence[PhraseChunk], context: Context) -> ParsedMove | None:
    """Parse an answer in the claim dialogue. Hedges are allowed, since a read-back follows."""
    roles = {chunk.role for chunk in chunks}
    if context.half_suit is None or not roles <= _ASSIGNMENT_ROLES | {PhraseRole.HEDGE}:
        return None
    assignments = extract_assignments(line, chunks, context.half_suit, context.seat)
    needs_confirmation = PhraseRole.HEDGE in roles and not line.typed
    return ParsedMove(Intent(IntentKind.PLACE, placings=assignments), needs_confirmation) if assignments else None


def _remove_holder_hedges(chunks: Sequence[PhraseChunk]) -> list[PhraseChunk]:
    """Drop hedges after the claim keyword: "I think Victor has the four" is then an assignment."""
    cue = next(iter(filter_by_role(chunks, PhraseRole.CLAIM, PhraseRole.CALL)), None)
    dropped = [
        hedge
        for hedge, after in pairwise(chunks)
        if cue and cue.start < hedge.start and hedge.role is PhraseRole.HEDGE
        if after.role in (PhraseRole.PLAYER, PhraseRole.I_HOLD, PhraseRole.HOLDS, PhraseRole.HELD_BY)
    ]
    return [chunk for chunk in chunks if chunk not in dropped]


def _extract_half_suits(chunks: Sequence[PhraseChunk], context: Context) -> set[HalfSuit]:
    """Return the half-suits named in one chunk, in two, or else implied by the assigned cards."""
    pairs = [(c.get_value("half"), c.get_value("suit")) for c in filter_by_role(chunks, PhraseRole.HALF_SUIT)]
    pairs = pairs or [
        (half.get_value("half"), suit.get_value("suit"))
        for half in filter_by_role(chunks, PhraseRole.HALF)
        for suit in filter_by_role(chunks, PhraseRole.SUIT)
    ]
    if pairs:
        return {resolve_half_suit(half, Suit[suit.upper()] if suit else None, context.deck) for half, suit in pairs}
    cards = extract_cards(
        filter_by_role(chunks, PhraseRole.CARD, PhraseRole.RANK), next(iter(_extract_suits(chunks)), None)
    )
    return {half for card in cards if (half := context.deck.half_suit_by_card.get(card))}


def _extract_suits(chunks: Sequence[PhraseChunk]) -> list[Suit]:
    return [Suit[(chunk.get_value("suit") or "").upper()] for chunk in filter_by_role(chunks, PhraseRole.SUIT)]


def _has_trailing_claim_word(line: ChunkedLine, chunks: Sequence[PhraseChunk]) -> bool:
    """Detect "small hearts, set", where the half-suit chunk has consumed the claim keyword."""
    *before, last = (chunk for chunk in chunks if chunk.role not in FILLER_ROLES)
    is_set = last.role is PhraseRole.HALF_SUIT and line.words[last.end - 1] in get_word_list("set_words")
    return is_set and all(chunk.role is PhraseRole.REQUEST for chunk in before)


def _is_claim_by_other_player(line: ChunkedLine, chunks: Sequence[PhraseChunk]) -> bool:
    """Detect "Victor, claim low hearts" and "Victor is calling low hearts"."""
    content_chunks = [chunk for chunk in chunks if chunk.role not in FILLER_ROLES | {PhraseRole.NEUTRAL}]
    cue = next(iter(filter_by_role(content_chunks, PhraseRole.CLAIM, PhraseRole.CALL)), None)
    if (
        cue is None
        or filter_by_role(chunks, PhraseRole.HOLDS)
        or line.words[cue.start] in get_normalized_words("first_person_words")
    ):
        return False
    return [chunk.role for chunk in content_chunks[: content_chunks.index(cue)]][-1:] == [PhraseRole.PLAYER]


def _parse_bare_claim(line: ChunkedLine, chunks: Sequence[PhraseChunk]) -> ParsedMove | None:
    """Parse a claim with no half-suit, which prompts "Which half-suit?". No other content is allowed."""
    roles, suits = {chunk.role for chunk in chunks} - FILLER_ROLES, set(_extract_suits(chunks))
    claim_words = {word for chunk in filter_by_role(chunks, PhraseRole.CLAIM) for word in line.get_words(chunk)}
    if not roles <= {PhraseRole.CLAIM, PhraseRole.SUIT, PhraseRole.NEUTRAL} or len(suits) > 1:
        return None
    has_demonstrative = any(line.words[chunk.start] in get_word_list("demonstratives") for chunk in chunks[1:])
    if has_demonstrative or claim_words.isdisjoint(get_word_list("claim_verbs")):
        return None
    return ParsedMove(Intent(IntentKind.CLAIM, suit=min(suits, default=None)), PhraseRole.NEUTRAL in roles)
