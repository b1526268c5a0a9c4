"""The claim form, keys, the live region and interruptions, in a real browser."""

from playwright.sync_api import expect

from scripts.simulation.browser import PHONE
from tests.support.matches import JANE, THOMAS, VICTOR, YOU, make_match
from voice_literature.rules.ruleset import Rules

HANDS = {YOU: "10S 2H 3H 4H 5H", JANE: "9S", VICTOR: "6H", THOMAS: "7H"}
RECORD_REQUESTS = """
window.requests = [];
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (frame) {
  window.socket = this;
  if (typeof frame === "string") requests.push(JSON.parse(frame));
  send.call(this, frame);
};
window.isHeld = () => requests.findLast(({ type }) => type === "hold")?.active === true;
"""
RECORD_AUDIO_CONTEXT = """
window.AudioContext = class extends AudioContext {
  constructor() { super(); window.audioContext = this; }
  resume() { return window.isInCall ? null : super.resume(); }
};
"""
RECORD_LIVE_REGION = """() => {
  const region = document.querySelector("[role=log]");
  window.liveTexts = [];
  new MutationObserver(() => liveTexts.push(region.textContent)).observe(region, { childList: true });
}"""


def get_holder_radio(visitor, card, name):
    return visitor.page.get_by_role("group", name=f"Who has the {card}?").get_by_label(name)


def test_the_claim_form_and_the_claim_dialogue_stay_in_step(serve_game, open_visitor):
    url, game = serve_game(make_match(HANDS))
    visitor = open_visitor(url, **PHONE)
    choices = visitor.page.get_by_role("list", name="Choices")
    visitor.send_line("claim low hearts, Thomas has the six")
    expect(get_holder_radio(visitor, "six of hearts", "Thomas")).to_be_checked()
    expect(choices).to_have_count(0)
    get_holder_radio(visitor, "seven of hearts", "Victor").tap()
    visitor.get_button("Make this claim").tap()
    expect(choices.locator(".primary")).to_have_text("Claim it")
    expect(choices.locator(".secondary")).to_have_text(["Start over", "Cancel"])
    assert visitor.find_accessibility_violations() == []

    visitor.get_button("Start over").tap()
    expect(visitor.page.locator(".claim :checked")).to_have_count(0)
    expect(choices).to_have_count(0)
    for card in ("six of hearts", "seven of hearts"):
        get_holder_radio(visitor, card, "Victor").tap()
    visitor.get_button("Make this claim").tap()
    visitor.expect_message(r"Victor has the six and seven. Claim it\?")
    get_holder_radio(visitor, "seven of hearts", "Thomas").tap()
    visitor.expect_message(r"Victor the six, Thomas the seven. Claim it\?")
    visitor.get_button("Claim it").tap()
    assert game.wait_for_move(0).score == (1, 0)
    expect(visitor.page.locator(".claim")).to_have_count(0)


def test_an_open_claim_form_holds_play_through_questions_and_typing(serve_game, open_visitor):
    url, game = serve_game(make_match(HANDS, rules=Rules(claim_when="team-turn"), first=VICTOR))
    visitor = open_visitor(url, script=RECORD_REQUESTS)
    visitor.get_button("Claim low hearts").click()
    visitor.command_box.fill("s")
    visitor.get_button("Score").click()
    visitor.expect_message("nothing all")
    assert visitor.page.evaluate("isHeld()")
    visitor.page.keyboard.press("x")
    expect(visitor.get_button("Claim low hearts")).to_be_focused()
    assert not visitor.page.evaluate("isHeld()")
    assert not game.match.deal.events


def test_letters_at_the_name_prompt_are_typed_wherever_focus_is(start_web_server, open_visitor, tmp_path):
    visitor = open_visitor(start_web_server())
    visitor.expect_message("Who should speak")
    visitor.page.keyboard.press("3")
    expect(visitor.command_box).to_be_focused()
    visitor.get_button("Help").focus()
    visitor.page.keyboard.type("Gwen\n")
    visitor.expect_message("Gwen")
    assert 'my_name = "Gwen"' in (tmp_path / "home" / "settings.toml").read_text(encoding="utf-8")


def test_shortcuts_follow_the_physical_key_unless_it_types_a_latin_letter(serve_game, open_visitor):
    url, _ = serve_game(make_match(HANDS))
    visitor = open_visitor(url, script=RECORD_REQUESTS)
    visitor.expect_message("Your turn")
    keys = [("ы", "KeyS", "score"), ("ς", "KeyW", "wait"), ("'", "KeyW", "wait"), ("h", "KeyJ", "hand")]
    for key, code, expected_kind in keys:
        visitor.page.dispatch_event("body", "keydown", {"key": key, "code": code})
        assert visitor.page.evaluate("requests.splice(0).findLast(({ kind }) => kind).kind") == expected_kind
    visitor.page.dispatch_event("body", "keydown", {"key": ".", "code": "Slash"})
    expect(visitor.command_box).to_be_focused()


def test_a_move_without_a_connection_is_reported_and_can_be_made_again(serve_game, open_visitor):
    url, game = serve_game(make_match(HANDS))
    visitor = open_visitor(url, script=RECORD_REQUESTS)
    page, status = visitor.page, visitor.page.get_by_role("status")
    visitor.get_button("Score").click()
    visitor.expect_message("nothing all")
    visitor.get_button("Ask for the nine of spades").click()
    visitor.context.set_offline(True)
    page.evaluate("socket.close()")
    expect(status).to_contain_text("connection is lost")
    visitor.get_button("Jane").click()
    expect(status).to_contain_text("not sent")
    visitor.context.set_offline(False)
    expect(status).to_contain_text("do it again")
    assert not game.match.deal.events
    visitor.get_button("Jane").click()
    assert game.wait_for_move(0).deal.last_question.hit


def test_the_live_region_has_only_the_newest_message_and_empties_before_a_repeat(serve_game, open_visitor):
    url, _ = serve_game(make_match(HANDS))
    visitor = open_visitor(url)
    page = visitor.page
    visitor.expect_message("Your turn")
    page.evaluate(RECORD_LIVE_REGION)
    page.keyboard.press("s")
    visitor.expect_message("nothing all")
    page.keyboard.press("r")
    page.wait_for_function("() => liveTexts.length >= 3")
    score, *later_texts = page.evaluate("liveTexts")
    assert "nothing all" in score and "Your turn" not in score
    assert later_texts == ["", score]
    expect(page.locator(".history")).to_contain_text("Your turn")


def test_focus_is_recovered_where_a_pressed_button_does_not_take_it(serve_game, open_visitor):
    url, _ = serve_game(make_match(HANDS))
    # Safari does not focus a button on mousedown.
    visitor = open_visitor(url, script='addEventListener("mousedown", (event) => event.preventDefault())')
    visitor.get_button("Resign").click()
    visitor.get_button("No").click()
    expect(visitor.page.get_by_role("heading", name="Your hand")).to_be_focused()


def test_play_waits_while_a_call_suspends_audio(serve_game, open_visitor):
    url, _ = serve_game(make_match(HANDS), rate=600)
    visitor = open_visitor(url, script=RECORD_REQUESTS + RECORD_AUDIO_CONTEXT)
    page, voice_toggle = visitor.page, visitor.get_button("Game's voice")
    voice_toggle.click()
    expect(voice_toggle).to_have_attribute("aria-pressed", "true")
    page.evaluate("window.isInCall = true; audioContext.suspend()")
    expect(page.get_by_role("status")).to_contain_text("Play waits")
    assert page.evaluate("isHeld()")
    page.evaluate("window.isInCall = false; document.dispatchEvent(new Event('visibilitychange'))")
    expect(voice_toggle).to_have_attribute("aria-pressed", "true")
    assert page.evaluate("requests.some(({ kind }) => kind === 'repeat') && !isHeld()")


def test_the_wake_lock_is_requested_before_the_permission_prompt(serve_game, open_visitor):
    url, _ = serve_game(make_match(HANDS))
    script = """window.calls = [];
    navigator.wakeLock.request = async () => {
      calls.push(`lock during ${window.event?.type}`);
      return { release: () => calls.push("release") };
    };
    navigator.mediaDevices.getUserMedia = async () => {
      calls.push("prompt");
      throw new DOMException("", "NotAllowedError");
    };"""
    visitor = open_visitor(url, script=script)
    visitor.get_button("Use the microphone").click()
    visitor.expect_message("not allowed")
    assert visitor.page.evaluate("calls") == ["lock during click", "prompt", "release"]


def test_a_claim_form_closed_by_another_move_says_so(serve_game, open_visitor):
    url, _ = serve_game(make_match(HANDS))
    visitor = open_visitor(url)
    visitor.get_button("Claim low hearts").click()
    get_holder_radio(visitor, "six of hearts", "Victor").check()
    visitor.send_line("priya 9s")
    expect(visitor.page.get_by_role("status")).to_contain_text("keeps your choices")
    expect(visitor.page.locator(".claim")).to_have_count(0)
