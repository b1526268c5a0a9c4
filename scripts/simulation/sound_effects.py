"""Synthetic non-speech sounds. They stand in for recordings whose licenses do not allow fitting."""

import numpy as np

from scripts.simulation import acoustics
from scripts.simulation.speech import RATE, Signal


def generate_clatter(length: int, rng: np.random.Generator) -> Signal:
    """Return `length` samples of steady noise with decaying impacts, as of dishes."""
    sound: Signal = rng.uniform(0.3, 1.5) * acoustics.generate_pink_noise(length, rng)
    time = np.arange(RATE // 2) / RATE
    for start in rng.integers(length, size=rng.integers(2, 6) * length // RATE):
        partials = np.sin(2 * np.pi * rng.uniform(300, 6000, (4, 1)) * time).sum(axis=0)
        impact = (partials * rng.random() + rng.standard_normal(len(time))) * np.exp(-rng.uniform(12, 60) * time)
        sound[start:][: len(time)] += rng.lognormal(0.7, 0.6) * impact[: length - start]
    return sound


def generate_calls(rng: np.random.Generator) -> Signal:
    """Return a few bursts of harmonics and noise through formants, like barks, cries, coughs or laughter."""
    pitch_hz, seconds, breathiness = np.exp(rng.uniform(4.5, 6.7)), np.exp(rng.uniform(-2.1, 0.2)), rng.random() ** 2
    formants_hz = np.sort(rng.uniform((300, 900, 2000), (1100, 2200, 3600)))
    bursts = []
    for _ in range(rng.integers(1, 5)):
        length = round(seconds * rng.uniform(0.7, 1.3) * RATE)
        progress = np.linspace(0, 1, length)
        contour = pitch_hz * np.exp(np.interp(progress, np.linspace(0, 1, 5), rng.normal(0, 0.15, 5)))
        source = (1 - breathiness) * (np.cumsum(contour) / RATE % 1 - 0.5) + breathiness * rng.normal(0, 0.3, length)
        start, end = (_apply_formants(source, formants_hz * rng.uniform(0.7, 1.3, 3)) for _ in range(2))
        envelope = np.sin(np.pi * progress ** rng.uniform(0.3, 1)) ** 2
        bursts += [envelope * (start + progress * (end - start)), np.zeros(rng.integers(RATE // 20, RATE // 2))]
    return np.concatenate(bursts)


def _apply_formants(source: Signal, formants_hz: Signal) -> Signal:
    frequencies = np.fft.rfftfreq(len(source), 1 / RATE)
    response = (1 / (1 + ((frequencies - formants_hz[:, None]) / 130) ** 2)).sum(axis=0)
    return np.fft.irfft(np.fft.rfft(source) * response, len(source))
