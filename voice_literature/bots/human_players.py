"""A bot's model of the human players, derived only from its own view."""

from dataclasses import dataclass
from itertools import islice

from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.moves import Asked, Pass, Seat, get_team
from voice_literature.rules.view import View

TARGET_WAIT_ASKS = 10
"""The wait at which giving a human the turn is worth a certain hit, at a `human_bias` of 1."""
_RECENT_ASK_COUNT = 2


@dataclass(frozen=True, slots=True)
class HumanSeats:
    """The seats of the human players."""

    seats: frozenset[Seat] = frozenset()
    first_refusal: bool = True

    def get_teammates(self, seat: Seat) -> list[Seat]:
        return sorted(other for other in self.seats if get_team(other) == get_team(seat))

    def get_opponents(self, seat: Seat) -> list[Seat]:
        return self.get_teammates(seat + 1)


def count_asks_since_turn(seat: Seat, view: View) -> int:
    """Return the number of asks since `seat` last had the turn."""
    asks = 0
    for event in reversed(view.events):
        if isinstance(event, Pass) and seat in (event.by, event.to):
            break
        if isinstance(event, Asked):
            if event.ask.by == seat:
                break
            asks += 1
    return asks


def compute_turn_value(wait_asks: int) -> float:
    """Return the value of giving a human the turn after `wait_asks`, as a fraction of a certain hit."""
    return (wait_asks / TARGET_WAIT_ASKS) ** 3


def get_recent_half_suits(human_seat: Seat, view: View) -> set[HalfSuit]:
    """Return the half-suits of `human_seat`'s latest asks that are still in play."""
    half_suit_by_card, remaining = (view.rules.deck.half_suit_by_card, view.board.remaining_half_suits)
    asked_half_suits = (
        half_suit_by_card[event.ask.card]
        for event in reversed(view.events)
        if isinstance(event, Asked) and event.ask.by == human_seat
    )
    return set(islice((half_suit for half_suit in asked_half_suits if half_suit in remaining), _RECENT_ASK_COUNT))
