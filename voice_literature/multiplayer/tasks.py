"""Structured concurrency for a table's background tasks."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Coroutine


@contextlib.asynccontextmanager
async def run_in_background(*coroutines: Coroutine[object, object, None]) -> AsyncIterator[None]:
    """Run `coroutines` during the block. If one fails, cancel the block and raise its exception."""
    parent_task, tasks = (asyncio.current_task(), [asyncio.create_task(coroutine) for coroutine in coroutines])

    def on_done(task: asyncio.Task[None]) -> None:
        if parent_task and not task.cancelled() and task.exception():
            parent_task.cancel()

    for task in tasks:
        task.add_done_callback(on_done)
    try:
        yield
    finally:
        for task in tasks:
            task.remove_done_callback(on_done)
            task.cancel()
        for outcome in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome
