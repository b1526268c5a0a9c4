"""A prepared game served by `voice-literature web`, and assertions on its page."""

import json
import re
import time

from playwright.sync_api import expect

from voice_literature.nlg.names import format_card
from voice_literature.rules.record import parse_match, serialize_match

QUESTION_PATTERN = re.compile(r"(?:ask|asks|asked) \w+ for the (\w+ of \w+)|From \w+, (\w+ of \w+)")
TIMEOUT_SECONDS = 40


class ServedGame:
    def __init__(self, directory, match):
        self.file = directory / "game.json"
        self.file.write_text(json.dumps(serialize_match(match)), encoding="utf-8")

    @property
    def match(self):
        """The match as it was last saved."""
        return parse_match(json.loads(self.file.read_text(encoding="utf-8")))

    def wait_for_move(self, move_count):
        """Return the match once it has more than `move_count` moves."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while len((match := self.match).deal.events) <= move_count:
            assert time.monotonic() < deadline, "no move was made"
            time.sleep(0.02)
        return match


def expect_seats(page, deal):
    """Wait until the seats on `page` show the card counts and the turn of `deal`."""
    seats = page.get_by_role("list", name="Seats").locator("li > .visually-hidden")
    counts = [f"{len(hand)} cards?" if hand else "out of cards" for hand in deal.hands]
    turn = None if deal.finished else deal.board.actor
    suffixes = [", on turn" if seat == turn else "" for seat in deal.board.seats]
    expect(seats).to_have_text(
        [re.compile(f", {count}{suffix}.$") for count, suffix in zip(counts, suffixes, strict=True)]
    )


def find_asked_cards(page):
    """Return the card of every question in `page` or its storage, visible or not."""
    text = page.evaluate("document.documentElement.textContent + JSON.stringify([localStorage, sessionStorage])")
    return {asked or read_back for asked, read_back in QUESTION_PATTERN.findall(text)}


def get_card_text(card):
    return format_card(card).full
