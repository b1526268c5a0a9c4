"""Answers about the player's own hand: held, missing and askable cards."""

from collections.abc import Iterable
from dataclasses import replace

from voice_literature.nlg.messages import Message, format_list, format_phrase, format_sentence, join_messages
from voice_literature.nlg.names import format_card, format_card_in_half_suit, format_half_suit, format_suit
from voice_literature.nlg.refusals import format_absent_half_suit
from voice_literature.nlu.intents import Intent
from voice_literature.rules.cards import Card, Deck, HalfSuit, Rank
from voice_literature.rules.legality import list_askable_cards
from voice_literature.rules.view import SeatSnapshot


def format_cards_by_half_suit(cards: Iterable[Card], deck: Deck) -> Message:
    """Format `cards` in deck order, grouped by half-suit: "Low hearts: two, three, five." """
    card_set = set(cards)
    holdings = {
        half: held_cards
        for half, members in deck.half_suits.items()
        if (held_cards := [card for card in members if card in card_set])
    }
    message = join_messages(*(_format_holding(half, held_cards) for half, held_cards in holdings.items()))
    short_texts = (" ".join(format_card(card).short or "" for card in held_cards) for held_cards in holdings.values())
    return replace(message, short=", ".join(short_texts))


def format_hand(intent: Intent, snapshot: SeatSnapshot) -> Message:
    """Describe the hand, or only the card, rank, suit or half-suit that `intent` names."""
    deck = snapshot.rules.deck
    if intent.card:
        key = "answers.holds" if intent.card in snapshot.hand else "table.claim.not_own"
        return format_sentence(key, card=format_card(intent.card))
    if intent.rank and not (intent.half_suit or intent.suit):
        return _format_cards_of_rank(intent.rank, snapshot)
    half_suits = _select_half_suits(intent, snapshot)
    cards = [
        card
        for card in snapshot.hand
        if deck.half_suit_by_card[card] in half_suits or (card.suit is intent.suit and not intent.half_suit)
    ]
    if cards:
        return format_cards_by_half_suit(cards, deck)
    if intent.half_suit:
        return format_sentence("answers.none_of", cards=format_half_suit(intent.half_suit))
    if intent.suit:
        return format_sentence("answers.none_of", cards=format_suit(intent.suit))
    return format_sentence("answers.no_cards")


def format_missing_cards(intent: Intent, snapshot: SeatSnapshot) -> Message:
    deck = snapshot.rules.deck
    half_suits = _select_half_suits(intent, snapshot)
    if not half_suits:
        return format_absent_half_suit(intent.half_suit, deck)
    if not (intent.half_suit or intent.suit):
        half_suits = [half for half in half_suits if not snapshot.hand.isdisjoint(deck.half_suits[half])]
    parts = [_format_missing_in_half_suit(half, snapshot) for half in half_suits]
    return join_messages(*parts) if parts else format_sentence("answers.no_cards")


def format_askable_cards(intent: Intent, snapshot: SeatSnapshot) -> Message:
    missing_cards = set(list_askable_cards(snapshot.board, snapshot.hand)) - snapshot.hand
    if not snapshot.hand:
        return format_sentence("answers.no_cards")
    if not snapshot.board.get_opponents_with_cards(snapshot.seat):
        return format_sentence("refusals.asking_over")
    if not missing_cards:
        return format_sentence("answers.only_whole")
    bluff = format_sentence("answers.may_bluff") if snapshot.rules.bluffing else None
    return join_messages(
        format_sentence("answers.askable"), format_cards_by_half_suit(missing_cards, snapshot.rules.deck), bluff
    )


def _format_holding(half_suit: HalfSuit, held_cards: list[Card]) -> Message:
    names = [format_card_in_half_suit(card, half_suit) for card in held_cards]
    return format_sentence(
        "answers.holding",
        half_suit=format_half_suit(half_suit),
        cards=join_messages(*names, separator=", "),
        suit=format_half_suit(half_suit) if half_suit.has_jokers else format_suit(half_suit.suit),
        ranks=" ".join(name.brief for name in names),
    )


def _select_half_suits(intent: Intent, snapshot: SeatSnapshot) -> list[HalfSuit]:
    return [
        half
        for half in snapshot.rules.deck.half_suits
        if intent.half_suit in (None, half) and intent.suit in (None, half.suit)
    ]


def _format_cards_of_rank(rank: Rank, snapshot: SeatSnapshot) -> Message:
    held_cards = [format_card(card) for card in snapshot.rules.deck.sort_cards(snapshot.hand) if card.rank is rank]
    if held_cards:
        return format_sentence("answers.holds", card=format_list(held_cards))
    return format_sentence("answers.none_of", cards=format_phrase(f"words.ranks.{rank.name.lower()}"))


def _format_missing_in_half_suit(half_suit: HalfSuit, snapshot: SeatSnapshot) -> Message:
    name = format_half_suit(half_suit)
    missing_cards = [card for card in snapshot.rules.deck.half_suits[half_suit] if card not in snapshot.hand]
    if half_suit not in snapshot.board.remaining_half_suits:
        return format_sentence("refusals.already_claimed", half_suit=name)
    if not missing_cards:
        return format_sentence("events.prompt.whole", half_suit=name)
    cards = format_list(format_card_in_half_suit(card, half_suit) for card in missing_cards)
    return format_sentence("answers.missing", half_suit=name, cards=cards)
