"""A real server and real clients in one process, over loopback."""

import asyncio
import contextlib
import functools

from voice_literature.frontends.web.table_site import TableSite
from voice_literature.game.seat_client import SeatUpdate
from voice_literature.multiplayer.lobby.commands import ChangeSettings, StartGame
from voice_literature.multiplayer.lobby.state import OWNER_ID, TableState
from voice_literature.multiplayer.local_client import LocalClient
from voice_literature.multiplayer.network.access import DIRECT_ACCESS
from voice_literature.multiplayer.network.addresses import ServerAddress
from voice_literature.multiplayer.network.authentication import configure_sni, create_server_context, generate_identity
from voice_literature.multiplayer.network.client import TableConnector
from voice_literature.multiplayer.network.connection_limits import LimitedSocket
from voice_literature.multiplayer.network.http_server import serve_http
from voice_literature.multiplayer.network.server import JoinCodeVerifier
from voice_literature.multiplayer.network.websocket import accept_websocket
from voice_literature.multiplayer.protocol.client import RemoteClient
from voice_literature.multiplayer.registry import TableRegistry
from voice_literature.settings.schema import Settings

LOOPBACK = "127.0.0.1"
TIMEOUT_SECONDS = 30


def run_with_timeout(test):
    """Decorate an `async def` test to run in a new event loop, with a timeout."""

    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(asyncio.wait_for(test(*arguments, **fixtures), 4 * TIMEOUT_SECONDS))

    return run


async def wait_until(condition):
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not (value := condition()):
            await asyncio.sleep(0.002)
    return value


def drain_inbox(inbox):
    return list(iter(inbox.pop, None))


def drain_messages(inbox):
    return [notification.full for notification in drain_inbox(inbox) if hasattr(notification, "full")]


async def wait_for_notification(kind, inbox):
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not isinstance(notification := inbox.pop(), kind):
            if notification is None:
                await inbox.not_empty.wait()
    return notification


async def discover_nothing():
    return []


async def resume_seat(address, credential):
    return await TableConnector(discover_nothing).resume_seat(address, [credential])


class LoopbackTable:
    def __init__(self, registry, identity, address, access):
        [live] = registry.tables.values()
        self.registry, self.live, self.state, self.identity, self.address = (
            registry,
            live,
            live.state,
            identity,
            address,
        )
        self.guests = []
        self.stored_deals = {}
        """The finished deals that each seat has been given."""
        self._access = access
        self._tasks = []
        self.host = LocalClient(live, OWNER_ID, self._store_deals)
        self.host.connect()

    @property
    def link(self):
        return self._access.build_link(self.address, self.state.invitation.token)

    @property
    def host_seat(self):
        return self.host.seat_client

    @property
    def runner(self):
        return self.live.runner

    def spawn_task(self, coroutine):
        self._tasks.append(asyncio.create_task(coroutine))
        return self._tasks[-1]

    def execute_command(self, command):
        """Send `command` as the host, and return any rejection."""
        return self.host.send_command(command).result()

    def apply_settings(self, settings):
        assert not self.execute_command(ChangeSettings.from_settings(settings))

    async def request_seat(self, name, code=None, address=None, discover_addresses=discover_nothing):
        """Return the admission, and the connector that holds its credential."""
        connector = TableConnector(discover_addresses)
        address, code = address or self.address, code or self.state.invitation.code
        return await connector.request_seat(address, code, name, lambda _: None), connector

    async def join_guest(self, name, address=None, discover_addresses=discover_nothing, **options):
        return self.start_client(*await self.request_seat(name, None, address, discover_addresses), **options)

    async def resume_guest(self, credential):
        connector = TableConnector(discover_nothing)
        return self.start_client(await connector.resume_seat(self.address, [credential]), connector)

    def start_client(self, admission, connector, **options):
        self.guests.append(guest := RemoteClient(*admission, self._store_deals, connector.reconnect, **options))
        guest.connector = connector
        self.spawn_task(guest.run())
        return guest

    async def start(self, match=None, seed=1):
        """Start a new game, or `match`."""
        if match:
            match.names = self.state.names
            self.state.match, self.state.game_id = match, "prepared"
            self.apply_settings(self.state.settings)
        else:
            self.state.next_seed = seed
            assert not self.execute_command(StartGame())
        await wait_until(lambda: all(guest.seat_client and guest.seat_client.latest_update for guest in self.guests))

    @property
    def seat_clients(self):
        return [self.host_seat, *(guest.seat_client for guest in self.guests)]

    def mark_all_ready(self):
        for seat_client in self.seat_clients:
            seat_client.send_ready(self.runner.sequence_number)

    async def play(self, move):
        """Play `move` from its seat, and return the update that each seat receives."""
        number = self.runner.sequence_number
        self.mark_all_ready()
        self.seat_clients[move.by].submit_move(move, number)
        return [await self.wait_for_update(seat_client, number + 1) for seat_client in self.seat_clients]

    async def wait_for_update(self, seat_client, number):
        while (update := await wait_for_notification(SeatUpdate, seat_client.inbox)).sequence_number < number:
            pass
        return update

    async def close(self):
        for task in self._tasks:
            task.cancel()
        for outcome in await asyncio.gather(*self._tasks, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome
        for guest in self.guests:
            await guest.close()

    def _store_deals(self, game_id, seat, finished):
        self.stored_deals[seat] = finished


@contextlib.asynccontextmanager
async def open_table(*names, save=lambda: None, access=DIRECT_ACCESS, model=None, **settings):
    """Yield a table with a guest for each of `names`, from seat 1. Browsers can use its `link`."""
    registry, identity = TableRegistry(), generate_identity()
    live = registry.add_table(TableState.create("Omar", Settings(**settings)), save)
    verifier = JoinCodeVerifier(live.state, identity)
    tls = configure_sni(access.certificate, verifier.tls) if access.certificate else verifier.tls
    with LimitedSocket(LOOPBACK, 0) as server_socket:
        table = LoopbackTable(registry, identity, ServerAddress(*server_socket.getsockname()), access)
        async with TableSite(registry, server_socket, access, model).serve(tls, verifier):
            try:
                for name in names:
                    await table.join_guest(name)
                yield table
            finally:
                await table.close()


@contextlib.asynccontextmanager
async def serve_fake_host(handler, identity=None, handle_request=None):
    """Yield the address of a WebSocket server that runs `handler` on each connection."""

    async def serve_connection(request):
        socket, connection = await accept_websocket(request)
        try:
            with contextlib.suppress(ConnectionError):
                await handler(connection)
        finally:
            await connection.close()
        return socket

    context = create_server_context(identity or generate_identity())
    with LimitedSocket(LOOPBACK, 0) as server_socket:
        async with serve_http(server_socket, handle_request or serve_connection, context):
            yield ServerAddress(*server_socket.getsockname())


async def wait_for_close(connection):
    """Discard frames until the peer closes `connection`."""
    with contextlib.suppress(ConnectionError):
        while True:
            await connection.receive_frame()


class FaultyProxy:
    """A TCP proxy that can drop bytes and connections."""

    def __init__(self, target):
        self.target = target
        self.forwarded_bytes = bytearray()
        self.dropped_directions = set()
        """The directions, "up" to the host and "down", in which bytes are discarded."""
        self.is_down = False
        self._writers = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._handle_connection, LOOPBACK, 0)
        self.address = ServerAddress(*self._server.sockets[0].getsockname())
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.drop_connections()

    def drop_connections(self):
        self.dropped_directions.clear()
        while self._writers:
            self._writers.pop().transport.abort()

    async def _handle_connection(self, reader, writer):
        with contextlib.suppress(OSError, asyncio.CancelledError), contextlib.closing(writer):
            if not self.is_down:
                upstream_reader, upstream_writer = await asyncio.open_connection(*self.target)
                self._writers += [writer, upstream_writer]
                await asyncio.gather(
                    self._forward_bytes(reader, upstream_writer, "up"),
                    self._forward_bytes(upstream_reader, writer, "down"),
                )

    async def _forward_bytes(self, reader, writer, direction):
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while data := await reader.read(65536):
                self.forwarded_bytes += data
                if direction not in self.dropped_directions and not writer.is_closing():
                    writer.write(data)
