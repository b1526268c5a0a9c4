"""Parse free-form asks."""

from collections.abc import Sequence
from itertools import pairwise

from voice_literature.nlu.free_form.assignments import extract_cards
from voice_literature.nlu.free_form.chunking import ChunkedLine, PhraseChunk
from voice_literature.nlu.free_form.evidence import (
    FILLER_ROLES,
    ParsedMove,
    filter_by_role,
    find_side_remarks,
    has_ambiguous_modifier,
    is_copula,
    is_isolated,
    is_off_topic,
)
from voice_literature.nlu.free_form.vocabulary import PhraseRole
from voice_literature.nlu.grammar import get_word_list
from voice_literature.nlu.grammar_syntax import WordClass
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Intent
from voice_literature.rules.cards import Card, Suit

MIN_UNJOINED_LIST_LENGTH = 3
"""Two cards with no "and" between them may be an error and its correction."""

_ASK_ROLES = FILLER_ROLES | {
    *(PhraseRole.PLAYER, PhraseRole.CARD, PhraseRole.RANK, PhraseRole.SUIT, PhraseRole.HALF_SUIT, PhraseRole.JOKER),
    *(PhraseRole.REQUEST, PhraseRole.WEAK_REQUEST, PhraseRole.CALL, PhraseRole.NEUTRAL, PhraseRole.UNKNOWN),
}


def parse_ask(line: ChunkedLine, chunks: Sequence[PhraseChunk], context: Context) -> ParsedMove | None:
    """Return the ask that `chunks` express, or None if they express none."""
    if is_off_topic(line, chunks):
        return None
    chunks = _remove_false_start(chunks)
    side_remarks = find_side_remarks(line, chunks)
    if len(filter_by_role(chunks, PhraseRole.REQUEST)) > 1:  # "I think you have the nine, so hand it over."
        side_remarks += filter_by_role(chunks, PhraseRole.HEDGE)
    chunks = [chunk for chunk in chunks if chunk not in side_remarks]
    roles = {chunk.role for chunk in chunks}
    if not roles <= _ASK_ROLES or (side_remarks and not {PhraseRole.REQUEST, PhraseRole.PLAYER} <= roles):
        return None
    player_chunks = [c for c in filter_by_role(chunks, PhraseRole.PLAYER, PhraseRole.REQUEST) if c.get_value("player")]
    player_chunks = player_chunks or filter_by_role(chunks, PhraseRole.THANKED)
    players = {int(chunk.get_value("player") or 0) for chunk in player_chunks}
    cards = _extract_asked_cards(line, chunks, context)
    is_unspecified_joker = PhraseRole.JOKER in roles and roles.isdisjoint(
        (PhraseRole.CARD, PhraseRole.RANK, PhraseRole.SUIT)
    )
    if len(players) > 1 or not (cards or is_unspecified_joker):
        return None
    needs_confirmation = _needs_confirmation(line, chunks, player_chunks)
    if needs_confirmation is None or any(_is_third_person_mention(line, chunks, chunk) for chunk in player_chunks):
        return None
    needs_confirmation |= bool(side_remarks) or sum(chunk.is_fuzzy_match for chunk in chunks) > 1
    needs_confirmation |= 1 < len(cards) < MIN_UNJOINED_LIST_LENGTH and PhraseRole.JOIN not in roles
    player = min(players, default=None)
    if is_unspecified_joker:
        return ParsedMove(Intent(IntentKind.ASK, player, value="joker"), needs_confirmation)
    return ParsedMove(Intent(IntentKind.ASK, player, cards[0], more_cards=cards[1:]), needs_confirmation)


def _needs_confirmation(
    line: ChunkedLine, chunks: Sequence[PhraseChunk], player_chunks: list[PhraseChunk]
) -> bool | None:
    """Return whether the ask needs confirmation, or None if the evidence is too weak for an ask."""
    roles = {chunk.role for chunk in chunks}
    is_disbelief = line.words[chunks[-1].end - 1] in get_word_list("echo_markers")
    if PhraseRole.REQUEST in roles or {PhraseRole.CALL, PhraseRole.CARD} <= roles:
        return is_disbelief or has_ambiguous_modifier(line, chunks)
    if PhraseRole.CALL in roles:
        return True
    if PhraseRole.WEAK_REQUEST in roles:
        # Only punctuation distinguishes "Jane, got the ten?" from "Jane got the ten".
        is_addressed = line.has_question_mark or any({c.start, c.end} & line.punctuation_indices for c in player_chunks)
        return None if line.typed and not is_addressed else not is_addressed or PhraseRole.UNKNOWN in roles
    if is_disbelief:
        return None
    extras = filter_by_role(chunks, PhraseRole.NEUTRAL, PhraseRole.UNKNOWN)
    if not extras:
        return False
    if player_chunks and all(is_isolated(line, chunks, chunk) for chunk in extras):
        return PhraseRole.UNKNOWN in roles
    return True if player_chunks and (len(extras) == 1 or _is_player_then_card(line, chunks)) else None


def _is_player_then_card(line: ChunkedLine, chunks: Sequence[PhraseChunk]) -> bool:
    """Return whether `chunks` are a name, other words and a card, as with an unlisted request phrase."""
    first, *between, last = (chunk for chunk in chunks if chunk.role not in FILLER_ROLES)
    is_statement = any(is_copula(line, chunk) for chunk in between)
    is_addressed = first.end in line.punctuation_indices or not line.typed
    return (first.role, last.role) == (PhraseRole.PLAYER, PhraseRole.CARD) and is_addressed and not is_statement


def _remove_false_start(chunks: Sequence[PhraseChunk]) -> Sequence[PhraseChunk]:
    """Drop correction markers that only restart the phrasing, as in "Jane, can I, no, do you have…"."""
    content_chunks = [chunk for chunk in chunks if chunk.role not in (PhraseRole.FUNCTION_WORD, PhraseRole.CORRECTION)]
    gaps = [
        range(before.end, after.start)
        for before, after in pairwise(content_chunks)
        if after.role is PhraseRole.REQUEST or (before.role is PhraseRole.REQUEST and after.start > before.end + 1)
    ]
    dropped = [c for c in filter_by_role(chunks, PhraseRole.CORRECTION) if any(c.start in gap for gap in gaps)]
    return [chunk for chunk in chunks if chunk not in dropped]


def _is_third_person_mention(line: ChunkedLine, chunks: Sequence[PhraseChunk], player: PhraseChunk) -> bool:
    """Return True for "Jane's got the nine", and False for "I want Jane's nine"."""
    if any(request.end == player.start for request in filter_by_role(chunks, PhraseRole.REQUEST)):
        return False
    name_senses = [sense for sense in line.senses[player.start] if sense.labels[0] is WordClass.PLAYER]
    is_exact = any(not sense.cost for sense in name_senses)
    return bool(name_senses) and not is_exact and line.words[player.start].endswith("s")


def _extract_asked_cards(line: ChunkedLine, chunks: Sequence[PhraseChunk], context: Context) -> tuple[Card, ...]:
    parts = filter_by_role(chunks, PhraseRole.CARD, PhraseRole.RANK)
    suits = {chunk.get_value("suit") for chunk in filter_by_role(chunks, PhraseRole.SUIT, PhraseRole.HALF_SUIT)}
    if any(
        line.words[c.start - 1] in get_word_list("indefinite_determiners") for c in parts if c.role is PhraseRole.RANK
    ):
        return ()
    is_list = (
        line.punctuation_indices or filter_by_role(chunks, PhraseRole.JOIN) or len(parts) >= MIN_UNJOINED_LIST_LENGTH
    )
    if len(suits) > 1 or (len(parts) > 1 and not is_list):
        return ()
    # "The seven of" needs an explicit suit, so `last_card` must not supply one.
    is_bare = not any(line.words[part.end : part.end + 1] == ("of",) for part in parts)
    suit = context.last_card.suit if context.last_card and is_bare else None
    if suit_name := next(iter(suits), None):
        suit = Suit[suit_name.upper()]
    cards = extract_cards(parts, suit)
    if suit_name and (not cards or any(card.suit is not suit for card in cards)):
        return ()
    return tuple(dict.fromkeys(cards))
