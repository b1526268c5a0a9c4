"""Question generators for a player in seat 0: hand tracking and claiming."""

from collections.abc import Iterator

from voice_literature.nlg.announcements import format_holdings
from voice_literature.nlg.hand_answers import format_cards_by_half_suit
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlg.names import format_cards_in_half_suit, format_half_suit
from voice_literature.practice.drills.ask_sequences import DECK, AskSequence
from voice_literature.practice.drills.questions import NONE, DrillQuestion, QuestionSource
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.moves import Seat, get_team

TEAMMATES = (2, 4)


def generate_hand_questions(source: QuestionSource) -> Iterator[DrillQuestion]:
    sequence = source.sequence
    initial_hand, final_hand = sequence.hands[0], sequence.final_hands[0]
    own_asks = [a for a in sequence.asks if a.ask.by == 0 or (a.hit and a.ask.of == 0)]
    affected_half_suits = [DECK.half_suit_by_card[asked.ask.card] for asked in own_asks]
    held_half_suits = source.shuffle_distinct(DECK.half_suit_by_card[card] for card in DECK.sort_cards(initial_hand))
    disclosed_half_suits = {
        *affected_half_suits,
        *list(dict.fromkeys(affected_half_suits + held_half_suits))[: source.tracked_count],
    }
    disclosed_cards = [card for card in initial_hand if DECK.half_suit_by_card[card] in disclosed_half_suits]
    for half_suit in source.shuffle_distinct(DECK.half_suit_by_card[a.ask.card] for a in own_asks if a.hit):
        half_suit_cards = DECK.half_suits[half_suit]
        final_cards = [card for card in half_suit_cards if card in final_hand]
        explanation = join_messages(
            _format_card_sentence("drill.why.hand", final_cards, half_suit) or format_sentence("drill.you_hold_none"),
            _format_card_sentence(
                "drill.why.gained", [card for card in final_cards if card not in initial_hand], half_suit
            ),
            _format_card_sentence(
                "drill.why.lost", [card for card in half_suit_cards if card in initial_hand - final_hand], half_suit
            ),
        )
        yield DrillQuestion(
            sequence,
            source.snapshot,
            format_sentence("drill.ask.hand", half_suit=format_half_suit(half_suit)),
            "answer_cards",
            frozenset(final_cards) or frozenset({NONE}),
            explanation,
            join_messages(format_sentence("drill.part_of_hand"), format_cards_by_half_suit(disclosed_cards, DECK)),
            half_suit,
        )


def generate_claim_questions(source: QuestionSource, min_teammates: int = 1) -> Iterator[DrillQuestion]:
    """Yield claim questions. The preface discloses the team's cards that the asks do not locate."""
    sequence = source.sequence
    for half_suit in source.shuffle_distinct(sequence.half_suits):
        holders = _get_final_holders(sequence, half_suit)
        teammate_holders = {card: seat for card, seat in holders.items() if seat in TEAMMATES}
        if len(teammate_holders) < 2 or any(map(get_team, holders.values())):
            continue
        taken_cards = {asked.ask.card for asked in sequence.get_half_suit_asks(half_suit) if asked.hit}
        if taken_cards.isdisjoint(teammate_holders) or len(set(teammate_holders.values())) < min_teammates:
            continue
        disclosed_holders = _find_undetermined_holders(sequence, half_suit)
        moved_holders = {card: seat for card, seat in teammate_holders.items() if card in taken_cards}
        located_cards = {*taken_cards, *disclosed_holders}
        deduced_holders = {card: seat for card, seat in teammate_holders.items() if card not in located_cards}
        explanation = join_messages(
            format_holdings("drill.why.told", disclosed_holders, half_suit, source.snapshot),
            format_holdings("drill.why.taken", moved_holders, half_suit, source.snapshot),
            format_holdings("drill.why.left", deduced_holders, half_suit, source.snapshot),
        )
        # A distractor half-suit hides which one will be claimed.
        distractors = [other for other in source.shuffle_distinct(sequence.half_suits) if other is not half_suit]
        half_suits = sorted([half_suit, *distractors[: source.tracked_count // 3]])
        yield DrillQuestion(
            sequence,
            source.snapshot,
            format_sentence("drill.claim", half_suit=format_half_suit(half_suit)),
            "claim",
            frozenset(holders.items()),
            explanation,
            join_messages(*(_format_initial_holdings(other, source) for other in half_suits)),
            half_suit,
        )


def generate_shared_claim_questions(source: QuestionSource) -> Iterator[DrillQuestion]:
    """Yield claim questions in which both teammates hold cards."""
    return generate_claim_questions(source, len(TEAMMATES))


def _get_final_holders(sequence: AskSequence, half_suit: HalfSuit) -> dict[Card, Seat]:
    hands = sequence.final_hands
    return {c: seat for c in DECK.half_suits[half_suit] for seat, hand in enumerate(hands) if c in hand}


def _find_undetermined_holders(sequence: AskSequence, half_suit: HalfSuit) -> dict[Card, Seat]:
    """Map the teammates' cards that the asks do not locate to their holders. None has moved."""
    beliefs, disclosed_holders = sequence.deduce_beliefs(half_suit, seated=True), {}
    for card, seat in _get_final_holders(sequence, half_suit).items():
        if seat in TEAMMATES and beliefs.get_known_holder(card) is None:
            disclosed_holders[card] = seat
            beliefs = beliefs.apply_assumption({card: seat}) or beliefs
    return disclosed_holders


def _format_initial_holdings(half_suit: HalfSuit, source: QuestionSource) -> Message:
    own_cards = [card for card in DECK.half_suits[half_suit] if card in source.sequence.hands[0]]
    return join_messages(
        format_sentence("drill.about", half_suit=format_half_suit(half_suit)),
        _format_card_sentence("drill.why.hand", own_cards, half_suit) or format_sentence("drill.you_hold_none"),
        format_holdings(
            "drill.has", _find_undetermined_holders(source.sequence, half_suit), half_suit, source.snapshot
        ),
    )


def _format_card_sentence(key: str, cards: list[Card], half_suit: HalfSuit) -> Message | None:
    return format_sentence(key, cards=format_cards_in_half_suit(cards, half_suit)) if cards else None
