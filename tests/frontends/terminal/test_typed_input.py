"""The controller with piped or terminal input, and no audio."""

import asyncio
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.support.controller_harness import SHORT_MESSAGE, TABLE_CONTEXT, open_test_controller, run_async_test
from voice_literature.dialogue.controller import InteractionController
from voice_literature.dialogue.events import EventQueue
from voice_literature.dialogue.platform import IoConfig, Platform
from voice_literature.dialogue.user_interface import SessionExit, WaitOptions
from voice_literature.frontends.terminal.frontend import TerminalFrontend
from voice_literature.frontends.terminal.screen import TerminalScreen
from voice_literature.frontends.terminal.screen_reader import READER_VARIABLE
from voice_literature.nlg.messages import Message, MessageStyle
from voice_literature.settings.schema import Settings

needs_terminal = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
SHORT_WAIT = WaitOptions(timeout_seconds=0.05, is_required=False)


@pytest.fixture(autouse=True)
def no_reader(monkeypatch):
    monkeypatch.setenv(READER_VARIABLE, "none")


def test_a_text_only_session_imports_no_audio():
    program = (
        "import asyncio, sys\n"
        "from voice_literature.app.session import create_session\n"
        "from voice_literature.frontends.terminal.frontend import Settings, open_terminal_platform\n"
        "async def main():\n"
        "    with open_terminal_platform(Settings(), is_text_only=True, model=None) as platform:\n"
        "        create_session(platform, print)\n"
        "asyncio.run(main())\n"
        "print([name for name in sys.modules if 'audio' in name or name == 'sounddevice'])"
    )
    process = subprocess.run([sys.executable, "-c", program], input=b"", capture_output=True)
    assert process.stdout.strip() == b"[]"


@run_async_test
async def test_a_piped_line_is_read_only_when_the_player_must_act():
    async with open_test_controller(terminal=False, text=True) as (ui, keys):
        keys.write(b"my hand\n\n")
        keys.close()
        assert not ui.is_realtime
        assert await ui.receive_input(TABLE_CONTEXT, WaitOptions(timeout_seconds=3600, is_required=False)) is None
        assert await ui.send_message(SHORT_MESSAGE, TABLE_CONTEXT)
        assert [(await ui.receive_input(TABLE_CONTEXT)).intent.kind for _ in "12"] == ["hand", "go_on"]
        with pytest.raises(SessionExit):
            await ui.receive_input(TABLE_CONTEXT)


@pytest.mark.parametrize("needed", [True, False])
@run_async_test
async def test_a_piped_session_waits_for_an_event(needed):
    async with open_test_controller(terminal=False, text=True) as (ui, _):
        event = asyncio.Event()
        asyncio.get_running_loop().call_later(0.05, event.set)
        assert await ui.receive_input(TABLE_CONTEXT, WaitOptions(stop_event=event, is_required=needed)) is None
        assert event.is_set()


@run_async_test
async def test_a_line_over_the_limit_is_refused_and_the_next_is_read(capsys):
    async with open_test_controller(terminal=False, text=True) as (ui, keys):
        keys.write(b"jane 9s" + b" " * 3000 + b"\nscore\n")
        assert (await ui.receive_input(TABLE_CONTEXT)).intent.kind == "score"
    assert "too long" in capsys.readouterr().out


@run_async_test
async def test_a_new_style_holds_from_the_next_message(capsys):
    async with open_test_controller(terminal=False, text=True) as (ui, _):
        message = Message("full", "brief", "braille")
        await ui.send_message(message, TABLE_CONTEXT)
        ui.apply_settings(Settings(style=MessageStyle.BRIEF))
        await ui.send_message(message, TABLE_CONTEXT)
    assert capsys.readouterr().out == "full\nbrief\n"


@needs_terminal
@run_async_test
async def test_a_wait_never_ends_in_the_middle_of_a_typed_line():
    async with open_test_controller(terminal=True, text=True) as (ui, keys):
        assert await ui.receive_input(TABLE_CONTEXT, SHORT_WAIT) is None
        start_event = asyncio.Event()
        keys.write(b"sco")
        hearing = asyncio.create_task(
            ui.receive_input(TABLE_CONTEXT, WaitOptions(timeout_seconds=0.5, on_input_start=start_event.set))
        )
        await start_event.wait()
        await asyncio.sleep(0.7)
        keys.write(b"re\n")
        assert (await hearing).intent.kind == "score"


@run_async_test
async def test_instant_keys_pressed_while_the_game_is_busy_do_not_run_into_one_line(monkeypatch):
    times = iter([1.0, 2.0, 3.0, 3.1, 3.2, 3.3])
    monkeypatch.setattr("voice_literature.frontends.terminal.frontend.monotonic", lambda: next(times))
    events, config = EventQueue(), IoConfig(Settings(instant_keys=True))
    frontend = TerminalFrontend(events, config, TerminalScreen())
    ui = InteractionController(Platform(config, events, frontend), asyncio.get_running_loop())
    for key in "hsh s\r":
        frontend.feed_keys(key)
    assert [(await ui.receive_input(TABLE_CONTEXT)).text for _ in range(3)] == ["h", "s", "h s"]


@needs_terminal
@run_async_test
async def test_ctrl_d_in_a_terminal_leaves():
    async with open_test_controller(terminal=True, text=True) as (ui, keys):
        keys.write(b"\x04")
        with pytest.raises(SessionExit):
            await ui.receive_input(TABLE_CONTEXT, WaitOptions(timeout_seconds=30, is_required=False))


@needs_terminal
@run_async_test
async def test_a_reader_that_can_not_be_reached_gets_each_message_printed_once(monkeypatch, capsys):
    monkeypatch.setenv(READER_VARIABLE, "VoiceOver")
    async with open_test_controller(terminal=True, text=True, captions=True) as (ui, _):
        assert ui.uses_screen_reader
        await ui.send_message(SHORT_MESSAGE, TABLE_CONTEXT)
        await ui.send_message(SHORT_MESSAGE, TABLE_CONTEXT)
        await ui.send_message(replace(SHORT_MESSAGE, print_only=True), TABLE_CONTEXT)
    assert capsys.readouterr().out == "Your turn.\n" * 3
