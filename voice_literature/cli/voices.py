"""`voice-literature voices`: install or remove the natural voices."""

import argparse
import os
from pathlib import Path

from voice_literature.cli.download_prompt import add_yes_flag, confirm_download, print_message, print_progress
from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_phrase, format_sentence
from voice_literature.storage import voices
from voice_literature.storage.settings_file import SettingsFile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", help=format_phrase("voices.help.action").full)
    parser.add_argument("folder", nargs="?", help=format_phrase("voices.help.folder").full)
    add_yes_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    match arguments.action.lower():
        case "list":
            is_on = SettingsFile().load_settings()[0].natural_voices
            print_message(
                voices.check_availability() or format_sentence("voices.in_use" if is_on else "voices.not_in_use")
            )
        case "install":
            _install_voices(arguments.folder, is_confirmed=arguments.yes)
            _set_natural_voices(enabled=True)
            print_message(format_sentence("voices.in_use"))
        case "remove":
            voices.remove_voices()
            _set_natural_voices(enabled=False)
            print_message(format_sentence("voices.removed"))
        case _:
            raise PlayerError(format_sentence("voices.actions").full)
    return 0


def _install_voices(directory: str | None, *, is_confirmed: bool) -> None:
    if dependency_error := voices.check_piper():
        raise PlayerError(dependency_error.full)
    if directory:
        voices.install_voices_from(Path(os.path.expanduser(directory)))  # noqa: PTH111 - Path's can raise
    elif voices.list_missing_files():
        confirm_download(voices.format_download_offer(), is_confirmed=is_confirmed)
        voices.install_voices(print_progress)


def _set_natural_voices(*, enabled: bool) -> None:
    file = SettingsFile()
    settings, _ = file.load_settings()
    file.save_changes(settings, settings.apply_change("natural_voices", enabled))
