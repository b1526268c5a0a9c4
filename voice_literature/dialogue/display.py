"""The current prompt and options, for a UI that displays them: by arrow keys or on a page."""

from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.moves import Seat
from voice_literature.rules.view import SeatSnapshot


@dataclass(frozen=True, slots=True)
class DisplayOption:
    """A selectable reply. Selecting it is equivalent to entering `intent`."""

    label: Message
    intent: Intent
    action_kind: IntentKind | None = None
    """What the option does, if `intent` only selects it by number."""


@dataclass(frozen=True, slots=True)
class ClaimProgress:
    """The holders that the player has named so far in the claim dialogue."""

    half_suit: HalfSuit
    holders: Mapping[Card, Seat]
    is_complete: bool
    """Whether the claim only awaits confirmation."""


class SharedRoom(Protocol):
    """A room in which every player's microphone and loudspeaker can hear the others."""

    @property
    def is_announcer(self) -> bool:
        """Whether this device speaks the public messages."""

    async def acquire_floor(self) -> bool:
        """Return whether this device's microphone may open. While it holds the floor, no other may."""

    def release_floor(self) -> None: ...

    def hold_floor_for_playback(self) -> AbstractAsyncContextManager[None]:
        """Wait until no other microphone is open, and keep them all closed during the block."""


@dataclass(frozen=True, slots=True)
class DisplayState:
    """Holds only what the player may query, so it cannot leak an older question."""

    title: Message | None = None
    """The activity: the menu, a drill, a review."""
    snapshot: SeatSnapshot | None = None
    """The game state as of the last announcement."""
    prompt: Message | None = None
    """The prompt that awaits a reply."""
    options: tuple[DisplayOption, ...] = ()
    claim: ClaimProgress | None = None
    panels: tuple[object, ...] = ()
    """Extra data, such as a roster or progress, that a UI renders if it knows the type."""
    room: SharedRoom | None = None


@runtime_checkable
class SupportsDisplay(Protocol):
    """An optional capability of a `UserInterface`."""

    def render_display(self, display: DisplayState) -> None:
        """Called after each change. It produces no speech."""


def create_yes_no_options() -> tuple[DisplayOption, ...]:
    return (
        DisplayOption(format_sentence("dialogue.yes"), Intent(IntentKind.YES)),
        DisplayOption(format_sentence("dialogue.no"), Intent(IntentKind.NO)),
    )
