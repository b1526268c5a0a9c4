"""Synthesized speech through the real transcriber."""

from dataclasses import replace

import numpy as np
import pytest

from scripts.simulation import acoustics
from scripts.simulation.corpus import AFTER_A_HIT, NAMES, ON_TURN
from scripts.simulation.speech import RATE, as_int16, generate_silence, get_model_directory, synthesize_speech
from voice_literature.audio.asr.parameters import ENDPOINT
from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.audio.samples import FRAME_SAMPLES
from voice_literature.errors import PlayerError
from voice_literature.nlu.intents import CardAssignment, Context, Decision, Intent
from voice_literature.rules.cards import Card, HalfSuit
from voice_literature.rules.names import DEFAULT_NAMES, assign_seat_names

ASK_INTENT = Intent("ask", player=1, card=Card.from_code("9S"))
ASK = "Jane, nine of spades."
BACKGROUND_TEXT = "The weather has been dreadful lately and nobody wants to walk the dog in the morning."


@pytest.fixture(scope="module")
def shared_transcriber():
    return Transcriber(get_model_directory())


@pytest.fixture
def transcriber(shared_transcriber):
    shared_transcriber.reset()
    shared_transcriber.listen_for(ON_TURN)
    return shared_transcriber


def synthesize_trimmed(text, voice="rms"):
    return as_int16(acoustics.trim_silence(synthesize_speech(text, voice) / 32768))


def get_accepted_intents(transcriber, *sounds):
    hearings = transcriber.feed(np.concatenate([generate_silence(0.3), *sounds, generate_silence(1.5)]))
    return [hearing.intent for hearing in hearings if hearing.decision is Decision.ACT]


def measure_latency(transcriber, sound):
    assert transcriber.feed(np.concatenate([generate_silence(0.3), sound])) == []
    return next(frames / 100 for frames in range(1, 300) if transcriber.feed(generate_silence(0.01)))


def test_a_complete_command_is_recognized_within_200_ms(transcriber):
    assert measure_latency(transcriber, synthesize_trimmed(ASK)) <= 0.2


@pytest.mark.parametrize("parts", [("Jane", "nine of spades"), ("Nine of spades", "from Jane")])
def test_four_seconds_of_silence_after_a_name_or_a_card_do_not_end_the_utterance(transcriber, parts):
    assert get_accepted_intents(
        transcriber, synthesize_trimmed(parts[0]), generate_silence(4), synthesize_trimmed(parts[1])
    ) == [ASK_INTENT]


def test_a_setting_allows_a_longer_pause_and_a_whole_command_is_no_slower(transcriber):
    transcriber.listen_for(replace(ON_TURN, longest_pause=9))
    assert get_accepted_intents(
        transcriber, synthesize_trimmed("Jane"), generate_silence(8), synthesize_trimmed("nine of spades")
    ) == [ASK_INTENT]
    assert measure_latency(transcriber, synthesize_trimmed(ASK)) <= 0.2


@pytest.mark.parametrize(
    ("start", "seconds", "end", "longest_pause"),
    [("Jane, nine of", 3, "spades", 4), ("Jane, nine", 0.9, "of spades", 4), ("Nine of spades", 5, "from Jane", 6)],
)
def test_after_a_hit_the_start_of_an_ask_is_not_completed_from_the_last_one(
    transcriber, start, seconds, end, longest_pause
):
    transcriber.listen_for(replace(AFTER_A_HIT, longest_pause=longest_pause))
    assert get_accepted_intents(
        transcriber, synthesize_trimmed(start), generate_silence(seconds), synthesize_trimmed(end)
    ) == [ASK_INTENT]


@pytest.mark.parametrize("voice", ["rms", "awb", "slt"])
def test_after_a_hit_a_rank_asks_the_same_opponent_again(transcriber, voice):
    transcriber.listen_for(AFTER_A_HIT)
    expected = Intent("ask", player=AFTER_A_HIT.last_asked, card=Card.from_code("7D"))
    assert get_accepted_intents(transcriber, synthesize_trimmed("And the seven", voice)) == [expected]


def test_a_command_after_a_false_start_and_a_long_pause_is_heard_by_itself(transcriber):
    intents = get_accepted_intents(
        transcriber, synthesize_trimmed("Victor"), generate_silence(2), synthesize_trimmed("What is the score?")
    )
    assert intents == [Intent("score")]


@pytest.mark.parametrize("marker", ["sorry", "no", "I mean"])
def test_a_move_that_breaks_off_waits_for_its_correction(transcriber, marker):
    sounds = (
        synthesize_trimmed(f"Claim low hearts {marker}"),
        generate_silence(0.8),
        synthesize_trimmed("low diamonds"),
    )
    assert get_accepted_intents(transcriber, *sounds) == [Intent("claim", half_suit=HalfSuit.LOW_DIAMONDS)]


def test_a_question_that_is_the_start_of_a_longer_one_waits_for_the_rest(transcriber):
    sounds = (synthesize_trimmed("How many cards"), generate_silence(0.4), synthesize_trimmed("does Jane have?"))
    assert get_accepted_intents(transcriber, *sounds) == [Intent("counts", player=1)]


def test_a_delayed_final_fricative_does_not_start_an_utterance(transcriber):
    ask = synthesize_trimmed("Jane, three of hearts")
    frames = ask[: len(ask) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    closure = len(frames) - 30 + frames[-30:-6].std(axis=1).argmin()
    start, end = np.split(ask, [closure * FRAME_SAMPLES])
    hearings = transcriber.feed(
        np.concatenate([generate_silence(1), start, generate_silence(0.12), end, generate_silence(2)])
    )
    assert [hearing.intent.kind for hearing in hearings] == ["ask"]


def test_stop_is_recognized_immediately_after_a_move(transcriber):
    assert get_accepted_intents(
        transcriber, synthesize_trimmed(ASK), generate_silence(0.25), synthesize_trimmed("Stop")
    ) == [ASK_INTENT, Intent("stop")]


def test_a_name_alone_ends_in_a_question_for_the_card(transcriber):
    (hearing,) = transcriber.feed(
        np.concatenate([generate_silence(0.3), synthesize_trimmed("Victor"), generate_silence(5)])
    )
    assert (hearing.intent, hearing.decision) == (Intent("ask", player=2), Decision.CONFIRM)


def test_a_correction_after_a_pause_is_a_no_with_the_new_card(transcriber):
    intents = get_accepted_intents(
        transcriber,
        synthesize_trimmed(ASK),
        generate_silence(0.5),
        synthesize_trimmed("no"),
        generate_silence(0.2),
        synthesize_trimmed("ten of spades"),
    )
    assert intents == [ASK_INTENT, Intent("no", then=Intent("ask", card=Card.from_code("10S")))]


@pytest.mark.parametrize("size", [7, 160, 1001, 10**6])
def test_the_size_of_the_blocks_changes_nothing(transcriber, size):
    sound = np.concatenate([generate_silence(0.3), synthesize_trimmed(ASK), generate_silence(0.5)])
    hearings = [item for index in range(0, len(sound), size) for item in transcriber.feed(sound[index:][:size])]
    assert [hearing.intent for hearing in hearings] == [ASK_INTENT]


def test_a_recording_with_no_silence_at_either_end_is_heard(transcriber):
    assert [hearing.intent for hearing in transcriber.feed(synthesize_trimmed(ASK)) + transcriber.flush()] == [
        ASK_INTENT
    ]


@pytest.mark.parametrize("gain", [0.01, 12])
def test_a_quiet_or_clipping_microphone_is_understood(transcriber, gain):
    assert get_accepted_intents(transcriber, as_int16(synthesize_trimmed(ASK) / 32768 * gain)) == [ASK_INTENT]


def test_steady_noise_is_not_speech_and_speech_over_it_is_noticed_at_once(transcriber):
    noise = 0.02 * acoustics.generate_fan_noise(12 * RATE, np.random.default_rng(1))
    for block in np.split(as_int16(noise[: 11 * RATE]), 550):
        assert not transcriber.feed(block) and not transcriber.speaking
    transcriber.feed(as_int16(noise[-RATE // 8 :] + synthesize_trimmed("Wait!")[: RATE // 8] / 32768))
    assert transcriber.speaking


def test_background_speech_soon_stops_being_a_possible_command_and_gets_no_reply(transcriber):
    background_audio = synthesize_trimmed(BACKGROUND_TEXT)
    transcriber.feed(np.concatenate([generate_silence(0.3), background_audio[: 3 * RATE]]))
    assert transcriber.speaking and not transcriber.is_possible_command
    (hearing,) = transcriber.feed(np.concatenate([background_audio[3 * RATE :], generate_silence(0.6)]))
    assert (hearing.intent, hearing.garbled, transcriber.speaking) == (None, False, False)


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("Could you tell me how many cards Thomas has left?", "counts"),
        ("Can I ask my own teammate for a card?", "help"),
    ],
)
def test_a_long_question_is_not_rejected_as_background_speech(transcriber, question, kind):
    assert [intent.kind for intent in get_accepted_intents(transcriber, synthesize_trimmed(question))] == [kind]


def test_continuous_speech_ends_at_the_maximum_utterance_length(transcriber):
    endless = np.tile(synthesize_trimmed(BACKGROUND_TEXT), 5)[: (ENDPOINT.max_utterance_frames + 50) * FRAME_SAMPLES]
    assert [hearing.intent for hearing in transcriber.feed(np.concatenate([generate_silence(0.3), endless]))] == [None]


def test_a_command_is_heard_over_a_quieter_radio(transcriber):
    sound = np.tile(synthesize_trimmed(BACKGROUND_TEXT, "slt"), 2) / 32768 * 0.08
    command = synthesize_trimmed(ASK) / 32768
    sound[4 * RATE :][: len(command)] += command
    assert get_accepted_intents(transcriber, as_int16(sound)) == [ASK_INTENT]


def test_a_transient_noise_is_rejected_and_not_garbled(transcriber):
    knock = as_int16(0.3 * acoustics.generate_fan_noise(RATE // 10, np.random.default_rng(2)))
    (hearing,) = transcriber.feed(np.concatenate([generate_silence(0.3), knock, generate_silence(1.5)]))
    assert (hearing.intent, hearing.garbled) == (None, False)


def test_the_context_can_change_in_mid_utterance(transcriber):
    sound = synthesize_trimmed("Victor has the four")
    transcriber.feed(np.concatenate([generate_silence(0.3), sound[: RATE // 2]]))
    transcriber.listen_for(Context(("claim", *ON_TURN.topics), NAMES, half_suit=HalfSuit.LOW_CLUBS))
    (hearing,) = transcriber.feed(np.concatenate([sound[RATE // 2 :], generate_silence(1)]))
    assert hearing.intent.placings == (CardAssignment(2, (Card.from_code("4C"),)),)


def test_a_list_of_cards_that_goes_on_after_a_pause_is_heard_as_more(transcriber):
    transcriber.listen_for(Context(("claim", *ON_TURN.topics), NAMES, half_suit=HalfSuit.LOW_CLUBS))
    first, more = get_accepted_intents(
        transcriber, synthesize_trimmed("Victor has the four"), generate_silence(0.8), synthesize_trimmed("and the six")
    )
    assert first.placings == (CardAssignment(2, (Card.from_code("4C"),)),)
    assert more == Intent("place", value="more", placings=(CardAssignment(None, (Card.from_code("6C"),)),))


def test_a_card_outside_the_deck_is_heard_as_itself(transcriber):
    assert get_accepted_intents(transcriber, synthesize_trimmed("Jane, eight of spades")) == [
        replace(ASK_INTENT, card=Card.from_code("8S"))
    ]


def test_with_a_wake_word_only_what_follows_it_counts(transcriber):
    transcriber.listen_for(replace(ON_TURN, wake_word="Computer"))
    assert get_accepted_intents(transcriber, synthesize_trimmed(ASK)) == []
    assert get_accepted_intents(
        transcriber, synthesize_trimmed("Computer"), generate_silence(4), synthesize_trimmed(ASK)
    ) == [ASK_INTENT]


def test_asleep_it_hears_only_start_listening(transcriber):
    transcriber.listen_for(replace(ON_TURN, asleep=True))
    assert (
        get_accepted_intents(
            transcriber, synthesize_trimmed(ASK), generate_silence(1), synthesize_trimmed("what is the score")
        )
        == []
    )
    assert get_accepted_intents(transcriber, synthesize_trimmed("start listening")) == [Intent("start_listening")]


def test_names_that_the_model_lacks_can_be_said_and_are_mentioned(transcriber):
    names = assign_seat_names(6, ["Senthil", "Meenakshi", "Oluwaseun", "Zoë", "李明"])
    transcriber.listen_for(replace(ON_TURN, names=names))
    for seat, name in enumerate(["Senthil", "Meenakshi", "Oluwaseun", "Zoe", "Seat five"], 1):
        assert get_accepted_intents(transcriber, synthesize_trimmed(f"{name}, nine of spades.")) == [
            replace(ASK_INTENT, player=seat)
        ], name
    warnings = [message.full for message in transcriber.check_player_names(names)]
    assert "Senthil" in warnings[0] and "seat one" in warnings[0]
    assert warnings[-1] == "The speech model lacks the name 李明. Say seat five instead."


def test_sixteen_default_names_are_told_apart(transcriber):
    names = ("You", *DEFAULT_NAMES)
    assert transcriber.check_player_names(names) == []
    transcriber.listen_for(replace(ON_TURN, names=names))
    for seat, name in enumerate(DEFAULT_NAMES, 1):
        assert get_accepted_intents(transcriber, synthesize_trimmed(f"{name}, nine of spades.")) == [
            replace(ASK_INTENT, player=seat)
        ], name


def test_an_invalid_model_directory_is_named_in_the_error(tmp_path):
    with pytest.raises(PlayerError, match="could not be loaded"):
        Transcriber(tmp_path)
    (tmp_path / "graph").mkdir()
    (tmp_path / "graph" / "HCLr.fst").write_text("damaged")
    with pytest.raises(PlayerError, match=tmp_path.name):
        Transcriber(tmp_path)


def test_a_radio_in_the_pause_after_a_name_is_left_out(transcriber):
    sound = np.tile(synthesize_trimmed(BACKGROUND_TEXT, "slt"), 3) / 32768 * 0.08
    command = (
        np.concatenate([synthesize_trimmed("Jane"), generate_silence(2), synthesize_trimmed("nine of spades")]) / 32768
    )
    sound[4 * RATE :][: len(command)] += command
    assert get_accepted_intents(transcriber, as_int16(sound)) == [ASK_INTENT]


def test_a_player_who_has_been_chatting_is_heard_at_the_same_loudness(transcriber):
    assert get_accepted_intents(
        transcriber, synthesize_trimmed(BACKGROUND_TEXT), generate_silence(0.7), synthesize_trimmed(ASK)
    ) == [ASK_INTENT]
