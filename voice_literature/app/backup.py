"""Save or import a backup from the menu."""

import tempfile
from pathlib import Path

import platformdirs

from voice_literature.app.context import AppContext
from voice_literature.dialogue.prompts import prompt_choice
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.storage.backup import FILE_PREFIX, create_backup_path, export_backup, import_backup, read_backup
from voice_literature.storage.saved_games import get_modified_time

ACTIONS = (IntentKind.EXPORT_BACKUP, IntentKind.IMPORT_BACKUP)
MAX_LISTED_FILES = 5


async def select_backup_action(app: AppContext, intent: Intent) -> Intent | None:
    options = {Intent(kind): format_phrase(f"menu.item.{kind}") for kind in ACTIONS}
    with app.dialogue.enter_activity("going_back", "menu", "always"):
        return await prompt_choice(
            app.dialogue,
            format_sentence("backup.prompt"),
            options,
            lambda reply: reply if reply.kind in ACTIONS else None,
            lists_options=True,
        )


async def save_backup(app: AppContext, intent: Intent) -> None:
    """Write a backup to the downloads directory, or in the standalone app send it as a download."""
    if app.send_download:
        with tempfile.TemporaryDirectory() as directory:
            warning = export_backup(path := create_backup_path(Path(directory)), app.dialogue.settings)
            app.send_download(path)
        message = format_sentence("backup.offered")
    else:
        warning = export_backup(create_backup_path(platformdirs.user_downloads_path()), app.dialogue.settings)
        message = format_sentence("backup.in_downloads")
    await app.dialogue.send_message(join_messages(message, warning))


async def restore_backup(app: AppContext, intent: Intent) -> None:
    """Import the file that the standalone app's picker names in `intent.text`, or one from the downloads directory."""
    dialogue = app.dialogue
    if app.is_standalone and not intent.text:
        await dialogue.send_message(format_sentence("backup.choose_file"))
    elif path := (Path(intent.text) if app.is_standalone and intent.text else await _select_downloaded_backup(app)):
        result = import_backup(read_backup(path), dialogue.settings)
        save_error = dialogue.preferences.commit_settings(result.settings)
        await dialogue.send_message(join_messages(result.format_summary(), save_error))


async def _select_downloaded_backup(app: AppContext) -> Path | None:
    paths = sorted(platformdirs.user_downloads_path().glob(f"{FILE_PREFIX}*"), key=get_modified_time, reverse=True)
    if not paths:
        await app.dialogue.send_message(format_sentence("backup.none_found"))
    if len(paths) < 2:
        return next(iter(paths), None)
    options = {path: _describe_file(path) for path in paths[:MAX_LISTED_FILES]}
    with app.dialogue.enter_activity("going_back", "menu", "always"):
        prompt = format_sentence("backup.which")
        return await prompt_choice(app.dialogue, prompt, options, lambda _: None, lists_options=True)


def _describe_file(path: Path) -> Message:
    modified = get_modified_time(path)
    month = format_phrase(f"games.month.{modified.month}")
    return format_phrase("backup.dated", day=modified.day, month=month, time=f"{modified:%H:%M}")
