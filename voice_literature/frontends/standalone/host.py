"""The JavaScript objects that `static/worker` passes to the game."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Literal, Protocol

import msgspec


class JsBuffer(Protocol):
    def to_bytes(self) -> bytes: ...


class JsRecognizer(Protocol):
    def accept_samples(self, samples: bytes) -> None:
        """`samples` are float32 on a 16-bit scale."""

    def set_max_alternatives(self, count: int) -> None: ...

    def get_partial_result(self) -> str: ...

    def get_final_result(self) -> str: ...

    def close(self) -> None: ...


class JsSpeechEngine(Protocol):
    silero_file: JsBuffer
    """The weights of the voice activity network."""

    def has_word(self, word: str) -> bool: ...

    def create_recognizer(self, rate: int, grammar_json: str) -> JsRecognizer: ...


class JsSocket(Protocol):
    state: Literal["connecting", "open", "closed", "lost"]

    def wait_for_event(self) -> Awaitable[None]:
        """Resolve at the next frame or change of `state`."""

    def pop_frame(self) -> str | None: ...

    def send(self, frame: str) -> None: ...

    def close(self) -> None: ...

    def abort(self) -> None: ...


class JsClub(Protocol):
    url: str

    def create_socket(self) -> JsSocket: ...


class WorkerHost(Protocol):
    """What is sent reaches the page in order, once the files written before it are durable."""

    is_evictable: bool
    """Safari erases this page's storage after a week without a visit."""
    invitation: str
    """The fragment of the page's URL: the token of a club's table, or empty."""
    has_model: bool
    model_download_bytes: int
    """0 if the speech model is already on this device."""

    def send_text(self, text: str) -> None: ...

    def send_audio(self, frame: bytes) -> None: ...

    def send_file(self, name: str, content: bytes) -> None:
        """The browser saves the file as a download."""

    def find_club(self) -> Awaitable[JsClub | None]:
        """Ask the app's own server whether it is a club. Raises if it cannot be reached."""

    def run_expert_job(self, job: bytes) -> Awaitable[JsBuffer]:
        """Call `expert_scheduler.run_pickled_job` in a second worker. Raises if that worker fails."""

    def load_speech_engine(self, on_progress: Callable[[int], None]) -> Awaitable[JsSpeechEngine | None]:
        """`on_progress` receives the size in bytes of each downloaded chunk. Return None if that is canceled."""

    def cancel_model_download(self) -> None:
        """Abort the download of `load_speech_engine`, if one is running."""


class WorkerConnection:
    """The `PageConnection` to the worker's own page, which is attached for the worker's whole life."""

    is_attached = True
    secure_url = None

    def __init__(self, host: WorkerHost) -> None:
        self.host = host

    def send(self, message: Mapping[str, object]) -> None:
        self.host.send_text(msgspec.json.encode(message).decode())
