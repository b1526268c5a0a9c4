"""Arena contestant adapters: external programs and move timing."""

import json
import shlex
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Thread

import psutil

from voice_literature.bots.arena import Contestant
from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_phrase, format_sentence
from voice_literature.rules.legality import check_move
from voice_literature.rules.moves import Claim, Move
from voice_literature.rules.names import assign_seat_names, sanitize_text
from voice_literature.rules.notation import parse_move, serialize_view
from voice_literature.rules.view import View

MAX_RESPONSE_BYTES = 10_000


class SeatProtocolError(Exception):
    """An external program violated the seat protocol."""

    def __init__(self, name: str, violation: str, move: int) -> None:
        super().__init__(name, violation, move)
        self.name, self.violation, self.move = name, violation, move


class SubprocessContestant:
    """A subprocess that implements the seat protocol. It cannot claim out of turn."""

    def __init__(self, command: str, name: str, timeout_seconds: float) -> None:
        self._name, self._timeout_seconds = name, timeout_seconds
        self._process = _spawn_process(command, name)
        self._requests: SimpleQueue[bytes] = SimpleQueue()
        self._responses: SimpleQueue[bytes] = SimpleQueue()
        # Both writes and reads can block, so they run on a thread and `choose` can time out.
        Thread(target=self._run_io_loop, daemon=True).start()

    def choose(self, view: View, seed: int) -> Move:
        line = serialize_view(view, assign_seat_names(len(view.board.counts)))
        self._requests.put(json.dumps(line).encode() + b"\n")
        try:
            response = self._responses.get(timeout=self._timeout_seconds)
        except Empty:
            raise self._create_error("hung", view, seconds=self._timeout_seconds) from None
        move = self._parse_move(response, view)
        if move.by != view.seat:
            raise self._create_error("wrong_seat", view)
        if violation := check_move(move, view.board, view.hand):
            raise self._create_error("illegal", view, cause=violation.value)
        return move

    def volunteer(self, view: View, seed: int) -> Claim | None:
        return None

    def close(self) -> None:
        """Close the process's stdin, then kill it and its descendants after at most one second."""
        descendants = []
        with suppress(psutil.Error):
            descendants = psutil.Process(self._process.pid).children(recursive=True)
        self._requests.put(b"")
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._process.kill()
        self._process.wait()
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()

    def _run_io_loop(self) -> None:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError), self._process.stdout as responses, self._process.stdin as requests:
            for request in iter(self._requests.get, b""):
                requests.write(request)
                requests.flush()
                self._responses.put(responses.readline(MAX_RESPONSE_BYTES + 1))
        self._responses.put(b"")

    def _parse_move(self, response: bytes, view: View) -> Move:
        if not response:
            raise self._create_error("ended", view)
        if len(response) > MAX_RESPONSE_BYTES:
            raise self._create_error("too_long", view, most=MAX_RESPONSE_BYTES)
        try:
            return parse_move(json.loads(response))
        except ValueError, RecursionError:
            raise self._create_error("unreadable", view, cause=format_phrase("arena.bot.not_json")) from None
        except PlayerError as cause:
            raise self._create_error("unreadable", view, cause=cause) from None

    def _create_error(self, key: str, view: View, **details: object) -> SeatProtocolError:
        violation = format_phrase(f"arena.faults.{key}", **details).full
        return SeatProtocolError(self._name, violation, len(view.events) + 1)


def _spawn_process(command: str, name: str) -> subprocess.Popen[bytes]:
    try:
        # Windows takes the command line as one unparsed string, including backslashes.
        args = command.strip() if sys.platform == "win32" else shlex.split(command)
        if not args:
            raise ValueError(command)
        return subprocess.Popen(args, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    except ValueError:
        cause = format_phrase("arena.bad_command").full
    except FileNotFoundError:
        cause = format_phrase("arena.not_found", command=sanitize_text(command[:200])).full
    except OSError as error:
        cause = format_phrase("arena.refused", reason=error.strerror).full
    raise PlayerError(format_sentence("arena.not_started", name=name, cause=cause).full)


@dataclass
class MoveTiming:
    """Aggregate move durations, in seconds."""

    move_count: int = 0
    total: float = 0.0
    maximum: float = 0.0

    def __add__(self, other: MoveTiming) -> MoveTiming:
        return MoveTiming(
            self.move_count + other.move_count, self.total + other.total, max(self.maximum, other.maximum)
        )

    @property
    def mean(self) -> float:
        return self.total / max(self.move_count, 1)


class TimedContestant:
    """Wraps a contestant and accumulates the duration of its `choose` calls."""

    def __init__(self, contestant: Contestant) -> None:
        self._contestant = contestant
        self.volunteer = contestant.volunteer
        self.timing = MoveTiming()

    def choose(self, view: View, seed: int) -> Move:
        start = time.perf_counter()
        move = self._contestant.choose(view, seed)
        elapsed = time.perf_counter() - start
        self.timing += MoveTiming(1, elapsed, elapsed)
        return move
