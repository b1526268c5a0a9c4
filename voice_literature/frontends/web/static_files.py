"""Serve the page's static files from an allowlist, which prevents path traversal."""

import gzip
import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from aiohttp import web

STATIC_DIRECTORY = Path(__file__).parent / "static"
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
"""Not from `mimetypes`, which reads the Windows registry and may map `.js` to plain text."""


class _CachedFile(NamedTuple):
    content: bytes
    gzipped: bytes
    etag: str


def serve_static_file(request: web.BaseRequest, name: str) -> web.Response:
    if (path := _list_static_files().get(name)) is None:
        raise web.HTTPNotFound
    file = _load_file(path)
    headers = {"ETag": file.etag, "Cache-Control": "private, no-cache", "Vary": "Accept-Encoding"}
    if request.headers.get("If-None-Match") == file.etag:
        return web.Response(status=304, headers=headers)
    accepts_gzip = "gzip" in request.headers.get("Accept-Encoding", "")
    return web.Response(
        body=file.gzipped if accepts_gzip else file.content,
        headers=headers | ({"Content-Encoding": "gzip"} if accepts_gzip else {}),
        content_type=MEDIA_TYPES[path.suffix],
        charset="utf-8",
    )


@cache
def _list_static_files() -> dict[str, Path]:
    paths = (path for path in STATIC_DIRECTORY.rglob("*") if path.suffix in MEDIA_TYPES)
    return {path.relative_to(STATIC_DIRECTORY).as_posix(): path for path in paths}


@cache
def _load_file(path: Path) -> _CachedFile:
    content = path.read_bytes()
    return _CachedFile(content, gzip.compress(content), f'W/"{hashlib.sha256(content).hexdigest()[:16]}"')
