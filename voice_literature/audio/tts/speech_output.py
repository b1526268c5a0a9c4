"""The `SpeechSynthesizer` that renders messages with this machine's engines and plays them on an `AudioSink`."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Protocol

from voice_literature.audio.device_errors import DeviceError
from voice_literature.audio.samples import Samples
from voice_literature.audio.tts.natural_voices import NaturalVoices, VoiceModel
from voice_literature.audio.tts.spatial_mix import get_pause_seconds, render_cue, render_speech_chunks
from voice_literature.audio.tts.synthesizer import Synthesizer
from voice_literature.dialogue.events import (
    Device,
    DeviceLost,
    DeviceOpening,
    DeviceReleased,
    DeviceRestored,
    EventQueue,
    NoticeRaised,
    PlaybackFailed,
    PlaybackFinished,
    PlaybackStarted,
)
from voice_literature.dialogue.platform import IoConfig
from voice_literature.nlg.messages import Message, SoundCue, format_sentence, join_messages
from voice_literature.nlg.predictions import predict_messages
from voice_literature.rules.view import SeatSnapshot
from voice_literature.settings.schema import Settings
from voice_literature.storage import voices

RETRY_SECONDS = 2.0
MAX_RETRY_SECONDS = 30.0

_log = logging.getLogger(__name__)


class AudioSink(Protocol):
    """An audio output, local or in a browser."""

    @property
    def latency(self) -> float: ...

    @property
    def speech_seconds_left(self) -> float:
        """Seconds until the queued speech ends. Negative afterwards."""

    def play(self, samples: Samples, *, is_speech: bool = True) -> None: ...

    async def wait_for_speech_end(self) -> None: ...

    def stop(self) -> None: ...


class SpeechOutput:
    """`allow_natural_voices` is only for the machine's owner, because those voices are CPU-intensive.

    After a natural voice fails, the system voice is used until the setting is toggled off and on.
    """

    def __init__(self, events: EventQueue, sink: AudioSink, *, allow_natural_voices: bool) -> None:
        self._events = events
        self._sink = sink
        self._allow_natural_voices = allow_natural_voices
        self._settings = Settings()
        self._voice_name: str | None = None
        """The configured system voice, or None while the output is not the game's voice."""
        self._synthesizer = Synthesizer()
        self._natural_voices: NaturalVoices | None = None
        self._is_natural_requested = False
        self._engine_thread = ThreadPoolExecutor(1, "voice")
        self._engine_lock = asyncio.Lock()
        self._prefetch_jobs: deque[Callable[[], object]] = deque()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        """The latest task of each kind: `engine`, `playback` and `prefetch`."""
        self._reported_restart_count = 0
        self._needs_pause = False

    def apply_config(self, config: IoConfig) -> None:
        self._settings = config.settings
        previous, self._voice_name = self._voice_name, config.settings.voice if config.output == "voice" else None
        if self._voice_name != previous:
            self._cancel_task("engine")
            if self._voice_name is None:
                self._events.post(DeviceReleased(Device.VOICE))
            else:
                self._events.post(DeviceOpening(Device.VOICE))
                self._tasks["engine"] = asyncio.create_task(self._start_engine(self._voice_name))

    def list_voices(self) -> list[str]:
        return self._synthesizer.known_voices

    def start_playback(self, message: Message) -> None:
        self._tasks["playback"] = asyncio.create_task(self._run_playback(message))

    def stop_playback(self) -> None:
        self._cancel_task("playback")
        self._needs_pause = False
        self._sink.stop()

    def play_cue(self, cue: SoundCue) -> None:
        if self._settings.cue_volume:
            self._sink.play(render_cue(cue, self._settings), is_speech=False)

    def prefetch_messages(self, messages: Sequence[Message]) -> None:
        """Prerender the first clip of each of `messages`, before any other prefetch job."""
        self._prefetch_jobs.extendleft(partial(next, self._render_clips(item), None) for item in reversed(messages))
        if "prefetch" not in self._tasks or self._tasks["prefetch"].done():
            self._tasks["prefetch"] = asyncio.create_task(self._run_prefetch_jobs())

    def prefetch_predictions(self, snapshot: SeatSnapshot) -> None:
        """Only natural voices are slow enough to need predictions."""
        if natural_voices := self._sync_natural_voices():
            self._prefetch_jobs = deque([natural_voices.start])
            self.prefetch_messages(predict_messages(snapshot))

    def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        self._engine_thread.shutdown(wait=False, cancel_futures=True)
        self._close_natural_voices()
        self._synthesizer.close()

    async def play_message(self, message: Message) -> None:
        """Play `message` to its end. Raises `DeviceError` if the engine fails."""
        async with self._engine_lock:
            clips = self._render_clips(message)
            if (clip := await self._run_on_engine_thread(partial(next, clips, None))) is not None:
                await self._pause_between_messages()
                self._sink.play(clip)
            if message.cue:
                self.play_cue(message.cue)
            self._events.post(PlaybackStarted())
            while (clip := await self._run_on_engine_thread(partial(next, clips, None))) is not None:
                self._sink.play(clip)
        if self._reported_restart_count != self._synthesizer.restart_count:
            self._reported_restart_count = self._synthesizer.restart_count
            self._events.post(NoticeRaised(format_sentence("devices.voice.restarted")))
        await self._sink.wait_for_speech_end()
        self._needs_pause = True

    async def _run_playback(self, message: Message) -> None:
        try:
            await self.play_message(message)
        except Exception as error:
            _log.warning("Speech output failed", exc_info=True)
            if self._natural_voices:
                self._close_natural_voices()
                self._events.post(NoticeRaised(format_sentence("voices.failed")))
            elif isinstance(error, DeviceError):
                self._cancel_task("engine")
                self._tasks["engine"] = asyncio.create_task(self._recover_engine())
                self._events.post(DeviceLost(Device.VOICE, error.message))
            self._events.post(PlaybackFailed())
        else:
            self._events.post(PlaybackFinished())

    async def _start_engine(self, name: str) -> None:
        """Start the engine, and raise a notice if it has no voice called `name`."""
        try:
            voice = await self._run_on_engine_thread(partial(self._synthesizer.find_voice, name))
        except DeviceError as error:
            _log.warning("The speech engine failed to start: %s", error)
            self._events.post(DeviceLost(Device.VOICE, error.message))
            await self._recover_engine()
            return
        if name and voice is None:
            self._events.post(NoticeRaised(format_sentence("devices.voice.unknown", name=name), only_once=True))
        self._events.post(DeviceRestored(Device.VOICE))

    async def _recover_engine(self) -> None:
        """Retry the engine with exponential backoff until it works."""
        delay = RETRY_SECONDS
        while True:
            await asyncio.sleep(delay)
            delay = min(delay * 1.5, MAX_RETRY_SECONDS)
            with suppress(DeviceError):
                await self._run_on_engine_thread(self._synthesizer.check_engine)
                return self._events.post(DeviceRestored(Device.VOICE))

    def _render_clips(self, message: Message) -> Iterator[Samples]:
        if natural_voices := self._sync_natural_voices():
            return natural_voices.render_segments(message, self._settings)
        return render_speech_chunks(message, self._settings, self._synthesizer)

    def _sync_natural_voices(self) -> NaturalVoices | None:
        """Load or close the natural voices to match the settings. None means the system voice."""
        was_requested = self._is_natural_requested
        self._is_natural_requested = self._allow_natural_voices and self._settings.natural_voices
        if not self._is_natural_requested:
            self._close_natural_voices()
        elif not was_requested and (reason := voices.check_availability()):
            self._events.post(NoticeRaised(join_messages(format_sentence("voices.instead"), reason), only_once=True))
        elif not was_requested:
            self._natural_voices = load_installed_voices()
        return self._natural_voices

    def _close_natural_voices(self) -> None:
        if self._natural_voices:
            self._natural_voices.close()
        self._natural_voices = None

    async def _run_prefetch_jobs(self) -> None:
        """Lock the engine for one job at a time, so that a message waits for at most one."""
        while self._prefetch_jobs:
            async with self._engine_lock:
                with suppress(DeviceError):  # `play_message` reports it if it recurs.
                    await self._run_on_engine_thread(self._prefetch_jobs.popleft())

    async def _pause_between_messages(self) -> None:
        pause_seconds = get_pause_seconds(self._settings.rate)
        delay = pause_seconds + self._sink.speech_seconds_left - self._sink.latency
        if self._needs_pause and delay > 0:
            await asyncio.sleep(min(delay, pause_seconds))

    def _cancel_task(self, kind: str) -> None:
        if task := self._tasks.pop(kind, None):
            task.cancel()

    async def _run_on_engine_thread[T](self, job: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._engine_thread.submit(job))


def load_installed_voices() -> NaturalVoices:
    catalog = voices.load_voice_catalog()
    return NaturalVoices([VoiceModel(entry.register, entry.files[0].path, entry.rate) for entry in catalog])
