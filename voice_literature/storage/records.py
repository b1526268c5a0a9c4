"""Game records as files."""

import json
from pathlib import Path
from typing import Any

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_phrase, format_sentence
from voice_literature.rules.match import Match
from voice_literature.rules.record import NewerRecordError, RecordError, parse_match, serialize_match
from voice_literature.rules.ruleset import Mode
from voice_literature.storage.files import UnreadableFileError, format_path, read_text, write_text

MAX_RECORD_BYTES = 20_000_000
"""About three thousand deals."""


class RecordFileError(PlayerError):
    """A file that is not a valid record. `deal` and `move` are the zero-based indices of the error."""

    def __init__(self, path: Path, error: PlayerError) -> None:
        key = "newer" if isinstance(error, NewerRecordError) else "other"
        message = format_sentence(f"games.bad.{key}", file=format_path(path), cause=error)
        super().__init__(message.full)
        self.deal = error.deal if isinstance(error, RecordError) else None
        self.move = error.move if isinstance(error, RecordError) else None


def read_record(path: Path) -> Match:
    """Read and validate the record at `path`. Raises `RecordFileError`."""
    try:
        return parse_match(_parse_json(read_text(path, MAX_RECORD_BYTES)))
    except (UnreadableFileError, RecordError) as error:
        raise RecordFileError(path, error) from None


def read_reviewable_record(path: Path) -> Match:
    """Like `read_record`, but raise `PlayerError` for a Classic deal in progress, whose history is secret."""
    match = read_record(path)
    if match.mode is Mode.CLASSIC and not match.deal.finished:
        raise PlayerError(format_phrase("games.classic_unfinished", file=format_path(path)).full)
    return match


def write_record(path: Path, match: Match) -> None:
    """Write `match` to `path` atomically. Raises `OSError`."""
    write_text(path, format_record(match))


def format_record(match: Match) -> str:
    return json.dumps(serialize_match(match)) + "\n"


def _parse_json(text: str) -> Any:
    body = text.strip()
    if not body:
        raise UnreadableFileError(format_phrase("games.cause.empty").full)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        is_at_end = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        is_truncated = body.startswith("{") and (is_at_end or not body.endswith("}"))
        cause = format_phrase("games.cause.cut" if is_truncated else "games.cause.damaged", line=error.lineno)
    except ValueError, RecursionError:
        cause = format_phrase("games.cause.not_a_record")
    raise UnreadableFileError(cause.full)
