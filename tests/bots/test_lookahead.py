"""The expert's search over the outcomes of its best asks."""

from dataclasses import astuple
from random import Random

import numpy as np
import pytest

from voice_literature.bots.arena import play_out
from voice_literature.bots.ask_candidates import AskCandidates
from voice_literature.bots.evaluation import AskEvaluation, evaluate_views
from voice_literature.bots.lookahead import MAX_BRANCH_COUNT, MAX_SCORE_GAP, Lookahead, evaluate_successors
from voice_literature.bots.neural_network import load_expert_model
from voice_literature.bots.policy import Bot
from voice_literature.practice.review.decisions import list_views
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Asked
from voice_literature.rules.ruleset import STANDARD


def play_greedy_deal(rules, seat_count):
    """Return seat 0's views before and after each of its asks."""
    deal = Deal.shuffled(rules, seat_count, Random(1))
    play_out(deal, [Bot()] * seat_count, 1)
    views = list_views(deal, 0)
    indices = [index for index, event in enumerate(deal.events) if isinstance(event, Asked) and event.ask.by == 0]
    return [(views[index], views[index + 1]) for index in indices if views[index + 1].board.counts[0]]


@pytest.mark.parametrize(("changes", "seat_count"), [({}, 6), ({"bluffing": True, "deck": "jokers"}, 4)])
def test_a_successor_is_the_position_that_playing_the_ask_gives(changes, seat_count):
    rules = STANDARD.apply_changes(changes)
    pairs = [
        (before, after)
        for before, after in play_greedy_deal(rules, seat_count)
        if after.events[-1].ask.card not in before.hand
    ]
    evaluation, expected = (evaluate_views(views, load_expert_model()) for views in zip(*pairs, strict=True))
    asks, events = AskCandidates(evaluation, exhaustive=True), [after.events[-1] for _, after in pairs]
    is_played = [asks.get_ask(row, 0, rules.deck) == events[index].ask for row, index in enumerate(asks.position)]
    is_hit = np.array([event.hit for event in events])
    assert is_hit.any() and not is_hit.all()

    successor = evaluate_successors(evaluation, asks.select_candidates(np.array(is_played)), is_hit)
    for actual_item, expected_item in zip(
        (
            *astuple(successor.positions.constraints),
            *astuple(successor.history),
            successor.counts,
            successor.idle_misses,
        ),
        (*astuple(expected.positions.constraints), *astuple(expected.history), expected.counts, expected.idle_misses),
        strict=True,
    ):
        assert np.array_equal(actual_item, expected_item)
    assert np.array_equal(successor.own.held[0], expected.own.held[0])
    assert np.abs(successor.probabilities - expected.probabilities).mean() < 0.005


def test_the_search_is_bounded_and_reorders_only_the_best_asks():
    evaluation = evaluate_views([before for before, _ in play_greedy_deal(STANDARD, 6)], load_expert_model())
    candidates = AskCandidates(evaluation, exhaustive=True)
    asks = AskEvaluation(evaluation, candidates, np.ones(evaluation.in_play.shape[1], bool))
    lookahead, changed_count = Lookahead(evaluation, asks, asks.scores), 0
    assert np.bincount(candidates.position[lookahead.representatives]).max() == MAX_BRANCH_COUNT
    for position in np.unique(candidates.position):
        prior, refined = (scores[candidates.position == position] for scores in (asks.scores, lookahead.scores))
        assert prior[refined.argmax()] > prior.max() - MAX_SCORE_GAP
        is_tied = np.abs(prior[:, None] - prior) < 1e-6
        assert np.abs(refined[:, None] - refined)[is_tied].max() < 1e-5
        changed_count += prior[refined.argmax()] < prior.max() - 0.01
    assert changed_count > 0
