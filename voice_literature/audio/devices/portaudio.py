"""PortAudio device enumeration, and the base class of its streams."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import Any, ClassVar, Self

from voice_literature.audio.device_errors import DeviceError
from voice_literature.audio.devices.system_default import Direction
from voice_literature.dialogue.events import Device
from voice_literature.nlg.messages import format_device_error

BLOCK_SECONDS = 0.02
STALL_TIMEOUT_SECONDS = 1.5
FIRST_BLOCK_SECONDS = 3.0
"""A suspended device, such as a Bluetooth headset, is slow to deliver its first block."""
WINDOWS_HOST_APIS = ("Windows WASAPI", "Windows DirectSound", "MME")
"""In order of preference. WASAPI is opened in shared mode."""
EXCLUSIVE_HOST_APIS = ("Windows WDM-KS", "ASIO")
"""These open a device exclusively, which silences a screen reader."""
MME_NAME_LENGTH = 31
SOUND_SERVERS = frozenset({"pulse", "pipewire"})


def import_sounddevice() -> Any:
    """Return the `sounddevice` module. Raises `DeviceError` if PortAudio is unavailable."""
    try:
        import sounddevice
    except Exception:  # OSError with no PortAudio, and its own error if it can't start.
        raise DeviceError(format_device_error("portaudio")) from None
    return sounddevice


def refresh_devices() -> None:
    """Reinitialize PortAudio, which enumerates devices only then. Close every stream first."""
    sounddevice = import_sounddevice()
    with suppress(sounddevice.PortAudioError):
        sounddevice._terminate()
    with suppress(sounddevice.PortAudioError):
        sounddevice._initialize()


def list_device_names(direction: Direction) -> list[str]:
    """Return the selectable devices, without the duplicates that Windows lists per host API."""
    devices = _list_shared_devices(direction)
    if devices and devices[0]["interface"] in WINDOWS_HOST_APIS:
        devices = [info for info in devices if info["interface"] == devices[0]["interface"]]
    names = list(dict.fromkeys(info["name"] for info in devices))
    # Opening an ALSA card directly locks out the sound server, and therefore Orca.
    if direction == "output" and not SOUND_SERVERS.isdisjoint(names):
        return [name for name in names if "(hw:" not in name]
    return names


@contextmanager
def suppress_native_stderr() -> Iterator[None]:
    """Discard what C libraries such as ALSA write to stderr, and keep Python's output."""
    if sys.platform == "win32" or sys.stderr is None:
        yield
        return
    original_stderr = sys.stderr
    with os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace") as saved_stderr:
        with Path(os.devnull).open("wb") as null_file:
            os.dup2(null_file.fileno(), 2)
        if original_stderr is sys.__stderr__:
            sys.stderr = saved_stderr
        try:
            yield
        finally:
            sys.stderr = original_stderr
            os.dup2(saved_stderr.fileno(), 2)


class AudioStream:
    """A reopenable stream at the native rate of the device whose name contains `name`."""

    device_kind: ClassVar[Device]
    direction: ClassVar[Direction]
    block_seconds: ClassVar[float] = BLOCK_SECONDS
    latency: float
    """The device buffer that the next `open` requests, in seconds."""

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.device = ""
        """The full name of the device in use."""
        self.is_requested_device = True
        """False if the default device stands in for the one named."""
        self.rate = 0
        self.has_processed_block = False
        self._stream: Any = None
        self._deadline = 0.0

    def __enter__(self) -> Self:
        self.open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_open(self) -> bool:
        return self._stream is not None

    @property
    def is_alive(self) -> bool:
        """Whether callbacks still arrive. An unplugged device stops them without an error."""
        return self.is_open and monotonic() < self._deadline

    @property
    def needs_reopening(self) -> bool:
        """Whether the stream works, but should be reopened with a different `latency`."""
        return False

    def open(self) -> None:
        sounddevice = import_sounddevice()
        stream_class = sounddevice.InputStream if self.direction == "input" else sounddevice.OutputStream
        matching_devices = _find_devices(self.direction, self.name)
        for device in (*matching_devices, *_list_default_devices(self.direction)):
            max_channels = device[f"max_{self.direction}_channels"]
            for channels in dict.fromkeys((min(max_channels, 2), 1, max_channels)):
                with suppress(sounddevice.PortAudioError):
                    self._start_stream(stream_class, device, channels)
                    self.is_requested_device = not self.name or device in matching_devices
                    return
                self.close()
        raise DeviceError(format_device_error(f"{self.device_kind}.missing"))

    def close(self) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            stream.close()

    def _start_stream(self, stream_class: Any, device: dict[str, Any], channels: int) -> None:
        self.rate, self.device = int(device["default_samplerate"]), device["name"]
        self.has_processed_block = False
        self._deadline = monotonic() + FIRST_BLOCK_SECONDS
        self._stream = stream_class(
            device=device["index"],
            samplerate=self.rate,
            channels=channels,
            dtype="float32",
            blocksize=int(self.rate * self.block_seconds),
            latency=self.latency,
            callback=self._handle_callback,
        )
        self._stream.start()

    def _handle_callback(self, block: Any, _frames: int, times: Any, status: Any) -> None:
        self._deadline = monotonic() + STALL_TIMEOUT_SECONDS
        self.has_processed_block = True
        self._process_block(block, times, status)

    def _process_block(self, block: Any, times: Any, status: Any) -> None:
        """Consume or fill `block`, on PortAudio's thread."""
        raise NotImplementedError


def _list_shared_devices(direction: Direction) -> list[dict[str, Any]]:
    """Return the devices that a screen reader can share, in `WINDOWS_HOST_APIS` order.

    Each has its host API's name as `interface`, and `is_default` for that host API.
    """
    sounddevice = import_sounddevice()
    try:
        interfaces, devices = sounddevice.query_hostapis(), sounddevice.query_devices()
    except sounddevice.PortAudioError:
        return []
    matches = [
        info
        | {
            "interface": interfaces[info["hostapi"]]["name"],
            "is_default": info["index"] == interfaces[info["hostapi"]][f"default_{direction}_device"],
        }
        for info in devices
        if info[f"max_{direction}_channels"]
    ]
    order = {name: rank for rank, name in enumerate(WINDOWS_HOST_APIS)}
    shared = (info for info in matches if info["interface"] not in EXCLUSIVE_HOST_APIS)
    return sorted(shared, key=lambda info: order.get(info["interface"], len(order)))


def _find_devices(direction: Direction, name_part: str) -> list[dict[str, Any]]:
    """Return the devices of every host API whose name contains `name_part`, exact matches first."""
    query, devices = name_part.casefold(), _list_shared_devices(direction)
    matches = [info for info in devices if query and query in info["name"].casefold()]
    # MME truncates names, so an exact MME match must not outrank the other host APIs.
    matches.sort(key=lambda info: info["interface"] == "MME" or info["name"].casefold() != query)
    mme_devices = [info for info in devices if info["interface"] == "MME" and info not in matches]
    truncated_query = query[:MME_NAME_LENGTH]
    truncated_matches = [info for info in mme_devices if info["name"].casefold() == truncated_query]
    return matches + truncated_matches if len(truncated_matches) == 1 else matches


def _list_default_devices(direction: Direction) -> list[dict[str, Any]]:
    return [info for info in _list_shared_devices(direction) if info["is_default"]]
