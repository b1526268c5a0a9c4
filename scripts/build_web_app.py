"""Build the standalone web app: static files that run the whole game in a browser, offline."""

import argparse
import subprocess
import sys
from pathlib import Path

from bootstrap.environment import sync_environment
from bootstrap.errors import exit_on_error
from bootstrap.paths import PROJECT_ROOT, get_executable

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="a new folder, or an earlier build")
    parser.add_argument("--model", type=Path, metavar="DIR", help="a Vosk model; by default, the one the game uses")
    arguments = parser.parse_args()
    paths = [str(path.expanduser().resolve()) for path in (arguments.output, arguments.model) if path]
    with exit_on_error():
        sync_environment()
        # The build imports the game and compiles bytecode, so it runs on the project's Python.
        sys.exit(subprocess.call([str(get_executable("python")), "-m", "scripts.web_app", *paths], cwd=PROJECT_ROOT))
