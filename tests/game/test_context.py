"""Context-dependent commands, and several commands in one utterance."""

import pytest

from scripts.simulation.scripted_ui import BargeInStep, GapStep
from tests.support.matches import JANE, PRIYA, THOMAS, VICTOR, YOU, make_match, run_game_script, to_card
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Decision, Hearing, Intent
from voice_literature.rules.cards import Deck, HalfSuit
from voice_literature.rules.moves import Ask, get_move
from voice_literature.rules.ruleset import STANDARD, Rules

HANDS = {YOU: "2H 3H 5H 10S KS 4C JD AD", JANE: "9S JS QS AS 4H", VICTOR: "KD", PRIYA: "10D QD", THOMAS: "6H 7H"}


def play_script(*script, hands=HANDS, rules=STANDARD, spoken=True):
    match = make_match(hands, rules=rules)
    ui = run_game_script(match, script, alone=True, spoken=spoken)
    return ui.delivered_texts[1:], [get_move(event) for event in match.deal.events]


def make_asks(player, codes):
    return [Ask(YOU, to_card(code), player) for code in codes.split()]


@pytest.mark.parametrize(
    ("words", "code"), [("four of hearts", "4H"), ("and the queen", "QS"), ("jack of spades from her", "JS")]
)
def test_after_a_hit_an_ask_that_names_nobody_goes_to_the_same_opponent(words, code):
    assert play_script("Jane, nine of spades", words)[1] == make_asks(JANE, f"9S {code}")


def test_a_pronoun_before_any_hit_prompts_for_the_target():
    assert play_script("nine of spades from her") == (["From whom?"], [])


def test_a_named_opponent_comes_before_the_one_just_asked():
    _, moves = play_script("Jane, nine of spades", "Priya", "ten of diamonds")
    assert moves[-1] == Ask(YOU, to_card("10D"), PRIYA)


@pytest.mark.parametrize("spoken", [True, False])
@pytest.mark.parametrize(
    ("ranks", "actual_moves"), [("ten, queen and king", "10D QD KD"), ("ten, king and queen", "10D KD")]
)
def test_several_cards_are_asked_for_in_order_until_one_misses(ranks, actual_moves, spoken):
    assert play_script(f"Priya, {ranks} of diamonds", spoken=spoken)[1] == make_asks(PRIYA, actual_moves)


def test_a_series_with_a_card_that_cannot_be_asked_for_is_refused_whole():
    outputs, moves = play_script("Priya, ten, jack and queen of diamonds")
    assert (outputs, moves) == (["You hold the jack of diamonds yourself, so you can't ask for it."], [])


@pytest.mark.parametrize(
    ("objection", "expected"),
    [
        (GapStep("no", "jack of spades"), "Withdrawn. Your turn."),
        (BargeInStep("cancel", "Yes"), "I won't ask for the rest."),
    ],
)
def test_a_series_can_be_canceled(objection, expected):
    outputs, moves = play_script("Jane, nine, jack and queen of spades", objection)
    assert expected in outputs
    assert moves == make_asks(JANE, "9S")


def test_two_requests_in_one_utterance_are_answered_in_order():
    outputs, _ = play_script("my spades and the score")
    assert outputs == ["High spades: ten, king.", "The score is nothing all."]


def test_a_question_after_an_ask_waits_for_the_asks_answer():
    outputs, _ = play_script("Jane, nine of spades, and how many cards does Jane have")
    assert outputs[-1] == "Jane has seven."


def test_claim_it_takes_the_half_suit_that_was_just_completed():
    outputs, moves = play_script("Jane, nine, jack, queen and ace of spades", "claim it")
    assert "You hold all of high spades. Go again." in outputs
    assert moves[-1].half_suit is HalfSuit.HIGH_SPADES


@pytest.mark.parametrize(
    "script",
    [
        ("Jane, four of hearts", "claim it", "Thomas", "yes"),
        ("Jane, four of hearts", "claim low hearts, Thomas has the rest", "yes"),
    ],
)
def test_an_inferred_or_embedded_half_suit_is_echoed_before_the_claim(script):
    outputs, moves = play_script(*script)
    assert outputs[3].startswith("Claiming low hearts. You hold the two, three, four and five.")
    assert moves[-1].holders[to_card("7H")] == THOMAS


def test_a_bare_claim_offers_first_what_the_player_holds_most_of():
    outputs, _ = play_script("Jane, nine, jack and queen of spades", "claim")
    assert outputs[-1] == "Which half-suit: high spades, low hearts or another?"


@pytest.mark.parametrize("words", ["no, high spades", "claim high spades"])
def test_a_claim_can_be_moved_to_another_half_suit(words):
    outputs, _ = play_script("claim low spades", words)
    assert outputs[1:] == ["Claiming high spades. You hold the ten and king. Who has the nine, jack, queen and ace?"]


def test_placed_cards_are_not_dropped_for_another_half_suit_without_a_no():
    outputs, _ = play_script("claim low hearts", "Victor has the four", "claim high spades")
    assert outputs[-1].startswith("You are claiming low hearts.")


def test_an_ask_in_place_of_a_half_suit_drops_the_claim():
    assert play_script("claim", "Jane, nine of spades")[1] == make_asks(JANE, "9S")


@pytest.mark.parametrize(("reply", "code"), [("red", "RJ"), ("the black one", "BJ")])
def test_a_joker_without_a_color_prompts_for_one(reply, code):
    outputs, moves = play_script("Jane, joker", reply, hands={YOU: "8H"}, rules=Rules(Deck.JOKERS))
    assert (outputs[0], moves) == ("Red or black?", make_asks(JANE, code))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("do I have any kings", "You hold the king of spades."),
        ("do I have any sixes", "You hold no sixes."),
        ("give me a minute", "Paused. Take your time."),
    ],
)
def test_a_passing_remark_is_answered_and_the_turn_stays(words, expected):
    outputs, moves = play_script(words, "Jane, nine of spades")
    assert (outputs[0], moves) == (expected, make_asks(JANE, "9S"))


def make_doubtful_hearing(intent):
    return Hearing("the very words", intent, Decision.CONFIRM, doubtful=True)


@pytest.mark.parametrize(
    ("intent", "question"),
    [
        (Intent(IntentKind.SCORE), "Do you want to hear the score?"),
        (Intent(IntentKind.COUNTS, player=JANE), "Do you want to hear the card count of Jane?"),
        (
            Intent(IntentKind.ASK, JANE, to_card("9S"), more_cards=(to_card("JS"), to_card("QS"))),
            "Did you mean Jane, nine, jack and queen of spades?",
        ),
        (
            Intent(IntentKind.SCORE, then=Intent(IntentKind.ASK, JANE, to_card("9S"))),
            "Do you want to hear the score, and then ask Jane for the nine of spades?",
        ),
    ],
)
def test_a_confirmation_states_the_meaning(intent, question):
    assert play_script(make_doubtful_hearing(intent))[0] == [question]


@pytest.mark.parametrize("command", ["help", "score", "how do I claim"])
def test_any_other_command_ends_a_confirmation_and_is_obeyed(command):
    outputs, moves = play_script(make_doubtful_hearing(Intent(IntentKind.ASK, JANE, to_card("9S"))), command, "yes")
    assert outputs[1:] == [*play_script(command)[0], "Nothing is waiting for an answer."]
    assert moves == []


def test_a_second_consecutive_no_match_suggests_the_closest_phrases():
    missed = Hearing("claim the [unk] hearts", None, Decision.REJECT, garbled=True)
    first, second, _, third = play_script(missed, missed, "score", missed)[0]
    assert first == third == "Say again?"
    assert second.startswith("Say again? You can say: claim low hearts")


def test_a_no_match_reply_includes_the_hearings_suggestions():
    near = Hearing("scar", None, Decision.REJECT, garbled=True, suggestions=("score", "my hand"))
    assert play_script(near)[0] == ["Say again? You can say: score; or, my hand."]
