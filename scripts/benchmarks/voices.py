"""How soon a message starts in the natural voices, beside the system's voice in the same run.

`rendering` needs no sound card. `answer` runs the installed command on a virtual one.
"""

import asyncio
import os
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count, cycle, islice

import numpy as np

from scripts.benchmarks.latency import get_arrival_time, print_percentiles, synthesize_trimmed, wait_for_response
from scripts.simulation.natural_voices import install_cached_voices
from scripts.simulation.sound_card import VirtualSoundCard, wait_until
from scripts.simulation.speech import generate_silence
from scripts.simulation.spoken_game import HITS, launch_spoken_game
from voice_literature.audio.samples import PLAYBACK_RATE, Samples
from voice_literature.audio.tts.speech_output import SpeechOutput
from voice_literature.bots.levels import Level
from voice_literature.bots.policy import choose_move
from voice_literature.dialogue.events import EventQueue
from voice_literature.dialogue.platform import IoConfig
from voice_literature.nlg.announcements import format_announcement, format_read_back
from voice_literature.nlg.answers import answer_question
from voice_literature.nlg.messages import Message
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Intent
from voice_literature.rules.match import Match
from voice_literature.rules.moves import Ask
from voice_literature.rules.names import assign_seat_names
from voice_literature.rules.ruleset import STANDARD, Mode
from voice_literature.rules.view import SeatSnapshot
from voice_literature.settings.schema import Settings

QUESTIONS = (IntentKind.HAND, IntentKind.LAST_QUESTION, IntentKind.SCORE, IntentKind.COUNTS)
THINKING_SECONDS = 1.5
"""From the end of "Your turn" to the end of the player's command. Most players are slower."""


type Trial = tuple[Message, SeatSnapshot, Message | None]


class TimedSpeaker:
    """A fake speaker that records the time to first audio, and the total underrun time."""

    latency = speech_seconds_left = 0.0

    def start_timing(self) -> None:
        self.start_time = self._end = time.monotonic()
        self.first_audio_delay: float | None = None
        self.underrun_seconds = 0.0

    def play(self, samples: Samples, *, is_speech: bool = True) -> None:
        now = time.monotonic()
        if self.first_audio_delay is None:
            self.first_audio_delay, self._end = now - self.start_time, now
        self.underrun_seconds += max(now - self._end, 0)
        self._end = max(now, self._end) + len(samples) / PLAYBACK_RATE

    async def wait_for_speech_end(self) -> None:
        pass

    def stop(self) -> None:
        pass


def iter_announcements(seed: int) -> Iterator[Trial]:
    """Yield each announcement in bot deals, with seat 0's snapshot and its read-back or None."""
    for number in count(seed):
        match = Match.begin(STANDARD, Mode.CLASSIC, assign_seat_names(6), number)
        deal, message = match.deal, None
        while not deal.board.finished:
            before = deal.board
            move = choose_move(deal.view(before.turn), Level.CASUAL, number)
            snapshot = match.get_snapshot(0)
            if message:
                yield (
                    message,
                    snapshot,
                    format_read_back(move, snapshot) if isinstance(move, Ask) and move.by == 0 else None,
                )
            event = deal.play(move)
            message = format_announcement(event, before, match.get_snapshot(0))


async def time_rendering(title: str, settings: Settings, trials: Iterable[Trial], *, should_prerender: bool) -> None:
    speaker, starts, stalls = TimedSpeaker(), defaultdict[str, list[float]](list), list[float]()
    output = SpeechOutput(EventQueue(), speaker, allow_natural_voices=True)
    output.apply_config(IoConfig(settings))

    async def time_message(kind: str, message: Message) -> None:
        speaker.start_timing()
        await output.play_message(message.attach_cue(None))
        assert speaker.first_audio_delay is not None, f"No audio for {message.full!r}"
        starts[kind].append(speaker.first_audio_delay)
        stalls.append(speaker.underrun_seconds)
        output.stop_playback()

    for name in ("Jane", "Victor"):
        await time_message("", replace(Message.from_text("Ready."), seat_position=(1, 6), speaker=name))
    questions = cycle(QUESTIONS)
    for move_message, snapshot, own_ask in trials:
        await time_message("a move", move_message)
        if should_prerender:
            output.prefetch_predictions(snapshot)
            await asyncio.sleep(THINKING_SECONDS)
        if own_ask:
            await time_message("the player's ask, read back", own_ask)
        else:
            answer = answer_question(Intent(next(questions)), snapshot)
            assert answer
            await time_message("the answer to a question", answer)
    output.close()
    for kind in filter(None, sorted(starts)):
        print_percentiles(f"{title}, first word of {kind}", starts[kind])
    print_percentiles(f"{title}, waits within a message", stalls)


def measure_rendering(options: Namespace) -> None:
    samples = list(islice(iter_announcements(options.seed), 600))
    asking = [trial for trial in samples if trial[2]][:16]
    waiting = [trial for trial in samples if not trial[2]][::5]
    trials = [trial for pair in zip(asking, waiting, strict=False) for trial in pair]
    natural = Settings(natural_voices=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ["VOICE_LITERATURE_HOME"] = home
        install_cached_voices(home)
        for title, settings, should_prerender in (
            ("System voice", Settings(), False),
            ("Natural voices", natural, True),
            ("Natural voices, with nothing rendered ahead", natural, False),
        ):
            asyncio.run(time_rendering(title, settings, trials, should_prerender=should_prerender))


def measure_response_latency(options: Namespace) -> None:
    """Cues are off, so the first sound on the speaker is the first word."""
    for title, natural in (("System voice", False), ("Natural voices", True)):
        seconds = []
        with (
            VirtualSoundCard() as card,
            card.record_sink() as speaker,
            card.record_sink("mouth") as player,
            launch_spoken_game(card, cue_volume=0, rate=300, natural_voices=natural) as game,
        ):
            wait_until(lambda: any(line.endswith("Your turn.") for line in game.lines))
            speaker.wait_for_quiet(seconds=1.2)
            for words, _ in HITS[:10]:
                playback_start, speech_start = speaker.seconds, player.seconds
                card.play_to_microphone(
                    np.concatenate([synthesize_trimmed(words, "rms", lead_in=True), generate_silence(0.2)])
                )
                if wait_for_response(speaker, playback_start):
                    speaker.wait_for_quiet(playback_start, seconds=1.1)
                    last_word = get_arrival_time(player, player.get_audible_times(speech_start)[-1])
                    seconds.append(get_arrival_time(speaker, speaker.get_audible_times(playback_start)[0]) - last_word)
        print_percentiles(f"{title}, last word of an ask to its answer", seconds)


PARTS = {"rendering": measure_rendering, "answer": measure_response_latency}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--seed", type=int, default=200)
    options = parser.parse_args()
    PARTS[options.part](options)
