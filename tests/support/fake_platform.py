"""An `InteractionController` on a fake clock, with devices that only record what they are told."""

import asyncio
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

from tests.support.controller_harness import TABLE_CONTEXT
from voice_literature.dialogue.controller import InteractionController
from voice_literature.dialogue.events import Device, DeviceRestored, EventQueue
from voice_literature.dialogue.platform import Frontend, IoConfig, Platform, SpeechRecognizer, SpeechSynthesizer
from voice_literature.dialogue.user_interface import WaitOptions
from voice_literature.settings.schema import Settings


class FakeClock:
    def __init__(self):
        self.now = 0.0
        self.calls = {}

    def time(self):
        return self.now

    def call_at(self, when, callback):
        self.calls[key := object()] = when, callback
        return SimpleNamespace(cancel=lambda: self.calls.pop(key))

    def advance_time(self, seconds):
        end_time = self.now + seconds
        while due := [key for key, (when, _) in self.calls.items() if when <= end_time]:
            when, callback = self.calls.pop(min(due, key=lambda key: self.calls[key][0]))
            self.now = max(self.now, when)
            callback()
        self.now = end_time


class FakeSynthesizer:
    def __init__(self):
        self.started_messages = []
        self.current_message = None

    def start_playback(self, message):
        self.started_messages.append(message)
        self.current_message = message

    def stop_playback(self):
        self.current_message = None

    def __getattr__(self, name):
        getattr(SpeechSynthesizer, name)
        return lambda *_: None


class ControllerDriver:
    """Create it in a running event loop. Every device works initially. `task` is the latest request."""

    def __init__(self, *, create_recognizer=None, model=Path("model"), **settings):
        self.clock, self.events, self.task = FakeClock(), EventQueue(), None
        self.frontend, self.synthesizer = Mock(spec=Frontend), FakeSynthesizer()
        self.recognizer = create_recognizer(self.events) if create_recognizer else Mock(spec=SpeechRecognizer)
        config = IoConfig(Settings(**settings), model, default_output="voice")
        platform = Platform(config, self.events, self.frontend, self.recognizer, self.synthesizer)
        self.controller = InteractionController(platform, self.clock)
        for device in Device:
            self.events.post(DeviceRestored(device))

    @property
    def state(self):
        return self.controller.state

    @property
    def announced_messages(self):
        return [call.args[0] for call in self.frontend.announce_message.call_args_list]

    async def start_output(self, message):
        self.task = asyncio.create_task(self.controller.send_message(message, TABLE_CONTEXT))
        await self.post_events()

    async def start_input(self, **wait):
        self.task = asyncio.create_task(self.controller.receive_input(TABLE_CONTEXT, WaitOptions(**wait)))
        await self.post_events()

    async def advance_time(self, seconds):
        self.clock.advance_time(seconds)
        await self.post_events()

    async def post_events(self, *events):
        """Post `events`, then let the request's task run until it blocks."""
        for event in events:
            self.events.post(event)
        for _ in range(8):
            await asyncio.sleep(0)
