"""Replies to in-game intents that are not moves: game-state queries, help, and replies with no open prompt."""

from voice_literature.dialogue.confirmation import DENIAL_KINDS
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.prompts import EXIT_KINDS, select_by_number
from voice_literature.game.announcer import Announcer
from voice_literature.game.flow import FlowState
from voice_literature.game.hooks import GameHooks
from voice_literature.game.input_context import REPLAY_KINDS
from voice_literature.game.pacing import format_pause_notice
from voice_literature.game.side_swap import SWAPPED
from voice_literature.nlg.announcements import format_move_log, format_result, format_turn_prompt
from voice_literature.nlg.answers import answer_question, format_last_claim
from voice_literature.nlg.help import format_game_help, format_more_game_help
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.view import SeatSnapshot


async def handle_game_query(dialogue: DialogueManager, intent: Intent, announcer: Announcer, hooks: GameHooks) -> bool:
    """Answer `intent`. Return False if it is not a game-state query."""
    snapshot, view = announcer.last_update.snapshot, announcer.last_update.view
    if intent.kind == IntentKind.LOG and view and view.events:
        await dialogue.send_notice(format_move_log(view, snapshot))
        await dialogue.send_message(format_sentence("answers.log.printed"))
    elif reply := answer_question(intent, snapshot) or _format_reply(intent, announcer, hooks):
        await dialogue.send_message(reply)
    else:
        return False
    return True


def _format_reply(intent: Intent, announcer: Announcer, hooks: GameHooks) -> Message | None:
    snapshot = announcer.last_update.snapshot
    match intent.kind:
        case IntentKind.LOG:
            return format_sentence("answers.log.empty" if announcer.last_update.view else "answers.log.classic")
        case IntentKind.LAST_CLAIM:
            return format_last_claim(announcer.latest_claim, snapshot)
        case IntentKind.SAVE:
            return hooks.save_game() if hooks.save_game else format_sentence("table.not_kept")
        case IntentKind.SUMMARY if snapshot.board.finished:
            return join_messages(format_result(snapshot), announcer.format_deal_summary(snapshot), separator="\n")
        case IntentKind.SUMMARY:
            return join_messages(
                format_sentence("summary.not_yet"), answer_question(Intent(IntentKind.SCORE), snapshot)
            )
        case _:
            return None


_REPLY_KINDS = (IntentKind.YES, *DENIAL_KINDS, IntentKind.CHOOSE, IntentKind.CARD, IntentKind.PLAYER)
"""Replies to a prompt, which have no meaning outside a subdialogue."""


def resolve_pass_intent(intent: Intent, snapshot: SeatSnapshot) -> Intent:
    """Convert a lone name or number to a pass intent when a pass is due."""
    is_selection = intent.kind in (IntentKind.PLAYER, IntentKind.CHOOSE) or (
        intent.kind == IntentKind.ASK and not intent.card
    )
    if is_selection and snapshot.board.passer == snapshot.seat:
        selected_seat = select_by_number(intent, snapshot.board.pass_targets)
        return Intent(IntentKind.PASS, player=intent.player if selected_seat is None else selected_seat)
    return intent


def get_fallback_reply(
    dialogue: DialogueManager, intent: Intent, announcer: Announcer, hooks: GameHooks
) -> Message | None:
    """Return the reply to an unhandled `intent`, or None if it exits the game dialogue."""
    kind, snapshot = intent.kind, announcer.last_update.snapshot
    next_prompt = announcer.get_next_action_prompt(snapshot)
    if kind == IntentKind.HELP and intent.option == "more":
        has_enter_keys = dialogue.is_terminal and dialogue.is_typed and not dialogue.settings.instant_keys
        return format_more_game_help(snapshot, has_enter_keys=has_enter_keys)
    if kind == IntentKind.HELP:
        return format_game_help(snapshot, next_prompt)
    if kind in _REPLY_KINDS:
        seat_position = dialogue.last_message.seat_position if dialogue.last_message else None
        is_after_own_move = seat_position is not None and seat_position[0] == 0
        if kind in DENIAL_KINDS and is_after_own_move:
            return format_sentence("refusals.stands")
        is_paused = announcer.flow.state is FlowState.PAUSED and format_turn_prompt(snapshot) is None
        reminder = format_pause_notice(dialogue) if is_paused else None
        key = "refusals.no_undo" if kind == IntentKind.CANCEL else "refusals.nothing_asked"
        return next_prompt or join_messages(format_sentence(key), reminder)
    if kind == IntentKind.SAME_DEAL and intent.value == SWAPPED and not hooks.allows_side_swap:
        return format_sentence("refusals.not_now")
    if kind in REPLAY_KINDS and not (hooks.allows_replay and snapshot.match_over):
        return format_sentence("refusals.not_over" if hooks.allows_replay else "refusals.not_now")
    is_exit = kind in EXIT_KINDS or snapshot.match_over
    return None if is_exit else format_sentence("refusals.not_now")
