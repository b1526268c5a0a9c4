"""Browsers at a club, through the page's protocol."""

from pathlib import Path

import pytest

from tests.support.club import ClubVisitors, serve_club
from tests.support.http_browser import HttpBrowser
from tests.support.loopback import run_with_timeout, wait_until
from voice_literature.errors import PlayerError
from voice_literature.frontends.web.app_files import AppFiles
from voice_literature.multiplayer.limits import Rate
from voice_literature.storage.files import get_data_directory

pytestmark = pytest.mark.usefixtures("missing_home")


@pytest.fixture
def app_files(tmp_path):
    (directory := tmp_path / "app").mkdir()
    for name in ("index.html", "service-worker.js", "engine.wasm"):
        (directory / name).write_text(name)
    (tmp_path / "secret.txt").write_text("secret")
    return AppFiles(directory)


async def enter_club(browser, club, name, **options):
    tab = await browser.open_tab(club.url, **options)
    await tab.expect_message("What is your name?")
    await tab.type_line(name, "host a game")
    return tab


@pytest.mark.parametrize("polling", [False, True])
@run_with_timeout
async def test_a_visitor_opens_a_table_and_another_hears_it_and_joins(polling):
    async with serve_club() as club, HttpBrowser() as first, HttpBrowser() as second:
        host = await enter_club(first, club, "Omar", polling=polling)
        await host.type_line("host a game with eight players", "anyone at the club can join it")
        guest = await enter_club(second, club, "Mia", polling=polling)
        await guest.expect_message("One table is open. 1, Omar's table: Classic, one person, 7 free seats.")
        await guest.type_line("join a game", "You are at Omar's table, as Mia.")
        await guest.type_line("four players", "That is up to the host, Omar.")
        await host.type_line("start", "Your teammates are")
        await guest.expect_message("Your teammates are")
        await host.type_line("remove Mia", "Remove Mia")
        await host.type_line("yes", "the club no longer lists your table")


@run_with_timeout
async def test_a_private_table_is_reached_only_by_its_link():
    async with serve_club() as club, HttpBrowser() as first, HttpBrowser() as second, HttpBrowser() as third:
        host = await enter_club(first, club, "Omar")
        await host.type_line("host a private game", "to those who have its link")
        await (await enter_club(second, club, "Ana")).expect_message("No table is open.")
        [table] = club.tables.values()
        await wait_until(lambda: f"{club.url}{table.state.invitation.token}/" in str(host.view))
        guest = await third.open_tab(f"{club.url}{table.state.invitation.token}/")
        await guest.type_line("Mia", "You are at Omar's table, as Mia.")
        assert (await second.fetch_url(f"{club.url}{'x' * 22}/")).status == 403


@run_with_timeout
async def test_a_long_list_is_read_five_tables_at_a_time():
    async with serve_club() as club, ClubVisitors(club.url) as visitors, HttpBrowser() as browser:
        for name in ("Ana", "Ben", "Carl", "Dina", "Eve", "Finn"):
            await visitors.open_table(name)
        tab = await enter_club(browser, club, "Mia")
        assert "Eve" in tab.messages[-1]
        assert "Finn" not in tab.messages[-1]
        await tab.type_line("more tables", "6 tables are open. 1, Finn's table")
        await tab.type_line("join Finn's table", "You are at Finn's table")


@run_with_timeout
async def test_a_visitor_has_no_power_over_the_machine():
    async with serve_club() as club, HttpBrowser() as browser:
        tab = await enter_club(browser, club, "Omar")
        for line in ("saved games", "new game", "review"):
            await tab.type_line(line, "Here you can host a game or join one.")
        await tab.type_line("host a game", "Your table is open")
        await tab.type_line("natural voices on", "belongs to the club's server")
        await tab.type_line("expert opponents")
        await wait_until(lambda: next(iter(club.tables.values())).state.settings.opponents == "expert")
        assert [path.name for path in get_data_directory().iterdir()] == ["club"]


@run_with_timeout
async def test_a_browser_returns_to_its_seat_from_the_menu_and_after_a_restart():
    async with HttpBrowser() as browser:
        async with serve_club() as club:
            tab = await enter_club(browser, club, "Omar")
            await tab.type_line("host a game with eight players", "Your table is open")
            await tab.type_line("start", "Your teammates are")
            await tab.type_line("menu", "Leave the table?")
            await tab.type_line("yes", "1, go back to your table")
            await tab.type_line("1", "You are at Omar's table, as Omar.")
            game_id = next(iter(club.tables.values())).state.game_id
        assert "ended" not in tab.signals
        async with serve_club(port=club.port) as club:
            await tab.open_connection(is_reconnect=True)
            await tab.expect_message("You are at Omar's table, as Omar.")
            await tab.type_line("chat off")
            [table] = club.tables.values()
            await wait_until(lambda: not table.state.settings.chat)
            assert (table.state.game_id, table.state.settings.players) == (game_id, 8)


@run_with_timeout
async def test_a_microphone_past_the_limit_is_refused_with_what_still_works(app_files, monkeypatch):
    monkeypatch.setattr("voice_literature.audio.speech_recognizer.PipelineRecognizer.load_model", lambda _: None)
    async with (
        serve_club(model=Path("model"), microphones=1, app_files=app_files) as club,
        HttpBrowser() as first_browser,
        HttpBrowser() as second_browser,
    ):
        first, second = await enter_club(first_browser, club, "Omar"), await enter_club(second_browser, club, "Mia")
        await first.send_request("microphone", state="open")
        await wait_until(lambda: "'listening': 'off'" not in str(first.view))
        await second.send_request("microphone", state="open")
        await second.expect_message("typing, the game's voice and your keyboard's dictation still work.")
        assert f"{club.url}app/" in second.messages[-1]
        assert {"type": "close_microphone"} in second.frames
        await first.send_request("microphone", state="closed")
        await wait_until(lambda: "'listening': 'off'" in str(first.view))
        await second.send_request("microphone", state="open")
        await wait_until(lambda: "'listening': 'off'" not in str(second.view))


@run_with_timeout
async def test_a_page_past_the_limit_is_told_why_and_an_idle_visitor_frees_theirs():
    async with serve_club(pages=1, abandoned_seconds=2) as club, HttpBrowser() as first, HttpBrowser() as second:
        tab = await first.open_tab(club.url)
        response = await second.fetch_url(club.url)
        assert (response.status, b"Try again in a minute" in response.body) == (503, True)
        await tab.expect_close("ended")
        assert (await second.fetch_url(club.url)).status == 200


@run_with_timeout
async def test_the_pages_of_one_address_share_its_limit_on_commands():
    async with serve_club(page_commands=Rate(1e-6, 2)) as club, HttpBrowser() as first, HttpBrowser() as second:
        await enter_club(first, club, "Omar")
        tab = await enter_club(second, club, "Mia")
        await tab.type_line("host a game")
        await tab.expect_close("dropped")
        assert not club.tables


@run_with_timeout
async def test_the_app_is_served_with_the_clubs_address_and_nothing_outside_it(app_files):
    async with serve_club(app_files=app_files) as club, HttpBrowser() as browser:
        page = await browser.fetch_url(f"{club.url}app")
        assert (page.body, "Content-Security-Policy" in page.headers) == (b"index.html", False)
        assert (await browser.fetch_url(f"{club.url}app/engine.wasm")).content_type == "application/wasm"
        club_file = await browser.fetch_url(f"{club.url}app/club.json")
        assert await club_file.json() == {"socket": "../client", "url": club.url}
        assert (await browser.fetch_url(f"{club.url}app/..%2Fsecret.txt")).status == 404
        other_site = await browser.fetch_url(f"{club.url}client", headers={"Origin": "https://other.example.org"})
        assert other_site.status == 403


def test_only_a_build_of_the_app_is_served(tmp_path):
    with pytest.raises(PlayerError, match="has no build of the web app"):
        AppFiles(tmp_path)
