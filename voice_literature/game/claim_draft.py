"""A partially specified claim and its prompts."""

from dataclasses import replace

from voice_literature.dialogue.display import DisplayOption
from voice_literature.dialogue.prompts import format_numbered_list
from voice_literature.nlg.announcements import format_seat_name, group_by_holder
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.nlg.names import (
    format_card,
    format_card_in_half_suit,
    format_cards_in_half_suit,
    format_half_suit,
)
from voice_literature.nlg.refusals import format_refusal
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import CardAssignment, Intent
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.legality import RuleViolation
from voice_literature.rules.moves import Claim, Seat
from voice_literature.rules.view import SeatSnapshot


class ClaimDraft:
    """With `is_numbered`, each prompt is for one card, and lists the teammates by number."""

    def __init__(self, snapshot: SeatSnapshot, half_suit: HalfSuit, *, is_numbered: bool) -> None:
        self.snapshot = snapshot
        self.half_suit = half_suit
        self.is_numbered = is_numbered
        self.cards = snapshot.rules.deck.half_suits[half_suit]
        self.own_cards = [card for card in self.cards if card in snapshot.hand]
        self.other_cards = [card for card in self.cards if card not in snapshot.hand]
        self.teammates = [seat for seat in snapshot.board.get_team_seats(snapshot.seat) if seat != snapshot.seat]
        self.holders: dict[Card, Seat] = {}
        self._cards_without_holder: list[Card] = []
        self._last_holder: Seat | None = None

    @property
    def is_complete(self) -> bool:
        return not self.prompted_cards

    @property
    def prompted_cards(self) -> list[Card]:
        """The cards of the next prompt, which a reply with only a name assigns."""
        unassigned = [card for card in self.other_cards if card not in self.holders]
        return self._cards_without_holder or (unassigned[:1] if self.is_numbered else unassigned)

    def to_claim(self) -> Claim:
        seat = self.snapshot.seat
        return Claim(seat, self.half_suit, {card: self.holders.get(card, seat) for card in self.cards})

    def assign_holders(self, assignments: tuple[CardAssignment, ...]) -> Message | None:
        """Apply one utterance's `assignments` atomically. Return the error message if one is invalid."""
        if error_message := next(filter(None, map(self._check_assignment, assignments)), None):
            return error_message
        named_cards = [card for assignment in assignments for card in assignment.cards if card in self.other_cards]
        default_cards = self.prompted_cards or self.other_cards
        remaining_cards = [card for card in self.other_cards if card not in self.holders] or self.other_cards
        self._cards_without_holder = []
        for assignment in assignments:
            self._last_holder = assignment.player
            cards = [card for card in assignment.cards if card in self.other_cards]
            if assignment.rest or not assignment.cards:
                cards += [
                    card for card in (remaining_cards if assignment.rest else default_cards) if card not in named_cards
                ]
            if assignment.player is None:
                self._cards_without_holder += cards
            elif assignment.player != self.snapshot.seat:
                self.holders |= dict.fromkeys(cards, assignment.player)
        return None

    def assign_to_last_holder(self, assignment: CardAssignment) -> Message | None:
        """Assign a continuation, such as "and the six", to the holder named last."""
        return self.assign_holders((replace(assignment, player=self._last_holder),))

    def reset(self) -> None:
        self.holders, self._cards_without_holder, self._last_holder = {}, [], None

    def format_introduction(self) -> Message:
        if self.own_cards:
            return format_sentence(
                "table.claim.you_hold", cards=format_cards_in_half_suit(self.own_cards, self.half_suit)
            )
        return format_sentence("table.claim.you_hold_none", half_suit=format_half_suit(self.half_suit))

    def format_prompt(self) -> Message:
        names = [format_seat_name(seat, self.snapshot) for seat in self.teammates]
        listing = format_numbered_list(names) if self.is_numbered and not self.is_complete else None
        return join_messages(self.format_heading(), listing, separator="\n")

    def format_heading(self) -> Message:
        if self.is_complete:
            holders = group_by_holder(self.holders, self.snapshot)
            holdings = (
                format_phrase(
                    "table.claim.holding" if len(holders) > 1 else "table.claim.has",
                    player=format_seat_name(seat, self.snapshot),
                    cards=format_cards_in_half_suit(cards, self.half_suit),
                )
                for seat, cards in holders.items()
            )
            return format_sentence("table.claim.read_back", holdings=join_messages(*holdings, separator=", "))
        return format_sentence(
            "table.claim.who_has", cards=format_cards_in_half_suit(self.prompted_cards, self.half_suit)
        )

    def list_options(self) -> tuple[DisplayOption, ...]:
        """Return the selectable replies to the prompt, for a UI that displays options."""
        if self.is_complete:
            restart = DisplayOption(format_sentence("table.claim.start_over"), Intent(IntentKind.START_OVER))
            cancel = DisplayOption(format_sentence("table.claim.cancel"), Intent(IntentKind.CANCEL))
            return (DisplayOption(format_sentence("table.claim.confirm"), Intent(IntentKind.YES)), restart, cancel)
        cards = tuple(self.prompted_cards)
        card_groups = dict.fromkeys((cards[:1], cards))
        return tuple(self._create_option(seat, group) for group in card_groups for seat in self.teammates)

    def _create_option(self, seat: Seat, cards: tuple[Card, ...]) -> DisplayOption:
        player, named_cards = format_seat_name(seat, self.snapshot), format_cards_in_half_suit(cards, self.half_suit)
        label = player if self.is_numbered else format_phrase("table.claim.has", player=player, cards=named_cards)
        return DisplayOption(label, Intent(IntentKind.PLACE, placings=(CardAssignment(seat, cards),)))

    def format_hint(self) -> Message:
        if self.is_complete:
            return format_sentence("table.claim.help_yes")
        return format_sentence(
            "table.claim.help",
            player=format_seat_name(self.teammates[0], self.snapshot),
            card=format_card_in_half_suit(self.prompted_cards[0], self.half_suit),
        )

    def _check_assignment(self, assignment: CardAssignment) -> Message | None:
        player, own_seat = assignment.player, self.snapshot.seat
        if player is not None and player != own_seat and player not in self.teammates:
            return format_refusal(RuleViolation.CLAIM_NAMES_OPPONENT, self.snapshot, player=player)
        for card in assignment.cards or self.prompted_cards:
            name = format_card(card)
            if card not in self.cards:
                half_suit = format_half_suit(self.half_suit)
                return format_sentence("table.claim.outside", card=name, half_suit=half_suit)
            if (card in self.own_cards) != (player == own_seat) and not (assignment.rest and player == own_seat):
                key = "table.claim.own" if card in self.own_cards else "table.claim.not_own"
                return format_sentence(key, card=name)
        return None
