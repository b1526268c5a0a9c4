"""Convert an utterance's recognition hypotheses to a `Hearing`, by the decision model."""

from collections.abc import Sequence
from typing import NamedTuple

from voice_literature.nlu.bigrams import list_bigrams
from voice_literature.nlu.decision_features import Features, extract_features, is_answer_awaited
from voice_literature.nlu.decision_model import Action, Posterior, classify_risk, load_decision_model, select_action
from voice_literature.nlu.grammar import get_word_list
from voice_literature.nlu.hypotheses import AcousticEvidence, Hypothesis
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Decision, Hearing, Intent
from voice_literature.nlu.lattice import Candidate, Lattice, LatticeParser, is_claim_by_pronoun
from voice_literature.nlu.understanding import create_accepted_hearing, find_tied_intents, has_missing_slot

MAX_CANDIDATES = 3
MAX_ADDRESS_WORDS = 4
MIN_RIVAL_PROBABILITY = 0.1
"""A confirmation prompt also offers each other candidate that is at least this probable."""
PREFIX_MARGIN = 3.0
"""The utterance may be unfinished if a command prefix scores within this log-likelihood of the best hypothesis."""

_UNOFFERED_KINDS = (IntentKind.HISTORY, IntentKind.VAGUE_ASK, IntentKind.PEEK, IntentKind.NO)


class ScoredResult(NamedTuple):
    hearing: Hearing
    probability: float = 0.0
    """That the best candidate is what the player said to the game."""
    is_prefix: bool = False
    """A probable hypothesis is the start of a longer command."""
    is_chainable: bool = False
    """Another command may follow in the same utterance."""
    is_address: bool = False
    """It is no command, but a few words with a name, which a request may follow: "Hannah, love"."""
    sentence_end_cost: float = 0.0
    """The conversation model's cost of ending a sentence at the command's last word."""
    is_unprompted: bool = False
    """It was said at the table while no question was open."""


def score_hypotheses(
    parser: LatticeParser, hypotheses: Sequence[Hypothesis], evidence: AcousticEvidence
) -> ScoredResult:
    """Decide the response to `hypotheses`, given best first."""
    text = next((hypothesis.text for hypothesis in hypotheses if hypothesis.words), "")
    if not text:
        return ScoredResult(create_rejected_hearing(""))
    lattice = parser.build_lattice(hypotheses)
    candidates, feature_rows = zip(*describe_candidates(parser, lattice, evidence), strict=True)
    ranking = list(zip(candidates, load_decision_model().predict_posteriors(feature_rows), strict=True))
    ranking.sort(key=lambda entry: -entry[1].correct)
    best, posterior = ranking[0]
    action = select_action(posterior, best and classify_risk(best.parse, best.best.text))
    if parser.context.asleep and not (best and best.intent.kind == IntentKind.START_LISTENING and action is Action.ACT):
        return ScoredResult(create_rejected_hearing(text))
    is_prefix = _is_possibly_unfinished(parser, lattice)
    if best is None or action in (Action.REJECT, Action.REQUEST_REPEAT):
        hearing = create_rejected_hearing(text, garbled=action is Action.REQUEST_REPEAT)
        is_address = len(words := text.split()) <= MAX_ADDRESS_WORDS and not parser.names.isdisjoint(words)
        return ScoredResult(hearing, posterior.correct, is_prefix, is_address=is_address)
    rivals = _list_rivals(best, ranking[1:]) if action is Action.CONFIRM else []
    rivals += find_tied_intents(best.parse, parser.parse_text(best.best.text))
    is_cut_off = _is_possibly_cut_off(best, is_prefix=is_prefix)
    doubtful = action is Action.CONFIRM or best.parse.needs_confirmation or is_cut_off
    hearing = create_accepted_hearing(best.best.text, best.intent, doubtful, list(dict.fromkeys(rivals)))
    return ScoredResult(
        hearing,
        posterior.correct,
        is_prefix=is_prefix or is_cut_off,
        is_chainable=best.parse.commands[-1].chain,
        sentence_end_cost=parser.language_model.compute_conversation_cost(*list_bigrams(hearing.text)[-1]),
        is_unprompted="table" in parser.context.topics and not is_answer_awaited(parser.context),
    )


def describe_candidates(
    parser: LatticeParser, lattice: Lattice, evidence: AcousticEvidence
) -> list[tuple[Candidate | None, Features]]:
    """Return the best candidates with their features, or one entry for None if `lattice` has no candidate."""
    candidates: Sequence[Candidate | None] = lattice.candidates[:MAX_CANDIDATES] or [None]
    return [(candidate, extract_features(parser, lattice, candidate, evidence)) for candidate in candidates]


def create_rejected_hearing(text: str, *, garbled: bool = False) -> Hearing:
    return Hearing(text, None, Decision.REJECT, garbled=garbled)


def is_suit_missing(text: str) -> bool:
    return not any(stem in text for stem in (*get_word_list("suit_stems"), "joker"))


def _is_possibly_cut_off(candidate: Candidate, *, is_prefix: bool) -> bool:
    """Return whether a move would be completed by a guess: "I declare the" as "them", or "ask Jane for" as "four"."""
    intent, text = candidate.intent, candidate.best.text
    if is_claim_by_pronoun(intent):
        return text.split()[-1] in get_word_list("article_like_pronouns")
    return is_prefix and intent.kind == IntentKind.ASK and not has_missing_slot(intent) and is_suit_missing(text)


def _is_possibly_unfinished(parser: LatticeParser, lattice: Lattice) -> bool:
    best = max(lattice.hypotheses, key=lambda item: item.score)
    if not best.text:
        return False  # A transient noise.
    min_score = min(best.score, lattice.hypotheses[0].score) - PREFIX_MARGIN
    return any(
        parser.is_prefix(item.text)
        and (
            item.parse is None
            or has_missing_slot(item.parse.intent)
            or item.text.split()[-1] in get_word_list("function_words")
        )
        for item in lattice.hypotheses
        if item.score > min_score
    )


def _list_rivals(best: Candidate, others: Sequence[tuple[Candidate | None, Posterior]]) -> list[Intent]:
    """Return the probable intents of `others` that the game can offer as a choice beside `best`."""
    return [
        other.intent
        for other, posterior in others
        if other
        and posterior.correct >= MIN_RIVAL_PROBABILITY
        and other.intent.kind == best.intent.kind not in _UNOFFERED_KINDS
        and has_missing_slot(other.intent) == has_missing_slot(best.intent)
    ]
