"""Generate the audio trials for each row of the hearing benchmark."""

import random
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from scripts.benchmarks.hearing_voices import VOICES, synthesize_cases, synthesize_text
from scripts.simulation import acoustics, corpus
from scripts.simulation.corpus import AFTER_A_HIT, DECK, NAMES, ON_TURN, CorpusCase
from scripts.simulation.recordings import RecordingDataset
from scripts.simulation.speech import Signal, as_int16
from voice_literature.audio.samples import Pcm
from voice_literature.menus.main_menu import MENU_TOPICS
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import CardAssignment, Context, Intent
from voice_literature.rules.cards import HalfSuit

KITCHEN_SNR_DB, TALKER_SNR_DB = 10, 15
PAUSE_SECONDS = 1.8
PAUSED_COMMANDS = (
    "{player}, | {card}.",
    "{card}, | from {player}.",
    "Computer, | {player}, {card}.",
    "I declare the | {half_suit}.",
    "{player}, do you have the | {card}?",
    "Ask {player} for | the {card}.",
    "{player}, the {rank} of | {suit}.",
    "I want to claim | {half_suit}.",
    "How many cards does | {player} have?",
)
CUT_COMMANDS = ("I declare the", "I claim the", "I want to claim the", "{player}, do you have the", "Ask {player} for")
WHISPER_GAIN, WHISPER_SNR_DB = 0.2, 25
ANSWERS = {"yes": IntentKind.YES, "no": IntentKind.NO, "stop": IntentKind.STOP, "go": IntentKind.GO_ON}
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
COUNT_DRILL_CONTEXT = Context(("answer_count", "drill", "settings", "always"), NAMES)
MENU_CONTEXT = Context(MENU_TOPICS)


class AudioTrial(NamedTuple):
    case: CorpusCase
    sound: Pcm
    voice: str = "a person"


class TrialGenerator:
    """`part` is "tuning" or "test". The two share no voice, background speech or noise segment.

    `count` limits the trials of each row.
    """

    def __init__(self, part: str, count: int, voices: Sequence[str] = ()) -> None:
        self._part, self._count = part, count
        self._voices = voices or VOICES[part]
        self._recordings = RecordingDataset(part)

    def generate_quiet_trials(self) -> Iterator[AudioTrial]:
        return self._generate_command_trials(partial(acoustics.simulate_recording, condition="quiet"))

    def generate_fan_trials(self) -> Iterator[AudioTrial]:
        return self._generate_command_trials(partial(acoustics.simulate_recording, condition="fan"))

    def generate_kitchen_trials(self) -> Iterator[AudioTrial]:
        kitchen = self._recordings.kitchen
        return self._generate_command_trials(
            lambda speech, rng: acoustics.mix_with_background(speech, kitchen, KITCHEN_SNR_DB, rng)
        )

    def generate_talker_trials(self) -> Iterator[AudioTrial]:
        talker = self._recordings.background_speech
        return self._generate_command_trials(
            lambda speech, rng: acoustics.mix_with_background(speech, talker, TALKER_SNR_DB, rng)
        )

    def generate_whisper_trials(self) -> Iterator[AudioTrial]:
        def record_whisper(speech: Signal, rng: np.random.Generator) -> Pcm:
            whisper = WHISPER_GAIN * acoustics.convert_to_whisper(speech, rng)
            return acoustics.simulate_recording(whisper, rng, "quiet", snr_db=WHISPER_SNR_DB)

        return self._generate_command_trials(record_whisper, max_count=100)

    def generate_pause_trials(self) -> Iterator[AudioTrial]:
        """Yield `PAUSED_COMMANDS` in turn, with `PAUSE_SECONDS` of silence at the bar."""
        draw, rng = random.Random(self._part), np.random.default_rng(0)
        for index in range(min(self._count, 4 * len(PAUSED_COMMANDS))):
            case = _create_paused_case(PAUSED_COMMANDS[index % len(PAUSED_COMMANDS)], draw)
            voice = self._voices[(index + index // len(PAUSED_COMMANDS)) % len(self._voices)]
            synthesize = partial(synthesize_text, voice=voice, speed=1.0)
            speech = acoustics.synthesize_utterance(case.text, synthesize, rng, PAUSE_SECONDS)
            yield AudioTrial(case, acoustics.simulate_recording(speech, rng, "quiet"), voice)

    def generate_cut_trials(self) -> Iterator[AudioTrial]:
        """Yield `CUT_COMMANDS` in turn, each followed by silence."""
        texts = islice(cycle(CUT_COMMANDS), min(self._count, 6 * len(CUT_COMMANDS)))
        players = cycle(NAMES[1::2])
        return self._generate_non_command_trials(
            CorpusCase("turn", text.format(player=next(players)), ON_TURN, None) for text in texts
        )

    def generate_near_misses_trials(self) -> Iterator[AudioTrial]:
        cases = corpus.load_off_topic_cases(self._part)
        return self._generate_non_command_trials(cases[:: -(-len(cases) // self._count)])

    def generate_reports_trials(self) -> Iterator[AudioTrial]:
        return self._generate_non_command_trials(corpus.generate_reports(min(self._count, 120), self._part))

    def generate_learners_trials(self, context: Context = ON_TURN) -> Iterator[AudioTrial]:
        return self._generate_recorded_trials([sound for _, sound in self._recordings.learners], context)

    def generate_menu_learners_trials(self) -> Iterator[AudioTrial]:
        return self.generate_learners_trials(MENU_CONTEXT)

    def generate_drill_learners_trials(self) -> Iterator[AudioTrial]:
        return self.generate_learners_trials(COUNT_DRILL_CONTEXT)

    def generate_household_trials(self) -> Iterator[AudioTrial]:
        return self._generate_recorded_trials(self._recordings.household, ON_TURN)

    def generate_real_speech_trials(self) -> Iterator[AudioTrial]:
        return self._generate_recorded_trials([*self._recordings.readings, *self._recordings.orders], ON_TURN)

    def generate_answers_trials(self) -> Iterator[AudioTrial]:
        return self._generate_word_trials(ANSWERS)

    def generate_other_words_trials(self) -> Iterator[AudioTrial]:
        for word, sound in self._sample_recorded_words(lambda word: word not in (*ANSWERS, *NUMBERS)):
            yield AudioTrial(CorpusCase("turn", word, ON_TURN, None), sound)

    def generate_numbers_trials(self) -> Iterator[AudioTrial]:
        return self._generate_word_trials(NUMBERS)

    def _generate_recorded_trials(self, sounds: Sequence[Signal], context: Context) -> Iterator[AudioTrial]:
        for index, sound in enumerate(sounds[: self._count]):
            yield AudioTrial(CorpusCase("turn", f"recording {index}", context, None), normalize_peak(sound))

    def _generate_word_trials(self, words: Collection[str]) -> Iterator[AudioTrial]:
        recorded = self._sample_recorded_words(words.__contains__)
        for case in iter_single_word_cases():
            yield from (AudioTrial(case, sound) for word, sound in recorded if word == case.text)

    def _generate_command_trials(
        self, record: Callable[[Signal, np.random.Generator], Pcm], max_count: int | None = None
    ) -> Iterator[AudioTrial]:
        cases = corpus.generate_commands(self._count, self._part)[:max_count]
        for case, voice, speech, rng in synthesize_cases(mix_after_hit_contexts(cases), self._voices):
            yield AudioTrial(case, record(speech, rng), voice)

    def _generate_non_command_trials(self, cases: Iterable[CorpusCase]) -> Iterator[AudioTrial]:
        """Alternate between the quiet and fan conditions."""
        utterances = synthesize_cases(mix_after_hit_contexts(cases), self._voices)
        for index, (case, voice, speech, rng) in enumerate(utterances):
            condition = ("quiet", "fan")[index % 2]
            yield AudioTrial(case, acoustics.simulate_recording(speech, rng, condition), voice)

    def _sample_recorded_words(self, predicate: Callable[[str], bool]) -> list[tuple[str, Pcm]]:
        words = self._recordings.load_words(predicate)
        sampled = random.Random(0).sample(words, min(len(words), 2 * self._count))
        return [(word, normalize_peak(sound)) for word, _, sound in sampled]


def iter_single_word_cases() -> Iterator[CorpusCase]:
    """Yield the one-word answers, and each number as a drill count and as a card in a claim."""
    for word, kind in ANSWERS.items():
        yield CorpusCase("turn", word, ON_TURN, Intent(kind))
    for number, word in enumerate(NUMBERS, 1):
        yield CorpusCase("drill", word, COUNT_DRILL_CONTEXT, Intent(IntentKind.NAMED, number=number))
    for half_suit in (HalfSuit.LOW_HEARTS, HalfSuit.HIGH_HEARTS):
        for card in DECK.half_suits[half_suit]:
            expected = Intent(IntentKind.PLACE, placings=(CardAssignment(None, (card,)),))
            yield CorpusCase("claim", card.rank.name.lower(), corpus.create_context("claim", half_suit), expected)


def mix_after_hit_contexts(cases: Iterable[CorpusCase]) -> list[CorpusCase]:
    """Put half the turn cases after a hit, where a partial ask is complete and errors are likelier."""
    return [
        replace(case, context=AFTER_A_HIT) if case.scenario == "turn" and index % 4 > 1 else case
        for index, case in enumerate(cases)
    ]


def normalize_peak(sound: Signal) -> Pcm:
    """Normalize `sound` as the `hear` command does a file."""
    return as_int16(0.9 * sound / np.abs(sound).max())


def _create_paused_case(template: str, rng: random.Random) -> CorpusCase:
    player, card = rng.randrange(1, len(NAMES)), rng.choice(DECK.cards)
    half_suit, rank, suit = DECK.half_suit_by_card[card], card.rank.name.lower(), card.suit.name.lower()
    text = template.format(
        player=NAMES[player], card=f"{rank} of {suit}", rank=rank, suit=suit, half_suit=half_suit.code
    )
    if "{half_suit}" in template:
        intent = Intent(IntentKind.CLAIM, half_suit=half_suit)
    elif template.startswith("How many"):
        intent = Intent(IntentKind.COUNTS, player=player)
    else:
        intent = Intent(IntentKind.ASK, player=player, card=card)
    return CorpusCase("turn", text, replace(ON_TURN, wake_word="Computer" * text.startswith("Computer")), intent)
