"""Converts a `TableState` to and from JSON data. The keys are those of version 1 of `hosted.json`."""

from dataclasses import replace
from typing import Any

import msgspec
from msgspec import Struct, field

from voice_literature.multiplayer.lobby.commands import ChangeSettings
from voice_literature.multiplayer.lobby.events import GameMissed
from voice_literature.multiplayer.lobby.presence import BOT_CONTROLLED, SeatPresence
from voice_literature.multiplayer.lobby.roster import Applicant, GameId, Invitation, InvitationToken, SeatOccupant
from voice_literature.multiplayer.lobby.state import OWNER_ID, TableState, generate_invitation
from voice_literature.nlg.messages import format_phrase
from voice_literature.rules.names import sanitize_text, validate_name, validate_names
from voice_literature.rules.notation import NotationError
from voice_literature.rules.record import parse_match, serialize_match
from voice_literature.rules.ruleset import TABLE_SIZES
from voice_literature.settings.schema import Settings


class _StoredSeat(Struct):
    name: str
    person_id: int | None = field(name="person", default=None)
    is_substituted: bool = field(name="lent", default=False)
    token_digest: str | None = None


class _StoredTable(Struct):
    seats: list[_StoredSeat]
    code: str
    invitation: InvitationToken = field(default_factory=lambda: generate_invitation().token)
    former_invitations: list[InvitationToken] = []
    missed_games: dict[str, tuple[GameId, int, dict[str, Any]]] = field(name="owed", default_factory=dict)
    game_id: GameId | None = field(name="game", default=None)
    host_id: int = OWNER_ID
    applicants: dict[str, Applicant] = {}
    former_seats: dict[str, int] = {}
    settings: ChangeSettings | None = None
    announcer_id: int | None = None
    is_listed: bool = False
    has_nearby_guest: bool = False


class TableSerializer:
    """Caches a match's earlier deals, because every member waits for each save."""

    def __init__(self) -> None:
        self._earlier_deals: dict[str | None, list[Any]] = {}

    def serialize_state(self, state: TableState) -> dict[str, Any]:
        digests: dict[int | None, str] = {person_id: digest for digest, person_id in state.person_ids.items()}
        stored = _StoredTable(
            [
                _StoredSeat(
                    occupant.name,
                    occupant.person_id,
                    occupant.person_id is not None and occupant.presence in BOT_CONTROLLED,
                    digests.get(occupant.person_id),
                )
                for occupant in state.occupants
            ],
            state.invitation.code,
            state.invitation.token,
            state.former_tokens,
            {digest: (game.game_id, game.seat, game.record) for digest, game in state.missed_games.items()},
            state.game_id,
            state.host_id,
            state.applicants,
            state.former_seats,
            ChangeSettings.from_settings(state.settings),
            state.announcer_id,
            state.is_listed,
            state.has_nearby_guest,
        )
        return {**msgspec.to_builtins(stored), "record": self._serialize_match(state)}

    def _serialize_match(self, state: TableState) -> dict[str, Any] | None:
        if (match := state.match) is None:
            return None
        earlier_deals = self._earlier_deals.get(state.game_id, [])
        record = serialize_match(replace(match, deals=match.deals[len(earlier_deals) :]))
        record["deals"] = earlier_deals + record["deals"]
        self._earlier_deals = {state.game_id: record["deals"][:-1]}
        return record


def parse_state(data: dict[str, Any], settings: Settings | None = None) -> TableState:
    """Return the state with everyone disconnected. `settings` overrides the stored ones. Raises `PlayerError`."""
    damaged = NotationError(format_phrase("friends.fault.damaged").full)
    try:
        stored = msgspec.convert(data, _StoredTable)
    except msgspec.ValidationError:
        raise damaged from None
    names = validate_names([seat.name for seat in stored.seats])
    state = TableState(
        settings or (stored.settings.apply_to(Settings()) if stored.settings else Settings()),
        [_parse_occupant(name, seat) for name, seat in zip(names, stored.seats, strict=True)],
        stored.host_id,
        {seat.token_digest: seat.person_id for seat in stored.seats if seat.token_digest and seat.person_id},
        {
            digest: replace(applicant, name=validate_name(applicant.name), is_connected=False)
            for digest, applicant in stored.applicants.items()
        },
        None if data.get("record") is None else parse_match(data["record"]),
        stored.game_id,
        stored.former_seats,
        Invitation(sanitize_text(stored.code), stored.invitation),
        stored.former_invitations,
        {digest: GameMissed(*game) for digest, game in stored.missed_games.items()},
        stored.announcer_id,
        stored.is_listed,
        stored.has_nearby_guest,
    )
    referenced_ids = {state.host_id, *(applicant.holder_id for applicant in state.applicants.values())} - {None}
    is_consistent = (
        len(names) in TABLE_SIZES
        and referenced_ids <= state.people.keys()
        and (state.match is None) == (state.game_id is None)
        and (state.match is None or state.match.names == names)
        and all(game.seat in range(len(parse_match(game.record).names)) for game in state.missed_games.values())
    )
    if not is_consistent:
        raise damaged
    return state


def _parse_occupant(name: str, seat: _StoredSeat) -> SeatOccupant:
    if seat.person_id is None:
        return SeatOccupant(name)
    presence = SeatPresence.SUBSTITUTED if seat.is_substituted else SeatPresence.DISCONNECTED
    return SeatOccupant(name, presence, seat.person_id)
