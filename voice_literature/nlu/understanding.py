"""Parse text with the templates, and fall back to the free-form parser and the intent classifier."""

import re
from dataclasses import replace
from functools import cache

from voice_literature.nlu.affirmation import filter_affirmatives
from voice_literature.nlu.classifier.arbitration import apply_classifier
from voice_literature.nlu.classifier.prediction import get_classifier_vocabulary
from voice_literature.nlu.free_form.chunking import ChunkedLine, split_into_chunks
from voice_literature.nlu.free_form.clauses import QUESTION_KINDS, parse_free_form
from voice_literature.nlu.free_form.evidence import FILLER_ROLES, is_move_prefix, is_off_topic
from voice_literature.nlu.free_form.matching import ClauseMatch
from voice_literature.nlu.free_form.vocabulary import PhraseRole, get_command_words, get_role_words
from voice_literature.nlu.grammar import REMARK, get_word_list, list_commands
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Decision, Hearing, Intent
from voice_literature.nlu.introductions import refine_names
from voice_literature.nlu.lexicon import MatchCost, PlayerAliases, build_player_aliases
from voice_literature.nlu.parser import MAX_WORDS, ParseCandidate, ParseCost, ParseResult, parse_with_templates
from voice_literature.nlu.phrasings import get_vocabulary
from voice_literature.nlu.suggestions import suggest_commands
from voice_literature.nlu.tokenization import get_normalized_words, split_words, tokenize_line
from voice_literature.rules.names import sanitize_text

MAX_LINE_LENGTH = 500
MAX_RIVALS = 3
MAX_CLASSIFIED_WORDS = 24
FREE_FORM_COST, UNMATCHED_WORD_COST = 2, 10
"""What a free reading pays, in the units of `MatchCost`. A move pays only for the words left."""

_STUTTER_PATTERN = re.compile(r"\b([^\W\d_]{1,3})(?:-\1)*-\s*(?=\1[^\W\d_])", re.IGNORECASE)
"""Matches a repeated word onset, as in "J-Jane"."""
_MOVE_KINDS = (IntentKind.ASK, IntentKind.CLAIM)


def parse_line(line: str, context: Context, player_aliases: PlayerAliases, *, typed: bool) -> ParseResult:
    """Return the parses of `line`: by template, or free-form if no template parse is conclusive."""
    parse_result = parse_with_templates(line, context, player_aliases, typed=typed)
    best = next(iter(parse_result.candidates), None)
    # One spoken word that matches no template is probably background speech.
    if 1 - typed < len(parse_result.words) <= MAX_WORDS and not (best and _is_conclusive(best, typed)):
        parse_result = _apply_free_form_parse(
            parse_result, split_into_chunks(line, player_aliases, typed=typed), context
        )
    candidates = list(filter_affirmatives(parse_result.candidates, line))
    parse_result = replace(parse_result, candidates=list(refine_names(candidates, line)) if typed else candidates)
    if 1 - typed < len(parse_result.words) <= MAX_CLASSIFIED_WORDS:
        parse_result = apply_classifier(parse_result, line, context, player_aliases, typed=typed)
    candidates = [
        candidate._replace(intent=_fill_implied_player(_normalize_retraction(candidate.intent), context))
        for candidate in (_normalize_setting_question(item, line) for item in parse_result.candidates)
        if typed or candidate.intent.kind != IntentKind.THANKS  # Spoken thanks are mostly for somebody else.
    ]
    return replace(parse_result, candidates=candidates)


@cache
def get_spoken_vocabulary(topics: tuple[str, ...]) -> frozenset[str]:
    """Return every word that a spoken command of `topics` may contain, excluding player names."""
    commands = (command for command in list_commands(topics) if command.kind != REMARK)
    filler_words = get_role_words(*FILLER_ROLES)
    return get_vocabulary(topics).union(
        get_word_list("fillers"), filler_words, get_classifier_vocabulary(topics), *map(get_command_words, commands)
    )


def understand_typed(line: str, context: Context) -> Hearing:
    """Return the `Hearing` for a typed `line`. It ignores `context.wake_word` and `context.asleep`."""
    text = sanitize_text(line[:MAX_LINE_LENGTH])
    fluent_text = _remove_false_starts(text, context.names)
    cleaned_text = _strip_question_tag(fluent_text) if len(line) <= MAX_LINE_LENGTH else ""
    parse_result = parse_line(cleaned_text, context, build_player_aliases(context.names, keep_accents=True), typed=True)
    best = parse_result.candidates[0] if parse_result.candidates else None
    if best is None or not _is_plausible(best, parse_result):
        suggestions = suggest_commands(cleaned_text, context) if len(parse_result.words) <= MAX_WORDS else ()
        return Hearing(text, None, Decision.REJECT, garbled=True, typed=True, suggestions=suggestions)
    # Many short words are one edit from "yes" or "quit".
    is_all_fuzzy = best.is_irreversible and best.parse_cost.fuzzy_match_count >= len(parse_result.words)
    doubtful = bool(best.parse_cost.unmatched_indices) or is_all_fuzzy or best.needs_confirmation
    intent = best.intent
    if best.commands[0].verbatim and intent.text:
        intent = replace(intent, text=text[cleaned_text.rindex(intent.text) :].strip())
    return create_accepted_hearing(text, intent, doubtful, find_tied_intents(best, parse_result), typed=True)


def create_accepted_hearing(
    text: str, intent: Intent, doubtful: bool, rivals: list[Intent], *, typed: bool = False
) -> Hearing:
    doubtful = doubtful or bool(rivals)
    decision = Decision.CONFIRM if doubtful or has_missing_slot(intent) else Decision.ACT
    return Hearing(text, intent, decision, doubtful, tuple(rivals[:MAX_RIVALS]), typed=typed)


def has_missing_slot(intent: Intent) -> bool:
    match intent.kind:
        case IntentKind.ASK:
            return intent.player is None or intent.card is None
        case IntentKind.CLAIM:
            return intent.half_suit is None and intent.value != "it"
        case IntentKind.PASS:
            return intent.player is None
        case _:
            return False


def find_tied_intents(best: ParseCandidate, parse_result: ParseResult) -> list[Intent]:
    """Return the other intents with the cost of `best`, as when a prefix matches two names."""
    return [
        candidate.intent
        for candidate in parse_result.candidates
        if candidate.parse_cost.cost == best.parse_cost.cost
        and candidate.intent != best.intent
        and (candidate.commands == best.commands or _is_fuzzy_alternative(candidate, best))
    ]


def _is_fuzzy_alternative(first: ParseCandidate, other: ParseCandidate) -> bool:
    same_topic = first.commands[0].topic == other.commands[0].topic
    return bool(first.parse_cost.fuzzy_match_count) and same_topic and first.intent.kind != other.intent.kind


def _is_plausible(candidate: ParseCandidate, parse_result: ParseResult) -> bool:
    """Return whether `candidate` is a command with at most one unmatched word, which marks no remark."""
    if _is_remark(candidate):
        return False
    unmatched_words = [parse_result.words[index] for index in candidate.parse_cost.unmatched_indices]
    if not unmatched_words:
        return True
    is_near = (
        len(parse_result.words) > 2 and candidate.parse_cost.cost < MatchCost.UNMATCHED + 2 * MatchCost.FUNCTION_WORD
    )
    return is_near and unmatched_words[0] not in get_word_list("remark_words")


def _is_remark(candidate: ParseCandidate) -> bool:
    return any(command.kind == REMARK for command in candidate.commands)


def _is_conclusive(candidate: ParseCandidate, typed: bool) -> bool:
    """Return whether the template parse is so good that no free-form parse could beat it."""
    kind, parse_cost = candidate.intent.kind, candidate.parse_cost
    if parse_cost.unmatched_indices or _is_remark(candidate) or kind == IntentKind.VAGUE_ASK:
        return False
    if candidate.intent.then:
        return parse_cost.cost < MatchCost.CHAIN + MatchCost.FUNCTION_WORD
    if candidate.is_irreversible:
        return not _is_loose_match(candidate, typed)
    # A free-form parse would drop the `text` slot.
    has_text = candidate.intent.text and kind != IntentKind.SET_TEXT and not parse_cost.fuzzy_match_count
    return bool(has_text) or parse_cost.cost < 2 * MatchCost.FUNCTION_WORD


def _is_loose_match(candidate: ParseCandidate, typed: bool) -> bool:
    """Return whether words were skipped. Function words count only if `typed`: the recognizer inserts them."""
    is_move = any(command.kind in _MOVE_KINDS for command in candidate.commands)
    is_loose = is_move and candidate.parse_cost.cost >= MatchCost.FUNCTION_WORD
    return bool(candidate.parse_cost.unmatched_indices) or (typed and is_loose)


def _apply_free_form_parse(parse_result: ParseResult, line: ChunkedLine, context: Context) -> ParseResult:
    match, best = parse_free_form(line, context), next(iter(parse_result.candidates), None)
    if match and (best is None or _should_prefer_match(match, best)):
        is_keyword_match = match.intent.kind not in _MOVE_KINDS
        parse_cost = ParseCost(FREE_FORM_COST * is_keyword_match + round(UNMATCHED_WORD_COST * match.penalty))
        candidate = ParseCandidate(
            match.intent, match.commands, parse_cost, is_free_form=True, needs_confirmation=match.needs_confirmation
        )
        return replace(parse_result, candidates=[candidate])
    roles = [chunk.role for chunk in line.chunks]
    candidates = [] if best and _is_false_match(best, line) else parse_result.candidates
    prefix_costs = [parse_result.prefix_cost]
    if is_move_prefix(line.chunks):
        prefix_costs.append(FREE_FORM_COST)
    elif PhraseRole.REMARK not in roles and roles.count(PhraseRole.UNKNOWN) <= len(roles) // 4:
        prefix_costs.append(MatchCost.UNMATCHED)
    prefix_cost = min((cost for cost in prefix_costs if cost is not None), default=None)
    return ParseResult(parse_result.words, candidates, prefix_cost)


def _should_prefer_match(match: ClauseMatch, candidate: ParseCandidate) -> bool:
    """Return whether the free-form `match` beats the inconclusive template `candidate`."""
    if candidate.parse_cost.unmatched_indices:
        return True
    if _is_remark(candidate) or candidate.intent.kind == IntentKind.VAGUE_ASK:
        return match.intent.kind in (IntentKind.ASK, IntentKind.PLACE)
    is_confident = not match.needs_confirmation and match.penalty < 1
    return is_confident and match.intent != candidate.intent and not candidate.is_irreversible


def _is_false_match(candidate: ParseCandidate, line: ChunkedLine) -> bool:
    """Return whether `candidate` is a loose template match of commentary."""
    roles = {chunk.role for chunk in line.chunks}
    if candidate.intent.kind == IntentKind.SET_TEXT:
        is_vague_value = not get_normalized_words("indefinite_determiners", "low_weight_words").isdisjoint(
            split_words(candidate.intent.text or "")[:1]
        )
        return bool(candidate.parse_cost.fuzzy_match_count or candidate.parse_cost.unmatched_indices) or is_vague_value
    if PhraseRole.REMARK in roles:
        return bool(candidate.parse_cost.unmatched_indices or candidate.intent.then)
    is_move = candidate.is_irreversible or candidate.intent.kind in (*_MOVE_KINDS, IntentKind.VAGUE_ASK)
    is_commentary = not roles.isdisjoint((PhraseRole.COMMENTARY, PhraseRole.HEDGE, PhraseRole.I_HOLD)) or is_off_topic(
        line, line.chunks
    )
    return _is_loose_match(candidate, line.typed) and is_move and is_commentary


def _fill_implied_player(intent: Intent, context: Context) -> Intent:
    """After a hit, direct an ask with no player to `context.last_asked`."""
    intent = _normalize_wait(intent)
    if context.last_asked is None or intent.kind == IntentKind.NO:
        return intent
    if intent.kind == IntentKind.ASK and intent.player is None and (intent.card or intent.value):
        intent = replace(intent, player=context.last_asked, is_player_implied=True)
    return replace(intent, then=intent.then and _fill_implied_player(intent.then, context))


def _normalize_setting_question(candidate: ParseCandidate, line: str) -> ParseCandidate:
    """Read "are instant keys on?" as a request for the setting's value, which must not change it."""
    if candidate.intent.kind != IntentKind.SET or not candidate.is_free_form:
        return candidate
    first_word, second_word, *_ = *split_words(line), ""
    is_question = first_word in get_word_list("question_copulas") and second_word not in get_word_list("dummy_subjects")
    question = Intent(IntentKind.GET_SETTING, option=candidate.intent.option)
    return candidate._replace(intent=question) if is_question else candidate


def _normalize_retraction(intent: Intent) -> Intent:
    """Treat a cancellation that a replacement follows ("scratch that, queen of spades") as a correction."""
    return replace(intent, kind=IntentKind.NO) if intent.kind == IntentKind.CANCEL and _is_slot(intent.then) else intent


def _is_slot(intent: Intent | None) -> bool:
    return intent is not None and intent.kind in (IntentKind.ASK, IntentKind.CARD, IntentKind.PLAYER)


def _normalize_wait(intent: Intent) -> Intent:
    """Move a leading wait after its question ("hang on, what's the score?"), or drop it before a move."""
    next_intent = intent.then
    if intent.kind != IntentKind.WAIT or next_intent is None:
        return intent
    if next_intent.kind in QUESTION_KINDS and next_intent.then is None:
        return replace(next_intent, then=replace(intent, then=None))
    return next_intent if next_intent.kind in _MOVE_KINDS else intent  # A move cancels the wait.


def _remove_false_starts(text: str, names: tuple[str, ...]) -> str:
    """Remove each `_STUTTER_PATTERN` match that is not part of one of `names`, such as "Li-Ling"."""

    def get_replacement(match: re.Match[str]) -> str:
        repetition = (match[0] + match[1]).casefold()
        return match[0] if any(repetition in name.casefold() for name in names) else ""

    return _STUTTER_PATTERN.sub(get_replacement, text)


def _strip_question_tag(text: str) -> str:
    """Remove a tag such as the last word of "you have the ace of hearts, no?", which is no retraction."""
    tokens = tokenize_line(text)
    has_tag = len(tokens) > 2 and tokens[-1].word in get_word_list("question_tags")
    has_tag = has_tag and tokens[-2].word not in get_word_list("disjunctions")
    return text[: tokens[-1].start] + "?" if has_tag and text.rstrip().endswith("?") else text
