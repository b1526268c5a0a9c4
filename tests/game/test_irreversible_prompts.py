"""Only a plain affirmative confirms an action that cannot be undone."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from scripts.simulation.acoustics import trim_silence
from scripts.simulation.scripted_ui import GapStep, ScriptedInterface, create_dialogue, run_until_exit
from scripts.simulation.speech import FLITE_VOICES, as_int16, generate_silence, get_model_directory, synthesize_speech
from tests.support.matches import JANE, THOMAS, YOU, make_match, run_game_script
from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.dialogue.prompts import confirm_irreversible, prompt_yes_no
from voice_literature.nlg.messages import Message
from voice_literature.nlu.intents import Decision, Hearing
from voice_literature.settings.schema import Settings

HANDS = {YOU: "2H 3H 4H 5H 6H 10S 4C JD", THOMAS: "7H", JANE: "9S"}
COMMANDS_BY_PROMPT = {"resign": ("resign",), "claim": ("claim low hearts", "Thomas"), "ask": ("Jane, nine of spades",)}
PROMPTS = (*COMMANDS_BY_PROMPT, "confirm", "confirm_at_once")
AFFIRMATIVES = (
    *("yes", "Yeah!", "y", "ok", "sure", "I'm sure", "um, yes please", "yes, that's right"),
    *("yeah, do it", "absolutely", "of course", "go ahead", "Yes, I am.", "correct, thank you"),
)
DOUBTS = (
    *("I'm not sure", "not sure", "maybe", "I guess", "I think", "I don't know", "probably"),
    *("perhaps", "not", "not yet", "no", "don't", "never", "unsure", "I doubt it", "wait", "but"),
    *("are you", "am I", "is that", "should I", "why not", "what", "hardly", "if I must", "dunno"),
)
SPOKEN_DOUBTS = ("I'm not sure", "not sure", "are you sure?", "I'm unsure", "yes, maybe")


def is_confirmed(prompt, *replies):
    """Whether `replies`, given at the named `prompt`, carry out its action."""
    if prompt in COMMANDS_BY_PROMPT:
        match = make_match(HANDS)
        script = (*COMMANDS_BY_PROMPT[prompt], *replies)
        run_game_script(match, script, alone=True, settings=Settings(confirm_moves=prompt == "ask"))
        return match.finished or bool(match.deal.events)
    ask = prompt_yes_no if prompt == "confirm" else confirm_irreversible
    return run_until_exit(ask(create_dialogue(ScriptedInterface(replies)), Message.from_text("Delete it?"))) is True


@pytest.mark.parametrize("prompt", PROMPTS)
def test_each_plain_affirmative_confirms(prompt):
    assert [reply for reply in AFFIRMATIVES if not is_confirmed(prompt, reply)] == []


@pytest.mark.parametrize("reply", ["claim it", "yes, claim it"])
def test_an_affirmative_may_name_the_claim(reply):
    assert is_confirmed("claim", reply)


@st.composite
def doubtful_replies(draw):
    affirmative, doubt = draw(st.sampled_from(AFFIRMATIVES)), draw(st.sampled_from(DOUBTS))
    separator = draw(st.sampled_from((" ", ", ", "... ")))
    forms = (doubt, doubt + separator + affirmative, affirmative + separator + doubt)
    return draw(st.sampled_from((*forms, affirmative + "?")))


@settings(max_examples=300)
@given(st.sampled_from(PROMPTS), doubtful_replies())
@example("resign", "I'm not sure")
@example("claim", "I'm not sure")
@example("claim", "claim it?")
@example("claim", "no, that's right")
@example("claim", "yes, Victor has the seven")
@example("resign", "okay, what's the score")
def test_a_negation_a_doubt_or_a_question_never_confirms(prompt, reply):
    assert not is_confirmed(prompt, reply)
    assert not is_confirmed(prompt, reply, reply)


def test_a_misspelt_yes_needs_a_plain_one():
    assert not is_confirmed("resign", "yse", "yse")
    assert is_confirmed("resign", "yse", "yes")


def test_a_doubt_withdraws_an_ask_that_is_being_read_back():
    match = make_match(HANDS)
    script = ("Jane, nine of spades", GapStep("I'm not sure"))
    run_game_script(match, script, alone=True, spoken=True)
    assert not match.deal.events


@pytest.fixture(scope="module")
def transcriber():
    return Transcriber(get_model_directory())


def make_spoken_step(transcriber, *sounds):
    """A script step that decodes `sounds` in the context of the open prompt."""

    def transcribe(ui):
        transcriber.reset()
        transcriber.listen_for(ui.context)
        hearings = transcriber.feed(np.concatenate([generate_silence(0.4), *sounds, generate_silence(1.5)]))
        commands = (hearing for hearing in hearings if hearing.intent)
        return next(commands, Hearing("", None, Decision.REJECT))

    return transcribe


@pytest.mark.parametrize("prompt", ["resign", "claim"])
@pytest.mark.parametrize("voice", FLITE_VOICES[:2])
def test_in_synthesised_speech_only_an_affirmative_confirms(transcriber, prompt, voice):
    def is_confirmed_by_speech(text):
        step = make_spoken_step(transcriber, synthesize_speech(text, voice))
        return is_confirmed(prompt, step, step)

    assert list(filter(is_confirmed_by_speech, SPOKEN_DOUBTS)) == []
    assert is_confirmed_by_speech("yes")


def test_a_pause_does_not_separate_an_affirmative_from_its_negation(transcriber):
    start, end = (as_int16(trim_silence(synthesize_speech(text) / 32768)) for text in ("do not", "do it"))
    assert not is_confirmed("resign", make_spoken_step(transcriber, start, generate_silence(0.7), end))
