import queue
import signal
import sys

import pytest

from tests.support.pseudo_terminal import PseudoTerminal, posix_only
from tests.support.speech_dispatcher import wait_until
from voice_literature.dialogue.events import (
    MAX_QUEUED_INPUTS,
    InputEnded,
    TextEntered,
    TextTooLong,
)
from voice_literature.frontends.terminal.keyboard import KeyboardReader
from voice_literature.frontends.terminal.screen import TerminalScreen

PRINT_EVENTS_SCRIPT = """
import queue, time
from voice_literature.frontends.terminal.keyboard import KeyboardReader
from voice_literature.dialogue.events import InputEnded
from voice_literature.frontends.terminal.line_editor import LineEditor, parse_key_names
from voice_literature.frontends.terminal.screen import TerminalScreen
events, screen = queue.SimpleQueue(), TerminalScreen()
editor = LineEditor(events.put, lambda keys: screen.write_echo(keys, editor.redraw_text))
def feed_keys(raw_input):
    for key in parse_key_names(raw_input):
        editor.handle_key(key)
def next_event():
    # Python runs a signal's handler between waits, should the signal land on another thread.
    while events.empty():
        time.sleep(0.01)
    return events.get()
try:
    with KeyboardReader(events.put, feed_keys, screen) as keyboard:
        print("terminal", keyboard.is_terminal)
        while (event := next_event()) != InputEnded():
            print(event)
except KeyboardInterrupt:
    print("left")
"""


@pytest.fixture
def start_piped_reader(tmp_path):
    def start(data):
        path = tmp_path / "input"
        path.write_bytes(data)
        events = queue.SimpleQueue()
        files.append(path.open("rb"))
        keyboards.append(KeyboardReader(events.put, print, TerminalScreen(), descriptor=files[-1].fileno()))
        keyboards[-1].start()
        return keyboards[-1], events

    files, keyboards = [], []
    yield start
    for item in keyboards + files:
        item.close()


def drain_events(keyboard, events):
    received = []
    while (event := events.get(timeout=30)) != InputEnded():
        keyboard.mark_line_consumed()
        received.append(event)
    return received


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_piped_lines_are_the_same_however_they_were_saved(start_piped_reader, encoding, ending):
    keyboard, events = start_piped_reader(ending.join(["zoë 9s", "", " score"]).encode(encoding))
    assert not keyboard.is_terminal
    assert drain_events(keyboard, events) == [TextEntered("zoë 9s"), TextEntered(""), TextEntered("score")]


def test_bad_bytes_and_a_huge_line_cost_only_their_own_lines(start_piped_reader):
    received = drain_events(*start_piped_reader(b"\x00\xff\x1b\n" + b"x" * 3_000_000 + b"\nscore\n"))
    assert received == [TextEntered("\N{REPLACEMENT CHARACTER}"), TextTooLong(), TextEntered("score")]


def test_a_pipe_is_read_only_a_little_ahead_of_the_game(start_piped_reader):
    keyboard, events = start_piped_reader(b"score\n" * 1000)
    for _ in range(MAX_QUEUED_INPUTS):
        events.get(timeout=30)
    with pytest.raises(queue.Empty):
        events.get(timeout=0.1)
    keyboard.mark_line_consumed()
    assert len(drain_events(keyboard, events)) == 1000 - MAX_QUEUED_INPUTS


@posix_only
def test_keys_arrive_without_enter_and_control_d_ends_them():
    with PseudoTerminal([sys.executable, "-c", PRINT_EVENTS_SCRIPT]) as terminal:
        terminal.expect_output("terminal True")
        terminal.send_keys(" ")
        terminal.expect_output("PushToSpeakPressed")
        terminal.send_keys("\x13z")
        terminal.expect_output("is_composing=True")
        terminal.send_line("oë\x1b[Ax\x7f")
        terminal.expect_output(r"TextEntered\(text='zoë'\)")
        terminal.send_keys("\x04")
        assert terminal.wait_for_exit() == 0
        assert "\x1b" not in terminal.text
        assert terminal.get_mode() == terminal.initial_mode


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_the_terminal_mode_is_restored_on_every_termination_signal(name):
    with PseudoTerminal([sys.executable, "-c", PRINT_EVENTS_SCRIPT]) as terminal:
        terminal.expect_output("terminal True")
        assert terminal.get_mode() != terminal.initial_mode
        terminal.send_keys("ja")
        terminal.expect_output("is_composing=True")
        terminal.process.send_signal(getattr(signal, name))
        terminal.expect_output("\nleft\n")
        assert terminal.wait_for_exit() == 0
        assert terminal.get_mode() == terminal.initial_mode


@posix_only
def test_keys_arrive_at_once_again_after_the_game_was_suspended():
    with PseudoTerminal([sys.executable, "-c", PRINT_EVENTS_SCRIPT]) as terminal:
        terminal.expect_output("terminal True")
        terminal.restore_mode()
        terminal.process.send_signal(signal.SIGCONT)
        wait_until(lambda: terminal.get_mode() != terminal.initial_mode)
        terminal.send_keys(" ")
        terminal.expect_output("PushToSpeakPressed")
