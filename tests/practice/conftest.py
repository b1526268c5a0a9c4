from datetime import datetime, timedelta

import pytest

from voice_literature.storage.progress import ProgressStore


class FakeWallClock:
    """A settable wall clock with a UTC offset."""

    def __init__(self):
        self.set_time("2026-03-01T09:00+00:00")

    def __call__(self):
        return self.now

    def set_time(self, timestamp):
        self.now = datetime.fromisoformat(timestamp)

    def advance_time(self, **duration):
        self.now += timedelta(**duration)


@pytest.fixture
def clock():
    return FakeWallClock()


@pytest.fixture
def progress_file(tmp_path, monkeypatch, clock):
    monkeypatch.setenv("VOICE_LITERATURE_HOME", str(tmp_path))
    return ProgressStore(clock)
