"""The echo gate's state transitions."""

import numpy as np

from voice_literature.audio.echo.gate import EchoGate, GateState
from voice_literature.audio.echo.parameters import GATE
from voice_literature.audio.samples import FRAME_SAMPLES

RNG = np.random.default_rng(0)


def feed_frames(gate, frames, *, game=False, player=False):
    """Feed `frames` frames with no echo, and return how many passed."""
    passed_count = 0
    for _ in range(frames):
        if game:
            gate.mark_playback()
        captured = RNG.normal(0, 0.1 if player else 0.001, FRAME_SAMPLES).astype(np.float32)
        reference = RNG.normal(0, 0.1 * game, (FRAME_SAMPLES, 2)).astype(np.float32)
        passed_count += len(gate.process_frame(captured, reference, is_mid_utterance=False))
    return passed_count


def test_the_gate_closes_during_playback_and_opens_for_the_player_with_pre_roll():
    gate = EchoGate(None, headphones=True)
    assert (feed_frames(gate, 100), gate.state) == (100, GateState.IDLE)
    assert (feed_frames(gate, 100, game=True), gate.state) == (0, GateState.CLOSED)
    assert feed_frames(gate, 20, game=True, player=True) > 20
    assert gate.state is GateState.OPEN
    feed_frames(gate, 2 * GATE.hangover_frames, game=True)
    assert gate.state is GateState.CLOSED
    feed_frames(gate, 100)
    assert gate.state is GateState.IDLE


def test_with_no_canceller_nothing_passes_until_the_game_has_fallen_silent():
    gate = EchoGate(None)
    assert (feed_frames(gate, 50, game=True, player=True), gate.state) == (0, GateState.BLOCKED)
    feed_frames(gate, 150)
    assert (feed_frames(gate, 10, player=True), gate.state) == (10, GateState.IDLE)
