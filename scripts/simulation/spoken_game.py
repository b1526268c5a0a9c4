"""Runs the installed command on a virtual sound card, without keyboard input."""

import json
import os
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scripts.simulation.natural_voices import install_cached_voices
from scripts.simulation.processes import terminate_process
from scripts.simulation.sound_card import VirtualSoundCard
from scripts.simulation.speech import get_model_directory
from voice_literature.nlu.intents import TABLE_TOPICS, Context

COMMAND = Path(sysconfig.get_path("scripts"), "voice-literature")
NAMES = ["You", "Jane", "Victor", "Priya", "Thomas", "Hannah"]
TABLE = Context(topics=TABLE_TOPICS, names=tuple(NAMES))
SUITS = {"H": "hearts", "S": "spades", "C": "clubs", "D": "diamonds"}
LOW = {"2": "two", "3": "three", "4": "four", "5": "five", "6": "six", "7": "seven"}
HIGH = {"9": "nine", "10": "ten", "J": "jack", "Q": "queen", "K": "king", "A": "ace"}


def _build_hands() -> list[list[str]]:
    """Give each seat one card of each half-suit, so that seat 0 may ask for any card."""
    half_suits = [(suit, list(ranks)) for suit in SUITS for ranks in (LOW, HIGH)]
    return [[ranks[(seat + offset) % 6] + suit for offset, (suit, ranks) in enumerate(half_suits)] for seat in range(6)]


HANDS = _build_hands()
RECORD = {
    "version": 1,
    "mode": "classic",
    "rules": {},
    "players": NAMES,
    "deals": [{"hands": HANDS, "first": 0, "moves": []}],
}
"""A saved game in which every ask of `HITS` keeps the turn."""
HITS: list[tuple[str, dict[str, Any]]] = [
    (f"{NAMES[seat]}, {(LOW | HIGH)[card[:-1]]} of {SUITS[card[-1]]}", {"by": 0, "ask": card, "of": seat})
    for cards in list(zip(*HANDS, strict=True))[:-1]
    for seat, card in enumerate(cards)
    if seat % 2
]
"""Asks that all hit, as (spoken text, move in record format) pairs."""


class SpokenGame:
    def __init__(
        self,
        home: Path,
        settings: Mapping[str, object],
        command: Path | list[str],
        environment: dict[str, str],
        record: Mapping[str, object],
    ) -> None:
        self._file = home / "game.json"
        self._file.write_text(json.dumps({**RECORD, **record}))
        lines = (f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
        (home / "settings.toml").write_text("".join(lines))
        self._output = home / "output.txt"
        program: list[str] = command if isinstance(command, list) else [str(command)]
        self.started = time.monotonic()
        with self._output.open("wb") as output:
            self.process = subprocess.Popen(
                [*program, "play", "--game", self._file, "--model", get_model_directory()],
                env=os.environ | environment | {"VOICE_LITERATURE_HOME": str(home)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    @property
    def moves(self) -> list[dict[str, Any]]:
        return list(json.loads(self._file.read_text())["deals"][0]["moves"])

    @property
    def lines(self) -> list[str]:
        """Standard output and standard error."""
        return self._output.read_text().splitlines()


@contextmanager
def launch_spoken_game(
    card: VirtualSoundCard,
    *,
    command: Path | list[str] = COMMAND,
    environment: dict[str, str] | None = None,
    record: Mapping[str, object] | None = None,
    **settings: object,
) -> Iterator[SpokenGame]:
    """Yield a running game. `record` overrides keys of `RECORD`."""
    with tempfile.TemporaryDirectory() as home:
        if settings.get("natural_voices"):
            install_cached_voices(home)
        environment = card.environment | (environment or {})
        game = SpokenGame(Path(home), settings, command, environment, record or {})
        try:
            yield game
        finally:
            terminate_process(game.process)
