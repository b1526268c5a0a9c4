"""What a club adds to a `TableSite`: the entrance, the standalone app, the health, and limits for each address."""

from collections.abc import Callable
from pathlib import Path
from typing import override

from aiohttp import web

from voice_literature.dialogue.platform import Platform
from voice_literature.frontends.web.app_files import AppFiles
from voice_literature.frontends.web.guards import get_client_address
from voice_literature.frontends.web.served_page import MicrophoneLimit
from voice_literature.frontends.web.table_site import BrowserSession, DialogueRunner, TableSite
from voice_literature.multiplayer.activities.browser_guest import BrowserGuest
from voice_literature.multiplayer.club.browser_visitor import BrowserVisitor
from voice_literature.multiplayer.club.messages import APP_PATH, CLIENT_PATH, CLUB_PATH
from voice_literature.multiplayer.club.supervisor import Club
from voice_literature.multiplayer.lobby.invitation import InvitationChannels
from voice_literature.multiplayer.network.access import AccessConfig
from voice_literature.multiplayer.network.addresses import ServerAddress
from voice_literature.multiplayer.network.connection_limits import LimitedSocket
from voice_literature.nlg.messages import format_sentence, join_messages

HEALTH_PATH = "health"
RETRY_HEADERS = {"Retry-After": "10"}


class ClubSite(TableSite):
    """`address` is where visitors reach this server, unless `access` has a public URL."""

    def __init__(
        self,
        club: Club,
        server_socket: LimitedSocket,
        access: AccessConfig,
        address: ServerAddress,
        model: Path | None = None,
        app_files: AppFiles | None = None,
    ) -> None:
        self.build_link: Callable[[str], str] = lambda token: access.build_link(address, token)
        app_advice = format_sentence("club.microphone.app", link=self.build_link(APP_PATH)) if app_files else None
        reason = format_sentence(f"club.microphone.{'busy' if model and club.limits.microphones else 'none'}")
        refusal = join_messages(reason, format_sentence("club.microphone.alternatives"), app_advice)
        self._microphones = MicrophoneLimit(
            club.limits.microphones if model else 0, refusal, format_sentence("club.microphone.privacy")
        )
        super().__init__(club, server_socket, access, model, self._microphones)
        self._club = club
        self._app_files = app_files
        server_socket.max_authenticated = club.limits.connections
        self._connection_count = 0

    @override
    def is_authorized(self, request: web.BaseRequest, token: str) -> bool:
        return token == CLUB_PATH or super().is_authorized(request, token)

    @override
    def _is_session_kept(self, digest: str) -> bool:
        return False

    @override
    def _has_capacity(self, digest: str, address: str) -> bool:
        limits, sessions = self._club.limits, self._sessions.values()
        same_address_count = sum(session.address == address for session in sessions)
        return len(sessions) < limits.pages and same_address_count < limits.pages_per_address

    @override
    def _create_dialogue(self, platform: Platform, session: BrowserSession) -> DialogueRunner:
        session.channel.line_limiter = self._club.usages.get_usage(session.address).page_commands
        channels, save_settings = InvitationChannels(build_link=self.build_link), session.settings.save_changes
        guest = BrowserGuest(platform, save_settings, session.digest, session.address, channels, "club.farewell")
        visitor = BrowserVisitor(guest, self._club)
        return lambda: visitor.run(session.token)

    @override
    def serve_page(self, request: web.BaseRequest) -> web.Response:
        """A page could not explain a refused connection, so refuse the page itself."""
        digest, address = self._get_digest(request), get_client_address(request, self._access)
        has_session = any(session.digest == digest for session in self._sessions.values())
        if not (has_session or self._has_capacity(digest or "", address)):
            app_advice = format_sentence("club.crowded_app", link=self.build_link(APP_PATH))
            text = join_messages(format_sentence("club.crowded"), app_advice if self._app_files else None).full
            raise web.HTTPServiceUnavailable(text=text, headers=RETRY_HEADERS)
        return super().serve_page(request)

    @override
    async def _handle_request(self, request: web.BaseRequest) -> web.StreamResponse:
        path = self._get_path(request)
        if path == HEALTH_PATH:
            return self._report_health()
        address = get_client_address(request, self._access)
        usage, limits = self._club.usages.get_usage(address), self._club.limits
        if usage.connection_count >= limits.connections_per_address or self._connection_count >= limits.connections:
            response = web.Response(status=429, text=format_sentence("club.crowded").full, headers=RETRY_HEADERS)
            response.force_close()
            return response
        self._connection_count += 1
        try:
            with usage.count_connection():
                return await self._route_request(request, path)
        finally:
            self._connection_count -= 1

    async def _route_request(self, request: web.BaseRequest, path: str) -> web.StreamResponse:
        section, slash, name = path.partition("/")
        if not path and "#" not in self.build_link(CLUB_PATH):  # Otherwise it is the landing page.
            raise web.HTTPFound(f"{self._access.path_prefix}/{CLUB_PATH}/")
        if section in (CLIENT_PATH, APP_PATH):  # Behind a proxy, evicting by peer address would hit other visitors.
            self._server_socket.mark_authenticated(request.get_extra_info("peername"), within_limit=path != CLIENT_PATH)
        if section != APP_PATH or not self._app_files or self._guard.needs_landing_page(request):
            return await super()._handle_request(request)
        self._guard.enforce_https(request, self._guard.validate_origin(request))
        if not slash:
            raise web.HTTPFound(f"{APP_PATH}/")
        club_url = self.build_link(CLUB_PATH).removesuffix(f"#{CLUB_PATH}").removesuffix(f"{CLUB_PATH}/")
        return self._app_files.serve_file(name, club_url)

    def _report_health(self) -> web.Response:
        is_failing = self._club.is_storage_failing
        health = {
            "status": "storage_failing" if is_failing else "ok",
            "tables": len(self._club.tables),
            "connections": self._connection_count,
            "pages": len(self._sessions),
            "microphones": len(self._microphones.open_audio),
        }
        return web.json_response(health, status=503 if is_failing else 200, headers={"Cache-Control": "no-store"})
