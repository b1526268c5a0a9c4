"""Turns intents into table commands, prompting for missing names or text. Chat has no private channel for a team."""

from collections.abc import Sequence

from voice_literature.dialogue.display import DisplayOption
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.prompts import EXIT_KINDS, prompt_choice, prompt_yes_no, send_cancellation
from voice_literature.dialogue.user_interface import InputStatus
from voice_literature.menus.rename_dialogue import prompt_rename
from voice_literature.multiplayer.lobby import commands
from voice_literature.multiplayer.lobby.announcements import describe_room, describe_teams
from voice_literature.multiplayer.lobby.client import TableClient
from voice_literature.multiplayer.lobby.commands import MAX_CHAT_LENGTH, CommandRejection, SendChat, TableCommand
from voice_literature.multiplayer.lobby.invitation import InvitationAnnouncer
from voice_literature.multiplayer.lobby.presence import ABSENT, BLOCKING, SeatPresence
from voice_literature.nlg.messages import Message, format_list, format_phrase, format_sentence, join_messages
from voice_literature.nlg.names import format_player_name
from voice_literature.nlu.grammar import list_slot_values
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.moves import Seat, get_team
from voice_literature.rules.names import sanitize_text

_ROOM_COMMANDS: dict[IntentKind, TableCommand] = {
    IntentKind.SHARE_ROOM: commands.SetSharedRoom(is_shared=True),
    IntentKind.SEPARATE_ROOMS: commands.SetSharedRoom(is_shared=False),
    IntentKind.ANNOUNCE_HERE: commands.BecomeAnnouncer(),
}


class SeatCommandHandler:
    def __init__(self, dialogue: DialogueManager, client: TableClient, invitation: InvitationAnnouncer) -> None:
        self._dialogue = dialogue
        self._client = client
        self._invitation = invitation

    async def execute_command(self, command: TableCommand) -> bool:
        """Return whether the table accepted `command`, and report a rejection."""
        if rejection := await self._client.send_command(command):
            await self._report_rejection(rejection)
        return rejection is None

    async def handle_intent(self, intent: Intent) -> bool:
        match intent.kind:
            case IntentKind.START:
                await self.execute_command(commands.StartGame())
            case IntentKind.SHUFFLE:
                await self._rearrange_seats(commands.ShuffleSeats())
            case kind if kind in _ROOM_COMMANDS:
                await self._change_room(_ROOM_COMMANDS[kind])
            case IntentKind.INVITE:
                await self._dialogue.send_message(format_sentence("friends.host.invite_bot"))
            case IntentKind.REMOVE:
                await self._remove_guest(intent)
            case IntentKind.SUBSTITUTE:
                await self._substitute_bot(intent)
            case IntentKind.APPROVE_REQUEST | IntentKind.DECLINE_REQUEST:
                await self._answer_seat_request(intent)
            case IntentKind.REASSIGN_SEAT:
                await self._reassign_seat(intent)
            case IntentKind.SWAP:
                await self._swap_players(intent)
            case IntentKind.PUT:
                await self._move_to_team(intent)
            case IntentKind.RENAME:
                await self._rename_player(intent)
            case _:
                return False
        return True

    async def _report_rejection(self, rejection: CommandRejection) -> None:
        host = self._client.roster.host_name
        await self._dialogue.send_message(format_sentence(f"friends.rejected.{rejection}", host=host))

    async def _change_room(self, command: TableCommand) -> None:
        """A change is announced with the new roster, so only the absence of one is answered here."""
        old_seat = self._client.roster.announcer_seat
        if not await self.execute_command(command):
            return
        roster = self._client.roster
        if roster.announcer_seat == old_seat:
            await self._dialogue.send_message(describe_room(roster, is_new=False))
        if roster.announcer_seat == roster.seat and not self._dialogue.has_sound:
            self._client.inbox.put(format_sentence("friends.room.no_voice"))

    async def _rearrange_seats(self, command: TableCommand) -> None:
        if await self.execute_command(command):
            await self._dialogue.send_message(describe_teams(self._client.roster))

    async def _remove_guest(self, intent: Intent) -> None:
        dialogue, roster = self._dialogue, self._client.roster
        guest_seats = roster.filter_other_seats(SeatPresence.CONNECTED, *ABSENT)
        name = await self._select_player(intent.player, guest_seats, "remove")
        if name is None:
            return
        if roster.is_playing and not await prompt_yes_no(dialogue, format_sentence("friends.remove.sure", player=name)):
            await dialogue.send_message(format_sentence("dialogue.cancelled"))
        elif await self.execute_command(commands.RemoveGuest(name)):
            key = "changed_with_queue" if self._client.roster.applicants else "changed"
            unlisted = format_sentence("club.unlisted", player=name) if roster.is_listed else None
            await dialogue.send_message(join_messages(format_sentence(f"friends.code.{key}"), unlisted))
            await self._invitation.announce_invitation()

    async def _substitute_bot(self, intent: Intent) -> None:
        roster = self._client.roster
        if not roster.is_playing:
            await self._report_rejection(CommandRejection.NOT_PLAYING)
            return
        is_own_seat = intent.player == roster.seat
        seats = [roster.seat] if is_own_seat else roster.filter_other_seats(*BLOCKING)
        if name := await self._select_player(_resolve_seat(intent, seats), seats, "substitute"):
            await self.execute_command(commands.SubstituteBot(name))

    async def _answer_seat_request(self, intent: Intent) -> None:
        roster, is_approved = self._client.roster, intent.kind == IntentKind.APPROVE_REQUEST
        holder_ids = [request.holder_id for request in roster.seat_requests]
        seats = [seat for seat, occupant in enumerate(roster.occupants) if occupant.person_id in holder_ids]
        name = await self._select_player(_resolve_seat(intent, seats), seats, "request")
        if name and await self.execute_command(commands.AnswerSeatRequest(name, is_approved)):
            key = "approved" if is_approved else "declined"
            await self._dialogue.send_message(format_sentence(f"friends.request.{key}", player=name))

    async def _reassign_seat(self, intent: Intent) -> None:
        dialogue, roster = self._dialogue, self._client.roster
        applicants = {applicant.name: format_player_name(applicant.name) for applicant in roster.late_arrivals}
        if not applicants:
            await self._report_rejection(CommandRejection.NO_APPLICANT)
            return
        seats = roster.filter_other_seats(*ABSENT, SeatPresence.BOT)
        name = await self._select_player(_resolve_seat(intent, roster.filter_other_seats(*ABSENT)), seats, "reassign")
        if name is None:
            return
        applicant: str | None = next(iter(applicants))
        if len(applicants) > 1:
            prompt = format_sentence("friends.reassign.to_whom")
            applicant = await prompt_choice(dialogue, prompt, applicants, lambda _: None, lists_options=True)
        prompt = format_sentence("friends.reassign.sure", player=name, applicant=applicant)
        if applicant and await prompt_yes_no(dialogue, prompt):
            await self.execute_command(commands.ReassignSeat(name, applicant))
        else:
            await send_cancellation(dialogue)

    async def _swap_players(self, intent: Intent) -> None:
        """The second player comes from a chained `SWAP_WITH` intent, or from a prompt."""
        dialogue, seats = self._dialogue, range(len(self._client.roster.occupants))
        chained_intent = await dialogue.receive_intent() if dialogue.has_pending_input else None
        if isinstance(chained_intent, InputStatus):
            return
        if chained_intent and chained_intent.kind != IntentKind.SWAP_WITH:
            dialogue.push_intent(chained_intent)
        elif (first := await self._select_player(intent.player, seats, "swap")) and (
            second := await self._select_player(chained_intent.player if chained_intent else None, seats, "with")
        ):
            await self._rearrange_seats(commands.SwapSeats(first, second))

    async def _move_to_team(self, intent: Intent) -> None:
        """Swap a player with a bot on the target team or, if there is none, with the host's choice."""
        roster = self._client.roster
        team, other_seats = get_team(roster.seat + (intent.value == "theirs")), roster.filter_other_seats(*SeatPresence)
        name = await self._select_player(intent.player, other_seats, "put")
        if name is None:
            return
        team_seats = [seat for seat in other_seats if get_team(seat) == team]
        bot_seat = next((seat for seat in roster.filter_seats(SeatPresence.BOT) if seat in team_seats), None)
        if any(roster.names[seat] == name for seat in team_seats):
            await self._dialogue.send_message(describe_teams(roster))
        elif other_name := await self._select_player(bot_seat, team_seats, "with"):
            await self._rearrange_seats(commands.SwapSeats(name, other_name))

    async def _rename_player(self, intent: Intent) -> None:
        old_names = self._dialogue.context.names
        new_names = await prompt_rename(self._dialogue, intent, old_names)
        for old_name, new_name in zip(old_names, new_names or old_names, strict=True):
            if old_name != new_name:
                await self.execute_command(commands.RenamePlayer(old_name, new_name))

    async def _select_player(self, named_seat: Seat | None, candidate_seats: Sequence[Seat], key: str) -> str | None:
        """Return the name in `named_seat`, prompting if it is None. On failure, report it and return None."""
        dialogue, roster = self._dialogue, self._client.roster
        if named_seat is None and candidate_seats:
            options = {seat: roster.format_seat_name(seat) for seat in candidate_seats}
            with dialogue.enter_subdialogue("whom", names=roster.names):
                named_seat = await prompt_choice(
                    dialogue, format_sentence(f"friends.{key}.whom"), options, lambda response: response.player
                )
            if named_seat is None:
                await dialogue.send_message(format_sentence("dialogue.cancelled"))
                return None
        elif dialogue.context.names != roster.names:
            changed = format_sentence(f"friends.rejected.{CommandRejection.UNKNOWN_PLAYER}")
            await dialogue.send_message(join_messages(changed, describe_teams(roster)))
            return None
        if named_seat is None or named_seat not in candidate_seats:
            await dialogue.send_message(format_sentence(f"friends.{key}.wrong"))
            return None
        return roster.names[named_seat]


def _resolve_seat(intent: Intent, candidate_seats: Sequence[Seat]) -> Seat | None:
    """Return the seat that `intent` names, or else the only candidate."""
    return candidate_seats[0] if intent.player is None and len(candidate_seats) == 1 else intent.player


async def handle_chat_intent(dialogue: DialogueManager, client: TableClient, intent: Intent) -> None:
    """Send the text of `intent`, prompting for it if it is missing."""
    if not client.roster.allows_chat:
        await dialogue.send_message(format_sentence(f"friends.chat.off_{'host' if client.roster.is_host else 'guest'}"))
    elif not (text := _get_chat_text(intent) or await _prompt_for_line(dialogue)):
        await send_cancellation(dialogue)
    elif len(text) > MAX_CHAT_LENGTH:
        await dialogue.send_message(format_sentence("friends.chat.too_long", most=MAX_CHAT_LENGTH))
    elif rejection := await client.send_command(SendChat(text)):
        await dialogue.send_message(format_sentence(f"friends.rejected.{rejection}"))


async def _prompt_for_line(dialogue: DialogueManager) -> str:
    phrases = {value: _format_chat_phrase(value) for value in list_slot_values("chat_phrase")}
    options = tuple(DisplayOption(label, Intent(IntentKind.VALUE, value=value)) for value, label in phrases.items())
    hint = format_sentence("friends.chat.help", phrases=format_list(phrases.values(), "or"))
    with dialogue.enter_activity("always", "chat_line"):
        response = await dialogue.prompt_intent(format_sentence("friends.chat.ask"), hint, options)
    if response.kind in EXIT_KINDS:
        dialogue.push_intent(response)
    return _get_chat_text(response) if response.kind == IntentKind.VALUE else ""


def _get_chat_text(intent: Intent) -> str:
    return _format_chat_phrase(intent.value).to_capitalized().full if intent.value else sanitize_text(intent.text or "")


def _format_chat_phrase(value: str) -> Message:
    return format_phrase(f"friends.chat.phrase.{value}")
