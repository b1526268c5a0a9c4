"""Serve a build of the standalone web app from an allowlist, which prevents path traversal."""

from pathlib import Path
from urllib.parse import unquote

from aiohttp import web

from voice_literature.errors import PlayerError
from voice_literature.frontends.web.static_files import MEDIA_TYPES
from voice_literature.multiplayer.club.messages import CLIENT_PATH
from voice_literature.nlg.messages import format_sentence
from voice_literature.storage.files import format_path

INDEX_NAME = "index.html"
CLUB_FILE_NAME = "club.json"
"""Tells the app that a club serves it, and where to connect."""
APP_MEDIA_TYPES = MEDIA_TYPES | {
    ".mjs": "text/javascript",
    ".wasm": "application/wasm",
    ".json": "application/json",
    ".webmanifest": "application/manifest+json",
    ".png": "image/png",
    ".txt": "text/plain",
}
_HEADERS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY"}
"""No content security policy, since the speech engine's worker needs `eval`."""


class AppFiles:
    def __init__(self, directory: Path) -> None:
        """Raises `PlayerError` unless `directory` is a build, since any other would be published."""
        if not all((directory / name).is_file() for name in (INDEX_NAME, "service-worker.js")):
            raise PlayerError(format_sentence("club.server.no_app", directory=format_path(directory)).full)
        paths = (path for path in directory.rglob("*") if path.is_file())
        self._paths = {path.relative_to(directory).as_posix(): path for path in paths}

    def serve_file(self, name: str, club_url: str) -> web.StreamResponse:
        if name == CLUB_FILE_NAME:
            return web.json_response({"socket": f"../{CLIENT_PATH}", "url": club_url}, headers=_HEADERS)
        if (path := self._paths.get(unquote(name) or INDEX_NAME)) is None:
            raise web.HTTPNotFound
        media_type = APP_MEDIA_TYPES.get(path.suffix, "application/octet-stream")
        return web.FileResponse(path, headers=_HEADERS | {"Content-Type": media_type})
