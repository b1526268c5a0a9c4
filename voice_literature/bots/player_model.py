"""Card probabilities that also weigh how each seat has played.

The belief network turns a seat's public history in a half-suit into weights on the possible deals. Belief propagation
combines them with the rules. The trained weights depend on the order and the scales of the features.
"""

from functools import cached_property

import numpy as np

from voice_literature.arrays import FloatArray
from voice_literature.bots.analysis import (
    TEAM,
    PositionAnalysis,
    PositionBatch,
    build_feature_array,
    sum_axis,
    sum_by_team,
)
from voice_literature.bots.ask_history import AskHistory, AskPattern
from voice_literature.bots.belief_propagation import LayoutBatch, propagate_beliefs
from voice_literature.bots.bitsets import compute_union, count_by_half_suit, expand_to_half_suits
from voice_literature.bots.neural_network import NeuralNetwork

_ITERATION_COUNT = 3
_MAX_LOG_ODDS = 5
_VOID_INDICATORS = (AskPattern.SKIPPED_CAPTURABLE, AskPattern.SKIPPED_OPENED, AskPattern.OPENED_INSTEAD)
_LATER_VOID_INDICATORS = (
    AskPattern.SKIPPED_CAPTURABLE_LATER,
    AskPattern.SKIPPED_OPENED_LATER,
    AskPattern.OPENED_INSTEAD_LATER,
)


class ModeledAnalysis(PositionAnalysis):
    """The network's outputs are the log odds of a void, of any one card, and of each of `card_flags`."""

    def __init__(self, positions: PositionBatch, history: AskHistory, belief_network: NeuralNetwork) -> None:
        super().__init__(positions)
        self.history = history
        self.pattern_counts: FloatArray = history.counts.transpose(2, 1, 3, 0).astype(np.float32, order="C")
        """By `AskPattern`, seat, half-suit and position."""
        self.belief_indices = np.flatnonzero(self.public.possible.any(2))
        """The flat indices of the seats and half-suits in which a card may be hidden."""
        features = self._compute_features()
        self.belief_features = features.reshape(len(features), -1).take(self.belief_indices, 1)
        outputs = np.zeros((belief_network.output_count, *features.shape[1:]), np.float32)
        outputs.reshape(len(outputs), -1)[:, self.belief_indices] = belief_network(self.belief_features)
        self._void_penalty = 1 - np.exp(outputs[0].clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS))
        card_log_odds = outputs[1, :, :, None] + np.einsum("fshp,fshcp->shcp", outputs[2:], self.card_flags)
        self._prior = np.exp(card_log_odds.clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS))
        if self._bluff_prior is not None:
            self._prior *= self._bluff_prior
        self.probabilities, self.presence = self._propagate_beliefs(self.own)
        self.public_probabilities, self.public_presence = self._propagate_beliefs(self.public)

    @cached_property
    def card_flags(self) -> FloatArray:
        """Binary evidence about single cards, by flag, seat, half-suit, card and position."""
        *_, requested, _ = self.positions.constraints.seat_sets
        by_team = np.bitwise_or.reduce(requested.reshape(-1, 2, requested.shape[-1]))
        requested_by_team = np.tile(by_team, (len(requested) // 2, 1))
        in_same_half_suit, *in_others = self.history.skipped_cards
        skipped_elsewhere = compute_union(np.array(in_others))
        return self.unpack_card_sets(np.array([*in_same_half_suit, *skipped_elsewhere, requested_by_team]))

    @cached_property
    def team_styles(self) -> FloatArray:
        """How each seat's team has played so far, by statistic, seat and position."""
        totals = sum_axis(self.pattern_counts, 2)
        concealed = (np.minimum(self.pattern_counts[AskPattern.SKIPPED_CAPTURABLE], 1) * self._proved_in).sum(1)
        ask_count = sum_by_team(totals[AskPattern.ASKED])
        proved_skips = np.minimum(self._skip_counts[-1], 1).sum(2)
        return build_feature_array(
            ask_count=np.sqrt(ask_count) / 5,
            public_misses=np.sqrt(sum_by_team(totals[AskPattern.PUBLIC_MISS])) / 2,
            declined_hits=np.sqrt(sum_by_team(totals[AskPattern.DECLINED_HIT])) / 2,
            concealed=np.sqrt(sum_by_team(concealed)) / 2,
            opening_rate=sum_by_team(totals[AskPattern.OPENED]) * 3 / (ask_count + 3),
            **{f"proved_skips_{level}": np.sqrt(sum_by_team(count)) / 2 for level, count in enumerate(proved_skips)},
        )

    @cached_property
    def _skip_counts(self) -> FloatArray:
        """Count skipped cards by kind, level of evidence, seat, half-suit and position.

        The kinds are those that a void would explain, those of them that the seat is proved to have lacked, those that
        no void explains, and those that the seat certainly could have asked for.
        """
        in_same_half_suit, in_held, in_unproved, in_others = self.history.skipped_cards
        _, excluded, _, requested, surrendered = self.positions.constraints.seat_sets
        proved_in = expand_to_half_suits(requested | surrendered)
        lacked = (excluded | compute_union(surrendered)) & ~surrendered
        if_void, in_hand = in_unproved & ~proved_in | in_others, in_held | in_unproved & proved_in
        card_sets = np.array([if_void, if_void & lacked, in_hand, (in_hand | in_same_half_suit) & lacked])
        return count_by_half_suit(card_sets, self.own.held.shape[1]).astype(np.float32)

    @cached_property
    def _lost_counts(self) -> FloatArray:
        return count_by_half_suit(self.positions.constraints.seat_sets[-1], self.own.held.shape[1]).astype(np.float32)

    @cached_property
    def _proved_in(self) -> FloatArray:
        """Whether a seat has at any time been proved to hold part of a half-suit."""
        proved_in: FloatArray = np.minimum(self.pattern_counts[AskPattern.ASKED] + self._lost_counts, 1)
        return proved_in

    def _propagate_beliefs(self, layouts: LayoutBatch) -> tuple[FloatArray, FloatArray]:
        holds_none = 1 - layouts.held.max(2)
        void_penalty = np.where(layouts.required, np.float32(1), self._void_penalty * holds_none)
        probabilities, void = propagate_beliefs(layouts, self._prior, void_penalty, _ITERATION_COUNT)
        return layouts.held + probabilities, 1 - void * holds_none

    def _compute_features(self) -> FloatArray:
        """Return public features only, so that the same weights serve the seat's and a spectator's beliefs."""
        counts, proved_in = np.sqrt(self.pattern_counts), self._proved_in
        skipped_capturable, skipped_opened, opened_instead = (
            np.where(proved_in, counts[later], counts[earlier])
            for earlier, later in zip(_VOID_INDICATORS, _LATER_VOID_INDICATORS, strict=True)
        )
        is_teammate = np.zeros_like(self.counts)
        is_teammate[TEAM] = 1
        team_revealed, team_known_in = sum_by_team(self.revealed), sum_by_team(self.known_presence)
        own_features = build_feature_array(
            skipped_capturable=skipped_capturable,
            ever_skipped_capturable=np.minimum(skipped_capturable, 1),
            skipped_opened=skipped_opened,
            opened_instead=opened_instead,
            skipped_before_proof=counts[AskPattern.SKIPPED_OPENED] * proved_in,
            left_unopened=counts[AskPattern.LEFT_UNOPENED],
            skipped_held=counts[AskPattern.SKIPPED_HELD],
            speculated=counts[AskPattern.SPECULATED],
            opened=counts[AskPattern.OPENED],
            asked=counts[AskPattern.ASKED],
            public_misses=counts[AskPattern.PUBLIC_MISS],
            declined_hits=counts[AskPattern.DECLINED_HIT],
            preferred=counts[AskPattern.PREFERRED],
            long_shots=counts[AskPattern.LONG_SHOT],
            lost=self._lost_counts,
            required=self.public.required,
            known_in=self.known_presence,
            revealed=self.revealed / 2,
            possible=sum_axis(self.public.possible, 2) / 3,
            team_revealed=team_revealed / 3,
            opponents_revealed=(self.revealed.sum(0) - team_revealed) / 3,
            teammates_known_in=team_known_in - self.known_presence,
            opponents_known_in=self.known_presence.sum(0) - team_known_in,
            speculated_by_all=np.minimum(counts[AskPattern.SPECULATED].sum(0), 4) / 2,
            free_slots=self.public.free_slots[:, None] / 4,
            speculated_anywhere=counts[AskPattern.SPECULATED].sum(1, keepdims=True) / 4,
            is_teammate=is_teammate[:, None],
        )
        shape = own_features.shape[1:]
        team_styles = np.broadcast_to(self.team_styles[:, :, None], (len(self.team_styles), *shape))
        return np.concatenate([own_features, np.sqrt(self._skip_counts[:-1]).reshape(-1, *shape), team_styles])
