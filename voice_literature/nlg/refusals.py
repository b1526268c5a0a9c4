"""Messages that explain why a move is illegal."""

from voice_literature.nlg.announcements import (
    format_seat_name,
    format_seat_names,
    format_seat_sentence,
    format_turn_prompt,
)
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.nlg.names import format_card, format_half_suit
from voice_literature.rules.cards import Card, Deck, HalfSuit, Rank, Suit
from voice_literature.rules.legality import RuleViolation
from voice_literature.rules.moves import Seat
from voice_literature.rules.view import SeatSnapshot

_MISSING_RANK_KEYS = {Rank.TWO: "refusals.no_twos", Rank.SEVEN: "refusals.no_sevens"}


def format_absent_half_suit(half_suit: HalfSuit | None, deck: Deck) -> Message:
    """Explain that `half_suit`, which has the jokers, is not in `deck`."""
    if deck.joker_half_suit:
        return format_sentence("refusals.other_ninth", half_suit=format_half_suit(deck.joker_half_suit))
    return format_sentence("refusals.no_ninth", half_suit=format_half_suit(half_suit or HalfSuit.EIGHTS))


def format_refusal(
    violation: RuleViolation,
    snapshot: SeatSnapshot,
    *,
    player: Seat | None = None,
    card: Card | None = None,
    half_suit: HalfSuit | None = None,
) -> Message:
    """Explain `violation`. `player`, `card` and `half_suit` are the move's slots, where known."""
    board = snapshot.board
    half_suit = snapshot.rules.deck.half_suit_by_card.get(card) if card else half_suit
    match violation:
        case RuleViolation.NOT_YOUR_TURN:
            return format_sentence("refusals.not_your_turn", player=format_seat_name(board.actor, snapshot))
        case RuleViolation.PASS_DUE:
            return join_messages(
                format_seat_sentence("refusals.pass_due", board.actor, snapshot), format_turn_prompt(snapshot)
            )
        case RuleViolation.CLAIM_OUT_OF_TURN:
            return format_sentence(f"refusals.claim_when.{snapshot.rules.claim_when}")
        case RuleViolation.BAD_PASS:
            return format_sentence("refusals.bad_pass", players=format_seat_names(board.pass_targets, snapshot, "or"))
        case RuleViolation.NOT_IN_DECK if card and card.suit is Suit.NONE:
            return format_sentence("refusals.no_jokers")
        case RuleViolation.NOT_IN_DECK if card:
            return format_sentence(_MISSING_RANK_KEYS.get(card.rank, "refusals.no_eights"))
        case RuleViolation.NOT_IN_DECK:
            return format_absent_half_suit(half_suit, snapshot.rules.deck)
        case RuleViolation.NONE_TO_CLAIM if not snapshot.hand:
            return format_sentence("refusals.no_cards_to_claim")
        case _:
            return format_sentence(
                f"refusals.{violation.name.lower()}",
                player=format_phrase("refusals.that.player") if player is None else format_seat_name(player, snapshot),
                card=format_card(card) if card else format_phrase("refusals.that.card"),
                half_suit=format_half_suit(half_suit) if half_suit else format_phrase("refusals.that.set"),
            )
