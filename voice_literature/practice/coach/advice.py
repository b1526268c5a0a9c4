"""Card-location advice, computed from one seat's `View` so that it cannot depend on hidden cards."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from voice_literature.bots.beliefs import CardBeliefs, Certainty
from voice_literature.bots.bitsets import to_card_set
from voice_literature.nlg.announcements import (
    format_seat_name,
    format_seat_names,
    format_seat_sentence,
    group_by_holder,
)
from voice_literature.nlg.hand_answers import format_cards_by_half_suit
from voice_literature.nlg.messages import (
    Message,
    format_list,
    format_phrase,
    format_sentence,
    join_messages,
    select_plural_key,
)
from voice_literature.nlg.names import format_card, format_cards_in_half_suit, format_half_suit, format_number
from voice_literature.nlg.refusals import format_refusal
from voice_literature.practice.reasoning.bounded_beliefs import BoundedBeliefs
from voice_literature.practice.reasoning.explanation import format_cards_by_suit
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.legality import RuleViolation, check_half_suit_in_play, list_askable_cards
from voice_literature.rules.moves import Asked, Seat
from voice_literature.rules.view import SeatSnapshot, View

LIKELY_THRESHOLD = 0.5
"""Probability above which an outcome is described as likely."""
MIN_LIKELIHOOD_RATIO = 1.25
"""Minimum probability ratio to the runner-up for naming the likeliest holder."""
MAX_EXACT_STATES = 60_000
"""State count above which probabilities are estimated, to bound response latency."""


class CoachAdvice(NamedTuple):
    """An answer of the coach, with its explanation."""

    message: Message
    reason: Message
    """One-sentence response to a `WHY` intent."""


class CardAdviser:
    """Describes card locations as deduced from one seat's `view`."""

    def __init__(self, snapshot: SeatSnapshot, view: View) -> None:
        self._snapshot, self._view = snapshot, view
        self._board, self._seat, self._deck = view.board, view.seat, view.rules.deck
        self._beliefs = BoundedBeliefs(CardBeliefs.from_view(view), MAX_EXACT_STATES)

    def describe_card(self, card: Card) -> CoachAdvice:
        snapshot, name, beliefs = self._snapshot, format_card(card), self._beliefs
        if card not in self._deck.half_suit_by_card:
            return create_advice(format_refusal(RuleViolation.NOT_IN_DECK, snapshot, card=card), "gone")
        candidates = sorted(
            beliefs.get_possible_holders(card), key=lambda seat: -round(beliefs.get_probability(card, seat), 6)
        )
        if not candidates:
            return create_advice(format_refusal(RuleViolation.ALREADY_CLAIMED, snapshot, card=card), "gone")
        if card in snapshot.hand:
            return create_advice(format_sentence("coach.where.own", card=name), "own")
        best_seat, *other_seats = candidates
        if not other_seats:
            message = format_sentence("coach.where.certain", player=format_seat_name(best_seat, snapshot), card=name)
            return CoachAdvice(message, self._explain_known_holder(card))
        probability = beliefs.get_probability(card, best_seat)
        if probability < MIN_LIKELIHOOD_RATIO * beliefs.get_probability(card, other_seats[0]):
            candidate_names = format_seat_names(sorted(candidates), snapshot, "or")
            includes_all_seats = len(candidates) == sum(map(bool, self._board.counts)) - bool(snapshot.hand)
            key = "anyone" if includes_all_seats else "open"
            message = format_sentence(f"coach.where.{key}", players=candidate_names, card=name)
            return create_advice(message, "anyone" if includes_all_seats else "fewer")
        key = "coach.where.likely" if probability > LIKELY_THRESHOLD else "coach.where.guess"
        message = format_sentence(
            key, player=format_seat_name(best_seat, snapshot), card=name, chance=format_probability(probability)
        )
        alternatives = format_sentence("coach.where.otherwise", players=format_seat_names(other_seats, snapshot, "or"))
        return CoachAdvice(
            join_messages(message, alternatives if len(other_seats) < 4 else None),
            self._explain_likely_holder(card, best_seat, fallback_key="room"),
        )

    def describe_half_suit(self, half_suit: HalfSuit) -> CoachAdvice:
        snapshot, beliefs, name = self._snapshot, self._beliefs, format_half_suit(half_suit)
        if violation := check_half_suit_in_play(half_suit, self._board):
            return create_advice(format_refusal(violation, snapshot, half_suit=half_suit), "gone")
        cards = self._deck.half_suits[half_suit]
        known_holders = {card: seat for card in cards if (seat := beliefs.get_known_holder(card)) is not None}
        likely_holders = self._find_likely_holders(card for card in cards if card not in known_holders)
        unknown_cards = [card for card in cards if card not in known_holders and card not in likely_holders]
        other_seats = [s for s in self._board.seats if s != self._seat and self._board.counts[s]]
        certainties = {
            s: beliefs.evaluate_half_suit_presence(s, half_suit) for s in other_seats if s not in known_holders.values()
        }
        certain_facts = join_messages(
            self._format_holdings(known_holders, half_suit),
            self._format_seat_group("some", [s for s in certainties if certainties[s] is Certainty.SURE]),
            self._format_seat_group("none", [s for s in certainties if certainties[s] is Certainty.IMPOSSIBLE])
            if len(known_holders) < len(cards)
            else None,
        )
        if not certain_facts.full:
            return create_advice(format_sentence("coach.half_suit.nothing", half_suit=name), "anyone")
        message = join_messages(
            format_sentence("coach.half_suit.certain", half_suit=name),
            certain_facts,
            join_messages(format_sentence("coach.half_suit.likely"), self._format_holdings(likely_holders, half_suit))
            if likely_holders
            else None,
            format_sentence("coach.half_suit.unknown", cards=format_cards_in_half_suit(unknown_cards, half_suit))
            if unknown_cards
            else None,
        )
        return create_advice(message, "summary")

    def describe_player(self, seat: Seat) -> CoachAdvice:
        beliefs, count, name = self._beliefs, self._board.counts[seat], format_seat_name(seat, self._snapshot)
        if seat == self._seat and count:
            return create_advice(format_cards_by_half_suit(self._view.hand, self._deck), "own")
        if not count:
            return create_advice(format_seat_sentence("events.out", seat, self._snapshot), "out")
        cards = self._deck.sort_cards(beliefs.get_known_cards(seat))
        known_half_suits = {self._deck.half_suit_by_card[card] for card in cards}
        certainties = {
            half_suit: beliefs.evaluate_half_suit_presence(seat, half_suit)
            for half_suit in self._board.remaining_half_suits
            if half_suit not in known_half_suits and len(cards) < count
        }
        held_half_suits = [half_suit for half_suit in certainties if certainties[half_suit] is Certainty.SURE]
        void_half_suits = [half_suit for half_suit in certainties if certainties[half_suit] is Certainty.IMPOSSIBLE]
        likely_cards = [c for c, s in self._find_likely_holders(self._deck.cards).items() if s == seat]
        facts = [
            format_sentence("coach.player.cards", cards=format_cards_by_suit(cards)) if cards else None,
            format_sentence("coach.player.some", half_suits=format_half_suits(held_half_suits))
            if held_half_suits
            else None,
            format_sentence("coach.player.none", half_suits=format_half_suits(void_half_suits, "or"))
            if void_half_suits
            else None,
            format_sentence("coach.player.likely", cards=format_cards_by_suit(likely_cards)) if likely_cards else None,
        ]
        key = select_plural_key("coach.player.count", count)
        key = "coach.player.has_cards" if self._snapshot.get_card_count(seat) is None else key
        message = join_messages(
            format_sentence(key, player=name, count=format_number(count)),
            *(facts if any(facts) else [format_sentence("coach.player.nothing")]),
        )
        return create_advice(message, "summary")

    def get_quiz_cards(self) -> dict[Card, Seat]:
        """Map other seats' deduced cards to their holders, preferring askable cards."""
        last_question = self._snapshot.last_question
        known_holders = {
            card: seat
            for seat in self._board.seats
            for card in self._beliefs.get_known_cards(seat)
            if seat != self._seat and not (last_question and last_question.ask.card == card)
        }
        askable = set(list_askable_cards(self._board, self._view.hand))
        return {card: seat for card, seat in known_holders.items() if card in askable} or known_holders

    def _find_likely_holders(self, cards: Iterable[Card]) -> dict[Card, Seat]:
        beliefs = self._beliefs
        return {
            card: seat
            for card in cards
            for seat in beliefs.get_possible_holders(card)
            if beliefs.get_known_holder(card) is None
            and round(beliefs.get_probability(card, seat), 6) > LIKELY_THRESHOLD
        }

    def _format_holdings(self, holders: Mapping[Card, Seat], half_suit: HalfSuit) -> Message:
        return join_messages(
            *(
                format_seat_sentence(
                    "coach.has", seat, self._snapshot, cards=format_cards_in_half_suit(cards, half_suit)
                )
                for seat, cards in group_by_holder(holders, self._snapshot).items()
            )
        )

    def _format_seat_group(self, key: str, seats: list[Seat]) -> Message | None:
        if not seats:
            return None
        plural_key = select_plural_key(f"coach.half_suit.{key}", len(seats))
        return format_sentence(plural_key, players=format_seat_names(seats, self._snapshot))

    def _explain_known_holder(self, card: Card) -> Message:
        was_transferred = any(isinstance(e, Asked) and e.hit and e.ask.card == card for e in self._view.events)
        return format_sentence("coach.why.open" if was_transferred else "coach.why.only_place")

    def _explain_likely_holder(self, card: Card, seat: Seat, fallback_key: str) -> Message:
        """Explain why `seat` probably holds `card`, whose holder is not deduced."""
        is_constrained = self._beliefs.layout.required[seat] & to_card_set(self._deck, [card])
        return format_sentence(
            "coach.why.owed" if is_constrained else f"coach.why.{fallback_key}",
            player=format_seat_name(seat, self._snapshot),
            half_suit=format_half_suit(self._deck.half_suit_by_card[card]),
        )


def create_advice(message: Message, reason_key: str, **fields: object) -> CoachAdvice:
    """Pair `message` with the catalog sentence `coach.why.<reason_key>`."""
    return CoachAdvice(message, format_sentence(f"coach.why.{reason_key}", **fields))


def format_half_suits(half_suits: Iterable[HalfSuit], conjunction: str = "and") -> Message:
    return format_list(map(format_half_suit, half_suits), conjunction)


def format_probability(probability: float) -> Message:
    """Round `probability` to the nearest 5%, using "almost" and "tiny" phrases for 100% and 0%."""
    percent = 5 * round(20 * probability)
    if percent in (0, 100):
        return format_phrase("coach.almost" if percent else "coach.tiny")
    return format_phrase("coach.percent", number=percent)
