"""Parse a server's address, list this machine's addresses, and probe a host's."""

import asyncio
import os
import socket
from ipaddress import IPv6Address, IPv6Network, ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

import psutil

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_sentence
from voice_literature.rules.names import sanitize_text

LOOPBACK = "127.0.0.1"
ALL_INTERFACES = "0.0.0.0"
DEFAULT_PORT = 24648
PROBE_TIMEOUT = 2.0
IPV6_PREFIX_LENGTH = 64
"""One subscriber gets a whole subnet, so it counts as one address."""
BIND_VARIABLE = "VOICE_LITERATURE_BIND"


class ServerAddress(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @staticmethod
    def from_string(text: str) -> ServerAddress:
        """Parse "host" or "host:port". Raises `PlayerError`."""
        try:
            parts = urlsplit("//" + text.strip())
            if parts.hostname and [parts.netloc] == sanitize_text(text).split() and "@" not in text:
                parts.hostname.encode("idna")
                return ServerAddress(parts.hostname, parts.port or DEFAULT_PORT)
        except ValueError:
            pass
        raise PlayerError(format_sentence("friends.refused.bad_address", address=sanitize_text(text[:80])).full)


def list_local_addresses(bind: str) -> list[str]:
    """List the addresses that reach a server bound to `bind`, the most likely first."""
    if not ip_address(bind).is_unspecified:
        return [bind]
    active_interfaces = {name for name, state in psutil.net_if_stats().items() if state.isup}
    addresses = (
        entry.address
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in active_interfaces and entry.family == socket.AF_INET and _is_routable(entry.address)
    )
    return sorted(addresses, key=_rank_address) or [LOOPBACK]


async def filter_reachable(addresses: list[ServerAddress]) -> list[ServerAddress]:
    """Probe `addresses` concurrently. If none connects, return the first, for the error message."""
    if len(addresses) < 2:
        return addresses
    results = await asyncio.gather(*map(_is_reachable, addresses))
    return [address for address, is_reachable in zip(addresses, results, strict=True) if is_reachable] or addresses[:1]


def _is_routable(host: str) -> bool:
    """An adapter with no network assigns itself a link-local address, so those are excluded."""
    address = ip_address(host)
    return not (address.is_loopback or address.is_link_local or address.is_unspecified)


def _rank_address(host: str) -> tuple[bool, bool, bool]:
    """Return a sort key. An address ending in .1 is usually a container or VM bridge."""
    return host.endswith(".1"), not ip_address(host).is_private, not host.startswith("192.168.")


async def _is_reachable(address: ServerAddress) -> bool:
    try:
        async with asyncio.timeout(PROBE_TIMEOUT):
            _, writer = await asyncio.open_connection(*address)
    except OSError:
        return False
    writer.close()
    return True


def resolve_bind_address(bind_option: str | None) -> str:
    """Return `bind_option`, else `BIND_VARIABLE`'s value, else the wildcard address."""
    address = bind_option or os.environ.get(BIND_VARIABLE) or ALL_INTERFACES
    return LOOPBACK if address == "localhost" else address


def normalize_address(text: str) -> str:
    """Return the key under which the IP address `text` is limited. Every invalid address has the key ""."""
    try:
        address = ip_address(text.strip())
    except ValueError:
        return ""
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or IPv6Network((int(address), IPV6_PREFIX_LENGTH), strict=False))
    return str(address)
