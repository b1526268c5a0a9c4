"""Suggest the example commands most similar to a rejected line."""

from collections import Counter
from dataclasses import replace
from functools import lru_cache

from rapidfuzz import fuzz

from voice_literature.nlu.free_form.chunking import ChunkedLine, split_into_chunks
from voice_literature.nlu.free_form.evidence import filter_by_role
from voice_literature.nlu.free_form.vocabulary import PhraseRole, get_synonyms
from voice_literature.nlu.grammar import GrammarCommand, list_commands
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context
from voice_literature.nlu.lexicon import build_player_aliases
from voice_literature.nlu.phrasings import get_pattern_words
from voice_literature.nlu.tokenization import get_normalized_words, normalize_word, split_words
from voice_literature.rules.moves import Seat
from voice_literature.rules.names import DEFAULT_NAMES

MAX_SUGGESTIONS = 3
MAX_TEXT_LENGTH = 120
MIN_WORD_SIMILARITY = 78
"""Out of 100. A word this similar to an example's word counts as its misspelling."""
FUNCTION_WORD_WEIGHT = 0.2
MIN_SCORE = 0.3
MIN_FRACTION_OF_BEST = 0.5

_MOVE_KIND_BY_ROLE = {
    PhraseRole.PLAYER: IntentKind.ASK,
    PhraseRole.CARD: IntentKind.ASK,
    PhraseRole.HALF_SUIT: IntentKind.CLAIM,
}


def suggest_commands(text: str, context: Context) -> tuple[str, ...]:
    """Return examples of active commands that share words with `text`, most similar first.

    Each uses the player, card or half-suit from `text` instead of the example's.
    """
    line = split_into_chunks(text, build_player_aliases(context.names), typed=True)
    ignored_roles = (PhraseRole.PLAYER, PhraseRole.POLITENESS, PhraseRole.HEDGE, PhraseRole.COMMENTARY)
    words = {w for c in line.chunks if c.role not in ignored_roles for w in line.get_words(c)}
    implied_kinds = {_MOVE_KIND_BY_ROLE.get(chunk.role) for chunk in line.chunks}
    vocabularies, command_counts = _build_vocabularies(context.topics)

    def score_word(word: str, command: GrammarCommand) -> float:
        """Weight `word` by inverse command frequency, or 1 if the example contains it."""
        if word in vocabularies[command]:
            return 1.0 if word in split_words(command.example) else 1 / command_counts[word]
        is_possible_typo = word not in command_counts and len(word) > 3
        return is_possible_typo * _has_similar_word(command.example, word) / 2

    def score_command(command: GrammarCommand) -> float:
        function_words = words & get_normalized_words("low_weight_words", "stop_words")
        content_words, is_implied = words - function_words, command.kind in implied_kinds
        # A synonym alone is too weak a sign: a newcomer takes any suggestion as an instruction.
        if not (is_implied or any(_has_similar_word(command.example, word) for word in content_words)):
            return 0.0
        total = is_implied + sum(score_word(word, command) for word in content_words)
        return total and total + FUNCTION_WORD_WEIGHT * sum(score_word(word, command) for word in function_words)

    scores = {command: score_command(command) for command in vocabularies}
    min_score = max(MIN_SCORE, MIN_FRACTION_OF_BEST * max(scores.values(), default=0))
    ranked_commands = sorted((c for c in scores if scores[c] >= min_score), key=lambda command: -scores[command])
    phrases = dict.fromkeys(_adapt_example(command.example, line, context) for command in ranked_commands)
    return tuple(phrases)[:MAX_SUGGESTIONS]


def suggest_answers(text: str, context: Context) -> tuple[str, ...]:
    """Like `suggest_commands`, for an open question. Only one whose answers are commands, as in a menu, has any."""
    topic = next((topic for topic in context.topics if topic != "choice"), None)
    return suggest_commands(text[:MAX_TEXT_LENGTH], replace(context, topics=(topic,))) if topic == "menu" else ()


def _has_similar_word(example: str, word: str) -> bool:
    return any(fuzz.ratio(word, other) >= MIN_WORD_SIMILARITY for other in split_words(example))


@lru_cache(maxsize=16)
def _build_vocabularies(topics: tuple[str, ...]) -> tuple[dict[GrammarCommand, set[str]], Counter[str]]:
    """Return the vocabulary of each command with an example, and each word's command count."""
    vocabularies = {
        command: {
            normalize_word(other)
            for pattern in (*command.templates, *(part for cue in command.keyword_rules for part in cue))
            for word in get_pattern_words(pattern, typed=False)
            for other in get_synonyms(word)
        }
        for command in list_commands(topics)
        if command.example
    }
    return vocabularies, Counter(word for words in vocabularies.values() for word in words)


def _adapt_example(example: str, line: ChunkedLine, context: Context) -> str:
    example_line = split_into_chunks(example, (), typed=False)
    for role in (PhraseRole.CARD, PhraseRole.HALF_SUIT):
        for old, new in zip(filter_by_role(example_line.chunks, role), filter_by_role(line.chunks, role), strict=False):
            example = example.replace(" ".join(example_line.get_words(old)), " ".join(line.get_words(new)))
    named_seats = [int(chunk.get_value("player") or 0) for chunk in filter_by_role(line.chunks, PhraseRole.PLAYER)]
    replacements = _map_example_names(named_seats, context)
    words = (word.partition(",") for word in example.split())
    return " ".join(replacements.get(word, word) + comma for word, comma, _ in words)


def _map_example_names(named_seats: list[Seat], context: Context) -> dict[str, str]:
    """Map the default opponent and teammate names in the examples to players in `context`."""
    replacements = {}
    for distance, name in enumerate(DEFAULT_NAMES[:2], 1) if context.names else ():
        default_seat = (context.seat + distance) % len(context.names)
        team_seats = (seat for seat in named_seats if seat % 2 == default_seat % 2)
        replacements[name] = context.names[next(team_seats, default_seat)]
    return replacements
