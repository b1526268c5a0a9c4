"""Create a match from the settings, or from a finished match."""

import secrets
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from typing import Any

from voice_literature.game.lineup import (
    get_level_override,
    store_changed_levels,
    store_configured_levels,
    store_level_override,
)
from voice_literature.game.side_swap import FIRST_RESULT_KEY, REPLAYED_KEY, mark_repeated_deal, repeat_deal
from voice_literature.rules.match import Match
from voice_literature.rules.names import assign_seat_names
from voice_literature.rules.ruleset import RULE_NAMES
from voice_literature.settings.schema import Settings

_UNINHERITED_KEYS = ("seed", "challenge", REPLAYED_KEY, FIRST_RESULT_KEY)


def create_match(settings: Settings, seed: int | None = None) -> Match:
    names = assign_seat_names(settings.players, settings.names)
    seed = secrets.randbits(48) if seed is None else seed
    match = Match.begin(settings.rules, settings.mode, names, seed)
    store_configured_levels(match, settings)
    return match


def create_rematch(old_match: Match, old_settings: Settings, new_settings: Settings) -> Match:
    """Copy `old_match` with a new deal, applying the settings changed since it started."""
    rules = replace(old_match.rules, **_get_changed_fields(old_settings.rules, new_settings.rules, RULE_NAMES))
    mode, names = old_match.mode if new_settings.mode is old_settings.mode else new_settings.mode, old_match.names
    if seat_changes := _get_changed_fields(old_settings, new_settings, ("players", "names")):
        names = assign_seat_names(seat_changes.get("players", len(names)), seat_changes.get("names", names[1:]))
    return _inherit_metadata(
        Match.begin(rules, mode, names, secrets.randbits(48)), old_match, old_settings, new_settings
    )


def create_replay(
    old_match: Match, old_settings: Settings, new_settings: Settings, *, swap_sides: bool = False
) -> Match:
    """Start a match with the last deal of `old_match`. Only the bot levels can differ."""
    deal = repeat_deal(old_match.deal, swap_sides=swap_sides)
    # Later deals derive from the seed, and must not repeat the replayed deal.
    seed = old_match.seed if len(old_match.deals) == 1 else secrets.randbits(48)
    match = Match(old_match.rules, old_match.mode, old_match.names, [deal], {"seed": seed})
    mark_repeated_deal(match, old_match.deal)
    return _inherit_metadata(match, old_match, old_settings, new_settings)


def _get_changed_fields(old: object, new: object, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(new, name)) != getattr(old, name)}


def _inherit_metadata(match: Match, old_match: Match, old_settings: Settings, new_settings: Settings) -> Match:
    match.metadata |= {
        key: deepcopy(value) for key, value in old_match.metadata.items() if key not in _UNINHERITED_KEYS
    }
    store_changed_levels(match, old_settings, new_settings)
    for new_name in set(match.names) - set(old_match.names):
        store_level_override(match, new_name, get_level_override(new_settings, new_name))
    return match
