"""The recognizer's output for one utterance. Positions are in 10 ms frames."""

from collections.abc import Iterable
from typing import NamedTuple


class RecognizedWord(NamedTuple):
    text: str
    start_frame: int
    end_frame: int
    confidence: float = 1.0
    """Its posterior probability in the recognizer's lattice."""


class Hypothesis(NamedTuple):
    words: tuple[RecognizedWord, ...]
    acoustic_score: float
    """Natural log-likelihood of the audio, excluding the language model."""

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    def replace_words(self, words: Iterable[RecognizedWord]) -> Hypothesis:
        return self._replace(words=tuple(words))


class AcousticEvidence(NamedTuple):
    """Measurements of an utterance that do not depend on its words."""

    snr_db: float = 40.0
    """The peak level above the noise floor, or above the background speech."""
    loud_frames: frozenset[int] = frozenset()
    """The frames near the peak level, which the words should cover."""
    speech_probability: float | None = None
    """The speech classifier's mean output over the active frames, or None if there is no classifier."""
    has_background_speech: bool = False
    """The utterance is louder than another speaker's ongoing speech."""
    continues_background_speech: bool = False
    """It follows rejected speech at the same level, or is much quieter than the player's last command."""
    has_false_start: bool = False
    """The words before a long pause were removed from the hypotheses."""
    has_alternatives: bool = True
    """False if the recognizer gives only its best hypothesis."""
