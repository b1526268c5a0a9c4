"""Searches simulated deals for a question of a given kind and difficulty."""

from collections.abc import Iterator, Mapping
from random import Random

from voice_literature.practice.drills import observer_questions, player_questions
from voice_literature.practice.drills.ask_sequences import PLAYER_COUNT, AskSequence, DealTrace, list_sequences
from voice_literature.practice.drills.difficulty import DrillDifficulty, DrillKind
from voice_literature.practice.drills.questions import (
    DrillQuestion,
    QuestionForm,
    QuestionSource,
    create_drill_snapshot,
)

FORM_WEIGHTS: Mapping[DrillKind, Mapping[QuestionForm, int]] = {
    DrillKind.RECALL: {
        observer_questions.generate_transfer_questions: 4,
        observer_questions.generate_undecidable_questions: 1,
    },
    DrillKind.INFERENCE: {
        observer_questions.generate_exclusion_questions: 3,
        observer_questions.generate_half_suit_questions: 3,
        observer_questions.generate_retention_questions: 2,
        observer_questions.generate_elimination_questions: 2,
    },
    DrillKind.COUNTING: {observer_questions.generate_count_questions: 1},
    DrillKind.CLAIMING: {
        player_questions.generate_shared_claim_questions: 3,
        player_questions.generate_claim_questions: 1,
    },
    DrillKind.HAND: {player_questions.generate_hand_questions: 1},
}
"""Relative frequency with which each question form is tried first."""
SEATED_KINDS = (DrillKind.CLAIMING, DrillKind.HAND)


class QuestionGenerator:
    """Generates each question from the next of `traces`. `names` holds the listener's and six others."""

    def __init__(self, names: tuple[str, ...], traces: Iterator[DealTrace], rng: Random) -> None:
        self._names = names
        self._traces = traces
        self._rng = rng

    def generate_question(self, kind: DrillKind, difficulty: DrillDifficulty) -> DrillQuestion:
        while True:
            sequences = self._rank_sequences(next(self._traces), difficulty)
            for form in self._shuffle_forms(kind):
                for source in self._iter_sources(sequences, kind, difficulty):
                    if question := next(form(source), None):
                        return question

    def _rank_sequences(self, trace: DealTrace, difficulty: DrillDifficulty) -> list[AskSequence]:
        """List the sequences of `trace`, those closest to the target half-suit count first."""
        sequences = list_sequences(trace, difficulty.ask_count)
        self._rng.shuffle(sequences)
        return sorted(sequences, key=lambda s: abs(len(s.half_suits) - difficulty.tracked_count))

    def _shuffle_forms(self, kind: DrillKind) -> list[QuestionForm]:
        weights = FORM_WEIGHTS[kind]
        return sorted(weights, key=lambda form: self._rng.expovariate(weights[form]))

    def _iter_sources(
        self, sequences: list[AskSequence], kind: DrillKind, difficulty: DrillDifficulty
    ) -> Iterator[QuestionSource]:
        is_seated = kind in SEATED_KINDS
        for sequence in sequences:
            for seat in self._rng.sample(range(PLAYER_COUNT), PLAYER_COUNT if is_seated else 1):
                rotated_sequence = sequence.rotate_seats(seat)
                snapshot = create_drill_snapshot(self._names, rotated_sequence, seated=is_seated)
                yield QuestionSource(rotated_sequence, snapshot, difficulty.tracked_count, self._rng)
