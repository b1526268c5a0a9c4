"""Verifies every explanation's text with a SAT solver that shares no code with the game."""

from collections import Counter
from random import Random

import pytest

from scripts.simulation.explanation_checker import PublicRecord, UnsoundError, verify_assessment
from scripts.simulation.review_checker import check_review, play_bot_deal
from tests.support.matches import HANNAH, THOMAS, YOU, make_match, make_random_finished_match, to_card
from voice_literature.rules.moves import Ask
from voice_literature.rules.ruleset import RULE_CHOICES, STANDARD

ASSESSMENT = "Better: ask Hannah for the nine of spades, a sure card."


def test_explanations_of_bot_deals_use_public_facts_that_imply_the_assessment():
    counts = sum((check_review(play_bot_deal(seed)) for seed in range(4)), Counter())
    assert counts["certainties"] > 40 and counts["unproved"] < counts["verdicts"] / 10


def test_explanations_are_sound_for_random_play_under_any_rules():
    counts, rng = Counter(), Random(0)
    for seed in range(16):
        rules = STANDARD.apply_changes({key: rng.choice(RULE_CHOICES[key]) for key in RULE_CHOICES})
        counts += check_review(make_random_finished_match(seed, rules, rng.choice((4, 6, 8))))
    assert counts["certainties"] > 100


@pytest.mark.parametrize(
    "reasons",
    [
        [],
        ["Hannah asked for high spades, so held one that nobody had seen."],
        ["Hannah asked for high spades, so held one that nobody had seen.", "So Hannah had the nine of spades."],
        ["At move 2, Hannah took the nine of spades, and kept it."],
        ["Jane said no to the ace of clubs.", "Hannah took the nine of spades, and kept it."],
    ],
)
def test_the_solver_rejects_incomplete_proofs_invalid_inferences_and_private_facts(reasons):
    match = make_match({YOU: "10S", THOMAS: "9S", HANNAH: "JS"}, first=HANNAH)
    match.deal.play(Ask(HANNAH, to_card("9S"), THOMAS))
    record = PublicRecord.from_snapshot(match.get_snapshot(0), match.deal.events)
    assert verify_assessment(record, ASSESSMENT, ["Hannah took the nine of spades, and kept it."]) == 1
    with pytest.raises(UnsoundError):
        verify_assessment(record, ASSESSMENT, reasons)
