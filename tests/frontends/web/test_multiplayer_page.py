"""Real browsers and a terminal at one hosted table."""

import json
import re
import socket

import pytest
from playwright.sync_api import expect

from scripts.simulation.browser import PHONE, PipedGameProcess, write_settings
from voice_literature.rules.record import parse_match

MARKUP = "<img src=x onerror=alert(1)> hello"
FAST_SETTINGS = {"welcomed": True, "my_name": "Omar", "players": 4, "gap": 0, "rate": 600}


@pytest.fixture
def host(start_web_server, open_visitor, tmp_path):
    """Omar's page, in the lobby."""
    write_settings(tmp_path / "home", **FAST_SETTINGS)
    omar = open_visitor(start_web_server(), permissions=["clipboard-read"])
    omar.send_line("host a game")
    return omar


def get_link(visitor):
    return visitor.page.locator("#link").text_content()


def locate_seats(visitor):
    return visitor.page.get_by_role("list", name="Seats")


def test_two_browsers_and_a_terminal_share_a_table(host, open_visitor, tmp_path):
    link = get_link(host)
    expect(host.page.get_by_role("img", name="QR code of the link")).to_be_visible()
    host.get_button("Copy the link").click()
    assert host.page.evaluate("navigator.clipboard.readText()").strip() == link
    asha = open_visitor(link, **PHONE)
    expect(asha.page.get_by_role("textbox", name="Your name")).to_be_focused()
    assert asha.find_accessibility_violations() == []
    asha.join_as_guest("Asha")
    code, address = host.page.locator(".code").last.text_content(), link.split("/")[2]
    arguments = "join", address, "--code", code, "--name", "Lee", "--text"
    with PipedGameProcess(tmp_path / "lee", *arguments) as lee:
        expect(locate_seats(asha)).to_contain_text("Lee")
        asha.page.get_by_label("Message to the table").fill(MARKUP)
        asha.page.keyboard.press("Enter")
        expect(host.page.get_by_role("region", name="Chat")).to_contain_text(f"Asha: {MARKUP}")
        lee.wait_for_output(f"Asha says: {MARKUP}")
        assert host.find_accessibility_violations() == asha.find_accessibility_violations() == []

        host.get_button("Start the game").click()
        hands = [get_hand(host), get_hand(asha)]
        assert [len(hand) for hand in hands] == [12, 12]
        assert hands[0].isdisjoint(hands[1])
        lee.wait_for_output("Your teammate is")
        asha.page.reload()
        expect(locate_seats(asha)).to_contain_text("Lee")

        second_tab = asha.context.new_page()
        second_tab.goto(link)
        expect(asha.page.get_by_role("status")).to_contain_text("another tab")
        expect(asha.page.locator(".held, .message")).to_have_count(0)
        asha.get_button("Play in this tab").click()
        expect(second_tab.get_by_role("status")).to_contain_text("another tab")

        host.get_button("Resign").click()
        host.get_button("Yes").click()
        lee.wait_for_output("Game over")
    with asha.page.expect_download() as download:
        asha.get_button("Download the record of this game").click()
    match = parse_match(json.loads(download.value.path().read_text(encoding="utf-8")))
    assert match.finished
    assert {f"card-{card.code}" for card in match.deal.hands[0]} == hands[1]
    assert asha.find_accessibility_violations() == []


def test_each_decision_has_a_button_and_a_refused_message_stays_in_its_box(host, open_visitor):
    link = get_link(host)
    old_phone = open_visitor(link, **PHONE)
    old_phone.join_as_guest("Asha")
    chat_box = old_phone.page.get_by_label("Message to the table")
    for text, reply, remaining_text in (("hello", "hello", ""), ("x" * 201, "200 characters", "x" * 201)):
        chat_box.fill(text)
        chat_box.press("Enter")
        old_phone.expect_message(reply)
        expect(chat_box).to_have_value(remaining_text)

    host.get_button("Leave the table").click()
    host.expect_message("Close the table, and send everyone away?")
    host.get_button("No").click()
    expect(host.get_button("No")).to_be_hidden()
    host.send_line("quit")
    host.get_button("No").click()
    host.get_button("We are in one room").click()
    expect(old_phone.get_button("Announce on this device")).to_be_visible()
    host.get_button("We are in separate rooms").click()
    host.get_button("Start the game").click()
    get_hand(old_phone)

    new_phone = open_visitor(link, **PHONE)
    new_phone.submit_name("Asha")
    expect(host.get_button("Refuse the request for Asha's seat")).to_be_visible()
    assert host.find_accessibility_violations() == []
    host.get_button("Let Asha in on the new device").click()
    assert get_hand(new_phone)
    expect(old_phone.page.locator(".held")).to_have_count(0)
    expect(old_phone.page.get_by_role("status")).to_contain_text("Your seat is on another device.")

    old_phone.page.goto(link[:-3] + "zz/")
    expect(old_phone.page.get_by_role("main")).to_contain_text("This link does not open")
    assert old_phone.page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    assert old_phone.find_accessibility_violations() == []


def get_hand(visitor):
    held = visitor.page.locator(".held button")
    expect(held.first).to_be_visible()
    return set(held.evaluate_all("cards => cards.map(card => card.id)"))


def test_a_guest_is_warned_and_moves_to_the_secure_page_with_their_seat(host, open_visitor):
    link = get_link(host).replace("127.0.0.1", socket.gethostname())
    asha = open_visitor(link, ignore_https_errors=True)
    asha.join_as_guest("Asha")
    assert not asha.page.evaluate("isSecureContext")
    asha.get_button("Game's voice").click()
    expect(asha.page.locator(".captions")).to_contain_text("voice is on")
    asha.get_button("Use the microphone").click()
    explanation = asha.page.get_by_role("region", name="Before the game listens")
    expect(explanation).to_contain_text(re.compile("host's computer.*not stored.*will warn"))
    assert asha.find_accessibility_violations() == []
    asha.get_button("Go to the secure page for the microphone").click()
    expect(asha.page).to_have_url(link.replace("http:", "https:"))
    expect(locate_seats(asha)).to_contain_text("You")
    asha.get_button("Use the microphone").click()
    asha.get_button("Open the microphone").click()
    expect(asha.get_button("Use the microphone")).to_have_attribute("aria-pressed", "true")
    expect(locate_seats(host).get_by_text("Asha: ")).to_have_count(1)
