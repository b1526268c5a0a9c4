"""Decode clips with the game's transcriber, and convert its hypotheses to labeled feature rows."""

import pickle
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, lru_cache
from itertools import batched
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

from scripts.benchmarks.hearing_baselines import SingleHypothesisEngine
from scripts.fitting.decision_corpus import Recording, list_clips, record_clip
from scripts.simulation.speech import RATE, get_model_directory
from voice_literature.audio.asr import decoder
from voice_literature.audio.asr.speech_model import get_shared_model
from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.nlu.decision_features import Features
from voice_literature.nlu.decision_model import Posterior, Risk, classify_risk
from voice_literature.nlu.hypotheses import AcousticEvidence, Hypothesis
from voice_literature.nlu.intents import Context, Hearing, Intent
from voice_literature.nlu.lattice import LatticeParser
from voice_literature.nlu.scoring import ScoredResult, describe_candidates, score_hypotheses
from voice_literature.nlu.understanding import understand_typed

CORRECT, MISRECOGNIZED, BACKGROUND = range(len(Posterior._fields))
BATCH_SIZE = 100
SINGLE_HYPOTHESIS_INTERVAL = 6
"""One clip in this many is decoded as in the browser."""
BLOCK_SAMPLES = RATE // 10
END_TOLERANCE_SAMPLES = RATE // 4


class Observation(NamedTuple):
    """The scorer's input for one utterance, and what was really said."""

    group: str
    speaker: str
    condition: str
    context: Context
    spoken_text: str
    is_addressed: bool
    hypotheses: Sequence[Hypothesis]
    evidence: AcousticEvidence


class Example(NamedTuple):
    """One utterance: for each of its candidates, the features, the outcome's index and the risk."""

    observation: Observation
    rows: list[tuple[Features, int, Risk | None]]


def decode_corpus(cache_directory: Path) -> list[Path]:
    """Return the files of pickled observations in `cache_directory`. Only missing ones are decoded."""
    cache_directory.mkdir(parents=True, exist_ok=True)
    batches = {
        cache_directory / f"{indices[0]:05}.pickle": indices
        for indices in batched(range(len(list_clips())), BATCH_SIZE, strict=False)
    }
    missing = {path: indices for path, indices in batches.items() if not path.exists()}
    with ProcessPoolExecutor() as pool:
        list(pool.map(_decode_batch, missing, missing.values()))
    return list(batches)


def load_examples(path: Path) -> list[Example]:
    """Return the examples of the observations in `path`, with a single-hypothesis copy of each n-best list."""
    examples = []
    for observation in pickle.loads(path.read_bytes()):
        variants = [observation]
        if observation.evidence.has_alternatives:
            evidence = observation.evidence._replace(has_alternatives=False, speech_probability=None)
            variants.append(observation._replace(hypotheses=observation.hypotheses[:1], evidence=evidence))
        examples += [example for variant in variants if (example := create_example(variant))]
    return examples


def create_example(observation: Observation) -> Example | None:
    """Label each candidate by the typed parse of the spoken text. Return None if no label is certain."""
    expected = _parse_spoken_text(observation.spoken_text, observation.context) if observation.is_addressed else None
    if (observation.is_addressed and expected is None) or not any(item.words for item in observation.hypotheses):
        return None
    parser, rows = _get_parser(observation.context), []
    for candidate, features in describe_candidates(
        parser, parser.build_lattice(observation.hypotheses), observation.evidence
    ):
        is_correct = candidate is not None and candidate.intent == expected
        outcome = CORRECT if is_correct else MISRECOGNIZED if expected else BACKGROUND
        rows.append((features, outcome, candidate and classify_risk(candidate.parse, candidate.best.text)))
    return Example(observation._replace(hypotheses=observation.hypotheses[:3]), rows)


def observe_recording(transcriber: Transcriber, recording: Recording, clip: Observation) -> Iterator[Observation]:
    """Yield the last scorer input of each utterance, unless it has only a part of a command."""
    inputs: list[tuple[int, Sequence[Hypothesis], AcousticEvidence, Hearing]] = []

    def log_input(parser: LatticeParser, hypotheses: Sequence[Hypothesis], evidence: AcousticEvidence) -> ScoredResult:
        result = score_hypotheses(parser, hypotheses, evidence)
        inputs.append((offset + BLOCK_SAMPLES, hypotheses, evidence, result.hearing))
        return result

    transcriber.listen_for(clip.context)
    transcriber.reset()
    speech, is_pending = recording.speech_range, clip.is_addressed
    with mock.patch.object(decoder, "score_hypotheses", log_input):
        for offset in range(0, len(recording.sound) + BLOCK_SAMPLES, BLOCK_SAMPLES):
            block = recording.sound[offset : offset + BLOCK_SAMPLES]
            hearings = transcriber.feed(block) if len(block) else transcriber.flush()
            if not (hearings and inputs):
                continue
            end, hypotheses, evidence, _ = next((item for item in inputs if item[-1] is hearings[0]), inputs[-1])
            inputs.clear()
            observation = clip._replace(hypotheses=hypotheses, evidence=evidence)
            if not is_pending or end <= speech.start + BLOCK_SAMPLES:
                yield observation._replace(is_addressed=False)
            elif end < speech.stop - END_TOLERANCE_SAMPLES and hearings[0].intent and clip.group != "answers":
                return
            elif end >= speech.stop - END_TOLERANCE_SAMPLES or hearings[0].intent:
                yield observation
                if recording.condition != "talker":
                    return
                is_pending = False


def _decode_batch(path: Path, indices: Sequence[int]) -> None:
    observations: list[Observation] = []
    for index in indices:
        clip = _get_clips()[index]
        recording = record_clip(clip, np.random.default_rng(zlib.crc32(f"{index} {clip.text}".encode())))
        label = Observation(
            clip.group,
            clip.speaker,
            recording.condition,
            clip.context,
            clip.text,
            clip.is_addressed,
            (),
            AcousticEvidence(),
        )
        transcriber = _get_transcriber(is_single=index % SINGLE_HYPOTHESIS_INTERVAL == 0)
        observations += observe_recording(transcriber, recording, label)
    path.write_bytes(pickle.dumps(observations))


_get_clips = cache(list_clips)


@cache
def _get_transcriber(*, is_single: bool) -> Transcriber:
    model = get_shared_model(get_model_directory())
    return Transcriber(SingleHypothesisEngine(model) if is_single else model)


@lru_cache(maxsize=4)
def _get_parser(context: Context) -> LatticeParser:
    return decoder.create_lattice_parser(context, get_shared_model(get_model_directory()))


@lru_cache(maxsize=16)
def _parse_spoken_text(text: str, context: Context) -> Intent | None:
    hearing = understand_typed(text, context)
    return None if hearing.doubtful else hearing.intent
