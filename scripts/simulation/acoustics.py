"""Speech augmentation: pauses, pitch shift, reverberation and noise."""

from collections.abc import Callable

import numpy as np
import soxr

from scripts.simulation.speech import RATE, Pcm, Signal, as_int16

LEAD_SECONDS = 0.6
TAIL_SECONDS = 1.6
QUIET_DB, NOISE_DB = 50, 10
CONDITIONS = ("quiet", "fan", "hiss")


def synthesize_utterance(
    text: str, synthesize: Callable[[str], Pcm], rng: np.random.Generator, pause: float | None = None
) -> Signal:
    """Synthesize `text` at a random pitch and gain. A bar is `pause` seconds of silence, or up to one."""
    parts = []
    for part in text.split("|"):
        seconds = pause or rng.uniform(0.5, 1)
        parts += [trim_silence(synthesize(part.strip()) / 32768), np.zeros(int(seconds * RATE))]
    sound: Signal = soxr.resample(np.concatenate(parts[:-1]), RATE * rng.uniform(0.92, 1.08), RATE)
    return sound * rng.uniform(0.1, 0.8) / float(np.abs(sound).max())


def simulate_recording(sound: Signal, rng: np.random.Generator, condition: str, snr_db: float | None = None) -> Pcm:
    """Add padding, noise and reverberation for `condition`. Speech ends `TAIL_SECONDS` before the end."""
    padded = np.pad(sound, (int(LEAD_SECONDS * RATE), int(TAIL_SECONDS * RATE)))
    if condition != "quiet":
        padded = add_reverberation(padded, rng)
    noise = (generate_fan_noise if condition == "fan" else generate_pink_noise)(len(padded), rng)
    attenuation_db = snr_db or (QUIET_DB if condition == "quiet" else NOISE_DB)
    return as_int16(padded + noise * compute_speech_rms(padded, sound) / 10 ** (attenuation_db / 20))


def mix_with_background(sound: Signal, background: Signal, attenuation_db: float, rng: np.random.Generator) -> Pcm:
    """Mix `sound` into a random segment of `background`, after a three-second lead-in."""
    padded = np.pad(sound, (3 * RATE, int(TAIL_SECONDS * RATE)))
    noise = background[rng.integers(len(background) - len(padded)) :][: len(padded)]
    mixed = padded + noise / noise.std() * compute_speech_rms(sound, sound) / 10 ** (attenuation_db / 20)
    return as_int16(mixed / max(float(np.abs(mixed).max()), 1))


def compute_speech_rms(signal: Signal, speech: Signal) -> float:
    """Return the RMS amplitude of `signal`, normalized by the duration of `speech`."""
    return float(np.sqrt(np.sum(signal**2) / np.count_nonzero(np.abs(speech) > 1e-5)))


def generate_fan_noise(length: int, rng: np.random.Generator) -> Signal:
    """Generate noise falling 5 dB per octave, like Hoth room noise."""
    return _generate_noise(length, rng, fall_db=5)


def generate_pink_noise(length: int, rng: np.random.Generator) -> Signal:
    """Generate noise falling 3 dB per octave, which masks consonants more than fan noise."""
    return _generate_noise(length, rng, fall_db=3)


def _generate_noise(length: int, rng: np.random.Generator, fall_db: float) -> Signal:
    """Generate unit-power noise that is flat below 100 Hz and falls `fall_db` per octave above."""
    octaves = np.log2(np.maximum(np.fft.rfftfreq(length, 1 / RATE), 100))
    spectrum = np.fft.rfft(rng.standard_normal(length)) / 10 ** (fall_db * octaves / 20)
    noise = np.fft.irfft(spectrum, length)
    return noise / float(noise.std())


def add_reverberation(
    sound: Signal,
    rng: np.random.Generator,
    seconds: tuple[float, float] = (0.2, 0.4),
    attenuation_db: tuple[float, float] = (3, 9),
) -> Signal:
    """Add reverberation with decay time and level drawn from the ranges `seconds` and `attenuation_db`."""
    decay_seconds = rng.uniform(*seconds)
    time = np.arange(int(decay_seconds * RATE)) / RATE
    response = rng.standard_normal(len(time)) * 10 ** (-3 * time / decay_seconds) * (time > 0.003)
    response *= 10 ** (-rng.uniform(*attenuation_db) / 20) / np.linalg.norm(response)
    response[0] = 1
    size = 1 << (len(sound) + len(response)).bit_length()
    return np.fft.irfft(np.fft.rfft(sound, size) * np.fft.rfft(response, size))[: len(sound)]


def convert_to_whisper(sound: Signal, rng: np.random.Generator) -> Signal:
    """Replace the excitation of `sound` with noise, keep its spectral envelope, and attenuate it below 700 Hz."""
    size, hop, cepstrum_length = 512, 128, 30
    taper, padded = np.hanning(size), np.pad(sound, size)
    frames = np.lib.stride_tricks.sliding_window_view(padded, size)[::hop] * taper
    cepstra = np.fft.irfft(np.log(np.abs(np.fft.rfft(frames)) + 1e-7))
    cepstra[:, cepstrum_length : 1 - cepstrum_length] = 0
    tilt = np.minimum(np.fft.rfftfreq(size, 1 / RATE) / 700, 1) ** 2
    noise = np.lib.stride_tricks.sliding_window_view(rng.standard_normal(len(padded)), size)[::hop] * taper
    whispered_frames = np.fft.irfft(np.fft.rfft(noise) * np.exp(np.fft.rfft(cepstra).real) * tilt) * taper
    whisper = np.zeros(len(padded))
    for index, frame in enumerate(whispered_frames):
        whisper[index * hop :][:size] += frame
    return whisper[size:-size] * float(sound.std() / whisper.std())


def trim_silence(sound: Signal) -> Signal:
    audible_indices = np.flatnonzero(np.abs(sound) > 0.01 * np.abs(sound).max())
    return sound[max(0, audible_indices[0] - RATE // 50) : audible_indices[-1] + 1]
