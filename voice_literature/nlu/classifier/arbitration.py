"""Choose between the grammar's parse of a line and the classifier's prediction."""

from dataclasses import dataclass, fields, replace

from voice_literature.nlu.classifier.prediction import (
    IntentPrediction,
    get_classifier_vocabulary,
    list_classified_kinds,
    predict_intent,
)
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import UNSURE_INTENT, Context, Intent
from voice_literature.nlu.lexicon import MatchCost, PlayerAliases
from voice_literature.nlu.parser import ParseCandidate, ParseCost, ParseResult


@dataclass(frozen=True, slots=True)
class ArbitrationParams:
    """Thresholds on the predicted probability. They are low, since over half of the calibration cases are remarks."""

    propose: float
    """Below this, the prediction is ignored."""
    accept: float
    """Below this, the intent needs confirmation."""
    veto: float
    """Above this probability of a remark, the prediction is ignored, and so is an incomplete keyword match."""
    override: float = 0.8
    """Below this, a complete parse by the grammar is kept, and an irreversible intent needs confirmation."""


TYPED_PARAMS = ArbitrationParams(propose=0.28, accept=0.33, veto=0.2)
SPOKEN_PARAMS = ArbitrationParams(propose=0.25, accept=0.33, veto=0.9)
BASE_COST, UNCERTAINTY_COST = 2, 20
"""A prediction's parse cost is the first, plus the second times the probability that it is wrong."""
EXACT_MATCH_COST, LOOSE_MATCH_COST = 3, 12
"""The cost of a keyword match that leaves one neutral word unexplained, and of one that leaves a content word."""

_PROTECTED_KINDS = (IntentKind.ASK, IntentKind.CLAIM, IntentKind.PASS, IntentKind.PLACE, IntentKind.CARD)
_CONFIRMED_KINDS = (IntentKind.REMOVE, IntentKind.APPROVE_REQUEST)
"""These take a seat from a person, so a prediction is always confirmed."""
_NEGATED_KINDS = (IntentKind.ANSWER, IntentKind.BROWSER, IntentKind.REPEAT)
"""After "no", these are usually refused ("no headphones") and not a correction."""
_SETTING_NAME_KINDS = (IntentKind.SETTING, IntentKind.SETTING_NAME, IntentKind.GET_SETTING)
_REPLY_KINDS = (
    *(IntentKind.YES, IntentKind.NO, IntentKind.NONE, IntentKind.CHOOSE, IntentKind.ANSWER),
    *(IntentKind.HELP, IntentKind.REPEAT, IntentKind.GO_ON),
)
"""A keyword parse that chains one of these has usually split one request in two."""


def apply_classifier(
    parse_result: ParseResult, line: str, context: Context, player_aliases: PlayerAliases, *, typed: bool
) -> ParseResult:
    """Return `parse_result`, with its candidates replaced if the classifier reads `line` better."""
    best = next(iter(parse_result.candidates), None)
    best = None if best and best.parse_cost.unmatched_indices else best
    if best and _is_protected(best, typed):
        return parse_result
    params = TYPED_PARAMS if typed else SPOKEN_PARAMS
    prediction = predict_intent(line, context, player_aliases)
    if best and best.is_free_form:
        is_complete = best.parse_cost.cost <= BASE_COST and not best.needs_confirmation
        if is_complete and best.intent.kind not in list_classified_kinds(context.topics):
            return parse_result
        if not is_complete and prediction.remark_probability > params.veto:
            return replace(parse_result, candidates=[])
    is_proposed = prediction.probability >= params.propose and prediction.remark_probability <= params.veto
    if prediction.intent and is_proposed and _is_better(prediction, best, params):
        is_irreversible = any(command.irreversible for command in prediction.commands)
        is_doubtful = prediction.probability < (params.override if is_irreversible else params.accept)
        candidate = ParseCandidate(
            prediction.intent,
            prediction.commands,
            ParseCost(BASE_COST + round(UNCERTAINTY_COST * (1 - prediction.probability))),
            is_free_form=True,
            needs_confirmation=is_doubtful or prediction.intent.kind in _CONFIRMED_KINDS,
            intent_probability=prediction.probability,
        )
        return replace(parse_result, candidates=[candidate])
    if not typed and parse_result.prefix_cost is None and _is_in_vocabulary(line, context):
        return replace(parse_result, prefix_cost=MatchCost.UNMATCHED)
    return parse_result


def _is_protected(candidate: ParseCandidate, typed: bool) -> bool:
    """Return whether `candidate` is a move, a report of one, or a template match that skips no word."""
    if candidate.intent.kind == IntentKind.YES and not candidate.needs_confirmation:
        return True
    if any(command.kind in _PROTECTED_KINDS or command.verbatim for command in candidate.commands):
        return True
    if candidate.intent.kind == IntentKind.REMARK:
        return not typed or candidate.intent.player is not None
    # The table's keyword rules are more precise than the classifier.
    is_table_match = candidate.commands[0].topic == "table" and not candidate.needs_confirmation
    max_cost = EXACT_MATCH_COST if candidate.is_free_form else MatchCost.FUNCTION_WORD - 1
    max_cost += MatchCost.CHAIN * max(len(candidate.commands) - 2, 0)
    is_exact = (is_table_match or not candidate.is_free_form) and candidate.parse_cost.cost <= max_cost
    is_negation = candidate.intent.kind == IntentKind.NO and candidate.commands[-1].kind in _NEGATED_KINDS
    return is_exact and not is_negation and candidate.intent.kind != IntentKind.VAGUE_ASK


def _is_better(prediction: IntentPrediction, best: ParseCandidate | None, params: ArbitrationParams) -> bool:
    if best is None or prediction.intent is None or best.intent.kind == IntentKind.REMARK:
        return True
    if best.intent == prediction.intent:
        return best.needs_confirmation or best.parse_cost.cost > BASE_COST + UNCERTAINTY_COST // 4
    if best.intent.kind == IntentKind.CANT_TELL and prediction.intent == UNSURE_INTENT:
        return False  # A practice claim accepts both, and there a doubt answers the question.
    if best.intent.kind == IntentKind.SET_TEXT:  # Its text may be a value, such as a device's name.
        return prediction.intent.kind not in _SETTING_NAME_KINDS and prediction.probability >= params.override
    is_doubtful = best.needs_confirmation or best.parse_cost.fuzzy_match_count > 0
    if not is_doubtful and _is_refinement(best.intent, prediction.intent):
        return False
    is_doubtful |= best.is_free_form and best.parse_cost.cost >= LOOSE_MATCH_COST
    return prediction.probability >= (params.accept if is_doubtful else params.override)


def _is_refinement(parsed: Intent, predicted: Intent) -> bool:
    """Return whether `parsed` has every field of `predicted`, alone or in a chain of requests."""
    parts = _split_chain(parsed)
    if len(parts) > 1 and any(part.kind in _REPLY_KINDS for part in parts):
        return False
    return all(any(_has_fields(part, expected) for part in parts) for expected in _split_chain(predicted))


def _split_chain(intent: Intent | None) -> list[Intent]:
    return [replace(intent, then=None), *_split_chain(intent.then)] if intent else []


def _has_fields(intent: Intent, expected: Intent) -> bool:
    names = (field.name for field in fields(Intent) if getattr(expected, field.name) not in (None, (), False))
    return all(getattr(intent, name) == getattr(expected, name) for name in names)


def _is_in_vocabulary(line: str, context: Context) -> bool:
    """Return whether the recognizer's partial transcript `line` may still become a classified sentence."""
    return get_classifier_vocabulary(context.topics).issuperset(line.split())
