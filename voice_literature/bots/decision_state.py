"""A bot's derived state for one view: retained constraints, beliefs and probabilities."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

import numpy as np

from voice_literature.arrays import FloatArray
from voice_literature.bots.analysis import PositionAnalysis, PositionBatch, SeatPosition
from voice_literature.bots.ask_candidates import AskCandidates
from voice_literature.bots.ask_history import AskHistory
from voice_literature.bots.beliefs import CardBeliefs
from voice_literature.bots.bitsets import to_card_set
from voice_literature.bots.constraints import PublicConstraints
from voice_literature.bots.evaluation import PositionEvaluation, build_position
from voice_literature.bots.layout import CardLayout
from voice_literature.bots.memory import MemoryModel
from voice_literature.bots.neural_network import ExpertModel
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.moves import Claim
from voice_literature.rules.view import View


class DecisionState:
    """`extra_half_suits` are tracked by a bounded `memory` in addition to its own."""

    def __init__(self, view: View, memory: MemoryModel | None, extra_half_suits: Collection[HalfSuit] = ()) -> None:
        self.view = view
        player_count = len(view.board.counts)
        self.all_constraints = PublicConstraints(view.rules, player_count, view.events)
        self.constraints = self.all_constraints
        """What it remembers of all that was heard."""
        # Once asking is over or play stalls, even a bounded memory recalls every event.
        if memory and self.all_constraints.idle_misses < memory.full_recall_misses and not view.board.is_asking_over:
            self.constraints = PublicConstraints(view.rules, player_count, memory.filter_events(view, extra_half_suits))
            self.constraints.idle_misses = 0
        self.position = self._build_position()
        self.beliefs = CardBeliefs(view.board, self.position.own)

    def _build_position(self) -> SeatPosition:
        view, counts = self.view, self.view.board.counts
        # Hidden counts follow from the moves, but only for whoever remembers every one.
        if view.rules.hidden_counts and self.constraints is not self.all_constraints:
            public = CardLayout.from_hidden_counts(self.constraints, [count > 0 for count in counts])
        else:
            public = CardLayout.from_counts(self.constraints, counts)
        own = public.apply_hand(view.seat, to_card_set(view.rules.deck, view.hand))
        return SeatPosition(view.seat, own, public, self.constraints)

    def analyze_beliefs(self, beliefs: CardBeliefs) -> PositionAnalysis:
        return PositionAnalysis(self._build_batch(beliefs))

    def _build_batch(self, beliefs: CardBeliefs) -> PositionBatch:
        return PositionBatch.from_positions([replace(self.position, own=beliefs.layout)])

    @cached_property
    def analysis(self) -> PositionAnalysis:
        return self.analyze_beliefs(self.beliefs)

    @cached_property
    def asks(self) -> AskCandidates:
        return AskCandidates(self.analysis)

    @cached_property
    def certain_claims(self) -> list[Claim]:
        return self.beliefs.list_certain_claims(self.view.seat)

    @cached_property
    def turn_values(self) -> FloatArray:
        """By seat, what its team gains from that seat having the turn, in half-suits."""
        capturable, sweep = self.analysis.threats
        relative_values: FloatArray = (sweep + capturable / 10).sum(1)[:, 0]
        return np.roll(relative_values, self.view.seat)


class ExpertState(DecisionState):
    """The state of a bot with perfect recall that evaluates positions with `model`."""

    def __init__(self, view: View, model: ExpertModel) -> None:
        super().__init__(view, memory=None)
        self._model = model

    def _build_position(self) -> SeatPosition:
        return build_position(self.view, self.constraints)

    def analyze_beliefs(self, beliefs: CardBeliefs) -> PositionEvaluation:
        return PositionEvaluation(self._build_batch(beliefs), self._history, self._model)

    @cached_property
    def _history(self) -> AskHistory:
        return AskHistory.from_view(self.view).select_positions(np.array([-1]), np.array([self.view.seat]))

    @cached_property
    def analysis(self) -> PositionEvaluation:
        return self.analyze_beliefs(self.beliefs)

    @cached_property
    def turn_values(self) -> FloatArray:
        seats = np.arange(len(self.view.board.counts))
        margins = self.analysis.estimate_results(seats[:, None], equal_teams=True).sum((1, 2))
        return np.roll(np.where(seats % 2, -margins, margins), self.view.seat)
