"""Data augmentation: reverberation, stationary noise, transients and background speech.

All noise is synthetic, so the benchmark's kitchen recording is unseen in training.
"""

from collections.abc import Sequence

import numpy as np
import soxr

from scripts.adaptation.training_speech import SpeechSampler
from scripts.simulation import acoustics
from scripts.simulation.speech import RATE, Signal
from voice_literature.audio.asr.parameters import DECODING
from voice_literature.audio.asr.recognizer import TARGET_PEAK
from voice_literature.audio.samples import FRAME_SAMPLES

CLIP_SAMPLES = 2 * RATE
BLOCK = DECODING.decode_interval_frames * FRAME_SAMPLES
FAINT_HISS = 3e-4
NO_SPEECH_FRACTION = 0.07
"""Clips with no speech are needed, since gain normalization amplifies a transient to speech level."""
TIME = np.arange(CLIP_SAMPLES) / RATE


type Batch = tuple[Sequence[str | None], Signal, Signal]


class AudioAugmenter:
    def __init__(self, speech: SpeechSampler, rng: np.random.Generator) -> None:
        self._speech, self._rng = speech, rng
        self._conditions = (
            # Probability, noise generator, SNR range in dB, and reverberation probability.
            (0.22, self._generate_stationary_noise, (25, 70), 0.3),
            (0.22, self._generate_stationary_noise, (5, 20), 0.85),
            (0.32, self._generate_transient_noise, (2, 16), 0.4),
            (0.24, self._generate_background_speech, (10, 22), 0.3),
        )

    def generate_batch(self, count: int, augmentation_count: int) -> Batch:
        """Return `count` texts, their clean audio, and the augmented copies, on a 16-bit scale."""
        texts, clips = zip(*(self._sample_padded_clip() for _ in range(count)), strict=True)
        clean = [clip + acoustics.generate_pink_noise(CLIP_SAMPLES, self._rng) * FAINT_HISS for clip in clips]
        observed = [self._apply_augmentation(clip) for clip in clips * augmentation_count]
        return texts, np.array(clean, np.float32) * TARGET_PEAK, np.array(observed, np.float32)

    def _sample_padded_clip(self) -> tuple[str | None, Signal]:
        if self._rng.random() < NO_SPEECH_FRACTION:
            return None, np.zeros(CLIP_SAMPLES)
        text, clip = self._speech.sample_clip(CLIP_SAMPLES - RATE // 4)
        lead_in = self._rng.integers(RATE // 8, min(CLIP_SAMPLES - len(clip), RATE))
        return text, np.pad(clip, (int(lead_in), CLIP_SAMPLES))[:CLIP_SAMPLES]

    def _apply_augmentation(self, speech: Signal) -> Signal:
        rng = self._rng
        if not speech.any():
            noise = self._generate_transient_noise()
            return self._normalize_gain(noise, onset=np.argmax(np.abs(noise) > np.abs(noise).max() / 3))
        kind = rng.choice(len(self._conditions), p=[probability for probability, *_ in self._conditions])
        _, generate_noise, snr_range_db, reverb_probability = self._conditions[kind]
        observed = self._add_reverb(self._apply_random_eq(speech, rng.normal(0, 1), deviation_db=2), reverb_probability)
        noise = generate_noise()
        level = acoustics.compute_speech_rms(observed, speech) / 10 ** (rng.uniform(*snr_range_db) / 20)
        observed = observed + noise * level / noise.std()
        if rng.random() < 0.04:
            observed = soxr.resample(soxr.resample(observed, RATE, 8000), 8000, RATE)
        return self._normalize_gain(observed, onset=np.argmax(np.abs(speech) > 0.15))

    def _normalize_gain(self, sound: Signal, onset: np.intp) -> Signal:
        """Normalize by the running peak, as the recognizer does, or at random by the global peak."""
        blocks = sound.reshape(-1, BLOCK)
        peaks = np.maximum.accumulate(np.abs(blocks).max(axis=1))
        first = min((onset + DECODING.first_decode_frames * FRAME_SAMPLES) // BLOCK, len(peaks) - 1)
        initial_peak = peaks[self._rng.choice((first, -1))]
        # A transient louder than the speech leaves the speech below the target level.
        gain = TARGET_PEAK * 10 ** -abs(self._rng.normal(0, 0.1))
        normalized: Signal = blocks * gain / np.maximum(peaks, initial_peak)[:, None]
        return normalized.ravel()

    def _generate_stationary_noise(self) -> Signal:
        """Return colored noise, sometimes with hum or slow modulation."""
        rng = self._rng
        noise = self._apply_random_eq(rng.standard_normal(CLIP_SAMPLES), rng.uniform(-8, 0), deviation_db=3)
        if rng.random() < 0.2:
            turns = np.outer(np.arange(1, 5), rng.uniform(45, 130) * TIME)
            noise += rng.uniform(0, 1, 4) @ np.sin(2 * np.pi * turns)
        if rng.random() < 0.2:
            noise *= 1 + rng.uniform(0, 0.5) * np.sin(rng.uniform(1, 30) * TIME)
        return noise / noise.std()

    def _generate_transient_noise(self) -> Signal:
        """Return impacts and rustling over stationary noise, sometimes with babble."""
        rng = self._rng
        events: Signal = np.zeros(2 * CLIP_SAMPLES)
        for _ in range(rng.integers(1, 7)):
            event = (self._generate_impact, self._generate_impact, self._generate_impact, self._generate_rustle)[
                rng.integers(4)
            ]()
            event *= 10 ** rng.uniform(-0.8, 0) / np.linalg.norm(event)
            events[rng.integers(CLIP_SAMPLES) :][: len(event)] += event
        events = acoustics.add_reverberation(events[:CLIP_SAMPLES], rng, (0.2, 0.9), attenuation_db=(-10, 10))
        stationary_noise = self._generate_stationary_noise()
        if rng.random() < 0.4:
            babble = np.sum([self._speech.sample_continuous_speech(CLIP_SAMPLES) for _ in range(3)], axis=0)
            stationary_noise += acoustics.add_reverberation(babble, rng, (0.3, 0.9), (-10, 0)) * rng.uniform(0.1, 0.4)
        return events / events.std() + stationary_noise / stationary_noise.std() * 10 ** rng.uniform(-1, 0.2)

    def _generate_impact(self) -> Signal:
        """Return a decaying impact with random resonances, possibly repeated."""
        rng, time = self._rng, TIME[: RATE // 2]
        tones = np.zeros(len(time) // 2 + 1)
        lowest = int(2 * 10 ** rng.uniform(1.3, 2.7))
        count = int(10 ** rng.uniform(0.3, 2.3))
        tones[rng.integers(lowest, len(tones), count)] = rng.normal(size=count)
        tones *= np.arange(1, len(tones) + 1) ** rng.uniform(-1.8, 0.2)
        ringing = np.fft.irfft(tones * np.exp(2j * np.pi * rng.random(len(tones))))
        ringing *= np.exp(-time / 10 ** rng.uniform(-2.1, -0.7)) / ringing.std()
        click = rng.standard_normal(len(time)) * np.exp(-time / rng.uniform(0.001, 0.01))
        impact, sound = ringing + click * rng.uniform(0, 1), np.zeros(RATE)
        for offset in (0, *rng.integers(RATE // 3, size=rng.choice((0, 0, 1, 2, 5)))):
            sound[offset:][: len(impact)] += impact * rng.uniform(0.2, 1)
        return sound

    def _generate_rustle(self) -> Signal:
        rng = self._rng
        length = rng.integers(RATE // 16, CLIP_SAMPLES)
        noise = self._apply_random_eq(rng.standard_normal(CLIP_SAMPLES), rng.uniform(-4, 3), deviation_db=6)
        swells = 10 ** rng.normal(0, 0.3, rng.integers(2, 60))
        envelope = np.interp(np.linspace(0, len(swells) - 1, length), range(len(swells)), swells)
        return noise[:length] * envelope * np.hanning(length) ** 0.3

    def _generate_background_speech(self) -> Signal:
        rng = self._rng
        background_speech = self._apply_random_eq(
            self._speech.sample_continuous_speech(CLIP_SAMPLES), rng.normal(-0.5, 1), deviation_db=2
        )
        return self._add_reverb(background_speech, 0.5) + self._generate_stationary_noise() * 10 ** rng.uniform(
            -2.5, -0.3
        )

    def _add_reverb(self, sound: Signal, probability: float) -> Signal:
        if self._rng.random() >= probability:
            return sound
        return acoustics.add_reverberation(sound, self._rng, seconds=(0.1, 0.6), attenuation_db=(1, 14))

    def _apply_random_eq(self, sound: Signal, slope: float, deviation_db: float) -> Signal:
        """Filter to unit power. `slope` is in dB per octave, and `deviation_db` is the random ripple."""
        hertz = np.fft.rfftfreq(CLIP_SAMPLES, 1 / RATE)
        octaves = np.log2(np.maximum(hertz, self._rng.uniform(30, 300)) / 30)
        decibels = slope * octaves + np.interp(octaves, range(9), self._rng.normal(0, deviation_db, 9))
        filtered = np.fft.irfft(np.fft.rfft(sound) * 10 ** (decibels / 20))
        return filtered / filtered.std()
