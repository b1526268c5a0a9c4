"""Compare the game's echo stage with WebRTC's canceller alone, on simulated loudspeakers."""

import argparse
from collections import Counter
from itertools import islice
from typing import Any

from scripts.simulation import corpus
from scripts.simulation.echo_simulation import EchoPath, EchoSimulation, generate_announcements
from scripts.simulation.speech import get_model_directory, synthesize_speech
from voice_literature.audio.echo.cancellation import CancelFunction, create_canceller
from voice_literature.audio.echo.gate import EchoGate
from voice_literature.audio.echo.remover import EchoRemover
from voice_literature.audio.samples import Samples
from voice_literature.audio.tts.synthesizer import Synthesizer

ROOMS: dict[str, dict[str, Any]] = {
    "ordinary": {},
    "loud, with a long delay": {"gain": 1.2, "decay": 0.5, "delay": 0.3},
    "distorting": {"overdrive": 4},
}
COMMANDS = {"Stop.": "stop", "Wait.": "wait", "What's the score?": "score", "Last question.": "last_question"}
VOICES = ("rms", "awb", "slt")
WARM_UP_COUNT = 5
"""Announcements that the player does not interrupt."""


class CancellerOnlyGate(EchoGate):
    """The baseline: every frame passes through WebRTC's canceller to the recognizer."""

    def __init__(self, cancel: CancelFunction) -> None:
        super().__init__(cancel)
        self._cancel = cancel

    def process_frame(self, captured: Samples, reference: Samples, *, is_mid_utterance: bool) -> list[Samples]:
        return [self._cancel(captured, reference)]


class UnfilteredGate(EchoGate):
    """The game's gate over WebRTC's canceller, without the adaptive filter."""

    def __init__(self, cancel: CancelFunction) -> None:
        super().__init__(cancel)
        self._remover = EchoRemover(cancel, self._detector)
        self._remover.echo_filter.remove_echo = lambda captured, *_, **__: captured  # type: ignore[method-assign]


VARIANTS = {"The game": EchoGate, "No adaptive filter": UnfilteredGate, "WebRTC alone": CancellerOnlyGate}


def measure_room(gate: EchoGate, room: dict[str, Any], announcements: list[Samples]) -> Counter[str]:
    """Count false interruptions in the first `announcements`, and understood commands during the rest."""
    simulation = EchoSimulation(get_model_directory(), corpus.ON_TURN, EchoPath(**room))
    simulation.pipeline.gate = gate
    counts = Counter[str]()
    for announcement in announcements[:WARM_UP_COUNT]:
        counts["false interruptions"] += simulation.play_game_speech(announcement) is not None
        simulation.play_silence(0.6)
    counts["false commands"] = len(simulation.commands)
    for index, announcement in enumerate(announcements[WARM_UP_COUNT:]):
        text, kind = list(COMMANDS.items())[index % len(COMMANDS)]
        simulation.hearings.clear()
        simulation.schedule_player_speech(synthesize_speech(text, VOICES[index % len(VOICES)]), after=0.5)
        simulation.play_game_speech(announcement)
        simulation.play_silence(2)
        results = [(item.intent.kind, item.doubtful) for item in simulation.commands if item.intent]
        counts["understood"] += results == [(kind, False)]
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=12, help="commands spoken over the game in each room")
    count = parser.parse_args().count
    cancellers = iter(create_canceller, None)
    with Synthesizer() as voice:
        announcements = list(islice(generate_announcements(voice), WARM_UP_COUNT + count))
    for room_name, room in ROOMS.items():
        for name, create_gate in VARIANTS.items():
            counts = measure_room(create_gate(next(cancellers)), room, announcements)
            print(f"{room_name}, {name}, of {count} commands and {WARM_UP_COUNT} announcements: {dict(counts)}")


if __name__ == "__main__":
    main()
