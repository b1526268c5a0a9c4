"""This machine's microphone and speaker, with the recognizer and the synthesizer that use them."""

import sys
from contextlib import ExitStack
from functools import partial

from voice_literature.audio.devices.device_manager import DeviceManager
from voice_literature.audio.devices.microphone import Microphone
from voice_literature.audio.devices.portaudio import AudioStream, suppress_native_stderr
from voice_literature.audio.devices.recognizer_thread import open_threaded_recognizer
from voice_literature.audio.devices.speaker import Speaker
from voice_literature.audio.tts.speech_output import SpeechOutput
from voice_literature.dialogue.events import (
    DeviceLost,
    DeviceOpening,
    DeviceReleased,
    DeviceRestored,
    EventQueue,
    NoticeRaised,
)
from voice_literature.dialogue.platform import IoConfig
from voice_literature.nlg.messages import Message, format_sentence


class LocalAudio:
    """Opens the devices that the configuration requires, and posts their status to `events`."""

    def __init__(self, events: EventQueue) -> None:
        self._events = events
        self._exit_stack = stack = ExitStack()
        stack.enter_context(suppress_native_stderr())
        # A busy thread holds the GIL for 5 ms at a time, which can underrun the output.
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(0.001)
        self.recognizer = stack.enter_context(open_threaded_recognizer(events))
        self._microphone = Microphone(self.recognizer.add_microphone_block)
        self._speaker = Speaker(report=self.recognizer.add_playback_block)
        self.synthesizer = SpeechOutput(events, self._speaker, allow_natural_voices=True)
        stack.callback(self.synthesizer.close)
        self._device_manager = DeviceManager(
            self._microphone,
            self._speaker,
            report=lambda *status: events.call_threadsafe(partial(self._post_stream_status, *status)),
            is_quiet=lambda: self._speaker.is_idle and not self.recognizer.pipeline.needs_low_latency,
        )
        stack.callback(self._device_manager.close)
        self._requested_names: dict[AudioStream, str] = {}
        self._echo_paths: dict[AudioStream, tuple[str, float]] = {}
        """The device name and the latency of each working stream."""

    def apply_config(self, config: IoConfig) -> None:
        settings, requested = config.settings, dict[AudioStream, str]()
        if config.model and config.listening != "off":
            requested[self._microphone] = settings.microphone
        if config.output == "voice" or (config.output == "reader" and settings.cue_volume):
            requested[self._speaker] = settings.speaker
        previous, self._requested_names = self._requested_names, requested
        if requested == previous:
            return
        for stream in previous.keys() - requested.keys():
            self._echo_paths.pop(stream, None)
            self.recognizer.discard_utterance()
            self._events.post(DeviceReleased(stream.device_kind))
        for stream in requested:
            self._events.post(DeviceOpening(stream.device_kind))
        self._device_manager.request_streams(requested)

    def list_devices(self, setting: str) -> list[str]:
        return self._device_manager.device_names.get(setting, [])

    def close(self) -> None:
        self._exit_stack.close()

    def _post_stream_status(self, stream: AudioStream, failure_reason: Message | None) -> None:
        if stream not in self._requested_names:
            return
        if stream is self._microphone:
            self.recognizer.discard_utterance()
        else:
            self._speaker.clear()
        previous_path = self._echo_paths.pop(stream, None)
        if failure_reason:
            self._events.post(DeviceLost(stream.device_kind, failure_reason))
            return
        self._echo_paths[stream] = stream.device, stream.latency
        if self._echo_paths[stream] != previous_path:
            self.recognizer.reset_echo_state()
        if not stream.is_requested_device:
            notice = format_sentence(f"devices.{stream.device_kind}.unknown", name=stream.name)
            self._events.post(NoticeRaised(notice, only_once=True))
        self._events.post(DeviceRestored(stream.device_kind))
