"""A table goes on when people idle, arrive late, change device or leave. Browsers are driven through HTTP."""

import contextlib
import json
import re

import pytest

from tests.support.http_browser import HttpBrowser
from tests.support.loopback import drain_messages, open_table, run_with_timeout, wait_until
from tests.support.matches import make_match
from tests.support.process_cluster import ProcessCluster
from voice_literature.frontends.web import limits
from voice_literature.game.seat_client import SeatUpdate
from voice_literature.multiplayer import idle_monitor
from voice_literature.multiplayer.activities.common import FinishedDealStore
from voice_literature.multiplayer.lobby import commands
from voice_literature.multiplayer.lobby.presence import SeatPresence
from voice_literature.nlu.intents import TABLE_TOPICS, Context
from voice_literature.nlu.understanding import understand_typed
from voice_literature.rules.legality import find_claim_in_hand

HANDS = {0: "2H 9S", 1: "3H 10S", 2: "4H"}


@pytest.fixture(autouse=True)
def _short_grace_period(monkeypatch):
    monkeypatch.setattr(limits, "RECONNECT_GRACE_SECONDS", 0.05)


@contextlib.asynccontextmanager
async def open_browser_table(*names, players=4):
    """Yield the table, a function that opens the link on a new device, and a tab for each of `names`."""
    async with contextlib.AsyncExitStack() as browsers, open_table(players=players) as table:

        async def open_device(name, expected_reply):
            browser = await browsers.enter_async_context(HttpBrowser())
            tab = await browser.open_tab(table.link)
            await wait_until(lambda: tab.view.get("hasNameForm"))
            await tab.type_line(name, expected_reply)
            tab.browser = browser
            await tab.type_line("set rate 700", "700")
            await tab.type_line("set gap 0", "Gap")
            return tab

        yield table, open_device, *[await open_device(name, "to start") for name in names]


async def press_action(tab, label):
    await wait_until(lambda: label in (tab.find_panel("actions") or {}).get("labels", ()))
    await tab.send_request("acted", label=label)


async def acknowledge_updates(table):
    """Act as a host who hears each move at once."""
    while True:
        await table.host.inbox.not_empty.wait()
        if isinstance(update := table.host.inbox.pop(), SeatUpdate) and table.host_seat:
            table.host_seat.send_ready(update.sequence_number)


def expire_idle_timers(monkeypatch):
    """From the next game on, a blocking seat is idle after one short tick."""
    monkeypatch.setattr(idle_monitor, "TICK_SECONDS", 0.1)
    monkeypatch.setattr(idle_monitor, "IDLE_TICKS", 10**6)
    return lambda is_expired=True: monkeypatch.setattr(idle_monitor, "IDLE_TICKS", 1 if is_expired else 10**6)


def list_held_cards(tab):
    return {card["face"]["code"] for group in tab.view["hand"]["groups"] for card in group["cards"] if card["held"]}


def test_an_idle_player_is_reported_within_a_minute():
    assert idle_monitor.TICK_SECONDS * (idle_monitor.IDLE_TICKS + 1) < 60


@pytest.mark.parametrize("absence", ["turn", "pause", "claim form"])
@run_with_timeout
async def test_the_others_are_offered_a_bot_for_an_idle_guest_who_gets_the_seat_back(absence, monkeypatch):
    expire = expire_idle_timers(monkeypatch)
    async with open_browser_table("Asha", "Bob") as (table, _, asha, bob):
        await table.start(make_match(HANDS, players=4, first=1 if absence == "turn" else 3))
        await wait_until(lambda: asha.view.get("hand"))
        if absence == "pause":
            await asha.type_line("wait", "Paused")
        elif absence == "claim form":
            await asha.send_request("hold", active=True)
        clients, events = table.runner.seat_clients, table.state.match.deal.events
        await wait_until(
            lambda: clients[2].acknowledged_number and bool(clients[1].acknowledged_number) == (absence == "turn")
        )
        table.spawn_task(acknowledge_updates(table))
        expire()
        await bob.expect_message("Asha has gone quiet. Wait, or choose: let a bot play for Asha.")
        expire(False)
        assert not events
        await press_action(bob, "Let a bot play for Asha")
        await wait_until(lambda: events)
        await asha.send_request("hold", active=False)
        await asha.expect_message("A bot plays for you")
        assert not asha.view["hand"]
        table.host_seat.request_hold()
        await asha.type_line("I'm back")
        await bob.type_line("go on")
        await bob.expect_message("Asha is back.")
        await wait_until(lambda: asha.view["hand"])
        assert 1 in table.runner.seat_clients


@run_with_timeout
async def test_a_guest_lets_a_bot_play_for_an_idle_host_and_starts_the_rematch(monkeypatch):
    expire_idle_timers(monkeypatch)()
    async with open_table("Asha", players=4) as table:
        [asha] = table.guests
        await table.start(make_match(HANDS, players=4, first=0))
        assert await asha.send_command(commands.SubstituteBot("Victor")) == "not_absent"
        asha.seat_client.send_ready(1)
        await wait_until(lambda: asha.roster.filter_seats(SeatPresence.IDLE) == [0])
        assert not await asha.send_command(commands.SubstituteBot("Omar"))
        assert (await table.wait_for_update(asha.seat_client, 2)).event
        asha.seat_client.resign_match()
        assert not await asha.send_command(commands.StartRematch())
        assert table.state.is_playing
        assert not table.host_seat
        table.execute_command(commands.ReportInput())
        assert table.host_seat


@run_with_timeout
async def test_guests_are_offered_the_rematch_when_the_host_is_idle_after_a_game(monkeypatch):
    expire = expire_idle_timers(monkeypatch)
    async with open_browser_table("Asha") as (table, _, asha):
        await table.start()
        table.runner.resign_match(0)
        await asha.expect_message("Game over")
        await asha.type_line("rematch", "Only Omar can start a game here.")
        expire()
        await asha.expect_message("Omar has gone quiet. To play again, choose rematch.")
        expire(False)
        await press_action(asha, "Start a rematch")
        await asha.expect_message("let a bot play for Omar")
        assert table.state.is_playing


@run_with_timeout
async def test_a_guest_starts_the_game_when_the_host_is_idle_in_the_lobby(monkeypatch):
    expire = expire_idle_timers(monkeypatch)
    async with open_browser_table("Asha") as (table, _, asha):
        await asha.type_line("start", "That is up to the host")
        expire()
        await asha.expect_message("Omar has gone quiet. Wait for Omar, or")
        assert "can now start without you" in drain_messages(table.host.inbox)[-1]
        table.execute_command(commands.ReportInput())
        await asha.expect_message("Omar is back.")
        await press_action(asha, "Start the game")
        await asha.expect_message("let a bot play for Omar")


@run_with_timeout
async def test_a_swapped_deal_is_compared_and_marked_for_a_guest_who_reconnects_between_the_games(home):
    async with open_browser_table("Asha") as (table, _, asha):
        bob = await table.join_guest("Bob")
        await table.start(make_match({0: "2H 3H 4H 5H 6H 7H"}, players=4, first=0))
        first_deal = table.state.match.deal
        first_deal.play(find_claim_in_hand(0, first_deal.board, first_deal.hands[0]))
        table.runner.resign_match(0)
        table.execute_command(commands.StartRematch(same_deal=True, swap_sides=True))
        assert table.state.match.deal.dealt[3] == first_deal.dealt[0]
        await table.resume_guest(bob.connector.credential)
        await asha.expect_message("with sides swapped")
        table.runner.resign_match(0)
        await asha.expect_message("first time")
        assert re.search("with sides swapped.*Game over.*first time", " ".join(asha.messages))
        store = FinishedDealStore()
        store.save_game(
            "game", 2, await wait_until(lambda: table.guests[1].finished_deals.deals and table.guests[1].finished_deals)
        )
        assert store.match.metadata == {"replayed": True, "first_result": {"score": [1, 0], "resigned": True}}
        assert json.loads(asha.find_panel("record")["content"])["first_result"]["score"] == [0, 1]
        table.execute_command(commands.StartRematch())
        assert not table.state.match.metadata.keys() & store.match.metadata.keys()


@run_with_timeout
async def test_a_late_arrival_replaces_a_bot_at_the_rematch_and_an_absent_guest_keeps_her_seat():
    async with open_browser_table("Asha") as (table, open_device, asha):
        await table.start()
        lee = await open_device("Lee", "you get a seat in the next")
        table.runner.resign_match(0)
        await asha.close()
        await wait_until(lambda: table.host.roster.filter_seats(SeatPresence.DISCONNECTED))
        table.execute_command(commands.StartRematch())
        assert table.state.match.names == ("Omar", "Asha", "Lee", "Priya")
        assert "Lee has joined." in drain_messages(table.host.inbox)
        asha = await asha.browser.open_tab(table.link)
        for seat, tab in ((1, asha), (2, lee)):
            await wait_until(lambda tab=tab: tab.view.get("hand"))
            assert list_held_cards(tab) == {card.code for card in table.state.match.deal.hands[seat]}
        assert asha.find_panel("record")


@run_with_timeout
async def test_a_guest_on_a_new_device_waits_for_the_hosts_answer_while_the_old_page_is_open():
    async with open_browser_table("Asha") as (table, open_device, old):
        await table.start()
        refused = await open_device("asha", "The host has been asked")
        table.execute_command(commands.AnswerSeatRequest("Asha", is_approved=False))
        await refused.expect_message("The host has not given you that seat.")
        new = await open_device("Asha", "The host has been asked")
        await old.close()
        await wait_until(lambda: table.host.roster.filter_seats(SeatPresence.DISCONNECTED))
        old = await old.browser.open_tab(table.link)
        await wait_until(lambda: old.view.get("hand"))
        assert not new.view["hand"]
        assert not table.execute_command(commands.AnswerSeatRequest("Asha", is_approved=True))
        await wait_until(lambda: new.view["hand"])
        await old.expect_message("Your seat has moved")
        await old.expect_close("ended")
        assert not refused.view["hand"]


@run_with_timeout
async def test_those_waiting_keep_their_turn_when_a_removal_changes_the_link():
    async with open_browser_table("Asha", "Bob", "Carlos") as (table, open_device, *_):
        old_link = table.link
        await table.start()
        lee = await open_device("Lee", "in the next")
        await open_device("Maria", "in the next")
        table.execute_command(commands.RemoveGuest("Bob"))
        await lee.close()
        await wait_until(lambda: not table.host.roster.applicants[0].is_connected)
        await (await lee.browser.open_tab(old_link)).expect_message("in the next")
        table.runner.resign_match(0)
        table.execute_command(commands.StartRematch())
        assert table.state.names == ("Omar", "Asha", "Lee", "Carlos")
        assert [applicant.name for applicant in table.host.roster.applicants] == ["Maria"]


@run_with_timeout
async def test_a_bot_keeps_a_removed_guests_name_only_until_the_game_ends():
    async with open_table("Asha", players=4) as table:
        await table.start()
        table.execute_command(commands.RemoveGuest("Asha"))
        assert table.state.names[1] == "Asha"
        table.execute_command(commands.ReturnToLobby())
        assert "Asha" not in table.state.names


@run_with_timeout
async def test_a_wrong_link_gets_a_page_that_fits_a_phone():
    async with open_table() as table, HttpBrowser() as browser:
        response = await browser.fetch_url(f"http://{table.address}/{'A' * 22}/", headers={"Accept": "text/html"})
        assert (response.status, response.content_type) == (403, "text/html")
        assert b"width=device-width" in response.body
        assert b"This link does not open Voice Literature." in response.body


@run_with_timeout
async def test_terminals_wait_for_a_seat_are_told_when_the_host_leaves_and_return_after_continue(tmp_path):
    with ProcessCluster(tmp_path, ("Omar", "Asha", "Lee")) as cluster:
        omar, asha, lee = cluster.players
        code, address = await cluster.start_host("--port", 0, "--players", 4, "--seed", 1)
        await cluster.join_guest(asha, address, code)
        await omar.expect_output("If you are all together, type: we are in one room.")
        omar.type_lines("start")
        await asha.expect_output("Your turn")
        lee.start("join", address, "--code", code, "--name", "Lee", "--text")
        await lee.expect_output("A game is under way. Wait here")
        asha.kill_process()
        await omar.expect_output("To give Lee the seat of Asha, type: replace Asha.")
        omar.type_lines("give Asha's seat to Lee", "yes")
        await omar.expect_output("Lee takes Asha's seat.")
        await lee.expect_output("Your turn")

        asha.start("join", address, "--text")
        await omar.expect_output("Asha would like to join the next game.")
        lee.kill_process()
        await omar.expect_output("Lee is away.")
        omar.type_lines("remove Lee", "yes")
        await omar.expect_output("The code and the link have changed. Those who are waiting keep their turn.")
        await omar.expect_output("Join code: ", times=2)
        omar.process.stdin.close()
        omar.process.stdin = None
        assert await omar.wait_for_exit() == 0

        omar.restart_process("--text")
        omar.type_lines("continue", "yes")
        await omar.expect_output("Your game with friends is unfinished. Open its table again?")
        await omar.expect_output("Your table is open again.")
        await omar.expect_output("Asha would like to join the next game.", times=2)


@run_with_timeout
async def test_the_host_is_not_told_that_a_record_is_kept_while_writes_fail(tmp_path):
    with ProcessCluster(tmp_path, ("Omar", "Asha")) as cluster:
        omar, asha = cluster.players
        code, address = await cluster.start_host("--port", 0, "--players", 4, "--seed", 1)
        await cluster.join_guest(asha, address, code)
        omar.type_lines("start")
        await asha.expect_output("Your turn")
        asha.kill_process()
        await omar.expect_output("Asha is away.")
        (table_file := omar.home / "friends" / "hosted.json").unlink()
        table_file.mkdir()
        omar.type_lines("lend Asha", "resign", "yes")
        await omar.expect_output("The record can't be saved for Asha.")
        assert "The record is kept" not in omar.output


@run_with_timeout
async def test_guests_are_told_when_the_host_leaves_a_game_on_purpose():
    async with open_browser_table("Asha") as (table, _, asha):
        bob = await table.join_guest("Bob")
        await table.start()
        await wait_until(lambda: asha.view.get("hand"))
        table.registry.stop()
        await asha.expect_message("The host has left for now.")
        await wait_until(lambda: bob.is_reconnecting)
        assert drain_messages(bob.inbox)[-1].startswith("The host has left for now.")
        assert not bob.end_error


@pytest.mark.parametrize(
    ("text", "kind", "player"),
    [
        ("have the computer take over for Asha", "substitute", 1),
        ("let's carry on without Asha", "substitute", 1),
        ("let a bot play for me", "substitute", 0),
        ("ok I'm back now", "resume_seat", None),
        ("yes let her in", "approve_request", None),
        ("accept the new phone", "approve_request", None),
        ("don't let Asha in", "decline_request", 1),
        ("deny that request", "decline_request", None),
        ("give away Asha's seat", "reassign_seat", 1),
        ("replace Asha with Lee", "reassign_seat", 1),
        ("we're all in the same room", "share_room", None),
        ("we're not in the same room", "separate_rooms", None),
        ("make my phone the announcer", "announce_here", None),
    ],
)
def test_free_wordings_are_understood(text, kind, player):
    context = Context(("company", "hosting", *TABLE_TOPICS), ("Omar", "Asha", "Victor", "Priya"))
    intent = understand_typed(text, context).intent
    assert intent
    intent = intent.then or intent
    assert (intent.kind, intent.player) == (kind, player)
