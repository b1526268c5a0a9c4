"""Advice on the player's next move."""

from functools import cached_property

from voice_literature.bots.beliefs import Certainty
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import choose_move
from voice_literature.nlg.announcements import format_seat_name, format_seat_names
from voice_literature.nlg.messages import Message, format_sentence, join_messages
from voice_literature.nlg.names import format_card, format_half_suit
from voice_literature.nlg.refusals import format_refusal
from voice_literature.practice.coach.advice import (
    LIKELY_THRESHOLD,
    CardAdviser,
    CoachAdvice,
    create_advice,
    format_half_suits,
    format_probability,
)
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.legality import check_half_suit_in_play, legal_asks, list_askable_cards
from voice_literature.rules.moves import Ask, Claim, Move, Pass


class MoveAdviser(CardAdviser):
    """Extends `CardAdviser` with move hints, claim advice and warnings."""

    def describe_claims(self, half_suit: HalfSuit | None = None) -> CoachAdvice:
        if half_suit and (violation := check_half_suit_in_play(half_suit, self._board)):
            return create_advice(format_refusal(violation, self._snapshot, half_suit=half_suit), "gone")
        if certain_claims := [c for c in self._certain_claims if half_suit in (None, c.half_suit)]:
            first, *other_claims = certain_claims
            key = "certain" if self._board.can_claim(self._seat) else "later"
            other_names = format_half_suits(claim.half_suit for claim in other_claims) if other_claims else None
            message = join_messages(
                format_sentence(f"coach.claim.{key}", half_suit=format_half_suit(first.half_suit)),
                self._format_claim_holders(first),
                other_names and format_sentence("coach.claim.also", half_suits=other_names),
            )
            return create_advice(message, "placed")
        if barred_half_suits := [h for h in self._located_team_half_suits if half_suit in (None, h)]:
            return create_advice(
                format_sentence("coach.claim.barred", half_suits=format_half_suits(barred_half_suits)), "barred"
            )
        if half_suit:
            message = format_sentence("coach.claim.not_this", half_suit=format_half_suit(half_suit))
            return CoachAdvice(message, self._explain_uncertain_claim(half_suit))
        if team_half_suits := [
            half_suit for half_suit in self._board.remaining_half_suits if self._is_held_by_team(half_suit)
        ]:
            team_message = format_sentence("coach.claim.ours", half_suits=format_half_suits(team_half_suits))
            return CoachAdvice(
                join_messages(format_sentence("coach.claim.none"), team_message),
                self._explain_uncertain_claim(team_half_suits[0]),
            )
        return create_advice(format_sentence("coach.claim.none"), "no_claim")

    def suggest_move(self) -> CoachAdvice:
        board, seat, beliefs = self._board, self._seat, self._beliefs
        if self._certain_claims and board.can_claim(seat):
            return self.describe_claims()
        if board.actor != seat:
            return self._suggest_out_of_turn()
        asks = [a for a in legal_asks(seat, board, self._view.hand) if a.of in beliefs.get_possible_holders(a.card)]
        if not asks:
            return self._describe_bot_move(choose_move(self._view, Level.STRONG, 0))
        ask = max(asks, key=self._rank_ask)
        fields = {"player": format_seat_name(ask.of, self._snapshot), "card": format_card(ask.card)}
        if beliefs.get_known_holder(ask.card) == ask.of:
            return CoachAdvice(format_sentence("coach.hint.certain", **fields), self._explain_known_holder(ask.card))
        probability = beliefs.get_probability(ask.card, ask.of)
        key = "coach.hint.likely" if probability > LIKELY_THRESHOLD else "coach.hint.guess"
        message = format_sentence(key, chance=format_probability(probability), **fields)
        return CoachAdvice(message, self._explain_likely_holder(ask.card, ask.of, fallback_key="best_ask"))

    def get_warning(self, move: Move) -> CoachAdvice | None:
        """Return a warning if `move` is certain to fail and is not a bluff, else None."""
        if isinstance(move, Ask) and move.card not in self._view.hand:
            kind, holders = "ask", {move.card: move.of}
        elif isinstance(move, Claim):
            kind, holders = "claim", dict(move.holders)
        else:
            return None
        if self._beliefs.evaluate_holders(holders) is not Certainty.IMPOSSIBLE:
            return None
        message = format_sentence(f"coach.warning.{kind}")
        for card, seat in holders.items():
            if seat not in self._beliefs.get_possible_holders(card):
                holder = self._beliefs.get_known_holder(card)
                key = "elsewhere" if holder is None else "theirs"
                player = format_seat_name(seat if holder is None else holder, self._snapshot)
                return create_advice(message, key, player=player, card=format_card(card))
        return create_advice(message, "no_fit")

    @cached_property
    def _certain_claims(self) -> list[Claim]:
        return self._beliefs.list_certain_claims(self._seat)

    @property
    def _located_team_half_suits(self) -> list[HalfSuit]:
        team, half_suit_cards = self._board.get_team_seats(self._seat), self._deck.half_suits
        remaining = self._board.remaining_half_suits
        return [
            h for h in remaining if all(self._beliefs.get_known_holder(card) in team for card in half_suit_cards[h])
        ]

    def _rank_ask(self, ask: Ask) -> tuple[bool, float, int]:
        """Return a sort key: certainty, hit probability, then the team's known cards in the half-suit."""
        cards = self._deck.half_suits[self._deck.half_suit_by_card[ask.card]]
        team_card_count = sum(
            self._beliefs.get_known_holder(card) in self._board.get_team_seats(self._seat) for card in cards
        )
        is_certain = self._beliefs.get_known_holder(ask.card) == ask.of
        return (is_certain, round(self._beliefs.get_probability(ask.card, ask.of), 3), team_card_count)

    def _describe_bot_move(self, move: Move) -> CoachAdvice:
        """Format a bot's `move` as a hint, for positions where no ask can hit."""
        match move:
            case Pass(_, to):
                return create_advice(
                    format_sentence("coach.hint.pass", player=format_seat_name(to, self._snapshot)), "pass"
                )
            case Ask(_, card, of):
                player, name = format_seat_name(of, self._snapshot), format_card(card)
                message = format_sentence("coach.hint.hopeless", player=player, card=name)
                return create_advice(message, "hopeless")
            case _:
                name = format_half_suit(move.half_suit)
                probability = format_probability(self._beliefs.compute_joint_probability(move.holders))
                message = format_sentence("coach.claim.guess", half_suit=name, chance=probability)
                cost = self._board.rules.wrong_claim_cost
                cost_message = None if cost == "none" else format_sentence(f"coach.claim.cost.{cost}")
                return create_advice(
                    join_messages(message, self._format_claim_holders(move), cost_message), "best_claim"
                )

    def _suggest_out_of_turn(self) -> CoachAdvice:
        hand, opponents = self._view.hand, self._board.get_team_seats(self._seat + 1)
        if not hand:
            return create_advice(format_sentence("coach.hint.out"), "out")
        for card in list_askable_cards(self._board, hand):
            if (holder := self._beliefs.get_known_holder(card)) is not None and holder in opponents:
                player = format_seat_name(holder, self._snapshot)
                message = format_sentence("coach.hint.later", player=player, card=format_card(card))
                return CoachAdvice(message, self._explain_known_holder(card))
        held_half_suits = sorted({self._deck.half_suit_by_card[card] for card in hand})
        return create_advice(
            format_sentence("coach.hint.listen", half_suits=format_half_suits(held_half_suits)), "listen"
        )

    def _is_held_by_team(self, half_suit: HalfSuit) -> bool:
        team = self._board.get_team_seats(self._seat)
        return all(s in team for c in self._deck.half_suits[half_suit] for s in self._beliefs.get_possible_holders(c))

    def _format_claim_holders(self, claim: Claim) -> Message:
        others = {card: seat for card, seat in claim.holders.items() if seat != self._seat}
        return self._format_holdings(others, claim.half_suit) if others else format_sentence("coach.claim.own")

    def _explain_uncertain_claim(self, half_suit: HalfSuit) -> Message:
        beliefs, team = self._beliefs, self._board.get_team_seats(self._seat)
        card = next(card for card in self._deck.half_suits[half_suit] if beliefs.get_known_holder(card) not in team)
        candidate_names = format_seat_names(beliefs.get_possible_holders(card), self._snapshot, "or")
        key = "coach.why.unplaced" if beliefs.get_known_holder(card) is None else "coach.why.theirs"
        return format_sentence(key, card=format_card(card), players=candidate_names, player=candidate_names)
