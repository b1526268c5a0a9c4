"""Synthesize sound cues from note sequences. Positive events ascend, and negative ones descend."""

from functools import cache

import numpy as np

from voice_literature.audio.samples import PLAYBACK_RATE, Samples, create_silence
from voice_literature.nlg.messages import SoundCue

CUE_NOTES = {
    SoundCue.TURN: (12, 12),
    SoundCue.HIT: (7, 12),
    SoundCue.MISS: (-5, -10),
    SoundCue.CLAIM_WON: (0, 4, 7, 12),
    SoundCue.CLAIM_LOST: (0, -4, -7, -12),
    SoundCue.LISTENING: (16,),
    SoundCue.NOT_UNDERSTOOD: (-8, -8),
}
"""In semitones above C5."""
CUE_PEAK = 0.25
_C5_HZ = 523.25
_STEP_SECONDS = 0.08
_NOTE_SECONDS = 0.16
_ATTACK_SECONDS = 0.005


@cache
def synthesize_cue(cue: SoundCue) -> Samples:
    """Return `cue` as mono samples at `PLAYBACK_RATE`."""
    step = int(_STEP_SECONDS * PLAYBACK_RATE)
    notes = [_synthesize_note(_C5_HZ * 2 ** (semitones / 12)) for semitones in CUE_NOTES[cue]]
    samples = create_silence(step * (len(notes) - 1) + len(notes[0]))
    for index, note in enumerate(notes):
        samples[index * step : index * step + len(note)] += note
    return samples * np.float32(CUE_PEAK / np.abs(samples).max())


def _synthesize_note(frequency_hz: float) -> Samples:
    time = np.arange(int(_NOTE_SECONDS * PLAYBACK_RATE)) / PLAYBACK_RATE
    envelope = np.minimum(time / _ATTACK_SECONDS, 1) * (1 - time / _NOTE_SECONDS) ** 3
    phase = 2 * np.pi * frequency_hz * time
    return np.asarray(envelope * (np.sin(phase) + 0.2 * np.sin(2 * phase)), np.float32)
