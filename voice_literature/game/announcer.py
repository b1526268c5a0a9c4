"""Announces a seat's notifications to its player: each once, in order and to completion."""

from dataclasses import replace
from enum import Enum, auto

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.game import pacing
from voice_literature.game.flow import FlowMachine, FlowState, FlowTrigger
from voice_literature.game.hooks import DEFAULT_HOOKS, GameCoach, GameHooks
from voice_literature.game.input_context import update_input_context
from voice_literature.game.introductions import format_introduction
from voice_literature.game.lineup import Lineup
from voice_literature.game.pending_moves import PendingMoves
from voice_literature.game.public_announcements import format_public_event, format_public_state
from voice_literature.game.seat_client import (
    BotsIdle,
    GameAdjourned,
    GameAdjournedError,
    MoveRejected,
    NotificationQueue,
    SeatNotification,
    SeatUpdate,
    WaitingForSeat,
)
from voice_literature.game.skipping import SkipController
from voice_literature.nlg.announcements import format_announcement, format_result, format_seat_name, format_turn_prompt
from voice_literature.nlg.answers import format_opening
from voice_literature.nlg.deal_summary import summarize_deal
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlg.refusals import format_refusal
from voice_literature.rules.moves import Asked, Claimed, Event, get_move
from voice_literature.rules.ruleset import Mode
from voice_literature.rules.view import SeatSnapshot


class PendingOutput(Enum):
    """The kind of output that has been dequeued but not fully played."""

    NONE = auto()
    NOTIFICATION = auto()
    """A notification was interrupted or is held by a pause. No move is made until it is played."""
    GUIDANCE = auto()
    """An introduction, summary or turn prompt was interrupted. It may be dropped."""


class Announcer:
    """Consumes `inbox`, and keeps the state that the player has heard so far."""

    def __init__(
        self,
        dialogue: DialogueManager,
        inbox: NotificationQueue,
        coach: GameCoach | None,
        topics: tuple[str, ...],
        hooks: GameHooks = DEFAULT_HOOKS,
    ) -> None:
        self.last_update: SeatUpdate
        """The last update whose announcement completed. Queries are answered from it."""
        self.latest_claim = hooks.latest_claim
        """The claim that the player heard last, until a question follows it."""
        self.pending_kind = PendingOutput.NONE
        self.flow = FlowMachine()
        self.pending_moves = PendingMoves()
        self.skip = SkipController(dialogue)
        self._dialogue = dialogue
        self._inbox = inbox
        self._coach = coach
        self._topics = topics
        self._hooks = hooks
        self._pending_notification: SeatNotification | None = None
        """The interrupted output that `pending_kind` describes."""
        self._idle_sequence_number: int | None = None

    @property
    def is_waiting_for_human(self) -> bool:
        """Whether no bot will move before a human does."""
        return self._idle_sequence_number == self.last_update.sequence_number

    @property
    def lineup(self) -> Lineup:
        snapshot = self.last_update.snapshot
        return Lineup(snapshot.names, self.last_update.levels or (None,) * len(snapshot.names), snapshot.seat)

    async def announce_initial_state(self) -> None:
        """Announce the state to a newly seated player. Raises `GameAdjournedError`."""
        while not isinstance(notification := self._inbox.pop(), SeatUpdate):
            if notification is None:
                await self._inbox.not_empty.wait()
            elif isinstance(notification, GameAdjourned):
                raise GameAdjournedError
            elif isinstance(notification, Message):
                await self._dialogue.send_message(notification)
        self._commit_update(notification)
        await self._announce_public_state()
        is_step_mode = pacing.is_step_mode(self._dialogue) and not notification.snapshot.match_over
        step_hint = format_sentence("table.step") if is_step_mode else None
        await self._send_guidance(join_messages(step_hint, self._format_opening(), separator="\n"))

    async def announce_pending(self) -> None:
        """Announce the pending output and then the inbox, until a command interrupts. Raises `GameAdjournedError`."""
        while not self._dialogue.has_pending_input and (
            notification := self._pending_notification or self._inbox.pop()
        ):
            if self.pending_kind is PendingOutput.GUIDANCE and isinstance(notification, Message):
                await self._send_guidance(notification)
                continue
            self._set_pending(PendingOutput.NOTIFICATION, notification)
            is_move = isinstance(notification, SeatUpdate) and notification.event is not None
            if (is_move and self.flow.state is FlowState.PAUSED) or not await self._announce_notification(notification):
                return
            if self.pending_kind is PendingOutput.NOTIFICATION:
                self._set_pending(PendingOutput.NONE)

    def drop_guidance(self) -> None:
        if self.pending_kind is PendingOutput.GUIDANCE:
            self._set_pending(PendingOutput.NONE)

    def get_next_action_prompt(self, snapshot: SeatSnapshot) -> Message | None:
        """Return the prompt that follows a finished deal, or None."""
        if snapshot.match_over:
            return self._hooks.game_over_prompt
        is_between_deals = snapshot.board.finished and self._dialogue.ui.is_realtime
        return format_sentence("table.next_deal") if is_between_deals else None

    async def send_next_action_prompt(self) -> None:
        if prompt := self.get_next_action_prompt(self.last_update.snapshot):
            await self._dialogue.send_message(prompt)

    def format_deal_summary(self, snapshot: SeatSnapshot) -> Message | None:
        """Return a finished deal's summary, with the hooks' closing message after the last deal."""
        record = self._hooks.get_record() if snapshot.board.finished else None
        if record is None or len(record.deals) <= snapshot.deal:
            return None
        closing = self._hooks.get_closing_message() if snapshot.match_over else None
        return join_messages(
            summarize_deal(record.deals[snapshot.deal], record.get_snapshot(0)), closing, separator="\n"
        )

    def _set_pending(self, kind: PendingOutput, notification: SeatNotification | None = None) -> None:
        self.pending_kind, self._pending_notification = kind, notification

    def _commit_update(self, update: SeatUpdate) -> None:
        self.last_update = update
        if isinstance(update.event, Asked | Claimed):
            self.latest_claim = update.event if isinstance(update.event, Claimed) else None
        update_input_context(self._dialogue, update.snapshot, self._topics, self._hooks)

    def _format_opening(self) -> Message:
        snapshot = self.last_update.snapshot
        players = format_introduction(self.lineup) if self.last_update.levels else None
        message = format_opening(snapshot, introduction=players, latest_claim=self.latest_claim)
        return join_messages(
            message, self.format_deal_summary(snapshot), self.get_next_action_prompt(snapshot), separator="\n"
        )

    async def _announce_notification(self, notification: SeatNotification) -> bool:
        """Return False if playback was interrupted and `notification` must be replayed."""
        match notification:
            case SeatUpdate(event=event) if (
                event and not self._is_announcer and self.skip.should_skip(event, notification.snapshot)
            ):
                return await self._skip_event(notification, event)
            case SeatUpdate(event=event) if event:
                return await self._announce_event(notification, event)
            case SeatUpdate():
                return await self._announce_state(notification)
            case BotsIdle(number):
                self._idle_sequence_number = number
                return True
            case GameAdjourned():
                raise GameAdjournedError
            case MoveRejected(violation):
                self.flow.handle_trigger(FlowTrigger.ANNOUNCED)
                self.pending_moves.record_rejection()
                snapshot = self.last_update.snapshot
                message = format_refusal(violation, snapshot) if violation else format_sentence("refusals.overtaken")
            case WaitingForSeat(seat):
                message = format_sentence("table.waiting_for", player=format_seat_name(seat, self.last_update.snapshot))
            case _:
                message = notification
        return await self._dialogue.send_message(message, will_replay=True)

    async def _announce_state(self, update: SeatUpdate) -> bool:
        """Announce the state after an `update` that has no event announcement."""
        is_new = update.sequence_number != self.last_update.sequence_number
        self._commit_update(update)
        if is_new:
            self.latest_claim = None
            self.skip.stop()
            self.flow.handle_trigger(FlowTrigger.ANNOUNCED)
            await self._announce_public_state()
            await self._send_guidance(
                replace(self._format_opening(), clears_screen=update.snapshot.mode is Mode.CLASSIC)
            )
        return True

    async def _skip_event(self, update: SeatUpdate, event: Event) -> bool:
        before, after = self.last_update.snapshot, update.snapshot
        if after.board.finished:
            return await self._announce_state(update)
        if message := self.skip.format_skipped_event(event, before, after):
            if not await self._dialogue.send_message(message, will_replay=True):
                return False
            self._commit_update(update)
            self.flow.handle_trigger(FlowTrigger.ANNOUNCED)
        else:
            await self.skip.record_silent_event(before, after)
            self._commit_update(update)
            self.latest_claim = None
            self.flow.handle_trigger(FlowTrigger.SKIPPED)
        return True

    async def _announce_event(self, update: SeatUpdate, event: Event) -> bool:
        """Commit `update` before the turn prompt, so that the player may barge in on the prompt."""
        dialogue, snapshot = self._dialogue, update.snapshot
        message = self._format_event(event, snapshot, echo=self.pending_moves.needs_echo(event))
        guidance = self._format_guidance(event, snapshot)
        repeat_message = join_messages(self._format_event(event, snapshot, echo=True), guidance)
        if dialogue.display.room:
            message = format_public_event(event, snapshot)
        elif not dialogue.ui.uses_synthesizer:
            message = join_messages(message, guidance, separator="\n" if snapshot.board.finished else " ")
            guidance = None
        if guidance:
            dialogue.ui.prefetch_messages(message, guidance)
        if not await dialogue.send_message(message, will_replay=True, repeat_message=repeat_message):
            return False
        self._commit_update(update)
        self.flow.handle_trigger(FlowTrigger.ANNOUNCED)
        self.pending_moves.record_announcement(event, snapshot)
        self.skip.record_announcement(event, snapshot)
        if self.pending_moves.queued_intent:
            return True
        if self._coach and update.view and await self._coach.offer_quiz(snapshot, update.view):
            guidance = repeat_message = join_messages(format_turn_prompt(snapshot))
        if guidance and guidance.full:
            await self._send_guidance(guidance, repeat_message)
        return True

    @property
    def _is_announcer(self) -> bool:
        room = self._dialogue.display.room
        return room is not None and room.is_announcer

    async def _announce_public_state(self) -> None:
        if self._is_announcer:
            await self._dialogue.send_message(format_public_state(self.last_update.snapshot), will_replay=True)

    def _format_event(self, event: Event, snapshot: SeatSnapshot, *, echo: bool) -> Message:
        message = format_announcement(event, self.last_update.snapshot.board, snapshot, echo=echo)
        if self._dialogue.settings.pace == "quick" and get_move(event).by != snapshot.seat:
            message = message.to_brief_style()
        return join_messages(message, format_result(snapshot) if snapshot.board.finished else None, separator="\n")

    def _format_guidance(self, event: Event, snapshot: SeatSnapshot) -> Message | None:
        """Return the turn prompt or deal summary that follows `event`."""
        if snapshot.board.finished:
            return join_messages(
                self.format_deal_summary(snapshot), self.get_next_action_prompt(snapshot), separator="\n"
            )
        turn_prompt = (
            None if self.pending_moves.get_next_in_series(event, snapshot) else format_turn_prompt(snapshot, event)
        )
        return turn_prompt and join_messages(self.skip.format_missed_changes(snapshot), turn_prompt)

    async def _send_guidance(self, message: Message, repeat_message: Message | None = None) -> None:
        if await self._dialogue.send_message(
            message, will_replay=repeat_message is None, repeat_message=repeat_message
        ):
            self._set_pending(PendingOutput.NONE)
        else:
            self._set_pending(PendingOutput.GUIDANCE, message)
