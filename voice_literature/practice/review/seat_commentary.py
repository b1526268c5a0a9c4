"""Answers about any seat's play, and about the expert's choice, each from the mover's own view."""

from collections.abc import Sequence

from voice_literature.bots.beliefs import CardBeliefs, Certainty
from voice_literature.bots.evaluation import SCORE_TOLERANCE
from voice_literature.bots.human_players import HumanSeats
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import Bot
from voice_literature.nlg.announcements import format_past_event, format_seat_name
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.nlg.names import format_card, format_half_suit, format_number
from voice_literature.practice.coach.advice import format_probability
from voice_literature.practice.review.decisions import PlayerDecision
from voice_literature.practice.review.key_moves import select_costliest_moves
from voice_literature.practice.review.move_costs import NEGLIGIBLE_COST, RatedMove, compute_accuracy
from voice_literature.practice.review.move_evaluation import format_better_ask_worth, format_cost
from voice_literature.rules.moves import Ask, Asked, Claim, Move, Pass, Seat
from voice_literature.rules.view import SeatSnapshot, View


def format_expert_choice(rated: RatedMove, snapshot: SeatSnapshot) -> Message:
    """Format the move that the expert makes with the mover's view, as it plays at a table with a human."""
    decision, view = rated.decision, rated.decision.view
    expert = Bot.from_name("", Level.EXPERT, HumanSeats(frozenset({0}), first_refusal=False))
    move = expert.choose(view, 0) if view.board.actor == view.seat else expert.volunteer(view, 0)
    equal_moves: list[Move | None] = [move]
    if isinstance(move, Ask) and move in rated.scores:
        equal_moves += [ask for ask, score in rated.scores.items() if abs(score - rated.scores[move]) < SCORE_TOLERANCE]
    if decision.move in equal_moves:
        return format_sentence("review.expert.same" if decision.move == move else "review.expert.equal")
    # Of equal asks, name the one that the move's verdict names.
    alternative = _format_alternative(rated.best_move if rated.best_move in equal_moves else move, decision, snapshot)
    is_close = rated.cost is not None and rated.cost < NEGLIGIBLE_COST
    return join_messages(
        format_sentence("review.expert.choice", move=alternative),
        format_sentence("review.expert.close") if is_close else None,
    )


def format_seat_summary(seat: Seat, moves: Sequence[RatedMove], snapshot: SeatSnapshot) -> Message:
    """Format the accuracy and the costliest of `seat`'s `moves`."""
    player, accuracy = format_seat_name(seat, snapshot), compute_accuracy(moves)
    if accuracy is None:
        return format_sentence("review.seat.unjudged", player=player)
    asks = [move.decision.event for move in moves if isinstance(move.decision.event, Asked)]
    summary = join_messages(
        format_sentence("review.seat.accuracy", player=player, percent=accuracy),
        format_sentence("review.seat.hits", hits=sum(ask.hit for ask in asks), asks=len(asks)) if asks else None,
    )
    for worst in select_costliest_moves(moves)[:1]:
        costliest = format_sentence("review.seat.costliest", number=worst.decision.move_number)
        return join_messages(summary, costliest, format_past_event(worst.decision.event, snapshot), format_cost(worst))
    return join_messages(summary, format_sentence("review.seat.clean"))


def format_move_rationale(rated: RatedMove, snapshot: SeatSnapshot) -> Message:
    """Format what the mover could know about a move and what it achieved. The mover's intent is unknown."""
    decision, move = rated.decision, rated.decision.move
    parts = [format_sentence("review.at", number=decision.move_number), format_past_event(decision.event, snapshot)]
    if isinstance(move, Ask):
        parts += _list_ask_facts(decision, move, snapshot)
    if rated.cost is not None and rated.cost >= NEGLIGIBLE_COST:
        better = _format_alternative(rated.best_move, decision, snapshot)
        parts += [format_cost(rated), format_sentence("review.seat.better", move=better)]
    elif rated.cost is not None:
        parts.append(format_sentence("review.fair"))
    return join_messages(*parts)


def _list_ask_facts(decision: PlayerDecision, ask: Ask, snapshot: SeatSnapshot) -> list[Message]:
    deck, hand = decision.view.rules.deck, decision.view.hand
    half_suit, probability = deck.half_suit_by_card[ask.card], decision.get_success_probability(ask)
    certainty = decision.get_certainty(ask)
    kind = "bluff" if ask.card in hand else str(certainty)
    if certainty is Certainty.POSSIBLE and all(
        decision.get_success_probability(other) < probability + 0.01 for other in decision.asks
    ):
        kind = "likeliest"
    elif kind == Certainty.IMPOSSIBLE and _is_lack_disclosed(ask, decision.view):
        kind = "signal"
    fields = {
        "player": format_seat_name(ask.by, snapshot),
        "target": format_seat_name(ask.of, snapshot),
        "count": format_number(len(hand.intersection(deck.half_suits[half_suit]))),
        "half_suit": format_half_suit(half_suit),
        "chance": format_probability(probability),
    }
    return [format_sentence("review.seat.held", **fields), format_sentence(f"review.seat.ask.{kind}", **fields)]


def _is_lack_disclosed(ask: Ask, view: View) -> bool:
    """Return whether `ask` proves to a spectator, who did not know it, that the asker lacks the card."""
    return not view.rules.bluffing and ask.by in CardBeliefs.from_public_view(view).get_possible_holders(ask.card)


def _format_alternative(move: Move | None, decision: PlayerDecision, snapshot: SeatSnapshot) -> Message:
    match move:
        case Ask(_, card, of):
            worth = format_better_ask_worth(move, decision)
            player = format_seat_name(of, snapshot)
            return format_phrase("review.instead.ask", player=player, card=format_card(card), worth=worth)
        case Claim(_, half_suit):
            played = decision.move
            kind = "holders" if isinstance(played, Claim) and played.half_suit is half_suit else "claim"
            return format_phrase(f"review.instead.{kind}", half_suit=format_half_suit(half_suit))
        case Pass(_, to):
            return format_phrase("review.instead.pass", player=format_seat_name(to, snapshot))
        case None:
            return format_phrase("review.instead.wait")
