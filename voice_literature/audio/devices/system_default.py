"""Query the system's current default devices. PortAudio reads them only at initialization.

Linux needs no query, since the sound server moves streams to the new default.
"""

import ctypes
import logging
import sys
from collections.abc import Callable
from functools import cache
from typing import Any, Literal

Direction = Literal["input", "output"]

_CORE_AUDIO = "/System/Library/Frameworks/CoreAudio.framework/CoreAudio"
_SYSTEM_OBJECT = 1
_WAVE_MAPPER = 0xFFFFFFFF
_DRVM_MAPPER_PREFERRED_GET = 0x2015


def get_default_device_id(direction: Direction) -> object:
    """Return an opaque value that changes when the default device for `direction` does."""
    return _create_platform_query()(direction)


@cache
def _create_platform_query() -> Callable[[Direction], object]:
    try:
        if sys.platform == "darwin":
            return _create_core_audio_query(ctypes.CDLL(_CORE_AUDIO))
        if sys.platform == "win32":
            return _create_wave_mapper_query(ctypes.WinDLL("winmm"))
    except OSError, AttributeError:
        logging.getLogger(__name__).exception("Cannot query the default audio device on %s", sys.platform)
    return lambda _: None


def _create_core_audio_query(library: Any) -> Callable[[Direction], object]:
    # With a null run loop, Core Audio updates its properties on its own thread.
    no_loop = ctypes.c_void_p()
    library.AudioObjectSetPropertyData(
        _SYSTEM_OBJECT, _build_property_address(b"rnlp"), 0, None, ctypes.sizeof(no_loop), ctypes.byref(no_loop)
    )

    def query_device(direction: Direction) -> int:
        device, size = ctypes.c_uint32(), ctypes.c_uint32(4)
        address = _build_property_address(b"dIn " if direction == "input" else b"dOut")
        library.AudioObjectGetPropertyData(_SYSTEM_OBJECT, address, 0, None, ctypes.byref(size), ctypes.byref(device))
        return device.value

    return query_device


def _build_property_address(selector: bytes) -> ctypes.Array[ctypes.c_uint32]:
    """An AudioObjectPropertyAddress, in the global scope and the main element."""
    return (ctypes.c_uint32 * 3)(int.from_bytes(selector), int.from_bytes(b"glob"), 0)


def _create_wave_mapper_query(library: Any) -> Callable[[Direction], object]:
    def query_device(direction: Direction) -> str:
        """The device's name, since Windows renumbers devices as the default changes."""
        prefix = "waveIn" if direction == "input" else "waveOut"
        number, flags = ctypes.c_uint32(), ctypes.c_uint32()
        getattr(library, f"{prefix}Message")(
            ctypes.c_void_p(_WAVE_MAPPER), _DRVM_MAPPER_PREFERRED_GET, ctypes.byref(number), ctypes.byref(flags)
        )
        capabilities = ctypes.create_string_buffer(80 if direction == "input" else 84)
        getattr(library, f"{prefix}GetDevCapsW")(ctypes.c_size_t(number.value), capabilities, len(capabilities))
        # The name is 32 wide characters from byte 8, and what follows its end is undefined.
        return capabilities.raw[8:72].decode("utf-16-le", "replace").partition("\0")[0]

    return query_device
