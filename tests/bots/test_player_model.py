"""What the expert infers from the asks that a seat made and skipped."""

from random import Random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from voice_literature.bots.analysis import PositionAnalysis
from voice_literature.bots.arena import play_out
from voice_literature.bots.bitsets import count_by_half_suit, pack_card_sets, to_card_set, unpack_card_sets
from voice_literature.bots.evaluation import evaluate_views
from voice_literature.bots.neural_network import load_expert_model
from voice_literature.bots.policy import Bot
from voice_literature.practice.review.decisions import list_views
from voice_literature.rules.deal import Deal
from voice_literature.rules.ruleset import STANDARD


@settings(max_examples=25)
@given(st.lists(st.integers(0, 2**54 - 1), min_size=1, max_size=4))
def test_packing_and_counting_agree_with_unpacking(values):
    card_sets = np.array(values, np.uint64)
    bits = unpack_card_sets(card_sets, 9)
    assert pack_card_sets(bits).tolist() == values
    assert np.array_equal(count_by_half_suit(card_sets, 9), bits.sum(1))


def test_the_true_hands_of_greedy_bots_are_likelier_than_by_the_rules_alone():
    gains = []
    for seed in range(3):
        deal = Deal.shuffled(STANDARD, 6, Random(seed))
        play_out(deal, [Bot()] * 6, seed)
        evaluation = evaluate_views(list_views(deal, 0)[20:60:8], load_expert_model())
        hands = [
            [to_card_set(STANDARD.deck, view.hand) for view in list_views(deal, seat)[20:60:8]] for seat in range(6)
        ]
        is_held = unpack_card_sets(np.array(hands, np.uint64), 8)
        baseline = PositionAnalysis(evaluation.positions).probabilities
        gains.append(np.log(evaluation.probabilities[is_held] / baseline[is_held]).sum() / 5)
    assert np.mean(gains) > 0.5
