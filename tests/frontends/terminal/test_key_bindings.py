from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.controller_harness import TABLE_CONTEXT
from tests.support.terminal_game import GAME
from voice_literature.dialogue.display import DisplayOption, DisplayState, create_yes_no_options
from voice_literature.dialogue.events import (
    ButtonPressed,
    CompositionChanged,
    FocusMoved,
    TextEntered,
)
from voice_literature.frontends.terminal.key_bindings import KeyBindings
from voice_literature.frontends.terminal.selection import NAVIGATION_KEYS
from voice_literature.nlg.messages import Message
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Intent
from voice_literature.nlu.understanding import understand_typed
from voice_literature.rules.notation import parse_card as card
from voice_literature.rules.record import parse_match

NAMES = ("Jane", "Hannah", "Henry")
WHOM = DisplayState(
    prompt=Message.from_text("From whom?"),
    options=tuple(
        DisplayOption(Message.from_text(name), Intent(IntentKind.CHOOSE, number=number))
        for number, name in enumerate(NAMES, 1)
    ),
)


def create_display(*asks):
    moves = [{"by": 0, "ask": code, "of": 1} for code in asks]
    game = GAME | {"mode": "classic", "deals": [GAME["deals"][0] | {"moves": moves}]}
    return DisplayState(snapshot=parse_match(game).get_snapshot(0))


class KeyBindingsDriver:
    def __init__(self, display, *, instant=False, context=TABLE_CONTEXT):
        self.posted = []
        self.keys = KeyBindings(self.posted.append, lambda _: None)
        self.keys.shortcuts_enabled, self.keys.context = instant, context
        self.keys.update_display(display)

    def press_keys(self, *keys):
        """Press `keys`, flushing shortcuts after each, and return the last key's final event."""
        for key in keys:
            self.posted.clear()
            self.keys.handle_key(key)
            if self.keys.pending_key:
                self.keys.flush_pending_key()
        last = self.posted[-1] if self.posted else None
        return {FocusMoved: lambda: last.label.full, ButtonPressed: lambda: last.intent}.get(type(last), lambda: last)()

    def record_exchange(self, line, answer):
        self.keys.history.record_input(understand_typed(line, TABLE_CONTEXT))
        self.keys.on_message_sent(Message.from_text(answer))


@pytest.mark.parametrize("key", "hlcstmradwH?")
def test_a_shortcut_submits_its_letter_without_enter(key):
    assert KeyBindingsDriver(create_display(), instant=True).press_keys(key) == TextEntered(key.lower())
    assert KeyBindingsDriver(create_display()).press_keys(key) == CompositionChanged(True)


@pytest.mark.parametrize("line", ["hannah 9s", "h s", "jane 9s", "10s", "score", "h"])
def test_a_line_typed_without_a_pause_is_still_a_line(line):
    player = KeyBindingsDriver(create_display(), instant=True)
    for key in (*line, "enter"):
        player.keys.handle_key(key)
    assert player.posted == [CompositionChanged(True), TextEntered(line)]


def test_after_a_slash_a_line_may_be_typed_at_any_speed():
    player = KeyBindingsDriver(create_display(), instant=True)
    assert player.press_keys(*"/hannah 9s", "enter") == TextEntered("hannah 9s")
    assert player.press_keys("h") == TextEntered("h")


def test_shortcuts_are_disabled_in_free_text_contexts():
    context = Context(topics=("join_code", "always"))
    assert KeyBindingsDriver(DisplayState(), instant=True, context=context).press_keys("r") == CompositionChanged(True)


@pytest.mark.parametrize(("key", "kind"), [("q", "quit"), ("escape", "menu")])
def test_one_stray_key_never_leaves_a_table(key, kind):
    player = KeyBindingsDriver(create_display(), instant=True)
    assert "press Enter" in player.press_keys(key)
    assert player.press_keys("enter").kind == kind
    assert player.press_keys(key, "s", "enter") == TextEntered("")


@pytest.mark.parametrize(("instant", "then"), [(True, ()), (False, ("enter",))])
def test_yes_and_no_answer_the_offer_to_leave(instant, then):
    player = KeyBindingsDriver(create_display(), instant=instant)
    assert player.press_keys("escape", "n", *then) == "Back."
    assert player.press_keys("y", *then) == TextEntered("y")
    assert player.press_keys("escape", "y", *then).kind == "menu"


def test_up_and_down_wrap_around_the_options_and_enter_selects():
    player = KeyBindingsDriver(WHOM)
    assert [player.press_keys(key) for key in ("up", "down", "down", "home", "end")] == [
        "Henry", "Jane", "Hannah", "Jane", "Henry",
    ]  # fmt: skip
    assert player.press_keys("enter").number == 3


def test_a_letter_jumps_to_each_option_that_starts_with_it():
    player = KeyBindingsDriver(WHOM, instant=True)
    assert [player.press_keys(key) for key in "hhhj"] == ["Hannah", "Henry", "Hannah", "Jane"]
    assert player.press_keys("s") == TextEntered("s")


def test_without_instant_keys_a_letter_jumps_only_after_an_arrow():
    assert KeyBindingsDriver(WHOM).press_keys("h") == CompositionChanged(True)
    assert KeyBindingsDriver(WHOM).press_keys("down", "h") == "Hannah"


def test_y_answers_yes_at_once_though_an_option_starts_with_it():
    assert KeyBindingsDriver(replace(WHOM, options=create_yes_no_options()), instant=True).press_keys(
        "y"
    ) == TextEntered("y")


def test_escape_goes_back_one_level_at_a_time():
    player = KeyBindingsDriver(WHOM)
    assert player.press_keys("x", "escape") == CompositionChanged(False)
    assert player.press_keys("escape").kind == "cancel"
    player.keys.update_display(create_display())
    assert player.press_keys("down", "escape") == "Back."
    assert player.press_keys("enter") == TextEntered("")


def test_down_reads_the_hand_by_half_suit_and_right_by_card():
    player = KeyBindingsDriver(create_display("3H"))
    assert player.press_keys("down") == "Low hearts: two, three."
    assert [player.press_keys("right") for _ in "123"] == [
        "Two of hearts.", "Three of hearts.", "Ask for the four of hearts.",
    ]  # fmt: skip
    assert player.press_keys("enter") == Intent(IntentKind.ASK, card=card("4H"))
    assert player.press_keys("down") == "High hearts: nine."


def test_out_of_turn_the_hand_offers_no_move_and_enter_still_goes_on():
    player = KeyBindingsDriver(create_display("7H"))
    assert [player.press_keys("right") for _ in "12"] == ["Two of hearts.", "Nine of hearts."]
    assert player.press_keys("enter") == TextEntered("")


def test_enter_picks_nothing_once_the_game_has_said_something_else():
    player = KeyBindingsDriver(WHOM)
    player.press_keys("down")
    player.keys.on_message_sent(Message.from_text("Jane has left."))
    assert player.press_keys("enter") == TextEntered("")


def create_driver_with_history():
    player = KeyBindingsDriver(create_display())
    player.record_exchange("score", "Nothing all.")
    player.record_exchange("hand", "Low hearts: two.")
    player.record_exchange("jane 3h", "From Jane, three of hearts: yes.")
    player.keys.update_display(create_display("3H"))
    player.record_exchange("last", "You asked Jane for the three of hearts: yes.")
    player.record_exchange("jane 3h please nonsense", "Sorry?")
    player.record_exchange("teams", "Victor and Thomas.")
    player.record_exchange("jane 10s", "From Jane, ten of spades: yes.")
    player.keys.update_display(create_display("3H", "10S"))
    return player


def test_page_up_steps_back_through_answers_and_leaves_out_every_question_but_the_last():
    player = create_driver_with_history()
    assert [player.press_keys("pageup") for _ in range(4)] == [
        "You asked Jane for the ten of spades: yes.",
        "Victor and Thomas.",
        "Nothing all.",
        "No earlier answer.",
    ]
    assert player.press_keys("]") == "Victor and Thomas."


def test_up_recalls_the_lines_typed_before_but_never_an_older_ask():
    player, lines = create_driver_with_history(), []
    for _ in range(5):
        player.press_keys("up")
        lines.append(player.keys.editor.text)
    assert lines == ["jane 10s", "teams", "hand", "score", "score"]
    assert player.press_keys("down", "enter") == TextEntered("hand")


@settings(max_examples=60)
@given(st.booleans(), st.lists(st.sampled_from([*NAVIGATION_KEYS, "enter", "escape", "pageup", "c-p", "/", "h"])))
def test_no_run_of_keys_brings_back_an_older_question(instant, keys):
    player = create_driver_with_history()
    player.keys.shortcuts_enabled = instant
    for key in keys:
        assert "three of hearts:" not in str(player.press_keys(key))
        assert "3h" not in player.keys.editor.text
