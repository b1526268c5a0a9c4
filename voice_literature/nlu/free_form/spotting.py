"""Keyword spotting: find every occurrence of a set of phrases in a line."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from voice_literature.nlu.automaton import AutomatonState, PhraseEnd, TagSequence, compile_phrase
from voice_literature.nlu.grammar_syntax import Pattern, SlotTag, WordClass
from voice_literature.nlu.lexicon import TokenSense


class TokenSpan(NamedTuple):
    """Tokens `start` to `end` (exclusive) of a line."""

    start: int
    end: int
    tags: TagSequence = ()
    cost: int = 0

    @property
    def indices(self) -> range:
        return range(self.start, self.end)


type SpansByPhrase = dict[Pattern, list[TokenSpan]]


class PhraseSpotter:
    """Finds `phrases` in a line, allowing `skippable_words` anywhere inside one."""

    def __init__(self, phrases: Iterable[Pattern], skippable_words: Collection[str] = ()) -> None:
        self._skippable_words = skippable_words
        self._start = AutomatonState(None, [compile_phrase(phrase) for phrase in dict.fromkeys(phrases)])

    def find_spans(self, senses: Sequence[Sequence[TokenSense]]) -> SpansByPhrase:
        """Return each phrase's occurrences. `senses` lists the senses that start at each token."""
        matches: SpansByPhrase = defaultdict(list)
        pending = [(self._start, TokenSpan(index, index)) for index in range(len(senses))]
        while pending:
            state, span = pending.pop()
            for transition in state.transitions.get(None, ()) if span.end > span.start else ():
                if isinstance(transition.target.symbol, PhraseEnd) and not transition.omitted_count:
                    complete_span = TokenSpan(span.start, span.end, span.tags + transition.tags, span.cost)
                    matches[transition.target.symbol.phrase].append(complete_span)
            for sense in senses[span.end] if span.end < len(senses) else ():
                is_within = span.end > span.start and not span.tags and any(state.transitions)
                if is_within and not sense.cost and sense.labels[0] in self._skippable_words:
                    pending.append((state, span._replace(end=span.end + 1, cost=span.cost + 1)))
                if sense.labels[0] in state.transitions:
                    end, cost = span.end + sense.length, span.cost + sense.cost
                    for target, tags in _consume_labels(sense, sense.labels, state, span.tags):
                        pending.append((target, TokenSpan(span.start, end, tags, cost)))
        return dict(matches)


def _consume_labels(
    sense: TokenSense, labels: tuple[str | WordClass, ...], state: AutomatonState, tags: TagSequence
) -> Iterator[tuple[AutomatonState, TagSequence]]:
    if not labels:
        yield state, tags
        return
    for target, emitted_tags, omitted_count, wildcard in state.transitions.get(labels[0], ()):
        if omitted_count or (wildcard and wildcard.kind is WordClass.NUMBER and sense.value not in wildcard.numbers):
            continue
        value_tags = (SlotTag(wildcard.field, sense.value),) if wildcard and wildcard.field else ()
        yield from _consume_labels(sense, labels[1:], target, tags + emitted_tags + value_tags)
