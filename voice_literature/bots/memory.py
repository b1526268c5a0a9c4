"""A bounded memory model: the oldest asks are dropped first, and few half-suits are tracked."""

from collections.abc import Collection
from dataclasses import dataclass

from voice_literature.bots.characters import MemoryBias
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.moves import Asked, Event
from voice_literature.rules.view import View


@dataclass(frozen=True, slots=True)
class MemoryModel:
    recent_ask_count: int
    """The number of latest asks retained, in any half-suit."""
    tracked_half_suit_count: int
    """The number of half-suits tracked: those with the most cards in hand."""
    depth: int
    """The number of asks retained per tracked half-suit."""
    full_recall_misses: int
    """After this many uninformative misses every event is recalled, so that no deal stalls."""
    memory_bias: MemoryBias = MemoryBias.NEITHER
    """The half-suits in which only the last ask is retained."""

    def filter_events(self, view: View, extra_half_suits: Collection[HalfSuit] = ()) -> list[Event]:
        """Return the retained events, tracking `extra_half_suits` too.

        Within a half-suit they are a suffix of its history, so every deduction from them is sound.
        """
        half_suit_by_card = view.rules.deck.half_suit_by_card
        held = [half_suit_by_card[card] for card in view.hand]
        eligible = {candidate for candidate in held if not self.memory_bias.is_forgotten(candidate)}
        tracked = sorted(eligible, key=lambda candidate: (-held.count(candidate), candidate))
        capacity = dict.fromkeys((*tracked[: self.tracked_half_suit_count], *extra_half_suits), self.depth)
        retained: list[Event] = []
        age = 0
        for event in reversed(view.events):
            if not isinstance(event, Asked):
                retained.append(event)
                continue
            half_suit = half_suit_by_card[event.ask.card]
            recent = 1 if self.memory_bias.is_forgotten(half_suit) else self.recent_ask_count
            if age < recent or capacity.get(half_suit, 0) > 0:
                retained.append(event)
            capacity[half_suit] = capacity.get(half_suit, 0) - 1
            age += 1
        return retained[::-1]
