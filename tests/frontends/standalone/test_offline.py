"""Installing the app, playing with the network off, and updating."""

import hashlib
import json

import pytest
from playwright.sync_api import expect

from scripts.bootstrap.errors import SetupError
from scripts.simulation.sound_card import wait_until
from scripts.simulation.web_app import FAKE_VOICES, create_files
from scripts.web_app.site import build_site
from tests.support.matches import VICTOR, YOU, make_match, make_random_finished_match, make_seeded_match
from voice_literature.bots.levels import Level
from voice_literature.game.lineup import store_team_levels
from voice_literature.rules.record import serialize_match

RECORD_STATUS = """
window.statuses = new Set();
new MutationObserver(() => statuses.add(document.querySelector("#loading [role=status]")?.textContent))
  .observe(document, {childList: true, subtree: true, characterData: true});
"""
DISABLE_UNLOCK_TIMEOUT = """
const startTimer = setTimeout;
window.setTimeout = (callback, ms, ...rest) => (ms === 500 ? 0 : startTimer(callback, ms, ...rest));
"""
"""On a loaded machine the audio context can take longer to start than player.js waits."""
HOLD_EXPERT_JOBS = """() => {
  const postMessage = Worker.prototype.postMessage;
  const released = new Promise((resolve) => { self.releaseJobs = resolve; });
  self.hasWorkerFailed = false;
  Worker.prototype.postMessage = function (...values) {
    this.addEventListener("error", () => { hasWorkerFailed = true; });
    released.then(() => postMessage.apply(this, values));
  };
}"""
KEEP_SERVICE_WORKER_BUSY = 'setInterval(() => fetch("icon.svg").catch(() => {}), 20)'
ACTIVITY_TITLES = {
    "learn": "Learn",
    "strategy lessons": "Strategy lessons",
    "memory drill": "Memory drill",
    "puzzles": "Puzzles",
    "daily challenge": "Daily challenge",
    "review": "Review",
    "progress": "Progress",
    "saved games": "Saved games",
    "backup": "Backup",
    "settings": "Settings",
    "new game": "At the table",
}


def test_after_one_visit_every_activity_opens_offline_and_passes_axe(open_app, server):
    files = create_files(serialize_match(make_seeded_match(1)), welcomed=False, pace="step")
    files["games/finished/old.json"] = json.dumps(serialize_match(make_random_finished_match(3)))
    app = open_app(files=files, script=FAKE_VOICES + RECORD_STATUS + DISABLE_UNLOCK_TIMEOUT)
    app.expect_message("Who should speak")
    assert app.page.evaluate("[...statuses].some((status) => /^[0-9]+ percent/.test(status))")
    assert sum(size for _, size in server.requests) < 20e6
    assert [path for path, size in server.requests if not size or "speech-model" in path] in ([], ["/favicon.ico"])
    assert app.find_accessibility_violations() == []
    errors = app.context.new_cdp_session(app.page).send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert {error["errorId"] for error in errors} <= {"in-incognito"}
    app.get_button("The game's voice").tap()
    app.expect_message("Is this speed right")
    app.send_line("menu")
    app.expect_message("Menu")

    app.context.set_offline(True)
    server.shutdown()
    server.server_close()
    app.page.reload()
    heading = app.page.get_by_role("heading", level=1)
    app.expect_message("Menu")
    assert app.find_accessibility_violations() == []
    for command, title in ACTIVITY_TITLES.items():
        app.send_line(command)
        expect(heading).to_have_text(title)
        assert app.find_accessibility_violations() == [], command
        app.send_line("menu")
        expect(heading).to_have_text("Menu")
    app.send_line("host a game")
    app.expect_message("Playing with friends needs a connection")
    app.send_line("quit")
    expect(app.get_button("Start again")).to_be_visible()
    assert app.find_accessibility_violations() == []
    app.get_button("Start again").click()
    expect(heading).to_have_text("Menu")


def test_a_tap_is_answered_while_an_expert_thinks_offline(open_app, server):
    match = make_match({YOU: "10S", VICTOR: "9S"})
    store_team_levels(match, Level.EXPERT, Level.EXPERT)
    app = open_app(files=create_files(serialize_match(match), gap=0, rate=700))
    app.expect_message("Menu")
    app.context.set_offline(True)
    server.shutdown()
    server.server_close()
    (game_worker,) = app.page.workers
    game_worker.evaluate(HOLD_EXPERT_JOBS)
    app.get_button("Continue").click()
    app.expect_message("Your turn")
    app.send_line("Jane, nine of spades")
    app.expect_message("nine of spades: no")
    app.get_button("Score").click()
    app.expect_message("nothing all")
    assert len(app.read_match().deal.events) == 1
    game_worker.evaluate("releaseJobs()")
    wait_until(lambda: len(app.read_match().deal.events) > 1, 60)
    assert game_worker.evaluate("hasWorkerFailed") is False


def test_a_damaged_download_is_retried_and_an_update_waits_for_the_next_start(open_app, server, site_directory):
    server.overrides["runtime/game.data"] = b"<html>Sign in to this network</html>"
    app = open_app(files=create_files())
    expect(app.page.get_by_role("status")).to_contain_text("The game did not download")
    assert app.find_accessibility_violations() == []
    server.overrides.clear()
    app.page.reload()
    app.expect_message("Menu")

    old_style = (site_directory / "standalone/style.css").read_bytes()
    new_style = old_style + b"h1 { order: 7; }"
    old_hash, new_hash = (hashlib.sha256(style).hexdigest().encode() for style in (old_style, new_style))
    server.requests.clear()
    server.overrides["standalone/style.css"] = new_style
    server.overrides["service-worker.js"] = (
        (site_directory / "service-worker.js").read_bytes().replace(old_hash, new_hash)
    )
    app.page.evaluate("""async () => {
      window.registration = await navigator.serviceWorker.getRegistration();
      // A call joins the browser's own check if one is running, which may have read the old script.
      while (!registration.installing && !registration.waiting) await registration.update();
    }""")
    app.page.wait_for_function("() => registration.waiting")
    assert {path for path, _ in server.requests} == {"service-worker.js", "standalone/style.css"}
    app.send_line("new game")
    app.expect_message("Your teammates")
    expect(app.page.locator("h1")).to_have_css("order", "0")
    app.page.add_init_script(KEEP_SERVICE_WORKER_BUSY)
    app.page.reload()
    expect(app.page.locator("h1")).to_have_css("order", "7")
    expect(app.get_button("Continue")).to_be_visible()


def test_the_build_refuses_a_directory_with_other_files(tmp_path):
    (tmp_path / "index.html").write_text("My own site")
    with pytest.raises(SetupError, match="holds other files"):
        build_site(tmp_path, None)
    assert (tmp_path / "index.html").read_text() == "My own site"
