"""One seat's moves in a finished deal, with the information that it had."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from voice_literature.bots.beliefs import CardBeliefs, Certainty
from voice_literature.bots.constraints import PublicConstraints
from voice_literature.practice.reasoning.bounded_beliefs import BoundedBeliefs
from voice_literature.rules.cards import Card
from voice_literature.rules.deal import Deal
from voice_literature.rules.legality import legal_asks
from voice_literature.rules.moves import Ask, Asked, Claim, Event, Move, Seat, get_move
from voice_literature.rules.view import View


class PlayerDecision(NamedTuple):
    """One move, with the mover's view and beliefs just before it."""

    move_number: int
    event: Event
    view: View
    beliefs: CardBeliefs

    @property
    def move(self) -> Move:
        return get_move(self.event)

    @property
    def asks(self) -> list[Ask]:
        return legal_asks(self.view.seat, self.view.board, self.view.hand)

    @property
    def certain_asks(self) -> list[Ask]:
        return [ask for ask in self.asks if self.beliefs.get_known_holder(ask.card) == ask.of]

    @property
    def certain_claims(self) -> list[Claim]:
        return self.beliefs.list_certain_claims(self.view.seat)

    @property
    def is_claim_forced(self) -> bool:
        return self.view.board.actor == self.view.seat and not self.asks

    def get_success_probability(self, move: Ask | Claim) -> float:
        return self.beliefs.compute_joint_probability(get_asserted_holders(move))

    def get_certainty(self, move: Ask | Claim) -> Certainty:
        return self.beliefs.evaluate_holders(get_asserted_holders(move))


def get_asserted_holders(move: Ask | Claim) -> dict[Card, Seat]:
    """Return where the cards must be for `move` to succeed."""
    return dict(move.holders) if isinstance(move, Claim) else {move.card: move.of}


def list_views(deal: Deal, seat: Seat) -> list[View]:
    """Return `seat`'s view of the initial position, and after each move."""
    initial = View.create_initial(seat, deal.dealt[seat], deal.initial_board)
    return list(accumulate(deal.events, View.apply_event, initial=initial))


def iter_decisions(deal: Deal, seat: Seat = 0) -> Iterator[PlayerDecision]:
    constraints = PublicConstraints(deal.board.rules, len(deal.dealt))
    for number, (event, view) in enumerate(zip(deal.events, list_views(deal, seat), strict=False), 1):
        if get_move(event).by == seat:
            yield PlayerDecision(number, event, view, BoundedBeliefs(CardBeliefs.from_view(view, constraints)))
        constraints.observe_event(event)


def count_known_cards(deal: Deal) -> tuple[int, int]:
    """Count the cards that seat 0 could win with certainty on its turns, and those that it took."""
    known_count = taken_count = 0
    pending_cards: set[Card] = set()
    for decision in iter_decisions(deal):
        new_cards = {ask.card for ask in decision.certain_asks} - pending_cards
        known_count += len(new_cards)
        pending_cards |= new_cards
        event = decision.event
        if isinstance(event, Asked) and event.hit and event.ask.card in pending_cards:
            taken_count += 1
            pending_cards.remove(event.ask.card)
        elif isinstance(event, Asked) and not event.hit:
            pending_cards.clear()
    return known_count, taken_count
