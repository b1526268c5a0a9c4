"""Topic help, and answers that depend on the house rules."""

import pytest

from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from tests.support.matches import JANE, PRIYA, VICTOR, YOU, make_endgame, make_match, run_game_script
from voice_literature.menus.main_menu import run_main_menu
from voice_literature.nlg.messages import SoundCue, has_catalog_entry
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.rules.cards import Deck
from voice_literature.rules.ruleset import CANADIAN, STANDARD, Rules
from voice_literature.settings.schema import Settings

HANDS = {YOU: "2H 3H 5H 10S KS 4C JD AD", JANE: "4H"}
TOPICS = {
    "how do I claim": "claim low hearts",
    "how do I ask": "one exact card",
    "what's a half-suit": "six cards",
    "how do we win": "more points",
    "keys": "L last question",
    "what do the sounds mean": "That is a hit",
    "where am I": "You are ",
}


def run_in_game(*script, rules=STANDARD, hands=HANDS):
    return run_game_script(make_match(hands, rules=rules), script, alone=True, spoken=True)


def run_in_menu(*script):
    ui = ScriptedInterface(script, spoken=True)
    run_until_exit(run_main_menu(create_dialogue(ui), can_continue=False))
    return ui


@pytest.mark.parametrize(("words", "answer"), TOPICS.items())
def test_each_topic_has_its_own_answer_at_the_table_in_a_claim_and_in_the_menu(words, answer):
    for ui in (run_in_game(words), run_in_game("claim low hearts", words), run_in_menu(words)):
        assert answer in ui.text
        assert "You can always say" not in ui.text


def test_help_inside_a_claim_ends_with_the_question_that_is_waiting():
    outputs = run_in_game("claim low hearts", "how do I claim", "Victor").delivered_texts
    assert outputs[-2].endswith("\nWho has the four, six and seven?")
    assert outputs[-1].endswith("Claim it?")


def test_each_sound_is_played_with_its_meaning():
    assert [m.cue for m in run_in_game("what do the sounds mean").messages[2:]] == list(SoundCue)


def test_sounds_that_are_off_are_listed_with_the_way_to_turn_them_on():
    ui = run_game_script(make_match(HANDS), ["what do the sounds mean"], settings=Settings(cue_volume=0))
    assert "a hit, a miss" in ui.delivered_texts[-1]
    assert ui.delivered_texts[-1].endswith("louder sounds.")


@pytest.mark.parametrize(
    ("words", "rules", "expected"),
    [
        ("how do I claim", CANADIAN, "your team's turn"),
        ("how do I claim", Rules(claimer_holds=True), "must hold"),
        ("what's a half-suit", Rules(Deck.NO_TWOS), "three to eight"),
        ("claim high clubs", Rules(claimer_holds=True), "a claimer must hold a card"),
        ("Jane, two of clubs", Rules(Deck.NO_TWOS), "There are no twos in this deck."),
    ],
)
def test_answers_follow_the_house_rules(words, rules, expected):
    assert expected in run_in_game(words, rules=rules, hands={YOU: "3H 4H 5H 9S 10S 3C 9D JD"}).delivered_texts[-1]


def test_a_wrong_claim_tells_who_has_the_turn_that_it_cost():
    ui = run_in_game("claim low hearts", "Victor", "yes", rules=Rules(wrong_claim_cost="turn"))
    assert ui.delivered_texts[-1].endswith("The turn goes to Jane.")


def test_hidden_counts_tell_only_who_is_out():
    questions = ["card counts", "how many cards does Jane have", "who is still in", "help"]
    outputs = [
        run_game_script(make_endgame(hands, rules=Rules(hidden_counts=True)), questions).delivered_texts
        for hands in (
            {YOU: "2H", JANE: "3H", VICTOR: "4H 5H 6H", PRIYA: "7H"},
            {YOU: "2H", JANE: "3H 4H 5H", VICTOR: "6H", PRIYA: "7H"},
        )
    ]
    assert outputs[0] == outputs[1]
    assert outputs[0][3] == "Still in: you, Jane, Victor and Priya. Out of cards: Thomas and Hannah."


def test_save_outside_a_game_says_that_nothing_needs_saving():
    assert run_in_menu("save").delivered_texts[-1] == "Everything is saved as you go."


def test_every_confirmable_intent_kind_has_a_catalog_description():
    echoed_kinds = {"remark", "garbled", "choose", "player", "half_suit", "card", "place"}
    echoed_kinds |= {"answer", "named", "value", "set", "set_text"}
    keys = {kind: f"meanings.kind.{kind}" for kind in set(IntentKind) - echoed_kinds}
    assert not [k for k, key in keys.items() if not (has_catalog_entry(key) or has_catalog_entry(f"{key}.any"))]
