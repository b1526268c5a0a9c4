"""The accuracy rows of the hearing benchmark, and their evaluation."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple, Protocol

from scripts.benchmarks.hearing_trials import AudioTrial, TrialGenerator
from scripts.simulation import acoustics, corpus
from scripts.simulation.corpus import RecognitionOutcome
from scripts.simulation.speech import RATE
from voice_literature.audio.samples import Pcm
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Decision, Hearing

BLOCK_SAMPLES = RATE // 50


class Recognizer(Protocol):
    """The methods of `Transcriber` that a benchmark uses."""

    def listen_for(self, context: Context) -> None: ...

    def reset(self) -> None: ...

    def feed(self, samples: Pcm) -> list[Hearing]: ...

    def flush(self) -> list[Hearing]: ...


@dataclass
class AccuracyMetrics:
    outcomes: Counter[RecognitionOutcome] = field(default_factory=Counter)
    accepted_count: int = 0
    """Clips in which any intent was executed, correctly or not."""
    reprompt_count: int = 0
    """Clips that got only a confirmation or a request to repeat."""
    false_yes_count: int = 0
    """Clips without a command in which a yes was executed."""
    delays: list[float] = field(default_factory=list)
    """Seconds from the last word to each correct hearing, including its CPU time."""
    misses: list[str] = field(default_factory=list)
    audio_seconds: float = 0.0
    cpu_seconds: float = 0.0

    @property
    def clip_count(self) -> int:
        return self.outcomes.total()

    @property
    def correct_count(self) -> int:
        return self.outcomes[RecognitionOutcome.RIGHT]

    @property
    def wrong_move_count(self) -> int:
        return self.outcomes[RecognitionOutcome.WRONG_MOVE]

    @property
    def response_count(self) -> int:
        return self.clip_count - self.outcomes[RecognitionOutcome.SILENCE]

    def format_share(self, count: int) -> str:
        return f"{count / self.clip_count:.1%} ({count} of {self.clip_count})"


class Measure(NamedTuple):
    """A count of clips that a row's target bounds."""

    label: str
    count_clips: Callable[[AccuracyMetrics], int]
    is_higher_better: bool


CORRECT = Measure("right", lambda metrics: metrics.correct_count, True)
CORRECT_OR_REPROMPTED = Measure(
    "right or asked again", lambda metrics: metrics.correct_count + metrics.reprompt_count, True
)
RESPONDED = Measure("got a response", lambda metrics: metrics.response_count, False)
ACCEPTED = Measure("acted on", lambda metrics: metrics.accepted_count, False)
MOVED = Measure("became a move", lambda metrics: metrics.wrong_move_count, False)


class BenchmarkRow(NamedTuple):
    title: str
    generate_trials: Callable[[TrialGenerator], Iterable[AudioTrial]]
    measure: Measure
    target: float | None
    """The bound on the measure, as a share of the clips."""
    needs_recordings: bool = False

    def format_target(self) -> str:
        if self.target is None:
            return "none"
        return f"{'at least' if self.measure.is_higher_better else 'at most'} {self.target:.1%} {self.measure.label}"

    def format_metrics(self, metrics: AccuracyMetrics) -> str:
        parts = [f"{metrics.format_share(self.measure.count_clips(metrics))} {self.measure.label}"]
        if self.measure is CORRECT:
            offered_count = metrics.correct_count + metrics.outcomes[RecognitionOutcome.ASKED]
            parts.append(f"{metrics.format_share(offered_count)} after one question")
        elif self.measure is MOVED:
            parts.append(f"{metrics.response_count} got a response")
        parts.append(f"{metrics.wrong_move_count} wrong moves; {metrics.false_yes_count} false yeses")
        if metrics.delays and not self.needs_recordings:
            parts.append(f"decided {1000 * median(metrics.delays):.0f} ms after the last word")
        return "; ".join((*parts, f"{metrics.cpu_seconds / metrics.audio_seconds:.1%} of a core."))


ROWS = {
    "quiet": BenchmarkRow("Commands in quiet", TrialGenerator.generate_quiet_trials, CORRECT, 0.985),
    "fan": BenchmarkRow("Commands beside a fan", TrialGenerator.generate_fan_trials, CORRECT, 0.95),
    "kitchen": BenchmarkRow("Commands in a kitchen", TrialGenerator.generate_kitchen_trials, CORRECT, 0.95, True),
    "talker": BenchmarkRow("Commands beside a talker", TrialGenerator.generate_talker_trials, CORRECT, 0.95, True),
    "pause": BenchmarkRow("A pause of 1.8 s in a command", TrialGenerator.generate_pause_trials, CORRECT, 11 / 12),
    "cut": BenchmarkRow("Commands that break off", TrialGenerator.generate_cut_trials, MOVED, 0),
    "whisper": BenchmarkRow("Whispered commands", TrialGenerator.generate_whisper_trials, CORRECT, None),
    "answers": BenchmarkRow("Real yes, no, stop and go", TrialGenerator.generate_answers_trials, CORRECT, 0.975, True),
    "numbers": BenchmarkRow(
        "Real numbers in a dialogue", TrialGenerator.generate_numbers_trials, CORRECT_OR_REPROMPTED, 0.95, True
    ),
    "near_misses": BenchmarkRow(
        "Off-topic sentences that resemble commands", TrialGenerator.generate_near_misses_trials, RESPONDED, 0.05
    ),
    "reports": BenchmarkRow("Reports of a move", TrialGenerator.generate_reports_trials, MOVED, 0),
    "learners": BenchmarkRow("Real everyday sentences", TrialGenerator.generate_learners_trials, RESPONDED, 0.02, True),
    "menu_learners": BenchmarkRow(
        "The same at the menu", TrialGenerator.generate_menu_learners_trials, RESPONDED, 0.02, True
    ),
    "drill_learners": BenchmarkRow(
        "The same when a drill asks for a number", TrialGenerator.generate_drill_learners_trials, RESPONDED, None, True
    ),
    "real_speech": BenchmarkRow(
        "Real readings and orders", TrialGenerator.generate_real_speech_trials, RESPONDED, 0.02, True
    ),
    "household": BenchmarkRow("Household sounds", TrialGenerator.generate_household_trials, RESPONDED, 0.01, True),
    "other_words": BenchmarkRow(
        "Other real single words", TrialGenerator.generate_other_words_trials, ACCEPTED, 0.025, True
    ),
}


def evaluate_trials(recognizer: Recognizer, trials: Iterable[AudioTrial]) -> AccuracyMetrics:
    metrics = AccuracyMetrics()
    for trial in trials:
        hearings = _transcribe_trial(recognizer, trial, metrics)
        outcome = corpus.classify_outcome(trial.case, list(hearings.values()))
        accepted_kinds = [
            item.intent.kind for item in hearings.values() if item.intent and item.decision is Decision.ACT
        ]
        metrics.outcomes[outcome] += 1
        metrics.accepted_count += bool(accepted_kinds)
        metrics.false_yes_count += trial.case.expected_intent is None and IntentKind.YES in accepted_kinds
        metrics.reprompt_count += outcome is not RecognitionOutcome.SILENCE and not accepted_kinds
        if outcome is RecognitionOutcome.RIGHT:
            last_word_seconds = len(trial.sound) / RATE - acoustics.TAIL_SECONDS
            metrics.delays.append(max(offset for offset in hearings if hearings[offset].intent) - last_word_seconds)
        elif trial.case.expected_intent or outcome is not RecognitionOutcome.SILENCE:
            transcripts = [(item.text, item.decision.value) for item in hearings.values() if item.text]
            metrics.misses.append(f"{outcome.name}, {trial.voice}: {trial.case.text} {transcripts}")
    return metrics


def _transcribe_trial(recognizer: Recognizer, trial: AudioTrial, metrics: AccuracyMetrics) -> dict[float, Hearing]:
    """Return the hearings of `trial`, keyed by their time in seconds."""
    recognizer.listen_for(trial.case.context)
    recognizer.reset()
    hearings = {}
    for offset in range(0, len(trial.sound) + BLOCK_SAMPLES, BLOCK_SAMPLES):
        block, start_time = trial.sound[offset : offset + BLOCK_SAMPLES], time.process_time()
        for hearing in recognizer.feed(block) if len(block) else recognizer.flush():
            hearings[(offset + BLOCK_SAMPLES) / RATE + time.process_time() - start_time] = hearing
        metrics.cpu_seconds += time.process_time() - start_time
    metrics.audio_seconds += len(trial.sound) / RATE
    return hearings
