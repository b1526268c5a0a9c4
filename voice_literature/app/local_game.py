"""A local game between one person and bots, saved after every move."""

from contextlib import suppress

from voice_literature.app.coaching import create_coach, record_finished_game
from voice_literature.app.context import AppContext
from voice_literature.app.lineup import LineupDialogue
from voice_literature.app.match_factory import create_match, create_rematch, create_replay
from voice_literature.app.rating import update_rating
from voice_literature.app.saving import describe_save
from voice_literature.game.game_dialogue import GameDialogue
from voice_literature.game.hooks import GameHooks
from voice_literature.game.lineup import apply_rename
from voice_literature.game.runner import GameRunner
from voice_literature.game.side_swap import SWAPPED, compare_results
from voice_literature.menus.rename_dialogue import prompt_rename
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import LOCAL_TABLE_TOPICS, Intent
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Claimed
from voice_literature.rules.names import InvalidNameError
from voice_literature.storage.pending_writes import retry_writes
from voice_literature.storage.saved_games import SavedGame, create_game_path


async def start_new_game(app: AppContext, intent: Intent) -> Intent | None:
    if not await app.apply_chained_settings(intent):
        return None
    seed, app.seed = app.seed, None
    with SavedGame(create_game_path()) as saved_game:
        return await LocalGame(app, create_match(app.dialogue.settings, seed), saved_game).play()


async def replay_game(app: AppContext, intent: Intent) -> Intent | None:
    """Start a rematch of the last finished game, or replay its deal."""
    if app.last_finished is None:
        await app.dialogue.send_message(format_sentence("games.none_to_replay"))
        return None
    if intent.kind == IntentKind.REMATCH:
        match = create_rematch(*app.last_finished, app.dialogue.settings)
    else:
        match = create_replay(*app.last_finished, app.dialogue.settings, swap_sides=intent.value == SWAPPED)
    with SavedGame(create_game_path()) as saved_game:
        return await LocalGame(app, match, saved_game).play()


def finalize_game(match: Match, saved_game: SavedGame) -> Message | None:
    """Rate, record and archive the finished `match`. Return the summary for the player."""
    summary = join_messages(compare_results(match), update_rating(match), record_finished_game(match), separator="\n")
    return join_messages(summary, saved_game.move_to_finished(match), separator="\n")


class LocalGame:
    def __init__(self, app: AppContext, match: Match, saved_game: SavedGame) -> None:
        self._app = app
        self._match = match
        self._saved_game = saved_game
        self._runner = GameRunner(match, self._save_match, lambda: app.dialogue.settings, app.schedule_bots)
        self._lineup_dialogue = LineupDialogue(app.dialogue, self._runner)
        self._initial_settings = app.dialogue.settings
        self._closing_message: Message | None = None

    async def play(self) -> Intent:
        """Run the game, and return the intent with which the player leaves it."""
        app, runner = self._app, self._runner
        coach = create_coach(app, lambda: self._match)
        game_dialogue = GameDialogue(
            app.dialogue, runner.attach_client(0), coach, self._handle_intent, LOCAL_TABLE_TOPICS, self._create_hooks()
        )
        runner.save_unfinished_match()
        await app.warn_about_names(self._match.names)
        with app.dialogue.preferences.use_listener(runner.apply_settings):
            next_intent = await runner.run_with_dialogue(game_dialogue.run())
        app.last_unfinished_path = None if self._match.finished else self._saved_game.path
        if self._match.finished:
            app.last_finished = self._match, self._initial_settings
        elif self._saved_game.is_failing:
            self._save_match()
        if app.exit_notice:
            await app.dialogue.send_message(app.exit_notice)
        return next_intent

    def _create_hooks(self) -> GameHooks:
        last_event = next(reversed(self._match.deal.events), None)
        return GameHooks(
            get_record=lambda: self._match,
            get_closing_message=lambda: self._closing_message,
            save_game=self._save_on_request,
            allows_replay=True,
            allows_side_swap=True,
            latest_claim=last_event if isinstance(last_event, Claimed) else None,
        )

    def _save_on_request(self) -> Message:
        self._runner.save_unfinished_match()
        announcements = retry_writes()
        if announcements and self._match.finished:
            self._closing_message = join_messages(*announcements)
        return join_messages(describe_save(failing=self._saved_game.is_failing), *announcements)

    def _save_match(self) -> Message | None:
        save_error = self._saved_game.save_match(self._match)
        self._app.exit_notice = describe_save(failing=self._saved_game.is_failing)
        if self._match.finished:
            self._app.exit_notice = None
            self._closing_message = finalize_game(self._match, self._saved_game)
            # The finished copy replaces the game's own file, and reports its own failure.
            return save_error if self._saved_game.is_user_named else None
        return save_error

    async def _handle_intent(self, intent: Intent) -> bool:
        dialogue = self._app.dialogue
        if intent.kind != IntentKind.RENAME:
            return await self._lineup_dialogue.handle_intent(intent)
        old_names = self._match.names
        if names := await prompt_rename(dialogue, intent, old_names):
            self._runner.rename_players(names)
            with suppress(InvalidNameError):  # An edited record may give a bot the local player's name.
                if save_error := dialogue.preferences.commit_settings(
                    apply_rename(dialogue.settings, old_names, names)
                ):
                    await dialogue.send_message(save_error)
            await self._app.warn_about_names(names)
        return True
