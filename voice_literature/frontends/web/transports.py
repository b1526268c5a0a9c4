"""The HTTP handlers that carry a tab's connection: a WebSocket, or long polling as a fallback."""

import asyncio
import contextlib

from aiohttp import web

from voice_literature.frontends.web import limits
from voice_literature.frontends.web.channel import PageChannel
from voice_literature.frontends.web.connection import TabConnection, pack_frames, serve_websocket, unpack_frames

SHUTDOWN_TIMEOUT = 1.0


class TransportHandlers:
    def __init__(self) -> None:
        self._connections: dict[str, TabConnection] = {}
        self._polling: set[TabConnection] = set()

    async def handle_websocket(
        self, request: web.BaseRequest, channel: PageChannel, secure_url: str | None
    ) -> web.StreamResponse:
        socket = web.WebSocketResponse(
            timeout=SHUTDOWN_TIMEOUT, max_msg_size=limits.MAX_FRAME_BYTES + 1, compress=False
        )
        self._enforce_connection_limit(channel)
        await socket.prepare(request)
        await serve_websocket(self._create_connection(request, channel, secure_url), socket)
        return socket

    async def handle_open(
        self, request: web.BaseRequest, channel: PageChannel, secure_url: str | None
    ) -> web.StreamResponse:
        self._enforce_connection_limit(channel)
        return web.Response(
            body=pack_frames(await self._create_connection(request, channel, secure_url).drain_outbox())
        )

    async def handle_poll(self, request: web.BaseRequest) -> web.StreamResponse:
        connection = self._get_connection(request)
        if connection in self._polling:
            raise web.HTTPConflict
        self._polling.add(connection)
        try:
            return web.Response(body=pack_frames(await connection.drain_outbox()))
        finally:
            self._polling.discard(connection)

    async def handle_send(self, request: web.BaseRequest) -> web.StreamResponse:
        connection = self._get_connection(request)
        try:
            async with asyncio.timeout(limits.IDLE_TIMEOUT):
                body = await request.clone(client_max_size=limits.MAX_POST_BYTES).read()
            for frame in unpack_frames(body):
                connection.receive_frame(frame)
        except ValueError, TimeoutError:
            connection.close()
            raise web.HTTPBadRequest from None
        return web.Response(status=204)

    def has_connection(self, request: web.BaseRequest) -> bool:
        """Return whether `request` has a connection's key, which is as secret as a token."""
        return request.query.get("key") in self._connections

    async def close(self) -> None:
        """Close every connection, and wait up to `SHUTDOWN_TIMEOUT` for pages to fetch pending frames."""
        for connection in list(self._connections.values()):
            connection.close()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(SHUTDOWN_TIMEOUT):
                while any(pending.has_unsent for pending in self._connections.values()):
                    await asyncio.sleep(SHUTDOWN_TIMEOUT / 50)

    def _get_connection(self, request: web.BaseRequest) -> TabConnection:
        if connection := self._connections.get(request.query.get("key", "")):
            return connection
        raise web.HTTPGone

    def _enforce_connection_limit(self, channel: PageChannel) -> None:
        if not channel.connection_limiter.try_consume():
            raise web.HTTPTooManyRequests

    def _create_connection(
        self, request: web.BaseRequest, channel: PageChannel, secure_url: str | None
    ) -> TabConnection:
        connection = TabConnection(channel, request.query.get("tab", ""), secure_url, self._schedule_removal)
        self._connections[connection.key] = connection
        channel.attach_tab(connection, reconnecting="again" in request.query)
        return connection

    def _schedule_removal(self, connection: TabConnection) -> None:
        """Removal is delayed, so that a polling page can still fetch the close reason."""
        loop = asyncio.get_running_loop()
        loop.call_later(limits.IDLE_TIMEOUT, self._connections.pop, connection.key)
