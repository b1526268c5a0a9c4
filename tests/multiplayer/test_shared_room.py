"""Several phones in one room, each with the real recognizer and voice, and all fed the same audio."""

import asyncio
import contextlib
import struct

import numpy as np

from scripts.simulation.speech import RATE, generate_silence, get_model_directory, synthesize_speech
from tests.support.http_browser import HttpBrowser
from tests.support.loopback import open_table, run_with_timeout, wait_until
from tests.support.matches import iter_random_match, make_match, to_card
from voice_literature.dialogue import barge_in
from voice_literature.game.public_announcements import format_public_event
from voice_literature.multiplayer.lobby import commands
from voice_literature.multiplayer.lobby.presence import PresenceTrigger
from voice_literature.multiplayer.lobby.shared_room import FLOOR_RETRY_SECONDS, FLOOR_TIMEOUT, Floor
from voice_literature.rules.moves import Ask
from voice_literature.rules.ruleset import Rules

HANDS = {0: "2H 9S", 1: "3H 10S", 2: "4H", 3: "5H"}
FRAME_SAMPLES = RATE // 10


@contextlib.asynccontextmanager
async def open_room(*names, first, model=None):
    """The host's device announces, and each of `names` has a phone with its voice on."""
    async with contextlib.AsyncExitStack() as stack, open_table(players=4, model=model) as table:
        tabs = []
        for name in names:
            tabs.append(tab := await (await stack.enter_async_context(HttpBrowser())).join_table(table.link, name))
            await tab.type_line("set rate 700", "700")
            await tab.type_line("set gap 0", "Gap")
        table.execute_command(commands.SetSharedRoom(is_shared=True))
        for tab in tabs:
            await tab.expect_message("Omar's device announces the moves.")
            await tab.send_request("speaker", ready=True)
            await tab.send_request("voice", on=True)
        await table.start(make_match(HANDS, players=4, first=first))
        await wait_until(lambda: all(tab.view.get("hand") for tab in tabs))
        yield table, tabs


async def speak_in_room(tabs, words):
    """Every microphone gets the same samples, in real time."""
    pcm = np.concatenate((generate_silence(0.3), synthesize_speech(words), generate_silence(1.5)))
    for start in range(0, len(pcm), FRAME_SAMPLES):
        for tab in tabs:
            await tab.send(struct.pack("<HH", RATE, 1) + pcm[start : start + FRAME_SAMPLES].astype("<i2").tobytes())
        await asyncio.sleep(FRAME_SAMPLES / RATE)


def list_entries(tab, text):
    """Return whether each message that contains `text` went to the live region."""
    messages = (frame for frame in tab.frames if frame["type"] == "message")
    return [frame["live"] for frame in messages if any(text in line["text"] for line in frame["lines"])]


def count_audio_frames(tab):
    """Count frames of speech. `HttpTab` keeps each binary frame's speech flag."""
    return sum(frame.get("is_speech", False) for frame in tab.frames)


@run_with_timeout
async def test_one_utterance_acts_only_on_the_seat_that_holds_the_floor(monkeypatch):
    monkeypatch.setattr(barge_in, "PUSH_TO_SPEAK_TIMEOUT", 25.0)  # A slow machine may still be loading the models.
    async with open_room("Asha", "Bob", "Carlos", first=1, model=get_model_directory()) as (table, tabs):
        asha, bob, carlos = tabs
        for tab in tabs:
            await tab.send_request("microphone", state="open")
            await tab.send_request("hands_free", on=True)
            await wait_until(lambda tab=tab: tab.view["audio"]["listening"] == "space")
            await tab.type_line("go on")
        await wait_until(lambda: all(table.runner.seat_clients[seat].acknowledged_number for seat in (1, 2, 3)))
        events, ask = table.state.match.deal.events, "ask Omar for the two of hearts"
        table.host_seat.send_ready(1)
        await speak_in_room(tabs, ask)

        await bob.send_request("talk")
        await wait_until(lambda: table.runner.seat_clients[2].is_busy)
        await asha.send_request("talk")
        await asha.expect_message("Someone else is speaking.")
        await speak_in_room(tabs, ask)
        await bob.expect_message("so you can't ask now")
        await wait_until(lambda: table.runner.seat_clients[2].acknowledged_number)
        assert not events

        await asha.send_request("talk")
        await wait_until(lambda: table.runner.seat_clients[1].is_busy)
        await speak_in_room(tabs, ask)
        await carlos.expect_message("Asha asks Omar for the two of hearts: yes.")
        assert [event.ask for event in events] == [Ask(1, to_card("2H"), 0)]
        assert [len(list_entries(tab, "can't ask now")) for tab in tabs] == [0, 1, 0]


@run_with_timeout
async def test_one_device_speaks_a_move_and_cards_are_spoken_only_through_earphones():
    async with open_room("Asha", "Bob", "Carlos", first=0) as (table, tabs):
        asha, bob, carlos = tabs
        assert [count_audio_frames(tab) for tab in tabs] == [0, 0, 0]
        assert list_entries(asha, "Low hearts: three") == [True]

        await carlos.type_line("announce here", "This device announces the moves aloud.")
        await wait_until(lambda: count_audio_frames(carlos))
        table.host_seat.submit_move(Ask(0, to_card("4H"), 1), 1)
        for tab in tabs:
            await tab.expect_message("Omar asks Asha for the four of hearts: no.")
            assert list_entries(tab, "Omar asks") == [False]
        await carlos.type_line("my hand", "Low hearts: five")
        assert list_entries(carlos, "Low hearts: five")[-1] is True
        assert [count_audio_frames(tab) for tab in (asha, bob)] == [0, 0]

        await bob.type_line("headphones on")
        await bob.type_line("my hand", "Low hearts: four")
        assert list_entries(bob, "Low hearts: four")[-1] is False
        await wait_until(lambda: count_audio_frames(bob))

        await carlos.type_line("let a bot play for me")
        await wait_until(lambda: table.host.roster.announcer_seat == 0)


@run_with_timeout
async def test_news_waits_for_an_open_microphone_that_would_take_its_advice_for_a_command():
    async with open_room("Asha", "Bob", first=0) as (table, (asha, bob)):
        await asha.type_line("announce here", "This device announces the moves aloud.")
        await wait_until(lambda: not table.execute_command(commands.AcquireFloor(is_playback=False)))
        table.state.handle_trigger(2, PresenceTrigger.IDLE_TIMEOUT)
        table.apply_settings(table.state.settings)
        await bob.expect_message("The table is waiting for you.")
        await asyncio.sleep(2 * FLOOR_RETRY_SECONDS)
        assert not list_entries(asha, "let a bot play for Bob")
        table.execute_command(commands.ReleaseFloor(is_playback=False))
        await asha.expect_message("let a bot play for Bob")


def test_a_public_announcement_is_the_same_from_every_seat():
    for match, event in iter_random_match(Rules(announce_last_card=True, after_claim="team-chooses"), 6, 3):
        match.names = ("Omar", *match.names[1:])
        if event:
            [message] = {format_public_event(event, match.get_snapshot(seat)) for seat in range(6)}
            assert "you" not in message.full.lower()


def test_an_announcement_and_another_microphone_never_overlap_and_a_lost_holder_times_out():
    floor = Floor()
    assert floor.try_acquire(1, 0, is_playback=True)
    assert not floor.try_acquire(2, 1, is_playback=False)
    floor.release(1, is_playback=True)
    assert floor.try_acquire(2, 2, is_playback=False)
    assert not floor.try_acquire(3, 3, is_playback=False)
    assert not floor.try_acquire(1, 3, is_playback=True)
    assert floor.try_acquire(3, 3 + FLOOR_TIMEOUT, is_playback=False)
