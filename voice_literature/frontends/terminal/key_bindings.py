"""Maps keys to line editing, commands, selection and history recall."""

from collections.abc import Callable
from dataclasses import replace

from voice_literature.dialogue.display import DisplayState
from voice_literature.dialogue.events import ButtonPressed, CompositionChanged, FocusMoved, SessionEvent, TextEntered
from voice_literature.frontends.terminal.history import TerminalHistory
from voice_literature.frontends.terminal.line_editor import BACKSPACE, LineEditor
from voice_literature.frontends.terminal.selection import NAVIGATION_KEYS, SelectableItem, SelectionCursor
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Intent
from voice_literature.nlu.understanding import understand_typed

SHORTCUT_DELAY_SECONDS = 0.25
"""A letter acts as a shortcut unless another key follows within this time, as in `hannah 9s`."""
MAX_DIGIT_OPTIONS = 9
_FREE_TEXT_PROBE = "zqxv"
"""Parses only in contexts that accept free text, such as a name or a join code."""


class KeyBindings:
    """Key state machine without I/O. Call `flush_pending_key` after `SHORTCUT_DELAY_SECONDS`.

    Emits line-editor events, `ButtonPressed` for a selection, and `FocusMoved` for transient feedback.
    """

    def __init__(self, post: Callable[[SessionEvent], None], echo: Callable[[str], None]) -> None:
        self.context = Context()
        self.shortcuts_enabled = False
        self.should_speak_recalled_lines = False
        """No screen reader will read out a line that is recalled."""
        self.pending_key = ""
        self.editor = LineEditor(self._on_editor_event, echo)
        self.history = TerminalHistory()
        self._post = post
        self._cursor = SelectionCursor()
        self._display = DisplayState()
        self._line_is_open = False
        self._confirmation: SelectableItem | None = None

    @property
    def is_editing(self) -> bool:
        return bool(self.editor.text or self.pending_key or self._line_is_open)

    def update_display(self, display: DisplayState) -> None:
        self._display = display
        self._cursor.update_display(display)
        self.history.update_display(display)

    def on_message_sent(self, message: Message) -> None:
        """Record `message` and deactivate the selection, so that Enter stops or continues instead."""
        self._cursor.is_active, self._confirmation = False, None
        self.history.record_output(message)

    def should_flush_before(self, key: str) -> bool:
        """Return whether `pending_key` acts as a shortcut before `key`, instead of starting a line."""
        if key == "enter":
            return bool(self.pending_key) and self._is_selection_shortcut(self.pending_key.casefold())
        return bool(self.pending_key) and len(key) > 1 and key != BACKSPACE

    def handle_key(self, key: str) -> None:
        """Process `key`, a name from `parse_key_names`."""
        confirmation = self._confirmation
        if not (self.is_editing or (len(key) == 1 and key.isalpha())):
            self._confirmation = None
        if self.pending_key:
            self.editor.set_text(self.pending_key)
            self.pending_key, self._cursor.is_active = "", False
        if key == "f1":
            self._submit_intent(Intent(IntentKind.HELP))
        elif self.is_editing or key in ("c-p", "c-n"):
            self._handle_edit_key(key)
        elif key == "enter":
            self._handle_enter(confirmation or self._cursor.selected_item)
        elif key == "escape":
            self._handle_escape(confirmation)
        elif key in NAVIGATION_KEYS:
            self._handle_arrow(key)
        elif key in ("pageup", "[", "pagedown", "]"):
            self._announce_history_answer(backward=key in ("pageup", "["))
        elif key == "/":
            self._line_is_open, self._cursor.is_active = True, False
            self._announce_label(format_sentence("console.line"))
        elif len(key) == 1 and (self._is_selection_shortcut(key.casefold()) or self._parse_shortcut(key)):
            self.pending_key = key
        else:
            self._handle_edit_key(key)

    def flush_pending_key(self) -> None:
        key, self.pending_key = self.pending_key.casefold(), ""
        if self._is_selection_shortcut(key):
            self._announce_label(self._cursor.select_by_letter(key))
        elif self._parse_shortcut(key) == Intent(IntentKind.QUIT):
            self._request_confirmation(SelectableItem(format_sentence("console.quit"), Intent(IntentKind.QUIT)))
        else:
            self._on_editor_event(TextEntered(key))

    def _on_editor_event(self, event: SessionEvent) -> None:
        """Forward `event`. Yes or no resolves a pending exit confirmation; any other line cancels it."""
        confirmation = self._confirmation
        if confirmation and confirmation.intent and isinstance(event, TextEntered):
            hearing = understand_typed(event.text, self.context)
            self._confirmation, reply = None, hearing.intent
            if reply == Intent(IntentKind.YES) and not hearing.doubtful:
                return self._submit_intent(confirmation.intent)
            if reply in (Intent(IntentKind.NO), Intent(IntentKind.CANCEL)):
                return self._announce_label(format_sentence("console.back"))
        return self._post(CompositionChanged(self.is_editing) if isinstance(event, CompositionChanged) else event)

    def _is_selection_shortcut(self, letter: str) -> bool:
        if not (self.shortcuts_enabled or self._cursor.is_active) or not self._cursor.find_options_by_prefix(letter):
            return False
        command = self._parse_shortcut(letter)
        return not (self._is_free_text_context() or (command and self._cursor.has_option(command)))

    def _parse_shortcut(self, key: str) -> Intent | None:
        """Return the intent of `key` as a shortcut in the current context, parsed like a typed line."""
        if not self.shortcuts_enabled or key.isspace():
            return None
        hearing = understand_typed(key, self.context)
        if (intent := hearing.intent) is None or hearing.doubtful or self._is_free_text_context():
            return None
        if key.isdigit():
            return intent if 0 < len(self._display.options) <= MAX_DIGIT_OPTIONS else None
        return intent if replace(intent, value=None, option=None) == Intent(intent.kind) else None

    def _is_free_text_context(self) -> bool:
        intent = understand_typed(_FREE_TEXT_PROBE, self.context).intent
        return intent is not None and intent.text is not None

    def _handle_edit_key(self, key: str) -> None:
        if key in ("up", "c-p", "down", "c-n"):
            self._load_history_line(backward=key in ("up", "c-p"))
        else:
            self.editor.handle_key(key)
        if key in ("enter", "escape"):
            self._line_is_open = False
        if self.editor.text:
            self._cursor.is_active = False
        else:
            self.history.lines.reset_cursor()

    def _load_history_line(self, *, backward: bool) -> None:
        lines = self.history.lines
        line = lines.move_back() if backward else lines.move_forward()
        if line or not backward:
            self.editor.set_text(line or "")
        if line and self.should_speak_recalled_lines:
            self._announce_label(Message.from_text(line))

    def _announce_history_answer(self, *, backward: bool) -> None:
        answers, self._cursor.is_active = self.history.answers, False
        message = answers.move_back() if backward else answers.move_forward()
        self._announce_label(message or format_sentence("console.no_earlier" if backward else "console.no_later"))

    def _handle_arrow(self, key: str) -> None:
        is_browsing = self.shortcuts_enabled or self._cursor.is_active or self._cursor.has_options
        if key == "up" and self.history.lines and not is_browsing:
            self._handle_edit_key(key)
        else:
            self._announce_label(self._cursor.move_selection(key))

    def _handle_enter(self, item: SelectableItem | None) -> None:
        if item and item.intent:
            self._submit_intent(item.intent)
        elif item and (label := self._cursor.select_first_action()):
            self._announce_label(label)
        else:
            self._cursor.is_active = False
            self.editor.handle_key("enter")

    def _handle_escape(self, confirmation: SelectableItem | None) -> None:
        if confirmation or (self._cursor.is_active and self._cursor.in_hand):
            self._cursor.is_active = False
            self._announce_label(format_sentence("console.back"))
        elif self._display.snapshot and not self._display.prompt:
            self._request_confirmation(SelectableItem(format_sentence("console.leave"), Intent(IntentKind.MENU)))
        else:
            self._submit_intent(Intent(IntentKind.CANCEL))

    def _request_confirmation(self, confirmation: SelectableItem) -> None:
        """Require confirmation, so that one stray key cannot end a multiplayer game."""
        self._confirmation, self._cursor.is_active = confirmation, False
        self._announce_label(confirmation.label)

    def _submit_intent(self, intent: Intent) -> None:
        self._cursor.is_active = False
        self._post(ButtonPressed(intent))

    def _announce_label(self, label: Message | None) -> None:
        if label:
            self._post(FocusMoved(label))
