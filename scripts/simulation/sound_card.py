"""A private PulseAudio server with a speaker and a microphone, for tests and benchmarks.

with VirtualSoundCard() as card, card.record_sink() as recording:
    game = subprocess.Popen(command, env=os.environ | card.environment)
    card.play_to_microphone(samples)
"""

import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
import pytest
from numpy.typing import ArrayLike

from scripts.simulation.speech import Pcm, Signal

RATE = 16_000
FRAME = RATE // 100
AUDIBLE_PEAK = 300
TIMEOUT_SECONDS = 30
_RAW = ("--raw", "--format=s16le", f"--rate={RATE}")

needs_card = pytest.mark.skipif(
    not (shutil.which("pulseaudio") or (os.environ.get("CI") and Path("/proc").exists())), reason="needs PulseAudio"
)


def wait_until[T](condition: Callable[[], T], seconds: float = TIMEOUT_SECONDS) -> T:
    """Poll `condition` and return its first truthy value; fail after `seconds`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Condition not met within {seconds} s"
        time.sleep(0.01)
    return value


class VirtualSoundCard:
    def __init__(self, rate: int = 48_000) -> None:
        self._rate = rate
        # A socket's path must be short, and pytest's temporary paths are not.
        self._directory = Path(tempfile.mkdtemp(prefix="card-"))
        self._server: subprocess.Popen[bytes] | None = None
        # With only this in ALSA's configuration, no test can reach a real device.
        (self._directory / "alsa.conf").write_text(
            'pcm.default { type pulse }\nctl.default { type pulse }\npcm.headset { type pulse; device "mouth" }\n'
        )
        (self._directory / "client.conf").write_text("autospawn = no\n")
        self.environment = {
            "PULSE_SERVER": f"unix:{self._directory}/socket",
            "PULSE_RUNTIME_PATH": str(self._directory),
            "PULSE_STATE_PATH": str(self._directory),
            "PULSE_COOKIE": str(self._directory / "cookie"),
            "PULSE_CLIENTCONFIG": str(self._directory / "client.conf"),
            "ALSA_CONFIG_PATH": str(self._directory / "alsa.conf"),
            "VOICE_LITERATURE_READER": "none",
        }

    def __enter__(self) -> Self:
        self.connect_devices()
        return self

    def __exit__(self, *_: object) -> None:
        self.disconnect_devices()
        shutil.rmtree(self._directory, ignore_errors=True)

    def connect_devices(self) -> None:
        modules = (
            f"null-sink sink_name=speaker rate={self._rate} norewinds=1",
            f"null-sink sink_name=mouth rate={self._rate} norewinds=1",
            "remap-source master=mouth.monitor source_name=mic",
            f"native-protocol-unix socket={self._directory}/socket auth-anonymous=1",
        )
        script = [f"load-module module-{module}" for module in modules]
        script[-1:-1] = ["set-default-sink speaker", "set-default-source mic"]
        (self._directory / "start.pa").write_text("\n".join(script) + "\n")
        options = ("--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm")
        self._server = self._spawn_process("pulseaudio", "-n", "-F", str(self._directory / "start.pa"), *options)
        wait_until(lambda: self._spawn_process("pactl", "info", stdout=subprocess.DEVNULL).wait() == 0)

    def disconnect_devices(self) -> None:
        """Kill the server, removing both devices."""
        assert self._server
        self._server.kill()
        self._server.wait()
        (self._directory / "socket").unlink(missing_ok=True)

    def run_pactl(self, *arguments: str) -> None:
        """Run `pactl` with `arguments`, such as "suspend-sink", "speaker", "1"."""
        assert self._spawn_process("pactl", *arguments, stdout=subprocess.DEVNULL).wait() == 0

    def enable_loopback(self) -> None:
        """Route the speaker's output into the microphone."""
        self.run_pactl(
            "load-module", "module-loopback", "source=speaker.monitor", "sink=mouth", "latency_msec=60", "adjust_time=0"
        )

    def play_to_microphone(self, samples: ArrayLike) -> None:
        """Play 16 kHz mono int16 `samples` into the microphone, blocking until done."""
        self.start_microphone_playback(samples).wait()

    def start_microphone_playback(self, samples: ArrayLike) -> subprocess.Popen[bytes]:
        """Return the playback process. Stereo `samples` are averaged to mono."""
        channels = f"--channels={np.ndim(samples)}"
        with tempfile.TemporaryFile() as sound:
            sound.write(np.asarray(samples, np.int16).tobytes())
            sound.seek(0)
            return self._spawn_process("pacat", "-d", "mouth", channels, "--latency-msec=1000", *_RAW, stdin=sound)

    @contextmanager
    def record_sink(self, sink: str = "speaker") -> Iterator[LiveRecording]:
        """Yield a `LiveRecording` of the game's output or, for "mouth", of the microphone's input."""
        command = ("parec", "-d", f"{sink}.monitor", "--channels=2", "--latency-msec=10", *_RAW)
        with self._spawn_process(*command, stdout=subprocess.PIPE) as recorder:
            assert recorder.stdout
            recording = LiveRecording(recorder.stdout)
            try:
                wait_until(lambda: recording.seconds)
                yield recording
            finally:
                recorder.kill()
                recording.reader.join()

    def _spawn_process(self, *command: str, **streams: Any) -> subprocess.Popen[bytes]:
        environment = os.environ | self.environment | {"HOME": str(self._directory)}
        streams.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL, **streams)


class LiveRecording:
    """A recording in progress. Times are in seconds from its start."""

    def __init__(self, source: IO[bytes]) -> None:
        self.arrivals: list[float] = []
        """The `time.monotonic` arrival time of each 10 ms frame."""
        self.peaks: list[int] = []
        self._frames: list[Pcm] = []
        self.reader = threading.Thread(target=self._read_frames, args=(source,), daemon=True)
        self.reader.start()

    @property
    def seconds(self) -> float:
        return len(self.peaks) / 100

    def get_stereo(self, since: float = 0.0) -> Pcm:
        frames = self._frames[int(since * 100) :]
        return np.concatenate([np.zeros((0, 2), np.int16), *frames])

    def get_mono(self, since: float = 0.0) -> Pcm:
        return np.asarray(self.get_stereo(since).mean(axis=1), np.int16)

    def get_audible_times(self, since: float = 0.0) -> Signal:
        """Return the time of each audible frame."""
        start = int(since * 100)
        return (start + np.flatnonzero(np.array(self.peaks[start:]) > AUDIBLE_PEAK)) / 100

    def wait_for_sound(self, since: float = 0.0) -> float:
        wait_until(lambda: len(self.get_audible_times(since)))
        return float(self.get_audible_times(since)[0])

    def wait_for_quiet(self, since: float = 0.0, seconds: float = 0.8) -> float:
        """Wait for a sound followed by `seconds` of silence. Return the time of the last sound."""
        self.wait_for_sound(since)
        wait_until(lambda: self.seconds - self.get_audible_times(since)[-1] >= seconds, 4 * TIMEOUT_SECONDS)
        return float(self.get_audible_times(since)[-1])

    def _read_frames(self, source: IO[bytes]) -> None:
        while len(data := source.read(4 * FRAME)) == 4 * FRAME:
            frame = np.frombuffer(data, np.int16).reshape(-1, 2)
            self._frames.append(frame)
            self.arrivals.append(time.monotonic())
            self.peaks.append(int(np.abs(frame.astype(int)).max()))
