"""The `SpeechRecognizer` that runs an `InputPipeline`."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Protocol

from voice_literature.audio.asr.engine import SpeechEngine
from voice_literature.audio.devices.portaudio import BLOCK_SECONDS
from voice_literature.audio.pipeline import InputPipeline, PipelineEvent, PipelineNotice
from voice_literature.audio.samples import Samples
from voice_literature.dialogue.events import (
    NoticeRaised,
    RecognizerDrained,
    RecognizerFailed,
    SessionEvent,
    SpeechActivity,
    SpeechRecognized,
)
from voice_literature.dialogue.platform import IoConfig
from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intents import Context
from voice_literature.settings.schema import Settings

MAX_RESTARTS = 3
MAX_UNPAIRED_BLOCKS = 100
"""Blocks played with none captured, about a second. Beyond this there is no microphone, and so no echo."""
MAX_QUEUED_BLOCKS = round(40 / BLOCK_SECONDS)
"""Beyond this, audio is dropped, since executing so old a command would surprise the player."""

type Job = Callable[[], object]

_log = logging.getLogger(__name__)


class EventSink(Protocol):
    def post_threadsafe(self, event: SessionEvent) -> None: ...


class PipelineRecognizer:
    """Batches audio for `pipeline`, and replaces its transcriber after a failure.

    Only jobs mutate `pipeline`. `submit_job` must run them in order, inline or on one thread. The `add_` methods may be
    called from any thread.
    """

    def __init__(
        self,
        events: EventSink,
        submit_job: Callable[[Job], object],
        get_engine: Callable[[], SpeechEngine] | None = None,
    ) -> None:
        """`get_engine` supplies an engine that has loaded the model. By default native Vosk loads it."""
        self.pipeline = InputPipeline(self._post_pipeline_event)
        self._events = events
        self._submit_job = submit_job
        self._get_engine = get_engine
        self._config = IoConfig(Settings())
        self._loaded_model: Path | None = None
        self._unchecked_names: tuple[str, ...] = ()
        self._context: Context | None = None
        self._is_enabled = True
        self._restart_count = 0
        self._lock = threading.RLock()
        self._batch: list[Job] = []
        self._microphone_block_count = self._queued_block_count = 0
        self._unpaired_block_count = MAX_UNPAIRED_BLOCKS

    def apply_config(self, config: IoConfig) -> None:
        previous, self._config = self._config, config
        if config.model is None:
            self._loaded_model = None
        if previous.settings.headphones != config.settings.headphones and self._loaded_model:
            self.reset_echo_state()

    def load_model(self) -> None:
        if self._config.model not in (None, self._loaded_model):
            self._loaded_model = self._config.model
            self._enqueue_job(self._create_transcriber)
            self._enqueue_job(partial(self._post_name_warnings, self._unchecked_names))

    def set_context(self, context: Context) -> None:
        if context != self._context:
            self._context = context
            self._enqueue_job(partial(self.pipeline.listen_for, context))

    def set_enabled(self, is_enabled: bool) -> None:
        if is_enabled != self._is_enabled:
            self._is_enabled = is_enabled
            self._enqueue_job(partial(self.pipeline.set_enabled, is_enabled))

    def drain_audio(self) -> None:
        self._enqueue_job(partial(self._events.post_threadsafe, RecognizerDrained()))

    def record_echo(self) -> None:
        self._enqueue_job(self.pipeline.record_echo_recognition)

    async def get_name_warnings(self, names: tuple[str, ...]) -> list[Message]:
        if self._loaded_model != self._config.model:
            self._unchecked_names = names
            return []
        future: Future[list[Message]] = Future()
        future.set_running_or_notify_cancel()

        def check_names() -> None:
            warnings: list[Message] = []
            try:
                warnings = self._check_names(names)
            finally:
                future.set_result(warnings)

        self._enqueue_job(check_names)
        return await asyncio.wrap_future(future)

    def get_level_warning(self) -> Message | None:
        warning = self.pipeline.level_meter.get_warning()
        self._enqueue_job(self.pipeline.reset_level)
        return warning

    def reset_echo_state(self) -> None:
        """Call this after a device opens, since each device has its own echo path."""
        self._enqueue_job(partial(self.pipeline.reset_echo_state, headphones=self._config.settings.headphones))

    def discard_utterance(self) -> None:
        """Call this after a gap in the microphone's audio."""
        self._enqueue_job(self.pipeline.discard_utterance)

    def add_microphone_block(self, block: Samples, rate: int) -> None:
        with self._lock:
            self._batch.append(partial(self.pipeline.buffer_microphone_block, block, rate))
            self._microphone_block_count += 1
            self._unpaired_block_count = 0
            if self._microphone_block_count >= self.pipeline.batch_size:
                self._flush_batch()

    def add_playback_block(self, block: Samples, rate: int, has_speech: bool) -> None:
        with self._lock:
            self._unpaired_block_count += 1
            if self._unpaired_block_count < MAX_UNPAIRED_BLOCKS:
                self._batch.append(partial(self.pipeline.add_playback_block, block, rate, has_speech))

    def _enqueue_job(self, job: Job) -> None:
        """Run `job` after all audio received so far."""
        with self._lock:
            self._flush_batch()
            self._submit_job(partial(self._run_job, job))

    def _flush_batch(self) -> None:
        batch, self._batch, self._microphone_block_count = self._batch, [], 0
        if batch and self._queued_block_count < MAX_QUEUED_BLOCKS:
            self._queued_block_count += len(batch)
            self._submit_job(partial(self._run_job, partial(self._process_batch, batch)))

    # The methods below run in jobs.

    def _run_job(self, job: Job) -> None:
        try:
            job()
        except Exception:  # Vosk raises nothing narrower.
            _log.exception("The recognizer failed")
            self._restart_transcriber()

    def _process_batch(self, batch: list[Job]) -> None:
        with self._lock:
            self._queued_block_count -= len(batch)
        for add_block in batch:
            add_block()
        self.pipeline.transcribe_pending()

    def _create_transcriber(self) -> None:
        try:
            if model := self._loaded_model:
                self.pipeline.load_model(self._get_engine() if self._get_engine else model)
        except Exception as error:
            _log.exception("The speech model failed to load: %s", self._loaded_model)
            is_explained = isinstance(error, PlayerError)
            reason = Message.from_text(str(error)) if is_explained else format_sentence("devices.model_failed")
            self._events.post_threadsafe(RecognizerFailed(reason))

    def _restart_transcriber(self) -> None:
        self._restart_count += 1
        self.pipeline.transcriber = None
        self.pipeline.discard_utterance()
        if self._loaded_model is None or self._restart_count > MAX_RESTARTS:
            self._events.post_threadsafe(RecognizerFailed(format_sentence("devices.model_failed")))
        else:
            self._events.post_threadsafe(NoticeRaised(format_sentence("devices.hearing_restarted")))
            self._create_transcriber()

    def _check_names(self, names: tuple[str, ...]) -> list[Message]:
        return self.pipeline.transcriber.check_player_names(names) if self.pipeline.transcriber else []

    def _post_name_warnings(self, names: tuple[str, ...]) -> None:
        for warning in self._check_names(names):
            self._events.post_threadsafe(NoticeRaised(warning))

    def _post_pipeline_event(self, event: PipelineEvent) -> None:
        match event:
            case SpeechActivity():
                self._events.post_threadsafe(event)
            case PipelineNotice(message):
                self._events.post_threadsafe(NoticeRaised(message))
            case hearing:
                self._events.post_threadsafe(SpeechRecognized(hearing))
