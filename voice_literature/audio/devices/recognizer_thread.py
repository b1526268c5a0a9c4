"""The thread on which one microphone's echo canceller and recognizer run."""

import ctypes
import gc
import platform
import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from voice_literature.audio.speech_recognizer import Job, PipelineRecognizer
from voice_literature.dialogue.events import EventQueue

CLOSE_TIMEOUT_SECONDS = 3.0


@contextmanager
def open_threaded_recognizer(events: EventQueue) -> Iterator[PipelineRecognizer]:
    """Yield a recognizer that posts to `events`. Jobs that are still queued on exit are dropped."""
    jobs, closed = queue.SimpleQueue[Job](), threading.Event()
    recognizer = PipelineRecognizer(events, jobs.put)

    def run_jobs() -> None:
        while not closed.is_set():
            jobs.get()()
        # The garbage collector does not count native memory, so it would run far too late.
        if recognizer.pipeline.transcriber:
            recognizer.pipeline.transcriber = None
            gc.collect()
        trim_heap()

    thread = threading.Thread(target=run_jobs, name="recognizer", daemon=True)
    thread.start()
    try:
        yield recognizer
    finally:
        closed.set()
        jobs.put(lambda: None)
        thread.join(CLOSE_TIMEOUT_SECONDS)


def trim_heap() -> None:
    """glibc keeps what a thread freed in that thread's arena, where other threads can't use it."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
