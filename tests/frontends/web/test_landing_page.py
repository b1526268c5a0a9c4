"""The landing page in a real browser. The fixture makes 127.0.0.1 count as remote."""

import asyncio
import socket
import threading
from concurrent.futures import Future

import pytest
from playwright.sync_api import expect

from scripts.simulation.browser import PHONE
from tests.frontends.web.test_transport import BLOCK_WEBSOCKETS_SCRIPT
from tests.support.loopback import open_table


@pytest.fixture
def link(monkeypatch):
    """Host a table on its own thread, since Playwright owns this thread's event loop."""
    monkeypatch.setattr("voice_literature.multiplayer.network.access.is_loopback", lambda _: False)
    result, stop = Future(), threading.Event()

    async def host_table():
        async with open_table() as table:
            # Chromium would send secure cookies to a loopback address over plain HTTP too.
            result.set_result(table.link.replace("127.0.0.1", socket.gethostname().lower()))
            await asyncio.to_thread(stop.wait)

    thread = threading.Thread(target=asyncio.run, args=(host_table(),))
    thread.start()
    try:
        yield result.result(timeout=30)
    finally:
        stop.set()
        thread.join()


def test_a_guest_with_no_websocket_is_warned_and_sends_no_secret_in_the_clear(link, open_visitor):
    asha = open_visitor("about:blank", script=BLOCK_WEBSOCKETS_SCRIPT, ignore_https_errors=True, **PHONE)
    requests = []
    asha.page.on("request", lambda request: requests.append(request))
    asha.page.goto(link)
    expect(asha.page.get_by_role("main")).to_contain_text("Advanced or Show Details")
    assert asha.find_accessibility_violations() == []
    asha.page.get_by_role("link", name="Go on to the game").click()
    asha.join_as_guest("Asha")
    asha.send_line("set rate 400")
    asha.page.wait_for_function("() => document.cookie.includes('400')")
    asha.page.goto(link)
    plain = [request for request in requests if request.url.startswith("http:")]
    assert [request.url.partition("#")[0] for request in plain] == [link.partition("#")[0]] * 2
    assert [request.header_value("cookie") for request in plain] == [None, None]


def test_a_truncated_link_is_explained_and_an_upgraded_one_opens_the_game(link, open_visitor):
    asha = open_visitor(link.partition("#")[0], ignore_https_errors=True)
    expect(asha.page.get_by_text("not whole")).to_be_visible()
    expect(asha.page.get_by_role("link")).to_have_count(0)
    asha.page.goto(link.replace("http:", "https:"))
    asha.join_as_guest("Asha")
