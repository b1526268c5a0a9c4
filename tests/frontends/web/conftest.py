"""Fixtures for a real browser. A module that uses them cannot also call `asyncio.run`."""

import socket
from contextlib import ExitStack

import pytest

from scripts.simulation.browser import (
    BrowserClient,
    get_fake_microphone_flags,
    launch_chromium,
    run_web_command,
    write_settings,
)
from tests.support.page_assertions import ServedGame


@pytest.fixture(scope="module")
def microphone_file(tmp_path_factory):
    """The WAV file that the browser's microphone plays each time it is opened."""
    return tmp_path_factory.mktemp("microphone") / "speech.wav"


@pytest.fixture(scope="module")
def browser(microphone_file):
    # Reached by host name, loopback is an insecure context, as a LAN address is.
    resolver_flag = f"--host-resolver-rules=MAP {socket.gethostname()} 127.0.0.1"
    with launch_chromium(resolver_flag, *get_fake_microphone_flags(microphone_file)) as instance:
        yield instance


@pytest.fixture
def open_visitor(browser):
    """Open a URL in a new browser context. An error on its page fails the test."""
    visitors = []

    def open_page(url, **options):
        visitors.append(BrowserClient(browser, url, **options))
        return visitors[-1]

    yield open_page
    for visitor in visitors:
        visitor.context.close()
    assert [error for visitor in visitors for error in visitor.errors] == []


@pytest.fixture
def start_web_server(tmp_path):
    """Start `voice-literature web` with the given arguments, and return its URL."""
    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(run_web_command(tmp_path / "home", *arguments))


@pytest.fixture
def serve_game(tmp_path, start_web_server):
    """Serve a prepared match with the given settings. Return its URL and its `ServedGame`."""

    def serve_match(match, **settings):
        write_settings(tmp_path / "home", **{"pace": "step"} | settings)
        game = ServedGame(tmp_path, match)
        return start_web_server("--game", game.file), game

    return serve_match
