"""How quickly the game answers, stops and starts, and what listening costs.

The timings are of the installed command on a virtual sound card, so they need Linux, PulseAudio,
flite, the `benchmark` extra and an otherwise idle machine. VOICE_LITERATURE_MODEL names the
speech model.
"""

import json
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import cycle, islice, product, repeat
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import vosk

from scripts.benchmarks import hearing_voices
from scripts.benchmarks.hearing_baselines import BaselineTranscriber
from scripts.benchmarks.hearing_voices import synthesize_text
from scripts.simulation.corpus import ON_TURN
from scripts.simulation.echo_simulation import EchoPath, EchoSimulation, generate_announcements
from scripts.simulation.sound_card import AUDIBLE_PEAK, FRAME, RATE, LiveRecording, VirtualSoundCard, wait_until
from scripts.simulation.speech import Pcm, generate_silence, get_model_directory, synthesize_speech
from scripts.simulation.spoken_game import HITS, TABLE, launch_spoken_game
from voice_literature.audio.tts.synthesizer import Synthesizer

VOICES = {"test": hearing_voices.VOICES["test"], "tuning": ("piper john", "awb")}
INTERRUPTIONS = {
    "stop": "stop",
    "wait": "wait",
    "what is the score": "score",
    "how many cards does priya have": "counts",
    "jane, nine of spades": "ask",
    "my hand": "hand",
}
BACKGROUND_SENTENCES = (
    "the council met again on monday and argued about the price of bread",
    "could you put the kettle on when you get a moment",
    "rain is expected in the north by late evening",
)
ACOUSTIC_CONDITIONS: dict[str, dict[str, float]] = {
    "small room": {},
    "loud, ringing, 300 ms late": {"gain": 1.2, "decay": 0.5, "delay": 0.3},
    "distorting speakers": {"overdrive": 4},
    "noisy room": {"hiss": 0.01},
}
PLAYER_RMS = 0.07
MAX_PAUSE_SECONDS = 0.35
"""A longer silence is not a pause within a message."""
MEGABYTE = 1_000_000


def synthesize_trimmed(text: str, voice: str, *, lead_in: bool = False) -> Pcm:
    """Return `text` at speech level, trimmed at the end, and also at the start unless `lead_in`."""
    samples = (synthesize_text(text, voice, 1.0) if " " in voice else synthesize_speech(text, voice)).astype(float)
    samples *= PLAYER_RMS * 32768 / samples[np.abs(samples) > AUDIBLE_PEAK].std()
    audible = np.flatnonzero(np.abs(samples) > AUDIBLE_PEAK)
    return np.asarray(samples[0 if lead_in else audible[0] : audible[-1]].clip(-32767, 32767), np.int16)


def print_percentiles(name: str, seconds: Sequence[float], note: str = "") -> None:
    median, high, worst = 1000 * np.percentile(seconds, [50, 95, 100])
    statistics_row = f"median {median:.0f} ms, 95th percentile {high:.0f} ms, worst {worst:.0f} ms"
    print(f"{name}: {statistics_row}, of {len(seconds)}. {note}".strip(), flush=True)


def get_arrival_time(recording: LiveRecording, seconds: float) -> float:
    return recording.arrivals[round(seconds * 100)]


def wait_for_response(speaker: LiveRecording, since: float) -> bool:
    deadline = speaker.seconds + 3
    wait_until(lambda: len(speaker.get_audible_times(since)) or speaker.seconds > deadline)
    return len(speaker.get_audible_times(since)) > 0


def measure_startup(_: Namespace) -> None:
    seconds = []
    with VirtualSoundCard() as card, card.record_sink() as recording:
        for _trial in range(10):
            time.sleep(0.5)
            since = recording.seconds
            with launch_spoken_game(card, cue_volume=0) as game:
                seconds.append(get_arrival_time(recording, recording.wait_for_sound(since)) - game.started)
    print_percentiles("Launch to first word", seconds)


def list_builds(options: Namespace) -> dict[str, dict[str, Any]]:
    """Return the options of `launch_spoken_game` for this build and any baseline, by title."""
    baseline: dict[str, Any] = {"command": [sys.executable, "-P", "-m", "voice_literature"]}
    baseline["environment"] = {"PYTHONPATH": str(options.released)}
    return {"this build": {}} | ({options.released.name: baseline} if options.released else {})


class AnswerTimer:
    """One game on its own sound card. Cues are off, so the first sound on the speaker is the first word."""

    def __init__(self, stack: ExitStack, launch_options: dict[str, Any]) -> None:
        self.latencies: list[float] = []
        self._card = stack.enter_context(VirtualSoundCard())
        self._speaker = stack.enter_context(self._card.record_sink())
        self._microphone = stack.enter_context(self._card.record_sink("mouth"))
        self.game = stack.enter_context(
            launch_spoken_game(self._card, cue_volume=0, rate=440, beat=0.1, **launch_options)
        )

    def wait_for_quiet(self) -> None:
        self._speaker.wait_for_quiet(seconds=1.0)

    def time_answer(self, speech: Pcm) -> None:
        """Record the time from the last loud frame of `speech` to the first loud frame of the answer."""
        self.wait_for_quiet()
        speaker, microphone = self._speaker, self._microphone
        playback_start, speech_start = speaker.seconds, microphone.seconds
        self._card.play_to_microphone(np.concatenate([speech, generate_silence(0.2)]))
        if wait_for_response(speaker, playback_start):
            last_word = get_arrival_time(microphone, microphone.get_audible_times(speech_start)[-1])
            self.latencies.append(get_arrival_time(speaker, speaker.get_audible_times(playback_start)[0]) - last_word)


def measure_response_latency(options: Namespace) -> None:
    """The builds take turns with each ask, so that both meet the same load."""
    hits = HITS[: options.asks]
    asks = [synthesize_trimmed(words, voice, lead_in=True) for (words, _), voice in zip(hits, cycle(options.voices))]
    with ExitStack() as stack:
        timers = {title: AnswerTimer(stack, launch_options) for title, launch_options in list_builds(options).items()}
        for timer in timers.values():
            timer.wait_for_quiet()
        for speech, timer in product(asks, timers.values()):
            timer.time_answer(speech)
        for title, timer in timers.items():
            timer.wait_for_quiet()
            played_count = sum(move in timer.game.moves for _, move in hits)
            print_percentiles(f"Last word to answer, {title}", timer.latencies, f"{played_count} were played.")
    print_percentiles("Vosk's own end of speech, with no sound card or voice", list(measure_vosk_endpointing(asks)))


def measure_vosk_endpointing(asks: Iterable[Pcm]) -> Iterator[float]:
    vosk.SetLogLevel(-2)
    phrases = [words.lower().replace(",", "") for words, _ in HITS]
    recognizer = vosk.KaldiRecognizer(vosk.Model(str(get_model_directory())), RATE, json.dumps(phrases))
    for ask in asks:
        speech = np.concatenate([generate_silence(0.5), ask])
        sound = np.concatenate([speech, generate_silence(3)])
        for end in range(FRAME, len(sound), FRAME):
            if recognizer.AcceptWaveform(sound[end - FRAME : end].tobytes()) and end > len(speech):
                yield (end - len(speech)) / RATE
                break
        recognizer.FinalResult()


def measure_barge_in(options: Namespace) -> None:
    for name in ("headphones", "open speakers"):
        with (
            VirtualSoundCard() as card,
            card.record_sink() as speaker,
            card.record_sink("mouth") as microphone,
            launch_spoken_game(card, cue_volume=0),
        ):
            if name == "open speakers":
                card.enable_loopback()
            speaker.wait_for_quiet(seconds=1.2)
            seconds = [
                time_interruption(card, speaker, microphone, synthesize_trimmed(words, voice))
                for voice in options.voices
                for words in ("stop", "wait", "what is the score", "whose turn is it") * 2
            ]
        print_percentiles(f"First sound of the player to silence, {name}", seconds)


def time_interruption(card: VirtualSoundCard, speaker: LiveRecording, microphone: LiveRecording, samples: Pcm) -> float:
    """The player speaks on the left only, so left minus right leaves out the game's echo."""
    request_start = speaker.seconds
    card.play_to_microphone(synthesize_trimmed("my hand", "awb"))
    if not wait_for_response(speaker, request_start):
        raise RuntimeError('The game did not answer "my hand", so there is no speech to interrupt.')
    time.sleep(np.random.default_rng().uniform(0.7, 2))
    playback_start, speech_start = speaker.seconds, microphone.seconds
    card.play_to_microphone(np.outer((2 * samples.astype(int)).clip(-32767, 32767), [1, 0]))
    time.sleep(1)
    speaker.wait_for_quiet(request_start)
    left_channel, right_channel = microphone.get_stereo(speech_start).astype(int).T
    start_time = get_arrival_time(
        microphone, speech_start + np.argmax(abs(left_channel - right_channel) > 2 * AUDIBLE_PEAK) // FRAME / 100
    )
    times = [
        start_time,
        *(get_arrival_time(speaker, offset) for offset in speaker.get_audible_times(playback_start)),
        np.inf,
    ]
    times = [arrival_time for arrival_time in times if arrival_time >= start_time]
    return times[np.argmax(np.diff(times) > MAX_PAUSE_SECONDS)] - start_time


def measure_echo_rejection(options: Namespace) -> None:
    with Synthesizer() as voice:
        for seed, (name, acoustic_options) in enumerate(ACOUSTIC_CONDITIONS.items(), options.seed):
            simulation = EchoSimulation(get_model_directory(), TABLE, EchoPath(seed=seed, **acoustic_options))
            interruption_count = 0
            for announcement in generate_announcements(voice, seed):
                interruption_count += simulation.play_game_speech(announcement) is not None
                simulation.play_silence(1)
                if simulation.now >= 60 * options.echo_minutes:
                    break
            print(
                f"{options.echo_minutes:g} minutes of the game's own voice, {name}: "
                f"{len(simulation.commands)} commands, {interruption_count} interruptions, "
                f"{len(simulation.notices)} notices.",
                flush=True,
            )


def measure_simulated_barge_in(options: Namespace) -> None:
    with Synthesizer() as voice:
        for seed, (name, acoustic_options) in enumerate(ACOUSTIC_CONDITIONS.items(), options.seed):
            simulation = EchoSimulation(get_model_directory(), TABLE, EchoPath(seed=seed, **acoustic_options))
            announcements, seconds, correct_count = generate_announcements(voice, seed), [], 0
            for announcement in islice(announcements, 3):
                simulation.play_game_speech(announcement)
            trials = [(*item, voice_name) for item in INTERRUPTIONS.items() for voice_name in options.voices] * 2
            for trial, (words, kind, voice_name) in enumerate(trials):
                after, command_count = 0.3 + trial % 11 / 10, len(simulation.commands)
                simulation.schedule_player_speech(synthesize_trimmed(words, voice_name), after)
                interrupt_seconds = simulation.play_game_speech(next(announcements))
                seconds += [interrupt_seconds - after] if interrupt_seconds else []
                simulation.play_silence(3.5)
                correct_count += [
                    hearing.intent and hearing.intent.kind for hearing in simulation.commands[command_count:]
                ] == [kind]
                simulation.play_game_speech(next(announcements))
            note = f"{correct_count} of {len(trials)} were understood."
            print_percentiles(f"Talking over the game, {name}, with no sound card", seconds, note)


def measure_idle_cpu(options: Namespace) -> None:
    """Play only microphone noise."""
    measure_cpu_usage(repeat(generate_silence(10)), "A quiet room", options)


def measure_intermittent_speech_cpu(options: Namespace) -> None:
    """Play speech every few seconds. A quarter of it is questions, which the game answers aloud."""
    turns = zip(
        cycle((*BACKGROUND_SENTENCES, "my hand", *BACKGROUND_SENTENCES, "what is the score")), cycle(options.voices)
    )
    measure_cpu_usage(
        (np.concatenate([synthesize_trimmed(*turn), generate_silence(4)]) for turn in turns), "A busy room", options
    )


def measure_continuous_speech_cpu(options: Namespace) -> None:
    """Play continuous speech, with occasional questions that keep the game speaking too."""

    def generate_audio(*questions: str) -> Iterator[Pcm]:
        for words, voice in zip(
            cycle((*BACKGROUND_SENTENCES, *BACKGROUND_SENTENCES, *questions)), cycle(options.voices)
        ):
            yield np.pad(synthesize_trimmed(words, voice), 0 if words in BACKGROUND_SENTENCES else 3 * RATE // 2)

    for build, launch_options in list_builds(options).items():
        measure_cpu_usage(generate_audio(), f"Constant talk, {build}", options, **launch_options)
        measure_cpu_usage(
            generate_audio("my hand"), f"Constant talk over the game's, {build}", options, **launch_options
        )
    audio = np.concatenate(list(islice(generate_audio("my hand"), 14)))
    baseline = BaselineTranscriber(get_model_directory())
    baseline.listen_for(ON_TURN)
    cpu_start = time.process_time()
    for block in np.array_split(audio, len(audio) // (2 * FRAME)):
        baseline.feed(block)
    cpu_fraction = (time.process_time() - cpu_start) / (len(audio) / RATE)
    print(f"The plain recipe alone, with no sound card, echo or voice: {cpu_fraction:.1%} of a core.")


def measure_cpu_usage(sounds: Iterator[Pcm], name: str, options: Namespace, **launch_options: Any) -> None:
    noise = np.random.default_rng(options.seed)
    with VirtualSoundCard() as card, launch_spoken_game(card, **launch_options) as game:
        card.enable_loopback()
        time.sleep(15)
        processes = [psutil.Process(game.process.pid), *psutil.Process(game.process.pid).children()]
        cpu_fractions = []
        for part in range(1, 7):
            start_time, cpu_start = time.monotonic(), get_cpu_seconds(processes)
            while time.monotonic() - start_time < 10 * options.minutes:
                sound = next(sounds)
                card.play_to_microphone(sound + noise.normal(0, 30, len(sound)))
            cpu_fraction = (get_cpu_seconds(processes) - cpu_start) / (time.monotonic() - start_time)
            cpu_fractions.append(cpu_fraction)
            memory = sum(process.memory_info().rss for process in processes) / MEGABYTE
            print(
                f"{name}, to minute {part * options.minutes / 6:g}: "
                f"{cpu_fraction:.1%} of a core, {memory:.0f} MB, {len(game.moves)} moves.",
                flush=True,
            )
    print(f"{name}, on average: {np.mean(cpu_fractions):.1%} of a core.")


def measure_simulated_hour(options: Namespace) -> None:
    """Feed the pipeline an hour of echo, background speech and questions, faster than real time."""
    lines = cycle((*BACKGROUND_SENTENCES, "my hand", *BACKGROUND_SENTENCES, "jane, nine of spades"))
    voices = cycle(options.voices)
    with Synthesizer() as voice:
        announcements = generate_announcements(voice, options.seed)
        simulation = EchoSimulation(get_model_directory(), TABLE, EchoPath(seed=options.seed))
        for minute in range(10, 61, 10):
            start_time, cpu_start = simulation.now, time.process_time()
            while simulation.now < 60 * minute:
                simulation.play_game_speech(next(announcements))
                simulation.schedule_player_speech(synthesize_trimmed(next(lines), next(voices)), after=1)
                simulation.play_silence(12)
            cpu_fraction = (time.process_time() - cpu_start) / (simulation.now - start_time)
            memory = psutil.Process().memory_info().rss / MEGABYTE
            print(f"Fed fast, to minute {minute}: {cpu_fraction:.1%} of a core, {memory:.0f} MB.", flush=True)


def get_cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


PARTS: dict[str, Callable[[Namespace], None]] = {
    "fast-hour": measure_simulated_hour,
    "launch": measure_startup,
    "answer": measure_response_latency,
    "barge-in": measure_barge_in,
    "own-voice": measure_echo_rejection,
    "talk-over": measure_simulated_barge_in,
    "quiet-room": measure_idle_cpu,
    "busy-room": measure_intermittent_speech_cpu,
    "constant-talk": measure_continuous_speech_cpu,
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--minutes", type=float, default=60, help="in each live room")
    parser.add_argument("--echo-minutes", type=float, default=10, help="of own voice, in each room")
    parser.add_argument("--asks", type=int, default=15, help=f"whose answers are timed; at most {len(HITS)}")
    parser.add_argument("--tuning", action="store_true", help="use the tuning voices and rooms")
    parser.add_argument("--released", type=Path, help="a checkout of another version, as a baseline")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    options.voices = VOICES["tuning" if options.tuning else "test"]
    options.seed = 0 if options.tuning else 200
    for name in options.parts or PARTS:
        PARTS[name](options)


if __name__ == "__main__":
    main()
