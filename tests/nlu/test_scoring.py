"""Lattice parsing, the decision model, its cost table, and endpoint timeouts."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice_literature.audio.asr.early_stopping import should_stop_decoding
from voice_literature.nlu.decision_model import Action, Posterior, Risk, load_decision_model, select_action
from voice_literature.nlu.endpoint_timeouts import TIMEOUTS, get_endpoint_timeout
from voice_literature.nlu.hypotheses import AcousticEvidence, Hypothesis, RecognizedWord
from voice_literature.nlu.intents import LOCAL_TABLE_TOPICS, Context, Decision, Intent
from voice_literature.nlu.lattice import LANGUAGE_MODEL_WEIGHT, LatticeParser
from voice_literature.nlu.lexicon import build_player_aliases
from voice_literature.nlu.scoring import describe_candidates, score_hypotheses
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.names import assign_seat_names

NAMES = assign_seat_names(6)
ASK = "jane nine of spades"
ASK_INTENT = Intent("ask", player=1, card=Card.from_code("9S"))
FRAMES_PER_LETTER = 8

posteriors = st.tuples(*3 * [st.floats(0.001, 1)]).map(lambda values: Posterior(*(v / sum(values) for v in values)))


def create_parser(topics=(), half_suit=None):
    context = Context((*topics, *LOCAL_TABLE_TOPICS), NAMES, half_suit=half_suit)
    return LatticeParser(context, build_player_aliases(NAMES), "")


def create_hypotheses(parser, scores):
    """Return hypotheses of equal duration whose scores, including the language model's, are `scores`."""
    total, frame_count = sum(map(math.exp, scores.values())), FRAMES_PER_LETTER * (len(max(scores, key=len)) + 1)
    hypotheses = []
    for text, score in sorted(scores.items(), key=lambda item: -item[1]):
        words, start, scale = [], 0, frame_count // (len(text) + 1)
        for word in text.split():
            confidence = sum(math.exp(value) for other, value in scores.items() if word in other.split()) / total
            words.append(RecognizedWord(word, start, start := start + scale * (len(word) + 1), confidence))
        acoustic_score = score + LANGUAGE_MODEL_WEIGHT * parser.language_model.compute_cost(text)
        hypotheses.append(Hypothesis(tuple(words), acoustic_score))
    return hypotheses, AcousticEvidence(35, frozenset(range(0, frame_count * 4 // 5, 2)), 0.9)


def score_texts(scores, topics=(), half_suit=None, **evidence_changes):
    parser = create_parser(topics, half_suit)
    hypotheses, evidence = create_hypotheses(parser, scores)
    return score_hypotheses(parser, hypotheses, evidence._replace(**evidence_changes))


def get_hearing(scores, **options):
    return score_texts(scores, **options).hearing


def get_features(scores, **options):
    parser = create_parser(**options)
    hypotheses, evidence = create_hypotheses(parser, scores)
    return describe_candidates(parser, parser.build_lattice(hypotheses), evidence)[0][1]


@pytest.mark.parametrize("risk", Risk)
def test_a_certain_outcome_gets_its_action(risk):
    assert select_action(Posterior(1, 0, 0), risk) is Action.ACT
    assert select_action(Posterior(0, 1, 0), risk) is Action.REQUEST_REPEAT
    assert select_action(Posterior(0, 0, 1), risk) is Action.REJECT


@given(posteriors)
def test_an_irreversible_command_needs_the_highest_probability(posterior):
    if select_action(posterior, Risk.IRREVERSIBLE) is Action.ACT:
        assert posterior.correct > 0.8
        assert all(select_action(posterior, risk) is Action.ACT for risk in Risk)
    assert select_action(posterior, None) in (Action.REQUEST_REPEAT, Action.REJECT)


def test_the_model_was_fitted_on_the_current_features():
    samples = [
        {ASK: 0},
        {"jane gave": 0},
        {"i ask jane for the nine of spades": 0},
        {"yes": 0},
        {"stop": 0},
        {"score": 0},
    ]
    samples += [{"faster": 0}, {"nine of spades": 0}]
    assert {name for scores in samples for name in get_features(scores)} == set(load_decision_model().feature_names)


@pytest.mark.parametrize("has_alternatives", [True, False])
@pytest.mark.parametrize("text", [ASK, "jane do you have the nine of spades", f"um {ASK} please"])
def test_a_clear_ask_is_acted_on(text, has_alternatives):
    hearing = get_hearing({text: 0}, has_alternatives=has_alternatives)
    assert (hearing.intent, hearing.decision) == (ASK_INTENT, Decision.ACT)


def test_an_ask_that_lost_its_do_is_still_understood():
    assert get_hearing({"jane you have the nine of spades": 0}).intent == ASK_INTENT


def test_two_cards_with_close_scores_are_offered_as_a_choice():
    hearing = get_hearing({ASK: 0, "jane five of spades": -0.3})
    assert (hearing.decision, hearing.doubtful) == (Decision.CONFIRM, True)
    assert {intent.card.code for intent in (hearing.intent, *hearing.rivals)} == {"9S", "5S"}


def test_the_probability_of_a_move_follows_its_ratio_to_background_speech():
    results = [score_texts({"chain line of spaces": 0, ASK: score}) for score in (-9, -5, 5)]
    assert results[0].probability < results[1].probability < results[2].probability
    assert [result.hearing.decision is Decision.ACT for result in results] == [False, False, True]


@pytest.mark.parametrize(
    "evidence",
    [{"continues_background_speech": True}, {"loud_frames": frozenset(range(200))}, {"speech_probability": 0.2}],
)
def test_acoustic_evidence_of_another_source_lowers_the_probability(evidence):
    scores = {"score": 0, "store": -1}
    assert score_texts(scores, **evidence).probability < score_texts(scores).probability


@pytest.mark.parametrize("invalid", ["victor has the queen", "hannah has the three"])
def test_an_invalid_assignment_is_penalized_but_accepted_when_unambiguous(invalid):
    in_claim = {"topics": ("claim",), "half_suit": HalfSuit.LOW_HEARTS}
    assert get_hearing({invalid: 0, "victor has the three": -1}, **in_claim).text == "victor has the three"
    assert get_hearing({invalid: 0}, **in_claim).intent


@pytest.mark.parametrize(
    ("move", "report"),
    [
        ("i ask jane for the nine of spades", "i asked jane for the nine of spades"),
        ("i need the nine of spades from jane", "i needed the nine of spades from jane"),
        ("jane give me the nine of spades", "jane gave me the nine of spades"),
        ("so ask jane for the nine of spades", "so i asked jane for the nine of spades"),
        ("ask jane for the nine of spades", "don't ask jane for the nine of spades"),
        ("i declare low hearts", "i declared low hearts"),
    ],
)
def test_a_move_is_not_acted_on_if_a_report_or_a_negation_is_as_probable(move, report):
    assert get_hearing({move: 0, report: 0}).decision is not Decision.ACT


@pytest.mark.parametrize(
    ("move", "present", "past"),
    [
        ("jane can i have the nine of spades", "have", "had"),
        ("does jane have the nine of spades", "have", "has"),
        ("let me try jane for the nine of spades", "try", "tried"),
        ("shall we try jane for the nine of spades", "try", "tried"),
        ("i shall claim high clubs", "claim", "claimed"),
        ("what did they ask just now", "ask", "asked"),
    ],
)
def test_an_ungrammatical_past_tense_is_read_as_the_present(move, present, past):
    parser = create_parser()
    lattice = parser.build_lattice(create_hypotheses(parser, {move: 0, move.replace(present, past): 0})[0])
    assert [item.text for item in lattice.hypotheses] == [move]


@pytest.mark.parametrize(("acoustic_score", "expected"), [(1, "i claim the high clubs"), (-1, "i claimed high clubs")])
def test_a_past_tense_is_read_as_an_article_only_if_that_fits_the_audio_better(acoustic_score, expected):
    parser = create_parser()
    past, present = create_hypotheses(parser, {"i claimed high clubs": 0, "i claim the high clubs": -1})[0]
    lattice = parser.build_lattice([past._replace(acoustic_score=0), present._replace(acoustic_score=acoustic_score)])
    assert lattice.hypotheses[0].text == expected


def test_a_yes_with_an_equally_probable_no_is_not_acted_on():
    hearing = get_hearing({"yeah": 0, "no": 0}, topics=["confirming"])
    assert (hearing.intent, hearing.decision) != (Intent("yes"), Decision.ACT)


@pytest.mark.parametrize("text", ["i'm not sure", "yes maybe", "yes and no", "not yes"])
def test_only_a_plain_yes_is_acted_on_at_any_confidence(text):
    hearing = get_hearing({text: 0}, topics=["confirming"])
    assert (hearing.intent, hearing.decision) != (Intent("yes"), Decision.ACT)


@pytest.mark.parametrize("text", ["jane has the nine of spades", "the dog needs a walk", "hair"])
def test_a_remark_gets_no_response(text):
    hearing = get_hearing({text: 0})
    assert (hearing.intent, hearing.garbled) == (None, False)


def test_stop_listening_wins_over_the_start_listening_that_it_sounds_like():
    parser = create_parser()
    lattice = parser.build_lattice(create_hypotheses(parser, {"start listening": 0, "stop listening": -1})[0])
    assert lattice.candidates[0].intent == Intent("stop_listening")


def test_a_word_that_the_game_teaches_outweighs_a_rare_word_that_sounds_the_same():
    language_model = create_parser().language_model
    assert language_model.compute_cost("quit") + 3 < language_model.compute_cost("quid")


@pytest.mark.parametrize(
    "text", ["jane got the nine of spades", "i pass to victor", "i ask jane for the nine of spades"]
)
def test_a_move_that_sounds_the_same_as_its_report_is_never_acted_on(text):
    assert get_hearing({text: 0}).decision is not Decision.ACT


def test_a_question_with_has_and_got_is_no_report():
    hearing = get_hearing({"has jane got the nine of spades": 0})
    assert (hearing.intent, hearing.decision) == (ASK_INTENT, Decision.ACT)


def test_hypotheses_with_the_same_intent_are_summed():
    alike = ("jane the nine of spades", "jane nine spades", "jane a nine of spades")
    scores = {"jane five of spades": 0, ASK: -0.5} | dict.fromkeys(alike, -0.5)
    assert get_hearing(scores).intent == ASK_INTENT


def test_a_name_is_matched_when_its_first_phoneme_is_lost():
    assert get_hearing({"anna nine of spades": 0}).intent == Intent("ask", player=5, card=ASK_INTENT.card)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("could you put the kettle on the stove now", True),
        ("could you got", False),
        ("what was the question before that", False),
        ("priya two you have the king of", False),
        ("i'm some those ace of", False),
    ],
)
def test_decoding_stops_only_for_long_speech_that_names_no_card_or_player(words, expected):
    assert should_stop_decoding(create_parser(), words) is expected


def test_a_possibly_incomplete_command_has_a_longer_endpoint_timeout():
    assert get_endpoint_timeout(score_texts({ASK: 0})) <= TIMEOUTS.command
    for scores in ({"jane nine of club": 0}, {"jane nine clubs": 0}, {"hand": 0, "honey": 1}):
        assert get_endpoint_timeout(score_texts(scores)) > TIMEOUTS.command


def test_a_name_with_an_aside_waits_longer_for_its_request_than_talk_does():
    assert get_endpoint_timeout(score_texts({"hannah my poor": 0})) >= TIMEOUTS.mid_command
    assert get_endpoint_timeout(score_texts({"hannah has gone to the shops": 0})) == TIMEOUTS.background_speech


@pytest.mark.parametrize("reply", ["yes", "no", "okay"])
def test_a_reply_to_no_question_waits_for_the_command_that_it_opens(reply):
    assert get_endpoint_timeout(score_texts({reply: 0})) == TIMEOUTS.mid_command
    assert get_endpoint_timeout(score_texts({reply: 0}, topics=("confirming",))) < TIMEOUTS.mid_command


def test_an_unfinished_claim_is_not_completed_as_a_pronoun():
    result = score_texts({"i declare those": 0})
    assert result.hearing.doubtful and get_endpoint_timeout(result) > Context().longest_pause


def test_a_partial_ask_gets_the_longest_timeout_and_a_correction_does_not():
    for words in ("jane", "nine of spades", "ask jane for the", "how many cards does"):
        assert get_endpoint_timeout(score_texts({words: 0}), longest_pause=7) > 7
    assert get_endpoint_timeout(score_texts({"no ten of spades": 0}), longest_pause=7) < 1
