"""The app as a client of the club server that serves it."""

import re
from urllib.parse import urljoin

from playwright.sync_api import expect

from scripts.simulation.browser import BrowserClient, PipedGameProcess, get_fake_microphone_flags, launch_chromium
from scripts.simulation.web_app import FAKE_VOICES, write_microphone_file


def test_a_table_is_played_by_voice_with_no_audio_sent_and_the_seat_survives_a_reload(site_directory, tmp_path):
    write_microphone_file(microphone_file := tmp_path / "microphone.wav", 60)
    with (
        PipedGameProcess(tmp_path / "club", "serve", "--port", 0, "--app", site_directory) as club,
        launch_chromium(*get_fake_microphone_flags(microphone_file)) as browser,
    ):
        app = BrowserClient(browser, urljoin(club.wait_for_output("Open: "), "/app/"), script=FAKE_VOICES)
        frames = []
        app.page.on("websocket", lambda socket: socket.on("framesent", lambda frame: frames.append(frame)))
        for line, expected in [("menu", "Menu"), ("headphones on", "Headphones"), ("host a game", "name")]:
            app.send_line(line)
            app.expect_message(expected)
        app.send_line("Asha")
        expect(app.page.get_by_role("list", name="Seats")).to_be_visible()

        write_microphone_file(microphone_file, 1.5, "start the game", 3)
        app.get_button("Use the microphone").click()
        app.get_button("Open the microphone").click()
        expect(app.get_button("Hands-free")).to_be_visible(timeout=120_000)
        for _ in range(2):  # Reopening restarts the fake microphone's file.
            app.get_button("Use the microphone").click()
        expect(app.get_button(re.compile("in your hand")).first).to_be_visible()
        assert frames and all(isinstance(frame, str) and len(frame) < 2000 for frame in frames)

        app.page.reload()
        app.send_line("join a game")
        app.page.get_by_role("list", name="Choices").get_by_role("button").first.click()
        expect(app.get_button(re.compile("in your hand")).first).to_be_visible()
        assert app.errors == []
