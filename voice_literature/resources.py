"""Locate the packaged data files."""

import tomllib
from pathlib import Path
from typing import Any

PACKAGE_DIRECTORY = Path(__file__).parent
LOCALE = "en"
"""The CLDR locale whose grammar, message catalog and number words the process uses."""
WORKER_FLAG = "--speech-worker"
"""A frozen bundle has no interpreter to spawn, so its executable takes this flag and a worker name."""


def get_resource_directory(name: str) -> Path:
    """Return `grammars` or `models`: inside the package in a wheel, beside it in a checkout."""
    packaged = PACKAGE_DIRECTORY / "data" / name
    return packaged if packaged.is_dir() else PACKAGE_DIRECTORY.parent / name


def read_toml_files(directory: Path) -> dict[str, dict[str, Any]]:
    """Parse every TOML file in `directory`, keyed by file stem."""
    return {path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(directory.glob("*.toml"))}


def get_catalog_directory(locale: str = LOCALE) -> Path:
    """Return the directory of the message catalog of `locale`."""
    return PACKAGE_DIRECTORY / "nlg" / "sentences" / locale


def get_grammar_directory(locale: str = LOCALE) -> Path:
    """Return the directory of the grammar of `locale`."""
    return get_resource_directory("grammars") / locale
