"""Messages in three styles, and the message catalog.

The catalog is in `sentences/<locale>`. An entry is a string, or a table with `full` and, where they differ, `brief`,
`braille` and `short` (braille with short card names). Its key is the file name, a dot and the entry name. `typed.toml`
rewords every entry for a player who has no microphone, and `page_variants.toml` replaces some entries on a page.
"""

import re
import sys
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache, partial
from typing import Any

from voice_literature.resources import LOCALE, get_catalog_directory, read_toml_files

SHORT_FORM = "short"


class MessageStyle(StrEnum):
    FULL = "full"
    BRIEF = "brief"
    BRAILLE = "braille"


class SoundCue(StrEnum):
    """A short sound effect. It never carries information that the text lacks."""

    TURN = "turn"
    HIT = "hit"
    MISS = "miss"
    CLAIM_WON = "claim won"
    CLAIM_LOST = "claim lost"
    LISTENING = "listening"
    NOT_UNDERSTOOD = "not understood"


@dataclass(frozen=True, slots=True)
class Message:
    """A sentence or fragment in every style. A line break in it starts a new printed line."""

    full: str
    brief: str
    braille: str
    cue: SoundCue | None = None
    seat_position: tuple[int, int] | None = None
    """The source seat's offset to the listener's left, and the seat count."""
    clears_screen: bool = False
    """It contains a new question in Classic mode, so older ones must be erased first."""
    print_only: bool = False
    """Never sent to a synthesizer or a screen reader. Used for the move log."""
    also_printed: bool = False
    """Printed even where captions are off, so that it can be copied: the join code."""
    speed: float = 1.0
    """A factor on the player's speech rate, for drills and skipping."""
    contains_question: bool = False
    """It reports an ask, so in Classic mode nothing may retain it after a later one."""
    is_public: bool = False
    """In a shared room, one device speaks it for everyone. Any other message is private there."""
    speaker: str = ""
    """The name of the player whose move it reports."""
    short: str | None = None
    """The braille text with short card names, if it names a card."""
    typed: Message | None = None
    """The variant for a player who has no microphone, if it differs."""
    page: Message | None = None
    """The variant for a page, with its own `typed`, if either differs."""

    @staticmethod
    def from_text(text: str) -> Message:
        return Message(text, text, text)

    def get_text(self, style: MessageStyle) -> str:
        return {MessageStyle.FULL: self.full, MessageStyle.BRIEF: self.brief, MessageStyle.BRAILLE: self.braille}[style]

    def attach_cue(self, cue: SoundCue | None) -> Message:
        return replace(self, cue=cue)

    def to_capitalized(self) -> Message:
        return self.map_texts(_to_capitalized)

    def to_brief_style(self) -> Message:
        """Return a copy that gives its brief text in the full style too, in every variant."""
        typed = self.typed and self.typed.to_brief_style()
        page = self.page and self.page.to_brief_style()
        return replace(self, full=self.brief, typed=typed, page=page)

    def map_texts(self, transform: Callable[[str], str]) -> Message:
        """Return a copy with `transform` applied to the text of every style and variant."""
        full, brief, braille = (transform(self.get_text(style)) for style in MessageStyle)
        typed = self.typed and self.typed.map_texts(transform)
        page = self.page and self.page.map_texts(transform)
        short = self.short and transform(self.short)
        return replace(self, full=full, brief=brief, braille=braille, short=short, typed=typed, page=page)

    def to_typed_variant(self) -> Message:
        """Return the variant that never tells the player to speak. On a page, call `to_page_variant` first."""
        return self._replace_texts(self.typed) if self.typed else self

    def to_page_variant(self) -> Message:
        """Return the variant that names buttons instead of a terminal's keys."""
        return self._replace_texts(self.page) if self.page else self

    def _replace_texts(self, variant: Message) -> Message:
        full, brief, braille = (variant.get_text(style) for style in MessageStyle)
        texts = replace(self, full=full, brief=brief, braille=braille, short=variant.short)
        return replace(texts, typed=variant.typed, page=None)


def format_device_error(key: str) -> Message:
    """Return the `devices.toml` message `key`, with its remedy for the current platform."""
    system = sys.platform if sys.platform in ("darwin", "win32") else "linux"
    return format_sentence(f"devices.{key}.{system}")


def format_phrase(key: str, /, **fields: object) -> Message:
    """Format the catalog entry `key` with `fields`. A `Message` field is rendered in each style."""
    entry = _load_catalog()[key]
    parts = {name: value for name, value in fields.items() if isinstance(value, Message)}

    def fill_template(form: str, template: str, *texts: str) -> str:
        return template.format_map(fields | dict(zip(parts, texts, strict=True)))

    return _combine_messages(fill_template, [entry, *parts.values()])


def format_sentence(key: str, /, **fields: object) -> Message:
    """Like `format_phrase`, with the first letter capitalized."""
    return format_phrase(key, **fields).to_capitalized()


def select_plural_key(key: str, count: int) -> str:
    """Return the key of the form of `key` for `count`: `key`, a dot and a CLDR plural category."""
    rules = _load_plural_rules()
    return f"{key}.{next((category for category in rules if re.fullmatch(rules[category], str(count))), 'other')}"


def join_messages(*parts: Message | None, separator: str = " ") -> Message:
    """Join `parts`, skipping None. The result has the first part's seat position and the first cue.

    In braille each part is on its own line, unless `separator` is more than a space.
    """
    present = [part for part in parts if part is not None]

    def join_texts(form: str, *texts: str) -> str:
        is_multiline = form in (MessageStyle.BRAILLE, SHORT_FORM) and separator == " "
        return ("\n" if is_multiline else separator).join(filter(None, texts))

    return replace(
        _combine_messages(join_texts, present),
        cue=next((part.cue for part in present if part.cue), None),
        seat_position=present[0].seat_position if present else None,
        speaker=present[0].speaker if present else "",
        clears_screen=any(part.clears_screen for part in present),
        also_printed=any(part.also_printed for part in present),
    )


def format_list(items: Iterable[Message], conjunction: str = "and") -> Message:
    """Join `items`, at least one, as "two, three and five", or with another `conjunction`."""
    *leading_items, last_item = items
    if not leading_items:
        return last_item
    return format_phrase(f"words.{conjunction}", most=join_messages(*leading_items, separator=", "), last=last_item)


def has_catalog_entry(key: str) -> bool:
    return key in _load_catalog()


def _to_capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def _combine_messages(combine: Callable[..., str], parts: list[Message]) -> Message:
    """Return a message whose text in each form is `combine(form, *texts of parts)`."""
    full, brief, braille = (combine(style, *(p.get_text(style) for p in parts)) for style in MessageStyle)
    short = typed = page = None
    if any(part.short is not None for part in parts):
        short = combine(SHORT_FORM, *(p.braille if p.short is None else p.short for p in parts))
    if any(part.typed for part in parts):
        typed = _combine_messages(combine, [replace(part.to_typed_variant(), page=None) for part in parts])
    if any(part.page for part in parts):
        page = _combine_messages(combine, [part.to_page_variant() for part in parts])
    contains_question = any(part.contains_question for part in parts)
    return Message(full, brief, braille, contains_question=contains_question, short=short, typed=typed, page=page)


@cache
def _load_catalog(locale: str = LOCALE) -> dict[str, Message]:
    """Return each catalog entry, by key, as a message of unformatted templates."""
    tables = read_toml_files(get_catalog_directory(locale))
    del tables["plurals"]
    rewordings, page_entries = tables.pop("typed"), dict(_iter_entries(tables.pop("page_variants")))
    reword_for_terminal, reword_for_page = (
        _compile_rewording(rewordings["everywhere"] | rewordings[name]) for name in ("terminal", "page")
    )
    catalog = {}
    for key, entry in _iter_entries(tables):
        message = _build_template(entry, reword_for_terminal)
        page = _build_template(page_entries.get(key, entry), reword_for_page)
        catalog[key] = message if page == message else replace(message, page=page)
    return catalog


def _iter_entries(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Mapping[str, str]]]:
    """Yield the dotted key and the forms of each entry in the nested `table`."""
    for name, entry in table.items():
        if isinstance(entry, str):
            yield prefix + name, {MessageStyle.FULL: entry}
        elif MessageStyle.FULL in entry:
            yield prefix + name, entry
        else:
            yield from _iter_entries(entry, f"{prefix}{name}.")


def _compile_rewording(phrases: Mapping[str, str]) -> Callable[[str], str]:
    """Return a function that replaces each key of `phrases`, capitalized or not, by its value."""
    replacements = {_to_capitalized(old): _to_capitalized(new) for old, new in phrases.items()} | dict(phrases)
    longest_first = "|".join(map(re.escape, sorted(replacements, key=len, reverse=True)))
    return partial(re.compile(rf"\b(?:{longest_first})(?!\w)").sub, lambda match: replacements[match[0]])


@cache
def _load_plural_rules(locale: str = LOCALE) -> dict[str, str]:
    return tomllib.loads((get_catalog_directory(locale) / "plurals.toml").read_text(encoding="utf-8"))


def _build_template(entry: Mapping[str, str], reword: Callable[[str], str] | None = None) -> Message:
    """`reword` produces the `typed` variant."""
    typed_entry = {form: reword(text) for form, text in entry.items()} if reword else entry
    typed = _build_template(typed_entry) if typed_entry != entry else None
    brief = entry.get(MessageStyle.BRIEF, entry[MessageStyle.FULL])
    braille = entry.get(MessageStyle.BRAILLE, brief)
    return Message(entry[MessageStyle.FULL], brief, braille, short=entry.get(SHORT_FORM), typed=typed)
