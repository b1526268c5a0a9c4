"""`voice-literature host`, and the menu's "host a game"."""

import argparse
import contextlib
from collections.abc import Iterator
from dataclasses import fields, replace

from voice_literature.app.context import AppContext
from voice_literature.cli.browser_guests import WebGuests
from voice_literature.cli.game_flags import add_setup_arguments, apply_game_flags
from voice_literature.cli.launch import run_app
from voice_literature.cli.parsing import add_name_argument, add_ui_arguments
from voice_literature.cli.server_flags import add_server_arguments, get_network_flag_help, load_access_options
from voice_literature.multiplayer.activities.hosting import HostOptions, host_table
from voice_literature.nlu.intents import Intent
from voice_literature.settings.schema import Settings
from voice_literature.settings.store import SettingsStore


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_server_arguments(parser, "host")
    add_name_argument(parser)
    parser.add_argument("--new", action="store_true", help=get_network_flag_help("new"))
    add_ui_arguments(parser)
    add_setup_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    options = HostOptions(
        arguments.bind, arguments.port, arguments.name, arguments.new, arguments.seed, load_access_options(arguments)
    )

    async def host_from_flags(app: AppContext) -> Intent | None:
        preferences = app.dialogue.preferences
        app.browser_gateway = WebGuests(preferences.settings, arguments.model)
        with _use_temporary_settings(preferences, apply_game_flags(preferences.settings, arguments)):
            return await host_table(app, options)

    return run_app(arguments, host_from_flags)


@contextlib.contextmanager
def _use_temporary_settings(preferences: SettingsStore, overrides: Settings) -> Iterator[None]:
    """Apply `overrides` as the baseline for changes in the lobby, without persisting them."""
    original, preferences.settings = preferences.settings, overrides
    try:
        yield
    finally:
        current = preferences.settings
        unchanged_names = (f.name for f in fields(current) if current.get(f.name) == overrides.get(f.name))
        preferences.settings = replace(current, **{name: getattr(original, name) for name in unchanged_names})
