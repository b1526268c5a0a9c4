"""The file of the player's rating against the bots."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import msgspec
from filelock import FileLock, Timeout

from voice_literature.errors import PlayerError
from voice_literature.game.rating import RatedGame, Rating
from voice_literature.nlg.messages import Message, format_phrase, format_sentence
from voice_literature.storage.files import (
    UnreadableFileError,
    format_path,
    format_system_cause,
    get_data_directory,
    read_text,
    write_text,
)

VERSION = 1
MAX_BYTES = 100_000
LOCK_TIMEOUT_SECONDS = 5


class _VersionHeader(msgspec.Struct):
    version: int


class StoredRating(_VersionHeader):
    points: Annotated[int, msgspec.Meta(ge=0, le=10_000)]
    games: Annotated[int, msgspec.Meta(ge=0, le=10**9)]
    recent: tuple[RatedGame, ...]

    @staticmethod
    def from_rating(rating: Rating) -> StoredRating:
        return StoredRating(VERSION, rating.points, rating.games, rating.recent)

    def to_rating(self) -> Rating:
        return Rating(self.points, self.games, self.recent)


class RatingFile:
    """Its methods raise `PlayerError`. An unreadable file is never overwritten."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or get_data_directory() / "rating.json"

    def load_rating(self) -> Rating:
        if not os.path.lexists(self.path):
            return Rating()
        try:
            text = read_text(self.path, MAX_BYTES)
            if msgspec.json.decode(text, type=_VersionHeader).version > VERSION:
                raise PlayerError(format_sentence("rating.file.newer", file=format_path(self.path)).full)
            stored = msgspec.json.decode(text, type=StoredRating)
        except UnreadableFileError as error:
            raise self._create_error("unreadable", error) from None
        except msgspec.DecodeError, RecursionError:
            raise self._create_error("unreadable", format_phrase("rating.file.damaged")) from None
        return stored.to_rating()

    def update(self, transform: Callable[[Rating], Rating]) -> tuple[Rating, Rating]:
        """Apply `transform` under a file lock, and return the rating before and after."""
        try:
            with FileLock(self.path.with_name(f".{self.path.name}.lock"), LOCK_TIMEOUT_SECONDS):
                after = transform(before := self.load_rating())
                stored = StoredRating.from_rating(after)
                write_text(self.path, json.dumps(msgspec.to_builtins(stored), indent=1) + "\n")
        except Timeout:
            raise self._create_error("unsaved", format_phrase("file.cause.locked")) from None
        except OSError as error:
            raise self._create_error("unsaved", format_system_cause(error)) from None
        return before, after

    def _create_error(self, key: str, cause: Message | Exception | str) -> PlayerError:
        return PlayerError(format_sentence(f"rating.file.{key}", file=format_path(self.path), cause=cause).full)
