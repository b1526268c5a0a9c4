"""Serves a build of the standalone web app, and drives it in Chromium, for tests and benchmarks."""

import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from playwright.sync_api import Browser, expect

from scripts.simulation.browser import PHONE, TIMEOUT_MS, BrowserClient
from scripts.simulation.speech import RATE, generate_silence, synthesize_speech
from voice_literature.rules.match import Match
from voice_literature.rules.record import parse_match

PATH_PREFIX = "/games/fish/"
_IN_TRANSACTION = """(argument) => new Promise((resolve) => {
  const opening = indexedDB.open("voice-literature PREFIX", 1);
  opening.onupgradeneeded = () => {
    opening.result.createObjectStore("files", {keyPath: "path"});
    opening.result.createObjectStore("owner");
  };
  opening.onsuccess = () => {
    const transaction = opening.result.transaction("files", "readwrite");
    const files = transaction.objectStore("files");
    BODY
    const stored = files.getAll();
    transaction.oncomplete = () => {
      opening.result.close();
      resolve(Object.fromEntries(stored.result.map((file) => [file.path, new TextDecoder().decode(file.content)])));
    };
  };
})""".replace("PREFIX", PATH_PREFIX)
_READ_FILES = _IN_TRANSACTION.replace("BODY", "")
WRITE_FILES = _IN_TRANSACTION.replace(
    "BODY",
    """for (const [path, text] of Object.entries(argument)) {
      files.put({path, content: new TextEncoder().encode(text), modifiedMs: Date.now()});
    }""",
)

FAKE_VOICES = """(() => {
  // A headless browser has no voices. These log their text, and finish at once unless `isSpeechHeld`.
  const voices = [
    {name: "Cloud", lang: "en-US", localService: false, default: true},
    {name: "Samantha", lang: "en-US", localService: true, default: false},
  ];
  let queue = [], timer = 0;
  const speakNext = () => {
    timer = setTimeout(() => {
      if (window.isSpeechHeld) return speakNext();
      const utterance = queue.shift();
      if (queue.length) speakNext();
      utterance.onend?.();
    }, 5);
  };
  const synthesis = Object.assign(new EventTarget(), {
    getVoices: () => voices,
    speak(utterance) {
      if (!utterance.text) return;
      window.spoken.push({text: utterance.text, voice: utterance.voice.name, time: performance.now()});
      if (queue.push(utterance) === 1) speakNext();
    },
    cancel() {
      clearTimeout(timer);
      window.cancelCount += 1;
      queue = [];
    },
  });
  Object.assign(window, {spoken: [], isSpeechHeld: false, cancelCount: 0});
  Object.defineProperty(window, "speechSynthesis", {value: synthesis});
  window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
})();"""


class FileServer(ThreadingHTTPServer):
    """Serves `directory` on loopback under `PATH_PREFIX`, with no compression and no special headers."""

    def __init__(self, directory: Path) -> None:
        super().__init__(("127.0.0.1", 0), partial(_PrefixHandler, directory=directory))
        self.url = f"http://127.0.0.1:{self.server_port}{PATH_PREFIX}"
        self.requests: list[tuple[str, int]] = []
        """The path and the body size of each response."""
        self.overrides: dict[str, bytes | None] = {}
        """Content by path, which replaces the file. None gives a 404."""
        self.can_respond = threading.Event()
        """While it is clear, every request stalls."""
        self.can_respond.set()

    def handle_error(self, request: object, client_address: object) -> None:
        """Ignore the connections that a closing browser resets."""


class _PrefixHandler(SimpleHTTPRequestHandler):
    server: FileServer

    def do_GET(self) -> None:
        self.server.can_respond.wait()
        path = self.path.partition("?")[0].removeprefix(PATH_PREFIX) or "index.html"
        try:
            with open(self.translate_path(path), "rb") as file:  # noqa: PTH123
                content = self.server.overrides.get(path, file.read())
        except OSError:
            content = None
        if content is None or not self.path.startswith(PATH_PREFIX):
            self.server.requests.append((self.path, 0))
            self.send_error(404)
            return
        self.server.requests.append((path, len(content)))
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serve_directory(directory: Path) -> Iterator[FileServer]:
    """Yield a running `FileServer`."""
    with FileServer(directory) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class AppClient(BrowserClient):
    """A phone with the app open. `files` maps paths in its data directory to their initial text."""

    def __init__(
        self,
        browser: Browser,
        url: str,
        *,
        files: dict[str, str] | None = None,
        script: str = FAKE_VOICES,
        **options: Any,
    ) -> None:
        self.url = url
        super().__init__(browser, f"{url}notices.txt", script=script, **PHONE | options)
        self.page.evaluate(WRITE_FILES, files or {})
        self.page.goto(url)

    @property
    def spoken_texts(self) -> list[str]:
        return list(self.page.evaluate("spoken.map(({text}) => text)"))

    def read_files(self) -> dict[str, str]:
        """Return the text of each file that IndexedDB has committed, by path."""
        return dict(self.page.evaluate(_READ_FILES))

    def read_match(self) -> Match:
        """Return the only stored game, finished or not."""
        (text,) = (text for path, text in self.read_files().items() if path.startswith("games/"))
        return parse_match(json.loads(text))

    def open_microphone(self) -> None:
        """Agree to the model's download, and wait until the game listens."""
        self.get_button("Use the microphone").click()
        self.get_button("Open the microphone").click()
        expect(self.get_button("Hands-free")).to_be_visible(timeout=4 * TIMEOUT_MS)


def create_files(record: Mapping[str, object] | None = None, **settings: object) -> dict[str, str]:
    """Return the files of a player past the first run, with `settings` and the saved game `record`."""
    lines = (f"{name} = {json.dumps(value)}\n" for name, value in ({"welcomed": True} | settings).items())
    return {"settings.toml": "".join(lines)} | ({"games/game.json": json.dumps(record)} if record else {})


def write_microphone_file(path: Path, *parts: str | float) -> None:
    """Write `parts`, each a text to say or seconds of silence, as the fake microphone's WAV file."""
    sounds = [synthesize_speech(part) if isinstance(part, str) else generate_silence(part) for part in parts]
    sound = np.concatenate(sounds)
    soundfile.write(path, (sound / 2 + np.random.default_rng(0).normal(0, 10, len(sound))).astype(np.int16), RATE)
