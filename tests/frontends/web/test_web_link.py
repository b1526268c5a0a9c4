"""The link of `web`: its one-time launch token, and what a restart keeps."""

import json
import os
import stat
import sys
from datetime import timedelta

import pytest

from scripts.simulation.browser import PipedGameProcess
from tests.frontends.web.test_server import check_echo, serve_echo
from tests.support.http_browser import HttpBrowser
from tests.support.loopback import LOOPBACK, run_with_timeout, wait_until
from voice_literature.cli.web_listener import open_web_listener
from voice_literature.frontends.web import launch_token
from voice_literature.multiplayer.network import authentication
from voice_literature.multiplayer.network.access import AccessConfig
from voice_literature.storage import web_link


@pytest.fixture
def link_path(tmp_path, monkeypatch):
    monkeypatch.setenv("VOICE_LITERATURE_HOME", str(tmp_path))
    return web_link.get_web_link_path()


def open_listener(port=None, *, new_link=False):
    return open_web_listener(LOOPBACK, port, AccessConfig(https_only=True), new_link=new_link)


def start_once(**options):
    """Return the port, token, identity and notices of one run."""
    with open_listener(**options) as listener:
        stored = web_link.load_web_link()
        notices = " ".join(notice.full for notice in listener.notices)
        return listener.server_socket.port, listener.token, stored and stored.identity, notices


@run_with_timeout
async def test_a_launch_token_works_once_and_only_its_cookie_opens_the_page():
    async with serve_echo() as (browser, _, game), HttpBrowser() as other:
        url = f"{game.root}/{game.launch_tokens.issue_token()}/"
        assert (await other.fetch_url(url, "HEAD")).status == 403
        tab = await browser.open_tab(url)
        assert await check_echo(tab)
        [cookie] = browser.session.cookie_jar
        assert cookie["httponly"]
        assert cookie["path"] == tab.url.path
        assert game.token not in f"{tab.url} {cookie.value}"
        for refused in (url, tab.url, f"{tab.url}socket", f"{game.root}//"):
            assert (await other.fetch_url(refused)).status == 403


@run_with_timeout
async def test_an_unused_launch_token_expires(monkeypatch):
    monkeypatch.setattr(launch_token, "LAUNCH_TOKEN_SECONDS", 0)
    async with serve_echo() as (browser, _, game):
        url = f"{game.root}/{game.launch_tokens.issue_token()}/"
        assert (await browser.fetch_url(url)).status == 403


@pytest.mark.skipif(sys.platform == "win32", reason="it would open a real browser there")
@run_with_timeout
async def test_the_browser_gets_no_lasting_token_and_its_tab_survives_a_restart(tmp_path, monkeypatch):
    opened, script = tmp_path / "opened", tmp_path / "browser"
    script.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    script.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(script))
    async with HttpBrowser() as browser:
        with PipedGameProcess(tmp_path, "web") as terminal:
            link = terminal.wait_for_output("Open: ")
            url = await wait_until(lambda: opened.exists() and opened.read_text().strip())
            assert link.split("/")[3] not in url
            tab = await browser.open_tab(url)
            await tab.expect_message("Voice Literature")
            terminal.process.terminate()
            await tab.expect_close("dropped")
        with PipedGameProcess(tmp_path, "web", "--no-browser") as terminal:
            assert terminal.wait_for_output("Open: ") == link
            assert (await browser.fetch_url(url)).status == 403
            await tab.open_connection(is_reconnect=True)
            await tab.expect_message("Voice Literature")
        with PipedGameProcess(tmp_path, "web", "--no-browser", "--new-link", "--port", tab.url.port) as new:
            new.wait_for_output("Open: ")
            assert [(await browser.fetch_url(old)).status for old in (link, tab.url)] == [403, 403]


def test_a_restart_keeps_the_port_token_and_certificate_in_a_private_file(link_path):
    first = start_once()
    assert start_once() == first
    assert first[3] == ""
    assert os.name == "nt" or stat.S_IMODE(link_path.stat().st_mode) == 0o600
    assert not set(start_once(new_link=True)[1:3]) & set(first)


def test_a_busy_port_is_reported_and_is_used_again_once_free(link_path):
    with open_listener() as listener:
        usual_port = listener.server_socket.port
        port, _, _, notices = start_once()
    assert port != usual_port
    assert f"{usual_port}, is in use" in notices
    assert start_once()[0] == usual_port


@pytest.mark.parametrize("content", [b"", b"\xff{", b"[]", b'{"token": ""}', b'{"token": "../"}'])
def test_a_damaged_file_is_reported_and_replaced(link_path, content):
    link_path.write_bytes(content)
    *link, notices = start_once()
    assert "web.json, so this one is new" in notices
    assert start_once() == (*link, "")


def test_the_file_carries_its_version(link_path):
    start_once()
    assert json.loads(link_path.read_text())["version"] == 1


def test_a_failed_write_is_reported_and_the_server_still_starts(link_path):
    link_path.mkdir()
    assert "can't be saved" in start_once()[3]


def test_a_certificate_is_renewed_before_it_expires(monkeypatch):
    pem = authentication.generate_identity()
    assert authentication.renew_identity(pem) == pem
    monkeypatch.setattr(authentication, "RENEWAL_MARGIN", timedelta(days=authentication.VALID_DAYS))
    assert authentication.renew_identity(pem) != pem


def test_a_damaged_identity_is_replaced_by_one_that_loads():
    pem, other, separator = (authentication.generate_identity(), authentication.generate_identity(), "-----BEGIN CERT")
    mismatched = pem.partition(separator)[0] + separator + other.partition(separator)[2]
    for damaged in ("", pem[:-100], pem[100:], f"é{pem}", mismatched):
        renewed = authentication.renew_identity(damaged)
        assert renewed != damaged
        assert authentication.create_server_context(renewed)
