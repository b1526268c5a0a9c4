"""Speech in and out, with the real model and Chromium's fake microphone."""

import re

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

from scripts.simulation.web_app import FAKE_VOICES, create_files, write_microphone_file
from tests.support.matches import JANE, PRIYA, VICTOR, YOU, make_match
from voice_literature.rules.record import serialize_match

HANDS = {
    YOU: "2S 3S 4S 5S 9S 10S JS QS KS AS 2H AD",
    JANE: "2C 3C 4C 5C 6C 7C 9C 10C JC QC KC AC",
    VICTOR: "6S 3H 4H 5H 6H 7H 9H 10H JH QH KH AH",
    PRIYA: "7S 2D 3D 4D 5D 6D 7D 9D 10D JD QD KD",
}
"""A deal in which each bot's move follows from what it can deduce, whatever its level."""
DIALOGUE = [
    ("continue", "Your turn"),
    ("Priya, seven of spades", "Go again"),
    ("claim low spades, Victor has the six", r"Claim it\?"),
    ("yes", "Your turn"),
    ("Jane, nine of diamonds", "Your turn"),
    ("claim high spades", "Your turn"),
    ("claim high hearts, Victor has the rest", r"Claim it\?"),
    ("yes", "Your turn"),
    ("claim low hearts, Victor has the rest", r"Claim it\?"),
    ("yes", "Game over. It's a draw"),
]
"""Each utterance of a whole game, and a pattern of the game's last response to it."""
CAPTURE_HEADSET = """
window.headset = {};
navigator.mediaSession.setActionHandler = (action, handler) => { headset[action] = handler; };
"""
FOCUS_AT_FIRST_FRAME = """(element) => {
  const postMessage = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (message) {
    postMessage.call(this, message);
    if (!(message instanceof ArrayBuffer)) return;
    Worker.prototype.postMessage = postMessage;
    element.focus();
  };
}"""


def play_to_microphone(app, directory, *parts, focused_button=None):
    """Reopen the microphone, which restarts the fake device on a file of `parts`.

    `focused_button` names a button that takes the focus as the file starts.
    """
    write_microphone_file(directory / "microphone.wav", *parts, 60)
    switch = app.get_button("Use the microphone")
    switch.click()
    expect(app.get_button("Hands-free")).to_be_hidden()
    if focused_button:
        app.get_button(focused_button).evaluate(FOCUS_AT_FIRST_FRAME)
    switch.click()
    expect(app.get_button("Hands-free")).to_be_visible()


def open_menu(open_app, directory, match, **settings):
    write_microphone_file(directory / "microphone.wav", 60)
    return open_app(files=create_files(serialize_match(match), **settings), script=FAKE_VOICES + CAPTURE_HEADSET)


def wait_for_speech(app, pattern, start_index=0):
    is_spoken = "([pattern, start]) => spoken.slice(start).some(({text}) => new RegExp(pattern).test(text))"
    try:
        app.page.wait_for_function(is_spoken, arg=[pattern, start_index], polling=50)
    except PlaywrightTimeoutError:
        pytest.fail(f"No speech from index {start_index} matched {pattern!r}: {app.spoken_texts}", pytrace=False)


def download_model_at_third_attempt(app, server, model_name):
    """Check that the download needs consent, can be canceled, and can be retried after a failure."""
    switch = app.get_button("Use the microphone")
    switch.click()
    expect(app.page.get_by_text(re.compile(r"one download of \d+ megabytes"))).to_be_visible()
    assert app.find_accessibility_violations() == []
    assert model_name not in dict(server.requests)

    server.can_respond.clear()
    app.get_button("Open the microphone").click()
    app.expect_message("Downloading the speech model")
    switch.click()
    app.expect_message("Download cancelled")
    server.can_respond.set()

    server.overrides[model_name] = b"cut short"
    switch.click()
    app.expect_message("The speech model did not load")
    expect(switch).to_have_attribute("aria-pressed", "false")

    server.overrides.clear()
    switch.click()
    wait_for_speech(app, "I'm listening")


def test_a_whole_game_is_played_by_voice_with_the_network_off(open_app, server, site_directory, tmp_path):
    app = open_menu(open_app, tmp_path, make_match(HANDS, players=4), gap=0, beat=0, rate=700, headphones=True)
    download_model_at_third_attempt(app, server, next(site_directory.glob("speech-model-*")).name)
    app.context.set_offline(True)
    server.shutdown()
    server.server_close()
    app.page.reload()
    app.get_button("Use the microphone").click()
    expect(app.get_button("Hands-free")).to_be_visible()
    for utterance, response_pattern in DIALOGUE:
        spoken_count = len(app.spoken_texts)
        play_to_microphone(app, tmp_path, 0.5, utterance)
        wait_for_speech(app, response_pattern, spoken_count)
    assert app.read_match().finished
    assert app.find_accessibility_violations() == []
    assert set(app.page.evaluate("spoken.map(({voice}) => voice)")) == {"Samantha"}


def test_a_loudspeaker_is_never_obeyed_and_headphones_allow_talking_over_the_game(open_app, tmp_path):
    app = open_menu(open_app, tmp_path, make_match({YOU: "10S", JANE: "9S"}), rate=80)
    app.open_microphone()
    app.get_button("Continue").click()
    wait_for_speech(app, "Your turn")

    # A screen reader reads a button that takes the focus, and then one that does not. Then the player speaks.
    spoken_count = len(app.spoken_texts)
    reading = (0.3, "Ask for the nine of spades", 2.5, "Resign", 0.1, "button", 2)
    play_to_microphone(app, tmp_path, *reading, "what is the score", focused_button="Ask for the nine of spades")
    wait_for_speech(app, ".", spoken_count)
    assert re.search("[Nn]othing all", app.spoken_texts[spoken_count])

    def speak_over_the_hand():
        spoken_count = len(app.spoken_texts)
        app.page.evaluate("isSpeechHeld = true")
        app.send_line("my hand")
        wait_for_speech(app, "High spades", spoken_count)
        play_to_microphone(app, tmp_path, 0.5, "Jane, nine of spades")

    speak_over_the_hand()
    app.page.wait_for_timeout(3000)
    app.page.evaluate("isSpeechHeld = false")
    play_to_microphone(app, tmp_path, 1, "headphones on")
    wait_for_speech(app, "Headphones")
    assert not any("From Jane" in text for text in app.spoken_texts)

    cancel_count = app.page.evaluate("cancelCount")
    speak_over_the_hand()
    wait_for_speech(app, "From Jane, nine of spades")
    assert app.page.evaluate("cancelCount") > cancel_count

    app.page.evaluate("isSpeechHeld = false")
    wait_for_speech(app, "Go again")
    app.page.evaluate("headset.pause()")
    wait_for_speech(app, "Paused|Take your time|Waiting", spoken_count)
