"""A remote client's seat in one game. It survives reconnections, and opens no connection itself."""

from collections.abc import Callable
from dataclasses import replace

from voice_literature.game.seat_client import BotsIdle, MoveRejected, NotificationQueue, SeatUpdate, WaitingForSeat
from voice_literature.multiplayer.lobby.roster import Roster
from voice_literature.multiplayer.protocol import messages
from voice_literature.multiplayer.protocol.game_state import compute_next_update, decode_game_state
from voice_literature.multiplayer.protocol.messages import GameMessage, GameRequest, ProtocolError, require_valid
from voice_literature.multiplayer.protocol.validation import validate_transition
from voice_literature.rules.legality import RuleViolation, check_move
from voice_literature.rules.moves import Move, get_move
from voice_literature.rules.notation import parse_event, serialize_move


class RemoteSeatClient:
    """A `SeatClient` over the network."""

    def __init__(self, game_id: str, inbox: NotificationQueue, send_request: Callable[[GameRequest], None]) -> None:
        self.inbox = inbox
        self.latest_update: SeatUpdate | None = None
        self._game_id = game_id
        self._send_request = send_request
        self._has_resigned = False
        self._last_request: GameRequest | None = None
        self._pending_move: Move | None = None

    def send_ready(self, sequence_number: int) -> None:
        self._submit_request(messages.Ready(self._game_id, sequence_number))

    def request_hold(self, *, is_explicit: bool = False) -> None:
        self._submit_request(messages.Hold(self._game_id, is_explicit))

    def submit_move(self, move: Move, sequence_number: int) -> None:
        if self.latest_update is None or sequence_number != self.latest_update.sequence_number:
            self.inbox.put(MoveRejected())
        else:
            self._submit_request(messages.SubmitMove(self._game_id, sequence_number, serialize_move(move)))
            self._pending_move = move

    def resign_match(self) -> None:
        self._has_resigned = True
        self.send_last_request()

    def send_last_request(self) -> None:
        """A move carries its sequence number, so resending it cannot play it twice."""
        if request := messages.Resign(self._game_id) if self._has_resigned else self._last_request:
            self._send_request(request)

    def handle_message(self, message: GameMessage, roster: Roster) -> None:
        """Raises `PlayerError` if `message` contradicts the rules or `roster`."""
        match message:
            case messages.GameState():
                self._apply_update(decode_game_state(message, roster), roster)
            case messages.MovePlayed():
                self._apply_update(self._decode_move(message, roster), roster)
            case messages.RunnerIdle(number):
                self.inbox.put(BotsIdle(number))
            case messages.SeatBlocking(seat):
                require_valid(seat < len(roster.occupants), "seat")
                self.inbox.put(WaitingForSeat(seat))
            case messages.MoveNotPlayed(number, is_illegal):
                self._reject_pending_move(number, is_illegal)

    def _decode_move(self, message: messages.MovePlayed, roster: Roster) -> SeatUpdate:
        event, latest = parse_event(message.event), self.latest_update
        if latest is None or roster.rules.hidden_counts != bool(message.state):
            raise ProtocolError("state")
        if message.state:
            update = decode_game_state(message.state, roster)
            validate_transition(event, latest.snapshot, update.snapshot)
        else:
            update = compute_next_update(latest, event)
        require_valid(
            message.sequence_number == update.sequence_number == latest.sequence_number + 1, "sequence_number"
        )
        return replace(update, event=event)

    def _submit_request(self, request: GameRequest) -> None:
        if request != self._last_request and self._pending_move is None:
            self._last_request = request
            self.send_last_request()

    def _apply_update(self, update: SeatUpdate, roster: Roster) -> None:
        is_new_update = self.latest_update is None or update.sequence_number != self.latest_update.sequence_number
        self.latest_update = update = replace(update, levels=roster.seat_levels)
        self.inbox.put(update)
        if self._pending_move and is_new_update:
            if update.event and get_move(update.event) != self._pending_move:
                self.inbox.put(MoveRejected())
            self._pending_move = self._last_request = None

    def _reject_pending_move(self, number: int, is_illegal: bool) -> None:
        """The only violation that a client cannot detect locally is a claim due in another hand."""
        if self._pending_move and self.latest_update and number == self.latest_update.sequence_number:
            snapshot = self.latest_update.snapshot
            violation = check_move(self._pending_move, snapshot.board, snapshot.hand) or RuleViolation.CLAIM_DUE
            self.inbox.put(MoveRejected(violation if is_illegal else None))
            self._pending_move = self._last_request = None
