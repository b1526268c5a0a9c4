"""Synthesized speech and the speech model, for tests and benchmarks."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NoReturn
from unittest import SkipTest

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

RATE = 16_000
FLITE_VOICES = ("rms", "slt", "awb", "kal16")

type Pcm = NDArray[np.int16]
type Signal = NDArray[np.floating[Any]]


def get_model_directory() -> Path:
    directory = os.environ.get("VOICE_LITERATURE_MODEL")
    if not directory:
        skip_or_fail("VOICE_LITERATURE_MODEL names no speech model. Run python scripts/check.py.")
    return Path(directory)


@cache
def synthesize_speech(text: str, voice: str = "rms", speed: float = 1.0) -> Pcm:
    """Return read-only 16 kHz int16 samples. `voice` names a flite voice, or else an eSpeak voice."""
    if voice in FLITE_VOICES and shutil.which("flite"):
        command = ["flite", "-voice", voice, "--setf", f"duration_stretch={1 / speed}"]
        command += ["-t", text, "-o"]
    elif shutil.which("espeak-ng"):
        voice = "en-us" if voice in FLITE_VOICES else voice
        command = ["espeak-ng", "-v", voice, "-s", str(round(155 * speed)), text, "-w"]
    else:
        skip_or_fail("Neither flite nor espeak-ng is installed.")
    return run_synthesizer(command)


def run_synthesizer(command: Sequence[str | Path], stdin_text: str = "") -> Pcm:
    """Run `command` with an output path appended, and return the samples that it writes."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "speech.wav")
        subprocess.run([*command, path], input=stdin_text.encode(), check=True, capture_output=True)
        sound, rate = soundfile.read(path, dtype="float32")
    samples = as_int16(soxr.resample(sound, rate, RATE))
    samples.flags.writeable = False
    return samples


def generate_silence(seconds: float) -> Pcm:
    return np.zeros(round(seconds * RATE), np.int16)


def as_int16(sound: Signal) -> Pcm:
    return np.clip(np.round(sound * 32768), -32768, 32767).astype(np.int16)


def skip_or_fail(reason: str) -> NoReturn:
    """Skip the test for a missing prerequisite, or fail it in CI on Linux, where all are installed."""
    in_ci_on_linux = os.environ.get("CI") == "true" and Path("/proc/version").exists()
    raise (RuntimeError if in_ci_on_linux else SkipTest)(reason)
