"""Runs a program in a real pseudo-terminal and sends it keystrokes."""

import os
import re
import select
import subprocess
import sys
import time

import pytest

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminal")

# Runs in the child: sets the controlling terminal, so that SIGINT and SIGHUP reach it.
TAKE_TERMINAL = """
import fcntl, os, signal, sys, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
for number in (signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
    signal.signal(number, signal.SIG_DFL)
os.execv(sys.argv[1], sys.argv[1:])
"""


class PseudoTerminal:
    def __init__(self, command, environment=None):
        self._master_descriptor, self._slave_descriptor = os.openpty()
        self.initial_mode = self.get_mode()
        self._output = b""
        self._match_offset = 0
        self.process = subprocess.Popen(
            [sys.executable, "-S", "-c", TAKE_TERMINAL, *map(str, command)],
            stdin=self._slave_descriptor,
            stdout=self._slave_descriptor,
            stderr=self._slave_descriptor,
            env=os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"} | (environment or {}),
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.close_master()
        self.process.wait()
        os.close(self._slave_descriptor)

    @property
    def text(self):
        """All that was written to the terminal, control sequences included."""
        return self._output.decode(errors="replace").replace("\r\n", "\n")

    def get_mode(self):
        import termios

        return termios.tcgetattr(self._master_descriptor)

    def restore_mode(self):
        import termios

        termios.tcsetattr(self._master_descriptor, termios.TCSANOW, self.initial_mode)

    def send_keys(self, keys):
        os.write(self._master_descriptor, keys.encode())

    def send_line(self, line):
        self.send_keys(f"{line}\r")

    def expect_output(self, pattern, seconds=45):
        """Wait for `pattern` to appear after the previous match."""
        deadline = time.monotonic() + seconds
        while not (match := re.compile(pattern).search(self.text, self._match_offset)):
            assert time.monotonic() < deadline, f"no {pattern!r} in {self.text!r}"
            has_ended = self.process.poll() is not None
            assert self.read(0.05) or not has_ended, f"ended before {pattern!r}: {self.text!r}"
        self._match_offset = match.end()
        return match

    def read(self, seconds):
        """Read the output that arrives within `seconds`. Return False if there is none."""
        if not select.select([self._master_descriptor], [], [], seconds)[0]:
            return False
        try:
            data = os.read(self._master_descriptor, 1 << 16)
        except OSError:
            return False
        self._output += data
        return bool(data)

    def wait_for_exit(self, seconds=60):
        deadline = time.monotonic() + seconds
        while self.process.poll() is None:
            assert time.monotonic() < deadline, f"still running: {self.text!r}"
            self.read(0.05)
        while self.read(0):
            pass
        return self.process.returncode

    def close_master(self):
        if self._master_descriptor is not None:
            os.close(self._master_descriptor)
            self._master_descriptor = None
