"""Serve HTTP and HTTPS on one port, so a firewall, proxy or tunnel needs only that port.

It runs its own accept loop: asyncio's server cannot peek at the first byte, and on Windows stops listening permanently
if a connection is reset during accept (CPython 93821).
"""

import asyncio
import logging
import socket
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from aiohttp import web

from voice_literature.multiplayer.network.connection_limits import LimitedSocket

type RequestHandler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]

TLS_HANDSHAKE = b"\x16"
FIRST_BYTE_TIMEOUT = 10.0
KEEPALIVE_TIMEOUT = 75.0
MAX_PEEK_INTERVAL = 0.02
ACCEPT_RETRY_SECONDS = 0.05
SHUTDOWN_TIMEOUT = 1.0

_log = logging.getLogger(__name__)
_NULL_LOGGER = logging.Logger(__name__, logging.CRITICAL + 1)
"""For aiohttp, so that a malformed request prints no traceback on the player's screen."""


@asynccontextmanager
async def serve_http(
    server_socket: LimitedSocket, handle_request: RequestHandler, tls: ssl.SSLContext | None
) -> AsyncIterator[None]:
    """`handle_request` must call `mark_authenticated` for a connection, or it times out."""

    async def handle_and_log(request: web.BaseRequest) -> web.StreamResponse:
        try:
            return await handle_request(request)
        except web.HTTPException, ConnectionError:
            raise
        except Exception:
            _log.exception("A request failed.")
            raise

    server = web.Server(
        handle_and_log,
        logger=_NULL_LOGGER,
        access_log=None,
        keepalive_timeout=KEEPALIVE_TIMEOUT,
        auto_decompress=False,
    )
    tasks: set[asyncio.Task[None]] = set()

    def on_accept(connection: socket.socket) -> None:
        task = asyncio.create_task(_dispatch_connection(connection, server, tls))
        tasks.add(task)
        task.add_done_callback(tasks.discard)

    tasks.add(asyncio.create_task(_accept_connections(server_socket, on_accept)))
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        server_socket.drop_unauthenticated()
        transports = [handler.transport for handler in server.connections if handler.transport]
        server.pre_shutdown()
        await server.shutdown(SHUTDOWN_TIMEOUT)
        for transport in transports:
            transport.abort()


async def _accept_connections(server_socket: LimitedSocket, on_accept: Callable[[socket.socket], None]) -> None:
    loop = asyncio.get_running_loop()
    server_socket.setblocking(False)
    while True:
        try:
            connection, address = await loop.sock_accept(server_socket)
        except OSError:
            await asyncio.sleep(ACCEPT_RETRY_SECONDS)
        else:
            on_accept(server_socket.track_connection(connection, address))
            await asyncio.sleep(0)


async def _dispatch_connection(connection: socket.socket, server: web.Server, tls: ssl.SSLContext | None) -> None:
    """Attach `connection` to `server`, through `tls` if it starts with a TLS handshake."""
    loop = asyncio.get_running_loop()
    with suppress(OSError):
        try:
            async with asyncio.timeout(FIRST_BYTE_TIMEOUT):
                is_secure = await _peek_first_byte(connection) == TLS_HANDSHAKE
        except BaseException:
            connection.close()
            raise
        await loop.connect_accepted_socket(server, connection, ssl=tls if is_secure else None)


async def _peek_first_byte(connection: socket.socket) -> bytes:
    """Poll for the byte, since Windows' event loop cannot wait on a socket without reading it."""
    delay = MAX_PEEK_INTERVAL / 32
    while True:
        with suppress(BlockingIOError):
            return connection.recv(1, socket.MSG_PEEK)
        await asyncio.sleep(delay)
        delay = min(2 * delay, MAX_PEEK_INTERVAL)
