"""The template parser: a beam search for every parse of a line, each with its cost."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from voice_literature.nlu.automaton import AutomatonState, TagSequence, build_start_state
from voice_literature.nlu.grammar import GrammarCommand, get_word_list
from voice_literature.nlu.grammar_syntax import SlotTag, WordClass
from voice_literature.nlu.intents import Context, Intent
from voice_literature.nlu.lexicon import MatchCost, PlayerAliases, TokenSense, find_senses, get_entity_words
from voice_literature.nlu.slots import build_intent
from voice_literature.nlu.tokenization import tokenize_line

MAX_WORDS = 60
MAX_COST = 3 * MatchCost.UNMATCHED - 1
BEAM_WIDTH = 300
"""Partial parses kept at each token, which bounds the work per line."""


class ParseCost(NamedTuple):
    """Parse penalty: total `cost`, unmatched token indices and fuzzy-match count."""

    cost: int = 0
    unmatched_indices: tuple[int, ...] = ()
    """Indices of tokens outside the command, excluding fillers and function words."""
    fuzzy_match_count: int = 0
    """Number of tokens matched as a typo or by a wildcard."""


class ParseCandidate(NamedTuple):
    intent: Intent
    commands: tuple[GrammarCommand, ...]
    parse_cost: ParseCost
    is_free_form: bool = False
    """It came from the free-form parser, not from a template."""
    needs_confirmation: bool = False
    """It must be confirmed, whatever the recognition confidence."""
    intent_probability: float = 1.0
    """The classifier's probability of `intent`, if it came from the classifier."""

    @property
    def is_irreversible(self) -> bool:
        return any(command.irreversible for command in self.commands)


@dataclass(frozen=True, slots=True)
class ParseResult:
    words: tuple[str, ...]
    candidates: list[ParseCandidate]
    """One candidate per intent, best first."""
    prefix_cost: int | None
    """The lowest cost at which `words` are a prefix of a longer command, or None."""


type _Paths = dict[tuple[AutomatonState, TagSequence], ParseCost]


def parse_with_templates(line: str, context: Context, player_aliases: PlayerAliases, *, typed: bool) -> ParseResult:
    """Return every template parse of `line` among the commands of `context`."""
    tokens = tokenize_line(line)
    words = tuple(token.word for token in tokens)
    if not 0 < len(words) <= MAX_WORDS:
        return ParseResult(words, [], None)
    chart: list[_Paths] = [{} for _ in range(len(words) + 1)]
    chart[0][build_start_state(context.topics, typed=typed), ()] = ParseCost()
    for index, senses in enumerate(find_senses(line, tokens, player_aliases, typed)):
        _add_chained_paths(chart[index], context, typed)
        skip_cost = _get_skip_cost(words, index, senses, player_aliases)
        for (state, tags), parse_cost in heapq.nsmallest(BEAM_WIDTH, chart[index].items(), key=itemgetter(1)):
            if skip_cost:
                total_cost = ParseCost(
                    parse_cost.cost + skip_cost.cost,
                    parse_cost.unmatched_indices + skip_cost.unmatched_indices,
                    parse_cost.fuzzy_match_count,
                )
                _add_path(chart[index + 1], state, tags, total_cost)
            for sense in senses:
                if sense.labels[0] in state.transitions:
                    for path in _consume_labels(sense, sense.labels, state, tags, parse_cost):
                        _add_path(chart[index + sense.length], *path)
    prefix_costs = (parse_cost.cost for (state, _), parse_cost in chart[-1].items() if any(state.transitions))
    return ParseResult(words, _build_candidates(chart[-1], context), min(prefix_costs, default=None))


def _add_path(paths: _Paths, state: AutomatonState, tags: TagSequence, parse_cost: ParseCost) -> None:
    if parse_cost.cost <= MAX_COST and parse_cost <= paths.get((state, tags), parse_cost):
        paths[state, tags] = parse_cost


def _add_cost(parse_cost: ParseCost, cost: int) -> ParseCost:
    return (
        ParseCost(parse_cost.cost + cost, parse_cost.unmatched_indices, parse_cost.fuzzy_match_count)
        if cost
        else parse_cost
    )


def _get_skip_cost(
    words: tuple[str, ...], index: int, senses: list[TokenSense], player_aliases: PlayerAliases
) -> ParseCost | None:
    """Return the cost of skipping `words[index]`, or None if it names a card or a player."""
    word, fillers = words[index], get_word_list("fillers")
    if word in fillers:
        return ParseCost(MatchCost.FILLER)
    if (
        word in get_word_list("function_words") + get_word_list("inserted_words")
        or word in words[index + 1 : index + 2]
    ):
        # "For" may be "four", so skipping it costs double.
        is_possible_number = any(sense.labels[0] is WordClass.NUMBER and sense.cost for sense in senses)
        return ParseCost(MatchCost.FUNCTION_WORD * (1 + is_possible_number))
    if word in get_entity_words(player_aliases) or any(char.isdigit() for char in word):
        return None
    if any(sense.cost == MatchCost.TYPO and sense.labels[0] in fillers for sense in senses):
        return ParseCost(3 * MatchCost.TYPO)
    return ParseCost(MatchCost.UNMATCHED, (index,))


def _consume_labels(
    sense: TokenSense,
    labels: tuple[str | WordClass, ...],
    state: AutomatonState,
    tags: TagSequence,
    parse_cost: ParseCost,
) -> Iterator[tuple[AutomatonState, TagSequence, ParseCost]]:
    if not labels:
        is_fuzzy_match = MatchCost.TYPO <= sense.cost != MatchCost.TEXT
        yield (
            state,
            tags,
            ParseCost(
                parse_cost.cost + sense.cost,
                parse_cost.unmatched_indices,
                parse_cost.fuzzy_match_count + is_fuzzy_match,
            ),
        )
        return
    for target, emitted_tags, omitted_count, wildcard in state.transitions.get(labels[0], ()):
        if wildcard and wildcard.kind is WordClass.NUMBER and sense.value not in wildcard.numbers:
            continue
        value_tags = (SlotTag(wildcard.field, sense.value),) if wildcard and wildcard.field else ()
        total_cost = _add_cost(parse_cost, omitted_count * MatchCost.FUNCTION_WORD)
        yield from _consume_labels(sense, labels[1:], target, tags + emitted_tags + value_tags, total_cost)


def _list_complete_paths(paths: _Paths) -> list[tuple[TagSequence, ParseCost]]:
    return [
        (tags + transition.tags, _add_cost(parse_cost, transition.omitted_count * MatchCost.FUNCTION_WORD))
        for (state, tags), parse_cost in paths.items()
        if state.symbol is not None and None in state.transitions
        for transition in state.transitions[None]
    ]


def _add_chained_paths(paths: _Paths, context: Context, typed: bool) -> None:
    for tags, parse_cost in _list_complete_paths(paths):
        last_tag = tags[-1]
        if isinstance(last_tag, GrammarCommand) and (last_tag.allows_continuation or last_tag.chain):
            start_state = build_start_state(context.topics, typed=typed, chained=not last_tag.allows_continuation)
            # The chain cost ranks one command above two that cover the same tokens.
            _add_path(paths, start_state, tags, _add_cost(parse_cost, MatchCost.CHAIN))


def _build_candidates(paths: _Paths, context: Context) -> list[ParseCandidate]:
    def get_sort_key(candidate: ParseCandidate) -> tuple[object, ...]:
        topics = [context.topics.index(command.topic) for command in candidate.commands]
        file_indices = [command.file_index for command in candidate.commands]
        # Quantize the cost so that abbreviations and fillers do not override topic order.
        return candidate.parse_cost.cost // 5, topics, candidate.parse_cost, file_indices

    candidates = [
        ParseCandidate(intent, tuple(tag for tag in tags if isinstance(tag, GrammarCommand)), parse_cost)
        for tags, parse_cost in _list_complete_paths(paths)
        if (intent := build_intent(tags, context))
    ]
    best: dict[Intent, ParseCandidate] = {}
    for candidate in sorted(candidates, key=get_sort_key):
        best.setdefault(candidate.intent, candidate)
    return list(best.values())
