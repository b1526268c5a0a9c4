"""Each prompt takes its own answers in free wordings, and is asked again after anything else."""

import re
from dataclasses import replace

import pytest

from scripts.simulation.drill_driver import create_question_generator
from scripts.simulation.scripted_ui import GapStep, ScriptedInterface, create_dialogue, run_until_exit
from tests.support.matches import HANNAH, JANE, YOU, make_match, run_game_script, to_card
from voice_literature.dialogue.prompts import confirm_irreversible, prompt_offer
from voice_literature.menus.first_run import SetupPlatform, run_first_run_setup
from voice_literature.menus.main_menu import run_main_menu
from voice_literature.nlg.help import format_game_help
from voice_literature.nlg.messages import Message
from voice_literature.nlu.intents import Intent
from voice_literature.nlu.understanding import understand_typed
from voice_literature.practice.drills.difficulty import DrillKind, DrillScheduler
from voice_literature.practice.drills.drill import AdaptiveDrill
from voice_literature.rules.moves import Ask
from voice_literature.settings.schema import Settings

HANDS = {YOU: "2H 3H 5H 10S KS 4C JD AD", JANE: "4H 9S"}
QUESTION = Message.from_text("Go ahead?")


def run_dialogue(run, *script, is_terminal=True, **options):
    ui = ScriptedInterface(script, **options)
    dialogue = create_dialogue(ui)
    dialogue.is_terminal = is_terminal
    return run_until_exit(run(dialogue)), ui


def run_menu(*script):
    return run_dialogue(lambda dialogue: run_main_menu(dialogue, can_continue=False), *script)


def run_first_run(*script, **options):
    location = Message.from_text("the desktop")
    platform = SetupPlatform(True, lambda: True, lambda: False, lambda: None, location, None, can_open_browser=True)
    return run_dialogue(lambda dialogue: run_first_run_setup(dialogue, platform), *script, **options)[1]


def run_drill(*script):
    def run(dialogue):
        scheduler = DrillScheduler({}, DrillKind.RECALL)
        return AdaptiveDrill(dialogue, scheduler, create_question_generator(1), lambda *_, **__: None).run(questions=3)

    return run_dialogue(run, *script)[1]


def test_the_first_run_explains_chooses_a_default_and_takes_free_answers():
    ui = run_first_run(
        *(
            "what is a terminal",
            "I don't know, whichever is easier",
            "you only speak, I cannot see",
            "I have earbuds in",
        ),
        *("can you hear me", "that's a good speed", "myself Raghavan", "I used to play a lot in college", "no need"),
        "sure, that sounds handy",
    )
    assert re.fullmatch(r"The terminal is [^.]*\.\nPlay here .*\?", ui.delivered_texts[2])
    assert ui.delivered_texts[3] == "Then I'll choose: here."
    expected = Settings(output="voice", headphones=True, my_name="Raghavan", opponents="strong", instant_keys=True)
    assert ui.settings == expected


def test_a_page_is_never_told_to_press_enter():
    assert "Enter" not in run_first_run("here", "text only", "speakers", is_terminal=False).text


@pytest.mark.parametrize(
    ("line", "changes"),
    [
        ("my name is Raghavan", {"my_name": "Raghavan"}),
        ("set the volume to fifty percent", {"voice_volume": 50}),
        ("turn the volume down by ten percent", {"voice_volume": 90}),
        ("talk twenty percent faster", {"rate": 228}),
        ("speech rate to the maximum", {"rate": 700}),
    ],
)
def test_a_setting_takes_a_percentage_a_step_or_a_limit(line, changes):
    assert run_menu(line)[1].settings == replace(Settings(), **changes)


@pytest.mark.parametrize(
    ("line", "rate"), [("twenty less", 170), ("as fast as it goes", 700), ("speak a little faster", 220), ("701", 190)]
)
def test_a_value_prompt_takes_relative_values_and_states_its_range(line, rate):
    _, ui = run_menu("change the speech rate", line)
    assert ui.settings.rate == rate
    assert ("80 to 700" in ui.delivered_texts[-1]) == (line == "701")


@pytest.mark.parametrize(("reply", "rate"), [("yes", 190), ("sounds handy", 300), ("no", 300)])
def test_only_a_plain_yes_resets_the_settings(reply, rate):
    _, ui = run_menu("rate 300", "my name is Maria", "restore the default settings", reply)
    assert (ui.settings.rate, ui.settings.my_name) == (rate, "Maria")


@pytest.mark.parametrize("path", [("settings",), ("settings", "timing"), ("settings", "timing", "gap")])
def test_the_settings_are_left_from_any_level(path):
    assert run_menu(*path, "okay, I'm done with all this", "new game")[0] == Intent("new_game")
    assert run_menu(*path, "I'm done with settings")[1].delivered_texts[-1] == "Settings closed."
    assert run_menu(*path, "menu")[1].delivered_texts[-1].startswith("Menu.")


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("speak in Tamil", "only English"),
        ("six of us want to play on this one tablet", "host a game"),
        ("I want to play with my friend in Bangalore", "send them the link"),
        ("give me a thirty second clock", "There is no clock"),
        ("read my cards only in my earphone", "one sound output"),
    ],
)
def test_a_request_for_what_the_game_lacks_gets_one_answer_and_no_action(line, answer):
    choice, ui = run_menu(line)
    assert (choice, len(ui.delivered_texts), ui.settings) == (None, 2, Settings())
    assert answer in ui.delivered_texts[-1]
    if "friend" not in line:
        assert answer in run_game_script(make_match(HANDS), [line], alone=True).delivered_texts[-1]


def test_free_agreement_accepts_an_offer_but_confirms_nothing_irreversible():
    line = "sure, that sounds handy"
    assert run_dialogue(lambda dialogue: prompt_offer(dialogue, QUESTION, QUESTION), line)[0] is True
    assert not run_dialogue(lambda dialogue: confirm_irreversible(dialogue, QUESTION), line)[0]
    assert not run_dialogue(lambda dialogue: prompt_offer(dialogue, QUESTION, QUESTION), "I'm on the fence")[0]


def test_a_miss_at_a_drill_question_offers_only_its_answers_and_asks_it_again():
    *_, question, reprompt = run_drill("zzyx Sophia qwop").delivered_texts
    assert reprompt == f"I didn't understand that. {question} Answer by name, or say: can't tell."


def test_a_paused_drill_resumes_when_the_player_is_back():
    ui = run_drill(GapStep("wait"), "ok I'm back")
    assert "Paused." in ui.text
    assert ui.delivered_texts[-1].startswith("Who has the")


@pytest.mark.parametrize("first", [YOU, JANE])
def test_help_in_a_game_has_at_most_thirty_words(first):
    assert len(format_game_help(make_match(HANDS, first=first).get_snapshot(YOU)).full.split()) <= 30


def test_more_help_lists_the_other_commands_and_thanks_get_no_complaint():
    script = ["what should I do now", "more help", "thanks"]
    *_, brief, more, reply = run_game_script(make_match(HANDS), script, alone=True).delivered_texts
    assert brief.endswith("say more help.")
    assert "last question" in more
    assert reply == "You're welcome."


@pytest.mark.parametrize(
    ("script", "ask"),
    [
        (["nine of spades", "the last one"], Ask(YOU, to_card("9S"), HANNAH)),
        (["Jane, nine of spades", GapStep("Scratch that, queen of spades")], Ask(YOU, to_card("QS"), JANE)),
    ],
)
def test_an_ask_is_completed_by_position_or_corrected(script, ask):
    match = make_match(HANDS)
    run_game_script(match, script, alone=True, spoken=True)
    assert match.deal.events[0].ask == ask


def test_a_card_just_lost_is_asked_back_by_its_rank():
    match = make_match({YOU: "10S JS", JANE: "9S", HANNAH: "AS"}, first=JANE)
    match.deal.play(Ask(JANE, to_card("JS"), YOU))
    match.deal.board = replace(match.deal.board, turn=YOU)
    run_game_script(match, ["Jane, give back my jack"], alone=True)
    assert match.deal.events[1].ask == Ask(YOU, to_card("JS"), JANE)


def test_the_set_is_the_half_suit_that_is_complete_in_hand():
    match = make_match({YOU: "2H 3H 4H 5H 6H 7H 10S KS"})
    run_game_script(match, ["I declare the set"], alone=True)
    assert to_card("2H") in match.deal.events[0].claim.holders


def test_the_recognizer_expects_an_answer_only_until_a_doubtful_command_is_confirmed():
    flags = []

    def parse_and_record_flag(words, context):
        flags.append(context.is_confirming)
        return replace(understand_typed(words, context), doubtful=words == "faster")

    _, ui = run_dialogue(
        lambda dialogue: run_main_menu(dialogue, can_continue=False),
        "faster",
        "yes",
        "repeat",
        understand=parse_and_record_flag,
    )
    assert flags == [False, True, False]
    assert ui.settings.rate > Settings().rate


def test_a_first_run_question_names_its_answers_once():
    assert run_first_run("here", "text only").delivered_texts[-1] == "Are you on headphones or speakers?"
