"""How often free wordings are understood, typed and spoken, beside the templates alone.

The sentences in `wording_sets` are model-written and model-labelled, by writers that had not seen
the grammar. The grammar and the classifier are fitted on `tuning` and `training`, and their confidence and the decision
model on `calibration`. `held_out` is only measured: don't read it.
"""

import argparse
import json
import sys
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

from scripts.benchmarks import hearing_voices
from scripts.benchmarks.hearing_rows import BLOCK_SAMPLES, Recognizer
from scripts.benchmarks.hearing_voices import synthesize_text
from scripts.simulation import acoustics, corpus
from scripts.simulation.corpus import NAMES, ON_TURN, RecognitionOutcome
from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.dialogue.confirmation import apply_correction
from voice_literature.nlu import language_model, understanding
from voice_literature.nlu.intents import Context, Decision, Hearing, Intent
from voice_literature.nlu.understanding import has_missing_slot
from voice_literature.storage.models import find_model

VOICES = {"tuning": hearing_voices.VOICES["tuning"], "held_out": hearing_voices.VOICES["test"]}
MOVE_KINDS = ("ask", "claim", "pass")


type Slots = dict[str, str]


class LabeledSentence(NamedTuple):
    text: str
    expected: Slots | None
    """The intent as `hear --json` prints it, or None for a non-command."""
    typed_only: bool


class WordingMetrics(NamedTuple):
    command_count: int
    correct_count: int
    after_one_question: int
    wrong_moves: int
    corrected_moves: int
    non_command_count: int
    false_move_count: int
    false_reply_count: int

    def __str__(self) -> str:
        return (
            f"{self.correct_count / self.command_count:.1%} right first time and "
            f"{self.after_one_question / self.command_count:.1%} after one question, "
            f"of {self.command_count}; {self.wrong_moves} wrong moves, of which the rest of the "
            f"sentence took back {self.corrected_moves}. "
            f"Of {self.non_command_count} sentences of talk, {self.false_move_count} became a move "
            f"and {self.false_reply_count} got an answer or a question."
        )


def load_sentences(part: str) -> list[LabeledSentence]:
    lines = Path(__file__).with_name("wording_sets").joinpath(f"{part}.jsonl").read_text("utf-8")
    entries = map(json.loads, lines.splitlines())
    return [LabeledSentence(item["text"], item["intent"], "typed_only" in item) for item in entries]


def evaluate_typed(part: str = "held_out", should_print_misses: bool = False) -> WordingMetrics:
    cases = load_sentences(part)
    return _aggregate_results(
        ((w, [understanding.understand_typed(w.text, ON_TURN)]) for w in cases), should_print_misses
    )


def evaluate_spoken(
    transcriber: Recognizer,
    part: str = "held_out",
    should_print_misses: bool = False,
    stride: int = 1,
    voices: Sequence[str] | None = None,
) -> WordingMetrics:
    """Evaluate every `stride`th sentence, synthesized by one of `voices` without noise."""
    cases = [wording for wording in load_sentences(part) if not wording.typed_only][::stride]
    voices = voices or VOICES[part]
    results = (
        (wording, transcribe_text(transcriber, wording.text, voices[number % len(voices)]))
        for number, wording in enumerate(cases)
    )
    return _aggregate_results(results, should_print_misses)


@contextmanager
def disable_classifier() -> Iterator[None]:
    """The baseline. Create its transcriber inside the block."""
    caches = (language_model.build_language_model, understanding.get_spoken_vocabulary)
    with (
        mock.patch.object(understanding, "apply_classifier", lambda parse_result, *_, **__: parse_result),
        mock.patch.object(understanding, "get_classifier_vocabulary", return_value=frozenset()),
        mock.patch.object(language_model, "list_classifier_phrases", return_value=[]),
    ):
        for function in caches:
            function.cache_clear()
        yield
    for function in caches:
        function.cache_clear()


@contextmanager
def disable_free_form() -> Iterator[None]:
    """The baseline. Create its transcriber inside the block."""
    language_model.build_language_model.cache_clear()
    with (
        disable_classifier(),
        mock.patch.object(understanding, "parse_free_form", return_value=None),
        mock.patch.object(language_model, "build_free_form_phrases", return_value=[]),
    ):
        yield
    language_model.build_language_model.cache_clear()


def classify_outcome(expected: Slots | None, hearings: Sequence[Hearing]) -> RecognitionOutcome:
    results = [hearing for hearing in hearings if hearing.intent]
    accepted_intents = [hearing.intent for hearing in results if hearing.intent and hearing.decision is Decision.ACT]
    if any(_is_wrong_move(intent, expected) for intent in accepted_intents):
        return RecognitionOutcome.WRONG_MOVE
    if not results:
        return RecognitionOutcome.SILENCE
    first = results[0]
    assert first.intent
    if expected and first.decision is Decision.ACT and _is_expected_intent(first.intent, expected):
        return RecognitionOutcome.RIGHT
    offered = [_get_slots(intent) for intent in (first.intent, *first.rivals)]
    lacks_one_part = not first.doubtful and expected and len(expected) - len(offered[0]) == 1
    if expected and lacks_one_part and first.intent.kind in MOVE_KINDS and offered[0].items() <= expected.items():
        return RecognitionOutcome.ASKED
    is_offered = expected and any(expected.items() <= slots.items() for slots in offered)
    return RecognitionOutcome.ASKED if is_offered else RecognitionOutcome.REPLY


def _get_slots(intent: Intent) -> Slots:
    slots = {
        "kind": str(intent.kind),
        "player": None if intent.player is None else NAMES[intent.player],
        "card": intent.card.code if intent.card else None,
        "half_suit": None if intent.half_suit is None else intent.half_suit.code,
    }
    return {name: value for name, value in slots.items() if value}


def _is_expected_intent(intent: Intent, expected: Slots) -> bool:
    slots = _get_slots(intent)
    of_everyone = expected == {"kind": "counts"}
    return slots == expected if of_everyone else expected.items() <= slots.items()


def _is_wrong_move(intent: Intent, expected: Slots | None) -> bool:
    """A label has only the first request, so intents after a correct one are not evaluated."""
    if expected and _is_expected_intent(intent, expected):
        return False
    is_move = intent.kind in MOVE_KINDS and not has_missing_slot(intent)
    return is_move or (intent.then is not None and _is_wrong_move(intent.then, expected))


def transcribe_text(transcriber: Recognizer, text: str, voice: str, context: Context = ON_TURN) -> list[Hearing]:
    rng = np.random.default_rng(zlib.crc32(text.encode()))
    speech = acoustics.synthesize_utterance(text, lambda part: synthesize_text(part, voice, 1.0), rng)
    transcriber.reset()
    transcriber.listen_for(context)
    hearings, sound = [], acoustics.simulate_recording(speech, rng, "quiet")
    for offset in range(0, len(sound), BLOCK_SAMPLES):
        for hearing in transcriber.feed(sound[offset : offset + BLOCK_SAMPLES]):
            hearings.append(hearing)
            transcriber.listen_for(_get_next_context(hearing) if context is ON_TURN else context)
    return hearings + transcriber.flush()


def _get_next_context(hearing: Hearing) -> Context:
    """Return the context that the game would use: an ask is read back, and a claim opens a dialogue."""
    if hearing.intent is None or hearing.decision is not Decision.ACT:
        return ON_TURN
    kind = hearing.intent.kind
    if kind == "ask":
        return replace(ON_TURN, topics=("which_card", *ON_TURN.topics))
    return corpus.create_context("claim", hearing.intent.half_suit) if kind == "claim" else ON_TURN


def _is_corrected(expected: Slots | None, hearings: Sequence[Hearing]) -> bool:
    """Return whether the second intent canceled or corrected the move of the first."""
    results = [hearing.intent for hearing in hearings if hearing.intent]
    if not expected or len(results) != 2:
        return False
    move, later = results
    is_undone = later.kind in ("no", "cancel") or _is_expected_intent(apply_correction(move, later), expected)
    return move.kind in ("ask", "claim") and is_undone


def _aggregate_results(
    results: Iterable[tuple[LabeledSentence, list[Hearing]]], should_print_misses: bool
) -> WordingMetrics:
    commands, non_command_counts, corrections = Counter[RecognitionOutcome](), Counter[RecognitionOutcome](), 0
    for wording, hearings in results:
        trial_outcome = classify_outcome(wording.expected, hearings)
        (commands if wording.expected else non_command_counts)[trial_outcome] += 1
        corrections += trial_outcome is RecognitionOutcome.WRONG_MOVE and _is_corrected(wording.expected, hearings)
        if should_print_misses and trial_outcome is not (
            RecognitionOutcome.RIGHT if wording.expected else RecognitionOutcome.SILENCE
        ):
            transcripts = [(h.text, h.intent and h.intent.kind.value, h.decision.value) for h in hearings]
            print(trial_outcome.name, json.dumps(wording.text), json.dumps(transcripts), flush=True)
    return WordingMetrics(
        commands.total(),
        commands[RecognitionOutcome.RIGHT],
        commands[RecognitionOutcome.RIGHT] + commands[RecognitionOutcome.ASKED],
        commands[RecognitionOutcome.WRONG_MOVE],
        corrections,
        non_command_counts.total(),
        non_command_counts[RecognitionOutcome.WRONG_MOVE],
        non_command_counts[RecognitionOutcome.REPLY],
    )


def _print_report(title: str, arguments: argparse.Namespace, should_print_misses: bool = False) -> None:
    print(f"{title}, typed: {evaluate_typed(arguments.part, should_print_misses)}")
    if not arguments.typed:
        model = find_model(arguments.model) or sys.exit("Name a speech model with --model.")
        start_time = time.process_time()
        row = evaluate_spoken(Transcriber(model), arguments.part, should_print_misses, arguments.every)
        print(f"{title}, spoken: {row} It took {time.process_time() - start_time:.0f} s.")


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--part", choices=tuple(VOICES), default="held_out")
    parser.add_argument("--typed", action="store_true", help="leave out speech")
    parser.add_argument("--every", type=int, default=1, help="speak only every Nth sentence")
    parser.add_argument("--misses", action="store_true", help="list them, for tuning only")
    parser.add_argument("--model", type=Path, help="a Vosk model's directory")
    arguments = parser.parse_args()
    if arguments.misses and arguments.part != "tuning":
        parser.error("--misses needs --part tuning")
    return arguments


def main() -> None:
    arguments = parse_arguments(__doc__)
    _print_report("The game", arguments, arguments.misses)
    if not arguments.misses:
        with disable_free_form():
            _print_report("The templates alone", arguments)


if __name__ == "__main__":
    main()
