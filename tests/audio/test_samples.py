"""Resampler cleanup at interpreter exit."""

import subprocess
import sys

RESAMPLER_SCRIPT = """
import threading
from voice_literature.audio.samples import StreamResampler, create_silence

def hold_resampler():
    resample = StreamResampler()
    resample(create_silence(960), 48_000)
    has_resampled.set()
    threading.Event().wait()

has_resampled = threading.Event()
threading.Thread(target=hold_resampler, daemon=True).start()
has_resampled.wait()
"""


def test_exiting_while_a_thread_holds_a_resampler_prints_nothing():
    process = subprocess.run([sys.executable, "-c", RESAMPLER_SCRIPT], capture_output=True, text=True)
    assert (process.returncode, process.stderr) == (0, "")
