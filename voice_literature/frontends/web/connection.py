"""A tab's connection, over a WebSocket or by long polling. `static/transport.js` is its peer."""

import asyncio
import contextlib
import logging
import secrets
import struct
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
from aiohttp import WSMsgType, web

from voice_literature.frontends.web.channel import PageChannel
from voice_literature.frontends.web.limits import (
    BURST_SECONDS,
    BYTES_PER_SECOND,
    IDLE_TIMEOUT,
    MAX_BACKLOG_BYTES,
    MAX_FRAME_BYTES,
    MAX_TEXT_BYTES,
    MESSAGES_PER_SECOND,
    PING_SECONDS,
)
from voice_literature.multiplayer.limits import TokenBucket

_HEADER = struct.Struct(">?I")
"""The prefix of each frame in a long-polling body: a binary flag and the length."""
_log = logging.getLogger(__name__)


class TabConnection:
    """A `TabEndpoint`. Any error closes it, and the page then reconnects."""

    def __init__(
        self, channel: PageChannel, tab_id: str, secure_url: str | None, on_close: Callable[[TabConnection], object]
    ) -> None:
        self.id = tab_id
        self.secure_url = secure_url
        self.channel = channel
        self.key = secrets.token_urlsafe(12)
        self.is_closed = False
        self._on_close = on_close
        self._outbox: list[str | bytes] = []
        self._backlog_size = 0
        self._outbox_event = asyncio.Event()
        self._message_limiter = TokenBucket(MESSAGES_PER_SECOND, MESSAGES_PER_SECOND * BURST_SECONDS)
        self._byte_limiter = TokenBucket(BYTES_PER_SECOND, BYTES_PER_SECOND * BURST_SECONDS)
        self._loop = asyncio.get_running_loop()
        self._last_receive_time = self._loop.time()
        self._timer = self._loop.call_later(PING_SECONDS, self._check_liveness)
        self._send_control_frame("open", key=self.key)

    @property
    def has_unsent(self) -> bool:
        return bool(self._outbox)

    def send(self, frame: str | bytes) -> None:
        if self.is_closed:
            return
        self._outbox.append(frame)
        self._backlog_size += len(frame)
        self._outbox_event.set()
        if self._backlog_size > MAX_BACKLOG_BYTES:
            self._outbox.clear()
            self._loop.call_soon(self.close)

    def close(self, reason: str | None = None) -> None:
        if self.is_closed:
            return
        self._send_control_frame(reason or "dropped")
        self.is_closed = True
        self._timer.cancel()
        self.channel.detach_tab(self)
        self._on_close(self)

    def receive_frame(self, frame: str | bytes) -> None:
        if self.is_closed:
            return
        self._last_receive_time = self._loop.time()
        max_size = MAX_FRAME_BYTES if isinstance(frame, bytes) else MAX_TEXT_BYTES
        try:
            if len(frame) > max_size or not self._byte_limiter.try_consume(len(frame)):
                raise ValueError(f"Frame of {len(frame)} bytes exceeds a limit")
            if isinstance(frame, bytes):
                self.channel.deliver_frame(self, frame)
            else:
                self._receive_text(frame)
        except (ValueError, RecursionError) as error:
            _log.warning("Dropped a page that broke a limit or the protocol: %s", type(error))
            self.close()

    async def drain_outbox(self) -> list[str | bytes]:
        """Wait for outgoing frames and return them. Return [] once the connection is closed."""
        while not (self._outbox or self.is_closed):
            self._outbox_event.clear()
            await self._outbox_event.wait()
        frames, self._outbox, self._backlog_size = self._outbox, [], 0
        return frames

    def _receive_text(self, text: str) -> None:
        if not self._message_limiter.try_consume():
            raise ValueError("Message rate limit exceeded")
        message = msgspec.json.decode(text, type=dict[str, Any])
        if message.get("type") == "typed" and not self.channel.line_limiter.try_consume():
            raise ValueError("Typed line rate limit exceeded")
        if "transport" not in message:
            self.channel.deliver_frame(self, message)
        elif message["transport"] == "close":
            self.close()

    def _check_liveness(self) -> None:
        if self._loop.time() - self._last_receive_time > IDLE_TIMEOUT:
            self.close()
        else:
            self._send_control_frame("ping")
            self._timer = self._loop.call_later(PING_SECONDS, self._check_liveness)

    def _send_control_frame(self, signal: str, **fields: str) -> None:
        self.send(msgspec.json.encode({"transport": signal, **fields}).decode())


async def serve_websocket(connection: TabConnection, socket: web.WebSocketResponse) -> None:
    """Relay frames between `connection` and `socket` until either closes."""

    async def read_frames() -> None:
        try:
            async for frame in socket:
                if frame.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                    connection.receive_frame(frame.data)
        finally:
            connection.close()

    reader_task = asyncio.create_task(read_frames())
    try:
        with contextlib.suppress(ConnectionError, TimeoutError):
            while frames := await connection.drain_outbox():
                async with asyncio.timeout(IDLE_TIMEOUT):
                    for frame in frames:
                        is_text = isinstance(frame, str)
                        data = frame.encode() if isinstance(frame, str) else frame
                        await socket.send_frame(data, WSMsgType.TEXT if is_text else WSMsgType.BINARY)
    finally:
        connection.close()
        await connection.drain_outbox()  # Discard unsendable frames, so shutdown does not wait.
        reader_task.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await reader_task


def pack_frames(frames: list[str | bytes]) -> bytes:
    parts = []
    for frame in frames:
        data = frame.encode() if isinstance(frame, str) else frame
        parts += [_HEADER.pack(isinstance(frame, bytes), len(data)), data]
    return b"".join(parts)


def unpack_frames(body: bytes) -> Iterator[str | bytes]:
    """Raises `ValueError` at a frame that is truncated or is not valid UTF-8."""
    offset = 0
    while offset < len(body):
        start = offset + _HEADER.size
        if start > len(body):
            raise ValueError(f"Truncated frame header at offset {offset}")
        is_binary, length = _HEADER.unpack_from(body, offset)
        offset = start + length
        if offset > len(body):
            raise ValueError(f"Truncated frame of {length} bytes")
        yield body[start:offset] if is_binary else body[start:offset].decode()
