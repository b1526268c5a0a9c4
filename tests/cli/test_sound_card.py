import numpy as np

from scripts.simulation.sound_card import VirtualSoundCard, needs_card, wait_until
from scripts.simulation.speech import synthesize_speech
from scripts.simulation.spoken_game import HITS, launch_spoken_game
from voice_literature.audio.samples import FRAME_SAMPLES, PLAYBACK_RATE, RECOGNITION_RATE, resample_audio
from voice_literature.audio.tts.synthesizer import Synthesizer

RATE = 400
SEGMENT_FRAMES = 12
MIN_SIMILARITY = 0.88


def extract_segments(sound):
    """Return each `SEGMENT_FRAMES` consecutive frames of the spectrogram of `sound`, as a centered unit vector."""
    frames = sound[: len(sound) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    spectrogram = np.sqrt(np.abs(np.fft.rfft(frames * np.hanning(FRAME_SAMPLES))))
    windows = np.lib.stride_tricks.sliding_window_view(spectrogram, SEGMENT_FRAMES, axis=0)
    segments = windows.reshape(len(windows), -1)
    segments = segments - segments.mean(axis=1, keepdims=True)
    return segments / (np.linalg.norm(segments, axis=1, keepdims=True) + 1e-9)


def compute_similarity(recorded, text, voice):
    """Return the median correlation of each segment of synthesized `text` to its best match in `recorded`.

    Segments are matched separately, because an underrun on a busy machine delays all that follows it.
    """
    reference = resample_audio(voice.render_text(text, RATE), PLAYBACK_RATE, RECOGNITION_RATE)
    # The recording's frames may start anywhere within the reference's.
    candidates = np.vstack([extract_segments(recorded[offset:]) for offset in range(0, FRAME_SAMPLES, 8)])
    return np.median((extract_segments(reference) @ candidates.T).max(axis=1))


@needs_card
def test_a_spoken_ask_is_saved_and_answered_on_the_speaker():
    words, move = HITS[0]
    with VirtualSoundCard() as card, card.record_sink() as recording, launch_spoken_game(card, rate=RATE) as game:
        wait_until(lambda: any(line.endswith("Your turn.") for line in game.lines))
        recording.wait_for_quiet(recording.seconds)
        asked, lines_before = recording.seconds, len(game.lines)
        card.play_to_microphone(synthesize_speech(words))
        assert wait_until(lambda: game.moves) == [move]
        wait_until(lambda: "yes" in game.lines[-1].lower())
        recording.wait_for_quiet(asked)
        answer, new_lines = recording.get_mono(asked), game.lines[lines_before:]
        card.play_to_microphone(synthesize_speech("quit"))
        assert game.process.wait(30) == 0
    # An idle virtual microphone gives exact zeros, so a slow run also gets the muted notice.
    (read_back,) = (line for line in new_lines if line.startswith("From Jane, three of hearts"))
    with Synthesizer() as voice:
        assert compute_similarity(answer, read_back, voice) > MIN_SIMILARITY
        assert compute_similarity(answer, "From Hannah, queen of clubs.", voice) < MIN_SIMILARITY
