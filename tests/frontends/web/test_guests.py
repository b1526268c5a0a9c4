"""Browser guests at a hosted table, tested through HTTP."""

import contextlib
import json
from http.cookies import SimpleCookie

import pytest
from yarl import URL

from tests.support.certificates import write_certificate
from tests.support.http_browser import HttpBrowser
from tests.support.loopback import (
    drain_messages,
    open_table,
    run_with_timeout,
    wait_until,
)
from tests.support.matches import make_match, to_card
from voice_literature.frontends.web import limits
from voice_literature.multiplayer import table as tables
from voice_literature.multiplayer.lobby import commands
from voice_literature.multiplayer.lobby.presence import SeatPresence
from voice_literature.multiplayer.network.access import AccessConfig
from voice_literature.rules.moves import Ask
from voice_literature.rules.record import parse_match
from voice_literature.rules.ruleset import Rules

HANDS = {0: "2H 9S", 1: "3H 4H 5H 6H 10S", 2: "7H"}


@pytest.fixture(autouse=True)
def _short_grace_period(monkeypatch):
    monkeypatch.setattr(limits, "RECONNECT_GRACE_SECONDS", 0.05)


@contextlib.asynccontextmanager
async def open_table_with_guest(*terminals, polling=False, **options):
    async with HttpBrowser() as browser, open_table(players=4, **options) as table:
        tab = await browser.join_table(table.link, "Asha", polling=polling)
        await tab.type_line("set rate 700", "700")
        await tab.type_line("set gap 0", "Gap")
        for name in terminals:
            await table.join_guest(name)
        yield table, browser, tab


async def start_game(table, tab, **options):
    await table.start(make_match(HANDS, players=4, **options))
    await wait_until(lambda: tab.view.get("hand"))


async def play_host_ask(table, tab, code, words):
    number = table.runner.sequence_number
    table.host_seat.submit_move(Ask(0, to_card(code), 1), number)
    await tab.type_line("go on")
    await tab.expect_message(words)


async def disconnect_tab(table, tab):
    await tab.close()
    await wait_until(lambda: table.host.roster.filter_seats(SeatPresence.DISCONNECTED))


@pytest.mark.parametrize("polling", [False, True], ids=["socket", "polling"])
@run_with_timeout
async def test_a_guest_gives_a_name_and_plays_and_sees_no_other_hand(polling):
    async with open_table_with_guest(polling=polling) as (table, _, tab):
        await start_game(table, tab, first=1)
        hand = {item.code for item in table.state.match.deal.hands[1]}
        shown = [item for group in tab.view["hand"]["groups"] for item in group["cards"]]
        assert {item["face"]["code"] for item in shown if item["held"]} == hand
        table.host_seat.send_ready(1)
        await tab.type_line("Omar 2h", "two of hearts: yes")
        assert table.state.match.deal.last_question.ask == Ask(1, to_card("2H"), 0)


@run_with_timeout
async def test_what_a_guest_is_sent_is_the_same_whoever_holds_the_other_cards():
    async def collect_output(swapped):
        async with open_table_with_guest() as (table, _, tab):
            match = make_match(HANDS, players=4, first=1)
            hands = match.deal.dealt
            order = (0, 1, 3, 2) if swapped else (0, 1, 2, 3)
            match.deals = [type(match.deal)(match.rules, [hands[seat] for seat in order], 1)]
            await table.start(match)
            await tab.expect_message("Your turn")
            return tab.view | {"audio": "has the link"}, tab.messages

    assert await collect_output(swapped=False) == await collect_output(swapped=True)


@run_with_timeout
async def test_a_guest_who_comes_back_has_the_seat_the_last_question_and_nothing_older():
    async with open_table_with_guest() as (table, browser, tab):
        await start_game(table, tab)
        await play_host_ask(table, tab, "3H", "three of hearts")
        await play_host_ask(table, tab, "4H", "four of hearts")
        await disconnect_tab(table, tab)
        assert "Asha is away." in drain_messages(table.host.inbox)[-1]
        tab = await browser.open_tab(table.link)
        await tab.expect_message("Omar's turn")
        assert "four of hearts" in tab.view["table"]["question"]["text"]
        assert "you for the three of hearts" not in json.dumps(tab.frames)
        assert drain_messages(table.host.inbox) == ["Asha is back."]
        await tab.type_line("faster", "700")


@run_with_timeout
async def test_another_browser_gets_an_absent_guests_seat_only_when_the_host_agrees():
    async with open_table_with_guest() as (table, browser, tab), HttpBrowser() as other:
        approval = commands.AnswerSeatRequest("Asha", is_approved=True)
        await start_game(table, tab)
        await disconnect_tab(table, tab)
        assert table.execute_command(approval) == "no_request"
        new = await other.open_tab(table.link)
        await new.type_line("asha", "The host has been asked")
        await new.type_line("cancel", "What is your name")
        assert table.execute_command(approval) == "no_request"
        await new.type_line("asha", "The host has been asked")
        assert drain_messages(table.host.inbox)[-1].count("say: let Asha in.")
        assert not new.view["hand"]
        assert not table.execute_command(approval)
        await new.expect_message("as Asha")
        await wait_until(lambda: new.view["hand"])
        old = await browser.open_tab(table.link)
        await old.type_line("Asha", "The host has been asked")
        assert not old.view["hand"]


@run_with_timeout
async def test_a_page_reload_is_not_announced(monkeypatch):
    monkeypatch.setattr(limits, "RECONNECT_GRACE_SECONDS", 30)
    async with open_table_with_guest() as (table, browser, tab):
        drain_messages(table.host.inbox)
        await tab.close()
        await (await browser.open_tab(table.link)).type_line("who is here", "Here: Omar and you.")
        assert not drain_messages(table.host.inbox)


@run_with_timeout
async def test_a_guest_reaches_neither_the_hosts_menu_nor_settings_nor_files(tmp_path, monkeypatch):
    monkeypatch.setenv("VOICE_LITERATURE_HOME", str(tmp_path))
    async with open_table_with_guest() as (table, _, tab):
        settings = table.state.settings
        for line in ("start", "remove Asha", "join code", "link", "chat off", "set model x",
                     "eight players", "set natural voices on", "shuffle the teams"):  # fmt: skip
            await tab.type_line(line, "up to the host")
        await start_game(table, tab)
        await tab.type_line("resign", "Resign")
        await tab.type_line("yes", "Game over")
        for line in ("continue", "saved games", "host a game", "train my memory", "what is my streak"):
            await tab.type_line(line, "Only this table")
        await tab.type_line("review", "Review")
        await tab.type_line("save", "can't be saved here")
        await tab.type_line("menu", "Leave the table?")
        await tab.type_line("yes", "You have left")
        await tab.expect_close("ended")
        assert tab.find_panel("record")
        assert table.state.settings == settings
        assert table.state.invitation.code not in json.dumps(tab.frames)
    assert not list(tmp_path.iterdir())


@run_with_timeout
async def test_a_cookie_brings_a_guests_own_settings_and_no_others():
    cookie = "literature_settings=rate%3D333%26gap%3Dnan%26model%3D%2Fetc%26%ff"
    async with open_table() as table, HttpBrowser() as browser:
        browser.session.cookie_jar.update_cookies(SimpleCookie(cookie))
        tab = await browser.join_table(table.link, "Asha")
        await tab.type_line("faster", "380")
        await tab.type_line("set model /etc", "up to the host")


@run_with_timeout
async def test_the_link_that_a_guest_passes_on_gives_a_new_seat_and_never_theirs():
    async with open_table_with_guest() as (table, _, tab), HttpBrowser() as other:
        second = await other.open_tab(str(tab.url))
        await second.type_line("omar", "That name is taken")
        await second.type_line("Bob", "as Bob")
        assert table.host.roster.names[1:3] == ("Asha", "Bob")
        assert tab.signals == ["open"]


@run_with_timeout
async def test_a_removed_guest_cannot_return_and_the_others_keep_their_old_link():
    async with open_table_with_guest() as (table, browser, _), HttpBrowser() as other:
        link = table.link
        bob = await other.join_table(link, "Bob")
        table.execute_command(commands.RemoveGuest("Bob"))
        await bob.expect_message("removed you")
        await bob.expect_close("ended")
        assert (await other.fetch_url(link)).status == 403
        await (await browser.open_tab(link)).type_line("who is here", "Here: Omar and you.")
        assert (await browser.fetch_url(str(URL(link).origin() / ("A" * 22) / ""))).status == 403


@run_with_timeout
async def test_a_guest_who_comes_during_a_game_is_seated_for_the_next():
    async with open_table() as table, HttpBrowser() as browser:
        await table.start()
        tab = await browser.open_tab(table.link)
        await tab.type_line("Asha", "A game is under way")
        assert not tab.view["table"]
        assert drain_messages(table.host.inbox) == ["Asha would like to join the next game."]
        table.execute_command(commands.ReturnToLobby())
        await tab.expect_message("as Asha")


@run_with_timeout
async def test_a_guest_who_was_away_at_the_end_gets_the_record_after_the_table_has_moved_on():
    async with open_table_with_guest() as (table, browser, tab):
        await start_game(table, tab)
        await disconnect_tab(table, tab)
        dealt = table.state.match.deal.dealt
        table.execute_command(commands.SubstituteBot("Asha"))
        table.runner.resign_match(0)
        table.execute_command(commands.ReturnToLobby())
        tab = await browser.open_tab(table.link)
        await tab.expect_message("ended while you were away")
        await wait_until(lambda: tab.view["hasNameForm"])
        record = parse_match(json.loads(tab.find_panel("record")["content"]))
        assert record.finished
        assert record.deal.dealt[0] == dealt[1]


@run_with_timeout
async def test_chat_reaches_everyone_as_text_until_it_floods_or_is_turned_off(monkeypatch):
    monkeypatch.setattr(tables, "CHAT_BURST", 2)
    monkeypatch.setattr(tables, "CHAT_INTERVAL_SECONDS", 1000)
    async with open_table_with_guest("Bob") as (table, _, tab):
        [bob] = table.guests
        drain_messages(table.host.inbox)
        await tab.send_request("chatted", text="<b>{hi}</b>\x1b\n\u202eall")
        await tab.type_line("tell everyone well played", "Well played")
        await tab.type_line("chat a third", "too fast")
        await tab.send_request("chatted", text="x" * 201)
        await tab.expect_message("200 characters")
        bob.send_command(commands.SendChat("hello"))
        await tab.expect_message("Bob says: hello")
        lines = ["Asha says: <b>{hi}</b> all", "Asha says: Well played", "Bob says: hello"]
        assert drain_messages(table.host.inbox) == lines
        assert drain_messages(bob.inbox)[:2] == lines[:2]
        assert tab.find_panel("chat")["lines"][0] == ["Asha", "<b>{hi}</b> all"]

        table.apply_settings(table.state.settings.apply_change("chat", "off"))
        await tab.expect_message("Chat is off")
        assert await bob.send_command(commands.SendChat("still here")) == "chat_disabled"
        await tab.type_line("chat hello", "turned chat off")
        assert not tab.find_panel("chat")
        assert not drain_messages(table.host.inbox)


@run_with_timeout
async def test_hidden_counts_do_not_reach_the_page():
    async with open_table_with_guest() as (table, _, tab):
        await start_game(table, tab, rules=Rules(hidden_counts=True))
        await play_host_ask(table, tab, "3H", "three of hearts")
        await wait_until(lambda: tab.view["table"]["question"])
        assert [seat["count"] for seat in tab.view["table"]["seats"]] == [11, None, None, None]


@run_with_timeout
async def test_excess_unseated_browsers_are_rejected_but_a_seated_guest_is_not(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNSEATED", 2)
    async with (
        open_table_with_guest() as (table, browser, tab),
        HttpBrowser(accepts_cookies=False) as cookieless_browser,
    ):
        await disconnect_tab(table, tab)
        for _ in range(2):
            await cookieless_browser.open_tab(table.link)
        assert (await cookieless_browser.fetch_url(f"{table.link}open?tab=third", "POST")).status == 503
        await (await browser.open_tab(table.link)).expect_message("as Asha")


@run_with_timeout
async def test_a_browser_that_takes_no_cookies_keeps_its_seat_while_the_page_is_open():
    async with open_table() as table, HttpBrowser(accepts_cookies=False) as browser:
        tab = await browser.join_table(table.link, "Asha")
        await disconnect_tab(table, tab)
        await tab.open_connection(is_reconnect=True)
        await tab.expect_message("as Asha")


@run_with_timeout
async def test_the_seat_moves_to_https_even_where_cookies_do_not():
    async with open_table_with_guest() as (table, _, tab), HttpBrowser(ssl=False) as secure:
        moved = await secure.open_tab(tab.view["audio"]["secure"]["url"], polling=True)
        assert moved.url == URL(table.link.replace("http:", "https:"))
        await moved.type_line("who is here", "Here: Omar and you.")
        assert moved.view["audio"]["secure"] is None
        await tab.expect_close("replaced")


@run_with_timeout
async def test_browsers_get_the_hosts_certificate_and_terminals_the_tables_own(tmp_path):
    cert, key, client_context = write_certificate(tmp_path)
    access = AccessConfig.from_options(cert, key, None, https_only=True)
    async with open_table("Bob", access=access) as table, HttpBrowser(ssl=client_context) as browser:
        await (await browser.join_table(table.link, "Asha")).expect_message("Here: Omar, Bob and you.")
        [cookie] = browser.session.cookie_jar
        assert cookie["secure"]
        assert cookie["httponly"]


@run_with_timeout
async def test_closing_a_lobby_ends_guest_sessions_but_closing_a_game_lets_them_reconnect():
    async with HttpBrowser() as browser:
        for is_playing, signal in ((False, "ended"), (True, "dropped")):
            async with open_table(players=4) as table:
                tab = await browser.join_table(table.link, "Asha")
                if is_playing:
                    await start_game(table, tab)
            await tab.expect_close(signal)
