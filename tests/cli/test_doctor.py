import sys

import numpy as np
import pytest

from scripts.simulation.sound_card import VirtualSoundCard, needs_card
from scripts.simulation.speech import generate_silence, get_model_directory, synthesize_speech
from tests.support.pseudo_terminal import PseudoTerminal, posix_only

pytestmark = [needs_card, posix_only]
ASK = "Jane, nine of spades"
RUN_DOCTOR = """
from voice_literature.cli.main import main
from voice_literature.cli.sound_check import SoundCheck

def mark_and_recognize(self, recognize_command=SoundCheck.recognize_command):
    print("LISTENING", flush=True)
    return recognize_command(self)

SoundCheck.recognize_command = mark_and_recognize
exit(main(["doctor"]))
"""
"""Prints a marker when listening starts, which is otherwise not observable."""


@pytest.fixture
def card():
    with VirtualSoundCard() as sound_card:
        yield sound_card


@pytest.fixture
def start_doctor(tmp_path, card):
    def start(settings="", **environment):
        (tmp_path / "settings.toml").write_text(settings)
        paths = {"VOICE_LITERATURE_HOME": str(tmp_path), "VOICE_LITERATURE_MODEL": str(get_model_directory())}
        command = [sys.executable, "-c", RUN_DOCTOR]
        return PseudoTerminal(command, card.environment | paths | environment)

    return start


def speak_ask_once(card, terminal):
    samples = np.concatenate([generate_silence(0.5), synthesize_speech(ASK)])
    terminal.expect_output("LISTENING")
    card.play_to_microphone(samples)


def test_a_healthy_machine_passes_and_each_finding_is_spoken(card, start_doctor):
    with card.record_sink() as recording, start_doctor("rate = 450") as terminal:
        terminal.expect_output("Screen reader: none running.\nVoice: working.\nSpeaker")
        assert len(recording.get_audible_times())
        terminal.expect_output(f"Please say: {ASK}")
        speak_ask_once(card, terminal)
        terminal.expect_output("I heard: .*nine of spades")
        terminal.expect_output("Echo: none")
        terminal.expect_output("You can play by voice")
        assert terminal.wait_for_exit() == 0
        assert "ALSA" not in terminal.text


def test_open_speakers_are_noticed_and_a_running_reader_is_not_talked_over(card, start_doctor):
    card.enable_loopback()
    with (
        card.record_sink() as recording,
        start_doctor("headphones = on", VOICE_LITERATURE_READER="VoiceOver") as terminal,
    ):
        terminal.expect_output("Screen reader: VoiceOver. It reads the game's printed lines")
        terminal.expect_output("Please say")
        assert not len(recording.get_audible_times())
        speak_ask_once(card, terminal)
        terminal.expect_output("Echo: the microphone picks up the game")
        terminal.expect_output("settings set headphones off")
        assert terminal.wait_for_exit() == 0


def test_a_muted_microphone_fails_with_its_fix(card, tmp_path):
    quick = "from voice_literature.cli import main, sound_check; sound_check.LISTEN_SECONDS = 0.3"
    (tmp_path / "settings.toml").write_text("output = text")
    with PseudoTerminal(
        [sys.executable, "-c", f"{quick}; exit(main.main(['doctor']))"],
        card.environment | {"VOICE_LITERATURE_HOME": str(tmp_path), "VOICE_LITERATURE_MODEL": ""},
    ) as terminal:
        terminal.expect_output("only silence. Check that it is not muted")
        assert terminal.wait_for_exit() == 1


def test_every_failure_is_reported_with_its_fix_and_a_nonzero_status(card, start_doctor):
    card.disconnect_devices()
    with start_doctor("rate = fast", VOICE_LITERATURE_MODEL="") as terminal:
        assert terminal.wait_for_exit() == 1
    for finding in (
        "line 1: rate must be",
        "No speaker was found. Plug one in",
        "run: voice-literature models install",
        "No microphone was found. Plug one in",
        "voice-literature.log",
        "Fix the speaker, speech model and microphone.",
    ):
        assert terminal.text.count(finding) == 1
