"""The error log is redacted, bounded and never disruptive."""

import logging
import threading

import pytest

from voice_literature.storage import log


@pytest.fixture
def read_log(tmp_path, monkeypatch):
    monkeypatch.setenv("VOICE_LITERATURE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    monkeypatch.setattr(logging.root, "handlers", [])
    handler = log.start_logging()
    yield lambda: log.get_log_path().read_text(encoding="utf-8")
    logging.captureWarnings(False)
    handler.close()


def test_a_thread_exception_is_logged_with_its_traceback_but_not_its_message(read_log, capsys):
    hand = " of ".join(["nine", "spades"])
    thread = threading.Thread(target=lambda: {}[hand], name="listening")
    thread.start()
    thread.join()
    logging.getLogger("aiohttp").warning("bad frame %s", hand)
    assert all(part in read_log() for part in ("listening", "KeyError", "test_log.py", "bad frame"))
    assert hand not in read_log()
    assert capsys.readouterr().err == ""


def test_the_log_is_created_by_the_first_error_and_is_rotated(read_log):
    directory = log.get_log_path().parent
    assert not directory.exists()
    for _ in range(100):
        logging.getLogger("voice_literature").error("x" * 10_000)
    sizes = [path.stat().st_size for path in directory.iterdir()]
    assert len(sizes) == 2 and max(sizes) <= log.MAX_BYTES


def test_a_log_that_cannot_be_written_disturbs_nothing(read_log, capsys):
    log.get_log_path().parent.write_text("a file where the folder should be")
    logging.getLogger("voice_literature").error("lost")
    assert capsys.readouterr().err == ""
