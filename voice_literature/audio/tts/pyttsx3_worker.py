"""The subprocess that runs the system speech engine, which isolates its hangs and crashes.

Its argument is a temporary directory. See `worker_protocol`.
"""

import locale
import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from voice_literature.audio.tts.worker_protocol import serve_requests
from voice_literature.resources import LOCALE

PLATFORM: str = sys.platform
ESPEAK_RATES = (80, 449)
"""Above these it needs libsonic, which not every system's eSpeak was built with."""
SAPI_STEPS = 10
"""SAPI's rate is an integer from `-SAPI_STEPS` to `SAPI_STEPS`."""
SAPI_RATE_AT_ZERO, SAPI_RATIO = 156.63, 1.11
"""The constants with which pyttsx3 converts words per minute to SAPI's rate."""
_MAC_NOVELTY_VOICE_PREFIXES = ("com.apple.speech.synthesis.voice.", "com.apple.eloquence.")
"""The novelty voices, such as Albert and Bubbles, and the robotic ones."""


class _SystemVoice(NamedTuple):
    id: str
    name: str
    matches_locale: bool


class SystemEngine:
    def __init__(self, directory: Path) -> None:
        # A virus scanner may still hold the last file, so no name is used twice.
        self._files = (directory / f"{os.getpid()}-{number}.wav" for number in count())
        self._engine = _create_engine()
        self._current_voice = self._engine.getProperty("voice")
        voices = list(_iter_sapi_voices() if PLATFORM == "win32" else _iter_driver_voices(self._engine))
        # Where two languages have a voice of one name, the one for `LOCALE` wins.
        self.voices = {item.name: item.id for item in sorted(voices, key=lambda v: v.matches_locale)}
        self._default_voice = self._current_voice
        if PLATFORM in ("win32", "darwin"):
            self._default_voice = _find_locale_fallback(self._current_voice, voices)

    def get_nearest_rate(self, rate: int) -> float:
        if PLATFORM == "win32":
            return SAPI_RATE_AT_ZERO * SAPI_RATIO ** _to_sapi_step(rate)
        return rate if PLATFORM == "darwin" else min(max(rate, ESPEAK_RATES[0]), ESPEAK_RATES[1])

    def render_text(self, text: str, rate: int, voice: str) -> bytes:
        if PLATFORM in ("win32", "darwin"):
            # There, an engine's second utterance can be silent or cut short.
            self._engine, self._current_voice = _create_engine(), None
        if (voice_id := self.voices.get(voice, self._default_voice)) and voice_id != self._current_voice:
            self._engine.setProperty("voice", voice_id)
            self._current_voice = voice_id
        self._engine.setProperty("rate", self._to_driver_rate(rate))
        file = next(self._files)
        self._engine.save_to_file(text, str(file))
        self._run_driver()
        audio = file.read_bytes()
        with suppress(PermissionError):  # The parent removes the directory on exit.
            file.unlink()
        return audio

    def _to_driver_rate(self, rate: int) -> int:
        if PLATFORM != "win32":
            return round(self.get_nearest_rate(rate))
        # pyttsx3 rounds towards zero, so this aims half a step beyond.
        step = _to_sapi_step(rate)
        return round(SAPI_RATE_AT_ZERO * math.pow(SAPI_RATIO, step + math.copysign(0.5, step)))

    def _run_driver(self) -> None:
        if PLATFORM == "darwin":
            self._engine.runAndWait()
        elif PLATFORM == "win32":
            # SAPI writes the file in one call, after which `runAndWait` would sleep for 50 ms.
            self._engine.proxy.setBusy(False)
        else:
            # `runAndWait` stops eSpeak before it starts, which intermittently cancels the new rate.
            self._engine.proxy.startLoop(useDriverLoop=True)


def _create_engine() -> Any:
    import pyttsx3

    # Without `debug`, pyttsx3 hides what the engine raises.
    return pyttsx3.Engine(debug=True)


def _to_sapi_step(rate: int) -> int:
    step = round(math.log(rate / SAPI_RATE_AT_ZERO, SAPI_RATIO))
    return min(max(step, -SAPI_STEPS), SAPI_STEPS)


def _find_locale_fallback(default: str | None, voices: list[_SystemVoice]) -> str | None:
    """Return a voice for `LOCALE` if `default` is known to have another language, else None.

    macOS 15 reports its default as "", which is left unchanged.
    """
    if not any(voice.id == default and not voice.matches_locale for voice in voices):
        return None
    voice_ids = [voice.id for voice in voices if voice.matches_locale]
    return min(voice_ids, key=lambda id_: id_.startswith(_MAC_NOVELTY_VOICE_PREFIXES), default=None)


def _iter_driver_voices(engine: Any) -> Iterator[_SystemVoice]:
    for voice in engine.getProperty("voices"):
        matches_locale = any(str(language).lower().startswith(LOCALE) for language in voice.languages)
        yield _SystemVoice(voice.id, voice.name or voice.id, matches_locale)


def _iter_sapi_voices() -> Iterator[_SystemVoice]:
    """Query SAPI directly: pyttsx3 lists nothing if a voice has two languages ("409;9") or no age."""
    for token in import_module("comtypes.client").CreateObject("SAPI.SpVoice").GetVoices():
        with suppress(Exception):  # An uninstalled voice can leave a broken token behind.
            yield _SystemVoice(token.Id, token.GetDescription(), _token_matches_locale(token))


def _token_matches_locale(token: Any) -> bool:
    try:
        languages = [int(item, 16) for item in token.GetAttribute("Language").split(";") if item]
    except Exception:  # SAPI raises for an attribute that is missing.
        return False
    return any(locale.windows_locale.get(language, "").startswith(LOCALE) for language in languages)


def serve_system_engine(directory: Path) -> None:
    serve_requests(lambda: SystemEngine(directory))


def main() -> None:
    directory = Path(sys.argv[-1])
    try:
        serve_system_engine(directory)
    finally:
        # The parent may have been killed before removing the directory.
        with suppress(OSError):
            directory.rmdir()


if __name__ == "__main__":
    main()
