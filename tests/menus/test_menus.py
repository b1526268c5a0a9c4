"""Every menu and dialogue can be finished by words alone, and by numbers alone."""

import pytest

from scripts.simulation.scripted_ui import BargeInStep, ScriptedInterface, create_dialogue, run_until_exit
from voice_literature.menus.first_run import SetupPlatform, run_first_run_setup
from voice_literature.menus.main_menu import MAIN_PAGE, MENU_ITEMS, PAGES, UNLISTED_ITEMS, run_main_menu
from voice_literature.menus.rename_dialogue import prompt_rename
from voice_literature.menus.settings_dialogue import SETTING_GROUPS, SettingsDialogue
from voice_literature.nlg.messages import Message, format_phrase
from voice_literature.nlu.intents import Decision, Hearing, Intent
from voice_literature.rules.names import assign_seat_names
from voice_literature.rules.ruleset import CANADIAN, RULE_CHOICES, RULE_NAMES, Rules
from voice_literature.settings.schema import SETTING_CHOICES, SETTING_NAMES, Settings

DEVICES = ("microphone", "speaker", "voice", "model")
FREE_VALUES = {
    "rate": ("three hundred", "300", 300),
    "gap": ("two and a half", "2.5", 2.5),
    "beat": ("one second", "1", 1),
    "longest_pause": ("six seconds", "6", 6),
    "braille_width": ("twenty", "20", 20),
    "voice_volume": ("fifty", "50", 50),
    "cue_volume": ("zero", "0", 0),
    "target_score": ("twenty", "20", 20),
    "wake_word": ("dealer", "dealer", "dealer"),
    "my_name": ("Maria", "Maria", "Maria"),
    "players": ("eight", "8", 8),
    "high_points": ("two", "2", 2),
    "rules": ("canadian", "2", CANADIAN),
} | dict.fromkeys(DEVICES, ("number two", "2", "Desk"))
EVERY_SETTING = [(group, name) for group, names in SETTING_GROUPS.items() for name in names]


def run_script(run_dialogue, script, **options):
    ui = ScriptedInterface(script, **options)
    return run_until_exit(run_dialogue(create_dialogue(ui))), ui


def get_sample_value(name):
    """Return a non-default value of setting `name` as (spoken, typed, stored)."""
    if name in FREE_VALUES:
        return FREE_VALUES[name]
    default = Settings().get(name)
    if isinstance(default, bool):
        return ("off", "2", False) if default else ("on", "1", True)
    choices = SETTING_CHOICES.get(name) or RULE_CHOICES[name]
    value = choices[-1]
    return str(value).replace("-", " "), str(len(choices)), value


def run_settings_menu(dialogue):
    return SettingsDialogue(dialogue, lambda name: ["Desk"] * (name in DEVICES)).run_menu()


def get_spoken_label(key):
    return format_phrase(key).full


def get_key_sequence(kind):
    if kind in MAIN_PAGE:
        return [str(MAIN_PAGE.index(kind) + 1)]
    page = next(page for page, items in PAGES.items() if kind in items)
    return [*get_key_sequence(page), str(PAGES[page].index(kind) + 1)]


@pytest.mark.parametrize(
    "kind", [kind for kind in MENU_ITEMS if kind not in (*PAGES, *UNLISTED_ITEMS, "quit", "settings")]
)
def test_every_menu_item_can_be_chosen_by_voice_and_by_keys(kind, run_by_voice):
    def open_menu(dialogue):
        return run_main_menu(dialogue, can_continue=True, can_open_browser=True)

    assert run_script(open_menu, get_key_sequence(kind))[0] == Intent(kind)
    assert run_by_voice(open_menu, [get_spoken_label(f"menu.item.{kind}")])[0] == Intent(kind)


def test_settings_open_from_the_menu_by_voice_and_by_keys(run_by_voice):
    assert run_script(lambda dialogue: run_main_menu(dialogue, can_continue=True), ["5"])[0] == Intent("settings")
    _, ui = run_by_voice(lambda dialogue: run_main_menu(dialogue, can_continue=True), ["settings"])
    assert ui.delivered_texts[-1].startswith("Settings.")


def test_continue_is_first_in_the_menu_when_there_is_a_game_to_continue():
    assert run_script(lambda dialogue: run_main_menu(dialogue, can_continue=True), ["1"])[0] == Intent("continue")
    assert run_script(lambda dialogue: run_main_menu(dialogue, can_continue=False), ["1"])[0] == Intent("new_game")


def test_the_settings_dialogue_offers_every_setting():
    elsewhere = {"names", "welcomed", "skip_explained", "bot_levels"}
    assert {name for _, name in EVERY_SETTING} == {*SETTING_NAMES, *RULE_NAMES, "rules"} - elsewhere


@pytest.mark.parametrize(("group", "name"), EVERY_SETTING)
def test_every_setting_can_be_changed_by_voice_and_by_keys(group, name, run_by_voice):
    spoken_value, typed_value, value = get_sample_value(name)
    numbers = [str(list(SETTING_GROUPS).index(group) + 1), str(SETTING_GROUPS[group].index(name) + 1), typed_value]
    labels = [get_spoken_label(f"menu.settings.group.{group}"), get_spoken_label(f"menu.settings.name.{name}")]
    for _, ui in (run_script(run_settings_menu, numbers), run_by_voice(run_settings_menu, [*labels, spoken_value])):
        assert ui.settings.get(name) == value, ui.transcript


@pytest.mark.parametrize(
    ("words", "name", "value"),
    [
        ("turn on jokers", "deck", "jokers"),
        ("no sevens", "deck", "no-sevens"),
        ("claims at any time", "claim_when", "any-time"),
        ("forfeit misplaced claims", "misplaced_claim", "forfeit"),
        ("high half suits are worth two", "high_points", 2),
        ("last claim bonus", "bonus", "last"),
        ("turn on bluffing", "bluffing", True),
        ("turn on last card", "announce_last_card", True),
        ("instant claims on", "instant_claim", True),
        ("the team chooses", "after_claim", "team-chooses"),
        ("extra hand on a tie", "ties", "extra-hand"),
        ("play to twenty", "target_score", 20),
        ("sixteen players", "players", 16),
        ("expert opponents", "opponents", "expert"),
        ("casual bots", "teammates", "casual"),
        ("brief style", "style", "brief"),
        ("step mode", "pace", "step"),
        ("gap half a second", "gap", 0.5),
        ("gap 2.5", "gap", 2.5),
        ("set wake word to Hello", "wake_word", "Hello"),
        ("slower", "rate", 170),
        ("speed seven hundred", "rate", 700),
        ("canadian fish", "rules", CANADIAN),
        ("no twos", "deck", "no-twos"),
        ("finish early", "early_finish", True),
        ("a wrong claim costs a point", "wrong_claim_cost", "point"),
        ("you must hold a card to claim", "claimer_holds", True),
        ("hide the card counts", "hidden_counts", True),
        ("quick pace", "pace", "quick"),
        ("skipping nothing", "skipping", "nothing"),
        ("speed four hundred and fifty", "rate", 450),
    ],
)
def test_a_setting_can_be_changed_in_one_utterance_anywhere(words, name, value):
    _, ui = run_script(lambda dialogue: run_main_menu(dialogue, can_continue=False), [words])
    assert ui.settings.get(name) == value, ui.transcript


def test_an_invalid_value_is_rejected_with_the_valid_values():
    _, ui = run_script(lambda dialogue: run_main_menu(dialogue, can_continue=False), ["five players"])
    assert ui.delivered_texts[-1] == "That can't be set, because players must be 4, 6, 8, 12 or 16."
    assert ui.settings == Settings()
    assert ui.settings.rules == Rules()


def make_first_run(shortcut_calls, **platform_options):
    async def add_shortcut():
        shortcut_calls.append(True)

    location = Message.from_text("the Start menu")
    platform = SetupPlatform(
        True, lambda: True, lambda: False, lambda: None, location, add_shortcut, **platform_options
    )
    return lambda dialogue: run_first_run_setup(dialogue, platform)


def test_the_first_run_can_be_finished_by_voice_and_by_keys(run_by_voice):
    words = ["my screen reader", "headphones", "hello", "yes", "Maria", "never", "yes", "yes", "yes", "learn"]
    for run_with, script in (
        (run_by_voice, words),
        (run_script, ["2", "1", "", "y", "Maria", "1", "y", "y", "y", "1"]),
    ):
        shortcut_calls = []
        choice, ui = run_with(make_first_run(shortcut_calls), script)
        assert (choice, shortcut_calls) == (Intent("learn"), [True]), ui.transcript
        assert ui.settings == Settings(
            output="reader", headphones=True, welcomed=True, my_name="Maria", players=4, instant_keys=True
        )


@pytest.mark.parametrize("script", [[""] * 9, ["skip"] * 9, ["new game"], [""] * 4 + ["new game"]])
def test_every_step_of_the_first_run_can_be_skipped(script):
    shortcut_calls = []
    _, ui = run_script(make_first_run(shortcut_calls), script)
    assert (ui.settings, shortcut_calls) == (Settings(welcomed=True), [])


def test_the_first_run_offers_the_browser_and_leaves_the_other_questions_to_it(run_by_voice):
    offered = make_first_run([], can_open_browser=True)
    for choice, ui in (run_script(offered, ["2"]), run_by_voice(offered, ["in the browser"])):
        assert (choice, ui.settings) == (Intent("browser"), Settings())
    for _, ui in (run_script(offered, ["1"]), run_by_voice(offered, ["here"])):
        assert ui.delivered_texts[-1].startswith("Who should speak?")


def test_a_player_can_be_renamed_by_voice_and_by_keys(run_by_voice):
    names = assign_seat_names(4)

    async def run_rename(dialogue):
        with dialogue.enter_activity("always", names=names):
            return await prompt_rename(dialogue, Intent("rename"), names)

    assert run_script(run_rename, ["1", "Zoë"])[0] == ("You", "Zoë", "Victor", "Priya")
    assert run_by_voice(run_rename, ["Jane", "Maria"])[0] == ("You", "Maria", "Victor", "Priya")
    result, ui = run_script(run_rename, ["1", "victor"])
    assert result is None
    assert "two players are called" in ui.delivered_texts[-1]


def test_asking_for_the_menu_ends_a_renaming_and_is_carried_out(run_by_voice):
    names = assign_seat_names(4)

    async def run_rename(dialogue):
        with dialogue.enter_activity("table", names=names):
            return await prompt_rename(dialogue, Intent("rename", player=1), names), await dialogue.receive_intent()

    assert run_by_voice(run_rename, ["menu"])[0] == (None, Intent("menu"))


def test_interrupting_the_welcome_still_sends_the_first_prompt():
    _, ui = run_script(make_first_run([]), [BargeInStep("stop", "Welcome")])
    assert ui.delivered_texts[0].startswith("Who should speak?")


def test_the_first_run_sets_the_rate_and_the_opponents_and_offers_joining():
    choice, ui = run_script(make_first_run([]), ["", "", "", "faster", "yes", "", "a lot", "", "", "4"])
    assert (ui.settings.rate, ui.settings.opponents) == (220, "strong")
    assert choice == Intent("join")


def test_settings_stay_open_after_a_change_and_back_goes_up_one_level(run_by_voice):
    words = ["timing", "gap", "two", "beat", "back", "back", "screen", "back", "back"]
    for _, ui in (run_script(run_settings_menu, words), run_by_voice(run_settings_menu, words)):
        questions = [text.splitlines()[0].split(".")[0] for text in ui.delivered_texts]
        assert ui.settings == Settings(gap=2)
        assert questions.count("Another setting, or back?") == 2
        assert questions[-4:] == ["Settings", "Which setting?", "Settings", "Settings closed"]


def test_a_command_that_leads_elsewhere_closes_the_settings_and_is_carried_out():
    script = ["settings", "timing", "gap", "2", "learn"]
    assert run_script(lambda dialogue: run_main_menu(dialogue, can_continue=False), script)[0] == Intent("learn")


def test_faster_is_always_a_step_that_can_be_heard():
    rates = [80]
    while rates[-1] < 700:
        _, ui = run_script(
            lambda dialogue: run_main_menu(dialogue, can_continue=False), [f"rate {rates[-1]}", "faster"]
        )
        assert ui.settings.rate >= min(700, rates[-1] * 11 // 10)
        rates.append(ui.settings.rate)


def test_mute_silences_the_game_and_holds_play_until_unmute(run_by_voice):
    def open_menu(dialogue):
        return run_main_menu(dialogue, can_continue=False)

    assert run_script(open_menu, ["mute"])[1].settings == Settings(output="text", pace="step")
    assert run_script(open_menu, ["mute", "mute", "gap 2", "unmute"])[1].settings == Settings(gap=2)
    assert run_by_voice(open_menu, ["mute", "sound on"])[1].delivered_texts[-1] == "Sound is on."


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("I'd like to play against the computer", "new_game"),
        ("I have never played", "learn"),
        ("how am I getting on", "progress"),
        ("I've got a code", "join"),
        ("can I use my browser", "browser"),
    ],
)
def test_the_menu_takes_free_wordings(words, kind):
    assert run_script(lambda dialogue: run_main_menu(dialogue, can_continue=True), [words])[0] == Intent(kind)


@pytest.mark.parametrize("words", ["I use a screen reader", "NVDA"])
def test_the_first_run_takes_a_screen_reader_in_free_wordings(words):
    assert run_script(make_first_run([]), [words])[1].settings.output == "reader"


def test_a_doubtful_number_is_confirmed_by_what_it_would_choose():
    doubtful = Hearing("one", Intent("choose", number=1), Decision.CONFIRM, doubtful=True)
    _, ui = run_script(lambda dialogue: run_main_menu(dialogue, can_continue=False), [doubtful])
    assert ui.delivered_texts[-1] == "Did you mean new game?"


def test_a_typed_answer_that_is_not_understood_brings_the_question_again():
    _, ui = run_script(make_first_run([]), ["wibble wobble"])
    assert ui.delivered_texts[-1] == (
        "I didn't understand that. Who should speak? Say: the game's voice, my screen reader or text only."
    )
