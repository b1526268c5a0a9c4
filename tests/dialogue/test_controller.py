"""The turn-taking state machine, on a fake clock."""

import asyncio
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.controller_harness import LONG_MESSAGE, SHORT_MESSAGE, TABLE_CONTEXT, run_async_test
from tests.support.fake_platform import ControllerDriver
from voice_literature.dialogue import events
from voice_literature.dialogue.barge_in import COMMAND_PREFIX_TIMEOUT, PUSH_TO_SPEAK_TIMEOUT
from voice_literature.dialogue.controller import (
    DRAIN_TIMEOUT_SECONDS,
    EMPTY_HEARING,
    MAX_PLAYBACK_ATTEMPTS,
    SILENCE_TIMEOUT_SECONDS,
    State,
)
from voice_literature.dialogue.display import DisplayState
from voice_literature.dialogue.events import Device, PlaybackFinished, SpeechActivity, SpeechRecognized, TextEntered
from voice_literature.dialogue.user_interface import InputStatus
from voice_literature.nlg.messages import Message
from voice_literature.nlu.intents import Decision, Hearing
from voice_literature.nlu.understanding import understand_typed

NOTICE, LABEL = Message.from_text("A notice."), Message.from_text("A label.")
COMMAND_START = SpeechActivity(is_speaking=True, is_possible_command=True)
NOISE_START = SpeechActivity(is_speaking=True)
NOISE_END = SpeechRecognized(Hearing("the kettle", None, Decision.REJECT))
GAP = {"timeout_seconds": 1.0, "is_required": False}


def create_speech_event(words):
    return SpeechRecognized(replace(understand_typed(words, TABLE_CONTEXT), typed=False))


@run_async_test
async def test_a_message_is_complete_only_when_playback_and_its_echo_have_ended():
    driver = ControllerDriver()
    await driver.start_output(SHORT_MESSAGE)
    assert driver.state is State.SPEAKING
    await driver.post_events(SpeechActivity(is_blocked=True), PlaybackFinished())
    assert (driver.state, driver.task.done()) == (State.ECHO_DECAY, False)
    await driver.post_events(SpeechActivity())
    assert (driver.state, driver.task.result()) == (State.IDLE, True)


@run_async_test
async def test_speech_stops_playback_and_its_command_is_the_next_input():
    driver = ControllerDriver()
    await driver.start_output(LONG_MESSAGE)
    await driver.post_events(COMMAND_START)
    assert (driver.task.result(), driver.synthesizer.current_message) == (False, None)
    await driver.start_input()
    assert driver.state is State.LISTENING
    await driver.post_events(create_speech_event("score"))
    assert driver.task.result().intent.kind == "score"


@run_async_test
async def test_a_barge_in_that_never_becomes_a_command_ends_as_an_empty_hearing():
    driver = ControllerDriver()
    await driver.start_output(LONG_MESSAGE)
    await driver.post_events(NOISE_START)
    await driver.start_input()
    await driver.advance_time(COMMAND_PREFIX_TIMEOUT - 0.1)
    assert not driver.task.done()
    await driver.advance_time(0.2)
    assert driver.task.result() == EMPTY_HEARING
    await driver.start_output(LONG_MESSAGE)
    assert driver.synthesizer.started_messages == [LONG_MESSAGE] * 2
    assert driver.frontend.show_message.call_count == 1


@pytest.mark.parametrize("late_event", [events.RecognizerDrained(), create_speech_event("no")])
@run_async_test
async def test_an_expired_wait_first_drains_the_recognizer(late_event):
    driver = ControllerDriver()
    await driver.start_input(**GAP)
    await driver.advance_time(1.0)
    assert (driver.state, driver.recognizer.drain_audio.call_count) == (State.DRAINING, 1)
    await driver.post_events(late_event)
    assert driver.task.result() == getattr(late_event, "hearing", None)


@run_async_test
async def test_an_idle_wait_has_no_timer_and_a_stuck_recognizer_does_not_stall_play():
    driver = ControllerDriver()
    await driver.start_input(stop_event=(stop_event := asyncio.Event()))
    assert driver.clock.calls == {}
    stop_event.set()
    await driver.post_events()
    await driver.advance_time(DRAIN_TIMEOUT_SECONDS)
    assert driver.task.result() is None


@run_async_test
async def test_a_partly_entered_command_defers_the_timeout_indefinitely():
    driver = ControllerDriver()
    await driver.start_input(**GAP)
    await driver.post_events(events.CompositionChanged(True))
    await driver.advance_time(3600)
    await driver.post_events(TextEntered("score"))
    assert driver.task.result().intent.kind == "score"


@run_async_test
async def test_a_hold_outlasts_commands_but_does_not_delay_the_players_own_move():
    driver = ControllerDriver()
    await driver.post_events(events.HoldChanged(True), TextEntered("score"))
    await driver.start_input(**GAP)
    assert driver.task.result().intent.kind == "score"

    await driver.start_input(**GAP, ignores_hold=True)
    await driver.advance_time(3600)
    await driver.advance_time(DRAIN_TIMEOUT_SECONDS)
    assert driver.task.result() is None

    await driver.start_input(**GAP)
    await driver.advance_time(3600)
    await driver.advance_time(DRAIN_TIMEOUT_SECONDS)
    assert not driver.task.done()
    await driver.post_events(events.HoldChanged(False))
    await driver.advance_time(DRAIN_TIMEOUT_SECONDS)
    assert driver.task.result() is None


@run_async_test
async def test_a_lost_speaker_pauses_output_and_speech_heard_meanwhile_is_discarded():
    driver = ControllerDriver()
    await driver.start_output(SHORT_MESSAGE)
    await driver.post_events(events.DeviceLost(Device.SPEAKER, NOTICE), create_speech_event("jane nine of spades"))
    assert driver.state is State.PAUSED
    await driver.post_events(events.DeviceRestored(Device.SPEAKER), PlaybackFinished())
    assert driver.synthesizer.current_message == SHORT_MESSAGE
    await driver.post_events(PlaybackFinished())
    assert driver.task.result()
    await driver.start_input()
    assert not driver.task.done()


@run_async_test
async def test_a_message_that_cannot_be_played_is_announced_as_text():
    driver = ControllerDriver()
    await driver.start_output(SHORT_MESSAGE)
    await driver.post_events(*[events.PlaybackFailed()] * MAX_PLAYBACK_ATTEMPTS)
    assert (driver.task.result(), driver.announced_messages) == (True, [SHORT_MESSAGE])


@pytest.mark.parametrize(("reply", "notice_count"), [("stop", 1), ("score", 2)])
@run_async_test
async def test_an_interrupted_notice_is_repeated_unless_the_player_said_stop(reply, notice_count):
    driver = ControllerDriver()
    await driver.start_input()
    await driver.post_events(events.NoticeRaised(NOTICE), COMMAND_START, create_speech_event(reply))
    await driver.start_input()
    assert driver.synthesizer.started_messages == [NOTICE] * notice_count


@run_async_test
async def test_push_to_speak_enables_the_recognizer_until_its_timeout():
    driver = ControllerDriver(listening="space")
    driver.recognizer.set_enabled.assert_called_with(False)
    await driver.post_events(events.PushToSpeakPressed())
    await driver.advance_time(PUSH_TO_SPEAK_TIMEOUT - 0.1)
    driver.recognizer.set_enabled.assert_called_with(True)
    await driver.advance_time(0.2)
    driver.recognizer.set_enabled.assert_called_with(False)


@run_async_test
async def test_a_silent_microphone_pauses_play_only_after_a_timeout_from_the_first_gap():
    driver = ControllerDriver(output="text")
    await driver.post_events(SpeechActivity(has_no_signal=True))
    await driver.advance_time(3 * SILENCE_TIMEOUT_SECONDS)
    await driver.start_input(timeout_seconds=60, is_required=False)
    await driver.advance_time(SILENCE_TIMEOUT_SECONDS - 0.1)
    assert (driver.state, driver.announced_messages) == (State.LISTENING, [])
    await driver.advance_time(600)
    assert (driver.state, len(driver.announced_messages)) == (State.PAUSED, 1)
    await driver.post_events(SpeechActivity(), events.RecognizerDrained())
    assert driver.task.result() is None


@run_async_test
async def test_navigation_continues_a_prompt_and_ends_any_other_wait():
    driver = ControllerDriver(output="text")
    await driver.start_input()
    await driver.post_events(events.FocusMoved(LABEL))
    assert driver.task.result() is InputStatus.HANDLED
    driver.controller.render_display(DisplayState(prompt=SHORT_MESSAGE))
    await driver.start_input()
    await driver.post_events(events.FocusMoved(LABEL))
    assert (driver.state, driver.announced_messages) == (State.LISTENING, [LABEL] * 2)


@run_async_test
async def test_a_failing_screen_or_a_cancellation_ends_the_request():
    driver = ControllerDriver()
    await driver.start_output(LONG_MESSAGE)
    driver.task.cancel()
    await driver.post_events()
    assert (driver.state, driver.synthesizer.current_message) == (State.IDLE, None)
    driver.frontend.show_message.side_effect = BrokenPipeError
    await driver.start_output(SHORT_MESSAGE)
    assert isinstance(driver.task.exception(), BrokenPipeError)


DEVICES = st.sampled_from(Device)
STEPS = st.one_of(
    st.sampled_from(["output", "gap", "prompt", "type"]),
    st.sampled_from([0.05, 1.0, 7.0]),
    st.sampled_from([PlaybackFinished(), events.PlaybackFailed(), events.RecognizerDrained(), NOISE_END]),
    st.builds(SpeechActivity, *[st.booleans()] * 4),
    st.sampled_from([events.PushToSpeakPressed(), events.NoticeRaised(NOTICE), events.FocusMoved(LABEL)]),
    st.builds(events.CompositionChanged, st.booleans()) | st.builds(events.VoiceSwitched, st.booleans()),
    st.builds(events.DeviceLost, DEVICES, st.just(NOTICE))
    | st.builds(events.DeviceRestored, DEVICES)
    | st.builds(events.DeviceOpening, DEVICES)
    | st.builds(events.DeviceReleased, DEVICES),
)


class CheckedSession:
    """Runs `STEPS`, and checks the invariants after each."""

    def __init__(self, listening):
        self.driver = ControllerDriver(listening=listening)
        self.typed_lines, self.received_lines, self.played_messages = [], [], []

    async def run_step(self, step):
        driver = self.driver
        if step == "type":
            self.typed_lines.append(f"line {len(self.typed_lines)}")
            await driver.post_events(TextEntered(self.typed_lines[-1]))
        elif isinstance(step, float):
            await driver.advance_time(step)
        elif isinstance(step, events.SessionEvent):
            if step == PlaybackFinished() and driver.state is State.SPEAKING:
                self.played_messages.append(driver.synthesizer.current_message)
                driver.synthesizer.current_message = None
            await driver.post_events(step)
        elif driver.task is None and step == "output":
            self.played_messages.clear()
            driver.frontend.reset_mock()
            await driver.start_output(replace(SHORT_MESSAGE))
        elif driver.task is None:
            await driver.start_input(**(GAP if step == "gap" else {}))
        if driver.task and driver.task.done():
            self._check_result(driver.task.result())
            driver.task = None
        assert (driver.state is State.IDLE) == (driver.task is None)
        assert (driver.state is State.SPEAKING) == (driver.synthesizer.current_message is not None)

    def _check_result(self, result):
        if isinstance(result, Hearing) and result.typed:
            self.received_lines.append(result.text)
        elif result is True and SHORT_MESSAGE not in (*self.played_messages, *self.driver.announced_messages):
            # Only navigation may skip the rest of a message.
            self.driver.frontend.on_input_consumed.assert_called()


@settings(max_examples=100)
@given(st.lists(STEPS, min_size=10, max_size=40), st.sampled_from(["open", "space"]))
@run_async_test
async def test_under_any_events_no_line_is_lost_no_message_is_skipped_and_play_resumes(steps, listening):
    session = CheckedSession(listening)
    recovery = [*map(events.DeviceRestored, Device), SpeechActivity(), events.CompositionChanged(False), "type"]
    for step in [*steps, *recovery, *["gap", PlaybackFinished(), 30.0] * (len(steps) + 3)]:
        await session.run_step(step)
    assert session.received_lines == session.typed_lines
    assert session.driver.state is State.IDLE
