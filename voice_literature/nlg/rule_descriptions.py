"""Descriptions of a rule set."""

from voice_literature.nlg.messages import (
    Message,
    format_list,
    format_phrase,
    format_sentence,
    has_catalog_entry,
    join_messages,
)
from voice_literature.nlg.names import format_number
from voice_literature.rules.ruleset import PRESETS, RULE_CHOICES, RULE_NAMES, STANDARD, Rules, find_preset_name

_ALWAYS_DESCRIBED_RULES = ("deck", "claim_when", "misplaced_claim")


def describe_rule(name: str, rules: Rules) -> Message:
    """Describe the rule `name` with its value in `rules`."""
    value = getattr(rules, name)
    if name == "target_score" and value:
        return format_sentence("rules.target_score.some", target=format_number(value))
    if name == "hidden_counts" and value and rules.deck.joker_half_suit:
        return format_sentence("rules.hidden_counts.uneven")
    return format_sentence(f"rules.{name}.{str(value).lower()}")


def summarize_rules(rules: Rules) -> Message:
    """Name the preset closest to `rules`, and list the differences from it."""
    name, preset = min(PRESETS.items(), key=lambda item: len(_list_differences(rules, item[1])))
    changes = [describe_rule(key, rules) for key in _list_differences(rules, preset)]
    return join_messages(format_sentence(f"rules.{'house' if changes else 'preset'}.{name}"), *changes)


def describe_rules(rules: Rules) -> Message:
    rule_names = dict.fromkeys((*_ALWAYS_DESCRIBED_RULES, *_list_differences(rules, STANDARD)))
    preset = find_preset_name(rules)
    return join_messages(
        format_sentence(f"rules.preset.{preset}" if preset else "rules.house.any"),
        format_sentence("rules.core"),
        *(describe_rule(name, rules) for name in rule_names),
    )


def describe_replaced_rules(setting_name: str, old: Rules, new: Rules) -> Message | None:
    """Name the house rules of `old` that were ended, unasked, by changing the rule or preset `setting_name`."""
    if setting_name != "rules" and len(RULE_CHOICES.get(setting_name, ())) <= 2:
        return None  # The new value of a switch or a number implies the old one.
    names = [name for name in _list_differences(old, new) if name in _list_differences(old, STANDARD)]
    phrases = [_format_house_rule(name, old) for name in names]
    return format_sentence("rules.replaced.sentence", rules=format_list(phrases)) if phrases else None


def _format_house_rule(name: str, rules: Rules) -> Message:
    key = f"rules.replaced.{name}.{getattr(rules, name)}"
    return format_phrase(key if has_catalog_entry(key) else f"menu.settings.name.{name}")


def _list_differences(rules: Rules, other: Rules) -> list[str]:
    return [name for name in RULE_NAMES if getattr(rules, name) != getattr(other, name)]
