import os
import sys

import pytest

from scripts.bootstrap import commands, system_packages
from scripts.bootstrap.errors import SetupError
from scripts.bootstrap.system_packages import SystemDependency, install_system_packages

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs system packages")

MISSING = [SystemDependency("PortAudio", lambda: False, ("for-apt", "for-dnf", "", ""))]
RECORD_CALL = 'echo "$@" >> "$PATH/calls"'
REPORT_LOCK = "echo 'E: Could not get lock /var/lib/dpkg/lock-frontend.'; exit 100"


@pytest.fixture
def fake_system(tmp_path, monkeypatch):
    """Put only the given shell scripts on PATH. Returns the file that `RECORD_CALL` writes."""

    def create_system(user_id, programs):
        for name, body in ({"true": "", "env": 'exec /usr/bin/env "$@"'} | programs).items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setattr(os, "geteuid", lambda: user_id)
        monkeypatch.setattr(commands, "LOG_PATH", tmp_path / "log")
        monkeypatch.setattr(system_packages, "APT_LOCK_POLL_SECONDS", 0)
        return tmp_path / "calls"

    return create_system


@pytest.mark.parametrize(("user_id", "programs"), [(0, {}), (1000, {"sudo": 'shift; "$@"'})])
def test_a_missing_package_is_installed_if_that_takes_no_password(fake_system, user_id, programs):
    calls = fake_system(user_id, {"dnf": RECORD_CALL} | programs)
    install_system_packages(MISSING)
    assert calls.read_text() == "install -y for-dnf\n"


@pytest.mark.parametrize("programs", [{}, {"sudo": "exit 1"}])
def test_if_it_takes_a_password_the_error_has_the_command(fake_system, programs):
    calls = fake_system(1000, {"dnf": RECORD_CALL} | programs)
    with pytest.raises(SetupError, match=r"PortAudio.*\nsudo dnf install -y for-dnf$"):
        install_system_packages(MISSING)
    assert not calls.exists()


def test_a_failed_installation_is_quoted(fake_system):
    fake_system(0, {"dnf": "echo 'Error: Unable to find a match'; exit 1"})
    with pytest.raises(SetupError, match=r"did not install.*Unable to find a match"):
        install_system_packages(MISSING)


def test_update_and_install_both_wait_for_apts_lock(fake_system, capsys):
    locked_once = f'[ -e "$PATH/$1" ] || {{ : > "$PATH/$1"; {REPORT_LOCK}; }}\n{RECORD_CALL}'
    calls = fake_system(0, {"apt-get": locked_once})
    install_system_packages(MISSING)
    assert calls.read_text() == "update\ninstall -y --no-install-recommends for-apt\n"
    assert "Waiting for it to finish" in capsys.readouterr().err


def test_a_lock_that_outlasts_the_timeout_is_named(fake_system, monkeypatch):
    fake_system(0, {"apt-get": REPORT_LOCK})
    monkeypatch.setattr(system_packages, "APT_LOCK_TIMEOUT_SECONDS", 0)
    with pytest.raises(SetupError, match="Another program is still installing"):
        install_system_packages(MISSING)
