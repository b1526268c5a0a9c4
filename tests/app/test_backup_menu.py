"""The menu saves a backup to the downloads directory, and imports one from there."""

import sys

import pytest

from tests.support.cli_runner import run_cli
from tests.support.matches import make_seeded_match
from voice_literature.storage.records import write_record


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lets a variable move the downloads directory")
def test_a_backup_is_carried_between_two_computers_by_the_menu(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DOWNLOAD_DIR", str(tmp_path / "Downloads"))
    monkeypatch.setenv("HOME", str(tmp_path))
    write_record(tmp_path / "first" / "games" / "game.json", make_seeded_match(1))
    output = run_cli(tmp_path / "first", "--text", lines=["import a backup", "rate 250", "backup", "1"]).stdout
    assert "I found no backup" in output
    assert "Your backup is in your Downloads folder" in output
    output = run_cli(tmp_path / "second", "--text", lines=["restore my backup"]).stdout
    assert "Added one game and settings." in output
    assert (tmp_path / "second" / "games" / "game.json").exists()
    assert "rate = 250" in (tmp_path / "second" / "settings.toml").read_text(encoding="utf-8")
