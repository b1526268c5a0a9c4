"""The clips on which the decision model is fitted.

They use only the tuning voices and recordings, whose licenses allow the weights to be released under the MIT license.
The household sounds and the kitchen are never used. Free wordings and off-topic sentences are those of `calibration`:
the intent classifier and the conversation model are features, and are overconfident on their own training sentences.
"""

import random
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import soxr

from scripts.benchmarks.hearing_trials import ANSWERS, NUMBERS, normalize_peak
from scripts.benchmarks.hearing_voices import synthesize_text
from scripts.benchmarks.prompt_labels import create_context
from scripts.fitting.labeled_sentences import load_labeled_cases
from scripts.simulation import acoustics, corpus, sound_effects
from scripts.simulation.corpus import AFTER_A_HIT, ON_TURN
from scripts.simulation.recordings import RecordingDataset
from scripts.simulation.speech import RATE, Signal
from voice_literature.audio.samples import Pcm
from voice_literature.nlu.grammar import list_commands
from voice_literature.nlu.intents import Context
from voice_literature.nlu.language_model import UNKNOWN_TOKEN, build_language_model
from voice_literature.nlu.lexicon import build_player_aliases
from voice_literature.nlu.understanding import understand_typed
from voice_literature.rules.cards import HalfSuit

VOICE_WEIGHTS = {
    "piper john": 10,
    "piper ljspeech": 8,
    "flite awb": 20,
    "flite rms": 24,
    "flite slt": 20,
    "flite kal16": 14,
    "espeak en-us": 3,
    "espeak en-gb": 1,
    "espeak en-us+f3": 1,
}
PIPER_TAKES = 2
"""Piper is slow, so each of its sentences is recorded in this many conditions."""
CLATTER_SNR_RANGES_DB = {"faint": (-6, 4), "noisy commands": (3, 10)}
"""The groups that are always recorded in clatter, and at a lower signal-to-noise ratio than other groups."""
SCREEN_SENTENCE_SHARE = 0.7
CONDITION_WEIGHTS = {"quiet": 30, "room": 14, "fan": 20, "hiss": 6, "clatter": 14, "talker": 13, "whisper": 3}

CLAIM = corpus.create_context("claim", HalfSuit.LOW_HEARTS)
MENU, CONFIRMING, COUNT_DRILL = map(create_context, ("menu", "yes_no", "drill.count"))
WHICH_CARD = replace(ON_TURN, topics=("which_card", "confirming", *ON_TURN.topics))
PROMPTS = (
    *(CLAIM, MENU, CONFIRMING, COUNT_DRILL, WHICH_CARD),
    *map(create_context, ("table.from_whom", "settings", "review", "drill.who")),
)
BACKGROUND_CONTEXTS = (*[ON_TURN] * 7, AFTER_A_HIT, AFTER_A_HIT, MENU, MENU, *PROMPTS)

type Sentence = tuple[str, Context, str, bool]
"""The `group`, `context`, `text` and `is_addressed` of a clip to synthesize."""
type SoundSource = Callable[[np.random.Generator], Signal]


class Clip(NamedTuple):
    group: str
    """The kind of sound, for weighting and reports."""
    speaker: str
    context: Context
    text: str
    is_addressed: bool
    """Whether `text` is said to the game."""
    source: SoundSource


class Recording(NamedTuple):
    condition: str
    sound: Pcm
    speech_range: range
    """The sample indices of the clip's own sound."""


def list_clips() -> list[Clip]:
    """Return every clip, with equal contexts adjacent so that few grammars are compiled."""
    rng = random.Random(0)
    clips = [*_iter_recorded_clips(rng), *_iter_non_speech_clips(rng)]
    sentences = (*_iter_table_sentences(rng), *_iter_calibration_sentences(rng), *_iter_prompt_sentences(rng))
    for group, context, text, is_addressed in sentences:
        (voice,) = rng.choices(list(VOICE_WEIGHTS), list(VOICE_WEIGHTS.values()))
        source = partial(_synthesize_sentence, text, voice, rng.choice((0.85, 1.0, 1.15)))
        takes = PIPER_TAKES if voice.startswith("piper") else 1
        clips += takes * [Clip(group, voice, context, text.replace("| ", ""), is_addressed, source)]
    return sorted(
        clips,
        key=lambda clip: (clip.context.topics != ON_TURN.topics, clip.context.topics, zlib.crc32(clip.text.encode())),
    )


def record_clip(clip: Clip, rng: np.random.Generator) -> Recording:
    """Render `clip` at a random pitch, in a random acoustic condition."""
    sound = soxr.resample(clip.source(rng), RATE * rng.uniform(0.9, 1.1), RATE)
    sound *= rng.uniform(0.1, 0.8) / np.abs(sound).max()
    weights = np.array(list(CONDITION_WEIGHTS.values()))
    condition = str(rng.choice(list(CONDITION_WEIGHTS), p=weights / weights.sum()))
    if clip.group in CLATTER_SNR_RANGES_DB:
        condition = "clatter"
    elif clip.speaker.startswith("person") and rng.random() < 0.5:
        return Recording("original", normalize_peak(sound), range(len(sound)))
    if condition == "talker":
        recording = acoustics.mix_with_background(sound, _load_recordings().background_speech, rng.uniform(11, 19), rng)
    elif condition == "clatter":
        clatter = sound_effects.generate_clatter(len(sound) + 5 * RATE, rng)
        recording = acoustics.mix_with_background(
            sound, clatter, rng.uniform(*CLATTER_SNR_RANGES_DB.get(clip.group, (6, 14))), rng
        )
    elif condition in ("quiet", "room", "whisper"):
        sound = acoustics.convert_to_whisper(sound, rng) if condition == "whisper" else sound
        recording = acoustics.simulate_recording(
            sound, rng, "fan" if condition == "room" else "quiet", rng.uniform(18, 50)
        )
    else:
        recording = acoustics.simulate_recording(sound, rng, condition, rng.uniform(7, 15))
    end = len(recording) - int(acoustics.TAIL_SECONDS * RATE)
    return Recording(condition, recording, range(end - len(sound), end))


def _iter_table_sentences(rng: random.Random) -> Iterator[Sentence]:
    for index, case in enumerate(corpus.generate_commands(520, "fitting")):
        yield "commands", AFTER_A_HIT if case.scenario == "turn" and index % 3 == 0 else case.context, case.text, True
    for case in corpus.generate_commands(380, "noisy fitting"):
        yield "noisy commands", case.context, case.text, True
    for name, count in (("present_tense", 175), ("fragments", 78), ("reports", 256), ("hesitant_moves", 210)):
        for text in corpus.fill_templates(name, count, "tuning"):
            yield name.replace("_", " "), rng.choice((ON_TURN, ON_TURN, AFTER_A_HIT)), text, name != "reports"


def _iter_calibration_sentences(rng: random.Random) -> Iterator[Sentence]:
    remarks = corpus.SENTENCES["talk"]["calibration"]["turn"].splitlines()
    for case in load_labeled_cases("calibration"):
        if case.label == "none":
            remarks.append(case.text)
        elif case.screen == "table" or rng.random() < SCREEN_SENTENCE_SHARE:
            hearing = understand_typed(case.text, case.context)
            if hearing.intent and not hearing.doubtful:  # Otherwise the clip has no label.
                yield "wordings" if case.screen == "table" else "screens", case.context, case.text, True
    for text in dict.fromkeys(remarks):
        for context in (ON_TURN, rng.choice(BACKGROUND_CONTEXTS)):
            yield "off topic", context, text, False


def _iter_prompt_sentences(rng: random.Random) -> Iterator[Sentence]:
    for context in PROMPTS:
        model = build_language_model(context.topics[:2], build_player_aliases(context.names), "")
        for text in rng.sample([text for text in model.get_command_phrases() if UNKNOWN_TOKEN not in text], 20):
            yield "grammar", context, text, True
    for context in (ON_TURN, ON_TURN, MENU, COUNT_DRILL):
        for text in dict.fromkeys(command.example for command in list_commands(context.topics)):
            if 0 < len(text.split()) <= 2:
                yield "examples", context, text, True
    for text in corpus.fill_templates("follow_ups", 60, "tuning"):
        yield "follow-ups", AFTER_A_HIT, text, True
    for text in corpus.fill_templates("corrections", 132, "tuning"):
        yield "corrections", WHICH_CARD, text, True


def _iter_recorded_clips(rng: random.Random) -> Iterator[Clip]:
    recordings = _load_recordings()
    for word, speaker, sound in recordings.load_words(lambda _: True):
        create_clip = partial(Clip, speaker=f"person {speaker}", text=word, source=partial(_get_sound, sound))
        if word in ANSWERS:
            for context in (ON_TURN, rng.choice((ON_TURN, CONFIRMING, CLAIM, MENU))):
                yield create_clip("answers", context=context, is_addressed=True)
        elif word in NUMBERS:
            for context in (COUNT_DRILL, COUNT_DRILL, *[CLAIM] * (word in NUMBERS[1:7])):
                yield create_clip("numbers", context=context, is_addressed=True)
        else:
            for context in (ON_TURN, rng.choice((ON_TURN, CLAIM, MENU, COUNT_DRILL))):
                yield create_clip("other words", context=context, is_addressed=False)
    sentences = [*recordings.learners, *((f"order {index}", sound) for index, sound in enumerate(recordings.orders))]
    for speaker, sound in sentences:
        for source in (_get_sound, _get_sound, _crop_sound, _crop_sound):
            group = "sentences" if source is _get_sound else "excerpts"
            yield Clip(group, f"person {speaker}", rng.choice(BACKGROUND_CONTEXTS), "", False, partial(source, sound))


def _iter_non_speech_clips(rng: random.Random) -> Iterator[Clip]:
    for index, (speaker, sound) in enumerate(2 * _load_recordings().learners):
        context = rng.choice(BACKGROUND_CONTEXTS)
        yield Clip("non-speech", f"effect {index}", context, "", False, sound_effects.generate_calls)
        if index % 2:
            yield Clip("non-speech", f"person {speaker}", context, "", False, partial(_distort_sound, sound))
        source = partial(_distort_sound, sound) if index % 2 else sound_effects.generate_calls
        yield Clip("faint", f"person {speaker}", rng.choice((ON_TURN, context)), "", False, source)


def _synthesize_sentence(text: str, voice: str, speed: float, rng: np.random.Generator) -> Signal:
    sound: Signal = acoustics.synthesize_utterance(text, partial(synthesize_text, voice=voice, speed=speed), rng)
    return sound


def _get_sound(sound: Signal, _: np.random.Generator) -> Signal:
    return sound


def _crop_sound(sound: Signal, rng: np.random.Generator) -> Signal:
    """Return a faded excerpt of about one to three words, from around a loud sample of `sound`."""
    center, half_length = (
        rng.choice(np.flatnonzero(np.abs(sound) > sound.max() / 3)),
        rng.integers(RATE // 5, 3 * RATE // 5),
    )
    excerpt = sound[max(center - half_length, 0) : center + half_length]
    return np.pad(excerpt * np.hanning(len(excerpt)) ** 0.3, RATE // 4) + rng.normal(0, 1e-4, len(excerpt) + RATE // 2)


def _distort_sound(sound: Signal, rng: np.random.Generator) -> Signal:
    """Return an excerpt of `sound`, reversed and at a pitch that no speaker has."""
    return np.asarray(soxr.resample(_crop_sound(sound, rng)[::-1], RATE * rng.choice((0.6, 1.0, 1.5, 2.0)), RATE))


@cache
def _load_recordings() -> RecordingDataset:
    return RecordingDataset("tuning")
