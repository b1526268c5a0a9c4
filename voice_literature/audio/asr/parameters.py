"""The tuning parameters of speech recognition. A frame is 10 ms, and levels are in decibels.

None of them decides whether a command is accepted: see `nlu.decision_model`.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class VadParameters:
    """Voice activity detection. Evidence is the log-likelihood ratio of speech to noise."""

    voiced_probability: float = 0.5
    loud_db: float = 15
    activation_evidence: float = 0.5
    hangover_frames: int = 40
    """The speech classifier is idle after this many frames below `activation_evidence`."""
    floor_frames: int = 150
    """The noise floor is each band's minimum over this many frames."""
    smoothing: float = 0.8
    floor_bias: float = 1.7
    """Ratio of the mean of stationary noise to its smoothed minimum."""
    settling_frames: int = 4
    """Frames after the first full window that are too variable to set the floor."""
    quantization_amplitude: float = 3.0
    """In 16-bit steps. Smaller amplitudes are quantization noise."""


@dataclass(frozen=True, slots=True)
class SileroParameters:
    """Input gain and CPU use of the Silero classifier."""

    target_noise_db: float = 61.0
    """Silero misses quiet words, so input is amplified until its noise reaches this level."""
    max_gain: float = 30.0
    max_peak: float = 0.5
    peak_decay: float = 0.97
    confident_probability: float = 0.95
    max_skipped_windows: int = 3
    """Consecutive loud windows that reuse a result above `confident_probability`."""


@dataclass(frozen=True, slots=True)
class EndpointParameters:
    """Detection of speech onsets and pauses."""

    onset_evidence: float = 0.7
    hold_evidence: float = 0.22
    onset_frames: int = 4
    sudden_onset_db: float = 22
    """A sound this far above the noise starts an utterance before it is classified as voiced."""
    pre_roll_frames: int = 40
    tail_frames: int = 40
    """Frames retained after a vowel, and `pre_roll_frames` before one, for undetected consonants."""
    consonant_frames: int = 8
    """Unvoiced sound that lasts longer than this after a vowel is not part of the word."""
    max_utterance_frames: int = 1500
    clean_snr_db: float = 30
    noisy_snr_db: float = 20
    clean_pause_frames: int = 13
    noisy_pause_frames: int = 20
    """A pause exceeds any gap inside a word. Noise masks soft phonemes, which widens the gaps."""
    long_fricative_frames: int = 6
    post_fricative_pause_frames: int = 4
    """The shorter pause after a fricative of `long_fricative_frames`, such as the end of "hearts"."""
    fricative_decay: int = 3
    trailing_fricative_frames: int = 40
    """A fricative this soon after an utterance is its delayed last phoneme."""
    high_noise_level: float = 0.5
    min_voiced_frames_in_noise: int = 6
    long_pause_frames: int = 60
    """Speech after a pause this long may be unrelated to the speech before it."""
    reverb_db: float = 35
    """Sound this far below the peak is reverberation or breath."""
    loud_range_db: float = 15
    """Frames within this range of the peak should be covered by recognized words."""
    rise_frames: int = 20
    """The time that a louder voice takes to reach its level."""


@dataclass(frozen=True, slots=True)
class BackgroundParameters:
    """Separation of the player's speech from other people's, by level."""

    history_frames: int = 800
    excluded_recent_frames: int = 20
    """The newest frames are excluded from the background level, since they may be the player's onset."""
    max_gap_frames: int = 130
    percentile: int = 95
    min_frames: int = 35
    reliable_frames: int = 90
    foreground_margin_db: float = 6
    """A voice this much louder than the background speech is another speaker's."""
    short_history_margin_db: float = 11
    """The margin below `reliable_frames` of history, which may be the player's own soft onset."""
    look_back_frames: int = 120
    above_background_db: float = 3
    vowel_range_db: float = 16
    """A vowel is the player's if it is `above_background_db`, and within this range of their peak."""
    much_quieter_db: float = 6
    """Noisy speech this far below the player's last command counts as continuing background speech."""
    vowel_percentile: int = 75
    dropping_cost: float = 1.0
    """The negative log-likelihood of dropping a word as another speaker's."""
    cost_per_db: float = 1.2
    """For dropping a word above `-drop_threshold_db`, or keeping one below `-keep_threshold_db`."""
    drop_threshold_db: float = 3
    keep_threshold_db: float = 12


@dataclass(frozen=True, slots=True)
class DecodingParameters:
    """Limits on the CPU time and memory of decoding."""

    first_decode_frames: int = 20
    """Decoding starts after this many frames, once the speech level is known."""
    decode_interval_frames: int = 10
    max_alternatives: int = 40
    max_command_start_words: int = 4
    max_failed_decodes: int = 4
    """Each pause costs a full decode. After this many with no command, decoding stops."""
    unlikely_unknown_words: int = 2
    """With this many out-of-vocabulary words and no card or player, speech stops counting as a possible command."""
    max_unknown_words: int = 3
    """Decoding stops at this many out-of-vocabulary words, or one more if a card or a player is named."""
    max_words_with_unknown: int = 5
    max_words_without_entity: int = 10
    """Decoding stops at this length if the text is no command prefix and names no card or player."""
    max_unknown_words_with_background: int = 7
    """Decoding stops at this count. The partial transcript still includes the other speaker's words."""
    grammar_cache_size: int = 2
    """One for a dialogue and one for the game. Each takes about 15 MB once used."""
    rebuild_seconds: int = 30
    """A recognizer is rebuilt after decoding this much audio, to free its cached states."""


VAD = VadParameters()
SILERO = SileroParameters()
ENDPOINT = EndpointParameters()
BACKGROUND = BackgroundParameters()
DECODING = DecodingParameters()
