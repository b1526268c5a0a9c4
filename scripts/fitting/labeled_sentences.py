"""Load the model-written sentences of `wording_sets` for fitting."""

import re

from scripts.benchmarks import wordings
from scripts.benchmarks.prompt_labels import NAMES, PromptCase, create_context, load_cases
from voice_literature.nlu.conversation_model import PLAYER_TOKEN

FITTED_PARTS = ("tuning", "training")
MOVE_LABEL = "move"
_NAME_PATTERN = re.compile(rf"\b({'|'.join(NAMES[1:])})\b", re.IGNORECASE)


def load_labeled_cases(*parts: str) -> list[PromptCase]:
    """Return the sentences of `parts` for every screen. A sentence that is only ever typed is left out."""
    cases = [case for part in parts for case in load_cases(part)]
    for sentence in (item for part in parts for item in wordings.load_sentences(part) if not item.typed_only):
        cases.append(PromptCase("table", sentence.text, _format_label(sentence.expected), create_context("table")))
    return cases


def split_spoken_words(text: str) -> list[str]:
    """Return the words of `text` as the recognizer spells them, with `PLAYER_TOKEN` for each name."""
    return re.findall(rf"{re.escape(PLAYER_TOKEN)}(?:'s)?|\w+(?:'\w+)?", _NAME_PATTERN.sub(PLAYER_TOKEN, text.lower()))


def _format_label(slots: wordings.Slots | None) -> str:
    if slots is None:
        return "none"
    if slots["kind"] in wordings.MOVE_KINDS:
        return MOVE_LABEL
    return f"{slots['kind']}={slots['player']}" if "player" in slots else slots["kind"]
