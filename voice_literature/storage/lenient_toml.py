"""Parses TOML one entry at a time, so that a syntax error affects only its own line."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

_MAX_VALUE_LINES = 40
_HEADING = re.compile(r"\s*\[+([^\[\]]*)\]+\s*(#.*)?")
_ASSIGNMENT = re.compile(r"\s*(?P<key>\w[\w .-]*)[=:](?P<value>[^#]*)(?P<comment>#.*)?")
_QUOTES = "\"'\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}"
_LENIENT_VALUE = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]|([^{_QUOTES}\[\]{{}}]+)")


@dataclass(frozen=True, slots=True)
class TomlEntry:
    start: int
    """The zero-based index of its first line."""
    end: int
    table: str
    key: str | None
    """None for a line that is not an assignment."""
    value: object
    """None if it cannot be parsed."""


def iter_entries(lines: Sequence[str]) -> Iterator[TomlEntry]:
    table, start = "", 0
    while start < len(lines):
        end, parsed = _parse_statement(lines, start)
        if heading := _HEADING.fullmatch(lines[start]):
            table = heading[1].strip().lower()
        elif parsed is None:
            yield TomlEntry(start, end, table, *_parse_leniently(lines[start]))
        else:
            for key, value in _flatten_table(parsed):
                yield TomlEntry(start, end, table, key, value)
        start = end


def parse_table_header(line: str) -> str | None:
    heading = _HEADING.fullmatch(line)
    return heading[1].strip().lower() if heading else None


def format_assignment(key: str, value: object) -> str:
    return tomlkit.dumps({key: value}).rstrip("\n")


def replace_value(lines: Sequence[str], key: str, value: object) -> list[str]:
    """Return one entry's `lines` with a new `value` and the same comment."""
    try:
        document = tomlkit.parse("\n".join(lines))
    except TOMLKitError:
        lenient_match = _ASSIGNMENT.fullmatch(lines[0])
        comment = lenient_match["comment"] if lenient_match else None
        return [format_assignment(key, value) + (f" {comment}" if comment else "")]
    container: Any = document
    while isinstance(inner := container[next(iter(container))], dict):
        container = inner
    container[next((name for name in container if name.lower() == key.lower()), key)] = value
    return document.as_string().split("\n")


def _parse_statement(lines: Sequence[str], start: int) -> tuple[int, dict[str, Any] | None]:
    """Return the end index of the statement at `start`, and its data if it is valid TOML."""
    can_continue = any(opening in lines[start] for opening in ("[", '"""', "'''"))
    last = min(len(lines), start + (_MAX_VALUE_LINES if can_continue else 1))
    for end in range(start + 1, last + 1):
        try:
            return end, tomllib.loads("\n".join(lines[start:end]))
        except (ValueError, RecursionError) as error:
            if "end of document" not in str(error):
                break
    return start + 1, None


def _flatten_table(table: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        yield from _flatten_table(value) if isinstance(value, dict) else [(key, value)]


def _parse_leniently(line: str) -> tuple[str | None, str | None]:
    """Parse a line that is invalid TOML but unambiguous, such as `Mono = ON` or `style = brief`."""
    parts = _ASSIGNMENT.fullmatch(line)
    if parts is None:
        return None, None
    value = _LENIENT_VALUE.fullmatch(parts["value"].strip())
    return parts["key"].strip(), (value[1] or value[2] or "") if value else None
