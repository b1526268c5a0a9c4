"""Card sets as bitmasks: bit `i` is `deck.cards[i]`, so a half-suit is six consecutive bits."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from voice_literature.rules.cards import Card, Deck

type CardSet = int
type CardSetArray = NDArray[np.uint64]

HALF_SUIT_SIZE = 6
HALF_SUIT_MASKS: tuple[CardSet, ...] = tuple(0b111111 << HALF_SUIT_SIZE * half for half in range(9))
FIRST_CARDS_MASK: CardSet = sum(half & -half for half in HALF_SUIT_MASKS)
"""The first card of every half-suit."""
_CARD_BITS = 1 << np.arange(HALF_SUIT_SIZE, dtype=np.uint8)[:, None]


@cache
def get_card_indices(deck: Deck) -> Mapping[Card, int]:
    return {card: index for index, card in enumerate(deck.cards)}


def to_card_set(deck: Deck, cards: Iterable[Card]) -> CardSet:
    indices = get_card_indices(deck)
    return sum(1 << indices[card] for card in cards)


def iter_card_indices(cards: CardSet) -> Iterator[int]:
    """Yield the indices of the set bits of `cards`, lowest first."""
    while cards:
        lowest = cards & -cards
        yield lowest.bit_length() - 1
        cards ^= lowest


def expand_to_half_suits[Cards: (CardSet, CardSetArray)](cards: Cards) -> Cards:
    """Return the mask of every half-suit that intersects `cards`."""
    folded = cards | cards >> 3
    expanded: Cards = ((folded | folded >> 1 | folded >> 2) & FIRST_CARDS_MASK) * HALF_SUIT_MASKS[0]
    return expanded


def compute_union(card_sets: CardSetArray) -> CardSetArray:
    """Return the union of `card_sets` along the first axis."""
    union: CardSetArray = np.bitwise_or.reduce(card_sets)
    return union


def find_shared_cards(card_sets: CardSetArray) -> CardSetArray:
    """Return the cards that are in at least two of `card_sets` along the first axis."""
    once, twice = card_sets[0], np.zeros_like(card_sets[0])
    for cards in card_sets[1:]:
        once, twice = once | cards, twice | once & cards
    shared: CardSetArray = twice
    return shared


def unpack_card_sets(card_sets: CardSetArray, half_suit_count: int) -> NDArray[np.bool_]:
    """Return the bits of `card_sets`, with axes for half-suit and card inserted before the last axis."""
    bits: NDArray[np.bool_] = _split_half_suits(card_sets, half_suit_count)[..., None, :] & _CARD_BITS != 0
    return bits


def pack_card_sets(bits: NDArray[np.bool_]) -> CardSetArray:
    """Invert `unpack_card_sets`."""
    half_suits = (bits * _CARD_BITS).sum(-2, np.uint8)
    card_sets: CardSetArray = (half_suits << _get_shifts(half_suits.shape[-2])).sum(-2)
    return card_sets


def count_by_half_suit(card_sets: CardSetArray, half_suit_count: int) -> NDArray[np.uint8]:
    """Return the sizes of `card_sets`, with an axis for half-suit inserted before the last axis."""
    return np.bitwise_count(_split_half_suits(card_sets, half_suit_count) & HALF_SUIT_MASKS[0])


def _split_half_suits(card_sets: CardSetArray, half_suit_count: int) -> NDArray[np.uint8]:
    return (card_sets[..., None, :] >> _get_shifts(half_suit_count)).astype(np.uint8, order="C")


def _get_shifts(half_suit_count: int) -> CardSetArray:
    return np.arange(0, HALF_SUIT_SIZE * half_suit_count, HALF_SUIT_SIZE, dtype=np.uint64)[:, None]
