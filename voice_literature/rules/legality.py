"""Move validation, from only the board and the mover's own hand.

Each `check_` function returns the first violation, or None if there is none.
"""

from enum import StrEnum

from voice_literature.rules.board import Board
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.error_messages import format_clause
from voice_literature.rules.moves import Ask, Claim, Hand, Move, Pass, Seat, get_team


class RuleViolation(StrEnum):
    """Why a move is illegal. No message names a card, so none leaks a deal in progress."""

    DEAL_OVER = format_clause("move.deal_over")
    NO_SUCH_SEAT = format_clause("move.no_such_seat")
    PASS_DUE = format_clause("move.pass_due")
    CLAIM_DUE = format_clause("move.claim_due")
    NOT_YOUR_TURN = format_clause("move.not_your_turn")
    ASKING_OVER = format_clause("move.asking_over")
    ASKED_SELF = format_clause("move.asked_self")
    ASKED_TEAMMATE = format_clause("move.asked_teammate")
    ASKED_EMPTY_HAND = format_clause("move.asked_empty_hand")
    NOT_IN_DECK = format_clause("move.not_in_deck")
    ALREADY_CLAIMED = format_clause("move.already_claimed")
    NONE_OF_HALF_SUIT = format_clause("move.none_of_half_suit")
    OWN_CARD = format_clause("move.own_card")
    CLAIM_OUT_OF_TURN = format_clause("move.claim_out_of_turn")
    CLAIM_INCOMPLETE = format_clause("move.claim_incomplete")
    CLAIM_NAMES_OPPONENT = format_clause("move.claim_names_opponent")
    NO_PASS_DUE = format_clause("move.no_pass_due")
    BAD_PASS = format_clause("move.bad_pass")
    NONE_TO_CLAIM = format_clause("move.none_to_claim")


class IllegalMoveError(Exception):
    """A move violates the rule `fault`."""

    def __init__(self, fault: RuleViolation) -> None:
        super().__init__(fault.value)
        self.fault = fault


def check_move(move: Move, board: Board, hand: Hand) -> RuleViolation | None:
    """Validate `move` by a player who holds `hand`."""
    if move.by not in board.seats:
        return RuleViolation.NO_SUCH_SEAT
    match move:
        case Ask(by, card, of):
            return check_asker(by, board) or check_ask_target(by, of, board) or check_ask_card(card, board, hand)
        case Claim(by, half_suit):
            return (
                check_claimer(by, board)
                or check_claim_half_suit(half_suit, board, hand)
                or check_claim_holders(move, board)
            )
        case _:
            return _check_pass(move, board)


def check_asker(seat: Seat, board: Board) -> RuleViolation | None:
    if board.finished:
        return RuleViolation.DEAL_OVER
    if seat != board.actor:
        return RuleViolation.NOT_YOUR_TURN
    if board.passer is not None:
        return RuleViolation.PASS_DUE
    return RuleViolation.ASKING_OVER if board.is_asking_over else None


def check_ask_target(seat: Seat, target: Seat, board: Board) -> RuleViolation | None:
    if target not in board.seats:
        return RuleViolation.NO_SUCH_SEAT
    if get_team(target) == get_team(seat):
        return RuleViolation.ASKED_SELF if target == seat else RuleViolation.ASKED_TEAMMATE
    return None if board.counts[target] else RuleViolation.ASKED_EMPTY_HAND


def check_ask_card(card: Card, board: Board, hand: Hand) -> RuleViolation | None:
    deck = board.rules.deck
    half_suit = deck.half_suit_by_card.get(card)
    if half_suit is None:
        return RuleViolation.NOT_IN_DECK
    if hand.isdisjoint(deck.half_suits[half_suit]):
        return check_half_suit_in_play(half_suit, board) or RuleViolation.NONE_OF_HALF_SUIT
    return RuleViolation.OWN_CARD if card in hand and not board.rules.bluffing else None


def check_claimer(seat: Seat, board: Board) -> RuleViolation | None:
    if board.finished:
        return RuleViolation.DEAL_OVER
    if board.passer is not None:
        return RuleViolation.PASS_DUE
    if not board.is_claim_window_open(seat):
        return RuleViolation.CLAIM_OUT_OF_TURN
    return None if board.can_claim(seat) else RuleViolation.NONE_TO_CLAIM


def check_half_suit_in_play(half_suit: HalfSuit, board: Board) -> RuleViolation | None:
    if half_suit not in board.rules.deck.half_suits:
        return RuleViolation.NOT_IN_DECK
    return None if half_suit in board.remaining_half_suits else RuleViolation.ALREADY_CLAIMED


def check_claim_half_suit(half_suit: HalfSuit, board: Board, hand: Hand) -> RuleViolation | None:
    """Validate a claim of `half_suit` from `hand`, assuming that the player may claim."""
    if violation := check_half_suit_in_play(half_suit, board):
        return violation
    holds_none = hand.isdisjoint(board.rules.deck.half_suits[half_suit])
    return RuleViolation.NONE_TO_CLAIM if holds_none and board.is_claim_card_required else None


def check_claim_holders(claim: Claim, board: Board) -> RuleViolation | None:
    if set(claim.holders) != set(board.rules.deck.half_suits[claim.half_suit]):
        return RuleViolation.CLAIM_INCOMPLETE
    if any(seat not in board.get_team_seats(claim.by) for seat in claim.holders.values()):
        return RuleViolation.CLAIM_NAMES_OPPONENT
    return None


def _check_pass(move: Pass, board: Board) -> RuleViolation | None:
    if board.finished:
        return RuleViolation.DEAL_OVER
    if move.by != board.passer:
        return RuleViolation.NO_PASS_DUE
    return None if move.to in board.pass_targets else RuleViolation.BAD_PASS


def list_askable_cards(board: Board, hand: Hand) -> tuple[Card, ...]:
    """Return the cards that a player with `hand` may ask for on their turn."""
    return tuple(
        card
        for cards in board.rules.deck.half_suits.values()
        if not hand.isdisjoint(cards)
        for card in cards
        if board.rules.bluffing or card not in hand
    )


def list_claimable_half_suits(board: Board, hand: Hand) -> tuple[HalfSuit, ...]:
    """Return the half-suits claimable from `hand`, assuming that the player may claim."""
    return tuple(half for half in board.remaining_half_suits if not check_claim_half_suit(half, board, hand))


def legal_asks(seat: Seat, board: Board, hand: Hand) -> list[Ask]:
    """Return every ask that `seat` may make with `hand`; empty unless it is to ask."""
    if check_asker(seat, board):
        return []
    opponents = board.get_opponents_with_cards(seat)
    return [Ask(seat, card, of) for card in list_askable_cards(board, hand) for of in opponents]


def find_claim_in_hand(seat: Seat, board: Board, hand: Hand) -> Claim | None:
    """Return the claim of the first half-suit that is complete in `hand`, or None."""
    for half_suit, cards in board.rules.deck.half_suits.items():
        if hand.issuperset(cards):
            return Claim(seat, half_suit, dict.fromkeys(cards, seat))
    return None
