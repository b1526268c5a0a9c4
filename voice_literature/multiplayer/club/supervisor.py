"""Opens, saves, restarts and expires the tables of a club. It opens no socket.

The log names a table by its ID, and never has a player's name, an address, a card or a line of chat.
"""

import asyncio
import logging
import secrets
import sqlite3
import time
from collections import Counter
from functools import partial
from typing import override

from voice_literature.multiplayer.club.bot_pool import BotPool
from voice_literature.multiplayer.limits import ServerLimits
from voice_literature.multiplayer.lobby.client import JoinError
from voice_literature.multiplayer.lobby.commands import ChangeSettings
from voice_literature.multiplayer.lobby.events import DisconnectReason
from voice_literature.multiplayer.lobby.state import TableState
from voice_literature.multiplayer.persistence import TableSerializer, parse_state
from voice_literature.multiplayer.registry import TableRegistry
from voice_literature.multiplayer.table import Table
from voice_literature.settings.schema import Settings
from voice_literature.storage.club_database import ClubDatabase

MAINTENANCE_SECONDS = 1.0
"""The interval of syncing to disk, retrying failed writes, and expiry."""
MAX_RESTARTS = 3
"""A table that fails more often is set aside until the server restarts."""

_log = logging.getLogger(__name__)


class Club(TableRegistry):
    def __init__(self, database: ClubDatabase, limits: ServerLimits) -> None:
        """Restore every table in `database`. Needs a running event loop."""
        self._bots = BotPool()
        super().__init__(limits, self._bots.schedule_move)
        self._database = database
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._serializers: dict[str, TableSerializer] = {}
        self._restart_counts: Counter[str] = Counter()
        self._unsaved_ids: set[str] = set()
        self._is_sync_failing = False
        for table_id in database.list_table_ids():
            self._restore_table(table_id)
        _log.info("Restored %d tables.", len(self.tables))

    @property
    def is_storage_failing(self) -> bool:
        return self._is_sync_failing or bool(self._unsaved_ids)

    @property
    @override
    def closing_reason(self) -> None:
        return None

    @override
    async def run(self) -> None:
        """Do the periodic work until canceled."""
        while True:
            await asyncio.sleep(MAINTENANCE_SECONDS)
            for table_id in [table_id for table_id, table in self.tables.items() if self._is_expired(table)]:
                self._delete_table(table_id, "expired")
            self.usages.prune_unused()
            self._retry_writes()
            try:
                await asyncio.to_thread(self._database.sync_to_disk)
            except sqlite3.Error as error:
                self._log_storage_failure(error)
                self._is_sync_failing = True
            else:
                self._is_sync_failing = False

    @override
    def stop(self) -> None:
        self._retry_writes()
        super().stop()
        for table_id in list(self.tables):
            self._unload_table(table_id)
        self._bots.close()

    @override
    def open_table(self, digest: str, address: str, name: str, settings: ChangeSettings, *, is_listed: bool) -> Table:
        usage = self.usages.get_usage(address)
        if len(self.tables) >= self.limits.tables:
            raise JoinError(DisconnectReason.CLUB_FULL)
        if len(usage.table_ids) >= self.limits.tables_per_address:
            raise JoinError(DisconnectReason.TABLE_LIMIT)
        if not usage.names.try_consume():
            raise JoinError(DisconnectReason.RATE_LIMITED)
        state = TableState.create(name, settings.apply_to(Settings()), digest)
        state.is_listed = is_listed
        table = self._start_table(table_id := secrets.token_hex(6), state)
        usage.table_ids.add(table_id)
        self._write_table(table_id)
        _log.info("Table %s opened.", table_id)
        return table

    def _is_expired(self, table: Table) -> bool:
        is_in_use = table.connection_count or table.state.is_playing
        timeout = self.limits.idle_seconds if is_in_use else self.limits.abandoned_seconds
        return time.monotonic() - table.changed_at > timeout

    def _start_table(self, table_id: str, state: TableState) -> Table:
        table = self.add_table(state, partial(self._on_table_change, table_id), table_id)
        self._serializers[table_id] = TableSerializer()
        self._tasks[table_id] = asyncio.create_task(self._run_table(table_id, table))
        return table

    def _restore_table(self, table_id: str) -> None:
        try:
            self._start_table(table_id, parse_state(self._database.read_table(table_id)))
        except Exception:
            _log.exception("Table %s cannot be restored, and stays in the database.", table_id)
            self.usages.release_table(table_id)

    async def _run_table(self, table_id: str, table: Table) -> None:
        """After an exception, restart the table from its last save, which has every move that was announced."""
        try:
            await table.run()
        except Exception:
            _log.exception("Table %s failed.", table_id)
            self._retry_writes()
            self._unsaved_ids.discard(table_id)
            table.stop()
            self._unload_table(table_id)
            self._restart_counts[table_id] += 1
            if self._restart_counts[table_id] <= MAX_RESTARTS:
                self._restore_table(table_id)
            else:
                _log.error("Table %s is set aside until the server restarts.", table_id)
                self.usages.release_table(table_id)

    def _on_table_change(self, table_id: str) -> None:
        if self.tables[table_id].state.people:
            self._write_table(table_id)
        else:  # The table is still publishing this change.
            asyncio.get_running_loop().call_soon(self._delete_table, table_id, "was left by its last player")

    def _delete_table(self, table_id: str, cause: str) -> None:
        if table := self.tables.get(table_id):
            try:
                table.close(DisconnectReason.EXPIRED)
            except Exception:
                _log.exception("Table %s failed.", table_id)
                table.stop()
            self._unload_table(table_id)
            self._write_table(table_id)
            self.usages.release_table(table_id)
            del self._restart_counts[table_id]
            _log.info("Table %s %s.", table_id, cause)

    def _unload_table(self, table_id: str) -> None:
        del self.tables[table_id], self._serializers[table_id]
        self._tasks.pop(table_id).cancel()

    def _write_table(self, table_id: str) -> None:
        """Save the table, or delete its row if it is gone. After a failure, play continues in memory."""
        try:
            if table := self.tables.get(table_id):
                self._database.save_table(table_id, self._serializers[table_id].serialize_state(table.state))
            else:
                self._database.delete_table(table_id)
        except sqlite3.Error as error:
            self._log_storage_failure(error)
            self._unsaved_ids.add(table_id)
        else:
            if self._unsaved_ids == {table_id}:
                _log.info("Every table is saved again.")
            self._unsaved_ids.discard(table_id)

    def _retry_writes(self) -> None:
        """Stop at the first failure, so that a full disk costs one attempt for each call."""
        for table_id in list(self._unsaved_ids):
            try:
                self._write_table(table_id)
            except Exception:
                _log.exception("Table %s cannot be serialized.", table_id)
                self._unsaved_ids.discard(table_id)
            if table_id in self._unsaved_ids:
                break

    def _log_storage_failure(self, error: sqlite3.Error) -> None:
        if not self.is_storage_failing:
            _log.error("Tables cannot be saved: %s.", error)
