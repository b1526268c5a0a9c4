"""Ask sequences from simulated bot games, and the deductions that they support."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from random import Random

from voice_literature.bots.beliefs import CardBeliefs
from voice_literature.bots.bitsets import to_card_set
from voice_literature.bots.constraints import PublicConstraints
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import choose_move
from voice_literature.rules.board import Board
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Ask, Asked, Hand, Seat, apply_event_to_hand
from voice_literature.rules.ruleset import STANDARD

PLAYER_COUNT = 6
DECK = STANDARD.deck
MAX_TRACE_ASKS = 80
"""Enough for many sequences of any length, yet fast to simulate."""

type Hands = tuple[Hand, ...]
type DealTrace = list[tuple[Hands, Asked]]
"""A deal's asks in order, each with the hands just before it."""


@dataclass(frozen=True)
class AskSequence:
    """Consecutive asks. Claims between them are omitted, as if made later."""

    hands: Hands
    """The hands before the first ask."""
    asks: tuple[Asked, ...]

    @cached_property
    def final_hands(self) -> Hands:
        hits = [asked for asked in self.asks if asked.hit]
        return tuple(
            reduce(lambda cards, asked: apply_event_to_hand(cards, seat, asked), hits, hand)
            for seat, hand in enumerate(self.hands)
        )

    @cached_property
    def half_suits(self) -> list[HalfSuit]:
        return list(dict.fromkeys(DECK.half_suit_by_card[asked.ask.card] for asked in self.asks))

    def get_half_suit_asks(self, half_suit: HalfSuit) -> list[Asked]:
        return [asked for asked in self.asks if DECK.half_suit_by_card[asked.ask.card] is half_suit]

    def get_card_asks(self, card: Card) -> list[Asked]:
        return [asked for asked in self.asks if asked.ask.card == card]

    def rotate_seats(self, seat: Seat) -> AskSequence:
        """Return a copy with the seats renumbered so that `seat` is 0."""
        asks = (
            Asked(Ask((a.ask.by - seat) % PLAYER_COUNT, a.ask.card, (a.ask.of - seat) % PLAYER_COUNT), a.hit)
            for a in self.asks
        )
        return AskSequence(self.hands[seat:] + self.hands[:seat], tuple(asks))

    def deduce_beliefs(self, half_suit: HalfSuit, *, seated: bool = False) -> CardBeliefs:
        """Deduce what the asks prove about `half_suit`, for an observer or, if `seated`, seat 0.

        The listener gets no card counts, so the asks are applied to full initial hands, where counts constrain nothing.
        """
        asks = self.get_half_suit_asks(half_suit)
        initial_board = Board(STANDARD, (len(DECK.cards) // PLAYER_COUNT,) * PLAYER_COUNT, 0)
        board = reduce(Board.apply_event, asks, initial_board)
        beliefs = CardBeliefs.from_public_constraints(board, PublicConstraints(STANDARD, PLAYER_COUNT, asks))
        if not seated:
            return beliefs
        half_suit_mask = to_card_set(DECK, DECK.half_suits[half_suit])
        hand_mask = to_card_set(DECK, self.final_hands[0])
        return CardBeliefs(
            board,
            beliefs.layout.assign_cards(0, half_suit_mask & hand_mask).exclude_cards(0, half_suit_mask & ~hand_mask),
        )


def simulate_deal(seed: int) -> DealTrace:
    """Simulate casual bots until a forced pass, the end of asking or `MAX_TRACE_ASKS`."""
    deal, trace = Deal.shuffled(STANDARD, PLAYER_COUNT, Random(seed)), list[tuple[Hands, Asked]]()
    while len(trace) < MAX_TRACE_ASKS and not deal.board.is_asking_over and deal.board.passer is None:
        hands = deal.hands
        event = deal.play(choose_move(deal.view(deal.board.actor), Level.CASUAL, seed))
        if isinstance(event, Asked):
            trace.append((hands, event))
    return trace


def generate_traces(rng: Random) -> Iterator[DealTrace]:
    while True:
        yield simulate_deal(rng.getrandbits(48))


def list_sequences(trace: DealTrace, ask_count: int) -> list[AskSequence]:
    """List every run of `ask_count` consecutive asks in `trace`."""
    return [
        AskSequence(trace[start][0], tuple(asked for _, asked in trace[start : start + ask_count]))
        for start in range(len(trace) - ask_count + 1)
    ]
