"""The terminal's `Frontend`: keys or piped lines to events, and messages to the screen or a screen reader."""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from voice_literature.dialogue.display import DisplayState
from voice_literature.dialogue.events import CompositionChanged, EventQueue, ManualInput, SessionEvent
from voice_literature.dialogue.platform import IoConfig, Platform
from voice_literature.frontends.terminal.key_bindings import SHORTCUT_DELAY_SECONDS, KeyBindings
from voice_literature.frontends.terminal.keyboard import KeyboardReader
from voice_literature.frontends.terminal.line_editor import parse_key_names
from voice_literature.frontends.terminal.screen import OutputError, TerminalScreen
from voice_literature.frontends.terminal.screen_reader import ScreenReaderClient
from voice_literature.frontends.terminal.terminal_io import is_terminal
from voice_literature.nlg.messages import Message
from voice_literature.nlu.intents import Context, Hearing
from voice_literature.settings.schema import Settings

if TYPE_CHECKING:  # A text-only session must not import the audio libraries.
    from voice_literature.audio.devices.local_audio import LocalAudio


@contextmanager
def open_terminal_platform(
    settings: Settings, *, is_text_only: bool, model: Path | None, input_descriptor: int = 0
) -> Iterator[Platform]:
    """Yield this machine's keyboard, screen and screen reader, and its audio unless `is_text_only`."""
    with ExitStack() as stack:
        events, is_interactive, reader, audio = EventQueue(), is_terminal(input_descriptor), None, None
        # Piped text input always gets text output, even if a screen reader is running.
        if is_interactive or not is_text_only:
            reader = stack.enter_context(closing(ScreenReaderClient()))
        if not is_text_only:
            from voice_literature.audio.devices.local_audio import LocalAudio

            audio = LocalAudio(events)
        has_reader = reader is not None and reader.running_name is not None
        config = IoConfig(settings, model, is_interactive, has_reader, "reader" if has_reader else "voice")
        frontend = TerminalFrontend(events, config, TerminalScreen(in_play=True), reader, audio, input_descriptor)
        stack.enter_context(frontend.keyboard)
        if audio:
            stack.callback(audio.close)
            yield Platform(config, events, frontend, audio.recognizer, audio.synthesizer, is_terminal=True)
        else:
            yield Platform(config, events, frontend, is_terminal=True)


class TerminalFrontend:
    """With no `reader`, none is ever used. The caller starts and closes `keyboard`."""

    def __init__(
        self,
        events: EventQueue,
        config: IoConfig,
        screen: TerminalScreen,
        reader: ScreenReaderClient | None = None,
        audio: LocalAudio | None = None,
        input_descriptor: int = 0,
    ) -> None:
        self.keyboard = KeyboardReader(events.post_threadsafe, self.feed_keys, screen, input_descriptor)
        self._events = events
        self._config = config
        self._screen = screen
        self._reader = reader
        self._audio = audio
        self._bindings = KeyBindings(self._post_key_event, self._echo_keys)
        self._type_ahead: deque[tuple[str, float]] = deque()
        """The unprocessed keys, each with the time at which it was pressed."""
        self._has_unconsumed_input = False
        self._last_key_time = 0.0
        self._shortcut_timer: asyncio.TimerHandle | None = None
        self._last_printed: Message | None = None

    def apply_config(self, config: IoConfig) -> None:
        self._config = config
        self._bindings.shortcuts_enabled = config.settings.instant_keys
        self._bindings.should_speak_recalled_lines = config.output == "voice" and self._audio is not None
        if self._audio:
            self._audio.apply_config(config)

    def list_devices(self, setting: str) -> list[str]:
        return self._audio.list_devices(setting) if self._audio else []

    def set_context(self, context: Context) -> None:
        self._bindings.context = context

    def render_display(self, display: DisplayState) -> None:
        if self._config.is_interactive:
            self._bindings.update_display(display)

    def show_message(self, message: Message, *, is_spoken: bool) -> None:
        """Print `message`, unless a screen reader would duplicate it."""
        self._last_printed = None
        must_print = message.print_only or message.also_printed or self._config.settings.captions
        if must_print or not self._config.has_screen_reader:
            self._print_message(message)
        elif message.clears_screen:
            self._screen.clear_screen(self._config.settings)

    def announce_message(self, message: Message) -> None:
        reader = self._reader if self._config.output == "reader" else None
        if not (reader and reader.speak_message(message, self._config.settings)) and self._last_printed != message:
            self._print_message(message)

    def stop_screen_reader(self) -> None:
        if self._reader:
            self._reader.stop()

    def on_message_requested(self, message: Message) -> None:
        self._bindings.on_message_sent(message)

    def on_message_delivered(self) -> None:
        pass

    def on_input_consumed(self) -> None:
        self.keyboard.mark_line_consumed()
        self._events.call_threadsafe(self._release_type_ahead)

    def on_command_received(self, hearing: Hearing) -> None:
        self._bindings.history.record_input(hearing)

    def on_dialogue_canceled(self) -> None:
        pass

    def feed_keys(self, raw_input: str) -> None:
        """Timestamp the keys on the keyboard thread, since the event loop may be busy."""
        now = monotonic()
        keys = [(key, now) for key in parse_key_names(raw_input)]
        self._events.call_threadsafe(lambda: self._process_keys(*keys))

    def _process_keys(self, *keys: tuple[str, float]) -> None:
        """Buffer `keys` until the preceding input is consumed.

        Down, Enter, Down, Enter therefore answers two prompts in order, at any typing speed.
        """
        bindings = self._bindings
        self._type_ahead.extend(keys)
        while self._type_ahead and not self._has_unconsumed_input:
            if self._shortcut_timer:
                self._shortcut_timer.cancel()
            key, press_time = self._type_ahead[0]
            is_after_pause = press_time - self._last_key_time > SHORTCUT_DELAY_SECONDS
            if bindings.should_flush_before(key) or (bindings.pending_key and is_after_pause):
                bindings.flush_pending_key()
            else:
                self._type_ahead.popleft()
                self._last_key_time = press_time
                bindings.handle_key(key)
            if bindings.pending_key:
                loop = asyncio.get_running_loop()
                self._shortcut_timer = loop.call_later(SHORTCUT_DELAY_SECONDS, self._run_pending_shortcut)
        self._events.post(CompositionChanged(bindings.is_editing))

    def _release_type_ahead(self) -> None:
        self._has_unconsumed_input = False
        self._process_keys()

    def _run_pending_shortcut(self) -> None:
        self._bindings.flush_pending_key()
        self._process_keys()

    def _post_key_event(self, event: SessionEvent) -> None:
        self._has_unconsumed_input |= isinstance(event, ManualInput)
        self._events.post(event)

    def _echo_keys(self, keys: str) -> None:
        with suppress(OSError, OutputError):  # The next message reports the same error.
            self._screen.write_echo(keys, self._bindings.editor.redraw_text)

    def _print_message(self, message: Message) -> None:
        self._screen.print_message(message, self._config.settings)
        self._last_printed = message
