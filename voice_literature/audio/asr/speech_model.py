"""Load a Vosk model with the game's decoder settings and adaptation."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

import vosk

from voice_literature.audio.asr.adaptation import write_adapted_model
from voice_literature.audio.asr.engine import SpeechClassifier
from voice_literature.audio.asr.parameters import DECODING
from voice_literature.audio.asr.silero import SileroDetector
from voice_literature.audio.samples import RECOGNITION_RATE, Pcm
from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_sentence

CONFIG_OVERRIDES = {
    # The default lattice beam of 2 prunes the alternatives that confidence scoring needs.
    # Half-second chunks halve the network's inference time.
    "model.conf": "--beam=12 --lattice-beam=6 --frames-per-chunk=51",
    # Vosk's dither is random, which would make recognition nondeterministic.
    "mfcc.conf": "--dither=0",
}


class VoskStream:
    """The native `DecodingStream`. With `max_alternatives` 0, it gives one hypothesis with word confidences."""

    def __init__(self, model: vosk.Model, grammar_json: str, max_alternatives: int) -> None:
        self._max_alternatives = max_alternatives
        self._recognizer = vosk.KaldiRecognizer(model, RECOGNITION_RATE, grammar_json)
        self._recognizer.SetMaxAlternatives(max_alternatives)
        self._recognizer.SetWords(True)

    def accept_waveform(self, samples: Pcm) -> None:
        self._recognizer.AcceptWaveform(samples.tobytes())

    def get_partial_result(self) -> str:
        return str(self._recognizer.PartialResult())

    def get_final_result(self) -> str:
        return str(self._recognizer.FinalResult())

    def discard_result(self) -> None:
        self._recognizer.SetMaxAlternatives(1)
        self._recognizer.FinalResult()
        self._recognizer.SetMaxAlternatives(self._max_alternatives)


class SpeechModel:
    """The native `SpeechEngine`. It raises `PlayerError` if `directory` has no usable model."""

    def __init__(self, directory: Path) -> None:
        vosk.SetLogLevel(-2)
        # Without this file Vosk silently ignores every grammar.
        if not any((directory / part / "HCLr.fst").is_file() for part in ("graph", ".")):
            raise _create_model_error(directory)
        try:
            with create_model_overlay(directory) as adjusted:
                self.vosk = vosk.Model(str(adjusted))
        except Exception as error:  # Vosk raises nothing narrower.
            raise _create_model_error(directory) from error

    def has_word(self, word: str) -> bool:
        return bool(self.vosk.vosk_model_find_word(word) >= 0)

    def create_stream(self, grammar_json: str) -> VoskStream:
        return VoskStream(self.vosk, grammar_json, DECODING.max_alternatives)

    def create_speech_classifier(self) -> SpeechClassifier | None:
        return SileroDetector()


_load_lock = threading.Lock()
_load_cached_model = lru_cache(maxsize=1)(SpeechModel)


def get_shared_model(directory: Path) -> SpeechModel:
    """Return the cached model for `directory`, which recognizers on all threads share."""
    with _load_lock:
        return _load_cached_model(directory)


@contextmanager
def create_model_overlay(directory: Path) -> Iterator[Path]:
    """Yield a linked copy of `directory` with the overrides, since Vosk reads settings only from there.

    If the copy fails, yield `directory` itself, which gives fewer alternatives.
    """
    with ExitStack() as stack:
        with suppress(OSError):
            temporary_directory = tempfile.TemporaryDirectory(
                dir=_get_ascii_temp_directory(), ignore_cleanup_errors=True
            )
            overlay = stack.enter_context(temporary_directory)
            _populate_overlay(directory.resolve(), Path(overlay))
            directory = Path(overlay)
        yield directory


def _get_ascii_temp_directory() -> str:
    """Vosk on Windows opens only ASCII paths, and the default temp path contains the user name."""
    default_directory = tempfile.gettempdir()
    return default_directory if default_directory.isascii() else os.environ.get("PUBLIC", default_directory)


def _populate_overlay(source: Path, overlay: Path) -> None:
    for path in source.iterdir():
        target = overlay / path.name
        if path.name in CONFIG_OVERRIDES:
            # A later line overrides an earlier one for the same setting.
            added = "\n".join(("", *CONFIG_OVERRIDES[path.name].split(), ""))
            target.write_bytes(path.read_bytes() + added.encode())
        elif path.is_file():
            if not (path.name == "final.mdl" and write_adapted_model(path, target)):
                _create_link_or_copy(path, target)
        elif path.name in ("am", "conf", "graph", "phones", "ivector"):
            target.mkdir()
            _populate_overlay(path, target)


def _create_link_or_copy(source: Path, target: Path) -> None:
    """Windows restricts symbolic links to privileged users, and hard links to one drive."""
    for link in (target.symlink_to, target.hardlink_to):
        with suppress(OSError):
            link(source)
            return
    shutil.copyfile(source, target)


def _create_model_error(directory: Path) -> PlayerError:
    return PlayerError(format_sentence("hearing.bad_model", path=str(directory)).full)
