"""The backup file, which carries games, settings, progress and the rating between devices.

An import merges: it removes nothing from this device, and importing a file twice changes nothing.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from voice_literature.errors import PlayerError
from voice_literature.game.rating import Rating
from voice_literature.nlg.messages import (
    Message,
    format_list,
    format_phrase,
    format_sentence,
    join_messages,
    select_plural_key,
)
from voice_literature.rules.match import Match
from voice_literature.rules.record import NewerRecordError, parse_match, serialize_match
from voice_literature.settings.schema import Settings
from voice_literature.storage import progress_schema
from voice_literature.storage.exports import export_text
from voice_literature.storage.files import UnreadableFileError, describe_os_error, format_path, read_text
from voice_literature.storage.progress import ProgressStore
from voice_literature.storage.progress_database import open_transaction
from voice_literature.storage.progress_merge import ProgressDump, Tables, dump_progress, merge_progress, validate_dump
from voice_literature.storage.rating import RatingFile, StoredRating
from voice_literature.storage.records import RecordFileError, read_record, write_record
from voice_literature.storage.saved_games import (
    SavedGame,
    get_finished_directory,
    get_games_directory,
    list_finished_games,
    list_unfinished_games,
)
from voice_literature.storage.settings_file import ALL_NAMES, to_toml_value

VERSION = 1
MAX_BYTES = 50_000_000
"""About seven thousand deals."""
FILE_PREFIX = "voice-literature-backup"
DEVICE_SETTINGS = frozenset(
    ("output", "listening", "headphones", "microphone", "speaker", "voice", "model", "natural_voices")
)
"""These describe one device's hardware and software, so a backup omits them."""
_BRANCH_SEPARATOR = "~"
"""Precedes the suffix of a game that was continued differently on two devices."""


class _Header(msgspec.Struct):
    format: Literal["voice-literature-backup"]
    version: int


class _StoredGame(msgspec.Struct):
    name: Annotated[str, msgspec.Meta(max_length=255)]
    modified: Annotated[float, msgspec.Meta(ge=0, le=2**32)]
    """Seconds since the epoch. Saved games are listed in this order."""
    record: dict[str, Any]


class _StoredBackup(_Header):
    games: list[_StoredGame]
    settings: dict[str, Any]
    """Only the values that differ from the defaults."""
    progress: ProgressDump
    rating: StoredRating


@dataclass(frozen=True, slots=True)
class Backup:
    """The validated content of a backup file."""

    games: list[tuple[_StoredGame, Match]]
    settings: Settings
    progress: Tables
    rating: Rating


@dataclass(slots=True)
class ImportResult:
    settings: Settings
    """The merged settings, which the caller applies and saves."""
    game_count: int = 0
    changed_kinds: list[str] = field(default_factory=list)
    conflicting_settings: list[str] = field(default_factory=list)

    def format_summary(self) -> Message:
        parts = [format_phrase(f"backup.part.{kind}") for kind in self.changed_kinds]
        if self.game_count:
            key = select_plural_key("backup.part.games", self.game_count)
            parts.insert(0, format_phrase(key, count=self.game_count))
        summary = format_sentence("backup.imported", parts=format_list(parts)) if parts else None
        names = [Message.from_text(name.replace("_", " ")) for name in self.conflicting_settings]
        return join_messages(
            summary or format_sentence("backup.nothing_new"),
            format_sentence("backup.kept_settings", names=format_list(names)) if names else None,
        )


def create_backup_path(directory: Path) -> Path:
    return directory / f"{FILE_PREFIX}-{datetime.now():%Y-%m-%d-%H%M%S}.json"


def export_backup(path: Path, settings: Settings) -> Message | None:
    """Write a backup to `path`. Return a warning if a damaged game was left out. Raises `PlayerError`."""
    games, skipped_count = [], 0
    for game_path in (*list_unfinished_games(), *list_finished_games()):
        try:
            record = serialize_match(read_record(game_path))
            games.append(_StoredGame(game_path.stem, game_path.stat().st_mtime, record))
        except RecordFileError, OSError:
            skipped_count += 1
    with open_transaction(ProgressStore().path) as database:
        progress = dump_progress(database)
    values = {name: to_toml_value(name, settings) for name in _list_customized_names(settings)}
    rating = StoredRating.from_rating(RatingFile().load_rating())
    backup = _StoredBackup("voice-literature-backup", VERSION, games, values, progress, rating)
    export_text(path, msgspec.json.encode(backup).decode() + "\n")
    return format_sentence("backup.skipped", count=skipped_count) if skipped_count else None


def read_backup(path: Path) -> Backup:
    """Read and validate the whole file, so that a bad one changes nothing. Raises `PlayerError`."""
    try:
        text = read_text(path, MAX_BYTES)
        if msgspec.json.decode(text, type=_Header).version > VERSION:
            raise NewerRecordError("")
        stored = msgspec.json.decode(text, type=_StoredBackup)
        if stored.progress.schema_version > progress_schema.VERSION:
            raise NewerRecordError("")
        games = [(game, parse_match(game.record)) for game in stored.games]
        return Backup(
            games, _parse_settings(stored.settings), validate_dump(stored.progress), stored.rating.to_rating()
        )
    except UnreadableFileError as error:
        raise PlayerError(format_sentence("backup.bad.unreadable", file=format_path(path), cause=error).full) from None
    except NewerRecordError:
        key = "newer"
    except PlayerError, ValueError, RecursionError:
        key = "damaged" if FILE_PREFIX in text[:200] else "not_a_backup"
    raise PlayerError(format_sentence(f"backup.bad.{key}", file=format_path(path)).full)


def import_backup(backup: Backup, settings: Settings) -> ImportResult:
    """Merge `backup` into this device's files and into `settings`. Raises `PlayerError`, and can then be repeated."""
    result = _merge_settings(settings, backup.settings)
    try:
        result.game_count = sum(_import_game(game, match) for game, match in backup.games)
    except OSError as error:
        raise PlayerError(format_sentence("backup.unwritable", cause=describe_os_error(error)).full) from None
    with open_transaction(ProgressStore().path) as database:
        local_ids, incoming_ids = (_get_game_ids(t) for t in (dump_progress(database).tables, backup.progress))
        before, after = RatingFile().update(lambda rating: rating.merge(backup.rating, local_ids, incoming_ids))
        has_new_progress = merge_progress(database, backup.progress)
    result.changed_kinds += ["progress"] * has_new_progress + ["rating"] * (before != after)
    return result


def _get_game_ids(tables: Tables) -> set[str]:
    return {row["game"] for row in tables["games"]}


def _list_customized_names(settings: Settings) -> list[str]:
    return [name for name in ALL_NAMES if name not in DEVICE_SETTINGS and settings.get(name) != Settings().get(name)]


def _parse_settings(values: dict[str, Any]) -> Settings:
    """Apply `values` in the order of `ALL_NAMES`. A name from a later release is ignored."""
    settings = Settings()
    for name in ALL_NAMES:
        if name in values:
            settings = settings.apply_change(name, values[name])
    return settings


def _merge_settings(local: Settings, incoming: Settings) -> ImportResult:
    """Adopt each incoming value where `local` has the default. Where both are customized, `local` wins."""
    result, local_names = ImportResult(local), _list_customized_names(local)
    for name in _list_customized_names(incoming):
        if name not in local_names:
            result.settings = result.settings.apply_change(name, to_toml_value(name, incoming))
        elif local.get(name) != incoming.get(name):
            result.conflicting_settings.append(name)
    # Changing a team's level clears the levels of its bots.
    if local.bot_levels:
        result.settings = result.settings.apply_change("bot_levels", list(local.bot_levels))
    result.changed_kinds += ["settings"] * (result.settings != local)
    return result


def _import_game(game: _StoredGame, match: Match) -> bool:
    """Store `match` unless a local copy is as far along, and return whether it was stored.

    It replaces a copy that it continues. A copy that has diverged from it is kept beside it.
    """
    base_name = "".join(c for c in game.name.partition(_BRANCH_SEPARATOR)[0] if c.isalnum() or c in "-_ ")[:60].strip()
    base_name = base_name or "game"
    history, copies = _list_history(match), dict(_read_copies(base_name))
    if any(other[: len(history)] == history for other in copies.values()):
        return False
    superseded = [path for path, other in copies.items() if other and history[: len(other)] == other]
    digest = hashlib.sha256(json.dumps(history).encode()).hexdigest()[:8]
    stem = superseded[0].stem if superseded else f"{base_name}{_BRANCH_SEPARATOR}{digest}" if copies else base_name
    target = (get_finished_directory() if match.finished else get_games_directory()) / f"{stem}.json"
    with SavedGame(superseded[0] if superseded else get_games_directory() / target.name) as locked:
        write_record(target, match)
        os.utime(target, (game.modified, game.modified))
        if superseded and locked.path != target:
            locked.delete_file()
    return True


def _read_copies(base_name: str) -> Iterator[tuple[Path, list[object]]]:
    """Yield each local game called `base_name` with its history, which is empty if the file is damaged."""
    for directory in (get_games_directory(), get_finished_directory()):
        for path in (*directory.glob(f"{base_name}.json"), *directory.glob(f"{base_name}{_BRANCH_SEPARATOR}*.json")):
            try:
                yield path, _list_history(read_record(path))
            except RecordFileError:
                yield path, []


def _list_history(match: Match) -> list[object]:
    """Return the setup and moves of `match` as a list that play only appends to."""
    record = serialize_match(match)
    history: list[object] = [record["mode"], record["rules"], record["players"]]
    for deal in record["deals"]:
        history += [deal["hands"], deal["first"], *deal["moves"], *(["resigned"] if "resigned" in deal else [])]
    return history
