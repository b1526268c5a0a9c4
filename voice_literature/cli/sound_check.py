"""Audio device checks for `doctor`, run step by step on the components used in play."""

import queue
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from time import sleep

from voice_literature.audio.device_errors import DeviceError
from voice_literature.audio.devices.microphone import LevelMeter, Microphone
from voice_literature.audio.devices.portaudio import BLOCK_SECONDS, STALL_TIMEOUT_SECONDS, AudioStream
from voice_literature.audio.devices.speaker import Speaker
from voice_literature.audio.echo_check import EchoTestResult, run_echo_test
from voice_literature.audio.pipeline import InputPipeline, PipelineEvent
from voice_literature.audio.samples import Samples
from voice_literature.audio.tts.spatial_mix import render_message
from voice_literature.audio.tts.synthesizer import Synthesizer
from voice_literature.nlg.messages import Message, format_device_error, format_sentence
from voice_literature.nlu.intents import TABLE_TOPICS, Context, Hearing
from voice_literature.rules.names import assign_seat_names
from voice_literature.settings.schema import Settings

LISTEN_SECONDS = 8.0


class SoundCheck:
    def __init__(self, settings: Settings) -> None:
        self.errors: dict[str, Message] = {}
        """The fix for each of microphone, speaker and voice that does not work."""
        self._settings = settings
        self._blocks: queue.SimpleQueue[tuple[Samples, int]] | None = None
        self._events: list[PipelineEvent] = []
        self._pipeline = InputPipeline(self._events.append)
        self.microphone = Microphone(self._on_samples, settings.microphone)
        self.speaker = Speaker(settings.speaker)
        self.voice = Synthesizer()
        self._open_devices()
        try:
            self.voice.check_engine()
        except DeviceError as error:
            self.errors["voice"] = error.message

    @property
    def can_speak(self) -> bool:
        return not self.errors.keys() & {"voice", "speaker"}

    def close(self) -> None:
        self.microphone.close()
        self.speaker.close()
        self.voice.close()

    def load_model(self, model: Path) -> None:
        self._pipeline.listen_for(Context(TABLE_TOPICS, assign_seat_names(6)))
        self._pipeline.load_model(model)

    def speak_message(self, message: Message) -> None:
        self.speaker.play(render_message(message, self._settings, self.voice))
        self.speaker.wait()

    def recognize_command(self) -> tuple[str | None, LevelMeter]:
        """Return the first command's text within `LISTEN_SECONDS`, or None, and the input level."""
        for block in self._record_blocks(LISTEN_SECONDS):
            self._pipeline.process_microphone_block(*block)
            for event in self._events:
                if isinstance(event, Hearing) and event.intent:
                    return event.text, self._pipeline.level_meter
            self._events.clear()
        return None, self._pipeline.level_meter

    def measure_echo(self, test_message: Message) -> EchoTestResult:
        # Use the default speech rate, so that the test signal is always long enough.
        speech = render_message(test_message, replace(self._settings, rate=Settings().rate), self.voice)
        self.microphone.close()
        self.speaker.close()
        try:
            return run_echo_test(speech, self._settings)
        finally:
            self._open_devices()

    def _open_devices(self) -> None:
        # Opening a Bluetooth microphone changes the speaker's rate, so it goes first.
        self._open_stream(self.microphone)
        self._open_stream(self.speaker)

    def _open_stream(self, stream: AudioStream) -> None:
        try:
            stream.open()
        except DeviceError as error:
            self.errors[stream.device_kind] = error.message
            return
        while stream.is_alive and not stream.has_processed_block:
            sleep(BLOCK_SECONDS)
        if not stream.has_processed_block:
            self.errors[stream.device_kind] = format_device_error(f"{stream.device_kind}.missing")

    def _on_samples(self, samples: Samples, rate: int) -> None:
        if (blocks := self._blocks) is not None:
            blocks.put((samples, rate))

    def _record_blocks(self, seconds: float) -> Iterator[tuple[Samples, int]]:
        blocks = self._blocks = queue.SimpleQueue()
        try:
            while seconds > 0:
                try:
                    samples, rate = blocks.get(timeout=STALL_TIMEOUT_SECONDS)
                except queue.Empty:
                    raise DeviceError(format_sentence("devices.microphone.lost")) from None
                seconds -= len(samples) / rate
                yield samples, rate
        finally:
            self._blocks = None
