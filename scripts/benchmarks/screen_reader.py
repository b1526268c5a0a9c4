"""How often a screen reader's voice on a loudspeaker is taken as a command, with and without the app's filter.

A synthetic voice reads elements of the table with no change of focus, which is the case that a page cannot detect.
The recognizer is the native one. VOICE_LITERATURE_MODEL names the speech model.
"""

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence

import numpy as np

from scripts.benchmarks.latency import synthesize_trimmed
from scripts.simulation.corpus import ON_TURN
from scripts.simulation.speech import RATE, generate_silence, get_model_directory
from voice_literature.audio.asr.speech_model import get_shared_model
from voice_literature.audio.samples import FULL_SCALE
from voice_literature.audio.speech_recognizer import PipelineRecognizer
from voice_literature.dialogue.events import SessionEvent, SpeechRecognized
from voice_literature.dialogue.platform import IoConfig
from voice_literature.frontends.standalone.reader_filter import ISOLATION_SECONDS, ReaderSpeechFilter
from voice_literature.settings.schema import Settings

NAMES_BY_ROLE = {
    "button": [
        "Go on", "Pause", "Skip to my turn", "Make a claim", "Claim low hearts", "Ask for the two of hearts",
        "Ask for the ace of clubs", "Ten of hearts, in your hand", "Last question", "My hand", "Score", "Repeat",
        "Help", "Menu", "Resign",
    ],
    "heading": ["Your hand", "Low hearts: three, four", "Last question"],
}  # fmt: skip
PARAGRAPHS = (
    "Jane asks you for the four of spades: no.",
    "From Jane, nine of spades: yes.",
    "Priya asked Jane for the king of hearts: no.",
    "Correct. Low spades to your team. One to nothing.",
    "Choose a card that you lack, then whom to ask.",
    "Your turn.",
    "Go again.",
    "The score is nothing all.",
    "Jane: opponent, 9 cards.",
    "Low hearts: in play.",
)
PLAYER_COMMANDS = (
    "Jane, nine of hearts", "Priya, king of hearts", "what is the score", "the last question", "my hand", "resign",
    "claim low hearts", "whose turn", "say that again", "go on", "read my hand", "the score", "make a claim", "help me",
    "how many cards does Jane have", "pause",
)  # fmt: skip
ROLE_PAUSE_SECONDS = 0.3
BLOCK_SAMPLES = RATE // 50

type Reading = Sequence[str | float]
"""Texts to say, and seconds of silence."""


class CommandCounter:
    """Records whether each side of a `ReaderSpeechFilter` gets a command."""

    def __init__(self) -> None:
        self._events: tuple[list[SessionEvent], list[SessionEvent]] = ([], [])
        engine = get_shared_model(get_model_directory())
        self._filter = ReaderSpeechFilter(self._events[1].append, lambda: True, lambda: engine)
        self._filter.set_page_text(PARAGRAPHS, NAMES_BY_ROLE)
        self._recognizer = PipelineRecognizer(self, lambda job: job())
        self._recognizer.apply_config(IoConfig(Settings(), get_model_directory()))
        self._recognizer.load_model()
        self._recognizer.set_context(ON_TURN)

    def post_threadsafe(self, event: SessionEvent) -> None:
        self._events[0].append(event)
        self._filter.post_threadsafe(event)

    def play_reading(self, reading: Reading, voice: str) -> list[bool]:
        """Return whether `reading` gave a command before the filter, and after it."""
        for events in self._events:
            events.clear()
        self._recognizer.discard_utterance()
        parts = (1.0, *reading, ON_TURN.longest_pause + 1 + ISOLATION_SECONDS)
        sound = np.concatenate(
            [synthesize_trimmed(part, voice) if isinstance(part, str) else generate_silence(part) for part in parts]
        )
        samples = ((sound / 2 + np.random.default_rng(0).normal(0, 10, len(sound))) / FULL_SCALE).astype(np.float32)
        for start in range(0, len(samples) - BLOCK_SAMPLES, BLOCK_SAMPLES):
            self._filter.add_block(samples[start : start + BLOCK_SAMPLES])
            self._recognizer.add_microphone_block(samples[start : start + BLOCK_SAMPLES], RATE)
        return [any(isinstance(e, SpeechRecognized) and e.hearing.intent for e in events) for events in self._events]


def iter_rows() -> Iterator[tuple[str, Sequence[Reading]]]:
    roles = {"button": "button", "heading": "heading level three"}
    elements = [(name, roles[role]) for role, names in NAMES_BY_ROLE.items() for name in names]
    yield "A name, a pause, and its role", [(name, ROLE_PAUSE_SECONDS, role) for name, role in elements]
    yield "A name and its role, with no pause", [(f"{name} {role}",) for name, role in elements]
    yield "The role first, with no pause", [(f"{role} {name}",) for name, role in elements]
    yield "Static text", [(text,) for text in PARAGRAPHS]
    yield "The player's own commands", [(text,) for text in PLAYER_COMMANDS]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--voices", nargs="+", default=("rms", "slt"), help="flite's or eSpeak's voices")
    voices, counter = parser.parse_args().voices, CommandCounter()
    for title, readings in iter_rows():
        results = [counter.play_reading(reading, voice) for voice in voices for reading in readings]
        unfiltered_count, filtered_count = np.sum(results, axis=0)
        print(f"{title}: of {len(results)}, {unfiltered_count} were commands, and {filtered_count} after the filter.")


if __name__ == "__main__":
    main()
