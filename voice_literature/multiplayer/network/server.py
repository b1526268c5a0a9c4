"""The server's end of a client's connection: one request, or a proof of the join code, then the table's protocol."""

import asyncio
import hmac
import math
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakValueDictionary

from voice_literature.errors import PlayerError
from voice_literature.multiplayer.club.messages import (
    ClubRequest,
    JoinTable,
    ListTables,
    OpenTable,
    TableList,
    decode_club_request,
)
from voice_literature.multiplayer.limits import TokenBucket
from voice_literature.multiplayer.lobby.client import JoinError
from voice_literature.multiplayer.lobby.credentials import hash_token
from voice_literature.multiplayer.lobby.events import Disconnected, DisconnectReason
from voice_literature.multiplayer.lobby.prompts import validate_own_name
from voice_literature.multiplayer.lobby.state import TableState
from voice_literature.multiplayer.network.authentication import KeyExchange, compute_fingerprint, create_server_context
from voice_literature.multiplayer.network.connection_limits import JoinAttemptLimiter
from voice_literature.multiplayer.protocol import messages
from voice_literature.multiplayer.protocol.messages import (
    Connection,
    JoinRequest,
    KeyShare,
    Progress,
    ProtocolError,
    ResumeRequest,
    VersionError,
    decode_client_message,
    send_message,
)
from voice_literature.multiplayer.protocol.server import serve_client
from voice_literature.multiplayer.registry import TableRegistry
from voice_literature.multiplayer.table import Table
from voice_literature.rules.names import validate_name

REQUEST_COST = 10
"""A `ClubRequest` searches every table, so it counts as this many messages."""


class JoinCodeVerifier:
    """`identity` is the table's private key and certificate. An invalid one raises `ValueError` or `SSLError`."""

    def __init__(self, state: TableState, identity: str) -> None:
        self._fingerprint = compute_fingerprint(identity)
        self.tls = create_server_context(identity)
        self._state = state
        self._attempt_limiter = JoinAttemptLimiter()
        self._address_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def verify_code(self, connection: Connection, address: str, key_share: bytes) -> JoinTable:
        """Return the request that a right code amounts to, or raise `JoinError`.

        Attempts from one `address` are serialized, so that friends behind it are not throttled.
        """
        invitation = self._state.invitation
        async with self._address_locks.setdefault(address, asyncio.Lock()):
            if seconds := self._attempt_limiter.charge_attempt(address):
                raise JoinError(DisconnectReason.THROTTLED, retry_after=math.ceil(seconds))
            exchange = await asyncio.to_thread(KeyExchange, invitation.code, self._fingerprint, is_host=True)
            proofs = await asyncio.to_thread(exchange.compute_proofs, key_share)
            send_message(connection, KeyShare(exchange.start_message, proofs.host))
            request = decode_client_message(await connection.receive_frame())
            if not isinstance(request, JoinRequest):
                raise ProtocolError("type")
            if not hmac.compare_digest(request.proof, proofs.guest) or invitation != self._state.invitation:
                raise JoinError(DisconnectReason.WRONG_CODE)
            self._attempt_limiter.refund_attempt(address)
        return JoinTable(request.token, request.name, invitation.token)


async def serve_visitor(
    registry: TableRegistry,
    connection: Connection,
    address: str,
    verifier: JoinCodeVerifier | None,
    on_admission: Callable[[bool], None],
) -> None:
    """Serve `connection` until either side ends it. A protocol violation aborts it.

    With no `verifier`, a join code is a violation. `on_admission` is passed whether the visitor has a seat.
    """
    message_limit = registry.usages.get_usage(address).messages
    try:
        with suppress(PlayerError, TimeoutError, ConnectionError):
            try:
                async with asyncio.timeout(messages.HANDSHAKE_TIMEOUT):
                    request = await _receive_request(connection, address, verifier)
                await _wait_for_tokens(message_limit, REQUEST_COST)
                await _handle_request(
                    registry, request, _PacedConnection(connection, message_limit), address, on_admission
                )
            except VersionError:
                send_message(connection, Disconnected(DisconnectReason.VERSION_MISMATCH))
            except JoinError as rejection:
                send_message(connection, Disconnected(DisconnectReason(rejection.reason), rejection.retry_after))
            await connection.close()
    finally:
        connection.abort()


async def _receive_request(connection: Connection, address: str, verifier: JoinCodeVerifier | None) -> ClubRequest:
    request = decode_club_request(await connection.receive_frame())
    if not isinstance(request, KeyShare):
        return request
    if verifier is None:
        raise ProtocolError("type")
    return await verifier.verify_code(connection, address, request.key_share)


async def _handle_request(
    registry: TableRegistry,
    request: ClubRequest,
    connection: Connection,
    address: str,
    on_admission: Callable[[bool], None],
) -> None:
    if registry.is_stopped:
        raise ConnectionError("The server has stopped. A refusal would make the client discard its ticket.")
    if isinstance(request, ListTables):
        send_message(connection, TableList(registry.list_tables()))
        return
    digest = hash_token(request.token)
    table = _resolve_table(registry, request, digest, address)
    async with table.visits.track_visit(digest, address):
        if isinstance(request, JoinTable) and (
            reason := table.submit_application(digest, request.name and validate_name(request.name))
        ):
            raise JoinError(reason)
        on_admission(digest in table.state.person_ids)
        progress = request.progress if isinstance(request, ResumeRequest) else Progress()
        await serve_client(table, connection, digest, progress)


def _resolve_table(
    registry: TableRegistry, request: OpenTable | JoinTable | ResumeRequest, digest: str, address: str
) -> Table:
    match request:
        case OpenTable(_, name, is_listed, settings):
            return registry.open_table(digest, address, validate_own_name(name), settings, is_listed=is_listed)
        case JoinTable(_, _, token) if (table := registry.find_invited_table(token)) and (
            table.state.invitation.token == token
        ):
            return table
        case ResumeRequest() if table := registry.find_visited_table(digest):
            return table
        case ResumeRequest():
            raise JoinError(DisconnectReason.UNKNOWN_SEAT)
        case _:
            raise JoinError(DisconnectReason.UNKNOWN_TABLE)


async def _wait_for_tokens(limit: TokenBucket, count: int) -> None:
    """Take `count` tokens on credit, and wait until the debt is repaid. Waiters therefore proceed in order."""
    if not limit.try_consume(count):
        limit.add_tokens(-count)
        await asyncio.sleep(limit.get_retry_delay())


class _PacedConnection:
    """A `Connection` that delays each received frame until `limit` allows it."""

    def __init__(self, connection: Connection, limit: TokenBucket) -> None:
        self._connection = connection
        self._limit = limit
        self.send_frame, self.close, self.abort = connection.send_frame, connection.close, connection.abort

    async def receive_frame(self) -> str | bytes:
        frame = await self._connection.receive_frame()
        await _wait_for_tokens(self._limit, 1)
        return frame
