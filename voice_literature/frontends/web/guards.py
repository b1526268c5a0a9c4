"""The security checks on every request. Each rejection is raised as an HTTP response."""

import asyncio
import secrets
import socket
from ipaddress import ip_address
from typing import NoReturn

from aiohttp import web

from voice_literature.frontends.web.limits import BAD_TOKEN_BURST, BAD_TOKEN_DELAY
from voice_literature.multiplayer.limits import TokenBucket
from voice_literature.multiplayer.network.access import AccessConfig, UrlOrigin, is_loopback
from voice_literature.multiplayer.network.addresses import normalize_address
from voice_literature.nlg.messages import format_sentence

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)
SECURITY_HEADERS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "microphone=(self), camera=(), geolocation=()",
    # Under "no-referrer", browsers would hide the origin of the page's own posts.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


class RequestGuard:
    def __init__(self, access: AccessConfig) -> None:
        self._access = access
        self._bad_token_limiter = TokenBucket(1 / BAD_TOKEN_DELAY, BAD_TOKEN_BURST)
        hostname = socket.gethostname().lower()
        self._allowed_hosts = {"localhost", hostname, f"{hostname.partition('.')[0]}.local"}
        self._allowed_hosts |= {access.public_origin.host} if access.public_origin else set()

    def validate_origin(self, request: web.BaseRequest) -> UrlOrigin:
        """Validate the `Host` and `Origin` headers, and return the page's origin.

        An IP address is always allowed, because DNS rebinding needs a host name.
        """
        server_origin = UrlOrigin.from_url(f"{request.scheme}://{request.headers.get('Host', '')}")
        if server_origin is None or not (
            server_origin.host in self._allowed_hosts or _is_ip_address(server_origin.host)
        ):
            raise web.HTTPForbidden(text=format_sentence("friends.page.wrong_name").full)
        origin = UrlOrigin.from_url(request.headers.get("Origin", str(server_origin)))
        if origin is None or origin not in (server_origin, self._access.public_origin):
            raise web.HTTPForbidden(text=format_sentence("friends.page.wrong_site").full)
        return origin

    def enforce_https(self, request: web.BaseRequest, origin: UrlOrigin) -> None:
        if self._access.https_only and not (request.secure or self._is_from_https_proxy(request)):
            secure = self._access.public_origin or UrlOrigin("https", origin.host, origin.port)
            path = request.raw_path.removeprefix(self._access.path_prefix)
            raise web.HTTPTemporaryRedirect(f"{secure}{self._access.path_prefix}{path}")

    def needs_landing_page(self, request: web.BaseRequest) -> bool:
        """Call after `enforce_https`. True if `request` must be served nothing of the game."""
        is_encrypted = request.secure or self._access.https_only
        return not (is_encrypted or self._access.allows_plain_http(request.remote))

    async def reject_token(self) -> NoReturn:
        """Only invalid tokens are throttled, so that brute force cannot lock a player out."""
        text = format_sentence("friends.page.wrong_link").full
        if self._bad_token_limiter.try_consume():
            raise web.HTTPForbidden(text=text)
        await asyncio.sleep(BAD_TOKEN_DELAY)
        raise web.HTTPTooManyRequests(text=text, headers={"Retry-After": "1"})

    def _is_from_https_proxy(self, request: web.BaseRequest) -> bool:
        """A client that forges `X-Forwarded-Proto` exposes only its own connection."""
        from_this_machine = is_loopback(request.remote)
        forwarded_scheme = request.headers.get("X-Forwarded-Proto", "https" if from_this_machine else "")
        return self._access.public_origin is not None and forwarded_scheme == "https"


def get_client_address(request: web.BaseRequest, access: AccessConfig) -> str:
    """Return the client's normalized address. A proxy on this machine appends it last, or else it is unknown: ""."""
    forwarded = request.headers.getall("X-Forwarded-For", [""])
    is_proxied = access.public_origin and is_loopback(request.remote)
    return normalize_address(forwarded[-1].rpartition(",")[2] if is_proxied else request.remote or "")


def is_same_token(given: str, expected: str) -> bool:
    return given.isascii() and secrets.compare_digest(given, expected)


def _is_ip_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
