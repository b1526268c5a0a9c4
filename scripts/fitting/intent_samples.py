"""Generate the intent classifier's training samples from the paraphrases, the grammar and the labeled sentences."""

import hashlib
import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from scripts.benchmarks import prompt_labels
from scripts.fitting.labeled_sentences import FITTED_PARTS, MOVE_LABEL, load_labeled_cases, split_spoken_words
from voice_literature.nlu.classifier.entities import EntityType
from voice_literature.nlu.classifier.model import IntentClass
from voice_literature.nlu.classifier.prediction import OTHER_LABEL, REMARK_LABEL
from voice_literature.nlu.grammar import compile_template, get_word_list, list_commands
from voice_literature.nlu.grammar_syntax import (
    EMPTY_PATTERN,
    ChoicePattern,
    Pattern,
    RepeatPattern,
    SequencePattern,
    SlotPattern,
    SlotTag,
    Wildcard,
    WordClass,
    parse_template,
)
from voice_literature.nlu.tokenization import format_number_words
from voice_literature.number_words import spell_ordinal
from voice_literature.resources import get_grammar_directory, read_toml_files

PARAPHRASE_DIRECTORY = get_grammar_directory() / "paraphrases"
CORPUS_PATH = Path(__file__).parent.parent / "simulation" / "corpus.toml"
SCREENS = [prompt_labels.create_context(screen).topics for screen in prompt_labels.TOPICS_BY_SCREEN]
SAMPLES_PER_BRANCH, MIN_SAMPLES, MAX_SAMPLES, MAX_TAGGED_SAMPLES = 2.2, 4, 80, 320
"""Of one alternative of a template. A tagged alternative stands for several intents."""
REMARK_SAMPLES_PER_BRANCH, MAX_REMARK_SAMPLES, WORD_SALAD_COUNT = 16, 110, 3500
LABELED_REPEAT_COUNT = 5
AFFIX_PROBABILITY = 0.22
"""Of a prefix, and independently of a suffix."""
INSERTION_PROBABILITY = 0.25
"""Of one random word, as a speaker or the recognizer adds."""
CONTENT_WORD_SHARE = 0.08
"""Of those words. Many more would teach the network that an everyday noun is no sign of a remark."""
NEAR_MISS_PROBABILITY = 0.05
"""That a sentence is also a negative sample, inside a frame that addresses it to somebody else."""
OTHER_SCREEN_PROBABILITY = 0.04
"""That a sentence is also a negative sample on a screen where its intent is inactive."""
UNCHECKED_NUMBER_KINDS = ("set", "adjust", "value", "named", "choose", "step", "deal", "new_game")
OPTIONAL_SLOT_KINDS = (
    *("hand", "hands", "counts", "rationale"),
    *("substitute", "reassign_seat", "approve_request", "decline_request"),
)
SLOTLESS_KINDS = ("unsupported", "history", "answer", REMARK_LABEL)
_SLOT_TYPES = {str(entity_type): entity_type for entity_type in EntityType} | {"ordinal": EntityType.NUMBER}
_SLOT_MARKER = re.compile(r"\+\w")
_option_bags = defaultdict[ChoicePattern, list[Pattern]](list)

type ClassKey = tuple[tuple[str, ...], str, bool]
"""The topics, the label, and whether the paraphrase's key has a marker such as "+number"."""


class TrainingSample(NamedTuple):
    text: str
    class_index: int
    screen_index: int


@dataclass
class Expansion:
    """One random expansion of a pattern."""

    words: list[str] = field(default_factory=list)
    phrase_words: list[str] = field(default_factory=list)
    """Like `words`, with "{player}" for a name and "|" for a card, so that no card is favored."""
    fields: dict[str, object] = field(default_factory=dict)
    slots: set[EntityType] = field(default_factory=set)
    number_ranges: list[range] = field(default_factory=list)
    has_free_text: bool = False


def compute_source_digest() -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(PARAPHRASE_DIRECTORY.iterdir()))).hexdigest()


@cache
def _load_tables() -> dict[str, dict[str, str]]:
    tables = defaultdict[str, dict[str, str]](dict)
    for file in read_toml_files(PARAPHRASE_DIRECTORY).values():
        for name, table in file.items():
            for key, template in table.items():
                tables[name][key] = f"{tables[name][key]}|{template}" if key in tables[name] else template
    return tables


@cache
def _resolve_reference(reference: str) -> Pattern:
    name = reference[1:-1]
    if name in _load_tables()["rules"] and reference[0] == "<":
        return parse_template(_load_tables()["rules"][name], _resolve_reference)
    if "=" in name:
        return SlotTag(*name.split("="))
    if name.startswith("ordinal "):
        number = compile_template(reference.replace("ordinal", "number"))
        assert isinstance(number, SlotPattern), reference
        return SlotPattern("ordinal", number.typed, number.spoken)
    return compile_template(reference)


def _list_alternatives(pattern: Pattern) -> list[Pattern]:
    if isinstance(pattern, ChoicePattern):
        return [alternative for option in pattern.options for alternative in _list_alternatives(option)]
    return [pattern]


@cache
def _count_branches(pattern: Pattern) -> int:
    """Return about how many expansions it takes to include every word of `pattern`."""
    match pattern:
        case ChoicePattern(options):
            return sum(map(_count_branches, options))
        case SequencePattern(parts):
            return max(map(_count_branches, parts), default=1)
    return 1


def _draw_option(pattern: ChoicePattern, rng: Random) -> Pattern:
    """Draw without replacement, so that every option occurs. Options with many branches are more frequent."""
    if not (bag := _option_bags[pattern]):
        is_optional = pattern.options[0] is EMPTY_PATTERN
        for option in pattern.options:
            bag += [option] * (1 if is_optional else round(_count_branches(option) ** 0.5))
        rng.shuffle(bag)
    return bag.pop()


def expand_pattern(
    pattern: Pattern, rng: Random, expansion: Expansion | None = None, slot_name: str | None = None
) -> Expansion:
    """Return a random expansion. `slot_name` is the enclosing entity slot, whose tags are not part of the label."""
    expansion = expansion or Expansion()

    def add_words(text: str, phrase_text: str | None = None) -> None:
        expansion.words.append(text)
        expansion.phrase_words.append(phrase_text or ("|" if slot_name in ("card", "half_suit", "suit") else text))

    match pattern:
        case str():
            add_words(pattern)
        case SequencePattern(parts):
            for part in parts:
                expand_pattern(part, rng, expansion, slot_name)
        case ChoicePattern(options) if options:
            expand_pattern(_draw_option(pattern, rng), rng, expansion, slot_name)
        case RepeatPattern(part):
            expand_pattern(part, rng, expansion, slot_name)
        case SlotPattern(name):
            entity_type = _SLOT_TYPES.get(name.removeprefix("loose_"))
            expansion.slots |= {entity_type} if entity_type and not slot_name else set()
            expansion.has_free_text |= name in ("text", "name")
            expand_pattern(pattern.spoken, rng, expansion, slot_name or (entity_type and name.removeprefix("loose_")))
        case SlotTag(name, value) if not slot_name:
            expansion.fields[name] = value
        case Wildcard(WordClass.PLAYER):
            add_words(rng.choice(prompt_labels.NAMES[1:]).lower(), "{player}")
        case Wildcard(WordClass.NUMBER, numbers=numbers):
            number = rng.choice([n for n in numbers if n <= 30 or n % 10 == 0] if rng.random() < 0.7 else numbers)
            expansion.number_ranges.append(numbers)
            is_ordinal = slot_name == "ordinal"
            add_words(
                spell_ordinal(number).replace("-", " ") if is_ordinal else rng.choice(format_number_words(number))
            )
    return expansion


def _format_label(label: str, fields: Mapping[str, object]) -> str:
    """Return `label` with `fields` added to its last command, in a canonical order."""
    *leading, last = label.split(" + ")
    kind, *own_fields = last.split()
    merged = {**dict(item.split("=") for item in own_fields if "=" in item), **fields}
    return " + ".join([*leading, " ".join([kind, *(f"{name}={merged[name]}" for name in sorted(merged))])])


def _format_recognizer_phrase(text: str) -> str:
    """Return `text` like `Expansion.phrase_words`. A possessive name is a gap too, since the model may lack it."""
    words = split_spoken_words(text)
    return " ".join("|" if word in get_word_list("entity_words") or "}'" in word else word for word in words)


class SampleGenerator:
    """Builds `classes`, `samples` and, by topic, the `phrases` that the recognizer should expect."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._expansions = defaultdict[ClassKey, list[tuple[Pattern, Expansion]]](list)
        self._labels_by_alternative = defaultdict[Pattern, list[tuple[str, ...]]](list)
        self.samples, self.phrases = list[TrainingSample](), defaultdict[str, list[str]](list)
        self.texts_by_label = defaultdict[str, set[str]](set)
        self._expand_paraphrases()
        self.classes = [self._create_class(key, items) for key, items in self._expansions.items()]
        self._other_index = len(self.classes)
        self.classes.append(IntentClass(OTHER_LABEL, ("always",)))
        self._add_paraphrase_samples()
        self._add_grammar_samples()
        self._add_word_salad()
        self._add_labeled_samples()

    def _expand_paraphrases(self) -> None:
        for table_name, table in _load_tables().items():
            topics = tuple(table_name.split())
            for key, template in table.items() if table_name != "rules" else ():
                alternatives = _list_alternatives(parse_template(template, _resolve_reference))
                for alternative in alternatives:
                    count = MIN_SAMPLES + round(SAMPLES_PER_BRANCH * _count_branches(alternative))
                    is_tagged = expand_pattern(alternative, self._rng).fields
                    count = min(4 * count, MAX_TAGGED_SAMPLES) if is_tagged else min(count, MAX_SAMPLES)
                    if key == REMARK_LABEL:
                        count = min(REMARK_SAMPLES_PER_BRANCH * _count_branches(alternative), MAX_REMARK_SAMPLES)
                    for _ in range(count):
                        expansion = expand_pattern(alternative, self._rng)
                        label = _format_label(key, expansion.fields)
                        self._expansions[topics, label, bool(_SLOT_MARKER.search(key))].append((alternative, expansion))
                    self._labels_by_alternative[alternative].append(topics)

    @staticmethod
    def _create_class(key: ClassKey, items: list[tuple[Pattern, Expansion]]) -> IntentClass:
        topics, label, _ = key
        kind, expansions = label.split(" + ")[-1].split()[0], [expansion for _, expansion in items]
        if kind in SLOTLESS_KINDS:
            return IntentClass(label, topics)
        slots = sorted({slot for expansion in expansions for slot in expansion.slots})
        ranges = [numbers for expansion in expansions for numbers in expansion.number_ranges]
        requires_slot = sum(bool(expansion.slots) for expansion in expansions) > 0.45 * len(expansions)
        requires_slot &= kind not in OPTIONAL_SLOT_KINDS
        number_range = None
        if ranges and kind not in UNCHECKED_NUMBER_KINDS:
            number_range = (1, 120) if kind == "drill" else (ranges[0].start, max(item.stop for item in ranges) - 1)
        return IntentClass(label, topics, tuple(slots), requires_slot, number_range)

    def _add_sample(self, text: str, class_index: int, screen_index: int) -> None:
        rng = self._rng
        prefix, suffix = (
            expand_pattern(_resolve_reference(rule), rng).words if rng.random() < AFFIX_PROBABILITY else []
            for rule in ("<prefix>", "<suffix>")
        )
        words = text.split()
        if (label := self.classes[class_index].label) not in (REMARK_LABEL, OTHER_LABEL):
            self.texts_by_label[label].add(text)
        if len(words) > 2 and rng.random() < INSERTION_PROBABILITY:
            pool = get_word_list("garbage_words" if rng.random() < CONTENT_WORD_SHARE else "common_garbage_words")
            if (word := rng.choice(pool[1:])) not in get_word_list("remark_words"):
                words.insert(rng.randint(0, len(words)), word)
                text = " ".join(words)
        if words:
            self.samples.append(TrainingSample(" ".join([*prefix, text, *suffix]), class_index, screen_index))

    def _add_paraphrase_samples(self) -> None:
        rng, remark_index = self._rng, self._find_remark_class()
        for class_index, ((topics, label, _), items) in enumerate(self._expansions.items()):
            for alternative, expansion in items:
                owners = self._labels_by_alternative[alternative]
                # On each screen, a sentence belongs to the earliest topic that has it.
                first_owners = [next((o for t in screen for o in owners if t in o), None) for screen in SCREENS]
                own_screens = [index for index, owner in enumerate(first_owners) if owner == topics]
                other_screens = [index for index, owner in enumerate(first_owners) if owner is None]
                text = " ".join(expansion.words)
                if own_screens:
                    self._add_sample(text, class_index, self._choose_screen(own_screens))
                if other_screens and len(expansion.words) > 3 and rng.random() < OTHER_SCREEN_PROBABILITY:
                    self._add_sample(text, self._other_index, self._choose_screen(other_screens))
                if own_screens and label != REMARK_LABEL and rng.random() < NEAR_MISS_PROBABILITY:
                    frame = expand_pattern(_resolve_reference("<near_miss>"), rng).words
                    near_miss = " ".join(text if word == "request" else word for word in frame)
                    self._add_sample(near_miss, remark_index, self._choose_screen(own_screens))
                for topic in topics if label != REMARK_LABEL else ():
                    self.phrases[topic].append(" ".join(expansion.phrase_words))

    def _choose_screen(self, screen_indices: Sequence[int]) -> int:
        """Choose at random, with less weight on the many similar screens of the first run."""
        weights = [0.4 if "welcome" in SCREENS[index] else 1.0 for index in screen_indices]
        return self._rng.choices(screen_indices, weights)[0]

    def _find_class(self, label: str, screen: Sequence[str], has_slot: bool) -> int | None:
        """Return the index of the class with `label` in the earliest topic of `screen`, or None."""
        matches = (
            index
            for topic in screen
            for index, intent_class in enumerate(self.classes)
            if intent_class.label == label and topic in intent_class.topics
            if (intent_class.slots if has_slot else not intent_class.requires_slot)
        )
        return next(matches, None)

    def _find_remark_class(self) -> int:
        index = self._find_class(REMARK_LABEL, ("always",), has_slot=False)
        assert index is not None, f"The paraphrases have no {REMARK_LABEL!r} entry"
        return index

    def _add_grammar_samples(self) -> None:
        """Add each command's templates, as its class if it has one, and else as `OTHER_LABEL`."""
        for command in list_commands(dict.fromkeys(topic for screen in SCREENS for topic in screen)):
            screen_indices = [index for index, screen in enumerate(SCREENS) if command.topic in screen]
            constants = {tag.field: tag.value for tag in command.constants}
            patterns = [*command.templates, *(rule[0] for rule in command.keyword_rules if len(rule) == 1)]
            for pattern in patterns * min(3 * command.weight, 40 if command.irreversible else 4):
                expansion, screen_index = expand_pattern(pattern, self._rng), self._choose_screen(screen_indices)
                label = _format_label(command.kind, constants | expansion.fields)
                has_slot = bool(expansion.slots) and command.kind not in SLOTLESS_KINDS
                class_index = self._find_class(label, SCREENS[screen_index], has_slot)
                # A short command such as "stop" or "yes" may mean something more specific on a screen.
                if class_index is None and (command.topic in ("always", "standing") or expansion.has_free_text):
                    continue
                class_index = self._other_index if class_index is None else class_index
                self._add_sample(" ".join(expansion.words), class_index, screen_index)

    def _add_word_salad(self) -> None:
        """Add random word sequences, which are what the constrained recognizer makes of other speech."""
        rng, remark_index = self._rng, self._find_remark_class()
        command_words = sorted({word for sample in self.samples for word in sample.text.split()})
        pools = (get_word_list("common_garbage_words")[1:], get_word_list("garbage_words"), command_words)
        for _ in range(WORD_SALAD_COUNT):
            words = [rng.choice(pool) for pool in rng.choices(pools, (4, 3, 3), k=rng.randint(3, 9))]
            self.samples.append(TrainingSample(" ".join(words), remark_index, rng.randrange(len(SCREENS))))

    def _add_labeled_samples(self) -> None:
        background_speech = tomllib.loads(CORPUS_PATH.read_text("utf-8"))["talk"]["tuning"]
        remarks = [text for texts in background_speech.values() for text in texts.splitlines() if "{" not in text]
        for case in load_labeled_cases(*FITTED_PARTS):
            if case.label == "none":
                remarks.append(case.text)
            elif case.context.topics in SCREENS and (class_index := self._find_case_class(case)) is not None:
                for _ in range(LABELED_REPEAT_COUNT):
                    self._add_sample(case.text, class_index, SCREENS.index(case.context.topics))
                topics = ("table",) if case.label == MOVE_LABEL else self.classes[class_index].topics
                topic = next(topic for topic in case.context.topics if topic in topics)
                self.phrases[topic].append(_format_recognizer_phrase(case.text))
        remark_index, table_index = (
            self._find_remark_class(),
            SCREENS.index(prompt_labels.create_context("table").topics),
        )
        for text in remarks:
            self._add_sample(text, remark_index, table_index)
            for _ in range(LABELED_REPEAT_COUNT - 1):
                self._add_sample(text, remark_index, self._choose_screen(range(len(SCREENS))))

    def _find_case_class(self, case: prompt_labels.PromptCase) -> int | None:
        if case.label == MOVE_LABEL:
            return self._other_index
        name, _, value = case.label.partition("=")
        labels = [(f"set option={name[4:]} value={value}", False)] if name.startswith("set:") else []
        if name.startswith("change:") and value in ("up", "down"):
            labels = [(f"adjust option={name.removeprefix('change:')} value={value}", False)]
        elif name == "answer" and case.screen in ("drill.who", "drill.count") and value != "none":
            labels = [("named", True)]
        for intent in prompt_labels.list_expected_intents(case):
            fields = {name: getattr(intent, name) for name in ("option", "value") if getattr(intent, name)}
            slots = (intent.player, intent.number, intent.card, intent.half_suit, intent.suit)
            labels.insert(len(labels) - name.startswith("set:"), (_format_label(intent.kind, fields), any(slots)))
        if not any(name in case.text for name in prompt_labels.NAMES[1:]):  # "The middle one" names no player.
            labels = [(label, has_slot) for label, has_slot in labels if label != "player"]
        indices = (self._find_class(label, case.context.topics, has_slot) for label, has_slot in labels)
        return next((index for index in indices if index is not None), None)
