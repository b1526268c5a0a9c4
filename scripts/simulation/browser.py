"""Drives the game's web page in Chromium, for tests and benchmarks."""

import json
import os
import queue
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

import psutil
from playwright.sync_api import Browser, ConsoleMessage, Locator, expect, sync_playwright

from scripts.simulation.processes import terminate_process
from scripts.simulation.sound_card import VirtualSoundCard
from scripts.simulation.speech import skip_or_fail

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
AXE_OPTIONS = "{rules: {'target-size': {enabled: true}}}"
TIMEOUT_MS = 30_000
FLAGS = ("--disable-gpu", "--disable-quic", "--use-fake-ui-for-media-stream")
PHONE: dict[str, Any] = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}

expect.set_options(timeout=TIMEOUT_MS)


@contextmanager
def launch_chromium(*flags: str, card: VirtualSoundCard | None = None) -> Iterator[Browser]:
    """Yield a browser, muted unless `card` is given. `asyncio.run` is unusable while it is open."""
    executable = find_program("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=executable,
            args=[*FLAGS, *flags],
            ignore_default_args=["--mute-audio"] if card else [],
            env={**os.environ, **(card.environment if card else {})},
        )
        try:
            yield browser
        finally:
            browser.close()


def get_fake_microphone_flags(wav: Path, *, repeats: bool = False) -> tuple[str, str]:
    """Return Chromium flags that play `wav` as the microphone each time it is opened."""
    file = wav if repeats else f"{wav}%noloop"
    return "--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={file}"


class PipedGameProcess:
    """The game as a piped subprocess, with `home` as its data directory."""

    def __init__(self, home: str | Path, *arguments: object) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-m", "voice_literature", *map(str, arguments)],
            env=os.environ | {"VOICE_LITERATURE_HOME": str(home), "PYTHONUTF8": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self._lines = queue.SimpleQueue[str]()
        threading.Thread(target=self._read_output, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        terminate_process(self.process)
        assert self.process.stdin
        self.process.stdin.close()

    def send_line(self, line: str) -> None:
        print(line, file=self.process.stdin, flush=True)

    def wait_for_output(self, marker: str) -> str:
        """Wait for the next line containing `marker`, and return the text after it."""
        while marker not in (line := self._lines.get(timeout=TIMEOUT_MS / 1000)):
            assert line, f"Process exited before printing {marker!r}"
        return line.partition(marker)[2].strip()

    def _read_output(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put("")


@contextmanager
def run_web_command(home: str | Path, *arguments: object) -> Iterator[str]:
    """Run `voice-literature web` and yield its URL."""
    with PipedGameProcess(home, "web", "--no-browser", *arguments) as terminal:
        yield terminal.wait_for_output("Open: ")


def write_settings(home: Path, **settings: object) -> None:
    home.mkdir(exist_ok=True)
    lines = (f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
    (home / "settings.toml").write_text("".join(lines), encoding="utf-8")


class BrowserClient:
    """One player's browser context. `options` go to Playwright's `new_context`."""

    def __init__(self, browser: Browser, url: str, *, script: str | None = None, **options: Any) -> None:
        """`script` runs before the page's own scripts."""
        self.context = browser.new_context(**options)
        self.context.set_default_timeout(TIMEOUT_MS)
        if script:
            self.context.add_init_script(script)
        self.page = self.context.new_page()
        self.errors: list[str] = []
        """The page's uncaught exceptions, and its violations of the content security policy."""
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self._record_csp_violation)
        self.page.goto(url)

    @property
    def command_box(self) -> Locator:
        return self.page.get_by_role("textbox", name="Command", exact=True)

    def get_button(self, name: str | re.Pattern[str]) -> Locator:
        """Locate a button by exact `name` or compiled pattern."""
        return self.page.get_by_role("button", name=name, exact=True)

    def submit_name(self, name: str) -> None:
        """Submit `name` on a guest's first screen. The form takes the focus when it appears, so wait for that."""
        name_box = self.page.get_by_role("textbox", name="Your name")
        expect(name_box).to_be_focused()
        name_box.fill(name)
        name_box.press("Enter")

    def join_as_guest(self, name: str) -> None:
        self.submit_name(name)
        expect(self.page.get_by_role("list", name="Seats")).to_be_visible()

    def send_line(self, line: str) -> None:
        self.command_box.fill(line)
        self.command_box.press("Enter")

    def expect_message(self, pattern: str) -> None:
        """Wait for a message that matches `pattern`."""
        expect(self.page.locator(".messages")).to_contain_text(re.compile(pattern))

    def advance_step(self) -> None:
        """Send an empty line ("go on") and wait for the next message."""
        latest = self.page.locator(".message").last.element_handle()
        self.send_line("")
        is_old = "latest => latest !== [...document.querySelectorAll('.message')].pop()"
        self.page.wait_for_function(is_old, arg=latest)

    def find_accessibility_violations(self) -> list[str]:
        """Run axe with all WCAG 2.2 AA and best-practice rules."""
        self.page.evaluate(load_axe_script())
        return list_axe_violations(self.page.evaluate(f"axe.run({AXE_OPTIONS})"))

    def _record_csp_violation(self, message: ConsoleMessage) -> None:
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)


def find_program(*names: str) -> str:
    """Return the path of the first of `names` that is installed. Without one, skip the test, or fail it in CI."""
    return next(filter(None, map(shutil.which, names)), None) or skip_or_fail(f"{names[0]} is not on the path.")


def list_renderers(ancestor: psutil.Process) -> list[psutil.Process]:
    """Return the processes of Chromium's tabs that descend from `ancestor`."""
    renderers = []
    for process in ancestor.children(recursive=True):
        with suppress(psutil.Error):
            renderers += [process] if "--type=renderer" in " ".join(process.cmdline()) else []
    return renderers


def list_axe_violations(results: dict[str, Any]) -> list[str]:
    return [
        f"{violation['id']}: {node['html'][:120]} {node['failureSummary']}"
        for violation in results["violations"]
        for node in violation["nodes"]
    ]


@cache
def load_axe_script() -> str:
    if not AXE.exists():
        skip_or_fail("axe-core is not installed. Run python scripts/check.py.")
    return AXE.read_text(encoding="utf-8")
