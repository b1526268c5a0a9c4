"""Build an `Intent` from the tags that a parse emitted."""

from dataclasses import replace
from typing import Any

from voice_literature.nlu.automaton import TagSequence
from voice_literature.nlu.grammar import GrammarCommand
from voice_literature.nlu.grammar_syntax import SlotTag
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import CardAssignment, Context, Intent
from voice_literature.rules.cards import Card, Deck, HalfSuit, Rank, Suit


class _NoSuchCardError(Exception):
    """The words match the grammar, but identify no single card in this context."""


def build_intent(tags: TagSequence, context: Context) -> Intent | None:
    """Return the intent that `tags` encode, or None if it is invalid in `context`."""
    intents, slots = [], _IntentBuilder(context)
    try:
        for tag in tags:
            if isinstance(tag, GrammarCommand):
                intents.append(slots.build_intent(tag))
                slots = _IntentBuilder(context)
            else:
                slots.apply_tag(tag)
    except _NoSuchCardError:
        return None
    intent = intents.pop()
    while intents:
        earlier = intents.pop()
        if earlier != replace(intent, then=None):  # "No, no, no" is one command.
            intent = replace(earlier, then=intent)
    return intent


class _IntentBuilder:
    """Collects one command's slots. A later value overwrites an earlier one, as a self-correction."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._values: dict[str, Any] = {}
        self._cards: list[Card] = []
        self._words: list[str] = []
        self._assignments: list[CardAssignment] = []

    def apply_tag(self, tag: SlotTag) -> None:
        values, value = self._values, str(tag.value)
        match tag.field:
            case "rank":
                values["rank"] = Rank[value.upper()]
            case "suit":
                values["suit"] = Suit[value.upper()]
            case "player" | "number":
                values[tag.field] = int(value)
            case "me":
                values["player"] = self._context.seat
            case "words":
                self._words.append(value)
            case "name":
                self._words = ["".join(self._words).capitalize()]
            case "card":
                self._cards.append(self._resolve_card(values.pop("rank", None), values.pop("suit", None)))
            case "half_suit":
                half, suit = values.pop("half", None), values.pop("suit", None)
                values["half_suit"] = resolve_half_suit(half, suit, self._context.deck)
            case "placing":
                cards, self._cards = tuple(dict.fromkeys(self._cards)), []
                rest = values.pop("rest", None) is not None
                self._assignments.append(CardAssignment(values.pop("player", None), cards, rest))
            case _:
                values[tag.field] = value

    def build_intent(self, command: GrammarCommand) -> Intent:
        values = self._values
        for constant in command.constants:
            if constant.field not in values:
                self.apply_tag(constant)
        if self._cards:
            # "Nine of spades, no, ten" changes the rank alone.
            rank, suit = self._cards[-1]
            values["card"] = self._resolve_card(values.pop("rank", rank), values.pop("suit", suit))
        elif command.kind == IntentKind.CARD and "rank" in values and self._context.half_suit:
            values["card"] = self._resolve_card(values.pop("rank"), None)
        half_suit = values.get("half_suit")
        if command.kind == IntentKind.HAND and half_suit and half_suit not in self._context.deck.half_suits:
            values["rank"] = values.pop("half_suit").rank  # "My sevens" is a rank where it is no half-suit.
        values.pop("half", None)  # A keyword rule may match "half" with no suit.
        if self._words:
            values["text"] = " ".join(self._words)
        return Intent(command.kind, placings=tuple(self._assignments), **values)

    def _resolve_card(self, rank: Rank | None, suit: Suit | None) -> Card:
        """Return the card, taking a missing `rank` or `suit` from the current half-suit."""
        half_suit = self._values.get("half_suit", self._context.half_suit)
        if rank and rank > Rank.ACE:
            return Card(rank, Suit.NONE)
        if half_suit and half_suit.has_jokers:
            rank = rank or half_suit.rank
        elif half_suit:
            suit = suit or half_suit.suit
        if rank is None or suit is None or suit is Suit.NONE:
            raise _NoSuchCardError
        return Card(rank, suit)


def resolve_half_suit(half: str | None, suit: Suit | None, deck: Deck) -> HalfSuit:
    """`half` is "low" or "high" with a `suit`, else "eights", "sevens", or None for "the jokers"."""
    if suit:
        return HalfSuit.from_suit(suit, high=half == "high")
    return {"eights": HalfSuit.EIGHTS, "sevens": HalfSuit.SEVENS}.get(
        half or "", deck.joker_half_suit or HalfSuit.EIGHTS
    )
