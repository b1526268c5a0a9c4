"""The memory of the standalone app's tab during a long session.

Chromium runs with no debugger attached, since DevTools retains every response and script argument in the tab. A script
in a copy of the app's page plays instead, and reports its progress as requests.
"""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from scripts.simulation.browser import FLAGS, find_program, get_fake_microphone_flags, list_renderers
from scripts.simulation.processes import terminate_process
from scripts.simulation.speech import RATE, synthesize_speech
from scripts.simulation.web_app import FAKE_VOICES, WRITE_FILES, FileServer, create_files, write_microphone_file

STEP_SECONDS = 30
STEP_TIMEOUT_SECONDS = 120
REPORT_INTERVAL_SECONDS = 600
QUERIES = ("what is the score", "how many cards does Jane have", "what was the last question", "read my hand")
PLAYER_SCRIPT = """async (stepCount, clipCount) => {
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const waitFor = async (getResult, timeoutMs = Infinity) => {
    const deadline = performance.now() + timeoutMs;
    while (!getResult() && performance.now() < deadline) await sleep(10);
    return getResult();
  };
  const press = async (selector) => (await waitFor(() => document.querySelector(selector))).click();
  let worker;
  const postMessage = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (message) { postMessage.call(worker = this, message); };
  const waitForResponse = (send) => {
    spoken.length = 0;
    send();
    return waitFor(() => spoken.length, 20000);
  };
  const sendLine = (text) => waitForResponse(() => worker.postMessage(JSON.stringify({type: "typed", text})));
  const waitForTurn = () => waitFor(() => document.querySelector(".askable, .outcome"), 10000);

  await press("#microphone");
  await press(".microphone-notice .primary");
  await waitFor(() => spoken.some(({text}) => text.includes("listening")));
  await sendLine("new game");
  const clips = await Promise.all(Array.from({length: clipCount}, async (_, index) =>
    new Int16Array(await (await fetch(`clip-${index}.pcm`)).arrayBuffer())));
  for (let step = 0; step < stepCount; step++) {
    await waitForTurn();
    const clip = clips[step % clipCount];
    const isAnswered = await waitForResponse(() => {
      for (let start = 0; start < clip.length; start += 320) {
        worker.postMessage(Int16Array.of(16000, 1, ...clip.subarray(start, start + 320)).buffer);
      }
    });
    const cards = document.querySelectorAll(".askable");
    if (cards.length && step % 40 < 39) {
      cards[step % cards.length].click();
      await waitForResponse(() => document.querySelector(".opponent-picker button")?.click());
    } else {
      for (const line of document.querySelector(".outcome") ? [] : ["resign", "yes"]) await sendLine(line);
      await sendLine("rematch");
    }
    await sleep(100);
    await (await fetch(isAnswered ? "step-answered" : "step-unanswered")).text();
  }
}"""


def measure_session_memory(server: FileServer, site_directory: Path, minutes: int, level: str) -> None:
    """Play `minutes` of audio, as fast as the app takes it, among bots of `level`.

    Every `STEP_SECONDS` of it has a spoken query, followed by a tapped ask or a rematch.
    """
    step_count = minutes * 60 // STEP_SECONDS
    _write_player_page(site_directory, step_count, level)
    server.requests.clear()
    megabytes = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        write_microphone_file(microphone_file := Path(profile, "microphone.wav"), 1)
        command = [find_program("chromium", "chromium-browser"), *FLAGS, *get_fake_microphone_flags(microphone_file)]
        command += ["--headless", "--no-sandbox", "--mute-audio", "--autoplay-policy=no-user-gesture-required"]
        command += ["--disable-background-networking", "--disable-component-update", "--window-size=360,640"]
        command += [f"--user-data-dir={profile}", f"{server.url}player.html"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as browser:
            try:
                for step in range(step_count):
                    megabytes.append(_sample_memory(server, psutil.Process(browser.pid), step)[0])
                    if not (seconds := (step + 1) * STEP_SECONDS) % REPORT_INTERVAL_SECONDS:
                        print(f"After {seconds // 60} minutes: {megabytes[-1]:.0f} MB private.", flush=True)
                time.sleep(STEP_SECONDS / 2)  # At the pace of real play, the garbage collector has such pauses.
                private_megabytes, pss_megabytes = _sample_memory(server, psutil.Process(browser.pid), 0)
            finally:
                terminate_process(browser)
    answer_count = sum(path.endswith("step-answered") for path, _ in server.requests)
    print(
        f"The tab after {minutes} minutes among {level} bots: {private_megabytes:.0f} MB private, "
        f"{pss_megabytes:.0f} MB PSS. Private during play: at most {max(megabytes):.0f}. "
        f"{answer_count} of {step_count} queries answered.",
        flush=True,
    )


def _write_player_page(site_directory: Path, step_count: int, level: str) -> None:
    rng = np.random.default_rng(0)
    for index, query in enumerate(QUERIES):
        speech, sound = synthesize_speech(query), rng.normal(0, 10, STEP_SECONDS * RATE)
        sound[-RATE - len(speech) : -RATE] += speech / 2
        (site_directory / f"clip-{index}.pcm").write_bytes(sound.astype("<i2").tobytes())
    files = json.dumps(create_files(gap=0, beat=0, rate=700, headphones=True, opponents=level, teammates=level))
    script = f"{FAKE_VOICES}({WRITE_FILES})({files});({PLAYER_SCRIPT})({step_count}, {len(QUERIES)});"
    (site_directory / "player.js").write_text(script, encoding="utf-8")
    page = (site_directory / "index.html").read_text(encoding="utf-8")
    page = page.replace("<title>", '<script src="player.js"></script><title>')
    (site_directory / "player.html").write_text(page, encoding="utf-8")


def _sample_memory(server: FileServer, browser: psutil.Process, step: int) -> tuple[float, float]:
    """Return the largest renderer's private and proportional (PSS) megabytes, once the page has finished `step`.

    Private memory is anonymous memory. It omits Chromium's own code, which every tab shares.
    """
    deadline = time.monotonic() + STEP_TIMEOUT_SECONDS
    while sum("/step-" in path for path, _ in server.requests) <= step:
        if time.monotonic() > deadline:
            raise TimeoutError(f"Step {step} did not finish within {STEP_TIMEOUT_SECONDS} seconds")
        time.sleep(0.1)
    memory = max((renderer.memory_full_info() for renderer in list_renderers(browser)), key=lambda info: info.pss)
    return (memory.rss - memory.shared) / 1e6, memory.pss / 1e6
