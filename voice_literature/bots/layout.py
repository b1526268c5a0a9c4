"""The card assignments consistent with one seat's information, and constraint propagation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

from voice_literature.bots.bitsets import HALF_SUIT_MASKS, CardSet, expand_to_half_suits, iter_card_indices
from voice_literature.bots.constraints import PublicConstraints
from voice_literature.rules.moves import Seat


@dataclass(frozen=True, slots=True)
class CardLayout:
    """Constraints on the hands. Each list is indexed by seat."""

    held: list[CardSet]
    """The cards that it certainly holds."""
    possible: list[CardSet]
    """The other cards that it may hold."""
    required: list[CardSet]
    """The masks of the half-suits in which it holds at least one `possible` card."""
    free_slots: list[int]
    """How many of its `possible` cards it holds."""
    has_exact_counts: bool = True
    """False if `free_slots` is an estimate, from which nothing may be deduced."""

    @staticmethod
    def from_counts(constraints: PublicConstraints, counts: Sequence[int]) -> CardLayout:
        """Return a spectator's layout, given each seat's card count."""
        free_slots = [count - cards.bit_count() for count, cards in zip(counts, constraints.revealed, strict=True)]
        possible = [
            constraints.hidden & ~excluded if slot_count else 0
            for excluded, slot_count in zip(constraints.excluded, free_slots, strict=True)
        ]
        return CardLayout(constraints.revealed.copy(), possible, constraints.required.copy(), free_slots)

    @staticmethod
    def from_hidden_counts(constraints: PublicConstraints, has_cards: Sequence[bool]) -> CardLayout:
        """Return the layout of a spectator who knows only which seats have cards."""
        possible = [
            constraints.hidden & ~excluded if is_active else 0
            for excluded, is_active in zip(constraints.excluded, has_cards, strict=True)
        ]
        return CardLayout(
            constraints.revealed.copy(), possible, constraints.required.copy(), _estimate_free_slots(possible), False
        )

    @property
    def unassigned(self) -> CardSet:
        cards = 0
        for possible in self.possible:
            cards |= possible
        return cards

    def assign_cards(self, seat: Seat, cards: CardSet) -> CardLayout:
        """Return a copy in which `seat` holds those of `cards` that are possible for it."""
        cards &= self.possible[seat]
        held, required, free_slots = self.held.copy(), self.required.copy(), self.free_slots.copy()
        held[seat] |= cards
        required[seat] &= ~expand_to_half_suits(cards)
        free_slots[seat] -= cards.bit_count()
        return CardLayout(
            held, [possible & ~cards for possible in self.possible], required, free_slots, self.has_exact_counts
        )

    def exclude_cards(self, seat: Seat, cards: CardSet) -> CardLayout:
        possible = self.possible.copy()
        possible[seat] &= ~cards
        return CardLayout(self.held, possible, self.required, self.free_slots, self.has_exact_counts)

    def apply_hand(self, seat: Seat, hand: CardSet) -> CardLayout:
        return self.assign_cards(seat, hand).exclude_cards(seat, ~hand)

    def rotate_seats(self, seat: Seat) -> CardLayout:
        """Return a copy with `seat` renumbered as seat 0."""
        lists = (self.held, self.possible, self.required, self.free_slots)
        held, possible, required, free_slots = (item[seat:] + item[:seat] for item in lists)
        return CardLayout(held, possible, required, free_slots, self.has_exact_counts)

    def propagate_constraints(self) -> CardLayout | None:
        """Keep only the assignments that occur in some complete deal. Return None if there is none.

        A hand is split into buckets: one slot per required half-suit, and the remainder. A deal is a matching of cards
        to buckets, and a card can change bucket exactly when it is on an alternating cycle (Régin's all-different
        filter).
        """
        if not self.has_exact_counts:
            return self._propagate_without_counts()
        buckets = self._build_buckets()
        if buckets is None:
            return None
        domains = [domain for _, domain, _ in buckets]
        contents = _find_matching(domains, [size for _, _, size in buckets], self.unassigned)
        if contents is None:
            return None
        possible = [0] * len(self.possible)
        for (seat, domain, _), component in zip(buckets, _find_components(domains, contents), strict=True):
            possible[seat] |= domain & component
        return CardLayout(self.held, possible, self.required, self.free_slots)._assign_forced_cards()

    def _assign_forced_cards(self) -> CardLayout:
        once = twice = 0
        for cards in self.possible:
            twice |= once & cards
            once |= cards
        layout = self
        for seat, cards in enumerate(self.possible):
            if cards & ~twice:
                layout = layout.assign_cards(seat, cards & ~twice)
        return layout

    def _propagate_without_counts(self) -> CardLayout:
        layout = self._assign_forced_cards()
        for seat, required in enumerate(layout.required):
            for half_suit_mask in HALF_SUIT_MASKS:
                if half_suit_mask & required and (half_suit_mask & layout.possible[seat]).bit_count() == 1:
                    return layout.assign_cards(seat, half_suit_mask)._propagate_without_counts()
        return replace(layout, free_slots=_estimate_free_slots(layout.possible))

    def _build_buckets(self) -> list[tuple[Seat, CardSet, int]] | None:
        buckets = []
        for seat, (possible, required) in enumerate(zip(self.possible, self.required, strict=True)):
            required_buckets = (
                [
                    (seat, possible & half_suit_mask, 1)
                    for half_suit_mask in HALF_SUIT_MASKS
                    if half_suit_mask & required
                ]
                if required
                else []
            )
            remainder = self.free_slots[seat] - len(required_buckets)
            if remainder < 0:
                return None
            buckets += required_buckets
            if remainder:
                buckets.append((seat, possible, remainder))
        return buckets


def _estimate_free_slots(possible: Sequence[CardSet]) -> list[int]:
    """Return each seat's free slots if every card were split evenly among its possible holders."""
    return [
        ceil(sum(1 / sum(other >> card & 1 for other in possible) for card in iter_card_indices(cards)))
        for cards in possible
    ]


def _find_matching(domains: list[CardSet], sizes: list[int], unassigned: CardSet) -> list[CardSet] | None:
    """Match all `unassigned` cards to buckets by augmenting paths, or return None."""
    if sum(sizes) != unassigned.bit_count():
        return None
    contents = [0] * len(domains)

    def find_augmenting_path(bucket: int, visited: set[int]) -> bool:
        nonlocal unassigned
        if free := domains[bucket] & unassigned:
            contents[bucket] |= free & -free
            unassigned ^= free & -free
            return True
        visited.add(bucket)
        for other, cards in enumerate(contents):
            if other not in visited and (movable := domains[bucket] & cards) and find_augmenting_path(other, visited):
                contents[other] ^= movable & -movable
                contents[bucket] |= movable & -movable
                return True
        return False

    for bucket in sorted(range(len(domains)), key=lambda bucket: domains[bucket].bit_count()):
        for _ in range(sizes[bucket]):
            if not find_augmenting_path(bucket, set()):
                return None
    return contents


def _find_components(domains: list[CardSet], contents: list[CardSet]) -> list[CardSet]:
    """Return, per bucket, the cards of all buckets in its strongly connected component."""
    reach = domains.copy()
    for pivot, cards in enumerate(contents):
        pivot_reach = reach[pivot]
        reach = [reachable | pivot_reach if reachable & cards else reachable for reachable in reach]
    # Two buckets are in one component exactly when they reach the same cards.
    components: dict[CardSet, CardSet] = {}
    for reachable, cards in zip(reach, contents, strict=True):
        components[reachable] = components.get(reachable, 0) | cards
    return [components[reachable] for reachable in reach]


def find_possible_holders(layout: CardLayout, card_index: int) -> list[Seat]:
    """Return the seats that may hold the card at `card_index`."""
    return [
        seat
        for seat, (held, possible) in enumerate(zip(layout.held, layout.possible, strict=True))
        if (held | possible) >> card_index & 1
    ]
