"""Exports a review or progress data to a file."""

from datetime import datetime
from pathlib import Path

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message, format_phrase, format_sentence
from voice_literature.storage.files import (
    delete_temporary_files,
    describe_os_error,
    format_path,
    get_data_directory,
    write_text,
)
from voice_literature.storage.stored_files import is_stored_file


def export_text(path: Path, text: str) -> Message:
    """Write `text` to `path` and return a message that names it. Raises `PlayerError`."""
    check_export_path(path)
    try:
        # The write is an atomic rename, which must not replace a directory, pipe or device.
        if path.exists() and not path.is_file():
            raise OSError(format_phrase("progress.not_a_file").full)
        delete_temporary_files(path)
        write_text(path, text)
    except OSError as error:
        raise _create_write_error(path, error) from None
    return format_sentence("progress.saved", file=format_path(path))


def check_export_path(path: Path) -> None:
    """Raise `PlayerError` if writing to `path` could replace one of the game's own files."""
    try:
        if is_stored_file(path):
            raise PlayerError(format_sentence("progress.own_file", file=format_path(path)).full)
    except OSError as error:
        raise _create_write_error(path, error) from None


def _create_write_error(path: Path, error: OSError) -> PlayerError:
    message = format_sentence("progress.unwritable", file=format_path(path), cause=describe_os_error(error))
    return PlayerError(message.full)


def create_review_path() -> Path:
    return get_data_directory() / "reviews" / f"{datetime.now():%Y-%m-%d-%H%M%S}.txt"
