"""Run a host and guests as separate processes, each with its own data directory."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

from tests.support.cli_runner import build_environment
from tests.support.loopback import LOOPBACK, wait_until
from tests.support.matches import choose_random_move
from voice_literature.game.demo_player import format_utterances
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Claim
from voice_literature.rules.ruleset import Mode
from voice_literature.storage.records import read_record

NAMES = ("Omar", "Jane", "Victor", "Priya", "Thomas", "Hannah")
ROOT = Path(__file__).parents[2]


class PlayerProcess:
    def __init__(self, directory, name):
        self.name, self.home = name, directory / name
        self.home.mkdir()
        self.process = None
        self._output, self._frame_log = directory / f"{name}.txt", directory / f"{name}.tap"
        self._frame_log.touch()

    def start(self, *arguments, extra_environment=None):
        self._start_arguments = arguments, extra_environment
        with self._output.open("ab") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "tests.support.frame_logger", self._frame_log, *map(str, arguments)],
                cwd=ROOT,
                env=build_environment(self.home) | (extra_environment or {}),
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
            )

    def kill_process(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None

    def restart_process(self, *arguments):
        self.kill_process()
        self.start(*(arguments or self._start_arguments[0]), extra_environment=self._start_arguments[1])

    def type_lines(self, *lines):
        self.process.stdin.write("".join(f"{line}\n" for line in lines).encode())
        self.process.stdin.flush()

    async def expect_output(self, text, times=1):
        await wait_until(lambda: self.output.count(text) >= times or self.process.poll() is not None)
        assert self.output.count(text) >= times, self.output

    async def wait_for_exit(self):
        await wait_until(lambda: self.process.poll() is not None)
        return self.process.returncode

    @property
    def output(self):
        """Standard output and standard error, across all restarts."""
        return self._output.read_text(encoding="utf-8")

    @property
    def frames(self):
        return self._frame_log.read_text(encoding="utf-8").split("\n")[:-1]

    @property
    def finished_games(self):
        return [read_record(path) for path in (self.home / "games" / "finished").glob("*.json")]


class ProcessCluster:
    def __init__(self, directory, names=NAMES):
        self.players = [PlayerProcess(directory, name) for name in names]
        self.host, *self.guests = self.players

    def __enter__(self):
        return self

    def __exit__(self, exception_type, *_):
        for player in self.players:
            if exception_type and player.process:
                print(f"{player.name}:\n{player.output[-1500:]}")
            player.kill_process()

    async def start_host(self, *flags):
        """Start the host, and return the join code and the address."""
        self.host.start("host", "--text", "--bind", LOOPBACK, "--name", self.host.name, *flags)
        await self.host.expect_output("start when everyone")
        lines = dict(line.split(": ") for line in self.host.output.splitlines() if ": " in line)
        self.link = lines["Link"]
        return lines["Join code"], lines["Address"]

    async def join_guest(self, guest, address, code):
        guest.start("join", address, "--code", code, "--name", guest.name, "--text")
        await self.host.expect_output(f"{guest.name} has joined.")

    @property
    def moves(self):
        """The first deal's moves, as the host saved them."""
        try:
            record = json.loads((self.host.home / "friends" / "hosted.json").read_text())["record"]
        except PermissionError:  # Windows, while the file is being replaced.
            return []
        return record["deals"][0]["moves"] if record else []


def choose_enterable_move(deal, random):
    """Choose a random move, but no claim of an unheld card for oneself, which the dialogue rejects."""
    move = choose_random_move(deal, random)
    if not isinstance(move, Claim):
        return move
    teammate, hand = (move.by + 2) % len(deal.hands), deal.hands[move.by]
    holders = {c: teammate if holder == move.by and c not in hand else holder for c, holder in move.holders.items()}
    return replace(move, holders=holders)


def plan_game(rules, seed, choose=choose_enterable_move):
    """Return the match for `seed`, and each move's seat and commands, or None for a forced move."""
    match, random = Match.begin(rules, Mode.CLASSIC, NAMES, seed), Random(seed)
    script = []
    while not match.finished:
        move = choose(match.deal, random)
        is_forced = len(match.deal.board.pass_targets) == 1
        script.append(None if is_forced else (move.by, format_utterances(move, match.get_snapshot(move.by))))
        match.deal.play(move)
    return match, script
