"""A team's chances at every position of a deal, from one seat's view."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voice_literature.bots.evaluation import evaluate_views
from voice_literature.bots.neural_network import load_expert_model
from voice_literature.practice.review.decisions import list_views
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Seat, get_team
from voice_literature.rules.view import View

_SHARED_SHIFT = 0.35
"""The half-suits' results are correlated, so all their log odds move up or down together by about this much. It is the
maximum-likelihood value on simulated deals between experts.
"""


class TeamChances(NamedTuple):
    """The outcome of the deal if experts played on from a position."""

    win: float
    draw: float
    margin: float
    """The expected final margin, in points."""


def estimate_chances(deal: Deal, seat: Seat = 0) -> list[TeamChances]:
    """Return the chances of `seat`'s team in the initial position, and after each move."""
    views = list_views(deal, seat)
    turns = np.array([[(view.board.actor - seat) % len(deal.dealt) for view in views]])
    results = evaluate_views(views, load_expert_model()).estimate_results(turns, equal_teams=True)[0]
    return [_combine_results(view, column) for view, column in zip(views, results.T.tolist(), strict=True)]


def _combine_results(view: View, results: list[float]) -> TeamChances:
    """Add the unclaimed half-suits' expected `results` to the score."""
    board, team = view.board, get_team(view.seat)
    remaining = () if board.is_complete else board.remaining_half_suits
    stakes = [
        (view.rules.get_points(half_suit), (1 + result) / 2)
        for half_suit, result in zip(view.rules.deck.half_suits, results, strict=True)
        if half_suit in remaining
    ]
    distribution = np.mean([_compute_point_distribution(stakes, sign * _SHARED_SHIFT) for sign in (-1, 1)], 0)
    margins = board.score[team] - board.score[1 - team] + 2 * np.arange(len(distribution)) - (len(distribution) - 1)
    return TeamChances(*(float(distribution @ outcome) for outcome in (margins > 0, margins == 0, margins)))


def _compute_point_distribution(stakes: list[tuple[int, float]], shift: float) -> NDArray[np.float64]:
    """Return the probability of winning each number of points, if the half-suits are independent given `shift`.

    `stakes` has each half-suit's points and the probability of winning it.
    """
    distribution = np.ones(1)
    for points, probability in stakes:
        shifted = probability + shift * probability * (1 - probability)
        distribution = np.convolve(distribution, [1 - shifted, *[0] * (points - 1), shifted])
    return distribution
