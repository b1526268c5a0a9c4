"""The one queue of failed writes. Every store writes through it, so all are retried alike."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message


class DataKind(StrEnum):
    """What the player loses if a write never succeeds."""

    GAME = auto()
    RATING = auto()
    PROGRESS = auto()
    SETTINGS = auto()
    SEAT = auto()


@dataclass(frozen=True, slots=True)
class Write:
    """`run` writes the file and returns any announcement, or raises `OSError` or `PlayerError`."""

    kind: DataKind
    run: Callable[[], Message | None]
    content: object = None
    """What `run` writes, for a store that must read it back while the file is stale."""


_KINDS_BY_FILE = {"rating": DataKind.RATING, "progress": DataKind.PROGRESS, "settings": DataKind.SETTINGS}
_queues: dict[Path, deque[Write]] = {}
_uncommitted_paths: set[Path] = set()


def submit_write(path: Path, write: Write, *, incremental: bool = False) -> Message | None:
    """Run `write` and return its announcement. If it raises, it stays pending.

    An `incremental` write runs after those pending for `path`. Any other replaces them.
    """
    if not incremental:
        cancel_writes(path)
    _queues.setdefault(path, deque()).append(write)
    announcements: list[Message | None] = []
    _flush_queue(path, announcements)
    return announcements[-1]


def retry_writes() -> list[Message]:
    """Try every pending write, and return the announcements of those that succeed."""
    announcements: list[Message | None] = []
    for path in list(_queues):
        with contextlib.suppress(OSError, PlayerError):
            _flush_queue(path, announcements)
    return list(filter(None, announcements))


def cancel_writes(path: Path) -> None:
    _queues.pop(path, None)


def cancel_all_writes() -> None:
    _queues.clear()


def set_uncommitted_paths(paths: Iterable[Path]) -> None:
    """Count `paths` as pending: they were written to an in-memory file system, but its backing store has failed."""
    _uncommitted_paths.clear()
    _uncommitted_paths.update(paths)


def is_pending(path: Path) -> bool:
    return path in _queues or path in _uncommitted_paths


def get_pending_content(path: Path) -> object:
    """Return the `content` of the latest pending write to `path`, or None."""
    return _queues[path][-1].content if path in _queues else None


def get_pending_kinds() -> set[DataKind]:
    uncommitted = {
        DataKind.GAME if "games" in path.parts else _KINDS_BY_FILE.get(path.stem) for path in _uncommitted_paths
    }
    return {write.kind for queue in _queues.values() for write in queue} | set(filter(None, uncommitted))


def _flush_queue(path: Path, announcements: list[Message | None]) -> None:
    queue = _queues.get(path, deque())
    while queue:
        announcements.append(queue[0].run())
        queue.popleft()
    cancel_writes(path)
