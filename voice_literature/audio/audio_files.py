"""Read audio files, and convert them to the recognizer's format."""

import stat
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from voice_literature.audio.samples import Pcm, Samples, StreamResampler, to_pcm
from voice_literature.errors import PlayerError
from voice_literature.nlg.messages import format_phrase
from voice_literature.rules.names import sanitize_text

MIN_SAMPLE_RATE = 4_000
MAX_SAMPLE_RATE = 384_000
MAX_HOURS = 6
BLOCK_SAMPLES = 1 << 15
TARGET_PEAK = 0.9
MAX_GAIN = 100


def sound_blocks(path: Path) -> Iterator[Pcm]:
    """Yield the file at `path` as 16 kHz mono blocks. Raises `PlayerError` if it is unusable."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise _create_file_error("not_a_file", path)
        if not status.st_size:
            raise _create_file_error("empty", path)
        with path.open("rb") as raw, soundfile.SoundFile(raw) as audio:
            yield from _convert_blocks(audio, path)
    except OSError as error:
        raise _create_file_error("unreadable", path, cause=sanitize_text(str(error.strerror)).lower()) from None
    except soundfile.SoundFileError, TypeError:  # A name ending in .raw gives the TypeError.
        raise _create_file_error("not_sound", path) from None


def _convert_blocks(audio: soundfile.SoundFile, path: Path) -> Iterator[Pcm]:
    rate = audio.samplerate
    if not MIN_SAMPLE_RATE <= rate <= MAX_SAMPLE_RATE:
        raise _create_file_error("rate", path, rate=rate, least=MIN_SAMPLE_RATE, most=MAX_SAMPLE_RATE)
    if audio.frames > MAX_HOURS * 3600 * rate:
        raise _create_file_error("too_long", path, hours=MAX_HOURS)
    peaks = np.zeros(audio.channels, np.float32)
    for block in _read_blocks(audio):
        peaks = np.maximum(peaks, np.abs(block).max(axis=0))
    if not np.isfinite(peaks).all():
        raise _create_file_error("damaged", path)
    # Mixing would halve a recording with one dead channel, and cancel one wired out of phase.
    channel = int(peaks.argmax())
    gain = TARGET_PEAK / max(float(peaks[channel]), TARGET_PEAK / MAX_GAIN)
    resampler = StreamResampler(quality="HQ")
    for block in _read_blocks(audio):
        yield to_pcm(resampler(block[:, channel] * gain, rate))
    yield to_pcm(resampler.flush())


def _read_blocks(audio: soundfile.SoundFile) -> Iterator[Samples]:
    audio.seek(0)
    while len(block := audio.read(BLOCK_SAMPLES, dtype="float32", always_2d=True)):
        yield block


def _create_file_error(kind: str, path: Path, **details: object) -> PlayerError:
    return PlayerError(format_phrase(f"hearing.file.{kind}", path=sanitize_text(str(path)), **details).full)
