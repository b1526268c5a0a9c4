"""Review the finished deals of a game."""

from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from voice_literature.app.context import AppContext
from voice_literature.app.game_labels import describe_games
from voice_literature.dialogue.prompts import prompt_choice
from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import Message, format_phrase, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.progress.commands import handle_progress_intent
from voice_literature.practice.review.review_dialogue import LIST_GAMES_INTENT, ReviewDialogue
from voice_literature.rules.match import Match
from voice_literature.storage.exports import create_review_path, export_text
from voice_literature.storage.files import format_path
from voice_literature.storage.progress import ProgressStore
from voice_literature.storage.records import read_record, read_reviewable_record
from voice_literature.storage.saved_games import (
    get_modified_time,
    list_finished_games,
    list_unfinished_games,
)

GAMES_PER_PAGE = 8
_OLDER_GAMES_INTENT = Intent(IntentKind.MORE)


async def review_finished_game(app: AppContext, intent: Intent) -> Intent | None:
    """Review the latest finished game or, for `LIST_GAMES_INTENT`, the one that the player selects."""
    match = await _select_game(app) if intent.value == LIST_GAMES_INTENT.value else open_for_review(None)
    return await review_match(app, match) if match else None


async def review_match(app: AppContext, match: Match) -> Intent | None:
    """Review the finished deals of `match`, which must have at least one, and then any other selected game."""
    progress_handler = partial(handle_progress_intent, app.dialogue, ProgressStore())
    while True:
        deals = _filter_finished_deals(match)
        intent = await ReviewDialogue(
            app.dialogue,
            deals,
            partial(_export_review, app),
            progress_handler,
            can_list_games=True,
            schedule_bots=app.schedule_bots,
        ).run()
        if intent is None or intent.kind != IntentKind.REVIEW:
            return intent
        if (selected := await _select_game(app)) is None:
            return None
        match = selected


async def _select_game(app: AppContext) -> Match | None:
    """List the games that can be reviewed, newest first, a page at a time."""
    dialogue, games = app.dialogue, _iter_reviewable_games()
    page = dict(islice(games, GAMES_PER_PAGE))
    if not page:
        await dialogue.send_message(format_sentence("review.none"))
        return None
    with dialogue.enter_activity("finished_games", "going_back", "always"):
        while True:
            older_page = dict(islice(games, GAMES_PER_PAGE))
            options: dict[Path | Intent, Message] = dict(describe_games(page).items())
            options |= {_OLDER_GAMES_INTENT: format_phrase("review.games.older")} if older_page else {}
            selection = await prompt_choice(
                dialogue,
                format_sentence("review.games.which"),
                options,
                partial(_match_option, options),
                lists_options=True,
            )
            if not isinstance(selection, Intent):
                return None if selection is None else page[selection]
            page = older_page


def _match_option(options: Container[Path | Intent], intent: Intent) -> Intent | None:
    return intent if intent in options else None


def _iter_reviewable_games() -> Iterator[tuple[Path, Match]]:
    """Yield the finished games, and the matches that were left between deals. Unreadable files are skipped."""
    for path in sorted([*list_finished_games(), *list_unfinished_games()], key=get_modified_time, reverse=True):
        with suppress(PlayerError):
            if (match := read_record(path)).deal.finished:
                yield path, match


def open_for_review(path: Path | None) -> Match:
    """Load the finished deals in `path`, by default of the latest game, or raise `PlayerError`."""
    path = path or next(iter(list_finished_games()), None)
    if path is None:
        raise PlayerError(format_sentence("review.none").full)
    match = read_reviewable_record(path)
    if not match.deals[0].finished:
        raise PlayerError(format_sentence("review.unfinished", file=format_path(path)).full)
    return _filter_finished_deals(match)


def _filter_finished_deals(match: Match) -> Match:
    return replace(match, deals=[deal for deal in match.deals if deal.finished])


def _export_review(app: AppContext, text: str) -> Message:
    try:
        saved_message = export_text(path := create_review_path(), text)
    except PlayerError as error:
        return Message.from_text(str(error))
    if app.send_download is None:
        return saved_message
    app.send_download(path)
    path.unlink()
    return format_sentence("standalone.downloaded")
