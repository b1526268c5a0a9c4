"""Every screen in a real browser: reached by its buttons, and checked with axe."""

import json
import re
from dataclasses import replace

from playwright.sync_api import expect

from scripts.simulation.browser import PHONE, write_settings
from tests.support.matches import JANE, VICTOR, YOU, make_match, make_random_finished_match, make_seeded_match
from tests.support.page_assertions import find_asked_cards, get_card_text
from voice_literature.practice.review.annotated_deal import AnnotatedDeal
from voice_literature.rules.cards import Deck
from voice_literature.rules.record import serialize_match
from voice_literature.rules.ruleset import STANDARD

HANDS = {YOU: "10S 2H 3H 4H 5H 6H", JANE: "9S", VICTOR: "7H"}
NARROW = {"width": 320, "height": 568}
ZOOMED_FOUR_TIMES = {"width": 320, "height": 256}
DESKTOP = {"width": 1280, "height": 800}


def assert_accessible(visitor, title=None):
    page = visitor.page
    if title:
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
    expect(visitor.command_box).to_be_visible()
    assert visitor.find_accessibility_violations() == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def click_choice(visitor, name):
    choices = visitor.page.get_by_role("list", name="Choices")
    choices.get_by_role("button", name=re.compile(f"^{name}")).click()


def test_first_run_and_settings_change_the_terminals_own_file(start_web_server, open_visitor, tmp_path):
    visitor = open_visitor(start_web_server(), viewport=NARROW)
    assert_accessible(visitor, "Welcome")
    click_choice(visitor, "My screen reader")
    expect(visitor.command_box).to_be_focused()
    visitor.send_line("Asha")
    click_choice(visitor, "A lot")
    visitor.expect_message("join a game")
    visitor.send_line("skip")
    assert_accessible(visitor, "Menu")
    click_choice(visitor, "Settings")
    click_choice(visitor, "House rules")
    assert_accessible(visitor, "Settings")
    saved = (tmp_path / "home" / "settings.toml").read_text(encoding="utf-8")
    assert 'my_name = "Asha"' in saved
    assert 'output = "reader"' in saved


def test_lessons_drills_review_and_progress(start_web_server, open_visitor, tmp_path):
    write_settings(home := tmp_path / "home", welcomed=True, pace="step")
    (finished := home / "games" / "finished").mkdir(parents=True)
    record = json.dumps(serialize_match(match := make_random_finished_match(1)))
    (finished / "2026-01-01-120000.json").write_text(record, encoding="utf-8")
    visitor = open_visitor(start_web_server(), color_scheme="dark", **PHONE)
    page = visitor.page
    click_choice(visitor, "Learn")
    assert_accessible(visitor, "Learn")
    click_choice(visitor, "High hearts")
    visitor.expect_message("Yes|Right")
    visitor.send_line("menu")
    click_choice(visitor, "Today's practice")
    visitor.expect_message("Level")
    expect(visitor.get_button("Go on")).to_be_focused()
    while visitor.get_button("Go on").count():
        visitor.advance_step()
    assert_accessible(visitor, "Today's practice")
    page.get_by_role("list", name="Choices").get_by_role("button").first.click()
    click_choice(visitor, "Finish")
    visitor.send_line("more")
    click_choice(visitor, "Review")
    review, annotated_deal = page.get_by_role("region", name="The deal"), AnnotatedDeal(match, 0)
    moment = annotated_deal.key_moves[0].move_number
    expect(review.get_by_role("heading", name=f"Before move {moment}.")).to_be_visible()
    expect(review.get_by_role("img", name="A chart of your team's chances")).to_be_visible()
    hand = annotated_deal.format_hand(moment - 1, 1).full
    expect(review.get_by_role("listitem").nth(1)).to_have_text(hand.replace(".", "", 1))
    review.get_by_text("as a table").click()
    moment_row = review.get_by_role("row", name=f"{moment}, a moment").first
    expect(moment_row.get_by_role("cell").first).to_have_text(str(round(100 * annotated_deal.chances[moment].win)))
    with page.expect_download() as download:
        review.get_by_role("button", name="Download").click()
    assert json.loads(download.value.path().read_text("utf-8")) == json.loads(record)
    assert_accessible(visitor, "Review")
    visitor.get_button("Menu").click()
    click_choice(visitor, "Friends and more")
    click_choice(visitor, "Progress")
    progress = page.get_by_role("region", name="Your progress")
    expect(progress.get_by_role("img").last).to_be_visible()
    progress.get_by_text("as a table").last.click()
    expect(progress.get_by_role("cell")).to_have_text(["1"])
    assert_accessible(visitor, "Progress")


def test_every_puzzle_and_challenge_opens_and_leads_back_to_the_menu(start_web_server, open_visitor, tmp_path):
    write_settings(tmp_path / "home", welcomed=True, pace="step")
    visitor = open_visitor(start_web_server(), **PHONE)
    titles = "Daily challenge", "Puzzles", "Survival drill", "Whole-deal drill", "Strategy lessons"
    for title in titles:
        click_choice(visitor, "Puzzles and challenges")
        click_choice(visitor, f"{title}$" if title == "Puzzles" else title)
        assert_accessible(visitor, title)
        visitor.send_line("menu")
        expect(visitor.page.get_by_role("heading", level=1)).to_have_text("Menu")


def test_house_rules_and_the_cast_can_be_chosen_on_the_page(start_web_server, open_visitor, tmp_path):
    write_settings(tmp_path / "home", welcomed=True, pace="step")
    visitor = open_visitor(start_web_server())
    visitor.send_line("new game, Canadian Fish with the twos out")
    visitor.expect_message("Canadian|twos")
    visitor.send_line("make Jane an expert")
    visitor.expect_message("Jane is an expert")
    assert_accessible(visitor)
    (game,) = (tmp_path / "home" / "games").glob("*.json")
    record = json.loads(game.read_bytes())
    assert (record["rules"]["deck"], record["bot_levels"]) == ("no-twos", {"Jane": "expert"})


def test_the_table_is_accessible_in_every_size_and_color_scheme(serve_game, open_visitor):
    url, _ = serve_game(make_match(HANDS))
    visitor = open_visitor(url, reduced_motion="reduce")
    page = visitor.page
    visitor.get_button("Ask for the nine of spades").click()
    for size, media_options in [
        (DESKTOP, {"color_scheme": "light"}),
        (NARROW, {"color_scheme": "dark"}),
        (ZOOMED_FOUR_TIMES, {"forced_colors": "active"}),
    ]:
        page.set_viewport_size(size)
        page.emulate_media(**media_options)
        assert_accessible(visitor)
    visitor.get_button("Jane").click()
    visitor.expect_message("nine of spades: yes")
    assert page.evaluate("document.getAnimations().length") == 0
    visitor.get_button("Make a claim").click()
    expect(page.get_by_role("group", name="Who has the seven of hearts?")).to_be_visible()
    assert_accessible(visitor)


def test_sixteen_seats_never_overlap(serve_game, open_visitor):
    url, _ = serve_game(make_seeded_match(1, replace(STANDARD, deck=Deck.JOKERS), players=16))
    visitor = open_visitor(url)
    seats = visitor.page.locator(".seat > div")
    expect(seats).to_have_count(16)
    for size in (DESKTOP, {"width": 768, "height": 1024}, NARROW):
        visitor.page.set_viewport_size(size)
        boxes = seats.evaluate_all("all => all.map(seat => seat.getBoundingClientRect().toJSON())")
        for number, one in enumerate(boxes):
            assert not any(has_overlap(one, other) for other in boxes[:number])
    assert_accessible(visitor)


def has_overlap(first, second):
    width = min(first["right"], second["right"]) - max(first["left"], second["left"])
    height = min(first["bottom"], second["bottom"]) - max(first["top"], second["top"])
    return width > 1 and height > 1


def test_the_ending_shows_the_result_and_leads_to_a_rematch(serve_game, open_visitor):
    url, _ = serve_game(make_match(HANDS))
    visitor = open_visitor(url)
    visitor.get_button("Resign").click()
    click_choice(visitor, "Yes")
    expect(visitor.page.get_by_role("region", name="Table")).to_contain_text("Your team loses")
    assert_accessible(visitor)
    click_choice(visitor, "Rematch")
    expect(visitor.page.locator(".held")).to_have_count(8)


def test_saved_games_a_replaced_tab_and_a_closed_game(start_web_server, open_visitor, tmp_path):
    write_settings(home := tmp_path / "home", welcomed=True)
    (home / "games").mkdir()
    (home / "games" / "one.json").write_text(json.dumps(serialize_match(make_match(HANDS))), encoding="utf-8")
    visitor = open_visitor(url := start_web_server(), **PHONE)
    click_choice(visitor, "Saved games")
    assert_accessible(visitor, "Saved games")
    expect(visitor.page.locator(".choices .secondary")).to_have_text("Delete a game")
    visitor.context.new_page().goto(url)
    expect(visitor.get_button("Play in this tab")).to_be_focused()
    assert visitor.find_accessibility_violations() == []
    visitor.get_button("Play in this tab").click()
    expect(visitor.page.get_by_role("status")).to_contain_text("Connected")
    visitor.send_line("quit")
    expect(visitor.page.get_by_role("status")).to_contain_text("The game has closed")
    assert visitor.find_accessibility_violations() == []


def test_skipping_leaves_only_the_last_question_on_the_page(serve_game, open_visitor):
    url, game = serve_game(make_seeded_match(3), skipping="nothing", rate=600)
    visitor = open_visitor(url)
    visitor.advance_step()
    visitor.get_button("Skip to my turn").click()
    visitor.expect_message("Your turn")
    last = get_card_text(game.match.deal.last_question.ask.card)
    assert len(game.match.deal.events) > 1
    assert find_asked_cards(visitor.page) == {last}


def test_one_key_commands_can_be_turned_off(serve_game, open_visitor):
    url, _ = serve_game(make_match(HANDS))
    visitor = open_visitor(url)
    visitor.expect_message("Your turn")
    visitor.page.keyboard.press("s")
    visitor.expect_message("nothing all")
    visitor.page.get_by_label("One-key shortcuts").uncheck()
    visitor.page.reload()
    visitor.get_button("Whose turn").focus()
    visitor.page.keyboard.press("c")
    visitor.page.keyboard.press("Enter")
    visitor.expect_message("Your turn.$")
    expect(visitor.page.locator(".messages")).not_to_contain_text("eight")
