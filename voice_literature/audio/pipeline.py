"""The input pipeline, from microphone blocks to hearings. Its stages, in order:

1. `devices.microphone.LevelMeter` measures the level, and detects a dead input.
2. `samples.StreamResampler` converts to 10 ms frames at 16 kHz.
3. `echo.gate.EchoGate` removes the game's playback, and withholds frames that have only echo.
4. `asr.vad.VoiceDetector` marks the voiced frames.
5. `asr.endpointing` groups frames into utterances, and finds their pauses.
6. `asr.recognizer.VoskRecognizer` decodes an utterance into hypotheses, within the context's grammar.
7. `asr.word_filter.ForegroundWordFilter` drops the words of quieter speakers.
8. `nlu.scoring.score_hypotheses` rescores the hypotheses, and the decision model picks act, confirm or reject.
9. `nlu.endpoint_timeouts` decides how much silence ends the utterance.

`asr.transcriber.Transcriber` runs stages 4 to 9. `asr.parameters` and `echo.parameters` hold their settings.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from voice_literature.audio.asr.engine import SpeechEngine
from voice_literature.audio.devices.microphone import LevelMeter
from voice_literature.audio.devices.portaudio import BLOCK_SECONDS
from voice_literature.audio.echo.cancellation import CancelFunction, ReferenceBuffer, create_canceller
from voice_literature.audio.echo.gate import EchoGate
from voice_literature.audio.samples import FRAME_SAMPLES, Samples, StreamResampler, create_silence, to_pcm
from voice_literature.dialogue.events import SpeechActivity
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intents import Context, Hearing

if TYPE_CHECKING:
    from voice_literature.audio.asr.transcriber import Transcriber

MAX_ECHO_RECOGNITIONS = 3
IDLE_BATCH_SIZE, BACKGROUND_SPEECH_BATCH_SIZE = 5, 12
SELF_NOISE_BLOCKS = 30 / BLOCK_SECONDS
"""A microphone with no all-zero block for 30 seconds has self-noise, so zeros mean failure."""


@dataclass(frozen=True, slots=True)
class PipelineNotice:
    message: Message


PipelineEvent = Hearing | SpeechActivity | PipelineNotice


class InputPipeline:
    """Processes audio blocks in arrival order, and calls `on_event` with each resulting event."""

    def __init__(
        self,
        on_event: Callable[[PipelineEvent], None],
        make_canceller: Callable[[], CancelFunction | None] = create_canceller,
    ) -> None:
        self.level_meter = LevelMeter()
        self.transcriber: Transcriber | None = None
        self._on_event = on_event
        self._make_canceller = make_canceller
        self._context = Context()
        self._is_enabled = True
        self._microphone_resampler, self._speaker_resampler = (StreamResampler(), StreamResampler(channels=2))
        self._reference = ReferenceBuffer()
        self.gate = EchoGate(None)
        self._has_canceller = self._has_reported_echo = False
        self._echo_recognition_count = 0
        self._remainder = create_silence(0)
        self._pending_frames: list[Samples] = []
        self._activity = SpeechActivity()
        self._nonzero_block_count: int | None = None
        """Blocks since the last one of exact zeros. None while the microphone seems dead."""

    @property
    def needs_low_latency(self) -> bool:
        """Whether a command may be starting or in progress, so blocks must not be batched."""
        return self._activity.is_possible_command or self.gate.is_onset_pending

    @property
    def batch_size(self) -> int:
        """The number of blocks to accumulate before processing. Batching reduces CPU use."""
        if self.needs_low_latency:
            return 1
        return BACKGROUND_SPEECH_BATCH_SIZE if self._activity.is_speaking else IDLE_BATCH_SIZE

    def load_model(self, model: Path | SpeechEngine) -> None:
        from voice_literature.audio.asr.transcriber import Transcriber

        self.transcriber = None
        self.transcriber = Transcriber(model)
        self.transcriber.listen_for(self._context)

    def reset_echo_state(self, *, headphones: bool) -> None:
        """Discard the echo estimates, after a device change."""
        cancel = self._make_canceller()
        self.gate, self._has_canceller = EchoGate(cancel, headphones=headphones), cancel is not None
        self._reference.clear()

    def listen_for(self, context: Context) -> None:
        self._context = context
        if self.transcriber:
            self.transcriber.listen_for(context)

    def set_enabled(self, is_enabled: bool) -> None:
        """Enable or disable passing audio to the recognizer."""
        self._is_enabled = is_enabled
        if not is_enabled:
            self.discard_utterance()

    def discard_utterance(self) -> None:
        self._pending_frames.clear()
        if self.transcriber:
            self.transcriber.reset()
        self._report_activity(replace(self._activity, is_speaking=False, is_possible_command=False))

    def reset_level(self) -> None:
        self.level_meter = LevelMeter()

    def record_echo_recognition(self) -> None:
        """Count a recognition of the game's own speech. One may be the player's; several disable cancellation."""
        self._echo_recognition_count += 1
        if self._echo_recognition_count >= MAX_ECHO_RECOGNITIONS and self.gate.has_echo is not False:
            self.gate.disable_cancellation()

    def add_playback_block(self, block: Samples, rate: int, has_speech: bool) -> None:
        self._reference.add(self._speaker_resampler(block, rate))
        if has_speech:
            self.gate.mark_playback()

    def process_microphone_block(self, block: Samples, rate: int) -> None:
        self.buffer_microphone_block(block, rate)
        self.transcribe_pending()

    def buffer_microphone_block(self, block: Samples, rate: int) -> None:
        """Meter, resample and gate `block`. One `transcribe_pending` call can follow several blocks."""
        self._track_signal_presence(self.level_meter.measure_block(block))
        samples = np.concatenate([self._remainder, self._microphone_resampler(block, rate)])
        aligned_length = len(samples) - len(samples) % FRAME_SAMPLES
        self._remainder = samples[aligned_length:]
        for frame in samples[:aligned_length].reshape(-1, FRAME_SAMPLES):
            self._process_frame(frame)

    def transcribe_pending(self) -> None:
        gate, transcriber = self.gate, self.transcriber
        pending_frames, self._pending_frames = self._pending_frames, []
        if transcriber and pending_frames:
            for hearing in transcriber.feed(to_pcm(np.concatenate(pending_frames))):
                self._activity = replace(self._activity, is_speaking=False, is_possible_command=False)
                self._on_event(hearing)
        self._report_activity(
            SpeechActivity(
                is_speaking=bool(transcriber and transcriber.speaking),
                is_possible_command=bool(transcriber and transcriber.speaking and transcriber.is_possible_command),
                is_blocked=gate.is_half_duplex and gate.is_echo_possible,
                has_no_signal=self._nonzero_block_count is None,
            )
        )
        if gate.is_half_duplex and gate.has_echo and not self._has_reported_echo:
            self._has_reported_echo = True
            key = "between_sentences" if self._has_canceller else "no_canceller"
            self._on_event(PipelineNotice(format_sentence(f"devices.{key}")))

    def _process_frame(self, frame: Samples) -> None:
        speaking = bool(self.transcriber and self.transcriber.speaking)
        passed_frames = self.gate.process_frame(frame, self._reference.pop_frame(), is_mid_utterance=speaking)
        if self.gate.has_leaked:
            self.gate.has_leaked = False
            self.discard_utterance()
        if self._is_enabled and passed_frames:
            self._pending_frames += passed_frames
        elif self.transcriber:
            self.transcriber.skip_frames(1)

    def _track_signal_presence(self, peak: float) -> None:
        """Track all-zero blocks. A noise gate or a virtual device emits them between utterances."""
        if peak:
            self._nonzero_block_count = (self._nonzero_block_count or 0) + 1
        elif self._nonzero_block_count is not None and self._nonzero_block_count < SELF_NOISE_BLOCKS:
            self._nonzero_block_count = 0
        else:
            self._nonzero_block_count = None

    def _report_activity(self, activity: SpeechActivity) -> None:
        if activity != self._activity:
            self._activity = activity
            self._on_event(activity)
