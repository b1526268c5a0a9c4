"""Score clauses against keyword rules: keyword evidence minus penalties for unmatched words."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from voice_literature.nlu.free_form.chunking import ChunkedLine
from voice_literature.nlu.free_form.evidence import FILLER_ROLES
from voice_literature.nlu.free_form.keywords import KeywordRule, build_keyword_index, get_command_traits
from voice_literature.nlu.free_form.spotting import TokenSpan
from voice_literature.nlu.free_form.vocabulary import PhraseRole
from voice_literature.nlu.grammar import GrammarCommand
from voice_literature.nlu.grammar_syntax import Pattern, SlotTag
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Intent
from voice_literature.nlu.lexicon import MatchCost
from voice_literature.nlu.slots import build_intent
from voice_literature.nlu.tokenization import get_normalized_words

# Scores are in units of one content word.
FUNCTION_WORD_WEIGHT = 0.5
COMMAND_WORD_BONUS = 0.1
"""Per unmatched word that occurs in another phrasing of the same command."""
OTHER_COMMAND_WORD_PENALTY = 0.4
"""Per unmatched word that occurs only in other commands."""
ROLE_PENALTIES = {
    PhraseRole.CARD: 0.7,
    PhraseRole.HALF_SUIT: 0.7,
    PhraseRole.RANK: 0.7,
    PhraseRole.SUIT: 0.7,
    PhraseRole.JOKER: 0.7,
    PhraseRole.PLAYER: 0.4,
    PhraseRole.HELD_BY: 0.3,
    PhraseRole.I_HOLD: 0.3,
    PhraseRole.HOLDS: 0.3,
    PhraseRole.CLAIM: 0.3,
    PhraseRole.COMMENTARY: 0.3,
    PhraseRole.REMARK: 3.0,
    PhraseRole.UNKNOWN: 1.0,
}
"""Per unmatched word. Other roles cost `NEUTRAL_WORD_PENALTY`, and filler roles cost nothing."""
NEUTRAL_WORD_PENALTY = 0.1
OTHER_CLAUSE_FACTOR = 0.4
"""Scales the penalty of an unknown word that punctuation separates from the keywords."""
MIN_EVIDENCE = 1.0
MIN_TYPED_SCORE, MIN_SPOKEN_SCORE = 0.0, 0.6
DERIVED_RULE_PENALTY = 0.05
HELP_TOPIC_BONUS = 1.0

_GAME_START_KINDS = (IntentKind.NEW_GAME, IntentKind.HOST)
_ALWAYS_PENALIZED_ROLES = (
    PhraseRole.CARD,
    PhraseRole.HALF_SUIT,
    PhraseRole.RANK,
    PhraseRole.SUIT,
    PhraseRole.PLAYER,
    PhraseRole.REMARK,
)
_TOLERATED_ROLES = FILLER_ROLES | {PhraseRole.NEUTRAL, PhraseRole.REQUEST, PhraseRole.WEAK_REQUEST, PhraseRole.HEDGE}
"""Roles that may remain unmatched in a state-changing command."""


class ClauseMatch(NamedTuple):
    intent: Intent
    commands: tuple[GrammarCommand, ...]
    score: float
    penalty: float = 0.0
    """Total penalty for unmatched words."""
    needs_confirmation: bool = False


class KeywordMatcher:
    """Matches the clauses of one line against the active commands."""

    def __init__(self, line: ChunkedLine, context: Context) -> None:
        self._line, self._context = line, context
        self._index = build_keyword_index(context.topics)
        self._spans = self._index.spotter.find_spans(line.senses)
        for spans in self._spans.values():
            spans.sort(key=lambda span: (span.start - span.end, span.cost, span.start))
        self._roles = [chunk.role for chunk in line.chunks for _ in range(chunk.start, chunk.end)]
        function_words = get_normalized_words("low_weight_words", "stop_words")
        self._word_weights = [FUNCTION_WORD_WEIGHT if word in function_words else 1.0 for word in line.words]
        self._rules = [
            rule
            for first in self._spans
            for rule in self._index.rules_by_first_part.get(first, ())
            if all(part in self._spans for part in rule.parts)
        ]

    def find_best_match(self, start: int, end: int) -> ClauseMatch | None:
        """Return the best match for tokens `start` to `end`. The earlier topic wins a tie."""
        clause = frozenset(range(start, end)) - self._line.replaced_indices
        matches = [match for rule in self._rules if (match := self._match_rule(rule, clause))]
        best = max((*matches, *self._match_game_starts(clause)), key=self._get_sort_key, default=None)
        if best is None or best.intent != Intent(IntentKind.HELP):
            return best
        topic_matches = (
            match
            for match in matches
            if match.intent.kind == IntentKind.HELP and match.intent.option
            if match.score + HELP_TOPIC_BONUS >= best.score
        )
        return max(topic_matches, key=self._get_sort_key, default=best)

    def _get_sort_key(self, match: ClauseMatch) -> tuple[float, int, int]:
        command = match.commands[0]
        return (round(match.score, 2), -self._context.topics.index(command.topic), -command.file_index)

    def _match_game_starts(self, clause: frozenset[int]) -> Iterator[ClauseMatch]:
        """Yield matches for a new game and a setting with no separator: "let's play Canadian Fish"."""
        chained = [rule for rule in self._rules if rule.command.chain]
        for rule in (rule for rule in chained if rule.command.kind in _GAME_START_KINDS):
            unmatched_indices = set(clause)
            if not all(next(self._consume_spans(part, unmatched_indices), None) for part in rule.parts):
                continue
            opener = self._match_rule(rule, clause - unmatched_indices)
            settings = (rule for rule in chained if rule.command.kind == IntentKind.SET)
            for setting in (self._match_rule(other, frozenset(unmatched_indices), rule.command) for other in settings):
                if opener and setting:
                    yield setting._replace(
                        intent=replace(opener.intent, then=setting.intent),
                        commands=opener.commands + setting.commands,
                        score=opener.score + setting.score,
                        needs_confirmation=opener.needs_confirmation or setting.needs_confirmation,
                    )

    def _match_rule(
        self, rule: KeywordRule, clause: frozenset[int], *other_commands: GrammarCommand
    ) -> ClauseMatch | None:
        """Score `rule` against `clause`. The words of `other_commands` are not penalized."""
        command, unmatched_indices, spans = rule.command, set(clause), []
        for part in rule.parts:
            if (span := next(self._consume_spans(part, unmatched_indices), None)) is None:
                return None
            spans.append(span)
        evidence = sum(map(self._score_span, spans))
        if evidence < MIN_EVIDENCE - self._sum_fuzzy_costs(spans):
            return None
        evidence += FUNCTION_WORD_WEIGHT * self._add_slots(command, spans, unmatched_indices)
        traits = get_command_traits(command)
        words = traits.words.union(*(get_command_traits(other).words for other in other_commands))
        command_word_indices = {index for index in unmatched_indices if self._is_command_word(index, words)}
        penalty = sum(self._compute_penalty(index, spans) for index in unmatched_indices - command_word_indices)
        score = (
            evidence + COMMAND_WORD_BONUS * len(command_word_indices) - penalty - DERIVED_RULE_PENALTY * rule.is_derived
        )
        if score < (MIN_TYPED_SCORE if self._line.typed else MIN_SPOKEN_SCORE):
            return None
        needs_confirmation = (
            False
            if traits.is_harmless
            else self._needs_confirmation(rule, spans, unmatched_indices - command_word_indices)
        )
        tags = [tag for span in sorted(spans, key=lambda s: s.start) for tag in span.tags]
        intent = build_intent((*tags, command), self._context)
        if intent is None or needs_confirmation is None:
            return None
        return ClauseMatch(intent, (command,), score, penalty, needs_confirmation)

    def _consume_spans(self, phrase: Pattern, unmatched_indices: set[int]) -> Iterator[TokenSpan]:
        for span in self._spans.get(phrase, ()):
            if unmatched_indices.issuperset(span.indices):
                unmatched_indices.difference_update(span.indices)
                yield span

    def _add_slots(self, command: GrammarCommand, spans: list[TokenSpan], unmatched_indices: set[int]) -> int:
        """Fill the optional slots of `command`, longest span first. Return the number filled."""
        slot_spans = [span for slot in get_command_traits(command).slots for span in self._spans.get(slot, ())]
        initial_count = len(spans)
        for span in sorted(slot_spans, key=lambda span: (span.start - span.end, span.cost)):
            filled_fields = {field for used_span in spans for field in _get_tagged_fields(used_span)} - {"words"}
            if unmatched_indices.issuperset(span.indices) and filled_fields.isdisjoint(_get_tagged_fields(span)):
                unmatched_indices.difference_update(span.indices)
                spans.append(span)
        return len(spans) - initial_count

    def _score_span(self, span: TokenSpan) -> float:
        weight = sum(self._word_weights[span.start : span.end])
        return max(weight, bool(span.tags)) - self._sum_fuzzy_costs([span])

    @staticmethod
    def _sum_fuzzy_costs(spans: list[TokenSpan]) -> float:
        return sum(span.cost for span in spans) / MatchCost.UNMATCHED

    def _is_command_word(self, index: int, words: frozenset[str]) -> bool:
        return self._line.words[index] in words and self._roles[index] not in _ALWAYS_PENALIZED_ROLES

    def _compute_penalty(self, index: int, spans: list[TokenSpan]) -> float:
        role = self._roles[index]
        if role is not PhraseRole.UNKNOWN:
            return 0.0 if role in FILLER_ROLES else ROLE_PENALTIES.get(role, NEUTRAL_WORD_PENALTY)
        weight = OTHER_COMMAND_WORD_PENALTY if self._line.words[index] in self._index.words else ROLE_PENALTIES[role]
        return weight * (OTHER_CLAUSE_FACTOR if self._is_isolated(index, spans) else 1.0)

    def _is_isolated(self, index: int, spans: list[TokenSpan]) -> bool:
        return all(
            not self._line.punctuation_indices.isdisjoint(range(min(index + 1, span.end), max(index, span.start) + 1))
            for span in spans
        )

    def _needs_confirmation(
        self, rule: KeywordRule, spans: list[TokenSpan], unmatched_indices: set[int]
    ) -> bool | None:
        """Return whether a state-changing command needs confirmation, or None to reject the match."""
        unexpected_indices = [index for index in unmatched_indices if self._roles[index] not in _TOLERATED_ROLES]
        if len(unexpected_indices) > 1 or any(
            self._roles[index] is not PhraseRole.UNKNOWN for index in unexpected_indices
        ):
            return None
        if unexpected_indices and not self._line.typed:
            return None
        if not rule.command.irreversible:
            return bool(unexpected_indices)
        roles = {self._roles[index] for index in unmatched_indices}
        is_fuzzy_match = any(span.cost >= MatchCost.TYPO for span in spans)
        return (
            bool(unexpected_indices)
            or is_fuzzy_match
            or PhraseRole.HEDGE in roles
            or (rule.is_derived and not roles <= FILLER_ROLES)
        )


def _get_tagged_fields(span: TokenSpan) -> set[str]:
    return {tag.field for tag in span.tags if isinstance(tag, SlotTag)}
