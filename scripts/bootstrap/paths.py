"""Locations in the checkout."""

import sys
from pathlib import Path

PROJECT_ROOT = Path(__file__).resolve().parents[2]
VENV_DIRECTORY = PROJECT_ROOT / ".venv"
CACHE_DIRECTORY = PROJECT_ROOT / ".cache"
LOG_PATH = CACHE_DIRECTORY / "set-up.log"
LOCK_PATH = PROJECT_ROOT / "requirements.lock"


def get_executable(name: str, venv_directory: Path = VENV_DIRECTORY) -> Path:
    """Return the path of the command `name` in a virtual environment."""
    if sys.platform == "win32":
        return venv_directory / "Scripts" / f"{name}.exe"
    return venv_directory / "bin" / name
