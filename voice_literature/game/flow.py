"""The state machine that decides whether play may advance."""

from collections.abc import Mapping
from enum import Enum, auto


class FlowState(Enum):
    GAP = auto()
    """A message just ended, and the player has an interval in which to speak."""
    READY = auto()
    """Play may advance."""
    PAUSED = auto()
    """The player has paused the game."""
    SUBMITTED = auto()
    """The player's move has been submitted to the runner."""


class FlowTrigger(Enum):
    ANNOUNCED = auto()
    """A move, a new deal or the rejection of the player's move was announced."""
    SKIPPED = auto()
    """A move was skipped without an announcement."""
    GAP_ELAPSED = auto()
    """The gap elapsed without a command."""
    COMMAND = auto()
    RESUME = auto()
    PAUSE = auto()
    EARLY_MOVE = auto()
    """The player gave a move before the announcement finished."""
    SUBMIT = auto()


_TRANSITIONS: Mapping[FlowTrigger, Mapping[FlowState, FlowState]] = {
    FlowTrigger.ANNOUNCED: dict.fromkeys(FlowState, FlowState.GAP),
    FlowTrigger.SKIPPED: {FlowState.GAP: FlowState.READY},
    FlowTrigger.GAP_ELAPSED: {FlowState.GAP: FlowState.READY},
    FlowTrigger.COMMAND: {FlowState.READY: FlowState.GAP},
    FlowTrigger.RESUME: dict.fromkeys(FlowState, FlowState.READY),
    FlowTrigger.PAUSE: dict.fromkeys(FlowState, FlowState.PAUSED),
    FlowTrigger.EARLY_MOVE: dict.fromkeys(FlowState, FlowState.GAP),
    FlowTrigger.SUBMIT: dict.fromkeys((FlowState.GAP, FlowState.READY, FlowState.PAUSED), FlowState.SUBMITTED),
}
"""A trigger leaves unlisted states unchanged."""


class FlowMachine:
    def __init__(self) -> None:
        self.state = FlowState.GAP

    def handle_trigger(self, trigger: FlowTrigger) -> None:
        self.state = _TRANSITIONS[trigger].get(self.state, self.state)
