"""Installing the natural voices, by dialogue and by CLI, from a local HTTP server."""

import argparse
import io
import sys
from dataclasses import replace

import pytest

from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from tests.support.model_server import FakeModelServer
from voice_literature.app.downloads import confirm_natural_voices
from voice_literature.cli import voices as command
from voice_literature.errors import PlayerError
from voice_literature.menus.settings_dialogue import SettingsDialogue
from voice_literature.storage import voices
from voice_literature.storage.settings_file import SettingsFile

NAMES = ["high.onnx", "low.onnx"]


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("VOICE_LITERATURE_HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with FakeModelServer() as server:
        entry = server.entry
        catalog = [
            replace(voice, files=(voices.VoiceFile(name, entry.address, entry.size, entry.checksum),))
            for voice, name in zip(voices.load_voice_catalog(), NAMES, strict=True)
        ]
        monkeypatch.setattr(voices, "load_voice_catalog", lambda: catalog)
        yield server


def list_installed_files():
    return sorted(path.name for path in voices.get_voices_directory().glob("*") if path.name != ".lock")


def enable_by_dialogue(*answers):
    ui = ScriptedInterface(["natural voices on", *answers])
    dialogue_manager = create_dialogue(ui)
    dialogue = SettingsDialogue(dialogue_manager, guard=confirm_natural_voices)
    dialogue_manager.global_handlers = [dialogue.handle_intent]
    run_until_exit(dialogue_manager.receive_intent())
    return dialogue_manager.settings.natural_voices, ui.delivered_texts


def run_voices_command(*words):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    command.run(parser.parse_args(list(map(str, words))))
    return SettingsFile().load_settings()[0].natural_voices


def test_turning_them_on_names_the_size_and_the_site_and_downloads_once(site):
    is_on, transcript = enable_by_dialogue("yes")
    assert "5 megabyte download from 127.0.0.1" in transcript[0]
    assert (is_on, list_installed_files()) == (True, NAMES)
    assert (enable_by_dialogue()[0], site.requests) == (True, 2)


@pytest.mark.parametrize("answers", [["no"], ["cancel"], [""], []])
def test_nothing_is_downloaded_without_a_yes(site, answers):
    assert (enable_by_dialogue(*answers)[0], site.requests) == (False, 0)


def test_a_corrupt_download_is_discarded_and_the_setting_stays_off(site):
    site.body = site.body[::-1]
    is_on, transcript = enable_by_dialogue("yes")
    assert (is_on, list_installed_files()) == (False, [])
    assert "not the expected file" in transcript[-1]


def test_without_piper_the_install_command_is_given_instead_of_a_download(site, monkeypatch):
    monkeypatch.setitem(sys.modules, "piper", None)
    is_on, transcript = enable_by_dialogue("yes")
    assert (is_on, site.requests) == (False, 0)
    assert "scripts/play.py voices install" in transcript[0]


def test_the_command_asks_installs_and_removes(site, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\n")))
    with pytest.raises(PlayerError, match="--yes"):
        run_voices_command("install")
    assert site.requests == 0
    assert (run_voices_command("install", "--yes"), list_installed_files()) == (True, NAMES)
    assert "25 percent.\n50 percent.\n75 percent.\n" in capsys.readouterr().out
    assert (run_voices_command("remove"), list_installed_files()) == (False, [])


def test_a_local_directory_is_a_valid_source_and_a_retry_fetches_only_missing_files(site, tmp_path):
    (tmp_path / "high.onnx").write_bytes(site.body)
    (tmp_path / "low.onnx").write_bytes(site.body[::-1])
    with pytest.raises(PlayerError, match=r"no whole low\.onnx"):
        run_voices_command("install", tmp_path)
    assert list_installed_files() == ["high.onnx"]
    assert (run_voices_command("install", "--yes"), site.requests) == (True, 1)
