"""Speech synthesis for the hearing benchmark, with a disk cache for the slow voices."""

import hashlib
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import platformdirs
import soxr

from scripts.simulation import acoustics
from scripts.simulation.corpus import CorpusCase
from scripts.simulation.speech import RATE, Pcm, Signal, as_int16, synthesize_speech

if TYPE_CHECKING:
    from piper import PiperVoice, SynthesisConfig

PIPER_MODELS = {
    "john": "en/en_US/john/medium/en_US-john-medium",
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "cori": "en/en_GB/cori/high/en_GB-cori-high",
    "kristin": "en/en_US/kristin/medium/en_US-kristin-medium",
    "norman": "en/en_US/norman/medium/en_US-norman-medium",
    "bryce": "en/en_US/bryce/medium/en_US-bryce-medium",
}
VOICES = {
    "tuning": (
        *("piper john", "flite awb", "piper ljspeech", "flite rms"),
        *("piper cori", "flite slt", "espeak en-us", "flite kal16"),
    ),
    "test": ("piper kristin", "piper norman", "piper bryce"),
}
CARRIER_SENTENCE, MAX_CARRIER_WORDS = "Then he turned round, and spoke.", 2
"""Given only a word or two, a Piper voice may babble. They are synthesized after this sentence."""
SILENCE_THRESHOLD, CUT_SAMPLES, MAX_ATTEMPTS = 0.02, 100, 12
CACHE_DIRECTORY = platformdirs.user_cache_path("voice-literature-benchmark")


def synthesize_cases(
    cases: Iterable[CorpusCase], voices: Sequence[str]
) -> Iterator[tuple[CorpusCase, str, Signal, np.random.Generator]]:
    """Yield each case with its voice, audio and random generator, grouped by context."""
    indexed_cases = [(case, n + n // 20 if case.expected_intent else n) for n, case in enumerate(cases)]
    for case, voice_index in sorted(indexed_cases, key=lambda item: item[0].context.topics):
        voice = voices[voice_index % len(voices)]
        rng = np.random.default_rng(zlib.crc32(f"{voice_index} {case.text}".encode()))
        synthesize = partial(synthesize_text, voice=voice, speed=rng.choice((0.85, 1.0, 1.15)))
        yield case, voice, acoustics.synthesize_utterance(case.text, synthesize, rng), rng


def synthesize_text(text: str, voice: str, speed: float) -> Pcm:
    engine, name = voice.split()
    if engine != "piper":
        return synthesize_speech(text, name, speed)
    carrier = CARRIER_SENTENCE if len(text.split()) <= MAX_CARRIER_WORDS else ""
    key = hashlib.sha256(f"{voice} {speed} {carrier}{text}".encode()).hexdigest()
    path = CACHE_DIRECTORY / f"{key[:24]}.npy"
    if not path.exists():
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        np.save(path, _synthesize_with_piper(text, carrier, _load_piper_voice(name), speed))
    return np.asarray(np.load(path))


def _synthesize_with_piper(text: str, carrier: str, voice: PiperVoice, speed: float) -> Pcm:
    from piper import SynthesisConfig

    config = SynthesisConfig(length_scale=1 / speed)
    if carrier:
        sound = _synthesize_after_carrier(text, carrier, voice, config)
    else:
        sound = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text, config)])
    return as_int16(0.9 * soxr.resample(sound, voice.config.sample_rate, RATE))


def _synthesize_after_carrier(text: str, carrier: str, voice: PiperVoice, config: SynthesisConfig) -> Signal:
    """Return the audio after `carrier`, from the first attempt with silence between the two."""
    before = [*voice.phonemize(carrier)[0], " "]
    ids = voice.phonemes_to_ids([*before, *chain.from_iterable(voice.phonemize(text))])
    # Each phoneme has two ids, and one more ends them all. The last two are "." and " ".
    pause_end = len(voice.phonemes_to_ids(before)) - 1
    for _ in range(MAX_ATTEMPTS):
        sound, lengths = voice.phoneme_ids_to_audio(ids, config, include_alignments=True)
        cut = (lengths[: pause_end - 4].sum() + lengths[:pause_end].sum()) // 2
        sound /= np.abs(sound).max()
        if np.abs(sound[cut - CUT_SAMPLES : cut + CUT_SAMPLES]).max() < SILENCE_THRESHOLD:
            break
    return np.asarray(sound[cut:] / np.abs(sound[cut:]).max())


@cache
def _load_piper_voice(name: str) -> PiperVoice:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    fetch = partial(hf_hub_download, "rhasspy/piper-voices")
    files = (fetch(f"{PIPER_MODELS[name]}.onnx{ending}") for ending in ("", ".json"))
    return PiperVoice.load(*files, include_alignments=True)
