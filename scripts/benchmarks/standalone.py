"""The standalone web app's size, speed, memory and hearing, beside the served page and the desktop's recognizer.

It needs Linux, Chromium, flite and an otherwise idle machine. VOICE_LITERATURE_MODEL names the speech model.
"""

import base64
import inspect
import pickle
import tempfile
import threading
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import Browser, expect

from scripts.benchmarks.hearing_trials import TrialGenerator
from scripts.benchmarks.latency import print_percentiles
from scripts.benchmarks.page import TIMING_SCRIPT, serve_game, wait_for_paint
from scripts.benchmarks.standalone_memory import measure_session_memory
from scripts.simulation.browser import PHONE, BrowserClient, get_fake_microphone_flags, launch_chromium, list_renderers
from scripts.simulation.corpus import RecognitionOutcome, classify_outcome
from scripts.simulation.sound_card import AUDIBLE_PEAK
from scripts.simulation.speech import Pcm, get_model_directory
from scripts.simulation.spoken_game import HANDS, HITS, NAMES, RECORD
from scripts.simulation.web_app import (
    FAKE_VOICES,
    AppClient,
    FileServer,
    create_files,
    serve_directory,
    write_microphone_file,
)
from scripts.web_app.site import build_site
from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.nlu.intents import Context, Hearing

SETTINGS: dict[str, Any] = {"cue_volume": 0, "rate": 400, "headphones": True}
THROTTLE_PERIOD_SECONDS = 0.008
WORKER_TIMING_SCRIPT = f"""
const postMessage = Worker.prototype.postMessage;
Worker.prototype.postMessage = function (frame) {{
  window.gameWorker = this;
  if (frame instanceof ArrayBuffer && new Int16Array(frame, 4).some((sample) => sample > {AUDIBLE_PEAK})) {{
    if (now() - lastWord > 1) times.asked++;
    lastWord = now();
  }}
  postMessage.call(this, frame);
}};
const speak = speechSynthesis.speak;
speechSynthesis.speak = (utterance) => {{
  if (times.asked) times.answers[times.asked] ??= now() - lastWord;
  speak(utterance);
}};
"""
START_PYODIDE_SCRIPT = """async ([model, source]) => {
  const {loadSpeechEngine} = await import(new URL("speech-engine.js", location.href));
  self.python = await (await import(new URL("python.js", location.href))).startPython({});
  python.globals.set("engine", await loadSpeechEngine(model, () => {}));
  python.runPython(source);
}"""
PYODIDE_SOURCE = """
import base64, pickle
from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.frontends.standalone.speech_engine import WasmSpeechEngine
transcriber = Transcriber(WasmSpeechEngine(engine))

def transcribe_pickled(encoded):
    hearings = transcribe_clip(transcriber, *pickle.loads(base64.b64decode(encoded)))
    return base64.b64encode(pickle.dumps(hearings)).decode()
"""


def transcribe_clip(transcriber: Transcriber, context: Context, samples: Pcm) -> list[Hearing]:
    """Return the hearings of `samples`, fed in 20 ms blocks. Its source also runs in Pyodide."""
    transcriber.listen_for(context)
    transcriber.reset()
    blocks = (samples[start : start + 320] for start in range(0, len(samples), 320))
    return [*(hearing for block in blocks for hearing in transcriber.feed(block)), *transcriber.flush()]


@contextmanager
def throttle_renderers(factor: int) -> Iterator[None]:
    """Run the tabs' processes for 1/`factor` of each period. DevTools' throttling would not slow a worker."""
    is_stopped, renderers = threading.Event(), list_renderers(psutil.Process())

    def run_duty_cycle() -> None:
        while factor > 1 and not is_stopped.wait(THROTTLE_PERIOD_SECONDS / factor):
            for action, seconds in (("suspend", THROTTLE_PERIOD_SECONDS * (1 - 1 / factor)), ("resume", 0)):
                for process in renderers:
                    with suppress(psutil.Error):
                        getattr(process, action)()
                time.sleep(seconds)

    thread = threading.Thread(target=run_duty_cycle)
    thread.start()
    try:
        yield
    finally:
        is_stopped.set()
        thread.join()


@contextmanager
def open_standalone(browser: Browser, server: FileServer) -> Iterator[AppClient]:
    app = AppClient(
        browser,
        server.url,
        files=create_files(RECORD, **SETTINGS),
        script=FAKE_VOICES + TIMING_SCRIPT + WORKER_TIMING_SCRIPT,
    )
    app.get_button("Continue").click()
    app.expect_message("Your turn")
    yield app
    app.context.close()


@contextmanager
def open_served(browser: Browser, _server: FileServer) -> Iterator[BrowserClient]:
    with serve_game(**SETTINGS) as (url, _):
        client = BrowserClient(browser, url, script=TIMING_SCRIPT, **PHONE)
        client.expect_message("Your turn")
        yield client
        client.context.close()


def iter_clients(browser: Browser, server: FileServer, options: Namespace) -> Iterator[tuple[str, BrowserClient, int]]:
    """Yield a title and a client at the table, for each page at each throttling factor."""
    for factor in options.throttle:
        for name, open_client in (("standalone", open_standalone), ("served", open_served)):
            with open_client(browser, server) as client:
                yield f"{name}, throttled {factor} times", client, factor


def measure_start_and_tap(browser: Browser, server: FileServer, options: Namespace) -> None:
    for title, client, factor in iter_clients(browser, server, options):
        if byte_count := sum(size for _, size in server.requests):
            print(f"Downloaded before play by touch: {byte_count / 1e6:.1f} MB.", flush=True)
        taps, starts = [], []
        with throttle_renderers(factor):
            for _, move in HITS[: options.asks]:
                client.page.locator(f"#card-{move['ask']}").tap()
                client.get_button(NAMES[move["of"]]).tap()
                time.sleep(0.3 * factor)
                tap_time = client.page.evaluate("times.tap")
                taps.append(wait_for_paint(client, tap_time) - tap_time)
            for _ in range(options.starts):
                client.page.reload()
                start_time = client.page.evaluate("performance.timeOrigin / 1000")
                starts.append(wait_for_paint(client, start_time) - start_time)
        print_percentiles(f"Tapped ask to answer drawn, {title}", taps)
        print_percentiles(f"Warm start to first message, {title}", starts)
        server.requests.clear()


def measure_spoken_ask(browser: Browser, server: FileServer, options: Namespace) -> None:
    """The time runs from the last word leaving the page to the request to play the answer."""
    for title, client, factor in iter_clients(browser, server, options):
        # A command that starts before the last one's answer would withdraw that ask.
        pause_seconds = 2.0 + factor
        parts: list[str | float] = [part for words, _ in HITS[: options.asks] for part in (words, pause_seconds)]
        write_microphone_file(options.microphone_file, 60)
        switch = client.get_button("Use the microphone")
        if isinstance(client, AppClient):
            client.open_microphone()
        else:
            switch.click()
        expect(client.get_button("Hands-free")).to_be_visible()
        client.send_line("score")
        time.sleep(2)
        switch.click()
        write_microphone_file(options.microphone_file, 1.5, *parts, 60)
        with throttle_renderers(factor):
            switch.click()
            client.page.wait_for_function("count => times.asked >= count", arg=options.asks, polling=500, timeout=0)
            time.sleep(pause_seconds + 1)
        answers = [seconds for seconds in client.page.evaluate("times.answers") if seconds is not None]
        hit_count = client.page.locator(".held").count() - len(HANDS[0])
        print_percentiles(f"Last word to answer, {title}", answers, f"{hit_count} of {options.asks} asks made.")


def measure_memory(_browser: Browser, server: FileServer, options: Namespace) -> None:
    for level in options.levels:
        measure_session_memory(server, options.site_directory, options.minutes, level)


def measure_hearing(browser: Browser, server: FileServer, options: Namespace) -> None:
    desktop, generator = Transcriber(get_model_directory()), TrialGenerator("test", options.clips, options.voices)
    with open_standalone(browser, server) as app:
        model = app.page.evaluate("JSON.parse(document.getElementById('build-info').textContent).model")
        (worker,) = app.page.workers
        worker.evaluate(START_PYODIDE_SCRIPT, [model, inspect.getsource(transcribe_clip) + PYODIDE_SOURCE])

        def transcribe_in_browser(*arguments: object) -> Any:
            encoded = base64.b64encode(pickle.dumps(arguments)).decode()
            result = worker.evaluate("encoded => python.globals.get('transcribe_pickled')(encoded)", encoded)
            return pickle.loads(base64.b64decode(result))

        engines: dict[str, Callable[..., list[Hearing]]] = {
            "standalone": transcribe_in_browser,
            "desktop": lambda *args: transcribe_clip(desktop, *args),
        }
        for condition in options.conditions:
            trials = list(getattr(generator, f"generate_{condition}_trials")())
            for name, transcribe in engines.items():
                outcomes = Counter(classify_outcome(t.case, transcribe(t.case.context, t.sound)) for t in trials)
                right, wrong = outcomes[RecognitionOutcome.RIGHT], outcomes[RecognitionOutcome.WRONG_MOVE]
                summary = f"{right / len(trials):.1%} right ({right} of {len(trials)}), {wrong} wrong moves"
                print(f"Hearing, {condition}, {name}: {summary}.", flush=True)


PARTS = {
    "tap": measure_start_and_tap,
    "spoken": measure_spoken_ask,
    "memory": measure_memory,
    "hearing": measure_hearing,
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="all by default")
    parser.add_argument("--throttle", type=int, nargs="+", default=(1, 4), help="factors by which to slow the tab")
    parser.add_argument("--asks", type=int, default=len(HITS), help="tapped, and spoken")
    parser.add_argument("--starts", type=int, default=5)
    parser.add_argument("--minutes", type=int, default=60, help="of audio before the memory is read")
    parser.add_argument("--levels", nargs="+", default=("strong", "expert"), help="of the bots, for the memory")
    parser.add_argument("--clips", type=int, default=300, help="for each condition")
    parser.add_argument("--conditions", nargs="+", default=("quiet", "kitchen"), help="rows of the hearing benchmark")
    parser.add_argument("--voices", nargs="+", default=(), help="by default, the hearing benchmark's test voices")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        options.microphone_file = Path(directory, "microphone.wav")
        options.site_directory = Path(directory, "site")
        build_site(options.site_directory, get_model_directory())
        with (
            serve_directory(options.site_directory) as server,
            launch_chromium(*get_fake_microphone_flags(options.microphone_file)) as browser,
        ):
            for name in options.parts or PARTS:
                PARTS[name](browser, server, options)


if __name__ == "__main__":
    main()
