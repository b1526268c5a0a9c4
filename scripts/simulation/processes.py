"""Terminates subprocesses started by tests and benchmarks."""

import subprocess
from typing import Any

TERMINATE_TIMEOUT_SECONDS = 40


def terminate_process(process: subprocess.Popen[Any]) -> None:
    """Terminate `process`. If it times out, kill it and raise `TimeoutExpired`."""
    process.terminate()
    try:
        process.wait(TERMINATE_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        raise
