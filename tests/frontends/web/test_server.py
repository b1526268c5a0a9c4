"""The requests that the web server accepts and rejects."""

import asyncio
import contextlib
import json
import mimetypes
import re

import aiohttp
import pytest
from hypothesis import given, settings, strategies
from yarl import URL

from tests.support.certificates import write_certificate
from tests.support.http_browser import HttpBrowser
from tests.support.loopback import LOOPBACK, run_with_timeout, wait_until
from voice_literature.errors import PlayerError
from voice_literature.frontends.web import connection, limits
from voice_literature.frontends.web.channel import PageChannel
from voice_literature.frontends.web.connection import pack_frames, unpack_frames
from voice_literature.frontends.web.server import serve_player
from voice_literature.multiplayer.network.access import DIRECT_ACCESS, AccessConfig
from voice_literature.multiplayer.network.addresses import ServerAddress
from voice_literature.multiplayer.network.authentication import create_server_context, generate_identity
from voice_literature.multiplayer.network.connection_limits import LimitedSocket
from voice_literature.storage.web_link import create_web_link

each_transport = pytest.mark.parametrize("polling", [False, True], ids=["socket", "polling"])


class EchoListener:
    """Replaces the game, and sends each message back."""

    def __init__(self):
        self.channel, self.audio = PageChannel(), []
        self.channel.set_listener(self)

    def on_attach(self):
        pass

    def on_detach(self):
        pass

    def on_message(self, message):
        self.channel.send(message)

    def on_audio(self, data):
        self.audio.append(data)


@contextlib.asynccontextmanager
async def serve_echo(access=DIRECT_ACCESS, **options):
    game, token = EchoListener(), create_web_link().token
    tls = access.certificate or create_server_context(generate_identity())
    with LimitedSocket(LOOPBACK, 0) as listener:
        async with (
            HttpBrowser(**options) as browser,
            serve_player(game.channel, listener, access, token, tls) as launch_tokens,
        ):
            game.token, game.launch_tokens = token, launch_tokens
            game.root = f"http://{LOOPBACK}:{listener.port}"
            yield browser, access.build_link(ServerAddress(LOOPBACK, listener.port), token), game


async def check_echo(tab):
    before = len(tab.frames)
    await tab.send_request("hello")
    return await wait_until(lambda: len(tab.frames) > before)


@run_with_timeout
async def test_nothing_is_served_without_the_token():
    async with serve_echo() as (browser, link, game):
        wrong = f"{game.root}/{'A' * 22}/"
        for url in (f"{game.root}/", f"{game.root}/app.js", wrong, f"{wrong}app.js", link[:-2], f"{game.root}/é/"):
            assert (await browser.fetch_url(url)).status == 403
        assert (await browser.fetch_url(f"{wrong}open", "POST")).status == 403
        with pytest.raises(aiohttp.WSServerHandshakeError):
            await browser.session.ws_connect(f"{wrong}socket")
        assert not game.channel.is_attached
        assert (await browser.fetch_url(link[:-1])).url == URL(link)


@run_with_timeout
async def test_invalid_tokens_are_throttled_without_locking_the_player_out(monkeypatch):
    async with serve_echo() as (browser, link, game):
        guesses = (browser.fetch_url(f"{game.root}/guess{n}/") for n in range(3 * limits.BAD_TOKEN_BURST))
        statuses = [response.status for response in await asyncio.gather(*guesses)]
        assert set(statuses) == {403, 429}
        assert await check_echo(await browser.open_tab(link))


@run_with_timeout
async def test_another_site_is_refused_even_with_the_token():
    async with serve_echo() as (browser, link, game):
        port = URL(link).port
        for host in ("evil.example", f"evil.example:{port}", "localhost.evil.example", "a@localhost", ""):
            assert (await browser.fetch_url(link, headers={"Host": host})).status == 403
        assert (await browser.fetch_url(link, headers={"Host": f"localhost:{port}"})).status == 200
        for origin in ("http://evil.example", "null", f"http://{LOOPBACK}:1", f"https://{LOOPBACK}:{port}"):
            headers = {"Origin": origin}
            assert (await browser.fetch_url(f"{link}open", "POST", headers=headers)).status == 403
            with pytest.raises(aiohttp.WSServerHandshakeError):
                await browser.session.ws_connect(f"{link}socket", headers=headers)
        assert not game.channel.is_attached


@run_with_timeout
async def test_every_response_has_a_strict_policy_and_no_path_escapes_the_static_directory():
    async with serve_echo() as (browser, link, _):
        outside = ("../server.py", "..%2Fserver.py", "..\\server.py", "/etc/passwd", "protocol.d.ts")
        for name in ("", "app.js", "../", *outside):
            response = await browser.fetch_url(URL(link + name, encoded=True))
            assert response.status == (200 if name in ("", "app.js") else 404)
            policy = response.headers["Content-Security-Policy"]
            assert "default-src 'none'" in policy
            assert not re.search(r"unsafe|\*|http", policy)


@run_with_timeout
async def test_scripts_keep_their_type_whatever_the_windows_registry_says(monkeypatch):
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    async with serve_echo() as (browser, link, _):
        script = await browser.fetch_url(f"{link}views/hand.js")
        assert (script.content_type, script.headers["Content-Encoding"]) == ("text/javascript", "gzip")
        again = await browser.fetch_url(script.url, headers={"If-None-Match": script.headers["ETag"]})
        assert again.status == 304


@each_transport
@run_with_timeout
async def test_messages_and_sound_arrive_whole_and_in_order(polling):
    async with serve_echo() as (browser, link, game):
        tab = await browser.open_tab(link, polling=polling)
        messages = [{"type": "é♠", "number": number} for number in range(50)]
        await tab.send(b"\x00\xff", *map(json.dumps, messages))
        await wait_until(lambda: len(tab.frames) == len(messages))
        assert (tab.frames, game.audio) == (messages, [b"\x00\xff"])
    assert tab.signals == ["open", "ended"]


@each_transport
@run_with_timeout
async def test_a_second_tab_replaces_the_first_which_cannot_reconnect(polling):
    async with serve_echo() as (browser, link, _):
        first = await browser.open_tab(link, polling=polling)
        second = await browser.open_tab(link)
        await first.expect_close("replaced")
        await first.open_connection(is_reconnect=True)
        await first.expect_close("replaced")
        assert await check_echo(second)
        assert not first.frames


@each_transport
@pytest.mark.parametrize(
    "frames",
    [
        [json.dumps({"text": "x" * limits.MAX_TEXT_BYTES})],
        [bytes(limits.MAX_FRAME_BYTES + 1)],
        ["{}"] * 3000,
        ['{"type": "typed"}'] * 400,
        ["[]"],
        ["[" * 3000],
    ],
    ids=["text", "sound", "flood", "lines", "list", "deep"],
)
@run_with_timeout
async def test_a_tab_that_breaks_a_limit_is_dropped_and_may_come_again(polling, frames):
    async with serve_echo() as (browser, link, game):
        tab = await browser.open_tab(link, polling=polling)
        with contextlib.suppress(ConnectionError):
            await tab.send(*frames)
        await wait_until(lambda: not game.channel.is_attached)
        assert not game.audio
        assert await check_echo(await browser.open_tab(link, polling=polling))


@run_with_timeout
async def test_a_post_that_is_too_large_or_cut_short_is_refused():
    async with serve_echo() as (browser, link, _):
        for body, status in ((bytes(limits.MAX_POST_BYTES + 1), 413), (pack_frames(["{}"])[:-1], 400)):
            tab = await browser.open_tab(link, polling=True)
            response = await browser.fetch_url(f"{link}send?key={tab.key}", "POST", data=body)
            assert response.status == status
        assert (await browser.fetch_url(f"{link}poll?key=unknown")).status == 410


@run_with_timeout
async def test_connections_to_one_seat_are_rate_limited():
    async with serve_echo() as (browser, link, _):
        requests = (browser.fetch_url(f"{link}open", "POST") for _ in range(3 * limits.CONNECTION_BURST))
        assert {response.status for response in await asyncio.gather(*requests)} == {200, 429}


@run_with_timeout
async def test_an_idle_page_is_detached(monkeypatch):
    monkeypatch.setattr(connection, "PING_SECONDS", 0.01)
    monkeypatch.setattr(connection, "IDLE_TIMEOUT", 0.05)
    async with serve_echo() as (browser, link, game):
        assert (await browser.fetch_url(f"{link}open", "POST")).status == 200
        await wait_until(lambda: not game.channel.is_attached)


@settings(max_examples=50)
@given(strategies.lists(strategies.text() | strategies.binary()), strategies.binary())
def test_frames_round_trip_and_a_malformed_body_raises_value_error(frames, random_bytes):
    assert list(unpack_frames(pack_frames(frames))) == frames
    with contextlib.suppress(ValueError):
        assert len(pack_frames(list(unpack_frames(random_bytes)))) == len(random_bytes)


@run_with_timeout
async def test_with_https_only_plain_http_is_only_redirected(tmp_path):
    cert, key, client_context = write_certificate(tmp_path)
    access = AccessConfig.from_options(cert, key, None, https_only=True)
    async with serve_echo(access, ssl=client_context) as (browser, link, game):
        plain = link.replace("https:", "http:")
        headers = {"X-Forwarded-Proto": "https"}
        for method, route in (("GET", ""), ("POST", "open")):
            redirect = await browser.fetch_url(plain + route, method, allow_redirects=False, headers=headers)
            assert redirect.headers["Location"] == link + route
        assert not game.channel.is_attached
        assert await check_echo(await browser.open_tab(link))


def test_each_mistake_in_the_options_is_named(tmp_path):
    cert, key, _ = write_certificate(tmp_path)
    _, locked, _ = write_certificate(tmp_path / "locked", b"secret")
    _, other, _ = write_certificate(tmp_path / "other")
    for options, expected in (
        ((None, key, None), "needs --cert"),
        ((cert, tmp_path / "missing.pem", None), "missing.pem"),
        ((tmp_path, key, None), "Can't read"),
        ((cert, None, None), "--key must name its key"),
        ((key, cert, None), "must be PEM files"),
        ((cert, other, None), "must be that certificate's"),
        ((cert, locked, None), "passphrase"),
        ((None, None, "http://example.org"), "must start with https"),
        *(((None, None, url), "can't be the public address") for url in BAD_URLS),
    ):
        with pytest.raises(PlayerError, match=expected):
            AccessConfig.from_options(*options, https_only=False)


BAD_URLS = ("example.org", "ftp://a", "https://", "https://a:b", "https://a/?b", "https://a/b c", "https://me@a")


@pytest.mark.parametrize(
    ("public_url", "link"),
    [
        ("https://Example.org", "https://example.org/token/"),
        ("https://example.org:443/cards/", "https://example.org/cards/token/"),
        ("http://[::1]:81/é", "http://[::1]:81/%C3%A9/token/"),
    ],
)
def test_the_link_is_under_the_public_url(public_url, link):
    access = AccessConfig.from_options(None, None, public_url, https_only=False, allow_http=True)
    assert access.build_link(ServerAddress(LOOPBACK, 1), "token") == link
