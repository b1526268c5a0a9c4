"""The controller with the real recognizer, echo canceller and voice. The acoustics and the clock are simulated."""

import numpy as np

from scripts.simulation.echo_simulation import EchoPath
from scripts.simulation.speech import generate_silence, get_model_directory, synthesize_speech
from tests.support.controller_harness import LONG_MESSAGE, run_async_test
from tests.support.fake_platform import ControllerDriver
from voice_literature.audio.samples import FRAME_SAMPLES, FULL_SCALE, PLAYBACK_RATE, RECOGNITION_RATE, resample_audio
from voice_literature.audio.speech_recognizer import PipelineRecognizer
from voice_literature.audio.tts.spatial_mix import render_message
from voice_literature.audio.tts.synthesizer import Synthesizer
from voice_literature.settings.schema import Settings

COMMAND_START_SECONDS = 4


@run_async_test
async def test_a_long_message_on_open_speakers_is_stopped_by_the_player_and_not_by_its_own_echo():
    with Synthesizer() as voice:
        game_audio = resample_audio(render_message(LONG_MESSAGE, Settings(), voice), PLAYBACK_RATE, RECOGNITION_RATE)
    player_audio = np.concatenate(
        [generate_silence(COMMAND_START_SECONDS), synthesize_speech("stop"), generate_silence(2)]
    ).astype(np.float32)
    driver = ControllerDriver(
        create_recognizer=lambda events: PipelineRecognizer(events, lambda job: job()), model=get_model_directory()
    )
    recognizer, echo_path, stop_time = driver.recognizer, EchoPath(), None
    recognizer.load_model()
    recognizer.reset_echo_state()
    await driver.start_output(LONG_MESSAGE)
    for start in range(0, len(player_audio) - FRAME_SAMPLES, FRAME_SAMPLES):
        frame, is_playing = slice(start, start + FRAME_SAMPLES), driver.synthesizer.current_message is not None
        played = game_audio[frame] * np.float32(is_playing)
        recognizer.add_playback_block(played, RECOGNITION_RATE, is_playing)
        recognizer.add_microphone_block(
            echo_path.capture_echo(played) + player_audio[frame] / FULL_SCALE, RECOGNITION_RATE
        )
        await driver.advance_time(FRAME_SAMPLES / RECOGNITION_RATE)
        if stop_time is None and driver.task.done():
            assert driver.task.result() is False
            stop_time = driver.clock.now
            await driver.start_input()
    assert COMMAND_START_SECONDS < stop_time < COMMAND_START_SECONDS + 1
    assert driver.task.result().intent.kind == "stop"
