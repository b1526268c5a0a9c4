"""End-to-end play with arrow keys and single-key shortcuts."""

import pytest

from tests.support.pseudo_terminal import posix_only
from tests.support.terminal_game import DOWN, ENTER, ESCAPE, F1, LEFT, PAGE_UP, TerminalGame
from voice_literature.frontends.terminal.screen import CLEAR_SEQUENCE

pytestmark = posix_only
SYNC_STEP = ("r\r", "[Aa]gain")
"""Synchronizes on a typed line: an arrow key could arrive before a move has updated the hand."""


@pytest.fixture
def terminal_game(tmp_path):
    return TerminalGame(tmp_path)


def run_steps(terminal, *steps):
    for keys, pattern in steps:
        terminal.send_keys(keys)
        terminal.expect_output(pattern)


def test_an_ask_can_be_made_with_arrows_and_enter_alone(terminal_game):
    with terminal_game.launch_terminal() as terminal:
        run_steps(
            terminal,
            ("", "Your turn"),
            (DOWN * 3, "Low spades: two"),
            (ENTER, "Ask for the three of spades"),
            (ENTER + DOWN + ENTER, "three of spades: yes. Go again"),
            SYNC_STEP,
            (DOWN, "Low spades: two, three"),
            (DOWN + LEFT, "Claim low spades"),
        )
    assert "hearts" not in terminal.text.rpartition(CLEAR_SEQUENCE)[2]
    assert terminal_game.moves == [{"by": 0, "ask": "3S", "of": 1}]
    assert "\x1b" not in terminal.text.replace(CLEAR_SEQUENCE, "")


def test_a_claim_can_be_made_with_arrows_and_enter_alone(terminal_game):
    with terminal_game.launch_terminal() as terminal:
        run_steps(
            terminal,
            ("", "Your turn"),
            (DOWN * 2 + LEFT + ENTER, "Who has the three"),
            (DOWN + ENTER, "Who has the four"),
            ((DOWN * 2 + ENTER) * 4, "Victor the three, Thomas the four, five, six and seven"),
            (DOWN + ENTER, "Wrong"),
        )
    assert list(terminal_game.moves[0]["holders"].values()) == [0, 2, 4, 4, 4, 4]


def test_a_setting_is_reached_by_letters_and_arrows_and_escape_goes_up_one_level(terminal_game):
    with terminal_game.launch_terminal("pace = step\ninstant_keys = true") as terminal:
        run_steps(
            terminal,
            ("", "Your turn"),
            ("/settings\r", "house rules"),
            ("t", "Timing"),
            (ENTER, "Which setting"),
            ("g", "Gap"),
            (ENTER + "3\r", "Another setting"),
            (ESCAPE, "house rules"),
            (ESCAPE, "Settings closed"),
        )
    assert "gap = 3" in (terminal_game.home / "settings.toml").read_text(encoding="utf-8")


def test_in_braille_a_hand_of_eight_is_one_line_and_keys_use_short_cards_too(terminal_game):
    with terminal_game.launch_terminal("pace = step\nstyle = braille\nshort_cards = true") as terminal:
        run_steps(
            terminal,
            ("", "\n2h, 9h, 2s, 9s, 2c, 9c, 2d, 9d\nYour turn"),
            (DOWN + ENTER, "Ask 3h"),
            (ENTER + DOWN + ENTER, "You, Jane: 3h yes\nAgain"),
            SYNC_STEP,
            (PAGE_UP, "You, Jane: 3h yes"),
        )
    assert max(map(len, terminal.text.replace(CLEAR_SEQUENCE, "").splitlines())) <= 40
    assert not terminal.text.endswith("\n")


def test_with_a_reader_the_caret_stays_on_what_a_key_brought_so_that_it_is_spoken(terminal_game):
    with terminal_game.launch_terminal(reader="VoiceOver") as terminal:
        run_steps(terminal, ("", "Your turn"), (DOWN, "Low hearts: two."))
        assert terminal.text.endswith("Your turn.\nLow hearts: two.")
        terminal.send_line("quit")
        assert terminal.wait_for_exit() == 0
    assert terminal.text.endswith("Goodbye.\n")


def test_instant_keys_act_with_no_enter_and_lines_go_on_working(terminal_game):
    with terminal_game.launch_terminal("pace = step\ninstant_keys = true") as terminal:
        run_steps(
            terminal,
            ("", "Your turn"),
            ("h", "Low hearts: two"),
            ("S", "nothing all"),
            ("h s\r", "Low spades"),
            ("jane 10s\r", "ten of spades: yes"),
            ("l", "You asked Jane"),
            ("c", "Jane seven"),
            (F1, "Ask an opponent"),
            ("a", "whom"),
            (ESCAPE, "Cancelled"),
            ("hannah 7h\r", "seven of hearts: yes. Go again"),
            SYNC_STEP,
            (PAGE_UP, "You asked Hannah"),
            (PAGE_UP * 3, "nothing all"),
        )
    assert "ten of spades" not in terminal.text.rpartition(CLEAR_SEQUENCE)[2]
