"""The catalog of speech models, their lookup and their atomic installation."""

import os
import re
import shutil
import stat
import threading
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_phrase
from voice_literature.resources import get_resource_directory, read_toml_files
from voice_literature.storage.files import (
    describe_os_error,
    format_path,
    get_data_directory,
    retry_on_sharing_violation,
)


@dataclass(frozen=True, slots=True)
class ModelCatalogEntry:
    name: str
    language: str
    address: str
    size: int
    checksum: str
    licence: str
    tried: bool = True

    @property
    def short_name(self) -> str:
        return self.language.split()[0].lower()

    @property
    def site(self) -> str:
        return urlsplit(self.address).netloc

    @property
    def megabytes(self) -> int:
        return round_megabytes(self.size)


def round_megabytes(size: int) -> int:
    """Return `size` bytes in megabytes, rounded to the nearest five."""
    return max(5, 5 * round(size / 5e6))


def load_model_catalog() -> list[ModelCatalogEntry]:
    """Return every entry, the default first."""
    return [
        ModelCatalogEntry(**entry) for entry in read_toml_files(get_resource_directory("models"))["catalogue"]["model"]
    ]


MODEL_VARIABLE = "VOICE_LITERATURE_MODEL"
MAX_UNPACKED_BYTES = 2 * 10**9
MAX_FILES = 2000
_REQUIRED_FILE_SETS = (
    ("am/final.mdl", "conf/mfcc.conf", "graph/HCLr.fst", "graph/Gr.fst"),
    ("final.mdl", "mfcc.conf", "HCLr.fst", "Gr.fst"),
)
"""The files that Vosk needs for a grammar, in its two directory layouts, acoustic model first."""


def get_models_directory() -> Path:
    return get_data_directory() / "models"


def find_model(named: Path | None, chosen: str = "") -> Path | None:
    """Return the model in `named`, else in `MODEL_VARIABLE`, else an installed one, preferring `chosen`."""
    if named is None and (variable := os.environ.get(MODEL_VARIABLE)):
        named = Path(variable)
    if named is not None:
        named = Path(os.path.expanduser(named))  # noqa: PTH111 - Path.expanduser can raise
        return _resolve_model_directory(named, named)
    return find_preferred_model(chosen)


def find_preferred_model(preferred_name: str) -> Path | None:
    """Return the installed model `preferred_name`, else the default, else any, else None."""
    paths_by_name = {path.name.lower(): path for path in list_installed_models()}
    entry = find_catalog_entry(preferred_name)
    candidate_names = (preferred_name, entry.name if entry else "", load_model_catalog()[0].name, *paths_by_name)
    return next((paths_by_name[name.lower()] for name in candidate_names if name.lower() in paths_by_name), None)


def list_installed_models() -> list[Path]:
    return [path for path in _list_children(get_models_directory()) if _is_usable(path)]


def find_catalog_entry(text: str) -> ModelCatalogEntry | None:
    """Return the entry whose name or language is `text`, such as "indian"."""
    query = text.strip().lower()
    for entry in load_model_catalog():
        if query in (entry.name.lower(), entry.language.lower(), entry.short_name):
            return entry
    return None


def install_model(
    entry: ModelCatalogEntry, on_progress: Callable[[int], None], cancel_event: threading.Event | None = None
) -> Path:
    """Download and install `entry`. Blocks, reports 25, 50 and 75 percent, and raises `PlayerError`."""
    from voice_literature.storage.download import download_file

    with _open_staging_directory() as staging_directory:
        archive = staging_directory / "download.zip"
        download_file(entry.address, entry.size, entry.checksum, archive, on_progress, cancel_event)
        _extract_archive(archive, staging_directory / "model")
        return _commit_model(_resolve_model_directory(staging_directory / "model", Path(entry.name)), entry.name)


def install_model_from(source: Path) -> Path:
    """Install a copy of the model in the zip file or directory `source`."""
    with _open_staging_directory() as staging_directory:
        temp_path = staging_directory / "model"
        if source.is_file():
            _extract_archive(source, temp_path)
            model = _resolve_model_directory(temp_path, source)
            return _commit_model(model, source.stem if model == temp_path else model.name)
        model = _resolve_model_directory(source, source)
        _copy_model(model, temp_path)
        return _commit_model(temp_path, model.resolve().name)


@contextmanager
def lock_install_directory(directory: Path, create_error: Callable[..., PlayerError]) -> Iterator[None]:
    """Create `directory` and lock it for the block. `create_error` words a `busy` lock or a `disk` error."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
        with FileLock(directory / ".lock", timeout=0):
            yield
    except Timeout:
        raise create_error("busy", directory) from None
    except OSError as error:
        raise create_error("disk", directory, cause=describe_os_error(error)) from None


@contextmanager
def _open_staging_directory() -> Iterator[Path]:
    """Yield a locked directory beside the models, so that one rename completes an installation."""
    staging_directory = get_models_directory() / ".installing"
    with lock_install_directory(get_models_directory(), _create_error):
        shutil.rmtree(staging_directory, ignore_errors=True)
        staging_directory.mkdir()
        try:
            yield staging_directory
        finally:
            shutil.rmtree(staging_directory, ignore_errors=True)


def _extract_archive(archive: Path, directory: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = zipped.infolist()
            # zipfile never extracts more of a member than its declared size.
            _check_size(archive, len(members), sum(member.file_size for member in members))
            if not all(map(_is_safe_member, members)):
                raise _create_error("unsafe", archive)
            directory.mkdir()
            zipped.extractall(directory)
    except zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError:
        raise _create_error("damaged", archive) from None


def _is_safe_member(member: zipfile.ZipInfo) -> bool:
    path = PureWindowsPath(member.filename)  # Parses both separators, and drives.
    return not (path.anchor or ".." in path.parts or stat.S_ISLNK(member.external_attr >> 16))


def _copy_model(model: Path, temp_path: Path) -> None:
    files, size = [], 0
    for path in model.rglob("*"):
        if path.is_file():
            files.append(path)
            size += path.stat().st_size
            _check_size(model, len(files), size)
    for path in files:
        copy = temp_path / path.relative_to(model)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    _resolve_model_directory(temp_path, model)


def _check_size(source: Path, file_count: int, byte_count: int) -> None:
    if file_count > MAX_FILES or byte_count > MAX_UNPACKED_BYTES:
        raise _create_error("too_large", source, files=MAX_FILES, gigabytes=MAX_UNPACKED_BYTES // 10**9)


def _commit_model(model: Path, name: str) -> Path:
    # Vosk on Windows can't open a path that is not ASCII.
    target = get_models_directory() / (re.sub(r"[^A-Za-z0-9_.-]+", "-", name)[:80].strip(".-") or "model")
    replaced = get_models_directory() / ".installing" / "replaced"
    if target.exists():
        retry_on_sharing_violation(lambda: target.rename(replaced))
    try:
        retry_on_sharing_violation(lambda: model.rename(target))
    except BaseException:
        if replaced.exists():
            retry_on_sharing_violation(lambda: replaced.rename(target))
        raise
    return target


def _resolve_model_directory(directory: Path, source: Path) -> Path:
    """Return `directory` or the model nested in it, as unzipping often leaves it. Errors name `source`."""
    try:
        if not directory.is_dir():
            raise _create_error("not_a_folder" if directory.exists() else "missing", source)
        candidates = [directory, *_list_children(directory)]
        if usable := [path for path in candidates if _is_usable(path)]:
            return usable[0]
        is_large_kind = any((path / "graph" / "HCLG.fst").is_file() for path in candidates)
    except OSError as error:
        raise _create_error("unreadable", source, cause=describe_os_error(error)) from None
    raise _create_error("no_grammar" if is_large_kind else "not_a_model", source)


def _list_children(directory: Path) -> list[Path]:
    try:
        return sorted(path for path in directory.iterdir() if not path.name.startswith("."))
    except OSError:
        return []


def _is_usable(directory: Path) -> bool:
    return any(all(_has_content(directory / part) for part in layout) for layout in _REQUIRED_FILE_SETS)


def _has_content(path: Path) -> bool:
    try:
        return path.is_file() and path.stat().st_size > 0
    except OSError:
        return False


def _create_error(kind: str, path: Path, **details: object) -> PlayerError:
    return PlayerError(format_phrase(f"models.refused.{kind}", path=format_path(path), **details).full)
