"""The listening socket, and the limits on unauthenticated connections and join attempts."""

import asyncio
import contextlib
import socket
import time
from collections import Counter
from collections.abc import Callable
from ipaddress import ip_address
from typing import Any

from voice_literature.errors import PlayerError
from voice_literature.multiplayer.limits import TokenBucket
from voice_literature.multiplayer.network.addresses import ServerAddress
from voice_literature.nlg.messages import format_phrase, format_sentence
from voice_literature.rules.names import sanitize_text

MAX_UNAUTHENTICATED = 64
AUTHENTICATION_TIMEOUT = 30.0
MAX_AUTHENTICATED = 128
"""With `MAX_UNAUTHENTICATED`, this stays under macOS's limit of 256 open files."""


class LimitedSocket(socket.socket):
    """Limits idle connections, so that they cannot exhaust the file descriptors that saving needs.

    The oldest is evicted for the newest, so a flood cannot lock out a reconnecting guest.
    """

    def __init__(self, host: str, port: int) -> None:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        is_dual_stack = address[0] == "::" and socket.has_dualstack_ipv6()
        listener = socket.create_server(address, family=family, dualstack_ipv6=is_dual_stack)
        super().__init__(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, listener.detach())
        self.host: str = self.getsockname()[0]
        self.port: int = self.getsockname()[1]
        self.is_loopback = ip_address(self.host).is_loopback
        self.max_authenticated = MAX_AUTHENTICATED
        self._unauthenticated: dict[Any, socket.socket] = {}
        self._authenticated: list[socket.socket] = []

    @staticmethod
    def bind_first_free_port(host: str, ports: tuple[int, ...]) -> LimitedSocket:
        for port in ports:
            try:
                return LimitedSocket(host, port)
            except OSError as error:
                cause = sanitize_text(error.strerror or str(error)).lower().partition(" (")[0]
            except UnicodeError:
                cause = format_phrase("friends.fault.no_address").full
        address = ServerAddress(sanitize_text(host[:80]), ports[0])
        raise PlayerError(format_sentence("friends.host.cannot_listen", address=address, cause=cause).full)

    def track_connection(self, accepted: socket.socket, address: Any) -> socket.socket:
        """Track `accepted` until `mark_authenticated`. The returned socket replaces it."""
        connection = _SafeShutdownSocket(accepted.family, accepted.type, fileno=accepted.detach())
        connection.setblocking(False)
        self._unauthenticated = {
            peer: tracked for peer, tracked in self._unauthenticated.items() if tracked.fileno() != -1
        }
        if len(self._unauthenticated) >= MAX_UNAUTHENTICATED:
            [(busiest_host, _)] = Counter(peer[0] for peer in self._unauthenticated).most_common(1)
            self._drop_connection(next(peer for peer in self._unauthenticated if peer[0] == busiest_host))
        self._unauthenticated[address] = connection
        asyncio.get_running_loop().call_later(AUTHENTICATION_TIMEOUT, self._expire_connection, address, connection)
        return connection

    def mark_authenticated(self, address: Any, *, within_limit: bool = False) -> None:
        """Set `within_limit` for a kind of connection that one person can open repeatedly."""
        self._authenticated = [connection for connection in self._authenticated if connection.fileno() != -1]
        if address in self._unauthenticated and not (
            within_limit and len(self._authenticated) >= self.max_authenticated
        ):
            self._authenticated.append(self._unauthenticated.pop(address))

    def drop_unauthenticated(self) -> None:
        for address in list(self._unauthenticated):
            self._drop_connection(address)

    def _expire_connection(self, address: Any, connection: socket.socket) -> None:
        if self._unauthenticated.get(address) is connection:
            self._drop_connection(address)

    def _drop_connection(self, address: Any) -> None:
        self._unauthenticated.pop(address).shutdown(socket.SHUT_RDWR)


class _SafeShutdownSocket(socket.socket):
    """Ignores errors in `shutdown`, which Windows' event loop calls before `close`.

    After a reset the loop would get WinError 10054, log it and leak the socket.
    """

    def shutdown(self, how: int, /) -> None:
        with contextlib.suppress(OSError):
            super().shutdown(how)


class JoinAttemptLimiter:
    """Throttles wrong join codes, per address and in total."""

    ADDRESS_BURST = 3
    ADDRESS_INTERVAL_SECONDS = 16.0
    TOTAL_BURST = 20
    TOTAL_INTERVAL_SECONDS = 2.0

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._total_limit = TokenBucket(1 / self.TOTAL_INTERVAL_SECONDS, self.TOTAL_BURST, clock)
        self._address_limits: dict[str, TokenBucket] = {}

    def charge_attempt(self, address: str) -> float:
        """Count an attempt as failed and return 0, or return the seconds until `address` may try."""
        self._address_limits = {key: limit for key, limit in self._address_limits.items() if not limit.is_full}
        new_limit = TokenBucket(1 / self.ADDRESS_INTERVAL_SECONDS, self.ADDRESS_BURST, self._clock)
        limits = self._total_limit, self._address_limits.setdefault(address, new_limit)
        if not (delay := max(limit.get_retry_delay() for limit in limits)):
            for limit in limits:
                limit.try_consume()
        return delay

    def refund_attempt(self, address: str) -> None:
        """Undo `charge_attempt`, because the code was right."""
        for limit in filter(None, (self._total_limit, self._address_limits.get(address))):
            limit.add_tokens(1)
