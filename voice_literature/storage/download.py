"""Downloads a file of known size and checksum."""

import hashlib
import http.client
import ssl
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_sentence
from voice_literature.storage.files import describe_os_error

READ_TIMEOUT_SECONDS = 30.0
TOTAL_TIMEOUT_SECONDS = 2 * 60 * 60.0
PERCENT_STEPS = (25, 50, 75)


class DownloadCanceledError(PlayerError):
    """The player stopped a download or an installation."""


class DownloadProgress:
    """Counts bytes over one or more files, and calls `on_progress` once for each of `PERCENT_STEPS`."""

    def __init__(self, total_bytes: int, on_progress: Callable[[int], None]) -> None:
        self._total_bytes = total_bytes
        self._on_progress = on_progress
        self._received = self._reported_percent = 0

    def add_bytes(self, byte_count: int) -> None:
        self._received += byte_count
        reached = (step for step in PERCENT_STEPS if self._received * 100 >= step * self._total_bytes)
        if (step := max(reached, default=0)) > self._reported_percent:
            self._reported_percent = step
            self._on_progress(step)


def raise_if_canceled(cancel_event: threading.Event | None) -> None:
    if cancel_event is not None and cancel_event.is_set():
        raise DownloadCanceledError(format_sentence("models.cancelled").full)


def download_file(
    url: str,
    size: int,
    checksum: str,
    target: Path,
    progress: DownloadProgress | Callable[[int], None],
    cancel_event: threading.Event | None = None,
) -> None:
    """Write `url` to `target`, verifying its `size` in bytes and its `checksum`, given as `algorithm:hex`.

    Raises `PlayerError` for a network or checksum error, and `OSError` for a disk error.
    """
    algorithm, _, expected = checksum.partition(":")
    digest = hashlib.new(algorithm, usedforsecurity=False)
    deadline = time.monotonic() + TOTAL_TIMEOUT_SECONDS
    progress = progress if isinstance(progress, DownloadProgress) else DownloadProgress(size, progress)
    received = 0
    with target.open("wb") as file:
        for chunk in _iter_chunks(url):
            raise_if_canceled(cancel_event)
            if time.monotonic() > deadline:
                raise _create_error("slow")
            received += len(chunk)
            if received > size:
                raise _create_error("different")
            file.write(chunk)
            digest.update(chunk)
            progress.add_bytes(len(chunk))
    if received < size:
        raise _create_error("short")
    if digest.hexdigest() != expected:
        raise _create_error("different")


def _iter_chunks(url: str) -> Iterator[bytes]:
    import certifi  # Imported on use, since the standalone app omits it.

    ssl_context = ssl.create_default_context()
    # Python from python.org has no CA certificates on macOS.
    ssl_context.load_verify_locations(certifi.where())
    request = urllib.request.Request(url, headers={"User-Agent": "voice-literature"})
    try:
        with urllib.request.urlopen(request, timeout=READ_TIMEOUT_SECONDS, context=ssl_context) as response:
            while chunk := response.read1(1 << 16):
                yield chunk
    except urllib.error.HTTPError as error:
        error.close()
        raise _create_error("refused", status=error.code) from None
    except http.client.HTTPException:
        raise _create_error("short") from None
    except OSError as error:
        reason = error.reason if isinstance(error, urllib.error.URLError) else error
        if isinstance(reason, TimeoutError):
            raise _create_error("slow") from None
        if isinstance(reason, ssl.SSLError):
            raise _create_error("untrusted") from None
        cause = describe_os_error(reason if isinstance(reason, OSError) else error)
        raise _create_error("unreachable", cause=cause) from None


def _create_error(kind: str, **details: object) -> PlayerError:
    return PlayerError(format_sentence(f"models.download.{kind}", **details).full)
