"""Off loopback, no secret crosses plain HTTP. The tests make 127.0.0.1 count as remote."""

import pytest
from yarl import URL

from tests.frontends.web.test_server import check_echo, serve_echo
from tests.support.certificates import write_certificate
from tests.support.http_browser import HttpBrowser
from tests.support.loopback import open_table, run_with_timeout
from voice_literature.multiplayer.network.access import DIRECT_ACCESS, AccessConfig
from voice_literature.multiplayer.network.addresses import ServerAddress


@pytest.fixture
def remote_peer(monkeypatch):
    monkeypatch.setattr("voice_literature.multiplayer.network.access.is_loopback", lambda _: False)


def get_secure_url(link):
    url = URL(link)
    return str(url.with_scheme("https").with_path(f"/{url.fragment}/"))


@pytest.mark.parametrize(
    ("access", "ip", "expected"),
    [
        (DIRECT_ACCESS, "192.168.1.20", "http://192.168.1.20:1/#token"),
        (DIRECT_ACCESS, "fd00::2", "http://[fd00::2]:1/#token"),
        (DIRECT_ACCESS, "127.0.0.1", "http://127.0.0.1:1/token/"),
        (AccessConfig(https_only=True), "192.168.1.20", "https://192.168.1.20:1/token/"),
        (AccessConfig(allow_http=True), "192.168.1.20", "http://192.168.1.20:1/token/"),
    ],
)
def test_a_plain_link_off_loopback_has_its_token_in_the_fragment(access, ip, expected):
    assert access.build_link(ServerAddress(ip, 1), "token") == expected


def test_a_certificate_or_a_public_url_refuses_plain_http_by_default(tmp_path):
    cert, key, _ = write_certificate(tmp_path)
    for options in ((cert, key, None), (None, None, "https://example.org")):
        assert AccessConfig.from_options(*options, https_only=False).https_only
        assert not AccessConfig.from_options(*options, https_only=False, allow_http=True).https_only


@run_with_timeout
async def test_plain_http_serves_only_the_landing_page_even_with_the_token(remote_peer):
    async with serve_echo(ssl=False) as (browser, link, game):
        landing = await browser.fetch_url(link)
        assert b"not private" in landing.body
        assert game.token.encode() not in landing.body
        assert "unsafe" not in landing.headers["Content-Security-Policy"]
        for token in (game.token, game.launch_tokens.issue_token(), "wrong"):
            plain = f"{game.root}/{token}/"
            assert (await browser.fetch_url(plain)).body == landing.body
            for route in ("GET socket", "POST open", "GET poll", "POST send", "GET app.js"):
                method, name = route.split()
                headers = {"X-Forwarded-Proto": "https"}
                assert (await browser.fetch_url(plain + name, method, headers=headers)).status == 403
        assert not game.channel.is_attached
        assert not list(browser.session.cookie_jar)
        assert await check_echo(await browser.open_tab(get_secure_url(link)))


@run_with_timeout
async def test_the_seat_cookie_is_secure_and_replaces_a_plain_one(remote_peer):
    async with open_table() as table, HttpBrowser(ssl=False) as browser:
        secret, jar = "a" * 64, browser.session.cookie_jar
        jar.update_cookies({"literature_seat": secret}, URL(table.link))
        await browser.join_table(get_secure_url(table.link), "Asha", polling=True)
        assert [(cookie.value, cookie["secure"]) for cookie in jar] == [(secret, True)]
        assert "Cookie" not in (await browser.fetch_url(table.link)).request_info.headers


@run_with_timeout
async def test_allow_http_seats_a_guest_over_plain_http(remote_peer):
    async with open_table(access=AccessConfig(allow_http=True)) as table, HttpBrowser() as browser:
        tab = await browser.join_table(table.link, "Asha")
        assert tab.url.scheme == "http"
