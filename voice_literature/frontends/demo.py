"""The demo's user interface: a synthesized player speaks to the real recognizer."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.audio.samples import (
    PLAYBACK_RATE,
    RECOGNITION_RATE,
    Samples,
    create_silence,
    resample_audio,
    to_pcm,
)
from voice_literature.audio.tts.spatial_mix import get_pause_seconds, render_message
from voice_literature.audio.tts.synthesizer import Synthesizer
from voice_literature.dialogue.user_interface import WAIT_FOREVER, SessionExit, WaitOptions
from voice_literature.game.demo_player import DemoPlayer
from voice_literature.nlg.messages import Message, format_sentence
from voice_literature.nlu.intents import Context, Decision, Hearing
from voice_literature.nlu.understanding import understand_typed
from voice_literature.settings.schema import Settings

VOICE_VARIANTS = ((150, 1.0), (130, 1.1), (165, 0.92), (120, 1.0))
"""The player's (rate, pitch) for the first attempt and each retry. After the last, it types."""
PLAYER_VOICE = "america"


class DemoInterface:
    """A `UserInterface`. `show` prints and `play` outputs audio. Without ASR and TTS, the player types."""

    is_realtime = True
    uses_screen_reader = False
    can_hear = is_microphone_requested = True

    def __init__(
        self,
        player: DemoPlayer,
        settings: Settings,
        voice: Synthesizer | None,
        transcriber: Transcriber | None,
        show: Callable[[Message], None],
        play: Callable[[Samples], None] | None,
    ) -> None:
        self.spoken_count = self.recognized_count = 0
        self._player = player
        self._settings = settings
        self._voice = voice
        self._transcriber = transcriber
        self._show = show
        self._play = play

    @property
    def uses_synthesizer(self) -> bool:
        return self._voice is not None and self._play is not None

    def prefetch_messages(self, *messages: Message) -> None:
        """Do nothing, because the demo has no latency requirement."""

    def apply_settings(self, settings: Settings) -> None:
        self._settings = settings

    async def send_message(self, message: Message, context: Context) -> bool:
        self._show(message)
        if self._voice and self._play:
            self._play(render_message(message, self._settings, self._voice))
        await self._play_silence(get_pause_seconds(self._settings.rate))
        return True

    async def receive_input(self, context: Context, wait: WaitOptions = WAIT_FOREVER) -> Hearing | None:
        if wait.is_stopped:
            return None
        if wait.is_required or (self._player.needs_cancel and not wait.stop_event):
            return self._simulate_input(context)
        if wait.stop_event:
            await wait.stop_event.wait()
        else:
            await self._play_silence(min(wait.timeout_seconds or 0, self._settings.gap))
        return None

    def _simulate_input(self, context: Context) -> Hearing:
        words, retry_count = self._player.get_next_utterance(), self._player.retry_count
        if words is None:
            raise SessionExit
        uses_speech = self._transcriber is not None and retry_count < len(VOICE_VARIANTS)
        self._show(format_sentence("demo.speaks" if uses_speech else "demo.types", words=words))
        audio = self._synthesize_utterance(words, *VOICE_VARIANTS[retry_count % len(VOICE_VARIANTS)])
        if self._transcriber and uses_speech:
            hearing = _recognize_utterance(self._transcriber, audio, context)
        else:
            hearing = understand_typed(words, context)
        is_recognized = self._player.observe_hearing(hearing, context)
        self.spoken_count += uses_speech
        self.recognized_count += uses_speech and is_recognized
        # `typed` would add numbered option lists, which only lengthen the demo.
        return replace(hearing, typed=False)

    def _synthesize_utterance(self, words: str, rate: int, pitch: float) -> Samples:
        audio = self._voice.render_text(words, rate, pitch, PLAYER_VOICE) if self._voice else create_silence(0)
        if self._play:
            self._play(_to_stereo(np.concatenate([audio, create_silence(PLAYBACK_RATE // 3)])))
        return audio

    async def _play_silence(self, seconds: float) -> None:
        if self._play:
            self._play(_to_stereo(create_silence(int(seconds * PLAYBACK_RATE))))
        await asyncio.sleep(0)


def _recognize_utterance(transcriber: Transcriber, audio: Samples, context: Context) -> Hearing:
    padding = create_silence(RECOGNITION_RATE // 2)
    transcriber.listen_for(context)
    samples = to_pcm(np.concatenate([padding, resample_audio(audio, PLAYBACK_RATE, RECOGNITION_RATE), padding]))
    hearings = [*transcriber.feed(samples), *transcriber.flush()]
    return next((h for h in hearings if h.intent), Hearing("", None, Decision.REJECT, garbled=True))


def _to_stereo(mono: Samples) -> Samples:
    return np.outer(mono, np.array([0.7, 0.7], np.float32))
