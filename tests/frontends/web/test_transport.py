"""The page's connection in a real browser, where WebSockets or the host fail."""

import numpy as np
import soundfile
from playwright.sync_api import expect

from scripts.simulation.browser import PHONE, PipedGameProcess
from scripts.simulation.speech import RATE, generate_silence, get_model_directory, synthesize_speech

BLOCK_WEBSOCKETS_SCRIPT = """WebSocket = class {
  constructor() { setTimeout(() => this.onclose()); }
  close() {}
};"""
"""Mimics the reported behavior of iOS Safari with an untrusted certificate."""
HOST_ARGUMENTS = ("host", "--text", "--bind", "127.0.0.1", "--name", "Omar", "--players", 4, "--seed", 1)


def test_a_guest_with_no_websocket_plays_by_voice_over_https(open_visitor, microphone_file, tmp_path):
    sound = np.concatenate([generate_silence(2), synthesize_speech("Omar, four of hearts"), generate_silence(5)])
    noise = np.random.default_rng(0).normal(0, 10, len(sound))
    soundfile.write(microphone_file, (sound / 2 + noise).astype(np.int16), RATE)
    with PipedGameProcess(
        tmp_path, *HOST_ARGUMENTS, "--port", 0, "--https-only", "--model", get_model_directory()
    ) as omar:
        asha = open_visitor(
            omar.wait_for_output("Link: "), script=BLOCK_WEBSOCKETS_SCRIPT, ignore_https_errors=True, **PHONE
        )
        asha.join_as_guest("Asha")
        omar.wait_for_output("Asha has joined")
        asha.send_line("set output text")
        omar.send_line("start")
        asha.expect_message("Your turn")
        asha.get_button("Use the microphone").click()
        asha.get_button("Open the microphone").click()
        omar.wait_for_output("Asha asks you for the four of hearts")


def test_the_page_finds_a_restarted_host_and_knows_when_the_table_is_another(open_visitor, tmp_path):
    with PipedGameProcess(tmp_path, *HOST_ARGUMENTS, "--port", 0) as omar:
        link = omar.wait_for_output("Link: ")
        port = link.split("/")[2].partition(":")[2]
        asha = open_visitor(link, **PHONE)
        asha.join_as_guest("Asha")
        asha.send_line("set rate 400")
        asha.expect_message("400")
        omar.send_line("start")
        asha.expect_message("Your turn")
    status = asha.page.get_by_role("status")
    expect(status).to_contain_text("Waiting for the host to come back.")
    with PipedGameProcess(tmp_path, *HOST_ARGUMENTS, "--port", port) as omar:
        omar.wait_for_output("Asha is back")
        asha.expect_message("as Asha")
        asha.send_line("faster")
        asha.expect_message("460")
        asha.send_line("omar 4h")
        omar.wait_for_output("Asha asks you for the four of hearts")
    with PipedGameProcess(tmp_path, *HOST_ARGUMENTS, "--port", port, "--new"):
        expect(status).to_contain_text("This link no longer opens a table")
