"""When speech interrupts playback or defers a timeout."""

from voice_literature.dialogue.barge_in import (
    BACKGROUND_WINDOW_SECONDS,
    COMMAND_PREFIX_TIMEOUT,
    MAX_COMMAND_SECONDS,
    PUSH_TO_SPEAK_TIMEOUT,
    BargeInPolicy,
)
from voice_literature.nlu.intents import Context

TABLE_CONTEXT = Context()


def create_policy_with_background_speech(count):
    barge_in = BargeInPolicy()
    for _ in range(count):
        barge_in.end_utterance(0, is_command=False)
    return barge_in


def test_without_background_speech_any_speech_interrupts():
    barge_in = BargeInPolicy()
    assert not barge_in.should_interrupt(0, TABLE_CONTEXT)
    barge_in.update_activity(1, is_speaking=True, is_command_prefix=False)
    assert barge_in.should_interrupt(1, TABLE_CONTEXT)


def test_after_background_speech_only_a_command_prefix_interrupts():
    barge_in = create_policy_with_background_speech(2)
    barge_in.update_activity(1, is_speaking=True, is_command_prefix=False)
    assert not barge_in.should_interrupt(1, TABLE_CONTEXT)
    barge_in.update_activity(1.3, is_speaking=True, is_command_prefix=True)
    assert barge_in.should_interrupt(1.3, TABLE_CONTEXT)


def test_in_steady_background_speech_a_command_prefix_defers_a_timeout_but_does_not_interrupt():
    barge_in = create_policy_with_background_speech(3)
    barge_in.update_activity(1, is_speaking=True, is_command_prefix=True)
    assert barge_in.is_command_in_progress(1, TABLE_CONTEXT)
    assert not barge_in.should_interrupt(1, TABLE_CONTEXT)


def test_background_speech_expires_after_its_window():
    barge_in = create_policy_with_background_speech(3)
    barge_in.update_activity(BACKGROUND_WINDOW_SECONDS + 1, is_speaking=True, is_command_prefix=False)
    assert barge_in.should_interrupt(BACKGROUND_WINDOW_SECONDS + 1, TABLE_CONTEXT)


def test_continuous_background_speech_defers_a_timeout_only_briefly():
    barge_in = BargeInPolicy()
    barge_in.update_activity(0, is_speaking=True, is_command_prefix=False)
    assert barge_in.is_command_in_progress(COMMAND_PREFIX_TIMEOUT - 0.1, TABLE_CONTEXT)
    assert not any(
        barge_in.is_command_in_progress(COMMAND_PREFIX_TIMEOUT + later, TABLE_CONTEXT) for later in range(100)
    )


def test_a_long_command_defers_a_timeout_up_to_a_limit():
    barge_in = BargeInPolicy()
    barge_in.update_activity(0, is_speaking=True, is_command_prefix=True)
    assert barge_in.is_command_in_progress(MAX_COMMAND_SECONDS - 1, TABLE_CONTEXT)
    assert not barge_in.is_command_in_progress(MAX_COMMAND_SECONDS + TABLE_CONTEXT.longest_pause, TABLE_CONTEXT)


def test_speech_does_not_interrupt_while_asleep_or_awaiting_the_wake_word():
    barge_in = BargeInPolicy()
    barge_in.update_activity(0, is_speaking=True, is_command_prefix=False)
    assert not barge_in.should_interrupt(0, Context(asleep=True))
    assert not barge_in.should_interrupt(0, Context(wake_word="dealer"))


def test_space_interrupts_regardless_of_background_speech():
    barge_in = create_policy_with_background_speech(3)
    barge_in.start_push_to_speak(1)
    assert barge_in.should_interrupt(1, TABLE_CONTEXT)
    assert not barge_in.should_interrupt(1 + PUSH_TO_SPEAK_TIMEOUT, TABLE_CONTEXT)


def test_a_command_started_before_the_push_deadline_may_finish():
    barge_in = BargeInPolicy()
    barge_in.start_push_to_speak(0)
    barge_in.update_activity(PUSH_TO_SPEAK_TIMEOUT - 0.1, is_speaking=True, is_command_prefix=True)
    assert barge_in.is_push_active(PUSH_TO_SPEAK_TIMEOUT + 2)
    barge_in.end_utterance(PUSH_TO_SPEAK_TIMEOUT + 2, is_command=True)
    assert not barge_in.is_push_active(PUSH_TO_SPEAK_TIMEOUT + 2)
