"""Floor control for a table in one room, where every microphone hears every voice."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from voice_literature.multiplayer.lobby.client import TableClient
from voice_literature.multiplayer.lobby.commands import AcquireFloor, CommandRejection, ReleaseFloor

FLOOR_TIMEOUT = 30.0
"""Seconds after which a holder that never released the floor loses it."""
FLOOR_RETRY_SECONDS = 0.25


@dataclass(frozen=True, slots=True)
class TableRoom:
    """Implements `SharedRoom` for one person's devices."""

    client: TableClient
    is_announcer: bool

    @staticmethod
    def from_client(client: TableClient) -> TableRoom | None:
        announcer_seat = client.roster.announcer_seat
        return None if announcer_seat is None else TableRoom(client, announcer_seat == client.roster.seat)

    async def acquire_floor(self) -> bool:
        return await self.client.send_command(AcquireFloor(is_playback=False)) is None

    def release_floor(self) -> None:
        self.client.send_command(ReleaseFloor(is_playback=False))

    @asynccontextmanager
    async def hold_floor_for_playback(self) -> AsyncIterator[None]:
        try:
            while await self.client.send_command(AcquireFloor(is_playback=True)) is CommandRejection.FLOOR_BUSY:
                await asyncio.sleep(FLOOR_RETRY_SECONDS)
            yield
        finally:
            self.client.send_command(ReleaseFloor(is_playback=True))


class Floor:
    """One person's device at a time listens or announces, so no microphone hears another device's command or voice."""

    def __init__(self) -> None:
        self._deadlines: dict[tuple[int, bool], float] = {}
        """By person ID, and by whether the floor is held for playback."""

    def try_acquire(self, person_id: int, now: float, *, is_playback: bool) -> bool:
        """Return False if another person holds the floor."""
        self._deadlines = {holder: deadline for holder, deadline in self._deadlines.items() if deadline > now}
        if any(holder_id != person_id for holder_id, _ in self._deadlines):
            return False
        self._deadlines[person_id, is_playback] = now + FLOOR_TIMEOUT
        return True

    def release(self, person_id: int, *, is_playback: bool) -> None:
        self._deadlines.pop((person_id, is_playback), None)
