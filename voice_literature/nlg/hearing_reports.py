"""Format a `Hearing` as text or as JSON."""

from typing import Any

from voice_literature.nlg.messages import Message, format_list, format_phrase, format_sentence, join_messages
from voice_literature.nlg.names import format_card, format_half_suit, format_player_name, format_rank, format_suit
from voice_literature.nlg.paraphrases import format_card_assignment
from voice_literature.nlu.intents import Context, Decision, Hearing, Intent


def describe_hearing(hearing: Hearing, context: Context) -> Message:
    words = format_sentence("hearing.heard.words", words=hearing.text) if hearing.text else None
    if hearing.intent is None:
        key = "garbled" if hearing.garbled else "reject" if hearing.text else "nothing"
        return join_messages(format_sentence(f"hearing.heard.{key}"), words)
    descriptions = (_describe_intent(intent, context) for intent in (hearing.intent, *hearing.rivals))
    key = "act" if hearing.decision is Decision.ACT else "confirm" if hearing.doubtful else "part"
    summary = format_sentence(f"hearing.heard.{key}", meaning=format_list(descriptions, "or_else"))
    return join_messages(summary, None if hearing.typed else words)


def serialize_hearing(hearing: Hearing, context: Context) -> dict[str, Any]:
    return {
        "text": hearing.text,
        "intent": hearing.intent and _serialize_intent(hearing.intent, context),
        "decision": hearing.decision.value,
    } | _drop_none_values(
        doubtful=hearing.doubtful or None,
        garbled=hearing.garbled or None,
        rivals=[_serialize_intent(rival, context) for rival in hearing.rivals] or None,
    )


def _serialize_intent(intent: Intent, context: Context) -> dict[str, Any]:
    def get_name(seat: int | None) -> str | None:
        return None if seat is None else context.names[seat]

    assignments = [
        {"player": get_name(item.player), "cards": [c.code for c in item.cards], "rest": item.rest}
        for item in intent.placings
    ]
    return _drop_none_values(
        kind=intent.kind,
        player=get_name(intent.player),
        card=intent.card and intent.card.code,
        more_cards=[card.code for card in intent.more_cards] or None,
        half_suit=intent.half_suit and intent.half_suit.code,
        suit=intent.suit and intent.suit.name.lower(),
        rank=intent.rank and intent.rank.name.lower(),
        option=intent.option,
        value=intent.value,
        number=intent.number,
        text=intent.text,
        placings=assignments or None,
        then=intent.then and _serialize_intent(intent.then, context),
    )


def _drop_none_values(**members: object) -> dict[str, Any]:
    return {key: value for key, value in members.items() if value is not None}


def _describe_intent(intent: Intent, context: Context) -> Message:
    plain_parts = (intent.option, intent.value, intent.number, intent.text)
    words = join_messages(
        Message.from_text(intent.kind.replace("_", " ")),
        None if intent.player is None else format_player_name(context.names[intent.player]),
        *(format_card(card) for card in (intent.card, *intent.more_cards) if card),
        format_half_suit(intent.half_suit) if intent.half_suit else None,
        format_rank(intent.rank) if intent.rank else None,
        format_suit(intent.suit) if intent.suit else None,
        *(Message.from_text(str(p).replace("_", " ")) for p in plain_parts if p is not None),
        *(format_card_assignment(assignment, context, separator=" ") for assignment in intent.placings),
        separator=", ",
    )
    if intent.then is None:
        return words
    return format_phrase("hearing.heard.then", first=words, second=_describe_intent(intent.then, context))
