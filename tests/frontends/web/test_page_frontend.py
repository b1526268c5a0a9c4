"""The messages to and from a page, with a fake tab and a real game."""

import asyncio
import contextlib
import json
from contextlib import asynccontextmanager

import numpy as np
import pytest

from tests.support.matches import HANNAH, JANE, PRIYA, THOMAS, VICTOR, YOU, make_match
from tests.support.page_assertions import QUESTION_PATTERN
from voice_literature.app.session import create_session
from voice_literature.audio.samples import PLAYBACK_RATE
from voice_literature.dialogue.user_interface import SessionExit
from voice_literature.frontends.web.channel import PageChannel
from voice_literature.frontends.web.page.audio_frames import OUTPUT_RATE, decode_input_frame, encode_output_frames
from voice_literature.frontends.web.served_page import open_page_platform
from voice_literature.game.game_dialogue import GameDialogue
from voice_literature.game.runner import GameRunner
from voice_literature.rules.ruleset import Mode, Rules
from voice_literature.settings.schema import Settings

HANDS = {YOU: "10S 2H 3H 4H 5H 6H 9C 2D", JANE: "9S JS QS"}
SETTINGS = Settings(pace="step")


class FakeTab:
    id, secure_url = "tab", None

    def __init__(self, channel):
        self.frames = []
        self._channel = channel
        channel.attach_tab(self)

    def send(self, frame):
        self.frames.append(json.loads(frame))

    def close(self, reason=None):
        pass

    def send_request(self, tag, **fields):
        self._channel.deliver_frame(self, {"type": tag, **fields})

    @property
    def view(self):
        return {name: part for item in self.frames for name, part in item.get("view", {}).items()}

    @property
    def messages(self):
        line_lists = (item["lines"] for item in self.frames if item["type"] == "message")
        return [" ".join(line["text"] for line in lines) for lines in line_lists]

    async def expect_message(self, words):
        async with asyncio.timeout(30):
            while not (self.messages and words in self.messages[-1]):
                await asyncio.sleep(0.005)
        await asyncio.sleep(0.01)

    async def ask_for_card(self, code, words):
        self.send_request("asked", card=code, seat=JANE)
        await self.expect_message(f"{words}: yes")


@asynccontextmanager
async def serve_match(match, settings=SETTINGS, *, guest=False):
    """Yield the channel of seat 0."""

    async def play(dialogue):
        runner = GameRunner(match, lambda: None)
        await runner.run_with_dialogue(GameDialogue(dialogue, runner.attach_client(YOU)).run())

    channel = PageChannel()
    with open_page_platform(channel, settings, model=None, is_guest=guest) as platform:
        game_task = asyncio.create_task(play(create_session(platform, lambda *_: None).dialogue))
        yield channel
        game_task.cancel()
        with contextlib.suppress(asyncio.CancelledError, SessionExit):
            await game_task


def run_at_table(run_scenario, match=None, **options):
    async def run():
        async with serve_match(match or make_match(HANDS), **options) as channel:
            tab = FakeTab(channel)
            await tab.expect_message("Your turn")
            return await run_scenario(tab, channel)

    return asyncio.run(run())


def test_what_a_page_is_sent_does_not_depend_on_the_hidden_cards():
    async def run_scenario(tab, _):
        await tab.ask_for_card("9S", "nine of spades")
        return [item | {"id": None} for item in tab.frames]

    def collect_frames(ace, king):
        return run_at_table(run_scenario, make_match(HANDS | {ace: "AS AH AC", king: "KS KH KD"}))

    assert collect_frames(VICTOR, PRIYA) == collect_frames(HANNAH, THOMAS)


def test_hidden_counts_are_not_sent():
    async def run_scenario(tab, _):
        return [seat["count"] for seat in tab.view["table"]["seats"]]

    assert run_at_table(run_scenario, make_match(HANDS, rules=Rules(hidden_counts=True))) == [8, *[None] * 5]


@pytest.mark.parametrize("mode", Mode)
def test_a_page_that_comes_back_gets_the_last_question_and_nothing_older(mode):
    async def run_scenario(tab, channel):
        await tab.ask_for_card("9S", "nine of spades")
        await tab.ask_for_card("JS", "jack of spades")
        return json.dumps(FakeTab(channel).frames)

    asked = QUESTION_PATTERN.findall(run_at_table(run_scenario, make_match(HANDS, mode=mode)))
    assert {"".join(groups) for groups in asked} == {"jack of spades"}


def test_a_press_on_an_answer_that_is_no_longer_offered_does_nothing():
    async def run_scenario(tab, _):
        tab.send_request("claimed", half_suit=1, holders={"7H": VICTOR})
        await tab.expect_message("Claim it")
        stale = tab.view["choices"]["optionListId"]
        tab.send_request("typed", text="Thomas has the seven")
        await tab.expect_message("Thomas")
        tab.send_request("chose", option_list_id=stale, index=0)
        tab.send_request("pressed", kind="score")
        await tab.expect_message("nothing all")

    run_at_table(run_scenario, match := make_match(HANDS))
    assert match.deal.events == []


@pytest.mark.parametrize(
    "request_",
    [
        {"tag": "asked", "card": "1X"},
        {"tag": "asked", "card": "9S", "seat": 6},
        {"tag": "asked", "card": "9S", "seat": -1},
        {"tag": "claimed", "half_suit": 99, "holders": {}},
        {"tag": "typed", "text": 3},
        {"tag": "deal"},
    ],
)
def test_a_malformed_request_is_refused_and_the_table_goes_on(request_):
    async def run_scenario(tab, _):
        with pytest.raises(ValueError):
            tab.send_request(**request_)
        await tab.ask_for_card("9S", "nine of spades")

    run_at_table(run_scenario)


def test_with_no_speech_model_the_microphone_is_closed_again_with_the_reason():
    async def run_scenario(tab, _):
        tab.send_request("microphone", state="open")
        await tab.expect_message("no speech model")
        return tab.frames

    assert {"type": "close_microphone"} in run_at_table(run_scenario)


@pytest.mark.parametrize("guest", [True, False])
def test_only_a_guest_is_told_that_their_sound_goes_to_the_host(guest):
    async def run_scenario(tab, _):
        return tab.view["audio"]["privacyNotice"] or ""

    assert ("host's computer" in run_at_table(run_scenario, guest=guest)) == guest


def test_speech_reaches_the_page_complete_and_panned():
    tone = np.sin(np.arange(2 * PLAYBACK_RATE) / 20, dtype=np.float32)
    frames = list(encode_output_frames(np.outer(tone, [0.4, 0.1]), 7, is_speech=True))
    left, right = np.frombuffer(frames[0], "<f4", 2)
    assert left / right == pytest.approx(4)
    assert sum(len(frame) - 16 for frame in frames) == 2 * 2 * OUTPUT_RATE
    assert [frame[8] for frame in frames] == [0, 0, 0, 7]


@pytest.mark.parametrize("frame", [b"", b"\x80>\1\0", b"\1\0\1\0ab", b"\x80>\3\0ab", b"\x80>\2\0ab"])
def test_malformed_sound_is_refused(frame):
    with pytest.raises(ValueError):
        decode_input_frame(frame)
