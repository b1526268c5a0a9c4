"""The protocols through which the `InteractionController` reaches a player's devices.

Every method is called on the event loop, and must not block. Results come back as events.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Protocol, Self

from voice_literature.dialogue.display import DisplayState
from voice_literature.dialogue.events import EventQueue
from voice_literature.nlg.messages import Message, SoundCue
from voice_literature.nlu.intents import Context, Hearing
from voice_literature.rules.view import SeatSnapshot
from voice_literature.settings.schema import Settings


@dataclass(frozen=True, slots=True)
class IoConfig:
    """Resolves the `output` and `listening` settings for one front end."""

    settings: Settings
    model: Path | None = None
    """The speech model's directory, or None if there is no usable model."""
    is_interactive: bool = True
    """False if text input is piped."""
    has_screen_reader: bool = False
    """A screen reader is known to be running. A page cannot detect one."""
    default_output: Literal["voice", "reader", "text"] = "text"
    """What `output = "auto"` means."""
    voice_switch: bool | None = None
    """The last `VoiceSwitched` since `settings.output` changed."""
    hands_free_switch: bool | None = None
    """The last `HandsFreeSwitched` since `settings.listening` changed."""
    room_role: Literal["announcer", "listener"] | None = None
    """The device's role in a `SharedRoom`. An announcer uses the voice, and either role uses push-to-speak."""

    @property
    def output(self) -> str:
        """One of `voice`, `reader` and `text`."""
        if self.room_role == "announcer":
            return "voice"
        output = self.default_output if self.settings.output == "auto" else self.settings.output
        if self.voice_switch is None:
            return output
        return "voice" if self.voice_switch else "reader" if output == "reader" else "text"

    @property
    def listening(self) -> str:
        """One of `open`, `space` (push-to-speak) and `off`."""
        listening = self.settings.listening
        if listening != "off" and self.room_role:
            listening = "space"
        elif listening != "off" and self.hands_free_switch is not None:
            listening = "open" if self.hands_free_switch else "space"
        elif listening == "auto":
            # The echo canceller has no reference signal for a screen reader's voice.
            may_hear_reader = self.output == "reader" or (
                self.output == "text" and (self.has_screen_reader or self.voice_switch is False)
            )
            listening = "space" if may_hear_reader and not self.settings.headphones else "open"
        return "off" if listening == "space" and not self.is_interactive else listening

    def replace_settings(self, settings: Settings) -> Self:
        """Return a copy with `settings`. A setting that changed resets its switch."""
        is_same_output = settings.output == self.settings.output
        is_same_listening = settings.listening == self.settings.listening
        return replace(
            self,
            settings=settings,
            voice_switch=self.voice_switch if is_same_output else None,
            hands_free_switch=self.hands_free_switch if is_same_listening else None,
        )


class Frontend(Protocol):
    """The terminal or the page. Posts manual input, and the microphone's and speaker's status."""

    def apply_config(self, config: IoConfig) -> None:
        """Called first, and then after each change."""

    def list_devices(self, setting: str) -> list[str]:
        """List the valid values of `setting`: `microphone` or `speaker`."""

    def set_context(self, context: Context) -> None:
        """Input is about to be parsed in `context`."""

    def render_display(self, display: DisplayState) -> None: ...

    def show_message(self, message: Message, *, is_spoken: bool) -> None:
        """Display `message`, before it is spoken or announced."""

    def announce_message(self, message: Message) -> None:
        """Deliver a shown `message` that the synthesizer does not speak."""

    def stop_screen_reader(self) -> None: ...

    def on_message_requested(self, message: Message) -> None:
        """The dialogue has sent `message`, which may still wait for a device or a notice."""

    def on_message_delivered(self) -> None:
        """The requested message has been output to its end."""

    def on_input_consumed(self) -> None:
        """The oldest unconsumed `ManualInput` has left the queue."""

    def on_command_received(self, hearing: Hearing) -> None:
        """`hearing`, spoken or typed, is about to be returned to the dialogue."""

    def on_dialogue_canceled(self) -> None:
        """The dialogue's task was canceled, so play may continue without this player."""


class SpeechRecognizer(Protocol):
    """Posts `SpeechActivity`, `SpeechRecognized`, `RecognizerDrained` and `RecognizerFailed`."""

    def apply_config(self, config: IoConfig) -> None: ...

    def load_model(self) -> None:
        """Start to load the configured model, unless it is loaded."""

    def set_context(self, context: Context) -> None: ...

    def set_enabled(self, is_enabled: bool) -> None:
        """While disabled, discard the microphone's audio. Initially enabled."""

    def drain_audio(self) -> None:
        """Post `RecognizerDrained` once the audio captured so far has been processed."""

    def record_echo(self) -> None:
        """The last `SpeechRecognized` was the game's own speech."""

    async def get_name_warnings(self, names: tuple[str, ...]) -> list[Message]:
        """Before `load_model`, return [] and post the warnings later as notices."""

    def get_level_warning(self) -> Message | None:
        """Return any warning about the input level since the last call."""


class SpeechSynthesizer(Protocol):
    """Posts the status of `Device.VOICE`, and the playback events."""

    def apply_config(self, config: IoConfig) -> None: ...

    def list_voices(self) -> list[str]: ...

    def start_playback(self, message: Message) -> None:
        """Speak `message` with its cue, then post `PlaybackFinished` or `PlaybackFailed`."""

    def stop_playback(self) -> None:
        """Stop speaking at once, and post no further event about that message."""

    def play_cue(self, cue: SoundCue) -> None: ...

    def prefetch_messages(self, messages: Sequence[Message]) -> None:
        """Optionally prepare `messages`, which are likely to be spoken next."""

    def prefetch_predictions(self, snapshot: SeatSnapshot) -> None:
        """Optionally prepare the messages that are likely to follow `snapshot`."""


@dataclass(frozen=True, slots=True)
class Platform:
    """One player's devices, all of which post to `events`. A text-only platform has no audio."""

    config: IoConfig
    """The initial configuration."""
    events: EventQueue
    frontend: Frontend
    recognizer: SpeechRecognizer | None = None
    synthesizer: SpeechSynthesizer | None = None
    is_terminal: bool = False
    """False on a page, which may have no keyboard."""
