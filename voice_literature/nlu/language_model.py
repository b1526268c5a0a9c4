"""The bigram language model and the recognizer's phrase list for a context."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from voice_literature.nlu.bigrams import BOUNDARY_TOKEN, BigramCounts, list_bigrams
from voice_literature.nlu.classifier.prediction import list_classifier_phrases
from voice_literature.nlu.conversation_model import PLAYER_TOKEN, compute_conversation_cost
from voice_literature.nlu.free_form.fragments import build_free_form_phrases
from voice_literature.nlu.grammar import (
    GrammarCommand,
    get_topic_commands,
    get_word_list,
    get_word_table,
    list_slot_values,
)
from voice_literature.nlu.lexicon import PlayerAliases, format_seat_aliases, get_name_words
from voice_literature.nlu.phrasings import PhraseSampler, get_pattern_words, get_vocabulary

UNKNOWN_TOKEN = "[unk]"
SAMPLES_PER_WORD = 1.25
"""A command with a larger vocabulary has more phrasings, so it needs more samples."""
MIN_SAMPLES = 6
SAMPLES_PER_WEIGHT = 80
NAMES_PER_SEAT_NUMBER = 6
FILLER_INTERVAL = 19
COMMON_GARBAGE_WEIGHT = 64
GARBAGE_WEIGHT = 8
MIN_WORD_COUNT = 4
"""Of a command's word. With fewer, the search would prefer any garbage word that sounds like it."""
BACKGROUND_END_COST, BACKGROUND_WORD_COST = 2.0, 8.5
"""The maximum costs of a bigram in the grammar's own model."""
CONVERSATION_WEIGHT = 0.25
"""The conversation model's share of the mixture that rescores hypotheses."""
MAX_EXAMPLE_COST = 5.0
"""The game teaches each command's `example`, so players say it far more often than its share of the samples."""
MAX_FOLLOW_UP_COST = 8.0
"""Of "and the seven", which no template produces."""


class LanguageModel:
    """Costs are negative natural log probabilities."""

    def __init__(
        self, phrases: list[str], rare_words: list[str], max_costs: Mapping[str, float], name_words: Collection[str]
    ) -> None:
        """`max_costs` bounds the costs of whole phrases that are more frequent in play than in `phrases`."""
        self._name_words = name_words
        self._max_costs = max_costs
        self._phrases = phrases
        self._rare_words = rare_words
        self._bigrams = BigramCounts(phrases)

    def get_command_phrases(self) -> list[str]:
        return self._phrases

    def build_recognizer_phrases(self) -> list[str]:
        """Return the command phrases plus garbage words, each its own phrase so it adds no bigram."""
        counts = Counter(" ".join(self._phrases).split())
        target_counts = Counter(dict.fromkeys((*self._rare_words, *counts), MIN_WORD_COUNT))
        target_counts |= Counter(get_word_list("garbage_words") * GARBAGE_WEIGHT)
        target_counts |= Counter(get_word_list("common_garbage_words") * COMMON_GARBAGE_WEIGHT)
        return [*self._phrases, *(target_counts - counts).elements()]

    def compute_cost(self, text: str) -> float:
        """Return the cost of `text` in a mixture of the grammar's bigrams and those of conversation."""
        cost = -sum(
            math.log(
                (1 - CONVERSATION_WEIGHT) * self._bigrams.get_bigram_probability(*pair)
                + CONVERSATION_WEIGHT * math.exp(-self.compute_conversation_cost(*pair))
            )
            for pair in list_bigrams(text)
        )
        return min(cost, self._max_costs.get(text, cost))

    def compute_conversation_cost(self, previous_word: str, word: str) -> float:
        tokens = (PLAYER_TOKEN if item in self._name_words else item for item in (previous_word, word))
        return compute_conversation_cost(*tokens)

    def compute_grammar_cost(self, previous_word: str, word: str) -> float:
        background_cost = BACKGROUND_END_COST if word == BOUNDARY_TOKEN else BACKGROUND_WORD_COST
        probability = self._bigrams.get_bigram_probability(previous_word, word)
        return min(-math.log(probability), background_cost) if probability else background_cost


@lru_cache(maxsize=4)
def build_language_model(topics: tuple[str, ...], player_aliases: PlayerAliases, wake_word: str) -> LanguageModel:
    """Build a model with uniform card and name priors, so an illegal ask is never recognized as a legal one."""
    samples = [sample for topic in topics for sample in _sample_topic_phrases(topic, player_aliases)]
    phrases = [phrase for _, phrase in samples]
    openers, closers = get_word_list("openers"), get_word_list("closers")
    for sample_index, index in enumerate(range(0, len(phrases) - 1, FILLER_INTERVAL)):
        phrases[index] = f"{openers[sample_index % len(openers)]} {phrases[index]}"
        phrases[index + 1] = f"{phrases[index + 1]} {closers[sample_index % len(closers)]}"
    if wake_word:
        phrases = [f"{wake_word} {phrase}" for phrase in phrases]
    phrases += build_free_form_phrases(topics) + list_classifier_phrases(topics, player_aliases)
    name_words = get_name_words(player_aliases)
    seat_aliases = (phrase for seat in range(len(player_aliases)) for phrase in format_seat_aliases(seat))
    # Words absent from every sample keep a small nonzero probability.
    all_words = {*get_vocabulary(topics), *name_words, *" ".join(seat_aliases).split()}
    return LanguageModel(phrases, sorted(all_words), _build_max_costs(command for command, _ in samples), name_words)


def _build_max_costs(commands: Iterable[GrammarCommand]) -> dict[str, float]:
    """Bound only short examples: a longer one is no more probable than its paraphrases, and may name a card."""
    examples = (command.example.lower() for command in commands if 0 < len(command.example.split()) <= 2)
    follow_ups = (
        f"{opener} {rank}" for opener in get_word_table("follow_ups")["openers"] for rank in list_slot_values("rank")
    )
    return dict.fromkeys(follow_ups, MAX_FOLLOW_UP_COST) | dict.fromkeys(examples, MAX_EXAMPLE_COST)


@lru_cache(maxsize=64)
def _sample_topic_phrases(topic: str, player_aliases: PlayerAliases) -> list[tuple[GrammarCommand, str]]:
    players = [
        phrases[sample_index % len(phrases)]
        for sample_index in range(NAMES_PER_SEAT_NUMBER)
        for phrases in player_aliases
        if phrases
    ]
    players += [format_seat_aliases(seat)[seat % 2] for seat in range(1, len(player_aliases))]
    sampler = PhraseSampler(players)
    samples = (
        (command, sampler.sample_phrase(command.templates[sample_index % len(command.templates)]))
        for command in get_topic_commands(topic)
        if command.templates
        for sample_index in range(_compute_sample_count(command))
    )
    return [(command, phrase) for command, phrase in samples if phrase]


def _compute_sample_count(command: GrammarCommand) -> int:
    words = {word for pattern in command.templates for word in get_pattern_words(pattern, typed=False)}
    base_count = max(MIN_SAMPLES, round(SAMPLES_PER_WORD * len(words)))
    return base_count + SAMPLES_PER_WEIGHT * (command.weight - 1)
