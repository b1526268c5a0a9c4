"""Missing, lost and silent audio devices."""

import asyncio
import sys

import numpy as np
import psutil
import pytest

from scripts.simulation.sound_card import needs_card, wait_until
from scripts.simulation.speech import get_model_directory
from tests.support.controller_harness import (
    SHORT_MESSAGE,
    TABLE_CONTEXT,
    open_test_controller,
    recognize_spoken,
    run_async_test,
)
from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.audio.devices import portaudio
from voice_literature.dialogue.user_interface import SessionExit, WaitOptions
from voice_literature.nlg.messages import format_device_error, format_sentence
from voice_literature.settings.schema import Settings

pytestmark = needs_card
SHORT_WAIT = WaitOptions(timeout_seconds=0.05, is_required=False)


@pytest.fixture(autouse=True)
def short_timeouts(monkeypatch):
    monkeypatch.setattr("voice_literature.audio.devices.portaudio.STALL_TIMEOUT_SECONDS", 0.7)
    monkeypatch.setattr("voice_literature.audio.devices.device_manager.RETRY_SECONDS", 0.3)
    monkeypatch.setattr("voice_literature.audio.tts.speech_output.RETRY_SECONDS", 0.1)


@pytest.fixture
def short_silence_timeout(monkeypatch):
    monkeypatch.setattr("voice_literature.dialogue.controller.SILENCE_TIMEOUT_SECONDS", 0.2)


async def wait_for_output(capfd, text):
    """Return all the output up to `text`."""
    output = ""
    while text not in output:
        await asyncio.sleep(0.02)
        out, err = capfd.readouterr()
        assert err == ""
        output += out
    return output


@run_async_test
async def test_without_portaudio_the_game_says_so_once_and_plays_on_in_text(monkeypatch, capfd):
    monkeypatch.setitem(sys.modules, "sounddevice", None)
    async with open_test_controller(terminal=False, model=get_model_directory()) as (ui, keys):
        assert not (ui.is_realtime or ui.can_hear or ui.uses_synthesizer)
        assert await ui.send_message(SHORT_MESSAGE, TABLE_CONTEXT)
        keys.write(b"score\n")
        assert (await ui.receive_input(TABLE_CONTEXT)).intent.kind == "score"
    assert capfd.readouterr().out.splitlines() == [format_device_error("portaudio").full, SHORT_MESSAGE.full]


@run_async_test
async def test_missing_devices_are_named_and_pause_nothing(card, capfd):
    card.disconnect_devices()
    portaudio.refresh_devices()
    async with open_test_controller(terminal=True, model=get_model_directory()) as (ui, _):
        assert await ui.send_message(SHORT_MESSAGE, TABLE_CONTEXT)
        assert await ui.receive_input(TABLE_CONTEXT, SHORT_WAIT) is None
    expected = [
        format_device_error("microphone.missing").full,
        format_device_error("speaker.missing").full,
        SHORT_MESSAGE.full,
    ]
    assert capfd.readouterr() == ("\n".join(expected) + "\n", "")


@run_async_test
async def test_unplugging_pauses_play_until_the_devices_are_back(card, capfd):
    async with open_test_controller(terminal=True, model=get_model_directory(), rate=450) as (ui, _):
        card.disconnect_devices()
        speech_task = asyncio.create_task(ui.send_message(SHORT_MESSAGE, TABLE_CONTEXT))
        await wait_for_output(capfd, format_sentence("devices.speaker.lost").full)
        await asyncio.sleep(0.5)
        assert not speech_task.done()
        await asyncio.to_thread(card.connect_devices)
        assert await speech_task
        await wait_for_output(capfd, format_sentence("devices.speaker.back").full)
        await asyncio.to_thread(wait_until, lambda: ui.can_hear)
        assert (await recognize_spoken(ui, card, "my hand")).kind == "hand"


@run_async_test
async def test_a_lost_microphone_holds_a_wait_until_the_player_presses_enter(card, capfd):
    async with open_test_controller(terminal=True, model=get_model_directory(), output="text") as (ui, keys):
        card.disconnect_devices()
        end_event = asyncio.Event()
        hearing = asyncio.create_task(
            ui.receive_input(TABLE_CONTEXT, WaitOptions(stop_event=end_event, is_required=False))
        )
        await wait_for_output(capfd, format_sentence("devices.microphone.lost").full)
        end_event.set()
        await asyncio.sleep(0.3)
        keys.write(b"\n")
        assert (await hearing).intent.kind == "go_on"
        assert await ui.receive_input(TABLE_CONTEXT, SHORT_WAIT) is None


@run_async_test
async def test_a_voice_that_will_not_restart_pauses_play_until_it_does(card, capfd, monkeypatch):
    async with open_test_controller(terminal=True, rate=450) as (ui, _):
        with monkeypatch.context() as broken:
            broken.setenv("PYTHONHOME", "/nowhere")
            for child in psutil.Process().children():
                if any(word.endswith("pyttsx3_worker") for word in child.cmdline()):
                    child.kill()
            speech_task = asyncio.create_task(ui.send_message(SHORT_MESSAGE, TABLE_CONTEXT))
            await wait_for_output(capfd, format_sentence("devices.voice.lost").full)
            assert not speech_task.done()
        assert await speech_task
        await wait_for_output(capfd, format_sentence("devices.voice.back").full)


@pytest.mark.usefixtures("short_silence_timeout")
@run_async_test
async def test_a_silent_microphone_is_reported_once_and_works_when_its_signal_returns(card, capfd):
    async with open_test_controller(terminal=True, model=get_model_directory(), output="text") as (ui, _):
        hearing = asyncio.create_task(ui.receive_input(TABLE_CONTEXT))
        await wait_for_output(capfd, format_device_error("microphone.silent").full)
        await asyncio.sleep(0.4)
        hearing.cancel()
        assert capfd.readouterr().out == ""
        assert (await recognize_spoken(ui, card, "my hand")).kind == "hand"


@pytest.mark.usefixtures("short_silence_timeout")
@run_async_test
async def test_a_silent_microphone_pauses_play_until_it_has_a_signal(card, capfd):
    async with open_test_controller(terminal=True, model=get_model_directory(), output="text") as (ui, _):
        end_event = asyncio.Event()
        hearing = asyncio.create_task(
            ui.receive_input(TABLE_CONTEXT, WaitOptions(stop_event=end_event, timeout_seconds=60, is_required=False))
        )
        await wait_for_output(capfd, format_sentence("devices.paused_by_silence").full)
        end_event.set()
        await asyncio.sleep(0.3)
        assert not hearing.done()
        await asyncio.to_thread(card.play_to_microphone, np.random.default_rng(0).normal(0, 2, 8000))
        assert await hearing is None
        assert capfd.readouterr().out == ""


@pytest.mark.usefixtures("short_silence_timeout")
@run_async_test
async def test_a_player_who_goes_on_with_a_silent_microphone_is_not_paused_again(card, capfd):
    async with open_test_controller(terminal=True, model=get_model_directory(), output="text") as (ui, keys):
        hearing = asyncio.create_task(
            ui.receive_input(TABLE_CONTEXT, WaitOptions(timeout_seconds=60, is_required=False))
        )
        await wait_for_output(capfd, format_sentence("devices.paused_by_silence").full)
        keys.write(b"\n")
        assert (await hearing).intent.kind == "go_on"
        assert await ui.receive_input(TABLE_CONTEXT, WaitOptions(timeout_seconds=0.5, is_required=False)) is None


@run_async_test
async def test_a_speaker_is_chosen_by_name_and_an_unknown_name_is_mentioned(card, capfd):
    with card.record_sink("mouth") as headset, card.record_sink() as default:
        async with open_test_controller(terminal=True, speaker="HEADS", rate=450) as (ui, _):
            assert "headset" in ui.list_installed("speaker")
            await ui.send_message(SHORT_MESSAGE, TABLE_CONTEXT)
            await asyncio.to_thread(headset.wait_for_sound)
            assert not len(default.get_audible_times())
            ui.apply_settings(Settings(speaker="gramophone", rate=450))
            await ui.send_message(SHORT_MESSAGE, TABLE_CONTEXT)
            await asyncio.to_thread(default.wait_for_sound)
    assert format_sentence("devices.speaker.unknown", name="gramophone").full in capfd.readouterr().out


@run_async_test
async def test_a_broken_model_is_mentioned_and_typing_goes_on(card, capfd, tmp_path):
    async with open_test_controller(terminal=False, model=tmp_path, output="text") as (ui, keys):
        hearing = asyncio.create_task(ui.receive_input(TABLE_CONTEXT))
        await wait_for_output(capfd, "model")
        assert not ui.can_hear
        keys.write(b"score\n")
        assert (await hearing).intent.kind == "score"
        keys.close()
        with pytest.raises(SessionExit):
            await ui.receive_input(TABLE_CONTEXT)


@run_async_test
async def test_a_recognizer_that_fails_is_replaced(card, capfd, monkeypatch):
    feed = Transcriber.feed

    def raise_once(*_):
        monkeypatch.setattr(Transcriber, "feed", feed)
        raise RuntimeError("Failed to process waveform")

    monkeypatch.setattr(Transcriber, "feed", raise_once)
    async with open_test_controller(terminal=True, model=get_model_directory(), output="text") as (ui, _):
        hearing = asyncio.create_task(
            ui.receive_input(TABLE_CONTEXT, WaitOptions(timeout_seconds=60, is_required=False))
        )
        await wait_for_output(capfd, format_sentence("devices.hearing_restarted").full)
        hearing.cancel()
        assert (await recognize_spoken(ui, card, "my hand")).kind == "hand"
