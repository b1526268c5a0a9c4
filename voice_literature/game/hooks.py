"""The coach protocol and the callbacks that the application injects, so that the game dialogue does no I/O."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from voice_literature.dialogue.display import DisplayOption
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intents import Intent
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Claimed, Move
from voice_literature.rules.view import SeatSnapshot, View


class GameCoach(Protocol):
    """In Classic mode it receives no view, so it can only decline."""

    async def handle_intent(self, intent: Intent, snapshot: SeatSnapshot, view: View | None) -> bool:
        """Return True if `intent` was a coach command. Called before the game dialogue handles it."""

    def get_warning(self, move: Move, snapshot: SeatSnapshot, view: View) -> Message | None:
        """Return why `move` is certain to fail, if it is and warnings are enabled."""

    async def offer_quiz(self, snapshot: SeatSnapshot, view: View) -> bool:
        """Optionally quiz the player after a move. Return True if it did."""


@dataclass(frozen=True, slots=True)
class GameHooks:
    get_record: Callable[[], Match | None] = lambda: None
    """Returns the match with the player in seat 0. Only its finished deals are read."""
    get_closing_message: Callable[[], Message | None] = lambda: None
    """Returns the message after the last deal's summary, such as the new rating."""
    save_game: Callable[[], Message] | None = None
    """Saves the game and returns the outcome message. None if the game is not persisted."""
    allows_replay: bool = False
    """Whether `GameDialogue.run` may return a `REMATCH` or `SAME_DEAL` intent."""
    allows_side_swap: bool = False
    """Whether a replay may also exchange the teams' cards."""
    options: tuple[DisplayOption, ...] = ()
    """Additional selectable options, such as returning to a review."""
    latest_claim: Claimed | None = None
    """The latest event when the dialogue starts, if it is a claim."""
    is_guest: bool = False
    """Whether another player starts the next game."""

    @property
    def game_over_prompt(self) -> Message:
        key = "guest_afterwards" if self.is_guest else "play_again" if self.allows_replay else "afterwards"
        return format_sentence("table.play_again_or_swap" if self.allows_side_swap else f"table.{key}")


DEFAULT_HOOKS = GameHooks()
