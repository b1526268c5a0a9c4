"""Convert an audio stream to hearings. Time is counted in samples, so files behave like live input."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from voice_literature.audio.asr.decoder import UtteranceDecoder
from voice_literature.audio.asr.early_stopping import can_become_command, is_off_topic, should_stop_decoding
from voice_literature.audio.asr.endpointing import OnsetDetector, Utterance
from voice_literature.audio.asr.engine import SpeechEngine
from voice_literature.audio.asr.parameters import DECODING, ENDPOINT
from voice_literature.audio.asr.vad import FRAMES_PER_SECOND, VoiceActivity, VoiceDetector
from voice_literature.audio.samples import FRAME_SAMPLES, Pcm
from voice_literature.dialogue.name_warnings import check_player_names
from voice_literature.nlg.messages import Message
from voice_literature.nlu.endpoint_timeouts import TIMEOUTS, get_endpoint_timeout
from voice_literature.nlu.intents import Context, Hearing
from voice_literature.nlu.scoring import ScoredResult, create_rejected_hearing


class Transcriber:
    """Not thread-safe. Every utterance that sets `speaking` produces exactly one hearing."""

    def __init__(self, model: Path | SpeechEngine) -> None:
        """`model` is the directory of a Vosk model, or an engine that has loaded one."""
        if isinstance(model, Path):
            from voice_literature.audio.asr.speech_model import get_shared_model

            model = get_shared_model(model)
        self._engine = model
        classifier = model.create_speech_classifier()
        self._decoder = UtteranceDecoder(model, has_speech_classifier=classifier is not None)
        self._detector, self._onset = VoiceDetector(classifier), OnsetDetector()
        self._remainder = np.zeros(0, np.int16)
        self._utterance: Utterance | None = None
        self._result: ScoredResult | None = None
        self._partial_text = ""
        self._is_off_topic = self._is_possible_command = self._follows_background = False
        self._failed_decode_count = 0
        self._player_level_db = -math.inf
        """The peak level of the player's last command."""
        self._context = Context()

    @property
    def speaking(self) -> bool:
        """Whether an utterance has started and its hearing is pending."""
        return self._utterance is not None

    @property
    def is_possible_command(self) -> bool:
        """Whether the current utterance can still become a command."""
        return self._is_possible_command

    def listen_for(self, context: Context) -> None:
        """Switch to `context`. An utterance in progress is decoded again from its start."""
        if context != self._context:
            self._context, self._result = context, None
            self._decoder.listen_for(context)
            self._is_possible_command = self.speaking and not self._is_off_topic

    def feed(self, samples: Pcm) -> list[Hearing]:
        """Process any number of 16 kHz mono `samples`, and return the completed hearings."""
        audio = np.concatenate((self._remainder, samples))
        aligned_length = len(audio) - len(audio) % FRAME_SAMPLES
        self._remainder = audio[aligned_length:]
        frames = audio[:aligned_length].reshape(-1, FRAME_SAMPLES)
        hearings = map(self._process_frame, frames, self._detector.analyze_frames(frames), strict=False)
        return [hearing for hearing in hearings if hearing]

    def skip_frames(self, frame_count: int) -> None:
        """Age the background speech history by `frame_count` frames that the echo gate withheld."""
        for _ in range(frame_count):
            self._onset.background.advance_frame()

    def flush(self) -> list[Hearing]:
        """End the stream, and return the hearing of any utterance in progress."""
        return [self._finalize_utterance(self._utterance)] if self._utterance else []

    def reset(self) -> None:
        """Discard all audio state, including the noise floor."""
        self._end_utterance()
        self._detector.reset()
        self._onset = OnsetDetector()
        self._remainder, self._player_level_db = self._remainder[:0], -math.inf

    def check_player_names(self, names: Sequence[str]) -> list[Message]:
        """Return warnings about `names` that are out of vocabulary or easily confused."""
        return check_player_names(names, self._engine.has_word)

    def _process_frame(self, frame: Pcm, activity: VoiceActivity) -> Hearing | None:
        self._onset.add_frame(frame, activity)
        utterance = self._utterance
        if utterance is None:
            self._detect_onset()
            return None
        self._extend_utterance(utterance, frame, activity)
        if utterance.is_masked:
            hearing = self._finalize_utterance(utterance)
            self._utterance = self._onset.start_foreground_utterance()
            self._is_possible_command, self._follows_background = True, False
            return hearing
        if utterance.is_full:
            return self._finalize_utterance(utterance)
        if not utterance.has_paused:
            self._result = None
            self._decode_incrementally(utterance)
            return None
        has_ended = utterance.silent_frames >= self._get_endpoint_timeout(utterance) * FRAMES_PER_SECOND
        return self._finalize_utterance(utterance) if has_ended else None

    def _detect_onset(self) -> None:
        self._utterance = self._onset.detect_utterance()
        self._is_possible_command = self.speaking
        if self.speaking:
            self._follows_background = self._onset.background.is_ongoing
        else:
            self._decoder.run_idle_maintenance()

    def _extend_utterance(self, utterance: Utterance, frame: Pcm, activity: VoiceActivity) -> None:
        background = self._onset.background
        # A player may get louder after the name, which is not a second speaker.
        is_command_started = self._is_possible_command and self._decoder.parser.has_entity_word(self._partial_text)
        is_command_started &= len(self._partial_text.split()) <= DECODING.max_command_start_words
        is_player_speech = is_command_started and not self._follows_background
        is_player_speech |= utterance.has_background_speech and not self._is_off_topic
        utterance.add_frame(
            frame, activity, math.inf if is_player_speech else background.level_db, background.foreground_db
        )
        is_vowel = activity.is_voiced and activity.evidence > ENDPOINT.onset_evidence
        if is_vowel and (self._is_off_topic or utterance.has_paused or not utterance.has_background_speech):
            self._onset.record_background_speech(activity.decibels)

    def _decode_incrementally(self, utterance: Utterance) -> None:
        """Decode during speech, to minimize the latency after it ends."""
        is_due = (
            utterance.frame_count >= DECODING.first_decode_frames
            and not utterance.frame_count % DECODING.decode_interval_frames
        )
        if is_due and utterance.has_voice and not self._is_off_topic:
            parser = self._decoder.parser
            self._partial_text = self._decoder.get_partial_text(utterance) or self._partial_text
            if utterance.has_background_speech:
                self._is_off_topic = (
                    parser.count_unknown_words(self._partial_text) >= DECODING.max_unknown_words_with_background
                )
                self._is_possible_command = not self._is_off_topic
            else:
                self._is_off_topic = should_stop_decoding(parser, self._partial_text)
                self._is_possible_command = not self._is_off_topic and can_become_command(parser, self._partial_text)

    def _get_endpoint_timeout(self, utterance: Utterance) -> float:
        if not utterance.has_voice:
            return 0
        if self._is_off_topic:
            return TIMEOUTS.background_speech
        is_likely_background = self._follows_background and not self._is_possible_command
        if is_likely_background and utterance.silent_frames < TIMEOUTS.background_speech * FRAMES_PER_SECOND:
            return TIMEOUTS.background_speech  # Skip decoding at short pauses.
        if self._follows_background and utterance.silent_frames < ENDPOINT.clean_pause_frames:
            return TIMEOUTS.background_speech  # Don't spend its one decode on the gap in "s-pades".
        return get_endpoint_timeout(self._get_result(utterance), self._context.longest_pause)

    def _get_result(self, utterance: Utterance) -> ScoredResult:
        if self._result is None:
            is_likely_background = self._follows_background or utterance.is_much_quieter_than(self._player_level_db)
            result = self._decoder.decode_utterance(utterance, continues_background_speech=is_likely_background)
            self._failed_decode_count += not (result.hearing.intent or result.is_prefix or result.is_address)
            self._result, self._partial_text = result, result.hearing.text
            self._is_off_topic = not result.hearing.intent and (
                is_off_topic(self._decoder.parser, self._partial_text)
                or self._failed_decode_count >= (1 if is_likely_background else DECODING.max_failed_decodes)
            )
            self._is_possible_command = bool(result.hearing.intent) or result.is_prefix
        return self._result

    def _finalize_utterance(self, utterance: Utterance) -> Hearing:
        is_aborted = self._is_off_topic or utterance.is_full or utterance.is_masked
        should_decode = utterance.has_voice and not is_aborted
        hearing = self._get_result(utterance).hearing if should_decode else create_rejected_hearing(self._partial_text)
        if hearing.intent and not hearing.doubtful:
            self._player_level_db = utterance.peak_db
        if utterance.has_background_speech:
            self._onset.background.mark_masked()
        elif hearing.intent or hearing.garbled:
            self._onset.background.discard_recent(utterance.frame_count)
        self._onset.mark_utterance_end(utterance)
        self._end_utterance()
        return hearing

    def _end_utterance(self) -> None:
        self._decoder.discard_utterance()
        self._utterance, self._result, self._partial_text = None, None, ""
        self._is_off_topic = self._is_possible_command = False
        self._failed_decode_count = 0
