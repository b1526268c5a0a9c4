import io
import sys

import pytest

from tests.support.model_server import FakeModelServer, make_model_zip
from voice_literature.cli import models as models_command
from voice_literature.cli.main import main
from voice_literature.storage import models
from voice_literature.storage.settings_file import SettingsFile


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("VOICE_LITERATURE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv(models.MODEL_VARIABLE, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with FakeModelServer() as serving:
        for module in (models, models_command):
            monkeypatch.setattr(module, "load_model_catalog", lambda: [serving.entry])
        yield serving


@pytest.fixture
def run_models(site, monkeypatch, capsys):
    def run(*words, typed=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed)))
        status = main(["models", *map(str, words)])
        return (status, *capsys.readouterr())

    return run


def test_the_list_says_what_is_missing_and_how_to_get_it(run_models, site):
    status, listing, _ = run_models()
    assert (status, site.requests) == (0, 0)
    assert listing.startswith("No speech model")
    assert "voice-literature models install us" in listing


@pytest.mark.parametrize("typed", [b"", b"n\n", b"\n", b"\xff\n"])
def test_nothing_is_downloaded_without_a_yes(run_models, site, typed):
    status, asked, errors = run_models("install", typed=typed)
    assert (status, site.requests) == (1, 0)
    assert "megabytes from 127.0.0.1" in asked
    assert "Nothing was downloaded" in errors


@pytest.mark.parametrize(("words", "typed"), [([], b"Yes\r\n"), (["us", "--yes"], b"")])
def test_an_agreed_download_is_announced_in_a_few_lines_and_made_once(run_models, site, words, typed):
    status, output, _ = run_models("install", *words, typed=typed)
    assert status == 0
    assert output.splitlines()[-4:-1] == ["25 percent.", "50 percent.", "75 percent."]
    assert "installed already" in run_models("install")[1]
    assert run_models("list")[1].startswith("In use: tiny\n")
    assert site.requests == 1


def test_the_model_installed_last_is_the_one_in_use(run_models, tmp_path):
    run_models("install", "--yes")
    (tmp_path / "own.zip").write_bytes(make_model_zip("own/"))
    assert run_models("install", tmp_path / "own.zip")[0] == 0
    assert models.find_model(None, SettingsFile().load_settings()[0].model).name == "own"
    assert run_models()[1].startswith("In use: own\nAlso installed: tiny\n")


def test_an_unknown_model_is_refused(run_models, site):
    status, _, errors = run_models("install", "klingon")
    assert (status, site.requests) == (1, 0)
    assert "no model, zip or folder called klingon" in errors
