"""Card beliefs are sound, and agree with brute-force enumeration."""

from collections import Counter
from dataclasses import replace
from itertools import combinations, islice
from math import factorial
from random import Random

import numpy as np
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
from voice_literature.bots.belief_propagation import LayoutBatch, estimate_probabilities
from voice_literature.bots.beliefs import CardBeliefs, Certainty, ContradictionError
from voice_literature.bots.constraints import PublicConstraints
from voice_literature.bots.counting import count_deals
from voice_literature.bots.decision_state import DecisionState
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import Bot
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.deal import Deal
from voice_literature.rules.legality import IllegalMoveError
from voice_literature.rules.moves import Asked, Claimed, get_move
from voice_literature.rules.ruleset import STANDARD, TABLE_SIZES


def make_mixed_players(players, rng):
    return [rng.choice([RandomPlayer(), Bot.of(Level.STRONG)]) for _ in range(players)]


@pytest.mark.parametrize("players", TABLE_SIZES)
def test_the_true_holder_is_never_excluded_under_random_play(players):
    for seed in range(6):
        rng = Random(f"{players} {seed}")
        deal = Deal.shuffled(sample_rules(rng), players, rng)
        for _ in iter_deal_states(deal, make_mixed_players(players, rng), seed):
            view = deal.view(rng.randrange(players))
            bounded_state = DecisionState(view, Bot.of(Level.BEGINNER).memory)
            for beliefs in (CardBeliefs.from_view(view), bounded_state.beliefs):
                for seat, hand in enumerate(deal.hands):
                    assert all(seat in beliefs.get_possible_holders(item) for item in hand)


def enumerate_hands(unassigned, free_slots):
    if not free_slots:
        yield []
        return
    for hand in combinations(unassigned, free_slots[0]):
        for others in enumerate_hands([item for item in unassigned if item not in hand], free_slots[1:]):
            yield [hand, *others]


def list_unseen_cards(deal, seat):
    """Return the cards whose initial holder `seat` has not observed."""
    seen = set(deal.dealt[seat])
    for event in deal.events:
        if isinstance(event, Claimed):
            seen.update(event.shown)
        elif isinstance(event, Asked) and event.hit:
            seen.add(event.ask.card)
    return [item for item in deal.board.rules.deck.cards if item not in seen]


def enumerate_consistent_deals(deal, seat):
    """Yield the hands of every assignment of unseen cards that replays to the same events."""
    unassigned = list_unseen_cards(deal, seat)
    free_slots = [len(hand.intersection(unassigned)) for hand in deal.dealt]
    for extra in enumerate_hands(unassigned, free_slots):
        hands = [hand.difference(unassigned).union(more) for hand, more in zip(deal.dealt, extra, strict=True)]
        candidate = Deal(deal.board.rules, hands, deal.initial_board.turn)
        try:
            if all(candidate.play(get_move(event)) == event for event in deal.events):
                yield candidate.hands
        except IllegalMoveError:
            continue


def to_certainty(outcomes):
    if all(outcomes):
        return Certainty.SURE
    return Certainty.POSSIBLE if any(outcomes) else Certainty.IMPOSSIBLE


@pytest.mark.parametrize("seed", range(20))
def test_small_endings_agree_with_plain_enumeration(seed):
    rng = Random(seed)
    players = TABLE_SIZES[seed % len(TABLE_SIZES)]
    # An early finish would leave too many cards unseen to enumerate.
    rules = replace(sample_rules(rng), instant_claim=False, early_finish=False)
    deal, seat = Deal.shuffled(rules, players, rng), rng.randrange(players)
    for _ in iter_deal_states(deal, [RandomPlayer(0.12)] * players, seed):
        if len(list_unseen_cards(deal, seat)) <= (8 if players == 4 else 6):
            break
    beliefs, results = (CardBeliefs.from_view(deal.view(seat)), list(enumerate_consistent_deals(deal, seat)))
    assert beliefs.is_exact
    assert count_deals(beliefs.layout, len(rules.deck.cards))[0] == len(results)
    for item in rules.deck.cards:
        holders = Counter(s for hands in results for s in deal.board.seats if item in hands[s])
        assert beliefs.get_possible_holders(item) == tuple(sorted(holders))
        for other in deal.board.seats:
            assert beliefs.get_probability(item, other) == pytest.approx(holders[other] / len(results))
    for half_suit in deal.board.remaining_half_suits:
        six = rules.deck.half_suits[half_suit]
        for other in deal.board.seats:
            outcomes = [not hands[other].isdisjoint(six) for hands in results]
            assert beliefs.evaluate_half_suit_presence(other, half_suit) == to_certainty(outcomes)
        for pick_holder in (deal.find_holder, *[lambda item: rng.choice(beliefs.get_possible_holders(item))] * 4):
            claim = {item: pick_holder(item) for item in six}
            outcomes = [all(item in hands[s] for item, s in claim.items()) for hands in results]
            assert beliefs.evaluate_holders(claim) == to_certainty(outcomes)
            assert beliefs.compute_joint_probability(claim) == pytest.approx(sum(outcomes) / len(results))


def test_before_any_move_every_deal_of_the_other_forty_cards_counts():
    beliefs = CardBeliefs.from_view(Deal.shuffled(STANDARD, 6, Random(1)).view(0))
    deals, _ = count_deals(beliefs.layout, 48)
    assert deals == pytest.approx(factorial(40) / factorial(8) ** 5)


def test_a_miss_excludes_both_players_and_proves_the_asker_holds_the_half_suit():
    deal = make_deal({0: "2H 9S", 1: "2C 3C"})
    play_asks(deal, ("3H", 1))
    beliefs = CardBeliefs.from_public_constraints(deal.board, PublicConstraints(STANDARD, 6, deal.events))
    assert beliefs.get_possible_holders(to_card("3H")) == (2, 3, 4, 5)
    assert beliefs.evaluate_half_suit_presence(0, HalfSuit.LOW_HEARTS) is Certainty.SURE
    assert beliefs.evaluate_half_suit_presence(0, HalfSuit.HIGH_SPADES) is Certainty.POSSIBLE


@pytest.mark.parametrize("bluffing", [False, True])
def test_only_under_bluffing_may_the_asker_hold_the_card(bluffing):
    deal = make_deal({0: "2H 9S", 1: "2C 3C"}, replace(STANDARD, bluffing=bluffing))
    play_asks(deal, ("3H", 1))
    assert (0 in CardBeliefs.from_view(deal.view(1)).get_possible_holders(to_card("3H"))) == bluffing


def test_a_hand_of_two_that_has_asked_in_two_half_suits_holds_nothing_else():
    deal = make_deal({0: "2H 9S", 1: "2C 3C"})
    play_asks(deal, ("3H", 1), ("4C", 0), ("10S", 1))
    assert (
        CardBeliefs.from_view(deal.view(1)).evaluate_half_suit_presence(0, HalfSuit.LOW_DIAMONDS)
        is Certainty.IMPOSSIBLE
    )


def test_under_instant_claims_five_cards_in_the_open_rule_out_the_sixth():
    deal = make_deal(
        {0: "2H 9S 2D", 1: "3H 4H 5H 6H 2C", 2: "7H 9C 3C"}, replace(STANDARD, instant_claim=True, bluffing=True)
    )
    play_asks(deal, ("3H", 1), ("10S", 1), ("2H", 0), ("3C", 0))
    play_asks(deal, ("2H", 1), ("4H", 1), ("5H", 1), ("6H", 1))
    assert 0 in CardBeliefs.from_view(deal.view(3)).get_possible_holders(to_card("7H"))
    play_asks(deal, ("10S", 1))
    assert 0 not in CardBeliefs.from_view(deal.view(3)).get_possible_holders(to_card("7H"))


def test_a_seat_knows_its_own_hand():
    beliefs = CardBeliefs.from_view(make_deal({2: "2H 9S"}).view(2))
    assert beliefs.get_known_cards(2) == tuple(to_cards("2H 9S"))


def test_a_view_that_no_deal_fits_is_refused():
    view = Deal.shuffled(STANDARD, 6, Random(1)).view(0)
    with pytest.raises(ContradictionError):
        CardBeliefs.from_view(replace(view, hand=frozenset(to_cards("2H"))))


def test_belief_propagation_is_close_to_the_exact_count():
    deal, errors = Deal.shuffled(STANDARD, 6, Random(2)), []
    for _ in islice(iter_deal_states(deal, [Bot.of(Level.STRONG)] * 6, 0), 10, 80, 5):
        layout = CardBeliefs.from_view(deal.view(0)).layout
        batch = LayoutBatch.from_layouts([layout], 8)
        wrong = (batch.held + estimate_probabilities(batch)).reshape(6, 48) - count_deals(layout, 48)[1]
        errors.extend(np.abs(wrong[batch.possible.reshape(6, 48) > 0]))
    assert np.mean(errors) < 0.01


def test_early_at_a_large_table_chances_are_estimates_that_fit_the_hand_sizes():
    deal = Deal.shuffled(STANDARD, 16, Random(3))
    list(islice(iter_deal_states(deal, [Bot.of(Level.STRONG)] * 16, 0), 5))
    beliefs = CardBeliefs.from_view(deal.view(0))
    assert not beliefs.is_exact
    for seat, size in enumerate(deal.board.counts):
        expected = sum(beliefs.get_probability(item, seat) for item in STANDARD.deck.cards)
        assert expected == pytest.approx(size, abs=0.05)
