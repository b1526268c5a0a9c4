"""One player's in-game dialogue, for a local or a remote game.

Two state machines drive it: `FlowState`, for whether play may advance, and the announcer's `PendingOutput`, for what
has not been announced yet.
"""

from voice_literature.dialogue.confirmation import DENIAL_KINDS, UNCONFIRMED_KINDS
from voice_literature.dialogue.manager import DialogueManager, IntentHandler
from voice_literature.dialogue.prompts import confirm_irreversible, send_cancellation
from voice_literature.dialogue.user_interface import WAIT_FOREVER, InputStatus, WaitOptions
from voice_literature.game import pacing
from voice_literature.game.announcer import Announcer, PendingOutput
from voice_literature.game.flow import FlowState, FlowTrigger
from voice_literature.game.hooks import DEFAULT_HOOKS, GameCoach, GameHooks
from voice_literature.game.introductions import answer_lineup_query
from voice_literature.game.move_dialogue import MOVE_KINDS, compose_move, confirm_by_read_back
from voice_literature.game.queries import get_fallback_reply, handle_game_query, resolve_pass_intent
from voice_literature.game.seat_client import SeatClient
from voice_literature.nlg.announcements import format_turn_prompt
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import TABLE_TOPICS, Intent
from voice_literature.rules.moves import Ask, Move
from voice_literature.rules.view import SeatSnapshot

RECHECK_SECONDS = 5.0
"""The maximum time for which abandoned typing can delay play."""

_PACING_KINDS = (IntentKind.WAIT, IntentKind.STOP, IntentKind.GO_ON, IntentKind.SKIP)


class GameDialogue:
    """`intent_handler` and `topics` add the caller's own commands, such as a host's."""

    def __init__(
        self,
        dialogue: DialogueManager,
        seat_client: SeatClient,
        coach: GameCoach | None = None,
        intent_handler: IntentHandler | None = None,
        topics: tuple[str, ...] = (),
        hooks: GameHooks = DEFAULT_HOOKS,
    ) -> None:
        self._dialogue = dialogue
        self._seat_client = seat_client
        self._coach = coach
        self._intent_handler = intent_handler
        self._topics = (*topics, *TABLE_TOPICS)
        self._hooks = hooks
        self._announcer = Announcer(dialogue, seat_client.inbox, coach, self._topics, hooks)
        self._flow = self._announcer.flow
        self._pending_moves = self._announcer.pending_moves
        self._skip = self._announcer.skip
        self._follow_up_seconds = 0.0
        self._deferred_intents: list[Intent] = []
        """Intents from the same utterance as an ask, which run after its result."""

    @property
    def snapshot(self) -> SeatSnapshot:
        return self._announcer.last_update.snapshot

    async def run(self) -> Intent:
        """Run the dialogue, and return the first intent that exits it. Raises `GameAdjournedError`."""
        with self._dialogue.enter_activity(*self._topics, intent_handler=self._handle_query):
            await self._announcer.announce_initial_state()
            while True:
                await self._announcer.announce_pending()
                intent = await self._get_next_intent()
                if intent is InputStatus.HANDLED:
                    self._flow.handle_trigger(FlowTrigger.COMMAND)
                    self._follow_up_seconds = pacing.FOLLOW_UP_SECONDS
                elif isinstance(intent, Intent) and (exit_intent := await self._dispatch_intent(intent)):
                    return exit_intent

    @property
    def _is_own_move(self) -> bool:
        return format_turn_prompt(self.snapshot) is not None

    @property
    def _has_pending_notification(self) -> bool:
        return self._announcer.pending_kind is PendingOutput.NOTIFICATION

    @property
    def _is_waiting_for_player(self) -> bool:
        return (
            self._flow.state is FlowState.PAUSED
            or self._announcer.get_next_action_prompt(self.snapshot) is not None
            or (pacing.is_step_mode(self._dialogue) and not (self._is_own_move or self._skip.is_active))
        )

    async def _get_next_intent(self) -> Intent | InputStatus | None:
        """Return a queued intent if there is one, or else wait for new input."""
        dialogue = self._dialogue
        if dialogue.has_pending_input:
            return await dialogue.receive_intent()
        if self._has_pending_notification or self._flow.state is FlowState.SUBMITTED:
            return await self._wait_for_intent()
        if self._pending_moves.queued_intent:
            seconds = pacing.estimate_reading_seconds(dialogue.last_message, dialogue)
            barge_in = await dialogue.receive_intent(WaitOptions(seconds, is_required=False)) if seconds else None
            return barge_in or self._pending_moves.pop_queued_intent()
        while self._deferred_intents:
            dialogue.push_intent(self._deferred_intents.pop())
        return await (dialogue.receive_intent() if dialogue.has_pending_input else self._wait_for_intent())

    async def _wait_for_intent(self) -> Intent | InputStatus | None:
        """Wait for an intent, with a timeout that depends on the flow state."""
        dialogue, announcer, inbox_event = self._dialogue, self._announcer, self._seat_client.inbox.not_empty
        match self._flow.state:
            case FlowState.SUBMITTED:
                return await dialogue.receive_intent(
                    WaitOptions(stop_event=inbox_event, is_required=False, ignores_hold=True)
                )
            case FlowState.READY if not self.snapshot.match_over:
                self._seat_client.send_ready(announcer.last_update.sequence_number)
                timeout = RECHECK_SECONDS if dialogue.ui.is_realtime else None
                is_required = self._is_own_move and announcer.is_waiting_for_human
                return await dialogue.receive_intent(
                    WaitOptions(timeout, inbox_event, is_required, self._seat_client.request_hold)
                )
            case _ if self._is_waiting_for_player:
                return await dialogue.receive_intent(
                    WAIT_FOREVER if self._has_pending_notification else WaitOptions(stop_event=inbox_event)
                )
            case _:
                return await self._wait_for_gap()

    async def _wait_for_gap(self) -> Intent | InputStatus | None:
        dialogue = self._dialogue
        gap = (pacing.estimate_reading_seconds if self._skip.is_active else pacing.compute_gap_seconds)(
            dialogue.last_message, dialogue
        )
        intent = await dialogue.receive_intent(WaitOptions(gap + self._follow_up_seconds, is_required=False))
        if intent is None:
            self._flow.handle_trigger(FlowTrigger.GAP_ELAPSED)
            self._follow_up_seconds = 0.0
        return intent

    async def _dispatch_intent(self, intent: Intent) -> Intent | None:
        """Execute `intent`, or return it if it exits the dialogue."""
        self._flow.handle_trigger(FlowTrigger.COMMAND)
        intent = resolve_pass_intent(intent, self.snapshot)
        if intent.kind in UNCONFIRMED_KINDS and await self._cancel_pending() and intent.kind in DENIAL_KINDS:
            return None
        if intent.kind in MOVE_KINDS:
            await self._handle_move(intent)
        elif intent.kind in _PACING_KINDS:
            await self._handle_pacing(intent.kind)
        elif intent.kind == IntentKind.RESIGN:
            await self._handle_resign()
        elif reply := get_fallback_reply(self._dialogue, intent, self._announcer, self._hooks):
            await self._dialogue.send_message(reply)
        else:
            return intent
        return None

    async def _cancel_pending(self) -> bool:
        """Cancel queued moves and skipping. Return True if there was any, after reporting it."""
        self._announcer.drop_guidance()
        self._deferred_intents.clear()
        if cancel_message := self._pending_moves.cancel():
            await self._dialogue.send_notice(cancel_message)
        elif self._skip.is_active:
            await self._dialogue.send_notice(format_sentence("table.skip.ended"))
        else:
            return False
        self._skip.stop()
        return True

    async def _handle_pacing(self, kind: IntentKind) -> None:
        if self._flow.state is FlowState.SUBMITTED and not self._has_pending_notification:
            return
        if kind in (IntentKind.GO_ON, IntentKind.SKIP):
            await self._resume_play(skip=kind == IntentKind.SKIP and not self.snapshot.board.finished)
        elif (
            kind == IntentKind.WAIT
            or self._has_pending_notification
            or not (self._is_own_move or self._is_waiting_for_player)
        ):
            self._flow.handle_trigger(FlowTrigger.PAUSE)
            self._seat_client.request_hold(is_explicit=True)
            on_turn = self._is_own_move and not self._has_pending_notification
            await self._dialogue.send_notice(pacing.format_pause_notice(self._dialogue, on_turn=on_turn))

    async def _resume_play(self, *, skip: bool) -> None:
        announcer, snapshot = self._announcer, self.snapshot
        self._flow.handle_trigger(FlowTrigger.RESUME)
        if skip or snapshot.board.finished:
            announcer.drop_guidance()
        next_prompt = (
            announcer.get_next_action_prompt(snapshot) if snapshot.match_over else format_turn_prompt(snapshot)
        )
        if skip:
            await self._skip.start(snapshot)
        elif next_prompt and announcer.pending_kind is PendingOutput.NONE:
            await self._dialogue.send_message(next_prompt)

    async def _handle_move(self, intent: Intent) -> None:
        dialogue, snapshot = self._dialogue, self.snapshot
        self._announcer.drop_guidance()
        self._pending_moves.queued_intent = intent if self._has_pending_notification else None
        if self._has_pending_notification:
            self._flow.handle_trigger(FlowTrigger.EARLY_MOVE)
            return
        if self._flow.state is FlowState.SUBMITTED:
            await dialogue.send_message(format_sentence("refusals.pending"))
            return
        self._seat_client.request_hold()
        self._deferred_intents += dialogue.drain_queued_intents() if intent.kind == IntentKind.ASK else []
        move = await compose_move(dialogue, snapshot, intent, self._get_warning)
        if isinstance(move, Ask):
            is_spoken = not dialogue.is_typed
            if is_spoken and not await confirm_by_read_back(dialogue, snapshot, move):
                return
            self._pending_moves.record_submission(move, intent.more_cards, read_back=is_spoken)
        if move is not None:
            self._flow.handle_trigger(FlowTrigger.SUBMIT)
            self._seat_client.submit_move(move, self._announcer.last_update.sequence_number)

    async def _handle_resign(self) -> None:
        dialogue = self._dialogue
        if self.snapshot.match_over:
            await dialogue.send_message(format_sentence("refusals.game_over"))
            return
        self._seat_client.request_hold()
        if await confirm_irreversible(dialogue, format_sentence("table.resign.sure")):
            self._announcer.drop_guidance()
            self._flow.handle_trigger(FlowTrigger.SUBMIT)
            self._seat_client.resign_match()
        else:
            await send_cancellation(
                dialogue, format_sentence("table.resign.cancelled"), format_turn_prompt(self.snapshot)
            )

    def _get_warning(self, move: Move) -> Message | None:
        view = self._announcer.last_update.view
        return self._coach.get_warning(move, self.snapshot, view) if self._coach and view else None

    async def _handle_query(self, intent: Intent) -> bool:
        update = self._announcer.last_update
        if self._coach and await self._coach.handle_intent(intent, update.snapshot, update.view):
            if intent.kind == IntentKind.REVIEW and not self._dialogue.has_pending_input:
                await self._announcer.send_next_action_prompt()
            return True
        if await handle_game_query(self._dialogue, intent, self._announcer, self._hooks):
            return True
        if self._intent_handler and await self._intent_handler(intent):
            return True
        if reply := answer_lineup_query(intent, self._announcer.lineup):
            await self._dialogue.send_message(reply)
        return reply is not None
