"""Hosting under simulated Windows and macOS network behavior."""

import asyncio
import errno
import socket
import struct
import tempfile
from types import SimpleNamespace

import psutil
import pytest

from tests.support.loopback import (
    LOOPBACK,
    open_table,
    run_with_timeout,
    wait_until,
)
from voice_literature.errors import PlayerError
from voice_literature.multiplayer.network import connection_limits
from voice_literature.multiplayer.network.addresses import ServerAddress, filter_reachable, list_local_addresses
from voice_literature.multiplayer.network.authentication import create_server_context, generate_identity
from voice_literature.multiplayer.network.connection_limits import LimitedSocket


def patch_adapters(monkeypatch, **adapters):
    """Each of `adapters` is (address, is_up). Windows also lists adapters that are down."""
    entries = {
        name: [SimpleNamespace(family=socket.AF_INET, address=address)] for name, (address, _) in adapters.items()
    }
    states = {name: SimpleNamespace(isup=is_up) for name, (_, is_up) in adapters.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)


def test_only_connected_adapters_are_offered_and_the_home_network_comes_first(monkeypatch):
    patch_adapters(
        monkeypatch,
        unplugged=("192.168.0.7", False),
        bluetooth=("169.254.12.9", True),
        virtual_machines=("192.168.56.1", True),
        private_network=("100.101.5.6", True),
        wifi=("192.168.1.20", True),
        loopback=(LOOPBACK, True),
    )
    assert list_local_addresses("0.0.0.0") == ["192.168.1.20", "100.101.5.6", "192.168.56.1"]
    patch_adapters(monkeypatch, unplugged=("169.254.12.9", False))
    assert list_local_addresses("0.0.0.0") == [LOOPBACK]


@run_with_timeout
async def test_only_reachable_addresses_are_tried():
    with socket.socket() as unlistening_socket, socket.create_server((LOOPBACK, 0)) as listening_socket:
        unlistening_socket.bind((LOOPBACK, 0))
        unreachable, reachable = (
            ServerAddress(*bound_socket.getsockname()) for bound_socket in (unlistening_socket, listening_socket)
        )
        assert await filter_reachable([unreachable, reachable]) == [reachable]
        assert await filter_reachable([unreachable, unreachable]) == [unreachable]


@run_with_timeout
async def test_a_reset_during_accept_does_not_close_the_table(monkeypatch):
    """On Windows `sock_accept` then raises WinError 64, and asyncio's own server gives up."""
    loop, failures = asyncio.get_running_loop(), [OSError(errno.EINVAL, "no longer available")] * 3
    accept = loop.sock_accept

    async def accept_or_fail(listener):
        if failures:
            raise failures.pop()
        return await accept(listener)

    monkeypatch.setattr(loop, "sock_accept", accept_or_fail)
    async with open_table("Asha") as table:
        assert not failures
        assert table.host.roster.names[1] == "Asha"


@run_with_timeout
async def test_a_connection_that_was_reset_can_be_shut_down_as_windows_event_loop_does():
    with LimitedSocket(LOOPBACK, 0) as listener, socket.socket() as guest:
        guest.connect((LOOPBACK, listener.port))
        with listener.track_connection(*listener.accept()) as connection:
            linger = struct.pack("hh" if psutil.WINDOWS else "ii", 1, 0)
            guest.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
            guest.close()
            with pytest.raises(ConnectionError):
                await asyncio.get_running_loop().sock_recv(connection, 1)
            connection.shutdown(socket.SHUT_RDWR)


@run_with_timeout
async def test_link_holders_cannot_exhaust_file_descriptors(monkeypatch):
    monkeypatch.setattr(connection_limits, "MAX_AUTHENTICATED", 4)
    monkeypatch.setattr(connection_limits, "MAX_UNAUTHENTICATED", 4)
    async with open_table("Asha") as table:
        request = f"HEAD /{table.state.invitation.token}/ HTTP/1.1\r\nHost: {table.address}\r\n\r\n"
        idle_connections = []
        for _ in range(20):
            reader, writer = await asyncio.open_connection(*table.address)
            idle_connections.append((reader, writer))
            writer.write(request.encode())
            assert b"200 OK" in await reader.readuntil(b"\r\n\r\n")
        await table.join_guest("Bob")
        await wait_until(lambda: sum(reader.at_eof() for reader, _ in idle_connections) >= 12)
        assert not table.guests[0].is_reconnecting
        for _, writer in idle_connections:
            writer.close()


def test_where_no_temporary_file_can_be_written_the_cause_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.setattr(tempfile, "_candidate_tempdir_list", lambda: [str(tmp_path / "missing")])
    with pytest.raises(PlayerError, match="no temporary folder can be written to"):
        create_server_context(generate_identity())
