"""Measures how long each person has blocked a game, or the lobby, without giving any input."""

import asyncio
from collections import Counter
from contextlib import suppress

from voice_literature.game.runner import GameRunner
from voice_literature.game.seat_client import WaitingForSeat
from voice_literature.multiplayer.lobby.presence import SeatPresence
from voice_literature.multiplayer.lobby.state import TableState
from voice_literature.rules.moves import Seat

TICK_SECONDS = 5.0
SLOW_TICKS = 3
"""After this many ticks, the seats that are ready are told which seat has yet to hear the last move."""
IDLE_TICKS = 10
"""After this many ticks with no input, a seat that blocks another person is idle."""


class IdleMonitor:
    def __init__(self, state: TableState) -> None:
        self._state = state
        self._blocking_ticks: Counter[Seat] = Counter()
        self._position: object = None
        self._has_reported_slow_seat = False
        self._lobby_timeout_count = 0

    def record_input(self, seat: Seat) -> None:
        del self._blocking_ticks[seat]

    async def wait_for_tick(self, stop_event: asyncio.Event) -> bool:
        """Return False as soon as `stop_event` is set."""
        with suppress(TimeoutError):
            await asyncio.wait_for(stop_event.wait(), TICK_SECONDS)
        return not stop_event.is_set()

    def find_idle_seats(self, runner: GameRunner | None) -> list[Seat]:
        """Count one tick, and return the connected seats that have timed out. A move or a new guest resets it."""
        position = (runner, runner.sequence_number) if runner else self._state.people
        if self._position != position:
            self._position, self._has_reported_slow_seat = position, False
            self._blocking_ticks.clear()
        return self._find_idle_players(runner) if runner else self._find_idle_host()

    def _find_idle_host(self) -> list[Seat]:
        """A host may be waiting for more friends, so each timeout in the lobby doubles the next."""
        seat, connected = self._state.people.get(self._state.host_id), self._state.filter_seats(SeatPresence.CONNECTED)
        if seat is None or seat not in connected or len(connected) == 1:
            return []
        self._blocking_ticks[seat] += 1
        if self._blocking_ticks[seat] < IDLE_TICKS * 2**self._lobby_timeout_count:
            return []
        self._lobby_timeout_count += 1
        return [seat]

    def _find_idle_players(self, runner: GameRunner) -> list[Seat]:
        """A finished game waits for the host."""
        self._lobby_timeout_count = 0
        clients, connected = runner.seat_clients, self._state.filter_seats(SeatPresence.CONNECTED)
        unready = [seat for seat, client in clients.items() if client.acknowledged_number != runner.sequence_number]
        awaited = unready or [runner.match.deal.board.actor]
        if runner.match.finished:
            unready, awaited = [], [self._state.people[self._state.host_id]] if connected else []
        blocking = [seat for seat in awaited if seat in connected]
        self._blocking_ticks.update(blocking)
        waiting = [seat for seat in connected if seat not in blocking]
        slow = [
            seat
            for seat in unready
            if self._blocking_ticks[seat] > SLOW_TICKS and seat in connected and not clients[seat].has_requested_pause
        ]
        if slow and waiting and not self._has_reported_slow_seat:
            self._has_reported_slow_seat = True
            for seat in waiting:
                clients[seat].inbox.put(WaitingForSeat(slow[0]))
        return [seat for seat in blocking if waiting and self._blocking_ticks[seat] >= IDLE_TICKS]
