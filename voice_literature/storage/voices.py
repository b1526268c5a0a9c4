"""The catalog of neural voices, and installation and removal of their files."""

import hashlib
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.resources import get_resource_directory, read_toml_files
from voice_literature.storage.files import (
    format_path,
    get_data_directory,
    retry_on_sharing_violation,
)
from voice_literature.storage.models import lock_install_directory, round_megabytes


@dataclass(frozen=True, slots=True)
class VoiceFile:
    name: str
    address: str
    size: int
    checksum: str

    @property
    def path(self) -> Path:
        return get_voices_directory() / self.name

    @property
    def is_installed(self) -> bool:
        """Whether `path` has the expected size. The checksum is verified before a file is renamed to `path`."""
        try:
            return self.path.stat().st_size == self.size
        except OSError:
            return False


@dataclass(frozen=True, slots=True)
class NaturalVoice:
    register: str
    rate: int
    files: tuple[VoiceFile, ...]
    """The model comes first."""


def get_voices_directory() -> Path:
    return get_data_directory() / "voices"


def load_voice_catalog() -> list[NaturalVoice]:
    """Return every voice, the narrator's first."""
    return [
        NaturalVoice(
            voice["register"],
            voice["rate"],
            tuple(
                VoiceFile(
                    voice["name"] + file["ending"], voice["address"] + file["ending"], file["size"], file["checksum"]
                )
                for file in voice["files"]
            ),
        )
        for voice in read_toml_files(get_resource_directory("models"))["voices"]["voice"]
    ]


def list_missing_files() -> list[VoiceFile]:
    return [file for voice in load_voice_catalog() for file in voice.files if not file.is_installed]


def check_piper() -> Message | None:
    """Return installation instructions if Piper is missing, else None."""
    if find_spec("piper"):
        return None
    return format_sentence("voices.not_in_bundle" if getattr(sys, "frozen", False) else "voices.no_piper")


def check_availability() -> Message | None:
    """Return why the natural voices are unavailable, or None."""
    return check_piper() or (format_sentence("voices.not_installed") if list_missing_files() else None)


def format_download_offer() -> Message:
    files = list_missing_files()
    megabytes = round_megabytes(sum(file.size for file in files))
    return format_sentence("voices.offer", megabytes=megabytes, site=urlsplit(files[0].address).netloc)


def install_voices(on_progress: Callable[[int], None], cancel_event: threading.Event | None = None) -> None:
    """Download the missing files. Blocks, reports 25, 50 and 75 percent, and raises `PlayerError`.

    Completed files are retained, so a retry downloads only the rest.
    """
    from voice_literature.storage.download import DownloadProgress, download_file

    with lock_install_directory(get_voices_directory(), _create_error):
        files = list_missing_files()
        progress = DownloadProgress(sum(file.size for file in files), on_progress)
        for file in files:
            with _use_temp_path(file) as temp_path:
                download_file(file.address, file.size, file.checksum, temp_path, progress, cancel_event)


def install_voices_from(directory: Path) -> None:
    """Copy and verify the catalog's files from `directory`, for offline installation."""
    with lock_install_directory(get_voices_directory(), _create_error):
        for file in list_missing_files():
            source = directory / file.name
            if not (source.is_file() and source.stat().st_size == file.size):
                raise _create_error("lacks", directory, name=file.name)
            with _use_temp_path(file) as temp_path:
                shutil.copyfile(source, temp_path)
                algorithm, _, expected = file.checksum.partition(":")
                with temp_path.open("rb") as copy:
                    if hashlib.file_digest(copy, algorithm).hexdigest() != expected:
                        raise _create_error("lacks", directory, name=file.name)


def remove_voices() -> None:
    with lock_install_directory(get_voices_directory(), _create_error):
        for voice in load_voice_catalog():
            for file in voice.files:
                _delete_file(file.path)


@contextmanager
def _use_temp_path(file: VoiceFile) -> Iterator[Path]:
    temp_path = get_voices_directory() / ".installing"
    try:
        yield temp_path
        retry_on_sharing_violation(lambda: temp_path.replace(file.path))
    finally:
        _delete_file(temp_path)


def _delete_file(path: Path) -> None:
    retry_on_sharing_violation(lambda: path.unlink(missing_ok=True))


def _create_error(kind: str, path: Path, **details: object) -> PlayerError:
    return PlayerError(format_sentence(f"voices.refused.{kind}", path=format_path(path), **details).full)
