"""Speech speed, and the delays between announcements."""

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.nlg.messages import Message, format_sentence

FOLLOW_UP_SECONDS = 1.5
"""Added after an answer, since one question often leads to another."""
QUICK_GAP_SECONDS = 0.3
SKIP_SPEED = 1.4


def is_step_mode(dialogue: DialogueManager) -> bool:
    """Return whether play waits for "go on" after every move."""
    pace = dialogue.settings.pace
    return dialogue.ui.is_realtime and (
        pace == "step" or (pace == "auto" and dialogue.ui.uses_screen_reader and not dialogue.display.room)
    )


def format_pause_notice(dialogue: DialogueManager, *, on_turn: bool = False) -> Message:
    """Format the reply to a pause. With `on_turn`, any move ends the pause, so it omits "go on"."""
    if on_turn:
        return format_sentence("table.paused_on_turn")
    return format_sentence("table.paused_typed" if dialogue.is_typed and dialogue.is_terminal else "table.paused")


def compute_gap_seconds(message: Message | None, dialogue: DialogueManager) -> float:
    """Return the delay after `message`."""
    gap = dialogue.settings.gap
    gap = min(gap, QUICK_GAP_SECONDS) if dialogue.settings.pace == "quick" else gap
    return gap + estimate_reading_seconds(message, dialogue)


def estimate_reading_seconds(message: Message | None, dialogue: DialogueManager) -> float:
    """Return the time to read `message` as text, which appears instantly; 0 if it is spoken."""
    if message is None or dialogue.ui.uses_synthesizer:
        return 0.0
    settings = dialogue.settings
    return 60 * len(message.get_text(settings.style).split()) / (settings.rate * message.speed)
