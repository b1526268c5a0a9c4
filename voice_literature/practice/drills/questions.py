"""The drill question type and the inputs for generating one."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from random import Random

from voice_literature.nlg.announcements import format_seat_name, format_seat_names
from voice_literature.nlg.messages import Message
from voice_literature.practice.drills.ask_sequences import PLAYER_COUNT, AskSequence
from voice_literature.rules.board import Board
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.moves import Seat
from voice_literature.rules.ruleset import Mode, Rules
from voice_literature.rules.view import SeatSnapshot

CANT_TELL = "cant_tell"
FORGOT = "forgot"
NONE = "none"
_RULES = Rules(claim_when="any-time")
"""Drills allow a claim at any point of the deal."""

type AnswerPart = int | str | Card | tuple[Card, Seat]
"""A seat, a count, a keyword, a card, or a card with its holder."""


@dataclass(frozen=True, slots=True)
class DrillQuestion:
    sequence: AskSequence
    snapshot: SeatSnapshot
    """The game state shown to the listener."""
    text: Message
    topic: str
    """Grammar topic for the answer."""
    answer: frozenset[AnswerPart]
    """The exact set of required parts, in any order."""
    reasoning: Message
    preface: Message | None = None
    """Message sent before the asks."""
    half_suit: HalfSuit | None = None
    """Half-suit in which a rank without a suit is resolved."""


@dataclass(frozen=True, slots=True)
class QuestionSource:
    """Input of a `QuestionForm`."""

    sequence: AskSequence
    snapshot: SeatSnapshot
    tracked_count: int
    """Maximum number of half-suits or players that the listener must track."""
    rng: Random

    def format_seat(self, seat: Seat) -> Message:
        return format_seat_name(seat, self.snapshot)

    def format_seats(self, seats: Iterable[Seat]) -> Message:
        return format_seat_names(sorted(seats), self.snapshot)

    def shuffle_distinct[T](self, items: Iterable[T]) -> list[T]:
        distinct = list(dict.fromkeys(items))
        return self.rng.sample(distinct, len(distinct))


type QuestionForm = Callable[[QuestionSource], Iterator[DrillQuestion]]
"""Yields a sequence's questions of one form, in random order."""


def create_drill_snapshot(names: tuple[str, ...], sequence: AskSequence, *, seated: bool) -> SeatSnapshot:
    """Build the listener's snapshot from seven `names`; unless `seated`, the last takes seat 0."""
    counts = tuple(map(len, sequence.final_hands))
    board = Board(_RULES, counts, turn=counts.index(max(counts)))
    if seated:
        return SeatSnapshot(0, names[:PLAYER_COUNT], Mode.CLASSIC, sequence.final_hands[0], board)
    return SeatSnapshot(PLAYER_COUNT, (names[PLAYER_COUNT], *names[1:PLAYER_COUNT]), Mode.CLASSIC, frozenset(), board)
