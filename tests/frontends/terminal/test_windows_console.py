"""The Windows keyboard code, including prompt_toolkit's, against a fake console."""

import subprocess
import sys

from tests.support.pseudo_terminal import posix_only

# As conhost does: keys that have no character become sequences only in virtual terminal mode.
WINDOWS = r"""
import asyncio, ctypes, os, queue, sys, time, types
import prompt_toolkit
from prompt_toolkit.win32_types import EventTypes
from voice_literature.frontends.terminal import screen_reader

SEQUENCES = {"Escape": "\x1b", "Up": "\x1b[A", "F1": "\x1bOP"}

class Console:
    mode, pressed, waiting = 0x7, ["\x1a", "Up", "é", "F1", "Escape"], ""

    def GetStdHandle(self, _): return 3
    def GetConsoleMode(self, _, mode): mode._obj.value = self.mode; return 1
    def SetConsoleMode(self, _, mode): self.mode = mode; return 1
    def WaitForMultipleObjects(self, *_): return 0 if self.waiting else 0x102

    def WaitForSingleObject(self, _, milliseconds):
        if self.pressed and not self.mode & 0x2:
            key = self.pressed.pop(0)
            self.waiting = key if len(key) == 1 else SEQUENCES[key] * bool(self.mode & 0x200)
        time.sleep(milliseconds / 1000 * (not self.waiting))
        return self.WaitForMultipleObjects()

    def ReadConsoleInputW(self, _, records, most, count):
        for record, char in zip(records.contents, self.waiting):
            record.EventType = 1
            record.Event.KeyEvent.KeyDown = 1
            record.Event.KeyEvent.uChar.UnicodeChar = char
        count.contents.value, self.waiting = len(self.waiting), ""

console = Console()
sys.platform, os.isatty = "win32", lambda _: True
sys.stdin = types.SimpleNamespace(isatty=lambda: True)
sys.modules["msvcrt"] = types.SimpleNamespace(get_osfhandle=lambda _: 3)
ctypes.WinDLL, ctypes.windll = lambda _: console, types.SimpleNamespace(kernel32=console)

from voice_literature.frontends.terminal.line_editor import parse_key_names
from voice_literature.frontends.terminal.keyboard import KeyboardReader
from voice_literature.frontends.terminal.screen import TerminalScreen
"""
KEYS = """
sent = queue.SimpleQueue()
with KeyboardReader(print, sent.put, TerminalScreen()):
    print([key for _ in range(5) for key in parse_key_names(sent.get(timeout=30))])
print(console.mode)
"""
PIPE = """
os.isatty, lines = lambda _: False, queue.SimpleQueue()
with KeyboardReader(lines.put, print, TerminalScreen()):
    print(lines.get(timeout=30), os.path.samestat(os.fstat(0), os.stat(os.devnull)))
"""


@posix_only
def test_escape_and_arrows_arrive_control_z_ends_nothing_and_the_mode_is_put_back():
    completed = subprocess.run([sys.executable, "-X", "utf8", "-c", WINDOWS + KEYS], capture_output=True)
    assert completed.stdout.decode() == "['c-z', 'up', 'é', 'f1', 'escape']\n7\n", completed.stderr.decode()


@posix_only
def test_a_pipe_is_detached_from_stdin_so_that_imports_cannot_block_on_it():
    completed = subprocess.run([sys.executable, "-c", WINDOWS + PIPE], input=b"h\n", capture_output=True)
    assert completed.stdout == b"TextEntered(text='h') True\n", completed.stderr.decode()
