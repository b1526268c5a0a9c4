"""Full games in a real browser, with the page checked against the saved game after each move."""

import json
import re

from playwright.sync_api import expect

from scripts.simulation.browser import PHONE
from tests.support.matches import make_seeded_match
from tests.support.page_assertions import expect_seats, find_asked_cards, get_card_text
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import choose_move
from voice_literature.nlg.names import format_half_suit
from voice_literature.rules.moves import Ask, Claim, get_move

RECORD_ANNOUNCEMENTS_SCRIPT = """
window.announced = [];
new MutationObserver((changes) => {
  for (const { target, addedNodes } of changes) {
    if (target.role !== "log") continue;
    for (const message of addedNodes) announced.push(message.textContent);
  }
}).observe(document, { childList: true, subtree: true });
"""


class TouchDriver:
    def __init__(self, visitor):
        self._visitor, self._page = visitor, visitor.page

    def advance_game(self):
        self._visitor.get_button("Go on").tap()

    def ask_for_card(self, card, name):
        self._visitor.get_button(f"Ask for the {card}").tap()
        self._page.locator(".seat.target", has_text=name).tap()

    def make_claim(self, half_suit, holders):
        self._visitor.get_button("Make a claim").tap()
        self._page.get_by_label("Half-suit", exact=True).select_option(label=half_suit)
        for card, name in holders.items():
            self._page.get_by_role("group", name=f"Who has the {card}?").get_by_text(name).tap()
        self._visitor.get_button("Make this claim").tap()

    def pick_option(self, name):
        self._visitor.get_button(name).tap()


class KeyboardDriver:
    """Uses no pointer and no typed commands, and never sets the focus directly."""

    def __init__(self, visitor):
        self._visitor, self._page = visitor, visitor.page
        self._press = visitor.page.keyboard.press

    def advance_game(self):
        self._press("g")

    def ask_for_card(self, card, name):
        self._press("a")
        self._move_focus_to(f"Ask for the {card}", "ArrowRight")
        self._press("Enter")
        self.pick_option(name)
        expect(self._page.locator(":focus")).to_have_accessible_name(re.compile(card, re.I))

    def make_claim(self, half_suit, holders):
        self._press("d")
        self._move_focus_to(half_suit, "ArrowDown")
        for name in holders.values():
            self._press("Tab")
            self._press("Space")
            self._move_focus_to(name, "ArrowRight")
        self._press("Tab")
        self._press("Enter")

    def pick_option(self, name):
        expect(self._visitor.get_button(name)).to_be_visible()
        self._press("a")
        self._move_focus_to(name, "ArrowRight")
        self._press("Enter")

    def _move_focus_to(self, name, key):
        for _ in range(60):
            if self._page.evaluate(FOCUSED_NAME_SCRIPT) == name:
                return
            self._press(key)
        raise AssertionError(f"{key} never reaches {name}")


FOCUSED_NAME_SCRIPT = """() => {
  const it = document.activeElement;
  return it.ariaLabel ?? (it.selectedOptions?.[0] ?? it.labels?.[0] ?? it).textContent;
}"""


def make_move(move, match, player):
    names = match.names
    if isinstance(move, Ask):
        player.ask_for_card(get_card_text(move.card), names[move.of])
    elif isinstance(move, Claim):
        cards = match.rules.deck.half_suits[move.half_suit]
        holders = {get_card_text(c): names[move.holders[c]] for c in cards if move.holders[c] != 0}
        player.make_claim(format_half_suit(move.half_suit).to_capitalized().full, holders)
        if holders:
            player.pick_option("Claim it")
    else:
        player.pick_option(names[move.to])


def play_to_end(game, page, player):
    """Yield the deal at each position. `player` makes a strong bot's moves."""
    match = game.match
    while True:
        deal = match.deal
        expect_seats(page, deal)
        yield deal
        if deal.finished:
            return
        number, move = len(deal.events), None
        is_forced = deal.board.passer is not None and len(deal.board.pass_targets) == 1
        if deal.board.actor == 0 and not is_forced:
            make_move(move := choose_move(deal.view(0), Level.STRONG, 1), match, player)
        else:
            player.advance_game()
        match = game.wait_for_move(number)
        assert move in (None, get_move(match.deal.events[number]))


def test_a_whole_game_by_taps_on_a_phone_leaves_no_older_question_on_the_page(serve_game, open_visitor):
    url, game = serve_game(make_seeded_match(2))
    visitor = open_visitor(url, reduced_motion="reduce", **PHONE)
    for deal in play_to_end(game, visitor.page, TouchDriver(visitor)):
        if deal.last_question and not deal.finished:
            assert find_asked_cards(visitor.page) == {get_card_text(deal.last_question.ask.card)}
    assert {Ask, Claim} <= {type(move) for move in map(get_move, deal.events) if move.by == 0}
    expect(visitor.page.locator(".half-suits .left")).to_have_count(0)
    assert visitor.find_accessibility_violations() == []


def test_a_whole_game_by_keyboard_keeps_focus_and_announces_each_message_once(serve_game, open_visitor):
    url, game = serve_game(make_seeded_match(5, players=4), output="reader")
    visitor = open_visitor("about:blank", script=RECORD_ANNOUNCEMENTS_SCRIPT)
    page, frames = visitor.page, []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f)))
    page.goto(url)
    expect(visitor.command_box).to_be_visible()
    page.keyboard.press("Tab")
    for _ in play_to_end(game, page, KeyboardDriver(visitor)):
        assert page.evaluate("document.activeElement.tagName") != "BODY"
    visitor.send_line("quit")
    expect(page.get_by_role("status")).to_contain_text("The game has closed")
    messages = [json.loads(frame) for frame in frames if isinstance(frame, str)]
    sent = [line["text"] for item in messages for line in item.get("lines", ())]
    assert len(sent) > len(game.match.deal.events)
    page.wait_for_function("last => announced.at(-1).endsWith(last)", arg=sent[-1])
    assert " ".join(page.evaluate("announced")).split() == " ".join(sent).split()
