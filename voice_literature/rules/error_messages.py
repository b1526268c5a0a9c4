"""Rule error messages, read from the message catalog without importing `nlg`."""

import tomllib
from functools import cache
from typing import Any

from voice_literature.resources import get_catalog_directory


def format_clause(key: str, /, **fields: object) -> str:
    """Return the catalog entry `key`, such as `name.too_long`, formatted with `fields`."""
    section, name = key.split(".")
    return str(_load_sections()[section][name]).format_map(fields)


@cache
def _load_sections() -> dict[str, Any]:
    path = get_catalog_directory() / "error_clauses.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))
