"""A fixed subset of the wordings benchmark, which excludes the held-out sentences."""

from scripts.benchmarks.wordings import evaluate_spoken, evaluate_typed
from scripts.simulation.speech import get_model_directory
from voice_literature.audio.asr.transcriber import Transcriber


def test_typed_free_form_commands_are_parsed_and_commentary_is_never_a_move():
    row = evaluate_typed("tuning")
    assert row.correct_count >= 0.97 * row.command_count
    assert (row.wrong_moves, row.false_move_count) == (0, 0)


def test_spoken_free_form_commands_are_parsed_and_commentary_is_never_a_move():
    row = evaluate_spoken(Transcriber(get_model_directory()), "tuning", stride=15, voices=("flite awb",))
    assert row.correct_count >= 0.7 * row.command_count
    assert row.after_one_question >= 0.85 * row.command_count
    assert row.false_move_count == 0
    # Two of the sentences pause after a whole move and then correct it, as a second utterance.
    assert row.wrong_moves <= 2
