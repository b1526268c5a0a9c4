"""Moves, and the public events that they produce."""

from collections.abc import Mapping
from dataclasses import dataclass

from voice_literature.rules.cards import Card, HalfSuit

type Seat = int
type Team = int
type Hand = frozenset[Card]


def get_team(seat: Seat) -> Team:
    """Return 0 for an even `seat` and 1 for an odd one."""
    return seat % 2


@dataclass(frozen=True, slots=True)
class Ask:
    """Seat `by` asks seat `of` for `card`."""

    by: Seat
    card: Card
    of: Seat


@dataclass(frozen=True, slots=True)
class Claim:
    """Seat `by` claims `half_suit`, naming the holder of each of its six cards."""

    by: Seat
    half_suit: HalfSuit
    holders: Mapping[Card, Seat]


@dataclass(frozen=True, slots=True)
class Pass:
    """A transfer of the turn. It is also an event, since it has no hidden outcome."""

    by: Seat
    to: Seat


@dataclass(frozen=True, slots=True)
class Asked:
    """A question and its answer."""

    ask: Ask
    hit: bool


@dataclass(frozen=True, slots=True)
class Claimed:
    """A claim, and where its six cards really were."""

    claim: Claim
    shown: Mapping[Card, Seat]

    @property
    def right(self) -> bool:
        return self.shown == self.claim.holders

    @property
    def is_misplaced(self) -> bool:
        """Whether the team held all six cards but a holder was named wrongly."""
        team = get_team(self.claim.by)
        return not self.right and all(get_team(seat) == team for seat in self.shown.values())


type Move = Ask | Claim | Pass
type Event = Asked | Claimed | Pass


def get_move(event: Event) -> Move:
    match event:
        case Asked(ask):
            return ask
        case Claimed(claim):
            return claim
        case _:
            return event


def apply_event_to_hand(hand: Hand, seat: Seat, event: Event) -> Hand:
    """Return the `hand` of `seat` after `event`."""
    match event:
        case Asked(ask, hit=True) if ask.by == seat:
            return hand | {ask.card}
        case Asked(ask, hit=True) if ask.of == seat:
            return hand - {ask.card}
        case Claimed(_, shown):
            return hand.difference(shown)
        case _:
            return hand
