"""Regenerate requirements.lock from pyproject.toml. Arguments, such as --upgrade, go to uv."""

import sys

from bootstrap.commands import report_progress, run_checked
from bootstrap.environment import ensure_uv, read_python_version
from bootstrap.errors import exit_on_error
from bootstrap.paths import LOCK_PATH

if __name__ == "__main__":
    if {"--help", "-h"} & set(sys.argv):
        print(__doc__)
        sys.exit()
    with exit_on_error():
        command = [*ensure_uv(), "pip", "compile", "pyproject.toml", "--all-extras", "--universal"]
        command += ["--python-version", read_python_version(), "--no-annotate"]
        command += ["--custom-compile-command=python scripts/lock.py", "--quiet"]
        command += ["--output-file", LOCK_PATH.name, *sys.argv[1:]]
        with report_progress("resolving versions"):
            run_checked(command, f"{LOCK_PATH.name} was not changed.")
