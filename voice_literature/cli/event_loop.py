"""Runs a command's coroutine with reliable shutdown on a single signal."""

import asyncio
from collections.abc import Coroutine

from voice_literature.frontends.terminal.terminal_io import TERMINATION_SIGNALS, handle_signals

SHUTDOWN_TIMEOUT_SECONDS = 5.0
"""Time allowed for cleanup before the task is canceled again."""


def run_until_stopped(main: Coroutine[object, object, None]) -> None:
    """Like `asyncio.run`, but a termination signal acts as Ctrl+C, even if SIGINT is ignored.

    The handler cancels the task: an exception raised from it could land between two steps of a task, which would then
    never finish.
    """
    try:
        asyncio.run(_run_supervised(main))
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


async def _run_supervised(main: Coroutine[object, object, None]) -> None:
    loop, task = asyncio.get_running_loop(), asyncio.create_task(main)
    outcome = asyncio.shield(task)
    with handle_signals(TERMINATION_SIGNALS, lambda *_: loop.call_soon_threadsafe(outcome.cancel)):
        try:
            await outcome
        finally:
            # The first cancellation starts the task's clean-up, and later ones abort it.
            while task.cancel():
                await asyncio.wait((task,), timeout=SHUTDOWN_TIMEOUT_SECONDS)
            if not task.cancelled():
                task.result()
