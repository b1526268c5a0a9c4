"""Seat constants and move constructors for scripted deals."""

from collections.abc import Iterable

from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Ask, Claim, Move, Seat

YOU, JANE, VICTOR, PRIYA, THOMAS, HANNAH = range(6)


def parse_cards(codes: str) -> list[Card]:
    return [Card.from_code(code) for code in codes.split()]


def make_ask(by: Seat, code: str, of: Seat) -> Move:
    return Ask(by, Card.from_code(code), of)


def make_player_asks(codes: str, opponents: Iterable[Seat]) -> list[Move]:
    """List seat 0's asks for each card in `codes` from each of `opponents`."""
    return [Ask(YOU, card, of) for of in opponents for card in parse_cards(codes)]


def make_correct_claim(deal: Deal, by: Seat, half_suit: HalfSuit) -> Move:
    half_suit_cards = deal.board.rules.deck.half_suits[half_suit]
    return Claim(by, half_suit, {card: deal.find_holder(card) for card in half_suit_cards})
