"""Play at the club server that serves this app. Speech is recognized on this device, and no audio is sent."""

import asyncio
from functools import partial

from voice_literature.app.context import AppContext
from voice_literature.errors import PlayerError
from voice_literature.frontends.standalone.host import JsClub, JsSocket, WorkerHost
from voice_literature.multiplayer.club.client import visit_club
from voice_literature.multiplayer.protocol.messages import ConnectionClosedError
from voice_literature.nlg.messages import format_sentence
from voice_literature.nlu.intents import Intent


class BrowserConnection:
    """A `Connection` over the browser's WebSocket. One task at a time may receive."""

    def __init__(self, socket: JsSocket) -> None:
        self._socket = socket

    def send_frame(self, frame: str) -> None:
        self._socket.send(frame)

    async def receive_frame(self) -> str:
        while (frame := self._socket.pop_frame()) is None:
            if self._socket.state != "open":
                raise ConnectionClosedError(is_clean=self._socket.state == "closed")
            # Shielded, since Pyodide fails to resolve a future that was canceled.
            await asyncio.shield(self._socket.wait_for_event())
        return frame

    async def close(self) -> None:
        self._socket.close()

    def abort(self) -> None:
        self._socket.abort()


async def play_at_club(host: WorkerHost, app: AppContext, intent: Intent | None) -> Intent | None:
    """Serve the menu's `intent`, or with None the invitation in the page's URL. Raises `PlayerError` with no club."""
    try:
        club = await host.find_club()
    except Exception:  # Pyodide's JsException, which cannot be imported elsewhere.
        raise PlayerError(format_sentence("standalone.offline").full) from None
    if club is None:
        raise PlayerError(format_sentence("standalone.no_friends").full)
    invitation = None if intent else host.invitation
    return await visit_club(app, partial(_open_connection, club), club.url, invitation, intent=intent)


async def _open_connection(club: JsClub) -> BrowserConnection:
    socket = club.create_socket()
    try:
        await asyncio.shield(socket.wait_for_event())
    except asyncio.CancelledError:
        socket.abort()
        raise
    if socket.state != "open":
        raise ConnectionClosedError
    return BrowserConnection(socket)
