"""`voice-literature backup`: exports or imports games, settings and progress."""

import argparse
from pathlib import Path

from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_phrase, format_sentence, join_messages
from voice_literature.storage.backup import create_backup_path, export_backup, import_backup, read_backup
from voice_literature.storage.files import format_path
from voice_literature.storage.settings_file import SettingsFile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="export", help=format_phrase("backup.help.action").full)
    parser.add_argument("file", nargs="?", type=Path, help=format_phrase("backup.help.file").full)


def run(arguments: argparse.Namespace) -> int:
    settings_file = SettingsFile()
    settings, _ = settings_file.load_settings()
    match arguments.action.lower(), arguments.file or Path.cwd():
        case "export", path:
            path = create_backup_path(path) if path.is_dir() else path
            warning = export_backup(path, settings)
            print(join_messages(format_sentence("backup.exported", file=format_path(path)), warning).full)
        case "import", path if arguments.file:
            result = import_backup(read_backup(path), settings)
            settings_file.save_changes(settings, result.settings)
            print(result.format_summary().full)
        case _:
            raise PlayerError(format_sentence("backup.usage").full)
    return 0
