"""The rating against the bots, and its file."""

import json

import pytest
from hypothesis import given, settings, strategies

from tests.support.matches import JANE, YOU, make_seeded_match
from voice_literature.bots.levels import Level
from voice_literature.errors import PlayerError
from voice_literature.game.lineup import store_team_levels
from voice_literature.game.rating import INITIAL_RATING, K_FACTOR, Rating, format_rating_change
from voice_literature.storage.rating import RatingFile


def make_finished_match(*, won, opponents=Level.BEGINNER, teammates=Level.STRONG):
    match = make_seeded_match(1)
    store_team_levels(match, opponents, teammates)
    match.deal.resign_match(JANE if won else YOU)
    return match


def compute_rating(*results, opponents=Level.BEGINNER):
    rating = Rating()
    for number, won in enumerate(results):
        rating = rating.apply_result(make_finished_match(won=won, opponents=opponents), str(number))
    return rating


def test_an_even_game_moves_the_rating_by_half_of_the_largest_change():
    assert compute_rating(True).points - INITIAL_RATING == INITIAL_RATING - compute_rating(False).points == 20


def test_a_win_counts_for_more_against_better_opponents_and_with_worse_teammates():
    against = [Rating().apply_result(make_finished_match(won=True, opponents=level), "").points for level in Level]
    beside = [Rating().apply_result(make_finished_match(won=True, teammates=level), "").points for level in Level]
    assert against == sorted(set(against))
    assert beside == sorted(set(beside), reverse=True)


def test_a_game_counts_once():
    rating = compute_rating(True)
    assert rating.apply_result(make_finished_match(won=True), "0") == rating


@pytest.mark.parametrize(
    ("results", "opponents", "earned"),
    [
        ((True, True), Level.BEGINNER, None),
        ((True, False, True, True), Level.BEGINNER, Level.CASUAL),
        ((True, True, True, False), Level.BEGINNER, None),
        ((True, True, False, False, True), Level.STRONG, None),
        ((True, True, True), Level.STRONG, Level.EXPERT),
        ((True, True, True), Level.EXPERT, None),
    ],
)
def test_three_wins_in_four_earn_the_next_level(results, opponents, earned):
    rating = compute_rating(*results, opponents=opponents)
    assert rating.suggested_level is earned
    assert (f"{earned} opponents" in format_rating_change(Rating(), rating).full) == bool(earned)


@settings(max_examples=10)
@given(strategies.lists(strategies.booleans(), max_size=60), strategies.sampled_from(Level))
def test_any_rating_is_read_back_as_it_was_stored(tmp_path_factory, results, opponents):
    file = RatingFile(tmp_path_factory.mktemp("home") / "rating.json")
    rating = compute_rating(*results, opponents=opponents)
    assert file.update(lambda _: rating) == (Rating(), rating)
    assert file.load_rating() == rating
    assert abs(rating.points - INITIAL_RATING) <= K_FACTOR * len(results)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "damaged"),
        ("[" * 50_000, "damaged"),
        (json.dumps({"version": 1, "points": -5, "games": 1, "recent": []}), "damaged"),
        (json.dumps({"version": 2}), "newer version"),
    ],
    ids=["empty", "nested", "negative", "newer"],
)
def test_a_file_that_cannot_be_read_is_named_and_left_alone(tmp_path, text, cause):
    path = tmp_path / "rating.json"
    path.write_text(text)
    with pytest.raises(PlayerError, match=f"rating.json.*{cause}"):
        RatingFile(path).update(lambda _: compute_rating(True))
    assert path.read_text() == text
