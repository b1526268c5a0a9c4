"""The guide's pages on the rules and the bots match the implementation."""

import re
from pathlib import Path

from voice_literature.bots.characters import CHARACTERS
from voice_literature.menus.setting_changes import apply_setting_intent
from voice_literature.nlu.intents import LOCAL_TABLE_TOPICS, Context, Decision
from voice_literature.nlu.understanding import understand_typed
from voice_literature.rules.names import assign_seat_names
from voice_literature.rules.ruleset import RULE_CHOICES, RULE_NAMES
from voice_literature.settings.schema import Settings

GUIDE = Path(__file__).parents[2] / "docs" / "guide"
GAME_CONTEXT = Context(LOCAL_TABLE_TOPICS, assign_seat_names(6))


def find_table_rows(page, pattern):
    return re.findall(rf"^\| {pattern} \|$", (GUIDE / page).read_text(encoding="utf-8"), re.M)


def test_each_documented_phrase_sets_its_documented_rule():
    table_rows = find_table_rows("rules.md", r"([^|]+) \| [^|]+ \| `(\w+)`(?: \| `([\w-]+)`)?")
    assert {key for _, key, _ in table_rows} == set(RULE_NAMES)
    for utterance, key, value in table_rows:
        expected = Settings().apply_change(key, value or "on")
        other = next(item for item in RULE_CHOICES.get(key, [7]) if item != expected.get(key))
        intent = understand_typed(utterance, GAME_CONTEXT).intent
        assert intent and apply_setting_intent(Settings().apply_change(key, other), intent) == expected, utterance


def test_each_phrase_for_choosing_the_bots_is_understood():
    phrases = find_table_rows("bots.md", r"([a-z]+ [^|]+) \| [^|]+")
    assert phrases
    assert [
        utterance for utterance in phrases if understand_typed(utterance, GAME_CONTEXT).decision is not Decision.ACT
    ] == []


def test_every_character_is_documented_with_its_level():
    table_rows = find_table_rows("bots.md", r"([A-Z]\w+) \| ([a-z]+) \| [^|]+")
    assert table_rows == [(item.name, item.level) for item in CHARACTERS]
