"""Bot behavior with a human in seat 0."""

from collections import Counter
from dataclasses import replace
from random import Random
from statistics import fmean

import pytest

from scripts.benchmarks.bots import count_public_misses
from scripts.benchmarks.waits import SHORT_WAIT, compute_claim_fraction, iter_waits
from tests.support.bot_deals import RandomPlayer, make_deal, play_asks, sample_rules, to_cards
from voice_literature.bots.arena import play_out
from voice_literature.bots.beliefs import CardBeliefs
from voice_literature.bots.human_players import HumanSeats, get_recent_half_suits
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import Bot
from voice_literature.game.lineup import store_team_levels
from voice_literature.game.runner import create_bots
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.deal import Deal
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Ask, Claim, Pass
from voice_literature.rules.names import assign_seat_names
from voice_literature.rules.ruleset import CANADIAN, STANDARD, Mode

HUMANS = HumanSeats(frozenset({0}))
WITHOUT_FIRST_REFUSAL = replace(HUMANS, first_refusal=False)
LOW_HEARTS = "2H 3H 4H 5H 6H 7H"
every_level = pytest.mark.parametrize("level", Level)


def make_bot(level=Level.STRONG, humans=HUMANS):
    return replace(Bot.of(level), humans=humans)


def make_deal_before_signal(rules=STANDARD):
    """Seat 0 has five low hearts. Seat 2 is on turn, and only it knows that it has the seven."""
    hands = {0: "2H 9S 9D", 1: "3H 4H 5H 6H 2C", 2: "7H 9C", 3: "2S", 5: "2D"}
    deal = make_deal(hands, rules)
    play_asks(deal, ("3H", 1), ("4H", 1), ("5H", 1), ("6H", 1), ("10S", 1), ("3C", 2))
    return deal


def make_deal_after_signal(rules=STANDARD):
    """Seat 0 can also deduce the low hearts claim, and seat 2 is on turn again."""
    deal = make_deal_before_signal(rules)
    play_asks(deal, ("2H", 1), ("4C", 2))
    return deal


def test_a_person_waits_less_and_claims_more_than_a_bot_would_in_that_seat():
    def play_deals(humans):
        for seed in range(6):
            match = Match.begin(STANDARD, Mode.CLASSIC, assign_seat_names(6), seed)
            bots = create_bots(match, humans) | {0: Bot.of(Level.STRONG)}
            play_out(match.deal, [bots[seat] for seat in range(6)], seed)
            yield match.deal

    with_person, without = list(play_deals(HUMANS)), list(play_deals(HumanSeats()))
    short = [
        fmean(wait <= SHORT_WAIT for deal in deals for wait in iter_waits(deal, 0)) for deals in (with_person, without)
    ]
    assert short[0] >= 0.95 > short[1]
    assert compute_claim_fraction(with_person, 0) > compute_claim_fraction(without, 0)


def test_a_wait_is_the_asks_of_others_between_two_turns():
    deal = make_deal({0: "2H", 1: "2C 3H", 2: "2S"}, first=1)
    play_asks(deal, ("3C", 2), ("3S", 1), ("4C", 0), ("3H", 1), ("4H", 1), ("5C", 0))
    assert list(iter_waits(deal, 0)) == [3, 1]


def test_with_a_person_experts_make_few_public_misses_and_repeat_none_by_choice():
    counts = Counter()
    for seed in range(4):
        deal = Deal.shuffled(STANDARD, 6, Random(seed))
        play_out(deal, [Bot.of(Level.CASUAL), *[Bot.from_name("Jane", Level.EXPERT, HUMANS)] * 5], seed)
        counts += count_public_misses(deal, range(1, 6))
    assert counts["asks"] > 200 and counts["public misses"] <= 0.08 * counts["asks"]
    assert counts["avoidable repeats"] == 0


def test_a_repeated_public_miss_is_counted():
    deal = make_deal({0: "2H", 1: "2C", 2: "3H 3C"})
    play_asks(deal, ("3H", 1), ("3C", 0), ("3H", 1))
    assert count_public_misses(deal, {0}) == {"asks": 2, "public misses": 1, "repeats": 1, "avoidable repeats": 1}


@every_level
def test_a_claim_is_left_to_the_person_who_holds_most_of_it_unless_that_is_turned_off(level):
    view = make_deal_after_signal().view(2)
    assert isinstance(make_bot(level).choose(view, 0), Ask)
    assert isinstance(make_bot(level, WITHOUT_FIRST_REFUSAL).choose(view, 0), Claim)


def test_a_deferred_claim_is_made_by_the_bot_after_two_human_turns():
    deal = make_deal_after_signal()
    for spade, club in (("JS", "10C"), ("QS", "JC")):
        assert isinstance(make_bot().choose(deal.view(2), 0), Ask)
        play_asks(deal, (club, 1), ("5C", 0), (spade, 1), ("6C", 2))
    assert make_bot().choose(deal.view(2), 0).half_suit is HalfSuit.LOW_HEARTS


def test_a_person_who_has_made_no_claim_is_left_one_of_which_they_hold_a_single_card():
    hands = {0: "2H 9S", 1: "3H 4H 5H 6H 2C", 2: "7H 9C", 3: "2S", 5: "2D"}
    deal = make_deal(hands)
    play_asks(deal, ("3H", 3), ("3S", 2), *[(f"{rank}H", 1) for rank in range(3, 7)])
    assert isinstance(make_bot().choose(deal.view(2), 0), Ask)
    assert isinstance(make_bot(humans=WITHOUT_FIRST_REFUSAL).choose(deal.view(2), 0), Claim)


def test_no_claim_waits_while_the_first_bonus_can_still_be_lost():
    assert isinstance(make_bot().choose(make_deal_after_signal(replace(STANDARD, bonus="first")).view(2), 0), Claim)


def test_a_teammate_shows_the_person_where_the_rest_of_their_claim_is():
    deal = make_deal_before_signal()
    assert not CardBeliefs.from_view(deal.view(0)).list_certain_claims(0)
    deal.play(make_bot().choose(deal.view(2), 0))
    assert CardBeliefs.from_view(deal.view(0)).list_certain_claims(0)


@every_level
def test_a_teammate_never_claims_on_the_persons_turn(level):
    view = make_deal({2: LOW_HEARTS}, CANADIAN).view(2)
    assert make_bot(level).volunteer(view, 0) is None
    assert make_bot(level, WITHOUT_FIRST_REFUSAL).volunteer(view, 0)


@every_level
def test_a_pass_goes_to_the_person_if_they_have_something_to_ask_for(level):
    deal = make_deal({0: "2C 9C 2S", 2: LOW_HEARTS}, first=2)
    deal.play(make_bot(level).choose(deal.view(2), 0))
    assert make_bot(level).choose(deal.view(2), 0) == Pass(2, 0)


def test_a_pass_skips_a_human_with_no_ask_that_can_hit():
    hands = {0: "2C", 1: "4C 5C 6C 7C 2S", 2: LOW_HEARTS, 3: "2D", 5: "9D", 7: "9S"}
    deal = make_deal(hands, players=8)
    play_asks(deal, ("4C", 1), ("5C", 1), ("6C", 1), ("7C", 1), ("3C", 1), ("3S", 0))
    play_asks(deal, ("3C", 3), ("3D", 0), ("3C", 5), ("10D", 0), ("3C", 7), ("10S", 2))
    deal.play(Claim(2, HalfSuit.LOW_HEARTS, dict.fromkeys(to_cards(LOW_HEARTS), 2)))
    assert make_bot().choose(deal.view(2), 0) in (Pass(2, 4), Pass(2, 6))


@pytest.mark.parametrize("level", [Level.BEGINNER, Level.CASUAL, Level.STRONG])
def test_a_teammate_follows_the_person_into_their_half_suit(level):
    hands = {0: "2H 9D", 2: "7H 2C 9C 2S 9S 2D 10D 9H", 1: "3C 4C 5C 6C 7C 3S 4S 5S"}
    deal = make_deal(hands)
    play_asks(deal, ("3H", 1), ("6S", 2))
    asked = {make_bot(level).choose(deal.view(2), seed).card for seed in range(5)}
    assert asked <= set(to_cards(LOW_HEARTS))


def test_a_bounded_memory_retains_a_human_teammates_asks():
    deal = make_deal({0: "2H 9D", 1: "2C", 2: "7H 9C 10C JC", 3: "2S", 5: "2D"})
    play_asks(deal, ("3H", 1), ("3C", 2), ("QC", 3), ("3S", 2), ("KC", 5), ("3D", 2))
    memory = Bot.of(Level.BEGINNER).memory
    assert deal.events[0] not in memory.filter_events(deal.view(2))
    assert deal.events[0] in memory.filter_events(deal.view(2), get_recent_half_suits(0, deal.view(2)))


@pytest.mark.parametrize("players", [4, 6, 8])
def test_under_any_rules_a_deal_ends_even_if_the_person_never_takes_a_claim(players):
    rng = Random(f"people {players}")
    match = Match.begin(sample_rules(rng), Mode.CLASSIC, assign_seat_names(players), players)
    store_team_levels(match, *rng.choices(list(Level), k=2))
    play_out(match.deal, [RandomPlayer(0), *create_bots(match, HUMANS).values()], 0)
    assert match.deal.finished
