"""Push-to-speak in a `SharedRoom`: the microphone opens only once the floor is granted."""

import asyncio
from dataclasses import dataclass

from voice_literature.dialogue.display import SharedRoom
from voice_literature.dialogue.events import EventQueue, NoticeRaised, SessionEvent
from voice_literature.nlg.messages import format_sentence


@dataclass(frozen=True)
class FloorGranted(SessionEvent):
    room: SharedRoom


class FloorRequests:
    def __init__(self, events: EventQueue) -> None:
        self._events = events
        self._request_task: asyncio.Task[None] | None = None
        self._granting_room: SharedRoom | None = None

    def request_floor(self, room: SharedRoom) -> None:
        """Post `FloorGranted`, or a notice that another device has the floor."""
        if self._request_task is None or self._request_task.done():
            self._request_task = asyncio.create_task(self._acquire_floor(room))

    def apply_event(self, event: SessionEvent) -> None:
        if isinstance(event, FloorGranted):
            self._granting_room = event.room

    def release_floor(self) -> None:
        room, self._granting_room = self._granting_room, None
        if room:
            room.release_floor()

    async def _acquire_floor(self, room: SharedRoom) -> None:
        is_granted = await room.acquire_floor()
        self._events.post(
            FloorGranted(room) if is_granted else NoticeRaised(format_sentence("friends.rejected.floor_busy"))
        )
