"""Renders proofs as paged sentences. They reveal old asks, so never use them in an unfinished deal."""

from collections import deque
from collections.abc import Iterable
from itertools import groupby

from voice_literature.nlg.announcements import format_seat_names
from voice_literature.nlg.messages import (
    Message,
    format_list,
    format_phrase,
    format_sentence,
    join_messages,
    select_plural_key,
)
from voice_literature.nlg.names import format_half_suit, format_number, format_rank, format_ranks_of_suit
from voice_literature.practice.reasoning.proofs import InferenceRule, Proof, ProofStep
from voice_literature.rules.cards import Card, Suit
from voice_literature.rules.view import SeatSnapshot

SENTENCES_PER_PAGE = 3


class PagedExplanation:
    """A queue of sentences, delivered `SENTENCES_PER_PAGE` at a time."""

    def __init__(self, sentences: Iterable[Message] = ()) -> None:
        self._remaining = deque(sentences)

    def __bool__(self) -> bool:
        return bool(self._remaining)

    def pop_page(self) -> Message:
        """Remove and return the next sentences, with an offer of more if any remain."""
        if not self._remaining:
            return format_sentence("reasons.no_more")
        *leading, last = (self._remaining.popleft() for _ in range(min(SENTENCES_PER_PAGE, len(self._remaining))))
        if self._remaining:
            last = format_phrase("reasons.more", sentence=last.map_texts(lambda text: text.rstrip(".")))
        return join_messages(*leading, last)


def format_proof(proof: Proof, snapshot: SeatSnapshot, *, numbered: bool = False) -> list[Message]:
    """Format one sentence per step. If `numbered`, single events include their move number."""
    return [_format_step(step, snapshot, numbered) for step in proof]


def format_cards_by_suit(cards: Iterable[Card]) -> Message:
    """Format `cards` as in "the two and three of hearts, the ace of clubs"."""
    suits = []
    for suit, group in groupby(cards, lambda card: card.suit):
        ranks = format_list(format_rank(card.rank) for card in group)
        suit_phrase = ranks if suit is Suit.NONE else format_ranks_of_suit(ranks, suit)
        suits.append(format_phrase("coach.the", cards=suit_phrase))
    return join_messages(*suits, separator=", ")


def _format_step(step: ProofStep, snapshot: SeatSnapshot, numbered: bool) -> Message:
    cards = snapshot.rules.deck.sort_cards(step.cards)
    if step.reason is InferenceRule.NOT_HIDDEN:
        own_cards = [card for card in cards if card in snapshot.hand]
        moved_cards = [card for card in cards if card not in own_cards]
        key = "both" if own_cards and moved_cards else "own" if own_cards else "moved"
        return format_sentence(
            f"reasons.not_hidden.{key}", own=format_cards_by_suit(own_cards), moved=format_cards_by_suit(moved_cards)
        )
    message = format_phrase(
        f"reasons.{step.reason}",
        players=format_seat_names(step.seats, snapshot),
        cards=format_cards_by_suit(cards),
        it=format_phrase(select_plural_key("reasons.pronoun", len(cards))),
        half_suit=step.half_suit and format_half_suit(step.half_suit),
        size=format_phrase(select_plural_key("reasons.cards", step.number), count=format_number(step.number)),
    )
    if numbered and step.number and step.reason is not InferenceRule.NO_ROOM:
        return format_sentence("reasons.at_move", number=step.number, fact=message)
    if numbered and step.reason is InferenceRule.DENIED:
        # Otherwise it sounds like the answer to the move under review.
        return format_sentence("reasons.earlier", fact=message)
    return message.to_capitalized()
