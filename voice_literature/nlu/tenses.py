"""Distinguish a move from a report of one: "I ask Jane" and "I asked Jane" are near-homophones."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from voice_literature.nlu.grammar import get_word_list, get_word_table
from voice_literature.nlu.hypotheses import Hypothesis


class AmbiguousVerb(NamedTuple):
    """A present-tense verb in a position where its past tense is also grammatical."""

    text: str
    past_forms: Sequence[str]
    preceding_word: str
    """The nearest preceding word that is not a filler, or "" if there is none."""
    next_word: str
    word_index: int


def normalize_tenses(hypothesis: Hypothesis) -> Hypothesis:
    """Replace each ungrammatical past tense in `hypothesis`: "let me tried" becomes "let me try"."""
    texts, present_forms = [word.text for word in hypothesis.words], _get_present_forms()
    return hypothesis.replace_words(
        word._replace(text=present_forms[word.text])
        if word.text in present_forms and _requires_present_tense(texts[:index], present_forms[word.text])
        else word
        for index, word in enumerate(hypothesis.words)
    )


def restore_articles(hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    """Replace "I claimed high clubs" with "I claim the high clubs", if that is listed and fits the audio as well."""
    by_text = {hypothesis.text: hypothesis for hypothesis in reversed(hypotheses)}

    def restore_article(hypothesis: Hypothesis) -> Hypothesis:
        texts = [word.text for word in hypothesis.words]
        for index, word in enumerate(hypothesis.words):
            if phrase := get_word_table("article_homophones").get(word.text):
                other = by_text.get(" ".join((*texts[:index], phrase, *texts[index + 1 :])))
                if other and other.acoustic_score >= hypothesis.acoustic_score:
                    return other.replace_words(
                        item._replace(confidence=min(item.confidence + word.confidence, 1.0))
                        if item.text in phrase.split()
                        else item
                        for item in other.words
                    )
        return hypothesis

    return [restore_article(hypothesis) for hypothesis in hypotheses]


def find_ambiguous_verb(words: Sequence[str]) -> AmbiguousVerb | None:
    """Return the first verb of a move in `words`, unless its neighbors rule out the past tense."""
    index = next((index for index, word in enumerate(words) if word in _get_past_forms()), None)
    if index is None or "you" in words[index + 1 : index + 2]:
        return None
    preceding_words = [word for word in words[:index] if word not in get_word_list("fillers")]
    if _is_past_tense_impossible(preceding_words):
        return None
    verb, next_word = words[index], "".join(words[index + 1 : index + 2])
    return AmbiguousVerb(verb, _get_past_forms()[verb], "".join(preceding_words[-1:]), next_word, index)


def is_indistinguishable_from_report(words: Sequence[str], names: Collection[str]) -> bool:
    """Return whether no acoustic evidence can tell the move in `words` from a report, so it must be confirmed.

    The past tense of "I ask" is often not pronounced, and "Jane try the nine" is grammatical only as "tried".
    "Jane got the nine" differs from "Jane, got the nine?" only in intonation.
    """
    subjects = (*names, *get_word_list("subjects"))
    for before, subject, verb_text in zip(("", *words), words, words[1:], strict=False):
        is_question = subject in names and before in get_word_list("perfect_auxiliaries")
        if subject in subjects and verb_text in get_word_list("report_verbs") and not is_question:
            return True
    verb = find_ambiguous_verb(words)
    if verb is None:
        return False
    if verb.preceding_word in get_word_list("subjects"):
        return verb.text in get_word_list("silent_past_verbs")
    is_imperative = verb.preceding_word in names and verb.text in get_word_list("orders")
    return verb.preceding_word in (*names, *get_word_list("third_person_subjects")) and not is_imperative


def _requires_present_tense(preceding_words: Sequence[str], verb: str) -> bool:
    """Return True after "let me", and for an "asked" with no subject, which is a misrecognized "ask"."""
    is_imperative = not preceding_words and verb in get_word_list("imperatives")
    return is_imperative or _is_past_tense_impossible(preceding_words)


def _is_past_tense_impossible(preceding_words: Iterable[str]) -> bool:
    """Return whether `preceding_words`, such as "let me" or "can I", require a present tense."""
    *_, before_last, last = "", "", *preceding_words
    return last in get_word_list("before_a_present") or before_last in get_word_list("auxiliaries")


@cache
def _get_past_forms() -> dict[str, list[str]]:
    return {verb: past_forms.split() for verb, past_forms in get_word_table("past_tenses").items()}


@cache
def _get_present_forms() -> dict[str, str]:
    return {past: verb for verb, past_forms in _get_past_forms().items() for past in past_forms}
