"""The grammar compiled to a nondeterministic finite automaton, which the parser traverses."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from voice_literature.nlu.grammar import GrammarCommand, get_word_list, list_commands
from voice_literature.nlu.grammar_syntax import (
    ChoicePattern,
    Pattern,
    RepeatPattern,
    SequencePattern,
    SlotPattern,
    SlotTag,
    Wildcard,
    WordClass,
)
from voice_literature.nlu.tokenization import normalize_word

MAX_OMITTED_WORDS = 2
"""Maximum number of consecutive function words that the input may omit."""

type TransitionLabel = str | WordClass | None
"""A literal word, a word class, or None for the end of a command."""
type TagSequence = tuple[SlotTag | GrammarCommand, ...]
"""The tags emitted so far. Each command follows its own tags."""


class Transition(NamedTuple):
    """An edge to `target` that emits `tags` and omits `omitted_count` function words."""

    target: AutomatonState
    tags: TagSequence
    omitted_count: int
    wildcard: Wildcard | None


@dataclass(frozen=True, slots=True)
class PhraseEnd:
    """The accepting symbol of a `phrase` that is not a complete command."""

    phrase: Pattern


@dataclass(eq=False)
class AutomatonState:
    """A node that matches or emits `symbol`, then continues to any of `successors`."""

    symbol: str | Wildcard | SlotTag | GrammarCommand | PhraseEnd | None = None
    successors: list[AutomatonState] = field(default_factory=list)

    @cached_property
    def transitions(self) -> Mapping[TransitionLabel, list[Transition]]:
        """Outgoing transitions by label, computed lazily from the epsilon closure."""
        transitions: dict[TransitionLabel, list[Transition]] = defaultdict(list)
        pending: list[tuple[AutomatonState, TagSequence, int]] = [(state, (), 0) for state in self.successors]
        visited = set()
        while pending:
            state, tags, omitted_count = entry = pending.pop()
            if entry in visited:
                continue
            visited.add(entry)
            match state.symbol:
                case GrammarCommand():
                    transitions[None].append(Transition(state, (*tags, state.symbol), omitted_count, None))
                    continue
                case PhraseEnd():
                    transitions[None].append(Transition(state, tags, omitted_count, None))
                    continue
                case Wildcard(kind):
                    transitions[kind].append(Transition(state, tags, omitted_count, state.symbol))
                    continue
                case str(word):
                    transitions[word].append(Transition(state, tags, omitted_count, None))
                    if omitted_count == MAX_OMITTED_WORDS or word not in get_word_list("omissible_words"):
                        continue
                    omitted_count += 1
                case SlotTag():
                    tags = (*tags, state.symbol)
            pending += [(successor, tags, omitted_count) for successor in state.successors]
        return dict(transitions)


@lru_cache(maxsize=128)
def build_start_state(topics: tuple[str, ...], *, typed: bool, chained: bool = False) -> AutomatonState:
    """Return the start state for the commands of `topics`; if `chained`, only chainable ones."""
    selected_commands = [command for command in list_commands(topics) if command.chain or not chained]
    return AutomatonState(None, [_compile_command(command, typed) for command in selected_commands])


@cache
def compile_phrase(phrase: Pattern) -> AutomatonState:
    return _compile_pattern(AutomatonState(PhraseEnd(phrase)), phrase, typed=False)


@cache
def _compile_command(command: GrammarCommand, typed: bool) -> AutomatonState:
    templates = (*command.templates, *command.typed_templates) if typed else command.templates
    return _compile_pattern(AutomatonState(command), ChoicePattern(templates), typed)


@cache
def _compile_pattern(end: AutomatonState, pattern: Pattern, typed: bool) -> AutomatonState:
    """Return a state from which `pattern` leads to `end`. Equal suffixes share states."""
    match pattern:
        case str():
            return AutomatonState(normalize_word(pattern), [end])
        case SequencePattern(parts):
            for part in reversed(parts):
                end = _compile_pattern(end, part, typed)
            return end
        case ChoicePattern(options):
            return AutomatonState(None, [_compile_pattern(end, option, typed) for option in dict.fromkeys(options)])
        case RepeatPattern(part):
            loop_state = AutomatonState(None, [end])
            loop_state.successors.append(_compile_pattern(loop_state, part, typed))
            return loop_state.successors[-1]
        case SlotPattern():
            return _compile_pattern(end, pattern.typed if typed else pattern.spoken, typed)
        case _:
            return AutomatonState(pattern, [end])
