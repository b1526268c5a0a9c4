"""The page's HTTP routes, all under a secret token."""

import asyncio
import contextlib
import re
import ssl
from collections.abc import AsyncIterator
from typing import Protocol

from aiohttp import web

from voice_literature.frontends.web.channel import PageChannel
from voice_literature.frontends.web.guards import SECURITY_HEADERS, RequestGuard, is_same_token
from voice_literature.frontends.web.landing_page import create_landing_response, render_error_page
from voice_literature.frontends.web.launch_token import LaunchTokens
from voice_literature.frontends.web.static_files import serve_static_file
from voice_literature.frontends.web.transports import TransportHandlers
from voice_literature.multiplayer.network.access import AccessConfig, UrlOrigin
from voice_literature.multiplayer.network.connection_limits import LimitedSocket
from voice_literature.multiplayer.network.http_server import serve_http
from voice_literature.nlg.messages import format_sentence

_PAGE_PATH = re.compile(r"[\w-]*/?")


class SeatProvider(Protocol):
    """Authorizes requests, and maps each to its player's channel."""

    def is_authorized(self, request: web.BaseRequest, token: str) -> bool: ...

    def serve_page(self, request: web.BaseRequest) -> web.Response: ...

    def get_channel(self, request: web.BaseRequest, token: str) -> PageChannel | None:
        """Return None if the limit on browsers is reached."""

    def build_transfer_query(self, request: web.BaseRequest) -> str:
        """Return the query string that identifies the same seat over HTTPS."""


class PageRouter:
    def __init__(
        self,
        seat_provider: SeatProvider,
        server_socket: LimitedSocket,
        access: AccessConfig,
        *,
        has_https: bool = True,
        launch_tokens: LaunchTokens | None = None,
    ) -> None:
        self._seat_provider = seat_provider
        self._server_socket = server_socket
        self._access = access
        self._has_https = has_https
        self._launch_tokens = launch_tokens
        self._guard = RequestGuard(access)
        self._transports = TransportHandlers()

    async def handle_request(self, request: web.BaseRequest) -> web.StreamResponse:
        try:
            response = await self._route_request(request)
        except web.HTTPException as error:
            if error.status >= web.HTTPBadRequest.status_code and "text/html" in request.headers.get("Accept", ""):
                render_error_page(error)
            _add_headers(error)
            if error.status in (web.HTTPForbidden.status_code, web.HTTPTooManyRequests.status_code):
                error.force_close()
            raise
        if not response.prepared:
            _add_headers(response)
        return response

    async def close(self) -> None:
        await self._transports.close()

    async def _route_request(self, request: web.BaseRequest) -> web.StreamResponse:
        origin = self._guard.validate_origin(request)
        self._guard.enforce_https(request, origin)
        # A proxy may forward its path prefix or strip it.
        path = request.rel_url.raw_path.removeprefix(f"{self._access.path_prefix}/").removeprefix("/")
        if (response := self._route_entry(request, path)) is not None:
            return response
        token, slash, name = path.partition("/")
        has_connection_key = name in ("poll", "send") and self._transports.has_connection(request)
        if not (has_connection_key or self._seat_provider.is_authorized(request, token)):
            await self._guard.reject_token()
        self._mark_authenticated(request, within_limit=True)
        match request.method, name:
            case "GET" | "HEAD", "" if not slash:
                raise web.HTTPFound(f"{token}/")
            case "GET" | "HEAD", "":
                return self._seat_provider.serve_page(request)
            case "GET", "socket":
                channel = self._require_channel(request, token)
                self._mark_authenticated(request, within_limit=False)
                secure_url = self._build_secure_url(request, origin, token)
                return await self._transports.handle_websocket(request, channel, secure_url)
            case "POST", "open":
                secure_url = self._build_secure_url(request, origin, token)
                return await self._transports.handle_open(request, self._require_channel(request, token), secure_url)
            case "GET", "poll":
                return await self._transports.handle_poll(request)
            case "POST", "send":
                return await self._transports.handle_send(request)
            case "GET" | "HEAD", _:
                return serve_static_file(request, name)
            case _:
                raise web.HTTPMethodNotAllowed(request.method, ("GET", "HEAD"))

    def _route_entry(self, request: web.BaseRequest, path: str) -> web.Response | None:
        """Return the landing page or a launch token's redirect, or None for any other route."""
        is_page = request.method in ("GET", "HEAD") and _PAGE_PATH.fullmatch(path)
        if self._guard.needs_landing_page(request):
            if not is_page:
                raise web.HTTPForbidden(text=format_sentence("friends.page.needs_https").full)
            return create_landing_response()
        if is_page and request.secure and not path:
            # Some browsers upgrade the landing page's URL to HTTPS.
            return create_landing_response()
        if is_page and self._launch_tokens:
            return self._launch_tokens.exchange_token(request, path.removesuffix("/"))
        return None

    def _mark_authenticated(self, request: web.BaseRequest, *, within_limit: bool) -> None:
        if request.transport:
            self._server_socket.mark_authenticated(
                request.transport.get_extra_info("peername"), within_limit=within_limit
            )

    def _require_channel(self, request: web.BaseRequest, token: str) -> PageChannel:
        if channel := self._seat_provider.get_channel(request, token):
            return channel
        raise web.HTTPServiceUnavailable(text=format_sentence("friends.page.crowded").full)

    def _build_secure_url(self, request: web.BaseRequest, origin: UrlOrigin, token: str) -> str | None:
        """Return None behind a proxy, whose port serves only its configured scheme."""
        is_proxied = origin == self._access.public_origin and origin.port != self._server_socket.port
        if origin.scheme == "https" or is_proxied or not self._has_https:
            return None
        query = self._seat_provider.build_transfer_query(request)
        return f"{UrlOrigin('https', origin.host, origin.port)}/{token}/{query}"


class OwnerSeatProvider:
    """The `SeatProvider` for the machine's owner, who is authenticated by `token` alone."""

    def __init__(self, channel: PageChannel, token: str, launch_tokens: LaunchTokens) -> None:
        self._token = token
        self._launch_tokens = launch_tokens
        self._channel = channel

    def is_authorized(self, request: web.BaseRequest, token: str) -> bool:
        has_cookie = self._launch_tokens.has_valid_cookie(request, token)
        return has_cookie or is_same_token(token, self._token)

    def serve_page(self, request: web.BaseRequest) -> web.Response:
        return serve_static_file(request, "index.html")

    def get_channel(self, request: web.BaseRequest, token: str) -> PageChannel:
        return self._channel

    def build_transfer_query(self, request: web.BaseRequest) -> str:
        return ""


@contextlib.asynccontextmanager
async def serve_player(
    channel: PageChannel, server_socket: LimitedSocket, access: AccessConfig, token: str, tls: ssl.SSLContext | None
) -> AsyncIterator[LaunchTokens]:
    """Serve the page to one player during the block, and yield its token."""
    launch_tokens = LaunchTokens(token, access)
    routes = PageRouter(
        OwnerSeatProvider(channel, token, launch_tokens),
        server_socket,
        access,
        has_https=tls is not None,
        launch_tokens=launch_tokens,
    )
    async with serve_http(server_socket, routes.handle_request, tls):
        try:
            yield launch_tokens
        except asyncio.CancelledError:
            # The process was stopped, so the page keeps retrying in case it is restarted.
            channel.close(is_final=False)
            raise
        finally:
            channel.close()
            await routes.close()


def _add_headers(response: web.StreamResponse) -> None:
    for name, value in SECURITY_HEADERS.items():
        response.headers.setdefault(name, value)
    response.headers.setdefault("Cache-Control", "no-store")
