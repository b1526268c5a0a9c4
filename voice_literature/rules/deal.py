"""A deal with every hand: the only object that holds the hidden cards."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random

from voice_literature.rules.board import Board
from voice_literature.rules.cards import Card
from voice_literature.rules.legality import IllegalMoveError, RuleViolation, check_move, find_claim_in_hand
from voice_literature.rules.moves import Ask, Asked, Claim, Claimed, Event, Move, Pass, Seat, apply_event_to_hand
from voice_literature.rules.ruleset import Rules
from voice_literature.rules.view import View


class Deal:
    """The hands as `dealt` and as they are now, the public `board` and the `events`. Seat `first` starts."""

    def __init__(self, rules: Rules, hands: Sequence[Iterable[Card]], first: Seat) -> None:
        self.dealt = tuple(frozenset(hand) for hand in hands)
        self.initial_board = Board(rules, tuple(len(hand) for hand in self.dealt), first)
        self.hands = self.dealt
        self.board = self.initial_board
        self.events: list[Event] = []
        self.last_question: Asked | None = None

    @staticmethod
    def shuffled(rules: Rules, players: int, random: Random) -> Deal:
        """Deal the deck of `rules` to `players` seats, and choose the first seat, from `random`."""
        cards = random.sample(rules.deck.cards, len(rules.deck.cards))
        # The extra cards of an uneven deal must not always go to the same seats.
        start = random.randrange(players)
        hands = [cards[(seat - start) % players :: players] for seat in range(players)]
        first = random.randrange(players)
        # With hidden counts, the first seat tells everyone which seats got the extra cards.
        return Deal(rules, hands, start if rules.hidden_counts else first)

    @property
    def finished(self) -> bool:
        return self.board.finished

    def view(self, seat: Seat) -> View:
        """Return what `seat` knows: its own cards and every public event."""
        return View(seat, self.dealt[seat], self.initial_board, tuple(self.events), self.hands[seat], self.board)

    def get_instant_claim(self) -> Claim | None:
        """Return the claim that the `instant_claim` rule forces now, if any, lowest seat first."""
        if self.board.rules.instant_claim and not self.finished:
            for seat, hand in enumerate(self.hands):
                if claim := find_claim_in_hand(seat, self.board, hand):
                    return claim
        return None

    def check_move(self, move: Move) -> RuleViolation | None:
        """Return the rule that `move` violates, or None if it is legal."""
        if move.by not in self.board.seats:
            return RuleViolation.NO_SUCH_SEAT
        # Where a pass and an instant claim are both due, either may come first.
        if not isinstance(move, Pass) and (forced_claim := self.get_instant_claim()):
            return None if self._is_instant_claim(move, forced_claim.by) else RuleViolation.CLAIM_DUE
        return check_move(move, self.board, self.hands[move.by])

    def play(self, move: Move) -> Event:
        """Apply `move` and return its event. An illegal move raises `IllegalMoveError` and changes nothing."""
        if violation := self.check_move(move):
            raise IllegalMoveError(violation)
        event = self._resolve_move(move)
        hands = list(self.hands)
        for seat in (move.by, move.of) if isinstance(move, Ask) else self.board.seats:
            hands[seat] = apply_event_to_hand(hands[seat], seat, event)
        self.hands = tuple(hands)
        self.board = self.board.apply_event(event)
        self.events.append(event)
        if isinstance(event, Asked):
            self.last_question = event
        return event

    def resign_match(self, seat: Seat) -> None:
        """Resign the match for `seat`'s team, during this deal or before the next."""
        self.board = replace(self.board, chooser=None, resigned=seat)

    def find_holder(self, card: Card) -> Seat:
        """Return the seat that holds `card`, which must be in play."""
        return next(seat for seat, hand in enumerate(self.hands) if card in hand)

    def _resolve_move(self, move: Move) -> Event:
        match move:
            case Ask(_, card, of):
                return Asked(move, card in self.hands[of])
            case Claim(_, half_suit):
                cards = self.board.rules.deck.half_suits[half_suit]
                return Claimed(move, {card: self.find_holder(card) for card in cards})
            case _:
                return move

    def _is_instant_claim(self, move: Move, seat: Seat) -> bool:
        if not isinstance(move, Claim) or move.by != seat:
            return False
        cards = self.board.rules.deck.half_suits.get(move.half_suit)
        return cards is not None and self.hands[seat].issuperset(cards) and move.holders == dict.fromkeys(cards, seat)
