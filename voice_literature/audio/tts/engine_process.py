"""The parent side of the pipe to a speech engine subprocess. See `worker_protocol`."""

import io
import json
import logging
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

import soundfile

from voice_literature.audio.device_errors import DeviceError
from voice_literature.audio.samples import Pcm
from voice_literature.nlg.messages import format_device_error
from voice_literature.resources import PACKAGE_DIRECTORY, WORKER_FLAG

START_TIMEOUT_SECONDS = 20.0
"""Windows generates its speech bindings on the first start, which is slow."""
MAX_LOGGED_LINES = 60
"""Per child process, from its standard error."""
_MAX_LINE_LENGTH = 300
_ENGINE_ERRORS = (OSError, ValueError, soundfile.SoundFileError)
_log = logging.getLogger(__name__)


class SynthesizedSpeech(NamedTuple):
    pcm: Pcm
    sample_rate: int
    words_per_minute: float


def build_worker_command(name: str) -> tuple[str, ...]:
    """Return the command line that runs the worker module `name` of this package."""
    if getattr(sys, "frozen", False):
        return sys.executable, WORKER_FLAG, name
    return sys.executable, "-P", "-m", f"{__package__}.{name}"


class EngineProcess:
    """A speech engine subprocess, restarted if it hangs or crashes.

    `list_voices` and `synthesize_text` block, and raise `DeviceError` if a new process also fails.
    """

    def __init__(self, command: Sequence[str], render_timeout: float) -> None:
        self.restart_count = 0
        self.known_voices: list[str] | None = None
        self._command = command
        self._render_timeout = render_timeout
        self._directory = tempfile.TemporaryDirectory(prefix="voice-literature-", ignore_cleanup_errors=True)
        self._lock = threading.Lock()
        self._closed = False
        self._child: subprocess.Popen[bytes] | None = None
        self._stderr_thread: threading.Thread | None = None
        self._text = ""

    @property
    def process_id(self) -> int | None:
        return self._child.pid if self._child else None

    def list_voices(self) -> list[str]:
        if (known := self.known_voices) is not None:
            return known
        with self._lock:
            try:
                return self._ensure_started()
            except _ENGINE_ERRORS:
                self._terminate_child()
                raise DeviceError(format_device_error("voice.missing")) from None

    def synthesize_text(self, text: str, rate: int, voice: str) -> SynthesizedSpeech:
        request = json.dumps({"text": text, "rate": rate, "voice": voice}) + "\n"
        with self._lock:
            self._text = text
            for is_retry in (False, True):
                try:
                    self._ensure_started()
                    audio, spoken_rate = self._send_request(request, self._render_timeout)
                    pcm, sample_rate = soundfile.read(io.BytesIO(audio), dtype="int16", always_2d=True)
                except _ENGINE_ERRORS:
                    self._terminate_child()
                else:
                    self.restart_count += is_retry
                    return SynthesizedSpeech(pcm[:, 0], sample_rate, spoken_rate or rate)
        raise DeviceError(format_device_error("voice.missing"))

    def close(self) -> None:
        self._closed = True
        if child := self._child:
            child.kill()
        with self._lock:
            self._terminate_child()
        self._directory.cleanup()

    def _ensure_started(self) -> list[str]:
        if self._closed:
            raise ValueError("The engine process is closed")
        if self.known_voices is None:
            Path(self._directory.name).mkdir(mode=0o700, exist_ok=True)
            child = self._child = _spawn_worker([*self._command, self._directory.name])
            errors, child.stderr = child.stderr, None
            self._stderr_thread = threading.Thread(
                target=self._log_errors, args=(errors,), name="engine errors", daemon=True
            )
            self._stderr_thread.start()
            self.known_voices = list(json.loads(self._send_request("", START_TIMEOUT_SECONDS)[0]))
        return self.known_voices

    def _send_request(self, request: str, timeout: float) -> tuple[bytes, float | None]:
        """Return the reply to `request`.

        After `timeout` seconds the child is killed, the only portable way to end the read.
        """
        child = self._child
        assert child and child.stdin and child.stdout
        timer = threading.Timer(timeout, child.kill)
        timer.daemon = True
        timer.start()
        try:
            child.stdin.write(request.encode())
            child.stdin.flush()
            length, *rate = child.stdout.readline().split()
            reply = child.stdout.read(int(length))
        finally:
            timer.cancel()
        if len(reply) < int(length):
            raise ValueError(f"Truncated reply: {len(reply)} of {int(length)} bytes")
        return reply, float(rate[0]) if rate else None

    def _log_errors(self, errors: IO[bytes]) -> None:
        """Log the child's stderr, except lines that quote the spoken text, which may be a question."""
        with errors:
            for count, raw in enumerate(iter(lambda: errors.readline(_MAX_LINE_LENGTH), b"")):
                line = raw.decode(errors="replace").rstrip()
                if line and count < MAX_LOGGED_LINES and not _has_quotation(line, self._text):
                    _log.warning("The speech engine wrote: %s", line)

    def _terminate_child(self) -> None:
        child, self._child, self.known_voices = self._child, None, None
        if child:
            # Give a failing child time to write its error.
            if self._stderr_thread and not self._closed:
                self._stderr_thread.join(0.5)
            with suppress(OSError), child:
                child.kill()


def _has_quotation(line: str, text: str) -> bool:
    """Return whether `line` contains two consecutive words of `text`."""
    words = text.split()
    return any(" ".join(words[index : index + 2]) in line for index in range(len(words) - 1))


def _spawn_worker(command: Sequence[str]) -> subprocess.Popen[bytes]:
    """Start `command` in a new session, so that Ctrl+C reaches only the game."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW
    environment = dict(os.environ)
    # An uninstalled checkout is not on the child's import path.
    if (PACKAGE_DIRECTORY.parent / "pyproject.toml").is_file():
        paths = (str(PACKAGE_DIRECTORY.parent), environment.get("PYTHONPATH"))
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment,
        start_new_session=True,
        creationflags=flags,
    )
