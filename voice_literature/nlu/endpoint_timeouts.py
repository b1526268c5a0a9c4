"""Endpoint timeouts: the seconds of silence that end an utterance, by what was recognized."""

from dataclasses import dataclass

from voice_literature.nlu.grammar import get_word_list
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import CardAssignment, Context, Intent
from voice_literature.nlu.scoring import ScoredResult, is_suit_missing
from voice_literature.nlu.understanding import has_missing_slot


@dataclass(frozen=True, slots=True)
class EndpointTimeouts:
    """Seconds of silence, by what precedes it."""

    move: float = 0.08
    """An ask or a claim ends with its suit, whereas a question can always continue."""
    command: float = 0.13
    clause: float = 0.35
    card: float = 0.4
    background_speech: float = 0.45
    open_ended: float = 0.6
    mid_command: float = 1.3
    bare_verb: float = 2.2
    onset_latency: float = 0.4
    """The time needed to detect that speech has resumed."""


TIMEOUTS = EndpointTimeouts()
CONFIDENT_PROBABILITY = 0.8
"""A less probable result may be the misrecognized start of a longer command, so its timeout is longer."""
MAX_SENTENCE_END_COST = 2.8
"""A word whose end cost in conversation is higher, such as "to" or "the", is probably followed by another."""
DEFAULT_LONGEST_PAUSE = Context().longest_pause

_BARE_REPLIES = (Intent(IntentKind.YES), Intent(IntentKind.NO))
_OFTEN_CONTINUED_KINDS = (IntentKind.YES, IntentKind.NO, IntentKind.NEW_GAME)
_OPEN_ENDED_KINDS = (IntentKind.VAGUE_ASK, IntentKind.WAIT, IntentKind.REPEAT, IntentKind.CANCEL)


def get_endpoint_timeout(result: ScoredResult, longest_pause: float = DEFAULT_LONGEST_PAUSE) -> float:
    """Return the silence timeout for `result`, in seconds. It is short only if no continuation is likely."""
    intent = result.hearing.intent
    if result.is_prefix and (intent is None or result.hearing.doubtful):
        return longest_pause + TIMEOUTS.onset_latency
    if _is_question_without_subject(result.hearing.text.split()):
        return longest_pause + TIMEOUTS.onset_latency
    if _has_pending_correction(result.hearing.text):
        return TIMEOUTS.mid_command
    if intent is None:
        is_possible_name = result.is_address or len(result.hearing.text.split()) == 1
        return TIMEOUTS.mid_command if is_possible_name else TIMEOUTS.background_speech
    if result.is_unprompted and intent in _BARE_REPLIES:
        return TIMEOUTS.mid_command  # It answers nothing, so it probably opens a command: "yes, claim low hearts".
    is_correction = intent.kind == IntentKind.NO
    while intent.then:
        intent = intent.then
    if has_missing_slot(intent) and is_correction:
        return TIMEOUTS.open_ended
    if has_missing_slot(intent):
        return TIMEOUTS.bare_verb if intent == Intent(intent.kind) else longest_pause + TIMEOUTS.onset_latency
    if intent.kind == IntentKind.PLACE:
        return _get_assignment_timeout(intent.placings[-1], is_confident=result.probability >= CONFIDENT_PROBABILITY)
    if intent.kind == IntentKind.ASK and (intent.is_player_implied or is_suit_missing(result.hearing.text)):
        return _get_short_ask_timeout(intent, longest_pause)
    return _get_complete_command_timeout(intent, result)


def _get_short_ask_timeout(ask: Intent, longest_pause: float) -> float:
    """Return the timeout for "seven of clubs" or "Priya, seven", which after a hit may be complete.

    The full wait applies only if `longest_pause` was raised. Otherwise a late slot corrects the ask during its
    read-back.
    """
    if longest_pause > DEFAULT_LONGEST_PAUSE:
        return longest_pause + TIMEOUTS.onset_latency
    return TIMEOUTS.open_ended if ask.is_player_implied else TIMEOUTS.mid_command


def _get_assignment_timeout(assignment: CardAssignment, *, is_confident: bool) -> float:
    """A short timeout loses nothing, since the claim dialogue accepts one assignment at a time."""
    if assignment.rest:
        return TIMEOUTS.command if is_confident else TIMEOUTS.card
    return TIMEOUTS.card if assignment.player is not None and assignment.cards else TIMEOUTS.mid_command


def _get_complete_command_timeout(intent: Intent, result: ScoredResult) -> float:
    words = result.hearing.text.split()
    is_possible_filler = intent.kind == IntentKind.YES and words[-1] in get_word_list("fillers")
    is_question_start = not set(words[-3:]).isdisjoint(get_word_list("question_prefix_words"))
    if intent.text or intent.kind in _OPEN_ENDED_KINDS or is_possible_filler or is_question_start:
        return TIMEOUTS.open_ended
    if result.probability < CONFIDENT_PROBABILITY and len(words) <= 2:
        return TIMEOUTS.card
    is_uncertain = result.hearing.doubtful or _is_possibly_mid_suit(intent, words)
    is_uncertain |= len(words) > 1 and result.sentence_end_cost > MAX_SENTENCE_END_COST
    if is_uncertain or intent.kind in _OFTEN_CONTINUED_KINDS or result.is_chainable:
        return TIMEOUTS.clause
    return TIMEOUTS.move if intent.kind in (IntentKind.ASK, IntentKind.CLAIM) else TIMEOUTS.command


def _is_possibly_mid_suit(intent: Intent, words: list[str]) -> bool:
    """The stop closure in "club-s" or "s-pades" resembles a pause, and "of s" resembles "clubs"."""
    is_missing_plural = f"{words[-1]}s" in get_word_list("entity_words")
    has_final_suit = intent.kind == IntentKind.ASK and not is_suit_missing(words[-1])
    return is_missing_plural or (has_final_suit and words[-2:-1] != ["of"])


def _is_question_without_subject(words: list[str]) -> bool:
    """Return True for "how many cards does", which parses as a complete question."""
    has_prefix_word = not set(words[-3:]).isdisjoint(get_word_list("question_prefix_words"))
    return has_prefix_word and words[-1] in get_word_list("auxiliaries")


def _has_pending_correction(text: str) -> bool:
    """Return True for "claim low hearts, sorry", and False for "no, no, no"."""
    *earlier, last = text.split() or [""]
    return last in get_word_list("correction_markers") and len(set(earlier)) > 2
