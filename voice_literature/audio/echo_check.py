"""The echo test for `doctor`. It blocks, and raises `DeviceError` if a device fails."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from time import sleep

from voice_literature.audio.devices.microphone import Microphone
from voice_literature.audio.devices.portaudio import suppress_native_stderr
from voice_literature.audio.devices.speaker import Speaker
from voice_literature.audio.pipeline import InputPipeline
from voice_literature.audio.samples import Samples
from voice_literature.settings.schema import Settings

REVERB_SECONDS = 0.5


class EchoTestResult(Enum):
    NONE = auto()
    """The microphone does not pick up the speaker, as with headphones."""
    CANCELLED = auto()
    """Barge-in is possible."""
    UNCANCELLED = auto()
    """The game will listen only between its sentences."""


def run_echo_test(speech: Samples, settings: Settings) -> EchoTestResult:
    """Play `speech`, at least four seconds long, and classify its echo with the game's pipeline."""
    pipeline = InputPipeline(on_event=lambda event: None)
    pipeline.reset_echo_state(headphones=False)
    steps: list[Callable[[], None]] = []
    with (
        suppress_native_stderr(),
        Microphone(
            lambda *block: steps.append(partial(pipeline.process_microphone_block, *block)), settings.microphone
        ),
        Speaker(settings.speaker, lambda *block: steps.append(partial(pipeline.add_playback_block, *block))) as speaker,
    ):
        speaker.play(speech)
        speaker.wait()
        sleep(REVERB_SECONDS)
    for step in steps:
        step()
    if not pipeline.gate.has_echo:
        return EchoTestResult.NONE
    return EchoTestResult.CANCELLED if pipeline.gate.can_cancel else EchoTestResult.UNCANCELLED
