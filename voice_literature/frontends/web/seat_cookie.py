"""The secret that authenticates a browser guest's seat.

It is a cookie and not part of the URL, so sharing the link does not share the seat.
"""

import hashlib
import re

from aiohttp import web

from voice_literature.storage.multiplayer import TICKET_EXPIRY_DAYS

TRANSFER_PARAMETER = "seat"
"""The query parameter that carries the secret to HTTPS, for browsers with per-scheme cookies."""
_HTTP_COOKIE, _HTTPS_COOKIE = "literature_seat", "literature_secure_seat"
"""The names differ because a plain HTTP response cannot overwrite a secure cookie."""
_SECRET_PATTERN = re.compile(r"[0-9a-f]{64}")


def get_cookie_secret(request: web.BaseRequest) -> str | None:
    return _validate_secret(request.cookies.get(_HTTPS_COOKIE) or request.cookies.get(_HTTP_COOKIE))


def get_query_secret(request: web.BaseRequest) -> str | None:
    return _validate_secret(request.query.get(TRANSFER_PARAMETER)) if request.secure else None


def derive_tab_secret(request: web.BaseRequest) -> str | None:
    """The fallback for a browser that rejects cookies. It is valid until the page reloads."""
    tab = request.query.get("tab")
    return hashlib.sha256(tab.encode(errors="replace")).hexdigest() if tab else None


def set_secret_cookie(response: web.StreamResponse, secret: str, *, secure: bool) -> None:
    response.set_cookie(
        _HTTPS_COOKIE if secure else _HTTP_COOKIE,
        secret,
        max_age=TICKET_EXPIRY_DAYS * 86_400,
        path="/",
        secure=secure or None,
        httponly=True,
        samesite="Lax",
    )
    if secure:
        # A cookie from a table that allowed plain HTTP would be sent to the landing page.
        response.del_cookie(_HTTP_COOKIE)


def _validate_secret(secret: str | None) -> str | None:
    return secret if secret and _SECRET_PATTERN.fullmatch(secret) else None
