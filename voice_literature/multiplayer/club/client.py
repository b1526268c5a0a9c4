"""Visit a club as a client, whose speech, dialogue and records stay on this device: a terminal or the web app."""

from contextlib import closing
from functools import partial
from typing import NamedTuple

from voice_literature.app.context import AppContext
from voice_literature.multiplayer.activities.common import resolve_player_name
from voice_literature.multiplayer.activities.remote_guest import SEAT_LOST_REASONS, report_lost_seat, run_remote_guest
from voice_literature.multiplayer.club.connector import UNREACHABLE, ClubConnector, ConnectionFactory
from voice_literature.multiplayer.club.menu import PRIVATE, choose_table, describe_opened_table
from voice_literature.multiplayer.club.messages import JoinTable, OpenTable, TableSummary
from voice_literature.multiplayer.lobby.client import JoinError
from voice_literature.multiplayer.lobby.commands import ChangeSettings
from voice_literature.multiplayer.lobby.credentials import generate_seat_token
from voice_literature.multiplayer.lobby.events import DisconnectReason
from voice_literature.multiplayer.lobby.invitation import InvitationChannels
from voice_literature.multiplayer.lobby.prompts import prompt_for_name
from voice_literature.multiplayer.protocol.client import Admission
from voice_literature.multiplayer.protocol.messages import Progress, ResumeRequest
from voice_literature.nlg.messages import Message, format_phrase
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.storage.multiplayer import SeatCredential, TicketStore

_FATAL_REASONS = (UNREACHABLE, "protocol_error", "client_outdated", "server_outdated")


class _Seat(NamedTuple):
    admission: Admission
    ticket: SeatCredential
    greeting: Message | None = None


async def visit_club(
    app: AppContext,
    open_connection: ConnectionFactory,
    url: str,
    invitation: str | None = None,
    *,
    intent: Intent | None = None,
    name: str | None = None,
) -> Intent | None:
    """Play at one table of the club at `url`, which ends in a slash. Return the intent with which the player leaves.

    The table is that of the token `invitation`, else the player's own, else one from the club's menu. With an `intent`
    from the main menu, it is always one from the club's menu. Raises `JoinError` if the club cannot be used.
    """
    connector = ClubConnector(open_connection)
    with closing(TicketStore()) as tickets:
        seat = await _ClubEntrance(app, connector, tickets, url, name).acquire_seat(invitation, intent)
        if not isinstance(seat, _Seat):
            return seat
        reconnect = partial(connector.reconnect, seat.ticket.token)
        channels = InvitationChannels(build_link=lambda token: f"{url}{token}/")
        return await run_remote_guest(app, seat.admission, seat.ticket, reconnect, tickets, channels, seat.greeting)


class _ClubEntrance:
    """A club's ticket has the club's URL as its `table`, and the invitation token, if any, as its `address`."""

    def __init__(
        self, app: AppContext, connector: ClubConnector, tickets: TicketStore, url: str, name: str | None
    ) -> None:
        self._app = app
        self._dialogue = app.dialogue
        self._connector = connector
        self._tickets = tickets
        self._url = url
        self._name = name

    async def acquire_seat(self, invitation: str | None, intent: Intent | None) -> _Seat | Intent | None:
        """Return an intent or None if the player leaves for the main menu."""
        if intent is None and (seat := await self._resume_seat(invitation)):
            return seat
        name = await resolve_player_name(self._dialogue, self._name)
        if intent and intent.kind == IntentKind.HOST:
            self._dialogue.push_intent(intent)
        while name is not None:
            try:
                if invitation:
                    return await self._request_seat(JoinTable(generate_seat_token(), name, invitation), invitation)
                choice = await choose_table(self._app, self._connector.list_tables, has_seat=bool(self._list_tickets()))
                if isinstance(choice, TableSummary):
                    invitation = choice.invitation_token
                elif choice.kind == IntentKind.HOST:
                    return await self._open_table(name, is_listed=choice.value != PRIVATE)
                elif choice.kind != IntentKind.CONTINUE:
                    return None if choice.kind == IntentKind.MENU else choice
                elif seat := await self._resume_seat(None):
                    return seat
            except JoinError as rejection:
                if rejection.reason in _FATAL_REASONS or not self._dialogue.ui.is_realtime:
                    raise
                await self._dialogue.send_message(Message.from_text(str(rejection)))
                if rejection.reason == DisconnectReason.NAME_TAKEN:
                    name = await prompt_for_name(self._dialogue)
                else:
                    invitation = None
        return None

    def _list_tickets(self) -> list[SeatCredential]:
        return [ticket for ticket in self._tickets.list_available(self._name) if ticket.table == self._url]

    async def _resume_seat(self, invitation: str | None) -> _Seat | None:
        """Return to the newest seat that still exists. A given `invitation` must be the one that it was taken with."""
        for ticket in self._list_tickets():
            if invitation not in (None, ticket.address):
                continue
            try:
                return _Seat(await self._connector.request_admission(ResumeRequest(ticket.token, Progress())), ticket)
            except JoinError as rejection:
                if rejection.reason not in SEAT_LOST_REASONS:
                    raise
                await report_lost_seat(self._dialogue, rejection, self._tickets, ticket)
        return None

    async def _open_table(self, name: str, *, is_listed: bool) -> _Seat:
        settings = ChangeSettings.from_settings(self._dialogue.settings)
        name = name or format_phrase("friends.name.host").full
        seat = await self._request_seat(OpenTable(generate_seat_token(), name, is_listed, settings), "")
        return seat._replace(greeting=describe_opened_table(is_listed=is_listed))

    async def _request_seat(self, request: OpenTable | JoinTable, invitation: str) -> _Seat:
        """The ticket is stored before it is sent, so that a lost reply cannot lose the seat."""
        ticket = SeatCredential(self._url, request.token, request.name, invitation)
        self._tickets.save_ticket(ticket)
        try:
            return _Seat(await self._connector.request_admission(request), ticket)
        except JoinError as rejection:
            if rejection.reason != UNREACHABLE:
                self._tickets.delete_ticket(ticket)
            raise
