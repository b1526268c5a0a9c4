"""The port, token and certificate of `web`, stored so that its link outlives a restart."""

import secrets
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from voice_literature.storage.files import UnreadableFileError, get_data_directory, read_text, write_text

MAX_FILE_BYTES = 100_000


class WebLink(msgspec.Struct, frozen=True):
    token: Annotated[str, msgspec.Meta(pattern=r"\A[A-Za-z0-9_-]{22}\Z")]
    port: Annotated[int, msgspec.Meta(ge=0, le=65_535)] = 0
    """Zero until a port has been bound."""
    identity: str | None = None
    """The private key and certificate as PEM. None until HTTPS is first needed."""
    version: Literal[1] = 1


def create_web_link() -> WebLink:
    return WebLink(secrets.token_urlsafe(16))


def get_web_link_path() -> Path:
    return get_data_directory() / "web.json"


def load_web_link() -> WebLink | None:
    """Return None if the file is missing, unreadable or invalid."""
    try:
        return msgspec.json.decode(read_text(get_web_link_path(), MAX_FILE_BYTES), type=WebLink)
    except UnreadableFileError, msgspec.DecodeError, RecursionError:
        return None


def save_web_link(link: WebLink) -> None:
    """Write `link` so that only its owner can read it. Raises `OSError`."""
    write_text(get_web_link_path(), msgspec.json.encode(link).decode() + "\n", private=True)
