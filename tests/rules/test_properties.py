"""Invariants after every move, for every rule combination and player count."""

import json
from dataclasses import replace
from random import Random

from hypothesis import given, settings, strategies

from tests.support.matches import any_player_count, any_rules, any_seed, iter_random_match, make_random_finished_match
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Asked, Claimed, get_move
from voice_literature.rules.notation import parse_view, serialize_view
from voice_literature.rules.record import RecordError, parse_match, serialize_match

property_settings = settings(max_examples=150)


@property_settings
@given(any_rules, any_player_count, any_seed)
def test_cards_are_conserved_and_every_match_ends(rules, players, seed):
    for moves, (match, _) in enumerate(iter_random_match(rules, players, seed)):
        deal = match.deal
        claimed = [card for half_suit, _ in deal.board.won for card in rules.deck.half_suits[half_suit]]
        held = [card for hand in deal.hands for card in hand]
        assert sorted(held + claimed) == sorted(rules.deck.cards)
        assert deal.board.counts == tuple(map(len, deal.hands))
        assert moves < 5000
    assert match.finished
    assert rules.early_finish or not match.deal.board.remaining_half_suits


@property_settings
@given(any_rules, any_player_count, any_seed)
def test_no_view_changes_when_hidden_cards_are_swapped(rules, players, seed):
    """Two cards of half-suits that nobody has touched are swapped between two other hands."""
    rules, rng = replace(rules, instant_claim=False), Random(seed)
    seat = rng.randrange(players)
    for (match, _), _ in zip(iter_random_match(rules, players, seed), range(4), strict=False):
        deal = match.deal
        touched = {rules.deck.half_suit_by_card[e.ask.card] for e in deal.events if isinstance(e, Asked)}
        touched |= {e.claim.half_suit for e in deal.events if isinstance(e, Claimed)}
        hidden = [
            card
            for card in rules.deck.cards
            if rules.deck.half_suit_by_card[card] not in touched and card not in deal.dealt[seat]
        ]
        one, other = rng.sample(hidden, 2)
        swap = {one: other, other: one}
        hands = [[swap.get(card, card) for card in hand] for hand in deal.dealt]
        swapped_deal = Deal(rules, hands, deal.initial_board.turn)
        for event in deal.events:
            swapped_deal.play(get_move(event))
        assert swapped_deal.view(seat) == deal.view(seat)
        assert replace(match, deals=[swapped_deal]).get_snapshot(seat) == match.get_snapshot(seat)


@settings(max_examples=25)
@given(any_rules, any_player_count, any_seed)
def test_saving_and_loading_after_any_move_gives_the_same_game(rules, players, seed):
    for match, _ in iter_random_match(rules, players, seed):
        loaded = parse_match(json.loads(json.dumps(serialize_match(match))))
        assert (loaded.deal.hands, loaded.deal.events) == (match.deal.hands, match.deal.events)
        assert (loaded.get_snapshot(0), loaded.metadata) == (match.get_snapshot(0), match.metadata)


@settings(max_examples=40)
@given(any_rules, any_player_count, any_seed)
def test_a_seat_can_rebuild_its_view_from_the_seat_protocol(rules, players, seed):
    match = make_random_finished_match(seed, rules, players)
    view = match.deal.view(seed % players)
    assert parse_view(json.loads(json.dumps(serialize_view(view, match.names)))) == view


RECORD = json.dumps(serialize_match(make_random_finished_match(1)))
any_json = strategies.recursive(
    strategies.none() | strategies.booleans() | strategies.integers() | strategies.text(max_size=3),
    lambda inner: (
        strategies.lists(inner, max_size=3) | strategies.dictionaries(strategies.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)


@settings(max_examples=400)
@given(strategies.data(), any_json)
def test_a_record_with_any_value_replaced_loads_or_raises_a_printable_error(data, value):
    record = parent = json.loads(RECORD)
    while True:
        keys = list(parent) if isinstance(parent, dict) else range(len(parent))
        key = data.draw(strategies.sampled_from(keys))
        if not isinstance(parent[key], dict | list) or not data.draw(strategies.integers(0, 4)):
            break
        parent = parent[key]
    parent[key] = value
    try:
        assert parse_match(record).deals
    except RecordError as error:
        assert str(error).isprintable()
