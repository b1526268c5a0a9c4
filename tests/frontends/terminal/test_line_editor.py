import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voice_literature.dialogue.events import (
    MAX_LINE_LENGTH,
    CompositionChanged,
    InputEnded,
    PushToSpeakPressed,
    TextEntered,
    TextTooLong,
)
from voice_literature.frontends.terminal.line_editor import LineEditor, parse_key_names


def feed_keys(*bursts):
    events, echoed = [], []
    editor = LineEditor(events.append, echoed.append)
    for keys in bursts:
        for key in parse_key_names(keys):
            editor.handle_key(key)
    return events, "".join(echoed)


def test_space_on_an_empty_line_acts_at_once_and_elsewhere_is_a_space():
    assert feed_keys(" ") == ([PushToSpeakPressed()], "")
    assert feed_keys("jane 9s\r") == ([CompositionChanged(True), TextEntered("jane 9s")], "jane 9s\n")


@pytest.mark.parametrize("enter", ["\r", "\n", "\r\n", "\x1bOM"])
def test_enter_alone_is_one_empty_line_and_prints_nothing(enter):
    assert feed_keys(enter) == ([TextEntered("")], "")


@pytest.mark.parametrize("keys", ["\x7f\x7f", "\b\b\b", "\x15", "\x17", "\x1b"])
def test_a_line_can_be_erased(keys):
    assert feed_keys("hi", keys) == ([CompositionChanged(True), CompositionChanged(False)], "hi\b \b\b \b")


def test_control_w_deletes_one_word():
    assert feed_keys("jane 8s \x179s\n")[0][-1] == TextEntered("jane 9s")


@pytest.mark.parametrize("key", ["\x1b[99~", "\x1b[1;5C", "\x1b[1;3D", "\x1b[[B", "\x1b[200~", "\x1bx", "\x1a"])
def test_unbound_keys_including_control_z_are_ignored(key):
    assert feed_keys("a", key, "b\n") == ([CompositionChanged(True), TextEntered("ab")], "ab\n")


def test_control_d_ends_input_only_on_an_empty_line():
    assert feed_keys("\x04")[0] == [InputEnded()]
    assert feed_keys("h\x04")[0] == [CompositionChanged(True)]


def test_an_overlong_line_is_refused_and_not_cut_down_to_a_move():
    assert feed_keys("jane 9s" + " " * MAX_LINE_LENGTH + "no\n")[0] == [CompositionChanged(True), TextTooLong()]


@settings(max_examples=100)
@given(st.lists(st.text(st.sampled_from("\x1b[O1;A~ é\x7f\x17\x9b\r\x07"))))
def test_no_keys_put_a_control_sequence_on_the_screen(bursts):
    _, echoed = feed_keys(*bursts)
    assert echoed.replace("\b", "").replace("\n", "").isprintable()


LEFT, RIGHT, HOME, END, DELETE = "\x1b[D", "\x1b[C", "\x1b[H", "\x1b[F", "\x1b[3~"


@pytest.mark.parametrize(
    "keys",
    [
        f"jne 9s{HOME}{RIGHT}a",
        f"jane 8s{LEFT}{LEFT}{DELETE}9",
        f"jane 8s{LEFT}\x7f9",
        f"ane 9{HOME}{LEFT}j{END}{RIGHT}s",
        "ane 9\x01j\x05s",
    ],
)
def test_a_line_can_be_edited_at_any_position(keys):
    assert feed_keys(keys, "\r")[0][-1] == TextEntered("jane 9s")


@pytest.mark.parametrize(
    ("name", "sent"), [("f1", "\x1bOP\x1b[11~\x1b[[A"), ("up", "\x1b[A\x1bOA"), ("home", "\x1b[1~\x1bOH")]
)
def test_a_key_has_one_name_whichever_terminal_sent_it(name, sent):
    assert parse_key_names(sent) == [name] * sent.count("\x1b")


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"aab \x7f\x17\x1b", LEFT, RIGHT, HOME, END, DELETE])))
def test_the_screen_always_shows_the_line_and_its_caret_as_they_are(keys):
    def render_row(printed):
        row, caret = {}, 0
        for char in printed:
            if char != "\b":
                row[caret] = char
            caret += -1 if char == "\b" else 1
            assert caret >= 0
        return "".join(row.values()).rstrip(), caret

    echoed = []
    editor = LineEditor(lambda _: None, echoed.append)
    for key in (name for raw_input in keys for name in parse_key_names(raw_input)):
        editor.handle_key(key)
    assert render_row("".join(echoed)) == render_row(editor.redraw_text)
