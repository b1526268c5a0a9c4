"""Player name validation and default names."""

import re
import unicodedata
from collections.abc import Sequence

from voice_literature.errors import PlayerError
from voice_literature.rules.error_messages import format_clause

MAX_NAME_LENGTH = 40
LOCAL_PLAYER_NAME = "You"
DEFAULT_NAMES = (
    "Jane", "Victor", "Priya", "Thomas", "Hannah", "Oliver", "Lucy", "Benjamin",
    "Monica", "Robert", "Sophia", "William", "Natalie", "George", "Rebecca", "Douglas",
)  # fmt: skip
JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}\N{MONGOLIAN VOWEL SEPARATOR}"
"""The format characters that are part of a word's spelling, as in Persian or Sinhala."""

# After a space, another joiner or a letter below U+0590 (Latin, Greek, Cyrillic, Armenian), a
# joiner is invisible, and could only make two names that look the same.
_INVISIBLE_JOINERS = re.compile(rf"(?<![^\x00-\u058f{JOINERS}])[{JOINERS}]")


class InvalidNameError(PlayerError):
    """An unusable player name. The message is an uncapitalized clause."""


def sanitize_text(text: str) -> str:
    """Return `text` on one line, without control characters that affect a terminal or a speech engine."""
    safe_characters = (
        " " if char.isspace() else char
        for char in text
        if char.isspace() or char in JOINERS or not unicodedata.category(char).startswith("C")
    )
    visible_text = _INVISIBLE_JOINERS.sub("", "".join(safe_characters))
    return " ".join(unicodedata.normalize("NFC", visible_text).split())


def validate_name(text: str) -> str:
    """Return `text` sanitized. Raises `InvalidNameError` if it is too long or has no letter or digit."""
    name = sanitize_text(text[: 4 * MAX_NAME_LENGTH])
    if len(name) > MAX_NAME_LENGTH:
        raise InvalidNameError(format_clause("name.too_long", most=MAX_NAME_LENGTH))
    if not any(char.isalnum() for char in name):
        raise InvalidNameError(format_clause("name.no_letter"))
    return name


def validate_names(texts: Sequence[str]) -> tuple[str, ...]:
    """Validate each of `texts`. Raises `InvalidNameError` also for a case-insensitive duplicate."""
    names = tuple(validate_name(text) for text in texts)
    folded = [name.casefold() for name in names]
    for name in names:
        if folded.count(name.casefold()) > 1:
            raise InvalidNameError(format_clause("name.twice", name=name))
    return names


def assign_seat_names(player_count: int, custom_names: Sequence[str] = ()) -> tuple[str, ...]:
    """Return a name for each seat: the local player, then `custom_names`, then default names."""
    used_names = {name.casefold() for name in custom_names}
    unused_defaults = [name for name in DEFAULT_NAMES if name.casefold() not in used_names]
    return validate_names([LOCAL_PLAYER_NAME, *custom_names, *unused_defaults][:player_count])
