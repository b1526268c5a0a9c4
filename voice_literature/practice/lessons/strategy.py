"""The strategy course: seven endgame positions. Their text is in `strategy.toml`."""

from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.lessons.basics import YES, ScriptedLesson
from voice_literature.practice.lessons.notation import (
    HANNAH,
    JANE,
    PRIYA,
    THOMAS,
    VICTOR,
    YOU,
    make_ask,
    make_correct_claim,
    make_player_asks,
)
from voice_literature.practice.lessons.tutor import LessonTutor
from voice_literature.rules.cards import HalfSuit
from voice_literature.rules.moves import Ask

OPPONENTS = (JANE, PRIYA, HANNAH)


async def run_giving_away_lesson(tutor: LessonTutor) -> None:
    await tutor.explain_step("position")
    await tutor.play_move(make_ask(JANE, "KS", VICTOR))
    await tutor.play_move(make_ask(VICTOR, "6H", PRIYA))
    await tutor.play_move(make_ask(PRIYA, "9C", YOU))
    await tutor.ask_quiz_question("learns", [YES])
    await tutor.expect_move("move", make_player_asks("5H 7H", OPPONENTS) + make_player_asks("6H", (JANE, HANNAH)))
    await tutor.explain_step("moral")


async def run_reading_lesson(tutor: LessonTutor) -> None:
    await tutor.explain_step("position")
    await tutor.play_move(make_ask(VICTOR, "AD", JANE))
    await tutor.play_move(make_ask(JANE, "2C", THOMAS))
    await tutor.play_move(make_ask(THOMAS, "AD", PRIYA))
    await tutor.play_move(make_ask(PRIYA, "3C", YOU))
    await tutor.expect_move("move", make_ask(YOU, "AD", HANNAH))
    await tutor.explain_step("moral")


async def run_whom_not_lesson(tutor: LessonTutor) -> None:
    await tutor.explain_step("position")
    await tutor.play_move(make_ask(JANE, "AS", VICTOR))
    await tutor.play_move(make_ask(VICTOR, "QS", PRIYA))
    await tutor.play_move(make_ask(VICTOR, "KS", PRIYA))
    await tutor.play_move(make_ask(VICTOR, "AS", HANNAH))
    await tutor.play_move(make_ask(HANNAH, "2C", YOU))
    await tutor.ask_quiz_question("danger", [Intent(IntentKind.NAMED, player=JANE)], "answer_who")
    await tutor.expect_move("move", make_player_asks("6H 7H", (PRIYA, HANNAH)))
    await tutor.explain_step("moral")


async def run_signalling_lesson(tutor: LessonTutor) -> None:
    await tutor.explain_step("position")
    await tutor.play_move(make_ask(VICTOR, "2C", JANE))
    await tutor.play_move(make_ask(JANE, "9H", VICTOR))
    await tutor.play_move(make_ask(VICTOR, "3C", JANE))
    await tutor.play_move(make_ask(JANE, "10H", YOU))
    await tutor.expect_move("move", make_ask(YOU, "3C", JANE))
    await tutor.play_move(make_ask(JANE, "AH", VICTOR))
    await tutor.play_move(make_correct_claim(tutor.deal, VICTOR, HalfSuit.LOW_CLUBS))
    await tutor.explain_step("moral")


async def run_holding_back_lesson(tutor: LessonTutor) -> None:
    await tutor.explain_step("position")
    await tutor.expect_move("move", Ask)
    await tutor.explain_step("listen")
    opponent = tutor.deal.board.turn
    await tutor.play_move(make_ask(opponent, "7H", VICTOR))
    await tutor.play_move(make_ask(VICTOR, "AS", opponent))
    await tutor.play_move(make_ask(opponent, "5H", YOU))
    await tutor.expect_move("claim", make_correct_claim(tutor.deal, YOU, HalfSuit.HIGH_SPADES))
    await tutor.explain_step("moral")


async def run_counting_lesson(tutor: LessonTutor) -> None:
    await tutor.explain_step("position")
    await tutor.play_move(make_ask(JANE, "QH", VICTOR))
    await tutor.play_move(make_ask(VICTOR, "7D", HANNAH))
    await tutor.play_move(make_ask(HANNAH, "AH", YOU))
    await tutor.expect_query("counts", IntentKind.COUNTS)
    await tutor.expect_move("move", make_ask(YOU, "7D", PRIYA))
    await tutor.explain_step("moral")


async def run_remembering_lesson(tutor: LessonTutor) -> None:
    await tutor.explain_step("method")
    await tutor.explain_step("position")
    await tutor.play_move(make_ask(JANE, "9S", VICTOR))
    await tutor.explain_step("keep")
    await tutor.play_move(make_ask(JANE, "2C", THOMAS))
    await tutor.explain_step("drop")
    await tutor.play_move(make_ask(THOMAS, "3C", HANNAH))
    await tutor.play_move(make_ask(HANNAH, "JS", THOMAS))
    await tutor.play_move(make_ask(HANNAH, "6C", YOU))
    expected_asks = [make_ask(YOU, "9S", JANE), make_ask(YOU, "JS", HANNAH)]
    await tutor.expect_move("move", expected_asks)
    await tutor.expect_move("other", expected_asks)
    await tutor.explain_step("moral")


LESSONS = (
    ScriptedLesson(
        run_giving_away_lesson, ("2H 3H 4H KS", "9S 10S JS QS", "5H 10C", "JC QC AS", "9C KC", "6H 7H AC"), JANE
    ),
    ScriptedLesson(run_reading_lesson, ("9D 10D JD", "4C 5C", "QD", "6C 7C", "KD 3C", "AD 2C"), VICTOR),
    ScriptedLesson(
        run_whom_not_lesson, ("2H 3H 4H 5H", "9S 10S 6H", "JS 3C", "QS KS 7H 4C", "AS 2C 5C", "6C 7C"), JANE
    ),
    ScriptedLesson(run_signalling_lesson, ("2C", "QH KH", "4C 5C 6C 7C JH", "", "3C 9H 10H AH", ""), VICTOR),
    ScriptedLesson(run_holding_back_lesson, ("9S 10S JS QS", "2H 3H", "KS 5H", "4H", "AS 7H", "6H")),
    ScriptedLesson(run_counting_lesson, ("2D 3D 4D 5D 9H 10H JH", "KH", "6D", "7D AH", "", "QH"), JANE),
    ScriptedLesson(run_remembering_lesson, ("KS AS", "10S 4C", "9S 2C", "3C", "JS 6C", "QS 5C 7C"), JANE),
)
