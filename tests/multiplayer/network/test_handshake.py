"""Authentication, and the limits on unauthenticated connections."""

import asyncio
import contextlib
import json

import aiohttp
import pytest
from aiohttp import web

from tests.support.loopback import (
    LOOPBACK,
    FaultyProxy,
    discover_nothing,
    drain_messages,
    open_table,
    resume_seat,
    run_with_timeout,
    serve_fake_host,
    wait_for_close,
    wait_until,
)
from voice_literature.errors import PlayerError
from voice_literature.multiplayer.lobby import commands
from voice_literature.multiplayer.lobby.client import JoinError
from voice_literature.multiplayer.network import connection_limits, http_server
from voice_literature.multiplayer.network.addresses import DEFAULT_PORT, ServerAddress
from voice_literature.multiplayer.network.authentication import KeyExchange, compute_fingerprint, create_client_context
from voice_literature.multiplayer.network.client import TableConnector, open_connection
from voice_literature.multiplayer.network.connection_limits import JoinAttemptLimiter
from voice_literature.multiplayer.protocol import messages
from voice_literature.multiplayer.protocol.client import receive_admission
from voice_literature.multiplayer.protocol.messages import encode_message

WRONG_CODE = "not the code"
SHARED_ROOM_PROMPT = "A guest is on your network. If you are all together, say: we are in one room."


@contextlib.asynccontextmanager
async def connect_unauthenticated(address):
    connection = await open_connection(address)
    try:
        yield connection
    finally:
        connection.abort()


async def exchange_messages(connection, message):
    messages.send_message(connection, message)
    return messages.decode_server_message(await connection.receive_frame())


async def get_rejection_reason(attempt):
    with pytest.raises(JoinError) as error:
        await attempt
    return error.value.reason


@run_with_timeout
async def test_the_right_code_gets_a_seat_and_a_wrong_one_gets_nothing():
    async with open_table() as table:
        assert await get_rejection_reason(table.request_seat("Mallory", WRONG_CODE)) == "wrong_code"
        assert (await table.join_guest("Asha")).roster.names[:2] == ("Omar", "Asha")
        assert drain_messages(table.host.inbox) == ["Asha has joined.", SHARED_ROOM_PROMPT]


@run_with_timeout
async def test_a_reflected_proof_gets_no_seat():
    async with open_table() as table, connect_unauthenticated(table.address) as connection:
        opening = KeyExchange(WRONG_CODE, compute_fingerprint(table.identity), is_host=False).start_message
        reflected = (await exchange_messages(connection, messages.KeyShare(opening))).proof
        reply = await exchange_messages(connection, messages.JoinRequest(reflected, "Mallory", "ab" * 32))
        assert reply.reason == "wrong_code"
        assert not table.state.person_ids


@run_with_timeout
async def test_concurrent_code_attempts_are_throttled_but_a_seated_guest_is_not():
    async with open_table("Asha") as table:
        reasons = await asyncio.gather(*(get_rejection_reason(table.request_seat("M", WRONG_CODE)) for _ in range(10)))
        assert 3 <= reasons.count("wrong_code") < 10
        assert set(reasons) == {"wrong_code", "throttled"}
        await table.resume_guest(table.guests[0].connector.credential)


def test_an_hour_allows_few_guesses_from_one_address_or_from_many():
    def count_attempts_per_hour(addresses):
        now, attempt_count = 0.0, 0
        limiter = JoinAttemptLimiter(lambda: now)
        while now < 3600:
            address = f"machine {attempt_count % addresses}"
            while delay := limiter.charge_attempt(address):
                now += delay + 1e-6
            attempt_count += 1
        return attempt_count

    assert count_attempts_per_hour(1) < 240
    assert count_attempts_per_hour(10_000) < 1830


@run_with_timeout
async def test_fifteen_friends_can_join_at_once_and_a_sixteenth_waits_for_a_seat():
    async with open_table(players=16) as table:
        await asyncio.gather(*(table.join_guest("") for _ in range(15)))
        assert len(set(table.host.roster.names)) == len(table.host.roster.people) == 16
        (connection, status), _ = await table.request_seat("Late")
        assert status == "table_full"
        assert drain_messages(table.host.inbox)[-1] == "Late would like to join, but the table is full."
        table.execute_command(commands.RemoveGuest(table.state.names[5]))
        assert (await receive_admission(connection)).answer.names[5] == "Late"
        connection.abort()


@run_with_timeout
async def test_the_hosts_name_and_the_word_you_are_refused():
    async with open_table() as table:
        assert await get_rejection_reason(table.request_seat("OMAR")) == "name_taken"
        assert await get_rejection_reason(table.request_seat("you")) == "name_taken"


@run_with_timeout
async def test_a_name_reaches_the_others_as_plain_text():
    async with open_table("Asha") as table:
        await table.join_guest("\x1b[2JEve\x07\n\u202e\x01x")
        await wait_until(lambda: len(table.guests[0].roster.people) == 3)
        assert drain_messages(table.guests[0].inbox) == ["[2JEve x has joined."]


@run_with_timeout
async def test_network_traffic_reveals_no_code_name_token_or_card():
    async with open_table() as table, FaultyProxy(table.address) as relay:
        guest = await table.join_guest("Ashanti", relay.address)
        await table.start()
        assert len(relay.forwarded_bytes) > 2000
        for secret in (table.state.invitation.code, "Ashanti", guest.connector.credential.token, '"hand"'):
            assert secret.encode() not in relay.forwarded_bytes


@run_with_timeout
async def test_a_man_in_the_middle_gets_neither_seat_nor_token():
    intercepted = []
    async with open_table("Asha") as table:

        async def forward_frames(victim):
            async with connect_unauthenticated(table.address) as host:
                while frame := await victim.receive_frame():
                    intercepted.append(frame)
                    host.send_frame(frame)
                    victim.send_frame(await host.receive_frame())

        async with serve_fake_host(forward_frames) as address:
            assert await get_rejection_reason(table.request_seat("Bob", address=address)) == "wrong_code"
            credential = table.guests[0].connector.credential
            assert await get_rejection_reason(resume_seat(address, credential)) == "unreachable"
        assert [json.loads(frame)["body"].keys() for frame in intercepted] == [{"type", "key_share"}]


@run_with_timeout
async def test_a_removed_guest_is_told_and_can_use_neither_token_nor_old_code():
    async with open_table("Asha") as table:
        [asha], code = table.guests, table.state.invitation.code
        table.execute_command(commands.RemoveGuest("Asha"))
        assert (await wait_until(lambda: asha.end_error)).reason == "removed"
        assert await get_rejection_reason(resume_seat(table.address, asha.connector.credential)) == "unknown_seat"
        assert await get_rejection_reason(table.request_seat("Asha", code)) == "wrong_code"


@pytest.mark.parametrize(
    ("version", "expected"),
    [(messages.VERSION + 1, "you must update"), (3, "host must update"), (1, "host must update")],
)
@run_with_timeout
async def test_a_version_mismatch_says_who_must_update(version, expected):
    async def reject_version(connection):
        await connection.receive_frame()
        connection.send_frame(json.dumps({"v": version, "type": "refused", "why": "version"}))

    async with serve_fake_host(reject_version) as address:
        with pytest.raises(JoinError, match=expected):
            await TableConnector(discover_nothing).request_seat(address, WRONG_CODE, "Asha", print)
    async with open_table() as table, connect_unauthenticated(table.address) as connection:
        connection.send_frame(json.dumps({"v": version, "type": "anything"}))
        error = json.loads(await connection.receive_frame())
        assert (error["v"], error["body"]["reason"]) == (messages.VERSION, "version_mismatch")


@run_with_timeout
async def test_malformed_unauthenticated_frames_are_dropped_silently(capfd, caplog):
    malformed_frames = [
        "\x00",
        "[]",
        "[" * 1999,
        "x" * 100_000,
        '{"v": true}',
        encode_message(commands.StartGame()),
        encode_message(messages.ResumeRequest("zz" * 32, messages.Progress())),
        encode_message(messages.ResumeRequest("ab", messages.Progress())),
        encode_message(messages.KeyShare(b"")),
        encode_message(messages.KeyShare(b"A" + b"\xff" * 32)),
    ]
    async with open_table("Asha") as table:
        drain_messages(table.host.inbox)
        for frame in malformed_frames:
            async with connect_unauthenticated(table.address) as connection:
                with pytest.raises(ConnectionError):
                    connection.send_frame(frame)
                    await connection.receive_frame()
        reader, writer = await asyncio.open_connection(*table.address)
        writer.write(b"GET / HTTP/1.1\r\n\r\n")
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            await reader.read()
        async with aiohttp.ClientSession() as session:
            with pytest.raises(aiohttp.WSServerHandshakeError):
                await session.ws_connect(
                    f"wss://{table.address}", ssl=create_client_context(), origin="https://a.example"
                )
        assert not drain_messages(table.host.inbox)
        await table.start()
    assert capfd.readouterr() == ("", "")
    assert not caplog.records


@run_with_timeout
async def test_an_idle_connection_is_dropped(monkeypatch):
    monkeypatch.setattr(messages, "HANDSHAKE_TIMEOUT", 0.05)
    monkeypatch.setattr(http_server, "FIRST_BYTE_TIMEOUT", 1)
    async with open_table() as table:
        reader, writer = await asyncio.open_connection(*table.address)
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            assert await reader.read() == b""
    monkeypatch.setattr(http_server, "FIRST_BYTE_TIMEOUT", 10)
    async with open_table() as table, connect_unauthenticated(table.address) as connection:
        await wait_for_close(connection)


@run_with_timeout
async def test_excess_idle_connections_are_evicted_and_lock_nobody_out(monkeypatch):
    monkeypatch.setattr(connection_limits, "MAX_UNAUTHENTICATED", 8)
    monkeypatch.setattr(http_server, "FIRST_BYTE_TIMEOUT", 100)
    async with open_table("Asha") as table:
        idle_connections = [await asyncio.open_connection(*table.address) for _ in range(30)]
        await table.join_guest("Bob")
        await wait_until(lambda: sum(reader.at_eof() for reader, _ in idle_connections) >= 22)
        assert drain_messages(table.host.inbox) == ["Asha has joined.", SHARED_ROOM_PROMPT, "Bob has joined."]
        assert not table.guests[0].is_reconnecting
        for _, writer in idle_connections:
            writer.close()


@run_with_timeout
async def test_a_guest_is_not_redirected_to_another_table():
    async with open_table() as table:

        async def send_redirect(request):
            return web.Response(status=302, headers={"Location": f"https://{table.address}"})

        async with serve_fake_host(None, handle_request=send_redirect) as address:
            assert await get_rejection_reason(table.request_seat("Asha", address=address)) == "unreachable"


def test_an_address_is_a_name_or_number_with_or_without_a_port():
    assert ServerAddress.from_string("127.0.0.1:80") == (LOOPBACK, 80)
    assert ServerAddress.from_string(" Study.local ") == ("study.local", DEFAULT_PORT)
    assert str(ServerAddress.from_string("[::1]:80")) == "[::1]:80"
    for bad in ("", ":80", "a:b", "a:99999", "a/b", "me@a:80", "[::1", "a..b", "a\x1bb", "a b"):
        with pytest.raises(PlayerError, match="is not an address"):
            ServerAddress.from_string(bad)
