"""How long a move takes to reach its table at a busy club, over loopback.

`voice-literature serve` runs in its own process, and restores tables at random points of their games. This process
has the two scripted clients of every table, and bots have the other four seats. A move's time runs from when it is
due until both clients have received and checked it. It includes any bot's choice, the rules and the save, and no TLS,
which is a proxy's job. The baseline is a bare WebSocket relay on the same schedule.
"""

import argparse
import asyncio
import gc
import itertools
import multiprocessing
import os
import platform
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from random import Random

import aiohttp
import psutil
from aiohttp import web

from scripts.benchmarks.network import choose_random_move, create_client
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import choose_move
from voice_literature.multiplayer.club.connector import ClubConnector
from voice_literature.multiplayer.lobby.commands import StartRematch
from voice_literature.multiplayer.lobby.credentials import generate_seat_token, hash_token
from voice_literature.multiplayer.lobby.state import TableState
from voice_literature.multiplayer.network.client import connect_to_club
from voice_literature.multiplayer.persistence import TableSerializer
from voice_literature.multiplayer.protocol.client import RemoteClient
from voice_literature.multiplayer.protocol.messages import Progress, ResumeRequest
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Move
from voice_literature.settings.schema import Settings
from voice_literature.storage.club_database import open_club_database
from voice_literature.storage.files import HOME_VARIABLE

LOOPBACK = "127.0.0.1"
MOVE_INTERVAL_SECONDS = 3.0
TARGET_MS, TARGET_MEGABYTES = 100, 2000
SEED_COUNT = 10
"""The number of simulated games whose prefixes are restored."""
TIMEOUT_SECONDS = 60


type BenchmarkTable = ScriptedTable | RelayTable
type Position = tuple[str | None, int]
"""A game's ID and the sequence number of its latest update."""


def generate_moves(settings: Settings, seed: int) -> list[Move]:
    deal, moves = Match.begin(settings.rules, settings.mode, tuple("ABCDEF"), seed).deal, []
    while not deal.finished:
        moves.append(choose_move(deal.view(deal.board.actor), Level.STRONG, seed))
        deal.play(moves[-1])
    return moves


def store_tables(table_count: int, expert_count: int) -> list[tuple[str, str]]:
    """Fill the club's database, and return each table's two seat tokens. The first tables have expert bots."""
    settings, expert_settings = Settings(), Settings(opponents=Level.EXPERT, teammates=Level.EXPERT)
    games, random = [generate_moves(settings, seed) for seed in range(SEED_COUNT)], Random(1)
    token_pairs = [(generate_seat_token(), generate_seat_token()) for _ in range(table_count)]
    with open_club_database() as database:
        for index, (host_token, guest_token) in enumerate(token_pairs):
            state = TableState.create(
                "Omar", expert_settings if index < expert_count else settings, hash_token(host_token)
            )
            state.add_applicant(hash_token(guest_token), "Mia")
            state.next_seed, moves = index % SEED_COUNT, games[index % SEED_COUNT]
            state.start_game()
            assert state.match
            for move in moves[: random.randrange(len(moves))]:
                state.match.deal.play(move)
            database.save_table(f"table-{index}", TableSerializer().serialize_state(state))
    return token_pairs


class ScriptedTable:
    """Two clients, who acknowledge a move only when the next is due."""

    def __init__(self, clients: Sequence[RemoteClient]) -> None:
        self._clients = clients
        self._tasks = [asyncio.create_task(client.run()) for client in clients]
        self._random = Random(1)

    @staticmethod
    async def connect(session: aiohttp.ClientSession, url: str, tokens: Iterable[str]) -> ScriptedTable:
        connector, clients = ClubConnector(partial(connect_to_club, session, url)), []
        for token in tokens:
            admission = await connector.request_admission(ResumeRequest(token, Progress()))
            clients.append(create_client(admission, partial(connector.reconnect, token)))
        table = ScriptedTable(clients)
        await table._wait_for_update(None)
        return table

    async def play_move(self) -> None:
        """After a game's last move, the next "move" is the rematch's deal."""
        position = self._get_position(self._clients[0])
        for client in self._clients:
            assert client.seat_client and client.seat_client.latest_update
            seat_client, update = client.seat_client, client.seat_client.latest_update
            if update.snapshot.match_over:
                if client.roster.is_host:
                    client.send_command(StartRematch())
            elif update.snapshot.board.actor == update.snapshot.seat:
                seat_client.submit_move(choose_random_move(update.snapshot, self._random), update.sequence_number)
            else:
                seat_client.send_ready(update.sequence_number)
        await self._wait_for_update(position)

    async def close(self) -> None:
        for task, client in zip(self._tasks, self._clients, strict=True):
            task.cancel()
            await client.close()

    async def _wait_for_update(self, old_position: Position | None) -> None:
        for client in self._clients:
            while self._get_position(client) in (None, old_position):
                if client.inbox.pop() is None:
                    await client.inbox.not_empty.wait()

    def _get_position(self, client: RemoteClient) -> Position | None:
        assert client.seat_client
        update = client.seat_client.latest_update
        return (client.roster.game_id, update.sequence_number) if update else None


class RelayTable:
    def __init__(self, sockets: Sequence[aiohttp.ClientWebSocketResponse]) -> None:
        self._sockets = sockets

    @staticmethod
    async def connect(session: aiohttp.ClientSession, url: str, table_number: int) -> RelayTable:
        return RelayTable([await session.ws_connect(f"{url}{table_number}") for _ in range(2)])

    async def play_move(self) -> None:
        await self._sockets[0].send_str(" " * 120)
        for connection in self._sockets:
            await connection.receive_str()

    async def close(self) -> None:
        for connection in self._sockets:
            await connection.close()


def run_relay(port: int) -> None:
    sockets_by_table = defaultdict[str, list[web.WebSocketResponse]](list)

    async def forward_frames(request: web.Request) -> web.WebSocketResponse:
        await (connection := web.WebSocketResponse(compress=False)).prepare(request)
        sockets_by_table[request.path].append(connection)
        async for frame in connection:
            for recipient in sockets_by_table[request.path]:
                await recipient.send_str(frame.data)
        return connection

    app = web.Application()
    app.router.add_get("/{table}", forward_frames)
    web.run_app(app, host=LOOPBACK, port=port, print=None, access_log=None)


def get_cpu_seconds(process: psutil.Process) -> float:
    return sum(sum(member.cpu_times()[:2]) for member in (process, *process.children()))


def get_megabytes(process: psutil.Process) -> float:
    return sum(member.memory_info().rss for member in (process, *process.children())) / 1e6


async def measure_table(table: BenchmarkTable, first_due_time: float, move_count: int) -> list[float]:
    delays = []
    for index in range(move_count):
        due_time = first_due_time + index * MOVE_INTERVAL_SECONDS
        await asyncio.sleep(due_time - time.monotonic())
        await asyncio.wait_for(table.play_move(), TIMEOUT_SECONDS)
        delays.append(1000 * (time.monotonic() - due_time))
    return delays


async def measure_server[Key](
    label: str,
    process: psutil.Process,
    port: int,
    connect_table: Callable[[aiohttp.ClientSession, str, Key], Awaitable[BenchmarkTable]],
    table_keys: Iterable[Key],
    move_count: int,
) -> tuple[float, float]:
    """Print the figures. Return the 99th percentile in milliseconds, and the server's memory in megabytes."""
    await wait_for_port(port)
    tables, sessions, random = [], [], Random(1)
    for index, key in enumerate(table_keys):
        # Each table comes from its own address, as a proxy would report it.
        headers = {"X-Forwarded-For": f"10.0.{index // 256}.{index % 256}"}
        sessions.append(session := aiohttp.ClientSession(headers=headers))
        tables.append(await connect_table(session, f"http://{LOOPBACK}:{port}/", key))
    gc.disable()  # A pause of the load generator is not the server's.
    start_time, start_cpu_seconds = time.monotonic(), get_cpu_seconds(process)
    runs = (
        measure_table(table, start_time + random.uniform(0.5, 0.5 + MOVE_INTERVAL_SECONDS), move_count)
        for table in tables
    )
    delays = list(itertools.chain(*await asyncio.gather(*runs)))
    cpu_ms = 1000 * (get_cpu_seconds(process) - start_cpu_seconds) / len(delays)
    gc.enable()
    percentiles, megabytes = statistics.quantiles(delays, n=100, method="inclusive"), get_megabytes(process)
    await asyncio.gather(*(table.close() for table in tables))
    await asyncio.gather(*(session.close() for session in sessions))
    print(
        f"{label}: {len(delays)} moves, median {percentiles[49]:.1f} ms, 99th percentile {percentiles[98]:.1f} ms, "
        f"worst {max(delays):.1f} ms. The server used {cpu_ms:.2f} ms of CPU a move, and {megabytes:.0f} MB."
    )
    return percentiles[98], megabytes


async def wait_for_port(port: int) -> None:
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while True:
            try:
                return socket.create_connection((LOOPBACK, port)).close()
            except OSError:
                await asyncio.sleep(0.1)


def find_free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=400)
    parser.add_argument("--moves", type=int, default=10, help="at each table")
    parser.add_argument("--expert-tables", type=int, default=0, help="how many of the tables have expert bots")
    arguments = parser.parse_args()
    print(f"{platform.platform()}, Python {platform.python_version()}, {os.cpu_count()} cores.")
    with ExitStack() as stack:
        relay = multiprocessing.get_context("spawn").Process(target=run_relay, args=(port := find_free_port(),))
        relay.start()
        stack.callback(relay.kill)
        keys, process = range(arguments.tables), psutil.Process(relay.pid)
        asyncio.run(measure_server("Bare relay", process, port, RelayTable.connect, keys, arguments.moves))
    with ExitStack() as stack:
        os.environ[HOME_VARIABLE] = stack.enter_context(tempfile.TemporaryDirectory())
        token_pairs, port = store_tables(arguments.tables, arguments.expert_tables), find_free_port()
        flags = f"--bind {LOOPBACK} --port {port} --public-url https://localhost --tables {arguments.tables}".split()
        command = [sys.executable, "-m", "voice_literature", "serve", *flags]
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        stack.callback(server.terminate)
        p99_ms, megabytes = asyncio.run(
            measure_server(
                "Voice Literature",
                psutil.Process(server.pid),
                port,
                ScriptedTable.connect,
                token_pairs,
                arguments.moves,
            )
        )
    comparison = "within" if p99_ms < TARGET_MS and megabytes < TARGET_MEGABYTES else "over"
    print(f"That is {comparison} the target of {TARGET_MS} ms in {TARGET_MEGABYTES} MB.")


if __name__ == "__main__":
    main()
