"""Input features of the expert's value and ask networks.

The trained weights depend on their order and scales, so any change requires retraining. The scales only normalize each
feature to about one.
"""

import numpy as np

from voice_literature.arrays import FloatArray
from voice_literature.bots.analysis import OPPONENTS, TEAM, TEAMMATES, build_feature_array, sum_by_team
from voice_literature.bots.ask_candidates import MAX_IDLE_MISSES, AskCandidates
from voice_literature.bots.belief_propagation import EPSILON, estimate_probabilities
from voice_literature.bots.bitsets import HALF_SUIT_SIZE
from voice_literature.bots.player_model import ModeledAnalysis


def compute_card_features(analysis: ModeledAnalysis, asks: AskCandidates) -> FloatArray:
    """Return a column per ask: what it may win, and what it tells the other seats."""
    hit, card = asks.hit_probability, (asks.half_suit, asks.card, asks.position)
    half_suit, target = (asks.half_suit, asks.position), (asks.opponent, asks.half_suit, asks.position)
    card_index = np.ravel_multi_index(card, analysis.probabilities.shape[1:])
    opponents, public = analysis.probabilities[OPPONENTS], analysis.public_probabilities
    miss = 1 + 1e-3 - hit
    public_own, public_target = public[0].take(card_index), public[OPPONENTS][asks.indices]
    unexplained = np.maximum(1 - public_own - public_target, 1e-3)
    team_share, likeliest = analysis.probabilities[TEAM].sum(0), opponents.max(0)
    locks, sweeps = (
        _compute_leave_one_out_product(shares).take(card_index) for shares in (team_share, team_share + likeliest)
    )
    holds_other = 1 - (1 - analysis.presence[OPPONENTS][target]) / miss
    others_squared = ((opponents * opponents).sum(0).take(card_index) - hit * hit).clip(0)
    teammate_exposed = np.minimum(public[TEAMMATES].max(0).take(card_index) / unexplained, 1)
    exposure = _compute_own_exposure(analysis) + (analysis.probabilities[TEAMMATES] * public[TEAMMATES]).sum(0)
    their_sweep = _compute_leave_one_out_product((1 - team_share + exposure).clip(0)).take(card_index)
    exposed_opponents = (opponents * public[OPPONENTS]).sum(0) / (1 + EPSILON - public[TEAMMATES].max(0))
    teammates_sweep = _compute_leave_one_out_product(np.minimum(team_share + exposed_opponents, 1)).take(card_index)
    return build_feature_array(
        hit=hit * 2,
        root_of_hit=np.sqrt(hit),
        is_certain=hit > 0.99,
        can_hit=asks.can_hit,
        is_informative=asks.is_informative,
        is_public_miss=asks.is_public_miss,
        is_revealed=analysis.public.held.sum(0).take(card_index),
        with_opponent_after_miss=(opponents.sum(0).take(card_index) - hit) / miss,
        gap_to_likeliest=likeliest.take(card_index) - hit,
        concentration_after_miss=others_squared / (miss * miss),
        with_one_teammate_after_miss=analysis.probabilities[TEAMMATES].max(0).take(card_index) / miss,
        public_own=public_own * 3,
        is_publicly_lacked=public_own < EPSILON,
        public_target=public_target,
        teammate_exposed_by_miss=teammate_exposed,
        opponent_exposed_by_miss=np.minimum(
            (public[OPPONENTS].sum(0).take(card_index) - public_target) / unexplained, 1
        ),
        locked_after_hit=locks,
        swept_after_hit=sweeps,
        target_present_after_miss=holds_other.clip(0),
        root_of_their_sweep=np.sqrt(their_sweep),
        target_sweep_after_miss=their_sweep * holds_other.clip(0) * 2,
        root_of_teammates_sweep=np.sqrt(teammates_sweep),
        other_hits=((likeliest * likeliest).sum(1)[half_suit] - likeliest.take(card_index) ** 2) / 2,
    )


def compute_half_suit_features(analysis: ModeledAnalysis) -> FloatArray:
    """Return an array indexed by feature, half-suit and position."""
    probabilities, public = analysis.probabilities, analysis.public_probabilities
    present, revealed, known_in = analysis.presence, analysis.revealed, analysis.known_presence
    capturable, sweep = analysis.threats
    own_count, team_share = probabilities[0].sum(1), probabilities[TEAM].sum(0)
    best, locked = probabilities[OPPONENTS].max(0), team_share.prod(1)
    in_hand = np.minimum(own_count, 1)
    own_sweep = in_hand * ((team_share + best).prod(1) - locked)
    certain_hits = in_hand * (best > 0.99).sum(1)
    likeliest = in_hand * best.max(1)
    in_play = probabilities.sum((0, 2)) / HALF_SUIT_SIZE
    exposure = _compute_own_exposure(analysis)
    teammates_exposure = (probabilities[TEAMMATES] * public[TEAMMATES]).sum(0)
    concealed = present * (1 - analysis.public_presence)
    ask_count, public_misses, declined_hits, concealments, opening_rate, _, skips, _ = analysis.team_styles[:, 1]
    return build_feature_array(
        own_count=own_count / 2,
        has_one=own_count == 1,
        own_revealed=revealed[0] / 2,
        own_required=analysis.public.required[0],
        known_in=known_in[0],
        suspected=analysis.public_presence[0],
        own_exposed=(probabilities[0] * public[0]).sum(1) / 2,
        own_possible=(public[0] > EPSILON).sum(1) / 3,
        team_count=team_share.sum(1) / 3,
        locked=locked,
        claimable=probabilities[TEAM].max(0).prod(1),
        located_with_teammates=(probabilities[TEAMMATES] ** 2).sum((0, 2)) / 2,
        located_with_opponents=(probabilities[OPPONENTS] ** 2).sum((0, 2)) / 2,
        teammates_exposed=teammates_exposure.sum(1) / 2,
        teammates_revealed=revealed[TEAMMATES].sum(0) / 2,
        opponents_revealed=revealed[OPPONENTS].sum(0) / 2,
        teammates_present=present[TEAMMATES].sum(0) / 2,
        opponents_present=present[OPPONENTS].sum(0) / 2,
        teammates_known_in=known_in[TEAMMATES].sum(0),
        opponents_known_in=known_in[OPPONENTS].sum(0),
        teammates_concealed=concealed[TEAMMATES].sum(0) * 2,
        likeliest_teammate=present[TEAMMATES].max(0),
        likeliest_opponent=present[OPPONENTS].max(0),
        teammates_capturable=capturable[TEAMMATES].max(0),
        opponents_capturable=capturable[OPPONENTS].max(0),
        teammates_sweep=sweep[TEAMMATES].max(0),
        opponents_sweep=sweep[OPPONENTS].max(0),
        hidden=analysis.public.possible.max(0).sum(1) / 3,
        own_sweep=own_sweep * 2,
        root_of_own_sweep=np.sqrt(own_sweep.clip(0)),
        certain_hits=np.minimum(certain_hits, 3) / 2,
        best_hit=likeliest,
        own_exposed_by_asking=exposure.sum(1),
        opponents_sweep_after_asking=np.sqrt((1 - team_share + exposure + teammates_exposure).prod(1).clip(0)),
        own_sweeps_elsewhere=(own_sweep.sum(0) - own_sweep) * 2,
        certain_hits_elsewhere=np.minimum(certain_hits.sum(0) - certain_hits, 3) / 2,
        best_hit_anywhere=likeliest.max(0),
        teammates_sweeps=sweep[TEAMMATES].sum((0, 1)),
        least_danger=sweep[OPPONENTS].sum(1).min(0),
        half_suits_left=in_play.sum(0) / 4,
        half_suits_in_hand=in_hand.sum(0) / 3,
        half_suits_open=(known_in.max(0) * in_play).sum(0) / 3,
        own_half_suits_open=(known_in[0] * (own_count < HALF_SUIT_SIZE)).sum(0) / 2,
        hand_size=analysis.counts[0] / 8,
        opponents_hand_size=analysis.counts[OPPONENTS].sum(0) / 16,
        teammates_left=(analysis.counts[TEAMMATES] > 0).sum(0) / 3,
        opponents_left=(analysis.counts[OPPONENTS] > 0).sum(0) / 3,
        idle_misses=np.minimum(analysis.idle_misses, MAX_IDLE_MISSES) / MAX_IDLE_MISSES,
        opponents_ask_count=ask_count,
        opponents_public_misses=public_misses,
        opponents_declined_hits=declined_hits,
        opponents_concealments=concealments,
        opponents_opening_rate=opening_rate,
        opponents_skips=skips,
    )


def compute_turn_features(analysis: ModeledAnalysis) -> FloatArray:
    """Return what each seat could do with the turn, indexed by feature, seat, half-suit and position."""
    capturable, sweep = analysis.threats
    present, expected = analysis.presence, analysis.probabilities.sum(2)
    locked = np.array([analysis.probabilities[team].sum(0).prod(1) for team in (TEAM, OPPONENTS)])
    contested = present * (1 - np.tile(locked, (len(present) // 2, 1, 1)))
    other_team_known_in = np.minimum(analysis.known_presence.sum(0) - sum_by_team(analysis.known_presence), 1)
    focus, hit, at_observer = _predict_next_asks(analysis)
    return build_feature_array(
        present=present,
        expected=expected / 2,
        revealed=analysis.revealed / 2,
        known_in=analysis.known_presence,
        capturable=capturable,
        sweep=sweep * 2,
        capturable_elsewhere=(capturable.sum(1, keepdims=True) - capturable) / 2,
        sweeps_elsewhere=(sweep.sum(1, keepdims=True) - sweep) * 2,
        root_of_best_sweep=np.sqrt(sweep.max(1, keepdims=True).clip(0)),
        contested=contested.sum(1, keepdims=True) / 3,
        contested_openly=(contested * other_team_known_in).sum(1, keepdims=True) / 2,
        hand_size=analysis.counts[:, None] / 8,
        focus=focus * 2,
        next_hit=hit * 3,
        next_miss_at_observer=at_observer * 4,
        any_next_hit=hit.sum(1, keepdims=True) * 2,
        any_next_miss_at_observer=at_observer.sum(1, keepdims=True) * 2,
    )


def _compute_own_exposure(analysis: ModeledAnalysis) -> FloatArray:
    """Return a spectator's probability for each of the observer's cards, once an ask shows that it holds one."""
    exposure = analysis.probabilities[0] * analysis.public_probabilities[0]
    conditional: FloatArray = np.minimum(exposure / (analysis.public_presence[0, :, None] + EPSILON), 1)
    return conditional


def _predict_next_asks(analysis: ModeledAnalysis) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Predict each seat's next uncertain ask, if it favors those that look likeliest by the rules alone.

    Return, by seat and half-suit, the probability that the ask is there, that it also hits, and that it instead gives
    the observer the turn.
    """
    public, probabilities = estimate_probabilities(analysis.public, iteration_count=1), analysis.probabilities
    appeal, if_lacked = np.square(np.square(public)), 1 / np.square(np.square(1.1 - public))
    # Rolling by one seat turns a total over a seat's team into a total over its opponents.
    weights = (np.roll(sum_by_team(appeal), 1, 0) * if_lacked * (1 - probabilities)).sum(2)
    hits = (np.roll(sum_by_team(appeal * probabilities), 1, 0) * if_lacked).sum(2)
    at_observer = np.zeros_like(hits)
    misses = appeal[0] * (1 - probabilities[0])
    at_observer[OPPONENTS] = (misses * if_lacked[OPPONENTS] * (1 - probabilities[OPPONENTS])).sum(2)
    # A seat that is in a much likelier half-suit asks there, so the weights are conditional on its presence.
    presence, elsewhere = analysis.presence, analysis.presence * weights
    scale = presence / (weights + elsewhere.sum(1, keepdims=True) - elsewhere + EPSILON)
    return scale * weights, scale * hits, scale * at_observer


def _compute_leave_one_out_product(probabilities: FloatArray) -> FloatArray:
    """Return, for each card, the product over the other five of its half-suit."""
    probabilities = probabilities + np.float32(1e-3)
    product: FloatArray = probabilities.prod(1, keepdims=True) / probabilities
    return product
