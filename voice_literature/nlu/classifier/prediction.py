"""Classify a line among the active topics' intents, and fill the intent's slots from its entities."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from voice_literature.nlu.automaton import TagSequence
from voice_literature.nlu.classifier.entities import Entity, EntityType, TaggedLine, select_entities, tag_entities
from voice_literature.nlu.classifier.model import IntentClass, load_intent_model
from voice_literature.nlu.grammar import GrammarCommand, list_commands
from voice_literature.nlu.grammar_syntax import SlotTag
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Intent
from voice_literature.nlu.lexicon import PlayerAliases
from voice_literature.nlu.slots import build_intent
from voice_literature.nlu.tokenization import get_normalized_words

OPEN_QUESTION_PRIOR = 3.0
"""Scales the odds of an answer to the open question."""
MIN_PROBABILITY = 1e-5
"""Added to a probability before its logarithm is taken."""
REMARK_LABEL = "remark"
"""The class of speech that is not addressed to the game."""
OTHER_LABEL = "other"
"""The class of commands that only the grammar parses, such as moves."""


class IntentPrediction(NamedTuple):
    probability: float
    """The calibrated probability that `intent` is right, or 0 without one."""
    remark_probability: float
    intent: Intent | None = None
    """None if that label is no intent, or if its slots cannot be filled."""
    commands: tuple[GrammarCommand, ...] = ()
    features: tuple[float, ...] = ()
    """The inputs of the calibration, which is needed since the network is overconfident far from its training set."""


@lru_cache(maxsize=64)
def predict_intent(text: str, context: Context, player_aliases: PlayerAliases) -> IntentPrediction:
    """Return the most probable intent of `text`. The probabilities of classes with one label are summed."""
    model, line = load_intent_model(), tag_entities(text, player_aliases)
    class_indices = _list_class_indices(context.topics)
    if not line.words or not class_indices:
        return IntentPrediction(0.0, 0.0)
    classes = [model.metadata.classes[index] for index in class_indices]
    probabilities = model.compute_probabilities(line, class_indices)
    probabilities *= _get_class_priors(context.topics)
    probabilities /= probabilities.sum()
    totals = defaultdict[str, float](float)
    for intent_class, probability in zip(classes, probabilities.tolist(), strict=True):
        totals[intent_class.label] += probability
    best_class = classes[int(probabilities.argmax())]
    prediction = IntentPrediction(0.0, totals[REMARK_LABEL])
    is_answer = not get_normalized_words("question_topics").isdisjoint(best_class.topics)
    if all(line.types) and not is_answer:  # A bare name or half-suit expresses no intent.
        return prediction
    if best_class.label in (REMARK_LABEL, OTHER_LABEL) or (slot_groups := _fill_slots(best_class, line)) is None:
        return prediction
    commands = _build_commands(best_class, context.topics)
    tags: TagSequence = commands[:-1]
    for slot_tags in slot_groups:
        tags = (*tags, *slot_tags, commands[-1])
    label_probability = min(totals[best_class.label], 1.0)
    features = (
        math.log((label_probability + MIN_PROBABILITY) / (1 - label_probability + MIN_PROBABILITY)),
        math.log(totals[REMARK_LABEL] + MIN_PROBABILITY),
        model.compute_word_distance(line, best_class.label),
        1.0,
    )
    probability = 1 / (1 + math.exp(-math.sumprod(features, model.metadata.calibration_weights)))
    return IntentPrediction(probability, totals[REMARK_LABEL], build_intent(tags, context), commands, features)


@lru_cache(maxsize=16)
def list_classified_kinds(topics: tuple[str, ...]) -> frozenset[str]:
    """Return the intent kinds that the classifier can predict in `topics`."""
    classes = load_intent_model().metadata.classes
    return frozenset(classes[index].label.split()[0] for index in _list_class_indices(topics))


@lru_cache(maxsize=16)
def get_classifier_vocabulary(topics: tuple[str, ...]) -> frozenset[str]:
    """Return the unnormalized words of the training sentences of `topics`."""
    command_words = load_intent_model().metadata.command_words
    return frozenset(word for topic in topics for word in command_words.get(topic, ()))


def list_classifier_phrases(topics: tuple[str, ...], player_aliases: PlayerAliases) -> list[str]:
    """Return the recognizer phrases of `topics`. A phrase with a name occurs once for each player."""
    phrases = load_intent_model().metadata.recognizer_phrases
    names = [aliases[0] for aliases in player_aliases if aliases]
    return [
        phrase.format(player=name)
        for phrase in dict.fromkeys(phrase for topic in topics for phrase in phrases.get(topic, ()))
        for name in (names if "{" in phrase else [""])
    ]


@lru_cache(maxsize=16)
def _list_class_indices(topics: tuple[str, ...]) -> list[int]:
    classes = load_intent_model().metadata.classes
    return [index for index, intent_class in enumerate(classes) if not set(topics).isdisjoint(intent_class.topics)]


@lru_cache(maxsize=16)
def _get_class_priors(topics: tuple[str, ...]) -> list[float]:
    question_topics = get_normalized_words("question_topics").intersection(topics)
    classes = (load_intent_model().metadata.classes[index] for index in _list_class_indices(topics))
    return [1.0 if question_topics.isdisjoint(item.topics) else OPEN_QUESTION_PRIOR for item in classes]


@lru_cache(maxsize=256)
def _build_commands(intent_class: IntentClass, topics: tuple[str, ...]) -> tuple[GrammarCommand, ...]:
    """Return the commands of the label. Each is irreversible if the first active command of its kind is."""
    topic = next(topic for topic in topics if topic in intent_class.topics)
    commands = []
    for kind, *fields in map(str.split, intent_class.label.split(" + ")):
        irreversible = next((command.irreversible for command in list_commands(topics) if command.kind == kind), False)
        constants = tuple(SlotTag(*field.split("=")) for field in fields)
        commands.append(GrammarCommand(IntentKind(kind), topic, 0, (), constants=constants, irreversible=irreversible))
    return tuple(commands)


def _fill_slots(intent_class: IntentClass, line: TaggedLine) -> list[tuple[SlotTag, ...]] | None:
    """Return the slot tags of each command to chain, or None if a slot is missing, ambiguous or out of range."""
    entities = list(_iter_slot_entities(intent_class, line))
    if not entities:
        return None if intent_class.requires_slot else [()]
    if ranks := [entity for entity in entities if entity.type is EntityType.RANK]:
        suit_tags = (tag for entity in entities if entity.type is EntityType.SUIT for tag in entity.tags)
        return [(*(SlotTag("words", entity.tags[0].value) for entity in ranks), *suit_tags)]
    values = list(dict.fromkeys(entity.tags for entity in entities))
    if intent_class.label == IntentKind.NAMED and entities[0].type is EntityType.PLAYER:
        return values
    if len(values) > len({entity.type for entity in entities}):
        return None
    tags = tuple(tag for value in values for tag in value)
    if intent_class.number_range:
        low, high = intent_class.number_range
        if any(tag.field == "number" and not low <= int(tag.value) <= high for tag in tags):
            return None
    return [tags]


def _iter_slot_entities(intent_class: IntentClass, line: TaggedLine) -> Iterator[Entity]:
    for entity_type in intent_class.slots:
        if entity_type is EntityType.NUMBER:
            numbers = select_entities(line, EntityType.NUMBER, EntityType.ORDINAL)
            pronouns = get_normalized_words("number_pronouns")  # "The third one".
            yield from [n for n in numbers if " ".join(line.words[n.start : n.end]) not in pronouns] or numbers
        elif entity_type is EntityType.RANK:
            for entity in select_entities(line, EntityType.RANK, EntityType.CARD):
                yield Entity(EntityType.RANK, entity.start, entity.end, _filter_tags(entity, "rank"))
                if suit_tags := _filter_tags(entity, "suit"):
                    yield Entity(EntityType.SUIT, entity.start, entity.end, suit_tags)
        else:
            yield from select_entities(line, entity_type)


def _filter_tags(entity: Entity, field: str) -> tuple[SlotTag, ...]:
    return tuple(tag for tag in entity.tags if tag.field == field)
