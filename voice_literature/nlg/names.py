"""Display names of cards, half-suits, players and numbers."""

from collections.abc import Iterable

from voice_literature.nlg.messages import Message, format_list, format_phrase
from voice_literature.number_words import spell_cardinal
from voice_literature.rules.cards import Card, HalfSuit, Rank, Suit

MAX_SPELLED_NUMBER = 20
BRAILLE_NAME_CELLS = 9
"""Two names of this length, the longest card and an answer fill a 40-cell display."""


def format_rank(rank: Rank) -> Message:
    return format_phrase(f"words.rank.{rank.name.lower()}")


def format_suit(suit: Suit) -> Message:
    return format_phrase(f"words.suit.{suit.name.lower()}")


def format_card(card: Card) -> Message:
    if card.suit is Suit.NONE:
        return format_rank(card.rank)
    return format_ranks_of_suit(format_rank(card.rank), card.suit)


def format_ranks_of_suit(ranks: Message, suit: Suit) -> Message:
    """Format one or more `ranks` with their `suit`: "nine and ten of spades"."""
    pip = format_phrase(f"words.pip.{suit.name.lower()}")
    return format_phrase("words.card", rank=ranks, suit=format_suit(suit), pip=pip)


def format_half_suit(half_suit: HalfSuit) -> Message:
    if half_suit.has_jokers:
        return format_phrase(f"words.{half_suit.code}")
    return format_phrase("words.high" if half_suit.is_high else "words.low", suit=format_suit(half_suit.suit))


def format_card_in_half_suit(card: Card, half_suit: HalfSuit) -> Message:
    """Format `card` by its rank alone, if that identifies it within `half_suit`."""
    return format_card(card) if half_suit.has_jokers else format_rank(card.rank)


def format_cards_in_half_suit(cards: Iterable[Card], half_suit: HalfSuit) -> Message:
    return format_list(format_card_in_half_suit(card, half_suit) for card in cards)


def format_player_name(name: str) -> Message:
    return Message(name, name, name[:BRAILLE_NAME_CELLS].rstrip())


def format_number(number: int) -> Message:
    """Format a small `number` in words, except in braille, where digits are shorter."""
    spoken = spell_cardinal(number) if 0 <= number <= MAX_SPELLED_NUMBER else str(number)
    return Message(spoken, spoken, str(number))
