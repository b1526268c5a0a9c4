"""First refusal: the certain claims that a bot defers to a human teammate."""

from collections import Counter
from collections.abc import Iterator, Sequence

from voice_literature.bots.beliefs import CardBeliefs
from voice_literature.bots.bitsets import to_card_set
from voice_literature.bots.claims import is_safe_to_delay
from voice_literature.bots.constraints import PublicConstraints
from voice_literature.bots.decision_state import DecisionState
from voice_literature.bots.layout import CardLayout
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.moves import Ask, Asked, Claim, Claimed, Seat
from voice_literature.rules.view import View

MAX_DEFERRAL_TURNS = 2
"""A claim is deferred until the human has had this many turns."""
MAX_DEFERRAL_ASKS = 30
"""A deferral also ends after this many asks, so that no half-suit stays unclaimed for long."""


class ClaimDeferral:
    """`human_seats` are the bot's teammates who have first refusal."""

    def __init__(self, state: DecisionState, human_seats: Sequence[Seat]) -> None:
        self._state, self._human_seats = state, human_seats
        self.signals: list[Ask] = []
        """This bot's asks, sure to miss, that would show a person where the rest of a claim is."""
        self.undeferred_claims = [claim for claim in state.certain_claims if not self._try_defer(claim)]
        """The sure claims that are left to nobody."""

    def get_owners(self, claim: Claim) -> list[Seat]:
        """Return the humans who hold at least as many cards of `claim` as any other seat."""
        held = Counter(claim.holders.values())
        return [human_seat for human_seat in self._human_seats if held[human_seat] == max(held.values())]

    def _try_defer(self, claim: Claim) -> bool:
        view, owners = self._state.view, self.get_owners(claim)
        human_holders = (human_seat for human_seat in self._human_seats if human_seat in claim.holders.values())
        for human_seat in (item for item in human_holders if item in owners or _is_below_claim_share(item, view)):
            turns, asks = _count_since_last_new_ask(claim.half_suit, human_seat, view)
            if asks >= MAX_DEFERRAL_ASKS or not is_safe_to_delay(claim, view.board):
                continue
            if can_deduce_claim(human_seat, claim, view, self._state.all_constraints):
                if turns < MAX_DEFERRAL_TURNS:
                    return True
            elif human_seat in owners and (signals := list(self._iter_signals(human_seat, claim))):
                self.signals += [ask for ask in signals if ask.by == view.seat]
                return True
        return False

    def _iter_signals(self, human_seat: Seat, claim: Claim) -> Iterator[Ask]:
        """Yield, per teammate who has one, an ask after which `human_seat` could deduce `claim`."""
        view, prospects = self._state.view, self._state.turn_values.tolist()
        target = min(view.board.get_opponents_with_cards(view.seat), key=prospects.__getitem__)
        for teammate in set(claim.holders.values()) - {human_seat}:
            for card in (card for card, holder in claim.holders.items() if holder != teammate):
                miss = Asked(Ask(teammate, card, target), hit=False)
                constraints = PublicConstraints(view.rules, len(view.board.counts), (*view.events, miss))
                if can_deduce_claim(human_seat, claim, view, constraints):
                    yield miss.ask
                    break


def can_deduce_claim(human_seat: Seat, claim: Claim, view: View, constraints: PublicConstraints) -> bool:
    """Return whether the certain `claim` follows from `constraints` and `human_seat`'s cards in it."""
    deck = view.rules.deck
    human_cards = to_card_set(deck, (card for card, seat in claim.holders.items() if seat == human_seat))
    public = CardLayout.from_counts(constraints, view.board.counts).assign_cards(human_seat, human_cards)
    beliefs = CardBeliefs(view.board, public.exclude_cards(human_seat, to_card_set(deck, claim.holders)))
    return all(beliefs.get_known_holder(card) == seat for card, seat in claim.holders.items())


def _is_below_claim_share(human_seat: Seat, view: View) -> bool:
    """Return whether another bot claim would leave `human_seat` with less than an even share."""
    team = view.board.get_team_seats(human_seat)
    claimers = [event.claim.by for event in view.events if isinstance(event, Claimed) and event.claim.by in team]
    return claimers.count(human_seat) * len(team) <= len(claimers)


def _count_since_last_new_ask(half_suit: HalfSuit, human_seat: Seat, view: View) -> tuple[int, int]:
    """Return (`human_seat`'s completed turns, all asks) since the last new ask in `half_suit`."""
    half_suit_by_card = view.rules.deck.half_suit_by_card
    seen_asks: set[Ask] = set()
    turns = asks = 0
    for event in view.events:
        if isinstance(event, Asked):
            turns, asks = turns + (event.ask.by == human_seat and not event.hit), asks + 1
            if half_suit_by_card[event.ask.card] is half_suit and (event.hit or event.ask not in seen_asks):
                seen_asks.add(event.ask)
                turns = asks = 0
    return turns, asks
