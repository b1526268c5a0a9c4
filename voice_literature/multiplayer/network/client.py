"""Connects a terminal guest to a server: by its own certificate and the join code, or by a link and a trusted one."""

import asyncio
import hmac
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager

import aiohttp

from voice_literature.multiplayer.club.connector import ConnectionFactory
from voice_literature.multiplayer.club.messages import APP_PATH, CLIENT_PATH, CLUB_PATH
from voice_literature.multiplayer.lobby.client import JoinError
from voice_literature.multiplayer.lobby.credentials import generate_seat_token
from voice_literature.multiplayer.lobby.events import DisconnectReason
from voice_literature.multiplayer.network.addresses import ServerAddress
from voice_literature.multiplayer.network.authentication import (
    TABLE_SERVER_NAME,
    KeyExchange,
    create_client_context,
    get_peer_fingerprint,
)
from voice_literature.multiplayer.network.websocket import WebSocketConnection
from voice_literature.multiplayer.protocol import messages
from voice_literature.multiplayer.protocol.client import Admission, guard_handshake, receive_admission, receive_message
from voice_literature.multiplayer.protocol.messages import (
    MAX_SERVER_MESSAGE_BYTES,
    Connection,
    JoinRequest,
    KeyShare,
    Progress,
    ProtocolError,
    ResumeRequest,
    send_message,
)
from voice_literature.storage.multiplayer import SeatCredential

ATTEMPTS_BEFORE_DISCOVERY = 7
_CLUB_LINK = re.compile(
    rf"(?P<url>(?i:https?)://[^/?#\s]+(/[^?#\s]*?)??)(/#?({CLUB_PATH}|{APP_PATH}|(?P<invitation>[\w-]{{22}})))?/?",
    re.ASCII,
)


type AddressDiscovery = Callable[[], Awaitable[list[ServerAddress]]]


class TableConnector:
    """`credential` is the one last presented to a table, with that table's current address."""

    def __init__(self, discover_addresses: AddressDiscovery) -> None:
        self.credential: SeatCredential | None = None
        self._discover_addresses = discover_addresses
        self._failure_count = 0

    async def request_seat(
        self, address: ServerAddress, code: str, name: str, store_credential: Callable[[SeatCredential], object]
    ) -> Admission:
        """Join with `code`. `store_credential` runs before the token is sent, so it cannot be lost."""
        self.credential = None
        async with guard_handshake(open_connection(address), JoinError("unreachable", address)) as connection:
            fingerprint = connection.peer_fingerprint
            exchange = await asyncio.to_thread(KeyExchange, code, fingerprint, is_host=False)
            send_message(connection, KeyShare(exchange.start_message))
            if not isinstance(reply := await receive_message(connection), KeyShare):
                raise ProtocolError("type")
            proofs = await asyncio.to_thread(exchange.compute_proofs, reply.key_share)
            if not hmac.compare_digest(reply.proof, proofs.host):
                raise JoinError(DisconnectReason.WRONG_CODE)
            self.credential = SeatCredential(fingerprint, generate_seat_token(), name, str(address))
            store_credential(self.credential)
            send_message(connection, JoinRequest(proofs.guest, name, self.credential.token))
            return await receive_admission(connection)

    async def resume_seat(
        self, address: ServerAddress, credentials: Sequence[SeatCredential], progress: Progress | None = None
    ) -> Admission:
        """Rejoin, sending only the token whose credential matches the server's certificate."""
        async with guard_handshake(open_connection(address), JoinError("unreachable", address)) as connection:
            fingerprint = connection.peer_fingerprint
            credential = next((credential for credential in credentials if credential.table == fingerprint), None)
            if credential is None:
                raise JoinError("unreachable", address)
            self.credential = credential._replace(address=str(address))
            send_message(connection, ResumeRequest(credential.token, progress or Progress()))
            return await receive_admission(connection)

    async def reconnect(self, progress: Progress) -> Admission | None:
        """Implements `Reconnect`. After repeated failures it also looks for the table at another address."""
        credential = self.credential
        assert credential
        discovered = await self._discover_addresses() if self._failure_count >= ATTEMPTS_BEFORE_DISCOVERY else []
        for address in dict.fromkeys((ServerAddress.from_string(credential.address), *discovered)):
            try:
                admission = await self.resume_seat(address, [credential], progress)
            except JoinError as rejection:
                if rejection.reason != "unreachable":
                    raise
            else:
                self._failure_count = 0
                return admission
        self._failure_count += 1
        return None


async def open_connection(address: ServerAddress) -> WebSocketConnection:
    """Connect to a table under its own certificate, which is not verified. Raises `OSError`."""
    responses: list[aiohttp.ClientResponse] = []

    async def reject_redirect(
        request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        if responses:
            raise ConnectionError(f"Redirected away from {address}.")
        responses.append(await send(request))
        return responses[0]

    def abort_transport() -> None:
        for response in responses:
            if response.connection and response.connection.transport:
                response.connection.transport.abort()
            response.close()

    session = aiohttp.ClientSession(middlewares=[reject_redirect], skip_auto_headers=["User-Agent"])
    try:
        socket = await session.ws_connect(
            f"wss://{address}",
            ssl=create_client_context(),
            server_hostname=TABLE_SERVER_NAME,
            max_msg_size=messages.MAX_SERVER_MESSAGE_BYTES + 1,
        )
    except BaseException as error:
        await session.close()
        raise ConnectionError(f"No table at {address}.") if isinstance(error, aiohttp.ClientError) else error from None
    session.detach()  # The response now owns the session's only connection.
    tls = socket.get_extra_info("ssl_object")
    return WebSocketConnection(socket, abort_transport, get_peer_fingerprint(tls) if tls else "")


def parse_club_link(link: str) -> tuple[str, str | None] | None:
    """Return the club's URL and any invitation token, or None unless `link` is a club's or one of its tables'."""
    match = _CLUB_LINK.fullmatch(link.strip())
    return (f"{match['url']}/", match["invitation"]) if match else None


async def connect_to_club(session: aiohttp.ClientSession, url: str) -> Connection:
    """Raises `OSError`."""
    try:
        socket = await session.ws_connect(f"{url}{CLIENT_PATH}", max_msg_size=MAX_SERVER_MESSAGE_BYTES + 1)
    except aiohttp.ClientError as error:
        raise ConnectionError(f"No WebSocket at {url}.") from error
    return WebSocketConnection(socket, socket._response.close)


@asynccontextmanager
async def open_club_session(url: str) -> AsyncIterator[ConnectionFactory]:
    async with aiohttp.ClientSession(skip_auto_headers=["User-Agent"]) as session:
        yield lambda: connect_to_club(session, url)
