"""Open speakers, with the real synthesizer, canceller and recognizer in a simulated room."""

from itertools import islice

import pytest

from scripts.simulation.echo_simulation import EchoPath, EchoSimulation, JitteryEchoPath, generate_announcements
from scripts.simulation.speech import get_model_directory, synthesize_speech
from tests.support.controller_harness import TABLE_CONTEXT
from voice_literature.audio.tts.synthesizer import Synthesizer
from voice_literature.nlg.messages import format_sentence


@pytest.fixture(scope="module")
def announcements():
    with Synthesizer() as voice:
        return list(islice(generate_announcements(voice), 5))


def play_announcements(simulation, announcements):
    """Play each of `announcements`, and return how many were interrupted."""
    interruption_count = 0
    for announcement in announcements:
        interruption_count += simulation.play_game_speech(announcement) is not None
        simulation.play_silence(0.6)
    return interruption_count


@pytest.mark.parametrize(
    "acoustic_options", [{"gain": 1.2, "decay": 0.5, "delay": 0.3}, {"overdrive": 4}], ids=["loud", "strained"]
)
def test_the_games_own_voice_causes_no_command_and_no_interruption(announcements, acoustic_options):
    simulation = EchoSimulation(get_model_directory(), TABLE_CONTEXT, EchoPath(**acoustic_options))
    assert play_announcements(simulation, announcements) == 0
    assert simulation.commands == simulation.notices == []


@pytest.mark.parametrize(("gain", "has_echo"), [(0.2, True), (0, False)])
def test_a_faint_echo_in_a_noisy_room_is_not_taken_for_headphones(announcements, gain, has_echo):
    simulation = EchoSimulation(get_model_directory(), TABLE_CONTEXT, EchoPath(gain=gain, hiss=0.01))
    assert play_announcements(simulation, announcements) == 0
    assert simulation.pipeline.gate.has_echo is has_echo


def test_pulling_the_headphones_out_does_not_make_the_game_hear_itself(announcements):
    simulation = EchoSimulation(get_model_directory(), TABLE_CONTEXT, EchoPath(gain=0))
    play_announcements(simulation, announcements[:2])
    assert simulation.pipeline.gate.has_echo is False
    simulation.acoustics = EchoPath(gain=0.8)
    assert play_announcements(simulation, announcements[2:]) <= 1
    assert simulation.commands == []


@pytest.mark.parametrize("gain", [0, 0.5], ids=["headphones", "speakers"])
def test_the_player_can_barge_in(announcements, gain):
    simulation = EchoSimulation(get_model_directory(), TABLE_CONTEXT, EchoPath(gain=gain))
    play_announcements(simulation, announcements[:2])
    simulation.schedule_player_speech(synthesize_speech("stop"), after=0.5)
    assert 0.5 < simulation.play_game_speech(announcements[2]) < 1.1
    simulation.play_silence(2)
    assert [hearing.intent.kind for hearing in simulation.commands] == ["stop"]


@pytest.mark.parametrize(
    ("cancel", "notice"),
    [(None, "no_canceller"), (lambda captured, played: captured, "between_sentences")],
    ids=["missing", "failing"],
)
def test_without_cancellation_the_pipeline_reports_once_and_becomes_half_duplex(announcements, cancel, notice):
    simulation = EchoSimulation(get_model_directory(), TABLE_CONTEXT, JitteryEchoPath(), make_canceller=lambda: cancel)
    assert play_announcements(simulation, announcements) <= 1
    assert simulation.notices == [format_sentence(f"devices.{notice}")]
    simulation.schedule_player_speech(synthesize_speech("what is the score"))
    simulation.play_silence(3)
    assert [hearing.intent.kind for hearing in simulation.commands] == ["score"]
