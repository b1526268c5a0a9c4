"""The served page in Firefox and WebKitGTK."""

import pytest

from scripts.simulation.webdriver import launch_firefox, launch_webkit
from tests.support.browser_scenarios import play_by_keyboard, play_by_touch, start_game


@pytest.fixture(scope="module", params=[launch_firefox, launch_webkit], ids=["firefox", "webkit"])
def page(request):
    with request.param() as instance:
        yield instance


@pytest.mark.parametrize("play_scenario", [play_by_touch, play_by_keyboard], ids=["touch", "keyboard"])
def test_a_new_player_claims_and_asks(page, start_web_server, play_scenario):
    page.open(start_web_server("--seed", 1))
    start_game(page)
    play_scenario(page)
