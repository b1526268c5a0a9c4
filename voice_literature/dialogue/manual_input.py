"""The queue of typed lines, button presses and navigation keys that the dialogue has not received."""

from collections import deque
from collections.abc import Callable

from voice_literature.dialogue.events import (
    MAX_QUEUED_INPUTS,
    ButtonPressed,
    CompositionChanged,
    DisplayDetached,
    FocusMoved,
    HoldChanged,
    InputEnded,
    ManualInput,
    SessionEvent,
    TextEntered,
    TextTooLong,
)
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Decision, Hearing
from voice_literature.nlu.understanding import understand_typed


class ManualInputQueue:
    """Calls `on_consumed` after each input leaves the queue."""

    def __init__(self, on_consumed: Callable[[], None]) -> None:
        self.is_composing = False
        self.is_held = False
        self.is_end_of_file = False
        self._inputs: deque[ManualInput] = deque()
        self._on_consumed = on_consumed

    @property
    def next_input(self) -> ManualInput | None:
        return self._inputs[0] if self._inputs else None

    def apply_event(self, event: SessionEvent) -> None:
        match event:
            case _ if isinstance(event, ManualInput):
                self.is_composing = False
                if len(self._inputs) < MAX_QUEUED_INPUTS:
                    self._inputs.append(event)
            case CompositionChanged(is_composing):
                self.is_composing = is_composing
            case HoldChanged(is_held):
                self.is_held = is_held
            case InputEnded():
                self.is_end_of_file = True
            case DisplayDetached():
                self.is_composing = self.is_held = False
                self._inputs.clear()

    def parse_next_input(self, context: Context) -> Hearing | FocusMoved | TextTooLong | None:
        """Return the meaning of `next_input` in `context`, without consuming it. Enter alone is `go_on`."""
        match event := self.next_input:
            case TextEntered(text):
                return understand_typed(text, context) if text else Hearing.from_key_press(IntentKind.GO_ON)
            case ButtonPressed(intent):
                return Hearing("", intent, Decision.ACT, typed=True)
            case _:
                return event

    def consume_input(self) -> None:
        self._inputs.popleft()
        self._on_consumed()

    def consume_empty_line(self) -> bool:
        """Consume `next_input` if it is Enter alone, and return whether it was."""
        if is_empty := self.next_input == TextEntered(""):
            self.consume_input()
        return is_empty
