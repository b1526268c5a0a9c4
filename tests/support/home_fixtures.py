"""Fixtures that give one test its own data directory."""

import pytest

from voice_literature.storage.files import HOME_VARIABLE


@pytest.fixture
def missing_home(tmp_path, monkeypatch):
    """Return the data directory's path, without creating it."""
    monkeypatch.setenv(HOME_VARIABLE, str(path := tmp_path / "home"))
    return path


@pytest.fixture
def home(missing_home):
    missing_home.mkdir()
    return missing_home
