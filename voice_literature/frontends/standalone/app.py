"""The game in a browser's worker. `static/worker/main.js` creates a `StandaloneApp` and calls its methods."""

import asyncio
import logging
import tempfile
from collections.abc import Iterable
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from voice_literature.app.context import AppContext
from voice_literature.app.first_run import run_initial_setup
from voice_literature.app.session import StartupConfig, create_session, run_session
from voice_literature.audio.speech_recognizer import PipelineRecognizer
from voice_literature.dialogue import events
from voice_literature.dialogue.platform import IoConfig, Platform
from voice_literature.errors import PlayerError
from voice_literature.frontends.standalone.expert_scheduler import ExpertScheduler
from voice_literature.frontends.standalone.host import JsBuffer, WorkerConnection, WorkerHost
from voice_literature.frontends.standalone.microphone import GatedMicrophone
from voice_literature.frontends.standalone.reader_filter import ReaderSpeechFilter
from voice_literature.frontends.standalone.speech_engine import WasmSpeechEngine
from voice_literature.frontends.standalone.synthesizer import DeviceSynthesizer
from voice_literature.frontends.web.page.frontend import PageFrontend
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.storage.download import DownloadProgress
from voice_literature.storage.pending_writes import set_uncommitted_paths

MODEL_PATH = Path("model")
"""Tells the core that a model exists. Its files are in Vosk's own file system."""
READER_DELAY_SECONDS, READER_SECONDS_PER_CHARACTER = 1.0, 0.06
"""An estimate of how long a screen reader takes to read a control's name and role."""


class StandaloneApp:
    """Wires one session to `host`. Files are in `VOICE_LITERATURE_HOME`, which the worker mirrors to IndexedDB."""

    def __init__(self, host: WorkerHost) -> None:
        self.is_storage_failing = False
        self._host = host
        self._startup = replace(StartupConfig.load_from_disk(), needs_model=False)
        self._engine: WasmSpeechEngine | None = None
        self._is_microphone_requested = False
        self._engine_task: asyncio.Task[None] | None = None
        self._events = events.EventQueue()
        self._connection = WorkerConnection(host)
        config = IoConfig(self._startup.settings, MODEL_PATH if host.has_model else None)
        self._reader_filter = ReaderSpeechFilter(
            self._events.post_threadsafe, self._can_hear_screen_reader, self._get_engine
        )
        recognizer = PipelineRecognizer(self._reader_filter, lambda job: job(), self._get_engine)
        self._microphone = GatedMicrophone(recognizer, self._reader_filter)
        self._synthesizer = DeviceSynthesizer(self._connection, self._events, config, self._microphone.set_mute)
        megabytes = round(host.model_download_bytes / 1e6)
        consent = format_sentence("standalone.model.offer", megabytes=megabytes) if megabytes else None
        self._frontend = PageFrontend(self._connection, self._events, config, self._microphone, consent)
        self._platform = Platform(config, self._events, self._frontend, recognizer, self._synthesizer)

    async def run(self) -> None:
        """Play until the player quits."""
        app = create_session(
            self._platform,
            self._startup.settings_file.save_changes,
            send_download=self._send_download,
            friends_activity=self._play_with_friends,
            schedule_bots=ExpertScheduler(self._host.run_expert_job).schedule_move,
        )
        self._frontend.on_attach()
        is_warning_due = self._host.is_evictable and not self._startup.settings.welcomed
        warning = format_sentence("standalone.label.evictable") if is_warning_due else None
        # An imported file is opened by its bare name, which messages then quote.
        with tempfile.TemporaryDirectory() as directory, chdir(directory):
            await run_session(
                app, self._startup, self._run_first_activity, join_messages(format_sentence("menu.title"), warning)
            )

    def receive_message(self, text: str) -> None:
        """Handle a `StandaloneRequest` of messages.d.ts, or forward a request of the shared page."""
        message: dict[str, Any] = msgspec.json.decode(text)
        match message:
            case {"type": "voices", "names": names}:
                self._synthesizer.set_voices(names)
            case {"type": "spoken", "id": utterance_id, "ok": is_complete}:
                self._synthesizer.on_speech_ended(utterance_id, is_complete=is_complete)
            case {"type": "focused", "length": length}:
                if self._can_hear_screen_reader():
                    self._microphone.extend_mute(READER_DELAY_SECONDS + READER_SECONDS_PER_CHARACTER * length)
            case {"type": "page_text", "paragraphs": paragraphs, "names": names_by_role}:
                self._reader_filter.set_page_text(paragraphs, names_by_role)
            case {"type": "export_backup"}:
                self._events.post(events.ButtonPressed(Intent(IntentKind.EXPORT_BACKUP)))
            case {"type": "microphone", "state": state}:
                self._set_microphone_state(state)
            case _:
                self._frontend.on_message(message)

    def receive_audio(self, frame: JsBuffer) -> None:
        self._frontend.on_audio(frame.to_bytes())

    def receive_file(self, name: str, content: JsBuffer) -> None:
        """Import the backup that the player chose."""
        path = Path(Path(name).name)
        path.write_bytes(content.to_bytes())
        self._events.post(events.ButtonPressed(Intent(IntentKind.IMPORT_BACKUP, text=str(path))))

    def report_storage_failure(self, paths: Iterable[str], is_full: bool) -> None:
        """Record that `paths` exist only in memory, and tell the player once."""
        set_uncommitted_paths(map(Path, paths))
        if not self.is_storage_failing:
            self.is_storage_failing = True
            self._post_notice("standalone.storage.no_space" if is_full else "standalone.storage.failing")

    def report_storage_recovery(self) -> None:
        self.is_storage_failing = False
        set_uncommitted_paths(())
        self._post_notice("standalone.storage.recovered")

    async def _run_first_activity(self, app: AppContext) -> Intent | None:
        if not self._host.invitation:
            return await run_initial_setup(app)
        try:
            return await self._play_with_friends(app, None)
        except PlayerError as error:
            await app.dialogue.send_message(Message.from_text(str(error)))
            return None

    async def _play_with_friends(self, app: AppContext, intent: Intent | None) -> Intent | None:
        from voice_literature.frontends.standalone.club import play_at_club

        return await play_at_club(self._host, app, intent)

    def _can_hear_screen_reader(self) -> bool:
        config = self._synthesizer.config
        return config.listening == "open" and not config.settings.headphones

    def _set_microphone_state(self, state: str) -> None:
        """Forward `state` to the front end. An opening is forwarded only once the speech engine has loaded."""
        self._is_microphone_requested = state == "open"
        if not self._is_microphone_requested:
            self._host.cancel_model_download()
        if not self._is_microphone_requested or self._engine or self._synthesizer.config.listening == "off":
            self._frontend.on_message({"type": "microphone", "state": state})
        elif not self._host.has_model:
            self._refuse_microphone("standalone.model.absent")
        elif not self._engine_task or self._engine_task.done():
            self._engine_task = asyncio.create_task(self._load_engine())

    async def _load_engine(self) -> None:
        byte_count = self._host.model_download_bytes
        if byte_count:
            self._post_notice("standalone.model.started")
        progress = DownloadProgress(
            byte_count, lambda percent: self._post_notice("menu.model.progress", percent=percent)
        )
        try:
            engine = await self._host.load_speech_engine(progress.add_bytes)
        except Exception:  # Pyodide's JsException, which cannot be imported elsewhere.
            logging.getLogger(__name__).exception("The speech engine failed to load")
            self._refuse_microphone("standalone.model.failed")
            return
        if engine is None:
            self._refuse_microphone("standalone.model.canceled")
            return
        self._engine = WasmSpeechEngine(engine)
        if self._is_microphone_requested:
            self._set_microphone_state("open")
            if byte_count:
                self._post_notice("standalone.model.ready")

    def _send_download(self, path: Path) -> None:
        self._host.send_file(path.name, path.read_bytes())

    def _get_engine(self) -> WasmSpeechEngine:
        assert self._engine
        return self._engine

    def _refuse_microphone(self, message_key: str) -> None:
        self._connection.send({"type": "close_microphone"})
        self._post_notice(message_key)

    def _post_notice(self, message_key: str, **fields: object) -> None:
        self._events.post(events.NoticeRaised(format_sentence(message_key, **fields)))
