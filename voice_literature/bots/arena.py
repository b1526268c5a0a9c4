"""Mirrored deals between two contestants, and their aggregate statistics."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from statistics import NormalDist, fmean, stdev
from typing import Protocol

from voice_literature.bots.play_statistics import PlayStatistics
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Claim, Claimed, Move, Seat, Team, get_team
from voice_literature.rules.ruleset import Rules
from voice_literature.rules.view import View

MAX_MOVES_PER_DEAL = 1000
"""A deal that reaches this many moves is stopped with its current score."""


class Contestant(Protocol):
    def choose(self, view: View, seed: int) -> Move: ...

    def volunteer(self, view: View, seed: int) -> Claim | None: ...


@dataclass(frozen=True, slots=True)
class ArenaGameResult:
    """The result of one deal. Each tuple is (first contestant, second contestant)."""

    score: tuple[int, int]
    claims: tuple[int, int]
    wrong_claims: tuple[int, int]
    moves: int
    stalled: bool
    statistics: tuple[PlayStatistics, PlayStatistics] = (PlayStatistics(), PlayStatistics())

    @staticmethod
    def from_deal(deal: Deal, first_team: Team) -> ArenaGameResult:
        claims = [event for event in deal.events if isinstance(event, Claimed)]
        first_claims, second_claims = (
            [claimed for claimed in claims if get_team(claimed.claim.by) == team]
            for team in (first_team, 1 - first_team)
        )
        return ArenaGameResult(
            (deal.board.score[first_team], deal.board.score[1 - first_team]),
            (len(first_claims), len(second_claims)),
            (sum(not claimed.right for claimed in first_claims), sum(not claimed.right for claimed in second_claims)),
            len(deal.events),
            not deal.finished,
            (PlayStatistics.from_deal(deal, first_team), PlayStatistics.from_deal(deal, 1 - first_team)),
        )

    @property
    def margin(self) -> int:
        return self.score[0] - self.score[1]


type MirroredResults = tuple[ArenaGameResult, ArenaGameResult]


def play_out(deal: Deal, seats: Sequence[Contestant], seed: int) -> None:
    """Play `deal` with the contestants in `seats` until it ends or reaches `MAX_MOVES_PER_DEAL`."""
    while not deal.finished and len(deal.events) < MAX_MOVES_PER_DEAL:
        deal.play(
            deal.get_instant_claim()
            or _find_out_of_turn_claim(deal, seats, seed)
            or seats[deal.board.actor].choose(deal.view(deal.board.actor), seed)
        )


def _find_out_of_turn_claim(deal: Deal, seats: Sequence[Contestant], seed: int) -> Claim | None:
    others: list[Seat] = [seat for seat in deal.board.seats if seat != deal.board.actor]
    for seat in filter(deal.board.can_claim, others):
        if claim := seats[seat].volunteer(deal.view(seat), seed):
            return claim
    return None


def play_mirrored_deal(
    first: Contestant, second: Contestant, rules: Rules, player_count: int, seed: int, deal_index: int
) -> MirroredResults:
    """Play deal `deal_index` of `seed` twice, with the contestants' teams swapped."""
    games = []
    for team, contestants in enumerate(([first, second], [second, first])):
        rng = Random(f"{seed} arena {deal_index}")
        deal = Deal.shuffled(rules, player_count, rng)
        play_out(deal, contestants * (player_count // 2), rng.getrandbits(32))
        games.append(ArenaGameResult.from_deal(deal, team))
    return games[0], games[1]


@dataclass(frozen=True, slots=True)
class ArenaSummary:
    """Aggregate results from the first contestant's perspective."""

    deals: int
    games: int
    wins: int
    draws: int
    losses: int
    margin: float
    interval: tuple[float, float] | None
    """The margin's 95% confidence interval. A single deal has none."""
    claims: tuple[int, int]
    wrong_claims: tuple[int, int]
    moves: float
    stalls: int
    conduct: tuple[PlayStatistics, PlayStatistics] = (PlayStatistics(), PlayStatistics())

    @staticmethod
    def from_results(pairs: Sequence[MirroredResults]) -> ArenaSummary:
        games = [game for pair in pairs for game in pair]
        # The two games of a deal share its cards, so the deal is the unit that is independent.
        margins = [(first_game.margin + second_game.margin) / 2 for first_game, second_game in pairs]
        margin, interval = fmean(margins), None
        if len(pairs) > 1:
            half_width = _compute_t_quantile(len(pairs) - 1) * stdev(margins) / len(pairs) ** 0.5
            interval = (margin - half_width, margin + half_width)
        return ArenaSummary(
            deals=len(pairs),
            games=len(games),
            wins=sum(game.margin > 0 for game in games),
            draws=sum(game.margin == 0 for game in games),
            losses=sum(game.margin < 0 for game in games),
            margin=margin,
            interval=interval,
            claims=_sum_pairs([game.claims for game in games]),
            wrong_claims=_sum_pairs([game.wrong_claims for game in games]),
            moves=fmean(game.moves for game in games),
            stalls=sum(game.stalled for game in games),
            conduct=(
                sum((game.statistics[0] for game in games), PlayStatistics()),
                sum((game.statistics[1] for game in games), PlayStatistics()),
            ),
        )


def _sum_pairs(pairs: Sequence[tuple[int, int]]) -> tuple[int, int]:
    return sum(first for first, _ in pairs), sum(second for _, second in pairs)


def _compute_t_quantile(degrees: int) -> float:
    """Return the 97.5th percentile of Student's t: tabulated up to 4 degrees of freedom, then by Fisher's series."""
    if degrees <= 4:
        return (12.706, 4.303, 3.182, 2.776)[degrees - 1]
    z = NormalDist().inv_cdf(0.975)
    return z + (z**3 + z) / (4 * degrees) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * degrees**2)
