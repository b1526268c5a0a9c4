"""The client of a person in the table's own process: its owner, or a guest in a browser."""

import asyncio

from voice_literature.game.runner import GameRunner, LocalSeatClient
from voice_literature.multiplayer.lobby.client import RecordStore, TableClient
from voice_literature.multiplayer.lobby.commands import CommandRejection, TableCommand
from voice_literature.multiplayer.table import Table
from voice_literature.rules.moves import Seat


class LocalClient(TableClient):
    """A `TableMember`, which is connected from `connect` until `close`."""

    def __init__(self, table: Table, person_id: int, store_record: RecordStore) -> None:
        seat = table.state.people[person_id]
        super().__init__(table.state.build_roster(seat), store_record)
        self._table = table
        self._seat_client: LocalSeatClient | None = None
        self._person_id = person_id

    def connect(self) -> None:
        self._table.connect_member(self._person_id, self)

    @property
    def seat_client(self) -> LocalSeatClient | None:
        return self._seat_client if self.roster.controls_seat else None

    def attach_seat(self, runner: GameRunner, seat: Seat) -> None:
        self._seat_client = runner.attach_client(seat, self.inbox)

    def send_command(self, command: TableCommand) -> asyncio.Future[CommandRejection | None]:
        result: asyncio.Future[CommandRejection | None] = asyncio.Future()
        result.set_result(self._table.execute_command(self, command))
        return result

    def resend_state(self) -> None:
        if self._table.runner and self.roster.controls_seat and not self.end_error:
            self.attach_seat(self._table.runner, self.roster.seat)

    async def close(self) -> None:
        self._table.disconnect_member(self)
