import asyncio
import contextlib
import signal

import pytest

from voice_literature.cli import event_loop


@pytest.fixture(
    params=[
        (signal.SIGINT, signal.default_int_handler),
        (signal.SIGTERM, signal.default_int_handler),
        (signal.SIGTERM, signal.SIG_IGN),
    ],
    ids=["Ctrl+C", "terminated", "terminated in a script's background"],
)
def request_stop(request):
    number, on_ctrl_c = request.param
    before = signal.signal(signal.SIGINT, on_ctrl_c)
    yield lambda: signal.raise_signal(number)
    signal.signal(signal.SIGINT, before)


def test_a_signal_cancels_at_the_next_await_and_again_if_suppressed(request_stop, monkeypatch):
    monkeypatch.setattr(event_loop, "SHUTDOWN_TIMEOUT_SECONDS", 0.01)
    steps = []

    async def main():
        request_stop()
        steps.append("step finished")
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        try:
            await asyncio.Event().wait()
        finally:
            steps.append("left")

    with pytest.raises(KeyboardInterrupt):
        event_loop.run_until_stopped(main())
    assert steps == ["step finished", "left"]


def test_cleanup_is_awaited_and_its_errors_propagate(request_stop):
    async def main():
        request_stop()
        try:
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0.01)
            raise OSError("the disk is full")

    with pytest.raises(OSError, match="the disk is full"):
        event_loop.run_until_stopped(main())
