"""The protocols through which a platform supplies Vosk: natively, or as WebAssembly."""

from typing import Protocol

from voice_literature.audio.samples import Pcm


class DecodingStream(Protocol):
    """One Kaldi recognizer at 16 kHz, with word times enabled. Results are Vosk's JSON."""

    def accept_waveform(self, samples: Pcm) -> None: ...

    def get_partial_result(self) -> str: ...

    def get_final_result(self) -> str:
        """End the utterance. Return either `alternatives`, or one `result` whose words have a `conf`."""

    def discard_result(self) -> None:
        """End the utterance."""


class SpeechClassifier(Protocol):
    """Distinguishes speech from other sound in a stream of 10 ms frames."""

    def estimate_speech_probability(self, frame: Pcm, noise_db: float, *, is_loud: bool) -> float:
        """Return the probability that `frame` is speech. `is_loud` means well above `noise_db`."""

    def reset(self) -> None: ...


class SpeechEngine(Protocol):
    """A loaded speech model."""

    def has_word(self, word: str) -> bool:
        """Return whether `word` is in the model's vocabulary."""

    def create_stream(self, grammar_json: str) -> DecodingStream:
        """Return a recognizer that is constrained by `grammar_json`, a JSON list of phrases."""

    def create_speech_classifier(self) -> SpeechClassifier | None:
        """Return a classifier, or None to detect speech by its level alone."""
