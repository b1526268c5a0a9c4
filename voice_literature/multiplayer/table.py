"""One live table: runs its game, applies its members' commands, and keeps every member in sync.

A `Table` shares no state with any other, and opens no file or socket.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from voice_literature.game.runner import BotScheduler, GameRunner
from voice_literature.game.side_swap import get_replay_metadata
from voice_literature.multiplayer.idle_monitor import IdleMonitor
from voice_literature.multiplayer.limits import TokenBucket, UsageByAddress
from voice_literature.multiplayer.lobby.commands import (
    AcquireFloor,
    CommandRejection,
    ReleaseFloor,
    RenamePlayer,
    ReportInput,
    SendChat,
    TableCommand,
)
from voice_literature.multiplayer.lobby.events import (
    ChatReceived,
    DealFinished,
    Disconnected,
    DisconnectReason,
    RosterChanged,
    TableEvent,
)
from voice_literature.multiplayer.lobby.execution import execute_command
from voice_literature.multiplayer.lobby.presence import BOT_CONTROLLED, ONLINE, PresenceTrigger, SeatPresence
from voice_literature.multiplayer.lobby.roster import Roster
from voice_literature.multiplayer.lobby.shared_room import Floor
from voice_literature.multiplayer.lobby.state import MAX_APPLICANTS, JoinStatus, TableState
from voice_literature.multiplayer.visits import LOCAL_NETWORK, VisitTracker, get_network
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Seat
from voice_literature.rules.record import serialize_match

GRACE_SECONDS = 3.0
"""A person who reconnects within this time is not reported as disconnected."""
CHAT_BURST = 10
CHAT_INTERVAL_SECONDS = 4.0
"""After `CHAT_BURST` lines, each person may send one line per interval."""
APPLICATION_INTERVAL_SECONDS = 30.0
"""The host is told of each queued applicant, so after `MAX_APPLICANTS` one is accepted per interval."""


class TableMember(Protocol):
    """A seated person's connection: a `LocalClient`, or the server's end of a remote one."""

    def handle_event(self, event: TableEvent) -> None:
        """`Disconnected` is the last event."""

    def attach_seat(self, runner: GameRunner, seat: Seat) -> None:
        """Attach a client to `runner`. Follows each roster that starts a phase with `controls_seat`."""


@dataclass
class _Membership:
    member: TableMember
    digest: str | None
    game_id: str | None
    deal_count: int
    """How many finished deals of `game_id` the member has."""
    has_resignation: bool = False
    roster: Roster | None = None


@dataclass
class Application:
    """An applicant's connection. `changed` is set whenever `status` may have changed."""

    table: Table
    digest: str
    changed: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def status(self) -> JoinStatus | None:
        """None if the application was declined or withdrawn, or the table has closed."""
        return None if self.table.is_closed else self.table.state.get_join_status(self.digest)


class Table:
    """`save_state` is called after each change, before any member is told. Read `state`, but never mutate it."""

    def __init__(
        self, state: TableState, save_state: Callable[[], None], usages: UsageByAddress, schedule_bots: BotScheduler
    ) -> None:
        self.state = state
        self.runner: GameRunner | None = None
        self.is_closed = False
        self.closing_reason = DisconnectReason.CLOSED
        self.changed_at = time.monotonic()
        self.visits = VisitTracker(usages, state.is_known)
        self._on_change = save_state
        self._schedule_bots = schedule_bots
        self._memberships: dict[int, _Membership] = {}
        self._applications: dict[str, Application] = {}
        self._grace_timers: dict[int, asyncio.TimerHandle] = {}
        self._runner_changed = asyncio.Event()
        self._idle_monitor = IdleMonitor(state)
        self._floor = Floor()
        self._lineup: object = None
        self._chat_limits: dict[int, TokenBucket] = defaultdict(
            lambda: TokenBucket(1 / CHAT_INTERVAL_SECONDS, CHAT_BURST)
        )
        self._application_limit = TokenBucket(1 / APPLICATION_INTERVAL_SECONDS, MAX_APPLICANTS)
        self._sync_runner()

    @property
    def connection_count(self) -> int:
        return len(self._memberships) + len(self._applications)

    async def run(self) -> None:
        """Play each game and detect idle players, until canceled. Raises any exception from the runner."""
        while True:
            self._runner_changed.clear()
            if runner := self.runner:
                await runner.run_with_dialogue(self._detect_idle_seats(runner))
            else:
                await self._detect_idle_seats(None)

    def submit_application(self, digest: str, name: str) -> DisconnectReason | None:
        """Seat or queue a guest with a validated `name`, or return the reason for a rejection."""
        if self.is_closed:
            return DisconnectReason.CLOSED
        if self.state.get_join_status(digest):
            return None
        if not self.visits.get_usage(digest).names.try_consume():
            return DisconnectReason.RATE_LIMITED
        if self._application_limit.tokens < 1:
            return DisconnectReason.QUEUE_FULL
        if reason := self.state.add_applicant(digest, name):
            return reason
        self._application_limit.try_consume(digest in self.state.applicants)
        self._publish_state()
        return None

    def open_application(self, digest: str) -> Application:
        """Mark the applicant `digest` as connected, until `close_application`."""
        self._applications[digest] = application = Application(self, digest)
        self.state.set_applicant_connected(digest, True)
        self._publish_state()
        return application

    def close_application(self, application: Application, *, withdraw: bool = False) -> None:
        """Unless `withdraw`, an applicant who is still queued keeps their position."""
        digest = application.digest
        if self._applications.get(digest) is application:
            del self._applications[digest]
            self.state.set_applicant_connected(digest, False)
            if withdraw:
                self.state.applicants.pop(digest, None)
            self._publish_state()

    def connect_member(
        self, person_id: int, member: TableMember, game_id: str | None = None, deal_count: int = 0
    ) -> None:
        """Replace any connection of the seated `person_id`. `member` already has `deal_count` deals of `game_id`."""
        state = self.state
        if self.is_closed:
            member.handle_event(Disconnected(self.closing_reason))
            return
        self._drop_member(person_id, DisconnectReason.REPLACED)
        digest = next((digest for digest, other in state.person_ids.items() if other == person_id), None)
        self._memberships[person_id] = _Membership(member, digest, game_id, deal_count)
        state.handle_trigger(state.people[person_id], PresenceTrigger.CONNECT)
        state.has_nearby_guest |= self._has_nearby_guest()
        self._idle_monitor.record_input(state.people[person_id])
        self._publish_state()

    def disconnect_member(self, member: TableMember, *, may_reconnect: bool = False) -> None:
        """Keep the seat. With `may_reconnect`, report the absence only after `GRACE_SECONDS`."""
        if (person_id := self._find_person(member)) is not None:
            self._drop_member(person_id)
            if not may_reconnect:
                self.state.handle_trigger(self.state.people[person_id], PresenceTrigger.DISCONNECT)
            self._publish_state()

    def execute_command(self, member: TableMember, command: TableCommand) -> CommandRejection | None:
        """Raises `PlayerError` only for settings that no client sends."""
        if (person_id := self._find_person(member)) is None:
            return CommandRejection.DISCONNECTED
        if isinstance(command, AcquireFloor | ReleaseFloor):
            return self._execute_floor_command(person_id, command)
        if isinstance(command, SendChat | RenamePlayer) and (digest := self._memberships[person_id].digest):
            usage = self.visits.get_usage(digest)
            if not (usage.chat if isinstance(command, SendChat) else usage.names).try_consume():
                return CommandRejection.RATE_LIMITED
        seat = self.state.people[person_id]
        if isinstance(command, ReportInput):
            self._idle_monitor.record_input(seat)
            if self.state.occupants[seat].presence is SeatPresence.CONNECTED:
                return None
        if rejection := execute_command(self.state, seat, command):
            return rejection
        if not isinstance(command, SendChat):
            self._publish_state()
        elif self._chat_limits[person_id].try_consume():
            for membership in self._memberships.values():
                membership.member.handle_event(ChatReceived(seat, command.text))
        else:
            return CommandRejection.RATE_LIMITED
        return None

    def pop_missed_game(self, digest: str) -> TableEvent | None:
        if missed_game := self.state.missed_games.pop(digest, None):
            self._save_state()
        return missed_game

    def close(self, reason: DisconnectReason) -> None:
        """Disconnect everyone, and stop saving. `state` keeps its seats."""
        self.is_closed, self.closing_reason = True, reason
        for person_id in [*self._memberships, *self._grace_timers]:
            self._drop_member(person_id, reason)
        for application in self._applications.values():
            application.changed.set()

    def stop(self) -> None:
        """Stop saving and abort every visit. Unlike `close`, this tells nobody that the table has ended."""
        self.is_closed = True
        self.visits.abort_visits()

    def _save_state(self) -> None:
        if not self.is_closed:
            self.changed_at = time.monotonic()
            self._on_change()

    def _execute_floor_command(self, person_id: int, command: AcquireFloor | ReleaseFloor) -> CommandRejection | None:
        if isinstance(command, ReleaseFloor):
            self._floor.release(person_id, is_playback=command.is_playback)
        elif not self._floor.try_acquire(person_id, asyncio.get_running_loop().time(), is_playback=command.is_playback):
            return CommandRejection.FLOOR_BUSY
        return None

    async def _detect_idle_seats(self, runner: GameRunner | None) -> None:
        while await self._idle_monitor.wait_for_tick(self._runner_changed):
            for seat in self._idle_monitor.find_idle_seats(runner):
                self.state.handle_trigger(seat, PresenceTrigger.IDLE_TIMEOUT)
                self._publish_state()

    def _has_nearby_guest(self) -> bool:
        """Whether a guest is connected from the host's network. A host with no token is at this machine."""
        networks = {
            person_id: get_network(self.visits.addresses[membership.digest]) if membership.digest else LOCAL_NETWORK
            for person_id, membership in self._memberships.items()
        }
        host_network = networks.pop(self.state.host_id, "")
        return bool(host_network) and host_network in networks.values()

    def _find_person(self, member: TableMember) -> int | None:
        return next((key for key, membership in self._memberships.items() if membership.member is member), None)

    def _drop_member(self, person_id: int, reason: DisconnectReason | None = None) -> None:
        """Detach the member from its seat, so that it is sent no further card."""
        if timer := self._grace_timers.pop(person_id, None):
            timer.cancel()
        if membership := self._memberships.pop(person_id, None):
            for is_playback in (False, True):
                self._floor.release(person_id, is_playback=is_playback)
            roster, runner = membership.roster, self.runner
            if runner and roster and roster.seat in runner.seat_clients:
                runner.attach_client(roster.seat).request_hold()
            if reason:
                membership.member.handle_event(Disconnected(reason))

    def _on_grace_timeout(self, person_id: int) -> None:
        del self._grace_timers[person_id]
        self.state.handle_trigger(self.state.people[person_id], PresenceTrigger.DISCONNECT)
        self._publish_state()

    def _on_game_progress(self) -> None:
        """The runner's save callback. It returns no error, because that would be broadcast to guests."""
        self._save_state()
        if not self.is_closed and self.state.match and self.state.match.deal.finished:
            self._sync_members()

    def _publish_state(self) -> None:
        if self.is_closed:
            return
        self._save_state()
        self._drop_unseated_members()
        self._sync_runner()
        self._sync_members()
        if self.runner and self._lineup != (lineup := self.runner.lineup):
            is_first_lineup, self._lineup = self._lineup is None, lineup
            if not is_first_lineup:
                self.runner.publish_lineup()
        for application in self._applications.values():
            application.changed.set()

    def _drop_unseated_members(self) -> None:
        """Also start the grace timer of each person who is expected to connect."""
        state, people = self.state, self.state.people
        for person_id in [*self._memberships, *self._grace_timers]:
            digest = self._memberships[person_id].digest if person_id in self._memberships else None
            if person_id not in people:
                is_queued = digest in state.applicants
                self._drop_member(person_id, DisconnectReason.REASSIGNED if is_queued else DisconnectReason.REMOVED)
            elif digest and digest not in state.person_ids:
                self._drop_member(person_id, DisconnectReason.REPLACED)
        for person_id in people.keys() - self._memberships.keys() - self._grace_timers.keys():
            if state.occupants[people[person_id]].presence in ONLINE:
                loop = asyncio.get_running_loop()
                self._grace_timers[person_id] = loop.call_later(GRACE_SECONDS, self._on_grace_timeout, person_id)

    def _sync_runner(self) -> None:
        """An absent person's seat holds the game until a bot is assigned, so that nobody moves for them."""
        state = self.state
        if state.match is not (self.runner and self.runner.match):
            self.runner = (
                GameRunner(state.match, self._on_game_progress, lambda: state.settings, self._schedule_bots)
                if state.match
                else None
            )
            self._lineup = None
            self._runner_changed.set()
        if runner := self.runner:
            for seat, occupant in enumerate(state.occupants):
                if occupant.presence in BOT_CONTROLLED and seat in runner.seat_clients:
                    runner.detach_client(seat)
                elif occupant.presence not in BOT_CONTROLLED and seat not in runner.seat_clients:
                    runner.attach_client(seat).request_hold()

    def _sync_members(self) -> None:
        people = self.state.people
        for person_id, membership in self._memberships.items():
            member, old_roster, roster = (
                membership.member,
                membership.roster,
                self.state.build_roster(people[person_id]),
            )
            if roster != old_roster:
                membership.roster = roster
                member.handle_event(RosterChanged(roster))
            if missed_game := self.pop_missed_game(membership.digest or ""):
                member.handle_event(missed_game)
            if runner := self.runner:
                _send_finished_deals(membership, roster, runner.match)
                if roster.controls_seat and not (old_roster and old_roster.phase == roster.phase):
                    member.attach_seat(runner, roster.seat)


def _send_finished_deals(membership: _Membership, roster: Roster, match: Match) -> None:
    """Send no other metadata, since its seed would reveal future deals."""
    if membership.game_id != roster.game_id:
        membership.game_id, membership.deal_count, membership.has_resignation = roster.game_id, 0, False
    finished_count = len(match.deals) - (not match.deal.finished)
    if match.deal.board.resigned is not None and not membership.has_resignation:
        membership.deal_count, membership.has_resignation = min(membership.deal_count, finished_count - 1), True
    for index in range(membership.deal_count, finished_count):
        [deal] = serialize_match(Match(match.rules, match.mode, match.names, [match.deals[index]]))["deals"]
        membership.member.handle_event(DealFinished(index, deal, get_replay_metadata(match)))
        membership.deal_count = index + 1
