"""The audio code returns built-in scalars, which `json` can encode, and never NumPy's."""

from dataclasses import astuple

import numpy as np

from scripts.simulation.corpus import ON_TURN
from scripts.simulation.speech import RATE, as_int16, generate_silence, get_model_directory, synthesize_speech
from voice_literature.audio.asr.silero import SileroDetector
from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.audio.asr.vad import VoiceDetector, compute_band_levels
from voice_literature.audio.samples import FRAME_SAMPLES

BACKGROUND_TEXT = "The weather has been dreadful lately and nobody wants to walk the dog in the morning."


def find_numpy_scalars(value):
    if isinstance(value, tuple | list):
        return [scalar for item in value for scalar in find_numpy_scalars(item)]
    return [value] if isinstance(value, np.generic) else []


def test_levels_and_voice_activity_are_builtin_scalars():
    sound = synthesize_speech(BACKGROUND_TEXT)[: 100 * FRAME_SAMPLES]
    assert find_numpy_scalars(compute_band_levels(sound)) == []
    assert find_numpy_scalars(VoiceDetector(SileroDetector()).analyze_frames(sound.reshape(-1, FRAME_SAMPLES))) == []


def test_a_hearing_beside_another_talker_has_only_builtin_scalars():
    transcriber = Transcriber(get_model_directory())
    transcriber.listen_for(ON_TURN)
    sound = np.tile(synthesize_speech(BACKGROUND_TEXT, "slt"), 2) / 32768 * 0.08
    command = synthesize_speech("Jane, nine of spades.") / 32768
    sound[4 * RATE :][: len(command)] += command
    hearings = transcriber.feed(np.concatenate([as_int16(sound), generate_silence(1.5)]))
    assert any(hearing.intent for hearing in hearings)
    assert find_numpy_scalars([astuple(hearing) for hearing in hearings]) == []
