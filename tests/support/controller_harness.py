"""A real `InteractionController` in this process, with input from a pipe or a pseudo-terminal."""

import asyncio
import os
from contextlib import asynccontextmanager
from functools import wraps

import numpy as np
import pytest

from scripts.simulation.sound_card import VirtualSoundCard
from scripts.simulation.speech import generate_silence, synthesize_speech
from voice_literature.audio.devices import portaudio
from voice_literature.dialogue.controller import InteractionController
from voice_literature.dialogue.user_interface import WaitOptions
from voice_literature.frontends.terminal.frontend import open_terminal_platform
from voice_literature.nlg.messages import Message
from voice_literature.nlu.intents import TABLE_TOPICS, Context
from voice_literature.rules.names import assign_seat_names
from voice_literature.settings.schema import Settings

TABLE_CONTEXT = Context(topics=TABLE_TOPICS, names=assign_seat_names(6))
SHORT_MESSAGE = Message.from_text("Your turn.")
LONG_MESSAGE = Message.from_text("Priya asks Victor for the king of hearts: no. " * 8)


@pytest.fixture
def card(monkeypatch):
    """A virtual sound card, which is the only device that PortAudio sees in this process."""
    with VirtualSoundCard() as card:
        for name, value in card.environment.items():
            monkeypatch.setenv(name, value)
        portaudio.refresh_devices()
        yield card


@asynccontextmanager
async def open_test_controller(*, terminal, text=False, model=None, **settings):
    """Yield the controller, and an unbuffered file whose bytes it receives as keys."""
    write_descriptor, read_descriptor = os.openpty() if terminal else reversed(os.pipe())
    with (
        os.fdopen(write_descriptor, "wb", buffering=0) as keys,
        open_terminal_platform(
            Settings(**settings), is_text_only=text, model=model, input_descriptor=read_descriptor
        ) as platform,
    ):
        async with asyncio.timeout(60):
            ui = InteractionController(platform, asyncio.get_running_loop())
            await ui.wait_for_devices()
            yield ui, keys
    # `read_descriptor` stays open, since the keyboard thread may still be polling it.


async def recognize_spoken(ui, card, words):
    """Speak `words` once the model has loaded, and return the intent of the first hearing."""
    await ui.receive_input(TABLE_CONTEXT, WaitOptions(timeout_seconds=0))
    await ui.get_name_warnings(TABLE_CONTEXT.names)
    with card.start_microphone_playback(np.concatenate([generate_silence(0.5), synthesize_speech(words)])):
        return (await ui.receive_input(TABLE_CONTEXT)).intent


def run_async_test(test):
    """Decorate an `async def` test to run in a new event loop."""

    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return wraps(test)(run)
