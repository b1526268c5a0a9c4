"""Mirrored deals and their summary statistics."""

import pytest

from tests.support.bot_deals import RandomPlayer
from voice_literature.bots.arena import MAX_MOVES_PER_DEAL, ArenaGameResult, ArenaSummary, play_mirrored_deal
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import Bot
from voice_literature.rules.legality import legal_asks
from voice_literature.rules.ruleset import STANDARD


def make_result(ours):
    return ArenaGameResult((ours, 8 - ours), (4, 4), (1, 0), 100, stalled=False)


def test_a_level_against_itself_comes_out_exactly_even():
    bot = Bot.of(Level.STRONG)
    one, other = play_mirrored_deal(bot, bot, STANDARD, 6, 1, 0)
    assert one.score == other.score[::-1]
    assert one.moves == other.moves


def test_the_t_interval_is_computed_over_deals_not_games():
    arena_summary = ArenaSummary.from_results([(make_result(8), make_result(ours)) for ours in (0, 1, 2, 3, 4, 5)])
    assert (arena_summary.wins, arena_summary.draws, arena_summary.losses) == (7, 1, 4)
    assert arena_summary.wrong_claims == (12, 0)
    # The deals' margins are 0 to 5: a standard error of 0.7638, and t is 2.571 at five degrees.
    assert arena_summary.interval == pytest.approx((2.5 - 1.963, 2.5 + 1.963), abs=0.02)


def test_a_single_deal_has_no_interval():
    assert ArenaSummary.from_results([(make_result(5), make_result(4))]).interval is None


def test_a_deal_that_reaches_the_move_limit_is_counted_as_stalled():
    class RepeatingPlayer(RandomPlayer):
        def choose(self, view, seed):
            return legal_asks(view.seat, view.board, view.hand)[0]

    arena_summary = ArenaSummary.from_results(
        [play_mirrored_deal(RepeatingPlayer(), RepeatingPlayer(), STANDARD, 4, 0, 0)]
    )
    assert (arena_summary.stalls, arena_summary.moves) == (2, MAX_MOVES_PER_DEAL)
