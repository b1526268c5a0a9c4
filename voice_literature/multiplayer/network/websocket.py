"""The `Connection` over an aiohttp WebSocket, at either end."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from aiohttp import ClientWebSocketResponse, WebSocketError, WSCloseCode, WSMsgType, web

from voice_literature.multiplayer.protocol.messages import (
    MAX_CLIENT_MESSAGE_BYTES,
    ConnectionClosedError,
    ProtocolError,
)

PING_SECONDS = 5.0
RECEIVE_TIMEOUT = 15.0
CLOSE_TIMEOUT = 2.0
MAX_SEND_BACKLOG = 4000
"""The limit on frames queued for a peer that has stopped reading."""


class WebSocketConnection:
    """`abort_transport` drops the TCP connection, and must be idempotent."""

    def __init__(
        self,
        socket: web.WebSocketResponse | ClientWebSocketResponse,
        abort_transport: Callable[[], None],
        peer_fingerprint: str = "",
    ) -> None:
        self.peer_fingerprint = peer_fingerprint
        self._socket = socket
        self._abort_transport = abort_transport
        self._send_queue: asyncio.Queue[str | None] = asyncio.Queue()
        self._writer_task = asyncio.create_task(self._write_frames())
        self._ping_task = asyncio.create_task(self._send_pings())

    def send_frame(self, frame: str) -> None:
        if self._send_queue.qsize() < MAX_SEND_BACKLOG:
            self._send_queue.put_nowait(frame)
        else:
            self.abort()

    async def receive_frame(self) -> str | bytes:
        is_clean = False
        with suppress(TimeoutError, ConnectionError):
            frame = await self._socket.receive(RECEIVE_TIMEOUT)
            if frame.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                data: str | bytes = frame.data
                return data
            if isinstance(frame.data, WebSocketError):
                raise ProtocolError("frame")
            is_clean = frame.type is WSMsgType.CLOSE and frame.data == WSCloseCode.OK
        self.abort()
        raise ConnectionClosedError(is_clean=is_clean)

    async def close(self) -> None:
        self._send_queue.put_nowait(None)
        try:
            await asyncio.wait([self._writer_task], timeout=CLOSE_TIMEOUT)
        finally:
            self.abort()

    def abort(self) -> None:
        self._writer_task.cancel()
        self._ping_task.cancel()
        self._abort_transport()

    async def _write_frames(self) -> None:
        with suppress(ConnectionError):
            while frame := await self._send_queue.get():
                await self._socket.send_str(frame)
            await self._socket.close()

    async def _send_pings(self) -> None:
        with suppress(ConnectionError):
            while True:
                await asyncio.sleep(PING_SECONDS)
                await self._socket.ping()


async def accept_websocket(request: web.BaseRequest) -> tuple[web.WebSocketResponse, WebSocketConnection] | None:
    """Upgrade `request`, or return None if it is not a WebSocket handshake."""
    socket = web.WebSocketResponse(max_msg_size=MAX_CLIENT_MESSAGE_BYTES + 1, compress=False)
    if not (socket.can_prepare(request) and (transport := request.transport)):
        return None
    await socket.prepare(request)
    return socket, WebSocketConnection(socket, transport.abort)
