"""The app in Firefox and WebKitGTK, from a new player's first visit."""

import pytest

from scripts.simulation.sound_card import wait_until
from scripts.simulation.web_app import WRITE_FILES, create_files
from scripts.simulation.webdriver import launch_firefox, launch_webkit
from tests.support.browser_scenarios import (
    play_by_keyboard,
    play_by_touch,
    send_line,
    start_game,
    wait_for_element,
    wait_for_message,
)
from tests.support.matches import YOU, make_match
from voice_literature.rules.record import serialize_match

START_TIMEOUT_SECONDS = 150


@pytest.mark.parametrize("launch_browser", [launch_firefox, launch_webkit], ids=["firefox", "webkit"])
def test_a_new_player_claims_and_asks_by_keyboard_and_by_pointer(server, launch_browser):
    # The deal is a stored one, since in a random deal the bots may score before the player's first turn.
    files = create_files(serialize_match(make_match({YOU: "2H 10S"})), welcomed=False)
    with launch_browser() as page:
        page.open(f"{server.url}notices.txt")
        page.evaluate(f"return ({WRITE_FILES})(arguments[0])", files)
        page.open(server.url)
        has_started = "return document.querySelector('#command') !== null"
        wait_until(lambda: page.evaluate(has_started), START_TIMEOUT_SECONDS)
        start_game(page, "continue")
        play_by_keyboard(page)
        for line, response in [("resign", "Resign"), ("yes", "Game over"), ("same deal again", "teammates")]:
            send_line(page, line)
            wait_for_message(page, response)
        wait_for_element(page, ".askable")
        play_by_touch(page)
