"""`voice-literature demo`: plays a complete game as speech or text, without a microphone."""

import argparse
import asyncio
import contextlib
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import soundfile

from voice_literature.app.match_factory import create_match
from voice_literature.audio.asr.transcriber import Transcriber
from voice_literature.audio.device_errors import DeviceError
from voice_literature.audio.devices.portaudio import suppress_native_stderr
from voice_literature.audio.devices.speaker import Speaker
from voice_literature.audio.samples import PLAYBACK_RATE, Samples
from voice_literature.audio.tts.synthesizer import Synthesizer
from voice_literature.cli.game_flags import add_setup_arguments, apply_game_flags
from voice_literature.cli.parsing import get_flag_help
from voice_literature.dialogue.manager import DialogueManager
from voice_literature.dialogue.user_interface import SessionExit
from voice_literature.errors import PlayerError
from voice_literature.frontends.demo import DemoInterface
from voice_literature.frontends.terminal.screen import TerminalScreen
from voice_literature.frontends.terminal.screen_reader import ScreenReaderClient
from voice_literature.game.demo_player import DemoPlayer
from voice_literature.game.game_dialogue import GameDialogue
from voice_literature.game.runner import GameRunner
from voice_literature.nlg.messages import Message, format_phrase, format_sentence, join_messages
from voice_literature.rules.deal import Deal
from voice_literature.rules.match import Match
from voice_literature.rules.ruleset import Mode
from voice_literature.settings.schema import Settings
from voice_literature.settings.store import SettingsStore
from voice_literature.storage.exports import check_export_path
from voice_literature.storage.files import format_path
from voice_literature.storage.models import find_model
from voice_literature.storage.settings_file import SettingsFile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--text", action="store_true", help=format_phrase("demo.help.text").full)
    parser.add_argument("--wav", type=Path, metavar="FILE", help=format_phrase("demo.help.wav").full)
    parser.add_argument("--model", type=Path, metavar="FOLDER", help=get_flag_help("model"))
    add_setup_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    # Practice mode never clears the screen, so the transcript stays readable.
    settings = replace(SettingsFile().load_settings()[0], mode=Mode.PRACTICE, wake_word="")
    settings = replace(apply_game_flags(settings, arguments), pace="timed", confirm_moves=False)
    match = create_match(settings, arguments.seed)
    # Seat 0 starts, so that the demo does not open with minutes of bot moves.
    match.deals = [Deal(match.rules, match.deal.dealt, first=0)]
    model = find_model(arguments.model, settings.model)
    with ExitStack() as stack:
        output = DemoOutput(settings, stack)
        output.open(aloud=not arguments.text, wav=arguments.wav)
        transcriber = Transcriber(model) if model and output.voice else None
        play = output.play_samples if output.speaker or output.wav_file else None
        ui = DemoInterface(
            DemoPlayer(match, asks_queries=True), settings, output.voice, transcriber, output.print_message, play
        )
        with contextlib.suppress(SessionExit):
            asyncio.run(_run_demo(match, ui, settings, has_model=model is not None))
        if ui.spoken_count:
            output.print_message(
                format_sentence("demo.summary", spoken=ui.spoken_count, understood=ui.recognized_count)
            )
        if output.wav_file:
            output.print_message(format_sentence("demo.written", file=format_path(arguments.wav)))
    return 0


async def _run_demo(match: Match, ui: DemoInterface, settings: Settings, *, has_model: bool) -> None:
    dialogue, runner = DialogueManager(ui, SettingsStore(settings), time.monotonic), GameRunner(match, lambda: None)
    no_model_notice = None if has_model else format_sentence("demo.no_model")
    await dialogue.send_message(join_messages(format_sentence("demo.introduction"), no_model_notice))
    await runner.run_with_dialogue(GameDialogue(dialogue, runner.attach_client(0)).run())


class DemoOutput:
    """Sends the demo to the screen and, where available, the speaker and a WAV file."""

    def __init__(self, settings: Settings, stack: ExitStack) -> None:
        self.voice: Synthesizer | None = None
        self.speaker: Speaker | None = None
        self.wav_file: soundfile.SoundFile | None = None
        self._settings = settings
        self._stack = stack
        self._screen = TerminalScreen()
        self._is_reader_running = stack.enter_context(closing(ScreenReaderClient())).running_name is not None
        self._write_error = PlayerError()

    def open(self, *, aloud: bool, wav: Path | None) -> None:
        try:
            voice = self._stack.enter_context(Synthesizer())
            voice.check_engine()
            self.voice = voice
            if wav:
                self._open_wav_file(wav)
            if aloud:
                self._stack.enter_context(suppress_native_stderr())
                self.speaker = self._stack.enter_context(Speaker(self._settings.speaker))
        except DeviceError as error:
            if wav and not self.voice:
                raise
            self._disable_speaker(error)

    def print_message(self, message: Message) -> None:
        if self._settings.captions or not (self.speaker and self._is_reader_running):
            self._screen.print_message(message, self._settings)

    def play_samples(self, sound: Samples) -> None:
        try:
            if self.wav_file:
                self.wav_file.write(sound.clip(-1, 1))
            if self.speaker:
                self.speaker.play(sound)
                self.speaker.wait()
        except DeviceError as error:
            self._disable_speaker(error)
        except soundfile.SoundFileError, AssertionError:  # soundfile asserts on short writes.
            raise self._write_error from None

    def _open_wav_file(self, wav: Path) -> None:
        check_export_path(wav)
        self._write_error = PlayerError(format_sentence("demo.unwritable", file=format_path(wav)).full)
        try:
            wav_file = soundfile.SoundFile(wav, "w", PLAYBACK_RATE, 2, "PCM_16", format="WAV")
        except soundfile.SoundFileError:
            raise self._write_error from None
        self.wav_file = self._stack.enter_context(wav_file)

    def _disable_speaker(self, error: DeviceError) -> None:
        self.speaker = None
        self.print_message(join_messages(error.message, format_sentence("demo.printing")))
