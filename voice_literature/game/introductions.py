"""Messages that describe the seating, bot levels and play styles."""

from collections.abc import Iterable, Iterator

from voice_literature.bots.characters import (
    CHARACTERS,
    DEFAULT_PLAY_STYLE,
    AskStrategy,
    MemoryBias,
    find_character,
    get_play_style,
)
from voice_literature.bots.levels import Level
from voice_literature.game.lineup import Lineup, get_level_override
from voice_literature.nlg.messages import (
    Message,
    format_list,
    format_phrase,
    format_sentence,
    join_messages,
    select_plural_key,
)
from voice_literature.nlg.names import format_number, format_player_name
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.moves import Seat, get_team
from voice_literature.settings.schema import Settings


def answer_lineup_query(intent: Intent, lineup: Lineup, settings: Settings | None = None) -> Message | None:
    """Return the answer to a query about the players, or None for any other `intent`.

    `settings` supplies the levels of characters that are not seated.
    """
    settings = settings or Settings()
    seat = lineup.find_seat(intent.text) if intent.text else intent.player
    match intent.kind:
        case IntentKind.SEATING if seat is not None and seat != lineup.seat:
            return _describe_seat(seat, lineup)
        case IntentKind.SEATING:
            return _describe_seating(lineup)
        case IntentKind.LEVELS if seat is not None:
            return _describe_player(seat, lineup)
        case IntentKind.LEVELS if character := find_character(intent.text or ""):
            return describe_bot(character.name, get_level_override(settings, character.name) or character.level)
        case IntentKind.CAST:
            return _describe_characters(lineup, settings)
        case IntentKind.LEVELS if bots := _list_bots(lineup):
            return _format_level_groups(bots)
        case IntentKind.LEVELS:
            return format_sentence("players.no_bots")
        case _:
            return None


def format_introduction(lineup: Lineup) -> Message:
    """Describe the teams and the bot levels."""
    opponents = _format_names(lineup, _list_team_seats(lineup, 1))
    return join_messages(
        _describe_teammates(lineup), format_sentence("answers.opponents", players=opponents), _describe_levels(lineup)
    )


def format_bot_level(name: str, level: Level) -> Message:
    return _format_level_groups([(name, level)])


def describe_bot(name: str, level: Level) -> Message:
    """Describe one bot's level and play style."""
    traits = format_list(format_phrase(f"players.trait.{trait}") for trait in _iter_trait_keys(name, level))
    play_style = format_sentence("players.way", player=format_player_name(name), traits=traits)
    return join_messages(format_bot_level(name, level), play_style)


def _iter_trait_keys(name: str, level: Level) -> Iterator[str]:
    play_style = get_play_style(name, level)
    yield "bold" if play_style.bold else "careful"
    if play_style.ask_strategy is not AskStrategy.PLAIN:
        yield play_style.ask_strategy
    if play_style.memory_bias is not MemoryBias.NEITHER:
        yield f"forgets_{play_style.memory_bias}"
    else:
        yield f"memory_{level}"
    if play_style.bluff_rate > DEFAULT_PLAY_STYLE.bluff_rate:
        yield "bluffer"


def _describe_player(seat: Seat, lineup: Lineup) -> Message:
    name = lineup.names[seat]
    if level := lineup.levels[seat]:
        return describe_bot(name, level)
    return format_sentence("players.person", player=format_player_name(name))


def _describe_levels(lineup: Lineup) -> Message | None:
    """Describe levels by team when each team is uniform, since the names were just announced."""
    teams = [_list_team_seats(lineup, offset) for offset in (0, 1)]
    teammate_levels, opponent_levels = ({lineup.levels[seat] for seat in side} for side in teams)
    if len(teammate_levels) > 1 or len(opponent_levels) > 1 or None in teammate_levels | opponent_levels:
        return _format_level_groups(_list_bots(lineup)) if lineup.list_bot_seats() else None
    if teammate_levels == opponent_levels:
        return format_sentence("players.sides.alike", level=_format_level(teammate_levels.pop(), sum(map(len, teams))))
    return format_sentence(
        select_plural_key("players.sides", len(teams[0])),
        ours=_format_level(teammate_levels.pop(), len(teams[0])),
        theirs=_format_level(opponent_levels.pop(), len(teams[1])),
    )


def _format_level_groups(bots: Iterable[tuple[str, Level]]) -> Message:
    groups: dict[Level, list[Message]] = {level: [] for level in Level}
    for name, level in bots:
        groups[level].append(format_player_name(name))
    return join_messages(*(_format_level_group(names, level) for level, names in groups.items() if names))


def _format_level_group(names: list[Message], level: Level) -> Message:
    key = select_plural_key("players.are", len(names))
    return format_sentence(key, players=format_list(names), level=_format_level(level, len(names)))


def _format_level(level: Level | None, player_count: int) -> Message:
    return format_phrase(select_plural_key(f"players.level.{level}", player_count))


def _describe_characters(lineup: Lineup, settings: Settings) -> Message:
    absent = (item for item in CHARACTERS if lineup.find_seat(item.name) is None)
    others = [(item.name, get_level_override(settings, item.name) or item.level) for item in absent]
    return join_messages(_format_level_groups([*_list_bots(lineup), *others]), format_sentence("players.cast_help"))


def _describe_seating(lineup: Lineup) -> Message:
    seat_count = len(lineup.names)
    others = [(lineup.seat + step) % seat_count for step in range(1, seat_count)]
    return join_messages(
        format_sentence("players.seating", players=_format_names(lineup, others)), _describe_teammates(lineup)
    )


def _describe_seat(seat: Seat, lineup: Lineup) -> Message:
    side = "with" if get_team(seat) == get_team(lineup.seat) else "against"
    name = format_player_name(lineup.names[seat])
    return format_sentence(f"players.place.{side}", player=name, seat=format_number(seat))


def _describe_teammates(lineup: Lineup) -> Message:
    teammates = _list_team_seats(lineup, 0)
    key = select_plural_key("answers.teammates", len(teammates))
    return format_sentence(key, players=_format_names(lineup, teammates))


def _list_team_seats(lineup: Lineup, team_offset: int) -> list[Seat]:
    """Return the player's teammates (`team_offset` 0) or opponents (1)."""
    seats = range(get_team(lineup.seat + team_offset), len(lineup.names), 2)
    return [seat for seat in seats if seat != lineup.seat]


def _list_bots(lineup: Lineup) -> list[tuple[str, Level]]:
    return [(name, level) for name, level in zip(lineup.names, lineup.levels, strict=True) if level]


def _format_names(lineup: Lineup, seats: Iterable[Seat]) -> Message:
    return format_list(format_player_name(lineup.names[seat]) for seat in seats)
