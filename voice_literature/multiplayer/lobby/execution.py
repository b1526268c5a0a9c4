"""Authorizes and validates a `TableCommand`, and applies it to a `TableState`."""

from dataclasses import replace

from voice_literature.game.lineup import store_names
from voice_literature.multiplayer.lobby import commands
from voice_literature.multiplayer.lobby.commands import CommandRejection, TableCommand
from voice_literature.multiplayer.lobby.presence import BLOCKING, PresenceTrigger, SeatPresence
from voice_literature.multiplayer.lobby.state import TableState
from voice_literature.rules.moves import Seat
from voice_literature.rules.names import LOCAL_PLAYER_NAME, InvalidNameError, validate_names

_GUEST_COMMANDS = (
    commands.SubstituteBot,
    commands.SendChat,
    commands.ReportInput,
    commands.LeaveTable,
    commands.BecomeAnnouncer,
)
_DELEGATED_COMMANDS = (commands.StartGame, commands.StartRematch)
"""Allowed for a guest while the host is absent."""


class _RejectedError(Exception):
    def __init__(self, rejection: CommandRejection) -> None:
        self.rejection = rejection


def execute_command(state: TableState, sender: Seat, command: TableCommand) -> CommandRejection | None:
    """Apply `command` from the person in `sender`, or return the rejection and leave `state` unchanged."""
    host_seat = state.people[state.host_id]
    is_host_absent = state.occupants[host_seat].presence is not SeatPresence.CONNECTED
    is_delegated = is_host_absent and isinstance(command, _DELEGATED_COMMANDS)
    if not (sender == host_seat or is_delegated or isinstance(command, _GUEST_COMMANDS)):
        return CommandRejection.HOST_ONLY
    try:
        _apply_command(state, sender, command)
    except _RejectedError as error:
        return error.rejection
    return None


def _apply_command(state: TableState, sender: Seat, command: TableCommand) -> None:
    is_lobby_command = isinstance(command, commands.StartGame | commands.ShuffleSeats | commands.SwapSeats)
    _require(not (is_lobby_command and state.match), CommandRejection.NOT_IN_LOBBY)
    match command:
        case commands.StartGame():
            state.start_game()
        case commands.StartRematch(same_deal, swap_sides):
            _require(state.match and state.match.finished, CommandRejection.NOT_FINISHED)
            state.start_rematch(same_deal=same_deal, swap_sides=swap_sides)
        case commands.ReturnToLobby():
            state.return_to_lobby()
        case commands.ShuffleSeats():
            state.shuffle_seats()
        case commands.SwapSeats(first, second):
            state.swap_seats(_require_seat(state, first), _require_seat(state, second))
        case commands.ChangeSettings():
            state.apply_settings(command.apply_to(state.settings))
        case commands.SendChat():
            _require(state.settings.chat, CommandRejection.CHAT_DISABLED)
        case _:
            _apply_seat_command(state, sender, command)


def _apply_seat_command(state: TableState, sender: Seat, command: TableCommand) -> None:
    match command:
        case commands.RenamePlayer(name, new_name):
            _rename_player(state, _require_seat(state, name), new_name)
        case commands.RemoveGuest(name):
            seat = _require_seat(state, name)
            _require(seat != sender and seat in state.people.values(), CommandRejection.NOT_GUEST)
            state.release_seat(seat)
            state.rotate_invitation()
        case commands.SubstituteBot(name):
            _substitute_bot(state, sender, _require_seat(state, name))
        case commands.AnswerSeatRequest(name, is_approved):
            _answer_seat_request(state, _require_seat(state, name), is_approved)
        case commands.ReassignSeat(name, applicant):
            _reassign_seat(state, sender, _require_seat(state, name), applicant)
        case commands.ReportInput():
            state.handle_trigger(sender, PresenceTrigger.INPUT)
        case commands.SetSharedRoom(is_shared):
            state.announcer_id = state.occupants[sender].person_id if is_shared else None
        case commands.BecomeAnnouncer():
            _require(state.announcer_id is not None, CommandRejection.NOT_SHARED_ROOM)
            state.announcer_id = state.occupants[sender].person_id
        case commands.LeaveTable():
            state.release_seat(sender)


def _rename_player(state: TableState, seat: Seat, new_name: str) -> None:
    try:
        _, *names = validate_names([LOCAL_PLAYER_NAME, *state.names[:seat], new_name, *state.names[seat + 1 :]])
    except InvalidNameError:
        raise _RejectedError(CommandRejection.INVALID_NAME) from None
    _require(state.find_applicant(names[seat]) is None, CommandRejection.INVALID_NAME)
    state.occupants[seat] = replace(state.occupants[seat], name=names[seat])
    if state.match:
        store_names(state.match, state.names)
    for digest, applicant in state.applicants.items():
        if applicant.holder_id is not None and state.people[applicant.holder_id] == seat:
            state.applicants[digest] = replace(applicant, name=names[seat])


def _substitute_bot(state: TableState, sender: Seat, seat: Seat) -> None:
    _require(state.is_playing, CommandRejection.NOT_PLAYING)
    if seat == sender:
        _require({*state.filter_seats(SeatPresence.CONNECTED)} - {sender}, CommandRejection.NO_OTHER_PLAYER)
    else:
        _require(state.occupants[seat].presence in BLOCKING, CommandRejection.NOT_ABSENT)
    state.handle_trigger(seat, PresenceTrigger.SUBSTITUTE)


def _answer_seat_request(state: TableState, seat: Seat, is_approved: bool) -> None:
    digest = state.find_applicant(state.names[seat])
    if digest is None or state.applicants[digest].holder_id is None:
        raise _RejectedError(CommandRejection.NO_REQUEST)
    if is_approved:
        state.transfer_seat(digest)
    else:
        del state.applicants[digest]


def _reassign_seat(state: TableState, sender: Seat, seat: Seat, name: str) -> None:
    _require(state.is_playing, CommandRejection.NOT_PLAYING)
    _require(
        seat != sender and state.occupants[seat].presence is not SeatPresence.CONNECTED, CommandRejection.NOT_ABSENT
    )
    digest = state.find_applicant(name)
    if digest is None or state.applicants[digest] not in state.build_roster(sender).late_arrivals:
        raise _RejectedError(CommandRejection.NO_APPLICANT)
    state.reassign_seat(seat, digest)


def _require_seat(state: TableState, name: str) -> Seat:
    if (seat := state.find_seat(name)) is None:
        raise _RejectedError(CommandRejection.UNKNOWN_PLAYER)
    return seat


def _require(condition: object, rejection: CommandRejection) -> None:
    if not condition:
        raise _RejectedError(rejection)
