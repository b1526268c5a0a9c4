"""The page's `Frontend`: page requests to events, and messages and state to view updates."""

from collections.abc import Callable
from typing import Any, Protocol

import msgspec

from voice_literature.dialogue import events
from voice_literature.dialogue.barge_in import MAX_COMMAND_SECONDS, PUSH_TO_SPEAK_TIMEOUT
from voice_literature.dialogue.display import DisplayState
from voice_literature.dialogue.events import Device, EventQueue
from voice_literature.dialogue.platform import IoConfig
from voice_literature.frontends.web.page import requests
from voice_literature.frontends.web.page.table_view import Json
from voice_literature.frontends.web.page.transcript import PageConnection
from voice_literature.frontends.web.page.view import PageView
from voice_literature.multiplayer.lobby.panels import ActionPanel
from voice_literature.nlg.messages import Message, SoundCue, format_sentence, join_messages
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Hearing, Intent
from voice_literature.rules.names import sanitize_text


class PageAudio(Protocol):
    """Connects the page's audio to the platform's recognizer and synthesizer."""

    def open_microphone(self) -> None: ...

    def close_microphone(self) -> None: ...

    def feed_input_frame(self, frame: bytes) -> None:
        """Raises `ValueError` if `frame` is malformed. Ignores it while the microphone is closed."""

    def on_clip_played(self, clip: int) -> None: ...


class PageFrontend:
    """Also a `ChannelListener`. The page shows any `privacy_notice` before it opens the microphone."""

    def __init__(
        self,
        connection: PageConnection,
        queue: EventQueue,
        config: IoConfig,
        audio: PageAudio,
        privacy_notice: Message | None,
        get_microphone_refusal: Callable[[], Message | None] | None = None,
    ) -> None:
        """`get_microphone_refusal` returns why the platform cannot take another microphone now, or None if it can."""
        self._get_microphone_refusal = get_microphone_refusal
        self._connection = connection
        self._post_event = queue.post
        self._config = config
        self._audio = audio
        self._privacy_notice = privacy_notice
        self._view = PageView(connection, self._build_audio_view)
        self._is_microphone_open = self._is_speaker_ready = self._should_announce_voice = False
        self._post_event(events.DisplayDetached())

    def replace_label(self, key: str, text: Message) -> None:
        """Override the entry `key` under `page.label`, for this page only."""
        self._view.replace_label(key, text.full)

    # From the controller

    def apply_config(self, config: IoConfig) -> None:
        previous, self._config = self._config, config
        if self._is_microphone_open and (config.model is None or config.listening == "off"):
            self._connection.send({"type": "close_microphone"})
            self._close_microphone()
        if previous.settings.output != config.settings.output == "voice" and (hint := self._get_microphone_hint()):
            self._post_event(events.NoticeRaised(hint))
        self._view.schedule_update()

    def list_devices(self, setting: str) -> list[str]:
        """Return [], since the browser selects the microphone and the speaker."""
        return []

    def set_context(self, context: Context) -> None:
        if context != self._view.context:
            self._view.context = context
            self._view.schedule_update()

    def render_display(self, display: DisplayState) -> None:
        self._view.display = display
        self._view.transcript.sync_with_display(display)
        self._view.schedule_update()

    def show_message(self, message: Message, *, is_spoken: bool) -> None:
        """A message goes to the live region only if the game's voice does not speak it."""
        transcript, style = self._view.transcript, self._config.settings.style
        if message.print_only or message.also_printed:
            transcript.print_message(message, style)
        if not message.print_only:
            transcript.add_message(message, style, is_live=not is_spoken)

    def announce_message(self, message: Message) -> None:
        self._view.transcript.announce_message(message, self._config.settings.style)

    def stop_screen_reader(self) -> None:
        """Do nothing: a page cannot stop a screen reader, and any key press stops it."""

    def on_message_requested(self, message: Message) -> None:
        if message.clears_screen:
            self._view.is_announcing_question = True
            if not self._connection.is_attached:
                self._view.transcript.clear()

    def on_message_delivered(self) -> None:
        self._view.is_announcing_question = False
        self._view.schedule_update()

    def on_input_consumed(self) -> None:
        pass

    def on_command_received(self, hearing: Hearing) -> None:
        pass

    def on_dialogue_canceled(self) -> None:
        self._view.is_announcing_question = False
        self._view.transcript.clear()

    # From the page

    def on_attach(self) -> None:
        self._view.send_initial_state()
        self._post_event(events.DisplayAttached())

    def on_detach(self) -> None:
        self._post_event(events.DisplayDetached())
        self._set_speaker_ready(False)
        self._close_microphone()

    def on_audio(self, data: bytes) -> None:
        self._audio.feed_input_frame(data)

    def on_message(self, message: dict[str, Any]) -> None:
        match request := msgspec.convert(message, requests.PageRequest):
            case requests.PlaybackReport(clip):
                self._audio.on_clip_played(clip)
            case requests.ComposingRequest(active):
                self._post_event(events.CompositionChanged(active))
            case requests.HoldRequest(active):
                self._post_event(events.HoldChanged(active))
            case requests.PushToSpeakRequest():
                self._post_event(events.PushToSpeakPressed())
            case requests.TextRequest(text):
                self._post_event(events.create_text_event(text))
            case _ if isinstance(request, requests.AudioRequest):
                self._apply_audio_request(request)
            case _:
                if intent := self._get_selected_intent(request):
                    self._post_event(events.ButtonPressed(intent))

    def _get_selected_intent(self, request: requests.CommandRequest) -> Intent | None:
        """Return None for a press on a control that is no longer displayed."""
        view = self._view
        match request:
            case requests.ChatRequest(text):
                return Intent(IntentKind.CHAT, text=sanitize_text(text))
            case requests.NameRequest(text) if view.has_name_form:
                return Intent(IntentKind.VALUE, text=sanitize_text(text))
            case requests.ButtonRequest(kind) if kind in view.buttons:
                return Intent(kind)
            case requests.OptionRequest(option_list_id, index) if option := view.get_option(option_list_id, index):
                return option.intent
            case requests.ActionRequest(label):
                actions = (
                    option
                    for panel in view.display.panels
                    if isinstance(panel, ActionPanel)
                    for option in panel.options
                )
                return next((action.intent for action in actions if action.label.full == label), None)
            case requests.AskRequest() | requests.ClaimRequest() if view.display.snapshot:
                return request.to_intent(view.display.snapshot)
        return None

    def _apply_audio_request(self, request: requests.AudioRequest) -> None:
        match request:
            case requests.VoiceRequest(on):
                self._should_announce_voice = on
                self._post_event(events.VoiceSwitched(on))
            case requests.HandsFreeRequest(on):
                self._post_event(events.HandsFreeSwitched(on))
            case requests.SpeakerRequest(ready):
                self._set_speaker_ready(ready)
            case requests.MicrophoneRequest("open"):
                self._open_microphone()
            case requests.MicrophoneRequest(state):
                self._close_microphone()
                if state != "closed":
                    self._post_microphone_notice(state)
        if self._should_announce_voice and self._is_speaker_ready:
            self._should_announce_voice = False
            notice = join_messages(format_sentence("page.voice_on"), self._get_microphone_hint())
            self._post_event(events.NoticeRaised(notice))

    def _set_speaker_ready(self, is_ready: bool) -> None:
        if is_ready != self._is_speaker_ready:
            self._is_speaker_ready = is_ready
            self._post_event((events.DeviceRestored if is_ready else events.DeviceReleased)(Device.SPEAKER))

    def _open_microphone(self) -> None:
        if self._is_microphone_open:
            return
        if self._get_microphone_refusal and (refusal := self._get_microphone_refusal()):
            self._connection.send({"type": "close_microphone"})
            self._post_event(events.NoticeRaised(refusal))
            return
        if self._config.model is None or self._config.listening == "off":
            self._connection.send({"type": "close_microphone"})
            self._post_microphone_notice("no_model" if self._config.model is None else "off")
            return
        self._is_microphone_open = True
        self._audio.open_microphone()
        self._view.schedule_update()
        self._post_event(events.DeviceRestored(Device.MICROPHONE))
        # A page cannot detect a screen reader, so `auto` uses the live region until now.
        if self._config.voice_switch is None and self._config.settings.output == "auto":
            self._post_event(events.VoiceSwitched(True))
        self._post_event(events.CueRequested(SoundCue.LISTENING))
        if self._config.listening == "space":
            self._post_microphone_notice("push_to_talk")

    def _close_microphone(self) -> None:
        if self._is_microphone_open:
            self._is_microphone_open = False
            self._audio.close_microphone()
            self._view.schedule_update()
            self._post_event(events.DeviceReleased(Device.MICROPHONE))

    def _post_microphone_notice(self, key: str) -> None:
        self._post_event(events.NoticeRaised(format_sentence(f"page.microphone.{key}")))

    def _get_microphone_hint(self) -> Message | None:
        could_open = self._config.model and self._config.listening != "off" and not self._is_microphone_open
        return format_sentence("page.microphone.offer") if could_open else None

    def _build_audio_view(self) -> Json:
        secure_url = self._connection.secure_url
        return {
            "voice": self._config.output == "voice",
            "audible": self._config.output != "text",
            "listening": self._config.listening if self._is_microphone_open else "off",
            "pushToTalkSeconds": PUSH_TO_SPEAK_TIMEOUT + MAX_COMMAND_SECONDS,
            "privacyNotice": self._privacy_notice and self._privacy_notice.full,
            "secure": secure_url and {"url": secure_url, "warning": format_sentence("page.microphone.warning").full},
        }
