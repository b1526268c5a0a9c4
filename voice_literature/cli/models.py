"""`voice-literature models`: list and install speech models."""

import argparse
import os
from pathlib import Path

from voice_literature.cli.download_prompt import add_yes_flag, confirm_download, print_message, print_progress
from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_phrase, format_sentence
from voice_literature.rules.names import sanitize_text
from voice_literature.storage import models
from voice_literature.storage.files import format_path
from voice_literature.storage.models import ModelCatalogEntry, load_model_catalog
from voice_literature.storage.settings_file import SettingsFile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", help=format_phrase("models.help.action").full)
    parser.add_argument("source", nargs="?", help=format_phrase("models.help.source").full)
    add_yes_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    match arguments.action.lower():
        case "list":
            _list_models()
        case "install":
            _install_model(arguments.source, is_confirmed=arguments.yes)
        case _:
            raise PlayerError(format_sentence("models.actions").full)
    return 0


def _list_models() -> None:
    installed_paths = models.list_installed_models()
    try:
        active_path = models.find_model(None, SettingsFile().load_settings()[0].model)
    except PlayerError as error:
        active_path = None
        _print_sentence("unusable", variable=models.MODEL_VARIABLE, cause=error)
    if active_path is None:
        _print_sentence("none")
    elif active_path not in installed_paths:
        _print_sentence("named", variable=models.MODEL_VARIABLE, path=format_path(active_path))
    for path in sorted(installed_paths, key=lambda path: path != active_path):
        _print_sentence("in_use" if path == active_path else "present", name=sanitize_text(path.name))
    for entry in load_model_catalog():
        if entry.name not in (path.name for path in installed_paths):
            _print_sentence(
                "available" if entry.tried else "untried",
                language=entry.language,
                name=entry.name,
                megabytes=entry.megabytes,
                licence=entry.licence,
                short=entry.short_name,
            )
    _print_sentence("from_a_file")


def _install_model(source: str | None, *, is_confirmed: bool) -> None:
    entry = load_model_catalog()[0] if source is None else models.find_catalog_entry(source)
    path = Path(os.path.expanduser(source or ""))  # noqa: PTH111 - Path.expanduser can raise
    if source and os.path.lexists(path):
        directory = models.install_model_from(path)
    elif entry is None:
        raise PlayerError(format_sentence("models.unknown", name=sanitize_text(source or "")[:200]).full)
    elif (directory := models.get_models_directory() / entry.name) in models.list_installed_models():
        _print_sentence("already", language=entry.language)
    else:
        directory = _download_model(entry, is_confirmed=is_confirmed)
    file = SettingsFile()
    settings, _ = file.load_settings()
    if models.find_preferred_model(settings.model) != directory:
        file.save_changes(settings, settings.apply_change("model", directory.name))
    _print_sentence("ready", name=directory.name)


def _download_model(entry: ModelCatalogEntry, *, is_confirmed: bool) -> Path:
    offer = format_sentence("models.offer", language=entry.language, megabytes=entry.megabytes, site=entry.site)
    confirm_download(offer, is_confirmed=is_confirmed)
    return models.install_model(entry, print_progress)


def _print_sentence(key: str, **fields: object) -> None:
    print_message(format_sentence(f"models.{key}", **fields))
