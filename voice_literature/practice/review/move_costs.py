"""The expected half-suits that each move cost, by the expert's evaluation of the mover's view."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import exp
from statistics import fmean

import numpy as np

from voice_literature.arrays import FloatArray
from voice_literature.bots.analysis import TEAM
from voice_literature.bots.ask_candidates import AskCandidates
from voice_literature.bots.beliefs import CardBeliefs
from voice_literature.bots.claims import is_first_bonus_open, list_likeliest_claims
from voice_literature.bots.evaluation import AskEvaluation, evaluate_views
from voice_literature.bots.lookahead import Lookahead
from voice_literature.bots.neural_network import load_expert_model
from voice_literature.practice.review.decisions import PlayerDecision, iter_decisions
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Ask, Claim, Move, Pass, Seat

NEGLIGIBLE_COST = 0.05
"""A difference, in half-suits, that is within the evaluator's error."""
ACCURACY_SCALE = 0.1
"""The cost, in half-suits, at which a move's credit has fallen to 1/e."""


@dataclass(frozen=True, slots=True)
class RatedMove:
    decision: PlayerDecision
    cost: float | None
    """In half-suits of final margin. None for a bluff, or for a move with no alternative."""
    best_move: Move | None
    """None if the best was not to claim yet."""
    hit_probabilities: Mapping[Ask, float]
    """Of every ask for a card that the mover lacks, given how the other seats had played."""
    scores: Mapping[Ask, float]
    """The expert's scores of the same asks. It draws at random among equal ones."""
    presence: FloatArray
    """By seat and half-suit index, the probability that the seat holds part of the half-suit."""


def rate_moves(deal: Deal, seat: Seat = 0) -> list[RatedMove]:
    """Rate each of `seat`'s moves from its view before the move, so that luck and hidden cards have no effect."""
    decisions = list(iter_decisions(deal, seat))
    if not decisions:
        return []
    batch = _DecisionBatch(decisions)
    return [_MoveRater(batch, index, decision).rate_move() for index, decision in enumerate(decisions)]


def compute_accuracy(moves: Iterable[RatedMove]) -> int | None:
    """Return the mean credit of `moves` as a percentage, or None if none has a cost."""
    credits = [exp(-move.cost / ACCURACY_SCALE) for move in moves if move.cost is not None]
    return round(100 * fmean(credits)) if credits else None


class _DecisionBatch:
    def __init__(self, decisions: list[PlayerDecision]) -> None:
        self.evaluation = evaluate_views([decision.view for decision in decisions], load_expert_model())
        candidates = AskCandidates(self.evaluation, exhaustive=True)
        self.asks = AskEvaluation(self.evaluation, candidates, with_humans=np.ones(len(decisions), bool))
        self.scores = Lookahead(self.evaluation, self.asks, self.asks.scores).scores
        turns = np.tile(np.arange(len(self.evaluation.counts))[:, None], len(decisions))
        self.results = self.evaluation.estimate_results(turns, equal_teams=True)
        """By seat on turn, half-suit and decision."""


class _MoveRater:
    def __init__(self, batch: _DecisionBatch, index: int, decision: PlayerDecision) -> None:
        self._batch, self._index, self._decision, self._view = batch, index, decision, decision.view
        candidates, deck = batch.asks.asks, self._view.rules.deck
        rows = np.flatnonzero(candidates.position == index).tolist()
        self._rows = {candidates.get_ask(row, self._view.seat, deck): row for row in rows}
        self._results = np.roll(batch.results[..., index], self._view.seat, axis=0)
        self._margins: list[float] = self._results.sum(1).tolist()
        """By seat on turn."""

    def rate_move(self) -> RatedMove:
        match move := self._decision.move:
            case Ask():
                cost, best_move = self._rate_ask(move)
            case Claim():
                cost, best_move = self._rate_claim(move)
            case Pass():
                cost, best_move = self._rate_pass(move)
        probabilities, scores = self._batch.asks.asks.hit_probability, self._batch.scores
        return RatedMove(
            self._decision,
            cost if cost is None else max(cost, 0),
            best_move,
            {ask: float(probabilities[row]) for ask, row in self._rows.items()},
            {ask: float(scores[row]) for ask, row in self._rows.items()},
            np.roll(self._batch.evaluation.presence[..., self._index], self._view.seat, axis=0),
        )

    @cached_property
    def _best_ask(self) -> Ask | None:
        """The expert's ask, or a certain hit that is about as good, since that is easier to explain."""
        if not self._decision.asks or not self._rows:
            return None
        best = max(self._rows, key=lambda ask: self._batch.scores[self._rows[ask]])
        certain = max(self._decision.certain_asks, key=self._get_gain, default=best)
        return certain if self._get_gain(certain) > self._get_gain(best) - NEGLIGIBLE_COST else best

    def _get_gain(self, ask: Ask) -> float:
        return float(self._batch.asks.expected_gain[self._rows[ask]])

    def _rate_ask(self, ask: Ask) -> tuple[float | None, Move | None]:
        best, view = self._best_ask, self._view
        if best is None or ask not in self._rows:
            return None, None
        options: list[tuple[float, Move]] = [(self._get_gain(best) - self._get_gain(ask), best)]
        # A half-suit that one team holds is safe, so holding it back costs only a bonus or the chance to pass.
        if claims := self._decision.certain_claims:
            if is_first_bonus_open(view.board):
                options.append(
                    (options[0][0] + 1 - float(self._batch.asks.asks.hit_probability[self._rows[ask]]), claims[0])
                )
            teammates = set(view.board.get_team_seats_with_cards(view.seat)) - {view.seat}
            if teammates and view.hand <= {card for claim in claims for card in claim.holders}:
                options.append((max(self._margins[seat] for seat in teammates) - self._margins[ask.of], claims[0]))
        return max(options, key=lambda option: option[0])

    def _rate_claim(self, claim: Claim) -> tuple[float | None, Move | None]:
        decision, view = self._decision, self._view
        result = self._estimate_claim_result(claim)
        if result == 1:
            return 0, claim
        if certain := next((other for other in decision.certain_claims if other.half_suit is claim.half_suit), None):
            return 1 - result, certain
        if decision.is_claim_forced:
            for _, likeliest in list_likeliest_claims(
                decision.beliefs, view.seat, _estimate_holders, {claim.half_suit}
            ):
                return self._estimate_claim_result(likeliest) - result, likeliest
        waiting_result = float(self._results[view.board.turn, self._get_index(claim.half_suit)])
        return waiting_result - result, next(iter(decision.certain_claims), self._best_ask)

    def _estimate_claim_result(self, claim: Claim) -> float:
        """Return the expected result of the half-suit, from -1 to 1."""
        success = self._decision.get_success_probability(claim)
        if self._view.rules.misplaced_claim != "forfeit":
            return 2 * success - 1
        shares = self._batch.evaluation.probabilities[TEAM, self._get_index(claim.half_suit), :, self._index]
        return success - (1 - min(max(float(shares.sum(0).prod()), success), 1))

    def _rate_pass(self, move: Pass) -> tuple[float | None, Move | None]:
        targets = self._view.board.pass_targets
        best = max(targets, key=self._margins.__getitem__)
        return self._margins[best] - self._margins[move.to] if len(targets) > 1 else None, Pass(move.by, best)

    def _get_index(self, half_suit: HalfSuit) -> int:
        return list(self._view.rules.deck.half_suits).index(half_suit)


def _estimate_holders(beliefs: CardBeliefs) -> FloatArray:
    cards = beliefs.board.rules.deck.cards
    return np.array(
        [[beliefs.get_probability(card, seat) for card in cards] for seat in beliefs.board.seats], np.float32
    )
