"""Formats a finished deal move by move, with all hands revealed."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

from voice_literature.nlg.announcements import format_card_holders, format_past_event, format_score, format_seat_name
from voice_literature.nlg.hand_answers import format_cards_by_half_suit
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages, select_plural_key
from voice_literature.nlg.names import format_card, format_half_suit, format_number
from voice_literature.nlg.refusals import format_refusal
from voice_literature.practice.coach.advice import format_probability
from voice_literature.practice.review.chances import TeamChances, estimate_chances
from voice_literature.practice.review.decisions import list_views
from voice_literature.practice.review.key_moves import find_best_move, format_known_card_usage, select_costliest_moves
from voice_literature.practice.review.move_costs import RatedMove, compute_accuracy, rate_moves
from voice_literature.practice.review.move_evaluation import MoveAnnotation, MoveAnnotator
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.legality import RuleViolation
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Asked, Claimed, Event, Hand, Seat, apply_event_to_hand
from voice_literature.rules.view import SeatSnapshot, View

_MIN_REPORTED_CHANGE = 0.05


@dataclass(frozen=True, slots=True)
class ReviewPanel:
    """The review's data for front ends that render `DisplayState.panels`."""

    chances: tuple[TeamChances, ...]
    """In the initial position, and after each move."""
    key_move_numbers: tuple[int, ...]
    position: int
    caption: Message
    """A sentence that names `position`."""
    seats: tuple[SeatSnapshot, ...]
    """The table at `position`, from each seat."""
    file_name: str
    record: str
    """The game record of the finished deals, as JSON."""


def format_position(position: int) -> Message:
    return format_phrase("review.position.after" if position else "review.position.start", number=position)


class AnnotatedDeal:
    """Move numbers are 1-based; `position` is the state after that many moves."""

    def __init__(self, match: Match, deal: int) -> None:
        self.deal = match.deals[deal]
        self.number = deal + 1
        self.events = self.deal.events
        self._has_multiple_deals = len(match.deals) > 1
        self.snapshot = match.get_snapshot(0)
        self._hands = list(accumulate(self.events, _apply_event, initial=self.deal.dealt))
        self._rated_moves: dict[Seat, dict[int, RatedMove]] = {}

    def get_rated_moves(self, seat: Seat = 0) -> dict[int, RatedMove]:
        """Return `seat`'s moves by move number."""
        if seat not in self._rated_moves:
            self._rated_moves[seat] = {move.decision.move_number: move for move in rate_moves(self.deal, seat)}
        return self._rated_moves[seat]

    @cached_property
    def key_moves(self) -> list[MoveAnnotation]:
        """Seat 0's costliest mistakes, the costliest first."""
        costliest = select_costliest_moves(self.get_rated_moves().values())
        return [self.get_annotation(move.decision.move_number) for move in costliest]

    @cached_property
    def best_move(self) -> MoveAnnotation | None:
        return find_best_move(self.get_rated_moves().values(), self.snapshot)

    @cached_property
    def chances(self) -> tuple[TeamChances, ...]:
        """By position, from seat 0's view."""
        return tuple(estimate_chances(self.deal))

    def get_annotation(self, move: int) -> MoveAnnotation:
        """Return the annotation of seat 0's move number `move`."""
        return MoveAnnotator(self.get_rated_moves()[move], self.snapshot).annotate_move()

    def list_seat_snapshots(self, position: int) -> tuple[SeatSnapshot, ...]:
        board = self._views[position].board
        return tuple(
            replace(self.snapshot, seat=seat, hand=hand, board=board) for seat, hand in enumerate(self._hands[position])
        )

    @cached_property
    def _views(self) -> list[View]:
        return list_views(self.deal, 0)

    def format_chances(self, position: int) -> Message:
        """Format the chances at `position`, their peak, and the move after which they fell furthest."""
        wins = [chances.win for chances in self.chances]
        current = self.chances[position]
        if self._views[position].board.is_complete:
            now = format_sentence("review.final", score=format_score(self.deal.board.score, self.snapshot))
        else:
            key = "review.chances.with_draw" if current.draw >= _MIN_REPORTED_CHANGE else "review.chances.now"
            now = format_sentence(key, win=format_probability(current.win), draw=format_probability(current.draw))
        # A winner's peak is the result, so it is told the low point.
        has_won = wins[-1] > 1 - _MIN_REPORTED_CHANGE
        extreme = (min if has_won else max)(range(len(wins)), key=wins.__getitem__)
        extreme_message = format_sentence(
            f"review.chances.{'lowest' if has_won else 'highest'}",
            when=format_position(extreme),
            win=format_probability(wins[extreme]),
        )
        falls = [before - after for before, after in pairwise(wins)]
        if max(falls, default=0) < _MIN_REPORTED_CHANGE:
            return join_messages(now, extreme_message)
        move = falls.index(max(falls)) + 1
        fall = format_sentence(
            "review.chances.fall", number=move, before=round(100 * wins[move - 1]), after=round(100 * wins[move])
        )
        return join_messages(now, extreme_message, fall, format_past_event(self.events[move - 1], self.snapshot))

    def format_overview(self) -> Message:
        """Format the accuracy, the best move and the number of key moves."""
        title = "review.title_deal" if self._has_multiple_deals else "review.title"
        best = self.best_move
        return join_messages(
            join_messages(format_sentence(title, number=format_number(self.number)), self.format_accuracy()),
            format_sentence("review.well.best", number=best.move_number, what=best.message) if best else None,
            self._format_key_move_count() if self.get_rated_moves() else None,
            separator="\n",
        )

    def format_summary(self) -> Message:
        return join_messages(self.format_overview(), *map(self.format_annotation, self.key_moves), separator="\n")

    def format_key_moves(self) -> Message:
        return join_messages(
            self._format_key_move_count(), *map(self.format_annotation, self.key_moves), separator="\n"
        )

    def format_accuracy(self) -> Message:
        percent = compute_accuracy(self.get_rated_moves().values())
        return format_sentence(f"review.{'un' if percent is None else ''}judged", percent=percent)

    def format_strengths(self) -> Message:
        message = join_messages(
            format_known_card_usage(self.deal), self.format_annotation(self.best_move) if self.best_move else None
        )
        return message if message.full else format_sentence("review.well.nothing")

    def format_annotation(self, annotation: MoveAnnotation) -> Message:
        return join_messages(format_sentence("review.at", number=annotation.move_number), annotation.message)

    def format_move(self, position: int) -> Message:
        if not position:
            first = format_sentence(
                "review.first", player=format_seat_name(self.deal.initial_board.turn, self.snapshot)
            )
            return join_messages(format_sentence("review.dealt"), first)
        event, holder_message = self.events[position - 1], None
        if isinstance(event, Asked) and not event.hit:
            holder = self._get_holders(position)[event.ask.card]
            holder_message = format_sentence("review.had_it", player=format_seat_name(holder, self.snapshot))
        score = format_score(self.deal.board.score, self.snapshot)
        return join_messages(
            format_sentence("review.at", number=position),
            format_past_event(event, self.snapshot),
            holder_message,
            format_sentence("review.final", score=score) if position == len(self.events) else None,
        )

    def format_hands(self, position: int) -> Message:
        return join_messages(*(self.format_hand(position, seat) for seat in self.deal.board.seats), separator="\n")

    def format_hand(self, position: int, seat: Seat) -> Message:
        hand = self._hands[position][seat]
        cards = format_cards_by_half_suit(hand, self.snapshot.rules.deck) if hand else format_sentence("review.empty")
        return join_messages(format_sentence("review.hand", player=format_seat_name(seat, self.snapshot)), cards)

    def format_half_suit(self, position: int, half_suit: HalfSuit) -> Message:
        cards, card_holders = (self.snapshot.rules.deck.half_suits.get(half_suit), self._get_holders(position))
        if not cards or cards[0] not in card_holders:
            violation = RuleViolation.ALREADY_CLAIMED if cards else RuleViolation.NOT_IN_DECK
            return format_refusal(violation, self.snapshot, half_suit=half_suit)
        holders = format_card_holders({card: card_holders[card] for card in cards}, half_suit, self.snapshot)
        return join_messages(format_sentence("review.half_suit", half_suit=format_half_suit(half_suit)), holders)

    def format_card(self, position: int, card: Card) -> Message:
        holder = self._get_holders(position).get(card)
        if holder is None:
            violation = RuleViolation.ALREADY_CLAIMED if card in self._get_holders(0) else RuleViolation.NOT_IN_DECK
            return format_refusal(violation, self.snapshot, card=card)
        return format_sentence("events.had", player=format_seat_name(holder, self.snapshot), cards=format_card(card))

    def as_text(self) -> str:
        """Export key moves, their reasons and every move, with the hands initially and after each claim."""
        reasons = (
            join_messages(format_sentence("review.why.move", number=annotation.move_number), *annotation.reasons)
            for annotation in self.key_moves
        )
        parts = [
            self.format_summary(),
            *reasons,
            join_messages(self.format_move(0), self.format_hands(0), separator="\n"),
        ]
        moves = []
        for position, event in enumerate(self.events, 1):
            moves.append(self.format_move(position))
            if isinstance(event, Claimed) or position == len(self.events):
                parts.append(join_messages(*moves, separator="\n"))
                parts += [self.format_hands(position)] if position < len(self.events) else []
                moves = []
        return "\n\n".join(part.full for part in parts) + "\n"

    def _format_key_move_count(self) -> Message:
        count = len(self.key_moves)
        key = select_plural_key("review.count", count) if count else "review.clean"
        return format_sentence(key, count=format_number(count))

    def _get_holders(self, position: int) -> dict[Card, Seat]:
        return {card: seat for seat, hand in enumerate(self._hands[position]) for card in hand}


def _apply_event(hands: tuple[Hand, ...], event: Event) -> tuple[Hand, ...]:
    return tuple(apply_event_to_hand(hand, seat, event) for seat, hand in enumerate(hands))
