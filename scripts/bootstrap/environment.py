"""Keep `.venv` on the project's Python and at the locked versions, by way of uv."""

from __future__ import annotations

import re
import shutil
import sys
from pathlib import Path

from .commands import print_status, report_progress, run_checked, run_command
from .errors import SetupError
from .paths import CACHE_DIRECTORY, LOCK_PATH, PROJECT_ROOT, VENV_DIRECTORY, get_executable
from .system_packages import VENV_DEPENDENCY, install_system_packages

UV_OPTIONS = ("--system-certs", "--no-progress", "--color=never")


def read_python_version() -> str:
    return (PROJECT_ROOT / ".python-version").read_text(encoding="utf-8").strip()


def ensure_uv() -> list[str | Path]:
    """Return the command prefix for the locked uv, and install that in the cache if need be."""
    pin = re.search(r"^uv==(\S+)", LOCK_PATH.read_text(encoding="utf-8"), re.MULTILINE)
    if pin is None:
        raise SetupError(f"{LOCK_PATH} has no version of uv. Restore the file, and try again.")
    uv_venv = CACHE_DIRECTORY / "uv"
    cached_uv = get_executable("uv", uv_venv)
    for candidate in (cached_uv, shutil.which("uv")):
        if candidate and run_command([candidate, "--version"]).stdout.split()[1:2] == [pin[1]]:
            return [candidate, *UV_OPTIONS]
    install_system_packages([VENV_DEPENDENCY])
    failure_message = "The installer, uv, did not install."
    with report_progress("getting the installer"):
        run_checked([sys.executable, "-m", "venv", "--clear", uv_venv], failure_message)
        pip: list[str | Path] = [get_executable("python", uv_venv), "-m", "pip"]
        run_checked([*pip, "install", "--only-binary=:all:", pin[0]], failure_message)
    return [cached_uv, *UV_OPTIONS]


def sync_environment(extra: str = "") -> None:
    """Install the project with `extra`. An up-to-date environment needs no network."""
    uv = ensure_uv()
    _ensure_venv(uv)
    # Paths are relative because uv splits a constraints path at spaces.
    install = [*uv, "pip", "install", "--python", VENV_DIRECTORY, "--requirements", "-"]
    install += ["--constraints", LOCK_PATH.name, "--build-constraints", LOCK_PATH.name]
    # uv rebuilds a directory that is named on its command line, but not one read from input.
    requirement = f"-e .[{extra}]" if extra else "-e ."
    if run_command([*install, "--check", "--offline"], requirement).returncode == 0:
        return
    install.append("--compile-bytecode")
    with report_progress("installing Voice Literature"):
        run_checked(install, "Voice Literature did not install.", requirement)
        try:
            run_checked(
                [*install, "--only-binary=prismatoid"],
                "The direct link to screen readers did not install, so they will read plain lines.",
                "-e .[reader]",
            )
        except SetupError as error:
            print_status(str(error))
    print_status("Installed.")


def _ensure_venv(uv: list[str | Path]) -> None:
    """Create `.venv`, or replace one whose interpreter is missing or has another version."""
    version = read_python_version()
    if run_command([get_executable("python"), "-V"]).stdout.startswith(f"Python {version}."):
        return
    # Vosk and soxr have no 32-bit or Arm wheel for Windows, which can emulate x86-64.
    request = f"cpython-{version}-windows-x86_64" if sys.platform == "win32" else version
    with report_progress(f"setting up Python {version}"):
        run_checked(
            [*uv, "venv", "--clear", "--relocatable", "--python", request, VENV_DIRECTORY],
            f"Python {version} could not be set up.",
        )
