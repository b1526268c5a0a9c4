"""Durable storage, two tabs, a full quota, and backups."""

import json

from playwright.sync_api import expect

from scripts.simulation.web_app import FAKE_VOICES, create_files
from tests.support.matches import JANE, YOU, make_match, make_seeded_match
from voice_literature.cli.main import main
from voice_literature.rules.record import serialize_match
from voice_literature.storage.records import read_record, write_record
from voice_literature.storage.saved_games import list_unfinished_games

RECORD = serialize_match(make_match({YOU: "10S 2H", JANE: "9S JS QS"}))
BLOCK_COMMITS = """() => new Promise((resolve) => {
  // An open transaction delays every later one on its stores.
  const opening = indexedDB.open(`voice-literature ${location.pathname}`);
  opening.onsuccess = () => {
    const owner = opening.result.transaction("owner", "readwrite").objectStore("owner");
    const keepAlive = () => { if (window.isBlocking) owner.get("id").onsuccess = keepAlive; };
    window.isBlocking = true;
    resolve(keepAlive());
  };
})"""
IPHONE_TAB = (
    "navigator.standalone = false; navigator.storage.persist = () => { window.isPersistenceRequested = true; };"
)


def open_saved_game(open_app):
    app = open_app(files=create_files(RECORD, pace="step"))
    app.get_button("Continue").click()
    app.expect_message("Your turn")
    return app


def test_a_move_is_announced_only_once_stored_and_survives_a_killed_tab_and_a_full_quota(open_app):
    app = open_saved_game(open_app)
    app.page.evaluate(BLOCK_COMMITS)
    app.send_line("Jane, nine of spades")
    app.page.wait_for_timeout(1000)
    assert "nine of spades" not in app.page.locator(".messages").inner_text()
    app.page.evaluate("isBlocking = false")
    app.expect_message("nine of spades: yes")
    app.page.close(run_before_unload=False)
    app.page = app.context.new_page()
    app.page.goto(app.url)
    app.get_button("Continue").click()
    expect(app.get_button("Nine of spades, in your hand")).to_be_visible()

    worker = app.page.workers[0]
    worker.evaluate("""() => {
      // Chromium checks a lowered quota only now and then, so the abort is caused here.
      const put = IDBObjectStore.prototype.put;
      self.isFull = true;
      IDBObjectStore.prototype.put = function (...values) {
        if (!isFull) return put.apply(this, values);
        Object.defineProperty(this.transaction, "error", {value: new DOMException("", "QuotaExceededError")});
        this.transaction.abort();
      };
    }""")
    app.send_line("Jane, jack of spades")
    app.expect_message("storage is full")
    app.send_line("menu")
    app.expect_message("not saved|could not be saved")
    assert len(app.read_match().deal.events) == 1
    worker.evaluate("isFull = false")
    app.send_line("help")
    app.expect_message("Saving works again")
    assert len(app.read_match().deal.events) == 2


def test_a_second_tab_takes_over_and_the_first_can_no_longer_write(open_app):
    app = open_saved_game(open_app)
    first_page, app.page = app.page, app.context.new_page()
    app.page.goto(app.url)
    app.get_button("Continue").click()
    app.expect_message("Your turn")
    expect(first_page.locator("#take-back")).to_be_visible()
    first_page.close()

    app.page.evaluate("""() => new Promise((resolve) => {
      // As a third tab does, but without the broadcast, which a suspended tab would miss.
      const opening = indexedDB.open(`voice-literature ${location.pathname}`);
      opening.onsuccess = () => {
        const transaction = opening.result.transaction("owner", "readwrite");
        transaction.objectStore("owner").put("another tab", "id");
        transaction.oncomplete = resolve;
      };
    })""")
    app.send_line("Jane, nine of spades")
    expect(app.page.locator("#take-back")).to_be_visible()
    assert app.read_match().deal.events == []
    assert app.find_accessibility_violations() == []
    app.page.locator("#take-back").click()
    expect(app.get_button("Continue")).to_be_visible()


def test_a_backup_goes_from_the_phone_to_a_computer_and_back(open_app, tmp_path, monkeypatch):
    monkeypatch.setenv("VOICE_LITERATURE_HOME", str(tmp_path / "computer"))
    computer_match = make_seeded_match(5)
    write_record(tmp_path / "computer" / "games" / "other.json", computer_match)
    app = open_app(files=create_files(RECORD, rate=250), script=FAKE_VOICES + IPHONE_TAB)
    expect(app.page.get_by_role("region", name="On this device")).to_contain_text("Home Screen")
    with app.page.expect_download() as download:
        app.get_button("Save a backup").click()
    assert app.page.evaluate("isPersistenceRequested")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    assert main(["backup", "import", str(tmp_path / download.value.suggested_filename)]) == 0
    assert RECORD in [serialize_match(read_record(path)) for path in list_unfinished_games()]

    assert main(["backup", "export", str(tmp_path / "both.json")]) == 0
    (tmp_path / "notes.txt").write_text("Shopping")
    for name, expected in (("notes.txt", "otes.txt is not a Voice Literature backup"), ("both.json", "Added one game")):
        with app.page.expect_file_chooser() as chooser:
            app.get_button("Import a backup").click()
        chooser.value.set_files(tmp_path / name)
        app.expect_message(expected)
        app.send_line("backup")
        expect(app.page.get_by_role("heading", level=1)).to_have_text("Backup")
    games = {path: json.loads(text) for path, text in app.read_files().items() if path.startswith("games/")}
    assert games == {"games/game.json": RECORD, "games/other.json": serialize_match(computer_match)}
