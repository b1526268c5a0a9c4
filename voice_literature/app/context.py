"""The session state that every activity receives."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

from voice_literature.app.browser_gateway import BrowserGateway
from voice_literature.dialogue.controller import InteractionController
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.name_warnings import check_player_names
from voice_literature.game.runner import BotScheduler, schedule_in_executor
from voice_literature.menus.settings_dialogue import SettingsDialogue
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.match import Match
from voice_literature.settings.schema import Settings
from voice_literature.storage import models


@dataclass
class AppContext:
    """The state that a session's activities share."""

    dialogue: DialogueManager
    ui: InteractionController
    settings_dialogue: SettingsDialogue
    is_text_only: bool
    exit_notice: Message | None = None
    """Sent before `goodbye` if the player quits now."""
    last_unfinished_path: Path | None = None
    """The file of the unfinished game that the player left last, in any directory."""
    browser_gateway: BrowserGateway | None = None
    """Serves a hosted table to browsers."""
    open_browser: Callable[[], None] | None = None
    """Make the front end continue in a browser once this session ends."""
    send_download: Callable[[Path], None] | None = None
    """Hands a file to the browser. Set only in the standalone app, whose file system the player cannot reach."""
    friends_activity: Callable[[AppContext, Intent], Awaitable[Intent | None]] | None = None
    """Replaces hosting and joining, on a platform that has no sockets of its own."""
    schedule_bots: BotScheduler = schedule_in_executor
    goodbye: Message = field(default_factory=lambda: format_sentence("menu.goodbye"))
    seed: int | None = None
    """The seed of the next new game from the menu. It is used once."""
    last_finished: tuple[Match, Settings] | None = None
    """The session's last finished local match, and the settings that it started with."""

    @property
    def is_standalone(self) -> bool:
        """Whether the game runs inside a browser, with no sockets or child processes."""
        return self.send_download is not None

    async def handle_settings_intent(self, intent: Intent) -> bool:
        """Change a setting. `ui` applies every change itself, except that of the speech model."""
        old_model = self.dialogue.settings.model
        is_handled = await self.settings_dialogue.handle_intent(intent)
        new_model = self.dialogue.settings.model
        if new_model != old_model and (model := models.find_preferred_model(new_model)):
            await self.ui.use_model(model)
        return is_handled

    async def apply_chained_settings(self, intent: Intent) -> bool:
        """Apply the settings in an `intent` such as "new game, eight players". False if one is rejected."""
        changes = [Intent(IntentKind.SET, option="players", number=intent.number)] if intent.number else []
        while intent.then:
            intent = intent.then
            changes += [intent] if intent.kind == IntentKind.SET else []
        for change in changes:
            if not await self.settings_dialogue.apply_change(change, quietly=True):
                return False
        return True

    async def warn_about_names(self, names: tuple[str, ...]) -> None:
        for warning in await self.get_name_warnings(names):
            await self.dialogue.send_message(warning)

    async def get_name_warnings(self, names: tuple[str, ...]) -> list[Message]:
        """Return warnings for `names` that are unrecognizable or easily confused."""
        return await self.ui.get_name_warnings(names) if self.ui.can_hear else check_player_names(names)


type Activity = Callable[[AppContext], Awaitable[Intent | None]]
