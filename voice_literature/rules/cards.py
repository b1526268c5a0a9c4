"""Cards, half-suits and the decks."""

from collections.abc import Iterable, Mapping
from enum import IntEnum, StrEnum
from functools import cache, cached_property
from typing import NamedTuple

# Cards are built from integers so that half_suits of them iterate alike in every process,
# which keeps a seeded game the same from run to run.


class Suit(IntEnum):
    """The suits, in the order in which a hand is announced."""

    HEARTS = 1
    SPADES = 2
    CLUBS = 3
    DIAMONDS = 4
    NONE = 5  # the jokers


class Rank(IntEnum):
    TWO = 2
    THREE = 3
    FOUR = 4
    FIVE = 5
    SIX = 6
    SEVEN = 7
    EIGHT = 8
    NINE = 9
    TEN = 10
    JACK = 11
    QUEEN = 12
    KING = 13
    ACE = 14
    RED_JOKER = 15
    BLACK_JOKER = 16


SUITS = (Suit.HEARTS, Suit.SPADES, Suit.CLUBS, Suit.DIAMONDS)
RANKS = tuple(rank for rank in Rank if rank <= Rank.ACE)


@cache
def _format_code(rank: Rank, suit: Suit) -> str:
    """Cached, since each save formats every card of the deal and of its moves."""
    rank_code = str(rank.value) if rank <= Rank.TEN else rank.name[0]
    return rank_code + ("J" if suit is Suit.NONE else suit.name[0])


class Card(NamedTuple):
    rank: Rank
    suit: Suit

    @property
    def code(self) -> str:
        """The card's JSON notation: `2H`, `10S`, `QD`, `RJ`."""
        return _format_code(self.rank, self.suit)

    @staticmethod
    def from_code(code: str) -> Card:
        """Parse `code`, case-insensitively. Raises `KeyError` for an unknown code."""
        return _BY_CODE[code.strip().upper()]

    def __repr__(self) -> str:
        return self.code


JOKERS = (Card(Rank.RED_JOKER, Suit.NONE), Card(Rank.BLACK_JOKER, Suit.NONE))
ALL_CARDS = (*(Card(rank, suit) for suit in SUITS for rank in RANKS), *JOKERS)
_BY_CODE = {card.code: card for card in ALL_CARDS}


class HalfSuit(IntEnum):
    LOW_HEARTS = 1
    HIGH_HEARTS = 2
    LOW_SPADES = 3
    HIGH_SPADES = 4
    LOW_CLUBS = 5
    HIGH_CLUBS = 6
    LOW_DIAMONDS = 7
    HIGH_DIAMONDS = 8
    EIGHTS = 9
    SEVENS = 10

    @property
    def code(self) -> str:
        """The half-suit's JSON notation: `low hearts`, `eights`, `sevens`."""
        return self.name.lower().replace("_", " ")

    @staticmethod
    def from_code(code: str) -> HalfSuit:
        """Parse `code`, case-insensitively. Raises `KeyError` for an unknown code."""
        return HalfSuit["_".join(code.upper().split())]

    @staticmethod
    def from_suit(suit: Suit, *, high: bool) -> HalfSuit:
        return HalfSuit(2 * suit - 1 + high)

    @property
    def is_high(self) -> bool:
        return self % 2 == 0 and not self.has_jokers

    @property
    def has_jokers(self) -> bool:
        return self.suit is Suit.NONE

    @property
    def rank(self) -> Rank | None:
        """The rank that accompanies the jokers, or None for a low or high half-suit."""
        return {HalfSuit.EIGHTS: Rank.EIGHT, HalfSuit.SEVENS: Rank.SEVEN}.get(self)

    @property
    def suit(self) -> Suit:
        """`Suit.NONE` for a half-suit with the jokers."""
        return Suit((self + 1) // 2)


class Deck(StrEnum):
    NO_EIGHTS = "no-eights"
    NO_SEVENS = "no-sevens"
    NO_TWOS = "no-twos"
    JOKERS = "jokers"
    SEVENS_AND_JOKERS = "sevens-and-jokers"

    @property
    def joker_half_suit(self) -> HalfSuit | None:
        """The ninth half-suit, or None for a deck of 48 cards."""
        return {Deck.JOKERS: HalfSuit.EIGHTS, Deck.SEVENS_AND_JOKERS: HalfSuit.SEVENS}.get(self)

    @property
    def removed_rank(self) -> Rank:
        """The rank that is in no low or high half-suit."""
        ranks = {Deck.NO_SEVENS: Rank.SEVEN, Deck.SEVENS_AND_JOKERS: Rank.SEVEN, Deck.NO_TWOS: Rank.TWO}
        return ranks.get(self, Rank.EIGHT)

    @cached_property
    def half_suits(self) -> Mapping[HalfSuit, tuple[Card, ...]]:
        """The six cards of each half-suit, lowest first."""
        ranks = [rank for rank in RANKS if rank is not self.removed_rank]
        if self.removed_rank is Rank.SEVEN:
            ranks.insert(0, ranks.pop())
        half_suits = {
            HalfSuit.from_suit(suit, high=high): tuple(Card(rank, suit) for rank in half)
            for suit in SUITS
            for high, half in ((False, ranks[:6]), (True, ranks[6:]))
        }
        if self.joker_half_suit:
            half_suits[self.joker_half_suit] = (*(Card(self.removed_rank, suit) for suit in SUITS), *JOKERS)
        return half_suits

    @cached_property
    def half_suit_by_card(self) -> Mapping[Card, HalfSuit]:
        """Each card's half-suit. A card that is not in this deck is not a key."""
        return {card: half for half, cards in self.half_suits.items() for card in cards}

    @cached_property
    def cards(self) -> tuple[Card, ...]:
        return tuple(self.half_suit_by_card)

    def sort_cards(self, cards: Iterable[Card]) -> tuple[Card, ...]:
        """Return `cards` in the order in which a hand is announced."""
        card_set = set(cards)
        return tuple(card for card in self.cards if card in card_set)
