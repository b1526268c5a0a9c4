"""Runs the command as a subprocess."""

import os
import subprocess
import sys

COMMAND = [sys.executable, "-m", "voice_literature"]


def build_environment(home):
    return os.environ | {"VOICE_LITERATURE_HOME": str(home), "PYTHONUTF8": "1"}


def run_cli(home, *arguments, lines=()):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input="".join(f"{line}\n" for line in lines),
        env=build_environment(home),
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=False,
    )
