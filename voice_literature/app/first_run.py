"""Start the first-run dialogue with this machine's capabilities."""

import asyncio

from voice_literature.app.context import AppContext
from voice_literature.menus.first_run import SetupPlatform, run_first_run_setup
from voice_literature.nlu.intents import Intent
from voice_literature.storage.shortcut import create_shortcut, describe_shortcut_location


async def run_initial_setup(app: AppContext, *, in_terminal: bool = False) -> Intent | None:
    """Ask the first-run questions, unless they were already asked or input is piped."""
    if app.dialogue.settings.welcomed or not app.ui.is_realtime:
        return None
    platform = SetupPlatform(
        has_sound=not app.is_text_only,
        can_hear=lambda: app.ui.can_hear,
        is_hold_to_speak=lambda: app.ui.is_push_to_speak,
        get_microphone_advice=app.ui.get_input_level_warning,
        shortcut_location=describe_shortcut_location(),
        add_shortcut=lambda: asyncio.to_thread(create_shortcut),
        in_terminal=in_terminal,
        can_open_browser=app.open_browser is not None,
    )
    return await run_first_run_setup(app.dialogue, platform)
