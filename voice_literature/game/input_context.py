"""The recognition context and selectable options of a game, outside any subdialogue."""

from dataclasses import replace

from voice_literature.dialogue.display import DisplayOption
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.game.hooks import GameHooks
from voice_literature.game.side_swap import SWAPPED
from voice_literature.nlg.announcements import format_seat_name, format_turn_prompt
from voice_literature.nlg.messages import format_sentence
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.moves import Ask
from voice_literature.rules.view import SeatSnapshot

REPLAY_KINDS = (IntentKind.REMATCH, IntentKind.SAME_DEAL)
_REVIEW_KINDS = (IntentKind.SUMMARY, IntentKind.REVIEW)


def update_input_context(
    dialogue: DialogueManager, snapshot: SeatSnapshot, topics: tuple[str, ...], hooks: GameHooks
) -> None:
    """Update `dialogue`'s recognition context and display from `snapshot`."""
    question = format_turn_prompt(snapshot) if snapshot.board.passer == snapshot.seat else None
    options = _list_pass_options(snapshot) if question else (*_list_post_deal_options(snapshot, hooks), *hooks.options)
    dialogue.update_display(snapshot=snapshot, prompt=question, options=options)
    extra = ("menu",) if snapshot.match_over else ("whom", "choice") if question else ()
    hit = _get_own_hit(snapshot)
    dialogue.context = replace(
        dialogue.context,
        topics=tuple(dict.fromkeys((*extra, *topics))),
        names=snapshot.names,
        seat=snapshot.seat,
        deck=snapshot.rules.deck,
        last_asked=hit.of if hit and snapshot.board.counts[hit.of] else None,
        last_card=hit.card if hit else None,
    )


def _get_own_hit(snapshot: SeatSnapshot) -> Ask | None:
    """Return the last ask if it was the player's hit and they are still to ask."""
    asked, board = snapshot.last_question, snapshot.board
    on_turn = board.actor == snapshot.seat and board.passer is None and not board.finished
    return asked.ask if asked and asked.hit and asked.ask.by == snapshot.seat and on_turn else None


def _list_pass_options(snapshot: SeatSnapshot) -> tuple[DisplayOption, ...]:
    return tuple(
        DisplayOption(format_seat_name(seat, snapshot), Intent(IntentKind.PASS, player=seat))
        for seat in snapshot.board.pass_targets
    )


def _list_post_deal_options(snapshot: SeatSnapshot, hooks: GameHooks) -> tuple[DisplayOption, ...]:
    if not snapshot.board.finished:
        return ()
    kinds: tuple[IntentKind, ...] = (IntentKind.GO_ON, *_REVIEW_KINDS)
    if snapshot.match_over:
        replays = REPLAY_KINDS if hooks.allows_replay else ()
        new_game = () if hooks.is_guest else (IntentKind.NEW_GAME,)
        kinds = (*replays, *_REVIEW_KINDS, *new_game, IntentKind.MENU)
    intents = [Intent(kind) for kind in kinds]
    if IntentKind.SAME_DEAL in kinds and hooks.allows_side_swap:
        intents.insert(kinds.index(IntentKind.SAME_DEAL) + 1, Intent(IntentKind.SAME_DEAL, value=SWAPPED))
    return tuple(DisplayOption(format_sentence(f"table.next.{item.value or item.kind}"), item) for item in intents)
