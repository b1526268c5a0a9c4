"""A club's tables and limits, through real clients over loopback."""

import logging
import multiprocessing
import sqlite3
from contextlib import closing
from unittest.mock import Mock

import psutil
import pytest
from msgspec import structs

from tests.support.club import TABLE_SETTINGS, ClubVisitors, get_sequence_number, play_moves, serve_club
from tests.support.loopback import drain_messages, open_table, run_with_timeout, wait_until
from voice_literature.bots.levels import Level
from voice_literature.errors import PlayerError
from voice_literature.multiplayer.activities.joining import TableJoiner
from voice_literature.multiplayer.club import supervisor
from voice_literature.multiplayer.limits import Rate
from voice_literature.multiplayer.lobby.client import JoinError
from voice_literature.multiplayer.lobby.commands import (
    CommandRejection,
    LeaveTable,
    RemoveGuest,
    RenamePlayer,
    SendChat,
    StartGame,
)
from voice_literature.multiplayer.network.access import AccessConfig
from voice_literature.multiplayer.network.addresses import normalize_address
from voice_literature.multiplayer.network.client import connect_to_club, parse_club_link
from voice_literature.multiplayer.protocol.messages import ConnectionClosedError, Progress, ResumeRequest
from voice_literature.rules.record import serialize_match
from voice_literature.storage.club_database import get_club_path, open_club_database
from voice_literature.storage.multiplayer import SeatCredential, TicketStore

pytestmark = pytest.mark.usefixtures("missing_home")
PROXIED = AccessConfig.from_options(None, None, "https://club.example.org", https_only=True)
NO_REFILL = 1e-6


@pytest.fixture(autouse=True)
def shorten_maintenance_interval(monkeypatch):
    monkeypatch.setattr(supervisor, "MAINTENANCE_SECONDS", 0.02)


def connect_from(club, forwarded_for):
    return ClubVisitors(club.url, headers={"X-Forwarded-For": forwarded_for})


async def get_refusal(request):
    with pytest.raises(JoinError) as refusal:
        await request
    return refusal.value.reason


async def get_health(visitors, club):
    async with visitors.session.get(f"{club.url}health") as response:
        return response.status, await response.json()


@run_with_timeout
async def test_only_listed_tables_are_listed_and_a_private_one_is_joined_by_its_link():
    async with serve_club() as club, ClubVisitors(club.url) as visitors:
        await visitors.open_table("Omar")
        private_host = await visitors.open_table("Ana", is_listed=False)
        [summary] = await visitors.connector.list_tables()
        assert (summary.host_name, summary.person_count, summary.free_seat_count) == ("Omar", 1, 5)
        assert (await visitors.join_table(summary.invitation_token)).roster.names[0] == "Omar"
        assert (await visitors.join_table(private_host.roster.invitation.token)).roster.names[0] == "Ana"
        assert await get_refusal(visitors.join_table("x" * 22)) == "unknown_table"


@run_with_timeout
async def test_a_host_has_the_hosts_powers_only_at_their_own_table():
    async with serve_club() as club, ClubVisitors(club.url) as visitors:
        host, other_host = await visitors.open_table("Omar"), await visitors.open_table("Ana")
        guest = await visitors.join_table(host.roster.invitation.token)
        assert await guest.send_command(StartGame()) is CommandRejection.HOST_ONLY
        assert await other_host.send_command(RemoveGuest("Mia")) is CommandRejection.UNKNOWN_PLAYER
        assert await host.send_command(StartGame()) is None
        assert [table.state.is_playing for table in club.tables.values()] == [True, False]


@run_with_timeout
async def test_a_removed_guest_cannot_return_by_the_list_the_link_or_the_token():
    async with serve_club() as club, ClubVisitors(club.url) as visitors:
        host = await visitors.open_table()
        guest = await visitors.join_table(old_token := host.roster.invitation.token)
        assert await host.send_command(RemoveGuest("Mia")) is None
        assert await visitors.connector.list_tables() == []
        assert await get_refusal(visitors.join_table(old_token)) == "unknown_table"
        assert await get_refusal(visitors.start_client(ResumeRequest(guest.token, Progress()))) == "unknown_seat"


@run_with_timeout
async def test_one_room_is_suggested_once_and_only_for_a_guest_from_the_hosts_network():
    async with (
        serve_club(access=PROXIED) as club,
        connect_from(club, "2a00:1::1") as home,
        connect_from(club, "2a00:1::2") as phone,
        connect_from(club, "2a00:2::1") as far_away,
        ClubVisitors(club.url) as unknown,
    ):
        host, unknown_host = await home.open_table(), await unknown.open_table()
        await unknown.join_table(unknown_host.roster.invitation.token)
        for visitors, name in ((far_away, "Ana"), (phone, "Ben"), (phone, "Eve")):
            await visitors.join_table(host.roster.invitation.token, name)
        await wait_until(lambda: len(host.roster.people) == 4 and len(unknown_host.roster.people) == 2)
        assert ["one room" in text for text in drain_messages(host.inbox)] == [False, False, True, False]
        assert drain_messages(unknown_host.inbox) == ["Mia has joined."]


@run_with_timeout
async def test_a_hosted_table_is_joined_by_its_link_but_is_not_listed_and_opens_no_other():
    async with open_table() as table, ClubVisitors(f"http://{table.address}/") as visitors:
        assert (await visitors.join_table(table.state.invitation.token)).roster.names[:2] == ("Omar", "Mia")
        assert await visitors.connector.list_tables() == []
        assert await get_refusal(visitors.open_table()) == "club_full"


@run_with_timeout
async def test_the_host_role_passes_on_and_the_last_player_to_leave_deletes_the_table():
    async with serve_club(tables_per_address=1) as club, ClubVisitors(club.url) as visitors:
        host = await visitors.open_table()
        guest = await visitors.join_table(host.roster.invitation.token)
        host.send_command(LeaveTable())
        await wait_until(lambda: guest.roster.is_host)
        guest.send_command(LeaveTable())
        await wait_until(lambda: not club.tables)
        assert club.database.list_table_ids() == []
        await visitors.open_table()


@run_with_timeout
async def test_an_abandoned_lobby_expires_before_an_unfinished_game():
    async with serve_club(abandoned_seconds=100, idle_seconds=1000) as club, ClubVisitors(club.url) as visitors:
        lobby_host, (host, _) = await visitors.open_table("Ana"), await visitors.start_game()
        (_, lobby), (game_id, game) = club.tables.items()
        await visitors.disconnect_client(lobby_host)
        await wait_until(lambda: not lobby.connection_count)
        lobby.changed_at -= 101
        game.changed_at -= 101
        await wait_until(lambda: lobby.is_closed)
        assert club.database.list_table_ids() == [game_id]
        game.changed_at -= 900
        assert (await wait_until(lambda: host.end_error)).reason == "expired"
        assert club.database.list_table_ids() == []


@run_with_timeout
async def test_a_failing_table_restarts_from_its_last_move_and_no_other_table_notices(caplog):
    async with serve_club() as club, ClubVisitors(club.url) as visitors:
        failing_clients, other_clients = await visitors.start_game(), await visitors.start_game()
        (failing_id, failing_table), (other_id, other_table) = club.tables.items()
        await play_moves(failing_clients, 2)
        record = serialize_match(failing_table.state.match)
        drain_messages(other_clients[0].inbox)

        def fail_move(move):
            raise RuntimeError(f"Cannot play {move}")

        failing_table.state.match.deal.play = fail_move
        await play_moves(failing_clients, 1)
        restarted_table = club.tables[failing_id]
        assert restarted_table is not failing_table
        assert serialize_match(restarted_table.state.match)["deals"][0]["moves"][:-1] == record["deals"][0]["moves"]
        await play_moves(other_clients, 1)
        assert club.tables[other_id] is other_table
        assert drain_messages(other_clients[0].inbox) == []
    assert f"Table {failing_id} failed." in caplog.messages


@run_with_timeout
async def test_experts_play_in_a_process_that_is_replaced_if_it_dies_and_other_tables_do_not_wait():
    async with serve_club() as club, ClubVisitors(club.url) as visitors:
        (host, guest), other_clients = await visitors.start_game(), await visitors.start_game()
        assert not multiprocessing.active_children()
        await host.send_command(structs.replace(TABLE_SETTINGS, opponents=Level.EXPERT, teammates=Level.EXPERT))
        [worker] = await wait_until(multiprocessing.active_children)
        psutil.Process(worker.pid).suspend()
        await play_moves(other_clients, 3)
        worker.kill()
        tables = dict(club.tables)
        await play_moves((host, guest), 3)
        assert club.tables == tables
    await wait_until(lambda: not multiprocessing.active_children())


@run_with_timeout
async def test_a_table_that_always_fails_is_set_aside_and_kept(monkeypatch):
    async def fail_to_run(table):
        raise RuntimeError

    async with serve_club() as club, ClubVisitors(club.url) as visitors:
        await visitors.start_game()
    monkeypatch.setattr(supervisor.Table, "run", fail_to_run)
    async with serve_club() as club:
        await wait_until(lambda: not club.tables)
        assert len(club.database.list_table_ids()) == 1


@run_with_timeout
async def test_a_table_that_fails_as_it_expires_does_not_stop_the_club():
    async with serve_club(idle_seconds=100) as club, ClubVisitors(club.url) as visitors:
        await visitors.start_game()
        other_clients, ((failing_id, failing_table), _) = await visitors.start_game(), club.tables.items()
        failing_table.close = Mock(side_effect=RuntimeError)
        failing_table.changed_at -= 101
        await wait_until(lambda: failing_id not in club.tables)
        await play_moves(other_clients, 1)


@run_with_timeout
async def test_a_client_that_reconnects_during_shutdown_is_not_told_that_its_seat_is_gone():
    async with serve_club() as club, ClubVisitors(club.url) as visitors:
        host = await visitors.open_table()
        club.stop()
        assert await visitors.connector.reconnect(host.token, Progress()) is None


@run_with_timeout
async def test_a_search_for_a_friends_table_does_not_use_a_clubs_ticket():
    connector = Mock()
    with closing(TicketStore()) as tickets:
        tickets.save_ticket(SeatCredential("https://club.example.org/", "ab" * 32, "Mia", "x" * 22))
        tickets.close()
        assert await TableJoiner(None, connector, tickets, []).join_with_credential(None, try_last_address=True) is None
    connector.resume_seat.assert_not_called()


@pytest.mark.parametrize("damaged_state", ["{", "[]", "{}", '{"record": 1}', '{"record": null, "seats": []}'])
@run_with_timeout
async def test_a_damaged_table_is_kept_and_the_others_are_restored(damaged_state):
    async with serve_club() as club, ClubVisitors(club.url) as visitors:
        await visitors.start_game()
        await visitors.start_game()
        damaged_id, intact_id = club.tables
    with closing(sqlite3.connect(get_club_path())) as connection, connection:
        connection.execute("UPDATE tables SET state = ? WHERE id = ?", (damaged_state, damaged_id))
    async with serve_club() as club:
        assert list(club.tables) == [intact_id]
        assert club.database.list_table_ids() == [damaged_id, intact_id]


@run_with_timeout
async def test_play_goes_on_while_saving_fails_and_is_saved_afterwards():
    async with serve_club() as club, ClubVisitors(club.url) as visitors:
        clients = await visitors.start_game()
        with closing(sqlite3.connect(get_club_path())) as blocker:
            blocker.execute("BEGIN IMMEDIATE")
            await play_moves(clients, 2)
            status, health = await get_health(visitors, club)
            assert (status, health["status"]) == (503, "storage_failing")
        await wait_until(lambda: not club.is_storage_failing)
        [table_id] = club.tables
        assert len(club.database.read_table(table_id)["record"]["deals"][0]["moves"]) == 2
        expected_health = {"status": "ok", "tables": 1, "connections": 2, "pages": 0, "microphones": 0}
        assert await get_health(visitors, club) == (200, expected_health)


@run_with_timeout
async def test_tables_are_limited_for_each_address_and_in_total():
    async with (
        serve_club(access=PROXIED, tables=2, tables_per_address=1) as club,
        connect_from(club, "2001:db8::1") as first,
        connect_from(club, "203.0.113.9, 2001:db8::2") as same_subnet,
        connect_from(club, "192.0.2.2") as second,
        connect_from(club, "192.0.2.3") as third,
    ):
        clients = await first.start_game()
        assert await get_refusal(same_subnet.open_table()) == "table_limit"
        await second.open_table()
        assert await get_refusal(third.open_table()) == "club_full"
        await play_moves(clients, 1)


@run_with_timeout
async def test_a_forwarded_address_is_ignored_without_a_public_url():
    async with (
        serve_club(tables_per_address=1) as club,
        connect_from(club, "192.0.2.1") as first,
        connect_from(club, "192.0.2.2") as second,
    ):
        await first.open_table()
        assert await get_refusal(second.open_table()) == "table_limit"


@run_with_timeout
async def test_connections_are_limited_for_each_address():
    async with (
        serve_club(access=PROXIED, connections_per_address=2) as club,
        connect_from(club, "192.0.2.1") as busy,
        connect_from(club, "192.0.2.2") as other,
    ):
        clients = await busy.start_game()
        assert await get_refusal(busy.open_table()) == "club_unreachable"
        await other.open_table()
        await play_moves(clients, 1)


@run_with_timeout
async def test_names_and_chat_are_limited_for_each_address_across_tables():
    async with (
        serve_club(access=PROXIED, names=Rate(NO_REFILL, 2), chat=Rate(NO_REFILL, 2)) as club,
        connect_from(club, "192.0.2.1") as busy,
        connect_from(club, "192.0.2.2") as other,
    ):
        first, second = await busy.open_table("Omar"), await busy.open_table("Ana")
        assert await get_refusal(busy.open_table()) == "rate_limited"
        assert await get_refusal(busy.join_table(first.roster.invitation.token)) == "rate_limited"
        assert await first.send_command(RenamePlayer("Omar", "Amir")) is CommandRejection.RATE_LIMITED
        results = [await client.send_command(SendChat("Hello")) for client in (first, second, first)]
        assert results == [None, None, CommandRejection.RATE_LIMITED]
        guest = await other.join_table(first.roster.invitation.token)
        assert await guest.send_command(SendChat("Hello")) is None


@run_with_timeout
async def test_messages_past_an_addresss_limit_wait_and_other_addresses_play_on():
    async with (
        serve_club(access=PROXIED, messages=Rate(0.1, 30)) as club,
        connect_from(club, "192.0.2.1") as busy,
        connect_from(club, "192.0.2.2") as other,
    ):
        host = await busy.open_table()
        results = [host.send_command(RenamePlayer("Nobody", "Amir")) for _ in range(25)]
        await results[19]
        await play_moves(await other.start_game(), 1)
        assert [result.done() for result in results] == [True] * 20 + [False] * 5


@pytest.mark.parametrize("frame", ["", "{}", '{"v": 4, "body": {"type": "StartGame"}}', "x" * 20_000], ids=len)
@run_with_timeout
async def test_a_bad_request_closes_only_its_connection(frame):
    async with serve_club() as club, ClubVisitors(club.url) as visitors:
        clients, connection = await visitors.start_game(), await connect_to_club(visitors.session, club.url)
        connection.send_frame(frame or " ")
        with pytest.raises(ConnectionClosedError):
            await connection.receive_frame()
        await play_moves(clients, 1)
        assert get_sequence_number(clients[0]) == 2


@run_with_timeout
async def test_a_name_must_be_valid():
    async with serve_club() as club, ClubVisitors(club.url) as visitors:
        for name in ("", "You", "x" * 500):
            await get_refusal(visitors.open_table(name))
        assert not club.tables


@run_with_timeout
async def test_the_log_has_only_table_ids(caplog):
    caplog.set_level(logging.DEBUG, "voice_literature")
    async with serve_club() as club, ClubVisitors(club.url) as visitors:
        clients = await visitors.start_game()
        await clients[0].send_command(SendChat("Good luck"))
        await play_moves(clients, 2)
        assert caplog.messages == ["Restored 0 tables.", f"Table {next(iter(club.tables))} opened."]


def test_one_process_uses_the_database_at_a_time():
    with open_club_database(), pytest.raises(PlayerError, match="Another club server"), open_club_database():
        pass


def test_a_newer_or_damaged_database_is_refused_and_left_unchanged():
    with open_club_database(), closing(sqlite3.connect(get_club_path())) as connection:
        connection.execute("PRAGMA user_version = 2")
    for content, cause in ((get_club_path().read_bytes(), "newer version"), (b"x" * 200, "not a database")):
        get_club_path().write_bytes(content)
        with pytest.raises(PlayerError, match=cause), open_club_database():
            pass
        assert get_club_path().read_bytes() == content


@pytest.mark.parametrize(
    ("text", "expected"),
    [(" 192.0.2.1", "192.0.2.1"), ("::ffff:192.0.2.1", "192.0.2.1"), ("2001:db8::5", "2001:db8::/64"), ("x", "")],
)
def test_normalize_address(text, expected):
    assert normalize_address(text) == expected


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("https://example.org", ("https://example.org/", None)),
        (" https://example.org/club/ ", ("https://example.org/", None)),
        ("http://127.0.0.1:80/#club", ("http://127.0.0.1:80/", None)),
        ("https://example.org/east", ("https://example.org/east/", None)),
        (f"https://example.org/east/{'a' * 22}/", ("https://example.org/east/", "a" * 22)),
        ("192.0.2.1:24648", None),
    ],
)
def test_parse_club_link(link, expected):
    assert parse_club_link(link) == expected
