"""Play at a table in another process, a friend's or a club's, with the ticket and the records on this device."""

from functools import partial

from voice_literature.app.coaching import create_coach
from voice_literature.app.context import AppContext
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.multiplayer.activities.common import FinishedDealStore
from voice_literature.multiplayer.activities.table_dialogue import TableDialogue, TableServices
from voice_literature.multiplayer.lobby.client import JoinError
from voice_literature.multiplayer.lobby.commands import LeaveTable
from voice_literature.multiplayer.lobby.events import DisconnectReason
from voice_literature.multiplayer.lobby.invitation import InvitationChannels
from voice_literature.multiplayer.lobby.roster import Roster
from voice_literature.multiplayer.protocol.client import Admission, GameOverError, Reconnect, RemoteClient
from voice_literature.multiplayer.protocol.queueing import wait_for_admission
from voice_literature.multiplayer.tasks import run_in_background
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intents import Intent
from voice_literature.storage.multiplayer import SeatCredential, TicketStore

PIPED_RECONNECT_TIMEOUT = 120.0
"""Seconds that a guest with piped input tries to reconnect. Interactive guests have no timeout."""
SEAT_LOST_REASONS = (
    DisconnectReason.REMOVED,
    DisconnectReason.CLOSED,
    DisconnectReason.DECLINED,
    DisconnectReason.EXPIRED,
    DisconnectReason.UNKNOWN_SEAT,
    "game_over",
)


async def report_lost_seat(
    dialogue: DialogueManager, rejection: JoinError, tickets: TicketStore, ticket: SeatCredential | None
) -> None:
    """Store any record that came with `rejection`. Delete `ticket`, unless that record could not be written."""
    deals, save_error = FinishedDealStore(), None
    if isinstance(rejection, GameOverError):
        save_error = deals.save_game(rejection.game_id, rejection.seat, rejection.match)
    if ticket and not deals.is_failing:
        tickets.delete_ticket(ticket)
    await dialogue.send_message(save_error or Message.from_text(str(rejection)))


async def run_remote_guest(
    app: AppContext,
    admission: Admission,
    credential: SeatCredential,
    reconnect: Reconnect,
    tickets: TicketStore,
    invitation_channels: InvitationChannels | None = None,
    greeting: Message | None = None,
) -> Intent | None:
    """Wait for the seat of `admission`, and play there. Return the intent with which the player leaves."""
    dialogue, deals = app.dialogue, FinishedDealStore()
    if save_error := tickets.save_ticket(credential):
        await dialogue.send_message(save_error)
    try:
        connection, roster = await wait_for_admission(dialogue, admission, reconnect)
    except JoinError as error:
        if error.reason in SEAT_LOST_REASONS:
            tickets.delete_ticket(credential)
        raise
    if not isinstance(roster, Roster):
        tickets.delete_ticket(credential)
        return None
    reconnect_timeout = None if app.ui.is_realtime else PIPED_RECONNECT_TIMEOUT
    client = RemoteClient(connection, roster, deals.save_game, reconnect, reconnect_timeout)
    services = TableServices(
        lambda: deals.match,
        partial(create_coach, app),
        app.get_name_warnings,
        save_game=deals.save_on_request,
        invitation_channels=invitation_channels or InvitationChannels(),
    )

    def describe_kept_seat() -> Message | None:
        if client.end_error or not client.roster.is_playing:
            return None
        is_saved = tickets.is_saved(credential) or tickets.save_ticket(credential) is None
        return format_sentence("friends.guest.kept") if is_saved else None

    try:
        async with run_in_background(client.run()):
            try:
                exit_intent = await TableDialogue(dialogue, client, services).run(greeting)
            finally:
                if not client.roster.is_playing:
                    client.send_command(LeaveTable())
            if notice := describe_kept_seat():
                await dialogue.send_message(notice)
            return exit_intent
    finally:
        app.exit_notice = describe_kept_seat()
        if client.end_error.reason in SEAT_LOST_REASONS if client.end_error else not client.roster.is_playing:
            tickets.delete_ticket(credential)
        await client.close()
