"""The ask, claim and pass dialogues."""

import pytest

from scripts.simulation.scripted_ui import BargeInStep, GapStep
from tests.support.matches import (
    HANNAH,
    JANE,
    PRIYA,
    THOMAS,
    VICTOR,
    YOU,
    make_endgame,
    make_match,
    run_game_script,
    to_card,
)
from voice_literature.nlu.intents import Decision, Hearing, Intent
from voice_literature.rules.cards import Deck
from voice_literature.rules.moves import Ask, Pass, get_move
from voice_literature.rules.ruleset import STANDARD, Rules
from voice_literature.settings.schema import Settings

HANDS = {YOU: "2H 3H 5H 10S KS 4C JD AD", JANE: "9S QS", VICTOR: "4H", THOMAS: "6H 7H", PRIYA: "JS"}
NINE, QUEEN = Ask(YOU, to_card("9S"), JANE), Ask(YOU, to_card("QS"), JANE)


def play_script(*script, hands=HANDS, rules=STANDARD, **options):
    match = make_match(hands, rules=rules)
    ui = run_game_script(match, script, alone=True, **{"spoken": True} | options)
    return ui.delivered_texts[1:], [get_move(event) for event in match.deal.events]


def make_doubtful_hearing(*asks):
    first, *rivals = (Intent("ask", player=ask.of, card=ask.card) for ask in asks)
    return Hearing("unclear", first, Decision.CONFIRM, True, tuple(rivals))


@pytest.mark.parametrize(("rank", "expected"), [("jack", [Ask(YOU, to_card("JS"), JANE)]), ("queen", [])])
def test_a_card_is_asked_back_by_its_rank_only_if_one_suit_is_possible(rank, expected):
    assert play_script(f"Jane, give back my {rank}")[1] == expected


def test_a_game_opens_with_the_rules_the_teams_the_sorted_hand_and_the_turn():
    assert run_game_script(make_match(HANDS)).delivered_texts == [
        "Standard rules. Your teammates are Victor and Thomas. Against you: Jane, Priya and Hannah."
        " Your partners are strong players, and your opponents are beginners."
        "\nLow hearts: two, three, five. High spades: ten, king. Low clubs: four. "
        "High diamonds: jack, ace.\nYour turn."
    ]


def test_a_spoken_ask_is_read_back_and_then_answered():
    assert play_script("Jane, nine of spades") == (["From Jane, nine of spades:", "Yes.", "Go again."], [NINE])


def test_a_typed_ask_is_answered_in_one_line():
    outputs, _ = play_script("jane 9s", spoken=False, reader=True)
    assert outputs == ["From Jane, nine of spades: yes. Go again."]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("Priya, ace of clubs", "You hold no high clubs, so you can't ask for one."),
        ("ace of clubs", "You hold no high clubs, so you can't ask for one."),
        ("Victor, four of hearts", "Victor is your teammate. You can only ask an opponent."),
        ("Jane, two of hearts", "You hold the two of hearts yourself, so you can't ask for it."),
        ("Jane, eight of spades", "There are no eights in this deck."),
        ("Jane, red joker", "There are no jokers in this deck."),
        ("Jane, any spades?", "A question names one exact card, such as the nine of spades."),
        ("Jane, do you have a nine", "A question names one exact card, such as the nine of spades."),
        ("pass to Victor", "You can only pass when it's your turn and you have no cards."),
        ("claim eights", "This deck has no half-suit of eights and jokers."),
    ],
)
def test_a_refusal_gives_its_reason_and_costs_nothing(words, reason):
    assert play_script(words) == ([reason], [])


def test_a_seven_is_explained_in_the_deck_that_has_none():
    outputs, _ = play_script("Jane, seven of hearts", hands={YOU: "2H"}, rules=Rules(deck=Deck.NO_SEVENS))
    assert outputs == ["There are no sevens in this deck."]


@pytest.mark.parametrize(
    ("script", "question"),
    [
        (["nine of spades", "Jane"], "From whom?"),
        (["nine of spades", "score", "from Jane"], "From whom?"),
        (["Jane", "nine of spades"], "Which card?"),
        (["ask", "Jane", "high spades", "nine"], "From whom?"),
    ],
)
def test_a_missing_part_is_asked_for(script, question):
    outputs, moves = play_script(*script)
    assert (outputs[0], moves) == (question, [NINE])


def test_an_ask_can_be_built_from_numbers_alone():
    assert play_script("a", "1", "2", "1", spoken=False)[1] == [NINE]


@pytest.mark.parametrize("timing", [BargeInStep, GapStep])
@pytest.mark.parametrize("word", ["no", "cancel", "wait"])
def test_an_ask_can_be_withdrawn_until_its_answer(timing, word):
    outputs, moves = play_script("Jane, nine of spades", timing(word, "From Jane"))
    assert (outputs[-1], moves) == ("Withdrawn. Your turn.", [])


@pytest.mark.parametrize(
    ("correction", "meant"),
    [
        ("no, queen of spades", QUEEN),
        ("no, queen", QUEEN),
        ("no, Priya", Ask(YOU, to_card("9S"), PRIYA)),
        ("from Priya", Ask(YOU, to_card("9S"), PRIYA)),
        ("Hannah, jack of spades", Ask(YOU, to_card("JS"), HANNAH)),
    ],
)
def test_an_ask_can_be_corrected_after_its_read_back(correction, meant):
    assert play_script("Jane, nine of spades", GapStep(correction, "From Jane"))[1] == [meant]


def test_a_suit_alone_corrects_an_ask_after_its_read_back():
    script = "Jane, nine of spades", GapStep("sorry, hearts", "From Jane")
    assert play_script(*script, hands={YOU: "10S 10H", JANE: "9S 9H"})[1] == [Ask(YOU, to_card("9H"), JANE)]


def test_an_ask_cannot_be_canceled_after_its_answer():
    outputs, moves = play_script("Jane, nine of spades", "cancel")
    assert (outputs[-1], moves) == ("The table has heard that, so it stands.", [NINE])


@pytest.mark.parametrize(("reply", "moves"), [("yes", [NINE]), ("no", []), ("no, queen of spades", [QUEEN])])
def test_a_doubtful_hearing_is_a_question_and_never_a_move(reply, moves):
    outputs, actual_moves = play_script(make_doubtful_hearing(NINE), reply)
    assert (outputs[0], actual_moves) == ("Did you mean Jane, nine of spades?", moves)


@pytest.mark.parametrize("reply", ["queen of spades", "queen", "the second", "the second one", "Jane, queen of spades"])
def test_doubt_between_two_cards_is_a_choice_that_yes_does_not_settle(reply):
    outputs, moves = play_script(make_doubtful_hearing(NINE, QUEEN), "yes", reply)
    question = "Did you mean Jane, nine of spades, or Jane, queen of spades?"
    assert outputs[:2] == [question, f"{question} Say the first, or the second."]
    assert moves == [QUEEN]


def test_a_question_with_one_reading_is_repeated_without_first_or_second():
    unsure_yes = Hearing("yes", Intent("yes"), Decision.CONFIRM, rivals=(Intent("yes", number=1),))
    outputs, moves = play_script(make_doubtful_hearing(NINE), unsure_yes, "yes")
    assert (outputs[:2], moves) == (["Did you mean Jane, nine of spades?"] * 2, [NINE])


def test_a_garbled_command_is_reprompted_and_background_speech_is_ignored():
    background_speech, garbled = (Hearing("x", None, Decision.REJECT, garbled=flag) for flag in (False, True))
    assert play_script(background_speech, garbled) == (["Say again?"], [])


@pytest.mark.parametrize(("reply", "moves"), [("yes", [NINE]), ("no", [])])
def test_a_setting_makes_every_move_ask_first(reply, moves):
    outputs, actual_moves = play_script("Jane, nine of spades", reply, settings=Settings(confirm_moves=True))
    assert (outputs[0], actual_moves) == ("Ask Jane for the nine of spades?", moves)


def test_a_claim_fills_in_the_own_cards_reads_back_and_waits_for_yes():
    outputs, _ = play_script("claim low hearts", "Victor has the four. Thomas has the rest.", "yes")
    assert outputs[:3] == [
        "You hold the two, three and five. Who has the four, six and seven?",
        "Victor the four, Thomas the six and seven. Claim it?",
        "Correct. Low hearts to your team. One to nothing.",
    ]


@pytest.mark.parametrize(
    "script",
    [
        ["declare low hearts", "Victor has the four", "Thomas has the six", "Thomas", "yes"],
        ["claim low hearts", "Thomas", "no, Victor has the four", "yes"],
        ["claim low hearts", "Victor", "no", "Victor has the four, Thomas has the rest", "yes"],
        ["claim low hearts", "the four", "Victor", "my hand", "Thomas has the rest", "yes"],
        ["claim low hearts, Victor has the four, Thomas has the rest", "yes"],
        ["claim hearts", "low", "yes", "Victor four, Thomas six seven", "yes"],
        ["claim a set", "low hearts", "Victor four, Thomas six seven", "yes"],
    ],
)
def test_cards_can_be_placed_and_corrected_in_any_order(script):
    assert "Correct. Low hearts to your team. One to nothing." in play_script(*script)[0]


def test_a_list_of_cards_can_go_on_after_a_pause():
    outputs, _ = play_script("claim low hearts", "Thomas has the six", "and the seven")
    assert outputs[-1] == "Who has the four?"


@pytest.mark.parametrize("before", [(), ("Victor has the four", "start over")])
def test_more_cards_with_nobody_named_are_asked_about(before):
    outputs, _ = play_script("claim low hearts", *before, "and the seven")
    assert outputs[-1] == "Who has the seven?"


def test_a_claim_can_be_built_from_numbers_alone():
    outputs, _ = play_script("d", "1", "2", "2", "2", "n", "1", "2", "2", "y", spoken=False)
    assert "Correct. Low hearts to your team. One to nothing." in outputs


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("Jane has the four", "Jane is an opponent. A claim names only your own team."),
        ("Victor has the nine", "The nine of hearts is not in low hearts."),
        ("Victor has the two", "You hold the two of hearts yourself."),
        ("I have the four", "You don't hold the four of hearts."),
        ("Jane, nine of spades", None),
    ],
)
def test_an_invalid_holder_is_explained_and_the_prompt_is_repeated(words, reason):
    outputs, moves = play_script("claim low hearts", words, "cancel")
    assert outputs[1].startswith(reason or "")
    assert outputs[1].endswith("Who has the four, six and seven?")
    assert (outputs[2], moves) == ("Claim cancelled. Your turn.", [])


def test_the_dialogue_gives_no_sign_of_whether_the_claim_is_right():
    script = "claim low hearts", "Victor has the four", "Thomas has the rest"
    wrong = HANDS | {VICTOR: "", PRIYA: "4H"}
    assert play_script(*script) == play_script(*script, hands=wrong)


def test_a_wrong_claim_tells_where_the_cards_were():
    outputs, _ = play_script("claim low hearts", "Thomas", "yes")
    assert outputs[2] == (
        "Wrong. Victor had the four. Thomas had the six and seven. You had the rest. "
        "Low hearts to the opponents. Nothing to one."
    )


def test_with_one_teammate_left_the_turn_goes_there_with_no_dialogue_at_all():
    match = make_endgame({YOU: "2H 3H 4H 5H 6H 7H", JANE: "9S 10S JS", THOMAS: "QS KS AS"})
    ui = run_game_script(match, ["claim low hearts"], alone=True)
    assert ui.delivered_texts[1:] == [
        "Correct. Low hearts to your team. One to nothing. You are out of cards.",
        "You pass to Thomas. Listen on, or say skip to go to the result.",
    ]


@pytest.mark.parametrize("reply", [["pass to Thomas"], ["Thomas"], ["2"], ["pass", "Thomas"]])
def test_with_two_teammates_left_the_person_is_asked_which(reply):
    match = make_endgame({YOU: "2H 3H 4H 5H 6H 7H", JANE: "9S 10S", VICTOR: "JS", THOMAS: "QS KS AS"})
    ui = run_game_script(match, ["claim low hearts", "pass to Jane", *reply], alone=True)
    assert ui.delivered_texts[2:4] == ["Pass to Victor or Thomas?", "The turn can only go to Victor or Thomas."]
    assert match.deal.events[-1] == Pass(YOU, THOMAS)


def test_where_the_team_chooses_the_claimer_may_choose_themselves():
    rules = Rules(after_claim="team-chooses", instant_claim=True)
    outputs, moves = play_script("Jane, seven of hearts", "me", hands={YOU: "2H 3H 4H 5H 6H", JANE: "7H"}, rules=rules)
    assert outputs[-3:] == ["Who asks next: you, Victor or Thomas?", "You ask next.", "Your turn."]
    assert moves[-1] == Pass(YOU, YOU)


def test_a_player_with_only_complete_half_suits_is_told_to_claim():
    ui = run_game_script(make_endgame({YOU: "2H 3H 4H 5H 6H 7H", JANE: "9S 10S JS QS KS AS"}))
    assert ui.delivered_texts[0].endswith("You hold only complete half-suits, so claim one.")


@pytest.mark.parametrize(("reply", "moves"), [([], []), (["no"], []), (["yes"], [NINE])])
@pytest.mark.parametrize("unclear", [["no, not Jane"], [make_doubtful_hearing(QUEEN), "no"]])
def test_unclear_input_after_a_read_back_requires_explicit_confirmation(unclear, reply, moves):
    first, *rest = unclear
    outputs, actual_moves = play_script("Jane, nine of spades", GapStep(first, "From Jane"), *rest, *reply)
    assert "Ask Jane for the nine of spades?" in outputs
    assert actual_moves == moves


def test_start_over_in_a_claim_clears_the_placings_and_keeps_the_game():
    outputs, _ = play_script("claim low hearts", "Victor has the four", "start over")
    assert outputs[-1] == "Who has the four, six and seven?"


def test_a_doubtful_setting_is_read_back_as_what_a_yes_would_change():
    meaning = Intent("set", option="target_score", number=2)
    outputs, _ = play_script(Hearing("play to zero", meaning, Decision.CONFIRM, doubtful=True))
    assert outputs == ["Did you mean target score 2?"]


def test_do_i_have_a_card_is_answered_from_the_hand():
    outputs, _ = play_script("do I have the two of hearts", "do I have the four of hearts", spoken=False)
    assert outputs == ["You hold the two of hearts.", "You don't hold the four of hearts."]


@pytest.mark.parametrize(
    ("replacement", "expected_prompt"),
    [
        ("claim low hearts, Victor has the four, Thomas has the rest", "Victor the four, Thomas the six and seven."),
        ("claim high spades, Thomas has the rest", "Thomas has the nine, jack, queen and ace."),
    ],
)
def test_a_whole_claim_given_during_the_read_back_replaces_the_first(replacement, expected_prompt):
    outputs, moves = play_script("claim low hearts", "Victor has the rest", replacement)
    assert expected_prompt in outputs[-1]
    assert moves == []
