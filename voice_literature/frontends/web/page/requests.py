"""The messages that a page may send. static/protocol.d.ts has the same list."""

from typing import Literal

from msgspec import Struct

from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import CardAssignment, Intent
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.view import SeatSnapshot


class TextRequest(Struct, tag="typed"):
    text: str


class ChatRequest(Struct, tag="chatted"):
    text: str


class NameRequest(Struct, tag="named"):
    """A guest's name. It is not parsed, so a guest may be called Will or Pass."""

    text: str


class ButtonRequest(Struct, tag="pressed"):
    """A press on a command button."""

    kind: IntentKind


class OptionRequest(Struct, tag="chose"):
    option_list_id: int
    """Identifies the option list that the page was displaying."""
    index: int


class ActionRequest(Struct, tag="acted"):
    """A press on the button of an `ActionPanel` that has `label`."""

    label: str


class AskRequest(Struct, tag="asked"):
    card: str
    seat: int | None = None

    def to_intent(self, snapshot: SeatSnapshot) -> Intent:
        """With no `seat`, a held card is a query about the player's own hand."""
        card = _parse_card(self.card)
        if self.seat is None:
            return Intent(IntentKind.HAND if card in snapshot.hand else IntentKind.ASK, card=card)
        return Intent(IntentKind.ASK, player=_validate_seat(self.seat, snapshot), card=card)


class ClaimRequest(Struct, tag="claimed"):
    half_suit: HalfSuit
    holders: dict[str, int]

    def to_intent(self, snapshot: SeatSnapshot) -> Intent:
        placings = tuple(
            CardAssignment(_validate_seat(seat, snapshot), (_parse_card(code),)) for code, seat in self.holders.items()
        )
        return Intent(IntentKind.CLAIM, half_suit=self.half_suit, placings=placings)


class ComposingRequest(Struct, tag="composing"):
    """The player is typing a command."""

    active: bool


class HoldRequest(Struct, tag="hold"):
    """The claim form is open, or the browser has suspended audio."""

    active: bool


class PushToSpeakRequest(Struct, tag="talk"): ...


class VoiceRequest(Struct, tag="voice"):
    on: bool


class HandsFreeRequest(Struct, tag="hands_free"):
    on: bool


class SpeakerRequest(Struct, tag="speaker"):
    """A browser blocks audio until the first user gesture."""

    ready: bool


class MicrophoneRequest(Struct, tag="microphone"):
    state: Literal["open", "closed", "refused", "blocked", "missing", "lost", "insecure"]


class PlaybackReport(Struct, tag="played"):
    clip: int


type CommandRequest = (
    TextRequest | ChatRequest | NameRequest | ButtonRequest | OptionRequest | ActionRequest | AskRequest | ClaimRequest
)
AudioRequest = VoiceRequest | HandsFreeRequest | SpeakerRequest | MicrophoneRequest
type PageRequest = CommandRequest | AudioRequest | ComposingRequest | HoldRequest | PushToSpeakRequest | PlaybackReport


def _parse_card(code: str) -> Card:
    try:
        return Card.from_code(code)
    except KeyError:
        raise ValueError(f"Unknown card code: {code!r}") from None


def _validate_seat(seat: int, snapshot: SeatSnapshot) -> int:
    if seat not in snapshot.board.seats:
        raise ValueError(f"Unknown seat: {seat!r}")
    return seat
