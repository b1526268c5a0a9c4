"""Card probabilities with bounded computation time."""

from collections.abc import Mapping
from math import prod

from voice_literature.bots.beliefs import CardBeliefs
from voice_literature.rules.cards import Card
from voice_literature.rules.moves import Seat


class BoundedBeliefs(CardBeliefs):
    """Estimates probabilities when exact counting would exceed `max_states`.

    Certainty and impossibility remain exact.
    """

    def __init__(self, beliefs: CardBeliefs, max_states: int = 0) -> None:
        super().__init__(beliefs.board, beliefs.layout)
        self._max_states = max_states

    @property
    def is_exact(self) -> bool:
        return prod(capacity + 1 for capacity in self.layout.free_slots) <= self._max_states

    def apply_assumption(self, holders: Mapping[Card, Seat]) -> BoundedBeliefs | None:
        conditioned_beliefs = super().apply_assumption(holders)
        return BoundedBeliefs(conditioned_beliefs, self._max_states) if conditioned_beliefs else None
