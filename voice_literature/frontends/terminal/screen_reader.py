"""Screen reader detection and direct speech and braille output."""

import logging
import os
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

import psutil

from voice_literature.nlg.messages import Message, MessageStyle
from voice_literature.rules.names import sanitize_text
from voice_literature.settings.schema import Settings

if TYPE_CHECKING:
    import prism

READER_VARIABLE = "VOICE_LITERATURE_READER"
"""Environment variable that overrides detection with a reader's name or `none`."""
READER_PROCESS_NAMES = {
    "nvda": "NVDA",
    "jfw": "JAWS",
    "narrator": "Narrator",
    "voiceover": "VoiceOver",
    "orca": "Orca",
    "fenrir": "Fenrir",
    "espeakup": "Speakup",
}
DIRECT_OUTPUT_READERS = ("NVDA", "JAWS", "Orca")
"""Other readers get printed lines; VoiceOver, for example, accepts messages only from a window."""
SPEECH_DISPATCHER = "Speech Dispatcher"
RETRY_SECONDS = 5.0
_CANCEL_SETTLE_SECONDS = 0.05
_log = logging.getLogger(__name__)


def detect_screen_reader(programs: Mapping[str, str] = READER_PROCESS_NAMES) -> str | None:
    """Return the name of the running screen reader, or None."""
    if override := sanitize_text(os.environ.get(READER_VARIABLE, ""))[:40]:
        canonical_names = {name.lower(): name for name in programs.values()}
        return None if override.lower() == "none" else canonical_names.get(override.lower(), override)
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            name = programs.get(process.name().lower().removesuffix(".exe"))
            if name and _is_current_user_process(process):
                return name
    return None


def is_extra_installed() -> bool:
    return find_spec("prism") is not None


def find_extra_import_error() -> str | None:
    """Return why the `reader` extra can't be imported, or None if it can."""
    try:
        import_module("prism")
    except (ImportError, OSError) as error:
        return str(error)
    return None


class ScreenReaderClient:
    """Speech and braille through the `reader` extra. Not thread-safe.

    Without a running reader it uses Speech Dispatcher, so call `speak_message` only if the player chose reader output.
    """

    def __init__(self) -> None:
        self.running_name = detect_screen_reader()
        self._context: prism.Context | None = None
        self._backend: prism.Backend | None = None
        self._next_retry_time = 0.0

    def connect_backend(self) -> str | None:
        """Return the backend's name, or None if messages must be printed."""
        if self._backend is None and time.monotonic() >= self._next_retry_time:
            self._backend = self._open_backend()
            self._next_retry_time = 0.0 if self._backend else time.monotonic() + RETRY_SECONDS
        return self._backend.name if self._backend else None

    def speak_message(self, message: Message, settings: Settings) -> bool:
        """Queue `message` for speech and braille. Return False if it must be printed instead."""
        in_braille = settings.style is MessageStyle.BRAILLE
        # Direct messages appear in braille only briefly, on one line; printed lines persist.
        if message.print_only or (in_braille and self.running_name in DIRECT_OUTPUT_READERS):
            return False
        text = sanitize_text(message.get_text(MessageStyle.BRIEF if in_braille else settings.style))
        # The retry reconnects, which NVDA requires after a restart.
        return not text or self._send_text(text) or self._send_text(text)

    def stop(self) -> None:
        """Stop speech and discard queued messages."""
        if self._backend is None:
            return
        if self._backend.name == SPEECH_DISPATCHER:
            _clear_dispatcher_queue()
        with suppress(_get_prism_error_type()):
            self._backend.stop()

    def close(self) -> None:
        self._backend = None
        self._context = None

    def _send_text(self, text: str) -> bool:
        self.connect_backend()
        if self._backend is None:
            return False
        try:
            self._backend.speak(text)
        except _get_prism_error_type():
            _log.exception("The screen reader refused a message.")
            self._backend = None
            return False
        if self._backend.features.supports_braille:
            with suppress(_get_prism_error_type()):
                self._backend.braille(text)
        return True

    def _open_backend(self) -> prism.Backend | None:
        backend_name = self.running_name or SPEECH_DISPATCHER
        if backend_name not in (*DIRECT_OUTPUT_READERS, SPEECH_DISPATCHER):
            return None
        try:
            import prism
        except ImportError, OSError:
            return None
        try:
            self._context = self._context or prism.Context()
            backend = self._context.create(self._context.id_of(backend_name))
        except prism.PrismError, KeyError, ValueError, RuntimeError:
            return None
        return backend if backend.features.is_supported_at_runtime else None


def _clear_dispatcher_queue() -> None:
    """Cancel Speech Dispatcher's queue, since prism stops only the current message."""
    with suppress(OSError, subprocess.SubprocessError):
        subprocess.run(["spd-say", "--cancel"], input=b"", capture_output=True, timeout=2)
    # One message may start while the queue is cleared; wait so that it can be stopped.
    time.sleep(_CANCEL_SETTLE_SECONDS)


def _get_prism_error_type() -> type[Exception]:
    import prism

    error: type[Exception] = prism.PrismError
    return error


def _is_current_user_process(process: psutil.Process) -> bool:
    """Exclude the login screen's and other users' readers. Console readers run as root."""
    if sys.platform == "win32":
        return True
    return process.uids().real in (os.getuid(), 0) and process.status() != psutil.STATUS_ZOMBIE
