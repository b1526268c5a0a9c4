"""Wire one player's session, and run it: the first activity, then the main menu until exit."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from voice_literature.app.activities import MenuActivity, run_activity
from voice_literature.app.browser_gateway import BrowserGateway
from voice_literature.app.context import Activity, AppContext
from voice_literature.app.downloads import confirm_natural_voices, offer_model_download, refuse_natural_voices
from voice_literature.app.lineup import LineupDialogue
from voice_literature.app.rating import handle_rating_intent
from voice_literature.app.saving import retry_pending_writes, save_before_exit
from voice_literature.dialogue.controller import InteractionController
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.platform import Platform
from voice_literature.dialogue.user_interface import SessionExit
from voice_literature.errors import PlayerError
from voice_literature.game.runner import BotScheduler, schedule_in_executor
from voice_literature.menus.main_menu import run_main_menu
from voice_literature.menus.settings_dialogue import SettingsDialogue, SettingsGuard
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlu.intents import Intent
from voice_literature.practice.progress.commands import handle_progress_intent
from voice_literature.settings.schema import Settings
from voice_literature.settings.store import SettingsListener, SettingsStore
from voice_literature.storage import models
from voice_literature.storage.multiplayer import HostedGameFile
from voice_literature.storage.progress import ProgressStore
from voice_literature.storage.saved_games import list_unfinished_games
from voice_literature.storage.settings_file import SettingsFile
from voice_literature.storage.stored_files import clean_stored_files


@dataclass(frozen=True, slots=True)
class StartupConfig:
    """The settings and the speech model found before the user interface opens."""

    settings_file: SettingsFile
    settings: Settings
    model: Path | None
    warnings: Sequence[Message]
    is_text_only: bool
    needs_model: bool
    """Listening is enabled, but no speech model is installed."""

    @staticmethod
    def load_from_disk(*, text: bool = False, model: Path | None = None) -> StartupConfig:
        """With `text`, audio is disabled and no speech model is looked up."""
        clean_stored_files()
        file = SettingsFile()
        settings, warnings = file.load_settings()
        model, model_error = (None, None) if text else _locate_model(model, settings)
        needs_model = not (text or model or model_error or settings.listening == "off")
        warnings += [model_error] if model_error else []
        return StartupConfig(file, settings, model, warnings, text, needs_model)


def create_session(
    platform: Platform,
    save_settings: SettingsListener,
    *,
    guest_guard: SettingsGuard | None = None,
    browser_gateway: BrowserGateway | None = None,
    open_browser: Callable[[], None] | None = None,
    send_download: Callable[[Path], None] | None = None,
    friends_activity: MenuActivity | None = None,
    schedule_bots: BotScheduler = schedule_in_executor,
) -> AppContext:
    """Connect a controller, a dialogue manager and the global intent handlers to `platform`.

    With `guest_guard` the session is a guest's on another player's machine: the guard approves each change of
    settings, and no handler reads that machine's files.
    """
    clock, is_text_only = asyncio.get_running_loop(), platform.synthesizer is None
    ui = InteractionController(platform, clock)
    preferences = SettingsStore(platform.config.settings, save_settings)
    dialogue = DialogueManager(
        ui, preferences, clock.time, has_sound=not is_text_only, is_terminal=platform.is_terminal
    )
    list_installed = ui.list_installed if guest_guard else partial(_list_installed, ui=ui)
    owner_guard = refuse_natural_voices if send_download else confirm_natural_voices
    settings_dialogue = SettingsDialogue(dialogue, list_installed, guest_guard or owner_guard)
    app = AppContext(
        dialogue,
        ui,
        settings_dialogue,
        is_text_only,
        browser_gateway=browser_gateway,
        open_browser=open_browser,
        send_download=send_download,
        friends_activity=friends_activity,
        schedule_bots=schedule_bots,
    )
    dialogue.global_handlers.append(app.handle_settings_intent)
    if not guest_guard:
        dialogue.global_handlers += [LineupDialogue(dialogue).handle_intent, partial(handle_rating_intent, dialogue)]
    return app


async def run_session(
    app: AppContext, config: StartupConfig, first_activity: Activity, greeting: Message | None = None
) -> None:
    """Run `first_activity`, then the main menu, until the player quits.

    The model download is offered only with a `greeting`. A `PlayerError` from `first_activity` is spoken and re-raised.
    """
    dialogue, ui = app.dialogue, app.ui
    await ui.wait_for_devices()
    with contextlib.suppress(SessionExit), _retry_saves_on_exit(app):
        for message in filter(None, (greeting, *config.warnings)):
            await dialogue.send_message(message)
        if config.needs_model:
            missing = format_sentence("menu.model.missing")
            await (offer_model_download(dialogue, ui) if greeting else dialogue.send_message(missing))
        await _run_menu_loop(app, await _run_first_activity(app, first_activity))
    with contextlib.suppress(SessionExit):
        await ui.send_message(join_messages(app.exit_notice, app.goodbye), dialogue.context)


@contextlib.contextmanager
def _retry_saves_on_exit(app: AppContext) -> Iterator[None]:
    """Retry every failed save when the block exits, for any reason."""
    try:
        yield
    finally:
        save_before_exit(app)


async def _run_first_activity(app: AppContext, first_activity: Activity) -> Intent | None:
    try:
        return await first_activity(app)
    except PlayerError as error:
        if app.ui.uses_synthesizer:
            await app.dialogue.send_message(Message.from_text(str(error)))
        raise


async def _run_menu_loop(app: AppContext, intent: Intent | None) -> None:
    progress_handler = partial(handle_progress_intent, app.dialogue, ProgressStore())
    should_list_items = True
    while True:
        app.exit_notice = None
        if recovered := retry_pending_writes():
            await app.dialogue.send_message(recovered)
        if not intent:
            intent = await run_main_menu(
                app.dialogue,
                can_continue=bool(app.last_unfinished_path or list_unfinished_games())
                or HostedGameFile().has_unfinished_game(),
                can_open_browser=app.open_browser is not None,
                lists_options=should_list_items,
                intent_handler=progress_handler,
            )
        command_count = app.dialogue.command_count
        intent = await run_activity(app, intent)
        # After an item that took no input, the full list would obscure its output.
        should_list_items = app.dialogue.command_count > command_count


def _locate_model(model_directory: Path | None, settings: Settings) -> tuple[Path | None, Message | None]:
    try:
        return models.find_model(model_directory, settings.model), None
    except PlayerError as error:
        return None, join_messages(Message.from_text(str(error)), format_sentence("menu.model.typing"))


def _list_installed(setting: str, ui: InteractionController) -> list[str]:
    if setting == "model":
        return [directory.name for directory in models.list_installed_models()]
    return ui.list_installed(setting)
