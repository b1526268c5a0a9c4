"""The child side of the pipe to a speech engine.

Each request is a line of JSON. Each reply is a header line with a byte count, then that many bytes: first the voice
names, then one audio file per request. An audio header also has the actual speech rate. On failure, the child exits.
"""

import json
import os
import sys
from collections.abc import Callable, Iterable
from typing import BinaryIO, Protocol


class SynthesisEngine(Protocol):
    @property
    def voices(self) -> Iterable[str]: ...

    def get_nearest_rate(self, rate: int) -> float:
        """Return the supported rate closest to `rate`, in words per minute."""

    def render_text(self, text: str, rate: int, voice: str) -> bytes: ...


def serve_requests(create_engine: Callable[[], SynthesisEngine]) -> None:
    # The engines print on standard output, so the replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    engine = create_engine()
    _write_reply(replies, json.dumps(list(engine.voices)).encode())
    for line in sys.stdin.buffer:
        request = json.loads(line)
        _write_reply(replies, engine.render_text(**request), b" %.1f" % engine.get_nearest_rate(request["rate"]))


def _write_reply(replies: BinaryIO, data: bytes, header_suffix: bytes = b"") -> None:
    replies.write(b"%d%b\n%b" % (len(data), header_suffix, data))
    replies.flush()
