"""Routing between the screen and a screen reader."""

import asyncio
import io
from dataclasses import replace

import pytest

from tests.support.controller_harness import SHORT_MESSAGE, TABLE_CONTEXT
from voice_literature.dialogue.controller import InteractionController
from voice_literature.dialogue.events import EventQueue
from voice_literature.dialogue.platform import IoConfig, Platform
from voice_literature.frontends.terminal.frontend import TerminalFrontend
from voice_literature.frontends.terminal.screen import TerminalScreen
from voice_literature.settings.schema import Settings


class FakeScreenReader:
    """Records messages, since CI machines run no screen reader."""

    def __init__(self):
        self.messages = []

    def speak_message(self, message, settings):
        self.messages.append(message.full)
        return True


def create_config(running, *, has_keys=True, **settings):
    return IoConfig(Settings(**settings), None, has_keys, bool(running), "reader" if running else "voice")


async def send_message(message, config):
    """Return what is printed, and what the screen reader receives."""
    events, printed, reader = EventQueue(), io.StringIO(), FakeScreenReader()
    platform = Platform(config, events, TerminalFrontend(events, config, TerminalScreen(printed), reader))
    await InteractionController(platform, asyncio.get_running_loop()).send_message(message, TABLE_CONTEXT)
    return printed.getvalue(), reader.messages


@pytest.mark.parametrize(
    ("running", "settings", "is_printed", "is_sent_to_reader"),
    [
        ("NVDA", {}, False, True),
        ("NVDA", {"captions": True}, True, True),
        ("NVDA", {"output": "text"}, True, False),
        ("NVDA", {"output": "voice"}, True, False),
        (None, {}, True, False),
        (None, {"output": "reader"}, True, True),
    ],
)
def test_with_no_voice_a_message_reaches_the_player_once(running, settings, is_printed, is_sent_to_reader):
    printed, spoken = asyncio.run(send_message(SHORT_MESSAGE, create_config(running, **settings)))
    assert printed == "Your turn.\n" * is_printed
    assert spoken == ["Your turn."] * is_sent_to_reader


def test_the_move_log_is_printed_even_while_a_reader_runs():
    printed, _ = asyncio.run(send_message(replace(SHORT_MESSAGE, print_only=True), create_config("NVDA")))
    assert printed == "Your turn.\n"


@pytest.mark.parametrize(
    ("running", "settings", "listening"),
    [
        (None, {}, "open"),
        ("Orca", {}, "space"),
        ("Orca", {"output": "text"}, "space"),
        ("Orca", {"headphones": True}, "open"),
        ("Orca", {"output": "voice"}, "open"),
        ("Orca", {"listening": "open"}, "open"),
        (None, {"listening": "space", "has_keys": False}, "off"),
    ],
)
def test_space_to_talk_is_the_default_where_the_microphone_would_hear_a_reader(running, settings, listening):
    assert create_config(running, **settings).listening == listening
