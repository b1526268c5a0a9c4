"""Parse free-form card lists and their assignment to holders."""

from collections.abc import Sequence

from voice_literature.nlu.free_form.chunking import ChunkedLine, PhraseChunk
from voice_literature.nlu.free_form.vocabulary import PhraseRole
from voice_literature.nlu.grammar import get_word_list
from voice_literature.nlu.intents import CardAssignment
from voice_literature.rules.cards import Card, HalfSuit, Rank, Suit
from voice_literature.rules.moves import Seat

_CARD_ROLES = (PhraseRole.CARD, PhraseRole.RANK, PhraseRole.REST)
_HOLDER_ROLES = (PhraseRole.PLAYER, PhraseRole.I_HOLD, PhraseRole.HELD_BY)


def extract_cards(parts: Sequence[PhraseChunk], suit: Suit | None) -> list[Card]:
    """Return the cards in `parts`, or [] if one has no suit.

    A bare rank takes the next suit named, else the previous, else `suit`.
    """
    suits = [part.get_value("suit") for part in parts]
    cards = []
    for index, part in enumerate(parts):
        rank = Rank[(part.get_value("rank") or "").upper()]
        suit_name = next(filter(None, (*suits[index:], *reversed(suits[:index]))), None)
        card_suit = Suit[suit_name.upper()] if suit_name else suit
        if rank > Rank.ACE:
            cards.append(Card(rank, Suit.NONE))
        elif card_suit is None or card_suit is Suit.NONE:
            return []
        else:
            cards.append(Card(rank, card_suit))
    return cards


def extract_assignments(
    line: ChunkedLine, chunks: Sequence[PhraseChunk], half_suit: HalfSuit, seat: Seat
) -> tuple[CardAssignment, ...] | None:
    """Return the assignments, or None unless each card has one unambiguous holder before or after it."""
    groups: list[tuple[PhraseChunk, list[PhraseChunk]]] = []
    preceding_holder: PhraseChunk | None = None
    pending_chunks: list[PhraseChunk] = []
    for chunk in chunks:
        if chunk.role in _CARD_ROLES:
            pending_chunks.append(chunk)
        elif chunk.role is PhraseRole.HELD_BY and pending_chunks:
            split_index = _find_list_boundary(line, pending_chunks) if preceding_holder else 0
            if split_index is None:
                return None
            groups += [(preceding_holder, pending_chunks[:split_index])] if preceding_holder else []
            groups.append((chunk, pending_chunks[split_index:]))
            preceding_holder, pending_chunks = None, []
        elif chunk.role in _HOLDER_ROLES or _is_self_reference(line, chunk):
            if pending_chunks:
                groups.append((preceding_holder or chunk, pending_chunks))
            preceding_holder, pending_chunks = ((chunk if preceding_holder or not pending_chunks else None), [])
    if pending_chunks and preceding_holder is None:
        return None
    groups += [(preceding_holder, pending_chunks)] if preceding_holder and (pending_chunks or not groups) else []
    assignments = [_build_assignment(holder, card_chunks, half_suit, seat) for holder, card_chunks in groups]
    return tuple(filter(None, assignments)) if all(assignments) else None


def _is_self_reference(line: ChunkedLine, chunk: PhraseChunk) -> bool:
    return " ".join(line.get_words(chunk)) in get_word_list("self_pronouns")


def _find_list_boundary(line: ChunkedLine, pending_chunks: list[PhraseChunk]) -> int | None:
    """Return the index where the second holder's cards start in "I have the two, the five is with Victor"."""
    if len(pending_chunks) == 1:
        return None
    if pending_chunks[0].role is PhraseRole.REST:
        return 1
    if len(pending_chunks) == 2 or pending_chunks[-1].role is PhraseRole.REST:
        return len(pending_chunks) - 1
    punctuated_indices = [
        index
        for index in range(1, len(pending_chunks))
        if not line.punctuation_indices.isdisjoint(
            range(pending_chunks[index - 1].end, pending_chunks[index].start + 1)
        )
    ]
    return punctuated_indices[0] if len(punctuated_indices) == 1 else None


def _build_assignment(
    holder: PhraseChunk, card_chunks: list[PhraseChunk], half_suit: HalfSuit, seat: Seat
) -> CardAssignment | None:
    parts = [chunk for chunk in card_chunks if chunk.role is not PhraseRole.REST]
    cards = extract_cards(parts, half_suit.suit)
    seat_value = holder.get_value("player")
    if len(cards) < len(parts):
        return None
    player = seat if seat_value is None else int(seat_value)
    return CardAssignment(player, tuple(dict.fromkeys(cards)), rest=len(parts) < len(card_chunks))
