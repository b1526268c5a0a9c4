"""Candidate asks and their heuristic scores."""

from copy import copy
from dataclasses import dataclass, replace
from random import Random

import numpy as np
from numpy.typing import NDArray

from voice_literature.arrays import FloatArray, IndexArray
from voice_literature.bots.analysis import OPPONENTS, TEAM, PositionAnalysis, build_feature_array
from voice_literature.bots.bitsets import HALF_SUIT_SIZE
from voice_literature.rules.cards import Deck
from voice_literature.rules.moves import Ask, Seat

MAX_IDLE_MISSES = 2
"""After this many uninformative misses, an ask must be able to hit or be informative."""


@dataclass(frozen=True, slots=True)
class HeuristicWeights:
    """Weights of the terms added to an ask's hit probability."""

    team_share: float = 0.0
    """Per card of the half-suit that the team is expected to hold."""
    disclosure: float = 0.0
    """For a half-suit in which the asker is not yet publicly known to hold a card."""
    miss_risk: float = 0.0
    """Per card that the target could take after a miss."""


class AskCandidates:
    """The candidate asks of every position in an analysis, as parallel arrays in position order.

    Of indistinguishable cards in a half-suit, only the first is listed.
    """

    def __init__(self, analysis: PositionAnalysis, *, exhaustive: bool = False) -> None:
        """With `exhaustive`, list every ask for a card that the asker lacks."""
        self.analysis = analysis
        hand = analysis.own.held[0]
        has_cards = analysis.counts[OPPONENTS, None, None] > 0
        legal = (hand < hand.max(1, keepdims=True)) & has_cards
        self._can_hit = (analysis.own.held + analysis.own.possible)[OPPONENTS] > 0
        useful = legal & (self._can_hit | (analysis.informative_cards > 0))
        allows_idle_ask = (analysis.idle_misses < MAX_IDLE_MISSES) | ~useful.any((0, 1, 2))
        self._representatives = _find_representatives(analysis)
        allowed = (useful | legal & allows_idle_ask) & (self._representatives == np.arange(HALF_SUIT_SIZE)[:, None])
        listed = (legal if exhaustive else allowed).transpose(3, 0, 1, 2)
        self._set_candidates(*np.unravel_index(np.flatnonzero(listed), listed.shape))

    def select_candidates(self, selector: NDArray[np.bool_] | IndexArray) -> AskCandidates:
        """Return the candidates that the mask or the indices in `selector` pick."""
        subset = copy(self)
        subset._set_candidates(*(item[selector] for item in (self.position, self.opponent, self.half_suit, self.card)))
        return subset

    def _set_candidates(self, *indices: IndexArray) -> None:
        analysis = self.analysis
        self.position, self.opponent, self.half_suit, self.card = indices
        self.indices = (self.opponent, self.half_suit, self.card, self.position)
        self.hit_probability: FloatArray = analysis.probabilities[OPPONENTS][self.indices]
        self.can_hit = self._can_hit[self.indices]
        self.is_informative = analysis.informative_cards[self.indices] > 0
        self.is_idle: NDArray[np.bool_] = ~(self.can_hit | self.is_informative)
        self.is_public_miss = (analysis.public.held + analysis.public.possible)[OPPONENTS][self.indices] == 0
        """Whether a spectator knows that the ask will miss."""

    def create_ask(self, index: int, seat: Seat, deck: Deck, rng: Random) -> Ask:
        """Build candidate `index`, drawing among equivalent cards so that the rank signals nothing."""
        half_suit_index, representative = int(self.half_suit[index]), int(self.card[index])
        representatives = self._representatives[half_suit_index, :, self.position[index]].tolist()
        equivalent_cards = [card for card in range(HALF_SUIT_SIZE) if representatives[card] == representative]
        card = deck.cards[half_suit_index * HALF_SUIT_SIZE + rng.choice(equivalent_cards)]
        return replace(self.get_ask(index, seat, deck), card=card)

    def get_ask(self, index: int, seat: Seat, deck: Deck) -> Ask:
        card = deck.cards[self.half_suit[index] * HALF_SUIT_SIZE + self.card[index]]
        return Ask(seat, card, (seat + 1 + 2 * int(self.opponent[index])) % len(self.analysis.counts))

    def sample_equivalent_cards(self, indices: IndexArray, rng: np.random.Generator) -> IndexArray:
        """Draw a card index within the half-suit for each of the candidates at `indices`, as `create_ask` does."""
        representatives = self._representatives[self.half_suit[indices], :, self.position[indices]]
        is_equivalent = representatives == self.card[indices, None]
        cards: IndexArray = (is_equivalent + rng.random(is_equivalent.shape)).argmax(1)
        return cards

    def compute_terms(self) -> FloatArray:
        """Return the three terms that `HeuristicWeights` multiplies."""
        analysis, half_suit_indices = self.analysis, (self.half_suit, self.position)
        capturable_cards = analysis.threats[0][OPPONENTS].sum(1)
        return build_feature_array(
            share=analysis.probabilities[TEAM].sum((0, 2))[half_suit_indices],
            opening=1 - analysis.known_presence[0][half_suit_indices],
            danger=(1 - self.hit_probability) * capturable_cards[self.opponent, self.position],
        )

    def compute_heuristic_scores(self, heuristic: HeuristicWeights) -> FloatArray:
        """Score the asks so that any that can hit outranks any that is only informative."""
        weights = np.array([heuristic.team_share, heuristic.disclosure, heuristic.miss_risk], np.float32)
        scores: FloatArray = self.hit_probability + weights @ self.compute_terms() + self.compute_priority()
        return scores

    def compute_priority(self) -> FloatArray:
        """Return 20 for an ask that can hit, 10 for one that is only informative, else 0."""
        return np.where(self.can_hit, 20, 10 * self.is_informative).astype(np.float32)


def _find_representatives(analysis: PositionAnalysis) -> IndexArray:
    """Return, for each card, the index of the first indistinguishable card in its half-suit."""
    # Each of the binary features gets its own bits, so that one comparison covers them all.
    flags = np.concatenate([analysis.public.possible + 2 * analysis.public.held, analysis.informative_cards])
    code = (flags * 4.0 ** np.arange(len(flags))[:, None, None, None]).sum(0)
    probabilities = analysis.probabilities
    is_same = (probabilities[:, :, None] == probabilities[:, :, :, None]).all(0) & (code[:, None] == code[:, :, None])
    first: IndexArray = is_same.argmax(1)
    return first
