"""Runs the real program in a pseudo-terminal on a fixed deal."""

import json
import sys

from tests.support.pseudo_terminal import PseudoTerminal

UP, DOWN, RIGHT, LEFT = (f"\x1b[{letter}" for letter in "ABCD")
ENTER, ESCAPE, F1, PAGE_UP, PAGE_DOWN = "\r", "\x1b", "\x1bOP", "\x1b[5~", "\x1b[6~"

RANKS = ["2", "3", "4", "5", "6", "7", "9", "10", "J", "Q", "K", "A"]
DECK = [rank + suit for suit in "HSCD" for rank in RANKS]
# You have the twos and nines, Jane the threes and tens, Victor the fours and jacks, and so on.
GAME = {
    "version": 1,
    "rules": {},
    "players": ["You", "Jane", "Victor", "Priya", "Thomas", "Hannah"],
    "deals": [{"hands": [DECK[seat::6] for seat in range(6)], "first": 0, "moves": []}],
}
GAME_COMMAND = [sys.executable, "-m", "voice_literature"]


class TerminalGame:
    """A data directory containing the saved game `GAME`."""

    def __init__(self, home):
        self.home = home
        self.game = home / "game.json"

    def prepare_command(self, *flags, settings=None, mode="classic", reader="none"):
        if not self.game.exists():
            self.game.write_text(json.dumps(GAME | {"mode": mode}))
        if settings is not None:
            (self.home / "settings.toml").write_text(f"beat = 0\n{settings}\n")
        command = [*GAME_COMMAND, "play", "--game", str(self.game), *flags]
        return command, {
            "VOICE_LITERATURE_HOME": str(self.home),
            "VOICE_LITERATURE_READER": reader,
            "VOICE_LITERATURE_MODEL": "",
        }

    def launch_terminal(self, settings="pace = step", devices=None, **options):
        flags = [] if devices else ["--text"]
        command, environment = self.prepare_command(*flags, settings=settings, **options)
        return PseudoTerminal(command, (devices or {}) | environment)

    @property
    def moves(self):
        return json.loads(self.game.read_text())["deals"][0]["moves"]
