"""Substitutes for out-of-vocabulary names, and warnings about confusable ones."""

import pytest

from voice_literature.dialogue.name_warnings import check_player_names
from voice_literature.nlu.pronunciation import build_spoken_aliases
from voice_literature.rules.names import assign_seat_names


def get_warnings(*names):
    return [message.full for message in check_player_names(("You", *names))]


@pytest.mark.parametrize("names", [("Jane", "Jayne"), ("Hannah", "Anna"), ("Kris", "Chris")])
def test_names_that_sound_alike_get_a_warning_with_their_seats(names):
    assert get_warnings(*names) == [f"{names[0]} and {names[1]} sound alike. You can say seat one and seat two."]


@pytest.mark.parametrize(("name", "word"), [("Jack", "jack"), ("Hart", "heart"), ("Ben", "ten")])
def test_a_name_that_sounds_like_a_card_gets_a_warning(name, word):
    (warning,) = get_warnings(name)
    assert word in warning


def test_the_default_names_get_no_warning():
    assert check_player_names(assign_seat_names(16)) == []


def test_a_substitute_uses_known_words_and_is_never_another_players_name():
    is_known_word = {"sen", "till", "sara"}.__contains__
    assert build_spoken_aliases(("You", "Senthil"), is_known_word)[1] == ("sen till",)
    assert build_spoken_aliases(("You", "Sarra"), is_known_word)[1] == ("sara",)
    assert build_spoken_aliases(("You", "Sarra", "Sara"), is_known_word)[1:] == ((), ("sara",))
