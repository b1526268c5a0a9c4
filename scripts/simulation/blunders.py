"""Plants one blunder in a deal between strong bots. Blunders are defined by deduction, without the evaluator."""

from collections.abc import Callable
from random import Random

from voice_literature.bots.beliefs import CardBeliefs
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import choose_move
from voice_literature.rules.deal import Deal
from voice_literature.rules.legality import legal_asks
from voice_literature.rules.moves import Ask, Claim, Move
from voice_literature.rules.ruleset import STANDARD
from voice_literature.rules.view import View

_MIN_EXPOSED_CARDS = 4


def list_wrong_claims(view: View, beliefs: CardBeliefs) -> list[Move]:
    """List claims that misplace one card of a half-suit that the seat could claim for certain."""
    return [
        Claim(0, claim.half_suit, {**claim.holders, card: (holder + 2) % len(view.board.counts)})
        for claim in beliefs.list_certain_claims(0)
        for card, holder in claim.holders.items()
        if holder
    ]


def list_abandoned_half_suits(view: View, beliefs: CardBeliefs) -> list[Move]:
    """List asks that leave a half-suit that the seat could collect for certain, to an opponent who could too."""
    public, moves = CardBeliefs.from_public_view(view), list[Move]()
    for cards in view.rules.deck.half_suits.values():
        holders = [beliefs.get_known_holder(card) for card in cards]
        is_exposed = all(
            public.get_known_holder(card) is not None for card in cards if beliefs.get_known_holder(card) in (0, 2, 4)
        )
        if None not in holders and 0 in holders and is_exposed:
            moves += [ask for ask in _list_unlikely_asks(view, beliefs) if ask.of in holders and ask.card not in cards]
    return moves


def list_dangerous_asks(view: View, beliefs: CardBeliefs) -> list[Move]:
    """List unlikely asks of an opponent who can take many of the team's cards, while another is known to take none."""
    public, half_suit_by_card = CardBeliefs.from_public_view(view), view.rules.deck.half_suit_by_card
    exposed = [card for seat in view.board.get_team_seats(0) for card in public.get_known_cards(seat)]
    danger = {
        seat: sum(beliefs.evaluate_half_suit_presence(seat, half_suit_by_card[card]) == "sure" for card in exposed)
        for seat in view.board.get_opponents_with_cards(0)
    }
    asks = _list_unlikely_asks(view, beliefs) if 0 in danger.values() else []
    return [ask for ask in asks if danger[ask.of] >= _MIN_EXPOSED_CARDS]


BLUNDER_KINDS: dict[str, Callable[[View, CardBeliefs], list[Move]]] = {
    "wrong claim": list_wrong_claims,
    "abandoned half-suit": list_abandoned_half_suits,
    "dangerous ask": list_dangerous_asks,
}


def play_deal_with_blunder(kind: str, seed: int) -> tuple[Deal, int | None]:
    """Play a deal in which seat 0 makes the first blunder of `kind` that it can. Return it and that move's number."""
    rng, move_number = Random(f"{seed} {kind}"), None
    deal = Deal.shuffled(STANDARD, 6, rng)
    while not deal.finished:
        view = deal.view(deal.board.actor)
        can_blunder = move_number is None and view.seat == 0 and view.board.passer is None
        if blunders := BLUNDER_KINDS[kind](view, CardBeliefs.from_view(view)) if can_blunder else []:
            deal.play(rng.choice(blunders))
            move_number = len(deal.events)
        else:
            deal.play(choose_move(view, Level.STRONG, seed))
    return deal, move_number


def _list_unlikely_asks(view: View, beliefs: CardBeliefs) -> list[Ask]:
    """List the asks for a card that is not known to be with the target, and that at least three seats may hold."""
    asks = legal_asks(0, view.board, view.hand)
    return [ask for ask in asks if len(holders := beliefs.get_possible_holders(ask.card)) >= 3 or ask.of not in holders]
