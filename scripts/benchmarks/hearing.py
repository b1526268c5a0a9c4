"""Measure recognition accuracy, latency and CPU use, beside the plain recipe for Vosk."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import cache
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from scripts.benchmarks import latency, prompt_labels, prompt_wordings, wordings
from scripts.benchmarks.hearing_baselines import BaselineTranscriber, SingleHypothesisEngine
from scripts.benchmarks.hearing_rows import ROWS, BenchmarkRow, Recognizer, evaluate_trials
from scripts.benchmarks.hearing_trials import TrialGenerator
from scripts.simulation import recordings
from scripts.simulation.speech import get_model_directory
from voice_literature.audio.asr.speech_model import get_shared_model
from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.storage.models import find_model

LIVE_ROWS = ("answer", "processor")
"""These run in real time on a virtual sound card, after the other rows."""
WORDING_PARTS = {"test": "held_out", "tuning": "tuning"}
RECOGNIZERS: dict[str, Callable[[Path], Recognizer]] = {
    "game": Transcriber,
    "baseline": BaselineTranscriber,
    "single-hypothesis": lambda model: Transcriber(SingleHypothesisEngine(get_shared_model(model))),
}
LIVE_OPTIONS = {"asks": 15, "minutes": 3.0, "seed": 0}


@cache
def get_recognizer(name: str) -> Recognizer:
    return RECOGNIZERS[name](get_model_directory())


def measure_accuracy(row: BenchmarkRow, arguments: argparse.Namespace) -> Iterator[str]:
    if row.needs_recordings and not recordings.RECORDINGS_DIRECTORY.is_dir():
        yield f"{row.title}: skipped, since there are no recordings in {recordings.RECORDINGS_DIRECTORY}."
        return
    trials = list(row.generate_trials(TrialGenerator(arguments.part, arguments.count)))
    yield f"{row.title}. Target: {row.format_target()}."
    for name in arguments.recognizers:
        metrics = evaluate_trials(get_recognizer(name), trials)
        yield f"  {name}: {row.format_metrics(metrics)}"
        if arguments.misses and name != "baseline":
            yield from (f"    {miss}" for miss in metrics.misses)


def measure_table_wordings(arguments: argparse.Namespace) -> Iterator[str]:
    part = WORDING_PARTS[arguments.part]
    yield "Free wordings at the table. Target: 80% right typed, 93% spoken."
    yield f"  typed: {wordings.evaluate_typed(part)}"
    for name in arguments.recognizers:
        yield f"  {name}: {wordings.evaluate_spoken(get_recognizer(name), part)}"


def measure_prompt_wordings(arguments: argparse.Namespace) -> Iterator[str]:
    part = WORDING_PARTS[arguments.part]
    cases = [case for case in prompt_labels.load_cases(part) if case.group in prompt_wordings.PROMPT_GROUPS]
    yield "Free wordings at the other prompts. Target: 85% right typed, 75% spoken."
    yield f"  typed: {dict(prompt_wordings.evaluate_prompts(cases)['prompts'])}"
    sample = cases[:: -(-len(cases) // arguments.count)]
    for name in arguments.recognizers:
        counts = prompt_wordings.evaluate_prompts(sample, get_recognizer(name), wordings.VOICES[part])
        yield f"  {name}: {dict(counts['prompts'])}"


def format_row(name: str, arguments: argparse.Namespace) -> str:
    """Measure the accuracy row `name`, and return its report."""
    return "\n".join(measure_accuracy(ROWS[name], arguments) if name in ROWS else WORDING_ROWS[name](arguments))


WORDING_ROWS = {"wordings": measure_table_wordings, "prompts": measure_prompt_wordings}
ROW_NAMES = (*ROWS, *WORDING_ROWS, *LIVE_ROWS)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROW_NAMES)}")
    parser.add_argument("--part", choices=("test", "tuning"), default="test")
    parser.add_argument("--count", type=int, default=200, help="commands in each room")
    parser.add_argument("--recognizers", nargs="+", choices=RECOGNIZERS, default=("game", "baseline"))
    parser.add_argument("--misses", action="store_true", help="list each clip that went wrong")
    parser.add_argument("--model", type=Path, help="a Vosk model's directory")
    parser.add_argument("--released", type=Path, help="a checkout of another version, as the baseline of the live rows")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROW_NAMES):
        parser.error(f"there is no row {min(unknown)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    model = find_model(arguments.model) or sys.exit("Name a speech model with --model.")
    os.environ["VOICE_LITERATURE_MODEL"] = str(model)
    names = arguments.rows or ROW_NAMES
    with ProcessPoolExecutor() as pool:
        reports = [pool.submit(format_row, name, arguments) for name in names if name not in LIVE_ROWS]
        for report in as_completed(reports):
            print(report.result(), flush=True)
    live = argparse.Namespace(voices=latency.VOICES[arguments.part], released=arguments.released, **LIVE_OPTIONS)
    if "answer" in names:
        print("Through the sound card. Target: median 200 ms, 95th percentile 500 ms.")
        latency.measure_response_latency(live)
    if "processor" in names:
        print("Processor, in constant talk on open speakers. Target: 10% of a core.")
        latency.measure_continuous_speech_cpu(live)


if __name__ == "__main__":
    main()
