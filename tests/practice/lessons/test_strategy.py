import pytest

from tests.support.lesson_driver import ALL_STRATEGY_ANSWERS, STRATEGY_ANSWERS, run_scripted_course
from voice_literature.practice.lessons.course import STRATEGY
from voice_literature.rules.ruleset import STANDARD


@pytest.mark.parametrize("spoken", [False, True])
def test_the_whole_course_can_be_played(spoken):
    ui = run_scripted_course(ALL_STRATEGY_ANSWERS, course=STRATEGY, spoken=spoken)
    assert not ui.script and ui.delivered_texts[-1].startswith("That is the second course.")
    assert "Not quite" not in ui.text and "not the one for this step" not in ui.text


@pytest.mark.parametrize("lesson", STRATEGY.lessons, ids=lambda lesson: lesson.name)
def test_a_position_holds_whole_half_suits(lesson):
    deal = lesson.create_deal()
    in_play = [c for half_suit in deal.board.remaining_half_suits for c in STANDARD.deck.half_suits[half_suit]]
    assert sorted(card for hand in deal.hands for card in hand) == sorted(in_play)


@pytest.mark.parametrize(
    ("lesson", "step", "mistake", "explanation"),
    [
        (1, 1, "Jane, nine of spades", "Leave high spades alone"),
        (2, 0, "Jane, ace of diamonds", "Jane and Priya said no"),
        (3, 1, "Jane, six of hearts", "hands her Victor's spades"),
        (4, 0, "I don't know", "Ask for the one of them that you lack"),
        (5, 0, "claim high spades", "an even bet"),
        (6, 1, "Jane, seven of diamonds", "Jane has one card"),
        (7, 0, "hint", "Jane nine, Hannah jack"),
    ],
)
def test_a_worse_move_is_explained_and_tried_again(lesson, step, mistake, explanation):
    answers = STRATEGY_ANSWERS[lesson - 1]
    ui = run_scripted_course([*answers[:step], mistake, *answers[step:]], lesson, course=STRATEGY)
    assert explanation in ui.text and ui.saved_indices == [lesson - 1, lesson]


@pytest.mark.parametrize("opponent", ["Jane", "Priya", "Hannah"])
def test_holding_back_works_out_whoever_is_asked(opponent):
    ui = run_scripted_course([f"{opponent}, ace of spades", *STRATEGY_ANSWERS[4][1:]], 5, course=STRATEGY)
    assert ui.saved_indices == [4, 5]
