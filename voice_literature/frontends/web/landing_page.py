"""The only page served over plain HTTP off loopback. It explains the warning and links to HTTPS.

The response holds no secret and loads nothing. Its script reads the token from the URL fragment,
which browsers never send.
"""

import base64
import hashlib
from functools import cache
from html import escape
from string import Template

from aiohttp import web

from voice_literature.frontends.web.static_files import STATIC_DIRECTORY
from voice_literature.nlg.messages import format_phrase, format_sentence
from voice_literature.resources import LOCALE

_TEXT_KEYS = "warning", "steps", "reason", "incomplete", "no_script"
_LABEL_KEYS = "title", "proceed"


def create_landing_response() -> web.Response:
    html, policy = _render_page()
    headers = {"Content-Security-Policy": policy}
    return web.Response(text=html, content_type="text/html", headers=headers)


def render_error_page(error: web.HTTPException) -> None:
    """Replace the plain text of `error` with a page, which a phone shows at a readable size."""
    style = _read_source("style.css") + _read_source("landing/landing.css")
    template = Template(_read_source("landing/error.html"))
    error.text = template.substitute(locale=LOCALE, style=style, message=escape(error.text or ""))
    error.content_type = "text/html"
    error.headers["Content-Security-Policy"] = f"default-src 'none'; style-src {_hash_source(style)}; img-src data:"


@cache
def _render_page() -> tuple[str, str]:
    """Return the HTML, and a content security policy that allows its inline script and style."""
    script = _read_source("landing/landing.js")
    style = _read_source("style.css") + _read_source("landing/landing.css")
    texts = {key: escape(format_sentence(f"friends.landing.{key}").full) for key in _TEXT_KEYS}
    texts |= {key: escape(format_phrase(f"friends.landing.{key}").full) for key in _LABEL_KEYS}
    html = Template(_read_source("landing/landing.html")).substitute(texts, locale=LOCALE, script=script, style=style)
    policy = (
        f"default-src 'none'; script-src {_hash_source(script)}; style-src {_hash_source(style)}; "
        "img-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
    )
    return html, policy


def _read_source(name: str) -> str:
    return (STATIC_DIRECTORY / name).read_text(encoding="utf-8")


def _hash_source(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
