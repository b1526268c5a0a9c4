"""Names in any script are kept whole and told apart."""

# ruff: noqa: RUF001
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.cli_runner import run_cli
from voice_literature import LOCAL_TABLE_TOPICS, Context, Decision, understand_typed
from voice_literature.frontends.terminal.line_editor import parse_key_names
from voice_literature.nlu.tokenization import split_words
from voice_literature.rules.names import InvalidNameError, assign_seat_names, validate_name, validate_names

SIMILAR_NAMES = {
    "devanagari vowel sign": ("राम", "रमा"),
    "devanagari vowel length": ("दिना", "दीना"),
    "devanagari virama": ("कर्म", "करम"),
    "tamil vowel sign": ("மாலா", "மீலா"),
    "tamil virama": ("கமல்", "கமல"),
    "thai tone mark": ("ก้อย", "ก่อย"),
    "japanese voicing mark": ("かな", "がな"),
    "persian non-joiner": ("علی\u200cرضا", "علیرضا"),
    "sinhala joiner": ("ශ්\u200dරියා", "ශ්රියා"),
    "malayalam final joiner": ("രാമന്\u200d", "രാമന്"),
    "vietnamese tone mark": ("Hòa", "Hóa"),
    "latin accent": ("René", "Rene"),
    "repeated letter at a hyphen": ("राम-मनोहर", "रामनोहर"),
    "repeated syllable at a hyphen": ("Li-Ling", "Ling"),
}
similar_names = pytest.mark.parametrize("names", SIMILAR_NAMES.values(), ids=SIMILAR_NAMES)


def get_asked_seat(line, names):
    hearing = understand_typed(line, Context(LOCAL_TABLE_TOPICS, assign_seat_names(6, names)))
    assert hearing.decision is Decision.ACT, hearing
    return hearing.intent.player


@similar_names
def test_cleaning_and_the_keyboard_keep_every_character(names):
    assert validate_names(names) == names
    assert tuple("".join(parse_key_names(name)) for name in names) == names


@similar_names
@pytest.mark.parametrize("template", ["{} 9s", "{}, nine of spades", "I'd love to steal the nine of spades off {}"])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_each_name_calls_its_own_seat(names, template, form):
    lines = [unicodedata.normalize(form, template.format(name)) for name in names]
    assert [get_asked_seat(line, names) for line in lines] == [1, 2]


@pytest.mark.parametrize(("name", "typed"), [("José", "jose"), ("علی\u200cرضا", "علیرضا")])
def test_accents_and_joiners_are_optional_where_no_other_name_is_alike(name, typed):
    assert get_asked_seat(f"{typed} 9s", [name]) == 1


@pytest.mark.parametrize("lookalike", ["Ja\u200dne", "\u200cJane", "Jane\u200c", "Ja\u202ene"])
def test_an_invisible_character_does_not_make_a_second_latin_name(lookalike):
    with pytest.raises(InvalidNameError):
        validate_names(["Jane", lookalike])


syllables = st.tuples(st.sampled_from("कमरलகமரல"), st.sampled_from(["", *"ािीुे्ंாிீ்", "्\u200d", "्\u200c"])).map("".join)
indic_names = st.lists(syllables, min_size=1, max_size=4).map("".join)


@settings(max_examples=100)
@given(st.lists(indic_names, min_size=2, max_size=2, unique=True))
def test_any_two_indic_names_are_single_words_and_told_apart(names):
    assert [validate_name(name) for name in names] == names
    assert [len(split_words(name)) for name in names] == [1, 1]
    assert [get_asked_seat(f"{name} 9s", names) for name in names] == [1, 2]


def test_a_typed_name_survives_the_settings_file_and_the_saved_game(tmp_path):
    name = SIMILAR_NAMES["persian non-joiner"][0] + " ராமா"
    run_cli(tmp_path, "play", "--text", "--seed", "1", lines=[f"rename Jane to {name}", "quit"])
    resumed = run_cli(tmp_path, "--text", lines=["continue", "who is playing", "quit"])
    assert name in resumed.stdout, resumed
    assert name in (tmp_path / "settings.toml").read_text(encoding="utf-8")
