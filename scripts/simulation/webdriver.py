"""Drives the system's Firefox and WebKitGTK, which Playwright can't: it needs patched builds of both.

Firefox takes WebDriver commands over its own Marionette socket, so it needs no geckodriver.
"""

import json
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scripts.simulation.browser import AXE_OPTIONS, TIMEOUT_MS, find_program, list_axe_violations, load_axe_script
from scripts.simulation.processes import terminate_process

KEY_CODES = {"Tab": "\ue004", "Enter": "\ue006", "Escape": "\ue00c", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}
FIREFOX_PREFERENCES = {
    "marionette.port": 0,
    "dom.w3c_touch_events.enabled": 1,
    "media.volume_scale": "0.0",
    # Without Speech Dispatcher, listing the voices opens a notification bar, which later shrinks the viewport.
    "media.webspeech.synth.dont_notify_on_error": True,
    "toolkit.legacyUserProfileCustomizations.stylesheets": True,
    # With no name resolution, Firefox's own background requests never leave the machine.
    "network.dns.disabled": True,
}
COMMANDS = {
    "Navigate": "url",
    "ExecuteScript": "execute/sync",
    "PerformActions": "actions",
    "SetWindowRect": "window/rect",
}
"""The HTTP endpoint of each Marionette command."""


class WebDriverError(Exception):
    """The browser rejected a command."""


class WebDriverPage:
    """One tab. `send_command(name, **parameters)` runs a command of `COMMANDS` and returns its value."""

    def __init__(self, send_command: Callable[..., Any], pointer_type: str) -> None:
        self.pointer_type = pointer_type
        self._send_command = send_command

    def open(self, url: str) -> None:
        self._send_command("Navigate", url=url)

    def evaluate(self, body: str, *arguments: object) -> Any:
        """Run the JavaScript function `body`, and return its awaited result."""
        return self._send_command("ExecuteScript", script=body, args=arguments)

    def wait_for(self, body: str, *arguments: object) -> Any:
        """Return the first truthy result of `evaluate`. Raise `TimeoutError` with the page's text."""
        try:
            return _wait_until(lambda: self.evaluate(body, *arguments))
        except TimeoutError:
            text = self.evaluate("return document.body.innerText")
            raise TimeoutError(f"{body!r} stayed falsy for {arguments!r}. The page has: {text}") from None

    def set_viewport(self, width: int, height: int) -> None:
        extra_width, extra_height = self.evaluate("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        self._send_command("SetWindowRect", width=width + extra_width, height=height + extra_height)
        self.wait_for("return innerWidth === arguments[0] && innerHeight === arguments[1]", width, height)

    def tap(self, x: float, y: float) -> None:
        steps = [
            {"type": "pointerMove", "x": round(x), "y": round(y)},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]
        source: dict[str, object] = {
            "type": "pointer",
            "id": "pointer",
            "parameters": {"pointerType": self.pointer_type},
        }
        self._send_command("PerformActions", actions=[source | {"actions": steps}])

    def press_keys(self, *keys: str) -> None:
        """Press each of `keys`: a character, or a name in `KEY_CODES`."""
        steps = [{"type": kind, "value": KEY_CODES.get(key, key)} for key in keys for kind in ("keyDown", "keyUp")]
        self._send_command("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": steps}])

    def find_accessibility_violations(self) -> list[str]:
        if not self.evaluate("return 'axe' in window"):
            self.evaluate(load_axe_script())
        body = f"return window.axe.run({AXE_OPTIONS}).then(({{violations}}) => JSON.stringify({{violations}}))"
        return list_axe_violations(json.loads(self.evaluate(body)))


@contextmanager
def launch_firefox() -> Iterator[WebDriverPage]:
    """Yield a `WebDriverPage` in headless Firefox, with a touch pointer."""
    executable = find_program("firefox-esr", "firefox")
    with ExitStack() as stack:
        profile = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in FIREFOX_PREFERENCES.items())
        (profile / "user.js").write_text("\n".join(lines), encoding="utf-8")
        (profile / "chrome").mkdir()
        # By default a window is at least 500 pixels wide.
        (profile / "chrome" / "userChrome.css").write_text("* { min-width: 0 !important }", encoding="utf-8")
        _start_process(stack, profile, executable, "--headless", "--marionette", "--no-remote", "--profile", profile)
        port_file = profile / "MarionetteActivePort"
        port = int(_wait_until(lambda: port_file.exists() and port_file.read_text(encoding="utf-8")))
        connection = stack.enter_context(socket.create_connection(("127.0.0.1", port), 2 * TIMEOUT_MS / 1000))
        stream = stack.enter_context(connection.makefile("rb"))

        def read_packet() -> Any:
            length = b"".join(iter(lambda: stream.read(1) or b":", b":"))
            return json.loads(stream.read(int(length)))

        def send_command(name: str, **parameters: object) -> Any:
            packet = json.dumps([0, 1, f"WebDriver:{name}", parameters]).encode()
            connection.sendall(b"%d:%b" % (len(packet), packet))
            _, _, error, result = read_packet()
            if error:
                raise WebDriverError(f"{name}: {error['message']}")
            return result.get("value")

        read_packet()  # The greeting.
        send_command("NewSession")
        yield WebDriverPage(send_command, "touch")


@contextmanager
def launch_webkit() -> Iterator[WebDriverPage]:
    """Yield a `WebDriverPage` in WebKitGTK's MiniBrowser, on a virtual display. Its driver turns touch to mouse."""
    driver, xvfb = find_program("WebKitWebDriver"), find_program("Xvfb")
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        (home / "gtk-3.0").mkdir()
        # By default the toolbar makes a window at least 447 pixels wide.
        (home / "gtk-3.0" / "gtk.css").write_text("* { min-width: 0; padding: 0; margin: 0 }", encoding="utf-8")
        screen = ("-screen", "0", "1400x1000x24", "-nolisten", "tcp")
        display = _start_process(stack, home, xvfb, "-displayfd", "1", *screen, stdout=subprocess.PIPE)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        assert display.stdout
        display_name = f":{int(display.stdout.readline())}"
        _start_process(stack, home, driver, f"--port={port}", DISPLAY=display_name, WEBKIT_DISABLE_COMPOSITING_MODE="1")

        def send_request(method: str, path: str, parameters: dict[str, object]) -> Any:
            connection = HTTPConnection("127.0.0.1", port, timeout=2 * TIMEOUT_MS / 1000)
            try:
                connection.request(method, path, json.dumps(parameters))
                response = connection.getresponse()
                value = json.load(response)["value"]
            finally:
                connection.close()
            if response.status != 200:
                raise WebDriverError(f"{path}: {value['error']}: {value['message']}")
            return value

        _wait_until(lambda: _is_listening(port))
        session = f"/session/{send_request('POST', '/session', {'capabilities': {}})['sessionId']}"
        stack.callback(send_request, "DELETE", session, {})
        yield WebDriverPage(
            lambda name, **parameters: send_request("POST", f"{session}/{COMMANDS[name]}", parameters), "mouse"
        )


def _start_process(
    stack: ExitStack, home: Path, *command: str | Path, stdout: int = subprocess.DEVNULL, **environment: str
) -> subprocess.Popen[bytes]:
    """Start `command` with `home` as its home directory. `stack` terminates it."""
    environment = os.environ | {"HOME": str(home), "XDG_CONFIG_HOME": str(home)} | environment
    process = stack.enter_context(subprocess.Popen(command, env=environment, stdout=stdout, stderr=subprocess.DEVNULL))
    stack.callback(terminate_process, process)
    return process


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _wait_until[T](get_result: Callable[[], T]) -> T:
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while not (result := get_result()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"No result within {TIMEOUT_MS} ms")
        time.sleep(0.03)
    return result
