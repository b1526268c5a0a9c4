"""The controller on a virtual sound card, with the real synthesizer and recognizer."""

import asyncio
from dataclasses import replace

import numpy as np

from scripts.simulation.sound_card import needs_card
from scripts.simulation.speech import get_model_directory, synthesize_speech
from tests.support.controller_harness import (
    LONG_MESSAGE,
    SHORT_MESSAGE,
    TABLE_CONTEXT,
    open_test_controller,
    run_async_test,
)
from voice_literature.dialogue.user_interface import WaitOptions
from voice_literature.frontends.terminal.screen_reader import READER_VARIABLE

pytestmark = needs_card
BACKGROUND_SPEECH = "the council met again on monday and argued about the price of bread until late evening "


@run_async_test
async def test_a_message_is_panned_to_its_seat_and_returns_when_playback_ends(card, capfd):
    with card.record_sink() as recording:
        async with open_test_controller(terminal=True) as (ui, _):
            assert ui.uses_synthesizer
            assert await ui.send_message(replace(SHORT_MESSAGE, seat_position=(1, 6)), TABLE_CONTEXT)
            end_event = recording.seconds
        assert recording.wait_for_quiet(seconds=0.3) < end_event + 0.3
    left, right = recording.get_stereo().std(axis=0)
    assert left > 3 * right
    assert capfd.readouterr() == ("Your turn.\n", "")


@run_async_test
async def test_while_a_reader_runs_what_the_voice_says_is_not_printed(card, capsys, monkeypatch):
    monkeypatch.setenv(READER_VARIABLE, "VoiceOver")
    async with open_test_controller(terminal=True, output="voice", rate=450) as (ui, _):
        assert not ui.uses_screen_reader
        await ui.send_message(SHORT_MESSAGE, TABLE_CONTEXT)
    assert capsys.readouterr().out == ""


@run_async_test
async def test_enter_stops_speech_and_then_goes_on(card, capsys):
    with card.record_sink() as recording:
        async with open_test_controller(terminal=True) as (ui, keys):
            for _ in range(2):
                speech_task = asyncio.create_task(ui.send_message(LONG_MESSAGE, TABLE_CONTEXT))
                await asyncio.to_thread(recording.wait_for_sound, recording.seconds)
                keys.write(b"\n")
                assert not await speech_task
                assert (await ui.receive_input(TABLE_CONTEXT)).intent.kind == "stop"
            keys.write(b"\n")
            assert (await ui.receive_input(TABLE_CONTEXT)).intent.kind == "go_on"
            assert await asyncio.to_thread(recording.wait_for_quiet, 0, 0.5) < 10
    assert capsys.readouterr().out == LONG_MESSAGE.full.strip() + "\n"


@run_async_test
async def test_speech_that_starts_during_a_wait_extends_it_until_it_is_recognized(card):
    command = synthesize_speech("how many cards does priya have")
    async with open_test_controller(terminal=True, model=get_model_directory()) as (ui, _):
        end_event = asyncio.Event()
        with card.start_microphone_playback(command):
            hearing = await ui.receive_input(
                TABLE_CONTEXT, WaitOptions(stop_event=end_event, is_required=False, on_input_start=end_event.set)
            )
        assert (hearing.intent.kind, hearing.intent.player) == ("counts", 3)


@run_async_test
async def test_a_radio_stalls_neither_a_message_nor_a_wait(card):
    radio = card.start_microphone_playback(np.tile(synthesize_speech(BACKGROUND_SPEECH, "slt"), 12))
    async with open_test_controller(terminal=True, model=get_model_directory(), rate=450) as (ui, _):
        for _ in range(3):
            while not await ui.send_message(SHORT_MESSAGE, TABLE_CONTEXT):
                await ui.receive_input(TABLE_CONTEXT)
            assert await ui.receive_input(TABLE_CONTEXT, WaitOptions(timeout_seconds=0.3, is_required=False)) is None
    assert radio.poll() is None
    radio.kill()
    radio.wait()


@run_async_test
async def test_with_space_to_talk_only_what_follows_space_is_heard(card):
    with card.record_sink() as recording:
        options = {"model": get_model_directory(), "listening": "space"}
        async with open_test_controller(terminal=True, **options) as (ui, keys):
            hearing = asyncio.create_task(ui.receive_input(TABLE_CONTEXT))
            await asyncio.to_thread(card.play_to_microphone, synthesize_speech("my hand"))
            await asyncio.sleep(0.5)
            assert not len(recording.get_audible_times())
            keys.write(b" ")
            await asyncio.to_thread(recording.wait_for_sound)
            with card.start_microphone_playback(synthesize_speech("what is the score")):
                assert (await hearing).intent.kind == "score"


@run_async_test
async def test_a_non_command_after_space_is_garbled_and_the_reply_is_not_interrupted(card):
    with card.record_sink() as recording:
        options = {"model": get_model_directory(), "listening": "space"}
        async with open_test_controller(terminal=True, **options) as (ui, keys):
            hearing = asyncio.create_task(ui.receive_input(TABLE_CONTEXT))
            await asyncio.to_thread(card.play_to_microphone, synthesize_speech("my hand"))
            keys.write(b" ")
            await asyncio.to_thread(recording.wait_for_sound)
            with card.start_microphone_playback(synthesize_speech("bring the garden chairs inside")):
                assert (await hearing).garbled
            assert await ui.send_message(SHORT_MESSAGE, TABLE_CONTEXT)


@run_async_test
async def test_a_name_that_the_model_lacks_is_mentioned_without_holding_up_the_start(card, capsys):
    names = ("You", "Oluwaseun", *TABLE_CONTEXT.names[2:])
    async with open_test_controller(terminal=True, model=get_model_directory(), output="text") as (ui, _):
        assert await ui.get_name_warnings(names) == []
        await ui.receive_input(TABLE_CONTEXT, WaitOptions(timeout_seconds=0, is_required=False))
        (advice,) = await ui.get_name_warnings(names)
        await ui.receive_input(TABLE_CONTEXT, WaitOptions(timeout_seconds=0, is_required=False))
    assert capsys.readouterr().out == f"{advice.full}\n"
