"""Converts a move intent to a legal, confirmed move: slot filling, validation and read-back."""

from collections.abc import Callable
from dataclasses import replace

from voice_literature.dialogue.confirmation import UNCONFIRMED_KINDS, apply_correction
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.prompts import prompt_choice, prompt_yes_no, send_cancellation
from voice_literature.dialogue.user_interface import InputStatus, WaitOptions
from voice_literature.game.claim_dialogue import compose_claim
from voice_literature.nlg.announcements import format_read_back, format_seat_name, format_turn_prompt
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlg.names import format_card, format_half_suit
from voice_literature.nlg.refusals import format_refusal
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.cards import JOKERS, Card
from voice_literature.rules.legality import (
    RuleViolation,
    check_ask_card,
    check_ask_target,
    check_asker,
    check_move,
    list_askable_cards,
)
from voice_literature.rules.moves import Ask, Claim, Move, Pass, Seat
from voice_literature.rules.view import SeatSnapshot

MOVE_KINDS = (IntentKind.ASK, IntentKind.CLAIM, IntentKind.PASS)


async def compose_move(
    dialogue: DialogueManager,
    snapshot: SeatSnapshot,
    intent: Intent,
    get_warning: Callable[[Move], Message | None] = lambda move: None,
) -> Move | None:
    """Return a legal move for an `intent` in `MOVE_KINDS`, confirmed if required, or None."""
    move: Move | None
    if intent.kind == IntentKind.CLAIM:
        move = await compose_claim(dialogue, snapshot, intent)
    elif intent.kind == IntentKind.PASS:
        move = await compose_pass(dialogue, snapshot, intent)
    else:
        # In answer to "Which card?", a bare card is for the player just named.
        with dialogue.enter_subdialogue(last_asked=None):
            move = await compose_ask(dialogue, snapshot, intent)
    if move is None:
        return None
    warning_message = get_warning(move)
    is_confirmed = isinstance(move, Claim) and not snapshot.hand.issuperset(move.holders)
    if not warning_message and (is_confirmed or not dialogue.settings.confirm_moves):
        return move
    if await prompt_yes_no(dialogue, join_messages(warning_message, _format_confirmation(move, snapshot))):
        return move
    await send_cancellation(dialogue, format_sentence("dialogue.cancelled"), format_turn_prompt(snapshot))
    return None


def _format_confirmation(move: Move, snapshot: SeatSnapshot) -> Message:
    match move:
        case Ask():
            return format_ask_confirmation(move, snapshot)
        case Claim(_, half_suit):
            return format_sentence("table.claim.sure", half_suit=format_half_suit(half_suit))
        case _:
            return format_sentence("table.pass.sure", player=format_seat_name(move.to, snapshot))


async def compose_ask(dialogue: DialogueManager, snapshot: SeatSnapshot, intent: Intent) -> Ask | None:
    """Return a legal ask, or None after reporting a rejection or cancellation."""
    player, card = intent.player, intent.card or _find_lost_card(intent, snapshot)
    for extra_card in () if _check_partial_ask(snapshot, player, card) else intent.more_cards:
        if violation := check_ask_card(extra_card, snapshot.board, snapshot.hand):
            await dialogue.send_message(format_refusal(violation, snapshot, card=extra_card))
            return None
    is_joker_request = intent.value == "joker"
    while not (violation := _check_partial_ask(snapshot, player, card)):
        if player is not None and card is not None:
            return Ask(snapshot.seat, card, player)
        if not list_askable_cards(snapshot.board, snapshot.hand):
            await dialogue.send_message(format_sentence("answers.only_whole"))
            return None
        if is_joker_request and card is None and (violation := _check_jokers(snapshot)):
            card = JOKERS[0]
            break
        prompt_card = _prompt_joker if is_joker_request else _prompt_card
        slot_intent = await (_prompt_target if player is None else prompt_card)(dialogue, snapshot)
        if slot_intent is None:
            await send_cancellation(dialogue)
            return None
        if slot_intent.kind != IntentKind.ASK:
            dialogue.push_intent(slot_intent)
            return None
        player, card = player if slot_intent.player is None else slot_intent.player, slot_intent.card or card
    await dialogue.send_message(format_refusal(violation, snapshot, player=player, card=card))
    return None


async def compose_pass(dialogue: DialogueManager, snapshot: SeatSnapshot, intent: Intent) -> Pass | None:
    """Return a legal pass, prompting for its target if needed, or None after reporting a rejection or cancellation."""
    board, to = snapshot.board, intent.player
    if to is None and board.passer == snapshot.seat:
        options = {seat: format_seat_name(seat, snapshot) for seat in board.pass_targets}
        with dialogue.enter_subdialogue("whom"):
            to = await prompt_choice(dialogue, format_sentence("table.pass.whom"), options, lambda reply: reply.player)
        if to is None:
            await send_cancellation(dialogue)
            return None
    move = Pass(snapshot.seat, snapshot.seat if to is None else to)
    if violation := check_move(move, board, snapshot.hand):
        await dialogue.send_message(format_refusal(violation, snapshot))
        return None
    return move


async def confirm_by_read_back(dialogue: DialogueManager, snapshot: SeatSnapshot, ask: Ask) -> bool:
    """Read `ask` back and wait for an objection. Return False if it is withdrawn or corrected."""
    message = format_read_back(ask, snapshot)
    dialogue.ui.prefetch_messages(message, format_sentence("events.hit"), format_sentence("events.miss"))
    with dialogue.enter_subdialogue("which_card", "confirming", last_asked=None):
        reply: Intent | InputStatus | None = InputStatus.HANDLED
        while isinstance(reply, InputStatus):
            await dialogue.send_message(message)
            reply = await dialogue.receive_intent(
                WaitOptions(timeout_seconds=dialogue.settings.beat, is_required=False, ignores_hold=True)
            )
            if reply is InputStatus.HANDLED and dialogue.is_unresolved:
                # It may have been an objection, so silence no longer means consent.
                reply = await dialogue.prompt_intent(
                    format_ask_confirmation(ask, snapshot), format_sentence("dialogue.yes_or_no")
                )
    if reply is None or reply.kind in (IntentKind.YES, IntentKind.GO_ON):
        return True
    if reply.kind in UNCONFIRMED_KINDS and not reply.then:
        await dialogue.send_message(format_sentence("table.ask.withdrawn"))
        return False
    original = Intent(IntentKind.ASK, player=ask.of, card=ask.card)
    revised = apply_correction(original, (reply.then or reply) if reply.kind == IntentKind.NO else reply)
    if revised == original and reply.kind != IntentKind.NO:
        return True
    dialogue.push_intent(revised)
    return False


def format_ask_confirmation(ask: Ask, snapshot: SeatSnapshot) -> Message:
    message = format_sentence("table.ask.sure", player=format_seat_name(ask.of, snapshot), card=format_card(ask.card))
    return replace(message, contains_question=True)


def _find_lost_card(intent: Intent, snapshot: SeatSnapshot) -> Card | None:
    """Resolve "give back my jack" from the last question, or else as the only askable card of that rank.

    An older question is never consulted, since that would disclose it.
    """
    if intent.value != "back":
        return None
    asked = snapshot.last_question
    is_match = asked and asked.hit and (asked.ask.by, asked.ask.of) == (intent.player, snapshot.seat)
    if asked and is_match and intent.rank in (None, asked.ask.card.rank):
        return asked.ask.card
    cards = [card for card in list_askable_cards(snapshot.board, snapshot.hand) if card.rank is intent.rank]
    return cards[0] if len(cards) == 1 else None


def _check_partial_ask(snapshot: SeatSnapshot, player: Seat | None, card: Card | None) -> RuleViolation | None:
    return (
        check_asker(snapshot.seat, snapshot.board)
        or (None if player is None else check_ask_target(snapshot.seat, player, snapshot.board))
        or (None if card is None else check_ask_card(card, snapshot.board, snapshot.hand))
    )


def _check_jokers(snapshot: SeatSnapshot) -> RuleViolation | None:
    """Return a violation only if neither joker may be asked for."""
    violations = [check_ask_card(joker, snapshot.board, snapshot.hand) for joker in JOKERS]
    return violations[0] if all(violations) else None


def _extract_ask_slots(intent: Intent) -> Intent | None:
    """Return `intent` as ask slots, or unchanged if it is a claim, which replaces the ask."""
    if intent.kind in (IntentKind.ASK, IntentKind.PLAYER, IntentKind.CARD) and (
        intent.player is not None or intent.card
    ):
        return Intent(IntentKind.ASK, player=intent.player, card=intent.card)
    return intent if intent.kind == IntentKind.CLAIM else None


async def _prompt_target(dialogue: DialogueManager, snapshot: SeatSnapshot) -> Intent | None:
    options = {
        Intent(IntentKind.ASK, player=seat): format_seat_name(seat, snapshot)
        for seat in snapshot.board.get_opponents_with_cards(snapshot.seat)
    }
    with dialogue.enter_subdialogue("whom"):
        return await prompt_choice(dialogue, format_sentence("table.ask.whom"), options, _extract_ask_slots)


async def _prompt_joker(dialogue: DialogueManager, snapshot: SeatSnapshot) -> Intent | None:
    def extract_joker(intent: Intent) -> Intent | None:
        joker = next((joker for joker in JOKERS if joker.rank is intent.rank), None)
        return Intent(IntentKind.ASK, card=joker) if joker else _extract_ask_slots(intent)

    options = {Intent(IntentKind.ASK, card=joker): format_card(joker) for joker in JOKERS}
    with dialogue.enter_subdialogue("which_joker", "which_card"):
        return await prompt_choice(dialogue, format_sentence("table.ask.which_joker"), options, extract_joker)


async def _prompt_card(dialogue: DialogueManager, snapshot: SeatSnapshot) -> Intent | None:
    """Prompt for a half-suit and then a card, to keep numbered lists short."""
    deck = snapshot.rules.deck
    cards = list_askable_cards(snapshot.board, snapshot.hand)
    half_suit_options = {
        Intent(IntentKind.HALF_SUIT, half_suit=half_suit): format_half_suit(half_suit)
        for half_suit in dict.fromkeys(deck.half_suit_by_card[card] for card in cards)
    }
    slot_intent: Intent | None = next(iter(half_suit_options))
    if len(half_suit_options) > 1:
        with dialogue.enter_subdialogue("which_half", "which_card"):
            slot_intent = await prompt_choice(
                dialogue,
                format_sentence("table.ask.which_half" if dialogue.is_typed else "table.ask.which_card"),
                half_suit_options,
                lambda intent: intent if intent in half_suit_options else _extract_ask_slots(intent),
            )
    if slot_intent is None or slot_intent.kind != IntentKind.HALF_SUIT:
        return slot_intent
    options = {
        Intent(IntentKind.ASK, card=card): format_card(card)
        for card in cards
        if deck.half_suit_by_card[card] is slot_intent.half_suit
    }
    with dialogue.enter_subdialogue("which_card", half_suit=slot_intent.half_suit):
        return await prompt_choice(
            dialogue, format_sentence("table.ask.which_card"), options, _extract_ask_slots, numbers=dialogue.is_typed
        )
