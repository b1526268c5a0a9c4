"""Stop decoding speech that cannot become a command, to save CPU time and to end barge-in early."""

from voice_literature.audio.asr.parameters import DECODING
from voice_literature.nlu.lattice import LatticeParser
from voice_literature.nlu.lexicon import MatchCost


def is_off_topic(parser: LatticeParser, text: str) -> bool:
    """Return whether `text` has too many out-of-vocabulary words to be worth parsing."""
    return parser.count_unknown_words(text) >= DECODING.max_unknown_words + parser.has_entity_word(text)


def should_stop_decoding(parser: LatticeParser, text: str) -> bool:
    """Return whether an utterance that starts with `text` is not worth decoding further."""
    max_words = (
        DECODING.max_words_with_unknown if parser.count_unknown_words(text) else DECODING.max_words_without_entity
    )
    is_long_without_entity = len(text.split()) >= max_words and not parser.has_entity_word(text)
    return is_off_topic(parser, text) or (is_long_without_entity and not _is_command_prefix(parser, text))


def can_become_command(parser: LatticeParser, text: str) -> bool:
    """Return whether the partial transcript `text` is still likely to become a command."""
    is_long = len(text.split()) > DECODING.max_words_with_unknown
    has_unknown_words = parser.count_unknown_words(text) >= (1 if is_long else DECODING.unlikely_unknown_words)
    return (parser.has_entity_word(text) or not has_unknown_words) and _is_command_prefix(parser, text)


def _is_command_prefix(parser: LatticeParser, text: str) -> bool:
    """Test `text` without its last word, which the recognizer may still revise."""
    stable_text = text.rpartition(" ")[0]
    if parser.context.asleep or not stable_text:
        return not parser.context.asleep
    parse_result = parser.parse_text(stable_text)
    costs = [parse_result.prefix_cost, *(candidate.parse_cost.cost for candidate in parse_result.candidates[:1])]
    return any(cost is not None and cost < 2 * MatchCost.UNMATCHED for cost in costs)
