"""The turn-taking state machine between a dialogue and the player's devices.

The dialogue makes one request at a time: to output a message, or to wait for input. Requests,
platform events and timers all arrive through one `EventQueue`. For each event, `_apply_event`
records what happened, and `_advance_request` then serves the request as far as it can and returns
the state to wait in.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import Literal

from voice_literature.dialogue import events
from voice_literature.dialogue.device_status import DeviceStatus, NoticeQueue
from voice_literature.dialogue.display import DisplayState
from voice_literature.dialogue.events import Device, FocusMoved, SessionEvent
from voice_literature.dialogue.floor_requests import FloorGranted, FloorRequests
from voice_literature.dialogue.manual_input import ManualInputQueue
from voice_literature.dialogue.platform import IoConfig, Platform
from voice_literature.dialogue.speech_monitor import SpeechMonitor
from voice_literature.dialogue.timers import Clock, Timer, TimerExpired, Timers
from voice_literature.dialogue.user_interface import (
    WAIT_FOREVER,
    InputStatus,
    SessionExit,
    WaitOptions,
    adapt_message,
)
from voice_literature.nlg.messages import (
    Message,
    MessageStyle,
    SoundCue,
    format_device_error,
    format_sentence,
    join_messages,
)
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Decision, Hearing
from voice_literature.settings.schema import Settings

MAX_PLAYBACK_ATTEMPTS = 3
"""A message whose playback fails this many times is announced as text instead."""
DRAIN_TIMEOUT_SECONDS = 2.0
SILENCE_TIMEOUT_SECONDS = 10.0
"""How long a microphone may deliver only zeros before that is reported."""
EMPTY_HEARING = Hearing("", None, Decision.REJECT)
"""The result of a barge-in that produced no command."""


class State(Enum):
    IDLE = auto()
    """There is no request. Input is queued."""
    SPEAKING = auto()
    """The synthesizer is playing the requested message, or a notice."""
    ECHO_DECAY = auto()
    """Playback has ended, but its echo still blocks the microphone."""
    LISTENING = auto()
    """Waiting for input, or for the wait to expire."""
    DRAINING = auto()
    """The wait has expired, but a "no" spoken before then may not be decoded yet."""
    PAUSED = auto()
    """The request is held until a device or the page is available."""


@dataclass
class _OutputRequest(SessionEvent):
    message: Message
    is_shown: bool = False
    attempt_count: int = 0
    result: asyncio.Future[bool] = field(default_factory=asyncio.Future)


@dataclass
class _InputRequest(SessionEvent):
    wait: WaitOptions
    is_input_in_progress: bool = False
    result: asyncio.Future[Hearing | FocusMoved | None] = field(default_factory=asyncio.Future)


class _RequestChanged(SessionEvent):
    """The request was canceled, or its `stop_event` was set."""


@dataclass(frozen=True)
class _ConfigChanged(SessionEvent):
    config: IoConfig


class InteractionController:
    """The `UserInterface` of every front end. It subscribes to `platform.events`."""

    def __init__(self, platform: Platform, clock: Clock) -> None:
        self.state = State.IDLE
        self._config = platform.config
        self._events = platform.events
        self._frontend = platform.frontend
        self._is_terminal = platform.is_terminal
        self._recognizer = platform.recognizer
        self._synthesizer = platform.synthesizer
        self._clock = clock
        self._timers = Timers(clock, platform.events)

        self._request: _OutputRequest | _InputRequest | None = None
        self._context = Context()
        self._display = DisplayState()
        self._notices = NoticeQueue()
        self._devices = DeviceStatus(self._notices)
        self._devices_opened = asyncio.Event()
        self._is_display_attached = True

        self._speech = SpeechMonitor()
        self._floor = FloorRequests(platform.events)
        self._manual = ManualInputQueue(platform.frontend.on_input_consumed)
        self.is_realtime = platform.config.is_interactive
        """False while input is piped and no microphone has worked."""

        self._spoken_message = Message.from_text("")
        """The message or notice of the latest playback."""
        self._interrupted_message: Message | None = None
        """The latest playback's message, if it was interrupted and nothing was output since."""
        self._has_barge_in = False
        """Playback was interrupted, and the dialogue has not yet received the cause."""
        self._last_output_time = clock.time()
        self._first_gap_time: float | None = None
        """The start of the first wait in which input was optional."""

        self._events.post(_ConfigChanged(platform.config))
        self._events.subscribe(self._handle_event)

    # The dialogue's interface. `UserInterface` states the contracts.

    @property
    def uses_synthesizer(self) -> bool:
        is_working = self._devices.is_working
        if self._config.room_role == "listener" and not self._config.settings.headphones:
            return False
        return self._config.output == "voice" and is_working(Device.VOICE) and is_working(Device.SPEAKER)

    @property
    def uses_screen_reader(self) -> bool:
        has_reader = self._config.has_screen_reader or self._config.output == "reader"
        return has_reader and not self.uses_synthesizer

    @property
    def can_hear(self) -> bool:
        return self._devices.is_working(Device.MICROPHONE)

    @property
    def is_microphone_requested(self) -> bool:
        return self._devices.is_requested(Device.MICROPHONE)

    @property
    def is_push_to_speak(self) -> bool:
        """Whether recognition starts only when Space is pressed."""
        return self.can_hear and self._config.listening == "space"

    async def send_message(self, message: Message, context: Context) -> bool:
        """Navigation skips the rest of a prompt or a reply, but an interrupted move is replayed."""
        with self._use_context(context):
            self._frontend.on_message_requested(message)
            if not await self._request_output(message):
                is_move = message.seat_position is not None or message.clears_screen
                focus = self._manual.next_input
                if is_move or not isinstance(focus, FocusMoved):
                    return False
                self._manual.consume_input()
                await self._request_label_output(focus)
            self._frontend.on_message_delivered()
            return True

    async def receive_input(self, context: Context, wait: WaitOptions = WAIT_FOREVER) -> Hearing | InputStatus | None:
        """Navigation continues the wait at a prompt. Elsewhere it ends the wait as `HANDLED`."""
        was_interrupted = self._has_barge_in
        with self._use_context(context):
            while isinstance(result := await self._request_input(wait), FocusMoved):
                await self._request_label_output(result)
                if was_interrupted or self._display.prompt is None:
                    return InputStatus.HANDLED
        if result and (result.intent or result.typed):
            self._frontend.on_command_received(result)
        return result

    def render_display(self, display: DisplayState) -> None:
        self._display = display
        room_role: Literal["announcer", "listener"] | None = None
        if display.room:
            room_role = "announcer" if display.room.is_announcer else "listener"
        if room_role != self._config.room_role:
            self._events.post(_ConfigChanged(replace(self._config, room_role=room_role)))
        self._frontend.render_display(display)
        if self._synthesizer and self.uses_synthesizer and display.snapshot:
            self._synthesizer.prefetch_predictions(display.snapshot)

    def prefetch_messages(self, *messages: Message) -> None:
        if self._synthesizer and self.uses_synthesizer:
            self._synthesizer.prefetch_messages(messages)

    def apply_settings(self, settings: Settings) -> None:
        self._events.post(_ConfigChanged(self._config.replace_settings(settings)))

    async def use_model(self, directory: Path) -> None:
        """Recognize with the model in `directory`. Return once `can_hear` is up to date."""
        self._events.post(_ConfigChanged(replace(self._config, model=directory)))
        await self.wait_for_devices()

    async def wait_for_devices(self) -> None:
        """Return once every device that is being opened has succeeded or failed."""
        await self._devices_opened.wait()

    def list_installed(self, setting: str) -> list[str]:
        """List the valid values of `setting`: `voice`, `microphone` or `speaker`."""
        if setting == "voice":
            return self._synthesizer.list_voices() if self._synthesizer else []
        return self._frontend.list_devices(setting)

    async def get_name_warnings(self, names: tuple[str, ...]) -> list[Message]:
        """Return warnings for `names` that are hard to recognize."""
        return await self._recognizer.get_name_warnings(names) if self._recognizer else []

    def get_input_level_warning(self) -> Message | None:
        """Return any warning about the input level since the last call."""
        return self._recognizer.get_level_warning() if self._recognizer and self.can_hear else None

    # Requests

    @contextmanager
    def _use_context(self, context: Context) -> Iterator[None]:
        """Parse input in `context`, and withdraw the request if the block is canceled."""
        self._context = context
        self._frontend.set_context(context)
        if self._recognizer:
            self._recognizer.set_context(context)
        try:
            yield
        except asyncio.CancelledError:
            self._events.post(_RequestChanged())
            self._frontend.on_dialogue_canceled()
            raise

    async def _request_output(self, message: Message) -> bool:
        self._events.post(request := _OutputRequest(message))
        if request.result.done():
            await asyncio.sleep(0)  # A run of printed messages must not block Ctrl+C and sockets.
        return await request.result

    async def _request_label_output(self, focus: FocusMoved) -> None:
        await self._request_output(adapt_message(focus.label, self._config.settings, typing=False))

    async def _request_input(self, wait: WaitOptions) -> Hearing | FocusMoved | None:
        await asyncio.sleep(0)  # A run of waits that expire at once must not block the event loop either.
        watcher = wait.stop_event and asyncio.create_task(self._watch_stop_event(wait.stop_event))
        try:
            self._events.post(request := _InputRequest(wait))
            return await request.result
        finally:
            if watcher:
                watcher.cancel()

    async def _watch_stop_event(self, stop_event: asyncio.Event) -> None:
        while not stop_event.is_set():
            await stop_event.wait()
        self._events.post(_RequestChanged())

    # Events

    def _handle_event(self, event: SessionEvent) -> None:
        """Run the state machine. An exception, such as a closed screen, fails the request."""
        try:
            if self._request and self._request.result.done():
                self._withdraw_request()
            self._apply_event(event)
            while (state := self._advance_request()) is not self.state:
                self.state = state
            self._sync_with_state()
        except Exception as error:
            if self._request is None or self._request.result.done():
                raise
            self._request.result.set_exception(error)
            self._events.post(_RequestChanged())

    def _apply_event(self, event: SessionEvent) -> None:
        if isinstance(event, _OutputRequest | _InputRequest):
            self._start_request(event)
        self._manual.apply_event(event)
        self._floor.apply_event(event)
        self._apply_speech_event(event)
        self._apply_output_event(event)
        self._apply_device_event(event)

    def _apply_speech_event(self, event: SessionEvent) -> None:
        now = self._clock.time()
        match event:
            case events.PushToSpeakPressed() if self.can_hear and self._display.room:
                self._floor.request_floor(self._display.room)
            case events.PushToSpeakPressed() | FloorGranted() if self.can_hear:
                self._start_push_to_speak()
            case events.SpeechActivity():
                if self.can_hear and not event.has_no_signal:
                    # Resume with no notice, which would overlap the player's first words.
                    self._devices.pause_causes.discard(Device.MICROPHONE)
                self._speech.update_activity(event, now)
            case events.SpeechRecognized(hearing):
                if self._recognizer and self._speech.is_echo(hearing, now):
                    self._recognizer.record_echo()
                self._speech.add_hearing(hearing, now)
            case events.RecognizerDrained() | TimerExpired(Timer.DRAIN) if self.state is State.DRAINING:
                assert isinstance(self._request, _InputRequest)
                self.state = self._finish_input(self._request, None)
            case events.RecognizerFailed(reason):
                self._notices.add_notice(reason, only_once=True)
                self._apply_config(replace(self._config, model=None))
            case TimerExpired(Timer.SILENCE):
                self._report_silence()

    def _apply_output_event(self, event: SessionEvent) -> None:
        match event:
            case events.PlaybackStarted():
                self._load_model()  # Any earlier, loading would delay the first word.
            case events.PlaybackFinished() if self.state is State.SPEAKING:
                self.state = State.ECHO_DECAY
            case events.PlaybackFailed() | events.DeviceEvent(Device.SPEAKER) if self.state is State.SPEAKING:
                self.state = self._abort_playback()
            case events.NoticeRaised(notice, only_once):
                self._notices.add_notice(notice, only_once=only_once)
            case events.CueRequested(cue):
                self._play_cue(cue)

    def _apply_device_event(self, event: SessionEvent) -> None:
        match event:
            case events.DeviceEvent():
                self._devices.apply_event(event)
                self.is_realtime |= self.can_hear
            case events.DisplayAttached() | events.DisplayDetached():
                self._is_display_attached = isinstance(event, events.DisplayAttached)
            case events.VoiceSwitched(is_on):
                self._apply_config(replace(self._config, voice_switch=is_on))
            case events.HandsFreeSwitched(is_on):
                self._apply_config(replace(self._config, hands_free_switch=is_on))
            case _ConfigChanged(config):
                self._apply_config(config)

    def _start_request(self, request: _OutputRequest | _InputRequest) -> None:
        self._withdraw_request()
        self._request = request
        if isinstance(request, _OutputRequest):
            self._has_barge_in = False
            return
        self._timers.set_timeout(Timer.INPUT, request.wait.timeout_seconds)
        if self._first_gap_time is None and not request.wait.is_required:
            self._first_gap_time = self._clock.time()

    def _withdraw_request(self) -> None:
        if self.state in (State.SPEAKING, State.ECHO_DECAY):
            self._stop_playback()
        if self._request:
            self._request.result.cancel()
        self._request, self.state = None, State.IDLE
        self._timers.set_timeout(Timer.INPUT, None)

    def _apply_config(self, config: IoConfig) -> None:
        self._config = config
        for component in (self._synthesizer, self._recognizer, self._frontend):
            if component:
                component.apply_config(config)

    def _start_push_to_speak(self) -> None:
        now = self._clock.time()
        is_key_repeat = self._speech.barge_in.is_push_active(now)
        self._speech.barge_in.start_push_to_speak(now)
        if not is_key_repeat:
            self._frontend.stop_screen_reader()
            # Post the cue, so that it follows the interruption of any playback.
            self._events.post(events.CueRequested(SoundCue.LISTENING))

    def _report_silence(self) -> None:
        """Warn of a silent microphone. Pause where play would go on without hearing "wait"."""
        self._speech.silence_start = None
        notice = format_device_error("microphone.silent")
        if isinstance(self._request, _InputRequest) and not self._request.wait.is_required:
            self._devices.pause_causes.add(Device.MICROPHONE)
            notice = join_messages(notice, format_sentence("devices.paused_by_silence"))
        self._notices.add_notice(notice)

    def _sync_with_state(self) -> None:
        """Update the timers, the input gate and `_devices_opened`, which follow from the state."""
        now, barge_in = self._clock.time(), self._speech.barge_in
        self._timers.set_deadline(Timer.BARGE_IN, barge_in.get_next_deadline(now, self._context))
        self._timers.set_deadline(Timer.SILENCE, self._get_silence_deadline())
        if self.state is not State.DRAINING:
            self._timers.set_timeout(Timer.DRAIN, None)
        if not barge_in.is_push_active(now):
            self._floor.release_floor()
        if self._recognizer:
            is_hands_free = self._config.listening != "space"
            self._recognizer.set_enabled(is_hands_free or barge_in.is_push_active(now))
        (self._devices_opened.clear if self._devices.is_opening else self._devices_opened.set)()

    def _get_silence_deadline(self) -> float | None:
        request, silence_start = self._request, self._speech.silence_start
        if silence_start is None or not self.can_hear or self.is_push_to_speak:
            return None
        if not isinstance(request, _InputRequest):
            return None
        # No speech is expected during the opening, or during the message before a prompt.
        start = self._last_output_time if request.wait.is_required else self._first_gap_time
        return max(silence_start, start or 0.0) + SILENCE_TIMEOUT_SECONDS

    # Transitions. Each returns the next state.

    def _advance_request(self) -> State:
        request = self._request
        if request is None or request.result.done():
            self._withdraw_request()
            return State.IDLE
        if self.state in (State.SPEAKING, State.ECHO_DECAY):
            return self._advance_playback(request)
        if isinstance(request, _OutputRequest):
            return self._advance_output(request)
        if self.is_realtime:
            return self._advance_live_input(request)
        return self._advance_piped_input(request)

    def _advance_notices(self) -> State | None:
        """Output the pending notices. Return None once there are none."""
        while self._notices:
            if not self._is_output_ready:
                return State.PAUSED
            notice = self._notices.popleft()
            self._show_message(notice := notice if self._is_terminal else notice.to_page_variant())
            if self._should_speak(notice):
                return self._start_playback(notice)
            self._announce_message(notice)
            self._restart_input_timeout()
        return None

    def _advance_output(self, request: _OutputRequest) -> State:
        message = request.message
        if state := self._advance_notices():
            return state
        if not request.is_shown:
            if not self._is_output_ready:
                return State.PAUSED
            request.is_shown = True
            self._show_message(message)
        if message.print_only or self._is_spoken_elsewhere(message):
            return self._finish_output(request, is_complete=True)
        if self.is_realtime and self._devices.pause_causes & {Device.VOICE, Device.SPEAKER}:
            # Discard speech received while output is down, so it cannot become a move later.
            self._speech.hearings.clear()
            if not self._has_manual_input:
                return State.PAUSED
            self._manual.consume_empty_line()
            self._devices.pause_causes.clear()
        if self._devices.is_opening:
            return State.PAUSED
        if self._should_speak(message) and request.attempt_count < MAX_PLAYBACK_ATTEMPTS:
            request.attempt_count += 1
            return self._start_playback(message)
        self._announce_message(message)
        return self._finish_output(request, is_complete=True)

    def _advance_playback(self, request: _OutputRequest | _InputRequest) -> State:
        if self.state is State.SPEAKING and not self.uses_synthesizer:
            return self._abort_playback()
        is_blocked = self._speech.activity.is_blocked and self.can_hear
        if self.state is State.ECHO_DECAY and not is_blocked:
            self._speech.echo_filter.end_message(self._clock.time(), is_complete=True)
            self._restart_input_timeout()
            if isinstance(request, _OutputRequest) and not self._is_speaking_notice:
                return self._finish_output(request, is_complete=True)
            return State.IDLE
        return self._interrupt_playback(request) if self._detect_barge_in() else self.state

    def _interrupt_playback(self, request: _OutputRequest | _InputRequest) -> State:
        self._stop_playback()
        self._has_barge_in = True
        if self._is_speaking_notice:
            if self._speech.hearings or self._has_manual_input:
                return State.IDLE  # A command dismisses a notice.
            self._notices.appendleft(self._spoken_message)
        self._interrupted_message = self._spoken_message
        if isinstance(request, _OutputRequest):
            return self._finish_output(request, is_complete=False)
        return State.IDLE

    def _abort_playback(self) -> State:
        """Give up the playback after a failure. The requested message is then tried again."""
        self._stop_playback()
        if self._is_speaking_notice:
            self._announce_message(self._spoken_message)
        return State.IDLE

    def _advance_live_input(self, request: _InputRequest) -> State:
        wait, now = request.wait, self._clock.time()
        self._load_model()
        if wait.timeout_seconds is not None:
            self._speech.discard_background_speech(now)
        if self._speech.hearings:
            return self._finish_input(request, self._speech.hearings.popleft())
        while self._has_manual_input:
            if self._deliver_manual_input(request):
                return State.IDLE

        was_in_progress = request.is_input_in_progress
        is_spoken = self._speech.barge_in.is_command_in_progress(now, self._context)
        is_held = self._manual.is_held and not wait.ignores_hold
        request.is_input_in_progress = is_spoken or self._manual.is_composing or is_held
        if request.is_input_in_progress:
            if wait.on_input_start and not was_in_progress:
                wait.on_input_start()
            return State.LISTENING
        if self._has_barge_in:
            return self._finish_input(request, EMPTY_HEARING)
        return self._advance_notices() or self._advance_timeout(request)

    def _advance_timeout(self, request: _InputRequest) -> State:
        wait = request.wait
        if self._devices.pause_causes or not self._is_display_attached:
            return State.PAUSED
        has_timed_out = not (wait.timeout_seconds is None or self._timers.is_running(Timer.INPUT))
        if not (has_timed_out or wait.is_stopped):
            return State.LISTENING
        if not (self._recognizer and self.can_hear):
            return self._finish_input(request, None)
        if self.state is not State.DRAINING:
            self._timers.set_timeout(Timer.DRAIN, DRAIN_TIMEOUT_SECONDS)
            self._recognizer.drain_audio()
        return State.DRAINING

    def _advance_piped_input(self, request: _InputRequest) -> State:
        """Read a line only when the dialogue needs one, and never wait on the clock."""
        wait = request.wait
        while not wait.is_stopped:
            if state := self._advance_notices():
                return state
            if not wait.is_required and (wait.timeout_seconds is not None or not wait.stop_event):
                break
            if not (self._has_manual_input and self._should_read_pipe(wait)):
                return State.LISTENING
            if self._deliver_manual_input(request):
                return State.IDLE
        return self._finish_input(request, None)

    def _finish_output(self, request: _OutputRequest, *, is_complete: bool) -> State:
        self._last_output_time = self._clock.time()
        request.result.set_result(is_complete)
        return State.IDLE

    def _finish_input(self, request: _InputRequest, result: Hearing | FocusMoved | None) -> State:
        self._has_barge_in = False
        intent = result.intent if isinstance(result, Hearing) else None
        if self.is_realtime and (intent or isinstance(result, FocusMoved)):
            self._frontend.stop_screen_reader()
        if intent and intent.kind == IntentKind.STOP and self._interrupted_message in self._notices:
            self._notices.remove(self._spoken_message)  # "Stop" dismisses the notice that it interrupted.
        request.result.set_result(result)
        return State.IDLE

    # Output

    @property
    def _is_output_ready(self) -> bool:
        return self._is_display_attached and not self._devices.is_opening

    @property
    def _is_speaking_notice(self) -> bool:
        request = self._request
        return not (isinstance(request, _OutputRequest) and request.message is self._spoken_message)

    def _show_message(self, message: Message) -> None:
        """Display `message`, unless it is the spoken replay of the one already displayed."""
        is_replay, self._interrupted_message = message == self._interrupted_message, None
        is_spoken = self._should_speak(message) or self._is_spoken_elsewhere(message)
        if not (is_replay and is_spoken):
            self._frontend.show_message(message, is_spoken=is_spoken)

    def _should_speak(self, message: Message) -> bool:
        """In a shared room the announcer speaks only public messages, and any other device only private ones."""
        role = self._config.room_role
        return self.uses_synthesizer and (role is None or message.is_public == (role == "announcer"))

    def _is_spoken_elsewhere(self, message: Message) -> bool:
        """A braille reader may not hear the room, so is still sent every public message."""
        is_listener = self._config.room_role == "listener"
        return message.is_public and is_listener and self._config.settings.style is not MessageStyle.BRAILLE

    def _announce_message(self, message: Message) -> None:
        if message.cue:
            self._play_cue(message.cue)
        self._frontend.announce_message(message)

    def _play_cue(self, cue: SoundCue) -> None:
        is_audible = self._config.output != "text" and self._devices.is_working(Device.SPEAKER)
        if self._synthesizer and is_audible:
            self._synthesizer.play_cue(cue)

    def _start_playback(self, message: Message) -> State:
        assert self._synthesizer
        self._spoken_message = message
        self._speech.echo_filter.start_message(self._clock.time(), message.full)
        self._synthesizer.start_playback(message)
        return State.SPEAKING

    def _stop_playback(self) -> None:
        assert self._synthesizer
        self._synthesizer.stop_playback()
        self._speech.echo_filter.end_message(self._clock.time(), is_complete=False)
        self._restart_input_timeout()

    # Input

    @property
    def _has_manual_input(self) -> bool:
        """End of file counts, except that of a pipe while the microphone is in use."""
        is_pipe_optional = self.is_realtime and self.is_microphone_requested and not self._config.is_interactive
        return self._manual.next_input is not None or (self._manual.is_end_of_file and not is_pipe_optional)

    def _load_model(self) -> None:
        if self._recognizer and self.can_hear:
            self._recognizer.load_model()

    def _restart_input_timeout(self) -> None:
        """Give the player the whole timeout after a notice."""
        if isinstance(self._request, _InputRequest):
            self._timers.set_timeout(Timer.INPUT, self._request.wait.timeout_seconds)

    def _detect_barge_in(self) -> bool:
        """Return whether input interrupts playback. Enter alone becomes a `stop` command."""
        if not self.is_realtime:
            return False
        now = self._clock.time()
        if self._manual.consume_empty_line():
            self._speech.hearings.append(Hearing.from_key_press(IntentKind.STOP))
        self._speech.discard_background_speech(now)
        has_input = bool(self._speech.hearings) or self._has_manual_input
        return has_input or self._speech.barge_in.should_interrupt(now, self._context)

    def _should_read_pipe(self, wait: WaitOptions) -> bool:
        """Return whether `wait` accepts the next line. End of file counts as `quit`."""
        if wait.is_required or not wait.piped_kinds:
            return wait.is_required
        if (result := self._manual.parse_next_input(self._context)) is None:
            return IntentKind.QUIT in wait.piped_kinds
        return isinstance(result, Hearing) and result.intent is not None and result.intent.kind in wait.piped_kinds

    def _deliver_manual_input(self, request: _InputRequest) -> bool:
        """Finish `request` with the next manual input, or with end of file. Return False for an invalid line."""
        self._devices.pause_causes.clear()
        self._speech.barge_in.cancel_push_to_speak()
        match self._manual.parse_next_input(self._context):
            case None:
                request.result.set_exception(SessionExit())
                return True
            case events.TextTooLong():
                self._notices.add_notice(format_sentence("console.too_long"))
            case result:
                self._finish_input(request, result)
        # Consume it last, so that the dialogue resumes before the front end releases type-ahead.
        self._manual.consume_input()
        return request.result.done()
