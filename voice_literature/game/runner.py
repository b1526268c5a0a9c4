"""Runs a match: applies human and bot moves, and notifies every seat."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial

from voice_literature.bots.human_players import HumanSeats
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import Bot, choose_next_move
from voice_literature.game.lineup import (
    TEAM_ROLES,
    Lineup,
    get_bot_level,
    get_level_override,
    store_changed_levels,
    store_level_override,
    store_names,
    store_team_level,
)
from voice_literature.game.seat_client import (
    BotsIdle,
    MoveRejected,
    NotificationQueue,
    SeatNotification,
    SeatUpdate,
    WaitingForSeat,
)
from voice_literature.nlg.messages import Message
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Event, Move, Pass, Seat
from voice_literature.rules.ruleset import Mode
from voice_literature.settings.schema import Settings

type BotScheduler = Callable[[Match, HumanSeats], asyncio.Future[Move | None]]
"""Starts to compute the move, if any, of the bots in the other seats. It runs concurrently with playback."""


def schedule_in_executor(match: Match, humans: HumanSeats) -> asyncio.Future[Move | None]:
    return asyncio.get_running_loop().run_in_executor(None, prepare_bot_move(match, humans))


class LocalSeatClient:
    """A `SeatClient` connected directly to a `GameRunner`."""

    def __init__(self, runner: GameRunner, seat: Seat, inbox: NotificationQueue) -> None:
        self.inbox = inbox
        self.seat = seat
        self.acknowledged_number: int | None = None
        self.is_busy = False
        self.has_requested_pause = False
        self._runner = runner

    def send_ready(self, sequence_number: int) -> None:
        self.acknowledged_number, self.is_busy, self.has_requested_pause = sequence_number, False, False
        self._runner.notify_change()

    def request_hold(self, *, is_explicit: bool = False) -> None:
        self.acknowledged_number, self.is_busy = None, True
        if is_explicit and not self.has_requested_pause:
            self.has_requested_pause = True
            self._runner.broadcast_notification(WaitingForSeat(self.seat), excluded_seat=self.seat)

    def submit_move(self, move: Move, sequence_number: int) -> None:
        self.send_ready(sequence_number)
        self._runner.submit_move(self, move, sequence_number)

    def resign_match(self) -> None:
        if self._runner.seat_clients.get(self.seat) is self:
            self._runner.resign_match(self.seat)


class GameRunner:
    """Advances only after every seat client has acknowledged the latest update.

    `save` is called after each move, before any notification, and returns an error message or None. `get_settings`
    returns the current settings.
    """

    def __init__(
        self,
        match: Match,
        save: Callable[[], Message | None],
        get_settings: Callable[[], Settings] = Settings,
        schedule_bots: BotScheduler = schedule_in_executor,
    ) -> None:
        self.match = match
        self.seat_clients: dict[Seat, LocalSeatClient] = {}
        self._save = save
        self._get_settings = get_settings
        self._schedule_bots = schedule_bots
        self._pending_moves: dict[Seat, Move] = {}
        self._state_changed = asyncio.Event()
        self._bot_move: asyncio.Future[Move | None] | None = None
        self._is_idle = False

    @property
    def sequence_number(self) -> int:
        resigned = self.match.deal.board.resigned is not None
        return sum(1 + len(deal.events) for deal in self.match.deals) + resigned

    @property
    def lineup(self) -> Lineup:
        return Lineup.from_match(self.match, self.seat_clients)

    def attach_client(self, seat: Seat, inbox: NotificationQueue | None = None) -> LocalSeatClient:
        """Give `seat` to a human, replacing its bot or previous client."""
        client = self.seat_clients[seat] = LocalSeatClient(self, seat, inbox or NotificationQueue())
        self._pending_moves.pop(seat, None)
        client.inbox.put(self._create_update(seat, None))
        self._invalidate_bot_move()
        return client

    def detach_client(self, seat: Seat) -> None:
        """Let a bot play `seat` until a client is attached again."""
        self.seat_clients.pop(seat, None)
        self._pending_moves.pop(seat, None)
        self._invalidate_bot_move()

    def rename_players(self, names: tuple[str, ...]) -> None:
        store_names(self.match, names)
        self.publish_lineup()

    def replace_bots(self, names: tuple[str, ...], settings: Settings) -> None:
        """Seat the bots in `names`. A new bot gets its level from `settings`."""
        for name in set(names) ^ set(self.match.names):
            store_level_override(self.match, name, get_level_override(settings, name) if name in names else None)
        self.match.names = names
        self.publish_lineup()

    def set_level(self, seat: Seat, level: Level) -> None:
        store_level_override(self.match, self.match.names[seat], level)
        self.publish_lineup()

    def set_team_levels(self, opponents: Level | None = None, teammates: Level | None = None) -> None:
        """Set one level for all the bots of each given team."""
        for role, level in zip(TEAM_ROLES, (teammates, opponents), strict=True):
            if level:
                store_team_level(self.match, role, level)
        self.publish_lineup()

    def apply_settings(self, old: Settings, new: Settings) -> None:
        """Apply changed bot levels or `first_refusal` immediately."""
        if self.match.finished:
            return
        if store_changed_levels(self.match, old, new) or old.first_refusal != new.first_refusal:
            self.publish_lineup()

    def publish_lineup(self) -> None:
        """Save and broadcast a lineup change, and recompute the bots' move."""
        self.save_unfinished_match()
        for seat, client in self.seat_clients.items():
            client.inbox.put(self._create_update(seat, None))
        self._invalidate_bot_move()

    def resign_match(self, seat: Seat) -> None:
        """End the match as a loss for `seat`'s team."""
        if not self.match.finished:
            self.match.deal.resign_match(seat)
            self._publish_event(None)

    def save_unfinished_match(self) -> None:
        if not self.match.finished and (save_error := self._save()):
            self.broadcast_notification(save_error)

    def broadcast_notification(self, notification: SeatNotification, excluded_seat: Seat | None = None) -> None:
        for seat, client in self.seat_clients.items():
            if seat != excluded_seat:
                client.inbox.put(notification)

    def notify_change(self) -> None:
        self._state_changed.set()

    def submit_move(self, client: LocalSeatClient, move: Move, sequence_number: int) -> None:
        """Queue `move`, or send `client` a rejection if it is stale or illegal."""
        own_seat = self.seat_clients.get(client.seat) is client and move.by == client.seat
        if not own_seat or sequence_number != self.sequence_number or client.seat in self._pending_moves:
            client.inbox.put(MoveRejected())
        elif violation := self.match.deal.check_move(move):
            client.inbox.put(MoveRejected(violation))
        else:
            self._pending_moves[client.seat] = move
            busy_seats = [other.seat for other in self.seat_clients.values() if other.is_busy]
            if busy_seats:
                client.inbox.put(WaitingForSeat(busy_seats[0]))

    async def run(self) -> None:
        """Play until the match is over."""
        while not self.match.finished:
            self._state_changed.clear()
            if self._bot_move is None:
                self._bot_move = self._schedule_bot_move()
            if not self._try_advance(self._bot_move):
                await self._state_changed.wait()

    async def run_with_dialogue[T](self, coroutine: Coroutine[object, object, T]) -> T:
        """Run the match until `coroutine` returns. An exception in either cancels both."""
        dialogue_task, runner_task = asyncio.create_task(coroutine), asyncio.create_task(self.run())
        try:
            await asyncio.wait((dialogue_task, runner_task), return_when=asyncio.FIRST_COMPLETED)
            if runner_task.done():
                runner_task.result()
            return await dialogue_task
        finally:
            dialogue_task.cancel()
            runner_task.cancel()

    def _try_advance(self, bot_move: asyncio.Future[Move | None]) -> bool:
        """Make the next move if every client is ready. Return whether the state changed."""
        sequence_number = self.sequence_number
        if any(client.acknowledged_number != sequence_number for client in self.seat_clients.values()):
            return False
        if self.match.deal.finished:
            self.match.deal_again()
            self._publish_event(None)
        elif move := self._get_forced_move() or self._pop_pending_move() or (bot_move.done() and bot_move.result()):
            self._publish_event(self.match.deal.play(move))
        else:
            if bot_move.done() and not self._is_idle:
                self._is_idle = True
                self.broadcast_notification(BotsIdle(sequence_number))
            return False
        return True

    def _get_forced_move(self) -> Move | None:
        """Return the move that the rules force, which needs no prompt, or None."""
        board = self.match.deal.board
        if claim := self.match.deal.get_instant_claim():
            return claim
        return Pass(board.actor, *board.pass_targets) if len(board.pass_targets) == 1 else None

    def _pop_pending_move(self) -> Move | None:
        return self._pending_moves.pop(next(iter(self._pending_moves))) if self._pending_moves else None

    def _publish_event(self, event: Event | None) -> None:
        save_error = self._save()
        for seat, client in self.seat_clients.items():
            client.inbox.put(self._create_update(seat, event))
            if seat in self._pending_moves:
                client.inbox.put(MoveRejected())
        if save_error:
            self.broadcast_notification(save_error)
        self._pending_moves.clear()
        self._invalidate_bot_move()

    def _create_update(self, seat: Seat, event: Event | None) -> SeatUpdate:
        view = self.match.deal.view(seat) if self.match.mode is Mode.PRACTICE else None
        return SeatUpdate(self.sequence_number, self.match.get_snapshot(seat), event, view, self.lineup.levels)

    def _invalidate_bot_move(self) -> None:
        if self._bot_move:
            self._bot_move.cancel()
        self._bot_move, self._is_idle = None, False
        self.notify_change()

    def _schedule_bot_move(self) -> asyncio.Future[Move | None]:
        deal = self.match.deal
        needs_no_bot = deal.finished or self._get_forced_move() is not None
        human_seats = deal.board.seats if needs_no_bot else self.seat_clients
        bot_move = self._schedule_bots(
            self.match, HumanSeats(frozenset(human_seats), self._get_settings().first_refusal)
        )
        bot_move.add_done_callback(lambda _: self.notify_change())
        return bot_move


def prepare_bot_move(match: Match, humans: HumanSeats) -> Callable[[], Move | None]:
    """Return a function that chooses the bots' move. Later changes to `match` do not affect it."""
    bots = [(match.deal.view(seat), bot) for seat, bot in create_bots(match, humans).items()]
    return partial(choose_next_move, bots, match.seed)


def create_bots(match: Match, humans: HumanSeats) -> dict[Seat, Bot]:
    """Return a bot for each seat that is not in `humans`."""
    return {
        seat: Bot.from_name(name, get_bot_level(match, seat), humans)
        for seat, name in enumerate(match.names)
        if seat not in humans.seats
    }
