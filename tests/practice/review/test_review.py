import re
from dataclasses import replace
from random import Random

import pytest

from scripts.simulation.blunders import BLUNDER_KINDS, play_deal_with_blunder
from scripts.simulation.review_checker import play_bot_deal
from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from tests.support.matches import HANNAH, JANE, THOMAS, VICTOR, YOU, make_match, make_random_finished_match, to_card
from voice_literature.bots.evaluation import SCORE_TOLERANCE
from voice_literature.bots.human_players import HumanSeats
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import Bot
from voice_literature.nlg.hand_answers import format_cards_by_half_suit
from voice_literature.nlg.messages import Message
from voice_literature.nlg.names import format_card
from voice_literature.practice.review.annotated_deal import AnnotatedDeal
from voice_literature.practice.review.chances import _combine_results, estimate_chances
from voice_literature.practice.review.decisions import count_known_cards, iter_decisions
from voice_literature.practice.review.key_moves import (
    MIN_KEY_MOVE_COST,
    extract_mistake_puzzles,
    select_costliest_moves,
)
from voice_literature.practice.review.move_costs import ACCURACY_SCALE, compute_accuracy, rate_moves
from voice_literature.practice.review.move_evaluation import MoveAnnotator
from voice_literature.practice.review.review_dialogue import ReviewDialogue
from voice_literature.practice.review.seat_commentary import format_expert_choice
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Ask, Claim, get_move
from voice_literature.rules.record import serialize_match
from voice_literature.rules.ruleset import STANDARD, TABLE_SIZES

HANDS = {YOU: "2H 3H 5H 7H 10S 2C", JANE: "4H 3C 4C", VICTOR: "6H 5C", THOMAS: "9S 2D QS", HANNAH: "JS 3D"}
HANNAH_TAKES = [(HANNAH, "9S", THOMAS), (HANNAH, "2D", YOU)]
VICTOR_TAKES = [(VICTOR, "4H", JANE), (VICTOR, "2H", HANNAH), (HANNAH, "2D", YOU)]
EXPOSING_HANDS = {YOU: "2H 2C", JANE: "3H 4H 5H", THOMAS: "6H 3C", VICTOR: "7H"}
YOU_EXPOSE_HEARTS = [(JANE, "6H", THOMAS), (JANE, "7H", YOU), *((YOU, code, JANE) for code in ("3H", "4H", "5H"))]


def play_asks(*asks, hands=HANDS, rules=STANDARD):
    match = make_match(hands, rules=rules, first=asks[0][0])
    for by, code, of in asks:
        match.deal.play(Ask(by, to_card(code), of))
    return match


def play_after_exposure(*asks, hands=EXPOSING_HANDS):
    """You publicly hold four low hearts, and Jane the six."""
    return play_asks(*YOU_EXPOSE_HEARTS, *asks, hands=hands)


def get_mistake_texts(match):
    return [annotation.message.full for annotation in AnnotatedDeal(match, 0).key_moves]


def run_review(match, script):
    ui, saved = ScriptedInterface(script), []

    def save_text(text):
        saved.append(text)
        return Message.from_text("Saved.")

    ui.saved, ui.exit_intent = (saved, run_until_exit(ReviewDialogue(create_dialogue(ui), match, save_text).run()))
    return ui


def test_the_top_moment_has_its_consequence_its_cost_and_the_better_move():
    match = play_after_exposure((YOU, "3C", JANE))
    assert re.fullmatch(
        r"You asked Jane for the three of clubs, a guess at about \d+ percent\. "
        r"A miss gives the turn to Jane, who knows where four of your cards are\. That cost about .+ half-suits?\. "
        r"Better: ask Jane for the six of hearts, a sure card\.",
        get_mistake_texts(match)[0],
    )
    assert count_known_cards(match.deal) == (1, 0)


def test_why_gives_the_deduction_and_then_the_consequences():
    _, why = run_review(play_after_exposure((YOU, "3C", JANE)), ["why"]).delivered_texts
    assert why == (
        "At move 1, Jane took the six of hearts, and kept it. A sure card keeps the turn. "
        "Your ask showed the table that you held low clubs."
    )


def test_a_miss_costs_more_against_the_opponent_who_can_use_the_turn():
    dangerous, safe = (rate_moves(play_after_exposure((YOU, "3C", of)).deal)[-1].cost for of in (JANE, HANNAH))
    assert dangerous > safe + 0.1


def test_hands_at_the_opening_moment_are_those_that_its_verdict_is_about():
    opening, hands = run_review(play_after_exposure((YOU, "3C", JANE)), ["hands"]).delivered_texts
    caption, own, jane, *_ = hands.splitlines()
    assert "Move 6. You asked" in opening and caption == "Before move 6."
    assert "Low hearts: two, three, four, five." in own and "Low hearts: six." in jane


def test_a_sure_card_that_was_taken_later_in_the_turn_is_used():
    match = play_asks(*HANNAH_TAKES, (YOU, "3C", JANE), (YOU, "9S", HANNAH), (YOU, "5C", JANE))
    assert count_known_cards(match.deal) == (1, 1)


def test_holding_back_a_certain_claim_costs_nothing():
    (rated,) = rate_moves(play_asks(*VICTOR_TAKES, (YOU, "QS", JANE)).deal)
    match = play_asks(*VICTOR_TAKES, (YOU, rated.best_move.card.code, rated.best_move.of))
    assert get_mistake_texts(match) == []
    assert "Holding back low hearts cost nothing." in AnnotatedDeal(match, 0).get_annotation(4).message.full


def test_holding_back_a_claim_is_a_mistake_while_the_first_bonus_is_open():
    match = play_asks(*VICTOR_TAKES, (YOU, "QS", JANE), rules=STANDARD.apply_changes({"bonus": "first"}))
    assert get_mistake_texts(match)[0].endswith("Better: claim low hearts, which was certain. Victor the four and six.")
    _, first, rest, _ = run_review(match, ["why", "more", "more"]).delivered_texts
    assert first.startswith("At move 1, Victor took the four of hearts, and kept it.")
    assert first.count(".") == 3 and first.endswith("say more for the rest.")
    assert rest.startswith("So Victor had the six of hearts. The first team to claim wins the bonus.")


def test_between_two_guesses_the_consequences_come_before_the_deductions():
    match = play_asks((JANE, "6H", THOMAS), (JANE, "7H", YOU), (YOU, "3C", JANE), hands=EXPOSING_HANDS)
    rated = replace(rate_moves(match.deal)[0], cost=0.2, best_move=Ask(YOU, to_card("3C"), HANNAH))
    reasons = [reason.full for reason in MoveAnnotator(rated, match.get_snapshot(0)).annotate_move().reasons]
    assert reasons[0] == "A miss gives the turn to Jane."
    assert reasons[-1].startswith("Of the deals that fitted what you knew")


def test_a_claim_certain_to_fail_is_a_key_mistake():
    match = play_asks(*VICTOR_TAKES)
    half_suit_cards = STANDARD.deck.half_suits[HalfSuit.LOW_HEARTS]
    holders = {c: YOU if c in match.deal.hands[YOU] else THOMAS for c in half_suit_cards}
    match.deal.play(Claim(YOU, HalfSuit.LOW_HEARTS, holders))
    (annotation,) = AnnotatedDeal(match, 0).key_moves
    assert annotation.message.full.startswith("You claimed low hearts, which was sure to fail. That cost about 2 half")
    assert annotation.deductions[-1].full == "So Thomas lacked the four of hearts."


def test_an_unforced_uncertain_claim_is_a_key_mistake():
    match = play_asks((HANNAH, "2D", YOU))
    half_suit_cards = STANDARD.deck.half_suits[HalfSuit.LOW_HEARTS]
    holders = {c: YOU if c in match.deal.hands[YOU] else THOMAS for c in half_suit_cards}
    match.deal.play(Claim(YOU, HalfSuit.LOW_HEARTS, holders))
    assert get_mistake_texts(match)[0].startswith("You claimed low hearts, a guess at ")


def test_luck_and_hidden_cards_change_neither_an_annotation_nor_the_accuracy():
    lucky = play_after_exposure((YOU, "3C", JANE), hands=EXPOSING_HANDS | {JANE: "3H 4H 5H 3C", THOMAS: "6H 4C"})
    unlucky = play_after_exposure((YOU, "3C", JANE), hands=EXPOSING_HANDS | {JANE: "3H 4H 5H 4C"})
    assert lucky.deal.events[-1].hit and not unlucky.deal.events[-1].hit
    assert AnnotatedDeal(lucky, 0).get_annotation(6) == AnnotatedDeal(unlucky, 0).get_annotation(6)
    assert 0 < compute_accuracy(rate_moves(lucky.deal)) == compute_accuracy(rate_moves(unlucky.deal)) < 80


def test_accuracy_is_the_mean_credit_which_falls_exponentially_with_the_cost():
    move = rate_moves(play_after_exposure().deal)[0]
    assert compute_accuracy(replace(move, cost=cost) for cost in (0, ACCURACY_SCALE, None)) == 68
    assert compute_accuracy(rate_moves(play_asks(*HANNAH_TAKES).deal)) is None


def test_accuracy_ranks_an_expert_above_a_strong_bot_and_that_above_a_beginner():
    accuracies = [
        compute_accuracy(move for seed in range(4) for move in rate_moves(play_bot_deal(seed, level).deal))
        for level in (Level.BEGINNER, Level.STRONG, Level.EXPERT)
    ]
    assert accuracies == sorted(set(accuracies))


@pytest.mark.parametrize("kind", BLUNDER_KINDS)
def test_a_planted_blunder_is_the_top_moment(kind):
    deal, move_number = next(
        planted for seed in range(30) if (planted := play_deal_with_blunder(kind, seed))[1] is not None
    )
    assert select_costliest_moves(rate_moves(deal))[0].decision.move_number == move_number


def test_the_chances_start_near_even_and_end_with_the_result():
    deal = play_bot_deal(0).deal
    chances, margin = estimate_chances(deal), deal.board.score[0] - deal.board.score[1]
    assert len(chances) == len(deal.events) + 1 and abs(chances[0].margin) < 1.5
    assert chances[-1] == (margin > 0, margin == 0, margin)
    assert all(0 <= item.win <= item.win + item.draw <= 1 + 1e-9 for item in chances)


def test_correlated_half_suits_make_a_draw_less_likely_and_keep_the_expected_margin():
    chances = _combine_results(Deal.shuffled(STANDARD, 6, Random(0)).view(0), [0.2] * 8)
    assert chances.margin == pytest.approx(1.6)
    # Independent half-suits would give a win 0.594 and a draw 0.232.
    assert (chances.win, chances.draw) == pytest.approx((0.587, 0.213), abs=1e-3)


def test_the_chances_use_no_hidden_card_and_fall_with_a_blunder():
    match = play_after_exposure((YOU, "3C", JANE))
    other = play_after_exposure((YOU, "3C", JANE), hands=EXPOSING_HANDS | {THOMAS: "6H 7H", VICTOR: "3C"})
    assert estimate_chances(match.deal) == estimate_chances(other.deal)
    _, answer = run_review(match, ["what were our chances"]).delivered_texts
    assert answer.startswith("Before move 6. From what you knew, if experts played on, your chance of winning was ")
    assert "It fell most at move 6, from " in answer


def test_the_expert_move_is_one_that_the_expert_plays():
    match = play_bot_deal(1)
    expert = Bot.from_name("Sophia", Level.EXPERT, HumanSeats(frozenset({0}), first_refusal=False))
    moves = rate_moves(match.deal, VICTOR)[:6]
    lines = [f"what would the expert have done at move {rated.decision.move_number}" for rated in moves]
    for rated, text in zip(moves, run_review(match, lines).delivered_texts[1:], strict=True):
        best_score = rated.scores[expert.choose(rated.decision.view, 0)]
        asks = [ask for ask, score in rated.scores.items() if abs(score - best_score) < SCORE_TOLERANCE]
        expected = [f"have asked {match.names[ask.of]} for the {format_card(ask.card).full}" for ask in asks]
        assert text.startswith(f"Move {rated.decision.move_number}, with the cards of Victor. The expert ")
        assert any(phrase in text for phrase in (["done the same"] if rated.decision.move in asks else expected))


def test_of_equal_asks_the_expert_names_the_one_played_or_else_the_one_in_the_verdict():
    hands = {YOU: "2H 3H 4H 2C"}
    scores = rate_moves(play_asks((YOU, "5H", JANE), hands=hands).deal)[0].scores
    worst, *_, second, best = sorted(scores, key=scores.get)
    for ask in (second, best):
        match = play_asks((YOU, ask.card.code, ask.of), hands=hands)
        assert "done the same" in format_expert_choice(rate_moves(match.deal)[0], match.get_snapshot(0)).full
        match = play_asks((YOU, worst.card.code, worst.of), hands=hands)
        choice = format_expert_choice(replace(rate_moves(match.deal)[0], best_move=ask), match.get_snapshot(0))
        assert f"asked {match.names[ask.of]} for the {format_card(ask.card).full}" in choice.full


@pytest.mark.parametrize(
    ("code", "expected"),
    [("2H", "which gave the turn to Jane."), ("3H", "which showed that Victor lacked the card and gave the turn")],
)
def test_a_sure_miss_is_said_to_show_a_lack_only_if_that_was_not_public(code, expected):
    asks = [(YOU, "3H", JANE), (JANE, "2H", VICTOR), (VICTOR, code, JANE)]
    match = play_asks(*asks, hands={YOU: "2H", JANE: "4H", VICTOR: "6H", THOMAS: "3H"})
    assert expected in run_review(match, ["move 3", "why did Victor ask that"]).delivered_texts[-1]


def test_another_player_is_judged_from_their_own_seat():
    match = play_asks(*VICTOR_TAKES)
    lines = ["how did Victor play", "move 2", "why did Victor ask that", "why", "how did Jane play"]
    _, summary, _, rationale, why, jane = run_review(match, lines).delivered_texts
    accuracy = compute_accuracy(rate_moves(match.deal, VICTOR))
    assert summary.startswith(f"Victor had an accuracy of {accuracy} percent. Asks that hit: 1 of 2.")
    assert why == rationale and rationale.startswith(
        "Move 2. Victor asked Hannah for the two of hearts: no. Victor held two of the low hearts. From that seat its"
    )
    assert jane == "Jane made no move that can be judged."


def test_what_should_i_have_done_is_answered_at_every_move_of_the_players():
    match = make_random_finished_match(3)
    own = [decision.move_number for decision in iter_decisions(match.deal)]
    lines = ["my next move", "what should I have done", "why"] * len(own)
    texts = run_review(match, ["from the start", *lines]).delivered_texts[2:]
    assert [text.split(".")[0] for text in texts[1::3]] == [f"Move {move}" for move in own]
    assert all(re.search("Better: |Nothing was clearly better|not judged", text) for text in texts[1::3])
    assert "That is the whole reason." not in texts[2::3]


def test_key_moves_can_be_navigated_in_both_directions():
    match = make_random_finished_match(1)
    one, two, three = (f"Move {annotation.move_number}." for annotation in AnnotatedDeal(match, 0).key_moves)
    lines = ["next moment", "what did I do well", "next moment", "next moment", "previous moment"]
    opening, second, _, third, no_more, back = run_review(match, lines).delivered_texts
    assert one in opening and two not in opening
    assert second.startswith(two) and third.startswith(three) and back.startswith(two)
    assert no_more.startswith("That was the last moment.")


def test_a_card_that_was_remembered_is_praised():
    match = play_after_exposure((YOU, "6H", JANE))
    _, praise, why = run_review(match, ["what did I do well", "why"]).delivered_texts
    assert praise == "Move 6. You remembered that Jane had the six of hearts."
    assert why == "At move 1, Jane took the six of hearts, and kept it."


def test_trial_play_starts_at_the_key_move_and_leaves_the_record_unchanged():
    match = play_asks(*HANNAH_TAKES, (YOU, "5C", JANE))
    before = serialize_match(match)
    lines = ["let me try", "Hannah, nine of spades", "back to the review", "my hand", "finish"]
    ui = run_review(match, lines)
    assert "nine of spades: yes." in ui.text and "Back in the review, at move 3." in ui.delivered_texts
    assert "nine" not in ui.delivered_texts[-1].split("spades: ")[1].split(".")[0]
    assert serialize_match(match) == before


def test_no_older_question_is_told_while_trying():
    match = play_asks(*HANNAH_TAKES, (YOU, "5C", JANE))
    lines = ["let me try", "why", "hint", "why", "what should I have done", "the one before"]
    trying = run_review(match, lines).text.partition("Play on from move 3.")[2]
    assert "That is certain." in trying and "Thomas" not in trying.partition("Your turn.")[2]


def test_a_deal_that_was_resigned_before_any_move_can_be_reviewed():
    match = make_match(HANDS)
    match.deal.resign_match(YOU)
    texts = run_review(match, ["why", "let me try", "next", "next moment", "save"]).delivered_texts
    assert "no move that can be judged" in texts[0]
    assert texts[1] == texts[2] == "You made no move in this deal."


def test_a_mistake_becomes_a_puzzle_whose_solution_is_the_better_move():
    match = play_after_exposure((YOU, "3C", JANE))
    (puzzle,) = extract_mistake_puzzles(rate_moves(match.deal), match.names)
    assert puzzle.certain_asks == [Ask(YOU, to_card("6H"), JANE)] and puzzle.names == match.names


def test_bad_luck_is_not_a_key_mistake():
    assert get_mistake_texts(play_asks((YOU, "4H", HANNAH))) == []


@pytest.mark.parametrize("players", TABLE_SIZES)
def test_the_moments_are_the_costliest_moves_in_order_of_cost(players):
    annotated_deal = AnnotatedDeal(make_random_finished_match(1, players=players), 0)
    costs = {number: move.cost or 0 for number, move in annotated_deal.get_rated_moves().items()}
    moment_costs = [costs[annotation.move_number] for annotation in annotated_deal.key_moves]
    assert len(moment_costs) <= 3 and moment_costs == sorted(moment_costs, reverse=True)
    assert moment_costs[:1] == [cost for cost in [max(costs.values(), default=0)] if cost >= MIN_KEY_MOVE_COST]


def test_stepping_goes_through_the_whole_deal_and_back():
    match = make_random_finished_match(1)
    count = len(match.deal.events)
    texts = run_review(match, ["from the start"] + ["next"] * (count + 1) + ["back"] * count).delivered_texts[2:]
    assert [line.split(".")[0] for line in texts[:count]] == [f"Move {n + 1}" for n in range(count)]
    assert texts[count] == "That was the last move."
    assert texts[count + 1 : -1] == texts[: count - 1][::-1]
    assert texts[-1].startswith("The start of the deal.")


def test_the_hands_are_those_of_the_move_that_was_reached():
    match = make_random_finished_match(1)
    deal = Deal(match.rules, match.deal.dealt, match.deal.initial_board.turn)
    for event in match.deal.events[:12]:
        deal.play(get_move(event))
    *_, hands, jane, _, stepped = run_review(match, ["move 12", "hands", "Jane", "hands on", "12"]).delivered_texts
    assert jane == f"Jane. {format_cards_by_half_suit(deal.hands[JANE], match.rules.deck).full}"
    assert len(hands.splitlines()) == 6 and jane in hands and stepped.endswith(hands)


def test_each_deal_of_a_match_can_be_reviewed():
    match = make_random_finished_match(2, STANDARD.apply_changes({"target_score": 9}))
    texts = run_review(match, ["deal one", "deal ninety"]).delivered_texts
    assert not texts[0].startswith("Review of deal one.")
    assert texts[1].startswith("Review of deal one.") and "last finished deal" in texts[2]


def test_the_exported_text_has_the_key_moves_the_hands_and_every_move():
    match = make_random_finished_match(1)
    (text,), annotated_deal = run_review(match, ["save"]).saved, AnnotatedDeal(match, 0)
    parts = [annotated_deal.format_summary(), annotated_deal.format_hands(0)]
    parts += map(annotated_deal.format_move, range(len(match.deal.events) + 1))
    assert all(part.full in text for part in parts)
