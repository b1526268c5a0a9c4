"""Speech onset and pause detection. Durations are in 10 ms frames."""

import math
from collections import deque
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from voice_literature.audio.asr.background_speech import BackgroundSpeechTracker
from voice_literature.audio.asr.parameters import BACKGROUND, ENDPOINT
from voice_literature.audio.asr.vad import FRAMES_PER_SECOND, VoiceActivity, compute_band_levels
from voice_literature.audio.samples import FRAME_SAMPLES, Pcm, Samples


class Utterance:
    """The audio of one speech segment, with the middle of each long pause removed."""

    def __init__(self, pre_roll: Pcm) -> None:
        self._segments: list[Samples] = []
        self._gap = list(pre_roll[len(pre_roll) % FRAME_SAMPLES :].reshape(-1, FRAME_SAMPLES))
        """The frames since the last voiced frame."""
        self._pre_roll_frames = max(len(self._gap), ENDPOINT.pre_roll_frames)
        self._peaks_db = deque([0.0], maxlen=ENDPOINT.rise_frames)
        self._noise_db = math.inf
        self._speech_probabilities: list[float] = []
        self.background_db = math.inf
        """The level of the background speech that it exceeds, or infinity."""
        self._voiced_frames = self._frames_since_voiced = self._fricative_frames = 0
        self._retained_frames = 0
        self.frame_count = 0
        self.silent_frames = 0
        """Frames since the player's last speech."""
        self.resumed_at = 0
        """The first frame of the sound after its latest long pause."""
        self.is_masked = False
        """A far louder voice has just begun, as when the player speaks over a radio."""

    def get_partial_audio(self) -> Samples:
        """Return the audio up to the last voiced frame."""
        self._segments = [np.concatenate((np.zeros(0, np.float32), *self._segments))]
        return self._segments[0]

    def get_final_audio(self) -> Samples:
        """Return the audio including its tail, assuming that the speech has ended."""
        return np.concatenate((self.get_partial_audio(), *self._gap[: ENDPOINT.tail_frames]), dtype=np.float32)

    def compute_frame_levels(self) -> list[float]:
        """Return the level of each frame of the final audio, in decibels."""
        return compute_band_levels(self.get_final_audio())

    def add_history(self, history: Sequence[tuple[Pcm, VoiceActivity]], background_db: float) -> None:
        """Start with `history`, the frames before a voice exceeded `background_db`, which may hold its onset."""
        self.background_db, self._peaks_db[-1] = (background_db, max(activity.decibels for _, activity in history))
        for frame, activity in history:
            self.add_frame(frame, activity, math.inf)

    @property
    def has_voice(self) -> bool:
        """Whether enough frames are voiced. In noise, a few may be a transient."""
        return self._voiced_frames >= (
            ENDPOINT.min_voiced_frames_in_noise if self.noise_level > ENDPOINT.high_noise_level else 1
        )

    @property
    def is_full(self) -> bool:
        return self._retained_frames >= ENDPOINT.max_utterance_frames

    @property
    def has_background_speech(self) -> bool:
        """Whether it is louder than background speech, which may continue in its pauses."""
        return self.background_db < math.inf

    @property
    def min_speech_db(self) -> float:
        """The level below which a word is probably not the player's."""
        loudest = self._peaks_db[-1]
        if not self.has_background_speech:
            return loudest - ENDPOINT.reverb_db
        return max(self.background_db + BACKGROUND.above_background_db, loudest - BACKGROUND.vowel_range_db)

    @property
    def noise_level(self) -> float:
        """From 0 at a high signal-to-noise ratio, to 1 at a low one."""
        return min(max((ENDPOINT.clean_snr_db - self.snr_db) / (ENDPOINT.clean_snr_db - ENDPOINT.noisy_snr_db), 0), 1)

    @property
    def snr_db(self) -> float:
        """The peak level above the background speech, or else above the noise floor."""
        return self._peaks_db[-1] - (self.background_db if self.has_background_speech else self._noise_db)

    @property
    def speech_probability(self) -> float:
        """The mean speech probability of the frames that exceed the noise."""
        return fmean(self._speech_probabilities or [0.0])

    def is_much_quieter_than(self, decibels: float) -> bool:
        """Return whether it is noisy and its peak is well below `decibels`."""
        return (
            self.noise_level > ENDPOINT.high_noise_level and self._peaks_db[-1] < decibels - BACKGROUND.much_quieter_db
        )

    @property
    def has_paused(self) -> bool:
        if not self.noise_level and self._fricative_frames >= ENDPOINT.long_fricative_frames:
            return self.silent_frames >= ENDPOINT.post_fricative_pause_frames
        return self.silent_frames >= ENDPOINT.clean_pause_frames + self.noise_level * (
            ENDPOINT.noisy_pause_frames - ENDPOINT.clean_pause_frames
        )

    @property
    def peak_db(self) -> float:
        """The peak level, excluding the last `ENDPOINT.rise_frames`, in which a louder voice may have started."""
        return self._peaks_db[0]

    def add_frame(self, frame: Pcm, activity: VoiceActivity, background_db: float, foreground_db: float = 0.0) -> None:
        """Append `frame`. `background_db` and `foreground_db` are as in `BackgroundSpeechTracker`."""
        self.frame_count += 1
        self._update_levels(activity, max(foreground_db, background_db + BACKGROUND.foreground_margin_db))
        self._gap.append(frame)
        is_active = activity.evidence > ENDPOINT.hold_evidence and activity.decibels > self.min_speech_db
        if is_active:
            self._speech_probabilities.append(activity.speech_probability)
            self._fricative_frames = (
                self._fricative_frames + 1
                if activity.is_fricative
                else max(self._fricative_frames - ENDPOINT.fricative_decay, 0)
            )
        if is_active and activity.is_voiced:
            self._commit_gap()
            self._voiced_frames += 1
            self._frames_since_voiced = self.silent_frames = 0
            return
        self._frames_since_voiced += 1
        is_continuing = (
            is_active or self.has_background_speech
        ) and self._frames_since_voiced <= ENDPOINT.consonant_frames
        self.silent_frames = 0 if is_continuing else self.silent_frames + 1

    def _update_levels(self, activity: VoiceActivity, foreground_db: float) -> None:
        level = activity.decibels if activity.is_voiced else 0.0
        self._noise_db = min(self._noise_db, activity.noise_decibels)
        self._peaks_db.append(max(self._peaks_db[-1], level))
        self.is_masked = level > max(foreground_db, self.peak_db + BACKGROUND.foreground_margin_db)

    def _commit_gap(self) -> None:
        """Retain the gap, trimmed, now that a voiced frame has ended it."""
        gap, self._gap = self._gap, []
        if self._retained_frames:
            del gap[ENDPOINT.tail_frames : -ENDPOINT.pre_roll_frames]
        else:
            del gap[: -self._pre_roll_frames]
        if self.silent_frames >= ENDPOINT.long_pause_frames:
            self.resumed_at = self._retained_frames + len(gap) // 2
        self._segments.append(np.array(gap, np.float32).ravel())
        self._retained_frames += len(gap)


class OnsetDetector:
    """Detects the start of speech, and tracks the background speech level."""

    def __init__(self) -> None:
        self.background = BackgroundSpeechTracker()
        self._history: deque[tuple[Pcm, VoiceActivity]] = deque(maxlen=BACKGROUND.look_back_frames)
        self._frame_count = 0
        self._active_frames = 0
        self._is_likely_speech = False
        self._last_end_frame, self._reverb_db = -math.inf, 0.0
        """The frame at which the last utterance ended, and the maximum level of its reverberation."""

    def record_background_speech(self, level_db: float) -> None:
        self.background.record_voiced_frame(level_db)

    def add_frame(self, frame: Pcm, activity: VoiceActivity) -> None:
        self._history.append((frame, activity))
        self._frame_count += 1
        self.background.advance_frame()
        is_active = activity.evidence > ENDPOINT.onset_evidence and not self._is_utterance_tail(activity)
        self._active_frames = self._active_frames + 1 if is_active else 0
        self._is_likely_speech = (
            activity.is_voiced or activity.decibels > activity.noise_decibels + ENDPOINT.sudden_onset_db
        )

    def detect_utterance(self) -> Utterance | None:
        """Return a new utterance if speech has started, else None."""
        if self._active_frames < ENDPOINT.onset_frames or not self._is_likely_speech:
            return None
        # Speech at the start of a recording is first classified as noise, so keep all of it.
        pre_roll_frames = self._frame_count if self._frame_count < FRAMES_PER_SECOND else ENDPOINT.pre_roll_frames
        return Utterance(np.concatenate([frame for frame, _ in self._history][-pre_roll_frames:]))

    def start_foreground_utterance(self) -> Utterance:
        """Return a new utterance for a voice that has just exceeded the background speech."""
        utterance = Utterance(np.zeros(0, np.int16))
        utterance.add_history(self._history, self.background.level_db)
        return utterance

    def mark_utterance_end(self, utterance: Utterance) -> None:
        """Prevent the end of `utterance`, and the breath after it, from starting another."""
        if utterance.has_voice and not utterance.is_masked:
            self._last_end_frame, self._reverb_db = self._frame_count, utterance.peak_db - ENDPOINT.reverb_db
            while len(self._history) > ENDPOINT.clean_pause_frames:
                self._history.popleft()

    def _is_utterance_tail(self, activity: VoiceActivity) -> bool:
        """Return whether `activity` is the last utterance's reverberation or delayed fricative."""
        elapsed_frames = self._frame_count - self._last_end_frame
        is_reverb = elapsed_frames <= FRAMES_PER_SECOND and activity.decibels <= self._reverb_db
        return is_reverb or (elapsed_frames <= ENDPOINT.trailing_fricative_frames and activity.is_fricative)
