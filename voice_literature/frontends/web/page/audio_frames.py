"""The audio frame format between server and page: a header, then 16-bit little-endian samples."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from voice_literature.audio.samples import FULL_SCALE, PLAYBACK_RATE, Samples, resample_audio, to_pcm

OUTPUT_RATE = 24_000
CHUNK_SAMPLE_COUNT = OUTPUT_RATE // 2
"""A long clip is sent in chunks, so that it starts as soon as a short one on a slow link."""
INPUT_RATES = range(8_000, 48_001)
_OUTPUT_HEADER = struct.Struct("<ffIHH")
"""Left gain, right gain, clip number (0 except on the last chunk), sample rate, speech flag."""
_INPUT_HEADER = struct.Struct("<HH")
"""Sample rate and channel count. The channels are planar, not interleaved."""


@dataclass(frozen=True, slots=True)
class CapturedAudio:
    rate: int
    microphone: Samples
    echo_reference: Samples | None
    """The speech that the page played during the same interval, if any."""


def encode_output_frames(stereo: Samples, clip: int, *, is_speech: bool, rate: int = OUTPUT_RATE) -> Iterator[bytes]:
    """Encode `stereo` as one channel and two gains, since all output is a panned mono source."""
    mono = stereo.mean(axis=1)
    loudness = float(np.linalg.norm(mono)) or 1.0
    left, right = np.linalg.norm(stereo, axis=0) / loudness
    pcm = to_pcm(resample_audio(mono, PLAYBACK_RATE, rate)).astype("<i2")
    for start in range(0, len(pcm), CHUNK_SAMPLE_COUNT):
        end = start + CHUNK_SAMPLE_COUNT
        header = _OUTPUT_HEADER.pack(left, right, clip if end >= len(pcm) else 0, rate, is_speech)
        yield header + pcm[start:end].tobytes()


def decode_input_frame(frame: bytes) -> CapturedAudio:
    """Raises `ValueError` if `frame` is malformed."""
    if len(frame) <= _INPUT_HEADER.size:
        raise ValueError(f"Audio frame of {len(frame)} bytes has no samples")
    rate, channels = _INPUT_HEADER.unpack_from(frame)
    if rate not in INPUT_RATES or channels not in (1, 2):
        raise ValueError(f"Unsupported audio format: {rate} Hz, {channels} channels")
    pcm = np.frombuffer(frame, "<i2", offset=_INPUT_HEADER.size).reshape(channels, -1)
    samples = pcm.astype(np.float32) / np.float32(FULL_SCALE)
    echo_reference = np.repeat(samples[1, :, None], 2, axis=1) if channels == 2 else None
    return CapturedAudio(rate, samples[0], echo_reference)
