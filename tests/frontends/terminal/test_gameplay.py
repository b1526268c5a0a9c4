"""End-to-end play in a real terminal."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from scripts.simulation.sound_card import VirtualSoundCard, needs_card
from tests.support.pseudo_terminal import PseudoTerminal, posix_only
from tests.support.speech_dispatcher import SpeechDispatcherServer, require_programs, wait_until
from tests.support.terminal_game import GAME_COMMAND, TerminalGame
from voice_literature.frontends.terminal.screen import CLEAR_SEQUENCE


@pytest.fixture
def terminal_game(tmp_path):
    return TerminalGame(tmp_path)


def send_and_expect(terminal, typed, pattern):
    terminal.send_line(typed)
    return terminal.expect_output(pattern)


def is_plain(text):
    """Return whether `text` has no control sequence, symbol or card code."""
    return re.fullmatch(r"[A-Za-z0-9 \n.,:;?!'-]*", text) and not re.search(r"\b\w0?[HSCD]\b", text)


@posix_only
def test_one_letter_answers_each_status_question_before_and_after_a_move(terminal_game):
    with terminal_game.launch_terminal() as terminal:
        terminal.expect_output("Your turn")
        send_and_expect(terminal, "h", "Low hearts: two")
        send_and_expect(terminal, "l", "No question")
        send_and_expect(terminal, "c", "Jane eight")
        send_and_expect(terminal, "s", "nothing all")
        send_and_expect(terminal, "T", "Your turn")
        send_and_expect(terminal, "jane 10s", "ten of spades: yes")
        send_and_expect(terminal, "l", "You asked Jane for the ten of spades: yes")
        send_and_expect(terminal, "c", "Jane seven")
    assert terminal_game.moves == [{"by": 0, "ask": "10S", "of": 1}]
    assert is_plain(terminal.text.replace(CLEAR_SEQUENCE, ""))


@posix_only
def test_an_ask_and_a_claim_can_be_made_with_numbers_alone(terminal_game):
    def select_option(terminal, option):
        terminal.send_line(terminal.expect_output(rf"(\d), {option}")[1])

    with terminal_game.launch_terminal() as terminal:
        terminal.expect_output("Your turn")
        terminal.send_line("a")
        for option in ("Jane", "low hearts", "three of hearts"):
            select_option(terminal, option)
        terminal.expect_output("three of hearts: yes")
        terminal.send_line("d")
        for option in ("low hearts", "Victor", "Victor", "Thomas", "Thomas"):
            select_option(terminal, option)
        terminal.expect_output(r"Claim it\?")
        send_and_expect(terminal, "y", "Low hearts to the opponents")
    ask, claim = terminal_game.moves
    assert ask == {"by": 0, "ask": "3H", "of": 1}
    assert claim["holders"] == {"2H": 0, "3H": 0, "4H": 2, "5H": 2, "6H": 4, "7H": 4}


@posix_only
def test_with_a_reader_running_each_enter_brings_exactly_one_move(terminal_game):
    with terminal_game.launch_terminal(settings="gap = 0", reader="VoiceOver") as terminal:
        terminal.expect_output("Your turn")
        send_and_expect(terminal, "jane 7h", "seven of hearts: no")
        send_and_expect(terminal, "t", "Jane's turn")
        assert not terminal.read(0.5)
        assert len(terminal_game.moves) == 1
        send_and_expect(terminal, "", "Jane asks")
        send_and_expect(terminal, "s", "nothing all")
        assert not terminal.read(0.5)
        assert len(terminal_game.moves) == 2


@posix_only
def test_the_others_wait_while_a_command_is_half_typed(terminal_game):
    with terminal_game.launch_terminal(settings="gap = 0\nrate = 450") as terminal:
        terminal.expect_output("Your turn")
        terminal.send_keys("jane 7h\rsco")
        while terminal.read(2):
            pass
        assert len(terminal_game.moves) <= 1
        send_and_expect(terminal, "re", "nothing all")
        terminal.expect_output("Jane asks")


@posix_only
@pytest.mark.parametrize("way", ["Ctrl+C", "Ctrl+D", "terminate", "close the window"])
def test_however_the_player_leaves_the_game_is_saved_and_nothing_complains(terminal_game, way):
    with terminal_game.launch_terminal() as terminal:
        terminal.expect_output("Your turn")
        send_and_expect(terminal, "jane 10s", "Go again")
        send_and_expect(terminal, "d", "Which half-suit")
        if way == "close the window":
            terminal.close_master()
            # The signal may arrive after the game has detected the hangup and begun to exit.
            assert terminal.process.wait(60) in (0, -signal.SIGHUP)
        else:
            if way == "terminate":
                terminal.process.send_signal(signal.SIGTERM)
            else:
                terminal.send_keys("\x03" if way == "Ctrl+C" else "\x04")
            assert terminal.wait_for_exit() == 0
            assert terminal.get_mode() == terminal.initial_mode
    assert is_plain(terminal.text.replace(CLEAR_SEQUENCE, ""))
    assert len(terminal_game.moves) == 1


@require_programs("tmux")
def test_classic_leaves_no_older_question_on_the_screen_or_in_the_scrollback(terminal_game):
    command, environment = terminal_game.prepare_command("--text", settings="pace = step")
    directory = Path(tempfile.mkdtemp(prefix="tmux"))

    def run_tmux(*words):
        private = ["tmux", "-S", directory / "socket", "-f", os.devnull]
        return subprocess.check_output([*private, *words], env=os.environ | environment, text=True)

    def wait_for_scrollback(expected):
        def capture_pane():
            text = run_tmux("capture-pane", "-p", "-J", "-S", "-")
            return expected in text and text

        return wait_until(capture_pane, 60)

    # So few rows that the first question has scrolled away before the second is asked.
    run_tmux("new-session", "-d", "-x", "60", "-y", "4", *command)
    try:
        wait_for_scrollback("Your turn")
        run_tmux("send-keys", "jane 10s", "Enter", "l", "Enter", "h", "Enter", "s", "Enter")
        assert "ten of spades" in wait_for_scrollback("nothing all")
        assert "ten of spades" not in run_tmux("capture-pane", "-p")
        run_tmux("send-keys", "jane 7h", "Enter")
        assert not re.search("ten of spades|10s", wait_for_scrollback("seven of hearts: no"))
        run_tmux("send-keys", "Enter")
        assert not re.search("From Jane|7h", wait_for_scrollback("Jane asks"))
    finally:
        run_tmux("kill-server")
        shutil.rmtree(directory)


@posix_only
@pytest.mark.parametrize(("mode", "settings"), [("practice", ""), ("classic", "wipe = off")])
def test_practice_never_wipes_and_classic_can_be_told_not_to(terminal_game, mode, settings):
    with terminal_game.launch_terminal(settings=f"pace = step\n{settings}", mode=mode) as terminal:
        terminal.expect_output("Your turn")
        send_and_expect(terminal, "jane 7h", "seven of hearts: no")
        send_and_expect(terminal, "", "Jane asks")
    assert is_plain(terminal.text)


def test_a_pipe_gets_no_control_sequence(terminal_game):
    command, environment = terminal_game.prepare_command("--text")
    printed = subprocess.check_output(command, input="jane 10s\njane 7h\n", env=os.environ | environment, text=True)
    assert "Jane asks" in printed
    assert is_plain(printed)


@pytest.mark.parametrize("words", ["--help", "settings --help", "doctor --help", "models -x"])
def test_help_and_errors_are_plain_lines_too(words):
    result = subprocess.run([*GAME_COMMAND, *words.split()], capture_output=True, text=True)
    assert result.stdout or result.stderr
    assert is_plain(result.stdout + result.stderr)


@posix_only
def test_a_speech_rate_is_remembered_at_restart(terminal_game):
    with terminal_game.launch_terminal() as terminal:
        terminal.expect_output("Your turn")
        send_and_expect(terminal, "rate 400", "rate: 400")
    with terminal_game.launch_terminal(settings=None) as terminal:
        terminal.expect_output("Your turn")
        assert int(send_and_expect(terminal, "faster", r"rate: (\d+)\.")[1]) > 400


@posix_only
def test_a_reader_that_reads_the_terminal_gets_each_message_printed_once(terminal_game):
    with terminal_game.launch_terminal(reader="Narrator") as terminal:
        terminal.expect_output("Your turn")
        send_and_expect(terminal, "jane 10s", "Go again")
        send_and_expect(terminal, "s", "nothing all")
    assert terminal.text.count("ten of spades") == terminal.text.count("Your turn") == 1


@require_programs("speech-dispatcher")
@pytest.mark.parametrize("captions", [False, True])
def test_what_is_handed_to_a_running_reader_is_printed_only_as_a_caption(terminal_game, captions):
    with SpeechDispatcherServer() as reader:
        settings = f"captions = {captions}"
        command, environment = terminal_game.prepare_command("--text", settings=settings, reader="Speech Dispatcher")
        with PseudoTerminal(command, environment | reader.environment) as terminal:
            wait_until(lambda: "Your turn" in " ".join(reader.get_started_messages()), 60)
            terminal.send_line("jane 10s")
            wait_until(lambda: "ten of spades: yes" in " ".join(reader.get_started_messages()))
            terminal.send_keys("\x03")
            terminal.wait_for_exit()
        assert " ".join(reader.get_started_messages()).count("ten of spades") == 1
    # The echoed input is a question too, and is erased even though nothing is printed.
    assert "10s" not in terminal.text.rpartition(CLEAR_SEQUENCE)[2]
    if captions:
        assert terminal.text.count("ten of spades") == 1
    else:
        assert terminal.text.replace(CLEAR_SEQUENCE, "") == "jane 10s\n"


@require_programs("speech-dispatcher")
def test_enter_silences_a_reader_in_mid_readout(terminal_game):
    with SpeechDispatcherServer(seconds_per_message=20) as reader:
        command, environment = terminal_game.prepare_command("--text", settings="output = reader")
        with PseudoTerminal(command, environment | reader.environment) as terminal:
            terminal.expect_output("Your turn")
            wait_until(reader.get_started_messages)
            terminal.send_line("")
            wait_until(lambda: len(reader.get_started_messages()) > 1, 15)
            assert reader.count_finished_messages() == 0


@needs_card
def test_while_a_reader_runs_what_the_game_speaks_is_not_printed_and_enter_stops_it(terminal_game):
    with VirtualSoundCard() as card, card.record_sink() as recording:
        settings = "output = voice\nrate = 80\nlistening = off"
        with terminal_game.launch_terminal(settings, card.environment, reader="VoiceOver") as terminal:
            start_time = recording.wait_for_sound()
            terminal.send_line("")
            # At this rate the opening takes half a minute.
            assert recording.wait_for_quiet(seconds=1.5) - start_time < 12
            terminal.send_keys("\x03")
            assert terminal.wait_for_exit() == 0
    assert terminal.text == ""
