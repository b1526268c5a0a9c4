"""The choice of the bots' move as a job for another interpreter."""

import pickle
from dataclasses import replace

from voice_literature.bots.human_players import HumanSeats
from voice_literature.bots.levels import Level
from voice_literature.game.lineup import Lineup
from voice_literature.game.runner import prepare_bot_move
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Move


def has_expert(match: Match, humans: HumanSeats) -> bool:
    """Whether an expert plays a seat that is not in `humans`. No other level is slow enough to need a job."""
    return Level.EXPERT in Lineup.from_match(match, humans.seats).levels


def serialize_position(match: Match, humans: HumanSeats) -> bytes:
    """Return the argument of `compute_serialized_move`. It omits the earlier deals of `match`."""
    return pickle.dumps((replace(match, deals=[match.deal]), humans))


def compute_serialized_move(position: bytes) -> Move | None:
    return prepare_bot_move(*pickle.loads(position))()
