"""Practice activities driven by synthesized speech through the real recognizer."""

from random import Random

import numpy as np
import pytest

from scripts.simulation.drill_driver import create_memory_player, run_scripted_drill
from scripts.simulation.drill_solver import NUMBERS
from scripts.simulation.review_checker import play_bot_deal
from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from scripts.simulation.speech import generate_silence, get_model_directory, synthesize_speech
from tests.support.lesson_driver import ALL_BASIC_ANSWERS, run_scripted_course
from tests.support.puzzle_solutions import NAMES, build_solution_lines, load_puzzles
from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.dialogue.confirmation import needs_confirmation
from voice_literature.nlu.intents import Decision, Hearing
from voice_literature.nlu.understanding import understand_typed
from voice_literature.practice.drills.difficulty import DrillKind
from voice_literature.practice.puzzles import puzzle_catalog
from voice_literature.practice.puzzles.puzzle import PuzzleTask
from voice_literature.practice.puzzles.rounds import PuzzleSession
from voice_literature.practice.review.review_dialogue import ReviewDialogue


@pytest.fixture(scope="module")
def transcriber():
    return Transcriber(get_model_directory())


class RecognizingInterface(ScriptedInterface):
    """Speaks each line once, and confirms a correct but uncertain recognition."""

    def __init__(self, transcriber, script=(), player=None):
        super().__init__(script, player=player, understand=self._recognize_text)
        self.transcriber = transcriber
        self.confirmation_count = 0

    def _recognize_text(self, words, context):
        expected_intent = understand_typed(words, context).intent
        self.transcriber.reset()
        self.transcriber.listen_for(context)
        sound = np.concatenate((generate_silence(0.3), synthesize_speech(words), generate_silence(1.0)))
        hearings = self.transcriber.feed(sound) + self.transcriber.flush()
        hearing = hearings[0] if hearings else Hearing("", None, Decision.REJECT)
        assert hearing.intent == expected_intent, (words, hearing)
        if needs_confirmation(hearing):
            self.confirmation_count += 1
            self.script.appendleft("the first" if hearing.rivals else "yes")
        return hearing


def test_every_lesson_can_be_completed_by_voice(transcriber):
    ui = run_scripted_course(ui=RecognizingInterface(transcriber, ALL_BASIC_ANSWERS))
    assert ui.delivered_texts[-1].startswith("That is the whole game."), ui.transcript
    assert ui.confirmation_count <= len(ALL_BASIC_ANSWERS) // 4, ui.transcript


def test_a_drill_of_every_kind_can_be_completed_by_voice(transcriber):
    answer_correctly = create_memory_player()

    def answer_in_words(ui):
        words = answer_correctly(ui)
        return NUMBERS[int(words)] if words.isdigit() else words

    ui = run_scripted_drill(ui=RecognizingInterface(transcriber, player=answer_in_words), questions=10)
    assert ui.delivered_texts[-1].startswith("Drill over."), ui.transcript
    assert {result.kind for result in ui.saved_results if result.right} == set(DrillKind), ui.transcript
    assert sum(result.right for result in ui.saved_results) >= 9, ui.transcript


def test_a_puzzle_can_be_adjusted_and_solved_by_voice(transcriber, progress_file, monkeypatch):
    (puzzle,) = load_puzzles(PuzzleTask.TAKE)
    monkeypatch.setattr(puzzle_catalog, "select_puzzle", lambda *_: puzzle)
    ui = RecognizingInterface(transcriber, ["too easy", "what is my streak", *build_solution_lines(puzzle)])
    run_until_exit(PuzzleSession(create_dialogue(ui), progress_file, NAMES, Random(0)).run(1))
    assert {"Harder puzzles.", "Solved."} <= set(ui.delivered_texts), ui.transcript


def test_a_review_can_be_followed_and_tried_by_voice(transcriber):
    lines = ["why", "next moment", "what should I have done", "let me try", "back to the review"]
    ui = RecognizingInterface(transcriber, lines)
    run_until_exit(ReviewDialogue(create_dialogue(ui), play_bot_deal(2), print).run())
    assert ui.delivered_texts[-1].startswith("Back in the review") and "At move" in ui.text, ui.transcript


def test_the_questions_about_chances_the_expert_and_other_players_are_answered_by_voice(transcriber):
    answers = {
        "what were our chances": "your chance of winning",
        "what would the expert have done": "The expert would have",
        "how did Victor play": "Victor had an accuracy",
        "why did Victor ask that": "Victor held",
    }
    ui = RecognizingInterface(transcriber, answers)
    run_until_exit(ReviewDialogue(create_dialogue(ui), play_bot_deal(2), print).run())
    assert all(answer in ui.text for answer in answers.values()), ui.transcript
