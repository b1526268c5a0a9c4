"""The multiplayer panels in `Display.panels`, other than `Roster`, and the actions that a roster calls for."""

from collections.abc import Iterator
from dataclasses import dataclass

from voice_literature.dialogue.display import DisplayOption
from voice_literature.multiplayer.lobby.presence import ABSENT, BLOCKING, SeatPresence
from voice_literature.multiplayer.lobby.roster import Roster
from voice_literature.nlg.messages import format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.moves import Seat


@dataclass(frozen=True, slots=True)
class InvitationPanel:
    link: str
    code: str | None = None
    """The join code for terminal guests."""


@dataclass(frozen=True, slots=True)
class NameForm:
    """Prompts for a guest's name. The response is a `VALUE` intent with the name as `text`."""


@dataclass(frozen=True, slots=True)
class ChatPanel:
    lines: tuple[tuple[str, str], ...] = ()
    """The latest (sender, text) pairs. Each was also announced on arrival."""
    sent_count: int = 0
    """How many of this person's lines were accepted. A refused line can then stay in its text box."""


@dataclass(frozen=True, slots=True)
class ActionPanel:
    """Commands that are valid at any prompt, and that the table now calls for."""

    options: tuple[DisplayOption, ...]


@dataclass(frozen=True, slots=True)
class RecordPanel:
    """A downloadable game record, for a guest with no saved-game directory on this machine."""

    name: str
    content: bytes


def list_actions(roster: Roster) -> tuple[DisplayOption, ...]:
    def create_option(kind: IntentKind, seat: Seat | None) -> DisplayOption:
        label = format_sentence(f"friends.action.{kind}", player=None if seat is None else roster.names[seat])
        return DisplayOption(label, Intent(kind, player=seat))

    return tuple(create_option(*action) for action in (*_iter_seat_actions(roster), *_iter_table_actions(roster)))


def _iter_seat_actions(roster: Roster) -> Iterator[tuple[IntentKind, Seat]]:
    requested_ids = [request.holder_id for request in roster.seat_requests]
    for seat, occupant in enumerate(roster.occupants):
        if occupant.person_id in requested_ids:
            yield from ((IntentKind.APPROVE_REQUEST, seat), (IntentKind.DECLINE_REQUEST, seat))
        if seat != roster.seat and roster.is_playing and occupant.presence in BLOCKING:
            yield IntentKind.SUBSTITUTE, seat
        if seat != roster.seat and roster.late_arrivals and occupant.presence in ABSENT:
            yield IntentKind.REASSIGN_SEAT, seat


def _iter_table_actions(roster: Roster) -> Iterator[tuple[IntentKind, None]]:
    if roster.occupants[roster.seat].presence is SeatPresence.IDLE:
        yield IntentKind.RESUME_SEAT, None
    if not (roster.is_host or roster.is_playing) and roster.is_host_absent:
        yield IntentKind.REMATCH if roster.game_id else IntentKind.START, None
    if roster.announcer_seat is None:
        if roster.is_host and roster.game_id is None and len(roster.people) > 1:
            yield IntentKind.SHARE_ROOM, None
    elif roster.game_id is None:
        if roster.announcer_seat != roster.seat:
            yield IntentKind.ANNOUNCE_HERE, None
        if roster.is_host:
            yield IntentKind.SEPARATE_ROOMS, None
