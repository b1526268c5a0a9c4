"""Creates a system menu entry that runs this installation in a terminal."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message, format_phrase, format_sentence
from voice_literature.storage.files import APPLICATION_NAME, HOME_VARIABLE, describe_os_error, write_text

TITLE = "Voice Literature"
_POWERSHELL_TIMEOUT_SECONDS = 30
# The paths are passed as environment variables, so that none is parsed as code.
_CREATE_LINK_SCRIPT = """
$ErrorActionPreference = 'Stop'
$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK_PATH)
$link.TargetPath = $env:LINK_TARGET
$link.Arguments = $env:LINK_ARGUMENTS
$link.WorkingDirectory = $env:USERPROFILE
$link.Save()
"""


def describe_shortcut_location() -> Message:
    """Name the entry's location on this platform, such as "the Start menu"."""
    return format_phrase(f"shortcut.place.{_get_platform_name()}")


def create_shortcut() -> Path:
    """Create or replace the entry, and return its path. Raises `PlayerError`."""
    creators = {"windows": create_start_menu_link, "macos": create_command_file, "linux": create_desktop_entry}
    is_bundle = getattr(sys, "frozen", False)
    command = [sys.executable] if is_bundle else [sys.executable, "-m", "voice_literature"]
    try:
        return creators[_get_platform_name()](command)
    except OSError as error:
        raise PlayerError(format_sentence("shortcut.failed", cause=describe_os_error(error)).full) from None
    except subprocess.SubprocessError:
        cause = format_phrase("shortcut.powershell")
        raise PlayerError(format_sentence("shortcut.failed", cause=cause).full) from None


def create_desktop_entry(command: Sequence[str]) -> Path:
    data_home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    path = data_home / "applications" / f"{APPLICATION_NAME}.desktop"
    lines = (
        "[Desktop Entry]",
        "Version=1.0",
        "Type=Application",
        f"Name={TITLE}",
        f"Comment={format_phrase('shortcut.comment').full}",
        f"Exec={' '.join(map(_escape_desktop_argument, _add_home_variable(command)))}",
        "Terminal=true",
        "Icon=applications-games",
        "Categories=Game;CardGame;",
    )
    write_text(path, "\n".join(lines) + "\n", private=False)
    return path


def create_command_file(command: Sequence[str]) -> Path:
    """Write a macOS `.command` file. Finder opens it in Terminal, which then holds the microphone permission."""
    path = Path.home() / "Applications" / f"{TITLE}.command"
    write_text(path, f"#!/bin/sh\nexec {shlex.join(_add_home_variable(command))}\n")
    path.chmod(0o755)
    return path


def create_start_menu_link(command: Sequence[str]) -> Path:
    roaming = Path(os.environ.get("APPDATA") or Path.home() / "AppData" / "Roaming")
    path = roaming / "Microsoft" / "Windows" / "Start Menu" / "Programs" / f"{TITLE}.lnk"
    path.parent.mkdir(parents=True, exist_ok=True)
    link = {"LINK_PATH": str(path), "LINK_TARGET": command[0], "LINK_ARGUMENTS": subprocess.list2cmdline(command[1:])}
    script = "; ".join(_CREATE_LINK_SCRIPT.strip().splitlines())
    subprocess.run(
        [shutil.which("powershell") or "pwsh", "-NoProfile", "-NonInteractive", "-Command", script],
        env=os.environ | link,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=_POWERSHELL_TIMEOUT_SECONDS,
        check=True,
    )
    return path


def _get_platform_name() -> str:
    return {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")


def _add_home_variable(command: Sequence[str]) -> list[str]:
    """Prefix `command` with `HOME_VARIABLE`, since a launcher does not read the shell profile."""
    directory = os.environ.get(HOME_VARIABLE)
    if not directory:
        return list(command)
    return ["env", f"{HOME_VARIABLE}={Path(directory).expanduser().absolute()}", *command]


def _escape_desktop_argument(word: str) -> str:
    """Quote `word` twice, as an argument and as a string, as the Desktop Entry Specification requires."""
    argument = "".join(f"\\{char}" if char in '"`$\\' else char for char in word)
    return '"' + argument.replace("\\", "\\\\").replace("%", "%%").replace("\n", "\\n") + '"'
