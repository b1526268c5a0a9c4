"""A match: one deal, or as many as the rules require."""

from dataclasses import dataclass, field
from random import Random
from typing import Any

from voice_literature.rules.board import Board
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Ask, Claim, Move, Pass, Seat, Team, get_move
from voice_literature.rules.names import LOCAL_PLAYER_NAME
from voice_literature.rules.ruleset import Mode, Rules
from voice_literature.rules.view import SeatSnapshot


@dataclass
class Match:
    rules: Rules
    mode: Mode
    names: tuple[str, ...]
    deals: list[Deal] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    """The record's other keys, such as the seed and the bot levels, preserved unchanged."""

    @staticmethod
    def begin(rules: Rules, mode: Mode, names: tuple[str, ...], seed: int) -> Match:
        """Start a match, one seat for each of `names`. `seed` determines every deal."""
        match = Match(rules, mode, names, metadata={"seed": seed})
        match.deal_again()
        return match

    @property
    def seed(self) -> int:
        seed = self.metadata.get("seed")
        return seed if isinstance(seed, int) else 0

    @property
    def deal(self) -> Deal:
        """The deal being played, or the one that ended last."""
        return self.deals[-1]

    @property
    def score(self) -> tuple[int, int]:
        scores = [deal.board.score for deal in self.deals]
        return sum(even for even, _ in scores), sum(odd for _, odd in scores)

    @property
    def finished(self) -> bool:
        return is_match_over(self.deal.board, self.score)

    @property
    def winner(self) -> Team | None:
        """None for a draw, and until the match is finished."""
        return self.get_snapshot(0).winner

    def deal_again(self) -> None:
        """Append the next deal. The caller must first check that `deal` is finished and the match is not."""
        random = Random(f"{self.seed} deal {len(self.deals)}")
        self.deals.append(Deal.shuffled(self.rules, len(self.names), random))

    def get_snapshot(self, seat: Seat) -> SeatSnapshot:
        deal = self.deal
        return SeatSnapshot(
            seat=seat,
            names=self.names,
            mode=self.mode,
            hand=deal.hands[seat],
            board=deal.board,
            last_question=deal.last_question,
            deal=len(self.deals) - 1,
            total=self.score,
            match_over=self.finished,
        )


def is_match_over(board: Board, total: tuple[int, int]) -> bool:
    """Return whether the match ends with `board`, given the `total` score that includes it."""
    return board.resigned is not None or (board.finished and is_final_score(total, board.rules))


def is_final_score(score: tuple[int, int], rules: Rules) -> bool:
    """Return whether a deal that ends with the total `score` ends the match."""
    if max(score) < (rules.target_score or 0):
        return False
    return score[0] != score[1] or rules.ties == "draw"


def rotate_match(seat: Seat, match: Match) -> Match:
    """Return the finished deals with `seat` as seat 0, named "You", and without metadata.

    Raises `IllegalMoveError` if several hands were dealt a complete half-suit under instant claims, which go in seat
    order.
    """
    names = (LOCAL_PLAYER_NAME, *match.names[seat + 1 :], *match.names[:seat])
    rotated = Match(match.rules, match.mode, names)
    for deal in match.deals:
        if deal.finished:
            hands = deal.dealt[seat:] + deal.dealt[:seat]
            rotated.deals.append(Deal(match.rules, hands, (deal.initial_board.turn - seat) % len(names)))
            for event in deal.events:
                rotated.deal.play(_rotate_move(get_move(event), seat, len(names)))
            if deal.board.resigned is not None:
                rotated.deal.resign_match((deal.board.resigned - seat) % len(names))
    return rotated


def _rotate_move(move: Move, offset: Seat, seat_count: int) -> Move:
    def rotate_seat(original_seat: Seat) -> Seat:
        return (original_seat - offset) % seat_count

    match move:
        case Ask(by, card, of):
            return Ask(rotate_seat(by), card, rotate_seat(of))
        case Claim(by, half_suit, holders):
            return Claim(rotate_seat(by), half_suit, {card: rotate_seat(holder) for card, holder in holders.items()})
        case _:
            return Pass(rotate_seat(move.by), rotate_seat(move.to))
