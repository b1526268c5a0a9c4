"""The configurable rules and their presets."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any, Literal

from voice_literature.errors import PlayerError
from voice_literature.rules.cards import Deck, HalfSuit
from voice_literature.rules.error_messages import format_clause
from voice_literature.rules.names import sanitize_text

TABLE_SIZES = (4, 6, 8, 12, 16)
MAX_TARGET_SCORE = 5000


class Mode(StrEnum):
    CLASSIC = "classic"
    PRACTICE = "practice"


class RuleError(PlayerError):
    """An unknown rule name or an invalid rule value."""


@dataclass(frozen=True, slots=True)
class Rules:
    """A rule set. The message catalog's `options.toml` describes each field."""

    deck: Deck = Deck.NO_EIGHTS
    claim_when: Literal["own-turn", "team-turn", "any-time"] = "own-turn"
    misplaced_claim: Literal["opponents", "forfeit"] = "opponents"
    high_points: int = 1
    bonus: Literal["none", "first", "last"] = "none"
    bluffing: bool = False
    announce_last_card: bool = False
    instant_claim: bool = False
    after_claim: Literal["stay", "team-chooses"] = "stay"
    ties: Literal["draw", "extra-hand"] = "draw"
    target_score: int | None = None
    early_finish: bool = False
    wrong_claim_cost: Literal["none", "point", "turn"] = "none"
    claimer_holds: bool = False
    hidden_counts: bool = False

    def get_points(self, half_suit: HalfSuit) -> int:
        return self.high_points if half_suit.is_high else 1

    def apply_changes(self, changes: Mapping[str, object]) -> Rules:
        """Return a copy with the JSON values in `changes`. Raises `RuleError` for an invalid one."""
        return replace(self, **{key: _validate_rule(key, value) for key, value in changes.items()})

    def to_json(self) -> dict[str, Any]:
        data = {
            key: value
            for key, value in asdict(self).items()
            if key not in _OMITTED_WHEN_DEFAULT or value != getattr(STANDARD, key)
        }
        return data | {"deck": self.deck.value}


RULE_CHOICES: Mapping[str, tuple[object, ...]] = {
    "deck": tuple(Deck),
    "claim_when": ("own-turn", "team-turn", "any-time"),
    "misplaced_claim": ("opponents", "forfeit"),
    "high_points": (1, 2),
    "bonus": ("none", "first", "last"),
    "bluffing": (False, True),
    "announce_last_card": (False, True),
    "instant_claim": (False, True),
    "after_claim": ("stay", "team-chooses"),
    "ties": ("draw", "extra-hand"),
    "early_finish": (False, True),
    "wrong_claim_cost": ("none", "point", "turn"),
    "claimer_holds": (False, True),
    "hidden_counts": (False, True),
}
RULE_NAMES = (*RULE_CHOICES, "target_score")
_OMITTED_WHEN_DEFAULT = ("early_finish", "wrong_claim_cost", "claimer_holds", "hidden_counts")
"""Earlier releases reject these keys, but can read a record that omits them."""

STANDARD = Rules()
CANADIAN = Rules(claim_when="team-turn", misplaced_claim="forfeit")
FISH = Rules(deck=Deck.JOKERS, claim_when="any-time")
PRESETS = {"standard": STANDARD, "canadian": CANADIAN, "fish": FISH}


def find_preset_name(rules: Rules) -> str | None:
    return next((name for name, preset in PRESETS.items() if preset == rules), None)


def _validate_rule(key: str, value: object) -> Any:
    if key == "target_score":
        if value is None or (type(value) is int and 1 <= value <= MAX_TARGET_SCORE):
            return value
        raise RuleError(format_clause("rule.target_score", most=MAX_TARGET_SCORE))
    if key not in RULE_CHOICES:
        raise RuleError(format_clause("rule.unknown", name=sanitize_text(key[:40])))
    normalized = value.strip().lower() if isinstance(value, str) else value
    for choice in RULE_CHOICES[key]:
        # True == 1 in Python, so the types are compared too.
        if choice == normalized and (isinstance(normalized, str) or type(choice) is type(normalized)):
            return choice
    allowed_values = format_clause("rule.or").join(str(choice).lower() for choice in RULE_CHOICES[key])
    raise RuleError(format_clause("rule.value", name=key, allowed=allowed_values))
