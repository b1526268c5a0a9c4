"""Runs the experts' search in a second Web Worker, where it delays neither a tap nor speech recognition.

Every other level of bot takes about a millisecond, and runs inline.
"""

import asyncio
import logging
import pickle
from collections.abc import Awaitable, Callable

from voice_literature.bots.human_players import HumanSeats
from voice_literature.frontends.standalone.host import JsBuffer
from voice_literature.game.bot_jobs import compute_serialized_move, has_expert, serialize_position
from voice_literature.game.runner import prepare_bot_move
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Move


class ExpertScheduler:
    """`run_job` passes its argument to `run_pickled_job` in the other worker."""

    def __init__(self, run_job: Callable[[bytes], Awaitable[JsBuffer]]) -> None:
        self._run_job = run_job
        self._has_failed = False

    def schedule_move(self, match: Match, humans: HumanSeats) -> asyncio.Future[Move | None]:
        """Implements `BotScheduler`."""
        return asyncio.create_task(self._compute_move(match, humans))

    async def _compute_move(self, match: Match, humans: HumanSeats) -> Move | None:
        if has_expert(match, humans) and not self._has_failed:
            job = serialize_position(match, humans)
            try:
                move: Move | None = pickle.loads((await self._run_job(job)).to_bytes())
            except Exception:  # Pyodide's JsException, which cannot be imported elsewhere.
                logging.getLogger(__name__).exception("The experts' worker failed, so they will think inline")
                self._has_failed = True
            else:
                return move
        return prepare_bot_move(match, humans)()


def run_pickled_job(job: JsBuffer) -> bytes:
    """Return the pickled move for `job`, a result of `serialize_position`."""
    return pickle.dumps(compute_serialized_move(job.to_bytes()))
