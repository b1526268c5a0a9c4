"""The browser's microphone and speaker, with real speech and the real model."""

import re

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from scripts.simulation.browser import PHONE, PipedGameProcess
from scripts.simulation.speech import RATE, generate_silence, get_model_directory, synthesize_speech
from tests.support.matches import JANE, VICTOR, YOU, make_match, to_card
from voice_literature.rules.moves import Ask

HANDS = {YOU: "10S 2H 3H 4H 5H 6H", JANE: "9S", VICTOR: "7H"}
DENY_MICROPHONE_SCRIPT = """navigator.mediaDevices.getUserMedia = async () => {
  throw new DOMException("%s", "%s");
};"""
AUTOPLAY_LOCK_SCRIPT = """
// Playwright's scripts count as user gestures, so the autoplay lock is simulated here.
let isLocked = true;
addEventListener("keydown", () => { isLocked = false; }, true);
window.AudioContext = class extends AudioContext {
  constructor() { super(); this.suspend(); }
  get state() { return isLocked ? "suspended" : super.state; }
  resume() { return isLocked ? null : super.resume(); }
};
"""
COUNT_AUDIO_SCRIPT = """
window.sound = { played: 0, stopped: 0, sent: 0 };
for (const [owner, method, name] of [
  [AudioBufferSourceNode, "start", "played"],
  [AudioBufferSourceNode, "stop", "stopped"],
  [WebSocket, "send", "sent"],
]) {
  const original = owner.prototype[method];
  owner.prototype[method] = function (...given) {
    if (typeof given[0] !== "string") sound[name]++;
    return original.apply(this, given);
  };
}
"""
HOLD_FRAMES_SCRIPT = """
window.heldFrames = null;
Object.defineProperty(WebSocket.prototype, "onmessage", {
  set(handler) {
    const deliver = (event) => (heldFrames ? heldFrames.push(() => handler(event)) : handler(event));
    this.addEventListener("message", deliver);
  },
});
window.releaseFrames = () => {
  for (const deliver of heldFrames) deliver();
  heldFrames = null;
};
"""


@pytest.fixture
def speak_into_microphone(microphone_file):
    """Reopen a visitor's microphone, with the given words as its input."""
    get_model_directory()

    def speak_words(visitor, words, after=1.0):
        sound = np.concatenate([generate_silence(after), synthesize_speech(words), generate_silence(5)])
        noise = np.random.default_rng(0).normal(0, 10, len(sound))
        soundfile.write(microphone_file, (sound / 2 + noise).astype(np.int16), RATE)
        switch = visitor.get_button("Use the microphone")
        if switch.get_attribute("aria-pressed") == "true":
            switch.click()
        switch.click()
        expect(switch).to_have_attribute("aria-pressed", "true")

    return speak_words


def test_an_ask_and_a_claim_are_made_by_voice(serve_game, open_visitor, speak_into_microphone):
    url, game = serve_game(make_match(HANDS), output="text")
    visitor = open_visitor(url)
    speak_into_microphone(visitor, "Jane, nine of spades")
    assert game.wait_for_move(0).deal.last_question.ask == Ask(YOU, to_card("9S"), JANE)
    expect(visitor.get_button("Nine of spades, in your hand")).to_be_visible()
    speak_into_microphone(visitor, "claim low hearts")
    visitor.expect_message("Who has the seven")
    speak_into_microphone(visitor, "Victor has the seven")
    visitor.expect_message("Claim it")
    speak_into_microphone(visitor, "yes")
    assert game.wait_for_move(1).score == (1, 0)


def test_a_late_reply_to_closing_the_microphone_does_not_close_it_again(
    serve_game, open_visitor, speak_into_microphone
):
    url, _ = serve_game(make_match(HANDS), output="text")
    visitor = open_visitor(url, script=HOLD_FRAMES_SCRIPT)
    speak_into_microphone(visitor, "whose turn is it", after=60)
    visitor.get_button("Score").click()
    visitor.expect_message("nothing all")
    visitor.page.evaluate("heldFrames = []")
    switch = visitor.get_button("Use the microphone")
    switch.click()
    visitor.page.wait_for_function("() => heldFrames.length > 0")
    switch.click()
    expect(switch).to_have_attribute("aria-pressed", "true")
    visitor.page.evaluate("releaseFrames()")
    visitor.send_line("how many cards does Jane have")
    visitor.expect_message("Jane has eight")
    expect(switch).to_have_attribute("aria-pressed", "true")
    visitor.send_line("set listening off")
    expect(switch).to_have_attribute("aria-pressed", "false")


def test_talking_over_the_game_stops_its_voice_and_the_reader_gets_nothing(
    serve_game, open_visitor, speak_into_microphone
):
    url, _ = serve_game(make_match(HANDS), rate=100, headphones=True)
    visitor = open_visitor(url, script=COUNT_AUDIO_SCRIPT)
    visitor.expect_message("Your turn")
    speak_into_microphone(visitor, "what is the score")
    expect(visitor.page.locator(".captions")).to_contain_text("nothing all")
    captions = visitor.page.locator(".captions")
    visitor.get_button("My hand").click()
    expect(captions).to_contain_text("Low hearts")
    stopped = visitor.page.evaluate("sound.stopped")
    speak_into_microphone(visitor, "how many cards does Jane have", after=2)
    expect(captions).to_contain_text("Jane has eight")
    assert visitor.page.evaluate("sound.stopped") > stopped
    expect(visitor.page.get_by_role("log")).to_be_empty()


def test_the_chosen_voice_starts_at_the_first_key_and_says_what_was_missed(serve_game, open_visitor):
    url, _ = serve_game(make_match(HANDS), output="voice")
    visitor = open_visitor(url, script=AUTOPLAY_LOCK_SCRIPT)
    expect(visitor.page.get_by_role("status")).to_contain_text("press a key")
    visitor.expect_message("Your turn")
    visitor.page.keyboard.press("Tab")
    expect(visitor.page.locator(".captions")).to_contain_text("Low hearts")
    expect(visitor.page.get_by_role("status")).to_be_empty()


def test_with_a_screen_reader_no_sound_leaves_the_page_until_talk_is_pressed(
    serve_game, open_visitor, speak_into_microphone
):
    url, _ = serve_game(make_match(HANDS), output="reader", cue_volume=0)
    visitor = open_visitor(url, script=COUNT_AUDIO_SCRIPT)
    speak_into_microphone(visitor, "what is the score", after=0)
    visitor.expect_message("Press Talk")
    visitor.page.wait_for_timeout(300)
    assert visitor.page.evaluate("sound.sent") == 0
    speak_into_microphone(visitor, "how many cards does Jane have", after=2)
    answer = visitor.page.get_by_role("log").get_by_text("Jane has eight")
    visitor.page.keyboard.press("v")
    expect(answer).to_be_visible()
    assert visitor.page.evaluate("sound.played") == 0


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (("Permission denied by system", "NotAllowedError"), "privacy settings, or close"),
        (("", "NotReadableError"), "privacy settings, or close"),
        (("", "NotFoundError"), "no microphone"),
    ],
)
def test_a_microphone_that_fails_is_explained_and_typing_still_works(serve_game, open_visitor, error, cause):
    url, _ = serve_game(make_match(HANDS))
    visitor = open_visitor(url, script=DENY_MICROPHONE_SCRIPT % error)
    visitor.get_button("Use the microphone").click()
    visitor.expect_message(cause)
    expect(visitor.get_button("Use the microphone")).to_have_attribute("aria-pressed", "false")
    visitor.send_line("jane 9s")
    visitor.expect_message("nine of spades: yes")


def test_a_club_hears_one_visitor_and_tells_the_next_to_use_buttons(
    open_visitor, speak_into_microphone, microphone_file, tmp_path
):
    soundfile.write(microphone_file, generate_silence(1), RATE)
    with PipedGameProcess(tmp_path, "serve", "--port", 0, "--microphones", 1) as server:
        url = server.wait_for_output("Open: ")
        omar, mia = visitors = open_visitor(url), open_visitor(url, **PHONE)
        for visitor, name in zip(visitors, ("Omar", "Mia"), strict=True):
            visitor.page.get_by_role("textbox", name="Your name").fill(name)
            visitor.page.keyboard.press("Enter")
            visitor.expect_message("No table is open")
        omar.get_button("Use the microphone").click()
        expect(omar.page.get_by_role("region", name="Before the game listens")).to_contain_text("club's server")
        omar.get_button("Open the microphone").click()
        expect(omar.get_button("Use the microphone")).to_have_attribute("aria-pressed", "true")
        speak_into_microphone(omar, "host a game", after=3)
        expect(omar.page.get_by_role("img", name="QR code of the link")).to_be_visible()

        mia.get_button("Use the microphone").click()
        mia.get_button("Open the microphone").click()
        mia.expect_message("as many microphones as it can.*still work")
        mia.get_button(re.compile("Check for new tables")).click()
        expect(table_button := mia.get_button(re.compile("Omar's table"))).to_be_visible()
        assert mia.find_accessibility_violations() == []
        table_button.click()
        mia.expect_message("You are at Omar's table, as Mia")
        mia.page.reload()
        expect(mia.page.get_by_role("list", name="Seats")).to_contain_text("Omar")
