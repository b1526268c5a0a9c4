"""The seven basic lessons. Their text is in `sentences/en/lessons.toml`."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import NamedTuple

from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.practice.lessons.notation import (
    HANNAH,
    JANE,
    PRIYA,
    THOMAS,
    VICTOR,
    YOU,
    make_ask,
    make_correct_claim,
    parse_cards,
)
from voice_literature.practice.lessons.tutor import LessonTutor
from voice_literature.rules.cards import HalfSuit, Suit
from voice_literature.rules.deal import Deal
from voice_literature.rules.moves import Ask, Asked, Pass, Seat
from voice_literature.rules.ruleset import STANDARD

YES, NO = Intent(IntentKind.YES), Intent(IntentKind.NO)

OPENING_HANDS = (
    "2H 3H 5H 10S QS KS 4C 6C",
    "9S 4H 9H 10H 2S 3S 9C 2D",
    "JH QH 4S 5S 10C JC 3D 9D",
    "6H KH 6S QC 4D 5D 10D JD",
    "7H JS 7S 7C 3C KC 6D QD",
    "AH AS 2C 5C AC 7D KD AD",
)
CLAIMING_HANDS = (
    "2H 3H 5H 10S QS KS AS 4C",
    "9S 9H 10H 2S 3S 9C 2D 6C",
    "4H JH QH 4S 5S 10C 3D 9D",
    "KH 6S QC JC 4D 5D 10D JD",
    "6H 7H JS 7S 7C 3C KC QD",
    "AH 2C 5C AC 6D 7D KD AD",
)
ENDGAME_HANDS = ("9C 10C JC QC KC AC", "AD", "9D 10D", "", "JD QD KD", "")


class ScriptedLesson(NamedTuple):
    """A `script` named `run_<catalog key>_lesson` and its initial deal."""

    script: Callable[[LessonTutor], Awaitable[None]]
    hands: tuple[str, ...] = OPENING_HANDS
    first_seat: Seat = YOU

    @property
    def name(self) -> str:
        return self.script.__name__.removeprefix("run_").removesuffix("_lesson")

    def create_deal(self) -> Deal:
        """Create the deal, awarding half-suits absent from `hands` to alternating teams."""
        hands = [parse_cards(hand) for hand in self.hands]
        in_play = {STANDARD.deck.half_suit_by_card[card] for hand in hands for card in hand}
        claimed_half_suits = [half_suit for half_suit in STANDARD.deck.half_suits if half_suit not in in_play]
        deal = Deal(STANDARD, hands, self.first_seat)
        won = tuple((half_suit, n % 2) for n, half_suit in enumerate(claimed_half_suits))
        deal.board = deal.initial_board = replace(deal.board, won=won)
        return deal


async def run_half_suits_lesson(tutor: LessonTutor) -> None:
    await tutor.explain_step("game")
    await tutor.explain_step("halves")
    for name, half_suit in (("first", HalfSuit.HIGH_HEARTS), ("second", HalfSuit.LOW_SPADES)):
        suitless_intent = Intent(IntentKind.HALF_SUIT, value="high" if half_suit.is_high else "low")
        await tutor.ask_quiz_question(
            name, [Intent(IntentKind.HALF_SUIT, half_suit=half_suit), suitless_intent], "which_half"
        )


async def run_hand_lesson(tutor: LessonTutor) -> None:
    await tutor.explain_step("dealt")
    await tutor.expect_query("whole", IntentKind.HAND)
    await tutor.expect_query("part", IntentKind.HAND, suit=Suit.SPADES)
    missing_card_intents = [Intent(IntentKind.CARD, card=card) for card in parse_cards("9S JS AS")]
    await tutor.ask_quiz_question("lack", missing_card_intents, "which_card", half_suit=HalfSuit.HIGH_SPADES)
    await tutor.expect_query("missing", IntentKind.MISSING, half_suit=HalfSuit.LOW_HEARTS)


async def run_asking_lesson(tutor: LessonTutor) -> None:
    await tutor.explain_step("teams")
    await tutor.explain_step("rule")
    await tutor.expect_move("first", make_ask(YOU, "9S", JANE))
    await tutor.explain_step("hit")
    event = await tutor.expect_move("own", Ask)
    await tutor.explain_step("hit_again" if isinstance(event, Asked) and event.hit else "miss")


async def run_clues_lesson(tutor: LessonTutor) -> None:
    await tutor.explain_step("listen")
    await tutor.play_move(make_ask(PRIYA, "AD", VICTOR))
    await tutor.ask_quiz_question("holds", [YES])
    await tutor.explain_step("one")
    await tutor.ask_quiz_question("lacks", [NO])
    await tutor.explain_step("two")
    await tutor.ask_quiz_question("answer", [NO])
    await tutor.explain_step("three", "use")
    await tutor.play_move(make_ask(VICTOR, "2D", HANNAH))
    await tutor.play_move(make_ask(HANNAH, "7C", THOMAS))
    await tutor.play_move(make_ask(HANNAH, "3C", YOU))
    await tutor.expect_move("take", make_ask(YOU, "7C", HANNAH))
    await tutor.explain_step("moral")


async def run_questions_lesson(tutor: LessonTutor) -> None:
    await tutor.explain_step("listen")
    await tutor.play_move(make_ask(JANE, "JH", VICTOR))
    await tutor.expect_query("last", IntentKind.LAST_QUESTION)
    await tutor.explain_step("only_last")
    await tutor.expect_query("count", IntentKind.COUNTS, player=JANE)
    await tutor.expect_query("turn", IntentKind.TURN)
    await tutor.explain_step("others")


async def run_claiming_lesson(tutor: LessonTutor) -> None:
    await tutor.explain_step("rule")
    await tutor.expect_move("first", make_correct_claim(tutor.deal, YOU, HalfSuit.LOW_HEARTS))
    await tutor.explain_step("listen")
    tutor.deal.board = replace(tutor.deal.board, turn=THOMAS)
    await tutor.play_move(make_ask(THOMAS, "9S", JANE))
    await tutor.play_move(make_ask(THOMAS, "2C", PRIYA))
    await tutor.play_move(make_ask(PRIYA, "2D", YOU))
    await tutor.expect_move("second", make_correct_claim(tutor.deal, YOU, HalfSuit.HIGH_SPADES))


async def run_ending_lesson(tutor: LessonTutor) -> None:
    await tutor.explain_step("late")
    await tutor.expect_move("claim", make_correct_claim(tutor.deal, YOU, HalfSuit.HIGH_CLUBS))
    await tutor.expect_move("pass", Pass)
    teammate = tutor.deal.board.turn
    await tutor.play_move(make_ask(teammate, "AD", JANE))
    await tutor.explain_step("over")
    await tutor.play_move(make_correct_claim(tutor.deal, teammate, HalfSuit.HIGH_DIAMONDS))
    await tutor.explain_step("moral")


LESSONS = (
    ScriptedLesson(run_half_suits_lesson),
    ScriptedLesson(run_hand_lesson),
    ScriptedLesson(run_asking_lesson),
    ScriptedLesson(run_clues_lesson, first_seat=PRIYA),
    ScriptedLesson(run_questions_lesson, first_seat=JANE),
    ScriptedLesson(run_claiming_lesson, CLAIMING_HANDS),
    ScriptedLesson(run_ending_lesson, ENDGAME_HANDS),
)
