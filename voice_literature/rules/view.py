"""The information available to one seat."""

from dataclasses import dataclass

from voice_literature.rules.board import Board
from voice_literature.rules.moves import Asked, Event, Hand, Seat, Team, apply_event_to_hand, get_team
from voice_literature.rules.ruleset import Mode, Rules


@dataclass(frozen=True, slots=True)
class View:
    """One seat's cards and every public event of the deal. For bots and the coach."""

    seat: Seat
    dealt: Hand
    initial_board: Board
    events: tuple[Event, ...]
    hand: Hand
    board: Board

    @staticmethod
    def create_initial(seat: Seat, dealt: Hand, initial_board: Board) -> View:
        return View(seat, dealt, initial_board, (), dealt, initial_board)

    @property
    def rules(self) -> Rules:
        return self.board.rules

    def apply_event(self, event: Event) -> View:
        """Return the view that results from `event`."""
        return View(
            self.seat,
            self.dealt,
            self.initial_board,
            (*self.events, event),
            apply_event_to_hand(self.hand, self.seat, event),
            self.board.apply_event(event),
        )


@dataclass(frozen=True, slots=True)
class SeatSnapshot:
    """The state that may be reported to a human player.

    It holds only the last question, so an answer derived from it cannot leak history.
    """

    seat: Seat
    names: tuple[str, ...]
    mode: Mode
    hand: Hand
    board: Board
    last_question: Asked | None = None
    deal: int = 0
    """The zero-based index of the deal in the match."""
    total: tuple[int, int] = (0, 0)
    """The score over all deals, the even seats' first."""
    match_over: bool = False

    @property
    def rules(self) -> Rules:
        return self.board.rules

    @property
    def winner(self) -> Team | None:
        """Who won the match. None for a draw, and until it is over."""
        if self.board.resigned is not None:
            return get_team(self.board.resigned + 1)
        even, odd = self.total
        return int(odd > even) if self.match_over and even != odd else None

    def get_card_count(self, seat: Seat) -> int | None:
        """Return `seat`'s card count, or None if the rules hide it from this player."""
        count = self.board.counts[seat]
        return None if self.rules.hidden_counts and count and seat != self.seat else count
