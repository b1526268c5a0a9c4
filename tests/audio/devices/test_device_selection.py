"""Device selection and default-device tracking, with a fake PortAudio for Windows and macOS."""

import ctypes
import queue
import sys
from types import SimpleNamespace

import pytest

from voice_literature.audio.devices import device_manager, portaudio, system_default
from voice_literature.audio.devices.device_manager import DeviceManager
from voice_literature.audio.devices.microphone import Microphone
from voice_literature.audio.devices.speaker import LOW_LATENCY, MAX_UNDERRUNS, SAFE_LATENCY, Speaker

SPEAKERS = "Speakers (Realtek High Definition Audio)"
HEADSET = "Headphones (Jabra Evolve2 65 Stereo)"
HANDS_FREE = "Headphones (Jabra Evolve2 65 Stereo Hands-Free)"
WINDOWS = {
    "MME": ["Microsoft Sound Mapper - Output", SPEAKERS[:31], HEADSET[:31], HANDS_FREE[:31]],
    "Windows DirectSound": ["Primary Sound Driver", SPEAKERS, HEADSET, HANDS_FREE],
    "Windows WASAPI": [HANDS_FREE, SPEAKERS, HEADSET],
    "Windows WDM-KS": ["Output (Realtek HD Audio output)", "Speakers (Realtek HD Audio output)"],
}


class FakePortAudio:
    """Like PortAudio, it enumerates devices only at initialization."""

    class PortAudioError(Exception):
        pass

    def __init__(self, interfaces, default):
        self.interfaces, self.default = interfaces, default
        self.failing_interfaces, self.opened = (), []
        self._initialize()

    def _terminate(self):
        self._devices = []

    def _initialize(self):
        self._default = self.default
        listed = [(n, name) for n, names in enumerate(self.interfaces.values()) for name in names]
        self._devices = [
            {"index": index, "name": name, "hostapi": interface, "default_samplerate": 48000.0}
            | {"max_output_channels": 2, "max_input_channels": 0}
            for index, (interface, name) in enumerate(listed)
        ]

    def query_devices(self):
        return self._devices

    def query_hostapis(self):
        defaults = {item["hostapi"]: item["index"] for item in self._devices if item["name"][:17] == self._default[:17]}
        return [
            {"name": name, "default_input_device": -1, "default_output_device": defaults.get(n, -1)}
            for n, name in enumerate(self.interfaces)
        ]

    def OutputStream(self, device, **_):  # noqa: N802
        device_info = self._devices[device]
        interface = list(self.interfaces)[device_info["hostapi"]]
        if interface in self.failing_interfaces:
            raise self.PortAudioError
        self.opened.append((interface, device_info["name"]))
        return SimpleNamespace(start=lambda: None, close=lambda: None)


@pytest.fixture
def install_portaudio(monkeypatch):
    def install_fake(interfaces, default):
        monkeypatch.setitem(sys.modules, "sounddevice", FakePortAudio(interfaces, default))
        return sys.modules["sounddevice"]

    return install_fake


def test_windows_offers_each_device_once_under_its_whole_name(install_portaudio):
    install_portaudio(WINDOWS, SPEAKERS)
    assert portaudio.list_device_names("output") == [HANDS_FREE, SPEAKERS, HEADSET]


@pytest.mark.parametrize(
    ("name", "device"), [("", SPEAKERS), (HEADSET, HEADSET), (SPEAKERS[:31], SPEAKERS), ("HD Audio output", SPEAKERS)]
)
def test_windows_opens_the_shared_device_for_any_name_that_was_saved(install_portaudio, name, device):
    windows = install_portaudio(WINDOWS, SPEAKERS)
    with Speaker(name):
        assert windows.opened == [("Windows WASAPI", device)]


@pytest.mark.parametrize("name", ["", SPEAKERS])
def test_a_failing_host_api_falls_back_to_the_next_but_never_to_an_exclusive_one(install_portaudio, name):
    windows = install_portaudio(WINDOWS, SPEAKERS)
    windows.failing_interfaces = ("Windows WASAPI", "Windows DirectSound")
    with Speaker(name) as speaker:
        assert (windows.opened, speaker.is_requested_device) == ([("MME", SPEAKERS[:31])], True)
    windows.failing_interfaces += ("MME",)
    with pytest.raises(portaudio.DeviceError):
        Speaker(name).open()


def test_linux_offers_no_raw_card_that_the_sound_server_needs(install_portaudio):
    install_portaudio({"ALSA": ["HDA Intel PCH: ALC257 Analog (hw:0,0)", "pulse", "default"]}, "default")
    assert portaudio.list_device_names("output") == ["pulse", "default"]


def make_core_audio_query(fake_portaudio):
    def get_property(system_object, address, _size, _qualifier, size, device):
        assert (system_object, size._obj.value) == (1, 4)
        assert list(address) == [0x644F7574, 0x676C6F62, 0]
        device._obj.value = 70 + fake_portaudio.interfaces["Core Audio"].index(fake_portaudio.default)

    library = SimpleNamespace(AudioObjectSetPropertyData=lambda *_: 0)
    library.AudioObjectGetPropertyData = get_property
    return system_default._create_core_audio_query(library)


def make_wave_mapper_query(fake_portaudio):
    def get_capabilities(number, capabilities, size):
        assert (number.value, size) == (0, 84)
        name = f"{fake_portaudio.default[:31]}\0".encode("utf-16-le")
        ctypes.memmove(capabilities, bytes(8) + name, 8 + len(name))

    library = SimpleNamespace(waveOutMessage=lambda *_: 0, waveOutGetDevCapsW=get_capabilities)
    return system_default._create_wave_mapper_query(library)


@pytest.mark.parametrize(
    ("interface", "make_query"), [("Core Audio", make_core_audio_query), ("Windows WASAPI", make_wave_mapper_query)]
)
def test_the_voice_moves_to_headphones_that_become_the_default_unless_a_speaker_was_chosen(
    install_portaudio, monkeypatch, interface, make_query
):
    fake_portaudio = install_portaudio({interface: [SPEAKERS]}, SPEAKERS)
    monkeypatch.setattr(device_manager, "get_default_device_id", make_query(fake_portaudio))
    monkeypatch.setattr(device_manager, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(portaudio, "FIRST_BLOCK_SECONDS", 600)
    speaker, opened = Speaker(), queue.SimpleQueue()
    manager = DeviceManager(Microphone(print), speaker, lambda s, _: opened.put(s.device), lambda: True)
    try:
        manager.request_streams({speaker: ""})
        assert opened.get(timeout=30) == SPEAKERS
        fake_portaudio.interfaces[interface].append(HEADSET)
        fake_portaudio.default = HEADSET
        assert opened.get(timeout=30) == HEADSET
        manager.request_streams({speaker: "jabra"})
        assert opened.get(timeout=30) == HEADSET
        fake_portaudio.default = SPEAKERS
        with pytest.raises(queue.Empty):
            opened.get(timeout=0.2)
    finally:
        manager.close()


def test_a_speaker_with_underruns_is_reopened_once_with_a_larger_buffer(install_portaudio, monkeypatch):
    install_portaudio({"ALSA": [SPEAKERS]}, SPEAKERS)
    monkeypatch.setattr(device_manager, "RETRY_SECONDS", 0)
    monkeypatch.setattr(portaudio, "FIRST_BLOCK_SECONDS", 600)
    speaker, latencies = Speaker(), queue.SimpleQueue()
    manager = DeviceManager(Microphone(print), speaker, lambda stream, _: latencies.put(stream.latency), lambda: True)
    try:
        manager.request_streams({speaker: ""})
        assert latencies.get(timeout=30) == LOW_LATENCY
        speaker._underrun_count = MAX_UNDERRUNS
        assert latencies.get(timeout=30) == SAFE_LATENCY
        assert not speaker.needs_reopening
    finally:
        manager.close()
