"""Move selection at every level."""

from dataclasses import replace
from itertools import islice
from random import Random

import pytest

from tests.support.bot_deals import (
    RandomPlayer,
    iter_deal_states,
    make_deal,
    play_asks,
    sample_rules,
    to_card,
    to_cards,
)
from voice_literature.bots.arena import ArenaSummary, play_mirrored_deal, play_out
from voice_literature.bots.beliefs import CardBeliefs, Certainty
from voice_literature.bots.claims import FORCED_GUESS_IDLE_MISSES
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import Bot, choose_move
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Ask, Claim, Pass
from voice_literature.rules.ruleset import CANADIAN, STANDARD, TABLE_SIZES

LOW_HEARTS = "2H 3H 4H 5H 6H 7H"
ANY_TIME = replace(STANDARD, claim_when="any-time")
every_level = pytest.mark.parametrize("level", Level)


def make_low_hearts_claim(by, *holders):
    return Claim(by, HalfSuit.LOW_HEARTS, dict(zip(to_cards(LOW_HEARTS), holders, strict=True)))


class CheckedBot:
    """A bot whose claims are asserted against its seat's full beliefs."""

    def __init__(self, level):
        self.bot = Bot.of(level)

    def choose(self, view, seed):
        move = self.bot.choose(view, seed)
        if isinstance(move, Claim):
            assert CardBeliefs.from_view(view).evaluate_holders(move.holders) is not Certainty.IMPOSSIBLE
        return move

    def volunteer(self, view, seed):
        claim = self.bot.volunteer(view, seed)
        assert claim is None or CardBeliefs.from_view(view).evaluate_holders(claim.holders) is Certainty.SURE
        return claim


@every_level
@pytest.mark.parametrize("players", TABLE_SIZES)
def test_under_any_rules_the_deal_ends_and_no_bot_claims_a_card_it_knows_is_elsewhere(level, players):
    rng = Random(f"{level} {players}")
    person = rng.choice([CheckedBot(level), RandomPlayer(0.02)])
    deal = Deal.shuffled(sample_rules(rng), players, rng)
    play_out(deal, [person, *[CheckedBot(level)] * (players - 1)], 0)
    assert deal.finished


@every_level
def test_a_deal_ends_even_if_the_other_team_never_claims(level):
    deal = Deal.shuffled(STANDARD, 4, Random(5))
    play_out(deal, [Bot.of(level), RandomPlayer(0)] * 2, 0)
    assert deal.finished


@every_level
def test_a_bot_holding_exactly_the_two_to_seven_of_hearts_claims_them(level):
    assert choose_move(make_deal({0: LOW_HEARTS}).view(0), level, 0) == make_low_hearts_claim(0, *[0] * 6)


@every_level
def test_a_claim_that_empties_the_hand_sends_the_turn_to_a_teammate(level):
    deal = make_deal({0: LOW_HEARTS})
    deal.play(choose_move(deal.view(0), level, 0))
    assert choose_move(deal.view(0), level, 0) in (Pass(0, 2), Pass(0, 4))


@every_level
def test_a_bot_takes_back_the_sixth_card_and_does_not_claim_without_it(level):
    deal = make_deal({0: LOW_HEARTS.removesuffix(" 7H") + " 9S", 1: "7H 2C"}, first=1)
    play_asks(deal, ("2H", 0), ("3C", 0), ("2H", 1))
    assert choose_move(deal.view(0), level, 0) == Ask(0, to_card("7H"), 1)


@pytest.mark.parametrize("level", [Level.CASUAL, Level.STRONG, Level.EXPERT])
def test_the_turn_is_passed_to_the_teammate_with_a_card_to_take(level):
    hands = {0: LOW_HEARTS, 1: "2C 3C 9D 9H 9S 2S 2D 9C", 4: "4C 5C 7C AH AS AC 7S 7D"}
    deal = make_deal(hands, first=1)
    play_asks(deal, ("4C", 4), ("5C", 4), ("10D", 4), ("6C", 1), ("10D", 0))
    deal.play(choose_move(deal.view(0), level, 0))
    assert choose_move(deal.view(0), level, 0) == Pass(0, 4)


@every_level
def test_an_instant_claim_is_made_whoever_has_the_turn(level):
    deal = make_deal({3: LOW_HEARTS + " 9S"}, replace(STANDARD, instant_claim=True))
    assert choose_move(deal.view(3), level, 0) == deal.get_instant_claim()


@every_level
@pytest.mark.parametrize(
    ("rules", "seat", "claims"), [(STANDARD, 2, False), (CANADIAN, 2, True), (CANADIAN, 1, False), (ANY_TIME, 1, True)]
)
def test_a_bot_claims_out_of_turn_only_where_the_rules_allow(level, rules, seat, claims):
    view = make_deal({seat: LOW_HEARTS}, rules).view(seat)
    assert Bot.of(level).volunteer(view, 0) == (make_low_hearts_claim(seat, *[seat] * 6) if claims else None)


def test_a_bot_leaves_a_claim_to_the_teammate_who_has_just_gathered_all_six():
    deal = make_deal({0: "2H 9S", 1: "3H 4H 5H 6H 7H 2C"}, CANADIAN)
    play_asks(deal, *[(f"{rank}H", 1) for rank in range(3, 8)])
    assert CardBeliefs.from_view(deal.view(2)).list_certain_claims(2)
    assert Bot.of(Level.STRONG).volunteer(deal.view(2), 0) is None


def test_a_bot_with_no_informative_ask_guesses_instead_of_stalling():
    deal = make_deal({0: "2H 3H 4H 5H 6H", 1: "2C", 3: "3C", 5: "4C"})
    for opponent in (1, 3, 5):
        play_asks(deal, ("7H", opponent), ("5C", 0))
    assert isinstance(choose_move(deal.view(0), Level.STRONG, 0), Ask)
    for _ in range(FORCED_GUESS_IDLE_MISSES // 2):
        play_asks(deal, ("7H", 1), ("5C", 0))
    assert choose_move(deal.view(0), Level.STRONG, 0).half_suit is HalfSuit.LOW_HEARTS


def test_a_beginner_forgets_an_old_question_that_a_strong_bot_remembers():
    deal = Deal.shuffled(STANDARD, 6, Random(4))
    list(islice(iter_deal_states(deal, [Bot.of(Level.STRONG)] * 6, 0), 31))
    recalled = Bot.of(Level.BEGINNER).memory.filter_events(deal.view(0))
    assert recalled[-2:] == deal.events[-2:]
    assert len(recalled) < len(deal.events)
    assert Bot.of(Level.STRONG).memory is None


def test_the_seed_decides_between_equivalent_cards():
    view = make_deal({0: "2H"}).view(0)
    asked = {choose_move(view, Level.EXPERT, seed).card for seed in range(40)}
    assert asked == set(to_cards("3H 4H 5H 6H 7H"))
    assert choose_move(view, Level.EXPERT, 7) == choose_move(view, Level.EXPERT, 7)


@pytest.mark.parametrize(
    ("higher", "lower", "deal_count"), [(Level.EXPERT, Level.CASUAL, 3), (Level.STRONG, Level.BEGINNER, 5)]
)
def test_a_level_clearly_beats_the_one_two_below(higher, lower, deal_count):
    pairs = [play_mirrored_deal(Bot.of(higher), Bot.of(lower), STANDARD, 6, 0, n) for n in range(deal_count)]
    assert ArenaSummary.from_results(pairs).margin > 1


@every_level
def test_a_forced_guess_maximizes_the_joint_probability(level):
    hands = {0: "2H 3H 2S 3S 4S 5S 6S 7S", 2: "4H 5H 9H 10H JH", 4: "6H 7H QH KH AH"}
    rest = [item for item in STANDARD.deck.cards if item not in to_cards(" ".join(hands.values()))]
    deal = make_deal(hands | {1: " ".join(item.code for item in rest), 3: "", 5: ""})
    for half_suit in deal.board.remaining_half_suits[2:]:
        deal.play(Claim(0, half_suit, dict.fromkeys(STANDARD.deck.half_suits[half_suit], 0)))
    claim = choose_move(deal.view(0), level, 0)
    # Each card alone is an even chance, but two and two is the commonest way to split four.
    assert sorted(claim.holders.values()) == [0, 0, 2, 2, 4, 4]


@pytest.mark.parametrize("level", [Level.BEGINNER, Level.CASUAL])
def test_with_no_information_a_weak_bot_asks_the_longest_waiting_player(level):
    hands = {1: "2H 3H 4H 9S 10S JS QS 5H", 2: "2C 3C 4C 9H 10H JH QH KH"}
    deal = make_deal(hands | {4: "2D 3D 4D 9C 10C JC QC KC"}, first=2)
    play_asks(deal, ("5C", 1), ("6H", 4), ("5D", 1))
    assert {choose_move(deal.view(1), level, seed).of for seed in range(5)} == {0}
