"""Paced, interruptible narration and navigation shared by the practice activities."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from voice_literature.dialogue.display import DisplayOption
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.prompts import EXIT_KINDS
from voice_literature.dialogue.user_interface import WAIT_FOREVER, WaitOptions
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent

NAVIGATION_INTENTS = (*EXIT_KINDS, IntentKind.TODAY, IntentKind.CHALLENGE, IntentKind.PUZZLES, IntentKind.STRATEGY)
"""Intents that end a lesson or drill and are then dispatched by the caller."""
_OPTION_INTENTS = {
    "finish": Intent(IntentKind.MENU),
    "forgot": Intent(IntentKind.CANT_TELL, value="forgot"),
    "hint": Intent(IntentKind.CANT_TELL),
    "skip_lesson": Intent(IntentKind.LESSON, value="next"),
    "next": Intent(IntentKind.STEP, value="forward"),
    "back": Intent(IntentKind.STEP, value="back"),
    "my_next_move": Intent(IntentKind.STEP, value="mine"),
    "next_moment": Intent(IntentKind.MOMENTS, value="next"),
}
"""Options whose name is not an `IntentKind` value."""


@dataclass
class NavigationInterrupt(Exception):  # noqa: N818 - control flow, not an error
    """Unwinds nested dialogues so that an outer loop can handle `intent`."""

    intent: Intent


def create_option(name: str, intent: Intent | None = None) -> DisplayOption:
    """Create the selectable option labeled `practice.option.<name>`."""
    intent = intent or _OPTION_INTENTS.get(name) or Intent(IntentKind(name))
    return DisplayOption(format_sentence(f"practice.option.{name}"), intent)


async def announce_and_wait(
    dialogue: DialogueManager, message: Message, gap_seconds: float | None, *accepted_kinds: IntentKind
) -> Intent | None:
    """Send `message` and wait `gap_seconds` (None: indefinitely). Return any pacing intent.

    That is `WAIT` (also for a spoken "stop"), `STOP` from the Enter key, or one of `accepted_kinds`. After any other
    intent, `message` is replayed only if it was interrupted.
    """
    is_delivered = await dialogue.send_message(message, will_replay=True)
    while True:
        intent = await dialogue.receive_intent(
            WAIT_FOREVER if gap_seconds is None else WaitOptions(gap_seconds, is_required=False)
        )
        if isinstance(intent, Intent) and intent.kind == IntentKind.STOP and not dialogue.is_typed:
            return Intent(IntentKind.WAIT)
        if isinstance(intent, Intent) and intent.kind in (IntentKind.WAIT, IntentKind.STOP, *accepted_kinds):
            return intent
        if not is_delivered:
            is_delivered = await dialogue.send_message(message, will_replay=True)
        elif intent is None or (isinstance(intent, Intent) and intent.kind == IntentKind.GO_ON):
            return None


@contextmanager
def abort_on_cant_tell(dialogue: DialogueManager) -> Iterator[None]:
    """Leave the block, and continue after it, if the player answers any of its prompts with `CANT_TELL`."""

    async def handle_abort(intent: Intent) -> bool:
        if intent.kind == IntentKind.CANT_TELL:
            raise NavigationInterrupt(intent)
        return False

    try:
        with dialogue.enter_subdialogue(intent_handler=handle_abort):
            yield
    except NavigationInterrupt as interrupt:
        if interrupt.intent.kind != IntentKind.CANT_TELL:
            raise
