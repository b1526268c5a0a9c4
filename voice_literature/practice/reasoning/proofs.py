"""Short proofs of where cards are, from public facts and one seat's own hand.

`CardBeliefs` deduces every certainty but produces no proof. This prover is incomplete, since it
uses only five rules that a person can follow:

1. The last seat to take a card holds it.
2. An unmoved card is not held by a seat that asked for it, denied it, or has no cards.
3. A card with one candidate seat is held by that seat.
4. An asker with no public card of the half-suit holds a hidden one; a sole candidate is that card.
5. A hand whose cards are all accounted for holds no other card.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.moves import Asked, Event, Hand, Seat
from voice_literature.rules.ruleset import Rules
from voice_literature.rules.view import View

MAX_PROOF_STEPS = 12
"""Longest single-card proof that a player can be expected to find."""


class InferenceRule(StrEnum):
    TOOK = auto()
    ASKED = auto()
    DENIED = auto()
    OUT = auto()
    HIDES = auto()
    NOT_HIDDEN = auto()
    ONLY_PLACE = auto()
    ONLY_CARD = auto()
    NO_ROOM = auto()


@dataclass(frozen=True, slots=True)
class ProofStep:
    """One proof sentence, which holds for each of `seats` and each of `cards`."""

    reason: InferenceRule
    seats: tuple[Seat, ...] = ()
    cards: tuple[Card, ...] = ()
    half_suit: HalfSuit | None = None
    number: int = 0
    """The 1-based move number, or the hand size for `NO_ROOM`."""


type Proof = tuple[ProofStep, ...]
"""Steps in dependency order."""


class LocationProver:
    """Proves card locations. `counts` has None for an unknown hand size; `events` may start mid-deal."""

    def __init__(
        self,
        rules: Rules,
        seat: Seat,
        hand: Hand,
        events: Iterable[Event],
        counts: Sequence[int | None],
        half_suits: Iterable[HalfSuit],
    ) -> None:
        self._deck, self._seat, self._hand, self._counts = rules.deck, seat, hand, counts
        self._cards = [card for half_suit in half_suits for card in rules.deck.half_suits[half_suit]]
        self._transfer_steps: dict[Card, ProofStep] = {}
        self._exclusions: dict[tuple[Card, Seat], InferenceRule] = {}
        self._hidden_card_steps: dict[tuple[Seat, HalfSuit], ProofStep] = {}
        for number, event in enumerate(events, 1):
            if isinstance(event, Asked) and event.ask.card in self._cards:
                self._record_ask(number, event, bluffing=rules.bluffing)
        self._holder_proofs: dict[Card, tuple[Seat, Proof]] = {
            card: (step.seats[0], (step,)) for card, step in self._transfer_steps.items()
        } | dict.fromkeys(hand, (seat, ()))
        while self._update_proofs():
            pass

    @staticmethod
    def from_view(view: View) -> LocationProver:
        board = view.board
        counts = [None if count and view.rules.hidden_counts else count for count in board.counts]
        return LocationProver(view.rules, view.seat, view.hand, view.events, counts, board.remaining_half_suits)

    def get_holder(self, card: Card) -> Seat | None:
        return self._holder_proofs[card][0] if card in self._holder_proofs else None

    def find_holder_proof(self, holders: Mapping[Card, Seat]) -> Proof | None:
        """Prove all of `holders`, shortest card proof first, or return None."""
        if any(self.get_holder(card) != seat for card, seat in holders.items()):
            return None
        return _merge_proofs(sorted((self._holder_proofs[card][1] for card in holders), key=len))

    def find_exclusion_proof(self, card: Card, seat: Seat) -> Proof | None:
        """Prove that `seat`, which must not be the prover's own, lacks `card`, or return None."""
        if self.get_holder(card) == seat:
            return None
        if card in self._hand:
            return (ProofStep(InferenceRule.NOT_HIDDEN, cards=(card,)),)
        holder_proof = self._holder_proofs[card][1] if card in self._holder_proofs else None
        return _select_shortest(self._build_exclusion_proof([card], [seat]), holder_proof)

    def collect_evidence(self, card: Card, seat: Seat) -> Proof:
        """Return the steps that favor `seat` as the holder of an unlocated `card`."""
        hidden_card_step = self._hidden_card_steps.get((seat, self._deck.half_suit_by_card[card]))
        other_seats = (other for other in range(len(self._counts)) if other != self._seat)
        excluded_seats = [other for other in other_seats if self._get_direct_exclusion(card, other)]
        return (
            *([hidden_card_step] if hidden_card_step else []),
            *(self._build_exclusion_proof([card], excluded_seats) or ()),
        )

    def _record_ask(self, number: int, asked: Asked, *, bluffing: bool) -> None:
        by, card, of = asked.ask.by, asked.ask.card, asked.ask.of
        half_suit = self._deck.half_suit_by_card[card]
        transfer_steps = (self._transfer_steps.get(other) for other in self._deck.half_suits[half_suit])
        if by != self._seat and not any(step and step.seats == (by,) for step in transfer_steps):
            self._hidden_card_steps[by, half_suit] = ProofStep(
                InferenceRule.HIDES, (by,), half_suit=half_suit, number=number
            )
        if not asked.hit:
            self._exclusions.setdefault((card, of), InferenceRule.DENIED)
            if not bluffing:
                self._exclusions.setdefault((card, by), InferenceRule.ASKED)
            return
        if card not in self._transfer_steps:
            self._hidden_card_steps.pop((of, half_suit), None)
        self._transfer_steps[card] = ProofStep(InferenceRule.TOOK, (by,), (card,), number=number)

    def _is_hidden(self, card: Card) -> bool:
        return card not in self._transfer_steps and card not in self._hand

    def _update_proofs(self) -> bool:
        """Apply rules 3 and 4 once. Return whether a card was located or a proof shortened."""
        changed = False
        for card in filter(self._is_hidden, self._cards):
            for seat in range(len(self._counts)):
                if seat == self._seat or self._get_direct_exclusion(card, seat):
                    continue
                proof = _select_shortest(self._deduce_only_seat(card, seat), self._deduce_only_card(card, seat))
                best_length = len(self._holder_proofs[card][1]) if card in self._holder_proofs else MAX_PROOF_STEPS + 1
                if proof and len(proof) < best_length:
                    self._holder_proofs[card], changed = (seat, proof), True
        return changed

    def _deduce_only_seat(self, card: Card, seat: Seat) -> Proof | None:
        others = [other for other in range(len(self._counts)) if other not in (seat, self._seat)]
        proof = self._build_exclusion_proof([card], others)
        return None if proof is None else (*proof, ProofStep(InferenceRule.ONLY_PLACE, (seat,), (card,)))

    def _deduce_only_card(self, card: Card, seat: Seat) -> Proof | None:
        half_suit = self._deck.half_suit_by_card[card]
        if (seat, half_suit) not in self._hidden_card_steps:
            return None
        others = [other for other in self._deck.half_suits[half_suit] if other != card]
        public_cards = tuple(other for other in others if not self._is_hidden(other))
        hidden_cards = [other for other in others if other not in public_cards]
        excluded_cards = [other for other in hidden_cards if self._get_direct_exclusion(other, seat)]
        parts = [self.find_exclusion_proof(other, seat) for other in hidden_cards if other not in excluded_cards]
        parts += [
            (self._hidden_card_steps[seat, half_suit],),
            (ProofStep(InferenceRule.NOT_HIDDEN, cards=public_cards),) if public_cards else (),
            self._build_exclusion_proof(excluded_cards, [seat]),
            (ProofStep(InferenceRule.ONLY_CARD, (seat,), (card,)),),
        ]
        return None if None in parts else _merge_proofs(filter(None, parts))

    def _get_direct_exclusion(self, card: Card, seat: Seat) -> InferenceRule | None:
        if self._counts[seat] == 0:
            return InferenceRule.OUT
        return None if card in self._transfer_steps else self._exclusions.get((card, seat))

    def _build_exclusion_proof(self, cards: list[Card], seats: list[Seat]) -> Proof | None:
        """Prove that none of `seats` holds any of `cards`. One of the lists must have length 1."""
        pairs_by_rule: dict[InferenceRule, list[tuple[Card, Seat]]] = {}
        parts: list[Proof] = []
        for card, seat in ((card, seat) for card in cards for seat in seats):
            if reason := self._get_direct_exclusion(card, seat):
                pairs_by_rule.setdefault(reason, []).append((card, seat))
            elif capacity_proof := self._build_capacity_proof(card, seat):
                parts.append(capacity_proof)
            else:
                return None
        for reason in sorted(pairs_by_rule):
            step_cards, step_seats = (tuple(dict.fromkeys(item)) for item in zip(*pairs_by_rule[reason], strict=True))
            parts.append((ProofStep(reason, step_seats, () if reason is InferenceRule.OUT else step_cards),))
        return _merge_proofs(parts)

    def _build_capacity_proof(self, card: Card, seat: Seat) -> Proof | None:
        count, half_suit_of = self._counts[seat], self._deck.half_suit_by_card
        if count is None:
            return None
        held_cards = [other for other, (holder, _) in self._holder_proofs.items() if holder == seat and other != card]
        satisfied_half_suits = {
            half_suit_of[other] for other in (card, *held_cards) if other not in self._transfer_steps
        }
        parts = [self._holder_proofs[other][1] for other in held_cards] + [
            (step,)
            for (holder, half_suit), step in self._hidden_card_steps.items()
            if holder == seat and half_suit not in satisfied_half_suits
        ]
        if len(parts) < count:
            return None
        return _merge_proofs([*parts, (ProofStep(InferenceRule.NO_ROOM, (seat,), (card,), number=count),)])


def _select_shortest(*proofs: Proof | None) -> Proof | None:
    return min((proof for proof in proofs if proof is not None), key=len, default=None)


def _merge_proofs(proofs: Iterable[Proof]) -> Proof:
    """Concatenate `proofs` without duplicates, merging one seat's `TOOK` steps within a suit."""
    steps: dict[object, ProofStep] = {}
    for step in (step for proof in proofs for step in proof):
        key = (step.seats, step.cards[0].suit) if step.reason is InferenceRule.TOOK else step
        if key in steps and steps[key] != step:
            cards = tuple(dict.fromkeys((*steps[key].cards, *step.cards)))
            steps[key] = ProofStep(InferenceRule.TOOK, step.seats, cards)
        else:
            steps[key] = step
    return tuple(steps.values())
