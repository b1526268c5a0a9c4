"""A write that failed is retried, and "saved" is said only after a write has succeeded."""

import contextlib
import json
import subprocess
import sys
import threading

import pytest

from tests.support.cli_runner import COMMAND, build_environment, run_cli
from voice_literature.storage.records import read_record

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs prlimit")
TIMEOUT_SECONDS = 60
HOST_ARGUMENTS = ("host", "--name", "Omar", "--port", 0, "--seed", 1)


class GameProcess:
    """A running game whose file writes can be made to fail, as they do on a full disk."""

    def __init__(self, home, process):
        self.home = home
        self._process = process

    def send_lines(self, *lines):
        self._process.stdin.writelines(f"{line}\n" for line in lines)
        self._process.stdin.flush()

    def read_until(self, expected):
        output = ""
        for line in self._process.stdout:
            output += line
            if expected in line:
                return output
        pytest.fail(f"{expected!r} is not in {output!r}")

    def set_writable(self, writable):
        import resource

        _, hard_limit = resource.prlimit(self._process.pid, resource.RLIMIT_FSIZE)
        limits = (hard_limit if writable else 0, hard_limit)
        resource.prlimit(self._process.pid, resource.RLIMIT_FSIZE, limits)

    def quit(self, *lines):
        self.send_lines(*lines, "quit")
        output = self._process.stdout.read()
        assert self._process.wait() == 0, output
        return output

    def count_finished_games(self):
        """Return the number of finished records, and of games counted in the progress."""
        records = map(read_record, self.home.glob("games/finished/*.json"))
        progress = run_cli(self.home, "progress", "--csv").stdout
        return sum(match.finished for match in records), progress.count(",game,")

    def read_hosted_moves(self):
        table = json.loads((self.home / "friends" / "hosted.json").read_text())
        return table["record"]["deals"][0]["moves"]


@pytest.fixture
def start_game(tmp_path):
    with contextlib.ExitStack() as stack:

        def start(*arguments, home=tmp_path / "home"):
            process = subprocess.Popen(
                [*COMMAND, *map(str, arguments), "--text"],
                env=build_environment(home),
                encoding="utf-8",
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            stack.enter_context(process)
            watchdog = threading.Timer(TIMEOUT_SECONDS, process.kill)
            watchdog.start()
            stack.callback(watchdog.cancel)
            stack.callback(process.kill)
            return GameProcess(home, process)

        yield start


def resign_while_writes_fail(game):
    game.set_writable(False)
    game.send_lines("resign", "yes", "save")
    assert "game is saved" not in game.read_until("This game could not be saved.")


def start_local_game(start_game):
    game = start_game("play", "--seed", 1)
    game.read_until("Your turn")
    return game


def start_hosted_game(start_game):
    host = start_game(*HOST_ARGUMENTS)
    host.send_lines("start")
    host.read_until("Your turn")
    return host


@pytest.mark.parametrize("lines", [("save",), (), ("menu",)])
def test_a_local_game_that_ends_while_writes_fail_is_rated_and_kept(start_game, lines):
    game = start_local_game(start_game)
    resign_while_writes_fail(game)
    game.set_writable(True)
    output = game.quit(*lines)
    assert not list(game.home.glob("games/*.json"))
    assert game.count_finished_games() == (1, 1)
    assert json.loads((game.home / "rating.json").read_text())["games"] == 1
    assert "Your game is saved." in output and output.count("Your first rating is") == 1


def test_whatever_is_still_unwritten_on_leaving_is_named(start_game):
    game = start_local_game(start_game)
    resign_while_writes_fail(game)
    output = game.quit("set rate to 250")
    assert "This game could not be saved." in output and "is saved" not in output
    assert "Your rating, progress and settings could not be saved." in output


@pytest.mark.parametrize("lines", [("save",), ()])
def test_a_hosted_game_that_ends_while_writes_fail_is_kept(start_game, lines):
    host = start_hosted_game(start_game)
    resign_while_writes_fail(host)
    host.set_writable(True)
    output = host.quit(*lines)
    assert host.count_finished_games() == (1, 1)
    assert "Your game is saved." in output
    assert not (host.home / "friends" / "hosted.json").exists()


def test_the_table_file_stays_until_its_finished_game_has_been_copied(start_game):
    host = start_hosted_game(start_game)
    (obstacle := host.home / "games").write_text("")
    assert "This game could not be saved." in host.quit("resign", "yes")
    obstacle.unlink()
    reopened = start_game(*HOST_ARGUMENTS)
    reopened.quit()
    assert reopened.count_finished_games() == (1, 1)


@pytest.mark.parametrize("lines", [("save",), ()])
def test_a_guest_keeps_a_game_that_ends_while_writes_fail(start_game, tmp_path, lines):
    host = start_game(*HOST_ARGUMENTS)
    opening = host.read_until("start when everyone")
    fields = dict(line.split(": ", 1) for line in opening.splitlines() if ": " in line)
    arguments = fields["Address"], "--code", fields["Join code"], "--name", "Asha"
    guest = start_game("join", *arguments, home=tmp_path / "guest")
    guest.read_until("Waiting for Omar")
    guest.set_writable(False)
    host.send_lines("start", "resign", "yes")
    guest.read_until("can't be kept for review")
    guest.set_writable(True)
    output = guest.quit(*lines)
    assert guest.count_finished_games() == (1, 1)
    assert "Your game is saved." in output


@pytest.mark.parametrize("lines", [(), ("menu",), ("menu", "host a game")])
def test_hosted_moves_that_could_not_be_saved_are_saved_on_leaving(start_game, lines):
    host = start_hosted_game(start_game)
    move_count = len(host.read_hosted_moves())
    host.set_writable(False)
    host.send_lines("jane ace of diamonds", *lines[:1], "what is my rating")
    assert "is saved" not in host.read_until("no rating")
    assert len(host.read_hosted_moves()) == move_count
    host.set_writable(True)
    output = host.quit(*lines[1:])
    assert host.read_hosted_moves()[move_count]["ask"] == "AD"
    assert "game is saved." in output
