"""Per-team counts that characterize a play style."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple, dataclass

from voice_literature.bots.beliefs import CardBeliefs, Certainty
from voice_literature.bots.bitsets import expand_to_half_suits, to_card_set
from voice_literature.bots.constraints import PublicConstraints
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Asked, Claimed, Team, get_move, get_team
from voice_literature.rules.view import View


@dataclass(frozen=True, slots=True)
class PlayStatistics:
    asks: int = 0
    switches: int = 0
    """Asks that left the half-suit of the asker's previous ask, though one there could have hit."""
    asked_back: int = 0
    """Asks of the player who last asked the asker."""
    bluffs: int = 0
    overlooked_low: int = 0
    """Misses by a player who could have asked for a low card that an opponent was seen to take."""
    overlooked_high: int = 0
    unproved_claims: int = 0

    def __add__(self, other: PlayStatistics) -> PlayStatistics:
        return PlayStatistics(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @staticmethod
    def from_deal(deal: Deal, team: Team) -> PlayStatistics:
        replay = Deal(deal.board.rules, deal.dealt, deal.initial_board.turn)
        constraints, counts = PublicConstraints(deal.board.rules, len(deal.dealt)), Counter[str]()
        for event in deal.events:
            move = get_move(event)
            if get_team(move.by) == team and isinstance(event, Asked):
                counts.update(_classify_ask(event, replay.view(move.by), constraints))
            elif get_team(move.by) == team and isinstance(event, Claimed):
                certainty = CardBeliefs.from_view(replay.view(move.by), constraints).evaluate_holders(
                    event.claim.holders
                )
                counts["unproved_claims"] += certainty is not Certainty.SURE
            constraints.observe_event(replay.play(move))
        return PlayStatistics(**counts)


def _can_hit_in(half_suit: HalfSuit, view: View, constraints: PublicConstraints) -> bool:
    """Return whether the seat holds part of `half_suit` and an opponent may publicly hold another card of it."""
    cards = view.rules.deck.half_suits[half_suit]
    missing_cards = to_card_set(view.rules.deck, (card for card in cards if card not in view.hand))
    return not view.hand.isdisjoint(cards) and any(
        missing_cards & (constraints.revealed[opponent] | constraints.hidden & ~constraints.excluded[opponent])
        for opponent in view.board.get_opponents_with_cards(view.seat)
    )


def _classify_ask(asked: Asked, view: View, constraints: PublicConstraints) -> Iterator[str]:
    """Yield the names of the `PlayStatistics` fields that `asked` increments."""
    deck, ask = view.rules.deck, asked.ask
    earlier_asks = [event.ask for event in reversed(view.events) if isinstance(event, Asked)]
    previous_half_suit = next(
        (deck.half_suit_by_card[other.card] for other in earlier_asks if other.by == ask.by), None
    )
    yield "asks"
    if (
        previous_half_suit
        and previous_half_suit is not deck.half_suit_by_card[ask.card]
        and _can_hit_in(previous_half_suit, view, constraints)
    ):
        yield "switches"
    if ask.of == next((other.by for other in earlier_asks if other.of == ask.by), None):
        yield "asked_back"
    if ask.card in view.hand:
        yield "bluffs"
    if not asked.hit:
        capturable = sum(constraints.revealed[get_team(ask.of) :: 2]) & expand_to_half_suits(
            to_card_set(deck, view.hand)
        )
        yield from {
            "overlooked_high" if half_suit.is_high else "overlooked_low"
            for half_suit, cards in deck.half_suits.items()
            if capturable & to_card_set(deck, cards)
        }
