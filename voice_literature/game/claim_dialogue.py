"""The claim dialogue. It has only the claimer's snapshot, so it cannot leak hidden cards."""

from dataclasses import replace

from voice_literature.dialogue.display import ClaimProgress
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.prompts import EXIT_KINDS, prompt_choice, select_by_number, send_cancellation
from voice_literature.game.claim_draft import ClaimDraft
from voice_literature.nlg.announcements import format_turn_prompt
from voice_literature.nlg.messages import Message, format_list, format_phrase, format_sentence, join_messages
from voice_literature.nlg.names import format_half_suit, format_suit
from voice_literature.nlg.refusals import format_refusal
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import CardAssignment, Intent
from voice_literature.rules.cards import HalfSuit, Suit
from voice_literature.rules.legality import check_claim_half_suit, check_claimer, list_claimable_half_suits
from voice_literature.rules.moves import Claim
from voice_literature.rules.view import SeatSnapshot

MAX_SUGGESTIONS = 2
"""The number of half-suits spoken after a "claim" that names none."""
_CORRECTED = "corrected"


async def compose_claim(dialogue: DialogueManager, snapshot: SeatSnapshot, intent: Intent) -> Claim | None:
    """Return a legal claim, or None after reporting a rejection or cancellation."""
    if violation := check_claimer(snapshot.seat, snapshot.board):
        await dialogue.send_message(format_refusal(violation, snapshot))
        return None
    half_suit = intent.half_suit or (_resolve_claim_pronoun(snapshot) if intent.value == "it" else None)
    is_numbered = dialogue.is_typed and half_suit is None
    sole_half_suit = _find_sole_half_suit(snapshot, intent.suit)
    # A half-suit that was inferred, corrected, or one part of a long sentence is echoed.
    inferred = intent.half_suit is None and (half_suit or sole_half_suit)
    should_echo = bool(inferred or intent.value == _CORRECTED or intent.placings)
    half_suit = half_suit or sole_half_suit or await _prompt_half_suit(dialogue, snapshot, intent.suit)
    claim = None
    if half_suit is not None:
        if violation := check_claim_half_suit(half_suit, snapshot.board, snapshot.hand):
            await dialogue.send_message(format_refusal(violation, snapshot, half_suit=half_suit))
            return None
        draft = ClaimDraft(snapshot, half_suit, is_numbered=is_numbered)
        if draft.is_complete:
            return draft.to_claim()
        claim = await _prompt_holders(dialogue, draft, intent.placings, should_echo=should_echo)
    if claim is None:
        await send_cancellation(dialogue, format_sentence("table.claim.cancelled"), format_turn_prompt(snapshot))
    return claim


async def _prompt_holders(
    dialogue: DialogueManager, draft: ClaimDraft, assignments: tuple[CardAssignment, ...], *, should_echo: bool
) -> Claim | None:
    half_suit_echo = format_sentence("table.claim.named", half_suit=format_half_suit(draft.half_suit))
    topics = ("choice", "claim") if draft.is_numbered else ("claim",)
    # "confirming" is last, so that a drill's own meaning of "I don't know" takes precedence.
    with dialogue.enter_subdialogue(*topics, *dialogue.context.topics, "confirming", half_suit=draft.half_suit):
        remark = (draft.assign_holders(assignments) if assignments else None) or draft.format_introduction()
        question = join_messages(half_suit_echo if should_echo else None, remark, draft.format_prompt())
        while True:
            with dialogue.use_display(claim=ClaimProgress(draft.half_suit, dict(draft.holders), draft.is_complete)):
                intent = await dialogue.prompt_intent(
                    question, draft.format_hint(), draft.list_options(), draft.format_heading()
                )
            can_switch = intent.kind == IntentKind.NO or not draft.holders or bool(intent.placings)
            if intent.kind == IntentKind.NO and intent.then:
                intent = intent.then
            is_another = intent.half_suit not in (None, draft.half_suit)
            if intent.kind == IntentKind.CLAIM and is_another and can_switch:
                dialogue.push_intent(replace(intent, value=_CORRECTED))
                return None
            if intent.kind == IntentKind.YES and draft.is_complete:
                return draft.to_claim()
            if intent.kind in EXIT_KINDS:
                dialogue.push_intent(intent)
            if intent.kind in (IntentKind.CANCEL, *EXIT_KINDS):
                return None
            question = _apply_reply(draft, intent)


def _apply_reply(draft: ClaimDraft, intent: Intent) -> Message:
    """Update `draft` from `intent`, and return the next prompt."""
    remark = None
    if intent.kind == IntentKind.PLACE and intent.value == "more":
        remark = draft.assign_to_last_holder(*intent.placings)
    elif intent.kind == IntentKind.PLACE or (intent.kind == IntentKind.CLAIM and intent.placings):
        remark = draft.assign_holders(intent.placings)
    elif (holder := select_by_number(intent, draft.teammates)) is not None and not draft.is_complete:
        draft.assign_holders((CardAssignment(holder),))
    elif intent.kind == IntentKind.START_OVER or (intent.kind == IntentKind.NO and draft.is_numbered):
        draft.reset()
    elif intent.kind == IntentKind.NO:
        return format_sentence("table.claim.change")
    elif intent.kind not in (IntentKind.GO_ON, IntentKind.YES, IntentKind.CHOOSE):
        remark = format_sentence("table.claim.busy", half_suit=format_half_suit(draft.half_suit))
    return join_messages(remark, draft.format_prompt())


async def _prompt_half_suit(dialogue: DialogueManager, snapshot: SeatSnapshot, suit: Suit | None) -> HalfSuit | None:
    def extract_half_suit(intent: Intent) -> HalfSuit | None:
        if suit and intent.kind == IntentKind.HALF_SUIT and intent.value in ("low", "high"):
            return HalfSuit.from_suit(suit, high=intent.value == "high")
        return intent.half_suit if intent.kind in (IntentKind.HALF_SUIT, IntentKind.CLAIM) else None

    ranked = _rank_half_suits(snapshot)
    of_suit = [candidate for candidate in ranked if candidate.suit is suit]
    if suit and len(of_suit) > 1:
        question = format_sentence("table.claim.which_half", suit=format_suit(suit))
    else:
        question = format_sentence("table.claim.which") if dialogue.is_typed else _format_suggestions(of_suit or ranked)
    options = {candidate: format_half_suit(candidate) for candidate in of_suit or ranked}
    with dialogue.enter_subdialogue("which_half"):
        return await prompt_choice(
            dialogue, question, options, extract_half_suit, exit_kinds=(IntentKind.ASK, IntentKind.PASS)
        )


def _find_sole_half_suit(snapshot: SeatSnapshot, suit: Suit | None) -> HalfSuit | None:
    match list_claimable_half_suits(snapshot.board, snapshot.hand):
        case [sole_half_suit] if suit in (None, sole_half_suit.suit):
            return sole_half_suit
        case _:
            return None


def _format_suggestions(half_suits: list[HalfSuit]) -> Message:
    names = [format_half_suit(candidate) for candidate in half_suits]
    if len(names) > MAX_SUGGESTIONS + 1:
        names[MAX_SUGGESTIONS:] = [format_phrase("table.claim.another")]
    return format_sentence("table.claim.which_of", half_suits=format_list(names, "or"))


def _rank_half_suits(snapshot: SeatSnapshot) -> list[HalfSuit]:
    """Sort the claimable half-suits by cards held, breaking ties by the latest hit."""
    deck, last_hit = snapshot.rules.deck, _get_last_hit_half_suit(snapshot)
    return sorted(
        list_claimable_half_suits(snapshot.board, snapshot.hand),
        key=lambda candidate: (-len(snapshot.hand.intersection(deck.half_suits[candidate])), candidate != last_hit),
    )


def _resolve_claim_pronoun(snapshot: SeatSnapshot) -> HalfSuit | None:
    """Resolve "claim it": a half-suit complete in hand, or else that of the card just won."""
    for candidate in _rank_half_suits(snapshot)[:1]:
        if snapshot.hand.issuperset(snapshot.rules.deck.half_suits[candidate]):
            return candidate
    return _get_last_hit_half_suit(snapshot)


def _get_last_hit_half_suit(snapshot: SeatSnapshot) -> HalfSuit | None:
    asked = snapshot.last_question
    if asked and asked.hit and asked.ask.card in snapshot.hand:
        return snapshot.rules.deck.half_suit_by_card[asked.ask.card]
    return None
