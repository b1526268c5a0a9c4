"""End-to-end tests of `host` and `join` with two keyboard players."""

import socket

import pytest

from tests.support.cli_runner import run_cli
from tests.support.loopback import LOOPBACK, run_with_timeout, wait_until
from tests.support.process_cluster import ProcessCluster
from voice_literature.storage.settings_file import SettingsFile


@run_with_timeout
async def test_a_multiplayer_session_runs_from_a_wrong_code_to_closing_the_table(tmp_path, monkeypatch):
    with ProcessCluster(tmp_path, ("Omar", "Asha")) as session:
        omar, asha = session.players
        flags = "--port", 0, "--seed", 1, "--players", 4, "--rules", "canadian"
        code, address = await session.start_host(*flags)
        asha.start("join", address, "--code", "tiger tiger tiger", "--text")
        assert await asha.wait_for_exit() == 1
        assert asha.output == "That join code is wrong. Ask the host to say join code.\n"

        asha.restart_process("join", address, "--name", "Asha", "--text")
        asha.type_lines(code.upper(), "start", "who is here")
        await asha.expect_output("That is up to the host, Omar.\nHere: Omar and you.")
        await omar.expect_output("Asha is against you. Your team's bots are strong, and theirs are beginner.")
        await asha.expect_output("Omar is against you.")
        omar.type_lines("rename Priya to Sasha")
        for player in session.players:
            await player.expect_output("Asha and Sasha sound alike.")
        omar.type_lines("standard rules", "beginner teammates", "rename Asha to Maria", "start")
        await asha.expect_output("Asha is now Maria.")
        await asha.expect_output("Standard rules. Your teammate is")

        asha.kill_process()
        await omar.expect_output("Maria is away. Wait, or type: let a bot play for Maria.")
        omar.type_lines("let a bot play for Maria")
        await omar.expect_output("A bot plays for Maria.")
        asha.start("join", address, "--text")
        await asha.expect_output("You are at Omar's table, as Maria.")
        await omar.expect_output("Maria is back.")

        asha.kill_process()
        await omar.expect_output("Maria is away.", times=2)
        omar.type_lines("lend Maria", "new game, five players", "yes", "teams")
        await omar.expect_output("Your teammate is", times=2)
        assert "Back in the lobby." not in omar.output
        omar.type_lines("new game", "yes")
        await omar.expect_output("Back in the lobby.")
        asha.start("join", address, "--code", code, "--name", "Asha", "--text")
        await omar.expect_output("Asha has joined.", times=2)
        omar.process.stdin.close()
        omar.process.stdin = None
        assert await omar.wait_for_exit() == 0
        await asha.expect_output("The host has closed the table.")
        await wait_until(lambda: not (omar.home / "friends" / "hosted.json").exists())

    monkeypatch.setenv("VOICE_LITERATURE_HOME", str(omar.home))
    saved_settings, _ = SettingsFile().load_settings()
    assert (saved_settings.players, saved_settings.teammates) == (6, "beginner")


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        (("host", "--bind", LOOPBACK, "--port", "{port}"), "choose another --bind or --port"),
        (("host", "--bind", LOOPBACK, "--name", "\x07"), "a name needs at least one letter"),
        (("join", LOOPBACK + ":{port}", "--code", "a b c"), "No table answers at"),
        (("join", LOOPBACK + ":http"), "is not an address"),
    ],
)
def test_invalid_network_arguments_get_a_one_line_error(tmp_path, arguments, expected_error):
    with socket.socket() as bound_socket:
        bound_socket.bind((LOOPBACK, 0))
        words = [word.format(port=bound_socket.getsockname()[1]) for word in arguments]
        result = run_cli(tmp_path, *words, "--text")
    assert result.returncode == 1
    assert expected_error in result.stderr
    assert len(result.stderr.splitlines()) == 1
