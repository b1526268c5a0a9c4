"""A remote applicant's wait for a seat."""

import asyncio

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.errors import PlayerError
from voice_literature.multiplayer.lobby.client import JoinError
from voice_literature.multiplayer.lobby.commands import LeaveTable
from voice_literature.multiplayer.lobby.events import DisconnectReason
from voice_literature.multiplayer.lobby.prompts import wait_in_queue
from voice_literature.multiplayer.lobby.state import JoinStatus
from voice_literature.multiplayer.protocol.client import (
    Admission,
    Reconnect,
    convert_error,
    receive_admission,
    reconnect_with_backoff,
)
from voice_literature.multiplayer.protocol.messages import ConnectionClosedError, Progress, send_message


async def wait_for_admission(dialogue: DialogueManager, admission: Admission, reconnect: Reconnect) -> Admission:
    """Return an admission with a roster, or the last status if the applicant withdraws. Raises `JoinError`."""
    changed, latest = asyncio.Event(), admission

    async def follow_queue() -> None:
        nonlocal latest
        while isinstance(latest.answer, JoinStatus):
            try:
                latest = await receive_admission(latest.connection)
            except (ConnectionClosedError, JoinError) as error:
                if isinstance(error, JoinError) and error.reason != DisconnectReason.SUSPENDED:
                    raise
                latest.connection.abort()
                latest = await reconnect_with_backoff(reconnect, Progress())
            changed.set()

    def get_status() -> JoinStatus | None:
        return latest.answer if isinstance(latest.answer, JoinStatus) and not task.done() else None

    task = asyncio.create_task(follow_queue())
    task.add_done_callback(lambda _: changed.set())
    try:
        if await wait_in_queue(dialogue, get_status, changed) or task.done():
            await task
        else:
            send_message(latest.connection, LeaveTable())
        return latest
    except PlayerError as error:
        raise convert_error(error) from None
    finally:
        task.cancel()
        if isinstance(latest.answer, JoinStatus):
            await latest.connection.close()
