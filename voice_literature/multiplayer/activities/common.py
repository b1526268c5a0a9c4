"""Helpers that the hosting and joining activities share."""

from functools import partial
from pathlib import Path

from voice_literature.app.coaching import record_finished_game
from voice_literature.app.saving import describe_save
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.errors import PlayerError
from voice_literature.multiplayer.lobby.client import rotate_record
from voice_literature.multiplayer.lobby.prompts import prompt_for_name, validate_own_name
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.rules.legality import IllegalMoveError
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Seat
from voice_literature.rules.names import InvalidNameError
from voice_literature.storage.files import describe_os_error, format_path
from voice_literature.storage.pending_writes import DataKind, Write, is_pending, retry_writes, submit_write
from voice_literature.storage.records import write_record
from voice_literature.storage.saved_games import get_finished_directory


async def resolve_player_name(dialogue: DialogueManager, given_name: str | None) -> str | None:
    """Return `given_name`, the saved name or a prompted one. Piped input defaults to ""."""
    if name := given_name or dialogue.settings.my_name:
        try:
            return validate_own_name(name)
        except InvalidNameError as error:
            raise PlayerError(format_sentence("friends.name.bad", cause=error).full) from None
    if not dialogue.ui.is_realtime:
        return ""
    entered_name = await prompt_for_name(dialogue)
    if entered_name and (
        save_error := dialogue.preferences.commit_settings(dialogue.settings.apply_change("my_name", entered_name))
    ):
        await dialogue.send_message(save_error)
    return entered_name


class FinishedDealStore:
    """Stores a multiplayer game's finished deals for review, and records its final result."""

    def __init__(self) -> None:
        self.match: Match | None = None
        """With this player in seat 0."""
        self._path: Path | None = None

    @property
    def is_failing(self) -> bool:
        """Whether the deals that were stored last have yet to be written."""
        return self._path is not None and is_pending(self._path)

    def save_on_request(self) -> Message:
        """Answer a guest's "save". Their own copy has only the finished deals."""
        was_failing, announcements = self.is_failing, retry_writes()
        if was_failing:
            return join_messages(describe_save(failing=self.is_failing), *announcements)
        return join_messages(format_sentence("friends.guest.saved"), *announcements)

    def save_game(self, game_id: str, seat: Seat, match: Match) -> Message | None:
        path = get_finished_directory() / f"friends-{game_id}-{seat}.json"
        try:
            self.match = rotate_record(seat, match)
        except IllegalMoveError:
            return format_sentence("friends.unturnable")
        self._path = path
        progress_message = record_finished_game(self.match) if self.match.finished else None
        try:
            submit_write(path, Write(DataKind.GAME, partial(write_record, path, self.match)))
        except OSError as error:
            return format_sentence("games.not_kept", file=format_path(path), cause=describe_os_error(error))
        return progress_message
