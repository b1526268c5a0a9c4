"""Isolates tests from the player's files and screen reader, and from non-loopback networks."""

import os
import tempfile
from random import Random

import pytest
from hypothesis import settings

from voice_literature.storage.pending_writes import cancel_all_writes

pytest.register_assert_rewrite("tests.support")
pytest_plugins = ["tests.support.voice_fixtures", "tests.support.controller_harness", "tests.support.home_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
os.environ["VOICE_LITERATURE_HOME"] = _home.name
os.environ["VOICE_LITERATURE_BIND"] = "127.0.0.1"
os.environ["VOICE_LITERATURE_READER"] = "none"


@pytest.fixture(autouse=True)
def seed_new_deals(monkeypatch):
    """Give a test the same deals in every run, unless a subprocess deals them."""
    monkeypatch.setattr("secrets.randbits", Random(0).getrandbits)


@pytest.fixture(autouse=True)
def clear_pending_writes():
    """A write that one test made fail must not be retried in the next."""
    yield
    cancel_all_writes()
