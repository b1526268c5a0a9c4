"""The page's microphone, muted while the device's loudspeaker may be speaking.

Neither `speechSynthesis` nor a screen reader exposes its samples, so their echo cannot be canceled.
"""

import math

import numpy as np

from voice_literature.audio.samples import RECOGNITION_RATE, Samples, create_silence
from voice_literature.audio.speech_recognizer import PipelineRecognizer
from voice_literature.frontends.standalone.reader_filter import ReaderSpeechFilter
from voice_literature.frontends.web.page.audio_frames import decode_input_frame

_FILTER_LENGTH = 33


class GatedMicrophone:
    """A `PageAudio`. A mute is measured in audio, since frames can wait in a queue while a bot thinks."""

    def __init__(self, recognizer: PipelineRecognizer, reader_filter: ReaderSpeechFilter) -> None:
        self._reader_filter = reader_filter
        self._recognizer = recognizer
        self._is_open = False
        self._muted_seconds = 0.0
        self._history = create_silence(_FILTER_LENGTH - 1)

    def open_microphone(self) -> None:
        self._is_open = True
        self._recognizer.load_model()

    def close_microphone(self) -> None:
        self._is_open = False
        self._reader_filter.reject_held_hearing()
        self._recognizer.discard_utterance()

    def set_mute(self, seconds: float) -> None:
        """Discard the utterance in progress and the next `seconds` of audio. This replaces any earlier mute."""
        if seconds > 0 >= self._muted_seconds:
            self._recognizer.discard_utterance()
        self._muted_seconds = seconds

    def extend_mute(self, seconds: float) -> None:
        """Mute for at least `seconds`, in which a screen reader is expected to speak."""
        self._reader_filter.reject_held_hearing()
        self.set_mute(max(seconds, self._muted_seconds))

    def feed_input_frame(self, frame: bytes) -> None:
        captured = decode_input_frame(frame)
        if self._muted_seconds > 0:
            seconds = len(captured.microphone) / captured.rate
            self._muted_seconds -= seconds
            self._reader_filter.add_block(create_silence(math.ceil(seconds * RECOGNITION_RATE)))
        elif self._is_open:
            block = self._downsample_block(captured.microphone, captured.rate)
            self._reader_filter.add_block(block)
            self._recognizer.add_microphone_block(block, RECOGNITION_RATE)

    def on_clip_played(self, clip: int) -> None:
        """Do nothing: only cues are played as clips."""

    def _downsample_block(self, block: Samples, rate: int) -> Samples:
        """Low-pass and interpolate a 20 ms `block` to `RECOGNITION_RATE`. Pyodide has no build of soxr."""
        if rate == RECOGNITION_RATE:
            return block
        offsets = np.arange(_FILTER_LENGTH) - _FILTER_LENGTH // 2
        taps = np.sinc(offsets * RECOGNITION_RATE / rate) * np.hamming(_FILTER_LENGTH)
        padded = np.concatenate([self._history, block])
        self._history = padded[len(block) :]
        filtered = np.convolve(padded, taps / taps.sum(), "valid")
        positions = np.linspace(0, len(block), round(len(block) * RECOGNITION_RATE / rate), endpoint=False)
        return np.interp(positions, np.arange(len(block)), filtered).astype(np.float32)
