"""Retrying failed writes, and telling the player what is saved and what is not."""

from voice_literature.app.context import AppContext
from voice_literature.nlg.messages import Message, format_list, format_phrase, format_sentence, join_messages
from voice_literature.storage.pending_writes import DataKind, get_pending_kinds, retry_writes


def describe_save(*, failing: bool) -> Message:
    return format_sentence("games.not_saved" if failing else "games.saved")


def retry_pending_writes() -> Message | None:
    """Retry every pending write. Return a message about those that succeeded, or None."""
    game_was_pending = DataKind.GAME in get_pending_kinds()
    announcements = retry_writes()
    if game_was_pending and DataKind.GAME not in get_pending_kinds():
        announcements.insert(0, describe_save(failing=False))
    return join_messages(*announcements) if announcements else None


def save_before_exit(app: AppContext) -> None:
    """Retry every pending write, and make `app.exit_notice` state the outcome."""
    saved, not_saved = describe_save(failing=False), describe_save(failing=True)
    notice, game_was_pending = app.exit_notice, DataKind.GAME in get_pending_kinds()
    announcements, pending = retry_writes(), get_pending_kinds()
    if DataKind.GAME not in pending:
        game_status = saved if game_was_pending or notice == not_saved else None
    elif notice in (saved, format_sentence("friends.host.kept")):
        game_status = format_sentence("games.earlier_not_saved")
    else:
        game_status = not_saved
    others = [format_phrase(f"games.data.{kind}") for kind in DataKind if kind in pending - {DataKind.GAME}]
    parts = (
        None if notice in (not_saved, game_status) else notice,
        game_status,
        *announcements,
        format_sentence("games.data_not_saved", data=format_list(others)) if others else None,
    )
    app.exit_notice = join_messages(*parts) if any(parts) else None
