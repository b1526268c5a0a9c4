"""Decode an utterance and score its hypotheses."""

from functools import lru_cache

from voice_literature.audio.asr.endpointing import Utterance
from voice_literature.audio.asr.engine import SpeechEngine
from voice_literature.audio.asr.parameters import DECODING, ENDPOINT
from voice_literature.audio.asr.recognizer import VoskRecognizer
from voice_literature.audio.asr.word_filter import ForegroundWordFilter
from voice_literature.nlu.hypotheses import AcousticEvidence, Hypothesis, RecognizedWord
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context
from voice_literature.nlu.language_model import UNKNOWN_TOKEN, LanguageModel
from voice_literature.nlu.lattice import LatticeParser
from voice_literature.nlu.pronunciation import build_spoken_aliases, to_model_vocabulary
from voice_literature.nlu.scoring import ScoredResult, score_hypotheses


class UtteranceDecoder:
    def __init__(self, engine: SpeechEngine, *, has_speech_classifier: bool) -> None:
        self._has_speech_classifier = has_speech_classifier
        self._engine = engine
        self._get_recognizer = lru_cache(DECODING.grammar_cache_size)(self._create_recognizer)
        self._set_context(Context())

    def listen_for(self, context: Context) -> None:
        self.discard_utterance()
        self._set_context(context)

    def discard_utterance(self) -> None:
        self._recognizer.discard_utterance()

    def run_idle_maintenance(self) -> None:
        """Rebuild the recognizer if it is stale. Call only between utterances."""
        self._recognizer.rebuild_if_stale()

    def get_partial_text(self, utterance: Utterance) -> str:
        self._recognizer.decode_new_samples(utterance.get_partial_audio())
        return self._recognizer.get_partial_text()

    def decode_utterance(self, utterance: Utterance, *, continues_background_speech: bool) -> ScoredResult:
        """Decode and score `utterance`. If it is no command, score its part after the last long pause."""
        hypotheses = self._recognizer.finish_utterance(utterance.get_final_audio())
        levels = utterance.compute_frame_levels()
        min_db = max(utterance.peak_db - ENDPOINT.loud_range_db, utterance.min_speech_db)
        evidence = AcousticEvidence(
            utterance.snr_db,
            frozenset(frame for frame, level in enumerate(levels) if level > min_db),
            utterance.speech_probability if self._has_speech_classifier else None,
            has_background_speech=utterance.has_background_speech,
            continues_background_speech=continues_background_speech,
            has_alternatives=self._recognizer.has_alternatives,
        )
        if utterance.has_background_speech:
            bigram_cost = self.parser.language_model.compute_grammar_cost
            word_filter = ForegroundWordFilter(levels, utterance.background_db, bigram_cost)
            hypotheses = [word_filter.select_player_words(hypothesis) for hypothesis in hypotheses]
        result = score_hypotheses(self.parser, hypotheses, evidence)
        if utterance.resumed_at and result.hearing.intent is None:
            return self._score_without_false_start(hypotheses, evidence, utterance.resumed_at) or result
        return result

    def _score_without_false_start(
        self, hypotheses: list[Hypothesis], evidence: AcousticEvidence, start_frame: int
    ) -> ScoredResult | None:
        """Return the result of the words from `start_frame`, or None if they are no self-contained command."""
        loud_frames = frozenset(frame for frame in evidence.loud_frames if frame >= start_frame)
        result = score_hypotheses(
            self.parser,
            [item.replace_words(word for word in item.words if word.start_frame >= start_frame) for item in hypotheses],
            evidence._replace(loud_frames=loud_frames, has_false_start=True),
        )
        intent = result.hearing.intent
        # The words before the pause may negate a yes, as in "do not... do it".
        return result if intent and not intent.is_player_implied and intent.kind != IntentKind.YES else None

    def _set_context(self, context: Context) -> None:
        self.parser = create_lattice_parser(context, self._engine)
        self._recognizer = self._get_recognizer(self.parser.language_model)

    def _create_recognizer(self, language_model: LanguageModel) -> VoskRecognizer:
        # Warm up the parser's lazily built tables, which would delay the first response.
        score_hypotheses(self.parser, [Hypothesis(2 * (RecognizedWord(UNKNOWN_TOKEN, 0, 0),), 0.0)], AcousticEvidence())
        return VoskRecognizer(self._engine, language_model.build_recognizer_phrases())


def create_lattice_parser(context: Context, engine: SpeechEngine) -> LatticeParser:
    """Return a parser for `context`, with its names and wake word spelled in the vocabulary of `engine`."""
    player_aliases = build_spoken_aliases(context.names, engine.has_word)
    return LatticeParser(context, player_aliases, to_model_vocabulary(context.wake_word, engine.has_word))
