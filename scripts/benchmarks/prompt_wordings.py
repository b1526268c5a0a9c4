"""How often free wordings are understood at each prompt, typed and spoken, beside the grammar alone.

The parts are those of `wordings`. `prompts_held_out.tsv` is only measured: don't read it.
"""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence

from scripts.benchmarks.hearing_rows import Recognizer
from scripts.benchmarks.prompt_labels import PromptCase, is_correct, load_cases
from scripts.benchmarks.wordings import VOICES, disable_classifier, parse_arguments, transcribe_text
from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.dialogue.confirmation import needs_confirmation
from voice_literature.nlu import understanding
from voice_literature.nlu.intents import Hearing
from voice_literature.storage.models import find_model

PROMPT_GROUPS = ("first_run", "menu", "settings", "drill", "review")
"""The groups of screens whose results are also pooled, as "prompts"."""


def evaluate_prompts(
    cases: Sequence[PromptCase],
    transcriber: Recognizer | None = None,
    voices: Sequence[str] = (),
    should_print_misses: bool = False,
) -> dict[str, Counter[str]]:
    """Return outcome counts by group of screens. With a `transcriber`, the cases are spoken in `voices` by turns."""
    counts = defaultdict[str, Counter[str]](Counter)
    for index, case in sorted(enumerate(cases), key=lambda item: item[1].context.topics):
        if transcriber:
            hearings = transcribe_text(transcriber, case.text, voices[index % len(voices)], case.context)
        else:
            hearings = [understanding.understand_typed(case.text, case.context)]
        outcome = classify_outcome(case, hearings)
        group = "talk" if case.label == "none" else case.group
        for key in (group, "prompts") if group in PROMPT_GROUPS else (group,):
            counts[key][outcome] += 1
        if should_print_misses and outcome != "right":
            print(outcome, case.screen, case.label, repr(case.text), *map(_format_hearing, hearings), flush=True)
    return counts


def classify_outcome(case: PromptCase, hearings: Sequence[Hearing]) -> str:
    """Return "right" (at once), "confirmed" (right after one question), "missed", "asked" or "wrong"."""
    hearing = next((hearing for hearing in hearings if hearing.intent), None)
    if hearing is None or hearing.intent is None:
        is_silent = all(hearing.typed or not hearing.garbled for hearing in hearings)
        accepts_silence = case.label == "none" or (case.label == "thanks" and not any(h.typed for h in hearings))
        return "right" if accepts_silence and is_silent else "missed"
    if is_correct(case, hearing.intent):
        return "confirmed" if needs_confirmation(hearing) else "right"
    return "asked" if needs_confirmation(hearing) else "wrong"


def _format_hearing(hearing: Hearing) -> str:
    intent = hearing.intent
    slots = [getattr(intent, name, None) for name in ("option", "value", "number", "player", "text", "then")]
    return f"<{'' if hearing.typed else hearing.text}: {intent and intent.kind} {[s for s in slots if s]}>"


def _print_counts(title: str, counts: dict[str, Counter[str]]) -> None:
    for group, outcomes in sorted(counts.items()):
        others = ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items()) if outcome != "right")
        print(f"{title}, {group}: {outcomes['right'] / outcomes.total():.1%} of {outcomes.total()} right; {others}")


def _print_report(title: str, arguments: argparse.Namespace) -> None:
    cases = load_cases(arguments.part)
    _print_counts(f"{title}, typed", evaluate_prompts(cases, should_print_misses=arguments.misses and arguments.typed))
    if not arguments.typed:
        transcriber = Transcriber(find_model(arguments.model) or sys.exit("Name a speech model with --model."))
        counts = evaluate_prompts(cases[:: arguments.every], transcriber, VOICES[arguments.part], arguments.misses)
        _print_counts(f"{title}, spoken", counts)


def main() -> None:
    arguments = parse_arguments(__doc__)
    _print_report("The game", arguments)
    if not arguments.misses:
        with disable_classifier():
            _print_report("The grammar alone", arguments)


if __name__ == "__main__":
    main()
