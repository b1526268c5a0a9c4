"""Install the Linux packages that wheels do not bring. Windows and macOS need none."""

from __future__ import annotations

import ctypes
import os
import shutil
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Callable, NamedTuple, Sequence

from .commands import check_result, print_status, report_progress, run_command
from .errors import SetupError

INSTALL_ARGUMENTS = {
    "apt-get": ("install", "-y", "--no-install-recommends"),
    "dnf": ("install", "-y"),
    "pacman": ("-S", "--needed", "--noconfirm"),
    "zypper": ("--non-interactive", "install"),
}
APT_LOCK_TIMEOUT_SECONDS = 600.0
APT_LOCK_POLL_SECONDS = 2.0


class SystemDependency(NamedTuple):
    """A library or program. `packages` has one entry per key of `INSTALL_ARGUMENTS`, in order."""

    title: str
    is_installed: Callable[[], object]
    packages: tuple[str, ...]


def _can_load(library_name: str) -> bool:
    try:
        ctypes.CDLL(library_name)
    except OSError:
        return False
    return True


def _require_program(title: str, name: str) -> SystemDependency:
    """Describe a program whose package has the same `name` in every distribution."""
    return SystemDependency(title, lambda: shutil.which(name), (name,) * len(INSTALL_ARGUMENTS))


VENV_DEPENDENCY = SystemDependency(
    "Python's venv module",
    lambda: find_spec("ensurepip"),
    (f"python3.{sys.version_info.minor}-venv", "python3-pip", "python", "python3-pip"),
)
SPEECH_DEPENDENCIES = (
    SystemDependency(
        "eSpeak NG",
        lambda: _can_load("libespeak-ng.so.1"),
        ("espeak-ng libespeak1", "espeak-ng", "espeak-ng", "espeak-ng"),
    ),
)
AUDIO_DEPENDENCIES = (
    SystemDependency(
        "PortAudio",
        lambda: _can_load("libportaudio.so.2"),
        ("libportaudio2", "portaudio", "portaudio", "libportaudio2"),
    ),
    *SPEECH_DEPENDENCIES,
)
TEST_DEPENDENCIES = (
    _require_program("the espeak-ng command", "espeak-ng"),
    _require_program("Flite", "flite"),
    _require_program("Caddy", "caddy"),
    _require_program("PulseAudio", "pulseaudio"),
    SystemDependency(
        "PulseAudio's tools",
        lambda: shutil.which("pactl"),
        ("pulseaudio-utils", "pulseaudio-utils", "libpulse", "pulseaudio-utils"),
    ),
    SystemDependency(
        "ALSA's PulseAudio plug-in",
        lambda: any(
            any(Path("/usr").glob(f"{directory}/alsa-lib/libasound_module_pcm_pulse.so"))
            for directory in ("lib*", "lib/*")
        ),
        ("libasound2-plugins", "alsa-plugins-pulseaudio", "pulseaudio-alsa", "alsa-plugins-pulse"),
    ),
    _require_program("Speech Dispatcher", "speech-dispatcher"),
    _require_program("tmux", "tmux"),
    SystemDependency(
        "Chromium",
        lambda: shutil.which("chromium") or shutil.which("chromium-browser"),
        ("chromium fonts-dejavu-core", "chromium", "chromium", "chromium"),
    ),
    SystemDependency(
        "Firefox",
        lambda: shutil.which("firefox-esr") or shutil.which("firefox"),
        ("firefox-esr", "firefox", "firefox", "MozillaFirefox"),
    ),
    SystemDependency(
        "WebKitGTK's WebDriver",
        lambda: shutil.which("WebKitWebDriver"),
        ("webkit2gtk-driver", "webkitgtk6.0", "webkitgtk-6.0", "webkit2gtk4-minibrowser"),
    ),
    SystemDependency(
        "Xvfb",
        lambda: shutil.which("Xvfb"),
        ("xvfb", "xorg-x11-server-Xvfb", "xorg-server-xvfb", "xorg-x11-server-Xvfb"),
    ),
    SystemDependency(
        "nginx",
        lambda: shutil.which("nginx") or Path("/usr/sbin/nginx").exists(),
        ("nginx-light", "nginx", "nginx", "nginx"),
    ),
)


def install_system_packages(dependencies: Sequence[SystemDependency]) -> None:
    """Install the missing `dependencies`. If that needs a password, raise with the command."""
    if not sys.platform.startswith("linux"):
        return
    missing = [dependency for dependency in dependencies if not dependency.is_installed()]
    if not missing:
        return
    summary = f"This computer lacks: {', '.join(dependency.title for dependency in missing)}."
    manager = next(filter(shutil.which, INSTALL_ARGUMENTS), None)
    if manager is None:
        raise SetupError(f"{summary} Install that with your package manager, and try again.")
    index = list(INSTALL_ARGUMENTS).index(manager)
    packages = {name for dependency in missing for name in dependency.packages[index].split()}
    command = [manager, *INSTALL_ARGUMENTS[manager], *sorted(packages)]
    sudo = ["sudo", "--non-interactive"] if os.geteuid() else []
    if run_command([*sudo, "true"]).returncode:
        raise SetupError(f"{summary} Installing takes a password. Run this, and try again:\nsudo {' '.join(command)}")
    print_status(summary)
    with report_progress("installing system packages"):
        if manager == "apt-get":
            # One broken source fails the update, though the packages may still install.
            _run_apt(sudo, ["apt-get", "update"])
            result = _run_apt(sudo, command)
        else:
            result = run_command([*sudo, *command])
        check_result(result, "The system packages did not install.")


def _run_apt(sudo: list[str], command: list[str]) -> subprocess.CompletedProcess[str]:
    """Retry while another process holds a lock. apt's own timeout covers only dpkg's lock."""
    command = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "LC_ALL=C", *command]
    deadline = time.monotonic() + APT_LOCK_TIMEOUT_SECONDS
    result = run_command(command)
    if _is_locked(result):
        print_status("Another program is installing packages. Waiting for it to finish.")
    while _is_locked(result) and time.monotonic() < deadline:
        time.sleep(APT_LOCK_POLL_SECONDS)
        result = run_command(command)
    return result


def _is_locked(result: subprocess.CompletedProcess[str]) -> bool:
    return result.returncode != 0 and "Could not get lock" in result.stdout
