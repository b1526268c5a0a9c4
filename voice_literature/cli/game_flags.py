"""Command-line options that configure one game and are not persisted."""

import argparse

from voice_literature.app.context import AppContext
from voice_literature.app.local_game import LocalGame
from voice_literature.app.match_factory import create_match
from voice_literature.errors import PlayerError
from voice_literature.game.lineup import TEAM_ROLES, get_level_override, store_level_override, store_team_level
from voice_literature.nlg.messages import format_phrase, format_sentence
from voice_literature.nlu.intents import Intent
from voice_literature.rules.match import Match
from voice_literature.rules.ruleset import PRESETS, RULE_CHOICES, RULE_NAMES, TABLE_SIZES
from voice_literature.settings.schema import SETTING_CHOICES, Settings
from voice_literature.storage.records import read_record
from voice_literature.storage.saved_games import SavedGame, create_game_path

_FLAGS = ("rules", *RULE_NAMES, "mode", "players", "names", "opponents", "teammates", "bot_levels")
"""`rules` comes first, so that individual rules override the preset."""
_METAVARS = {"names": "A,B,C", "bot_levels": "NAME=LEVEL,..."}


def add_setup_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, metavar="N", help=format_phrase("players.flag.seed").full)
    parser.add_argument("--rules", type=str.lower, choices=list(PRESETS), help=format_phrase("players.flag.rules").full)
    for name in _FLAGS[1:]:
        flag, help_text = "--" + name.replace("_", "-"), format_phrase(f"options.about.{name}").full
        choices = SETTING_CHOICES.get(name) or RULE_CHOICES.get(name)
        if choices == (False, True):
            parser.add_argument(flag, action=argparse.BooleanOptionalAction, help=help_text)
        else:
            parser.add_argument(flag, metavar=_METAVARS.get(name, "VALUE"), help=help_text)


def apply_game_flags(settings: Settings, arguments: argparse.Namespace) -> Settings:
    try:
        for name in _FLAGS:
            if (value := getattr(arguments, name)) is not None:
                settings = settings.apply_change(name, value)
    except PlayerError as error:
        raise PlayerError(format_sentence("games.bad_flag", cause=error).full) from None
    name_count = len(settings.names)
    if arguments.names is None or name_count < settings.players:
        return settings
    if arguments.players is None and name_count + 1 in TABLE_SIZES:
        return settings.apply_change("players", name_count + 1)
    raise PlayerError(format_sentence("games.too_many_names", names=name_count, seats=settings.players - 1).full)


async def play_from_flags(app: AppContext, arguments: argparse.Namespace) -> Intent:
    """Resume the game in the `--game` file, or start one with the setup that the flags specify."""
    settings = apply_game_flags(app.dialogue.settings, arguments)
    with SavedGame(arguments.game or create_game_path()) as saved_game:
        if not saved_game.exists:
            return await LocalGame(app, create_match(settings, arguments.seed), saved_game).play()
        match = read_record(saved_game.path)
        if arguments.seed is not None:
            match.metadata.setdefault("seed", arguments.seed)
        _apply_level_flags(match, settings, arguments)
        if _has_conflicting_flags(match, arguments):
            await app.dialogue.send_message(format_sentence("games.keeps_setup"))
        return await LocalGame(app, match, saved_game).play()


def _apply_level_flags(match: Match, settings: Settings, arguments: argparse.Namespace) -> None:
    """Override a saved game's bot levels only where a flag specifies one."""
    for role in TEAM_ROLES:
        if getattr(arguments, role):
            store_team_level(match, role, getattr(settings, role))
    for name in match.names if arguments.bot_levels else ():
        if level := get_level_override(settings, name):
            store_level_override(match, name, level)


def _has_conflicting_flags(match: Match, arguments: argparse.Namespace) -> bool:
    requested = apply_game_flags(Settings(mode=match.mode, rules=match.rules, players=len(match.names)), arguments)
    same_names = requested.names == match.names[1 : len(requested.names) + 1]
    same_table = same_names and requested.players == len(match.names)
    return not same_table or (requested.mode, requested.rules) != (match.mode, match.rules)
