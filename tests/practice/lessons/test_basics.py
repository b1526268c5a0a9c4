import pytest

from scripts.simulation.scripted_ui import BargeInStep
from tests.support.lesson_driver import ALL_BASIC_ANSWERS, ANSWERS, run_scripted_course
from voice_literature.practice.lessons.basics import LESSONS
from voice_literature.rules.ruleset import STANDARD
from voice_literature.settings.schema import Settings

SECONDS_PER_ANSWER = 6


@pytest.mark.parametrize("spoken", [False, True])
def test_the_whole_course_can_be_done_in_under_ten_minutes(spoken):
    ui = run_scripted_course(ALL_BASIC_ANSWERS, spoken=spoken)
    assert not ui.script and ui.delivered_texts[-1].startswith("That is the whole game.")
    assert "Your team wins, five to three." in ui.text and "Not quite" not in ui.text
    speech_seconds = 60 * len(ui.text.split()) / Settings().rate
    assert speech_seconds + ui.now + SECONDS_PER_ANSWER * len(ALL_BASIC_ANSWERS) < 600


@pytest.mark.parametrize("lesson", LESSONS[:-1], ids=lambda lesson: lesson.name)
def test_a_prepared_deal_is_the_whole_deck_dealt_evenly(lesson):
    hands = lesson.create_deal().hands
    assert {len(hand) for hand in hands} == {8}
    assert frozenset.union(*hands) == set(STANDARD.deck.cards)


@pytest.mark.parametrize(
    ("lesson", "step", "mistake", "explanation"),
    [
        (1, 0, ["low hearts"], "make up high hearts"),
        (2, 2, ["ten"], "you hold the ten, queen and king"),
        (3, 0, ["Victor, nine of spades"], "Victor is your teammate"),
        (3, 1, ["Jane, ace of clubs"], "You hold no high clubs"),
        (3, 1, ["Jane, two of hearts"], "You hold the two of hearts yourself"),
        (4, 0, ["no"], "you may only ask in a half-suit that you hold"),
        (4, 3, ["Jane, seven of clubs"], "Hannah took the seven of clubs from Thomas"),
        (6, 4, ["claim high spades", "Victor has both", "yes"], "only the jack was left"),
        (7, 1, ["pass to Jane"], "The turn can only go to Victor or Thomas"),
    ],
)
def test_a_mistake_is_explained_and_tried_again(lesson, step, mistake, explanation):
    answers = ANSWERS[lesson - 1]
    ui = run_scripted_course([*answers[:step], *mistake, *answers[step:]], lesson)
    assert explanation in ui.text
    assert ui.saved_indices == [lesson - 1, lesson]


@pytest.mark.parametrize("card", ["nine", "jack of spades", "ace"])
def test_any_correct_answer_is_accepted(card):
    assert "Right." in run_scripted_course(["my hand", "my spades", card], 2).delivered_texts


def test_lesson_one_takes_a_bare_high_or_low():
    assert run_scripted_course(["high", "low"]).delivered_texts.count("Right.") == 2
    assert "Not quite." in run_scripted_course(["low"]).text


def test_a_player_who_stays_stuck_is_told_the_answer():
    assert "The answer is high hearts." in run_scripted_course(["I don't know", "no idea"]).delivered_texts


def test_a_hint_can_be_had_in_the_middle_of_a_move():
    assert "Hannah took the seven" in run_scripted_course([*ANSWERS[3][:3], "Jane", "I forgot"], 4).delivered_texts[-1]


@pytest.mark.parametrize(("words", "kind"), [("today's practice", "today"), ("I want to stop now", "menu")])
def test_the_player_can_leave_for_other_practice(words, kind):
    assert run_scripted_course([words]).exit_intent.kind == kind


def test_a_miss_of_the_players_own_is_explained():
    ui = run_scripted_course(["Jane, nine of spades", "Hannah, six of hearts"], 3)
    assert "On a no, the turn goes to the player you asked." in ui.delivered_texts


def test_lessons_can_be_skipped_repeated_and_picked():
    ui = run_scripted_course(["skip", "repeat lesson", "lesson six", "claim low hearts", "previous lesson"])
    assert ui.saved_indices == [0, 1, 1, 5, 4]


def test_a_side_question_is_answered_without_advancing_the_step():
    ui = run_scripted_course(["my hand", *ANSWERS[2]], 3)
    assert "Low hearts: two, three, five." in ui.text and ui.saved_indices == [2, 3]


def test_an_explanation_that_was_interrupted_is_said_again():
    ui = run_scripted_course([BargeInStep("wait", "The eights are"), "go on"])
    assert "The eights are taken out." in ui.text


def test_the_player_can_leave_for_a_game_in_mid_lesson():
    assert run_scripted_course(["new game, practice mode"], 4).exit_intent.then.value == "practice"
