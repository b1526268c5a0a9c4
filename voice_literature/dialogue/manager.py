"""Handles barge-in, confirmation, repeat requests and global intents for every dialogue."""

from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

from voice_literature.dialogue import confirmation
from voice_literature.dialogue.display import DisplayOption, DisplayState, SupportsDisplay
from voice_literature.dialogue.help_topics import HelpContext, get_topic_help
from voice_literature.dialogue.user_interface import (
    WAIT_FOREVER,
    InputStatus,
    SessionExit,
    UserInterface,
    WaitOptions,
    adapt_message,
)
from voice_literature.nlg.messages import Message, SoundCue, format_sentence, join_messages
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Decision, Hearing, Intent
from voice_literature.nlu.suggestions import suggest_answers, suggest_commands
from voice_literature.settings.schema import Settings
from voice_literature.settings.store import SettingsStore

type IntentHandler = Callable[[Intent], Awaitable[bool]]
"""Handles an intent that is valid at any prompt. Returns False for one that it does not own."""


class DialogueManager:
    """Sends a dialogue's messages to `ui`, and converts its input to confirmed intents."""

    def __init__(
        self,
        ui: UserInterface,
        preferences: SettingsStore,
        clock: Callable[[], float],
        *,
        has_sound: bool = True,
        is_terminal: bool = True,
    ) -> None:
        """`has_sound` is False if the player has asked for text alone. `is_terminal` is False on a page."""
        self.ui = ui
        self.preferences = preferences
        self.clock = clock
        self.has_sound = has_sound
        self.is_terminal = is_terminal
        self.global_handlers: list[IntentHandler] = []
        self.confirm_quit: Callable[[Intent], Awaitable[bool]] | None = None
        """Returns whether "quit" may end the session. A second "quit" during its prompt always does."""
        preferences.add_listener(lambda _, new: ui.apply_settings(new))
        self.reset_state()

    def reset_state(self) -> None:
        """Forget the conversation so far, including the last message and any pending input."""
        self.context = Context(topics=("settings", "always"))
        self.display = DisplayState()
        self.is_typed = False
        """The last command came from the keyboard, so choices are worth numbering."""
        self.is_unresolved = False
        """The last utterance was addressed to the game, but produced no intent."""
        self.command_count = 0
        self.last_message: Message | None = None
        """What "say that again" repeats."""
        self._command_count_at_no_match: int | None = None
        self._get_piped_kinds: Callable[[], tuple[IntentKind, ...]] = tuple
        self.command_listeners: list[Callable[[], None]] = []
        """Called for each command or key press, before it is handled."""
        self._intent_handlers: tuple[IntentHandler, ...] = ()
        self._is_asleep = False
        self._barge_in_result: Hearing | InputStatus | None = None
        self._queued_intents: deque[Intent] = deque()
        self._needs_replay = False
        self._reprompt: Message | None = None

    @property
    def can_recognize(self) -> bool:
        """While this is False, the game tells the player to type, and never to speak."""
        return self.ui.can_hear or (self.ui.is_microphone_requested and not self.is_typed)

    @property
    def settings(self) -> Settings:
        return self.preferences.settings

    @property
    def has_pending_input(self) -> bool:
        """Whether input is waiting for `receive_intent`."""
        return self._barge_in_result is not None or bool(self._queued_intents)

    @property
    def next_queued_kind(self) -> IntentKind | None:
        return self._queued_intents[0].kind if self._queued_intents else None

    @contextmanager
    def enter_activity(
        self, *topics: str, intent_handler: IntentHandler | None = None, **context: Any
    ) -> Iterator[None]:
        """Replace the topics and handlers for the block, hiding those of the enclosing activity."""
        outer = self.context, self._intent_handlers
        self.context, self._intent_handlers = Context(topics=("settings", "always")), ()
        try:
            with (
                self.use_display(snapshot=None, prompt=None, options=()),
                self.use_reprompt(None),
                self.enter_subdialogue(*topics, intent_handler=intent_handler, **context),
            ):
                yield
        finally:
            self.context, self._intent_handlers = outer

    @contextmanager
    def enter_subdialogue(
        self, *topics: str, intent_handler: IntentHandler | None = None, **context: Any
    ) -> Iterator[None]:
        """Prepend `topics` and `intent_handler` for the block; the activity's own stay active."""
        outer = self.context, self._intent_handlers
        merged = tuple(dict.fromkeys((*topics, *self.context.topics)))
        self.context = replace(self.context, topics=merged, **context)
        self._intent_handlers = (intent_handler, *self._intent_handlers) if intent_handler else self._intent_handlers
        try:
            yield
        finally:
            self.context, self._intent_handlers = outer

    @contextmanager
    def use_piped_kinds(self, get_kinds: Callable[[], tuple[IntentKind, ...]]) -> Iterator[None]:
        """During the block, read a piped intent out of turn if `get_kinds` lists its kind."""
        outer, self._get_piped_kinds = self._get_piped_kinds, get_kinds
        try:
            yield
        finally:
            self._get_piped_kinds = outer

    @contextmanager
    def use_reprompt(self, reprompt: Message | None) -> Iterator[None]:
        """During the block, follow a no-match with `reprompt` (the open question) instead of command suggestions."""
        outer, self._reprompt = self._reprompt, reprompt
        try:
            yield
        finally:
            self._reprompt = outer

    def update_display(self, **changes: Any) -> None:
        """Replace the given fields of the `DisplayState`."""
        if changes.get("prompt"):
            changes["prompt"] = self._adapt_message(changes["prompt"])
        before, self.display = self.display, replace(self.display, **changes)
        if self.display != before and isinstance(self.ui, SupportsDisplay):
            self.ui.render_display(self.display)

    @contextmanager
    def use_display(self, **changes: Any) -> Iterator[None]:
        """Like `update_display`, but restore the fields when the block exits."""
        before = {name: getattr(self.display, name) for name in changes}
        self.update_display(**changes)
        try:
            yield
        finally:
            self.update_display(**before)

    async def send_message(
        self, message: Message, *, will_replay: bool = False, repeat_message: Message | None = None
    ) -> bool:
        """Output `message`. Return False on barge-in, during it or before.

        Nothing more is output until `receive_intent` consumes that input. `will_replay` means that the caller resends
        it then. `repeat_message` replaces it for "say that again".
        """
        if self._barge_in_result:
            return False
        self.last_message, self._needs_replay = repeat_message or message, will_replay
        is_delivered = await self.send_notice(message)
        self._needs_replay = will_replay and not is_delivered
        return is_delivered

    async def receive_intent(self, wait: WaitOptions = WAIT_FOREVER) -> Intent | InputStatus | None:
        """Return the next confirmed intent, `HANDLED`, `IGNORED`, or None when `wait` expires.

        `IGNORED` is returned only with `wait.on_input_start`, so that the caller can undo that callback.
        """
        intent = self._queued_intents.popleft() if self._queued_intents else await self._resolve_input(wait)
        if not isinstance(intent, Intent):
            return intent
        if intent.then and intent.kind not in (IntentKind.NO, IntentKind.NEW_GAME, IntentKind.HOST):
            self.push_intent(intent.then)
            intent = replace(intent, then=None)
        if intent.kind == IntentKind.REPEAT and self._needs_replay:
            self._needs_replay = False
            return Intent(IntentKind.GO_ON)
        for intent_handler in (
            self._handle_session_intent,
            self._handle_help,
            *self._intent_handlers,
            *self.global_handlers,
        ):
            if await intent_handler(intent):
                return InputStatus.HANDLED
        return intent

    async def receive_raw_intent(self) -> Intent | InputStatus | None:
        """Like `receive_intent`, but without running the intent handlers."""
        return self._queued_intents.popleft() if self._queued_intents else await self._resolve_input(WAIT_FOREVER)

    async def prompt_intent(
        self,
        prompt: Message,
        hint: Message | None = None,
        options: tuple[DisplayOption, ...] = (),
        heading: Message | None = None,
        *,
        reprompt: Message | None = None,
    ) -> Intent:
        """Send `prompt` and wait, with no timeout, for an intent that no handler consumes.

        A UI with a display shows `options` under `heading`, or else under `prompt`. That question, or
        `reprompt`, follows a no-match.
        """
        with (
            self.use_display(prompt=heading or prompt, options=options),
            self.use_reprompt(reprompt or heading or prompt),
        ):
            return await self._wait_for_reply(prompt, hint)

    async def _wait_for_reply(self, prompt: Message, hint: Message | None) -> Intent:
        # A "stop" that interrupted the previous message does not apply to this prompt.
        if isinstance(self._barge_in_result, Hearing) and self._barge_in_result.intent == Intent(IntentKind.STOP):
            self._barge_in_result = None
        is_delivered = await self.send_message(prompt)
        while True:
            intent = await self.receive_intent()
            if not isinstance(intent, Intent):
                is_delivered = is_delivered or self.has_pending_input or await self.send_message(prompt)
            elif intent.kind == IntentKind.HELP:
                is_delivered = await self.send_message(
                    join_messages(hint or format_sentence("dialogue.help"), prompt, separator="\n")
                )
            elif intent.kind in (IntentKind.STOP, IntentKind.WAIT):
                is_delivered = True
                if intent.kind == IntentKind.WAIT:
                    await self.send_notice(format_sentence("dialogue.no_hurry"))
            else:
                return intent

    def push_intent(self, intent: Intent) -> None:
        """Make `intent` the next result of `receive_intent`."""
        self._queued_intents.appendleft(intent)

    def drain_queued_intents(self) -> list[Intent]:
        """Remove and return the current utterance's remaining intents, to be requeued later."""
        intents, self._queued_intents = list(self._queued_intents), deque()
        return intents

    def _get_effective_context(self) -> Context:
        wake_word, pause = self.settings.wake_word, self.settings.longest_pause
        return replace(self.context, wake_word=wake_word, longest_pause=pause, asleep=self._is_asleep)

    def _adapt_message(self, message: Message) -> Message:
        message = message if self.is_terminal else message.to_page_variant()
        return adapt_message(message, self.settings, typing=not self.can_recognize)

    async def send_notice(self, message: Message) -> bool:
        """Like `send_message`, but "say that again" still repeats the previous message."""
        message = self._adapt_message(message)
        while not self._barge_in_result:
            room = self.display.room
            async with (
                room.hold_floor_for_playback() if room and room.is_announcer and message.is_public else nullcontext()
            ):
                if await self.ui.send_message(message, self._get_effective_context()):
                    return True
            interruption = await self.ui.receive_input(self._get_effective_context())
            if interruption and (isinstance(interruption, InputStatus) or interruption.intent or interruption.typed):
                self._barge_in_result = interruption
        return False

    async def _receive_hearing(self, wait: WaitOptions) -> Hearing | InputStatus | None:
        """Return the next input. Background speech neither ends `wait` nor extends it."""
        if self._barge_in_result:
            hearing, self._barge_in_result = self._barge_in_result, None
            return hearing
        start_time = self.clock()
        remaining_wait = wait = replace(wait, piped_kinds=self._get_piped_kinds())
        while result := await self.ui.receive_input(self._get_effective_context(), remaining_wait):
            if isinstance(result, InputStatus) or result.intent or result.garbled or wait.on_input_start:
                return result
            if wait.timeout_seconds is not None:
                remaining_wait = replace(
                    wait, timeout_seconds=max(0.0, start_time + wait.timeout_seconds - self.clock())
                )
        return None

    async def _resolve_input(self, wait: WaitOptions) -> Intent | InputStatus | None:
        self.is_unresolved = False
        hearing = await self._receive_hearing(wait)
        if hearing is None:
            return None
        if wait.on_input_start and (isinstance(hearing, InputStatus) or hearing.intent or hearing.garbled):
            wait.on_input_start()
        if isinstance(hearing, InputStatus):
            self.is_typed = True
            self._count_command()
            return hearing
        while hearing and confirmation.needs_confirmation(hearing):
            hearing = await self._confirm_hearing(hearing)
        self.is_unresolved = hearing is None or hearing.garbled
        if hearing is None:
            return InputStatus.HANDLED
        if hearing.intent is None and not hearing.garbled:
            return InputStatus.IGNORED
        self.is_typed = hearing.typed
        if hearing.intent is None:
            await self._report_no_match(hearing)
            return InputStatus.HANDLED
        self._count_command()
        return hearing.intent

    async def _report_no_match(self, hearing: Hearing) -> None:
        # One spoken no-match is probably a recognition error; a second suggests invalid wording.
        should_suggest = hearing.typed or self._command_count_at_no_match == self.command_count
        self._command_count_at_no_match = self.command_count
        if self._reprompt:
            suggestions = suggest_answers(hearing.text, self.context) if should_suggest else ()
        else:
            suggestions = hearing.suggestions
            if should_suggest and not hearing.typed:
                suggestions = suggest_commands(hearing.text, self.context)[:2]
        await self.send_notice(confirmation.format_no_match(replace(hearing, suggestions=suggestions), self._reprompt))

    def _count_command(self) -> None:
        self.command_count += 1
        for listener in self.command_listeners:
            listener()

    async def _confirm_hearing(self, hearing: Hearing) -> Hearing | None:
        """Prompt for confirmation. Return the confirmed result, or the command given instead."""
        question = confirmation.format_prompt(hearing, self.context, self.display.options)
        with (
            self.enter_subdialogue(*confirmation.get_reply_topics(hearing), is_confirming=True),
            self.use_display(prompt=question, options=confirmation.list_options(hearing, self.context)),
        ):
            await self.send_message(question)
            while reply := await self._receive_hearing(WAIT_FOREVER):
                if isinstance(reply, InputStatus):
                    continue
                reply_intent = reply.intent
                if reply_intent is None or reply_intent.kind == IntentKind.REPEAT:
                    await self.send_message(join_messages(question, format_sentence("dialogue.or_no")))
                elif confirmed_intent := confirmation.resolve_reply(reply, hearing, self.context):
                    return Hearing(hearing.text, confirmed_intent, Decision.ACT, typed=hearing.typed)
                elif reply_intent.kind in (IntentKind.NO, IntentKind.CANCEL) and not reply_intent.then:
                    await self.send_message(self._reprompt or format_sentence("dialogue.then_again"))
                    return None
                elif reply_intent.kind == IntentKind.YES:
                    await self.send_message(confirmation.format_reprompt(question, hearing, self.context))
                else:
                    return confirmation.resolve_replacement(reply, hearing)
        return None

    async def _handle_help(self, intent: Intent) -> bool:
        help_context = HelpContext(self.display, self.context, self.settings, self.has_sound, self.is_terminal)
        messages = get_topic_help(intent, help_context)
        for message in messages:
            await self.send_message(message)
        return bool(messages)

    async def _handle_session_intent(self, intent: Intent) -> bool:
        match intent.kind:
            case IntentKind.QUIT:
                confirm_quit, self.confirm_quit = self.confirm_quit, None
                if confirm_quit is None or await confirm_quit(intent):
                    raise SessionExit
                self.confirm_quit = confirm_quit
            case IntentKind.REPEAT:
                await self.send_notice(self.last_message or format_sentence("dialogue.nothing_yet"))
            case IntentKind.THANKS:
                await self.send_notice(join_messages(format_sentence("dialogue.welcome"), self._reprompt))
            case IntentKind.STOP_LISTENING:
                self._is_asleep = True
                await self.send_notice(format_sentence("dialogue.asleep"))
            case IntentKind.START_LISTENING:
                self._is_asleep = False
                await self.send_notice(format_sentence("dialogue.awake").attach_cue(SoundCue.LISTENING))
            case _:
                return False
        return True
