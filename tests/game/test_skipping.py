"""Skipping to the player's turn, and the quick pace."""

import pytest

from scripts.simulation.scripted_ui import BargeInStep, GapStep
from tests.support.matches import YOU, make_seeded_match, run_game_script
from voice_literature.rules.moves import Asked, get_move
from voice_literature.settings.schema import Settings

EXPLAINED = Settings(skip_explained=True)


@pytest.fixture(scope="module")
def seed():
    """A deal in which the player waits through asks both in their half-suits and in others."""
    for seed in range(50):
        match = make_seeded_match(seed)
        run_game_script(match)
        if len(match.deal.events) > 4 and len(set(classify_asks_by_hand(match)[:-1])) == 2:
            return seed
    raise AssertionError("No seed below 50 gives a suitable deal")


def classify_asks_by_hand(match):
    halves, hand, results = match.rules.deck.half_suit_by_card, set(match.deal.dealt[YOU]), []
    for event in match.deal.events:
        assert isinstance(event, Asked)
        results.append(halves[event.ask.card] in {halves[card] for card in hand})
        hand -= {event.ask.card} if event.hit else set()
    return results


def wait_for_turn(seed, *script, settings=EXPLAINED, **options):
    match = make_seeded_match(seed)
    ui = run_game_script(match, script, settings=settings, spoken=True, **options)
    return match, ui, [message for message in ui.messages if message.seat_position]


def make_skip_settings(verbosity):
    return EXPLAINED.apply_change("skipping", verbosity)


def test_by_default_every_move_is_still_told_but_fast_and_brief_and_with_no_gaps(seed):
    _, slow, in_full = wait_for_turn(seed)
    _, ui, announcements = wait_for_turn(seed, GapStep("skip to my turn"))
    assert [message.full for message in announcements[:-1]] == [message.brief for message in in_full[:-1]]
    assert all(message.speed > 1 for message in announcements[:-1])
    assert (announcements[-1], ui.delivered_texts[-1]) == (in_full[-1], "Your turn.")
    assert ui.now <= Settings().gap < slow.now


def test_skipping_own_tells_only_the_players_half_suits_and_the_last_question(seed):
    match, _, in_full = wait_for_turn(seed)
    _, _, announcements = wait_for_turn(seed, GapStep("skip to my turn"), settings=make_skip_settings("own"))
    expected = [*classify_asks_by_hand(match)[:-1], True]
    assert [m.brief for m in announcements] == [m.brief for m, own in zip(in_full, expected, strict=True) if own]


def test_what_was_skipped_cannot_be_heard_later(seed):
    script = GapStep("skip to my turn"), "say that again", "and the one before", "last question"
    match, ui, announcements = wait_for_turn(seed, *script, settings=make_skip_settings("nothing"))
    assert match.deal.board.turn == YOU
    assert len(announcements) == 2
    assert announcements[0].full in announcements[1].full
    assert ui.delivered_texts[-2] == "Only the last question may be repeated."


def test_a_hand_changed_by_skipped_moves_is_announced_before_the_turn():
    for seed in range(50):
        match, ui, _ = wait_for_turn(seed, GapStep("skip to my turn"), settings=make_skip_settings("nothing"))
        if match.deal.board.turn == YOU and match.deal.hands[YOU] != set(match.deal.dealt[YOU]):
            hand = run_game_script(match, ["my hand"]).messages[-1]
            assert ui.delivered_texts[-1].endswith(f"{hand.brief} Your turn.")
            return
    raise AssertionError("the player never lost a card")


def test_the_player_is_told_just_once_that_skipped_moves_are_gone(seed):
    _, ui, _ = wait_for_turn(seed, GapStep("skip to my turn"), settings=Settings())
    assert "can't be heard later" in ui.text
    _, ui, _ = wait_for_turn(seed, GapStep("skip to my turn"), settings=ui.settings)
    assert "can't be heard later" not in ui.text


def test_stop_ends_the_skip_and_holds_the_table(seed):
    match, ui, _ = wait_for_turn(seed, GapStep("skip to my turn"), BargeInStep("stop", " no."))
    assert ui.delivered_texts[-2:] == ["No more skipping.", "Paused. Say go on when you are ready."]
    assert get_move(match.deal.events[-1]).by != YOU


def test_with_a_screen_reader_skipping_needs_no_enter_between_moves(seed):
    match, _, _ = wait_for_turn(seed, "skip to my turn", reader=True)
    assert match.deal.board.turn == YOU


def test_the_quick_pace_tells_the_others_moves_briefly_with_short_gaps(seed):
    _, slow, in_full = wait_for_turn(seed)
    _, quick, announcements = wait_for_turn(seed, settings=Settings(pace="quick"))
    assert [message.full for message in announcements] == [message.brief for message in in_full]
    assert 0 < quick.now < slow.now / 3
