"""Separate the player's words from another speaker's, by level and language model cost."""

from collections.abc import Callable, Sequence

from voice_literature.audio.asr.parameters import BACKGROUND
from voice_literature.nlu.bigrams import BOUNDARY_TOKEN
from voice_literature.nlu.hypotheses import Hypothesis, RecognizedWord

BigramCostFunction = Callable[[str, str], float]
"""Returns the cost of the second word, given the first."""
_START_WORD = RecognizedWord(BOUNDARY_TOKEN, 0, 0)


class ForegroundWordFilter:
    def __init__(self, levels: Sequence[float], background_db: float, bigram_cost: BigramCostFunction) -> None:
        """`levels` has the level of each frame of the utterance, in decibels."""
        self._levels = levels
        self._background_db = background_db
        self._bigram_cost = bigram_cost

    def select_player_words(self, hypothesis: Hypothesis) -> Hypothesis:
        """Return the player's part of `hypothesis`, by a Viterbi search with one path per last kept word."""
        paths: list[tuple[float, float, tuple[RecognizedWord, ...]]] = [(0.0, 0.0, (_START_WORD,))]
        for word in hypothesis.words:
            relative_db = self._get_word_level(word) - self._background_db
            drop_penalty = BACKGROUND.cost_per_db * max(relative_db + BACKGROUND.drop_threshold_db, 0)
            keep_penalty = BACKGROUND.cost_per_db * max(-relative_db - BACKGROUND.keep_threshold_db, 0)
            keep_path = min(
                (cost + keep_penalty + self._bigram_cost(path[-1].text, word.text), level_penalty, (*path, word))
                for cost, level_penalty, path in paths
            )
            drop_paths = (
                (cost + drop_penalty + BACKGROUND.dropping_cost, level_penalty + drop_penalty, path)
                for cost, level_penalty, path in paths
            )
            paths = [keep_path, *drop_paths]
        _, level_penalty, path = min(
            paths, key=lambda entry: entry[0] + self._bigram_cost(entry[2][-1].text, BOUNDARY_TOKEN)
        )
        return Hypothesis(path[1:], hypothesis.acoustic_score - level_penalty)

    def _get_word_level(self, word: RecognizedWord) -> float:
        levels = sorted(self._levels[word.start_frame : word.end_frame]) or [0.0]
        return levels[len(levels) * BACKGROUND.vowel_percentile // 100]
