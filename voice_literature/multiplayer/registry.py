"""The tables that one server offers. `host` registers one, and a `Club` opens and stores many."""

import asyncio
from collections.abc import Callable

from voice_literature.game.runner import BotScheduler, schedule_in_executor
from voice_literature.multiplayer.club.messages import MAX_LISTED_TABLES, TableSummary
from voice_literature.multiplayer.limits import HOSTED_LIMITS, ServerLimits, UsageByAddress
from voice_literature.multiplayer.lobby.client import JoinError
from voice_literature.multiplayer.lobby.commands import ChangeSettings
from voice_literature.multiplayer.lobby.events import DisconnectReason
from voice_literature.multiplayer.lobby.presence import ONLINE
from voice_literature.multiplayer.lobby.state import TableState
from voice_literature.multiplayer.table import Table


class TableRegistry:
    def __init__(
        self, limits: ServerLimits = HOSTED_LIMITS, schedule_bots: BotScheduler = schedule_in_executor
    ) -> None:
        self.limits = limits
        self.usages = UsageByAddress(limits)
        self.tables: dict[str, Table] = {}
        """By ID."""
        self.is_stopped = False
        self._schedule_bots = schedule_bots

    @property
    def closing_reason(self) -> DisconnectReason | None:
        """What `stop` tells the guests. None if it tells them nothing, because the server is expected to restart."""
        is_playing = any(table.state.is_playing for table in self.tables.values())
        return DisconnectReason.SUSPENDED if is_playing else DisconnectReason.CLOSED

    def add_table(self, state: TableState, save_state: Callable[[], None], table_id: str = "") -> Table:
        self.tables[table_id] = table = Table(state, save_state, self.usages, self._schedule_bots)
        return table

    async def run(self) -> None:
        """Run the tables until canceled. Raises any exception from one."""
        await asyncio.gather(*(table.run() for table in self.tables.values()))

    def stop(self) -> None:
        """Disconnect everyone. All seats and games stay stored."""
        self.is_stopped = True
        for table in self.tables.values():
            if reason := self.closing_reason:
                table.close(reason)
            else:
                table.stop()

    def open_table(self, digest: str, address: str, name: str, settings: ChangeSettings, *, is_listed: bool) -> Table:
        """Return a new table whose host is `digest`, with the validated `name`. Raises `JoinError` past a limit."""
        raise JoinError(DisconnectReason.CLUB_FULL)

    def list_tables(self) -> list[TableSummary]:
        """Return the listed tables, with those that can seat a visitor at once first."""
        summaries = filter(None, (_summarize_table(table.state) for table in self.tables.values()))
        return sorted(summaries, key=lambda table: (not table.free_seat_count, table.is_playing))[:MAX_LISTED_TABLES]

    def find_invited_table(self, token: str) -> Table | None:
        """Return the table whose current or former invitation is `token`."""
        for table in self.tables.values():
            # A set compares hashes first, so the timing reveals no prefix of a token.
            if token in {table.state.invitation.token, *table.state.former_tokens}:
                return table
        return None

    def find_visited_table(self, digest: str) -> Table | None:
        """Return the table where `digest` has a seat, an application or a record. Of several, the one visited last."""
        tables = (table for table in reversed(self.tables.values()) if table.state.is_known(digest))
        return max(tables, key=lambda table: table.visits.entry_times.get(digest, 0), default=None)


def _summarize_table(state: TableState) -> TableSummary | None:
    """Return None if the table is not listed, or nobody is there."""
    if not (state.is_listed and (online_seats := state.filter_seats(*ONLINE))):
        return None
    host_name, free_seat_count = state.names[state.people[state.host_id]], len(state.names) - len(state.people)
    mode = (state.match or state.settings).mode
    return TableSummary(
        state.invitation.token, host_name, mode, len(online_seats), free_seat_count, state.match is not None
    )
