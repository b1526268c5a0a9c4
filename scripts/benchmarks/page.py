"""How quickly the page loads and answers, beside the terminal, and at a table of sixteen.

It needs Linux, Chromium, PulseAudio, flite and an otherwise idle machine. VOICE_LITERATURE_MODEL
names the speech model. The browsers share the machine with the game, and take from its time.
"""

import json
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import soundfile
from playwright.sync_api import Browser, expect

from scripts.benchmarks.latency import get_arrival_time, print_percentiles, synthesize_trimmed, wait_for_response
from scripts.simulation.browser import (
    PHONE,
    BrowserClient,
    PipedGameProcess,
    get_fake_microphone_flags,
    launch_chromium,
    write_settings,
)
from scripts.simulation.sound_card import AUDIBLE_PEAK, RATE, LiveRecording, VirtualSoundCard
from scripts.simulation.speech import generate_silence
from scripts.simulation.spoken_game import HITS, NAMES, RECORD, launch_spoken_game

GUEST_NAMES = "Ada Ben Cora Dev Eli Fay Gus Ivy Kit Lee Max Nia Pam Roy Sam".split()  # noqa: SIM905
MICROPHONE_COUNT = 6
QUESTION = "how many cards does Omar have"
TIMING_SCRIPT = f"""
const now = () => (performance.timeOrigin + performance.now()) / 1000;
window.times = {{ tap: 0, painted: [], answers: [], asked: 0 }};
addEventListener("click", (event) => {{
  times.tap = (performance.timeOrigin + event.timeStamp) / 1000;
}}, true);
new MutationObserver((changes) => {{
  const added = changes.flatMap((change) => [...change.addedNodes]);
  if (!times.table && document.querySelector(".hand")) {{
    requestAnimationFrame(() => setTimeout(() => (times.table ??= now())));
  }}
  if (!added.some((node) => node.matches?.(".message"))) return;
  requestAnimationFrame(() => setTimeout(() => times.painted.push(now())));
}}).observe(document, {{ childList: true, subtree: true }});

let lastWord = 0;
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (frame) {{
  if (typeof frame !== "string") {{
    const pcm = new Int16Array(frame.buffer);
    const microphone = pcm.subarray(2, 2 + (pcm.length - 2) / pcm[1]);
    if (microphone.some((sample) => sample > {AUDIBLE_PEAK})) {{
      if (now() - lastWord > 1) times.asked++;
      lastWord = now();
    }}
  }}
  send.call(this, frame);
}};
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when) {{
  const isWords = when !== undefined;
  if (isWords && times.asked) times.answers[times.asked] ??= now() - lastWord;
  start.call(this, when);
}};
"""


@contextmanager
def create_home(**settings: object) -> Iterator[Path]:
    """Yield a home directory with `settings`, and `RECORD` as game.json."""
    with tempfile.TemporaryDirectory() as directory:
        home = Path(directory)
        write_settings(home, **settings)
        (home / "game.json").write_text(json.dumps(RECORD), encoding="utf-8")
        yield home


@contextmanager
def serve_game(**settings: object) -> Iterator[tuple[str, Path]]:
    """Yield the page's URL and the path of the game file."""
    with (
        create_home(**settings) as home,
        PipedGameProcess(home, "web", "--no-browser", "--game", home / "game.json") as terminal,
    ):
        yield terminal.wait_for_output("Open: "), home / "game.json"


def wait_for_paint(client: BrowserClient, timestamp: float) -> float:
    """Return the paint time of the first message after `timestamp`."""
    first = "moment => times.painted.find((time) => time > moment)"
    return float(client.page.wait_for_function(first, arg=timestamp, polling=100).json_value())


def measure_page_load(_options: Namespace) -> None:
    paint_times, message_times = [], []
    with serve_game() as (url, _), launch_chromium() as browser:
        for _ in range(10):
            client = BrowserClient(browser, url, script=TIMING_SCRIPT, **PHONE)
            start_time = client.page.evaluate("performance.timeOrigin / 1000")
            message_times.append(wait_for_paint(client, start_time) - start_time)
            paint_times.append(client.page.evaluate("times.table") - start_time)
            files = client.page.evaluate(
                "performance.getEntries().filter((e) => e.transferSize).map((e) => e.toJSON())"
            )
            client.context.close()
    print_percentiles("Opening the link to the table drawn, with nothing cached", paint_times)
    print_percentiles("Opening the link to the first message", message_times)
    sent, decoded_bytes = (sum(file[size] for file in files) for size in ("transferSize", "decodedBodySize"))
    print(
        f"The page: {len(files)} files, {sent / 1000:.0f} KB sent, {decoded_bytes / 1000:.0f} KB unpacked.", flush=True
    )


def measure_tap_latency(_options: Namespace) -> None:
    taps, lines = [], []
    with serve_game() as (url, _), launch_chromium() as browser:
        client = BrowserClient(browser, url, script=TIMING_SCRIPT, **PHONE)
        for _, move in HITS:
            client.page.locator(f"#card-{move['ask']}").tap()
            client.get_button(NAMES[move["of"]]).tap()
            time.sleep(0.3)
            tap_time = client.page.evaluate("times.tap")
            taps.append(wait_for_paint(client, tap_time) - tap_time)
            expect(client.page.locator(f".held #card-{move['ask']}")).to_be_visible()
    with create_home() as home, PipedGameProcess(home, "play", "--text", "--game", home / "game.json") as game:
        game.wait_for_output("Your turn")
        for words, _ in HITS:
            start_time = time.monotonic()
            game.send_line(words)
            game.wait_for_output(": yes")
            lines.append(time.monotonic() - start_time)
    print_percentiles("The tap that makes an ask, to its answer drawn", taps)
    print_percentiles("The same ask typed into a pipe, to its answer printed", lines)


def measure_speech_latency(options: Namespace) -> None:
    """Both use one virtual sound card. Cues are off, so the first sound is the first word."""
    settings: dict[str, Any] = {"cue_volume": 0, "rate": 300, "output": "voice"}
    in_terminal, on_page = list[float](), list[float]()
    for voice in options.voices:
        with VirtualSoundCard() as card:
            with card.record_sink() as speaker, launch_spoken_game(card, **settings) as game:
                speaker.wait_for_quiet(seconds=1.2)
                in_terminal += time_spoken_asks(card, speaker, voice, options.asks)
                terminal_move_count = len(game.moves)
            with (
                card.record_sink() as speaker,
                serve_game(**settings) as (url, file),
                launch_chromium(card=card) as browser,
            ):
                client = BrowserClient(browser, url)
                client.get_button("Use the microphone").click()
                expect(client.get_button("Hands-free")).to_be_visible()
                client.get_button("Score").click()
                speaker.wait_for_quiet(seconds=2)
                on_page += time_spoken_asks(card, speaker, voice, options.asks)
                [deal] = json.loads(file.read_text(encoding="utf-8"))["deals"]
        print(f"Asks made by {voice}: terminal {terminal_move_count}, page {len(deal['moves'])}.")
    print_percentiles("Last word to answer, terminal", in_terminal)
    print_percentiles("Last word to answer, page", on_page)


def time_spoken_asks(card: VirtualSoundCard, speaker: LiveRecording, voice: str, asks: int) -> Iterator[float]:
    with card.record_sink("mouth") as player:
        for words, _ in HITS[:asks]:
            playback_start, speech_start = speaker.seconds, player.seconds
            card.play_to_microphone(
                np.concatenate([synthesize_trimmed(words, voice, lead_in=True), generate_silence(0.2)])
            )
            if wait_for_response(speaker, playback_start):
                speaker.wait_for_quiet(playback_start, seconds=1.1)
                last_word = get_arrival_time(player, player.get_audible_times(speech_start)[-1])
                yield (get_arrival_time(speaker, speaker.get_audible_times(playback_start)[0]) - last_word)


def measure_full_table(options: Namespace) -> None:
    """A host and fifteen guests, each in a browser. Then six keep asking questions aloud."""
    with create_home(welcomed=True, my_name="Omar", players=16) as home:
        sound = np.concatenate([generate_silence(3), synthesize_trimmed(QUESTION, options.voices[0], lead_in=True)])
        sound = np.concatenate([sound, generate_silence(2)])
        hiss = np.random.default_rng(0).normal(0, 10, len(sound))
        soundfile.write(wav := home / "question.wav", (sound + hiss).astype(np.int16), RATE)
        with (
            PipedGameProcess(home, "web", "--no-browser") as terminal,
            launch_chromium(*get_fake_microphone_flags(wav, repeats=True)) as browser,
        ):
            clients = fill_table(browser, terminal.wait_for_output("Open: "))
            time_ask(clients)  # This one waits until everybody has had time to read the opening.
            seconds = [delay for _ in range(3) for delay in time_ask(clients)]
            print_percentiles("An ask to its answer drawn in each of 16 browsers", seconds)
            game = psutil.Process(terminal.process.pid)
            measure_concurrent_speech(clients[1 : 1 + MICROPHONE_COUNT], game, options.seconds)


def fill_table(browser: Browser, url: str) -> list[BrowserClient]:
    start_time, options = time.monotonic(), PHONE | {"script": TIMING_SCRIPT, "reduced_motion": "reduce"}
    host = BrowserClient(browser, url, **options)
    host.send_line("host a game")
    link, clients = host.page.locator("#link").text_content(), [host]
    assert link
    for name in GUEST_NAMES:
        clients.append(BrowserClient(browser, link, **options))
        clients[-1].join_as_guest(name)
    host.get_button("Start the game").click()
    for client in clients:
        expect(client.page.locator(".held")).to_have_count(3)
    print(f"Sixteen browsers were seated and dealt to in {time.monotonic() - start_time:.0f} s.", flush=True)
    return clients


def time_ask(clients: Sequence[BrowserClient]) -> list[float]:
    time.sleep(5)
    asker = next(client for client in clients if client.page.locator(".askable").count())
    asker.page.locator(".askable").first.tap()
    asker.page.locator(".opponent-picker button").first.tap()
    time.sleep(1)
    tap_time = asker.page.evaluate("times.tap")
    return [wait_for_paint(client, tap_time) - tap_time for client in clients]


def measure_concurrent_speech(clients: Sequence[BrowserClient], game: psutil.Process, seconds: float) -> None:
    """The time runs from the last word leaving the page to the first word being played on it."""
    for client in clients:
        client.get_button("Use the microphone").click()
        client.get_button("Open the microphone").click()
    time.sleep(8)
    first_indices = [client.page.evaluate("times.asked") + 1 for client in clients]
    game.cpu_percent()
    time.sleep(seconds)
    cpu_percent = game.cpu_percent()
    since = "first => Array.from({length: times.asked - first}, (_, n) => times.answers[first + n])"
    answers = [
        answer
        for client, first in zip(clients, first_indices, strict=True)
        for answer in client.page.evaluate(since, first)
    ]
    timed = [answer for answer in answers if answer is not None]
    note = f"{len(answers) - len(timed)} unanswered. The game took {cpu_percent:.0f}% of a core."
    print_percentiles(f"Last word to answer, microphones open: {len(clients)}", timed, note)


PARTS: dict[str, Callable[[Namespace], None]] = {
    "load": measure_page_load,
    "tap": measure_tap_latency,
    "spoken": measure_speech_latency,
    "crowd": measure_full_table,
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="all by default")
    parser.add_argument("--voices", nargs="+", default=("rms", "slt"), help="flite's voices")
    parser.add_argument("--asks", type=int, default=len(HITS), help="spoken, for each voice")
    parser.add_argument("--seconds", type=float, default=40, help="of six people talking")
    options = parser.parse_args()
    for name in options.parts or PARTS:
        PARTS[name](options)


if __name__ == "__main__":
    main()
