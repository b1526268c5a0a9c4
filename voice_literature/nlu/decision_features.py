"""The inputs of the decision model. They measure the evidence, and contain no decision thresholds.

Values are clipped to the range that the fitting data covers. A margin is a difference of natural log-likelihoods.
"""

import math
from collections.abc import Iterable, Iterator
from statistics import fmean

from rapidfuzz.distance import Levenshtein

from voice_literature.nlu.bigrams import list_bigrams
from voice_literature.nlu.decision_model import MAX_PROBABILITY_FEATURE, classify_risk
from voice_literature.nlu.grammar import get_word_list
from voice_literature.nlu.hypotheses import AcousticEvidence, Hypothesis
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context
from voice_literature.nlu.lattice import (
    MOVE_KINDS,
    Candidate,
    Lattice,
    LatticeParser,
    is_claim_by_pronoun,
    sum_log_scores,
)
from voice_literature.nlu.tenses import AmbiguousVerb, find_ambiguous_verb
from voice_literature.nlu.understanding import has_missing_slot

type Features = dict[str, float]

MAX_MARGIN = 12.0
LATTICE_BEAM = 6.0
"""Vosk prunes hypotheses this far below its best, so an unlisted one may score just under that."""
REPORTED_CLAIM_COST, REPORTED_CLAIM_COST_BEFORE_ARTICLE = 1.5, 4.0
"""The negative log prior of "I claimed", relative to "I claim" and to "I claim the", which sounds the same.

Such an error costs little, since the game refuses a half-suit that has been claimed.
"""
AMBIGUOUS_MOVE_COST = 1.2
"""The negative log probability that a reading such as "Jane got the nine" is a report, and not the move."""
MAX_SNR_DB = 35.0
MAX_COUNT = 5
MIN_PROBABILITY = 1e-4
ANSWER_TOPICS = frozenset(
    (
        *("confirming", "claim", "whom", "which_half", "which_card", "which_joker"),
        *("answer_who", "answer_count", "answer_cards", "answer_yes_no", "amount", "values", "offer"),
    )
)
"""The topics that are active only while a question awaits its answer."""


def is_answer_awaited(context: Context) -> bool:
    return context.is_confirming or not ANSWER_TOPICS.isdisjoint(context.topics)


def extract_features(
    parser: LatticeParser, lattice: Lattice, candidate: Candidate | None, evidence: AcousticEvidence
) -> Features:
    """Return the features of `candidate`, or those of the best hypothesis if it is None."""
    hypothesis = (candidate.best if candidate else lattice.hypotheses[0]).hypothesis
    features = _measure_signal(evidence) | _measure_words(parser, hypothesis, evidence)
    features |= _describe_best_hypothesis(parser, lattice)
    features["awaits_answer"] = is_answer_awaited(parser.context)
    features["is_at_table"] = "table" in parser.context.topics
    if candidate is None:
        return features | {"has_no_candidate": True, "is_garbled": parser.is_garbled_command(hypothesis.text)}
    features |= _describe_command(parser, candidate) | _describe_verb(parser, lattice, candidate)
    if evidence.has_alternatives:
        features |= _compare_with_alternatives(parser, lattice, candidate)
        features |= _compare_with_reports(parser, lattice, candidate) if features["is_move"] else {}
    return features


def _measure_signal(evidence: AcousticEvidence) -> Features:
    return {
        "snr_db": _clip(evidence.snr_db, 0, MAX_SNR_DB),
        "has_speech_classifier": evidence.speech_probability is not None,
        "non_speech_probability": 0 if evidence.speech_probability is None else 1 - evidence.speech_probability,
        "has_background_speech": evidence.has_background_speech,
        "continues_background_speech": evidence.continues_background_speech,
        "has_false_start": evidence.has_false_start,
        "has_alternatives": evidence.has_alternatives,
    }


def _measure_words(parser: LatticeParser, hypothesis: Hypothesis, evidence: AcousticEvidence) -> Features:
    """Measure the confidence and timing of the words, and the sound that they leave unexplained."""
    words, text = hypothesis.words, hypothesis.text
    if not words:
        return {}
    entity_confidences = [word.confidence for word in words if word.text in parser.entity_words]
    covered_frames = {frame for word in words for frame in range(word.start_frame, word.end_frame)}
    frames_per_letter = [(word.end_frame - word.start_frame + 1) / (len(word.text) + 1) for word in words]
    bigram_costs = [parser.language_model.compute_grammar_cost(*pair) for pair in list_bigrams(text)]
    conversation_costs = [parser.language_model.compute_conversation_cost(*pair) for pair in list_bigrams(text)]
    cost = parser.language_model.compute_cost(text)
    return {
        "log_word_count": math.log(len(words)),
        "is_one_word": len(words) == 1,
        "log_letter_count": math.log(len(text)),
        "entity_count": min(len(entity_confidences), MAX_COUNT),
        "language_model_cost": math.log1p(cost),
        "cost_per_word": cost / len(bigram_costs),
        "max_bigram_cost": min(max(bigram_costs), cost),
        "grammar_cost_per_word": fmean(bigram_costs),
        "conversation_cost_per_word": fmean(conversation_costs),
        "max_conversation_cost": max(conversation_costs),
        "sentence_start_cost": conversation_costs[0],
        "sentence_end_cost": conversation_costs[-1],
        "mean_confidence": fmean(word.confidence for word in words),
        "min_confidence": min(word.confidence for word in words),
        "min_entity_confidence": min(entity_confidences, default=1.0),
        "first_confidence": words[0].confidence,
        "last_confidence": words[-1].confidence,
        "unexplained_frames": math.log1p(len(evidence.loud_frames - covered_frames)),
        "unexplained_share": len(evidence.loud_frames - covered_frames) / max(len(evidence.loud_frames), 1),
        "loud_share": len(evidence.loud_frames & covered_frames) / max(len(covered_frames), 1),
        "mean_letter_duration": math.log((len(covered_frames) + 1) / len(text)),
        "max_letter_duration": math.log(max(frames_per_letter)),
        "min_letter_duration": math.log(min(frames_per_letter)),
    }


def _describe_best_hypothesis(parser: LatticeParser, lattice: Lattice) -> Features:
    text, rescored = lattice.hypotheses[0].text, max(lattice.hypotheses, key=lambda item: item.score)
    return {
        "best_is_empty": not text,
        "best_unknown_count": min(parser.count_unknown_words(text), MAX_COUNT),
        "best_remark_count": min(sum(word in get_word_list("remark_words") for word in text.split()), MAX_COUNT),
        "best_is_remark": parser.is_remark(text),
        "best_remark_log_odds": _compute_log_odds(parser.classify_text(rescored.text).remark_probability),
        "best_is_parsed": rescored.parse is not None,
        "best_is_near_command": bool(parser.parse_text(text).candidates),
        "log_hypothesis_count": math.log(len(lattice.hypotheses)),
    }


def _describe_command(parser: LatticeParser, candidate: Candidate) -> Features:
    parse, intent = candidate.parse, candidate.intent
    prediction = parser.classify_text(candidate.best.text)
    is_yes, is_move = intent.kind == IntentKind.YES, intent.kind in MOVE_KINDS
    return {
        f"risk_{classify_risk(parse, candidate.best.text).name.lower()}": True,
        "is_move": is_move,
        "is_claim": intent.kind == IntentKind.CLAIM,
        "is_vague_ask": intent.kind == IntentKind.VAGUE_ASK,
        "is_claim_by_pronoun": is_claim_by_pronoun(intent),
        "is_yes": is_yes,
        "is_expected_answer": is_answer_awaited(parser.context) if is_yes else parse.commands[0].topic in ANSWER_TOPICS,
        "is_chained": intent.then is not None,
        "is_player_implied": intent.is_player_implied,
        "has_free_text": bool(intent.text),
        "log_command_weight": math.log(min(parse.commands[0].weight, 20)),
        "parse_cost": math.log1p(parse.parse_cost.cost),
        "is_free_form": parse.is_free_form,
        "intent_uncertainty": 1 - parse.intent_probability,
        "needs_confirmation": parse.needs_confirmation,
        "unknown_count": min(parser.count_unknown_words(candidate.best.text), MAX_COUNT),
        "wildcard_count": min(parse.parse_cost.fuzzy_match_count, MAX_COUNT),
        "remark_probability": prediction.remark_probability,
        "remark_log_odds": _compute_log_odds(prediction.remark_probability),
        "classifier_agreement": prediction.probability * (prediction.intent == intent),
        "is_exact_template": not (parse.is_free_form or parse.parse_cost.cost),
        "is_complete_ask": intent.kind == IntentKind.ASK and not has_missing_slot(intent),
    }


def _describe_verb(parser: LatticeParser, lattice: Lattice, candidate: Candidate) -> Features:
    """Measure how easily a move may be a report of one."""
    verb = find_ambiguous_verb(candidate.best.text.split())
    if verb is None or candidate.intent.kind not in MOVE_KINDS:
        return {}
    has_subject, follows_name = verb.preceding_word in get_word_list("subjects"), verb.preceding_word in parser.names
    proximity = _compute_proximity(candidate.best.hypothesis.acoustic_score, _list_past_tense_scores(lattice, verb))
    return {
        "verb_has_subject": has_subject,
        "verb_follows_name": follows_name,
        "verb_precedes_article": verb.next_word in get_word_list("function_words"),
        "verb_follows_filler": has_subject and verb.word_index > 1,
        "verb_uncertainty": 1 - candidate.best.hypothesis.words[verb.word_index].confidence,
        "past_tense_proximity": proximity,
        "subject_past_tense_proximity": proximity * (has_subject or follows_name),
    }


def _compare_with_alternatives(parser: LatticeParser, lattice: Lattice, candidate: Candidate) -> Features:
    hypotheses, best = lattice.hypotheses, candidate.best
    pruned_score = max(item.score for item in hypotheses) - LATTICE_BEAM
    background_score = sum_log_scores([pruned_score, *(item.score for item in hypotheses if not item.parse)])
    rivals = [other for other in lattice.candidates if other is not candidate]
    rival_score = sum_log_scores([pruned_score, *(other.score for other in rivals)])
    words = set(best.text.split())
    negations, entities = set(get_word_list("denials")) - words, words & parser.entity_words
    best_acoustic = max(hypotheses, key=lambda item: item.hypothesis.acoustic_score)
    top_parse = hypotheses[0].parse
    return {
        "log_likelihood_ratio": _clip(candidate.score - background_score, -MAX_MARGIN, MAX_MARGIN),
        "rival_margin": _clip(candidate.score - rival_score, -MAX_MARGIN, MAX_MARGIN),
        "same_kind_proximity": _compute_proximity(
            candidate.score, (other.score for other in rivals if other.intent.kind == candidate.intent.kind)
        ),
        MAX_PROBABILITY_FEATURE: _compute_uncontested_share(parser, lattice, candidate),
        "is_top_hypothesis": top_parse is not None and top_parse.intent == candidate.intent,
        "acoustic_deficit": math.log1p(best_acoustic.hypothesis.acoustic_score - best.hypothesis.acoustic_score),
        "omitted_word_count": _clip(len(hypotheses[0].text.split()) - len(best.text.split()), -2, MAX_COUNT),
        "entity_mismatch_proximity": _compute_proximity(
            best.hypothesis.acoustic_score,
            (item.hypothesis.acoustic_score for item in hypotheses if not all(w[:4] in item.text for w in entities)),
        ),
        "negation_proximity": _compute_proximity(
            candidate.score, (item.score for item in hypotheses if not negations.isdisjoint(item.text.split()))
        ),
        "common_word_proximity": _compute_proximity(
            best.hypothesis.acoustic_score,
            (
                item.hypothesis.acoustic_score
                for item in hypotheses
                if not item.parse and item.text in get_word_list("common_garbage_words")
            ),
        ),
    }


def _compare_with_reports(parser: LatticeParser, lattice: Lattice, move: Candidate) -> Features:
    """Separate the coherent remarks among the unparsed hypotheses from mere distortions of `move`."""
    unparsed = [item for item in lattice.hypotheses if not item.parse and item.score > move.score - LATTICE_BEAM]
    remark_scores = [item.score for item in unparsed if parser.is_remark(item.text)]
    remark_ratio = move.score - sum_log_scores([move.score - LATTICE_BEAM, *remark_scores])
    distance = Levenshtein.distance(move.best.text, lattice.hypotheses[0].text)
    return {
        "remark_ratio": _clip(remark_ratio, -MAX_MARGIN, MAX_MARGIN),
        "top_hypothesis_distance": math.log1p(distance),
    }


def _compute_uncontested_share(parser: LatticeParser, lattice: Lattice, candidate: Candidate) -> float:
    """Return the candidate's share of the likelihood among itself and the readings that contradict it.

    Those are the same command with other slots, a no for a yes, a negation, and a report of a move.
    """
    kind, words = candidate.intent.kind, candidate.best.text.split()
    rival_kinds = (kind, IntentKind.NO) if kind == IntentKind.YES else (kind,)
    margins = [
        other.score - candidate.score
        for other in lattice.candidates
        if other is not candidate and other.intent.kind in rival_kinds and not has_missing_slot(other.intent)
    ]
    if candidate.parse.is_irreversible:
        negations = set(get_word_list("denials")).difference(words)
        margins += [item.score - candidate.score for item in lattice.hypotheses if negations & set(item.text.split())]
    if kind in MOVE_KINDS and not candidate.parse.needs_confirmation:
        reports = (item for item in lattice.hypotheses if item.resembles_report)
        margins += [item.score - AMBIGUOUS_MOVE_COST - candidate.score for item in reports]
    verb = find_ambiguous_verb(words)
    if verb and kind in MOVE_KINDS and verb.preceding_word in (*get_word_list("subjects"), *parser.names):
        past_score = max(_list_past_tense_scores(lattice, verb), default=-math.inf)
        margins.append(past_score - max(_iter_present_tense_scores(lattice, candidate)))
    return math.exp(-sum_log_scores([0.0, *margins]))


def _iter_present_tense_scores(lattice: Lattice, move: Candidate) -> Iterator[float]:
    """Yield the acoustic score of each hypothesis of `move` with an ambiguous verb, plus the cost of its report."""
    for item in lattice.hypotheses:
        if item.parse and item.parse.intent == move.intent and (verb := find_ambiguous_verb(item.text.split())):
            precedes_article = verb.next_word in get_word_list("function_words")
            report_cost = REPORTED_CLAIM_COST_BEFORE_ARTICLE if precedes_article else REPORTED_CLAIM_COST
            yield item.hypothesis.acoustic_score + report_cost * (move.intent.kind == IntentKind.CLAIM)


def _list_past_tense_scores(lattice: Lattice, verb: AmbiguousVerb) -> list[float]:
    """Return the acoustic scores of the hypotheses that have a past form of `verb`."""
    return [
        item.hypothesis.acoustic_score
        for item in lattice.hypotheses
        if not set(verb.past_forms).isdisjoint(item.text.split())
    ]


def _compute_proximity(score: float, alternative_scores: Iterable[float]) -> float:
    """Return 0 if no alternative is within `MAX_MARGIN` of `score`, 1 at a tie, and up to 2 if one is better."""
    return _clip(1 + (max(alternative_scores, default=-math.inf) - score) / MAX_MARGIN, 0, 2)


def _compute_log_odds(probability: float) -> float:
    probability = _clip(probability, MIN_PROBABILITY, 1 - MIN_PROBABILITY)
    return math.log(probability / (1 - probability))


def _clip(value: float, minimum: float, maximum: float) -> float:
    return min(max(value, minimum), maximum)
