"""The characters' play styles, and bot behavior under bluffing, double points and bonuses."""

from dataclasses import replace
from itertools import combinations

import pytest

from tests.support.bot_deals import make_deal, play_asks, to_card, to_cards
from voice_literature.bots.arena import ArenaSummary, play_mirrored_deal
from voice_literature.bots.characters import CHARACTERS, DEFAULT_PLAY_STYLE, get_play_style
from voice_literature.bots.decision_state import DecisionState
from voice_literature.bots.levels import Level
from voice_literature.bots.play_statistics import PlayStatistics
from voice_literature.bots.policy import Bot
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.moves import Ask, Claim
from voice_literature.rules.names import DEFAULT_NAMES
from voice_literature.rules.ruleset import STANDARD, Rules

BLUFFING = Rules(bluffing=True)
LOW_HEARTS = "2H 3H 4H 5H 6H 7H"
STRONG = Bot.of(Level.STRONG)
every_level = pytest.mark.parametrize("level", Level)


def test_the_characters_follow_the_default_names_and_are_distinct():
    assert tuple(item.name for item in CHARACTERS) == DEFAULT_NAMES
    for one, other in combinations(CHARACTERS, 2):
        assert one.voice != other.voice
        assert (one.level, one.play_style) != (other.level, other.play_style)


def test_an_expert_or_an_unknown_name_has_the_default_style():
    assert get_play_style("Jane", Level.EXPERT) == get_play_style("Maria", Level.BEGINNER) == DEFAULT_PLAY_STYLE


@pytest.mark.parametrize(
    ("name", "other", "count", "rules"),
    [
        ("Robert", "Thomas", "unproved_claims", STANDARD),
        ("William", "Victor", "switches", STANDARD),
        ("Thomas", "Victor", "asked_back", STANDARD),
        ("Priya", "Lucy", "overlooked_low", STANDARD),
        ("Lucy", "Priya", "overlooked_high", STANDARD),
        ("William", "Thomas", "bluffs", BLUFFING),
    ],
)
def test_a_play_style_is_measurable_in_the_arena_statistics(name, other, count, rules):
    sides = [Bot.from_name(c.name, c.level) for who in (name, other) for c in CHARACTERS if c.name == who]
    arena_summary = ArenaSummary.from_results([play_mirrored_deal(*sides, rules, 6, 0, number) for number in range(3)])
    ours, theirs = (getattr(item, count) / item.asks for item in arena_summary.conduct)
    assert ours > 1.15 * theirs


def test_play_statistics_are_derived_from_the_moves_alone():
    deal = make_deal({0: "2H 9S", 1: "3H 2C 9C"}, BLUFFING, first=1)
    play_asks(deal, ("2H", 0), ("2C", 0), ("10S", 1), ("3C", 0))
    assert PlayStatistics.from_deal(deal, 1) == PlayStatistics(asks=3, switches=1, asked_back=1, bluffs=1)


def test_a_bold_bot_claims_on_an_even_chance_where_a_careful_one_asks_on():
    deal = make_deal({0: "2H 3H 4H 5H 6H 9S", 1: "2C", 3: "3C", 5: "4C"})
    for opponent in (1, 3, 5):
        play_asks(deal, ("7H", opponent), ("5C", 0))
    view = deal.view(0)
    assert isinstance(Bot.from_name("Robert", Level.STRONG).choose(view, 0), Claim)
    assert isinstance(STRONG.choose(view, 0), Ask)


@every_level
@pytest.mark.parametrize("rules", [STANDARD, BLUFFING])
def test_a_bot_bluffs_now_and_then_but_only_where_the_rules_allow(level, rules):
    view = make_deal({0: "2H 3H 4H"}, rules).view(0)
    bluffs = sum(Bot.of(level).choose(view, seed).card in view.hand for seed in range(30))
    assert (0 < bluffs < 10) if rules.bluffing else not bluffs


def test_a_player_who_was_caught_bluffing_is_believed_less():
    def compute_holding_probability(first_ask):
        deal = make_deal({0: "2H 9S", 1: "2C 3C 3H 4H", 2: "4C"}, BLUFFING, first=1)
        play_asks(deal, (first_ask, 2), ("2C", 1), ("6C", 1), ("5H", 0))
        by_card = DecisionState(deal.view(0), None).analysis.get_card_probabilities(0)
        return by_card[1, STANDARD.deck.cards.index(to_card("5H"))]

    honest, caught = map(compute_holding_probability, ("5C", "2C"))
    assert 0 < 2 * honest < caught


@every_level
def test_between_like_asks_a_bot_goes_for_the_half_suit_that_is_worth_two(level):
    view = make_deal({0: "2H 3H 9S 10S"}, Rules(high_points=2)).view(0)
    asked = {Bot.of(level).choose(view, seed).card for seed in range(6)}
    assert asked <= set(to_cards("JS QS KS AS"))


@every_level
def test_a_bot_keeps_one_sure_claim_back_for_the_last_bonus(level):
    deal = make_deal({0: f"{LOW_HEARTS} 2C 3C 4C 5C 6C 7C 9S"}, Rules(bonus="last"))
    assert deal.play(Bot.of(level).choose(deal.view(0), 0)).right
    assert isinstance(Bot.of(level).choose(deal.view(0), 0), Ask)


@pytest.mark.parametrize(("bonus", "move"), [("none", Ask), ("first", Claim)])
def test_a_likely_claim_is_worth_the_risk_for_the_first_bonus(bonus, move):
    hands = {0: "2H 3H 4H 5H 6H 9S", 1: "2C", 2: "9D", 3: "3C", 5: "4C"}
    deal = make_deal(hands, replace(STANDARD, bonus=bonus))
    for opponent in (1, 3, 5):
        play_asks(deal, ("7H", opponent), ("5C", 0))
    assert isinstance(STRONG.choose(deal.view(0), 0), move)


def test_a_bot_claims_no_half_suit_that_it_holds_none_of_where_that_is_barred():
    def choose_move_under(rules):
        deal = make_deal({0: "9S", 1: "3H 4H 5H 6H 7H 2C", 2: "2H 9C"}, rules, first=2)
        play_asks(deal, *[(f"{rank}H", 1) for rank in range(3, 8)], ("10C", 1), ("3C", 0))
        return STRONG.choose(deal.view(0), 0)

    assert choose_move_under(STANDARD).half_suit is HalfSuit.LOW_HEARTS
    assert isinstance(choose_move_under(Rules(claimer_holds=True)), Ask)


def test_with_hidden_counts_a_bounded_memory_deduces_nothing_from_hand_size():
    def list_holders_under(rules):
        deal = make_deal({0: "9S", 1: "2H 2C"}, rules, first=1)
        play_asks(deal, ("3H", 0), ("10S", 1), ("3C", 0))
        memory = Bot.of(Level.CASUAL).memory
        return DecisionState(deal.view(0), memory).beliefs.get_possible_holders(to_card("AD"))

    assert 1 not in list_holders_under(STANDARD)
    assert 1 in list_holders_under(Rules(hidden_counts=True))
