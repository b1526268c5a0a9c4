"""The sevens deck, the swap button and the gaps in the progress plots, in a real browser."""

from datetime import timedelta

from playwright.sync_api import expect

from scripts.simulation.browser import write_settings
from tests.frontends.web.test_screens import click_choice
from tests.support.matches import make_seeded_match
from voice_literature.practice.puzzles.puzzle_catalog import get_daily_puzzle
from voice_literature.rules.cards import Deck
from voice_literature.rules.ruleset import Rules
from voice_literature.storage.progress import ProgressStore, get_local_time


def test_a_sevens_deal_is_shown_and_swapped_by_its_button(serve_game, open_visitor):
    url, _ = serve_game(make_seeded_match(4, Rules(deck=Deck.SEVENS_AND_JOKERS)))
    visitor = open_visitor(url)
    expect(visitor.page.get_by_role("listitem").filter(has_text="Sevens and jokers").first).to_be_attached()
    visitor.send_line("resign")
    click_choice(visitor, "Yes")
    click_choice(visitor, "Same deal, sides swapped")
    expect(visitor.page.get_by_role("button", name="Rematch")).to_have_count(0)
    visitor.send_line("resign")
    click_choice(visitor, "Yes")
    visitor.expect_message("With sides swapped, your team scored")


def test_a_plot_has_no_line_across_a_skipped_day(start_web_server, open_visitor, tmp_path, monkeypatch):
    write_settings(home := tmp_path / "home", welcomed=True, pace="step")
    monkeypatch.setenv("VOICE_LITERATURE_HOME", str(home))
    for days_ago in (3, 2, 0):
        store = ProgressStore(lambda offset=timedelta(days_ago): get_local_time() - offset)
        store.record_puzzle(get_daily_puzzle(store.get_today()), 800 + days_ago, solved=True)
    visitor = open_visitor(start_web_server())
    visitor.send_line("how am I doing")
    lines = visitor.page.locator(".chart .line")
    expect(lines).to_have_count(2)
    commands = ["".join(filter(str.isalpha, line.get_attribute("d"))) for line in lines.all()]
    assert commands == ["MLM", "MLLL"]  # The rating has a gap; the answers fall to zero.
