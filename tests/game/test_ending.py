"""The end of a deal: its last claim, its summary, resigning, and playing again."""

import json
import re

import pytest
from hypothesis import given, settings

from scripts.simulation.scripted_ui import BargeInStep
from tests.support.cli_runner import run_cli
from tests.support.matches import (
    JANE,
    THOMAS,
    YOU,
    any_rules,
    any_seed,
    make_endgame,
    make_match,
    make_random_finished_match,
    run_game_script,
    to_card,
)
from voice_literature.app.match_factory import create_match, create_rematch, create_replay
from voice_literature.bots.levels import Level
from voice_literature.game.lineup import get_bot_level
from voice_literature.nlg.deal_summary import summarize_deal
from voice_literature.nlg.names import format_number
from voice_literature.nlu.intents import Decision, Hearing, Intent
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.moves import Ask, Asked, Claim
from voice_literature.rules.ruleset import CANADIAN, Mode
from voice_literature.settings.schema import Settings

HANDS = {YOU: "2H 3H 4H 5H 6H 10S 4C JD", THOMAS: "7H", JANE: "9S"}
CLAIM = "claim low hearts", "Thomas", "yes"
RIGHT = "Correct. Low hearts to your team. One to nothing."


def play_script(*script):
    match = make_match(HANDS)
    return match, run_game_script(match, script, alone=True, spoken=True).delivered_texts


@pytest.mark.parametrize("cut", [(BargeInStep("score", "Correct"),), (BargeInStep("stop", "Correct"), "go on")])
def test_an_interrupted_claim_announcement_is_replayed(cut):
    assert play_script(*CLAIM, *cut)[1].count(RIGHT) == 1


def test_last_claim_tells_where_the_cards_lay_only_until_the_next_question():
    _, outputs = play_script("last claim", *CLAIM, "last claim", "Jane, nine of spades", "last claim")
    assert outputs[1] == "Nothing has been claimed yet."
    assert outputs[6].startswith("You claimed low hearts: correct. Thomas had the seven.")
    assert outputs[-1].startswith("Your team won low hearts.")
    assert "Thomas" not in outputs[-1]


def test_resigning_loses_the_game_after_a_yes():
    match, outputs = play_script("resign", "yes")
    assert (match.finished, match.winner) == (True, 1)
    assert outputs[-1].startswith("You resign. Game over. Your team loses.")


@pytest.mark.parametrize("reply", ["no", "cancel", "score"])
def test_after_anything_but_a_yes_no_later_yes_resigns(reply):
    assert not play_script("resign", reply, "yes")[0].finished


def test_a_doubtful_resignation_is_confirmed_once():
    hearing = Hearing("we forfeit", Intent("resign"), Decision.CONFIRM, doubtful=True)
    assert not play_script(hearing)[0].finished
    assert play_script(hearing, "yes")[0].finished


def test_a_half_hearted_yes_is_asked_again():
    assert not play_script("resign", "I suppose so")[0].finished
    assert play_script("resign", "I suppose so", "yes")[0].finished


def test_a_deal_is_summed_up_only_once_it_is_over():
    match = make_endgame({YOU: "2H 3H 4H 5H 9S", JANE: "6H 7H 10S JS QS KS AS"})
    deal = match.deal
    for code in ("6H", "7H", "10S"):
        deal.play(Ask(YOU, to_card(code), JANE))
    assert summarize_deal(deal, match.get_snapshot(YOU)) is None
    for half_suit in (HalfSuit.LOW_HEARTS, HalfSuit.HIGH_SPADES):
        deal.play(Claim(YOU, half_suit, dict.fromkeys(deal.board.rules.deck.half_suits[half_suit], YOU)))
    assert summarize_deal(deal, match.get_snapshot(YOU)).full == (
        "You hit with three of your three asks, and your best run was three. "
        "You made two claims, and got one right. "
        "The turning point: you claimed high spades wrongly, which levelled the score."
    )


@settings(max_examples=10)
@given(any_rules, any_seed)
def test_the_summary_counts_the_players_own_hits_under_any_rules(rules, seed):
    match = make_random_finished_match(seed, rules, players=4)
    output = summarize_deal(match.deal, match.get_snapshot(YOU)).full
    hits = [e.hit for e in match.deal.events if isinstance(e, Asked) and e.ask.by == YOU]
    if len(hits) > 1 and any(hits):
        best = max(map(len, re.findall("1+", "".join(str(int(hit)) for hit in hits))))
        counts = [format_number(count).full for count in (sum(hits), len(hits), best)]
        assert "with {} of your {} asks, and your best run was {}.".format(*counts) in output
    else:
        assert "best run" not in output


def test_a_rematch_keeps_the_setup_given_by_command_line_flags():
    old = create_match(Settings(players=4, rules=CANADIAN, mode=Mode.PRACTICE, opponents=Level.EXPERT))
    new = create_rematch(old, Settings(), Settings())
    assert (new.names, new.rules, new.mode) == (old.names, CANADIAN, Mode.PRACTICE)
    assert get_bot_level(new, JANE) is Level.EXPERT
    assert new.deal.dealt != old.deal.dealt


def test_a_rematch_follows_what_was_changed_for_the_next_game():
    old = create_match(Settings(rules=CANADIAN))
    now = Settings().apply_change("bluffing", True).apply_change("players", 8).apply_change("opponents", "strong")
    new = create_rematch(old, Settings(), now)
    assert (len(new.names), new.rules) == (8, CANADIAN.apply_changes({"bluffing": True}))
    assert get_bot_level(new, JANE) is Level.STRONG


def test_the_same_deal_has_the_same_cards_seats_and_rules_whatever_was_changed():
    old = make_random_finished_match(3)
    new = create_replay(old, Settings(), Settings(players=4, rules=CANADIAN))
    assert (new.deal.dealt, new.deal.initial_board, new.deal.events) == (old.deal.dealt, old.deal.initial_board, [])


def test_one_game_leads_to_the_next_and_only_unseen_cards_are_rated(tmp_path):
    lines = ["rematch", "resign", "yes", "how did I do", "help", "same deal again", "resign", "yes"]
    lines += ["casual opponents", "rematch", "my rating", "new game, Canadian Fish"]
    output = run_cli(tmp_path, "play", "--text", "--seed", 3, "--players", 4, lines=lines).stdout
    in_order = [
        "This game isn't over yet.",
        *["Your first rating is 780."] * 2,
        "Type rematch, same deal again",
        output.splitlines()[1],
        "You had seen these cards",
        "Your teammate is Victor.",
        "casual",
        "Your rating is 780, after one game.",
        "Canadian rules.",
    ]
    assert re.search(".*".join(map(re.escape, in_order)), output, re.DOTALL), output
    assert json.loads((tmp_path / "rating.json").read_text())["games"] == 1
