"""The `Platform` of a served page, whose speech is recognized and synthesized on this machine."""

import asyncio
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from voice_literature.audio.devices.recognizer_thread import open_threaded_recognizer
from voice_literature.audio.samples import PLAYBACK_RATE, Samples
from voice_literature.audio.speech_recognizer import PipelineRecognizer
from voice_literature.audio.tts.speech_output import SpeechOutput
from voice_literature.dialogue.events import EventQueue
from voice_literature.dialogue.platform import IoConfig, Platform
from voice_literature.frontends.web.channel import PageChannel
from voice_literature.frontends.web.page.audio_frames import decode_input_frame, encode_output_frames
from voice_literature.frontends.web.page.frontend import PageFrontend
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.settings.schema import Settings

PLAYBACK_REPORT_TIMEOUT = 3.0
"""Seconds past a clip's expected end to wait for the page's playback report."""


@dataclass
class MicrophoneLimit:
    """Limits the microphones that several pages have open at once. `refusal` is said to the next page."""

    capacity: int
    refusal: Message
    privacy_notice: Message
    open_audio: set[StreamedAudio] = field(default_factory=set)

    def get_refusal(self) -> Message | None:
        return self.refusal if len(self.open_audio) >= self.capacity else None


@contextmanager
def open_page_platform(
    channel: PageChannel,
    settings: Settings,
    *,
    model: Path | None,
    is_guest: bool,
    microphone_limit: MicrophoneLimit | None = None,
) -> Iterator[Platform]:
    """With `is_guest`, natural voices are disabled, since several would overload the host."""
    events, config = EventQueue(), IoConfig(settings, model)
    with open_threaded_recognizer(events) as recognizer:
        audio = StreamedAudio(channel, recognizer, microphone_limit.open_audio if microphone_limit else set())
        with closing(audio), closing(SpeechOutput(events, audio, allow_natural_voices=not is_guest)) as synthesizer:
            privacy_notice = format_sentence("page.microphone.guest") if is_guest else None
            privacy_notice = microphone_limit.privacy_notice if microphone_limit else privacy_notice
            get_refusal = microphone_limit.get_refusal if microphone_limit else None
            frontend = PageFrontend(channel, events, config, audio, privacy_notice, get_refusal)
            channel.set_listener(frontend)
            yield Platform(config, events, frontend, recognizer, synthesizer)


class StreamedAudio:
    """A `PageAudio` and an `AudioSink`. Speech ends when the page reports that it has played the last clip."""

    latency = 0.02

    def __init__(self, channel: PageChannel, recognizer: PipelineRecognizer, open_audio: set[StreamedAudio]) -> None:
        """This object is in `open_audio` while its microphone is open."""
        self._channel = channel
        self._recognizer = recognizer
        self._open_audio = open_audio
        self._clip_number = 0
        self._speech_end_time = 0.0
        self._speech_ended = asyncio.Event()
        self._speech_ended.set()

    def open_microphone(self) -> None:
        self._open_audio.add(self)
        self._recognizer.load_model()
        self._recognizer.reset_echo_state()

    def close_microphone(self) -> None:
        self._open_audio.discard(self)
        self._recognizer.discard_utterance()

    def close(self) -> None:
        self._open_audio.discard(self)

    def feed_input_frame(self, frame: bytes) -> None:
        captured = decode_input_frame(frame)
        if self in self._open_audio:
            if captured.echo_reference is not None:
                self._recognizer.add_playback_block(captured.echo_reference, captured.rate, True)
            self._recognizer.add_microphone_block(captured.microphone, captured.rate)

    @property
    def speech_seconds_left(self) -> float:
        return self._speech_end_time - monotonic()

    def play(self, samples: Samples, *, is_speech: bool = True) -> None:
        if not len(samples):
            return
        if is_speech:
            self._clip_number += 1
            self._speech_ended.clear()
            self._speech_end_time = max(self._speech_end_time, monotonic()) + len(samples) / PLAYBACK_RATE
        for frame in encode_output_frames(samples, self._clip_number if is_speech else 0, is_speech=is_speech):
            self._channel.send_audio(frame)

    async def wait_for_speech_end(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(self.speech_seconds_left + PLAYBACK_REPORT_TIMEOUT):
                await self._speech_ended.wait()

    def on_clip_played(self, clip: int) -> None:
        if clip == self._clip_number and not self._speech_ended.is_set():
            self._speech_ended.set()
            self._speech_end_time = monotonic()

    def stop(self) -> None:
        if not self._speech_ended.is_set():
            self._channel.send({"type": "stop_speech"})
            self.on_clip_played(self._clip_number)
