"""The table's end of a remote client's connection, after authentication."""

import asyncio
from contextlib import suppress

from voice_literature.game.runner import GameRunner, LocalSeatClient
from voice_literature.game.seat_client import (
    BotsIdle,
    MoveRejected,
    NotificationQueue,
    SeatNotification,
    SeatUpdate,
    WaitingForSeat,
)
from voice_literature.multiplayer.lobby.commands import Command
from voice_literature.multiplayer.lobby.events import Disconnected, DisconnectReason, RosterChanged, TableEvent
from voice_literature.multiplayer.lobby.state import JoinStatus
from voice_literature.multiplayer.protocol import messages
from voice_literature.multiplayer.protocol.game_state import encode_game_state
from voice_literature.multiplayer.protocol.messages import (
    ClientMessage,
    Connection,
    ConnectionClosedError,
    Progress,
    ProtocolError,
    decode_client_message,
    require_valid,
    send_message,
)
from voice_literature.multiplayer.table import Application, Table
from voice_literature.rules.moves import Seat
from voice_literature.rules.notation import parse_move, serialize_event

BROADCAST_COST = 20
"""A pause is announced to every seat, so it counts as this many messages."""


async def serve_client(table: Table, connection: Connection, digest: str, progress: Progress) -> None:
    """Serve the device `digest`, in the queue and then in its seat, until either side disconnects.

    Raises `PlayerError` for a protocol violation. The caller closes `connection`.
    """
    with suppress(ConnectionClosedError):
        if digest in table.state.applicants:
            await _serve_applicant(table, connection, digest)
        elif digest not in table.state.person_ids:
            send_message(connection, table.pop_missed_game(digest) or Disconnected(DisconnectReason.REMOVED))
        if (person_id := table.state.person_ids.get(digest)) is not None:
            await _RemoteMember(table, connection, progress).serve(person_id)


async def _serve_applicant(table: Table, connection: Connection, digest: str) -> None:
    """Send each status until the application is decided. Any frame from the client withdraws it."""
    application, is_withdrawn = table.open_application(digest), False
    status_task = asyncio.create_task(_send_statuses(application, connection))
    receive_task = asyncio.create_task(connection.receive_frame())
    try:
        await asyncio.wait((status_task, receive_task), return_when=asyncio.FIRST_COMPLETED)
        if receive_task.done():
            is_withdrawn = bool(receive_task.result())
    finally:
        status_task.cancel()
        receive_task.cancel()
        table.close_application(application, withdraw=is_withdrawn)
        await asyncio.wait((status_task, receive_task))


async def _send_statuses(application: Application, connection: Connection) -> None:
    sent_status = None
    while (status := application.status) not in (None, JoinStatus.SEATED):
        if status and status is not sent_status:
            send_message(connection, messages.Queued(sent_status := status))
        application.changed.clear()
        await application.changed.wait()
    if status is None:
        reason = application.table.closing_reason if application.table.is_closed else DisconnectReason.DECLINED
        send_message(connection, Disconnected(reason))


class _RemoteMember(NotificationQueue):
    """A `TableMember`. It is also its seat's inbox, and sends each notification immediately."""

    def __init__(self, table: Table, connection: Connection, progress: Progress) -> None:
        super().__init__()
        self._table = table
        self._connection = connection
        self._progress = progress
        self._rate_limiter = messages.create_message_limiter()
        self._phase: object = None
        self._seat_client: LocalSeatClient | None = None
        self._submitted_number = 0
        self._deadline = asyncio.timeout(None)

    async def serve(self, person_id: int) -> None:
        may_reconnect = True
        try:
            async with self._deadline:
                self._table.connect_member(person_id, self, self._progress.game_id, self._progress.deal_count)
                while True:
                    self._handle_message(decode_client_message(await self._connection.receive_frame()))
        except TimeoutError:
            pass  # The table sent `Disconnected`.
        except ConnectionClosedError as closed:
            may_reconnect = not closed.is_clean
        finally:
            self._table.disconnect_member(self, may_reconnect=may_reconnect)

    def handle_event(self, event: TableEvent) -> None:
        send_message(self._connection, event)
        match event:
            case RosterChanged(roster) if roster.phase != self._phase:
                if self._phase or roster.game_id != self._progress.game_id:
                    self._progress = Progress(roster.game_id)
                self._phase, self._seat_client = roster.phase, None
            case Disconnected():
                self._seat_client = None
                self._deadline.reschedule(0)

    def attach_seat(self, runner: GameRunner, seat: Seat) -> None:
        self._seat_client = runner.attach_client(seat, self)

    def put(self, notification: SeatNotification) -> None:
        match notification:
            case SeatUpdate():
                self._send_update(notification)
            case BotsIdle(number):
                send_message(self._connection, messages.RunnerIdle(number))
            case MoveRejected(violation):
                send_message(self._connection, messages.MoveNotPlayed(self._submitted_number, bool(violation)))
            case WaitingForSeat(seat):
                send_message(self._connection, messages.SeatBlocking(seat))

    def _handle_message(self, message: ClientMessage) -> None:
        is_broadcast = isinstance(message, messages.Hold) and message.is_explicit
        require_valid(self._rate_limiter.try_consume(BROADCAST_COST if is_broadcast else 1), "rate")
        match message:
            case Command():
                send_message(self._connection, messages.CommandResult(self._table.execute_command(self, message)))
            case messages.KeyShare() | messages.JoinRequest() | messages.ResumeRequest():
                raise ProtocolError("type")
            case _ if self._seat_client and message.game_id == self._progress.game_id:
                self._handle_game_request(self._seat_client, message)

    def _handle_game_request(self, seat_client: LocalSeatClient, request: messages.GameRequest) -> None:
        match request:
            case messages.Ready(_, number):
                seat_client.send_ready(number)
            case messages.Hold(_, is_explicit):
                seat_client.request_hold(is_explicit=is_explicit)
            case messages.SubmitMove(_, number, move):
                self._submitted_number = number
                seat_client.submit_move(parse_move(move), number)
            case messages.Resign():
                seat_client.resign_match()

    def _send_update(self, update: SeatUpdate) -> None:
        """The runner waits for every seat, so a disconnection can lose only the last move."""
        match, number = self._table.state.match, self._progress.sequence_number
        assert match
        if number and update.sequence_number == number + 1 and match.deal.events and match.deal.board.resigned is None:
            state = encode_game_state(update) if match.rules.hidden_counts else None
            send_message(
                self._connection, messages.MovePlayed(number + 1, serialize_event(match.deal.events[-1]), state)
            )
        else:
            send_message(self._connection, encode_game_state(update))
        self._progress.sequence_number = update.sequence_number
        self._rate_limiter.add_tokens(messages.MESSAGES_PER_MOVE)
