"""Fixtures that drive dialogues through the real recognizer."""

import numpy as np
import pytest

from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from scripts.simulation.speech import generate_silence, get_model_directory, synthesize_speech
from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.nlu.intents import Decision, Hearing

MAX_TRANSCRIPT_LINES = 200
"""Makes a looping dialogue fail instead of hanging."""


@pytest.fixture(scope="session")
def recognize_text():
    transcriber = Transcriber(get_model_directory())

    def recognize_once(words, context):
        transcriber.reset()
        transcriber.listen_for(context)
        sound = np.concatenate([generate_silence(0.4), synthesize_speech(words), generate_silence(0.4)])
        hearings = (*transcriber.feed(sound), *transcriber.flush())
        return next((hearing for hearing in hearings if hearing.intent), Hearing(words, None, Decision.REJECT))

    return recognize_once


@pytest.fixture
def run_by_voice(recognize_text):
    """Run a dialogue on synthesized `lines`, accepting every confirmation prompt."""

    def run_dialogue(create_coroutine, lines):
        remaining_lines = list(lines)

        def get_next_input(ui):
            assert len(ui.transcript) < MAX_TRANSCRIPT_LINES, ui.transcript
            if ui.delivered_texts and ui.delivered_texts[-1].startswith(("Did you mean", "Do you want to")):
                return "the first" if "Say the first" in ui.delivered_texts[-1] else "yes"
            return remaining_lines.pop(0) if remaining_lines else None

        ui = ScriptedInterface(player=get_next_input, understand=recognize_text)
        return run_until_exit(create_coroutine(create_dialogue(ui))), ui

    return run_dialogue
