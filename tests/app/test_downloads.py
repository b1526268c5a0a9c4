"""The speech model download prompt, against a local HTTP server."""

import pytest

from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from tests.support.model_server import FakeModelServer
from voice_literature.app.downloads import offer_model_download


class ModelRecordingInterface(ScriptedInterface):
    model = None

    async def use_model(self, directory):
        self.model = directory


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("VOICE_LITERATURE_HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with FakeModelServer() as server:
        yield server


def run_model_offer(site, *keys):
    ui = ModelRecordingInterface(keys)
    run_until_exit(offer_model_download(create_dialogue(ui), ui, site.entry))
    return ui


def test_the_offer_names_the_key_and_the_model_is_used_after_installation(site):
    ui = run_model_offer(site, "y")
    assert "press Y and then Enter" in ui.delivered_texts[0]
    assert ui.delivered_texts[-1] == "The speech model is installed."
    assert (ui.model / "graph" / "HCLr.fst").is_file()


@pytest.mark.parametrize("keys", [["n"], [""], ["", "", "maybe"], []])
def test_nothing_is_downloaded_without_a_yes(site, keys):
    assert (run_model_offer(site, *keys).model, site.requests) == (None, 0)


def test_a_failed_download_is_explained_and_the_game_goes_on_by_typing(site):
    site.body = site.body[::-1]
    ui = run_model_offer(site, "y")
    assert ui.model is None
    assert ui.delivered_texts[-1].endswith("For now, type your commands.")
