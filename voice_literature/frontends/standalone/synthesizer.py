"""The `SpeechSynthesizer` of the device's own voices, which the page drives through `speechSynthesis`."""

import asyncio
import math
from collections.abc import Callable, Sequence

from voice_literature.audio.samples import PLAYBACK_RATE
from voice_literature.audio.tts.spatial_mix import SpeechParameters, get_pause_seconds, render_cue, split_chunks
from voice_literature.dialogue import events
from voice_literature.dialogue.events import Device, EventQueue
from voice_literature.dialogue.platform import IoConfig
from voice_literature.frontends.standalone.host import WorkerConnection
from voice_literature.frontends.web.page.audio_frames import encode_output_frames
from voice_literature.nlg.messages import Message, SoundCue, format_sentence
from voice_literature.rules.view import SeatSnapshot

DEFAULT_WORDS_PER_MINUTE = 180
"""The approximate speed of a browser's voice at `rate` 1."""
ECHO_TAIL_SECONDS = 0.3
"""How long the loudspeaker can still be heard after the page reports the end of speech."""
REPORT_TIMEOUT_SECONDS, REPORT_TIMEOUT_PER_CHARACTER = 5.0, 0.2
"""A browser can drop an utterance without an event. The timeout exceeds the duration at the slowest rate."""


class DeviceSynthesizer:
    """Unless the player wears headphones, calls `set_mute(seconds)` to keep its speech from the microphone."""

    def __init__(
        self, connection: WorkerConnection, queue: EventQueue, config: IoConfig, set_mute: Callable[[float], None]
    ) -> None:
        self._connection = connection
        self._events = queue
        self.config = config
        self._set_mute = set_mute
        self._voices: list[str] = []
        self._is_voice_working: bool | None = None
        self._utterance_id = 0
        self._timer: asyncio.TimerHandle | None = None

    def apply_config(self, config: IoConfig) -> None:
        self.config = config
        self._post_voice_status()

    def set_voices(self, names: list[str]) -> None:
        """Record the local voices, which a browser can report late."""
        self._voices = names
        self._post_voice_status()

    def list_voices(self) -> list[str]:
        return self._voices

    def start_playback(self, message: Message) -> None:
        settings = self.config.settings
        parameters = SpeechParameters.from_message(message, settings)
        if message.cue:
            self.play_cue(message.cue)
        self._utterance_id += 1
        if not (chunks := split_chunks(parameters.text)):
            self._schedule_event(0, events.PlaybackFinished())
            return
        self._mute_microphone(math.inf)
        voice = next((name for name in self._voices if settings.voice.casefold() in name.casefold()), "")
        self._connection.send(
            {
                "type": "speak",
                "id": self._utterance_id,
                "chunks": chunks,
                "voice": voice,
                "rate": parameters.rate / DEFAULT_WORDS_PER_MINUTE,
                "pitch": parameters.pitch,
                "volume": settings.voice_volume / 100,
            }
        )
        timeout_seconds = REPORT_TIMEOUT_SECONDS + REPORT_TIMEOUT_PER_CHARACTER * len(parameters.text)
        self._set_timer(timeout_seconds, self._fail_playback)
        self._events.post(events.PlaybackStarted())

    def on_speech_ended(self, utterance_id: int, *, is_complete: bool) -> None:
        if utterance_id != self._utterance_id:
            return
        if not is_complete:
            self._fail_playback()
            return
        self._mute_microphone(ECHO_TAIL_SECONDS)
        settings = self.config.settings
        pause_seconds = get_pause_seconds(settings.rate) if settings.headphones else ECHO_TAIL_SECONDS
        self._schedule_event(pause_seconds, events.PlaybackFinished())

    def stop_playback(self) -> None:
        self._utterance_id += 1
        if self._timer:
            self._timer.cancel()
        self._connection.send({"type": "stop_speech"})
        self._mute_microphone(ECHO_TAIL_SECONDS)

    def play_cue(self, cue: SoundCue) -> None:
        if self.config.settings.cue_volume:
            samples = render_cue(cue, self.config.settings)
            for frame in encode_output_frames(samples, 0, is_speech=False, rate=PLAYBACK_RATE):
                self._connection.host.send_audio(frame)

    def prefetch_messages(self, messages: Sequence[Message]) -> None:
        """Do nothing: `speechSynthesis` cannot render ahead."""

    def prefetch_predictions(self, snapshot: SeatSnapshot) -> None:
        """Do nothing: `speechSynthesis` cannot render ahead."""

    def _fail_playback(self) -> None:
        self.stop_playback()
        self._events.post(events.PlaybackFailed())

    def _mute_microphone(self, seconds: float) -> None:
        self._set_mute(0 if self.config.settings.headphones else seconds)

    def _schedule_event(self, delay_seconds: float, event: events.SessionEvent) -> None:
        self._set_timer(delay_seconds, lambda: self._events.post(event))

    def _set_timer(self, delay_seconds: float, callback: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(delay_seconds, callback)

    def _post_voice_status(self) -> None:
        is_working = bool(self._voices) if self.config.output == "voice" else None
        if is_working != self._is_voice_working:
            self._is_voice_working = is_working
            self._events.post((events.DeviceRestored if is_working else events.DeviceReleased)(Device.VOICE))
            if is_working is False:
                self._events.post(events.NoticeRaised(format_sentence("standalone.no_voices"), only_once=True))
