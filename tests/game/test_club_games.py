"""The `fish` preset, the `sevens-and-jokers` deck, and a deal replayed with sides swapped."""

from random import Random

import pytest
from hypothesis import given, settings, strategies

from tests.support.cli_runner import run_cli
from tests.support.matches import choose_random_move, make_random_finished_match, to_cards
from voice_literature.app.match_factory import create_rematch, create_replay
from voice_literature.game.side_swap import compare_results
from voice_literature.nlg.rule_descriptions import describe_replaced_rules
from voice_literature.rules.cards import Deck, HalfSuit
from voice_literature.rules.record import parse_match, serialize_match
from voice_literature.rules.ruleset import CANADIAN, PRESETS, STANDARD, TABLE_SIZES, Rules
from voice_literature.settings.schema import Settings


def play_to_end(match, seed):
    rng = Random(seed)
    while not match.finished:
        match.deal.play(choose_random_move(match.deal, rng))
    return match


def test_the_sevens_and_jokers_are_a_ninth_half_suit_worth_one_point():
    half_suits = Deck.SEVENS_AND_JOKERS.half_suits
    assert set(half_suits[HalfSuit.from_code("sevens")]) == set(to_cards("7H 7S 7C 7D RJ BJ"))
    assert {half: cards for half, cards in half_suits.items() if not half.has_jokers} == Deck.NO_SEVENS.half_suits
    assert Rules(high_points=2).get_points(HalfSuit.SEVENS) == 1


def test_the_fish_preset_has_jokers_and_claims_at_any_time():
    assert PRESETS["fish"] == STANDARD.apply_changes({"deck": "jokers", "claim_when": "any-time"})


@pytest.mark.parametrize(
    ("deck", "line", "expected"),
    [
        ("sevens-and-jokers", "claim the jokers", "Who has the seven of hearts"),
        ("sevens-and-jokers", "claim sevens", "Who has the seven of hearts"),
        ("sevens-and-jokers", "claim eights", "the ninth half-suit is sevens and jokers"),
        ("sevens-and-jokers", "my eights", "You hold the eight of hearts."),
        ("no-sevens", "claim sevens", "no half-suit of sevens and jokers"),
    ],
)
def test_the_ninth_half_suit_is_resolved_against_the_deck(tmp_path, deck, line, expected):
    assert expected in run_cli(tmp_path, "play", "--text", "--seed", 4, "--deck", deck, lines=[line]).stdout


@pytest.mark.parametrize(
    ("old", "name", "value", "expected"),
    [
        (Rules(deck=Deck.NO_SEVENS), "deck", "jokers", "no sevens"),
        (Rules(deck=Deck.NO_TWOS), "deck", "no-eights", "no twos"),
        (Rules(bonus="first"), "bonus", "last", "the first claim bonus"),
        (CANADIAN, "claim_when", "any-time", "claiming on your team's turn"),
        (Rules(deck=Deck.NO_SEVENS, bluffing=True), "rules", "fish", "no sevens and bluffing"),
        (STANDARD, "deck", "jokers", None),
        (Rules(deck=Deck.JOKERS), "rules", "fish", None),
        (Rules(bluffing=True), "bluffing", "off", None),
    ],
)
def test_a_replaced_house_rule_is_named(old, name, value, expected):
    message = describe_replaced_rules(name, old, Settings(rules=old).apply_change(name, value).rules)
    assert (message and message.full) == (expected and f"That replaces {expected}.")


def test_a_replaced_rule_is_announced_alone_and_within_a_new_game_command(tmp_path):
    lines = ["no sevens", "turn on jokers", "new game, no twos"]
    output = run_cli(tmp_path, "--text", lines=lines).stdout
    assert "That replaces no sevens." in output and "That replaces eights and jokers." in output


@settings(max_examples=20)
@given(strategies.sampled_from(Deck), strategies.sampled_from(TABLE_SIZES), strategies.integers(0, 2**32))
def test_a_swap_exchanges_the_teams_cards_and_first_turn_and_totals_both_scores(deck, players, seed):
    first = make_random_finished_match(seed, Rules(deck=deck), players)
    second = create_replay(first, Settings(), Settings(), swap_sides=True)
    old, new = first.deal, second.deal
    assert set(new.dealt[::2]) == set(old.dealt[1::2]) and set(new.dealt[1::2]) == set(old.dealt[::2])
    assert new.dealt[new.initial_board.turn] == old.dealt[old.initial_board.turn]
    second = play_to_end(parse_match(serialize_match(second)), seed)
    ours, theirs = map(sum, zip(first.score, second.score, strict=True))
    comparison = compare_results(second).braille
    assert ("you win" if ours > theirs else "they win" if ours < theirs else " all.") in comparison
    assert str(ours) in comparison and str(theirs) in comparison
    for create_match in (create_rematch, create_replay):
        assert compare_results(create_match(second, Settings(), Settings())) is None


def test_a_swapped_game_is_compared_after_a_restart(tmp_path):
    run_cli(tmp_path, "play", "--text", "--seed", 4, lines=["resign", "yes", "same deal, sides swapped"])
    output = run_cli(tmp_path, "--text", lines=["continue", "resign", "yes"]).stdout
    assert "there is no overall result" in output and "your rating stays as it is" in output
