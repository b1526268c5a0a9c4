"""A `UserInterface` test double with scripted input and a virtual clock."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable, Coroutine, Iterable
from dataclasses import dataclass, replace
from typing import Any

from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.user_interface import WAIT_FOREVER, SessionExit, WaitOptions
from voice_literature.menus.settings_dialogue import SettingsDialogue
from voice_literature.nlg.messages import Message
from voice_literature.nlu.intent_kinds import IntentKind
from voice_literature.nlu.intents import Context, Hearing
from voice_literature.nlu.understanding import understand_typed
from voice_literature.settings.schema import Settings
from voice_literature.settings.store import SettingsStore

type Input = str | Hearing
type ScriptedPlayer = Callable[[ScriptedInterface], Input | BargeInStep | GapStep | None]
type Step = Input | BargeInStep | GapStep | ScriptedPlayer


@dataclass
class BargeInStep:
    """Input that interrupts the next message containing `cue`."""

    words: Input
    cue: str = ""


@dataclass
class GapStep:
    """Input given in the first timed wait after a message containing `cue`."""

    words: Input
    cue: str = ""


class ScriptedInterface:
    """Supplies a step of `script` (text or a `Hearing`) whenever input is required.

    A step may also be a `BargeInStep`, a `GapStep`, or a function from the interface to a step. After the script,
    `player(ui)` supplies steps, and None ends the input. With `spoken`, text counts as speech, and `understand(words,
    context)` may run real recognition.
    """

    def __init__(
        self,
        script: Iterable[Step] = (),
        *,
        player: ScriptedPlayer | None = None,
        spoken: bool = False,
        understand: Callable[[str, Context], Hearing] | None = None,
        reader: bool = False,
    ) -> None:
        self.script = deque(script)
        self.player = player
        self.spoken = spoken
        self.understand = understand or self._parse_text
        self.is_realtime = self.can_hear = True
        self.is_microphone_requested = False
        self.uses_screen_reader = reader
        self.uses_synthesizer = not reader
        self.settings = Settings()
        self.messages: list[Message] = []
        """Every message sent, including interrupted ones."""
        self.delivered_texts: list[str] = []
        """The text of each message that was not interrupted."""
        self.transcript: list[str] = []
        self.now = 0.0
        self._barge_in_input: Input | None = None

    @property
    def text(self) -> str:
        return " ".join(self.delivered_texts)

    def prefetch_messages(self, *messages: Message) -> None:
        pass

    def apply_settings(self, settings: Settings) -> None:
        self.settings = settings

    async def send_message(self, message: Message, context: Context) -> bool:
        text = message.get_text(self.settings.style)
        self.messages.append(message)
        await asyncio.sleep(0)
        if self._is_step_due(BargeInStep, text):
            self.transcript.append(f"Game, cut short: {text}")
            self._barge_in_input = self._pop_input()
            return False
        self.delivered_texts.append(text)
        self.transcript.append(f"Game: {text}")
        return True

    async def receive_input(self, context: Context, wait: WaitOptions = WAIT_FOREVER) -> Hearing | None:
        self.context = context
        await asyncio.sleep(0)
        if self._barge_in_input is not None:
            words, self._barge_in_input = self._barge_in_input, None
            return self._create_hearing(words, context, wait)
        if wait.is_stopped:
            return None
        if wait.is_required:
            return self._create_hearing(self._pop_input(), context, wait)
        if wait.stop_event:
            await wait.stop_event.wait()
        elif self._is_step_due(GapStep, self.delivered_texts[-1] if self.delivered_texts else ""):
            return self._create_hearing(self._pop_input(), context, wait)
        else:
            self.now += wait.timeout_seconds or 0.0
        return None

    def _is_step_due(self, kind: type[BargeInStep | GapStep], text: str) -> bool:
        return bool(self.script) and isinstance(step := self.script[0], kind) and step.cue in text

    def _pop_input(self) -> Input:
        step = self.script.popleft() if self.script else self.player
        step = step(self) if callable(step) else step
        if step is None:
            raise SessionExit
        return step.words if isinstance(step, GapStep | BargeInStep) else step

    def _create_hearing(self, words: Input, context: Context, wait: WaitOptions) -> Hearing:
        if wait.on_input_start:
            wait.on_input_start()
        hearing = words if isinstance(words, Hearing) else self.understand(words, context)
        self.transcript.append(f"Player: {getattr(words, 'text', words)}")
        return hearing

    def _parse_text(self, words: str, context: Context) -> Hearing:
        if not words:
            return Hearing.from_key_press(IntentKind.GO_ON)
        return replace(understand_typed(words, context), typed=not self.spoken)


def create_dialogue(ui: ScriptedInterface, settings: Settings | None = None) -> DialogueManager:
    """Create a `DialogueManager` on `ui` that handles settings intents, as in the real game."""
    ui.apply_settings(settings or Settings())
    dialogue = DialogueManager(ui, SettingsStore(ui.settings), lambda: ui.now)
    dialogue.global_handlers.append(SettingsDialogue(dialogue).handle_intent)
    return dialogue


def run_until_exit[T](coroutine: Coroutine[Any, Any, T]) -> T | None:
    """Run `coroutine` and return its result, or None if the script runs out first."""
    with contextlib.suppress(SessionExit):
        return asyncio.run(coroutine)
    return None
