"""Measure a host's resident memory while browsers join, speak and leave, round after round.

The baseline is the same host with the model loaded, after one browser has joined and left.
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import psutil
import soundfile
from playwright.sync_api import Browser

from scripts.simulation.browser import BrowserClient, PipedGameProcess, get_fake_microphone_flags, launch_chromium
from scripts.simulation.speech import RATE, generate_silence, get_model_directory, synthesize_speech

HOST_ARGUMENTS = "host", "--text", "--bind", "127.0.0.1", "--port", 0, "--name", "Omar"
GUEST_NAMES = "Asha", "Bob", "Maria", "Daniel", "Sofia"
CLEANUP_SECONDS = 2.0


def get_resident_megabytes(host: PipedGameProcess) -> int:
    return round(psutil.Process(host.process.pid).memory_info().rss / 1e6)


def run_round(browser: Browser, host: PipedGameProcess, link: str, names: Sequence[str]) -> tuple[int, int]:
    """Return the host's megabytes with all of `names` listening, and after they have left."""
    clients = [BrowserClient(browser, link) for _ in names]
    for client, name in zip(clients, names, strict=True):
        client.join_as_guest(name)
        client.send_line("set output text")
        client.get_button("Use the microphone").click()
        client.get_button("Open the microphone").click()
        host.wait_for_output(f"{name} says: Good luck")
    active_megabytes = get_resident_megabytes(host)
    for client in clients:
        client.send_line("quit")
        host.wait_for_output("has left")
        client.context.close()
    time.sleep(CLEANUP_SECONDS)
    return active_megabytes, get_resident_megabytes(host)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    round_count = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as directory:
        speech_path = Path(directory, "speech.wav")
        samples = np.concatenate(
            [generate_silence(0.5), synthesize_speech("tell everyone good luck"), generate_silence(2)]
        )
        hiss = np.random.default_rng(0).normal(0, 10, len(samples))
        soundfile.write(speech_path, (samples / 2 + hiss).astype(np.int16), RATE)
        with (
            launch_chromium(*get_fake_microphone_flags(speech_path)) as browser,
            PipedGameProcess(directory, *HOST_ARGUMENTS, "--model", get_model_directory()) as host,
        ):
            link = host.wait_for_output("Link: ")
            print("| Round | Listening, MB | After leaving, MB |\n| --- | --- | --- |")
            rounds: dict[str, Sequence[str]] = {"Baseline": GUEST_NAMES[:1]}
            rounds |= dict.fromkeys(map(str, range(1, round_count + 1)), GUEST_NAMES)
            for label, names in rounds.items():
                active, idle = run_round(browser, host, link, names)
                print(f"| {label} | {active} | {idle} |", flush=True)


if __name__ == "__main__":
    main()
