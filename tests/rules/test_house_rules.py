"""Early finishes, the cost of a wrong claim, holding to claim, hidden counts and resigning."""

import json
from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given, settings

from tests.support.claim_helpers import HIGH_SPADES, LOW_HEARTS, assert_rejected, make_claim
from tests.support.matches import (
    HANNAH,
    JANE,
    PRIYA,
    VICTOR,
    YOU,
    any_player_count,
    any_rules,
    any_seed,
    iter_random_match,
    make_endgame,
    make_match,
)
from voice_literature.rules.board import Board
from voice_literature.rules.legality import RuleViolation, list_claimable_half_suits
from voice_literature.rules.moves import Claim, Claimed, get_team
from voice_literature.rules.record import parse_match, serialize_match
from voice_literature.rules.ruleset import CANADIAN, STANDARD, Rules

NEWER_KEYS = {"early_finish", "wrong_claim_cost", "claimer_holds", "hidden_counts"}
LOW_CLUBS = "2C 3C 4C 5C 6C 7C"
property_settings = settings(max_examples=40)


def make_board(rules, *teams):
    """Return a board on which `teams` have won the half-suits in deck order."""
    return Board(rules, (1,) * 6, 0, tuple(zip(rules.deck.half_suits, teams, strict=False)))


def iter_transitions(rules, players, seed):
    """Yield (board before, event, board after) for each move of a random match."""
    for match, event in iter_random_match(rules, players, seed):
        if len(match.deal.events) == 1:
            before = match.deal.initial_board
        yield before, event, match.deal.board
        before = match.deal.board


@pytest.mark.parametrize(
    ("changes", "teams", "over"),
    [
        ({}, [0] * 4, False),
        ({}, [0] * 5, True),
        ({}, [0, 0, 0, 0, None], True),
        ({"deck": "jokers"}, [0, 0, 0, 0, None], False),
        ({"bonus": "first"}, [0] * 4, True),
        ({"bonus": "last"}, [0, 0, 0, 0, 0, 1], True),
        ({"bonus": "last"}, [0, 0, 0, 0, 1, 1, None], False),
        ({"wrong_claim_cost": "point"}, [0] * 5, False),
        ({"wrong_claim_cost": "point"}, [0] * 6, True),
        ({"early_finish": False}, [0] * 7, False),
    ],
)
def test_a_deal_ends_early_only_once_the_team_behind_cannot_even_draw(changes, teams, over):
    assert make_board(Rules(early_finish=True).apply_changes(changes), *teams).finished is over


@property_settings
@given(any_rules, any_player_count, any_seed)
def test_no_claims_that_were_left_could_have_undone_an_early_finish(rules, players, seed):
    *_, (_, _, board) = iter_transitions(replace(rules, early_finish=True), players, seed)
    left, leader = board.remaining_half_suits, int(board.score[1] > board.score[0])
    counts = (6 * len(left),) * players
    # The leaders may lose each half-suit to a right claim, or to a wrong one of their own.
    for claimers in product((0, 1), repeat=len(left)) if left else ():
        later = replace(board, rules=replace(rules, early_finish=False), counts=counts)
        for half_suit, by in zip(left, claimers, strict=True):
            six = rules.deck.half_suits[half_suit]
            named = Claim(by, half_suit, dict.fromkeys(six, by))
            later = later.apply_event(Claimed(named, dict.fromkeys(six, 1 - leader)))
        score = replace(later, counts=(0,) * players).score
        assert score[leader] > score[1 - leader]


@pytest.mark.parametrize(("base", "score"), [(STANDARD, (0, 2)), (CANADIAN, (0, 0))])
def test_a_wrong_claim_costs_a_point_down_to_zero_even_if_it_is_forfeited(base, score):
    hands = {YOU: f"{LOW_HEARTS} 2D", VICTOR: f"{HIGH_SPADES} {LOW_CLUBS}", JANE: "3D 4D 5D 6D 7D"}
    deal = make_endgame(hands, rules=replace(base, wrong_claim_cost="point")).deal
    deal.play(make_claim(YOU, LOW_HEARTS, YOU))
    deal.play(make_claim(YOU, HIGH_SPADES, YOU))
    deal.play(make_claim(YOU, LOW_CLUBS, YOU))
    assert (deal.board.score, deal.board.penalties) == (score, (1, 0))


@pytest.mark.parametrize(("by", "holder", "turn"), [(YOU, JANE, PRIYA), (VICTOR, JANE, PRIYA), (PRIYA, YOU, YOU)])
def test_a_wrong_claim_costs_the_turn_to_the_next_opponent_with_cards(by, holder, turn):
    hands = {YOU: "9S", VICTOR: "10S", PRIYA: "JS QS", HANNAH: "KS AS"}
    hands[holder] = f"{hands.get(holder, '')} {LOW_HEARTS}"
    deal = make_endgame(hands, rules=Rules(wrong_claim_cost="turn", claim_when="any-time")).deal
    deal.play(make_claim(by, LOW_HEARTS, by))
    assert deal.board.turn == turn


def test_with_no_opponent_to_take_it_a_wrong_claim_leaves_the_turn():
    deal = make_endgame({YOU: HIGH_SPADES, JANE: LOW_HEARTS}, rules=Rules(wrong_claim_cost="turn")).deal
    deal.play(make_claim(YOU, LOW_HEARTS, YOU))
    assert (deal.board.turn, deal.board.is_asking_over) == (YOU, True)


@property_settings
@given(any_rules, any_player_count, any_seed)
def test_only_a_wrong_claim_ever_costs_a_point_or_moves_the_turn(rules, players, seed):
    for before, event, after in iter_transitions(rules, players, seed):
        assert min(after.score) >= 0
        wrong = isinstance(event, Claimed) and not event.right
        if not (wrong and rules.wrong_claim_cost == "point"):
            assert after.penalties == before.penalties
            assert all(now >= then for now, then in zip(after.score, before.score, strict=True))
        if isinstance(event, Claimed) and after.turn != before.turn:
            assert wrong and rules.wrong_claim_cost == "turn" and after.counts[after.turn]
            assert get_team(before.turn) == get_team(event.claim.by) != get_team(after.turn)


def test_a_claimer_must_hold_a_card_of_the_half_suit_until_asking_is_over():
    hands = {YOU: "2H 3H 4H 5H 6H", JANE: "7H", VICTOR: HIGH_SPADES}
    deal = make_endgame(hands, rules=Rules(claimer_holds=True)).deal
    assert assert_rejected(deal, make_claim(YOU, HIGH_SPADES, VICTOR)) is RuleViolation.NONE_TO_CLAIM
    deal.play(make_claim(YOU, LOW_HEARTS, YOU))
    assert deal.play(make_claim(YOU, HIGH_SPADES, VICTOR)).right


@property_settings
@given(any_rules, any_player_count, any_seed)
def test_whoever_may_claim_has_a_half_suit_that_they_may_name(rules, players, seed):
    for match, _ in iter_random_match(replace(rules, claimer_holds=True), players, seed):
        deal, board = match.deal, match.deal.board
        assert deal.finished or board.passer is not None or board.can_claim(board.turn)
        for seat in filter(board.can_claim, board.seats):
            assert list_claimable_half_suits(board, deal.hands[seat])


def test_hidden_counts_leave_only_ones_own_and_who_is_out():
    match = make_endgame({YOU: LOW_HEARTS, JANE: HIGH_SPADES}, rules=Rules(hidden_counts=True))
    assert [match.get_snapshot(YOU).get_card_count(seat) for seat in range(6)] == [6, None, 0, 0, 0, 0]


@pytest.mark.parametrize("seat", [YOU, JANE])
def test_resigning_loses_the_match_whatever_the_score_and_is_saved(seat):
    match = make_match({YOU: LOW_HEARTS}, rules=Rules(target_score=20))
    match.deal.play(make_claim(YOU, LOW_HEARTS, YOU))
    match.deal.resign_match(seat)
    loaded = parse_match(json.loads(json.dumps(serialize_match(match))))
    assert (loaded.finished, loaded.winner, loaded.score) == (True, 1 - seat, (1, 0))
    assert assert_rejected(loaded.deal, make_claim(YOU, HIGH_SPADES, YOU)) is RuleViolation.DEAL_OVER


@property_settings
@given(any_rules)
def test_a_newer_rule_is_serialized_only_when_it_is_not_the_default(rules):
    written = rules.to_json()
    played = {key for key in NEWER_KEYS if getattr(rules, key) != getattr(STANDARD, key)}
    assert NEWER_KEYS & set(written) == played
    assert STANDARD.apply_changes(written) == rules
