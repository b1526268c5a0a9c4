"""Run installers. Their output goes to a log, and the user gets whole lines with no animation."""

from __future__ import annotations

import subprocess
import sys
import threading
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Iterator, Sequence

from .errors import SetupError, diagnose_failure
from .paths import LOG_PATH, PROJECT_ROOT

HEARTBEAT_SECONDS = 20


def print_status(line: str) -> None:
    """Print to standard error, because standard output belongs to the game."""
    print(line, file=sys.stderr, flush=True)


@contextmanager
def report_progress(activity: str) -> Iterator[None]:
    """Announce `activity`, such as "installing uv", and repeat it every `HEARTBEAT_SECONDS`."""
    finished = threading.Event()

    def print_heartbeats() -> None:
        for beat_count in count(1):
            if finished.wait(HEARTBEAT_SECONDS):
                return
            print_status(f"Still {activity}, after {beat_count * HEARTBEAT_SECONDS} seconds.")

    print_status(f"{activity[0].upper()}{activity[1:]}.")
    thread = threading.Thread(target=print_heartbeats, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def run_command(command: Sequence[str | Path], input_text: str = "") -> subprocess.CompletedProcess[str]:
    """Capture both output streams in `stdout`. The caller's standard input is left for the game."""
    try:
        return subprocess.run(
            command,
            cwd=PROJECT_ROOT,
            input=input_text,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        return subprocess.CompletedProcess(command, 127, f"{command[0]}: {error.strerror}")


def check_result(result: subprocess.CompletedProcess[str], failure_message: str) -> None:
    """Log `result`. If it failed, raise `SetupError` with `failure_message` and the cause."""
    LOG_PATH.parent.mkdir(exist_ok=True)
    with LOG_PATH.open("a", encoding="utf-8") as log:
        print("Ran:", *result.args, f"\n{result.stdout}", file=log)
    if result.returncode:
        cause = diagnose_failure(result.stdout)
        raise SetupError(f"{failure_message} {cause}\nThe details are at the end of {LOG_PATH}")


def run_checked(command: Sequence[str | Path], failure_message: str, input_text: str = "") -> None:
    """Run and log `command`, and raise `SetupError` if it fails."""
    check_result(run_command(command, input_text), failure_message)
