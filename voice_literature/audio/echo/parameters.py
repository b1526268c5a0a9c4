"""The tuning parameters of echo removal. A frame is 10 ms, and levels are in decibels."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class DetectorParameters:
    """Detection of playback in the microphone signal. A similarity is a normalized cross-correlation."""

    max_echo_delay: float = 1.0
    """Seconds from playback to capture. A television over Bluetooth stays below it."""
    delay_tolerance: float = 0.25
    min_floor_db: float = -70.0
    floor_rise_db: float = 0.01
    above_floor_db: float = 10.0
    min_reference_db: float = -50.0
    """Quieter playback is not expected to produce a detectable echo."""
    activity_frames: int = 5
    peak_frames: int = 25
    correlation_frames: int = 30
    search_interval: int = 5
    weak_search_interval: int = 25
    measure_interval: int = 60
    no_echo_frames: int = 130
    """After this many frames of playback with no echo, headphones are assumed."""
    low_similarity: float = 0.35
    medium_similarity: float = 0.6
    high_similarity: float = 0.75


@dataclass(frozen=True, slots=True)
class GateParameters:
    """The gate that passes the player's speech during playback."""

    onset_frames: int = 5
    onset_window: int = 10
    """A sound starts when `onset_frames` of this many frames exceed the residual echo."""
    pre_roll_frames: int = 35
    hangover_frames: int = 30
    match_frames: int = 15
    match_interval: int = 5
    """The last `match_frames` are correlated with the playback at this interval."""
    confirmed_frames: int = 50
    confirmed_match_interval: int = 25
    """The interval once a sound has passed for `confirmed_frames`."""
    reverb_frames: int = 25
    long_reverb_frames: int = 55
    """The assumed reverberation time. The longer one applies if barge-in is possible."""
    similarity_after_leak: float = 0.4
    leak_memory_frames: int = 150
    """Leaks are consecutive while the canceller adapts, so `similarity_after_leak` applies this long."""
    max_leak_frames: int = 250
    leak_window_frames: int = 600
    """Cancellation is disabled if it leaks in `max_leak_frames` of this many frames."""
    canceller_attenuation_db: float = 15.0
    filter_attenuation_db: float = 25.0
    """The minimum attenuation of the echo's recent peak, by WebRTC and by the adaptive filter."""
    attenuation_margin_db: float = 4.0


@dataclass(frozen=True, slots=True)
class FilterParameters:
    """The adaptive filter that predicts the echo."""

    partitions: int = 26
    """Filter length, in frames."""
    initial_lead_frames: int = 3
    max_lead_frames: int = 9
    """The filter starts `initial_lead_frames` before the measured delay, and is reset beyond this lead."""
    constraint_groups: int = 7
    adapt_interval: int = 4
    near_end_adapt_interval: int = 16
    """Frames between the updates of a converged filter. Updates take most of its CPU time."""
    initial_update_count: int = 800
    """Many rooms never reach `settled_db`. Updates beyond this count gain little."""
    estimate_interval: int = 2
    process_noise: float = 0.0035
    band_edges: tuple[int, ...] = (2, 10, 20, 36, 60, 90, 125)
    """In bins of 50 Hz."""
    decay: float = 0.75
    converged_db: float = -8.0
    settled_db: float = -25.0
    margin_db: float = 6.0
    min_threshold_db: float = -12.0
    """Sound further below the echo than this may be caused by a listener's movement."""
    path_change_correlation: float = 0.45
    divergence_ratio: float = 0.25
    divergence_frames: int = 15
    """The filter is reset after its residual exceeds `divergence_ratio` of its prediction this long."""


DETECTOR = DetectorParameters()
GATE = GateParameters()
FILTER = FilterParameters()
