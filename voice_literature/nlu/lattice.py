"""Parse an utterance's hypotheses, and group them by intent. Scores are natural log-likelihoods."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from voice_literature.nlu.classifier.prediction import IntentPrediction, predict_intent
from voice_literature.nlu.grammar import REMARK, get_word_list
from voice_literature.nlu.hypotheses import Hypothesis
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Intent
from voice_literature.nlu.language_model import build_language_model
from voice_literature.nlu.lexicon import MatchCost, PlayerAliases, get_entity_words, get_name_words
from voice_literature.nlu.parser import ParseCandidate, ParseResult, parse_with_templates
from voice_literature.nlu.tenses import is_indistinguishable_from_report, normalize_tenses, restore_articles
from voice_literature.nlu.understanding import get_spoken_vocabulary, has_missing_slot, parse_line

MOVE_KINDS = (IntentKind.ASK, IntentKind.CLAIM, IntentKind.PASS)
LANGUAGE_MODEL_WEIGHT, PARSE_COST_WEIGHT = 0.9, 0.4
PRUNING_MARGIN = 10.0
"""A hypothesis this far below the best is not parsed."""
IMPLAUSIBLE_COMMAND_COST = 4.0
"""The negative log prior of a command that makes no sense in the context."""


class ScoredHypothesis(NamedTuple):
    hypothesis: Hypothesis
    text: str
    score: float
    """The acoustic score plus the weighted language model score."""
    parse: ParseCandidate | None
    """Its parse as a command with no unmatched words."""
    resembles_report: bool = False
    """`parse` is a move that sounds the same as a report of one."""


class Candidate(NamedTuple):
    """All hypotheses that have one intent."""

    best: ScoredHypothesis
    parse: ParseCandidate
    score: float
    """Their summed score, including parse costs."""

    @property
    def intent(self) -> Intent:
        return self.parse.intent


class Lattice(NamedTuple):
    hypotheses: list[ScoredHypothesis]
    """In the recognizer's order, without repeated texts."""
    candidates: list[Candidate]
    """Best first."""


class LatticeParser:
    """Parses speech in one context. `player_aliases` and `wake_word` use the model's vocabulary."""

    def __init__(self, context: Context, player_aliases: PlayerAliases, wake_word: str) -> None:
        self.context = context
        self.names = get_name_words(player_aliases)
        self.entity_words = get_entity_words(player_aliases)
        self.language_model = build_language_model(context.topics, player_aliases, wake_word)
        self.parse_text = lru_cache(maxsize=128)(self._parse_text)
        self._player_aliases = player_aliases
        self._wake_word = wake_word
        self._vocabulary = get_spoken_vocabulary(context.topics).union(self.names, wake_word.split())

    def count_unknown_words(self, text: str) -> int:
        """Return the number of words in `text` that occur in no command."""
        return sum(word not in self._vocabulary for word in text.split())

    def has_entity_word(self, text: str) -> bool:
        """Return whether `text` contains a player's name or part of a card's name."""
        return not self.entity_words.isdisjoint(text.split())

    def is_prefix(self, text: str) -> bool:
        """Return whether `text` is the start of a longer command."""
        cost = self.parse_text(text).prefix_cost
        return cost is not None and cost < MatchCost.UNMATCHED

    def is_remark(self, text: str) -> bool:
        """Return whether the best parse of `text` is a remark, such as a report of a move."""
        best = self.parse_text(text).candidates[:1]
        return any(command.kind == REMARK for candidate in best for command in candidate.commands)

    def is_garbled_command(self, text: str) -> bool:
        """Return whether `text` matches a `garbled_` template: a command with one unrecognized part."""
        context = replace(self.context, topics=tuple(f"garbled_{topic}" for topic in self.context.topics))
        candidates = self._parse_text(text, context).candidates
        return any(candidate.parse_cost.cost <= MatchCost.ANYTHING for candidate in candidates)

    def classify_text(self, text: str) -> IntentPrediction:
        return predict_intent(text.removeprefix(self._wake_word), self.context, self._player_aliases)

    def build_lattice(self, hypotheses: Sequence[Hypothesis]) -> Lattice:
        """Rescore and parse `hypotheses`, which are given best first and are not empty."""
        by_text: dict[str, Hypothesis] = {}
        for hypothesis in map(normalize_tenses, restore_articles(hypotheses)):
            by_text[hypothesis.text] = max(
                by_text.get(hypothesis.text, hypothesis), hypothesis, key=attrgetter("acoustic_score")
            )
        scores = {
            text: hypothesis.acoustic_score - LANGUAGE_MODEL_WEIGHT * self.language_model.compute_cost(text)
            for text, hypothesis in by_text.items()
        }
        min_score = min(next(iter(scores.values())), max(scores.values()) - PRUNING_MARGIN)
        scored = [
            self._parse_hypothesis(by_text[text], score)
            if score >= min_score
            else ScoredHypothesis(by_text[text], text, score, None)
            for text, score in scores.items()
        ]
        return Lattice(scored, self._group_by_intent(scored))

    def _group_by_intent(self, hypotheses: list[ScoredHypothesis]) -> list[Candidate]:
        groups = defaultdict(list)
        for item in hypotheses:
            if item.parse:
                cost = PARSE_COST_WEIGHT * item.parse.parse_cost.cost
                cost += IMPLAUSIBLE_COMMAND_COST * self._is_implausible(item.parse.intent)
                groups[item.parse.intent].append(Candidate(item, item.parse, item.score - cost))
        get_score = attrgetter("score")
        candidates = (
            max(group, key=get_score)._replace(score=sum_log_scores(map(get_score, group))) for group in groups.values()
        )
        return sorted(candidates, key=get_score, reverse=True)

    def _is_implausible(self, intent: Intent) -> bool:
        """Return whether `intent` wakes a game that is awake, or assigns a card that the claim cannot have."""
        context = self.context
        if context.half_suit is None or not intent.placings:
            return intent.kind == IntentKind.START_LISTENING and not context.asleep
        cards = (card for assignment in intent.placings for card in assignment.cards)
        holders = (assignment.player for assignment in intent.placings if assignment.player is not None)
        has_other_half_suit = any(context.deck.half_suit_by_card.get(card) != context.half_suit for card in cards)
        return has_other_half_suit or any((holder - context.seat) % 2 for holder in holders)

    def _parse_hypothesis(self, hypothesis: Hypothesis, score: float) -> ScoredHypothesis:
        text = hypothesis.text
        candidate = next(iter(self.parse_text(text).candidates), None)
        if candidate is None or candidate.parse_cost.unmatched_indices or self.is_remark(text):
            return ScoredHypothesis(hypothesis, text, score, None)
        if candidate.intent.kind in MOVE_KINDS and is_indistinguishable_from_report(text.split(), self.names):
            return ScoredHypothesis(
                hypothesis, text, score, candidate._replace(needs_confirmation=True), resembles_report=True
            )
        return ScoredHypothesis(hypothesis, text, score, candidate)

    def _parse_text(self, text: str, template_context: Context | None = None) -> ParseResult:
        """Parse the part of `text` after the wake word. With `template_context`, use only its templates."""
        if self._wake_word:
            before, separator, text = f" {text} ".partition(f" {self._wake_word} ")
            if not separator or not set(before.split()) <= set(get_word_list("fillers")):
                return ParseResult((), [], None)
            if not text.strip():
                return ParseResult((), [], 0)
        if template_context:
            return parse_with_templates(text, template_context, self._player_aliases, typed=False)
        return parse_line(text, self.context, self._player_aliases, typed=False)


def is_claim_by_pronoun(intent: Intent) -> bool:
    """Return True for "I declare those", which an unfinished "I declare the" resembles."""
    return intent.kind == IntentKind.CLAIM and intent.half_suit is None and not has_missing_slot(intent)


def sum_log_scores(scores: Iterable[float]) -> float:
    """Return the log-sum-exp of `scores`, which is not empty."""
    best, *others = sorted(scores, reverse=True)
    return best + math.log1p(sum(math.exp(score - best) for score in others))
