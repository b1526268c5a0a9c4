"""Speech model lookup, download and installation."""

import io
import os
import stat
import threading
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.model_server import MODEL_FILES, FakeModelServer, make_model_zip
from voice_literature.errors import PlayerError
from voice_literature.storage import download, models
from voice_literature.storage.models import (
    find_model,
    get_models_directory,
    install_model,
    install_model_from,
    load_model_catalog,
)

REAL_MODEL = os.environ.get(models.MODEL_VARIABLE)


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("VOICE_LITERATURE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv(models.MODEL_VARIABLE, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def site():
    with FakeModelServer() as serving:
        yield serving


def create_model_directory(path, parts=MODEL_FILES):
    zipfile.ZipFile(io.BytesIO(make_model_zip("", parts))).extractall(path)
    return path


def write_zip(path, data):
    path.write_bytes(data)
    return path


def list_model_entries():
    return [path.name for path in get_models_directory().iterdir() if path.name != ".lock"]


def test_the_default_model_is_announced_as_forty_megabytes_and_all_come_over_https():
    assert (load_model_catalog()[0].language, load_model_catalog()[0].megabytes) == ("US English", 40)
    assert all(entry.address.startswith("https://") for entry in load_model_catalog())


def test_the_flag_comes_before_the_variable_and_that_before_what_is_installed(tmp_path, monkeypatch):
    assert find_model(None) is None
    other = create_model_directory(get_models_directory() / "another")
    assert find_model(None) == other
    default = create_model_directory(get_models_directory() / load_model_catalog()[0].name)
    assert find_model(None) == find_model(None, "gone") == default
    assert find_model(None, "Another") == other
    monkeypatch.setenv(models.MODEL_VARIABLE, str(create_model_directory(tmp_path / "variable")))
    assert find_model(None, "another") == tmp_path / "variable"
    assert find_model(create_model_directory(tmp_path / "flag")) == tmp_path / "flag"


def test_a_model_nested_one_directory_deep_is_found(tmp_path):
    inner = create_model_directory(tmp_path / "model" / "model")
    assert find_model(tmp_path / "model") == inner


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ((), "There is no speech model at"),
        (MODEL_FILES[:2], "no complete Vosk speech model"),
        ((*MODEL_FILES[:2], "graph/HCLG.fst"), "can't be held to the game's commands"),
    ],
)
def test_a_named_folder_that_is_no_usable_model_is_refused_with_the_cause(tmp_path, parts, cause):
    with pytest.raises(PlayerError, match=cause):
        find_model(create_model_directory(tmp_path / "named", parts))


def test_a_download_tells_its_progress_in_three_steps_and_is_then_found(site):
    percentages = []
    directory = install_model(site.entry, percentages.append)
    assert percentages == [25, 50, 75]
    assert find_model(None) == directory
    assert list_model_entries() == ["tiny"]


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ({"body": make_model_zip()[:-1] + b"!"}, "not the expected file"),
        ({"body": make_model_zip() * 2}, "not the expected file"),
        ({"body": make_model_zip()[:1000]}, "broke off"),
        ({"status": 404}, "error 404"),
        ({"stalls": True}, "took too long"),
    ],
)
def test_a_failed_download_names_its_cause_and_leaves_nothing(site, monkeypatch, failure, cause):
    if "stalls" in failure:
        monkeypatch.setattr(download, "READ_TIMEOUT_SECONDS", 0.1)
    vars(site).update(failure)
    with pytest.raises(PlayerError, match=cause):
        install_model(site.entry, print)
    assert list_model_entries() == []


def test_an_unreachable_or_untrusted_server_raises_a_player_error():
    with FakeModelServer() as site, pytest.raises(PlayerError, match=r"can't be (verified|reached)"):
        install_model(replace(site.entry, address=site.entry.address.replace("http", "https")), print)
    assert site.requests == 0


def test_a_download_can_be_stopped(site):
    cancel = threading.Event()
    with pytest.raises(download.DownloadCanceledError):
        install_model(site.entry, lambda _: cancel.set(), cancel)
    assert list_model_entries() == []


def test_a_failed_download_keeps_the_model_that_was_there(site):
    directory = install_model(site.entry, print)
    site.body = b"no"
    with pytest.raises(PlayerError):
        install_model(site.entry, print)
    assert find_model(None) == directory


def test_two_processes_do_not_install_concurrently(site):
    get_models_directory().mkdir(parents=True)
    with FileLock(get_models_directory() / ".lock"), pytest.raises(PlayerError, match="Another window"):
        install_model(site.entry, print)


def test_a_stale_staging_directory_is_never_used_and_is_removed(site):
    create_model_directory(get_models_directory() / ".installing")
    assert find_model(None) is None
    install_model(site.entry, print)
    assert list_model_entries() == ["tiny"]


@pytest.mark.parametrize(("inside", "name"), [("tiny/", "tiny"), ("", "My-mod-le")])
def test_a_zip_is_installed_under_a_name_that_vosk_can_open(tmp_path, inside, name):
    directory = install_model_from(write_zip(tmp_path / "My modèle.zip", make_model_zip(inside)))
    assert directory == find_model(None) == get_models_directory() / name


def test_an_installed_model_survives_being_installed_from_itself(tmp_path):
    directory = install_model_from(create_model_directory(tmp_path / "mine"))
    assert install_model_from(directory) == find_model(None) == directory
    assert (tmp_path / "mine" / MODEL_FILES[0]).exists()


LINK = zipfile.ZipInfo("tiny/link")
LINK.external_attr = (stat.S_IFLNK | 0o777) << 16


@pytest.mark.parametrize("member", ["../outside", "tiny\\..\\..\\outside", "C:outside", LINK])
def test_a_zip_that_reaches_outside_its_folder_is_refused(tmp_path, member):
    with pytest.raises(PlayerError, match="outside its own folder"):
        install_model_from(write_zip(tmp_path / "bad.zip", make_model_zip(extra=member)))
    assert list_model_entries() == []


@pytest.mark.parametrize(("limit", "value"), [("MAX_UNPACKED_BYTES", 500_000), ("MAX_FILES", 3)])
def test_too_large_a_model_is_refused(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(models, limit, value)
    for source in (write_zip(tmp_path / "big.zip", make_model_zip()), create_model_directory(tmp_path / "big")):
        with pytest.raises(PlayerError, match="too large"):
            install_model_from(source)


@pytest.mark.parametrize(
    "data",
    [b"", make_model_zip()[:5000], make_model_zip()[:999] + b"damage" + make_model_zip()[1005:]],
    ids=["empty", "cut", "changed"],
)
def test_a_damaged_zip_is_refused(tmp_path, data):
    with pytest.raises(PlayerError, match="damaged"):
        install_model_from(write_zip(tmp_path / "bad.zip", data))
    assert list_model_entries() == []


@pytest.mark.skipif(not REAL_MODEL and not os.environ.get("CI"), reason="needs the speech model")
def test_vosk_loads_a_real_model_once_it_is_installed():
    import vosk

    assert vosk.Model(str(install_model_from(Path(REAL_MODEL)))).vosk_model_find_word("spades") >= 0
