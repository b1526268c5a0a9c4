"""Helpers that build claims and assert that a move is illegal."""

import pytest

from tests.support.matches import to_cards
from voice_literature.rules.cards import Deck
from voice_literature.rules.legality import IllegalMoveError
from voice_literature.rules.moves import Claim

LOW_HEARTS = "2H 3H 4H 5H 6H 7H"
HIGH_SPADES = "9S 10S JS QS KS AS"


def make_claim(by, codes, *holders):
    half_suit_cards = to_cards(codes)
    holders = holders * 6 if len(holders) == 1 else holders
    return Claim(
        by, Deck.NO_EIGHTS.half_suit_by_card[half_suit_cards[0]], dict(zip(half_suit_cards, holders, strict=True))
    )


def assert_rejected(deal, move):
    """Assert that `move` is illegal and leaves `deal` unchanged. Return the violation."""
    before = deal.hands, deal.board, list(deal.events)
    with pytest.raises(IllegalMoveError) as error:
        deal.play(move)
    assert (deal.hands, deal.board, deal.events) == before
    return error.value.fault
