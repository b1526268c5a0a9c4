"""A line editor with no I/O, and the parser of terminal input sequences into its key names."""

import re
import unicodedata
from collections.abc import Callable

from voice_literature.dialogue.events import (
    MAX_LINE_LENGTH,
    CompositionChanged,
    InputEnded,
    PushToSpeakPressed,
    SessionEvent,
    create_text_event,
)
from voice_literature.rules.names import JOINERS

_KEY_PATTERN = re.compile(r"\x1b\[\[.|\x1b\[[0-?]*[ -/]*[@-~]?|\x1bO.|\x1b[ -~]|\r\n|.", re.DOTALL)
_INCOMPLETE_SEQUENCE = re.compile(r"\x1b(\[\[|\[[0-?]*[ -/]*|O)?\Z")
_ENTER = ("\r\n", "\r", "\n", "\x1bOM")


BACKSPACE = "c-h"


class LineEditor:
    """Converts keys to events.

    The caret is moved only by printing characters and backspaces, which every screen reader tracks.
    """

    def __init__(self, post: Callable[[SessionEvent], None], echo: Callable[[str], None]) -> None:
        self._post = post
        self._echo = echo
        self.text = ""
        self._caret = 0

    @property
    def redraw_text(self) -> str:
        """Output that reproduces the current line and caret on a new row."""
        return self.text + "\b" * _count_columns(self.text[self._caret :])

    def handle_key(self, key: str) -> None:
        """Process `key`, a name from `parse_key_names`."""
        key = " " if key == "c-i" and self.text else key
        if key == "enter":
            self._submit_line()
        elif key == "c-d" and not self.text:
            self._post(InputEnded())
        elif key == " " and not self.text:
            self._post(PushToSpeakPressed())
        else:
            self._update_text(*_apply_key(self.text[: self._caret], self.text[self._caret :], key))

    def set_text(self, line: str) -> None:
        self._update_text(line, "")

    def _submit_line(self) -> None:
        text, self.text, self._caret = self.text, "", 0
        # A bare Enter leaves no blank line for a screen reader to announce.
        if text:
            self._echo("\n")
        self._post(create_text_event(text))

    def _update_text(self, before: str, after: str) -> None:
        old, old_caret = self.text, self._caret
        self.text, self._caret = before + after, len(before)
        if echo := _render_diff(old, old_caret, self.text, self._caret):
            self._echo(echo)
        if bool(old) != bool(self.text):
            self._post(CompositionChanged(bool(self.text)))


def _apply_key(before: str, after: str, key: str) -> tuple[str, str]:
    """Return the text before and after the caret once `key` is applied."""
    if len(key) == 1:
        return (before + key if len(before + after) <= MAX_LINE_LENGTH else before), after
    word_start = before.rstrip().rfind(" ") + 1
    edits = {
        BACKSPACE: (before[:-1], after),
        "delete": (before, after[1:]),
        "c-w": (before[:word_start], after),
        "c-u": ("", ""),
        "escape": ("", ""),
        "left": (before[:-1], before[-1:] + after),
        "right": (before + after[:1], after[1:]),
        "home": ("", before + after),
        "end": (before + after, ""),
    }
    # A Mac's keyboard has no Home or End.
    return edits.get({"c-a": "home", "c-e": "end"}.get(key, key), (before, after))


def _render_diff(old: str, old_caret: int, new: str, caret: int) -> str:
    """Return the output that turns `old` with `old_caret` into `new` with `caret`."""
    if old == new:
        return _render_caret_move(old, old_caret, caret)
    pairs = enumerate(zip(old, new, strict=False))
    prefix_length = next(
        (index for index, (old_char, new_char) in pairs if old_char != new_char), min(len(old), len(new))
    )
    if prefix_length == len(new):
        erase_output = _render_caret_move(old, old_caret, len(old)) + "\b \b" * _count_columns(old[prefix_length:])
        return erase_output + _render_caret_move(new, prefix_length, caret)
    padding = max(_count_columns(old) - _count_columns(new), 0)
    backspaces = "\b" * (padding + _count_columns(new[caret:]))
    return _render_caret_move(old, old_caret, prefix_length) + new[prefix_length:] + " " * padding + backspaces


def _render_caret_move(line: str, start: int, end: int) -> str:
    return line[start:end] + "\b" * _count_columns(line[end:start])


def _count_columns(text: str) -> int:
    return sum(
        2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in text
        if unicodedata.category(char) not in ("Mn", "Me", "Cf")
    )


def parse_key_names(raw_input: str) -> list[str]:
    """Map printable characters to themselves and other keys to prompt_toolkit names (`up`, `c-w`).

    Every encoding of Enter gives `enter`. Unknown sequences and Alt combinations are dropped.
    """
    return [name for key in _KEY_PATTERN.findall(raw_input) if (name := _get_key_name(key))]


def has_incomplete_sequence(raw_input: str) -> bool:
    """Return whether `raw_input` ends in Escape or a partial escape sequence."""
    return _INCOMPLETE_SEQUENCE.search(raw_input) is not None


def _get_key_name(key: str) -> str | None:
    if key.isprintable() or key in JOINERS:
        return key
    if key in _ENTER:
        return "enter"
    # Imported lazily: prompt_toolkit takes 0.1 s to load, which startup and pipes avoid.
    from prompt_toolkit.input.ansi_escape_sequences import ANSI_SEQUENCES

    mapped_key = ANSI_SEQUENCES.get(key)
    return None if mapped_key is None or isinstance(mapped_key, tuple) else mapped_key.value
