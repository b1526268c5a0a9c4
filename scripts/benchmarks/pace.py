"""How long a player listens between two turns, at each pace and with each kind of skipping.

The real table plays to a scripted player. Each message is rendered by the game's own voice, and
moves a simulated clock on by its length, as each gap does.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from statistics import mean, median, quantiles

from scripts.simulation.scripted_ui import ScriptedInterface, create_dialogue, run_until_exit
from voice_literature.app.match_factory import create_match
from voice_literature.audio.samples import PLAYBACK_RATE
from voice_literature.audio.tts.spatial_mix import render_message
from voice_literature.audio.tts.synthesizer import Synthesizer
from voice_literature.game.demo_player import DemoPlayer
from voice_literature.game.game_dialogue import GameDialogue
from voice_literature.game.runner import GameRunner
from voice_literature.nlg.messages import Message, MessageStyle
from voice_literature.nlu.intents import Context, Hearing
from voice_literature.settings.schema import Settings

DEFAULT = Settings(skip_explained=True)
CONFIGURATIONS = {
    "Default": (DEFAULT, False),
    "Brief style": (replace(DEFAULT, style=MessageStyle.BRIEF), False),
    "Quick pace": (replace(DEFAULT, pace="quick"), False),
    "Skipping, brief": (replace(DEFAULT, skipping="brief"), True),
    "Skipping, own": (replace(DEFAULT, skipping="own"), True),
    "Skipping, nothing": (replace(DEFAULT, skipping="nothing"), True),
}
"""The settings, and whether the player says "skip to my turn" on each turn."""


class TimedInterface(ScriptedInterface):
    def __init__(
        self, player: DemoPlayer, get_duration: Callable[[Message, MessageStyle], float], *, should_skip: bool
    ) -> None:
        super().__init__(player=lambda _: self._generate_input(), spoken=True)
        self.waits: list[float] = []
        """From the player's last word in one turn to the end of the next "your turn"."""
        self.move_durations: list[float] = []
        """The duration of each announcement of another seat's move."""
        self._demo_player = player
        self._get_duration = get_duration
        self._should_skip = should_skip
        self._spoke_at: float | None = None
        self._others_moved = False

    async def send_message(self, message: Message, context: Context) -> bool:
        duration = 0.0 if message.print_only else self._get_duration(message, self.settings.style)
        self.now += duration
        if message.seat_position and message.seat_position[0]:
            self.move_durations.append(duration)
            self._others_moved = True
        return bool(await super().send_message(message, context))

    def _generate_input(self) -> str | Hearing | None:
        if (words := self._demo_player.get_next_utterance()) is None:
            return None
        is_new_turn = self._others_moved or self._spoke_at is None
        if self._others_moved and self._spoke_at is not None:
            self.waits.append(self.now - self._spoke_at)
        self._spoke_at, self._others_moved = self.now, False
        if self._should_skip and is_new_turn:
            return "skip to my turn"
        hearing: Hearing = self.understand(words, self.context)
        self._demo_player.observe_hearing(hearing, self.context)
        return hearing


def play_deal(
    seed: int, settings: Settings, get_duration: Callable[[Message, MessageStyle], float], *, should_skip: bool
) -> TimedInterface:
    match = create_match(settings, seed)
    ui = TimedInterface(DemoPlayer(match), get_duration, should_skip=should_skip)

    async def run_game() -> None:
        runner = GameRunner(match, lambda: None)
        await runner.run_with_dialogue(GameDialogue(create_dialogue(ui, settings), runner.attach_client(0)).run())

    run_until_exit(run_game())
    return ui


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=10)
    parser.add_argument("--seed", type=int, default=500, help="that of the first deal")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.deals)
    print("| Way | Waits | Median, s | 95th percentile, s | Speech for a move told, s |")
    print("| --- | --- | --- | --- | --- |")
    with Synthesizer() as voice:

        @cache
        def get_duration(message: Message, style: MessageStyle) -> float:
            return len(render_message(message, replace(DEFAULT, style=style), voice)) / PLAYBACK_RATE

        for label, (settings, should_skip) in CONFIGURATIONS.items():
            interfaces = [play_deal(seed, settings, get_duration, should_skip=should_skip) for seed in seeds]
            waits = [wait for ui in interfaces for wait in ui.waits]
            statistics_row = (
                median(waits),
                quantiles(waits, n=20, method="inclusive")[-1],
                mean(move for ui in interfaces for move in ui.move_durations),
            )
            cells = " | ".join(f"{figure:.1f}" for figure in statistics_row)
            print(f"| {label} | {len(waits)} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
