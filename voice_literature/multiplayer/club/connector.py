"""A client's requests to a club, over any transport. Each failure raises `JoinError`."""

from collections.abc import Awaitable, Callable

from voice_literature.multiplayer.club.messages import ClubRequest, ListTables, TableSummary, decode_table_list
from voice_literature.multiplayer.lobby.client import JoinError
from voice_literature.multiplayer.lobby.events import Disconnected
from voice_literature.multiplayer.protocol.client import Admission, guard_handshake, receive_admission
from voice_literature.multiplayer.protocol.messages import (
    Connection,
    Progress,
    ResumeRequest,
    send_message,
)
from voice_literature.rules.names import validate_name

UNREACHABLE = "club_unreachable"

type ConnectionFactory = Callable[[], Awaitable[Connection]]
"""Opens a WebSocket to the club's `CLIENT_PATH`, or raises `OSError`."""


class ClubConnector:
    def __init__(self, open_connection: ConnectionFactory) -> None:
        self._open_connection = open_connection

    async def list_tables(self) -> list[TableSummary]:
        async with guard_handshake(self._open_connection(), JoinError(UNREACHABLE)) as connection:
            send_message(connection, ListTables())
            reply = decode_table_list(await connection.receive_frame())
            if isinstance(reply, Disconnected):
                raise JoinError(reply.reason)
            for table in reply.tables:
                if validate_name(table.host_name) != table.host_name:
                    raise JoinError("protocol_error")
            await connection.close()
            return reply.tables

    async def request_admission(self, request: ClubRequest) -> Admission:
        async with guard_handshake(self._open_connection(), JoinError(UNREACHABLE)) as connection:
            send_message(connection, request)
            return await receive_admission(connection)

    async def reconnect(self, token: str, progress: Progress) -> Admission | None:
        """With `token` bound, this implements `Reconnect`."""
        try:
            return await self.request_admission(ResumeRequest(token, progress))
        except JoinError as error:
            if error.reason != UNREACHABLE:
                raise
            return None
