"""The `SpeechEngine` of Vosk's WebAssembly build."""

import weakref

import numpy as np

from voice_literature.audio.asr.parameters import DECODING
from voice_literature.audio.asr.silero import SileroDetector
from voice_literature.audio.samples import RECOGNITION_RATE, Pcm
from voice_literature.frontends.standalone.host import JsRecognizer, JsSpeechEngine
from voice_literature.frontends.standalone.silero_network import SileroNetwork


class WasmStream:
    """A `DecodingStream` that gives the same alternatives as the native one."""

    def __init__(self, recognizer: JsRecognizer) -> None:
        self._recognizer = recognizer
        recognizer.set_max_alternatives(DECODING.max_alternatives)
        # JavaScript's garbage collector does not free WebAssembly memory.
        weakref.finalize(self, recognizer.close)

    def accept_waveform(self, samples: Pcm) -> None:
        self._recognizer.accept_samples(samples.astype(np.float32).tobytes())

    def get_partial_result(self) -> str:
        return self._recognizer.get_partial_result()

    def get_final_result(self) -> str:
        return self._recognizer.get_final_result()

    def discard_result(self) -> None:
        self._recognizer.set_max_alternatives(1)
        self._recognizer.get_final_result()
        self._recognizer.set_max_alternatives(DECODING.max_alternatives)


class WasmSpeechEngine:
    def __init__(self, engine: JsSpeechEngine) -> None:
        self._engine = engine

    def has_word(self, word: str) -> bool:
        return self._engine.has_word(word)

    def create_stream(self, grammar_json: str) -> WasmStream:
        return WasmStream(self._engine.create_recognizer(RECOGNITION_RATE, grammar_json))

    def create_speech_classifier(self) -> SileroDetector:
        network = SileroNetwork(self._engine.silero_file.to_bytes())
        return SileroDetector((network.estimate_probability, network.reset))
