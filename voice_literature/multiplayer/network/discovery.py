"""Discover tables on the local network by multicast DNS.

An advertisement holds a random name, an address and a port, but no code or player name.
"""

import asyncio
import secrets
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from ipaddress import ip_address

from zeroconf import Error as ZeroconfError
from zeroconf import InterfaceChoice, IPVersion, ServiceInfo, ServiceStateChange
from zeroconf.asyncio import AsyncServiceBrowser, AsyncServiceInfo, AsyncZeroconf

from voice_literature.multiplayer.network.addresses import ALL_INTERFACES, ServerAddress, list_local_addresses

SERVICE_TYPE = "_literature._tcp.local."
SEARCH_TIMEOUT = 4.0
LATE_RESPONSE_SECONDS = 0.5
"""How long the search continues after the first response."""
MAX_TABLES = 8
_DISCOVERY_ERRORS = (OSError, ValueError, RuntimeError, ZeroconfError)


async def publish_table(bind: str, port: int, on_failure: Callable[[], None]) -> None:
    """Answer mDNS queries on the `bind` interface, or on all, until canceled."""
    name = f"table-{secrets.token_hex(4)}"
    try:
        addresses = list_local_addresses(bind)
        async with _open_zeroconf(bind, listening=True) as zeroconf:
            service = ServiceInfo(
                SERVICE_TYPE, f"{name}.{SERVICE_TYPE}", port, server=f"{name}.local.", parsed_addresses=addresses
            )
            # The name is random, so skip the one-second probe for a conflict.
            await (await zeroconf.async_register_service(service, cooperating_responders=True))
            await asyncio.Event().wait()
    except _DISCOVERY_ERRORS:
        on_failure()


async def discover_tables(bind: str = ALL_INTERFACES) -> list[ServerAddress]:
    """Return the addresses of the tables that respond on the `bind` interface, or on any."""
    names: list[str] = []
    first_response = asyncio.Event()

    def on_service_change(name: str, state_change: ServiceStateChange, **_: object) -> None:
        if state_change is ServiceStateChange.Added and len(names) < MAX_TABLES:
            names.append(name)
            first_response.set()

    with suppress(*_DISCOVERY_ERRORS):
        async with _open_zeroconf(bind, listening=False) as zeroconf:
            async with AsyncServiceBrowser(zeroconf.zeroconf, SERVICE_TYPE, handlers=[on_service_change]):
                async with asyncio.timeout(SEARCH_TIMEOUT):
                    await first_response.wait()
                await asyncio.sleep(LATE_RESPONSE_SECONDS)
            address_lists = await asyncio.gather(*(_resolve_service(name, zeroconf) for name in names))
            return [address for table in address_lists for address in table if _is_in_scope(address, bind)]
    return []


async def _resolve_service(name: str, zeroconf: AsyncZeroconf) -> list[ServerAddress]:
    with suppress(ZeroconfError):
        service = AsyncServiceInfo(SERVICE_TYPE, name)
        if await service.async_request(zeroconf.zeroconf, 1000) and service.port:
            hosts = service.parsed_addresses(IPVersion.V4Only)[:MAX_TABLES]
            return [ServerAddress(host, service.port) for host in hosts]
    return []


def _is_in_scope(address: ServerAddress, bind: str) -> bool:
    """Reject a global `address`, and a non-loopback one if `bind` is loopback."""
    host = ip_address(address.host)
    return host.is_loopback if ip_address(bind).is_loopback else not host.is_global


@asynccontextmanager
async def _open_zeroconf(bind: str, *, listening: bool) -> AsyncIterator[AsyncZeroconf]:
    """Unless `listening`, open no well-known port and receive responses by unicast."""
    interfaces = InterfaceChoice.All if bind == ALL_INTERFACES else [bind]
    async with AsyncZeroconf(interfaces, not listening, IPVersion.V4Only) as zeroconf:
        await zeroconf.zeroconf.async_wait_for_start()
        engine = zeroconf.zeroconf.engine
        for sender in engine.senders:
            local_address = socket.inet_aton(sender.sock.getsockname()[0])
            sender.sock.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, local_address)
        if sys.platform == "linux" and ip_address(bind).is_loopback:
            # zeroconf binds its listening socket to all addresses, regardless of `interfaces`.
            for reader in engine.readers:
                reader.sock.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
        yield zeroconf
