"""Handle the intents that select the bots, their teams and their levels."""

from random import Random
from statistics import mode

from voice_literature.bots.characters import find_character
from voice_literature.bots.levels import Level
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.errors import PlayerError
from voice_literature.game.introductions import answer_lineup_query, format_bot_level, format_introduction
from voice_literature.game.lineup import TEAM_ROLES, Lineup, apply_level_override, get_level_override, shuffle_seats
from voice_literature.game.runner import GameRunner
from voice_literature.menus.setting_changes import describe_setting
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlg.names import format_player_name
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.moves import Seat, get_team
from voice_literature.settings.schema import Settings

_LEVEL_OFFSETS = {"up": 1, "down": -1}


class LineupDialogue:
    """Every change is saved in the settings. With no `runner`, it applies to the next game."""

    def __init__(self, dialogue: DialogueManager, runner: GameRunner | None = None) -> None:
        self._dialogue = dialogue
        self._runner = runner
        self._has_pending_lineup = False
        """Seats have been changed for the next game, and further changes start from those."""

    async def handle_intent(self, intent: Intent) -> bool:
        lineup = self._runner.lineup if self._runner else Lineup.from_settings(self._dialogue.settings)
        try:
            reply = self._apply_intent(intent, lineup)
        except PlayerError as error:
            reply = format_sentence("menu.settings.bad", cause=error)
        if reply:
            await self._dialogue.send_message(reply)
        return reply is not None

    def _apply_intent(self, intent: Intent, lineup: Lineup) -> Message | None:
        """Return the reply to `intent`, or None if it is left to another handler."""
        settings = self._dialogue.settings
        next_lineup = Lineup.from_settings(settings) if self._has_pending_lineup else lineup
        match intent.kind:
            case IntentKind.BOT_LEVEL:
                return set_bot_level(self._dialogue, intent, lineup, self._runner)
            case IntentKind.SET if self._runner and intent.value in tuple(Level):
                # The game's levels may differ from the settings, so no change event may fire.
                roles = (role for role in TEAM_ROLES if intent.option in (role, "bots"))
                self._runner.set_team_levels(**dict.fromkeys(roles, Level(intent.value or "")))
                return None
            case IntentKind.SHUFFLE:
                return self._apply_seating(shuffle_seats(next_lineup.names, Random()), settings)
            case IntentKind.INVITE:
                replaced_name = None if intent.player is None else lineup.names[intent.player]
                return self._seat_bot(intent, next_lineup, next_lineup.find_seat(replaced_name or ""))
            case _:
                return answer_lineup_query(intent, lineup, settings)

    def _seat_bot(self, intent: Intent, lineup: Lineup, seat: Seat | None) -> Message:
        """Seat the bot named in `intent`. A new bot has its default level; a seated one swaps seats."""
        settings, character = self._dialogue.settings, find_character(intent.text or "")
        if character is None:
            return format_sentence("players.cast_help")
        old_seat = lineup.find_seat(character.name)
        if not seat:
            team = int(intent.value != "with")
            default_seats = (
                s for s in lineup.list_bot_seats(team) if not get_level_override(settings, lineup.names[s])
            )
            seat = (
                old_seat
                if old_seat and get_team(old_seat) == team
                else next(default_seats, lineup.list_bot_seats(team)[-1])
            )
        names = list(lineup.names)
        if old_seat:
            names[old_seat] = names[seat]
        elif not get_level_override(settings, character.name):
            settings = apply_level_override(settings, character.name, character.level)
        names[seat] = character.name
        return self._apply_seating(tuple(names), settings)

    def _apply_seating(self, names: tuple[str, ...], settings: Settings) -> Message:
        """Apply `names` now if no move has been made, and otherwise from the next game."""
        settings = settings.apply_seating(names)
        save_error, runner = self._dialogue.preferences.commit_settings(settings), self._runner
        if runner and not runner.match.deals[0].events:
            runner.replace_bots(names, settings)
            return join_messages(format_introduction(runner.lineup), save_error)
        self._has_pending_lineup = True
        return join_messages(
            format_sentence("players.next_game"),
            format_introduction(Lineup.from_settings(settings)),
            format_sentence("players.begin_typed" if self._dialogue.is_typed else "players.begin"),
            save_error,
        )


def set_bot_level(
    dialogue: DialogueManager, intent: Intent, lineup: Lineup, runner: GameRunner | None = None
) -> Message:
    """Set the level of one bot or one team's bots, for the current game and later games."""
    if intent.option in TEAM_ROLES:
        return _adjust_team_level(dialogue, intent.option, intent.value or "up", lineup, runner)
    seat, character = intent.player, find_character(intent.text or "")
    if character:
        seat = lineup.find_seat(character.name)
    if seat is not None:
        name, level = lineup.names[seat], lineup.levels[seat]
    elif character:
        name, level = character.name, get_level_override(dialogue.settings, character.name) or character.level
    else:
        return format_sentence("players.level_help")
    if level is None:
        return format_sentence("players.person", player=format_player_name(name))
    level = _resolve_level(level, intent.value or level)
    save_error = dialogue.preferences.commit_settings(apply_level_override(dialogue.settings, name, level))
    if runner and seat is not None:
        runner.set_level(seat, level)
    return join_messages(format_bot_level(name, level), save_error)


def _adjust_team_level(
    dialogue: DialogueManager, role: str, step: str, lineup: Lineup, runner: GameRunner | None
) -> Message:
    levels = [level for seat in lineup.list_bot_seats(TEAM_ROLES.index(role)) if (level := lineup.levels[seat])]
    if not levels:
        return format_sentence("players.no_bots")
    level = _resolve_level(mode(levels), step)
    save_error = dialogue.preferences.commit_settings(dialogue.settings.apply_change(role, level))
    if runner:
        runner.set_team_levels(**{role: level})
    return join_messages(describe_setting(role, dialogue.settings), save_error)


def _resolve_level(level: Level, requested: str) -> Level:
    """Return the level that `requested` names, or the one "up" or "down" from `level`."""
    if requested not in _LEVEL_OFFSETS:
        return Level(requested)
    levels = list(Level)
    return levels[min(max(levels.index(level) + _LEVEL_OFFSETS[requested], 0), len(levels) - 1)]
