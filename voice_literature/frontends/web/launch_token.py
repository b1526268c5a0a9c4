"""The one-time token with which `web` opens a browser, and the cookie that it is exchanged for.

Other accounts can read a browser's command line, so the lasting token must not be on it.
"""

import hmac
import secrets
from time import monotonic

from aiohttp import web

from voice_literature.frontends.web.guards import is_same_token
from voice_literature.multiplayer.network.access import AccessConfig

COOKIE_NAME = "literature_player"
COOKIE_MAX_AGE_SECONDS = 365 * 86_400
LAUNCH_TOKEN_SECONDS = 120.0


class LaunchTokens:
    """The cookie and its path derive from `lasting_token`, so they are valid as long as it is.

    Browsers send a host's cookies to all of its ports. The unguessable path keeps this one from
    other servers on the machine.
    """

    def __init__(self, lasting_token: str, access: AccessConfig) -> None:
        self._access = access
        self._path_segment = _derive_secret(lasting_token, b"path")
        self._cookie_value = _derive_secret(lasting_token, b"cookie")
        self._token = ""
        self._deadline = 0.0

    def issue_token(self) -> str:
        """Return a new one-time token, and revoke the previous one."""
        self._token = secrets.token_urlsafe(16)
        self._deadline = monotonic() + LAUNCH_TOKEN_SECONDS
        return self._token

    def exchange_token(self, request: web.BaseRequest, token: str) -> web.Response | None:
        """Spend `token` on a redirect that sets the cookie. Return None if it is not valid."""
        if request.method != "GET" or monotonic() >= self._deadline:
            return None
        if not is_same_token(token, self._token):
            return None
        self._deadline = 0.0
        path = f"{self._access.path_prefix}/{self._path_segment}/"
        response = web.Response(status=303, headers={"Location": path})
        response.set_cookie(
            COOKIE_NAME,
            self._cookie_value,
            max_age=COOKIE_MAX_AGE_SECONDS,
            path=path,
            secure=not self._access.allows_plain_http(request.remote) or None,
            httponly=True,
            samesite="Lax",
        )
        return response

    def has_valid_cookie(self, request: web.BaseRequest, path_segment: str) -> bool:
        return is_same_token(path_segment, self._path_segment) and is_same_token(
            request.cookies.get(COOKIE_NAME, ""), self._cookie_value
        )


def _derive_secret(token: str, purpose: bytes) -> str:
    return hmac.digest(token.encode(), purpose, "sha256")[:16].hex()
