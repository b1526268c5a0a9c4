"""Selection of uncertain claims, and the probability threshold for making one."""

from collections.abc import Callable, Container
from math import prod

from voice_literature.arrays import FloatArray
from voice_literature.bots.beliefs import CardBeliefs
from voice_literature.bots.bitsets import get_card_indices, to_card_set
from voice_literature.rules.board import Board
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.moves import Claim, Claimed, Seat

type ProbabilityEstimator = Callable[[CardBeliefs], FloatArray]
"""Returns probabilities indexed by seat and card."""

FORCED_GUESS_IDLE_MISSES = 6
"""After this many uninformative misses, a bot with no useful ask guesses, so that the deal ends."""

_BOLD_THRESHOLD = 0.5
_BLUFFING_THRESHOLD = 0.9
"""Under bluffing no ask can prove a teammate's card, so this probability must suffice."""
_FIRST_BONUS_THRESHOLD = 0.85
"""While the first bonus is unawarded, a claim with this probability is better than waiting."""


def get_claim_threshold(half_suit: HalfSuit, board: Board, *, bold: bool, idle: bool) -> float:
    """Return the minimum probability for an unforced claim. `idle` means that no ask can hit."""
    rules = board.rules
    threshold = min(
        _BOLD_THRESHOLD if bold else 1.0,
        _BLUFFING_THRESHOLD if rules.bluffing and idle else 1.0,
        _FIRST_BONUS_THRESHOLD if is_first_bonus_open(board) else 1.0,
    )
    stake = rules.get_points(half_suit) + (rules.wrong_claim_cost != "none") / 2
    return 1 - (1 - threshold) / stake


def is_safe_to_delay(claim: Claim, board: Board) -> bool:
    """Return whether the certain `claim` can wait: no opponent can ask in a half-suit that one team holds."""
    ends_the_deal = board.apply_event(Claimed(claim, claim.holders)).finished
    contested = all(map(board.get_opponents_with_cards, (0, 1)))
    return contested and not (ends_the_deal or is_first_bonus_open(board))


def is_first_bonus_open(board: Board) -> bool:
    """Return whether the next team to score gets a bonus."""
    return board.rules.bonus == "first" and board.bonus_team is None


def find_likeliest_claim(beliefs: CardBeliefs, seat: Seat, estimator: ProbabilityEstimator) -> tuple[float, Claim]:
    """Return (probability, claim) for the likeliest claim of a half-suit that the team certainly holds.

    One always exists when no ask can hit.
    """
    candidates = list_likeliest_claims(beliefs, seat, estimator, beliefs.board.remaining_half_suits)
    return max(candidates, key=lambda candidate: candidate[0])


def list_likeliest_claims(
    beliefs: CardBeliefs, seat: Seat, estimator: ProbabilityEstimator, half_suits: Container[HalfSuit]
) -> list[tuple[float, Claim]]:
    """Return (probability, claim) for each of `half_suits` that the team certainly holds."""
    deck, layout = beliefs.board.rules.deck, beliefs.layout
    opponent_cards = 0
    for opponent in beliefs.board.get_team_seats(seat + 1):
        opponent_cards |= layout.held[opponent] | layout.possible[opponent]
    return [
        _assign_holders(beliefs, seat, half_suit, estimator)
        for half_suit in beliefs.board.remaining_half_suits
        if half_suit in half_suits
        and not opponent_cards & (half_suit_mask := to_card_set(deck, deck.half_suits[half_suit]))
        and (half_suit_mask & layout.held[seat] or not beliefs.board.is_claim_card_required)
    ]


def _assign_holders(
    beliefs: CardBeliefs, seat: Seat, half_suit: HalfSuit, estimator: ProbabilityEstimator
) -> tuple[float, Claim]:
    """Assign holders greedily, most certain card first, conditioning on each earlier assignment."""
    deck = beliefs.board.rules.deck
    indices = get_card_indices(deck)
    holders = dict.fromkeys(deck.half_suits[half_suit], seat)
    probabilities = dict.fromkeys(holders, 1.0)
    by_card = estimator(beliefs).T.tolist()
    for card in sorted(holders, key=lambda card: -max(by_card[indices[card]])):
        holders[card] = max(beliefs.get_possible_holders(card), key=by_card[indices[card]].__getitem__)
        probabilities[card] = by_card[indices[card]][holders[card]]
        if beliefs.get_known_holder(card) is None:
            beliefs = CardBeliefs(beliefs.board, beliefs.layout.assign_cards(holders[card], 1 << indices[card]))
            by_card = estimator(beliefs).T.tolist()
    return prod(probabilities.values()), Claim(seat, half_suit, holders)
