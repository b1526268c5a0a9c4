"""A remote client: mirrors the table's state, validates each message, and reconnects after a connection loss."""

import asyncio
import random
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import NamedTuple

from voice_literature.errors import PlayerError
from voice_literature.multiplayer.lobby import events
from voice_literature.multiplayer.lobby.client import JoinError, RecordStore, TableClient
from voice_literature.multiplayer.lobby.commands import CommandRejection, TableCommand
from voice_literature.multiplayer.lobby.events import DisconnectReason
from voice_literature.multiplayer.lobby.presence import SeatPresence
from voice_literature.multiplayer.lobby.roster import Roster
from voice_literature.multiplayer.lobby.state import JoinStatus
from voice_literature.multiplayer.protocol import messages
from voice_literature.multiplayer.protocol.messages import (
    ClientMessage,
    Connection,
    ConnectionClosedError,
    Progress,
    ProtocolError,
    ServerMessage,
    VersionError,
    decode_server_message,
    require_valid,
    send_message,
)
from voice_literature.multiplayer.protocol.remote_seat import RemoteSeatClient
from voice_literature.multiplayer.protocol.validation import validate_roster
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.rules.match import Match
from voice_literature.rules.record import parse_match

GRACE_SECONDS = 3.0
"""A connection that is restored within this time is not reported as lost."""
RETRY_SECONDS = (0.1, 2.0)
"""The initial and the maximum delay between reconnection attempts."""
MAX_INBOX_BACKLOG = 2000
"""A larger backlog of unread notifications is treated as flooding."""


class Admission(NamedTuple):
    """An authenticated connection, and the table's first answer: the roster, or the status in the queue."""

    connection: Connection
    answer: Roster | JoinStatus


type Reconnect = Callable[[Progress], Awaitable[Admission | None]]
"""Makes one attempt. Returns None if the table is unreachable, and raises `JoinError` for a rejection."""


class GameOverError(JoinError):
    """The game ended while the guest was disconnected, and the seat is gone. Carries the record."""

    def __init__(self, event: events.GameMissed) -> None:
        super().__init__("game_over")
        self.game_id, self.seat, self.match = event.game_id, event.seat, _validate_record(event)


def convert_error(error: PlayerError) -> JoinError:
    """Return the error to show for a rejection or a protocol violation."""
    if isinstance(error, VersionError):
        return JoinError("client_outdated" if error.peer_version > messages.VERSION else "server_outdated")
    return error if isinstance(error, JoinError) else JoinError("protocol_error")


@asynccontextmanager
async def guard_handshake[C: Connection](opening: Awaitable[C], unreachable: JoinError) -> AsyncIterator[C]:
    """Yield the connection. Any failure aborts it and raises `JoinError`, which for an `OSError` is `unreachable`."""
    try:
        connection = await asyncio.wait_for(opening, 2 * messages.HANDSHAKE_TIMEOUT)
        try:
            async with asyncio.timeout(2 * messages.HANDSHAKE_TIMEOUT):
                yield connection
        except BaseException:
            connection.abort()
            raise
    except OSError:
        raise unreachable from None
    except PlayerError as error:
        raise convert_error(error) from None


async def receive_message(connection: Connection) -> ServerMessage:
    """Return the table's next message. `Disconnected` raises `JoinError`."""
    message = decode_server_message(await connection.receive_frame())
    if isinstance(message, events.Disconnected):
        raise JoinError(message.reason, retry_after=message.retry_after)
    return message


async def receive_admission(connection: Connection) -> Admission:
    """Receive the reply to a join or resume request, or the next status of a queued one."""
    match await receive_message(connection):
        case events.RosterChanged(roster):
            validate_roster(roster)
            return Admission(connection, roster)
        case messages.Queued(status) if status is not JoinStatus.SEATED:
            return Admission(connection, status)
        case events.GameMissed() as event:
            raise GameOverError(event)
        case _:
            raise ProtocolError("type")


async def reconnect_with_backoff(reconnect: Reconnect, progress: Progress) -> Admission:
    delay, max_delay = RETRY_SECONDS
    while True:
        await asyncio.sleep(delay * random.uniform(0.5, 1))
        delay = min(max_delay, 1.5 * delay)
        if admission := await reconnect(progress):
            return admission


class RemoteClient(TableClient):
    """`reconnect_timeout` is in seconds, or None for no limit."""

    def __init__(
        self,
        connection: Connection,
        roster: Roster,
        store_record: RecordStore,
        reconnect: Reconnect,
        reconnect_timeout: float | None = None,
    ) -> None:
        super().__init__(roster, store_record)
        self._connection = connection
        self._is_connected = True
        self._reconnect = reconnect
        self._reconnect_timeout = reconnect_timeout
        self._rate_limiter = messages.create_message_limiter()
        self._pending_results: deque[asyncio.Future[CommandRejection | None]] = deque()
        self._announcement_timer: asyncio.TimerHandle | None = None
        self._seat_client = self._create_seat_client()

    @property
    def seat_client(self) -> RemoteSeatClient | None:
        return self._seat_client

    async def run(self) -> None:
        """Receive and reconnect until the session ends. `end_error` then holds the reason."""
        try:
            while True:
                await self._receive_messages()
                await self._restore_connection()
        except PlayerError as error:
            self._connection.abort()
            if isinstance(error, GameOverError) and (
                notice := self._store_record(error.game_id, error.seat, error.match)
            ):
                self.inbox.put(notice)
            self._end_session(convert_error(error))

    def send_command(self, command: TableCommand) -> asyncio.Future[CommandRejection | None]:
        result: asyncio.Future[CommandRejection | None] = asyncio.Future()
        if self._is_connected:
            self._pending_results.append(result)
            self._send_message(command)
        else:
            result.set_result(CommandRejection.DISCONNECTED)
        return result

    def resend_state(self) -> None:
        if self._seat_client and self._seat_client.latest_update:
            self.inbox.put(replace(self._seat_client.latest_update, event=None))

    async def close(self) -> None:
        await self._connection.close()

    async def _receive_messages(self) -> None:
        try:
            while True:
                needs_first_update = self._seat_client and not self._seat_client.latest_update
                async with asyncio.timeout(messages.HANDSHAKE_TIMEOUT if needs_first_update else None):
                    self._handle_message(await receive_message(self._connection))
        except TimeoutError, ConnectionClosedError:
            pass
        except JoinError as error:
            if error.reason != DisconnectReason.SUSPENDED:
                raise
            self.is_reconnecting = True
            self.inbox.put(Message.from_text(str(error)))
        finally:
            self._is_connected = False
            while self._pending_results:
                self._resolve_result(CommandRejection.DISCONNECTED)
        self._connection.abort()

    def _handle_message(self, message: ServerMessage) -> None:
        require_valid(self.inbox.size < MAX_INBOX_BACKLOG, "backlog")
        # Deals arrive in bursts, and their index limits them.
        is_next_deal = isinstance(message, events.DealFinished) and message.index == len(self.finished_deals.deals)
        require_valid(is_next_deal or self._rate_limiter.try_consume(), "rate")
        match message:
            case messages.CommandResult(rejection) if self._pending_results:
                self._resolve_result(rejection)
            case events.BaseTableEvent():
                self._validate_event(message)
                self.handle_event(message)
            case messages.CommandResult() | messages.KeyShare() | messages.Queued():
                raise ProtocolError("type")
            case _ if self._seat_client:
                self._seat_client.handle_message(message, self.roster)

    def _validate_event(self, event: events.TableEvent) -> None:
        match event:
            case events.RosterChanged(roster):
                validate_roster(roster)
            case events.ChatReceived(seat):
                require_valid(seat < len(self.roster.occupants), "seat")
            case events.GameMissed():
                _validate_record(event)

    def _resolve_result(self, rejection: CommandRejection | None) -> None:
        if not (result := self._pending_results.popleft()).cancelled():
            result.set_result(rejection)

    def _apply_roster(self, roster: Roster) -> None:
        old_roster = self.roster
        if roster.game_id and roster.game_id == old_roster.game_id:
            old, new = (
                (version.seat, len(version.occupants), version.rules, version.mode) for version in (old_roster, roster)
            )
            require_valid(old == new, "roster")
        super()._apply_roster(roster)
        if roster.phase != old_roster.phase:
            self._seat_client = self._create_seat_client()

    def _announce_roster_changes(self) -> None:
        """After a table's restart the others reconnect too, so their absence is reported late."""
        if not (self._announcement_timer and self.roster.filter_seats(SeatPresence.DISCONNECTED)):
            super()._announce_roster_changes()

    def _on_announcement_timeout(self) -> None:
        self._announcement_timer = None
        self._announce_roster_changes()

    def _create_seat_client(self) -> RemoteSeatClient | None:
        game_id = self.roster.controls_seat and self.roster.game_id
        return RemoteSeatClient(game_id, self.inbox, self._send_message) if game_id else None

    def _send_message(self, message: ClientMessage) -> None:
        self._rate_limiter.add_tokens(messages.MESSAGES_PER_MOVE)
        send_message(self._connection, message)

    async def _restore_connection(self) -> None:
        loop = asyncio.get_running_loop()
        loss_timer = loop.call_later(GRACE_SECONDS, self._report_disconnection)
        try:
            async with asyncio.timeout(self._reconnect_timeout):
                self._connection, roster = await reconnect_with_backoff(self._reconnect, self._get_progress())
        except TimeoutError:
            raise JoinError("reconnect_timeout") from None
        finally:
            loss_timer.cancel()
        if not isinstance(roster, Roster):
            raise JoinError(DisconnectReason.REASSIGNED)
        if self.is_reconnecting:
            self.inbox.put(format_sentence("friends.guest.found"))
        self._is_connected, self.is_reconnecting = True, False
        self._announcement_timer = loop.call_later(2 * GRACE_SECONDS, self._on_announcement_timeout)
        self.handle_event(events.RosterChanged(roster))
        if self._seat_client:
            self._seat_client.send_last_request()

    def _get_progress(self) -> Progress:
        update = self._seat_client and self._seat_client.latest_update
        return Progress(self.roster.game_id, update.sequence_number if update else 0, len(self.finished_deals.deals))

    def _report_disconnection(self) -> None:
        if not self.is_reconnecting:
            self.is_reconnecting = True
            self.inbox.put(format_sentence("friends.guest.lost"))


def _validate_record(event: events.GameMissed) -> Match:
    match = parse_match(event.record)
    require_valid(event.seat < len(match.names) and match.deal.finished, "record")
    return match
