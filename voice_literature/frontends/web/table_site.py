"""Serve a registry's tables: to browsers, each with a dialogue on this machine, and to remote clients.

`host` runs this site with one table. `ClubSite` adds an entrance, and the limits of a public server.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from ssl import SSLContext

from aiohttp import web

from voice_literature.dialogue.platform import Platform
from voice_literature.frontends.web import limits, seat_cookie
from voice_literature.frontends.web.channel import PageChannel
from voice_literature.frontends.web.guards import RequestGuard, get_client_address
from voice_literature.frontends.web.guest_settings import GuestSettings
from voice_literature.frontends.web.page.frontend import PageFrontend
from voice_literature.frontends.web.served_page import MicrophoneLimit, open_page_platform
from voice_literature.frontends.web.server import PageRouter
from voice_literature.frontends.web.static_files import serve_static_file
from voice_literature.multiplayer.activities.browser_guest import OLD_LINK, BrowserGuest
from voice_literature.multiplayer.club.messages import CLIENT_PATH
from voice_literature.multiplayer.lobby.credentials import generate_seat_token, hash_token
from voice_literature.multiplayer.lobby.events import DisconnectReason
from voice_literature.multiplayer.lobby.invitation import InvitationChannels
from voice_literature.multiplayer.network.access import AccessConfig
from voice_literature.multiplayer.network.connection_limits import LimitedSocket
from voice_literature.multiplayer.network.http_server import serve_http
from voice_literature.multiplayer.network.server import JoinCodeVerifier, serve_visitor
from voice_literature.multiplayer.network.websocket import CLOSE_TIMEOUT, accept_websocket
from voice_literature.multiplayer.registry import TableRegistry
from voice_literature.multiplayer.tasks import run_in_background
from voice_literature.nlg.messages import format_sentence

type DialogueRunner = Callable[[], Coroutine[object, object, str]]
"""Runs a browser's dialogue, and returns why it ended. It is canceled while the page is away, and then called again."""

FAREWELL_TIMEOUT = 0.5
"""Seconds that the pages get to say why the server stops."""

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class BrowserSession:
    digest: str
    """The digest of the browser's secret."""
    token: str
    """The token in the link that the browser last used."""
    address: str
    channel: PageChannel
    settings: GuestSettings
    task: asyncio.Task[None] = field(init=False)
    frontend: PageFrontend | None = None

    def set_ending(self, reason: str) -> None:
        """Set the page's status for when its connection ends. `reason` is a key under `friends.ended`."""
        if self.frontend:
            label = "lost" if reason == DisconnectReason.SUSPENDED else "ended"
            self.frontend.replace_label(label, format_sentence(f"friends.ended.{reason}"))

    def close(self, reason: str | None) -> None:
        """With no `reason`, or for a suspended table, the page keeps reconnecting."""
        if reason:
            self.set_ending(reason)
        self.channel.close(is_final=reason not in (None, DisconnectReason.SUSPENDED))


class TableSite:
    """A `SeatProvider`. `model` is the speech model for the browsers' microphones."""

    def __init__(
        self,
        registry: TableRegistry,
        server_socket: LimitedSocket,
        access: AccessConfig,
        model: Path | None,
        microphone_limit: MicrophoneLimit | None = None,
    ) -> None:
        self._registry = registry
        self._server_socket = server_socket
        self._access = access
        self._model = model
        self._microphone_limit = microphone_limit
        self._guard = RequestGuard(access)
        self._routes = PageRouter(self, server_socket, access)
        self._verifier: JoinCodeVerifier | None = None
        self._sessions: dict[tuple[str, str], BrowserSession] = {}
        """By digest and scope."""
        self._client_handlers: set[asyncio.Future[None]] = set()

    @asynccontextmanager
    async def serve(self, tls: SSLContext | None, verifier: JoinCodeVerifier | None = None) -> AsyncIterator[None]:
        """Run the tables during the block, then stop them. With a `verifier`, terminals can join by code."""
        self._verifier = verifier
        async with serve_http(self._server_socket, self._handle_request, tls):
            try:
                async with run_in_background(self._registry.run()):
                    yield
            finally:
                await self._stop_serving()

    def is_authorized(self, request: web.BaseRequest, token: str) -> bool:
        """A table's former invitation `token` is still accepted from a browser that is already known."""
        if (table := self._registry.find_invited_table(token)) is None:
            return False
        digest = self._get_digest(request) or ""
        is_known = table.state.is_known(digest) or (digest, self._get_scope(token)) in self._sessions
        return is_known or token == table.state.invitation.token

    def serve_page(self, request: web.BaseRequest) -> web.Response:
        if seat_cookie.TRANSFER_PARAMETER in request.query:
            response = web.Response(status=303, headers={"Location": "./"})
        else:
            response = serve_static_file(request, "index.html")
        secure = not self._access.allows_plain_http(request.remote)
        seat_cookie.set_secret_cookie(response, self._get_secret(request) or generate_seat_token(), secure=secure)
        return response

    def get_channel(self, request: web.BaseRequest, token: str) -> PageChannel | None:
        if (digest := self._get_digest(request)) is None:
            raise web.HTTPBadRequest
        address = get_client_address(request, self._access)
        key = digest, self._get_scope(token)
        if key not in self._sessions:
            if self._registry.is_stopped or not self._has_capacity(digest, address):
                return None
            channel = PageChannel()
            session = BrowserSession(digest, token, address, channel, GuestSettings(request, channel))
            self._sessions[key], session.task = session, asyncio.create_task(self._run_session(session, key))
        self._sessions[key].token = token
        return self._sessions[key].channel

    def build_transfer_query(self, request: web.BaseRequest) -> str:
        return f"?{seat_cookie.TRANSFER_PARAMETER}={self._get_secret(request)}"

    def _get_scope(self, token: str) -> str:
        """A browser has one session for each scope: the ID of the table that `token` leads to, or else `token`."""
        invited_table = self._registry.find_invited_table(token)
        return next((key for key, table in self._registry.tables.items() if table is invited_table), token)

    def _is_session_kept(self, digest: str) -> bool:
        """Whether the session of `digest` outlives its page."""
        return any(digest in table.state.person_ids for table in self._registry.tables.values())

    def _has_capacity(self, digest: str, address: str) -> bool:
        """Whether a new session may start."""
        unseated_count = sum(not self._is_session_kept(session.digest) for session in self._sessions.values())
        return unseated_count < limits.MAX_UNSEATED or self._is_session_kept(digest)

    def _create_dialogue(self, platform: Platform, session: BrowserSession) -> DialogueRunner:
        table = self._registry.tables[self._get_scope(session.token)]
        guest = BrowserGuest(
            platform, session.settings.save_changes, session.digest, session.address, InvitationChannels()
        )
        return lambda: guest.visit_table(table, lambda: session.token)

    async def _handle_request(self, request: web.BaseRequest) -> web.StreamResponse:
        """A web page cannot impersonate a terminal, because browsers always send `Origin`."""
        if self._verifier and request.secure and request.raw_path == "/" and "Origin" not in request.headers:
            socket = await self._serve_client(request, self._verifier)
        elif self._get_path(request) == CLIENT_PATH and not self._guard.needs_landing_page(request):
            self._guard.enforce_https(request, self._guard.validate_origin(request))
            socket = await self._serve_client(request, None)
        else:
            socket = None
        return await self._routes.handle_request(request) if socket is None else socket

    async def _serve_client(
        self, request: web.BaseRequest, verifier: JoinCodeVerifier | None
    ) -> web.WebSocketResponse | None:
        """Return None if `request` is not a WebSocket handshake."""
        peer, address = request.get_extra_info("peername"), get_client_address(request, self._access)
        if not (accepted := await accept_websocket(request)):
            return None

        def mark_authenticated(is_seated: bool) -> None:
            self._server_socket.mark_authenticated(peer, within_limit=not is_seated)

        socket, connection = accepted
        self._client_handlers.add(finished := asyncio.get_running_loop().create_future())
        try:
            await serve_visitor(self._registry, connection, address, verifier, mark_authenticated)
        finally:
            self._client_handlers.discard(finished)
            finished.set_result(None)
        return socket

    async def _stop_serving(self) -> None:
        reason = self._registry.closing_reason
        self._registry.stop()
        if reason and (tasks := [session.task for session in self._sessions.values() if session.channel.is_attached]):
            await asyncio.wait(tasks, timeout=FAREWELL_TIMEOUT)
        sessions = list(self._sessions.values())
        for session in sessions:
            session.close(reason)
            session.task.cancel()
        await asyncio.gather(*(session.task for session in sessions), return_exceptions=True)
        await self._routes.close()
        if reason and self._client_handlers:
            await asyncio.wait(self._client_handlers, timeout=CLOSE_TIMEOUT)

    def _get_path(self, request: web.BaseRequest) -> str:
        """A proxy may forward its path prefix or strip it."""
        return request.rel_url.raw_path.removeprefix(f"{self._access.path_prefix}/").removeprefix("/")

    def _get_secret(self, request: web.BaseRequest) -> str | None:
        """A secret in the query cannot replace a cookie that already holds a seat."""
        cookie_secret, query_secret = (seat_cookie.get_cookie_secret(request), seat_cookie.get_query_secret(request))
        if self._is_known(query_secret) and not self._is_known(cookie_secret):
            return query_secret
        return cookie_secret or seat_cookie.derive_tab_secret(request)

    def _get_digest(self, request: web.BaseRequest) -> str | None:
        return hash_token(secret) if (secret := self._get_secret(request)) else None

    def _is_known(self, secret: str | None) -> bool:
        if secret is None:
            return False
        digest = hash_token(secret)
        has_session = any(session.digest == digest for session in self._sessions.values())
        return has_session or self._registry.find_visited_table(digest) is not None

    async def _run_session(self, session: BrowserSession, key: tuple[str, str]) -> None:
        """An exception in one browser's dialogue closes only its connection, which reconnects."""
        channel, settings = session.channel, session.settings.stored
        try:
            with open_page_platform(
                channel, settings, model=self._model, is_guest=True, microphone_limit=self._microphone_limit
            ) as platform:
                assert isinstance(platform.frontend, PageFrontend)
                session.frontend = platform.frontend
                session.set_ending(OLD_LINK)  # The page ends by itself when a reconnection is forbidden.
                run_dialogue = self._create_dialogue(platform, session)
                while await self._wait_for_page(session):
                    if reason := await _run_until_detached(run_dialogue, channel):
                        session.close(reason)
                        return
        except ConnectionError:
            pass  # The browser's table is restarting.
        except Exception:
            _log.exception("A browser guest's conversation stopped.")
        finally:
            del self._sessions[key]
            channel.close(is_final=False)

    async def _wait_for_page(self, session: BrowserSession) -> bool:
        """Wait for a tab to attach. Return False on a timeout, unless the session is kept."""
        while not await session.channel.wait_for_tab(limits.RECONNECT_GRACE_SECONDS):
            if not self._is_session_kept(session.digest):
                return False
        return True


async def _run_until_detached(run_dialogue: DialogueRunner, channel: PageChannel) -> str | None:
    """Return why the dialogue ended, or None if only the page detached."""
    session_task = asyncio.create_task(run_dialogue())
    detach_task = asyncio.create_task(channel.wait_until_detached(limits.RECONNECT_GRACE_SECONDS))
    try:
        await asyncio.wait((session_task, detach_task), return_when=asyncio.FIRST_COMPLETED)
    finally:
        detach_task.cancel()
        session_task.cancel()
        await asyncio.wait((session_task,))
    return None if session_task.cancelled() else session_task.result()
