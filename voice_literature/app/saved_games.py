"""List, resume and delete saved games."""

from pathlib import Path

from voice_literature.app.context import AppContext
from voice_literature.app.game_labels import describe_games
from voice_literature.app.local_game import LocalGame, finalize_game
from voice_literature.dialogue.prompts import confirm_irreversible, prompt_choice, prompt_yes_no, send_cancellation
from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message, format_phrase, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.storage.multiplayer import HostedGameFile
from voice_literature.storage.records import RecordFileError, read_record
from voice_literature.storage.saved_games import GameInUseError, SavedGame, get_modified_time, list_unfinished_games

MAX_LISTED_GAMES = 30


async def resume_latest_game(app: AppContext, intent: Intent) -> Intent | None:
    """Resume the most recent game. If one fails to open, report the error and try the next."""
    recent_paths = [app.last_unfinished_path] if app.last_unfinished_path else []
    paths, table_file = list(dict.fromkeys([*recent_paths, *list_unfinished_games()])), HostedGameFile()
    if table_file.has_unfinished_game() and not (
        paths and get_modified_time(paths[0]) > get_modified_time(table_file.path)
    ):
        if await prompt_yes_no(app.dialogue, format_sentence("friends.host.offer_reopen")):
            return Intent(IntentKind.HOST)
        if not paths or app.dialogue.has_pending_input:
            return None
    for path in paths:
        try:
            if next_intent := await _resume_game(app, path):
                return next_intent
        except GameInUseError:
            await app.dialogue.send_message(format_sentence("games.latest_in_use"))
            return None
        except PlayerError as error:
            await app.dialogue.send_message(Message.from_text(str(error)))
    await app.dialogue.send_message(format_sentence("games.none"))
    return None


async def select_saved_game(app: AppContext, intent: Intent) -> Intent | None:
    """List the saved games, and let the player resume one or delete any."""
    dialogue, games = app.dialogue, await _list_games(app)
    with dialogue.enter_activity("saved_games", "going_back", "menu", "settings", "always"):
        if games and intent.kind == IntentKind.DELETE_GAME:
            await _delete_game(app, games, intent.number, lists_games=True)
        while games:
            options: dict[Path | Intent, Message] = dict(games.items())
            options[Intent(IntentKind.DELETE_GAME)] = format_phrase("games.delete.option")
            selection = await prompt_choice(
                dialogue, format_sentence("games.which"), options, _match_delete_intent, lists_options=True
            )
            if not isinstance(selection, Intent):
                break
            await _delete_game(app, games, selection.number)
        else:
            await dialogue.send_message(format_sentence("games.none_saved"))
            return None
    return await _resume_game(app, selection) if selection else None


async def _list_games(app: AppContext) -> dict[Path, Message]:
    matches = {}
    for path in list_unfinished_games()[:MAX_LISTED_GAMES]:
        try:
            matches[path] = read_record(path)
        except RecordFileError as error:
            await app.dialogue.send_message(Message.from_text(str(error)))
    return describe_games(matches)


def _match_delete_intent(intent: Intent) -> Intent | None:
    return intent if intent.kind == IntentKind.DELETE_GAME else None


async def _delete_game(
    app: AppContext, games: dict[Path, Message], number: int | None, *, lists_games: bool = False
) -> None:
    dialogue = app.dialogue
    if number is None:
        prompt = format_sentence("games.delete.which")
        path = await prompt_choice(dialogue, prompt, games, lambda _: None, lists_options=lists_games)
    elif not (path := dict(enumerate(games, 1)).get(number)):
        await dialogue.send_message(format_sentence("games.delete.no_such", number=number))
        return
    if path is None or not await confirm_irreversible(dialogue, format_sentence("games.delete.sure", game=games[path])):
        await send_cancellation(dialogue, format_sentence("games.delete.kept"))
        return
    try:
        with SavedGame(path) as saved_game:
            saved_game.delete_file()
    except PlayerError as error:
        await dialogue.send_message(Message.from_text(str(error)))
        return
    del games[path]
    app.last_unfinished_path = None if app.last_unfinished_path == path else app.last_unfinished_path
    await dialogue.send_message(format_sentence("games.delete.done"))


async def _resume_game(app: AppContext, path: Path) -> Intent | None:
    """Play the game in `path`. If it is finished, as after a crash on its last move, archive it and return None."""
    with SavedGame(path) as saved_game:
        match = saved_game.load()
        if not match.finished:
            return await LocalGame(app, match, saved_game).play()
        finalize_game(match, saved_game)
        return None
