"""How long a move takes to reach all fifteen guests of a full table, over loopback.

Each guest is a process of its own. The time runs from a player's submission of a move until the last
guest has validated and queued it. It includes encryption, the rules, and the
host's save to disk. The baseline is a bare websocket relay among the same processes.
"""

import argparse
import asyncio
import multiprocessing
import os
import platform
import statistics
import tempfile
import time
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ProcessPoolExecutor
from random import Random
from typing import Any

import aiohttp
from aiohttp import web

from voice_literature.frontends.web.table_site import TableSite
from voice_literature.game.seat_client import BotsIdle, SeatClient, SeatUpdate
from voice_literature.multiplayer.activities.hosting import HostedTable
from voice_literature.multiplayer.lobby.commands import StartGame
from voice_literature.multiplayer.lobby.roster import Roster
from voice_literature.multiplayer.lobby.state import OWNER_ID, TableState
from voice_literature.multiplayer.local_client import LocalClient
from voice_literature.multiplayer.network.access import DIRECT_ACCESS
from voice_literature.multiplayer.network.addresses import ServerAddress
from voice_literature.multiplayer.network.authentication import generate_identity
from voice_literature.multiplayer.network.client import TableConnector
from voice_literature.multiplayer.network.connection_limits import LimitedSocket
from voice_literature.multiplayer.network.server import JoinCodeVerifier
from voice_literature.multiplayer.protocol.client import Admission, Reconnect, RemoteClient
from voice_literature.multiplayer.registry import TableRegistry
from voice_literature.rules.legality import legal_asks
from voice_literature.rules.moves import Claim, Move, Pass
from voice_literature.rules.ruleset import Rules
from voice_literature.rules.view import SeatSnapshot
from voice_literature.settings.schema import Settings
from voice_literature.storage.files import HOME_VARIABLE
from voice_literature.storage.multiplayer import HostedGameFile

LOOPBACK = "127.0.0.1"
GUEST_COUNT = 15
TARGET_MS = 50
MOVE_DELAY_SECONDS = 0.02
"""Before each move, so that one move's traffic is not charged to the next."""


type MoveTimes = tuple[dict[int, float], dict[int, float]]
"""A client's move send times and update receive times, each by update number."""
type ClientFunction = Callable[..., Coroutine[Any, Any, MoveTimes]]


def choose_random_move(snapshot: SeatSnapshot, random: Random) -> Move:
    board, seat = snapshot.board, snapshot.seat
    if board.pass_targets:
        return Pass(seat, board.pass_targets[0])
    if (asks := legal_asks(seat, board, snapshot.hand)) and random.random() > 0.05:
        return random.choice(asks)
    half_suit = board.remaining_half_suits[0]
    return Claim(seat, half_suit, dict.fromkeys(board.rules.deck.half_suits[half_suit], seat))


async def play_seat(seat_client: SeatClient, last_number: int) -> MoveTimes:
    send_times, receive_times, random, update = {}, {}, Random(1), None
    while not update or update.sequence_number < last_number:
        await seat_client.inbox.not_empty.wait()
        event = seat_client.inbox.pop()
        if isinstance(event, SeatUpdate):
            update, receive_times[event.sequence_number] = event, time.perf_counter()
            seat_client.send_ready(update.sequence_number)
        elif isinstance(event, BotsIdle) and update and update.snapshot.board.actor == update.snapshot.seat:
            await asyncio.sleep(MOVE_DELAY_SECONDS)
            move = choose_random_move(update.snapshot, random)
            send_times[update.sequence_number + 1] = time.perf_counter()
            seat_client.submit_move(move, update.sequence_number)
    return send_times, receive_times


def create_client(admission: Admission, reconnect: Reconnect) -> RemoteClient:
    """Return a client that stores no deals. `admission` must be to a seat, not to the queue."""
    assert isinstance(admission.answer, Roster), admission.answer
    return RemoteClient(admission.connection, admission.answer, lambda *_: None, reconnect)


async def run_guest(address: ServerAddress, code: str, last_number: int) -> MoveTimes:
    connector = TableConnector(discover_addresses=lambda: asyncio.sleep(0, []))
    admission = await connector.request_seat(address, code, "", lambda _: None)
    guest = create_client(admission, connector.reconnect)
    guest_task = asyncio.create_task(guest.run())
    while not guest.seat_client:
        await asyncio.sleep(0.01)
    times = await play_seat(guest.seat_client, last_number)
    await asyncio.sleep(0.5)
    guest_task.cancel()
    await guest.close()
    return times


async def run_relay_client(address: ServerAddress, turn: int, last_number: int) -> MoveTimes:
    send_times, receive_times = {}, {}
    async with aiohttp.ClientSession() as session, session.ws_connect(f"ws://{address}") as connection:
        async for frame in connection:
            receive_times[number := int(frame.data)] = time.perf_counter()
            if number == last_number:
                await asyncio.sleep(0.5)
                break
            if number % GUEST_COUNT == turn:
                await asyncio.sleep(MOVE_DELAY_SECONDS)
                send_times[number + 1] = time.perf_counter()
                await connection.send_str(f"{number + 1:80}")
    return send_times, receive_times


def run_in_new_loop(coroutine_function: ClientFunction, *arguments: object) -> MoveTimes:
    return asyncio.run(coroutine_function(*arguments))


def run_in_process(
    pool: ProcessPoolExecutor, coroutine_function: ClientFunction, *arguments: object
) -> asyncio.Future[MoveTimes]:
    return asyncio.wrap_future(pool.submit(run_in_new_loop, coroutine_function, *arguments))


async def measure_game_server(pool: ProcessPoolExecutor, last_number: int) -> list[MoveTimes]:
    state = TableState.create("Host", Settings(players=16, rules=Rules(target_score=5000)))
    hosted, file = HostedTable(state, generate_identity(), 0), HostedGameFile()

    def save_state() -> None:
        hosted.save_to_file(file)

    registry, verifier = TableRegistry(), JoinCodeVerifier(state, hosted.identity)
    table = registry.add_table(state, save_state)
    host = LocalClient(table, OWNER_ID, lambda *_: None)
    host.connect()
    with file.acquire_lock(), LimitedSocket(LOOPBACK, 0) as server_socket:
        async with TableSite(registry, server_socket, DIRECT_ACCESS, None).serve(verifier.tls, verifier):
            address, code = ServerAddress(*server_socket.getsockname()), state.invitation.code
            guests = [run_in_process(pool, run_guest, address, code, last_number) for _ in range(GUEST_COUNT)]
            while table.connection_count <= GUEST_COUNT:
                await asyncio.sleep(0.05)
            state.next_seed = 1
            await host.send_command(StartGame())
            assert host.seat_client
            await play_seat(host.seat_client, last_number)
            return await asyncio.gather(*guests)


async def measure_bare_relay(pool: ProcessPoolExecutor, last_number: int) -> list[MoveTimes]:
    sockets: list[web.WebSocketResponse] = []

    async def broadcast_frame(frame: str) -> None:
        for socket in sockets:
            await socket.send_str(frame)

    async def forward_frames(request: web.BaseRequest) -> web.WebSocketResponse:
        await (socket := web.WebSocketResponse(compress=False)).prepare(request)
        sockets.append(socket)
        async for frame in socket:
            await broadcast_frame(frame.data)
        return socket

    async with await asyncio.get_running_loop().create_server(web.Server(forward_frames), LOOPBACK, 0) as server:
        address = ServerAddress(*server.sockets[0].getsockname())
        clients = [run_in_process(pool, run_relay_client, address, n, last_number) for n in range(GUEST_COUNT)]
        while len(sockets) < GUEST_COUNT:
            await asyncio.sleep(0.05)
        await broadcast_frame("1")
        return await asyncio.gather(*clients)


def report_delays(label: str, times: Sequence[MoveTimes]) -> float:
    """Print the delays, and return their 99th percentile in milliseconds."""
    delays = [
        1000 * (max(receive_times[number] for _, receive_times in times) - start_time)
        for send_times, _ in times
        for number, start_time in send_times.items()
    ]
    percentiles = statistics.quantiles(delays, n=100, method="inclusive")
    print(
        f"{label}: {len(delays)} moves, median {percentiles[49]:.1f} ms, "
        f"99th percentile {percentiles[98]:.1f} ms, worst {max(delays):.1f} ms, "
        f"{sum(delay >= TARGET_MS for delay in delays)} over the target."
    )
    return percentiles[98]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=600)
    last_number = parser.parse_args().moves
    print(f"{platform.platform()}, Python {platform.python_version()}, {os.cpu_count()} cores.")
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as home, ProcessPoolExecutor(GUEST_COUNT, spawn) as pool:
        os.environ[HOME_VARIABLE] = home
        report_delays("Bare relay", asyncio.run(measure_bare_relay(pool, last_number)))
        p99_ms = report_delays("Voice Literature", asyncio.run(measure_game_server(pool, last_number)))
    comparison = "within" if p99_ms < TARGET_MS else "over"
    print(f"The 99th percentile is {comparison} the target of {TARGET_MS} ms.")


if __name__ == "__main__":
    main()
