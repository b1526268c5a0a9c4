"""Announcing and finding tables, on the loopback interface only."""

import asyncio
import random
import sys
from ipaddress import ip_address

import psutil
import pytest

from tests.support.loopback import LOOPBACK, run_with_timeout
from voice_literature.multiplayer.network import discovery
from voice_literature.multiplayer.network.addresses import ServerAddress
from voice_literature.multiplayer.network.discovery import discover_tables, publish_table

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs multicast on loopback")


@run_with_timeout
async def test_a_table_is_found_and_an_answer_that_points_off_this_machine_is_ignored(monkeypatch):
    port, failures = random.randrange(2000, 9000), []
    monkeypatch.setattr(discovery, "list_local_addresses", lambda bind: [bind, "192.0.2.1"])
    publish_task = asyncio.create_task(publish_table(LOOPBACK, port, lambda: failures.append(port)))
    while ServerAddress(LOOPBACK, port) not in (addresses := await discover_tables(LOOPBACK)):
        assert not failures
    assert {address.host for address in addresses} == {LOOPBACK}
    publish_task.cancel()


@run_with_timeout
async def test_a_search_binds_only_an_ephemeral_loopback_port():
    def list_sockets():
        return {connection.laddr for connection in psutil.Process().net_connections("inet")}

    before, search = list_sockets(), asyncio.create_task(discover_tables(LOOPBACK))
    while not (opened := list_sockets() - before):
        await asyncio.sleep(0)
    search.cancel()
    assert all(ip_address(ip).is_loopback and port != 5353 for ip, port in opened)


@run_with_timeout
async def test_a_failure_to_advertise_is_reported(monkeypatch):
    def raise_address_in_use(*_):
        raise OSError("Address already in use")

    failures = []
    monkeypatch.setattr(discovery, "AsyncZeroconf", raise_address_in_use)
    await publish_table(LOOPBACK, 4000, lambda: failures.append("told"))
    assert failures == ["told"]
    assert await discover_tables(LOOPBACK) == []
