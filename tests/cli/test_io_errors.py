"""A full disk, a closed pipe or an early Ctrl+C gives one sentence or no output, and loses no data."""

import errno
import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support.cli_runner import COMMAND, build_environment, run_cli
from voice_literature.storage import files

posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs signals and resource limits")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full or prlimit")
PRINTING_COMMANDS = [("play", "--text", "--seed", "1"), ("settings",), ("--help",), ("--text",)]


def start_game(home, *arguments, **streams):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.Popen(command, env=build_environment(home), encoding="utf-8", **pipes)


def send_and_expect(game, line, expected):
    game.stdin.write(f"{line}\n")
    game.stdin.flush()
    assert any(expected in output_line for output_line in game.stdout)


@linux_only
def test_a_move_that_could_not_be_saved_is_saved_on_leaving(tmp_path):
    import resource

    path = tmp_path / "game.json"
    with start_game(tmp_path, "play", "--text", "--seed", 1, "--game", path) as game:
        send_and_expect(game, "repeat", "Your turn")
        before = len(json.loads(path.read_text())["deals"][0]["moves"])
        _, hard_limit = resource.prlimit(game.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(game.pid, resource.RLIMIT_FSIZE, (0, hard_limit))
        send_and_expect(game, "jane ace of diamonds", "can't be saved")
        send_and_expect(game, "score", "The score is")
        assert len(json.loads(path.read_text())["deals"][0]["moves"]) == before
        resource.prlimit(game.pid, resource.RLIMIT_FSIZE, (hard_limit, hard_limit))
        output, errors = game.communicate("quit\n")
    assert "Your game is saved." in output and not errors
    assert json.loads(path.read_text())["deals"][0]["moves"][before]["ask"] == "AD"


def test_settings_changed_by_several_copies_at_once_are_all_kept(tmp_path):
    changes = {"rate": "300", "gap": "3", "mono": "on", "style": "brief"}
    for copy in [start_game(tmp_path, "settings", "set", *item) for item in changes.items()]:
        assert copy.communicate()[1] == ""
    listing = run_cli(tmp_path, "settings").stdout.lower()
    assert all(f"{name}: {value}" in listing for name, value in changes.items())


@posix_only
@pytest.mark.parametrize("module", ["voice_literature.cli.main", "tomllib", "asyncio"])
def test_control_c_while_the_game_is_loading_is_a_quiet_exit(tmp_path, module):
    interrupt = f"signal.raise_signal({signal.SIGINT.value})"
    code = f"""
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it ignored.
sys.addaudithook(lambda event, about: event == "import" and about[0] == {module!r} and {interrupt})
runpy.run_module("voice_literature", run_name="__main__")
"""
    completed = subprocess.run(
        [sys.executable, "-c", code, "--text"], env=build_environment(tmp_path), capture_output=True
    )
    assert (completed.returncode, completed.stdout, completed.stderr) == (0, b"", b"")


@linux_only
@pytest.mark.parametrize("arguments", PRINTING_COMMANDS, ids=lambda arguments: arguments[0])
def test_full_output_is_named_as_the_cause(tmp_path, arguments):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        game = start_game(tmp_path, *arguments, stdout=full)
    _, errors = game.communicate("hand\n")
    assert game.returncode == 1
    assert errors.count("\n") == 1 and "no space left on device" in errors


@posix_only
@pytest.mark.parametrize("arguments", PRINTING_COMMANDS, ids=lambda arguments: arguments[0])
def test_a_closed_pipe_is_a_quiet_exit(tmp_path, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    game = start_game(tmp_path, *arguments, stdout=writing)
    os.close(writing)
    assert (game.communicate("hand\n")[1], game.returncode) == ("", 0)


@posix_only
def test_output_that_was_never_open_is_named_as_the_cause(tmp_path):
    completed = subprocess.run(["sh", "-c", '"$@" >&-', "sh", *COMMAND, "settings"], capture_output=True, text=True)
    assert completed.returncode == 1 and completed.stderr.startswith("Standard output is closed")


@pytest.mark.parametrize(("refusals", "text"), [(2, "new"), (9, "old")])
def test_a_file_that_a_virus_scanner_holds_is_waited_for(tmp_path, monkeypatch, refusals, text):
    """Windows refuses to replace a file that any program has open, with WinError 5 or 32."""
    path, replace, lock_attempts = tmp_path / "game.json", os.replace, iter(range(refusals))
    path.write_text("old")

    def replace_on_windows(source, target):
        if next(lock_attempts, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(files, "RETRY_DELAYS_SECONDS", (0, 0, 0))
    monkeypatch.setattr(os, "replace", replace_on_windows)
    try:
        files.write_text(path, "new")
    except PermissionError:
        assert text == "old"
    assert [item.read_text() for item in tmp_path.iterdir()] == [text]
