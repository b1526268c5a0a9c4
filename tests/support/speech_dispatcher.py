"""A real Speech Dispatcher on a private socket, with a synthesizer that logs its input."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

# Logs the start and end of each message, so that interruptions are observable.
MODULE = r"""
GenericExecuteSynth "echo start \'$DATA\' >> {log}; sleep {seconds}; echo end >> {log}"
GenericDelimiters "\007"
GenericMaxChunkLength 5000
GenericLanguage "en" "en" "utf-8"
AddVoice "en" "MALE1" "test"
"""
SERVER = """
AudioOutputMethod "libao"
DefaultLanguage "en"
AddModule "test" "sd_generic" "{folder}/modules/test.conf"
DefaultModule "test"
"""


def require_programs(*programs):
    """Return a mark that skips if the Linux `programs` are missing, except in Linux CI."""
    missing = sys.platform != "linux" or (os.environ.get("CI") != "true" and not all(map(shutil.which, programs)))
    return pytest.mark.skipif(missing, reason=f"needs Linux with {' and '.join(programs)}")


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Condition not met within {seconds} s"
        time.sleep(0.02)
    return result


class SpeechDispatcherServer:
    def __init__(self, seconds_per_message=0.0):
        # A socket's path must be short, which pytest's temporary paths are not.
        self.directory = Path(tempfile.mkdtemp(prefix="spd"))
        self.log = self.directory / "said"
        self.log.touch()
        (self.directory / "modules").mkdir()
        (self.directory / "modules" / "test.conf").write_text(MODULE.format(log=self.log, seconds=seconds_per_message))
        (self.directory / "speechd.conf").write_text(SERVER.format(folder=self.directory))
        (self.directory / ".libao").write_text("default_driver=null\n")
        self.environment = {
            "SPEECHD_ADDRESS": f"unix_socket:{self.directory / 'socket'}",
            # Otherwise the client would start the user's own server while this one is down.
            "SPEECHD_CMD": shutil.which("false"),
        }

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.directory, ignore_errors=True)

    def start(self):
        directory = str(self.directory)
        path_options = ["-C", directory, "-L", directory, "-P", f"{directory}/pid", "-S", f"{directory}/socket"]
        self.process = subprocess.Popen(
            ["speech-dispatcher", "--run-single", "-t", "0", "-c", "unix_socket", *path_options],
            env={"PATH": os.environ["PATH"], "HOME": directory, "XDG_RUNTIME_DIR": directory},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        wait_until(self._is_listening)

    def stop(self):
        """Kill the server, as in a crash; on SIGTERM it might first finish its message."""
        if self.process.poll() is None:
            server = psutil.Process(self.process.pid)
            for process in (server, *server.children(recursive=True)):
                with suppress(psutil.Error):
                    process.kill()
            self.process.wait()
        for stale_file in ("pid", "socket"):
            (self.directory / stale_file).unlink(missing_ok=True)

    def get_started_messages(self):
        lines = self.log.read_text(encoding="utf-8").splitlines()
        return [line.removeprefix("start ").strip() for line in lines if line != "end"]

    def count_finished_messages(self):
        return self.log.read_text(encoding="utf-8").splitlines().count("end")

    def _is_listening(self):
        with socket.socket(socket.AF_UNIX) as client:
            return client.connect_ex(str(self.directory / "socket")) == 0
