"""Computes a club's bot moves so that no table waits for another's.

A thread would take the interpreter lock from the event loop at each of its system calls. So the heuristic bots, which
take about a millisecond, run on the loop, and the experts in other processes.
"""

import asyncio
import logging
import multiprocessing
import os
import signal
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from threading import Thread

from voice_literature.bots.human_players import HumanSeats
from voice_literature.game.bot_jobs import compute_serialized_move, has_expert, serialize_position
from voice_literature.game.runner import prepare_bot_move
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Move

MAX_WORKERS = 4

_log = logging.getLogger(__name__)


class BotPool:
    """No process starts until an expert plays."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    def schedule_move(self, match: Match, humans: HumanSeats) -> asyncio.Future[Move | None]:
        """Implements `BotScheduler`. The task starts after the last move's frames have been sent."""
        return asyncio.create_task(self._compute_move(match, humans))

    def close(self) -> None:
        if pool := self._pool:
            self._pool = None
            pool.shutdown(wait=False)

    async def _compute_move(self, match: Match, humans: HumanSeats) -> Move | None:
        if not has_expert(match, humans):
            return prepare_bot_move(match, humans)()
        # The pool would pickle on another thread, while the match changes.
        position = serialize_position(match, humans)
        try:
            return await self._compute_in_pool(position)
        except BrokenExecutor:
            return await self._compute_in_pool(position)

    async def _compute_in_pool(self, position: bytes) -> Move | None:
        pool = self._pool = self._pool or create_process_pool(
            min(MAX_WORKERS, max(1, (os.process_cpu_count() or 1) - 1))
        )
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, compute_serialized_move, position)
        except BrokenExecutor:
            if pool is self._pool:
                _log.error("An expert process has ended, and is replaced.")
                self.close()
            raise


def create_process_pool(max_workers: int | None) -> ProcessPoolExecutor:
    """Return a pool whose workers never outlive this process."""
    return ProcessPoolExecutor(max_workers, multiprocessing.get_context("spawn"), _initialize_worker)


def _initialize_worker() -> None:
    # SIGINT reaches every process; only the parent handles it, for an orderly shutdown.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Exit when the parent process dies; pool workers would otherwise block forever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
