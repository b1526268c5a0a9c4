"""The rules of a deal, one ruling per test."""

import pytest

from tests.support.claim_helpers import HIGH_SPADES, LOW_HEARTS, assert_rejected, make_claim
from tests.support.matches import HANNAH, JANE, PRIYA, THOMAS, VICTOR, YOU, make_endgame, make_match, to_card, to_cards
from voice_literature.rules.cards import Deck, HalfSuit
from voice_literature.rules.legality import RuleViolation, legal_asks
from voice_literature.rules.match import is_final_score
from voice_literature.rules.moves import Ask, Claim, Pass
from voice_literature.rules.ruleset import CANADIAN, STANDARD, RuleError, Rules


@pytest.mark.parametrize(
    ("deck", "size", "low", "high"),
    [
        (Deck.NO_EIGHTS, 48, LOW_HEARTS, "9H 10H JH QH KH AH"),
        (Deck.NO_SEVENS, 48, "AH 2H 3H 4H 5H 6H", "8H 9H 10H JH QH KH"),
        (Deck.NO_TWOS, 48, "3H 4H 5H 6H 7H 8H", "9H 10H JH QH KH AH"),
        (Deck.JOKERS, 54, LOW_HEARTS, "9H 10H JH QH KH AH"),
    ],
)
def test_each_deck_splits_a_suit_in_its_own_way(deck, size, low, high):
    assert len(deck.cards) == size
    assert list(deck.half_suits[HalfSuit.LOW_HEARTS]) == to_cards(low)
    assert list(deck.half_suits[HalfSuit.HIGH_HEARTS]) == to_cards(high)


def test_a_hit_gives_the_card_and_keeps_the_turn_and_a_miss_gives_the_turn_away():
    deal = make_match({YOU: "2H", JANE: "3H", HANNAH: "4H"}).deal
    assert deal.play(Ask(YOU, to_card("3H"), JANE)).hit
    assert (deal.find_holder(to_card("3H")), deal.board.turn) == (YOU, YOU)
    assert not deal.play(Ask(YOU, to_card("4H"), PRIYA)).hit
    assert (deal.find_holder(to_card("4H")), deal.board.turn) == (HANNAH, PRIYA)


@pytest.mark.parametrize(
    ("move", "violation"),
    [
        (Ask(YOU, to_card("3D"), JANE), RuleViolation.NONE_OF_HALF_SUIT),
        (Ask(YOU, to_card("QD"), VICTOR), RuleViolation.ASKED_TEAMMATE),
        (Ask(YOU, to_card("QD"), YOU), RuleViolation.ASKED_SELF),
        (Ask(JANE, to_card("QD"), YOU), RuleViolation.NOT_YOUR_TURN),
        (Ask(YOU, to_card("JD"), JANE), RuleViolation.OWN_CARD),
        (Ask(YOU, to_card("8D"), JANE), RuleViolation.NOT_IN_DECK),
        (Ask(YOU, to_card("3H"), JANE), RuleViolation.ALREADY_CLAIMED),
        (Ask(YOU, to_card("QD"), PRIYA), RuleViolation.ASKED_EMPTY_HAND),
        (Ask(YOU, to_card("QD"), 7), RuleViolation.NO_SUCH_SEAT),
        (Ask(-6, to_card("QD"), JANE), RuleViolation.NO_SUCH_SEAT),
        (Pass(YOU, VICTOR), RuleViolation.NO_PASS_DUE),
        (make_claim(YOU, "9D 10D JD QD KD AD", JANE), RuleViolation.CLAIM_NAMES_OPPONENT),
        (Claim(YOU, HalfSuit.HIGH_DIAMONDS, {to_card("JD"): YOU}), RuleViolation.CLAIM_INCOMPLETE),
        (make_claim(VICTOR, "9D 10D JD QD KD AD", VICTOR), RuleViolation.CLAIM_OUT_OF_TURN),
    ],
)
def test_holding_only_the_jack_of_diamonds_an_illegal_move_changes_nothing(move, violation):
    hands = {YOU: "JD", JANE: "9D 10D 2D 3D 4D", VICTOR: "QD KD AD 5D 6D 7D"}
    assert assert_rejected(make_endgame(hands).deal, move) is violation


def test_a_bluff_asks_for_a_held_card_and_misses():
    deal = make_match({YOU: "2H"}, rules=Rules(bluffing=True)).deal
    assert not deal.play(Ask(YOU, to_card("2H"), JANE)).hit
    assert deal.find_holder(to_card("2H")) == YOU


def test_without_bluffing_only_complete_half_suits_leave_no_ask():
    deal = make_endgame({YOU: LOW_HEARTS, JANE: HIGH_SPADES}).deal
    assert legal_asks(YOU, deal.board, deal.hands[YOU]) == []


@pytest.mark.parametrize(
    ("rules", "seventh", "named", "score"),
    [
        (STANDARD, VICTOR, VICTOR, (1, 0)),
        (STANDARD, VICTOR, THOMAS, (0, 1)),
        (CANADIAN, VICTOR, THOMAS, (0, 0)),
        (CANADIAN, JANE, THOMAS, (0, 1)),
    ],
)
def test_a_claim_scores_by_where_the_cards_were_and_keeps_the_turn(rules, seventh, named, score):
    deal = make_match({YOU: "2H 3H 4H 5H 6H", seventh: "7H"}, rules=rules).deal
    event = deal.play(make_claim(YOU, LOW_HEARTS, YOU, YOU, YOU, YOU, YOU, named))
    assert (deal.board.score, deal.board.turn) == (score, YOU)
    assert event.shown[to_card("7H")] == seventh
    assert sum(deal.board.counts) == 42


@pytest.mark.parametrize(
    ("claim_when", "allowed"), [("own-turn", [0]), ("team-turn", [0, 2, 4]), ("any-time", [0, 1, 2, 3, 4, 5])]
)
def test_who_may_claim_does_not_depend_on_holding_cards(claim_when, allowed):
    board = make_endgame({YOU: LOW_HEARTS, JANE: HIGH_SPADES}, rules=Rules(claim_when=claim_when)).deal.board
    assert [seat for seat in board.seats if board.can_claim(seat)] == allowed


def test_a_claim_that_empties_the_hand_sends_the_turn_to_a_teammate_before_anything_else():
    hands = {YOU: LOW_HEARTS, JANE: "9S 10S JS", THOMAS: "QS KS AS"}
    deal = make_endgame(hands, rules=Rules(claim_when="any-time")).deal
    deal.play(make_claim(YOU, LOW_HEARTS, YOU))
    assert assert_rejected(deal, Pass(YOU, JANE)) is RuleViolation.BAD_PASS
    assert assert_rejected(deal, Pass(YOU, VICTOR)) is RuleViolation.BAD_PASS
    assert assert_rejected(deal, make_claim(JANE, HIGH_SPADES, JANE)) is RuleViolation.PASS_DUE
    deal.play(Pass(YOU, THOMAS))
    assert deal.board.turn == THOMAS


def test_a_team_with_no_cards_passes_to_an_opponent_who_claims_the_rest():
    deal = make_endgame({YOU: LOW_HEARTS, JANE: "9S 10S JS", PRIYA: "QS KS AS"}).deal
    deal.play(make_claim(YOU, LOW_HEARTS, YOU))
    assert deal.board.pass_targets == (JANE, PRIYA)
    deal.play(Pass(YOU, PRIYA))
    assert assert_rejected(deal, Ask(PRIYA, to_card("9S"), YOU)) is RuleViolation.ASKING_OVER


def test_once_asking_is_over_the_player_keeps_the_turn_even_with_an_empty_hand():
    deal = make_endgame({YOU: LOW_HEARTS, VICTOR: HIGH_SPADES}).deal
    deal.play(make_claim(YOU, LOW_HEARTS, YOU))
    assert assert_rejected(deal, Pass(YOU, VICTOR)) is RuleViolation.NO_PASS_DUE
    deal.play(make_claim(YOU, HIGH_SPADES, VICTOR))
    assert deal.finished


def test_instant_claims_come_first_in_seat_order_whoever_is_on_turn():
    deal = make_match({PRIYA: LOW_HEARTS, JANE: HIGH_SPADES}, rules=Rules(instant_claim=True)).deal
    ask = legal_asks(YOU, deal.board, deal.hands[YOU])[0]
    assert assert_rejected(deal, ask) is RuleViolation.CLAIM_DUE
    assert assert_rejected(deal, make_claim(PRIYA, LOW_HEARTS, PRIYA)) is RuleViolation.CLAIM_DUE
    deal.play(make_claim(JANE, HIGH_SPADES, JANE))
    deal.play(make_claim(PRIYA, LOW_HEARTS, PRIYA))
    assert deal.check_move(ask) is None


def test_where_the_team_chooses_a_right_claim_out_of_turn_takes_the_turn():
    rules = Rules(claim_when="any-time", after_claim="team-chooses")
    deal = make_match({JANE: LOW_HEARTS}, rules=rules).deal
    deal.play(make_claim(JANE, LOW_HEARTS, JANE))
    assert (deal.board.actor, deal.board.pass_targets) == (JANE, (JANE, PRIYA, HANNAH))
    deal.play(Pass(JANE, JANE))
    deal.play(make_claim(YOU, HIGH_SPADES, YOU))
    assert (deal.board.turn, deal.board.passer) == (JANE, None)


@pytest.mark.parametrize(
    ("changes", "scores"),
    [
        ({"high_points": 2}, [(1, 0), (1, 2), (1, 2)]),
        ({"bonus": "first"}, [(2, 0), (2, 1), (2, 1)]),
        ({"bonus": "last"}, [(1, 0), (1, 1), (1, 2)]),
    ],
)
def test_points_and_bonuses_ignore_a_forfeited_claim(changes, scores):
    rules = CANADIAN.apply_changes(changes | {"claim_when": "any-time"})
    clubs = "2C 3C 4C 5C 6C 7C"
    deal = make_endgame({YOU: f"{LOW_HEARTS} {clubs}", JANE: HIGH_SPADES}, rules=rules).deal
    moves = (make_claim(YOU, LOW_HEARTS, YOU), make_claim(JANE, HIGH_SPADES, JANE), make_claim(YOU, clubs, VICTOR))
    for move, score in zip(moves, scores, strict=True):
        deal.play(move)
        assert deal.board.score == score


@pytest.mark.parametrize(
    ("changes", "score", "final"),
    [
        ({}, (4, 4), True),
        ({"ties": "extra-hand"}, (4, 4), False),
        ({"ties": "extra-hand"}, (9, 7), True),
        ({"target_score": 10}, (9, 7), False),
        ({"target_score": 10}, (6, 10), True),
        ({"target_score": 8, "ties": "extra-hand"}, (8, 8), False),
    ],
)
def test_a_match_ends_on_its_target_and_by_its_rule_for_ties(changes, score, final):
    assert is_final_score(score, STANDARD.apply_changes(changes)) is final


@pytest.mark.parametrize(
    "changes", [{"high_points": True}, {"bluffing": 1}, {"deck": []}, {"target_score": 0}, {"wild": True}]
)
def test_an_invalid_rule_value_is_rejected(changes):
    with pytest.raises(RuleError):
        STANDARD.apply_changes(changes)
