"""Question generators for an observer with no hand: recall, inference and counting."""

from collections.abc import Iterator

from voice_literature.bots.beliefs import CardBeliefs, Certainty
from voice_literature.nlg.messages import Message, format_sentence, join_messages, select_plural_key
from voice_literature.nlg.names import format_card, format_cards_in_half_suit, format_half_suit, format_number
from voice_literature.practice.drills.ask_sequences import DECK, PLAYER_COUNT
from voice_literature.practice.drills.questions import CANT_TELL, AnswerPart, DrillQuestion, QuestionSource
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.moves import Asked, Seat

SEATS = range(PLAYER_COUNT)
MAX_ANSWER_NAMES = 4
"""Longer answers would test speaking more than memory."""


def generate_transfer_questions(source: QuestionSource) -> Iterator[DrillQuestion]:
    """Yield "who has" questions about cards that changed hands."""
    sequence = source.sequence
    last_hits = {asked.ask.card: asked.ask for asked in sequence.asks if asked.hit}
    for card, by, of in ((a.card, a.by, a.of) for a in source.shuffle_distinct(last_hits.values())):
        explanation = format_sentence("drill.why.took", player=source.format_seat(by), other=source.format_seat(of))
        yield _create_holder_question(source, card, by, explanation)


def generate_undecidable_questions(source: QuestionSource) -> Iterator[DrillQuestion]:
    """Yield "who has" questions whose correct answer is `CANT_TELL`."""
    for card, beliefs in _iter_unmoved_cards(source):
        if beliefs.get_known_holder(card) is None:
            excluded_seats = source.format_seats(set(SEATS) - set(beliefs.get_possible_holders(card)))
            yield _create_holder_question(
                source, card, CANT_TELL, format_sentence("drill.why.open", players=excluded_seats)
            )


def generate_elimination_questions(source: QuestionSource) -> Iterator[DrillQuestion]:
    """Yield "who has" questions about cards that never moved but whose holder is deducible."""
    sequence = source.sequence
    for half_suit in source.shuffle_distinct(sequence.half_suits):
        beliefs = sequence.deduce_beliefs(half_suit)
        for card in source.shuffle_distinct(DECK.half_suits[half_suit]):
            asks, holder = sequence.get_card_asks(card), beliefs.get_known_holder(card)
            if holder is None or any(asked.hit for asked in asks):
                continue
            fields = {"player": source.format_seat(holder), "half_suit": format_half_suit(half_suit)}
            if len(_get_excluded_seats(asks)) == PLAYER_COUNT - 1:
                explanation = join_messages(
                    format_sentence("drill.why.ruled_out", **fields), _explain_misses(source, asks)
                )
                yield _create_holder_question(source, card, holder, explanation)
            elif _is_only_card_left(source, beliefs, card, holder):
                yield _create_holder_question(source, card, holder, format_sentence("drill.why.last_left", **fields))


def generate_exclusion_questions(source: QuestionSource) -> Iterator[DrillQuestion]:
    """Yield questions asking which seats cannot hold a card."""
    for card, beliefs in _iter_unmoved_cards(source):
        asks = source.sequence.get_card_asks(card)
        excluded_seats = set(SEATS) - set(beliefs.get_possible_holders(card))
        # One miss excludes two seats, so three or more require several asks.
        if 2 < len(excluded_seats) <= MAX_ANSWER_NAMES and excluded_seats == _get_excluded_seats(asks):
            count = format_number(len(excluded_seats))
            text = format_sentence("drill.ask.who_lacks", count=count, card=format_card(card))
            yield _create_question(source, text, "answer_who", set(excluded_seats), _explain_misses(source, asks))


def generate_half_suit_questions(source: QuestionSource) -> Iterator[DrillQuestion]:
    """Yield questions asking which seats must hold a card of a half-suit."""
    for half_suit in source.shuffle_distinct(source.sequence.half_suits):
        beliefs = source.sequence.deduce_beliefs(half_suit)
        holder_seats = [
            seat for seat in SEATS if beliefs.evaluate_half_suit_presence(seat, half_suit) is Certainty.SURE
        ]
        if 1 < len(holder_seats) <= MAX_ANSWER_NAMES:
            count = format_number(len(holder_seats))
            text = format_sentence("drill.ask.who_holds", count=count, half_suit=format_half_suit(half_suit))
            explanation = _explain_holdings(source, beliefs, holder_seats, half_suit)
            yield _create_question(source, text, "answer_who", set(holder_seats), explanation)


def generate_retention_questions(source: QuestionSource) -> Iterator[DrillQuestion]:
    """Yield questions about a seat that both asked in a half-suit and lost a card of it."""
    sequence = source.sequence
    lost_cards = {
        (asked.ask.of, DECK.half_suit_by_card[asked.ask.card]): asked.ask.card for asked in sequence.asks if asked.hit
    }
    for seat, half_suit in source.shuffle_distinct(lost_cards):
        if not any(asked.ask.by == seat for asked in sequence.get_half_suit_asks(half_suit)):
            continue
        beliefs, player = sequence.deduce_beliefs(half_suit), source.format_seat(seat)
        text = format_sentence("drill.ask.still_holds", player=player, half_suit=format_half_suit(half_suit))
        certainty = beliefs.evaluate_half_suit_presence(seat, half_suit)
        if certainty is Certainty.SURE:
            explanation = join_messages(
                format_sentence("drill.why.yes"), _explain_holdings(source, beliefs, [seat], half_suit)
            )
            yield _create_question(source, text, "answer", {"yes"}, explanation)
        elif certainty is Certainty.POSSIBLE:
            explanation = format_sentence(
                "drill.why.maybe_last", player=player, card=format_card(lost_cards[seat, half_suit])
            )
            yield _create_question(source, text, "answer", {CANT_TELL}, explanation)


def generate_count_questions(source: QuestionSource) -> Iterator[DrillQuestion]:
    sequence = source.sequence
    hits = [asked.ask for asked in sequence.asks if asked.hit]
    active_seats = source.shuffle_distinct(seat for ask in hits for seat in (ask.by, ask.of))
    for seat in active_seats:
        tracked_seats = list(dict.fromkeys([seat, *active_seats]))[: source.tracked_count]
        initial_counts = {other: format_number(len(sequence.hands[other])) for other in sorted(tracked_seats)}
        counts = (
            format_sentence("drill.starts_with", player=source.format_seat(other), count=count)
            for other, count in initial_counts.items()
        )
        final_count, player = len(sequence.final_hands[seat]), source.format_seat(seat)
        gain_count, loss_count = sum(ask.by == seat for ask in hits), sum(ask.of == seat for ask in hits)
        explanation = format_sentence(
            "drill.why.count." + ("both" if gain_count and loss_count else "gained" if gain_count else "lost"),
            player=player,
            now=format_number(final_count),
            start=initial_counts[seat],
            gained=format_number(gain_count),
            lost=format_number(loss_count),
        )
        text = format_sentence("drill.ask.count", player=player)
        yield DrillQuestion(
            sequence,
            source.snapshot,
            text,
            "answer_count",
            frozenset({final_count}),
            explanation,
            join_messages(*counts),
        )


def format_holder_question(card: Card) -> Message:
    return format_sentence("drill.ask.who_has", card=format_card(card))


def _create_question(
    source: QuestionSource, text: Message, topic: str, answer: set[AnswerPart], explanation: Message
) -> DrillQuestion:
    return DrillQuestion(source.sequence, source.snapshot, text, topic, frozenset(answer), explanation)


def _create_holder_question(
    source: QuestionSource, card: Card, answer: AnswerPart, explanation: Message
) -> DrillQuestion:
    return _create_question(source, format_holder_question(card), "answer_who", {answer}, explanation)


def _iter_unmoved_cards(source: QuestionSource) -> Iterator[tuple[Card, CardBeliefs]]:
    sequence = source.sequence
    for card in source.shuffle_distinct(asked.ask.card for asked in sequence.asks):
        if not any(asked.hit for asked in sequence.get_card_asks(card)):
            yield card, sequence.deduce_beliefs(DECK.half_suit_by_card[card])


def _get_excluded_seats(misses: list[Asked]) -> set[Seat]:
    return {seat for asked in misses for seat in (asked.ask.by, asked.ask.of)}


def _explain_misses(source: QuestionSource, misses: list[Asked]) -> Message:
    askers = {asked.ask.by for asked in misses}
    refusers = _get_excluded_seats(misses) - askers
    return join_messages(
        format_sentence("drill.why.asked", players=source.format_seats(askers)),
        format_sentence("drill.why.denied", players=source.format_seats(refusers)) if refusers else None,
    )


def _is_only_card_left(source: QuestionSource, beliefs: CardBeliefs, card: Card, seat: Seat) -> bool:
    """Return whether `seat` asked in the half-suit and can initially have held only `card` of it."""
    half_suit = DECK.half_suit_by_card[card]
    asks = source.sequence.get_half_suit_asks(half_suit)
    taken_cards = {asked.ask.card for asked in asks if asked.hit}
    unmoved_cards = [other for other in DECK.half_suits[half_suit] if other != card and other not in taken_cards]
    has_asked = any(asked.ask.by == seat for asked in asks)
    return has_asked and not any(seat in beliefs.get_possible_holders(other) for other in unmoved_cards)


def _explain_holdings(source: QuestionSource, beliefs: CardBeliefs, seats: list[Seat], half_suit: HalfSuit) -> Message:
    taken_cards = {asked.ask.card for asked in source.sequence.get_half_suit_asks(half_suit) if asked.hit}
    reasons, askers = [], []
    for seat in seats:
        cards = [card for card in DECK.half_suits[half_suit] if beliefs.get_known_holder(card) == seat]
        retained_cards = [card for card in cards if card in taken_cards]
        if cards:
            key, names = "drill.why.taken" if retained_cards else "drill.why.left", retained_cards or cards
            reasons.append(
                format_sentence(key, player=source.format_seat(seat), cards=format_cards_in_half_suit(names, half_suit))
            )
        else:
            askers.append(seat)
    if askers:
        key = select_plural_key("drill.why.holds_some", len(askers))
        reasons.append(format_sentence(key, players=source.format_seats(askers)))
    return join_messages(*reasons)
