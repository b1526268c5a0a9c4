"""Labeled commands and off-topic speech, and the scoring of recognition results."""

import random
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import cycle, islice
from pathlib import Path

from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import LOCAL_TABLE_TOPICS, CardAssignment, Context, Decision, Hearing, Intent
from voice_literature.rules.cards import Card, Deck, HalfSuit
from voice_literature.rules.names import assign_seat_names

SENTENCES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
NAMES = assign_seat_names(6)
DECK = Deck.NO_EIGHTS
ON_TURN = Context(LOCAL_TABLE_TOPICS, NAMES)
AFTER_A_HIT = replace(ON_TURN, last_asked=3, last_card=Card.from_code("3D"))
SCENARIO_WEIGHTS = {"turn": 14, "claim": 3, "yes_no": 2, "whom": 1}
"""Commands per scenario in every 20."""
HALF_SYNONYMS = {False: ("low", "low", "lower", "minor"), True: ("high", "high", "upper", "major")}


@dataclass(frozen=True)
class CorpusCase:
    scenario: str
    text: str
    """A bar marks a pause of up to one second."""
    context: Context
    expected_intent: Intent | None


class RecognitionOutcome(Enum):
    RIGHT = auto()
    ASKED = auto()
    """The expected intent was among the candidates offered for confirmation."""
    WRONG_MOVE = auto()
    REPLY = auto()
    SILENCE = auto()


def generate_commands(count: int, seed: str) -> list[CorpusCase]:
    rng = random.Random(seed)
    scenarios = [scenario for scenario, share in SCENARIO_WEIGHTS.items() for _ in range(share)]
    return [_generate_command(scenarios[n % len(scenarios)], rng) for n in range(count)]


def load_off_topic_cases(part: str) -> list[CorpusCase]:
    return [
        CorpusCase(scenario, text, create_context(scenario, HalfSuit.LOW_HEARTS), None)
        for scenario, texts in SENTENCES["talk"][part].items()
        for text in texts.splitlines()
    ]


def generate_reports(count: int, part: str) -> list[CorpusCase]:
    """Return `count` reports of a move, none of which is a command."""
    return [CorpusCase("turn", text, ON_TURN, None) for text in fill_templates("reports", count, part)]


def fill_templates(name: str, count: int, part: str) -> list[str]:
    """Return `count` sentences from the templates `name`, with random players and cards."""
    rng, texts = random.Random(part), []
    for template in islice(cycle(SENTENCES[name][part]), count):
        card = rng.choice(DECK.cards)
        words, rank = f"{card.rank.name} of {card.suit.name}".lower(), card.rank.name.lower()
        half_suit = DECK.half_suit_by_card[card].code
        texts.append(template.format(player=rng.choice(NAMES[1::2]), card=words, rank=rank, half_suit=half_suit))
    return rng.sample(texts, count)


def classify_outcome(case: CorpusCase, hearings: Sequence[Hearing]) -> RecognitionOutcome:
    responses = [hearing for hearing in hearings if hearing.intent or hearing.garbled]
    executed_intents = _merge_continuations(
        item.intent for item in responses if item.intent and item.decision is Decision.ACT
    )
    is_confident = all(hearing.decision is Decision.ACT for hearing in responses)
    if case.expected_intent and is_confident and _merge_intents(executed_intents) == case.expected_intent:
        return RecognitionOutcome.RIGHT
    if any(_is_wrong_move(intent, case) for intent in executed_intents):
        return RecognitionOutcome.WRONG_MOVE
    if case.expected_intent and responses:
        earlier = [hearing.intent for hearing in responses[:-1]]
        candidates = (responses[-1].intent, *responses[-1].rivals)
        if any(_merge_intents([*earlier, intent]) == case.expected_intent for intent in candidates):
            return RecognitionOutcome.ASKED
    return RecognitionOutcome.REPLY if responses else RecognitionOutcome.SILENCE


def _merge_continuations(intents: Iterable[Intent]) -> list[Intent]:
    """Attach a continuation such as "and the six" to the previous holder, as the claim dialogue does."""
    merged: list[Intent] = []
    for intent in intents:
        if intent.value == "more" and intent.placings and merged and merged[-1].placings:
            *earlier, last = merged.pop().placings
            last = replace(last, cards=last.cards + intent.placings[0].cards)
            intent = Intent(IntentKind.PLACE, placings=(*earlier, last))
        merged.append(intent)
    return merged


def _merge_intents(intents: Sequence[Intent | None]) -> Intent | None:
    """Merge placings, so that one utterance and several compare equal."""
    if intents and all(intent and intent.kind == "place" for intent in intents):
        return Intent(IntentKind.PLACE, placings=tuple(p for intent in intents if intent for p in intent.placings))
    return intents[0] if len(set(intents)) == 1 else None


def _is_wrong_move(intent: Intent, case: CorpusCase) -> bool:
    if intent.kind == "place":
        return not (case.expected_intent and set(intent.placings) <= set(case.expected_intent.placings))
    moves = ("ask", "claim", "pass", "player", *(() if case.scenario == "turn" else ("yes",)))
    if intent.then and _is_wrong_move(intent.then, case):
        return True
    return intent.kind in moves and intent != case.expected_intent


def create_context(scenario: str, half_suit: HalfSuit | None) -> Context:
    if scenario == "whom":
        return Context(("choice", "whom", *LOCAL_TABLE_TOPICS), NAMES)
    if scenario == "turn":
        return ON_TURN
    return Context(("claim", *LOCAL_TABLE_TOPICS, "confirming"), NAMES, half_suit=half_suit)


def _generate_command(scenario: str, rng: random.Random) -> CorpusCase:
    templates = [
        (kind, template) for kind, templates in SENTENCES["commands"][scenario].items() for template in templates
    ]
    kind, template = rng.choice(templates + [template for template in templates if template[0] == "ask"])
    player, card = rng.randrange(1, 6), rng.choice(DECK.cards)
    half_suit = DECK.half_suit_by_card[card]
    low, high = sorted(rng.sample(DECK.half_suits[half_suit], 2))
    mate, other = rng.sample((2, 4), 2)
    suit, rank = card.suit.name.lower(), card.rank.name.lower()
    rank = rng.choice((rank, rank, "deuce")) if rank == "two" else rank
    text = template.format(
        player=NAMES[player],
        card=f"{rank} of {suit}",
        rank=rank,
        suit=suit[:-1],
        half_suit=f"{rng.choice(HALF_SYNONYMS[half_suit.is_high])} {suit}",
        mate=NAMES[mate],
        other=NAMES[other],
        low=low.rank.name.lower(),
        high=high.rank.name.lower(),
    )
    split = "{other} has the {high}" in template
    placings = (
        CardAssignment(mate, (low, high) if "{high}" in template and not split else (low,)),
        CardAssignment(other, (high,)) if split else CardAssignment(other, rest=True),
    )
    expected_intent = Intent(
        IntentKind(kind),
        player=player if "{player}" in template else None,
        card=card if kind == "ask" else None,
        half_suit=half_suit if "{half_suit}" in template else None,
        placings=tuple(p for p, slot in zip(placings, ("{mate}", "{other}"), strict=True) if slot in template),
    )
    return CorpusCase(scenario, text, create_context(scenario, half_suit), expected_intent)
