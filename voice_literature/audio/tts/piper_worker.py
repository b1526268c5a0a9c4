"""The subprocess that runs one Piper voice. Piper is under the GPL, and only this imports it.

Its arguments are the voice's `.onnx` file, its native words per minute, and a temporary directory. See
`worker_protocol`.
"""

import io
import json
import os
import sys
import wave
from contextlib import suppress
from pathlib import Path

from voice_literature.audio.tts.worker_protocol import serve_requests

SPEED_RANGE = (0.8, 1.3)
"""As multiples of the native rate. Outside it, intelligibility drops."""
UNSCALED_FRACTION = 0.3
"""The approximate fraction of an utterance's duration that `length_scale` does not affect."""
THREAD_COUNT = 2


class PiperEngine:
    def __init__(self, model: Path, native_rate: int) -> None:
        # By default, ONNX Runtime sends telemetry at startup.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime  # type: ignore[import-untyped]
        import piper

        self.voices = [model.stem]
        self._native_rate = native_rate
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = THREAD_COUNT
        # By default its threads spin between sentences, and it never frees its largest buffers.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_cpu_mem_arena = False
        onnxruntime.disable_telemetry_events()
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        config = json.loads(Path(f"{model}.json").read_text(encoding="utf-8"))
        self._voice = piper.PiperVoice(session=session, config=piper.PiperConfig.from_dict(config))

    def get_nearest_rate(self, rate: int) -> float:
        return min(max(rate, SPEED_RANGE[0] * self._native_rate), SPEED_RANGE[1] * self._native_rate)

    def render_text(self, text: str, rate: int, voice: str) -> bytes:
        from piper import SynthesisConfig

        length = self._native_rate / self.get_nearest_rate(rate)
        config = SynthesisConfig(length_scale=(length - UNSCALED_FRACTION) / (1 - UNSCALED_FRACTION))
        audio = io.BytesIO()
        with wave.open(audio, "wb") as file:
            file.setparams((1, 2, self._voice.config.sample_rate, 0, "NONE", ""))
            for chunk in self._voice.synthesize(text, config):
                file.writeframes(chunk.audio_int16_bytes)
        return audio.getvalue()


def main() -> None:
    model, native_rate, directory = sys.argv[-3:]
    # Piper needs no temporary directory, and the parent may be killed before removing it.
    with suppress(OSError):
        Path(directory).rmdir()
    serve_requests(lambda: PiperEngine(Path(model), int(native_rate)))


if __name__ == "__main__":
    main()
