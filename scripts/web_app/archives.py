"""Reproducible archives of files, with Python source replaced by bytecode."""

import gzip
import importlib.util
import io
import marshal
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

type Entry = tuple[str, bytes]
"""A file's relative POSIX path, and its content."""

_UNCHECKED_HASH_HEADER = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


def read_directory(directory: Path, prefix: str = "") -> Iterator[Entry]:
    for path in sorted(directory.rglob("*", recurse_symlinks=True)):
        if path.is_file() and "__pycache__" not in path.parts:
            yield prefix + path.relative_to(directory).as_posix(), path.read_bytes()


def read_zip(path: Path) -> Iterator[Entry]:
    with zipfile.ZipFile(path) as archive:
        yield from ((item.filename, archive.read(item)) for item in archive.infolist() if not item.is_dir())


def exclude_entries(entries: Iterable[Entry], patterns: Iterable[str]) -> Iterator[Entry]:
    """Yield the entries whose whole path matches none of the glob `patterns`."""
    return (entry for entry in entries if not any(PurePosixPath(entry[0]).full_match(p) for p in patterns))


def compile_entries(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Replace each `.py` with a sourceless `.pyc`, since compiling on a phone would take seconds at each start."""
    for path, content in entries:
        if path.endswith(".py"):
            code = compile(content, path, "exec", dont_inherit=True, optimize=2)
            yield f"{path}c", _UNCHECKED_HASH_HEADER + marshal.dumps(code)
        else:
            yield path, content


def pack_tar(entries: Iterable[Entry]) -> bytes:
    """Return a gzipped ustar archive, which `worker/archive.js` reads."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for path, content in entries:
            member = tarfile.TarInfo(path)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return gzip.compress(buffer.getvalue(), compresslevel=6, mtime=0)


def pack_zip(entries: Iterable[Entry]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in entries:
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
