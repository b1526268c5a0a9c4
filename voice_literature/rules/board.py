"""The public state of a deal."""

from dataclasses import dataclass, replace
from functools import cached_property

from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.moves import Asked, Claimed, Event, Seat, Team, get_team
from voice_literature.rules.ruleset import Rules


@dataclass(frozen=True)
class Board:
    rules: Rules
    counts: tuple[int, ...]
    """Each seat's number of cards."""
    turn: Seat
    won: tuple[tuple[HalfSuit, Team | None], ...] = ()
    """The claimed half-suits in order, each with the team that scored, or None if forfeited."""
    chooser: Seat | None = None
    """The claimer who must now pick who asks next, where the team chooses."""
    penalties: tuple[int, int] = (0, 0)
    """The points that each team has lost for wrong claims, the even seats' first."""
    resigned: Seat | None = None
    """The seat that resigned the match for its team."""

    @property
    def seats(self) -> range:
        return range(len(self.counts))

    @property
    def finished(self) -> bool:
        return self.resigned is not None or self.is_complete

    @property
    def is_complete(self) -> bool:
        """Whether moves, rather than resignation, ended the deal. An early finish leaves cards in hand."""
        return not any(self.counts) or (self.rules.early_finish and self._is_decided())

    @property
    def remaining_half_suits(self) -> tuple[HalfSuit, ...]:
        claimed_half_suits = {half_suit for half_suit, _ in self.won}
        return tuple(candidate for candidate in self.rules.deck.half_suits if candidate not in claimed_half_suits)

    @property
    def bonus_team(self) -> Team | None:
        """The team that has the bonus point so far."""
        scorers = [team for _, team in self.won if team is not None]
        if scorers and self.rules.bonus == "first":
            return scorers[0]
        if scorers and self.rules.bonus == "last" and self.is_complete:
            return scorers[-1]
        return None

    @cached_property
    def score(self) -> tuple[int, int]:
        """This deal's points, the even seats' first."""
        last = self.bonus_team if self.rules.bonus == "last" else None
        return self._count_points(0) + (last == 0), self._count_points(1) + (last == 1)

    def get_team_seats(self, seat: Seat) -> range:
        """Return every seat of `seat`'s team, including `seat`."""
        return self.seats[get_team(seat) :: 2]

    def get_opponents_with_cards(self, seat: Seat) -> tuple[Seat, ...]:
        return tuple(other for other in self.get_team_seats(seat + 1) if self.counts[other])

    def get_team_seats_with_cards(self, seat: Seat) -> tuple[Seat, ...]:
        return tuple(other for other in self.get_team_seats(seat) if self.counts[other])

    @property
    def is_asking_over(self) -> bool:
        return not self.get_opponents_with_cards(self.turn)

    @property
    def passer(self) -> Seat | None:
        """The seat that must pass the turn before any other move, or None."""
        if self.chooser is not None:
            return self.chooser
        keeps_turn = self.counts[self.turn] or self.is_asking_over or self.finished
        return None if keeps_turn else self.turn

    @property
    def pass_targets(self) -> tuple[Seat, ...]:
        """The seats that may receive the turn; empty unless a pass is due."""
        passer = self.passer
        if passer is None:
            return ()
        return self.get_team_seats_with_cards(passer) or self.get_opponents_with_cards(passer)

    @property
    def actor(self) -> Seat:
        """The seat that must make the next move."""
        return self.turn if self.chooser is None else self.chooser

    @property
    def is_claim_card_required(self) -> bool:
        """Whether a claimer must currently hold a card of the half-suit."""
        return self.rules.claimer_holds and not self.is_asking_over

    def can_claim(self, seat: Seat) -> bool:
        if self.finished or self.passer is not None:
            return False
        return self.is_claim_window_open(seat) and bool(self.counts[seat] or not self.is_claim_card_required)

    def is_claim_window_open(self, seat: Seat) -> bool:
        """Return whether the `claim_when` rule lets `seat` claim on the current turn."""
        if self.rules.claim_when == "team-turn":
            return get_team(seat) == get_team(self.turn)
        return self.rules.claim_when == "any-time" or seat == self.turn

    def get_scoring_team(self, claimed: Claimed) -> Team | None:
        """Return the team that `claimed` scores for, or None if it is forfeited."""
        if claimed.right:
            return get_team(claimed.claim.by)
        if claimed.is_misplaced and self.rules.misplaced_claim == "forfeit":
            return None
        return get_team(claimed.claim.by + 1)

    def apply_event(self, event: Event) -> Board:
        """Return the board that results from `event`."""
        match event:
            case Asked(ask, hit=True):
                counts = list(self.counts)
                counts[ask.by] += 1
                counts[ask.of] -= 1
                return Board(self.rules, tuple(counts), self.turn, self.won, None, self.penalties)
            case Asked(ask):
                return Board(self.rules, self.counts, ask.of, self.won, None, self.penalties)
            case Claimed():
                return self._apply_claim(event)
            case _:
                return replace(self, turn=event.to, chooser=None)

    def _apply_claim(self, claimed: Claimed) -> Board:
        claimer, counts = claimed.claim.by, list(self.counts)
        for holder in claimed.shown.values():
            counts[holder] -= 1
        won = (*self.won, (claimed.claim.half_suit, self.get_scoring_team(claimed)))
        board = replace(self, counts=tuple(counts), won=won, chooser=None)
        if not claimed.right:
            return board._apply_claim_penalty(claimer, team_points=self.score[get_team(claimer)])
        both_teams_play = any(counts[::2]) and any(counts[1::2])
        if self.rules.after_claim == "team-chooses" and both_teams_play and not board.finished:
            return replace(board, chooser=claimer)
        return board

    def _apply_claim_penalty(self, claimer: Seat, team_points: int) -> Board:
        """Return the board with the `wrong_claim_cost` rule applied to `claimer`'s team."""
        team, cost = get_team(claimer), self.rules.wrong_claim_cost
        if cost == "point" and team_points:
            even, odd = self.penalties
            return replace(self, penalties=(even + (team == 0), odd + (team == 1)))
        opponents = self.get_opponents_with_cards(claimer)
        if cost == "turn" and get_team(self.turn) == team and opponents:
            next_seat = min(opponents, key=lambda seat: (seat - claimer) % len(self.counts))
            return replace(self, turn=next_seat)
        return self

    def _count_points(self, team: Team) -> int:
        """Return `team`'s points, excluding the last-claim bonus, which is awarded at the end."""
        scorers = (winner for _, winner in self.won if winner is not None)
        return (
            sum(self.rules.get_points(half) for half, winner in self.won if winner == team)
            + (self.rules.bonus == "first" and next(scorers, None) == team)
            - self.penalties[team]
        )

    def _is_decided(self) -> bool:
        """Return whether the trailing team would lose even if it won every remaining claim."""
        trailing_points, leading_points = sorted(map(self._count_points, (0, 1)))
        remaining = self.remaining_half_suits
        max_gain = sum(map(self.rules.get_points, remaining)) + (self.rules.bonus == "last")
        max_loss = len(remaining) if self.rules.wrong_claim_cost == "point" else 0
        return leading_points - max_loss > trailing_points + max_gain
