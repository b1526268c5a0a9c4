"""Saved games are never lost, and never written by two processes."""

import errno
import os
from copy import deepcopy
from random import Random

import pytest

from tests.support.matches import choose_random_move, make_random_finished_match, make_seeded_match
from voice_literature.storage import saved_games
from voice_literature.storage.pending_writes import retry_writes
from voice_literature.storage.records import read_record, write_record
from voice_literature.storage.saved_games import GameInUseError, SavedGame

pytestmark = pytest.mark.usefixtures("home")


def test_a_game_that_is_open_cannot_be_opened_again_until_it_is_closed():
    path = saved_games.create_game_path()
    with SavedGame(path), pytest.raises(GameInUseError), SavedGame(path):
        pass
    with SavedGame(path) as saved:
        assert saved.save_match(make_seeded_match(1)) is None


def raise_disk_full(descriptor):
    raise OSError(errno.ENOSPC, "No space left on device")


def advance_match(match, seed, move_count):
    match, rng = deepcopy(match), Random(seed)
    while len(match.deal.events) < move_count and not match.finished:
        match.deal.play(choose_random_move(match.deal, rng))
    return match


def leave_with_unsaved_moves(monkeypatch, move_count):
    """Return the path of a saved game, and its continuation that could not be written."""
    unsaved = advance_match(make_seeded_match(1), 1, move_count)
    with SavedGame(saved_games.create_game_path()) as saved, monkeypatch.context() as patch:
        saved.save_match(make_seeded_match(1))
        patch.setattr(os, "fsync", raise_disk_full)
        assert saved.save_match(unsaved)
        if unsaved.finished:
            assert saved.move_to_finished(unsaved)
    return saved.path, unsaved


def assert_stored_games(*matches):
    paths = (*saved_games.list_unfinished_games(), *saved_games.list_finished_games())
    assert sorted(repr(read_record(path).deal.events) for path in paths) == sorted(repr(m.deal.events) for m in matches)


@pytest.mark.parametrize("recovery", ["retry", "continue"])
def test_unsaved_moves_and_those_of_another_copy_are_both_kept(monkeypatch, recovery):
    path, ours = leave_with_unsaved_moves(monkeypatch, 3)
    theirs = advance_match(read_record(path), 2, 5)
    write_record(path, theirs)
    if recovery == "retry":
        (message,) = retry_writes()
    else:
        with SavedGame(path) as saved:
            message = saved.save_match(saved.load())
            ours = advance_match(ours, 1, 4)
            assert saved.save_match(ours) is None
    assert "kept as a separate saved game" in message.full and retry_writes() == []
    assert_stored_games(ours, theirs)


def test_a_retry_makes_no_second_game_if_another_copy_made_no_move(monkeypatch):
    path, ours = leave_with_unsaved_moves(monkeypatch, 3)
    write_record(path, read_record(path))
    assert retry_writes() == []
    assert_stored_games(ours)


@pytest.mark.parametrize("their_move_count", [5, 9999], ids=["advanced", "finished"])
def test_an_unsaved_finished_game_does_not_replace_that_of_another_copy(monkeypatch, their_move_count):
    path, ours = leave_with_unsaved_moves(monkeypatch, 9999)
    theirs = advance_match(read_record(path), 2, their_move_count)
    path.unlink()
    write_record(saved_games.get_finished_directory() / path.name if theirs.finished else path, theirs)
    retry_writes()
    assert_stored_games(ours, theirs)


def test_a_full_disk_is_reported_once_and_leaves_the_last_save_intact(monkeypatch):
    first, second = make_seeded_match(1), make_seeded_match(2)
    with SavedGame(saved_games.create_game_path()) as saved:
        saved.save_match(first)
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", raise_disk_full)
            assert "no space left on device. Play goes on" in saved.save_match(second).full
            assert saved.save_match(second) is None
        assert read_record(saved.path).deal.hands == first.deal.hands
        assert saved.save_match(second).full == "The game is being saved again."
    assert not list(saved_games.get_games_directory().glob("*.tmp"))


@pytest.mark.parametrize("named", [False, True])
def test_a_finished_game_is_kept_for_review_and_no_longer_continued(tmp_path, named):
    match = make_random_finished_match(1)
    with SavedGame(tmp_path / "mine.json" if named else saved_games.create_game_path()) as saved:
        saved.save_match(match)
        saved.move_to_finished(match)
    assert saved.exists == named
    assert saved_games.list_unfinished_games() == []
    assert [read_record(path).score for path in saved_games.list_finished_games()] == [match.score]
