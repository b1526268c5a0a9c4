"""One person's view of a table: the roster, the chat, the finished deals and the current inbox."""

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from voice_literature.errors import PlayerError
from voice_literature.game.seat_client import GameAdjourned, NotificationQueue, SeatClient
from voice_literature.game.side_swap import get_replay_metadata
from voice_literature.multiplayer.lobby.announcements import describe_roster_changes
from voice_literature.multiplayer.lobby.commands import CommandRejection, TableCommand
from voice_literature.multiplayer.lobby.events import (
    ChatReceived,
    DealFinished,
    Disconnected,
    GameMissed,
    RosterChanged,
    TableEvent,
)
from voice_literature.multiplayer.lobby.roster import Roster
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.rules.match import Match, rotate_match
from voice_literature.rules.moves import Seat
from voice_literature.rules.names import sanitize_text
from voice_literature.rules.record import RECORD_VERSION, parse_match

VISIBLE_CHAT_LINES = 8
MAX_CHAT_BACKLOG = 50
"""Chat is not queued in an inbox with this many items, so it cannot stall the game."""

type RecordStore = Callable[[str, Seat, Match], Message | None]
"""Stores a game's finished deals, given its ID and the person's seat. Returns any message for the person."""


class JoinError(PlayerError):
    """`reason` is a key under `friends.refused`. `retry_after` is the throttling delay in seconds."""

    def __init__(self, reason: str, address: object = None, retry_after: int = 0) -> None:
        super().__init__(format_sentence(f"friends.refused.{reason}", address=address).full)
        self.reason = reason
        self.retry_after = retry_after


def rotate_record(seat: Seat, match: Match) -> Match:
    """Like `rotate_match`, but keep the notes of a repeated deal."""
    return replace(rotate_match(seat, match), metadata=get_replay_metadata(match, seat))


class TableClient(ABC):
    def __init__(self, roster: Roster, store_record: RecordStore) -> None:
        self.roster = roster
        self.inbox = NotificationQueue()
        """The notifications of the current `roster.phase`. `GameAdjourned` ends each phase."""
        self.finished_deals = Match(roster.rules, roster.mode, roster.names)
        self.chat_lines: deque[tuple[str, str]] = deque(maxlen=VISIBLE_CHAT_LINES)
        """The latest (sender, text) pairs. They are never persisted or resent."""
        self.sent_chat_count = 0
        self.is_reconnecting = False
        self.end_error: JoinError | None = None
        self.listeners: list[Callable[[], None]] = []
        """Called after each event."""
        self._store_record = store_record
        self._announced_roster = roster

    @property
    @abstractmethod
    def seat_client(self) -> SeatClient | None:
        """None unless `roster.controls_seat`."""

    @abstractmethod
    def send_command(self, command: TableCommand) -> asyncio.Future[CommandRejection | None]:
        """Send `command` at once. The result arrives after the events that the command causes."""

    @abstractmethod
    def resend_state(self) -> None:
        """Put the seat's latest update in the inbox again, for a new game dialogue."""

    @abstractmethod
    async def close(self) -> None:
        """Disconnect, and keep the seat."""

    def handle_event(self, event: TableEvent) -> None:
        """Raises `PlayerError` for a deal or a record that does not replay."""
        match event:
            case RosterChanged(roster):
                self._apply_roster(roster)
            case ChatReceived(seat, text):
                self._add_chat_line(seat, sanitize_text(text))
            case DealFinished():
                self._add_deal(event)
            case GameMissed(game_id, seat, record):
                save_message = self._store_record(game_id, seat, parse_match(record))
                self.inbox.put(join_messages(format_sentence("friends.guest.missed_game"), save_message))
            case Disconnected(reason):
                self._end_session(JoinError(reason))
        for listener in self.listeners:
            listener()

    def _end_session(self, error: JoinError) -> None:
        """A finished game can still be reviewed without the table."""
        self.end_error = error
        can_review = self.seat_client and not self.roster.is_playing
        self.inbox.put(Message.from_text(str(error)) if can_review else GameAdjourned())

    def _apply_roster(self, roster: Roster) -> None:
        old_roster, self.roster = self.roster, roster
        if roster.game_id != old_roster.game_id:
            self.finished_deals = Match(roster.rules, roster.mode, roster.names)
        self.finished_deals.names = roster.names
        if roster.phase != old_roster.phase:
            self.inbox.put(GameAdjourned())
            self.inbox = NotificationQueue()
        self._announce_roster_changes()

    def _announce_roster_changes(self) -> None:
        old_roster, self._announced_roster = self._announced_roster, self.roster
        for message in describe_roster_changes(old_roster, self.roster):
            self.inbox.put(message)
        if old_roster.names != self.roster.names and self.roster.game_id is None:
            self.inbox.not_empty.set()  # Wake the lobby to reload the names, even with no message.

    def _add_chat_line(self, seat: Seat, text: str) -> None:
        self.chat_lines.append((self.roster.names[seat], text))
        self.sent_chat_count += seat == self.roster.seat
        key = "own" if seat == self.roster.seat else "line"
        if self.inbox.size < MAX_CHAT_BACKLOG:
            self.inbox.put(format_sentence(f"friends.chat.{key}", player=self.roster.format_seat_name(seat), text=text))

    def _add_deal(self, event: DealFinished) -> None:
        roster, deals = self.roster, self.finished_deals.deals
        header = {"version": RECORD_VERSION, "mode": roster.mode.value, "rules": roster.rules.to_json()}
        deal = parse_match(header | {"players": list(roster.names), "deals": [event.deal]}).deal
        del deals[event.index :]
        if not (roster.game_id and deal.finished and len(deals) == event.index):
            raise JoinError("protocol_error")
        deals.append(deal)
        self.finished_deals.metadata = event.notes
        if save_message := self._store_record(roster.game_id, roster.seat, self.finished_deals):
            self.inbox.put(save_message)
