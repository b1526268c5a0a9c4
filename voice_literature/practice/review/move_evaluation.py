"""Compares a player's move with the best available move and explains the difference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from voice_literature.bots.beliefs import Certainty
from voice_literature.bots.claims import is_first_bonus_open
from voice_literature.nlg.announcements import format_seat_name, format_seat_names, group_by_holder
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.nlg.names import format_card, format_cards_in_half_suit, format_half_suit
from voice_literature.practice.coach.advice import format_probability
from voice_literature.practice.reasoning.explanation import format_proof
from voice_literature.practice.reasoning.proofs import LocationProver, Proof
from voice_literature.practice.review.consequences import iter_merits, iter_risks
from voice_literature.practice.review.decisions import PlayerDecision, get_asserted_holders
from voice_literature.practice.review.move_costs import NEGLIGIBLE_COST, RatedMove
from voice_literature.rules.cards import Card
from voice_literature.rules.moves import Ask, Claim, Move, Pass, Seat
from voice_literature.rules.view import SeatSnapshot


@dataclass(frozen=True, slots=True)
class MoveAnnotation:
    move_number: int
    """1-based."""
    message: Message
    deductions: Sequence[Message] = ()
    """What the seat could know about the cards."""
    consequences: Sequence[Message] = ()
    """What the played and the better move lead to, beyond what `message` says."""
    is_proved: bool = True
    """False if `message` states a certainty that has no human-readable proof."""
    is_about_risk: bool = False
    """True if the played and the better move were both guesses, so that their consequences are the main reason."""

    @property
    def reasons(self) -> list[Message]:
        """The sentences that answer a `WHY` intent."""
        return [*self.consequences, *self.deductions] if self.is_about_risk else [*self.deductions, *self.consequences]


class _MoveEvidence(NamedTuple):
    proof: Proof | None = ()
    """None for a certainty that has no short proof."""
    remark: Message | None = None


def format_cost(rated: RatedMove) -> Message:
    cost = f"{max(rated.cost or 0, 0.1):.1f}"
    return format_sentence("review.cost.one" if cost == "1.0" else "review.cost.other", cost=cost.removesuffix(".0"))


def format_better_ask_worth(ask: Ask, decision: PlayerDecision) -> Message:
    """Format the chance of a recommended `ask`, which misses on purpose if it cannot hit."""
    certainty = decision.get_certainty(ask)
    key = "deliberate" if certainty is Certainty.IMPOSSIBLE else certainty
    return format_phrase(f"review.ask.{key}", chance=format_probability(decision.get_success_probability(ask)))


class MoveAnnotator:
    """Explains a move of seat 0 from its view before the move."""

    def __init__(self, rated: RatedMove, snapshot: SeatSnapshot) -> None:
        self._rated, self._decision = rated, rated.decision
        self._beliefs, self._view = rated.decision.beliefs, rated.decision.view
        self._snapshot = replace(snapshot, hand=self._view.hand, board=self._view.board)

    def annotate_move(self) -> MoveAnnotation:
        rated, played_move = self._rated, self._decision.move
        is_mistake = (rated.cost or 0) >= NEGLIGIBLE_COST
        better_move = rated.best_move if is_mistake else None
        if isinstance(played_move, Pass):
            return self._annotate_pass(played_move, better_move)
        assert not isinstance(better_move, Pass), f"A pass cannot replace {played_move!r}"
        risks = [*iter_risks(rated, played_move, self._snapshot)] if is_mistake and isinstance(played_move, Ask) else []
        merits = [*iter_merits(rated, better_move, self._snapshot)] if isinstance(better_move, Ask) else []
        if isinstance(better_move, Claim) and isinstance(played_move, Ask):
            merits = [format_sentence(f"review.merit.{'bonus' if is_first_bonus_open(self._view.board) else 'pass'}")]
        message = join_messages(
            self._format_move("played", played_move),
            *risks[:1],
            format_cost(rated) if is_mistake else self._format_held_claim(played_move),
            self._format_move("better", better_move) if better_move else self._format_conclusion(is_mistake=is_mistake),
        )
        evidence = [self._collect_evidence(move) for move in self._select_moves_to_explain(played_move, better_move)]
        deductions: list[Message] = []
        for proof, remark in evidence:
            deductions += format_proof(proof or (), self._snapshot, numbered=True)
            deductions += [format_sentence("review.why.counts")] if proof is None else []
            deductions += [remark] if remark else []
        is_proved = all(proof is not None for proof, _ in evidence)
        consequences = [*merits, *risks[1:]]
        is_about_risk = better_move is not None and all(
            self._decision.get_certainty(move) is Certainty.POSSIBLE for move in (played_move, better_move)
        )
        return MoveAnnotation(
            self._decision.move_number, message, [*dict.fromkeys(deductions)], consequences, is_proved, is_about_risk
        )

    def _format_conclusion(self, *, is_mistake: bool) -> Message:
        is_rated = self._rated.cost is not None
        return format_sentence("review.better.wait" if is_mistake else "review.fair" if is_rated else "review.unrated")

    def _format_held_claim(self, played_move: Ask | Claim) -> Message | None:
        if isinstance(played_move, Claim) or not (claims := self._decision.certain_claims):
            return None
        return format_sentence("review.held", half_suit=format_half_suit(claims[0].half_suit))

    def _annotate_pass(self, played_move: Pass, better_move: Move | None) -> MoveAnnotation:
        parts = [format_sentence("review.played.pass", player=format_seat_name(played_move.to, self._snapshot))]
        if isinstance(better_move, Pass):
            player = format_seat_name(better_move.to, self._snapshot)
            parts += [format_cost(self._rated), format_sentence("review.better.pass", player=player)]
        else:
            parts.append(format_sentence("review.fair"))
        return MoveAnnotation(
            self._decision.move_number, join_messages(*parts), (), [format_sentence("review.why.pass")]
        )

    def _select_moves_to_explain(self, played_move: Ask | Claim, better_move: Ask | Claim | None) -> list[Ask | Claim]:
        """Return the moves with a certain outcome, `better_move` first, or else one uncertain move."""
        moves = [better_move, played_move] if better_move else [played_move]
        if certain := [move for move in moves if self._decision.get_certainty(move) is not Certainty.POSSIBLE]:
            return certain
        return [played_move] if isinstance(played_move, Claim) else moves[:1]

    def _format_move(self, role: str, move: Ask | Claim) -> Message:
        certainty, snapshot = self._decision.get_certainty(move), self._snapshot
        probability = format_probability(self._decision.get_success_probability(move))
        if isinstance(move, Ask):
            key = "bluff" if move.card in self._view.hand else certainty
            assessment = (
                format_better_ask_worth(move, self._decision)
                if role == "better"
                else format_phrase(f"review.ask.{key}", chance=probability)
            )
            player, card = format_seat_name(move.of, snapshot), format_card(move.card)
            return format_sentence(f"review.{role}.ask", player=player, card=card, worth=assessment)
        half_suit, assessment = (move.half_suit, format_phrase(f"review.claim.{certainty}", chance=probability))
        message = format_sentence(f"review.{role}.claim", half_suit=format_half_suit(half_suit), worth=assessment)
        holdings = (
            format_phrase(
                "review.placed",
                player=format_seat_name(seat, snapshot),
                cards=format_cards_in_half_suit(cards, half_suit),
            )
            for seat, cards in group_by_holder(move.holders, snapshot).items()
            if seat and role == "better"
        )
        holdings_message = join_messages(*holdings, separator=", ")
        return join_messages(
            message, format_sentence("review.placing", placed=holdings_message) if holdings_message.full else None
        )

    def _collect_evidence(self, move: Ask | Claim) -> _MoveEvidence:
        holders, certainty = get_asserted_holders(move), self._decision.get_certainty(move)
        if certainty is Certainty.SURE:
            proof = self._prover.find_holder_proof(holders)
            return _MoveEvidence(proof, format_sentence("review.why.own") if proof == () else None)
        if certainty is Certainty.IMPOSSIBLE:
            return self._find_counterevidence(holders, include_card=isinstance(move, Claim))
        if isinstance(move, Ask):
            probability = format_probability(self._decision.get_success_probability(move))
            player = format_seat_name(move.of, self._snapshot)
            remark = format_sentence("review.why.chance", chance=probability, player=player)
            return _MoveEvidence(self._prover.collect_evidence(move.card, move.of), remark)
        card = min(holders, key=lambda card: self._beliefs.get_probability(card, holders[card]))
        candidate_names = format_seat_names(self._beliefs.get_possible_holders(card), self._snapshot, "or")
        return _MoveEvidence((), format_sentence("review.why.open", card=format_card(card), players=candidate_names))

    def _find_counterevidence(self, holders: Mapping[Card, Seat], *, include_card: bool) -> _MoveEvidence:
        """Find the shortest proof that one of `holders` is wrong. If `include_card`, name that card."""
        proofs = {
            card: proof
            for card, seat in holders.items()
            if seat and (proof := self._prover.find_exclusion_proof(card, seat))
        }
        if not proofs:
            return _MoveEvidence(None)
        card = min(proofs, key=lambda card: len(proofs[card]))
        player = format_seat_name(holders[card], self._snapshot)
        remark = format_sentence("reasons.not_with", player=player, card=format_card(card))
        return _MoveEvidence(proofs[card], remark if include_card else None)

    @cached_property
    def _prover(self) -> LocationProver:
        return LocationProver.from_view(self._view)
