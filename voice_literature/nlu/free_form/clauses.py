"""Parse a line as one request, a sequence of requests, or a false start and a request."""

from dataclasses import replace
from functools import cache

from voice_literature.nlu.free_form.asks import parse_ask
from voice_literature.nlu.free_form.chunking import ChunkedLine
from voice_literature.nlu.free_form.claims import parse_claim, parse_claim_answer
from voice_literature.nlu.free_form.evidence import FILLER_ROLES, filter_by_role
from voice_literature.nlu.free_form.matching import ClauseMatch, KeywordMatcher
from voice_literature.nlu.free_form.vocabulary import PhraseRole
from voice_literature.nlu.grammar import GrammarCommand, get_word_list, list_commands
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Intent

MAX_SPLIT_POINTS = 8
"""Maximum number of clause boundaries tried, which bounds the work per line."""
MOVE_SCORE = 3.0
SPLIT_PENALTY = 0.6
NEUTRAL_WORD_MOVE_PENALTY = 0.4
"""Per neutral word in a spoken move. Background speech misrecognized as a move usually has some."""
QUESTION_KINDS = (
    *(IntentKind.HAND, IntentKind.COUNTS, IntentKind.SCORE, IntentKind.TURN),
    *(IntentKind.LAST_QUESTION, IntentKind.HISTORY),
)
"""The common in-game questions, which may share an utterance with a move or a pause."""

_MOVE_PARSERS = {IntentKind.PLACE: parse_claim_answer, IntentKind.ASK: parse_ask, IntentKind.CLAIM: parse_claim}
_RETRACTION_KINDS = (IntentKind.NO, IntentKind.CANCEL, IntentKind.WAIT, IntentKind.STOP)
_COMMENTARY_ROLES = frozenset({PhraseRole.COMMENTARY, PhraseRole.REMARK, PhraseRole.HEDGE, PhraseRole.UNKNOWN})


def parse_free_form(line: ChunkedLine, context: Context) -> ClauseMatch | None:
    return _ClauseParser(line, context).parse_suffix(0) if line.words else None


class _ClauseParser:
    def __init__(self, line: ChunkedLine, context: Context) -> None:
        self._line, self._context = line, context
        self._matcher: KeywordMatcher | None = None
        self._cache: dict[int, ClauseMatch | None] = {}
        self._split_indices = sorted(_find_split_points(line))[:MAX_SPLIT_POINTS]

    def parse_suffix(self, start: int) -> ClauseMatch | None:
        """Return the best match for the tokens from index `start` to the end of the line."""
        if start not in self._cache:
            single_clause = self._parse_clause(start, len(self._line.words))
            is_confident_move = (
                single_clause and single_clause.intent.kind in _MOVE_PARSERS and not single_clause.needs_confirmation
            )
            split_indices = (
                () if is_confident_move else (split_index for split_index in self._split_indices if split_index > start)
            )
            matches = filter(
                None, (single_clause, *(self._parse_split(start, split_index) for split_index in split_indices))
            )
            self._cache[start] = max(matches, key=lambda option: option.score, default=None)
        return self._cache[start]

    def _parse_clause(self, start: int, end: int) -> ClauseMatch | None:
        chunks, uncertain_match = self._line.get_chunks_between(start, end), None
        for kind, command in _get_move_commands(self._context.topics).items():
            if move := _MOVE_PARSERS[kind](self._line, chunks, self._context):
                unknown_count = sum(chunk.role is PhraseRole.UNKNOWN for chunk in chunks)
                needs_confirmation = move.needs_confirmation or any(chunk.is_ambiguous for chunk in chunks)
                score = MOVE_SCORE - unknown_count - needs_confirmation
                neutral_count = 0 if self._line.typed else len(filter_by_role(chunks, PhraseRole.NEUTRAL))
                penalty = unknown_count + NEUTRAL_WORD_MOVE_PENALTY * neutral_count
                match = ClauseMatch(move.intent, (command,), score, penalty, needs_confirmation)
                if not needs_confirmation:
                    return match
                uncertain_match = uncertain_match or match
        self._matcher = self._matcher or KeywordMatcher(self._line, self._context)
        matches = filter(None, (uncertain_match, self._matcher.find_best_match(start, end)))
        return max(matches, key=lambda option: option.score, default=None)

    def _parse_split(self, start: int, split_index: int) -> ClauseMatch | None:
        first_chunks = self._line.get_chunks_between(start, split_index)
        second = self.parse_suffix(split_index)
        if second is None or not first_chunks:
            return None
        roles = [chunk.role for chunk in first_chunks]
        # "What if I pass and claim low hearts" must not end in a claim.
        is_hedged = second.commands[0].irreversible and not _COMMENTARY_ROLES.isdisjoint(roles)
        if roles[-1] in (PhraseRole.CORRECTION, PhraseRole.APOLOGY) and set(roles) - FILLER_ROLES - {
            PhraseRole.CORRECTION
        }:
            is_commentary = PhraseRole.REMARK in roles or roles.count(PhraseRole.UNKNOWN) > 1
            restart_match = second._replace(score=second.score + len(first_chunks))
            return (
                None
                if is_commentary
                else restart_match._replace(needs_confirmation=second.needs_confirmation or is_hedged)
            )
        first = None if set(roles) <= FILLER_ROLES | {PhraseRole.HEDGE} else self._parse_clause(start, split_index)
        if first is None or first.intent.then:
            return None
        has_conjunction = self._line.words[split_index] in get_word_list("clause_openers")
        return _combine_matches(first, second, has_conjunction=has_conjunction, is_hedged=is_hedged)


def _combine_matches(
    first: ClauseMatch, second: ClauseMatch, *, has_conjunction: bool, is_hedged: bool
) -> ClauseMatch | None:
    """Chain `first` and `second`, or return None. `is_hedged` means that commentary precedes a move."""
    kinds, score = (first.intent.kind, second.intent.kind), first.score + second.score
    if kinds[0] in _MOVE_PARSERS and kinds[1] in _RETRACTION_KINDS:
        return second._replace(score=score)
    # "I'm new, teach me to play" is one request: the help intent only introduces it.
    if first.intent == Intent(IntentKind.HELP) and not (has_conjunction or second.commands[0].irreversible):
        return second._replace(score=score - SPLIT_PENALTY)
    if is_move_pair := kinds[0] in _MOVE_PARSERS and kinds[1] in _MOVE_PARSERS:
        asks = (first.intent, second.intent)
        if not (has_conjunction and all(ask.card and ask.player is not None for ask in asks)):
            return None
    if first.intent == replace(second.intent, then=None):
        intent, is_uncertain = second.intent, False
    else:
        intent = replace(first.intent, then=second.intent)
        # Two asks in a row may be a player recalling who holds which cards.
        is_uncertain = is_move_pair or (is_hedged and not (has_conjunction and kinds[0] in QUESTION_KINDS))
    return ClauseMatch(
        intent,
        first.commands + second.commands,
        score - SPLIT_PENALTY,
        first.penalty + second.penalty,
        first.needs_confirmation or second.needs_confirmation or is_uncertain,
    )


def _find_split_points(line: ChunkedLine) -> set[int]:
    """Return the indices where a clause may start: after punctuation or a correction, or at "and"."""
    starts = {chunk.start for chunk in line.chunks[1:]}
    conjunction_indices = {index for index in starts if line.words[index] in get_word_list("clause_openers")}
    correction_ends = {c.end for c in line.chunks if c.role in (PhraseRole.CORRECTION, PhraseRole.APOLOGY)}
    return starts & (line.punctuation_indices | conjunction_indices | correction_ends)


@cache
def _get_move_commands(topics: tuple[str, ...]) -> dict[IntentKind, GrammarCommand]:
    """Return the first active command of each move kind, in the order of `topics`."""
    commands_by_kind: dict[IntentKind, GrammarCommand] = {}
    for command in list_commands(topics):
        if command.kind in _MOVE_PARSERS:
            commands_by_kind.setdefault(command.kind, command)
    return commands_by_kind
