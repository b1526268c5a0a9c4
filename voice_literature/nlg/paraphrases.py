"""Paraphrase an intent in the catalog's words, never in the recognized text."""

from voice_literature.nlg.messages import Message, format_list, format_phrase, has_catalog_entry, join_messages
from voice_literature.nlg.names import (
    format_card,
    format_half_suit,
    format_player_name,
    format_rank,
    format_ranks_of_suit,
    format_suit,
)
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import CardAssignment, Context, Intent
from voice_literature.rules.cards import Card, Suit

_SLOT_ONLY_KINDS = (IntentKind.ASK, IntentKind.CARD, IntentKind.PLAYER, IntentKind.HALF_SUIT)
_ANSWER_KINDS = (IntentKind.NAMED, IntentKind.ANSWER, IntentKind.VALUE, IntentKind.CHOOSE)


def is_quotable(intent: Intent) -> bool:
    """Return whether the paraphrase is direct speech. Otherwise it is an infinitive that follows "to"."""
    if intent.kind in (*_SLOT_ONLY_KINDS, *_ANSWER_KINDS):
        named = (intent.card, intent.half_suit, intent.rank, intent.suit, intent.placings)
        return any(named) or intent.player is not None or bool(_format_literal_slots(intent))
    return intent.kind in (IntentKind.PLACE, IntentKind.SET, IntentKind.YES, IntentKind.NO)


def format_paraphrase(intent: Intent, context: Context) -> Message:
    first, then = _format_single_intent(intent, context), intent.then
    if then is None:
        return first
    if not is_quotable(intent) and then.kind == IntentKind.ASK and then.card and not then.then:
        player = _format_player(then.player, context) or format_phrase("meanings.an_opponent")
        cards = _format_cards([then.card, *then.more_cards])
        second = format_phrase("meanings.whole_ask", player=player, cards=cards)
        return format_phrase("meanings.then", first=first, second=second)
    key = "meanings.with" if is_quotable(then) else "meanings.then"
    return format_phrase(key, first=first, second=format_paraphrase(then, context))


def _format_single_intent(intent: Intent, context: Context) -> Message:
    slots = _format_slots(intent, context)
    if intent.kind in (IntentKind.SET, IntentKind.SET_TEXT):
        key = "meanings.setting" if intent.kind == IntentKind.SET else "meanings.change"
        return format_phrase(
            key, name=_format_setting_name(intent), value=join_messages(*_format_literal_slots(intent), separator="")
        )
    if is_quotable(intent) and (parts := slots or _format_literal_slots(intent)):
        return join_messages(*parts, separator=", ")
    kind, details = f"meanings.kind.{intent.kind}", join_messages(*slots, separator=", ")
    forms = [f"{intent.option}_{intent.value}", intent.option, intent.value]
    forms += ["slots"] if slots else []
    key = next(filter(has_catalog_entry, [*(f"{kind}.{form}" for form in forms), f"{kind}.any", kind]), "")
    if not key:
        return Message.from_text(intent.kind.replace("_", " "))
    return format_phrase(key, slots=details, name=_format_setting_name(intent))


def _format_slots(intent: Intent, context: Context) -> list[Message]:
    cards = [card for card in (intent.card, *intent.more_cards) if card]
    parts = [
        _format_player(intent.player, context),
        _format_cards(cards) if cards else None,
        format_half_suit(intent.half_suit) if intent.half_suit else None,
        format_rank(intent.rank) if intent.rank and not cards else None,
        format_suit(intent.suit) if intent.suit and not (cards or intent.half_suit) else None,
        *(format_card_assignment(assignment, context) for assignment in intent.placings),
    ]
    return [part for part in parts if part]


def _format_cards(cards: list[Card]) -> Message:
    """Format `cards`, naming a shared suit only once."""
    match list({card.suit for card in cards}):
        case [suit] if suit is not Suit.NONE:
            return format_ranks_of_suit(format_list(format_rank(card.rank) for card in cards), suit)
        case _:
            return format_list(map(format_card, cards))


def format_card_assignment(assignment: CardAssignment, context: Context, separator: str = ": ") -> Message:
    return join_messages(
        _format_player(assignment.player, context),
        format_list(map(format_card, assignment.cards)) if assignment.cards else None,
        format_phrase("hearing.heard.rest") if assignment.rest else None,
        separator=separator,
    )


def _format_player(seat: int | None, context: Context) -> Message | None:
    return None if seat is None else format_player_name(context.names[seat])


def _format_literal_slots(intent: Intent) -> list[Message]:
    parts = (intent.number, intent.value and intent.value.replace("-", " "), intent.text)
    return [Message.from_text(str(part)) for part in parts if part is not None]


def _format_setting_name(intent: Intent) -> Message:
    key = f"menu.settings.name.{intent.option}"
    return format_phrase(key) if has_catalog_entry(key) else Message.from_text(intent.option or "")
