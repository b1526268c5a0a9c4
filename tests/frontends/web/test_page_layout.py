"""What is on screen, and where, on a small phone and a low desktop window."""

import pytest
from playwright.sync_api import expect

from scripts.simulation.browser import PHONE, write_settings
from tests.support.browser_scenarios import LIST_OBSCURED_ELEMENTS
from tests.support.matches import JANE, VICTOR, YOU, make_match, to_card
from voice_literature.rules.moves import Ask, Claim
from voice_literature.rules.ruleset import Rules

EIGHT_HALF_SUITS = {YOU: "2H 10H 3S KS 4C JC 5D AD", JANE: "9S 3H KD", VICTOR: "4H 7H"}
LOW_DESKTOP = {"width": 1366, "height": 650}
LIST_SMALL_TARGETS = """() => [...document.querySelectorAll("button, summary, select, .target > div, label:has(input)")]
  .filter((each) => each.checkVisibility() && Math.min(each.offsetWidth, each.offsetHeight) < 44)
  .map((each) => each.outerHTML)"""
IS_TEXT_VISIBLE = """(text) => {
  const span = [...document.querySelectorAll(".message span")].findLast((each) => each.textContent.includes(text));
  const range = new Range(), start = span.textContent.lastIndexOf(text);
  range.setStart(span.firstChild, start);
  range.setEnd(span.firstChild, start + text.length);
  return [...range.getClientRects()].every(({ x, y, width, height }) =>
    span.contains(document.elementFromPoint(x + width / 2, y + height / 2)));
}"""
PAUSE_AT_FIRST_FRAME = """(tiles) => tiles.forEach((tile) => {
  const { animationName } = getComputedStyle(tile);
  tile.style.animation = "none";
  tile.getAnimations(); // Flushes the style, so that the next line starts a new animation.
  tile.style.animation = `${animationName} 1s paused`;
})"""


def list_obscured(page, selector):
    return page.evaluate(f"(selector) => (function () {{ {LIST_OBSCURED_ELEMENTS} }})(selector)", selector)


def test_the_hand_the_question_and_the_opponents_share_a_phones_first_screen(serve_game, open_visitor):
    match = make_match(EIGHT_HALF_SUITS, first=JANE)
    match.deal.play(Ask(JANE, to_card("4H"), YOU))
    url, game = serve_game(match)
    visitor = open_visitor(url, reduced_motion="reduce", **PHONE)
    page = visitor.page
    visitor.expect_message("Your turn")
    expect(page.locator(".askable")).to_have_count(40)
    assert list_obscured(page, ".cards button, .seat > div, .messages, .pace-controls button") == []
    page.keyboard.press("l")
    visitor.expect_message("Jane asked you")
    expect(page.locator(".question")).to_be_hidden()
    assert page.evaluate(IS_TEXT_VISIBLE, "four of hearts")
    page.keyboard.press("h")
    expect(page.locator(".question")).to_be_visible()
    assert list_obscured(page, ".cards button, .question") == []

    card = visitor.get_button("Ask for the king of diamonds")
    card.tap()
    assert list_obscured(page, ".cards button, .opponent-picker button") == []
    assert page.evaluate(LIST_SMALL_TARGETS) == []
    visitor.get_button("Jane").tap()
    assert game.wait_for_move(1).deal.last_question.hit
    visitor.get_button("Claim low hearts").tap()
    assert list_obscured(page, ".claim :is(label, button)") == []
    assert page.evaluate(LIST_SMALL_TARGETS) == []
    assert page.evaluate("scrollY") == 0


def test_no_message_moves_the_hand_or_the_buttons_after_a_rematch(serve_game, open_visitor):
    match = make_match({YOU: "2H 3H 4H 5H 6H 7H"}, rules=Rules(claim_when="any-time", early_finish=True))
    for half_suit, cards in list(match.rules.deck.half_suits.items())[-4:]:
        match.deal.play(Claim(JANE, half_suit, dict.fromkeys(cards, JANE)))
    url, _ = serve_game(match)
    visitor = open_visitor(url, reduced_motion="reduce", **PHONE)
    page = visitor.page
    visitor.send_line("claim low hearts")
    expect(page.locator(".outcome-banner")).to_contain_text("Your team wins!")
    assert list_obscured(page, ".outcome-banner, .choices button") == []
    assert visitor.find_accessibility_violations() == []
    expect(page.locator(".choices .primary")).to_have_text("Rematch")
    page.evaluate("""() => {
      window.positions = new Set();
      new MutationObserver(() => {
        const card = document.querySelector(".cards button");
        if (card) positions.add(JSON.stringify(card.getBoundingClientRect()));
      }).observe(document.body, { childList: true, subtree: true });
    }""")
    visitor.get_button("Rematch").tap()
    visitor.expect_message("teammates")
    go_on_box = visitor.get_button("Go on").bounding_box()
    for key, response in [("s", "nothing all"), ("?", "Help|help|say|type")]:
        page.keyboard.press(key)
        visitor.expect_message(response)
        assert visitor.get_button("Go on").bounding_box() == go_on_box
    assert page.evaluate("positions.size") == 1


def test_focus_stays_in_view_when_its_half_suit_leaves_the_hand(serve_game, open_visitor):
    url, _ = serve_game(make_match({YOU: "9D 10D JD QD KD AD 2H 2S"}))
    visitor = open_visitor(url, **PHONE)
    page = visitor.page
    visitor.command_box.fill("claim high diamonds")
    visitor.get_button("Ace of diamonds, in your hand").focus()
    visitor.command_box.evaluate("(input) => input.form.requestSubmit()")
    expect(page.locator(":focus")).to_have_accessible_name("Two of spades, in your hand")
    assert list_obscured(page, ":focus") == []


def test_a_pause_leaves_the_last_message_in_view_and_enter_ends_it(serve_game, open_visitor):
    url, game = serve_game(make_match(EIGHT_HALF_SUITS, first=VICTOR))
    visitor = open_visitor(url, **PHONE)
    page = visitor.page
    visitor.get_button("Go on").tap()
    visitor.expect_message("Victor asks")
    visitor.get_button("Two of hearts, in your hand").focus()
    page.keyboard.press("w")
    visitor.expect_message("Paused")
    assert page.evaluate(IS_TEXT_VISIBLE, "Victor asks") and page.evaluate(IS_TEXT_VISIBLE, "Paused")
    page.keyboard.press("Enter")
    game.wait_for_move(1)


def test_the_answer_to_an_ask_from_the_last_row_is_in_view_in_a_low_window(serve_game, open_visitor):
    url, _ = serve_game(make_match(EIGHT_HALF_SUITS))
    visitor = open_visitor(url, viewport=LOW_DESKTOP)
    visitor.get_button("Ask for the king of diamonds").click()
    visitor.get_button("Jane").click()
    visitor.expect_message("king of diamonds: yes")
    assert visitor.page.evaluate("scrollY") > 0
    assert visitor.page.evaluate(IS_TEXT_VISIBLE, "king of diamonds: yes")


@pytest.mark.parametrize("options", [PHONE, {"viewport": LOW_DESKTOP}], ids=["phone", "desktop"])
def test_a_lessons_question_is_in_view(start_web_server, open_visitor, tmp_path, options):
    write_settings(tmp_path / "home", welcomed=True, pace="step")
    visitor = open_visitor(start_web_server(), **options)
    expect(visitor.page.locator(".choices .primary")).to_have_text("New game")
    visitor.get_button("Learn").click()
    expect(visitor.get_button("High hearts")).to_be_visible()
    assert visitor.page.evaluate(IS_TEXT_VISIBLE, "?")
    assert list_obscured(visitor.page, ".choices button") == []


def test_a_card_that_slides_in_takes_no_tap_from_its_neighbor(serve_game, open_visitor):
    url, _ = serve_game(make_match(EIGHT_HALF_SUITS))
    page = open_visitor(url, **PHONE).page
    expect(page.locator(".askable")).to_have_count(40)
    page.locator(".held .tile").evaluate_all(PAUSE_AT_FIRST_FRAME)
    assert list_obscured(page, ".cards button") == []
