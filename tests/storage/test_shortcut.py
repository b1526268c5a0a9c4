"""System menu entries."""

import configparser
import json
import re
import subprocess
import sys

import pytest

from voice_literature.errors import PlayerError
from voice_literature.storage.shortcut import create_command_file, create_desktop_entry, create_shortcut

SPECIAL_CHARACTERS = 'my "games" 100% $HOME `x` \\ it\'s'
ECHO_SCRIPT = "import json,os,sys;print(json.dumps([sys.argv[1],os.environ['VOICE_LITERATURE_HOME']]))"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="these entries are not for Windows")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "APPDATA", "XDG_DATA_HOME", "VOICE_LITERATURE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))


def test_the_entry_starts_this_very_installation_and_is_made_once(tmp_path):
    path = create_shortcut()
    assert create_shortcut() == path
    assert list(tmp_path.rglob(f"*{path.suffix}")) == [path]
    assert b"voice_literature" in path.read_bytes().replace(b"\0", b"")


@posix_only
def test_a_desktop_entry_opens_a_terminal_and_survives_any_folder_name(tmp_path):
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(create_desktop_entry([sys.executable, "-c", ECHO_SCRIPT, SPECIAL_CHARACTERS]))
    assert entry["Desktop Entry"]["Terminal"] == "true"
    # The specification's quoting, once its string escapes are undone, is the shell's.
    line = re.sub(r"\\(\\)|%(%)", lambda regex_match: regex_match[1] or regex_match[2], entry["Desktop Entry"]["Exec"])
    output = subprocess.check_output(line, shell=True, env={"PATH": "/usr/bin:/bin"})
    assert json.loads(output) == [SPECIAL_CHARACTERS, str(tmp_path)]


@posix_only
def test_the_applications_entry_can_be_run_and_survives_any_folder_name(tmp_path):
    path = create_command_file([sys.executable, "-c", ECHO_SCRIPT, SPECIAL_CHARACTERS])
    output = subprocess.check_output([path], env={"PATH": "/usr/bin:/bin"})
    assert json.loads(output) == [SPECIAL_CHARACTERS, str(tmp_path)]


def test_an_unwritable_menu_directory_raises_a_player_error(tmp_path):
    for name in ("applications", "Applications", "Microsoft"):
        (tmp_path / name).touch()
    with pytest.raises(PlayerError, match="menu entry was not made"):
        create_shortcut()
