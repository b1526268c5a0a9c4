"""Seating and bot levels, in the settings and in a match's metadata."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from random import Random

from voice_literature.bots.levels import Level
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Seat, get_team
from voice_literature.rules.names import assign_seat_names
from voice_literature.settings.schema import Settings

TEAM_ROLES = ("teammates", "opponents")
"""By team: the settings key and record key of its bots' level."""
_LEVEL_OVERRIDES_KEY = "bot_levels"


@dataclass(frozen=True, slots=True)
class Lineup:
    """The players from the perspective of `seat`."""

    names: tuple[str, ...]
    levels: tuple[Level | None, ...]
    """None for a human."""
    seat: Seat = 0

    @staticmethod
    def from_match(match: Match, human_seats: Collection[Seat] = (0,)) -> Lineup:
        seats = range(len(match.names))
        return Lineup(match.names, tuple(None if seat in human_seats else get_bot_level(match, seat) for seat in seats))

    @staticmethod
    def from_settings(settings: Settings) -> Lineup:
        """Return the lineup of the next local game."""
        names = assign_seat_names(settings.players, settings.names)
        levels = (get_configured_level(settings, name, seat) for seat, name in enumerate(names) if seat)
        return Lineup(names, (None, *levels))

    def find_seat(self, name: str) -> Seat | None:
        folded = [item.casefold() for item in self.names]
        return folded.index(name.casefold()) if name.casefold() in folded else None

    def list_bot_seats(self, team: int | None = None) -> list[Seat]:
        return [seat for seat, level in enumerate(self.levels) if level and team in (None, get_team(seat))]


def get_bot_level(match: Match, seat: Seat) -> Level:
    """Return the bot's level override, else its team's level, else the default."""
    role = TEAM_ROLES[get_team(seat)]
    overrides = _read_level_overrides(match).get(match.names[seat])
    return overrides or _parse_level(match.metadata.get(role)) or Level(getattr(Settings(), role))


def get_configured_level(settings: Settings, name: str, seat: Seat) -> Level:
    """Return the level that bot `name` would have in `seat` in a new game."""
    return get_level_override(settings, name) or Level(getattr(settings, TEAM_ROLES[get_team(seat)]))


def get_level_override(settings: Settings, name: str) -> Level | None:
    entries = (entry.rpartition("=") for entry in reversed(settings.bot_levels))
    return next((Level(level) for bot, _, level in entries if bot.casefold() == name.casefold()), None)


def apply_level_override(settings: Settings, name: str, level: Level) -> Settings:
    others = (entry for entry in settings.bot_levels if entry.rpartition("=")[0].casefold() != name.casefold())
    return settings.apply_change("bot_levels", [*others, f"{name}={level}"])


def apply_rename(settings: Settings, old_names: tuple[str, ...], new_names: tuple[str, ...]) -> Settings:
    """Return `settings` with the table's `new_names`. A level override is copied to its bot's new name."""
    renamed = settings.apply_seating(new_names)
    for old, new in _list_renames(old_names, new_names):
        if level := get_level_override(settings, old):
            renamed = apply_level_override(renamed, new, level)
    return renamed


def store_team_levels(match: Match, opponents: Level, teammates: Level) -> None:
    match.metadata |= {"opponents": opponents.value, "teammates": teammates.value}


def store_level_override(match: Match, name: str, level: Level | None) -> None:
    """Store bot `name`'s level in `match`. None reverts it to its team's level."""
    overrides = {bot: stored_value.value for bot, stored_value in _read_level_overrides(match).items() if bot != name}
    match.metadata[_LEVEL_OVERRIDES_KEY] = overrides | ({name: level.value} if level else {})
    if not match.metadata[_LEVEL_OVERRIDES_KEY]:
        del match.metadata[_LEVEL_OVERRIDES_KEY]


def store_team_level(match: Match, role: str, level: Level) -> None:
    """Set `level` for all the bots of `role`, clearing their overrides."""
    match.metadata[role] = level.value
    for name in match.names[TEAM_ROLES.index(role) :: 2]:
        store_level_override(match, name, None)


def store_configured_levels(match: Match, settings: Settings) -> None:
    """Copy the bot levels from `settings` to a new `match`."""
    store_team_levels(match, settings.opponents, settings.teammates)
    for name in match.names:
        store_level_override(match, name, get_level_override(settings, name))


def store_changed_levels(match: Match, old: Settings, new: Settings) -> bool:
    """Copy only the levels that differ between `old` and `new`. Return whether `match` changed."""
    before = dict(match.metadata)
    for role in TEAM_ROLES:
        if getattr(old, role) != getattr(new, role):
            store_team_level(match, role, getattr(new, role))
    for name in match.names:
        if get_level_override(old, name) != get_level_override(new, name):
            store_level_override(match, name, get_level_override(new, name))
    return match.metadata != before


def store_names(match: Match, names: tuple[str, ...]) -> None:
    """Set `names`. A level override follows its bot to another seat or a new name."""
    overrides = _read_level_overrides(match)
    for old, new in _list_renames(match.names, names):
        if old in overrides:
            store_level_override(match, new, overrides[old])
            store_level_override(match, old, None)
    match.names = names


def shuffle_seats(names: tuple[str, ...], random: Random) -> tuple[str, ...]:
    """Shuffle all but the first of `names`, so that its teammates change."""
    while True:
        order = (names[0], *random.sample(names[1:], len(names) - 1))
        if set(order[::2]) != set(names[::2]):
            return order


def _list_renames(old_names: tuple[str, ...], new_names: tuple[str, ...]) -> list[tuple[str, str]]:
    """Return the old and new name of each renamed player. A change of seat is not a rename."""
    pairs = zip(old_names, new_names, strict=True)
    return [(old, new) for old, new in pairs if old not in new_names and new not in old_names]


def _read_level_overrides(match: Match) -> Mapping[str, Level]:
    stored_value = match.metadata.get(_LEVEL_OVERRIDES_KEY)
    entries = stored_value.items() if isinstance(stored_value, dict) else ()
    return {name: level for name, value in entries if (level := _parse_level(value))}


def _parse_level(stored_value: object) -> Level | None:
    return Level(str(stored_value)) if stored_value in tuple(Level) else None
