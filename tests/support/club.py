"""A real club server over loopback, in this process or its own, and clients for it."""

import asyncio
import contextlib
import socket
import sys
from functools import partial

import aiohttp

from tests.support.loopback import LOOPBACK, wait_until
from voice_literature.bots.levels import Level
from voice_literature.frontends.web.club_site import ClubSite
from voice_literature.multiplayer.club.connector import ClubConnector
from voice_literature.multiplayer.club.messages import JoinTable, OpenTable
from voice_literature.multiplayer.club.supervisor import Club
from voice_literature.multiplayer.limits import ServerLimits
from voice_literature.multiplayer.lobby.commands import ChangeSettings, StartGame
from voice_literature.multiplayer.lobby.credentials import generate_seat_token
from voice_literature.multiplayer.network.access import DIRECT_ACCESS
from voice_literature.multiplayer.network.addresses import ServerAddress
from voice_literature.multiplayer.network.client import connect_to_club
from voice_literature.multiplayer.network.connection_limits import LimitedSocket
from voice_literature.multiplayer.protocol.client import RemoteClient
from voice_literature.rules.legality import legal_asks
from voice_literature.settings.schema import Settings
from voice_literature.storage.club_database import open_club_database

TABLE_SETTINGS = ChangeSettings.from_settings(Settings(opponents=Level.BEGINNER, teammates=Level.BEGINNER))


class ClubVisitors:
    """Clients from one address. `session_options` are those of `aiohttp.ClientSession`."""

    def __init__(self, url, **session_options):
        self.session = aiohttp.ClientSession(**session_options)
        self.connector = ClubConnector(partial(connect_to_club, self.session, url))
        self._tasks = {}

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for client in list(self._tasks):
            await self.disconnect_client(client)
        await self.session.close()

    async def open_table(self, name="Omar", *, is_listed=True):
        return await self.start_client(OpenTable(generate_seat_token(), name, is_listed, TABLE_SETTINGS))

    async def join_table(self, invitation_token, name="Mia"):
        return await self.start_client(JoinTable(generate_seat_token(), name, invitation_token))

    async def start_game(self):
        """Return a host and a guest in a new game."""
        host = await self.open_table()
        clients = host, await self.join_table(host.roster.invitation.token)
        assert await host.send_command(StartGame()) is None
        await wait_until(lambda: all(client.seat_client and client.seat_client.latest_update for client in clients))
        return clients

    async def start_client(self, request):
        admission = await self.connector.request_admission(request)
        client = RemoteClient(*admission, lambda *_: None, partial(self.connector.reconnect, request.token))
        client.token, self._tasks[client] = request.token, asyncio.create_task(client.run())
        return client

    async def disconnect_client(self, client):
        self._tasks.pop(client).cancel()
        await client.close()


def get_sequence_number(client):
    return client.seat_client.latest_update.sequence_number


async def play_moves(clients, move_count):
    """Play the first legal ask for a client on turn. Too few moves are played for anyone to run out of asks."""
    for _ in range(move_count):
        number = get_sequence_number(clients[0])
        for client in clients:
            snapshot = client.seat_client.latest_update.snapshot
            if snapshot.board.actor == snapshot.seat:
                client.seat_client.submit_move(legal_asks(snapshot.seat, snapshot.board, snapshot.hand)[0], number)
            else:
                client.seat_client.send_ready(number)
        await wait_until(lambda number=number: all(get_sequence_number(client) > number for client in clients))


@contextlib.asynccontextmanager
async def serve_club(*, port=0, access=DIRECT_ACCESS, model=None, app_files=None, **limits):
    """Yield a `Club`, with its plain HTTP `url` and its `port`."""
    with open_club_database() as database, LimitedSocket(LOOPBACK, port) as server_socket:
        club, address = Club(database, ServerLimits(**limits)), ServerAddress(LOOPBACK, server_socket.port)
        club.url, club.port, club.database = f"http://{address}/", address.port, database
        async with ClubSite(club, server_socket, access, address, model, app_files).serve(None):
            yield club


@contextlib.asynccontextmanager
async def run_serve_command(*flags):
    """Yield the process once it has printed its link, which is `process.link`."""
    command = sys.executable, "-m", "voice_literature", "serve", *map(str, flags)
    process = await asyncio.create_subprocess_exec(*command, stdout=-1, stderr=-1)
    try:
        label, _, process.link = (await process.stdout.readline()).decode().strip().partition(" ")
        assert label == "Open:", await process.stderr.read()
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


def find_free_port():
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]
