from queue import SimpleQueue

import pytest

from scripts.bootstrap import commands
from scripts.bootstrap.errors import diagnose_failure

DOWNLOAD_FAILURE = "error: Failed to download `numpy==2.6.0`\n  Caused by: "


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (f"{DOWNLOAD_FAILURE}No space left on device (os error 28)", "The disk is full."),
        (f"{DOWNLOAD_FAILURE}Permission denied (os error 13)", "A file could not be written."),
        (f"{DOWNLOAD_FAILURE}invalid peer certificate: UnknownIssuer", "is not trusted"),
        (f"{DOWNLOAD_FAILURE}dns error", "Check your internet connection"),
        ("npm error code EBADENGINE", "Install Node.js 26"),
        ("Resolved 3 packages\nerror: Failed to build `srt`", "said: error: Failed to build `srt`"),
        ("  \u00d7 Failed to build\n  \u2570\u2500\u25b6 No cc", "said: Failed to build No cc"),
        ("", "no reason"),
    ],
)
def test_a_failure_is_given_its_own_cause(output, expected):
    assert expected in diagnose_failure(output)


def test_a_long_step_repeats_that_it_is_running(monkeypatch):
    lines = SimpleQueue()
    monkeypatch.setattr(commands, "print_status", lines.put)
    monkeypatch.setattr(commands, "HEARTBEAT_SECONDS", 0.01)
    with commands.report_progress("installing"):
        assert [lines.get(timeout=30) for _ in range(3)] == [
            "Installing.",
            "Still installing, after 0.01 seconds.",
            "Still installing, after 0.02 seconds.",
        ]
