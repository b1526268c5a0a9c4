"""Intents, hearings, and the context in which input is parsed."""

from dataclasses import dataclass, field
from enum import StrEnum

from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.rules.cards import Card, Deck, HalfSuit, Rank, Suit
from voice_literature.rules.moves import Seat

TABLE_TOPICS = ("table", "settings", "coach", "always")
"""The grammar topics that are active during a game, outside any dialogue."""
LOCAL_TABLE_TOPICS = ("rename", *TABLE_TOPICS)
"""`TABLE_TOPICS` plus renaming, for a game in which the other players are bots."""


@dataclass(frozen=True, slots=True)
class CardAssignment:
    """The assignment of cards to one holder in a claim: "Victor has the four and the six"."""

    player: Seat | None
    """None when cards were named without a holder."""
    cards: tuple[Card, ...] = ()
    rest: bool = False
    """The player has "the rest" or "both". A bare name has neither this nor cards."""


@dataclass(frozen=True, slots=True)
class Intent:
    """A parsed command. The grammar files define which slots each `kind` fills."""

    kind: IntentKind
    player: Seat | None = None
    card: Card | None = None
    half_suit: HalfSuit | None = None
    suit: Suit | None = None
    rank: Rank | None = None
    number: int | None = None
    option: str | None = None
    value: str | None = None
    text: str | None = None
    placings: tuple[CardAssignment, ...] = ()
    then: Intent | None = None
    """The next command in the same utterance: "new game, eight players", "no, ten of spades"."""
    more_cards: tuple[Card, ...] = ()
    """The cards to ask the same player for after `card`, in order, until one misses."""
    is_player_implied: bool = field(default=False, compare=False)
    """No player was named, so `player` is `Context.last_asked`. A name may still follow."""


class Decision(StrEnum):
    ACT = "act"
    CONFIRM = "confirm"
    REJECT = "reject"


@dataclass(frozen=True, slots=True)
class Hearing:
    """The result of parsing one utterance or typed line."""

    text: str
    intent: Intent | None
    decision: Decision
    """`CONFIRM` if the hearing is doubtful, or if its intent has a missing slot."""
    doubtful: bool = False
    """Confidence is low, so the intent must be confirmed before it is executed."""
    rivals: tuple[Intent, ...] = ()
    """Alternative intents about as probable as `intent`, to be offered as a choice."""
    garbled: bool = False
    """Rejected but probably addressed to the game, so the game asks for a repeat."""
    typed: bool = False
    suggestions: tuple[str, ...] = ()
    """For a rejected hearing: the most similar valid commands, best first."""

    @staticmethod
    def from_key_press(kind: IntentKind) -> Hearing:
        """Return the hearing for a key that is bound to `kind`."""
        return Hearing("", Intent(kind), Decision.ACT, typed=True)


@dataclass(frozen=True, slots=True)
class Context:
    """The parser's current configuration. It never depends on any player's cards."""

    topics: tuple[str, ...] = ("always",)
    """The active grammar topics. If two match the same words, the earlier wins."""
    names: tuple[str, ...] = ()
    """The players, by seat."""
    seat: Seat = 0
    """The speaker's own seat, which "I" and "me" mean."""
    deck: Deck = Deck.NO_EIGHTS
    half_suit: HalfSuit | None = None
    """The half-suit under discussion, in which a bare rank names a card."""
    wake_word: str = ""
    """A word that must start each spoken command."""
    asleep: bool = False
    """Set by "stop listening". The only speech then accepted is "start listening"."""
    longest_pause: float = 4.0
    """Maximum silence, in seconds, between a name, a card or the wake word and the rest of a command."""
    last_asked: Seat | None = None
    """The target of the speaker's latest hit, and the default target of the next ask."""
    last_card: Card | None = None
    """The card of that hit. It supplies the suit for a bare rank, as in "and the seven"."""
    is_confirming: bool = False
    """The game has asked "Did you mean…?". It is no topic, because a new topic needs a new recognizer."""


UNSURE_INTENT = Intent(IntentKind.WAIT, value="unsure")
"""A doubt in reply to a confirmation, such as "I'm not sure"."""
