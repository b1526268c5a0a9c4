import errno
import io
from dataclasses import replace

import pytest

from voice_literature.frontends.terminal import terminal_io
from voice_literature.frontends.terminal.screen import CLEAR_SEQUENCE, OutputError, TerminalScreen
from voice_literature.nlg.messages import Message, MessageStyle
from voice_literature.settings.schema import Settings

QUESTION = replace(Message("Jane asks.", "Jane.", "J\nV"), clears_screen=True)


class FakeTerminalStream(io.StringIO):
    def isatty(self):
        return True

    def fileno(self):
        return 1


@pytest.fixture
def window(monkeypatch):
    monkeypatch.setattr(terminal_io, "supports_control_sequences", lambda _: True)
    monkeypatch.setenv("VOICE_LITERATURE_READER", "none")
    return FakeTerminalStream()


def test_a_pipe_gets_whole_lines_in_the_chosen_style_and_no_wipe():
    pipe = io.StringIO()
    TerminalScreen(pipe).print_message(QUESTION, Settings(style=MessageStyle.BRAILLE))
    TerminalScreen(pipe).clear_screen(Settings())
    assert pipe.getvalue() == "J\nV\n"


def test_a_new_question_wipes_a_terminal_unless_the_player_turned_that_off(window):
    TerminalScreen(window).print_message(QUESTION, Settings(wipe=False))
    TerminalScreen(window).print_message(QUESTION, Settings())
    assert window.getvalue() == f"Jane asks.\n{CLEAR_SEQUENCE}Jane asks.\n"


def test_a_blank_terminal_is_not_wiped_again(window):
    screen = TerminalScreen(window)
    screen.clear_screen(Settings())
    screen.clear_screen(Settings())
    screen.print_message(QUESTION, Settings())
    assert window.getvalue() == f"{CLEAR_SEQUENCE}Jane asks.\n"


def test_a_reader_gets_to_see_the_blank_screen_before_the_new_question(window, monkeypatch):
    outputs_at_sleep = []
    monkeypatch.setenv("VOICE_LITERATURE_READER", "Narrator")
    monkeypatch.setattr("time.sleep", lambda _: outputs_at_sleep.append(window.getvalue()))
    TerminalScreen(window).print_message(QUESTION, Settings())
    assert (outputs_at_sleep, window.getvalue()) == ([CLEAR_SEQUENCE], f"{CLEAR_SEQUENCE}Jane asks.\n")


def test_a_name_cannot_inject_control_sequences(window):
    TerminalScreen(window).print_message(Message.from_text("Ja\x1b[2Jne\x07\x9b asks.\r"), Settings())
    assert window.getvalue() == "Ja[2Jne asks.\n"


@pytest.mark.parametrize(("encoding", "shown"), [("ascii", "Zoe, ?."), ("cp1252", "Zoë, ?.")])
def test_any_name_can_be_printed_in_any_encoding(encoding, shown):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    TerminalScreen(stream).print_message(Message.from_text("Zoë, 李."), Settings())
    assert stream.buffer.getvalue().decode(encoding).strip() == shown


def test_a_message_never_lands_in_the_middle_of_a_half_typed_command(window):
    screen = TerminalScreen(window)
    screen.write_echo("ja", "ja")
    screen.print_message(Message.from_text("Your turn."), Settings())
    assert window.getvalue() == "ja\nYour turn.\nja"


@pytest.mark.parametrize("width", [12, 20, 80])
def test_braille_lines_fit_the_display_and_lose_no_word(width):
    pipe, text = io.StringIO(), "Low hearts: two, three, five. High diamonds: jack, queen, ace."
    TerminalScreen(pipe).print_message(
        Message.from_text(text), Settings(style=MessageStyle.BRAILLE, braille_width=width)
    )
    lines = pipe.getvalue().splitlines()
    assert " ".join(lines) == text
    assert width - len("diamonds:") <= max(map(len, lines)) <= width or lines == [text]


def test_in_braille_the_caret_stays_on_the_last_message_until_something_follows(window):
    screen, braille = TerminalScreen(window), Settings(style=MessageStyle.BRAILLE)
    screen.print_message(Message.from_text("Your turn"), braille)
    assert window.getvalue() == "Your turn"
    screen.write_echo("s", "s")
    screen.write_echo("\n", "")
    screen.print_message(Message.from_text("1 to 0"), braille)
    screen.print_message(Message.from_text("Goodbye"), braille)
    screen.end_line()
    assert window.getvalue() == "Your turn\ns\n1 to 0\nGoodbye\n"


class FailingStream(io.StringIO):
    def __init__(self, error):
        super().__init__()
        self.error = error

    def flush(self):
        error, self.error = self.error, None
        if error:
            raise error


def test_a_full_output_is_named_as_the_cause():
    with pytest.raises(OutputError, match=r"printed.*no space left"):
        TerminalScreen(FailingStream(OSError(errno.ENOSPC, "No space left"))).print_message(QUESTION, Settings())


@pytest.mark.parametrize("number", [errno.EPIPE, errno.EIO, errno.EINVAL])
def test_an_output_that_nobody_reads_is_a_closed_pipe_on_every_system(number):
    with pytest.raises(BrokenPipeError):
        TerminalScreen(FailingStream(OSError(number, "Closed"))).print_message(QUESTION, Settings())
