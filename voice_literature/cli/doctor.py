"""`voice-literature doctor`: checks each prerequisite of voice play and reports how to fix failures."""

import argparse
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from voice_literature.audio.device_errors import DeviceError
from voice_literature.audio.devices.portaudio import suppress_native_stderr
from voice_literature.audio.echo_check import EchoTestResult
from voice_literature.cli.sound_check import SoundCheck
from voice_literature.errors import PlayerError
from voice_literature.frontends.terminal.screen import TerminalScreen
from voice_literature.frontends.terminal.screen_reader import (
    DIRECT_OUTPUT_READERS,
    ScreenReaderClient,
    find_extra_import_error,
    is_extra_installed,
)
from voice_literature.nlg.messages import Message, format_list, format_phrase, format_sentence, join_messages
from voice_literature.rules.names import sanitize_text
from voice_literature.settings.schema import Settings
from voice_literature.storage import voices
from voice_literature.storage.files import format_path
from voice_literature.storage.log import get_log_path
from voice_literature.storage.models import find_model
from voice_literature.storage.settings_file import SettingsFile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, metavar="FOLDER", help=format_phrase("doctor.model_help").full)


def run(arguments: argparse.Namespace) -> int:
    settings, problems = SettingsFile().load_settings()
    with ExitStack() as stack:
        stack.enter_context(suppress_native_stderr())
        reader = stack.enter_context(closing(ScreenReaderClient()))
        sound_check = stack.enter_context(closing(SoundCheck(settings)))
        diagnostics = SystemDiagnostics(settings, reader, sound_check)
        diagnostics.run_checks(arguments.model, problems)
    return 1 if diagnostics.failed_components else 0


class SystemDiagnostics:
    def __init__(self, settings: Settings, reader: ScreenReaderClient, sound_check: SoundCheck) -> None:
        self.failed_components: list[str] = []
        """The failed components that voice play requires."""
        self._settings = settings
        self._reader = reader
        self._sound_check = sound_check
        self._screen = TerminalScreen()
        self._reported: set[Message] = set()
        self._uses_screen_reader = reader.running_name is not None or (
            settings.output == "reader" and reader.connect_backend() is not None
        )

    def run_checks(self, model: Path | None, setting_problems: list[Message]) -> None:
        for problem in setting_problems:
            self._report(problem)
        self._check_reader()
        self._check_voice()
        self._check_speaker()
        self._check_model(model)
        if self._check_microphone():
            self._check_recognition()
            self._check_echo()
        self._print_log_path()
        if self.failed_components:
            parts = format_list(
                format_phrase(f"doctor.part.{component}") for component in dict.fromkeys(self.failed_components)
            )
            self._report(format_sentence("doctor.cannot_play", parts=parts))
        else:
            self._report(format_sentence("doctor.can_play"))

    def _print_log_path(self) -> None:
        """Print the path without speaking it, since it is only for copying."""
        self._screen.print_message(format_sentence("doctor.log", file=format_path(get_log_path())), Settings())

    def _check_reader(self) -> None:
        name = self._reader.running_name
        if name is None and self._settings.output != "reader":
            key = "none"
        elif backend_name := self._reader.connect_backend():
            key, name = "direct", backend_name
        elif name in (None, *DIRECT_OUTPUT_READERS) and is_extra_installed() and (error := find_extra_import_error()):
            self._report(format_sentence("doctor.reader.broken_extra", error=sanitize_text(error)))
            return
        elif name is None:
            key = "unreachable" if is_extra_installed() and sys.platform == "linux" else "not_found"
        elif name not in DIRECT_OUTPUT_READERS:
            key = "plain"
        else:
            key = "unanswering" if is_extra_installed() else "no_extra"
        self._report(format_sentence(f"doctor.reader.{key}", name=name))

    def _check_voice(self) -> None:
        voice_name = self._settings.voice
        if error_message := self._sound_check.errors.get("voice"):
            self._report_fault("voice", error_message, is_blocking=not self._uses_screen_reader)
        elif voice_name and self._sound_check.voice.find_voice(voice_name) is None:
            self._report(format_sentence("devices.voice.unknown", name=voice_name))
        else:
            self._report(format_sentence("doctor.voice"))
        if self._settings.natural_voices:
            self._report(voices.check_availability() or format_sentence("voices.in_use"))
        if self._settings.output == "text":
            self._report(format_sentence("doctor.text_only"))

    def _check_speaker(self) -> None:
        if error_message := self._sound_check.errors.get("speaker"):
            self._report_fault("speaker", error_message, is_blocking=not self._uses_screen_reader)
        else:
            self._report_device("speaker")

    def _check_model(self, model_override: Path | None) -> None:
        try:
            model_directory = find_model(model_override, self._settings.model)
            if model_directory is None:
                self._report_fault("model", format_sentence("doctor.no_model"))
                return
            self._sound_check.load_model(model_directory)
        except PlayerError as error:
            self._report_fault("model", Message.from_text(str(error)))
        else:
            self._report(format_sentence("doctor.model", name=sanitize_text(model_directory.resolve().name)))

    def _check_microphone(self) -> bool:
        if self._settings.listening == "off":
            self._report_fault("listening", format_sentence("doctor.listening_off"))
        if error_message := self._sound_check.errors.get("microphone"):
            self._report_fault("microphone", error_message)
            return False
        self._report_device("microphone")
        return True

    def _check_recognition(self) -> None:
        self._report(format_sentence("doctor.speak_now"))
        try:
            transcript, level = self._sound_check.recognize_command()
        except DeviceError as error:
            self._report_fault("microphone", error.message)
            return
        level_warning = level.get_warning()
        if transcript:
            self._report(join_messages(format_sentence("doctor.heard", text=transcript), level_warning))
        elif level_warning and level.peak == 0:
            self._report_fault("microphone", level_warning)
        elif level_warning:
            self._report(level_warning)
        else:
            self._report(format_sentence("doctor.level" if "model" in self.failed_components else "doctor.not_heard"))

    def _check_echo(self) -> None:
        if "microphone" in self.failed_components or not self._sound_check.can_speak:
            return
        try:
            echo = self._sound_check.measure_echo(format_sentence("doctor.echo.sample"))
        except DeviceError as error:
            self._report_fault("speaker", error.message)
            return
        self._report(format_sentence(f"doctor.echo.{echo.name.lower()}"))
        if echo is not EchoTestResult.NONE and self._settings.headphones:
            self._report(format_sentence("doctor.echo.not_headphones"))

    def _report_device(self, component: str) -> None:
        stream = self._sound_check.speaker if component == "speaker" else self._sound_check.microphone
        if not stream.is_requested_device:
            self._report(format_sentence(f"devices.{component}.unknown", name=stream.name))
        self._report(format_sentence(f"doctor.{component}", device=sanitize_text(stream.device)))

    def _report_fault(self, component: str, fix: Message, *, is_blocking: bool = True) -> None:
        if is_blocking:
            self.failed_components.append(component)
        self._report(fix)

    def _report(self, finding: Message) -> None:
        """Print `finding` once, and speak it unless a running screen reader reads the printed line."""
        if finding in self._reported:  # With no PortAudio, both devices have the same fix.
            return
        self._reported.add(finding)
        self._screen.print_message(finding, Settings())
        if self._reader.running_name or self._settings.output == "text":
            return
        if self._uses_screen_reader:
            self._reader.speak_message(finding, self._settings)
        elif self._sound_check.can_speak:
            with suppress(DeviceError):  # Already printed; the echo check reports this error.
                self._sound_check.speak_message(finding)
