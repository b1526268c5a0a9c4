"""Selects the worst and best moves of a finished deal for review."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from voice_literature.bots.beliefs import Certainty
from voice_literature.nlg.announcements import format_seat_name
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlg.names import format_card, format_half_suit, format_number
from voice_literature.practice.puzzles.extraction import extract_puzzle
from voice_literature.practice.puzzles.puzzle import CardPuzzle
from voice_literature.practice.review.decisions import PlayerDecision, count_known_cards
from voice_literature.practice.review.move_costs import NEGLIGIBLE_COST, RatedMove
from voice_literature.practice.review.move_evaluation import MoveAnnotation, MoveAnnotator
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Ask, Asked, Claim, Claimed, Event, Move
from voice_literature.rules.view import SeatSnapshot, View

MAX_KEY_MOVES = 3
MIN_KEY_MOVE_COST = 0.15
"""In half-suits."""
EFFORT_PER_DEDUCTION = 15
"""Effort of deducing one card, in moves for which a card is remembered."""


def select_costliest_moves(moves: Iterable[RatedMove]) -> list[RatedMove]:
    """Return up to `MAX_KEY_MOVES` mistakes, the costliest first. A better move that was ignored twice counts once."""
    selected: list[RatedMove] = []
    for move in sorted(moves, key=lambda move: -(move.cost or 0)):
        seen: list[Move | None] = [other.best_move for other in selected]
        if (move.cost or 0) >= MIN_KEY_MOVE_COST and (
            isinstance(move.decision.move, Claim) or move.best_move not in seen
        ):
            selected.append(move)
    return selected[:MAX_KEY_MOVES]


def find_best_move(moves: Iterable[RatedMove], snapshot: SeatSnapshot) -> MoveAnnotation | None:
    """Return the certain move that cost nothing and required the most memory or deduction."""
    sound_moves = (move for move in moves if (move.cost or 0) < NEGLIGIBLE_COST and _estimate_effort(move.decision))
    for move in sorted(sound_moves, key=lambda move: _estimate_effort(move.decision), reverse=True):
        if (annotation := MoveAnnotator(move, snapshot).annotate_move()).is_proved:
            return replace(annotation, message=_format_best_move(move.decision, snapshot))
    return None


def format_known_card_usage(deal: Deal) -> Message | None:
    known_count, taken_count = count_known_cards(deal)
    key = "review.taken.all" if taken_count == known_count else "review.taken.some"
    message = format_sentence(key, known=format_number(known_count), taken=format_number(taken_count))
    return message if taken_count and known_count > 1 else None


def extract_mistake_puzzles(moves: Sequence[RatedMove], names: tuple[str, ...]) -> Iterator[CardPuzzle]:
    """Yield a puzzle for each of the costliest overlooked certainties that one half-suit's asks suffice to prove."""
    overlooked: dict[HalfSuit, View] = {}
    for rated in sorted(moves, key=lambda move: -(move.cost or 0)):
        decision, half_suit_by_card = rated.decision, rated.decision.view.rules.deck.half_suit_by_card
        for move, certainty in ((rated.best_move, Certainty.SURE), (decision.move, Certainty.IMPOSSIBLE)):
            is_mistake = (rated.cost or 0) >= NEGLIGIBLE_COST and _is_failed_move(decision.event)
            if is_mistake and isinstance(move, Ask | Claim) and decision.get_certainty(move) is certainty:
                half_suit = move.half_suit if isinstance(move, Claim) else half_suit_by_card[move.card]
                overlooked.setdefault(half_suit, decision.view)
    for half_suit, view in list(overlooked.items())[:MAX_KEY_MOVES]:
        if puzzle := extract_puzzle(view, half_suit):
            yield replace(puzzle, names=names)


def _is_failed_move(event: Event) -> bool:
    """Return whether `event` is a miss or a wrong claim."""
    if isinstance(event, Claimed):
        return not event.right
    return isinstance(event, Asked) and not event.hit


def _estimate_effort(decision: PlayerDecision) -> int:
    """Return the effort in moves remembered; 0 for a failed move or one needing no recall."""
    event = decision.event
    if _is_failed_move(event):
        return 0
    if isinstance(event, Claimed):
        is_certain = decision.get_certainty(event.claim) is Certainty.SURE
        return is_certain * EFFORT_PER_DEDUCTION * sum(map(bool, event.claim.holders.values()))
    if not isinstance(event, Asked) or event.ask not in decision.certain_asks:
        return 0
    return _count_moves_since_transfer(decision, event) or 2 * EFFORT_PER_DEDUCTION


def _count_moves_since_transfer(decision: PlayerDecision, asked: Asked) -> int | None:
    for move_count, event in enumerate(reversed(decision.view.events), 1):
        if isinstance(event, Asked) and event.hit and event.ask.card == asked.ask.card:
            return move_count
    return None


def _format_best_move(decision: PlayerDecision, snapshot: SeatSnapshot) -> Message:
    event = decision.event
    if isinstance(event, Claimed):
        return format_sentence("review.well.claim", half_suit=format_half_suit(event.claim.half_suit))
    assert isinstance(event, Asked), f"Expected an ask or a claim: {event!r}"
    key = "remembered" if _count_moves_since_transfer(decision, event) else "worked_out"
    player, card = format_seat_name(event.ask.of, snapshot), format_card(event.ask.card)
    return format_sentence(f"review.well.{key}", player=player, card=card)
